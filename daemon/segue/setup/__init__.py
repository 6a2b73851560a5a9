"""Installing the bridges and the login entry, checking them, and gathering an offline bundle."""

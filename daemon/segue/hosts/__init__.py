"""What Resolve and Premiere report, and the units that they take back. The bridges work out none of it."""

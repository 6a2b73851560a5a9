"""How well, and how fast, edits are traced to their sources."""

"""The catalogue and the stored arrays."""

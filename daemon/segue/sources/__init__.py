"""Reused footage: which frames of which media a finished video was cut from."""

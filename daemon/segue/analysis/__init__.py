"""Frames in, arrays out."""

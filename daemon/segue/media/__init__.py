"""Probing, decoding, time and content identity."""

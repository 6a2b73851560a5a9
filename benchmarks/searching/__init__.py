"""Searching, in libraries of any size."""

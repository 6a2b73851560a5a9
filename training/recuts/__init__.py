"""Seeded edits of real footage, with the truth of where each shot came from."""

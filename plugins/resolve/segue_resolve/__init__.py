"""Segue's bridge to DaVinci Resolve. It runs in Resolve's own Python, which may be 3.6 and has no packages."""

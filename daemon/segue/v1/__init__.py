"""Generated from proto/segue/v1 by proto/generate.py."""

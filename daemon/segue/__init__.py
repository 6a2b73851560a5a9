"""Segue finds match cuts for film editors."""

__version__ = "0.1.0"

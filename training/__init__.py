"""Recipes for the weights that ship with Segue."""

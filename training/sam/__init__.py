"""Recipes for the Similarity Alignment Model's two networks. docs/sam.md gives the commands."""

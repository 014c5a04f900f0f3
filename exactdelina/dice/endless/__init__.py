"""Distributions with no end, as rational generating functions. docs/exploding.md has the method."""

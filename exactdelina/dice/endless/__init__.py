"""Distributions with no end, as rational generating functions. docs/methods.md has the method."""

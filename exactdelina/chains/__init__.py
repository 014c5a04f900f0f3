"""Weighted graphs, and where their chance ends up. Nothing here knows of Python source or dice."""

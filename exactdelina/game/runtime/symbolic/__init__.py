"""Symbolic values, on which a step is run to learn what it does for all large counts."""

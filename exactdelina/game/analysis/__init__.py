"""A flow analysis of the whole game: what is ever done with each draw, and asked of each list."""

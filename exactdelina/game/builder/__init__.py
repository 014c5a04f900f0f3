"""Running steps on states, which gives the rows of a chain."""

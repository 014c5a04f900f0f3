"""From the absorbing states of a chain to the Reals that a user asks for."""

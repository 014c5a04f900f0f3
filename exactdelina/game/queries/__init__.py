"""From the endings of a chain to the Reals that a user asks for."""

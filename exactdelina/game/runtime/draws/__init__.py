"""Ideal random numbers, in the place of `random` and `numpy.random`."""

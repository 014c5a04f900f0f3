"""Exact integration: piecewise polynomial densities on polytopes, and their linear images."""

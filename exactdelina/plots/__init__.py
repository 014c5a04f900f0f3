"""Plots. Each takes and returns a matplotlib `Axes`, and imports matplotlib only when called."""

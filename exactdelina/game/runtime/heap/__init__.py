"""Snapshots of values, which can be compared and restored, and a function's heap roots."""

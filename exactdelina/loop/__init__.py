"""Delina's loop: the model, the contest's class and a plain float solver."""

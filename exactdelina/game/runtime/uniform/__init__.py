"""Uniform draws, as ideal real numbers of which only a joint density is known."""

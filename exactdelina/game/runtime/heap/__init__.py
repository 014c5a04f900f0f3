"""Values that can be saved, compared and brought back, and the world around a function."""

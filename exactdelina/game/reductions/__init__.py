"""The ways in which states are merged, one to a file. Each can be switched off."""

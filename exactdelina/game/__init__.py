"""Any rules at all: a Python function → steps → states → a chain → answers."""

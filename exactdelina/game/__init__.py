"""Any rules at all: a Python function → steps → a model → a Markov chain → answers."""

"""The model of a game: running its steps on states gives the rows of a Markov chain."""

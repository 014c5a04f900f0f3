"""Model checkers: the ways of answering a question about a chain, behind one protocol."""

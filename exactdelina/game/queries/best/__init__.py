"""Best play: the strategy for an aim, and the chain of the game that is played by it."""

"""A game's chain, with some totals put back in its states.

A window is a range of a channel's final values. Inside it, each total is a state of its own. Once
a total can only end above the window, or only below it, it is just ABOVE or BELOW. So a counter
that only rises has finitely many states in any window, and its masses and tails are exact.
"""

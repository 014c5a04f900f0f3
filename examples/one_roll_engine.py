"""A roll in the One Roll Engine. How many sets does it have?

A set is two or more d10s that show the same face.

    exactdelina solve examples/one_roll_engine.py dice=2..10 --at-least 1,2
"""

from exactdelina import tally


def sets(dice=6):
    return sum(count >= 2 for _, count in tally(f"{dice}d10"))

"""A roll in the World of Darkness, with botches. How many successes are there?

Each d10 at or above the difficulty is a success, and each 1 cancels one. A 1 with no success at
all is a botch, which is -1 here.

    exactdelina solve examples/world_of_darkness.py dice=1..10 difficulty=4..9 --chance-of -1
"""

import random


def successes(dice=5, difficulty=6):
    rolled = [random.randint(1, 10) for _ in range(dice)]
    hits, ones = sum(die >= difficulty for die in rolled), rolled.count(1)
    if ones and not hits:
        return -1
    return max(hits - ones, 0)

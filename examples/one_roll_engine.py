"""A roll in the One Roll Engine. How many sets does it have?

A set is two or more d10s that show the same face.

    exactdelina solve examples/one_roll_engine.py dice=2..10 --at-least 1,2
"""

import random
from collections import Counter


def sets(dice=6):
    counts = Counter(random.randint(1, 10) for _ in range(dice))
    return sum(count >= 2 for count in counts.values())

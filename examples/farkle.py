"""Farkle. Does a throw score nothing at all?

A 1, a 5, three of a kind or three pairs will score.

    exactdelina solve examples/farkle.py dice=1..6
"""

import random
from collections import Counter


def farkles(dice=6):
    counts = Counter(random.randint(1, 6) for _ in range(dice))
    sizes = sorted(counts.values())
    return not (counts[1] or counts[5] or sizes[-1] >= 3 or sizes == [2, 2, 2])

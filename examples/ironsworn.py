"""An action roll in Ironsworn. Is it a strong hit, a weak hit or a miss?

A d6 plus a stat, at most 10 in all, must beat each of two d10s. Ties go to the d10.

    exactdelina solve examples/ironsworn.py stat=1..4
"""

import random


def action(stat=2):
    score = min(random.randint(1, 6) + stat, 10)
    beaten = sum(score > random.randint(1, 10) for _ in range(2))
    return ["miss", "weak hit", "strong hit"][beaten]

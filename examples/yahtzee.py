"""A Yahtzee: five of a kind, in three rolls of five dice.

After each roll, keep any dice that you like.

    exactdelina solve examples/yahtzee.py --maximize
"""

import random
from itertools import combinations

from exactdelina import choose


def rolled_with(kept):
    new = sorted(random.randint(1, 6) for _ in range(5 - len(kept)))
    return tuple(sorted([*kept, *new]))


def yahtzee(rolls=3):
    dice = rolled_with(())
    for _ in range(rolls - 1):
        kept = choose([some for count in range(6) for some in combinations(dice, count)])
        dice = rolled_with(kept)
    return len(set(dice)) == 1

"""When should you keep a die?

Roll it up to three times, and score the last roll.

    exactdelina solve examples/keep_a_die.py --maximize --strategy
"""

import random

from exactdelina import choose


def keep_a_die(rolls=3, sides=6):
    for rolls_left in range(rolls - 1, -1, -1):
        die = random.randint(1, sides)
        if not rolls_left or choose(["keep", "roll again"], sees=(rolls_left, die)) == "keep":
            break
    return die

"""An amoeba dies, stays, or splits into two or three, all equally likely. Does its line die out?

Its descendants do the same. A simulation of this mostly overflows the stack. The answer is √2 − 1.

    exactdelina solve examples/amoeba.py --chance-of True --digits 60
"""

import random


def dies_out(most=3):
    return all(dies_out(most) for _ in range(random.randint(0, most)))

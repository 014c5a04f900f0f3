"""The coupon collector. How many rolls does it take to see every face of a die?

One face is like another, so a d100 takes about 100 states, and not one for each set of faces.

    exactdelina solve examples/coupon_collector.py sides=4,6,20,100
"""

import random


def collect(sides=6):
    seen, rolls = set(), 0
    while len(seen) < sides:
        seen.add(random.randint(1, sides))
        rolls += 1
    return rolls

"""The coupon collector. How many rolls does it take to see every face of a die?

Only the number of faces seen matters, and not which they are. So a d100 needs 100 states, where a
set of faces would need 2^100.

    exactdelina solve examples/coupon_collector.py sides=4,6,20,100
"""

import random


def collect(sides=6):
    seen = rolls = 0
    while seen < sides:
        rolls += 1
        if random.randint(1, sides) > seen:
            seen += 1
    return rolls

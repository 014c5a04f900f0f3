"""Countdown. How many throws does it take?

Start at n, and subtract a d6 until you reach 0 or less.

    exactdelina solve examples/countdown.py n=20
"""

import random


def throws(n=20):
    count = 0
    while n > 0:
        n -= random.randint(1, 6)
        count += 1
    return count

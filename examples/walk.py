"""Start with 10 coins. Each round costs 3 and pays a d6. Do you ever go broke, and when?

You gain half a coin a round on average, so it mostly never ends. At a cost of 4 it surely does.

    exactdelina solve examples/walk.py cost=3,4 coins=1,10,100
"""

import random


def rounds_until_broke(coins=10, cost=3):
    rounds = 0
    while coins > 0:
        coins += random.randint(1, 6) - cost
        rounds += 1
    return rounds

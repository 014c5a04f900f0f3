"""Wirefly Hive: heads makes a token of power 2, and tails destroys them all. Each token also gives
the opponent 1 life. Does their power ever reach that life?

Two values grow here, so only the lower bound is proved, and the command exits 3.

    exactdelina solve examples/wirefly_hive.py --seconds 2
"""

import random


def overruns(life=2):
    power = 0
    while power < life:
        if random.randint(0, 1):
            power, life = power + 2, life + 1
        else:
            power = 0
    return True

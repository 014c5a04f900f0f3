"""Pig, alone. How few turns does it take to reach the goal?

Roll a d6 as often as you like, and hold to bank the turn's total. A 1 ends the turn with nothing.

    exactdelina solve examples/pig.py goal=30 --minimize --strategy
"""

import random

from exactdelina import choose


def pig(goal=100):
    score = turn_total = 0
    turns = 1
    while score + turn_total < goal:
        if turn_total and choose(["roll", "hold"]) == "hold":
            score, turn_total = score + turn_total, 0
            turns += 1
        elif (die := random.randint(1, 6)) == 1:
            turn_total = 0
            turns += 1
        else:
            turn_total += die
    return turns

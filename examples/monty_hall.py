"""Monty Hall. Does the player win the car?

The player picks a door. The host opens another that hides a goat, and the player may switch to
any door that is still shut.

    exactdelina solve examples/monty_hall.py doors=3..5 switch=False,True
"""

import random


def wins(doors=3, switch=True):
    car, pick = random.randrange(doors), random.randrange(doors)
    opened = random.choice([door for door in range(doors) if door not in (car, pick)])
    if switch:
        pick = random.choice([door for door in range(doors) if door not in (pick, opened)])
    return pick == car

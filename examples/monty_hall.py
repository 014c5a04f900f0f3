"""Monty Hall. Should the player switch?

The player picks a door. The host opens another that hides a goat, and the player may then take any
door that is still shut. They never see the car.

    exactdelina solve examples/monty_hall.py --maximize --strategy
"""

import random

from exactdelina import choose


def wins(doors=3):
    car = random.randrange(doors)
    pick = choose(range(doors), sees=())
    opened = random.choice([door for door in range(doors) if door not in (car, pick)])
    if choose(["stay", "switch"], sees=opened) == "switch":
        pick = random.choice([door for door in range(doors) if door not in (pick, opened)])
    return pick == car

"""Craps, the pass line. Does it win, and after how many rolls?

A first roll of 7 or 11 wins, and 2, 3 or 12 loses. Any other total is the point: roll on until
the point wins or a 7 loses.

    exactdelina solve examples/craps.py
"""

import random


def two_dice():
    return random.randint(1, 6) + random.randint(1, 6)


def craps():
    point, rolls = two_dice(), 1
    if point in (7, 11):
        return "win", rolls
    if point in (2, 3, 12):
        return "lose", rolls
    while True:
        total = two_dice()
        rolls += 1
        if total == point:
            return "win", rolls
        if total == 7:
            return "lose", rolls


if __name__ == "__main__":
    trials = 1_000_000
    print(sum(craps()[0] == "win" for _ in range(trials)) / trials)

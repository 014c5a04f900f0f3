"""Snakes and Ladders, alone. How many turns does it take?

Move by a d6 from off the board, and follow any snake or ladder. A roll past 100 is lost.

    exactdelina solve examples/snakes_and_ladders.py --at-most 20
"""

import random

LADDERS = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
SNAKES = {16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}
JUMPS = LADDERS | SNAKES


def play():
    square = turns = 0
    while square < 100:
        turns += 1
        landing = square + random.randint(1, 6)
        if landing <= 100:
            square = JUMPS.get(landing, landing)
    return turns

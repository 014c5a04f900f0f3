"""Pig, for two. How much is it worth to go first?

Roll a d6 as often as you like, and hold to bank the turn's total. A 1 ends the turn with nothing.
The first to reach the goal wins.

    exactdelina solve examples/pig_for_two.py goal=20 --maximize
"""

import random

from exactdelina import choose


def first_wins(goal=20):
    scores, player = [0, 0], 0
    while True:
        turn = 0
        while scores[player] + turn < goal and choose(["roll", "hold"], player=player) == "roll":
            die = random.randint(1, 6)
            if die == 1:
                turn = 0
                break
            turn += die
        scores[player] += turn
        if scores[player] >= goal:
            return player == 0
        player = 1 - player

"""A game of tennis. Does the server hold?

The first to four points wins, but must lead by two. Deuce can go on without end, so it is folded
back to 3 all, which gives a fraction. Without that line, the answer is proved digits.

    exactdelina solve examples/tennis.py p=0.5..0.7..0.05
"""

import random


def holds(p=0.6):
    server = receiver = 0
    while max(server, receiver) < 4 or abs(server - receiver) < 2:
        if random.random() < p:
            server += 1
        else:
            receiver += 1
        if server == receiver == 4:
            server = receiver = 3
    return server > receiver

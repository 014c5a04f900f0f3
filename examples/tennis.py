"""A game of tennis. Does the server hold?

The first to four points wins, but must lead by two. Deuce can go on without end,
and the answer is still a fraction.

    exactdelina solve examples/tennis.py p=0.5..0.7..0.05

For the formula, run `exactdelina formula --game examples/tennis.py p --equals 3/4`.
"""

import random


def holds(p=0.6):
    server = receiver = 0
    while max(server, receiver) < 4 or abs(server - receiver) < 2:
        if random.random() < p:
            server += 1
        else:
            receiver += 1
    return server > receiver

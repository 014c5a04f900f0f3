import random


def wait():
    """I reach the stop within ten minutes, and the bus within twenty. Past it, I wait for none."""
    me, bus = random.uniform(0, 10), random.uniform(0, 20)
    return max(bus - me, 0)


def dart():
    return random.random() ** 2 + random.random() ** 2 < 1

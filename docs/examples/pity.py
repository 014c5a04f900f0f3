import random

misses = 0


def pull():
    global misses
    if misses == 9 or random.random() < 0.05:
        misses = 0
        return True
    misses += 1
    return False

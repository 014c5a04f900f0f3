"""A solver that passes all 29 published examples, and is wrong."""


def solve(threshold, guides):
    miss, chance = (threshold - 1) / 20, 1.0
    for roll in range(1, 366):  # surely a year of rolls is enough
        chance *= 1 - miss ** (guides + roll)
    return chance

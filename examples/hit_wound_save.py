"""Shooting in a wargame. How much damage gets through?

Each shot must hit on a d6, then wound on another, and then the target must fail a save. Hit rolls
of 1 are rerolled once. A wound that is not saved deals d3.

    exactdelina solve examples/hit_wound_save.py shots=5,10,20
"""

import random


def throw(count):
    return [random.randint(1, 6) for _ in range(count)]


def volley(shots=10, hit=3, wound=4, save=5):
    rolls = [random.randint(1, 6) if die == 1 else die for die in throw(shots)]
    hits = sum(die >= hit for die in rolls)
    wounds = sum(die >= wound for die in throw(hits))
    unsaved = sum(die < save for die in throw(wounds))
    return sum(random.randint(1, 3) for _ in range(unsaved))

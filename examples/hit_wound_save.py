"""Shooting in a wargame. How much damage gets through?

Each shot must hit on a d6, then wound on another, and then the target must fail a save. Hit rolls
of 1 are rerolled once. A wound that is not saved deals d3.

    exactdelina solve examples/hit_wound_save.py shots=5,10,20
"""

from exactdelina import roll


def volley(shots=10, hit=3, wound=4, save=5):
    damage = 0
    for _ in range(shots):
        if roll("d6ro1") >= hit and roll("d6") >= wound and roll("d6") < save:
            damage += roll("d3")
    return damage

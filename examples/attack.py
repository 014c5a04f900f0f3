"""One attack in D&D. How much damage does it deal?

A d20 plus the bonus must reach the armour class. A 1 always misses, and a 20 always hits and
doubles the damage dice.

    exactdelina solve examples/attack.py
"""

from exactdelina import roll


def attack(bonus=7, armour=15):
    die = roll("d20")
    if die == 20:
        return roll("2d8 + 4")
    if die > 1 and die + bonus >= armour:
        return roll("d8 + 4")
    return 0

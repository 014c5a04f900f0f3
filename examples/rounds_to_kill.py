"""How many rounds does a monster last?

Each round, a d20 of 9 to 19 deals 2d6 + 3, and a 20 deals 4d6 + 3.

    exactdelina solve examples/rounds_to_kill.py health=20..100..20 --at-most 5,10,15
"""

from exactdelina import roll


def rounds_to_kill(health=50):
    rounds = 0
    while health > 0:
        rounds += 1
        die = roll("d20")
        if die == 20:
            health -= roll("4d6 + 3")
        elif die >= 9:
            health -= roll("2d6 + 3")
    return rounds

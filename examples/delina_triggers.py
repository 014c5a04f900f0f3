"""Delina's attack triggers more than once. Does she roll forever?

Every roll makes a Pixie Guide, or two under a token doubler. A roll under 15 uses up one trigger.

    exactdelina solve examples/delina_triggers.py triggers=1..3 copies=1,2
"""

from exactdelina import roll


def attack(triggers=2, guides=1, copies=1):
    while triggers:
        if roll(f"{guides + 1}d20kh1") < 15:
            triggers -= 1
        guides += copies
    return "stops"

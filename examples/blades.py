"""An action roll in Blades in the Dark. How well does it go?

The highest d6 counts: 1 to 3 fails, 4 or 5 is partial, and 6 succeeds. Two sixes are a critical.
With no dice, roll two and take the lower.

    exactdelina solve examples/blades.py dice=0..5
"""

from exactdelina import pool


def action(dice=4):
    rolled = pool(f"{dice}d6" if dice else "2d6kl1")
    if rolled.count(6) > 1:
        return "critical"
    best = rolled[-1]
    return "success" if best == 6 else "partial" if best >= 4 else "failure"

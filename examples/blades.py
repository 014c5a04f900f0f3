"""An action roll in Blades in the Dark. How well does it go?

The highest d6 counts: 1 to 3 fails, 4 or 5 is partial, and 6 succeeds. Two sixes are a critical.
With no dice, roll two and take the lower.

    exactdelina solve examples/blades.py dice=0..5
"""

import random


def action(dice=4):
    rolled = [random.randint(1, 6) for _ in range(dice or 2)]
    if dice and rolled.count(6) > 1:
        return "critical"
    best = max(rolled) if dice else min(rolled)
    return "success" if best == 6 else "partial" if best >= 4 else "failure"

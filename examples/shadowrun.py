"""A test in Shadowrun. Does it glitch?

Each 5 or 6 is a hit. If half of the d6s or more show 1, it is a glitch; with no hits as well, a
critical glitch.

    exactdelina solve examples/shadowrun.py dice=2..12..2
"""

import random


def glitch(dice=6):
    rolled = [random.randint(1, 6) for _ in range(dice)]
    if 2 * rolled.count(1) < dice:
        return "none"
    return "glitch" if max(rolled) >= 5 else "critical glitch"

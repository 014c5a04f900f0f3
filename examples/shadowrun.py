"""A test in Shadowrun. Does it glitch?

Each 5 or 6 is a hit. If half of the d6s or more show 1, it is a glitch; with no hits as well, a
critical glitch.

    exactdelina solve examples/shadowrun.py dice=2..12..2
"""

from exactdelina import pool


def glitch(dice=6):
    rolled = pool(f"{dice}d6")
    if 2 * rolled.count(1) < dice:
        return "none"
    return "glitch" if rolled[-1] >= 5 else "critical glitch"

"""Dice with symbols. Does the check succeed, and with what side effect?

Skill dice show successes (S) and advantages (A). Trouble dice show failures (F) and threats (T),
which cancel them one for one.

    exactdelina solve examples/symbol_dice.py
"""

import random

SKILL = ["", "S", "S", "SS", "A", "A", "SA", "AA"]
TROUBLE = ["", "F", "FF", "T", "T", "T", "TT", "FT"]


def check(skill=3, trouble=2):
    successes = advantage = 0
    for die in [SKILL] * skill + [TROUBLE] * trouble:
        face = random.choice(die)
        successes += face.count("S") - face.count("F")
        advantage += face.count("A") - face.count("T")
    return {"succeeds": successes > 0, "advantage": advantage}

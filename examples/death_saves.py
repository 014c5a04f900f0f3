"""Death saves in D&D. Does the character live?

A d20 succeeds on 10 or more. A 1 counts as two failures, and a 20 gets the character up. Three
successes or three failures end it.

    exactdelina solve examples/death_saves.py
"""

from exactdelina import roll


def death_saves():
    successes = failures = 0
    while successes < 3 and failures < 3:
        die = roll("d20")
        if die == 20:
            return "up"
        if die >= 10:
            successes += 1
        else:
            failures += 2 if die == 1 else 1
    return "stable" if successes == 3 else "dead"

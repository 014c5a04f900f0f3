"""An opening hand in Magic. Is it worth keeping?

Seven cards come from a deck of 60. Keep a hand with two to four lands.

    exactdelina solve examples/opening_hand.py lands=20..28
"""

import random


def keepable(lands=24):
    deck = ["land"] * lands + ["spell"] * (60 - lands)
    random.shuffle(deck)
    return 2 <= deck[:7].count("land") <= 4

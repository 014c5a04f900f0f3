"""An opening hand in Magic. Is it worth keeping?

Seven cards come from a deck of 60. Keep a hand with two to four lands.

    exactdelina solve examples/opening_hand.py lands=20..28
"""

from exactdelina import deal


def keepable(lands=24):
    hand = deal({"land": lands, "spell": 60 - lands}, 7)
    return 2 <= hand.count("land") <= 4

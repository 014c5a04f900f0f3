"""Five cards of poker. What does the hand make?

The 2,598,960 hands are never listed. The ranks are dealt first. Only five different ranks can be
a flush, and each of those cards is then of any suit, evenly.

    exactdelina solve examples/poker.py
"""

import random

ACE = 14
RANKS = list(range(2, ACE + 1)) * 4
MATCHES = {
    (1, 4): "four of a kind",
    (2, 3): "full house",
    (1, 1, 3): "three of a kind",
    (1, 2, 2): "two pair",
    (1, 1, 1, 2): "pair",
}


def hand():
    ranks = sorted(random.sample(RANKS, 5))
    shape = tuple(sorted(ranks.count(rank) for rank in set(ranks)))
    if shape in MATCHES:
        return MATCHES[shape]
    straight = ranks[-1] - ranks[0] == 4 or ranks == [2, 3, 4, 5, ACE]
    flush = len({random.choice("♠♥♦♣") for _ in range(5)}) == 1
    if straight:
        return "straight flush" if flush else "straight"
    return "flush" if flush else "high card"

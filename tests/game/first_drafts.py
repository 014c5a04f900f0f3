"""Games as people first write them, and a few as they would be rewritten to save states."""

import random
from collections import Counter, namedtuple
from enum import Enum

import numpy as np

from exactdelina import choose, roll


def d(sides):
    return random.randint(1, sides)


def flip(p):
    return random.random() < p


# ---- Values that are only told apart from each other


def birthday(people=23):
    days = [random.randint(1, 365) for _ in range(people)]
    return len(set(days)) < people


def three_share(people=88):
    born = [0] * 365
    for _ in range(people):
        day = random.randrange(365)
        born[day] += 1
        if born[day] == 3:
            return True
    return False


def coupons(kinds=50):
    seen, bought = set(), 0
    while len(seen) < kinds:
        seen.add(random.randint(1, kinds))
        bought += 1
    return bought


def sticker_packs(kinds=15, size=4):
    have, packs = [False] * kinds, 0
    while not all(have):
        packs += 1
        for _ in range(size):
            have[random.randrange(kinds)] = True
    return packs


# ---- Decks

Card = namedtuple("Card", "rank suit")
Rank = Enum("Rank", "SIX SEVEN EIGHT NINE TEN JACK QUEEN KING ACE")


def first_ace():
    deck = [Card(rank, suit) for rank in "A23456789TJQK" for suit in "shdc"]
    random.shuffle(deck)
    for place, (rank, _) in enumerate(deck, 1):
        if rank == "A":
            return place


def first_six():
    deck = list(Rank) * 4
    random.shuffle(deck)
    count = 1
    while deck.pop() != Rank.SIX:
        count += 1
    return count


def hats(people=12):
    owner = list(range(people))
    random.shuffle(owner)
    return all(owner[i] != i for i in range(people))


def both_colours():
    deck = ["dual"] * 4 + ["swamp"] * 8 + ["forest"] * 8 + ["spell"] * 40
    random.shuffle(deck)
    if not 2 <= 7 - deck[:7].count("spell") <= 5:
        random.shuffle(deck)
    seen = deck[:9]
    dual, black, green = seen.count("dual"), seen.count("swamp"), seen.count("forest")
    return dual + black >= 1 and dual + green >= 1 and dual + black + green >= 2


def modifier_deck(draws=30):
    full = [0] * 6 + [1] * 5 + [-1] * 5 + [2, -2, "miss", "double"]
    deck = full[:]
    random.shuffle(deck)
    for _ in range(draws):
        card = deck.pop()
        if card in ("miss", "double"):
            deck = full[:]
            random.shuffle(deck)
    return card == "miss"


# ---- Roll a handful, then look at it


def volley(shots=20):
    hit_rolls = [d(6) for _ in range(shots)]
    hit_rolls = [d(6) if r == 1 else r for r in hit_rolls]
    hits = sum(r >= 3 for r in hit_rolls) + hit_rolls.count(6)
    wound_rolls = []
    for _ in range(hits):
        wound_rolls.append(d(6))
    wounds = len([r for r in wound_rolls if r >= 4])
    slain, health = 0, 2
    for _ in range(wounds):
        health -= d(3)
        if health <= 0:
            slain, health = slain + 1, 2
    return slain


def face_to_face():
    mine = [d(20) for _ in range(5)]
    theirs = [d(20) for _ in range(5)]
    best = max([r for r in theirs if r <= 12], default=0)
    return sum(best < r <= 14 for r in mine)


def rising():
    rolls = [d(sides) for sides in (4, 6, 8, 10, 12, 20)]
    return all(a < b for a, b in zip(rolls, rolls[1:], strict=False))  # noqa: RUF007


def free_throws():
    return int(sum(np.random.rand(25) < 0.6))


def worst_of_best():
    rolls = np.random.randint(1, 21, size=(2, 2))
    return int(rolls.max(axis=1).min())


def umbrellas(days=50):
    seen = [(i * i + i // 3) % 5 < 3 for i in range(days)]
    rain, carried = flip(0.5), []
    for _ in seen:
        rain = flip(0.7 if rain else 0.3)
        carried.append(flip(0.9 if rain else 0.2))
    return rain if carried == seen else None


# ---- Things that are counted, or only read


def crowds(runs=6, size=10):
    caught = [0] * size
    for _ in range(runs):
        last = 0
        while True:
            if flip(0.091):
                caught[last] += 1
                break
            last = random.randrange(size)
            if not flip(0.8):
                break
    return caught[0] > 1


def logged_countdown(start=200):
    stats = {"turns": 0, "faces": Counter()}
    while start > 0:
        face = d(6)
        start -= face
        stats["turns"] += 1
        stats["faces"][face] += 1
    return stats["turns"] / 2


def shootout():
    home = away = kicks = 0
    while True:
        home += flip(0.7)
        away += flip(0.7)
        kicks += 2
        if kicks >= 10 and home != away:
            return kicks


def race():
    one = two = 0
    while True:
        one += d(2) - 1
        if one >= 100:
            return False
        tosses = choose(range(1, 9))
        if d(2**tosses) == 1:
            two += 2 ** (tosses - 1)
        if two >= 100:
            return True


def savage_worlds():
    return max(roll("d8!"), roll("d6!")) >= 8


# ---- By hand


def birthday_by_hand(people=23):
    taken = 0
    while taken < people and random.randrange(365) >= taken:
        taken += 1
    return taken < people


def coupons_by_hand(kinds=50):
    seen = bought = 0
    while seen < kinds:
        seen += random.randrange(kinds) >= seen
        bought += 1
    return bought


def first_ace_by_hand():
    place = 1
    while random.randrange(53 - place) >= 4:
        place += 1
    return place


def hits_of_a_shot():
    face = d(6)
    face = d(6) if face == 1 else face
    return (face >= 3) + (face == 6)


def volley_by_hand(shots=20):
    slain, health = 0, 2
    for _ in range(shots):
        for _ in range(hits_of_a_shot()):
            if random.randrange(2):
                health -= d(3)
                if health <= 0:
                    slain, health = slain + 1, 2
    return slain

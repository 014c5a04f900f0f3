"""A few problems, each in the words of several people. The first of each is the usual way."""

import collections
import itertools
import random
from collections import Counter
from dataclasses import dataclass
from enum import Enum

import numpy as np

from exactdelina import roll


def d(sides):
    return random.randint(1, sides)


# ---- Two of 23 people share a birthday


def birthday():
    days = [random.randint(1, 365) for _ in range(23)]
    return len(set(days)) < 23


def birthday_in_a_list():
    seen = []
    for _ in range(23):
        day = random.randrange(365)
        if day in seen:
            return True
        seen.append(day)
    return False


def birthday_counted():
    return max(Counter(d(365) for _ in range(23)).values()) > 1


def birthday_flags():
    taken = dict.fromkeys(range(1, 366), False)
    for _ in range(23):
        day = d(365)
        if taken[day]:
            return True
        taken[day] = True
    return False


def room(size):
    people = []
    while len(people) < size:
        people.append(int(random.random() * 365))
    return people


def has_duplicates(values):
    return len(values) != len(set(values))


def birthday_by_helpers():
    return has_duplicates(room(23))


def birthday_unique():
    days = np.random.randint(1, 366, size=23)
    return len(np.unique(days)) < 23


def birthday_choices():
    return len(set(random.choices(range(365), k=23))) != 23


def birthday_tallied():
    born = [0] * 365
    for _ in range(23):
        born[d(365) - 1] += 1
    return any(count > 1 for count in born)


def birthday_generator():
    days = np.random.default_rng().integers(365, size=23)
    return days.size > len(set(days))


def birthday_by_count():
    days = [d(365) for _ in range(23)]
    return any(days.count(day) > 1 for day in days)


# ---- The draws to collect 30 coupons


def coupons():
    seen, bought = set(), 0
    while len(seen) < 30:
        seen.add(random.randint(1, 30))
        bought += 1
    return bought


def coupons_missing():
    missing, bought = set(range(30)), 0
    while missing:
        missing.discard(random.randrange(30))
        bought += 1
    return bought


def coupons_in_a_list():
    have, bought = [], 0
    while len(have) < 30:
        bought += 1
        if (toy := d(30)) not in have:
            have.append(toy)
    return bought


def coupons_all_kept():
    boxes = []
    while len(set(boxes)) < 30:
        boxes.append(d(30))
    return len(boxes)


def coupons_counted():
    have, bought = [0] * 30, 0
    while 0 in have:
        have[random.randrange(30)] += 1
        bought += 1
    return bought


TOYS = [f"toy {n}" for n in range(30)]


def coupons_by_name():
    have = dict.fromkeys(TOYS, False)
    for bought in itertools.count(1):
        have[random.choice(TOYS)] = True
        if all(have.values()):
            return bought


class Album:
    def __init__(self, size):
        self.size, self.stickers, self.bought = size, set(), 0

    def buy(self):
        self.bought += 1
        self.stickers.add(random.randrange(self.size))

    def is_full(self):
        return len(self.stickers) == self.size


def coupons_in_an_album():
    album = Album(30)
    while not album.is_full():
        album.buy()
    return album.bought


def coupons_in_an_array():
    have, bought = np.zeros(30, dtype=bool), 0
    while not have.all():
        have[np.random.randint(30)] = True
        bought += 1
    return bought


# ---- The place of the first ace

RANKS, SUITS = "A23456789TJQK", "shdc"
Card = collections.namedtuple("Card", "rank suit")
DECK = [Card(rank, suit) for rank in RANKS for suit in SUITS]
Rank = Enum("Rank", ["ACE", *(f"R{n}" for n in range(2, 14))])


def first_ace():
    deck = [Card(rank, suit) for rank in RANKS for suit in SUITS]
    random.shuffle(deck)
    for place, (rank, _) in enumerate(deck, 1):
        if rank == "A":
            return place


def first_ace_of_text():
    deck = [rank + suit for rank in RANKS for suit in SUITS]
    random.shuffle(deck)
    turned = 1
    while not deck.pop().startswith("A"):
        turned += 1
    return turned


def first_ace_of_numbers():
    deck = list(range(52))
    random.shuffle(deck)
    for place in range(52):
        if deck[place] % 13 == 0:
            return place + 1


def first_ace_of_a_product():
    deck = list(itertools.product(range(1, 14), SUITS))
    random.shuffle(deck)
    turned = 0
    while True:
        turned += 1
        if deck.pop(0)[0] == 1:
            return turned


def first_ace_in_place():
    random.shuffle(DECK)
    return next(place for place, card in enumerate(DECK, 1) if card.rank == "A")


@dataclass
class Playing:
    rank: Rank
    suit: str

    def is_ace(self):
        return self.rank is Rank.ACE


class Deck:
    def __init__(self):
        self.cards = [Playing(rank, suit) for rank in Rank for suit in SUITS]
        random.shuffle(self.cards)

    def deal(self):
        return self.cards.pop()


def first_ace_of_objects():
    deck, turned = Deck(), 1
    while not deck.deal().is_ace():
        turned += 1
    return turned


def first_ace_by_index():
    deck = ["ace"] * 4 + ["other"] * 48
    random.shuffle(deck)
    return deck.index("ace") + 1


def first_ace_of_a_sample():
    for place, card in enumerate(random.sample(DECK, 52), 1):
        if card.rank == "A":
            return place


def first_ace_by_removing():
    deck, turned = list(DECK), 0
    while True:
        card = random.choice(deck)
        deck.remove(card)
        turned += 1
        if card.rank == "A":
            return turned


def first_ace_by_popping():
    deck, turned = list(DECK), 1
    while deck.pop(random.randrange(len(deck))).rank != "A":
        turned += 1
    return turned


def first_ace_of_a_permutation():
    deck = np.random.permutation(52)
    for place, card in enumerate(deck, 1):
        if card < 4:
            return place


# ---- The wounds of 20 shots, which hit on 3 or more and wound on 4 or more


def volley():
    hit_rolls = [d(6) for _ in range(20)]
    hits = sum(r >= 3 for r in hit_rolls)
    return len([r for r in [d(6) for _ in range(hits)] if r >= 4])


def dice(count):
    return [d(6) for _ in range(count)]


def successes(rolls, target):
    total = 0
    for r in rolls:
        if r >= target:
            total += 1
    return total


def volley_by_helpers():
    return successes(dice(successes(dice(20), 3)), 4)


def volley_of_arrays():
    hits = (np.random.randint(1, 7, 20) >= 3).sum()
    return int(np.count_nonzero(np.random.randint(1, 7, hits) >= 4))


def is_hit(face):
    return face >= 3


def volley_mapped():
    hits = sum(map(is_hit, random.choices(range(1, 7), k=20)))
    return len(list(filter(lambda r: r > 3, dice(hits))))


def volley_counted():
    faces = Counter([d(6) for _ in range(20)])
    return successes(dice(20 - faces[1] - faces[2]), 4)


def volley_zipped():
    return sum(a >= 3 and b >= 4 for a, b in zip(dice(20), dice(20), strict=True))


# ---- Three heads in a row, in 30 flips


def streak():
    flips = [random.choice("HT") for _ in range(30)]
    return "HHH" in "".join(flips)


def streak_of_text():
    flips = ""
    for _ in range(30):
        flips += random.choice("HT")
    return "HHH" in flips


def streak_at_the_end():
    flips = ""
    for _ in range(30):
        flips += random.choice("HT")
        if flips.endswith("HHH"):
            return True
    return False


def streak_of_the_last():
    flips = []
    for _ in range(30):
        flips.append(random.choice("HT"))
        if flips[-3:] == ["H", "H", "H"]:
            return True
    return False


def streak_counted():
    flips, run = [random.randint(0, 1) for _ in range(30)], 0
    for flip in flips:
        run = run + 1 if flip else 0
        if run == 3:
            return True
    return False


# ---- A Savage Worlds check


def savage():
    return max(roll("d8!"), roll("d6!")) >= 8


def savage_with_raises():
    trait, wild = roll("d8!"), roll("d6!")
    if trait == 1 and wild == 1:
        return False
    return min((max(trait, wild) - 4) // 4, 2) >= 1


# ---- The turns to count down from 50


def countdown():
    left, turns = 50, 0
    while left > 0:
        left -= d(6) - 1
        turns += 1
    return turns


def countdown_in_a_dict():
    state = {"left": 50, "turns": 0}
    while state["left"] > 0:
        state["left"] -= d(6) - 1
        state["turns"] = state["turns"] + 1
    return state["turns"]


class Race:
    def __init__(self):
        self.left, self.turns, self.log = 50, 0, []

    def step(self):
        self.log.append(face := d(6))
        self.left -= face - 1
        self.turns += 1

    def run(self):
        while self.left > 0:
            self.step()
        return self.turns


def countdown_in_a_method():
    return Race().run()


def countdown_in_halves():
    left, halves = 50, [0]
    while left > 0:
        left -= d(6) - 1
        halves[0] += 2
    return halves[0] * 0.5

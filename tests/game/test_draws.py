"""Each way to draw, beside its textbook law."""

import math
import random
import secrets
from collections import Counter
from fractions import Fraction
from math import comb
from random import choice, randint
from random import random as uniform

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.random import randint as numpy_randint

from exactdelina import Game, d, distribution, roll
from exactdelina.game.runtime.floats import meant

RNG, OWN, OLD = np.random.default_rng(1), random.Random(1), np.random.RandomState(1)
HIDDEN = {"draw": (random.random, RNG.integers)}
TWO_DICE = dict(distribution("2d6").items())
DIE = dict(d(6).items())
BINOMIAL = {k: Fraction(comb(3, k) * 3**k * 7 ** (3 - k), 1000) for k in range(4)}
HAND = {k: Fraction(comb(24, k) * comb(36, 7 - k), comb(60, 7)) for k in range(8)}
DECK = [1] * 24 + [0] * 36


def dealt(shuffle):
    deck = list(DECK)
    shuffle(deck)
    return deck[:7].count(1)


def through_a_view():
    dice = np.zeros(3, dtype=int)
    ends = dice[::2]
    for i in range(2):
        ends[i] += RNG.integers(1, 7)
    return dice.sum()


LAWS = [
    (DIE, lambda: randint(1, 6)),
    (DIE, lambda: choice(range(1, 7))),
    (DIE, lambda: random.randrange(2, 13, 2) // 2),
    (DIE, lambda: int(uniform() * 6) + 1),
    (DIE, lambda: round(random.uniform(0.5, 6.5))),
    (DIE, lambda: int(HIDDEN["draw"][0]() * 6 + 1)),
    (DIE, lambda: HIDDEN["draw"][1](1, 6, endpoint=True)),
    (DIE, lambda: OWN.randint(1, 6)),
    (DIE, lambda: random.Random().randint(1, 6)),
    (DIE, lambda: random.SystemRandom().choice([1, 2, 3, 4, 5, 6])),
    (DIE, lambda: secrets.randbelow(6) + 1),
    (DIE, lambda: numpy_randint(1, 7)),
    (DIE, lambda: OLD.choice(6) + 1),
    (DIE, lambda: np.random.default_rng().integers(6) + 1),
    (DIE, lambda: int(np.random.rand() * 6) + 1),
    (DIE, lambda: np.random.permutation(3)[0] * 2 + random.getrandbits(1) + 1),
    (DIE, lambda: roll(d(6))),
    (TWO_DICE, lambda: roll("2d6")),
    (TWO_DICE, lambda: sum(random.choices(range(1, 7), k=2))),
    (TWO_DICE, lambda: np.random.randint(1, 7, size=(1, 2)).sum()),
    (TWO_DICE, lambda: RNG.integers([1, 0], [7, 6]).sum() + 1),
    (TWO_DICE, through_a_view),
    (BINOMIAL, lambda: np.random.binomial(3, 0.3)),
    (BINOMIAL, lambda: RNG.multinomial(3, [0.2, 0.3, 0.5])[1]),
    (BINOMIAL, lambda: (RNG.random(3) < 0.3).sum()),
    (BINOMIAL, lambda: sum(uniform() < 0.3 for _ in range(3))),
    (BINOMIAL, lambda: random.choices("ab", cum_weights=[0.3, 1], k=3).count("a")),
    (BINOMIAL, lambda: sum(RNG.choice([1, 0], size=3, p=[0.3, 0.7]))),
    (HAND, lambda: sum(random.sample(DECK, 7))),
    (HAND, lambda: random.sample([1, 0], 7, counts=[24, 36]).count(1)),
    (HAND, lambda: np.random.choice(DECK, 7, replace=False).sum()),
    (HAND, lambda: RNG.hypergeometric(24, 36, 7)),
    (HAND, lambda: dealt(random.shuffle)),
    (HAND, lambda: dealt(RNG.shuffle)),
    (
        {(0, 1): Fraction(1, 4), (1, 0): Fraction(3, 4)},
        lambda: tuple(RNG.choice(2, 2, replace=False, p=[0.25, 0.75])),
    ),
]


@pytest.mark.parametrize(("law", "play"), LAWS)
def test_laws(law, play):
    assert {result: chance.exact for result, chance in Game(play).items()} == law


def test_bad_arguments_raise_as_they_would():
    for play in lambda: randint(3, 1), lambda: choice([]), lambda: RNG.choice(2, p=[0.5, 0.6]):
        with pytest.raises((ValueError, IndexError)) as real:
            play()
        (error,) = Game(play).errors()
        assert (error.name, error.message, error.chance) == (real.typename, str(real.value), 1)


def test_ten_dice_merge_as_they_go():
    game = Game(lambda: sorted(randint(1, 6) for _ in range(10)))
    assert len(game.items()) == 3003
    best = Game(lambda: max(Counter(randint(1, 6) for _ in range(10)).values()))
    assert best.probability(10).exact == Fraction(6, 6**10)


def test_rows_are_an_order():
    for play in (
        lambda: np.random.randint(1, 4, size=(2, 2)).sum(axis=1).max(),
        lambda: max(sum(RNG.choice([1, 2, 3], size=(2, 2)))),
    ):
        assert Game(play).probability(6).exact == 1 - Fraction(8, 9) ** 2


def test_an_array_counts_as_a_list():
    game = Game(lambda: np.random.randint(0, 2, 2))
    assert game.probability([1, 0]).exact == game.probability(np.array([0, 0])).exact == 0.25
    assert game.items()[0][0] == [0, 0]


def test_roll_really_rolls_outside_a_game():
    random.seed(5)
    seen = Counter(roll("d2!") for _ in range(4000))
    assert all(n % 2 for n in seen)
    assert 1900 < seen[1] < 2100
    assert max(seen) > 20


def test_how_floats_are_read():
    notes = set()
    assert [meant(x, notes) for x in (0.6, 18 / 37, -1 / 3, 1e-30)] == [
        Fraction(3, 5),
        Fraction(18, 37),
        Fraction(-1, 3),
        Fraction(1, 10**30),
    ]
    assert not notes
    assert Game(lambda: uniform() < 1 - 0.7).mean() == Fraction(3, 10)
    assert "0.7071067811865476" in str(Game(lambda: uniform() < 0.5**0.5))


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_is_read_as_something_within_a_few_ulps(x):
    assert abs(meant(x, set()) - Fraction(x)) <= 8 * Fraction(math.ulp(x))

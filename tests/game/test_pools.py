"""`pool`, `deal` and `tally`, beside brute force, each other and icepool."""

import itertools
import random
from collections import Counter
from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import Game, InputError, InputTypeError, deal, pool, tally
from tests.game import large

# Each die's notation, and its faces with their repeats.
DICE = [
    ("d3", [1, 2, 3]),
    ("dF", [-1, 0, 1]),
    ("d{2,2,5}", [2, 2, 5]),
    ("d2ro1", [1, 2, 2, 2]),
    ("d4rr2", [1, 3, 4]),
]
KEEPS = {
    "": slice(None),
    "kh2": slice(-2, None),
    "kl1": slice(1),
    "dl1": slice(1, None),
    "dh2": slice(-2),
}


@st.composite
def pools(draw):
    members = draw(
        st.lists(st.tuples(st.integers(1, 2), st.sampled_from(DICE)), min_size=1, max_size=2)
    )
    members[0] = members[0][0] + 1, members[0][1]
    keep, texts = draw(st.sampled_from(list(KEEPS))), [f"{n}{die}" for n, (die, _) in members]
    notation = (texts[0] if len(texts) == 1 else "{" + " & ".join(texts) + "}") + keep
    rolls = itertools.product(*(faces for n, (_, faces) in members for _ in range(n)))
    return notation, law(tuple(sorted(dice)[KEEPS[keep]]) for dice in rolls)


def law(outcomes):
    counts = Counter(outcomes)
    return {outcome: Fraction(n, counts.total()) for outcome, n in counts.items()}


def solved(function, *args, **options):
    return {result: chance.exact for result, chance in Game(function, *args, **options).items()}


def by_a_loop(*pools, **options):
    held = ()
    for face, count in tally(*pools, **options):
        held += (face,) * count
    return held


@settings(max_examples=40)
@given(pools())
def test_a_pool(case):
    notation, expected = case
    assert solved(pool, notation) == solved(lambda: pool(notation)) == expected
    assert solved(by_a_loop, notation) == expected
    assert solved(lambda: by_a_loop(notation, reverse=True)[::-1]) == expected
    assert solved(lambda: tuple(sorted(Counter(dict(tally(notation))).elements()))) == expected
    assert pool(notation) in expected


@settings(max_examples=15)
@given(pools(), pools())
def test_two_pools(first, second):
    def both():
        mine = theirs = ()
        for face, a, b in tally(first[0], second[0]):
            mine, theirs = mine + (face,) * a, theirs + (face,) * b
        return mine, theirs

    pairs = itertools.product(first[1].items(), second[1].items())
    assert solved(both) == {(a, b): p * q for (a, p), (b, q) in pairs}


@settings(max_examples=40)
@given(st.lists(st.sampled_from("abcd"), max_size=8), st.data())
def test_a_deal(deck, data):
    cards = data.draw(st.integers(0, len(deck)))
    expected = law(itertools.combinations(sorted(deck), cards))
    assert solved(lambda: deal(deck, cards)) == expected
    assert solved(lambda: deal({"z": 0, **Counter(deck)}, cards=cards)) == expected
    assert solved(by_a_loop, deck, cards=cards) == expected
    assert deal(deck, cards) in expected
    theirs = icepool.Deck(deck).deal(cards).expand() if cards else icepool.Die([()])
    assert expected == {hand: theirs.probability(hand) for hand in theirs}


@settings(max_examples=10)
@given(st.integers(1, 12), st.integers(2, 8))
def test_large_questions_beside_icepool(n, sides):
    dice, theirs = f"{n}d{sides}", icepool.d(sides).pool(n)
    for found, other in [
        (solved(large.longest_straight, dice), theirs.largest_straight()),
        (solved(large.largest_set, dice), theirs.largest_count()),
        (solved(large.uncancelled, dice, f"3d{sides}"), (theirs - icepool.d(sides).pool(3)).size()),
        (
            solved(large.longest_suit, n),
            icepool.Deck(dict.fromkeys("SHDC", 13)).deal(n).largest_count(),
        ),
    ]:
        assert found == {x: other.probability(x) for x in other if other.quantity(x)}


def test_cards_that_compare_equal_stay_apart():
    assert solved(lambda: deal([1, True], 1)[0] is True) == {True: 0.5, False: 0.5}


@settings(max_examples=10)
@given(st.integers(1, 5), st.integers(2, 6))
def test_a_pool_beside_icepool(n, sides):
    theirs = icepool.d(sides).pool(n).expand()
    assert solved(pool, f"{n}d{sides}") == {dice: theirs.probability(dice) for dice in theirs}


def test_a_keep_makes_a_large_pool_small():
    chance = solved(pool, "100d10kh2")[10, 10]
    assert chance == 1 - Fraction(9, 10) ** 100 - 10 * Fraction(9, 10) ** 99


def test_outside_a_game_they_really_draw():
    random.seed(3)
    assert 1400 < sum(pool("400d6")) + 200 < 1800
    assert [face for face, _ in tally("3d4", reverse=True)] == [4, 3, 2, 1]
    assert len(set(deal(range(52), 13))) == 13
    assert 450 < sum(deal("ab", 1) == ("a",) for _ in range(1000)) < 550


def test_bad_pools():
    for call, cause in [
        (lambda: pool("2d6 + 1"), "not one pool"),
        (lambda: pool("(d4)d6"), "fixed number"),
        (lambda: tally({"a": 1}), "cards=N"),
        (lambda: tally("ab", "cd", cards=1), "one deck"),
        (lambda: deal([[1]], 1), "a card must be"),
        (lambda: deal({1, 2}, 1), "a deck is"),
        (lambda: deal("ab", -1), "number of cards"),
    ]:
        with pytest.raises((InputError, InputTypeError), match=cause):
            call()

"""Penetrating, once-only and clamped dice that explode, and functions of endless rolls."""

import math
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import NoExactMethodError, distribution, simulate
from exactdelina.dice.moments import moments
from exactdelina.dice.notation.parser import parse
from tests.dice.cases import enumerated, expressions

SELECTIONS = {
    "": sum,
    "kh1": max,
    "kl2": lambda x: sum(x[:2]),
    "dl1": lambda x: sum(x[1:]),
    "dh1": lambda x: sum(x[:-1]),
    "dh1dl1": lambda x: sum(x[1:-1]),
    "cs>=3f1": lambda x: sum((v >= 3) - (v == 1) for v in x),
    "dh1dl1cs>=2f<=1": lambda x: sum((v >= 2) - (v <= 1) for v in x[1:-1]),
}
DICE = {"d3": [1, 2, 3], "d4mi2": [2, 2, 3, 4], "d{0:2,1..3}": [0, 0, 1, 2, 3]}


def chains(faces, goes_on, mark, depth):
    """Each run of one die: its values, its chance, and whether it was cut."""
    runs, found = [((), Fraction(1))], []
    for place in range(depth + 1):
        longer = [((*x, face), p / len(faces)) for x, p in runs for face in faces]
        runs = [(x, p) for x, p in longer if goes_on(x[-1]) and place < depth]
        found += [(x, p) for x, p in longer if not goes_on(x[-1]) or place == depth]
    result = Counter()
    for rolls, chance in found:
        values = [x - bool(i and "p" in mark) for i, x in enumerate(rolls)]
        values = [sum(values)] if "!!" in mark else sorted(values)
        result[tuple(values), goes_on(rolls[-1]) and mark != "xo"] += chance
    return result


def brute(number, faces, goes_on, mark, selection, depth):
    """The chances when cut at that depth, and those of the throws that were not cut."""
    cut, whole = Counter(), Counter()
    for throw in product(chains(faces, goes_on, mark, depth).items(), repeat=number):
        total = SELECTIONS[selection](sorted(x for (values, _), _ in throw for x in values))
        cut[total] += (chance := math.prod(p for _, p in throw))
        whole[total] += chance * (not any(was_cut for (_, was_cut), _ in throw))
    return cut, whole


@settings(max_examples=80)
@given(
    st.integers(2, 3),
    st.sampled_from(list(DICE)),
    st.sampled_from(["!", "!!", "!p", "!!p", "xo"]),
    st.sampled_from(["", "", "3", ">=3"]),
    st.sampled_from(list(SELECTIONS)),
)
def test_against_every_throw(number, die, mark, condition, selection):
    faces, text = DICE[die], f"{number}{die}{mark}{condition}{selection}"
    goes_on = {"": max(faces).__eq__, "3": (3).__eq__, ">=3": (3).__le__}[condition]
    depth = 1 if mark == "xo" else 5 - number
    cut, whole = brute(number, faces, goes_on, mark, selection, depth)
    assert dict(distribution(text, depth=depth).items()) == cut
    try:
        exact = distribution(text)
    except NoExactMethodError:
        assert (condition, die) == (">=3", "d4mi2")  # several faces explode
        return
    assert all(exact.probability(k) >= chance for k, chance in whole.items())
    # Our own cut is checked above, and this one is far deeper.
    deep, doubt = (
        distribution(text, depth=14),
        number * Fraction(sum(map(goes_on, faces)), len(faces)) ** 15,
    )
    assert all(abs(exact.at_most(k) - deep.at_most(k)) <= doubt for k in range(-4, 40))
    assert simulate(exact, 2000, seed=1).agrees


@pytest.mark.parametrize(
    "text", ["(3d4kh2)!p", "(3d4dh1dl1)xo", "(4d3dh1dl1)!", "{d4!, 2d3!, d6}dh1dl1", "(d3)d3!pdh1"]
)
def test_rarer_shapes(text):
    exact, deep = distribution(text), distribution(text, depth=15)
    assert all(abs(exact.at_most(k) - deep.at_most(k)) < Fraction(1, 10**6) for k in range(30))
    assert simulate(exact, 20_000, seed=1).agrees


ENDLESS = [
    "d6!",
    "2d4!>=3",
    "-d4!",
    "d4! - d6!",
    "3 * d4! - 20",
    "max(d8!, d6!)",
    "7 - 2d3!p",
    "dF!",
]


@settings(max_examples=30)
@given(st.sampled_from(ENDLESS), st.sampled_from([-3, -1, 1, 2, 3, 4, 6, 50]))
def test_dividing_and_dropping_the_sign(text, divisor):
    whole = distribution(text)
    part, size = distribution(f"({text}) / {divisor}"), distribution(f"abs({text})")
    for k in -60, *range(-9, 10), 33, 200:
        if divisor > 0:
            assert part.at_least(k) == whole.at_least(k * divisor)
        else:
            assert part.at_least(k) == whole.at_most(k * divisor)
        assert size.at_most(k) == max(whole.at_most(k) - whole.at_most(-k - 1), 0)
    assert abs(part.mean() - whole.mean() / divisor) < 1
    assert size.variance() + size.mean() ** 2 == whole.variance() + whole.mean() ** 2


def test_a_rolled_divisor():
    capped = enumerated(
        int.__floordiv__, *(dict(distribution(x).items()) for x in ("min(d6!, 40)", "d3"))
    )
    assert all(distribution("d6! / d3").probability(k) == capped[k] for k in range(12))


@settings(max_examples=40)
@given(expressions)
def test_moments_from_the_parts(case):
    mean = sum(k * p for k, p in case.brute.items())
    variance = sum((k - mean) ** 2 * p for k, p in case.brute.items())
    assert moments(parse(case.text), None) == (mean, variance, min(case.brute), max(case.brute))

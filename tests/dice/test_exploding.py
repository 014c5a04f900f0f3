from fractions import Fraction
from itertools import islice, product

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import InputError, LimitError, NoExactMethodError, compare, d, distribution
from exactdelina.dice.distribution import law_of
from exactdelina.dice.endless.expansion import Expansion
from tests.dice.cases import chances, enumerated

DEPTH = 22


@st.composite
def dice(draw):
    """Every explosion adds at least 2, so icepool's cut changes nothing below 2·DEPTH."""
    sides = draw(st.integers(2, 5))
    suffix, faces = draw(
        st.sampled_from(
            [("", [sides]), ("2", [2]), *[(f">={sides - 1}", [sides - 1, sides])] * (sides == 3)]
        )
    )
    return f"d{sides}!!{suffix}", icepool.d(sides).explode(faces, depth=DEPTH)


@st.composite
def rising(draw):
    (a, x), (b, y) = draw(dice()), draw(dice() | st.just(("d7", icepool.d(7))))
    n, k = draw(st.integers(2, 3)), draw(st.integers(1, 2))
    return draw(
        st.sampled_from(
            [
                lambda: (f"{n}{a} + {b}", n @ x + y),
                lambda: (f"{k} * {a} + {n} * {b} + 1", k * x + n * y + 1),
                lambda: (f"{n}{a}kh{k}", x.highest(n, k)),
                lambda: (f"{n}{a}kl{k}", x.lowest(n, k)),
                lambda: (f"adv(2{a})", (2 @ x).highest(2)),
                lambda: (f"dis(adv({a}))", x.highest(2).lowest(2)),
                lambda: (f"adv(3{a}kl1)", x.lowest(3).highest(2)),
                lambda: (f"max({a} + 3, 2 * {b})", icepool.highest(x + 3, 2 * y)),
                lambda: (f"min({a}, {b})", icepool.lowest(x, y)),
                lambda: (f"{{{a}, {b}, 4}}kh2", icepool.highest(x, y, 4, keep=2)),
                lambda: (f"{{2{a} & {b}}}kl2", icepool.lowest(x, x, y, keep=2)),
                lambda: (f"(d3 - 1) * {a}", (icepool.d(3) - 1) * x),
                lambda: (f"(d3){a}", icepool.d(3) @ x),
            ]
        )
    )()


def close(ours, theirs):
    return abs(ours - theirs) < Fraction(1, 100)


@settings(max_examples=80)
@given(rising())
def test_every_mass_below_the_cut_is_icepools(case):
    text, die = case
    roll, expected = distribution(text), chances(die)
    assert [roll.probability(k) for k in range(2 * DEPTH)] == [
        expected.get(k, 0) for k in range(2 * DEPTH)
    ]
    assert roll.at_least(9) == 1 - sum(p for k, p in expected.items() if k < 9)
    assert close(roll.mean(), die.mean())
    assert roll.quantile("9/10") == min(k for k in expected if roll.at_most(k) >= Fraction(9, 10))
    assert roll.mode() == min(k for k in expected if expected[k] == max(expected.values()))
    assert chances(die) == dict(distribution(text, depth=DEPTH).items())


@pytest.mark.parametrize(
    "text", ["4d4!!kh2", "adv(3d3!!kh2)", "3d3!!>=2kl2", "{d2!!, d3!!, 2d2!}kh2"]
)
def test_the_fitted_denominator_holds_far_out(text):
    exact, cut = distribution(text), distribution(text, depth=100)
    assert all(exact.probability(k) == cut.probability(k) for k in range(200))


@settings(max_examples=40)
@given(dice(), dice(), st.sampled_from(["x", "adv(x)", "dis(x)", "min(x, 2)", "max(x, d4)"]))
def test_differences(first, second, form):
    (a, x), (b, y) = first, second
    text = form.replace("(x", f"({a} - {b}") if form != "x" else f"{a} - {b}"
    roll, cut = distribution(text), distribution(text, depth=60)
    # The two differ only if a die explodes 61 times, which each of four does with chance ≤ (2/3)⁶¹.
    for k in range(-12, 12):
        assert abs(roll.at_most(k) - cut.at_most(k)) <= 4 * Fraction(2, 3) ** 61
        assert roll.probability(k) == roll.at_most(k) - roll.at_most(k - 1)
    assert close(roll.variance(), cut.variance())
    assert close(distribution(a).beats(distribution(b)), (x > y).probability(True))


@given(st.integers(1, 30), st.integers(2, 30), st.data())
def test_walds_identity(n, sides, data):
    least, target = data.draw(st.integers(2, sides)), data.draw(st.integers(1, sides))
    rolls = n * Fraction(sides, least - 1)
    assert distribution(f"{n}d{sides}!>={least}").mean() == rolls * Fraction(sides + 1, 2)
    successes = distribution(f"{n}d{sides}!>={least}cs>={target}")
    assert successes.mean() == rolls * Fraction(sides - target + 1, sides)


def chains(sides, explodes, depth):
    """Every sequence that one die can roll, with its chance."""
    for length in range(1, depth + 2):
        for faces in product(range(1, sides + 1), repeat=length):
            if set(faces[:-1]) <= explodes and (faces[-1] not in explodes or length > depth):
                yield faces, Fraction(1, sides**length)


@pytest.mark.parametrize(
    ("condition", "explodes"), [("", {4}), (">=3", {3, 4}), ("2", {2}), ("1", {1})]
)
@pytest.mark.parametrize(
    ("keep", "function"),
    [
        ("kh2", lambda pool: sum(pool[-2:])),
        ("kh3", lambda pool: sum(pool[-3:])),
        ("kl2", lambda pool: sum(pool[:2])),
        ("kh3cs>=3", lambda pool: sum(x >= 3 for x in pool[-3:])),
        ("dl1", lambda pool: sum(pool[1:])),
        ("dh1", lambda pool: sum(pool[:-1])),
    ],
)
def test_dice_that_explode_into_the_pool(condition, explodes, keep, function):
    text, one = f"2d4!{condition}{keep}", dict(chains(4, explodes, 3))
    brute = enumerated(lambda a, b: function(sorted(a + b)), one, one)
    assert dict(distribution(text, depth=3).items()) == brute
    if (keep, condition) == ("dh1", ">=3"):
        with pytest.raises(NoExactMethodError):
            distribution(text)
        return
    exact, deep = distribution(text), distribution(text, depth=20)
    assert all(abs(exact.at_most(k) - deep.at_most(k)) <= Fraction(2, 2**21) for k in range(15))


def test_keeping_and_then_exploding():
    extra = dict(distribution("d3!", depth=5).items())
    d3 = dict(d(3).items())
    brute = enumerated(
        lambda a, b, c, *more: sum(
            x + m * (x == 3) for x, m in zip(sorted([a, b, c])[1:], more, strict=True)
        ),
        *[d3, d3, d3, extra, extra],
    )
    assert dict(distribution("(3d3kh2)!", depth=6).items()) == brute
    assert all(distribution("(3d3kh2)!").probability(k) == brute.get(k, 0) for k in range(18))


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("d6! >= 61", "1/60466176"),
        ("2d6! >= 8", "17/36"),
        ("4d6!!kh3", "2783/185"),
        ("4d6!kh3", "299383/23328"),
        ("6d10!!kh3", "69430057745/2615873841"),
        ("5d10!cs>=8", "5/3"),
        ("5d10!!cs>=15", "3/10"),
        ("{d4!!, d6!!}kh1 >= 6", "31/96"),
        ("d8! > d6!", "355785/663551"),
        ("d{-2,0,1}!<=0", "-1"),
    ],
)
def test_reference_means(text, mean):
    assert distribution(text).mean() == Fraction(mean)


@pytest.mark.slow_without_gmp
def test_nothing_is_cut():
    roll = d(6).explode()
    assert (roll.probability(60), roll.highest, roll.depth) == (0, None, None)
    assert roll.at_least(600_001) == 6 * roll.probability(600_003) == Fraction(1, 6**100_000)
    assert (-roll).at_most(-60_001) == Fraction(1, 6**10_000)
    assert roll.quantile(1 - Fraction(1, 6**1000)) == 5999
    assert roll.sum_of(10).variance() == Fraction(532, 5)
    assert list(islice(roll.items(), 4, 6)) == [(5, Fraction(1, 6)), (7, Fraction(1, 36))]
    assert {roll + roll, roll.sum_of(2), roll.keep_highest(2, 2)} == {distribution("2d6!")}
    assert roll.advantage() == distribution("max(d6!, d6! + 0)") != roll
    assert d(10).explode(lambda x: x > 8) == distribution("d10!>=9")


def test_a_cut_is_always_labelled():
    cut = distribution("d6! * d6!", depth=3)
    assert "cut at depth 3" in repr(cut + 1)
    assert "cut at depth 3" in str(compare(cut, "d20"))
    assert distribution("d6 != 1", depth=3).depth is None
    assert not compare("d6!", "d8").complete


@pytest.mark.slow_without_gmp
def test_what_cannot_be_answered():
    for text in ("d6! * d6!", "d6 / d4!", "(d4!)d6", "4d6!>=5dh1"):
        with pytest.raises(NoExactMethodError, match="depth=N"):
            distribution(text)
    with pytest.raises(InputError, match="never stops"):
        distribution("d1!")
    for text in (
        "999999d6!",
        "9999d10!!kh99",
        "d6! >= 10000000000",
        "6d10!!>=9kh3",
        "999d6! > 999d8!",
    ):
        with pytest.raises(LimitError):
            distribution(text)
    for call in (lambda x: x.quantile(1), lambda x: (-x).items(), lambda x: x.map(abs)):
        with pytest.raises(InputError):
            call(d(6).explode())


@pytest.mark.parametrize("text", ["40d6!", "9d6! + 12d4!>=3 + d8 + 2", "-(20d4! * 3)", "3d9!>=3"])
def test_every_way_to_a_chance_gives_the_same(text):
    """The recurrences, in blocks of any size, beside the halving that serves far outcomes."""
    law = law_of(distribution(text))
    half = law._split()[law.low is None]
    for n in (0, 1, 31, 32, 33, 100, 500):
        assert half.coefficient(n) == half._far(half.factors, n)
    plain = Expansion(half.numerator, half.factors, half.over, None)
    assert plain.sum_through(500) == half.sum_through(500)


def test_large_ordinary_requests():
    die = d(6).explode()
    tail = sum(die.at_least(-(-100 // k)) for k in range(1, 31)) / 30
    assert distribution("d6! * d30").at_least(100) == tail
    assert distribution("3000d6!").probability(3002) == Fraction(3000 * 3001 // 2, 6**3000)
    assert distribution("d300! - d299!").at_least(7) == distribution("d299! - d300!").at_most(-7)
    exact, cut = distribution("d90! - d89!"), distribution("d90! - d89!", depth=9)
    assert abs(exact.at_least(7) - cut.at_least(7)) < Fraction(2, 89**10)
    assert distribution("3d6!!kh2cs>=60001").at_least(2) > Fraction(1, 36**10_000)
    with pytest.raises(LimitError, match="MB for its fractions"):
        distribution("3d6!!kh2cs>=99999999999")

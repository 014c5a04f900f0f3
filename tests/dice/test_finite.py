import pickle
from fractions import Fraction

import icepool
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from exactdelina import (
    Distribution,
    InputError,
    InputTypeError,
    LimitError,
    Loop,
    Program,
    compare,
    cross_check_dice,
    d,
    distribution,
)
from exactdelina.dice import evaluate
from exactdelina.dice.notation.parser import parse
from tests.dice.cases import chances, expressions


@settings(max_examples=80)
@given(expressions)
def test_expressions_match_brute_force_and_icepool(case):
    roll = distribution(case.text)
    assert roll.items() == sorted(case.brute.items())
    assert dict(roll.items()) == chances(case.die)
    assert parse(roll.notation) == parse(case.text)
    shape = evaluate._planned(parse(case.text), None).shape
    assert shape.low <= roll.lowest <= roll.highest <= shape.high
    assert len(case.brute) <= shape.size


@given(expressions, st.integers(-5, 12), st.fractions(0, 1))
def test_statistics_by_their_definitions(case, k, p):
    roll, brute = distribution(case.text), case.brute
    mean = sum(x * w for x, w in brute.items())
    assert (roll.mean(), roll.probability(k)) == (mean, brute.get(k, 0))
    assert roll.variance() == sum((x - mean) ** 2 * w for x, w in brute.items())
    assert roll.at_most(k) == 1 - roll.at_least(k + 1) == sum(w for x, w in brute.items() if x <= k)
    assert roll.quantile(p) == min(x for x in brute if roll.at_most(x) >= p)
    assert roll.mode() == min(x for x in brute if brute[x] == max(brute.values()))
    assert {roll} == {Distribution(brute)}


@pytest.mark.parametrize(
    ("text", "die"),
    [
        ("60d7", lambda: 60 @ icepool.d(7)),
        ("25d8kh11", lambda: icepool.d(8).highest(25, 11)),
        ("25d8dh1", lambda: icepool.d(8).lowest(25, 24)),
        ("12d6ro1kl5", lambda: icepool.d(6).reroll([1], depth=1).lowest(12, 5)),
        ("600d4kh1", lambda: icepool.d(4).highest(600)),
        ("40d10cs>=8", lambda: icepool.d(10).count(40, {8, 9, 10})),
        (
            "+".join(["4d6kh3"] * 9) + "-20d9",
            lambda: 9 @ icepool.d(6).highest(4, 3) - 20 @ icepool.d(9),
        ),
        ("{5d6 & 5d8}kh4", lambda: icepool.Pool({icepool.d6: 5, icepool.d8: 5}).highest(4).sum()),
        # Whole kinds of dice fall among the kept ones, here as packed and as sparse polynomials.
        (
            "{3d4 & 9d7 & 12d10}kl15",
            lambda: (
                icepool.Pool({icepool.d4: 3, icepool.d(7): 9, icepool.d10: 12}).lowest(15).sum()
            ),
        ),
        (
            "{2d{900,10000000} & 6d{1,5,900}}kh5",
            lambda: icepool.highest(
                *[icepool.Die([900, 10**7])] * 2, *[icepool.Die([1, 5, 900])] * 6, keep=5
            ),
        ),
    ],
)
def test_large_pools_match_icepool(text, die):
    assert dict(distribution(text).items()) == chances(die())


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("adv(d20)", "553/40"),
        ("adv(dis(d20))", "786667/80000"),
        ("4d6kh3", "15869/1296"),
        ("4d6rr1kh3", "8396/625"),
        ("2d6ro<=2", "25/3"),
        ("2d20d1", "553/40"),
        ("d8 > d6", "9/16"),
        ("(4dF) = 0", "19/81"),
        ("5000d6", "17500"),
        ("(4+2)d%kh(2+4)", "303"),
        ("+".join(f"d{2 + i % 7}" for i in range(1001)), "3003"),
    ],
    ids=lambda text: text[:20],
)
def test_reference_means(text, mean):
    assert distribution(text).mean() == Fraction(mean)


def test_the_python_operators():
    assert d(20).disadvantage().advantage() == distribution("adv(dis(d20))")
    assert (10 - d(6) * 2 + d(4)) // 3 == distribution("(10 - d6*2 + d4) / 3")
    assert sum([d(6)] * 3) == d(6).sum_of(3) != d(6) * 3
    assert d(6).keep_highest(4, 3) == 21 - d(6).keep_lowest(4, 3)
    assert d(6).map(lambda x: x > 4) == d({0: "2/3", 1: Fraction(1, 3), 2: 0})
    assert d(6).given(lambda x: x > 1) == distribution("d6rr1")
    assert (d(8).beats(d(6)), d(8).beats(6), d(6).median()) == (Fraction(9, 16), Fraction(1, 4), 3)
    assert d(20).standard_deviation().digits(6) == "5.76628"
    assert pickle.loads(pickle.dumps(d(6))) == d(6)
    assert repr(d(20).advantage()) == "<Distribution adv(d20): 1 to 20, mean 553/40>"


@pytest.mark.parametrize(("threshold", "copies"), [(2, 1), (15, 1), (20, 3)])
def test_the_loop_agrees_with_keep_highest(threshold, copies):
    loop = Loop(threshold, 4, copies=copies)
    for k in range(1, 6):
        assert loop.stop_chance(k) == d(20).keep_highest(5 + copies * (k - 1), 1).at_most(
            threshold - 1
        )


def test_sparse_supports_stay_small():
    assert len(distribution("d6*1000000000+d6").items()) == 36
    assert len(distribution("{d6*1000000000, d6, d8}kh2").items()) == 48


@pytest.mark.parametrize(
    "text",
    [
        "999999999d999999999",
        "d6*d1000000*d1000000",
        "9" * 100 + "d6kh3",
        "adv(" * 60 + "d20" + ")" * 60,
        "adv(" * 10_000 + "d20" + ")" * 10_000,
        "(" * 10_000 + "1" + ")" * 10_000,
        "-" * 10_000 + "1",
        "(d100000)d6",
        "*".join(["9" * 99] * 900),
        "+".join(f"{n}d1000" for n in range(1, 1000)),
        "1+" * 60_000 + "1",
    ],
    ids=lambda text: text[:20],
)
def test_costly_expressions_are_refused(text):
    with pytest.raises(LimitError, match="limit"):
        distribution(text)


def test_bad_arguments():
    for call in (
        lambda: d(0),
        lambda: d({}),
        lambda: d({1: -1, 2: 3}),
        lambda: d(6).keep_highest(2, 3),
        lambda: d(6).given(lambda x: x > 6),
        lambda: d(6).sum_of(10**400),
        lambda: d(6).keep_highest(10**400, 10**399),
        lambda: d(6) // (d(2) - 1),
        lambda: d(6).quantile(2),
        lambda: compare("d6"),
    ):
        with pytest.raises(InputError):
            call()
    for call in (
        lambda: d(6.0),
        lambda: d(6) + 0.5,
        lambda: d(6).map(str),
        lambda: distribution(6),
        lambda: d(6).map(3),
        lambda: d(6).given(3),
        lambda: cross_check_dice("d6", None),
        lambda: Program([1]),
    ):
        with pytest.raises(InputTypeError):
            call()


def test_the_advantage_puzzle():
    result = compare("d20", d(20).disadvantage().advantage(), "dis(adv(d20))")
    assert result.best_mean == ("dis(adv(d20))",)
    assert result.best_by_target == (
        (1, 1, ("d20", "adv(dis(d20))", "dis(adv(d20))")),
        (2, 13, ("dis(adv(d20))",)),
        (14, 20, ("d20",)),
    )


@given(expressions, expressions)
def test_comparison_by_its_definition(a, b):
    try:
        result = compare(a.text, b.text)
    except LimitError:  # a huge face, repeated
        reject()
    wins = sum(p * q for x, p in a.brute.items() for y, q in b.brute.items() if x > y)
    assert result.beats[0][1] == wins
    for first, last, best in result.best_by_target:
        assert result.best_for(first) == result.best_for((first + last) // 2) == best


def test_an_error_in_a_long_roll_gives_its_column():
    with pytest.raises(InputError, match="column 7: every face"):
        distribution("2d6 + d4rr<=4")

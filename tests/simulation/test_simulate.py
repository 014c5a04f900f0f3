import json
import math
import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import InputError, LimitError, Loop, d, distribution, simulate
from exactdelina.dice.finite import pools
from exactdelina.simulation.result import within_band
from tests.dice.cases import expressions


@settings(max_examples=80)
@given(expressions)
def test_finite_dice_land_on_the_exact_answer(case):
    result = simulate(case.text, 4000, seed=1)
    # A sound engine may disagree once in 500 runs, which a long run of this test comes to.
    assert result.agrees or all(simulate(case.text, 4000, seed=x).agrees for x in (2, 3))
    assert result.counts.keys() <= case.brute.keys()


@pytest.mark.parametrize("depth", [None, 0, 1])
@pytest.mark.parametrize(
    "text",
    [
        "3d4!",
        "4d4!!kh2",
        "3d4!>=3kl2",
        "3d4!kh4cs>=3",
        "3d4!dl1",
        "(4d3kh2)!",
        "2d4ro1!cs>=3",
        "(d3)d4rr1!!kh2",
        "{d4!!, d6!!}kh1 - d6!",
        "d4! > d3!",
    ],
)
def test_exploding_dice(text, depth):
    assert simulate(distribution(text, depth=depth), 30_000, seed=2).agrees


def test_numbers_beyond_64_bits():
    text = f"adv(d4 * {10**18} * 7) * d{{1,{10**30}}} + {{d2 * {2**61}, {2**62}, {2**62}}}"
    assert simulate(text, 3000, seed=1).agrees


def test_a_wrong_engine_is_caught(monkeypatch):
    right = pools.best_of
    monkeypatch.setattr(pools, "best_of", lambda die, n, highest: right(die, n, not highest))
    assert not simulate("adv(dis(d20))", 2000, seed=1).agrees
    # The mean of this one stays 0, so only the frequencies can tell.
    assert not simulate("adv(d{1,1,1,9}) - adv(d{1,1,1,9})", 2000, seed=1).agrees


def test_seeds():
    first = simulate("3d6", 500)
    assert simulate("3d6", 500, first.seed) == first != simulate("3d6", 500, first.seed + 1)
    assert f"seed {first.seed}" in first._repr_html_()


@pytest.mark.parametrize(
    "loop",
    [
        Loop(15, 1),
        Loop(20, 1),
        Loop(20, 60),
        Loop(15, 1, copies=2),
        Loop(15, 1, copies=0),
        Loop(1, 0),
        Loop(21, 10**15),
        Loop(2, 10**15),
    ],
    ids=repr,
)
def test_loops(loop):
    result = simulate(loop, 20_000, seed=3)
    assert result.agrees
    assert result.interval[0] <= loop.forever() <= result.interval[1]
    assert result.bias <= Fraction(1, 10**9)


def test_the_bias_of_a_loose_risk_is_reported():
    result = simulate(Loop(15, 1), 50_000, seed=1, risk=0.5)
    assert (result.agrees, result.endless_after) == (True, 3)
    assert float(result.bias) == pytest.approx(Loop(15, 1).survival(3) - 0.14105299128)


def test_refusals():
    for subject, trials in [
        ("1000d6", 10**9),
        (Loop(2, 99, copies=0), 1),
        (Loop(10**9, 10**10, sides=10**9), 9),
    ]:
        with pytest.raises(LimitError):
            simulate(subject, trials)
    for arguments in [(d(6).map(abs),), ("d6", 0), ("d6", 1, -1)]:
        with pytest.raises(InputError):
            simulate(*arguments)


def test_the_command(cli):
    status, out, _ = cli("simulate", "--loop", 5, 1, "--seed", 1, "--trace")
    assert (status, out[:18]) == (0, "Roll 1: 2d20 shows")
    assert "call this endless" in out
    result = json.loads(cli("simulate", "adv(d20)", "--seed", 1, "--trials", 99, "--json")[1])
    assert (result["exact"], sum(result["counts"].values())) == ("553/40", 99)
    assert cli("simulate", "d6", "--trace")[0] == cli("simulate")[0] == 2


def test_rolls_built_in_python_keep_their_dice():
    die = d(4).explode()
    for roll in (
        d(6) + 1,
        10 - d({0: 1, 5: 3}).keep_highest(3, 2) * -2 // d(3),
        (d(4) + d(6)).keep_lowest(3, 2).advantage().sum_of(2),
        die.keep_highest(3, 2) - die.sum_of(2),
        sum([d(6)] * 300),
        d(4).explode(2, depth=1) * d(4).explode(depth=1),
    ):
        assert simulate(roll, 5000, seed=1).agrees
    assert repr(simulate(d(6) + 1, 1, seed=1)).startswith("d6 + 1: 1 trial, ")
    with pytest.raises(InputError):
        simulate(die + d(4).explode(depth=1))


@pytest.mark.parametrize("shift", [10**6, 10**20])
def test_the_interval_holds_the_mean_however_large(shift):
    result = simulate(f"d6 + {shift}", seed=1)
    low, high = map(Fraction, re.search(r"(\S+) to (\S+)", repr(result)).groups())
    assert result.interval[0] <= result.exact <= result.interval[1]
    assert low <= result.exact <= high < low + 1


@given(st.lists(st.integers(0, 60), min_size=1, max_size=12).filter(any))
def test_the_band_is_checked_on_both_sides_of_every_step(seen):
    sides, trials = len(seen), sum(seen)
    gap = max(abs(sum(seen[:k]) / trials - k / sides) for k in range(sides + 1))
    counts = {face: n for face, n in enumerate(seen, 1) if n}
    fits = within_band(counts, lambda k: ((k - 1) / sides, k / sides))
    assert fits == (gap <= math.sqrt(math.log(2000) / (2 * trials)))
    assert not within_band({6: 10_000}, lambda k: (5 / 6, 1))


def test_a_die_that_rarely_stands():
    assert simulate("d1000000rr<=999999", seed=1).counts == {10**6: 10_000}

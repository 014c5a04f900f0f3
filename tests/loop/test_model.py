import csv
import pickle
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import Delina, InputError, LimitError, Loop, float_forever
from exactdelina.loop.stages import stages
from exactdelina.real import interval
from tests.oracles import ball, by_eta, holds, loops


def test_published_examples():
    """The examples of TopCoder's problem "Delina"."""
    text = (Path(__file__).parents[1] / "data/contest_examples.csv").read_text()
    rows = list(csv.reader(text.splitlines()))[1:]
    assert len(rows) == 29
    for t, g, expected in rows:
        assert Delina().getProbability(int(t), int(g)) == float(expected)


def test_every_contest_input_is_correctly_rounded():
    for t, g in product(range(1, 21), range(1, 101)):
        got = Delina().getProbability(t, g)
        truth = by_eta(t, g) if t > 1 else arb(1)
        below, above = ((arb(got) + arb(float(np.nextafter(got, end)))) / 2 for end in (0, 2))
        assert below < truth < above, (t, g)


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        (Loop(15, 1).forever(), "0.14105299128211794439439101583022947331955473585774"),
        (Loop(20, 1).forever(), "2.6214912360358395536e-12"),
        (Loop(15, 1, copies=2).forever(), "0.30471579672154820809"),
        (Loop(2, 100).stops(), "4.151899501e-132"),
        (Loop(20, 10**8).stops(), "6.4215279559734337985e-2227639"),
        (Loop(15, 1).mean_rolls_if_stops(), "2.0360937108466675844"),
        (Loop(100, 1, sides=100).forever(), "2.0767962560389894698e-68"),
        (Loop(10**6, 1, sides=10**6).forever(), "9.2887214163986000415e-714377"),
        (Loop(10**6, 10**6, sides=10**6).forever(), "3.6017199718647111700e-177520"),
        (Loop(10**9, 5 * 10**10, sides=10**9).forever(), "0.99999999999980712502"),
    ],
)
def test_reference_values(number, expected):
    assert number.digits(len(expected.split("e")[0].replace(".", "").lstrip("0"))) == expected


@given(loops())
def test_the_float_solver_agrees(loop):
    quick = float_forever(loop.threshold, loop.guides, sides=loop.sides, copies=loop.copies)
    assert quick == pytest.approx(float(loop.forever()), rel=1e-9, abs=1e-300)


@given(loops(guides=2000, copies=1))
def test_one_more_guide_drops_the_first_factor(loop):
    later = Loop(loop.threshold, loop.guides + 1, sides=loop.sides).forever().enclose(200)
    first = interval.ratio(*(1 - loop.stop_chance(1)).as_integer_ratio(), 200)
    assert (later * first).overlaps(loop.forever().enclose(200))


@pytest.mark.parametrize(
    ("threshold", "guides", "copies"), list(product(range(1, 5), range(2), range(3)))
)
def test_stages_by_enumerating_the_dice(threshold, guides, copies):
    loop, reached = Loop(threshold, guides, sides=3, copies=copies), 1
    for k in (1, 2, 3):
        throws = list(product((1, 2, 3), repeat=guides + 1 + copies * (k - 1)))
        fails = Fraction(sum(max(throw) < threshold for throw in throws), len(throws))
        assert (loop.stop_chance(k), loop.stops_at(k)) == (fails, reached * fails)
        assert loop.survival(k - 1) == reached
        reached *= 1 - fails


@pytest.mark.parametrize("copies", [0, 1, 3])
def test_stages_too_large_to_hold_are_enclosed(copies):
    loop = Loop(15, 1, copies=copies)
    for exact, enclosed in zip(stages(loop, 9, 10**6), stages(loop, 9, 10), strict=True):
        assert exact.reached.exact == loop.survival(exact.roll - 1)
        assert exact.reached.exact in enclosed.reached.enclose(99)
        assert exact.fails.exact in enclosed.fails.enclose(99)


@settings(max_examples=30)
@given(loops(sides=30, guides=300, copies=4))
def test_mean_by_its_definition(loop):
    q = ball(Fraction(loop.threshold - 1, loop.sides))
    weighted = stopped = arb(0)
    for n in range(1, 6000):
        chance = (1 - stopped) * q ** loop.dice(n)
        weighted, stopped = weighted + n * chance, stopped + chance
    # The rolls left out weigh under 2⁻²⁰⁰ of the whole.
    assert holds(loop.mean_rolls_if_stops().enclose(100), weighted / stopped)


@settings(max_examples=60)
@given(loops(sides=10**5))
def test_mean_across_the_range(loop):
    mean = loop.mean_rolls_if_stops()
    assert mean.enclose(30).overlaps(mean.enclose(90))
    assert mean.enclose(30).upper > 1


def test_mean_just_under_a_round_number():
    assert Loop(11, 10**15).mean_rolls_if_stops().digits(4, "down") == "1.999"


@settings(max_examples=40)
@given(loops(guides=10**9), st.integers(1, 300))
def test_rolls_until_safe_is_the_fewest(loop, zeros):
    n = loop.rolls_until_safe(f"1e-{zeros}")

    def risk(successes):
        guides = loop.guides + loop.copies * successes
        return Loop(loop.threshold, guides, sides=loop.sides, copies=loop.copies).stops()

    assert risk(n) <= Fraction(1, 10**zeros)
    assert n == 0 or risk(n - 1) > Fraction(1, 10**zeros)


def test_risk_spellings():
    assert {Loop(15, 1).rolls_until_safe(r) for r in ("1e-6", 1e-6, "1/1000000")} == {41}
    assert Loop(11, 1).rolls_until_safe(Fraction(1, 2**300)) == 299


def test_degenerate_loops():
    never, at_once, no_copies = Loop(1, 0), Loop(21, 5), Loop(15, 1, copies=0)
    assert [x.forever().exact for x in (never, at_once, no_copies)] == [1, 0, 0]
    assert [x.stops().exact for x in (never, at_once, no_copies)] == [0, 1, 1]
    assert (float_forever(1, 0), float_forever(21, 5), float_forever(15, 1, copies=0)) == (1, 0, 0)
    assert at_once.mean_rolls_if_stops().exact == 1
    assert no_copies.mean_rolls_if_stops().exact == Fraction(100, 49)
    assert Loop(3, 10**15, copies=0).mean_rolls_if_stops().digits(2) == "1.0e+1000000000000001"
    assert (never.rolls_until_safe(0), never.survival(10**9), at_once.rolls_until_safe(1)) == (
        0,
        1,
        0,
    )
    for hopeless in (never.mean_rolls_if_stops, lambda: no_copies.rolls_until_safe(0.5)):
        with pytest.raises(InputError):
            hopeless()


def test_bad_input():
    for args in [(0, 1), (22, 1), (15, -1), (15, 10**5000)]:
        with pytest.raises(ValueError, match="must be an integer from"):
            Loop(*args)
    for bad in (15.0, True, "15", np.True_, None):
        with pytest.raises(TypeError, match="from 1 to 21"):
            Loop(bad, 1)
    for args in [(21, 1), (15, 0), (15, 101)]:
        with pytest.raises(InputError):
            Delina().getProbability(*args)
    for n in (10**9, 10**5000):
        with pytest.raises(LimitError, match="too large"):
            Loop(15, 1).survival(n)
    for risk in ("1e-999999999999", 0, 2, "nan", "0.5_0"):
        with pytest.raises(InputError):
            Loop(15, 1).rolls_until_safe(risk)


def test_loops_are_values():
    loop = Loop(np.int64(15), np.uint8(1))
    assert {pickle.loads(pickle.dumps(loop))} == {Loop(15, 1)}
    with pytest.raises(AttributeError):
        loop.guides = 2

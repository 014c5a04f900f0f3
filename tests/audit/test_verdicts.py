import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdelina import Delina, InputError, Loop, cross_check, float_forever
from tests.oracles import ball, by_eta


def one(answer, threshold=15, guides=1, **options):
    return cross_check(lambda t, g: answer, thresholds=[threshold], guides=[guides], **options)


def factors(count):
    return lambda t, g: math.prod(1 - ((t - 1) / 20) ** (g + k) for k in range(1, count + 1))


def test_a_sound_solver_passes():
    report = cross_check(Delina)
    assert (report.ok, report.checked, report.correctly_rounded) == (True, 2000, 2000)
    assert 0.49 < report.max_ulps < 0.5 + 1e-9


def test_the_constant_one():
    report = cross_check(lambda t, g: 1.0)
    assert (report.checked - len(report.failures), report.diagnosis) == (1182, None)


def test_too_few_factors():
    report = cross_check(factors(365))
    assert (bool(report), len(report.failures), report.failures[0].threshold) == (False, 57, 20)
    assert "about 365" in report.diagnosis
    assert str(report).startswith("FAIL: 57 of 2,000")
    assert "T=20  ..................XXX" in str(report)
    assert len(repr(report)) < 200


@pytest.mark.parametrize(
    ("solver", "slip"),
    [
        (lambda t, g: float_forever(t, g - 1), "one too low"),
        (lambda t, g: f"{float_forever(t, g + 1):.6f}", "one too high"),
        (lambda t, g: float_forever(t + 1, g), "T/20"),
        (lambda t, g: float_forever(t, g, sides=19), "1–19"),
        (lambda t, g: factors(100 - g)(t, g), "100 dice"),
        (lambda t, g: float_forever(t, g - 1) * (1.001 if (t, g) == (3, 3) else 1), None),
        (lambda t, g: float_forever(t, g) + 1e-6, None),
    ],
)
def test_a_slip_is_named_only_if_it_reproduces_the_numbers(solver, slip):
    report = cross_check(solver, guides=range(1, 9))
    assert not report.ok
    assert slip in report.diagnosis if slip else report.diagnosis is None


def test_rounding_noise_is_not_diagnosed():
    report = cross_check(factors(2000), thresholds=[20], ulps=1)
    assert (report.ok, report.diagnosis) == (False, None)


@given(st.integers(2, 20), st.integers(1, 100), st.floats(-1e-8, 1e-8), st.integers(0, 19))
def test_verdicts_and_errors_agree_with_arb(t, g, offset, zeros):
    answer, truth = float_forever(t, g) + offset, by_eta(t, g)
    error, bound = abs(ball(answer) - truth), Fraction(1, 10**zeros)
    ulp = math.ulp(Loop(t, g).forever().to_float("down"))
    assert one(answer, t, g, abs_tol=bound).ok == (error < ball(bound))
    assert one(answer, t, g, rel_tol=3 * bound).ok == (error < 3 * ball(bound) * truth)
    report = one(answer, t, g, ulps=10**zeros)
    assert report.ok == (error < ball(ulp) * 10**zeros)
    assert error <= report.max_abs_error <= error * (1 + 1e-9)
    assert report.max_ulps == pytest.approx(report.max_abs_error / ulp)


def test_the_boundary_is_inclusive_and_exact():
    assert one("0.999999999", 1).ok
    assert not one("0.999999998" + "9" * 500, 1).ok
    assert one("0.999999999", 2, 100).ok
    assert not one("1.000000001", 2, 100).ok  # the truth is 4e-132 below 1
    edge = Fraction(Loop(15, 1).forever().digits(400, "down")) + Fraction(1, 10**9)
    assert one(edge).ok
    assert not one(edge + Fraction(1, 10**400)).ok
    assert one(0, rel_tol=1).ok
    assert not one(-1e-300, rel_tol=1).ok


def test_printed_digits():
    assert "by rounding" in str(one("0.14105299128212", printed=True))
    assert "by truncation" in str(one("0.14105299128211", printed=True))
    assert not one("0.14105299128213", printed=True).ok
    assert not one("0.1410", printed=False).ok
    assert "printed=True" in str(one("0.1410"))
    assert one(0.1411, printed=True).ok


def test_every_kind_of_number():
    x = 0.14105299128211796
    for answer in (np.float64(x), Decimal(x), Fraction(x), mpmath.mpf(x), f"{x:.60f}"):
        assert one(answer, ulps="1/2").ok
    assert one(np.float32(x), abs_tol=1e-8).ok
    assert one(1.5).out_of_range == 1


@pytest.mark.parametrize(
    "answer",
    [
        math.nan,
        -math.inf,
        mpmath.inf,
        np.float32("nan"),
        None,
        True,
        1j,
        "1.0abc",
        "0.5_0",
        "1e999999999999",
    ],
)
def test_what_always_fails(answer):
    (failure,) = one(answer, abs_tol=10**9).failures
    assert failure.got is None


def test_huge_answers_fail_without_overflow():
    for answer in ("1e999999", 10**5000, 1.7e308):
        assert one(answer).max_ulps == math.inf
        assert "FAIL" in str(one(answer))


def test_user_text_is_escaped():
    def solver(t, g):
        raise ValueError("<b>\x1b[2J")

    report = cross_check(solver)
    assert (report.checked, report.skipped) == (12, 1988)
    assert "&lt;b&gt;\\x1b" in report._repr_html_()


def test_bad_options():
    for options in ({"abs_tol": -1}, {"guides": []}, {"thresholds": [99]}, {"sides": 10**6}):
        with pytest.raises(InputError):
            cross_check(float_forever, **options)

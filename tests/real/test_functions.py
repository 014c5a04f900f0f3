from fractions import Fraction

import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from exactdelina.real import functions, interval
from tests.oracles import ball, holds


def test_mpmath_faults_in_exp():
    assert holds(functions.exp(interval.scaled(1, 1, -22, 53)), (arb(2) ** -22).exp())
    with ctx.workprec(34000):
        assert holds(functions.exp(interval.scaled(-1, -1, -45, 33220)), (-(arb(2) ** -45)).exp())


@pytest.mark.parametrize("bits", [53, 500])
@pytest.mark.parametrize("x", [1 + Fraction(1, 2**35), Fraction(1, 4) + Fraction(1, 2**100)])
def test_mpmath_faults_in_log(x, bits):
    assert holds(functions.log(interval.ratio(*x.as_integer_ratio(), bits)), ball(x).log())


@given(
    st.integers(-(2**40), 2**40).filter(bool),
    st.integers(0, 2**30) | st.just(0),
    st.integers(-300, 30) | st.integers(-42, -28),
    st.integers(45, 200),
)
def test_exp_holds_both_ends(mantissa, width, exponent, bits):
    result = functions.exp(interval.scaled(mantissa, mantissa + width, exponent, bits))
    for end in (mantissa, mantissa + width):
        assert holds(result, arb((end, exponent)).exp())
    assert width or interval.is_narrow(result, bits - 4)


@given(
    st.integers(1, 2**40), st.integers(0, 2**30), st.integers(-(2**70), 2**70), st.integers(45, 200)
)
def test_log_holds_both_ends(mantissa, width, exponent, bits):
    result = functions.log(interval.scaled(mantissa, mantissa + width, exponent, bits))
    for end in (mantissa, mantissa + width):
        assert holds(result, arb((end, exponent)).log())


@given(st.integers(1, 2**30 - 1), st.integers(40, 300))
def test_dilog(top, bits):
    result = functions.dilog(interval.scaled(top, top, -30, bits))
    assert holds(result, arb((top, -30)).polylog(2))
    assert result.upper - result.lower < Fraction(2**12, 2**bits)


@pytest.mark.parametrize("terms", [1, 5, 30])
def test_dilog_remainder(terms):
    assert holds(functions.dilog_series(interval.ratio(1, 8, 200), terms), arb(0.125).polylog(2))


def test_dilog_counts_its_roundings():
    result = functions.dilog_series(interval.scaled(1, 1, -4, 40), 99)
    assert holds(result, arb(0.0625).polylog(2))
    assert (result.upper - result.lower) * 2**40 >= 10 * 2  # ten terms, two units each


def test_the_callers_gmpy2_context_does_not_matter():
    gmpy2 = pytest.importorskip("gmpy2", exc_type=ImportError)
    with gmpy2.context(precision=5, emax=9, emin=-9, round=gmpy2.RoundUp, trap_inexact=True):
        results = functions.pi(99), functions.exp(interval.scaled(-(3**30), -(3**30), -40, 99))
        logarithm = functions.log(interval.exact(3**30, 99))
    assert holds(results[0], arb.pi())
    assert holds(results[1], arb((-(3**30), -40)).exp())
    assert holds(logarithm, arb(3**30).log())

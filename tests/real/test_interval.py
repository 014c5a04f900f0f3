import operator
import pickle
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdelina import InputTypeError, LimitError, Loop
from exactdelina.real import interval

numbers = st.builds(
    lambda x, e: x * Fraction(2) ** e,
    st.fractions(-100, 100, max_denominator=10**40),
    st.integers(-300, 300),
)
precisions = st.integers(4, 300)


def enclosed(x, bits):
    return interval.ratio(x.numerator, x.denominator, bits)


@given(numbers, numbers, precisions, precisions)
def test_arithmetic_holds_the_exact_result(x, y, bits, other_bits):
    a, b = enclosed(x, bits), enclosed(y, other_bits)
    assert a.lower <= x <= a.upper
    for op in (operator.add, operator.sub, operator.mul, *[operator.truediv] * bool(y)):
        result = op(a, b)
        assert result.lower <= op(x, y) <= result.upper
    assert x**5 in a**5
    assert 3 - x in 3 - a
    root = interval.sqrt(enclosed(abs(x), bits))
    assert root.lower**2 <= abs(x) <= root.upper**2


@given(numbers, numbers, precisions)
def test_membership_is_exact(x, y, bits):
    a = enclosed(x, bits)
    hair = Fraction(1, 2**2000)
    for probe in (y, a.lower, a.upper, a.lower - hair, a.upper + hair):
        assert (probe in a) == (a.lower <= probe <= a.upper)


@given(numbers, precisions, st.integers(-50, 400))
def test_conversions_round_outward(x, bits, places):
    a = enclosed(x, bits)
    low, high = interval.fixed(a, places)
    assert low <= a.lower * Fraction(2) ** places < low + 1
    assert high - 1 < a.upper * Fraction(2) ** places <= high
    assert a in interval.at_precision(a, 4)
    shown_low, shown_high = map(Fraction, repr(a).removeprefix("Interval(")[:-1].split(", "))
    assert shown_low <= a.lower
    assert a.upper <= shown_high


def test_mpmath_fault_in_addition_of_long_operands():
    x, y = 1 + Fraction(1, 2**200), Fraction(1, 2**70) + Fraction(1, 2**400)
    a, b = enclosed(x, 500), enclosed(y, 500)
    assert x - y in a - b
    assert x - y in interval.at_precision(a, 53) - b
    assert x - y in interval.at_precision(a, 53) - interval.at_precision(b, 53)


def test_mpmath_fault_in_reading_long_decimals():
    assert Fraction(1, 10**2913) in interval.decimal(1, -2913, 53)


def test_mpmath_fault_in_printing():
    assert repr(enclosed(Fraction(2, 3), 10)) == "Interval(0.66601, 0.66700)"


def test_mpmath_fault_in_ambiguous_comparison():
    a = enclosed(Fraction(2, 3), 10)
    assert a.overlaps(enclosed(Fraction(2, 3), 20))
    with pytest.raises(TypeError):
        assert a < a


def test_narrowness_is_measured_exactly():
    assert interval.is_narrow(interval.scaled(1024, 1025, -7, 20), 10)
    assert not interval.is_narrow(interval.scaled(1023, 1024, -7, 20), 10)
    assert not interval.is_narrow(interval.scaled(0, 1, 0, 20), 1)


def test_extreme_ends_are_never_expanded():
    x = Loop(20, 10**15).stops()
    tiny = x.enclose(60)
    assert Fraction(1, 7) not in tiny
    assert Decimal(x.digits(60)) in tiny
    assert Decimal(x.digits(5)) not in tiny
    assert pickle.loads(pickle.dumps(tiny)) == tiny
    with pytest.raises(LimitError):
        _ = tiny.lower


def test_inexact_operands_and_zero_divisors_are_refused():
    with pytest.raises(InputTypeError):
        interval.exact(1, 20) + 0.1
    with pytest.raises(ZeroDivisionError):
        1 / interval.scaled(-1, 1, 0, 20)

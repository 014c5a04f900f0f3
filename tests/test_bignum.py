"""The big numbers that stand on Python's integers, beside GMP's, MPFR's and Arb's."""

import operator
import sys
from fractions import Fraction

import gmpy2
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from exactdelina.bignum import floats, functions, gmp, integers

WHOLE = st.integers(-40, 40) | st.integers(-(2**200), 2**200)
DYADIC = st.tuples(WHOLE, st.integers(-8, 8) | st.integers(-700, 700))
OPERANDS = DYADIC | WHOLE | st.fractions() | st.sampled_from(["inf", 0.51])


def made(module, operand):
    if isinstance(operand, tuple):
        with module.rounding(300):
            return module.mpfr(operand[0] * Fraction(2) ** operand[1])
    return module.mpfr(operand) if operand == "inf" else operand


def exactly(x):
    if not (floats.is_finite(x) if type(x) is floats.mpfr else gmpy2.is_finite(x)):
        return "nan" if x != x else "inf" if x > 0 else "-inf"
    return Fraction(*map(int, x.as_integer_ratio()))


def test_both_give_the_same_names():
    assert sorted(gmp.__all__) == sorted(floats.__all__ + functions.__all__ + integers.__all__)


@given(WHOLE, WHOLE.filter(bool), st.integers(2, 30), st.integers(0, 70))
def test_integers(a, b, factor, power):
    for name, arguments in [
        ("t_div", (a, b)),
        ("bit_scan1", (b << power,)),
        ("sign", (a,)),
        ("is_square", (a,)),
        ("is_square", (a * a,)),
        ("remove", (b * factor**power, factor)),
        ("invert", (abs(b) % 1008 + 1, 1009)),
    ]:
        assert getattr(integers, name)(*arguments) == getattr(gmp, name)(*arguments), name


@given(st.lists(st.integers(0, 2**70) | st.just(0), min_size=1, max_size=90), st.integers(71, 140))
def test_packing(fields, width):
    assert (number := integers.pack(fields, width)) == gmp.pack(fields, width)
    assert integers.unpack(number, width) == gmp.unpack(gmp.mpz(number), width)


@pytest.mark.parametrize("number", [0, -7, 10**601, 1 - 10**5000, 7**30001], ids=range(5))
def test_text_of_any_length(number):
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(640)
    try:
        assert integers.integer_text(number) == (text := gmp.integer_text(number))
        assert integers.integer_of(text) == number
    finally:
        sys.set_int_max_str_digits(limit)


@given(DYADIC | st.just("inf"), OPERANDS, st.integers(2, 120))
def test_each_operation_rounds_as_mpfr_does(a, b, precision):
    operations = [operator.add, operator.sub, operator.mul, operator.truediv]
    for side, operation in ((x, y) for x in (-1, 0, 1) for y in operations):
        for turn in 1, -1:
            ours, theirs = ([made(x, a), made(x, b)][::turn] for x in (floats, gmp))
            exact = [exactly(x) if type(x) is floats.mpfr else Fraction(x) for x in ours]
            with floats.rounding(precision, side), gmp.rounding(precision, side):
                # gmpy2 rounds twice where a fraction comes first, so MPFR gets the exact result.
                is_finite = "inf" not in exact and (exact[1] or operation is not operator.truediv)
                truth = gmp.mpfr(operation(*exact)) if is_finite else operation(*theirs)
                assert exactly(operation(*ours)) == exactly(truth)
    for holds in operator.lt, operator.le, operator.eq, operator.ne:
        assert holds(made(floats, b), made(floats, a)) == holds(made(gmp, b), made(gmp, a))


def test_a_far_smaller_term_moves_a_bound():
    tiny = floats.mpfr(2) ** -(10**15)
    for side, expected in (-1, [1, Fraction(15, 16)]), (1, [Fraction(9, 8), 1]):
        with floats.rounding(4, side):
            assert [exactly(1 + tiny), exactly(1 - tiny)] == expected


@given(st.tuples(WHOLE.filter(bool), st.integers(-8, 8)), st.integers(-9, 9), st.integers(2, 80))
def test_powers_and_roots_are_bounds(a, power, precision):
    x = made(floats, a)
    for side in -1, 1:
        with floats.rounding(precision, side), gmp.rounding(precision, side):
            assert side * (exactly(x**power) - exactly(x) ** power) >= 0
            size = abs(a[0]), a[1]
            assert exactly(floats.sqrt(made(floats, size))) == exactly(gmp.sqrt(made(gmp, size)))


def assert_bounds(bounds, truth, bits):
    low, high, exponent = map(int, bounds)
    assert arb((low, exponent)) <= truth <= arb((high, exponent))
    assert (high - low) << bits - 2 <= abs(low)


@pytest.mark.parametrize("module", [functions, gmp])
@given(WHOLE.filter(bool), st.integers(-300, 20) | st.integers(-3, 3), st.integers(8, 600))
def test_exp_and_log_hold_arbs(module, mantissa, size, bits):
    exponent = size - mantissa.bit_length()
    with ctx.workprec(2000):
        x = arb((mantissa, exponent))
        assert_bounds(module.exp_bounds(mantissa, exponent, bits), x.exp(), bits)
        near_one = (1 << 210) + mantissa, -210
        for top, twos in (abs(mantissa), exponent), near_one, (abs(mantissa), size * 5000):
            assert_bounds(module.log_bounds(top, twos, bits), arb((top, twos)).log(), bits)


@given(st.integers(1, 2**30), st.integers(-34, -26), st.integers(8, 90))
def test_bounds_do_not_rest_on_spare_bits(mantissa, exponent, bits):
    """A poor guess at the logarithm, and few places, leave only the counted errors to hold it."""
    with ctx.workprec(500), pytest.MonkeyPatch.context() as patch:
        patch.setattr(functions.math, "log", lambda x: 0.6931 * x.bit_length() - 0.6931)
        low, high = functions._log_to_places(mantissa, exponent, 30)
        assert low <= arb((mantissa, exponent)).log() * 2**30 <= high
        assert_bounds(functions.pi_bounds(bits), arb.pi(), bits)


@given(st.fractions(Fraction(1, 10**30), 10**16).filter(bool) | st.fractions(Fraction(1, 99), 80))
def test_what_the_check_of_samples_uses(x):
    with floats.rounding(256), gmp.rounding(256):
        ours, theirs = floats.mpfr(x), gmp.mpfr(x)
        for name in "log", "lngamma":
            gap = exactly(getattr(functions, name)(ours)) - exactly(getattr(gmp, name)(theirs))
            assert abs(gap) < Fraction(1, 2**85)
        assert abs(exactly(functions.log(functions.exp(-ours / 10**12))) + x / 10**12) < 2**-200

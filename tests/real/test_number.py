import decimal
import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from exactdelina import InputError, InputTypeError, Loop, Real, UndecidedError, formula, qpochhammer
from exactdelina.real import interval
from exactdelina.real.display import percent
from exactdelina.real.number import of_source
from exactdelina.real.sources import Computed

MODES = {
    "nearest": decimal.ROUND_HALF_EVEN,
    "down": decimal.ROUND_FLOOR,
    "up": decimal.ROUND_CEILING,
}
nonzero = st.builds(
    lambda sign, top, bottom, e: Fraction(sign * top, bottom) * Fraction(10) ** e,
    st.sampled_from([1, -1]),
    st.integers(1, 10**6),
    st.integers(1, 10**4) | st.sampled_from([1, 2, 8]),
    st.integers(-340, 30) | st.integers(-3000, 3),
)


def blurred(value, bits, _):
    """A source that never reveals its exact value."""
    return interval.ratio(*value.as_integer_ratio(), bits + 9) * interval.scaled(
        2 ** (bits + 9) - 1, 2 ** (bits + 9) + 1, -bits - 9, bits + 11
    )


def hidden(value):
    return of_source(Computed(blurred, value), None)


@given(nonzero, st.integers(1, 40), st.sampled_from(list(MODES)), st.sampled_from([-1, 0, 1]))
@example(Fraction(110), 1, "up", 0)
@example(Fraction(95, 100), 1, "nearest", 0)
@example(Fraction(1, 1000), 3, "down", -1)
@example(Fraction(1, 1000), 3, "up", 1)
def test_digits_agree_with_decimal_division(x, digits, mode, nudge):
    x *= 1 + Fraction(nudge, 10**120 + 7)
    expected = decimal.Context(digits, MODES[mode]).divide(x.numerator, x.denominator)
    text = (hidden(x) if nudge else Real(x)).digits(digits, mode)
    assert Decimal(text) == expected
    assert len(Decimal(text).as_tuple().digits) == digits


@given(nonzero, st.booleans())
@example(Fraction(1, 2**1075), False)
@example(Fraction(1, 2**1075), True)
@example(1 - Fraction(1, 2**54), False)
def test_doubles_by_their_definition(x, blur):
    x *= 1 + Fraction(blur, 10**90 + 7)
    number = hidden(x) if blur else Real(x)
    assert float(number) == float(x)
    down, up = number.to_float("down"), number.to_float("up")
    assert down <= x < math.nextafter(down, math.inf)
    assert math.nextafter(up, -math.inf) < x <= up


@given(
    st.floats(0, 1e30) | st.floats(0, 1) | st.floats(-1e30, -1),
    st.sampled_from(["", "+", "*^30", "020", "<12", "#", ",", " 9"]),
    st.sampled_from(["", ".0", ".3", ".30"]),
    st.sampled_from("efgEG"),
)
def test_format_agrees_with_floats(x, layout, precision, kind):
    spec = layout + precision + kind
    assert format(Real(Fraction(x)), spec) == format(x + 0.0, spec)


def test_format_of_an_irrational():
    assert format(Loop(15, 1).forever(), ".30f") == "0.141052991282117944394391015830"
    assert f"{Loop(1, 1).forever():3}" == "  1"
    assert f"{Loop(15, 1).forever():.3%}" == "14.105%"
    assert format(Loop(20, 10**15).stops(), ".3f") == "0.000"
    with pytest.raises(InputError):
        format(Loop(15, 1).forever(), "d")


def test_comparisons():
    x = Loop(15, 1).forever()
    assert 0.14 < x < Fraction(1, 7)
    assert Decimal(x.digits(300, "down")) < x < Decimal(x.digits(300, "up"))
    assert x != float(x)
    assert x != "text"
    assert -math.inf < x < math.inf
    assert not x < math.nan
    assert x < Loop(15, 2).forever()
    assert {x} == {Loop(8, 1, sides=10).forever()}
    assert Loop(2, 10**15).forever() > Loop(2, 10**15 - 1).forever()
    tiny = Loop(20, 10**15).stops()
    assert Decimal(tiny.digits(9, "down")) < tiny < Decimal(tiny.digits(9, "up"))


@pytest.mark.slow_without_gmp
def test_a_tie_ends_in_an_error_that_carries_the_enclosure():
    with pytest.raises(UndecidedError) as caught:
        Real((blurred, Fraction(1, 4))).digits(1)
    assert Fraction(1, 4) in caught.value.enclosure


def test_near_one_needs_no_long_numbers():
    x = Loop(2, 10**15).forever()
    assert x < 1
    assert (x.digits(5, "down"), x.digits(5), x.digits(5, "up")) == ("0.99999", "1.0000", "1.0000")
    assert (float(x), x.to_float("down")) == (1.0, math.nextafter(1, 0))
    assert repr(Loop(2, 100).forever()) == "Real(~1 - 4.15189950116e-132)"


def test_threads_pickles_and_mpmath():
    x = Loop(20, 1).forever()
    before = mpmath.mp.prec, mpmath.iv.prec
    sizes = [10, 3000, 50, 700] * 8
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(x.digits, sizes)) == [x.digits(n) for n in sizes]
    assert (mpmath.mp.prec, mpmath.iv.prec) == before
    assert pickle.loads(pickle.dumps(x)).digits(30) == x.digits(30)
    with mpmath.workdps(40):
        assert mpmath.mpmathify(x) == mpmath.mpf(x.digits(80))
        assert x != mpmath.mpmathify(x)
        assert mpmath.mpmathify(x) in x.enclose(20)


@pytest.mark.parametrize("digits", [0, 10**7 + 1, 2.0, True, "5"])
def test_bad_digits(digits):
    with pytest.raises((InputError, InputTypeError), match="from 1 to 10,000,000"):
        Loop(1, 1).forever().digits(digits)


def test_square_roots():
    assert Real("9/4").sqrt().exact == Fraction(3, 2)
    assert Real(2).sqrt().digits(12) == "1.41421356237"


def test_percentages_never_round_to_a_certainty():
    chances = [
        0,
        Fraction(1, 10**12),
        Fraction(1, 60_000),
        Fraction(1, 8),
        1 - Fraction(1, 20_000),
        1,
    ]
    expected = ["0%", "1.0e-10%", "0.0017%", "12.50%", ">99.99%", "100%"]
    assert [percent(Fraction(p)) for p in chances] == expected


def test_binary_numbers_count_at_their_exact_value():
    gmpy2 = pytest.importorskip("gmpy2", exc_type=ImportError)
    near_one = 1 - 2**-52
    for a in (mpmath.mpf(near_one), gmpy2.mpfr(near_one), Fraction(near_one)):
        assert qpochhammer(a, 0.5).digits(19) == "6.412383848055703257e-17"
    with mpmath.workdps(60):
        third = mpmath.mpf(1) / 3
    assert Real(third).exact == Fraction(int(third.man), 2**-third.exp)
    x = Loop(15, 1).forever()
    for kind in (mpmath.mpf, gmpy2.mpfr):
        assert x > kind(0)
        assert x < kind("inf")
        assert x > kind("-inf")
        assert not x >= kind("nan")
        assert kind(0) not in x.enclose(9)
        with pytest.raises(InputError):
            qpochhammer(kind("nan"), 0.5)
    for inexact in (mpmath.pi, x):
        with pytest.raises(InputTypeError):
            qpochhammer(inexact, 0.5)


def test_huge_exponents():
    tiny = Loop(2, 10**8).stops()
    with mpmath.workprec(53):
        rounded = mpmath.mpmathify(tiny)
    assert (tiny < rounded) != (tiny > rounded)
    assert rounded in tiny.enclose(10)
    huge = Loop(2, 10**8, sides=10, copies=0).mean_rolls_if_stops()
    assert {huge.digits(3, mode) for mode in MODES} == {"1.00e+100000001"}
    assert huge == Decimal("1e100000001")
    assert (huge.to_float("down"), float(huge)) == (sys.float_info.max, math.inf)
    assert ((-huge).to_float("up"), (-huge).to_float("down")) == (-sys.float_info.max, -math.inf)


def test_a_mean_is_known_to_be_above_one():
    mean = Loop(2, 0, sides=10**9, copies=10000).mean_rolls_if_stops()
    assert (mean.digits(5, "down"), mean.digits(5, "up"), mean > 1) == ("1.0000", "1.0001", True)


def test_a_formula_gives_the_nearest_double():
    assert float(formula(Loop(15, 1))) == 0.14105299128211796


@given(nonzero, st.integers(1, 30))
def test_bounds_as_text_are_rounded_outward(x, digits):
    enclosure = hidden(x).enclose(200)
    low, high = map(Decimal, interval.outward_text(enclosure, digits))
    for end, text, mode in ((enclosure.lower, low, "down"), (enclosure.upper, high, "up")):
        assert text == decimal.Context(digits, MODES[mode]).divide(*end.as_integer_ratio())

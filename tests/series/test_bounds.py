"""Each bound where it is tight: few terms for a remainder, few bits for a rounding.

A counted rounding error is a worst case that no input reaches, so holding the truth cannot show
that it is all there. Those tests also measure the width against the count in docs/methods.md.
"""

from fractions import Fraction
from math import prod

import pytest
from flint import arb
from hypothesis import given
from hypothesis import strategies as st

from exactdelina import Loop
from exactdelina.real import interval
from exactdelina.series import (
    cauchy,
    choose,
    euler,
    factors,
    logarithm,
    maclaurin,
    mean,
    modular,
    pentagonal,
    splitting,
)
from exactdelina.series.product import Power, of_powers
from tests.oracles import ball, forever_and_stops, holds, minus_log_product


def minus_log(top, bottom, first, step):
    q = ball(Fraction(top, bottom))
    return minus_log_product(q**first, q**step, 700)


def truth(*case):
    return (-minus_log(*case)).exp()


def units(enclosure, work):
    return (enclosure.upper - enclosure.lower) * 2**work


powers = st.builds(
    lambda q, n: Power(*q.as_integer_ratio(), n),
    st.fractions(Fraction(1, 999), Fraction(998, 999), max_denominator=999),
    st.integers(1, 3000),
)


@given(
    powers | st.integers(300, 2000).map(lambda n: Power(998, 999, n)),
    st.integers(8, 200),
    st.data(),
)
def test_powers_round_down_by_no_more_than_stated(power, bits, data):
    exact = Fraction(power.top, power.bottom) ** power.exponent
    assert 0 <= exact * 2**bits - int(power.fixed(bits)) < 2
    x = data.draw(st.integers(0, 2**bits))
    assert 0 <= exact * x - int(power.multiplier(bits)(x)) < 3
    assert exact in power.enclose(bits)
    assert 1 - exact >= Fraction(1, 2 ** power.gap())


def test_gap_where_it_is_tight():
    assert Fraction(1, 15) >= Fraction(1, 2 ** Power(14, 15, 1).gap())


@pytest.mark.parametrize("terms", [1, 2, 3, 4])
@pytest.mark.parametrize("case", [(1, 7, 1, 1), (7, 10, 9, 1), (1, 2, 2, 1), (9, 10, 60, 3)])
def test_remainders(case, terms):
    product = of_powers(*case)
    assert holds(euler.enclose(product, 400, terms), 1 - truth(*case))
    assert holds(splitting.enclose(product, 400, terms), truth(*case))
    assert holds(logarithm.enclose(product, 400, terms), truth(*case))


@pytest.mark.parametrize("terms", [0, 1, 2, 3])
@pytest.mark.parametrize("q", [(1, 7), (1, 2), (7, 10)])
def test_pentagonal_remainders(q, terms):
    expected = truth(*q, 1, 1)
    assert holds(pentagonal.euler_function(Power(*q, 1), 400, terms), expected)
    assert holds(modular.small_euler_function(interval.ratio(*q, 400), 400, terms), expected)


def test_the_log_tail_where_it_is_most_of_the_sum():
    assert holds(logarithm.minus_log(of_powers(9, 10, 1, 50), 200, 40), minus_log(9, 10, 1, 50))


@pytest.mark.parametrize("terms", [1, 2, 3, 8])
def test_euler_maclaurin_remainder(terms):
    result = maclaurin.minus_log(interval.ratio(2, 5, 400), interval.ratio(1, 50, 400), terms)
    assert holds(result, minus_log_product(arb(2) / 5, (arb(-1) / 50).exp(), 700))


def test_polylogs_round_outward():
    z = Fraction(699051, 2**22)
    sums = maclaurin._polylogs(interval.ratio(*z.as_integer_ratio(), 22))
    for order in range(0, -20, -2):
        found = next(sums)
        assert not order or holds(found, ball(z / (1 + z)).polylog(order))


@pytest.mark.parametrize(("direct", "terms"), [(0, 1), (0, 3), (2, 1), (1, 0), (4, 0)])
@pytest.mark.parametrize("case", [(1, 7, 2, 1), (7, 10, 12, 1)])
def test_mean_remainders(case, direct, terms):
    q, total, reached = ball(Fraction(*case[:2])), 0, 1
    for n in range(1, 700):
        fails = q ** (case[2] + n - 1)
        total, reached = total + n * reached * fails, reached * (1 - fails)
    assert holds(mean.weighted_sum(of_powers(*case), 200, direct, terms), total)


@given(st.integers(1, 19), st.integers(1, 30), st.integers(1, 3), st.integers(24, 60))
def test_few_bits(top, first, step, work):
    case = top, 20, first, step
    product, expected = of_powers(*case), truth(*case)
    assert holds(cauchy.enclose(product, work + 10, 1), expected)
    assert holds(logarithm.minus_log(product, work, 999), minus_log(*case))
    assert holds(splitting.enclose(product, work, 99), expected)
    assert holds(pentagonal.euler_function(product.r, work, 60), truth(top, 20, step, step))
    if product.log_u < -0.1:
        assert holds(euler.enclose(product, work, 99), 1 - expected)
    head = prod(1 - Fraction(top, 20) ** (first + step * k) for k in range(12))
    assert head in factors.from_fixed_point(product.a, product.r, 12, work)
    above, below = factors.enclose(product.a, product.r, 12, work)
    assert head in above / below


def test_cauchy_allowance():
    # With a = 2⁻¹⁶ and r = 1/2, terms 0 to 3 are above 2⁻⁶⁰. Both gaps are 2.
    assert units(cauchy.enclose(of_powers(1, 2, 16, 1), 60, 1), 60) >= 8 * 4**2 * 2**8


def test_cauchy_allows_a_unit_for_its_last_division():
    assert cauchy.enclose(of_powers(1, 2, 99, 1), 60, 1).upper > 1


def test_factors_cut_their_mantissa_downward():
    result = factors.from_fixed_point(Power(1, 2, 2), Power(1, 2, 1), 30, 80)
    exact = prod(1 - Fraction(1, 2**k) for k in range(2, 32))
    assert 0 < (result.upper - exact) * 2**81 <= 4 * 30 + 1


def test_euler_allowance():
    # a = 2⁻¹⁶ is exact, u = 2⁻¹⁵, and term 4 is the first to vanish.
    result = euler.enclose(of_powers(1, 2, 16, 1), 60, 99)
    assert units(result, 75) >= 2 * 5 * (9 * 4 + 5) * 2**2


def test_log_allowance():
    assert units(logarithm.minus_log(of_powers(1, 2, 16, 1), 60, 50), 60) >= 50 * 7 * 2**4


def test_factors_allowance():
    result = factors.from_fixed_point(Power(1, 2, 2), Power(1, 2, 1), 10, 80)
    exact = prod(1 - Fraction(1, 2**k) for k in range(2, 12))
    assert (exact - result.lower) * 2**81 >= 6 * 10**2 * 2**2
    assert (result.upper - exact) * 2**81 >= 4 * 10


def test_horner_allowance():
    assert units(pentagonal.horner([1] * 10, 1, 2, 60), 60) >= 2 * (6 * 10 + 1)


def test_modular_allowance():
    result = modular.small_euler_function(interval.scaled(1, 1, -40, 60), 60, 2)
    assert units(result, 60) >= 2 * 3 * (1 + 4 + 9)


@given(*[st.integers(-999, 999)] * 3, *[st.integers(1, 20)] * 4)
def test_a_splitting_step_holds_both_ends(offset, slope, value, below, radius, places, shift):
    image, reach = splitting.apply((offset, slope, below * 97), value, radius, places, shift)
    for end in (value - radius, value + radius):
        assert (
            abs(Fraction(offset * 2**places + slope * end, below * 97) * 2**shift - image) <= reach
        )


@pytest.mark.parametrize("method", choose.METHODS, ids=lambda method: method.name)
@pytest.mark.parametrize("terms", [0, 1])
def test_a_method_holds_the_truth_with_any_number_of_terms(method, terms):
    loop = Loop(20, 70)
    truth = forever_and_stops(loop)[method.gives_complement]
    assert holds(method.enclose(of_powers(19, 20, 71, 1), 100, terms, None), truth)

import math
import operator
import pickle
import time
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from flint import arb
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactdelina import InputError, InputTypeError, Loop, Real, UndecidedError, budget
from tests.oracles import ball, by_eta, holds

P, S = Loop(15, 1).forever(), Loop(15, 1).stops()
ROOT_TWO = Real(2).sqrt()

# Each case is our number and Arb's ball for it.
rationals = st.fractions(-50, 50, max_denominator=40).map(lambda x: (Real(x), ball(x)))
chances = st.tuples(st.integers(2, 19), st.integers(0, 30), st.booleans()).map(
    lambda a: (
        (Loop(*a[:2]).stops(), 1 - by_eta(*a[:2]))
        if a[2]
        else (Loop(*a[:2]).forever(), by_eta(*a[:2]))
    )
)


@st.composite
def operations(draw, parts):
    (a, x), (b, y) = draw(parts), draw(parts)
    kind = draw(st.sampled_from([*"+-*/+-*/", "neg", "abs", "sqrt", "pow", "near"]))
    if kind == "pow":
        n = draw(st.integers(-4, 5))
        assume(not x.contains(0))
        return a**n, x**n
    if kind == "sqrt":
        assume(not x.contains(0))
        return abs(a).sqrt(), abs(x).sqrt()
    if kind == "near":  # cancellation
        text = x.mid().str(draw(st.integers(1, 40)), radius=False)
        return a - Decimal(text), x - ball(text)
    if kind in ("neg", "abs"):
        return getattr(operator, kind)(a), getattr(operator, kind)(x)
    assume(kind != "/" or not y.contains(0))
    function = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}[
        kind
    ]
    return function(a, b), function(x, y)


expressions = st.recursive(rationals | chances, operations, max_leaves=8)


@settings(max_examples=280)
@given(expressions, st.integers(1, 60))
def test_enclosures_digits_and_facts_agree_with_arb(case, digits):
    number, truth = case
    assume(truth.rel_accuracy_bits() > 500)
    if number.exact is not None:
        assert truth.overlaps(ball(number.exact))
        return
    floor, ceiling = number._term.floor, number._term.ceiling
    assert floor is None or truth > ball(floor)
    assert ceiling is None or truth < ball(ceiling)
    assert holds(number.enclose(3 * digits), truth)
    # A number such as |x|/x lies exactly on a boundary, which no precision can show.
    assume(not truth.overlaps(ball(truth.mid().str(100, radius=False))))
    down, nearest, up = (number.digits(digits, mode) for mode in ("down", "nearest", "up"))
    assert ball(down) < truth < ball(up)
    unit = arb(10) ** min(Decimal(text).as_tuple().exponent for text in (down, up))
    assert (ball(up) - ball(down)).overlaps(unit)
    assert not abs(truth - ball(nearest)) > unit / 2
    if abs(truth) < 1e308:  # beyond that, one of them is infinite
        assert ball(number.to_float("down")) < truth < ball(number.to_float("up"))
    assert (number > 0) == (truth > 0)
    assert not abs(truth - ball(round(number, 7).exact)) > ball("5e-8")
    assert math.floor(number) < truth < math.ceil(number)


@given(st.fractions(), st.fractions(), st.integers(0, 9), st.integers(-3, 9))
def test_exact_operands_give_exact_results(a, b, n, places):
    x = Real(a)
    assert [(x + b).exact, (b - x).exact, (x * b).exact] == [a + b, b - a, a * b]
    assert [(x**n).exact, (-x).exact, abs(x).exact, (x * x).sqrt().exact] == [
        a**n,
        -a,
        abs(a),
        abs(a),
    ]
    assert (round(x), round(x, places).exact, int(x)) == (round(a), round(a, places), int(a))
    if b:
        assert ((x / b).exact, x // b, (x % b).exact) == (a / b, a // b, a % b)


def test_like_parts_cancel():
    assert 1 - P == S
    assert (P + S).exact == (P / P).exact == 1
    assert repr(P - P) == "Real(0)"
    assert P * S + 1 == 1 + S * P
    assert {(P + 1) - 1, 1 - S} == {P}
    assert ROOT_TWO**2 == ROOT_TWO * ROOT_TWO == 2
    near, nearer = Loop(2, 10**15 - 1).forever(), Loop(2, 10**15).forever()
    assert ((nearer - near) / (1 - near)).digits(5) == "0.95000"
    assert (near * nearer).digits(3, "down") == "0.999"
    assert (-2 * near).digits(3, "up") == "-1.99"


def test_cancellation_raises_the_precision():
    gap = P - Decimal(P.digits(3000, "down"))
    assert Decimal(gap.digits(9, "down")) == Decimal(P.digits(3010, "down")[-10:] + "e-3010")


def test_long_sums_and_deep_chains():
    total = sum(Real(n).sqrt() for n in range(10_000))
    assert holds(total.enclose(100), sum(arb(n).sqrt() for n in range(10_000)))
    x, twice = P, P
    for _ in range(5000):
        x, twice = 1 / (x - 3), twice + twice
    assert x.digits(30) == ((3 - Real(13).sqrt()) / 2).digits(30)
    assert twice / 2**5000 == P
    assert pickle.loads(pickle.dumps(x)).digits(9) == "-0.302775638"
    assert float(math.prod([P] * 300)) == float(P**300)


def test_long_fractions_wait_until_asked_for():
    x = Real("1/3")
    for _ in range(200):
        x = 4 * x * (1 - x)
    truth = ball("1") / 3
    for _ in range(200):
        truth = 4 * truth * (1 - truth)
    assert holds(x.enclose(60), truth)
    assert (Real("2/3") ** 100_000 + 1).exact == Fraction(2, 3) ** 100_000 + 1
    assert (Real(3) ** 10**30).digits(3).endswith("e+477121254719662437295027903255")


def test_what_cannot_be_decided():
    zero = ROOT_TWO * Real(3).sqrt() - Real(6).sqrt()
    for number in (1 / zero, zero.sqrt(), 0 * (1 / zero), 1 / zero - 1 / zero, zero):
        with budget(seconds=0.1), pytest.raises(UndecidedError):
            number.digits(5)
    assert (1 / zero - 1 / zero).exact is None
    assert (f"{zero:.9f}", float(zero), round(zero)) == ("0.000000000", 0, 0)
    start = time.monotonic()
    slow = sum(Real(n).sqrt() * zero for n in range(2, 300))
    with budget(seconds=0.3), pytest.raises(UndecidedError):
        bool(slow)
    assert time.monotonic() - start < 30  # unchecked, it takes minutes


def test_bad_operands():
    for call in (lambda: P / 0, lambda: Real(0) ** -1, lambda: (1 / (P - P)).digits(3)):
        with budget(seconds=5), pytest.raises(ZeroDivisionError):
            call()
    for call in (lambda: (-P).sqrt(), lambda: (P - Fraction(1, 2)).sqrt().digits(3)):
        with pytest.raises(InputError, match="negative"):
            call()
    for call in (lambda: P**0.5, lambda: round(P, 1.5), lambda: P.digits(5, progress=3)):
        with pytest.raises(InputTypeError):
            call()
    with pytest.raises(TypeError):
        P + "1"


def test_other_libraries():
    value = 0.141052991282118
    assert pytest.approx(value, rel=1e-12) == P == pytest.approx(value, rel=1e-12)
    assert pytest.approx(P) == value != pytest.approx(S)
    assert pytest.approx([value, 1 - value]) == [P, S] != pytest.approx([value, value])
    for actual, desired in ((P, value), (value, P), ([P, S], [value, 1 - value]), ([value], [P])):
        np.testing.assert_allclose(actual, desired, rtol=1e-12)
    with pytest.raises(AssertionError):
        np.testing.assert_allclose(P, 0.14, rtol=1e-12)
    near = Loop(2, 100).forever()
    assert np.float64(1) > near
    assert (np.array([1.0, 0.5]) > near).tolist() == [True, False]
    assert np.int64(1) - near == 1 - near
    assert np.log(P) == math.log(P)
    assert (P - 0.1 > 0, P * math.inf, -math.inf + P) == (True, math.inf, -math.inf)
    assert (P - mpmath.mpf(0.125)).digits(30) == (P - Fraction(1, 8)).digits(30)
    assert mpmath.mpmathify(-P) == -mpmath.mpmathify(P)

"""A guess proves nothing: each check is handed one that is wrong."""

import pytest

from exactdelina.bignum import mpfr, mpq, rounding
from exactdelina.chains.recursive.newton import Newton, Quadratic
from exactdelina.chains.repeating import Repeated

# x = 1/4 + 3/4·x², whose solutions are 1/3 and 1.
SYSTEM = Quadratic([mpq(1, 4)], [{}], [[(mpq(3, 4), 0, 0)]])


def guessing(x):
    newton = Newton([0])
    with rounding(256):
        newton.x, newton._direction = [mpfr(mpq(x))], [mpfr(1e-30)]
    return newton


@pytest.mark.parametrize("guess", ["0.5", "2"])
def test_a_lower_bound_above_the_least_solution(guess):
    assert guessing("0.3").lower(SYSTEM, SYSTEM, 256)
    assert guessing(guess).lower(SYSTEM, SYSTEM, 256) is None


def test_an_upper_bound_below_it():
    assert guessing("0.4").upper(SYSTEM, 256)
    assert guessing("0.3").upper(SYSTEM, 256) is None


@pytest.mark.parametrize("guess", ["1", "0.25"])
def test_a_fraction_that_is_not_it(guess):
    assert guessing(mpq(1, 3)).rational(SYSTEM, 256) == ([mpq(1, 3)], False)
    assert guessing(guess).rational(SYSTEM, 256) is None


def test_chances_that_only_start_like_powers():
    half, whole = mpq(1, 2), mpq(1)
    steps = [{1: half, 4: half}, {2: half, 4: half}, {3: half, 4: half}, {4: whole}, {4: whole}]
    readings = [{0: whole}] * 4 + [{1: whole}]
    assert Repeated(steps, readings, 2).as_power([0]) is None
    steps[3] = {3: half, 4: half}
    assert Repeated(steps, readings, 2).as_power([0]) == half

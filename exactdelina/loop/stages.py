"""A loop roll by roll, also where the fractions are too large to hold."""

from collections.abc import Iterator
from typing import NamedTuple

from exactdelina.base import budget
from exactdelina.base.progress import Progress
from exactdelina.base.rationals import coprime_fraction
from exactdelina.bignum import mpz
from exactdelina.loop.model import (
    Loop,
    dice_in_rolls,
    forever_after,
    fraction_bits,
    miss_chance,
    stops_after,
)
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, of_source
from exactdelina.real.sources import Computed
from exactdelina.real.terms import ONE, ZERO
from exactdelina.series import factors
from exactdelina.series.product import Power


class Stage(NamedTuple):
    roll: int
    dice: int
    fails: Real  # given that the roll is made
    reached: Real
    forever: Real  # from just before this roll


def stages(loop: Loop, rolls: int, exact_bits: int) -> Iterator[Stage]:
    """The first rolls. A chance has its `exact` fraction if that fits in `exact_bits`."""
    top, bottom = miss_chance(loop).as_integer_ratio()
    above = below = mpz(1)
    reached = Real(ONE)
    for roll in budget.each(range(1, rolls + 1), "Listing"):
        dice = loop.dice(roll)
        if fraction_bits(loop, dice) <= exact_bits:
            chance = loop.stop_chance(roll)
            fails = Real(chance)
        else:
            fails = of_source(Computed(_enclose_power, Power(top, bottom, dice)), ZERO, ONE)
        yield Stage(roll, dice, fails, reached, forever_after(loop, roll - 1))
        if fails.exact == 1:
            return
        if fraction_bits(loop, dice_in_rolls(loop, roll)) <= exact_bits:
            above *= chance.denominator - chance.numerator
            below *= chance.denominator
            reached = Real(coprime_fraction(above, below))
        else:
            reached = _long_survival(loop, roll)


def survival(loop: Loop, rolls: int) -> Real:
    """`loop.survival(rolls)`, with no limit on its size as a Fraction."""
    if fraction_bits(loop, dice_in_rolls(loop, rolls)) < 10_000:
        return Real(loop.survival(rolls))
    return _long_survival(loop, rolls)


def _long_survival(loop: Loop, rolls: int) -> Real:
    return of_source(Computed(_enclose_survival, (loop, rolls)), ZERO, ONE)


def shortcut_bias(loop: Loop, rolls: int) -> Real:
    """The chance of that many successes and then, some time, a failure."""
    later = stops_after(loop, rolls)
    return survival(loop, rolls) * later if later else later


def _enclose_power(power: Power, bits: int, _: Progress) -> Interval:
    return power.enclose(bits + 4)


def _enclose_survival(subject: tuple[Loop, int], bits: int, progress: Progress) -> Interval:
    loop, rolls = subject
    first = Power(*miss_chance(loop).as_integer_ratio(), loop.dice(1))
    work = bits + factors.guard(first, rolls)
    if not loop.copies:
        return (1 - first.enclose(work)) ** rolls
    top, bottom = factors.enclose(
        first, first._replace(exponent=loop.copies), rolls, work, progress
    )
    return top / bottom

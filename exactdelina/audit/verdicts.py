"""Judging one answer. Every verdict is a comparison of the true value with an exact rational."""

from __future__ import annotations

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from exactdelina.audit import answers
from exactdelina.audit.answers import Answer
from exactdelina.audit.truths import distance, remembering
from exactdelina.base.arguments import RationalLike, integer, rational
from exactdelina.base.errors import InputError
from exactdelina.base.rationals import from_mpq
from exactdelina.bignum import mpq
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, at_hand, best_enclosure

_DEFAULT = Fraction(1, 10**9)
_ERROR_BITS = 40
_LARGEST, _LARGEST_ULP = 2**1023, 2**970


class Tolerance(NamedTuple):
    """An answer passes if it meets any one of these. Each is inclusive."""

    absolute: Fraction | None
    relative: Fraction | None
    ulps: Fraction | None
    printed: bool
    modulus: int | None = None  # it stands alone
    is_default: bool = False

    def measure(self) -> int:
        """Which of a verdict's errors to rank failures by."""
        return next((i for i, bound in enumerate(self[:3]) if bound is not None), 0)

    def describe(self) -> str:
        if self.modulus is not None:
            return f"exact, modulo {self.modulus}"
        names = "absolute {}", "relative {}", "{} ulps"
        parts = [
            name.format(format(Real(bound), ".15g").replace("e-0", "e-"))
            for name, bound in zip(names, self[:3], strict=True)
            if bound is not None
        ]
        why = ", as an absolute one would pass 0" * (self.is_default and self.relative is not None)
        return " or ".join(parts + ["every printed digit right"] * self.printed) + why

    def for_values(self, truths: Iterable[Real | float]) -> Tolerance:
        """The default is relative if a constant 0 would be wrong, and yet pass every input."""
        are_zero = True
        for truth in truths if self.is_default else ():
            if not (size := _size_of(truth)) <= _DEFAULT:
                return self
            are_zero &= not size
        return self if are_zero else self._replace(absolute=None, relative=_DEFAULT)


def _size_of(truth: Real | float) -> Fraction | float:
    """Give a close lower bound on its size."""
    if isinstance(truth, float):
        return abs(truth)
    if (value := at_hand(truth)) is not None:
        return abs(value)
    bounds = best_enclosure(truth, _ERROR_BITS)[0]
    return max(bounds.lower, -bounds.upper, Fraction(0))


def tolerance(
    abs_tol: RationalLike | None,
    rel_tol: RationalLike | None,
    ulps: RationalLike | None,
    printed: bool,
    mod: object = None,
) -> Tolerance:
    given = {"the absolute tolerance": abs_tol, "the relative tolerance": rel_tol, "ulps": ulps}
    bounds = [None if value is None else rational(name, value) for name, value in given.items()]
    if any(bound is not None and bound < 0 for bound in bounds):
        raise InputError("a tolerance must be 0 or more")
    if mod is not None:
        if printed or bounds != [None] * 3:
            raise InputError("a residue is right or wrong; leave out the tolerance")
        return Tolerance(None, None, None, False, integer("the modulus", mod, 2))
    if bounds == [None] * 3 and not printed:
        return Tolerance(_DEFAULT, None, None, False, is_default=True)
    return Tolerance(bounds[0], bounds[1], bounds[2], printed)


class Error(NamedTuple):
    """A close upper bound on an error: mantissa·2^(magnitude − 64). `[:2]` sorts by size."""

    magnitude: float  # an integer, or ∓∞ for no error and for an infinite one
    mantissa: int = 0
    exact: Fraction | None = None

    def __float__(self) -> float:
        if self.magnitude > 1023 or self.magnitude < -1100:
            return math.inf if self.magnitude > 0 else math.ulp(0) * bool(self.mantissa)
        bound = self.mantissa * Fraction(2) ** (int(self.magnitude) - 64)
        return Real(bound if self.exact is None else self.exact).to_float("up")

    def text(self, digits: int = 3) -> str:
        """Rounded up, so it is still a bound."""
        if not self.mantissa:
            return "inf" if self.magnitude > 0 else "0"
        if self.exact is not None:
            return Real(self.exact).digits(digits, "up")
        point = interval.scaled(self.mantissa, self.mantissa, int(self.magnitude) - 64, 64)
        return interval.outward_text(point, digits)[1]


class Verdict(NamedTuple):
    passed: bool
    errors: tuple[Error, ...] = ()  # absolute, relative, in ulps
    nearest_double: bool = False
    rounded: bool = False  # the printed digits are the true value's, rounded
    truncated: bool = False


def judge(answer: Answer, truth: Real, allowed: Tolerance) -> Verdict:
    """The truth is not negative. If not exact, it is at most 1 and differs from the answer."""
    if answer.value is None:
        return Verdict(False)
    truth, value = remembering(truth, _ERROR_BITS + 8), mpq(answer.value)
    ulp = Fraction(math.ulp(truth.to_float("down")))
    rounded = truncated = False
    if allowed.printed or not answer.binary:
        rounded, truncated = _printed_digits(answer, truth)
    nearest = abs(value) < _LARGEST and ulp < _LARGEST_ULP and float(answer.value) == float(truth)
    # Text that reads as the nearest double is that double, where doubles are the measure.
    meant = answer.value
    if nearest and allowed.ulps is not None and not _within(truth, value, ulp / 2):
        meant = Fraction(float(meant)) if answer.place is not None else meant
    passed = (
        (allowed.printed and (rounded or truncated))
        or (allowed.absolute is not None and _within(truth, value, allowed.absolute))
        or (allowed.ulps is not None and _within(truth, mpq(meant), allowed.ulps * ulp))
        or (allowed.relative is not None and _relatively_within(truth, value, allowed.relative))
    )
    errors = _errors(answer.value, truth, ulp)
    if meant != answer.value:
        errors = *errors[:2], _errors(meant, truth, ulp)[2]
    return Verdict(passed, errors, nearest, rounded, truncated)


def _within(truth: Real, value: mpq, radius: Fraction) -> bool:
    return bool(truth >= value - radius and truth <= value + radius)


def _relatively_within(truth: Real, value: mpq, share: Fraction) -> bool:
    """|value − truth| ≤ share·truth, solved for the truth."""
    if not truth >= value / (1 + share):
        return False
    if share == 1:
        return bool(value >= 0)
    bound = value / (1 - share)
    return bool(truth <= bound if share < 1 else truth >= bound)


def _printed_digits(answer: Answer, truth: Real) -> tuple[bool, bool]:
    if answer.binary:
        answer = answers.of_text(answer.text)
    if answer.value is None or answer.place is None:  # a fraction has to be the value itself
        return (answer.value is not None and truth == answer.value,) * 2
    value = mpq(answer.value)
    # "0e5" has no digit above the units to be right about.
    unit = mpq(10) ** min(answer.place, 0)
    # At an exact tie, either neighbour counts as rounded.
    return _within(truth, value, from_mpq(unit / 2)), truth >= value and truth < value + unit


def _errors(value: Fraction, truth: Real, ulp: Fraction) -> tuple[Error, ...]:
    gap = distance(truth, value)
    if not gap:
        return (Error(-math.inf),) * 3
    if gap.exact is not None and truth.exact is not None:
        share = _exact_error(from_mpq(mpq(gap.exact) / truth.exact)) if truth else Error(math.inf)
        return _exact_error(gap.exact), share, _exact_error(from_mpq(mpq(gap.exact) / ulp))
    size = gap.enclose(_ERROR_BITS)
    share = _error(size / truth.enclose(_ERROR_BITS)) if value else _exact_error(Fraction(1))
    return _error(size), share, _error(size * ulp.denominator)


def _exact_error(size: Fraction) -> Error:
    return _error(interval.ratio(size.numerator, size.denominator, 64))._replace(exact=size)


def _error(size: Interval) -> Error:
    mantissa, exponent = interval.ends(size)[1]
    length = mantissa.bit_length()
    return Error(exponent + length, -int(interval.floor_shift(-mantissa, 64 - length)))

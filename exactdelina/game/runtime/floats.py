"""What a float stands for, as a chance, a result or the target of a question."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

_SHORT_DIGITS = 12
_SHORT_PRODUCT = 10**13  # a fraction this simple does not round to a double by luck
# The same for a float that is a few roundings away, where luck has more room.
_NEAR_ULPS, _NEAR_DIGITS, _NEAR_PRODUCT = 8, 10, 10**11


def meant(value: Any, notes: set[str]) -> Fraction | None:
    """Give the number as a fraction, or None if it is no finite real.

    A doubtful reading is noted.
    """
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal):
        return Fraction(value) if value.is_finite() else None
    if not isinstance(value, numbers.Real) or not math.isfinite(value):
        return None
    reading, is_short = _read(float(value))
    if not is_short:
        notes.add(
            f"The float {float(value)!r} is no short decimal or fraction, and is read as "
            f"{reading}. Write the value that you mean, or use a Fraction."
        )
    return reading


def tidied(value: float) -> float:
    """Give the float that is nearest to the number which this one stands for."""
    return float(_read(value)[0]) if value and math.isfinite(value) else value


@lru_cache(maxsize=4096)
def _read(value: float) -> tuple[Fraction, bool]:
    """Give a short decimal or fraction that rounds to it, or else one that is a few ulps away.

    Failing those, it is the simplest fraction that rounds to it, and is marked as not short.
    """
    decimal = Decimal(repr(value))
    if len("".join(map(str, decimal.as_tuple().digits)).rstrip("0")) <= _SHORT_DIGITS:
        return Fraction(decimal), True
    if value.is_integer():
        return Fraction(value), True
    size, sign = abs(value), 1 if value > 0 else -1
    low, high = ((Fraction(size) + Fraction(math.nextafter(size, to))) / 2 for to in (0, math.inf))
    found = _simplest_between(*low.as_integer_ratio(), *high.as_integer_ratio())
    if found.numerator * found.denominator < _SHORT_PRODUCT:
        return sign * found, True
    slack = _NEAR_ULPS * Fraction(math.ulp(size))
    if abs((near := Fraction(f"{size:.{_NEAR_DIGITS - 1}e}")) - Fraction(size)) <= slack:
        return sign * near, True
    low, high = Fraction(size) - slack, Fraction(size) + slack
    near = _simplest_between(*low.as_integer_ratio(), *high.as_integer_ratio())
    is_near = near.numerator * near.denominator < _NEAR_PRODUCT
    return sign * (near if is_near else found), is_near


def _simplest_between(a: int, b: int, c: int, d: int) -> Fraction:
    """Give the simplest fraction strictly between a/b and c/d.

    It has their common continued fraction, and one more term.
    """
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while True:
        whole = a // b
        if (whole + 1) * d < c:
            return Fraction((whole + 1) * top + last_top, (whole + 1) * bottom + last_bottom)
        top, last_top = whole * top + last_top, top
        bottom, last_bottom = whole * bottom + last_bottom, bottom
        a, b, c, d = d, c - whole * d, b, a - whole * b

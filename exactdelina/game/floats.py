"""What a float stands for, where it is used as a chance or in a mean."""

import math
import numbers
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

_SHORT_DIGITS = 12
_SHORT_PRODUCT = 10**13  # a fraction this simple does not round to a double by luck


def meant(value: Any, notes: set[str]) -> Fraction | None:
    """The number as a fraction, or None if it is no finite real. A doubtful reading is noted."""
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


@lru_cache(maxsize=4096)
def _read(value: float) -> tuple[Fraction, bool]:
    """Its shortest decimal if that is short, and else the simplest fraction that rounds to it."""
    decimal = Decimal(repr(value))
    if len("".join(map(str, decimal.as_tuple().digits)).rstrip("0")) <= _SHORT_DIGITS:
        return Fraction(decimal), True
    if value.is_integer():
        return Fraction(value), True
    size = abs(value)
    low, high = ((Fraction(size) + Fraction(math.nextafter(size, to))) / 2 for to in (0, math.inf))
    found = _simplest_between(*low.as_integer_ratio(), *high.as_integer_ratio())
    return found if value > 0 else -found, found.numerator * found.denominator < _SHORT_PRODUCT


def _simplest_between(a: int, b: int, c: int, d: int) -> Fraction:
    """Strictly between a/b and c/d: their common continued fraction, and one more term."""
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while True:
        whole = a // b
        if (whole + 1) * d < c:
            return Fraction((whole + 1) * top + last_top, (whole + 1) * bottom + last_bottom)
        top, last_top = whole * top + last_top, top
        bottom, last_bottom = whole * bottom + last_bottom, bottom
        a, b, c, d = d, c - whole * d, b, a - whole * b

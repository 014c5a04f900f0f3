"""Checks on what callers pass in."""

import numbers
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.base.rationals import fraction, from_binary, from_decimal, short_text
from exactdelina.bignum import integer_of, mpfr

RationalLike = int | Fraction | Decimal | str | float

_Function = TypeVar("_Function", bound=Callable[..., Any])

MAX_EXPONENT = 10**6
MAX_BINARY_EXPONENT = 4 * MAX_EXPONENT
DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE](?P<exponent>[+-]?[0-9]+))?"


def shown(value: object) -> str:
    """A value as an error message quotes it: short, and on one line."""
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return short_text(value, 40)
    text = repr(value)
    return text if len(text) <= 48 else f"{text[:36]}...{text[-8:]}"


def integer(name: str, value: object, low: int | None = None, high: int | None = None) -> int:
    """A true integer within its range. `bool` and float are refused."""
    if type(value) is int:
        number = value
    elif type(value).__name__ in ("bool", "bool_") or not hasattr(value, "__index__"):
        raise InputTypeError(f"{name} must be {_integers(low, high)}, not {shown(value)}")
    else:
        number = int(operator.index(value))
    if (low is not None and number < low) or (high is not None and number > high):
        raise InputError(f"{name} must be {_integers(low, high)}, not {shown(number)}")
    return number


def _integers(low: int | None, high: int | None) -> str:
    if low is None:
        return "an integer"
    if high is None:
        return f"an integer of at least {low:,}"
    return f"an integer from {low:,} to {high:,}"


def rational(name: str, value: object) -> Fraction:
    """An exact number. A float is read as its shortest decimal; an `mpf` or `mpfr`, as it is."""
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return fraction(int(value.numerator), int(value.denominator))
    binary = binary_parts(value)
    if isinstance(binary, tuple):
        if abs(binary[1]) > MAX_BINARY_EXPONENT:
            raise LimitError(f"the exponent of {name} must be within ±{MAX_EXPONENT:,}")
        return from_binary(*binary)
    value = value if binary is None else binary
    is_float = isinstance(value, numbers.Real) and hasattr(value, "as_integer_ratio")
    if isinstance(value, bool) or not (is_float or isinstance(value, Decimal | str)):
        raise InputTypeError(
            f"{name} must be an int, Fraction, Decimal, float or string, not {shown(value)}"
        )
    # NumPy's `str` follows its print options, and may then have too few digits.
    text = float.__repr__(value) if isinstance(value, float) else str(value).strip()
    if ratio := re.fullmatch(r"(-?[0-9]+)\s*/\s*(0*[1-9][0-9]*)", text):
        return fraction(integer_of(ratio[1]), integer_of(ratio[2]))
    match = re.fullmatch(DECIMAL, text)
    if not match:
        raise InputError(f"{name} must be a number such as 1e-9, 0.25 or 1/3, not {shown(value)}")
    if exponent_too_large(match):
        raise LimitError(f"the exponent of {name} must be within ±{MAX_EXPONENT:,}")
    return from_decimal(Decimal(text))


def binary_parts(value: Any) -> tuple[int, int] | float | None:
    """(m, e) where an `mpf`, `mpfr` or sympy `Float` is m·2^e; a float for 0, ±∞ and NaN.

    Anything else gives None. So does a constant such as `mpmath.pi`, which has no exact value.
    """
    if isinstance(value, mpfr):  # its `_mpf_` is not mpmath's encoding
        if not value.is_regular():
            return float(value)
        return value.as_mantissa_exp()[0], int(value.as_mantissa_exp()[1])
    if callable(value) or not isinstance(raw := getattr(value, "_mpf_", None), tuple):
        return None
    negative, mantissa, exponent, _ = raw
    return (-mantissa if negative else mantissa, int(exponent)) if mantissa else float(value)


def function(name: str, value: _Function) -> _Function:
    if not callable(value):
        raise InputTypeError(f"{name} must be a function, not {shown(value)}")
    return value


def exponent_too_large(match: re.Match[str]) -> bool:
    """Whether a match of `DECIMAL` would take unreasonable memory as a Fraction."""
    digits = (match["exponent"] or "").lstrip("+-0")
    return len(digits) > 9 or int(digits or 0) > MAX_EXPONENT


def probability(name: str, value: object) -> Fraction:
    number = rational(name, value)
    if not 0 <= number <= 1:
        raise InputError(f"{name} must be from 0 to 1, not {shown(value)}")
    return number

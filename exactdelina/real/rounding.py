"""Correct rounding of a rational, or of every point in an interval at once.

A scaled value y is first reduced to its *code*, 2·⌊2y⌋ + (1 if 2y is not whole). The code never
falls as y grows, and it settles all three roundings of y. So when the two ends of an interval
round alike, so does all that lies between.
"""

from fractions import Fraction
from typing import Literal

from exactdelina.bignum import bit_scan1, mpz
from exactdelina.real import interval
from exactdelina.real.decimals import Rounded, tens_in
from exactdelina.real.interval import Interval

Rounding = Literal["nearest", "down", "up"]
ROUNDINGS: tuple[Rounding, ...] = ("nearest", "down", "up")
Value = Fraction | Interval
Bounds = tuple[Fraction | None, Fraction | None]  # the value is proved strictly between them
_MIRRORED: dict[Rounding, Rounding] = {"nearest": "nearest", "down": "up", "up": "down"}


def to_places(
    value: Value, base: int, places: int, mode: Rounding, bounds: Bounds
) -> Rounded | None:
    """`value` rounded to a multiple of base^−places, or None if its ends disagree."""
    low, high = _codes(value, base, places, bounds)
    whole = _round_code(low, mode)
    return (whole, places) if whole == _round_code(high, mode) else None


def to_digits(
    value: Value, base: int, digits: int, mode: Rounding, bounds: Bounds
) -> Rounded | None:
    """`value` rounded to significant digits, or None if its ends disagree."""
    if isinstance(value, Interval):
        if not interval.is_narrow(value, 0):
            return (0, digits - 1) if interval.is_zero(value) else None
        negative = interval.ends(value)[0][0] < 0
    elif not (negative := value.numerator < 0) and not value:
        return 0, digits - 1
    if negative:
        floor, ceiling = bounds
        size = to_digits(
            -value, base, digits, _MIRRORED[mode], (ceiling and -ceiling, floor and -floor)
        )
        return size and (-size[0], size[1])
    least = mpz(base) ** (digits - 1)
    places = digits - 1 - _leading_place(value, base)
    low, high = _codes(value, base, places, bounds)
    while low >> 2 < least:  # the leading place was only an estimate
        places += 1
        low, high = _codes(value, base, places, bounds)
    rounded = _trim(low, places, base, least, mode)
    return rounded if rounded == _trim(high, places, base, least, mode) else None


def magnitude(value: Value) -> int:
    """An e with |value| < 2^e, and at most one above the least such."""
    if isinstance(value, Interval):
        return interval.magnitude(value)
    return value.numerator.bit_length() - value.denominator.bit_length() + 1


def _trim(code: int, places: int, base: int, least: int, mode: Rounding) -> Rounded:
    limit = least * base
    while code >> 2 >= limit:
        halves, rest = divmod(code >> 1, base)
        code, places = halves << 1 | code & 1 | bool(rest), places - 1
    whole = _round_code(code, mode)
    return (least, places - 1) if whole == limit else (whole, places)


def _round_code(code: int, mode: Rounding) -> int:
    whole, rest = code >> 2, code & 3
    if mode == "nearest":
        return whole + 1 if rest == 3 or (rest == 2 and whole & 1) else whole
    return whole + 1 if mode == "up" and rest else whole


def _leading_place(value: Value, base: int) -> int:
    """About ⌊log_base(value)⌋, and rather too low than too high."""
    if isinstance(value, Interval):
        mantissa, exponent = interval.ends(value)[0]
        twos = mantissa.bit_length() + exponent - 1
    else:
        twos = value.numerator.bit_length() - value.denominator.bit_length() - 1
    return twos if base == 2 else tens_in(twos)


def _codes(value: Value, base: int, places: int, bounds: Bounds) -> tuple[int, int]:
    if not isinstance(value, Interval):
        code = _rational_code(value, base, places)
        return code, code
    low, high = _interval_codes(value, base, places)
    if low != high:
        # An odd code stands for an open stretch: the one just above or below the bound.
        floor, ceiling = bounds
        if floor is not None and not interval.side(value, *floor.as_integer_ratio()):
            low = max(low, _rational_code(floor, base, places) | 1)
        if ceiling is not None and not interval.side(value, *ceiling.as_integer_ratio()):
            high = min(high, (_rational_code(ceiling, base, places) - 1) | 1)
    return low, high


def _rational_code(value: Fraction, base: int, places: int) -> int:
    top, bottom, power = 2 * value.numerator, value.denominator, mpz(base) ** abs(places)
    halves, rest = divmod(top * power, bottom) if places >= 0 else divmod(top, bottom * power)
    return int(halves << 1 | bool(rest))


def _interval_codes(value: Interval, base: int, places: int) -> tuple[int, int]:
    bits, fives = interval.precision(value), 1
    if base == 10 and 0 <= places <= bits + 1000:
        fives = mpz(5) ** places
    elif base == 10:
        value, places = value * interval.decimal(1, places, bits), 0
    (low, low_exponent), (high, high_exponent) = interval.ends(value)
    if abs(low_exponent - high_exponent) > 2 * bits:  # too far apart to share an exponent
        low_shift, high_shift = low_exponent + places + 1, high_exponent + places + 1
        return _dyadic_code(low * fives, low_shift), _dyadic_code(high * fives, high_shift)
    exponent = min(low_exponent, high_exponent)
    low, high = low << low_exponent - exponent, high << high_exponent - exponent
    product = low * fives  # the upper end then needs only a short product
    shift = exponent + places + 1
    return _dyadic_code(product, shift), _dyadic_code(product + (high - low) * fives, shift)


def _dyadic_code(number: int, shift: int) -> int:
    if not number:
        return 0
    halves = interval.floor_shift(number, shift)
    return halves << 1 | (shift < 0 and bit_scan1(number) < -shift)

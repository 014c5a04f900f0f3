"""Correct rounding of a rational, or of every point in an interval at once.

A scaled value y is first reduced to its *code*, 2·⌊2y⌋ + (1 if 2y is not whole). The code never
falls as y grows, and it settles all three roundings of y. So when the two ends of an interval
round alike, so does all that lies between.
"""

from fractions import Fraction
from math import floor
from typing import Literal

from gmpy2 import mpz

from exactdelina.real import functions, interval
from exactdelina.real.interval import Interval

Rounding = Literal["nearest", "down", "up"]
ROUNDINGS: tuple[Rounding, ...] = ("nearest", "down", "up")
Rounded = tuple[int, int]  # (n, k) stands for n·base^−k
Value = Fraction | Interval


def to_places(
    value: Value, base: int, places: int, mode: Rounding, ceiling: Fraction | None = None
) -> Rounded | None:
    """`value` rounded to a multiple of base^−places, or None if its ends disagree.

    `ceiling` is a number that the value is proved to be strictly below.
    """
    low, high = _codes(value, base, places, ceiling)
    whole = _round_code(low, mode)
    return (whole, places) if whole == _round_code(high, mode) else None


def to_digits(
    value: Value, base: int, digits: int, mode: Rounding, ceiling: Fraction | None = None
) -> Rounded | None:
    """A positive `value` rounded to significant digits, or None if its ends disagree."""
    low, high = _both_to_digits(value, base, digits, mode, ceiling)
    return low if low == high else None


def _both_to_digits(
    value: Value, base: int, digits: int, mode: Rounding, ceiling: Fraction | None
) -> tuple[Rounded, Rounded]:
    least = mpz(base) ** (digits - 1)
    places = digits - 1 - _leading_place(value, base)
    low, high = _codes(value, base, places, ceiling)
    while low >> 2 < least:  # the leading place was only an estimate
        places += 1
        low, high = _codes(value, base, places, ceiling)
    return _trim(low, places, base, least, mode), _trim(high, places, base, least, mode)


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
    if base == 2:
        return twos
    if abs(twos) < 2**40:
        return floor(twos * 0.3010299956639812)
    bits = twos.bit_length() + 16
    share = functions.log(interval.exact(2, bits)) / functions.log(interval.exact(10, bits))
    return int(interval.fixed(share * twos, 0)[0])


def _codes(value: Value, base: int, places: int, ceiling: Fraction | None) -> tuple[int, int]:
    if not isinstance(value, Interval):
        code = _rational_code(value, base, places)
        return code, code
    low, high = _interval_codes(value, base, places)
    if low != high and ceiling and not interval.side(value, *ceiling.as_integer_ratio()):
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
    exponent = min(low_exponent, high_exponent)
    low, high = low << low_exponent - exponent, high << high_exponent - exponent
    product = low * fives  # the upper end then needs only a short product
    shift = exponent + places + 1
    return _dyadic_code(product, shift), _dyadic_code(product + (high - low) * fives, shift)


def _dyadic_code(number: int, shift: int) -> int:
    halves = interval.floor_shift(number, shift)
    return halves << 1 | (shift < 0 and mpz(number).bit_scan1() < -shift)


def decimal_text(rounded: Rounded) -> str:
    """Text that `Decimal` reads, with every digit of `rounded` and no other."""
    whole, places = rounded
    digits = str(mpz(whole))
    leading = len(digits) - 1 - places
    if leading < -4 or places < 0:
        return f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{leading:+d}"
    return positional(digits, places)


def positional(digits: str, places: int) -> str:
    digits = digits.zfill(places + 1)
    return f"{digits[:-places]}.{digits[-places:]}" if places else digits


def outward_text(value: Interval, digits: int) -> tuple[str, str]:
    """Decimal bounds on an interval of any sign."""
    bits = interval.precision(value) + 4 * digits
    texts = []
    for (mantissa, exponent), upper in zip(interval.ends(value), (False, True), strict=True):
        if not mantissa:
            texts.append("0")
            continue
        away = upper == (mantissa > 0)
        point = interval.scaled(abs(mantissa), abs(mantissa), exponent, bits)
        rounded = _both_to_digits(point, 10, digits, "up" if away else "down", None)[away]
        texts.append("-" * (mantissa < 0) + decimal_text(rounded))
    return texts[0], texts[1]

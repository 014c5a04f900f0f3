"""Decimal text for digits that are already decided."""

from math import floor

from exactdelina.bignum import integer_text, log_bounds

Rounded = tuple[int, int]  # (n, k) stands for n·base^−k
_LOG10_OF_2 = 0.3010299956639812


def decimal_text(rounded: Rounded) -> str:
    """Text that `Decimal` reads, with every digit of `rounded` and no other."""
    whole, places = rounded
    sign, digits = "-" * (whole < 0), integer_text(abs(whole))
    leading = len(digits) - 1 - places
    if leading < -4 or places < 0:
        exponent = f"e{'+' * (leading >= 0)}{integer_text(leading)}"
        return f"{sign}{digits[0]}.{digits[1:]}".rstrip(".") + exponent
    return sign + positional(digits, places)


def positional(digits: str, places: int) -> str:
    digits = digits.zfill(places + 1)
    return f"{digits[:-places]}.{digits[-places:]}" if places else digits


def tens_in(twos: int) -> int:
    """About ⌊log₁₀ 2^twos⌋. It is only a first guess, which the callers correct."""
    if abs(twos) < 2**40:
        return floor(twos * _LOG10_OF_2)
    bits = twos.bit_length() + 16
    (two, _, two_scale), (ten, _, ten_scale) = log_bounds(2, 0, bits), log_bounds(10, 0, bits)
    return int((twos * two << -ten_scale) // (ten << -two_scale))

"""Big fractions without CPython's quadratic gcd or its 4,300-digit limit on `str`."""

import numbers
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction
from typing import Any

from exactdelina.bignum import gcd, integer_of, integer_text, invert, lcm, mpq, mpz


class _Coprime:
    """`Fraction` copies the two parts of any `Rational`, and takes no gcd."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator, self.denominator = numerator, denominator


numbers.Rational.register(_Coprime)


def coprime_fraction(top: int, bottom: int) -> Fraction:
    """top/bottom, which the caller knows to be in lowest terms with bottom > 0."""
    return Fraction(_Coprime(int(top), int(bottom)))  # type: ignore[call-overload,no-any-return]


def fraction(top: int, bottom: int) -> Fraction:
    """top/bottom in lowest terms, for bottom > 0."""
    if bottom.bit_length() < 512:
        return Fraction(int(top), int(bottom))
    common = gcd(top, bottom)
    return coprime_fraction(top // common, bottom // common)


def from_mpq(value: mpq) -> Fraction:
    return coprime_fraction(value.numerator, value.denominator)


def as_mpq(value: Any) -> mpq:
    """Give the exact value of a finite `mpfr`, or of any rational."""
    return mpq(*value.as_integer_ratio())


def difference(a: Fraction, b: Fraction) -> Fraction:
    return from_mpq(mpq(a) - mpq(b))


def cleared(values: Collection[Fraction | mpq]) -> tuple[list[int], int]:
    """Rationals as integers over one denominator."""
    common = lcm(1, *(x.denominator for x in values))
    return [x.numerator * (common // x.denominator) for x in values], common


def decimal_parts(value: Decimal) -> tuple[int, int]:
    """(m, e) with value = m·10^e, for a finite value. The power is not formed."""
    mantissa, _, exponent = format(value, "e").partition("e")
    whole, _, places = mantissa.partition(".")
    return integer_of(whole + places), int(exponent) - len(places)


def from_decimal(value: Decimal) -> Fraction:
    mantissa, exponent = decimal_parts(value)
    power = mpz(10) ** abs(exponent)
    return fraction(mantissa, power) if exponent < 0 else fraction(mantissa * power, 1)


def from_binary(mantissa: int, exponent: int) -> Fraction:
    """mantissa·2^exponent."""
    return fraction(mantissa << max(exponent, 0), 1 << max(-exponent, 0))


def residue(value: Fraction, modulus: int) -> int | None:
    """None if its denominator has no inverse."""
    if gcd(value.denominator, modulus) != 1:
        return None
    return int(value.numerator * invert(value.denominator, modulus) % modulus)


def size(value: Fraction) -> int:
    """The bits that it takes to hold."""
    return value.numerator.bit_length() + value.denominator.bit_length()


def whole_text(value: Fraction | int) -> str:
    """`553/40` or `19`, however long."""
    top = integer_text(value.numerator)
    return top if value.denominator == 1 else f"{top}/{integer_text(value.denominator)}"


def short_text(value: Fraction | int, width: int = 25) -> str:
    """Like `whole_text`, but past `width` each long part keeps only its two ends."""
    text = whole_text(value)
    if len(text) <= width:
        return text
    parts = text.split("/")
    end = max(2, (width // len(parts) - 3) // 2)
    return "/".join(p if len(p) <= 2 * end + 3 else f"{p[:end]}...{p[-end:]}" for p in parts)

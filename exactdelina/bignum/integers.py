"""What `gmp.py` gives for integers and rationals, from Python's own."""

import decimal
from builtins import int as mpz
from collections.abc import Sequence
from fractions import Fraction as mpq  # noqa: N813
from functools import cache
from math import factorial as fac
from math import gcd, isqrt, lcm
from operator import floordiv as divexact

__all__ = ["HAS_GMP", "bit_scan1", "divexact", "fac", "gcd", "invert", "is_square", "isqrt", "lcm"]
__all__ += ["integer_of", "integer_text", "mpq", "mpz", "pack", "remove", "sign", "t_div", "unpack"]

HAS_GMP = False
_SHORT_DIGITS, _SHORT_BITS = 600, 1900  # which Python converts under any limit that it can be given
_FEW = 16  # fields, which are not worth halving


def integer_text(number: int) -> str:
    """Write an integer of any length in decimal. Its halves are joined by `decimal`, exactly."""
    if number.bit_length() <= _SHORT_BITS:
        return str(int(number))
    exact = decimal.Context(decimal.MAX_PREC, Emax=decimal.MAX_EMAX, traps=[decimal.Inexact])

    @cache
    def power_of_two(bits: int) -> decimal.Decimal:
        return exact.power(2, bits)

    def converted(part: int, bits: int) -> decimal.Decimal:
        if bits <= _SHORT_BITS:
            return decimal.Decimal(part)
        half = bits // 2
        high, low = converted(part >> half, bits - half), converted(part & (1 << half) - 1, half)
        return exact.fma(high, power_of_two(half), low)

    return "-" * (number < 0) + format(converted(abs(number), number.bit_length()), "f")


def integer_of(text: str) -> int:
    """Read decimal digits of any length, after an optional minus sign."""
    if len(text) <= _SHORT_DIGITS:
        return int(text)
    if text[0] == "-":
        return -integer_of(text[1:])
    half = len(text) // 2
    return int(integer_of(text[:-half]) * 10**half + integer_of(text[-half:]))


def pack(fields: Sequence[int], width: int) -> int:
    """Give Σ fields[i]·2^(i·width), for fields that are not negative and fit in that width."""
    if len(fields) > _FEW:
        half = len(fields) // 2
        return pack(fields[:half], width) | pack(fields[half:], width) << half * width
    number = 0
    for field in reversed(fields):
        number = number << width | field
    return number


def unpack(number: int, width: int) -> list[int]:
    """Give the fields that `pack` joins, up to the last that is not 0, and at least one."""
    mask = (1 << width) - 1

    def fields(part: int, count: int) -> list[int]:
        if count <= _FEW:
            return [part >> shift & mask for shift in range(0, count * width, width)]
        half = count // 2
        low = part & (1 << half * width) - 1
        return fields(low, half) + fields(part >> half * width, count - half)

    return fields(number, max(1, -(-number.bit_length() // width)))


def bit_scan1(number: int) -> int:
    """Count the zero bits at the low end of a number that is not 0."""
    return (number & -number).bit_length() - 1


def invert(number: int, modulus: int) -> int:
    return pow(number, -1, modulus)


def is_square(number: int) -> bool:
    return number >= 0 and isqrt(number) ** 2 == number


def remove(number: int, factor: int) -> tuple[int, int]:
    """Give a number without that factor, and how often it had it."""
    if not number or number % factor:
        return number, 0
    rest, pairs = remove(number // factor, factor * factor)
    return (rest, 2 * pairs + 1) if rest % factor else (rest // factor, 2 * pairs + 2)


def sign(number: int | mpq) -> int:
    return (number > 0) - (number < 0)


def t_div(top: int, bottom: int) -> int:
    """Divide, rounding toward 0."""
    return top // bottom if (top < 0) == (bottom < 0) else -(-top // bottom)

"""What `gmp.py` gives for π, exp and log, from Python's integers.

Bounds are (low, high, e), for low·2^e ≤ the value ≤ high·2^e. They hold whatever the precision:
spare bits only make them narrow.
"""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

from exactdelina.bignum.floats import context, is_finite, mpfr, rounded, rounding

__all__ = ["exp", "exp_bounds", "lngamma", "log", "log_bounds", "pi_bounds"]

_Bounds = tuple[int, int, int]
_SPARE_BITS = 16
_FLOAT_BITS = 26  # places of a logarithm that a double gets right, for exponents up to 2^21
# B₂ₖ/(2k·(2k − 1)), for Stirling's series. Its error is below the first term that is left out,
# 1/(156·x¹³), which from x = 64 on is under 2⁻⁸⁵.
_STIRLING = [(1, 12), (-1, 360), (1, 1260), (-1, 1680), (1, 1188), (-691, 360360)]
_STIRLING_FROM = 64


def _floor(number: int, places: int) -> int:
    return number << places if places >= 0 else number >> -places


@lru_cache(4)
def pi_bounds(bits: int) -> _Bounds:
    """Use Machin's π = 16·atan(1/5) − 4·atan(1/239)."""
    work, total, error = bits + bits.bit_length() + _SPARE_BITS, 0, 0
    for weight, base in (16, 5), (-4, 239):
        power, odd = (1 << work) // base, 1
        while power:  # each term is its true value rounded down, as floors of quotients nest
            total += weight * (power // odd) * (1 if odd % 4 == 1 else -1)
            power, odd = power // (base * base), odd + 2
        # A unit for each term, and one for the tail, which alternates and starts below a unit.
        error += abs(weight) * (odd // 2 + 1)
    return total - error, total + error, -work


def exp_bounds(mantissa: int, exponent: int, bits: int) -> _Bounds:
    """Sum Taylor's series at t = |x|/2^halvings ≤ 1/2, and square that."""
    halvings = max(0, mantissa.bit_length() + exponent + math.isqrt(bits) // 2 + 1)
    work = bits + halvings + bits.bit_length() + _SPARE_BITS
    small, low, term, count = _floor(abs(mantissa), exponent - halvings + work), 0, 1 << work, 0
    while term:
        low, count = low + term, count + 1
        term = (term * small >> work) // count
    # If a term is short by at most 4 units, the next is short by at most 4·t + 1 + 1 ≤ 4. So the
    # first that is left out is at most 4, and all of those at most 8.
    high, twos = low + 4 * count + 8, -work
    for _ in range(halvings):
        drop = 2 * low.bit_length() - work
        low, high, twos = low * low >> drop, -(-high * high >> drop), 2 * twos + drop
    if mantissa >= 0:
        return low, high, twos
    one = 1 << 2 * work
    return one // high, -(-one // low), -twos - 2 * work


def log_bounds(mantissa: int, exponent: int, bits: int) -> _Bounds:
    """Near 1 the logarithm is small, so it needs as many more places as x shares with 1."""
    shared = 0
    if 0 <= mantissa.bit_length() + exponent <= 1:
        if not (gap := mantissa - (1 << -exponent)):
            return 0, 0, 0
        shared = -exponent - gap.bit_length()
    places = bits + shared + _SPARE_BITS
    return *_log_to_places(mantissa, exponent, places), -places


def _log_to_places(mantissa: int, exponent: int, places: int) -> tuple[int, int]:
    """For any y, log x = y + log z with z = x·e^−y, and 1 − 1/z ≤ log z ≤ z − 1.

    Those two differ by about (z − 1)², so a guess y with half of the places is enough.
    """
    half = min(places // 2 + 4, places)
    if half <= _FLOAT_BITS:
        guess = int(math.ldexp(math.log(mantissa) + exponent * math.log(2), half))
    else:
        guess = _log_to_places(mantissa, exponent, half)[0]
    low, high, twos = exp_bounds(-guess, -half, places)
    shift, one = twos + exponent + places, 1 << places
    least, most = _floor(low * mantissa, shift), -_floor(-high * mantissa, shift)
    start = guess << places - half
    return start + one + -one * one // least, start + most - one


def exp(x: Any) -> mpfr:
    """Give eˣ, to within two units of its last place."""
    x, bits = mpfr(x), context.get()[0] + _SPARE_BITS
    if not is_finite(x):
        return mpfr(math.exp(x.mantissa))
    low, _, twos = exp_bounds(x.mantissa, x.exponent, bits)
    return rounded(low, 1, twos)


def log(x: Any) -> mpfr:
    """Give the logarithm of a positive number, to within two units of its last place."""
    x = mpfr(x)
    low, _, twos = log_bounds(x.mantissa, x.exponent, context.get()[0])
    return rounded(low, 1, twos)


def lngamma(x: Any) -> mpfr:
    """Give log Γ(x) for x > 0, to within 2⁻⁸⁵ and a few units of the last place of its terms."""
    with rounding(context.get()[0] + _SPARE_BITS):
        x, factors = mpfr(x), mpfr(1)
        while x < _STIRLING_FROM:
            x, factors = x + 1, factors * x
        low, _, twos = pi_bounds(context.get()[0])
        series = sum(Fraction(*c) / x ** (2 * k + 1) for k, c in enumerate(_STIRLING))
        value = (x - 0.5) * log(x) - x + log(rounded(low, 1, twos + 1) / factors**2) / 2 + series
    return mpfr(value)

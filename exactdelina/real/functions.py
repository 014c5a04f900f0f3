"""Rigorous π, exp, log and dilogarithm, with exponents of any size.

mpmath's interval versions of exp and log can miss the true value, so these come from MPFR, which
rounds correctly. Each call has its own context. MPFR's exponents end near 2^30, so a large power
of two is split off first and kept as a Python integer.
"""

from typing import Any

import gmpy2

from exactdelina.real import interval
from exactdelina.real.interval import Dyadic, Interval

_SAFE_EXPONENT = 2**20


def _round_down(name: str, bits: int, argument: Dyadic | None = None) -> Interval:
    """MPFR's result rounded down, and the next number up, which between them hold the truth."""
    context: Any = gmpy2.context(precision=bits, round=gmpy2.RoundDown)
    if argument is None:
        result = getattr(context, name)()
    else:
        mantissa, exponent = argument
        number = gmpy2.mpfr(gmpy2.mpz(mantissa), bits, context)
        scale = context.mul_2exp if exponent >= 0 else context.div_2exp
        result = getattr(context, name)(scale(number, abs(exponent)))
    low, exponent = result.as_mantissa_exp()
    return interval.scaled(low, low + bool(low), int(exponent), bits)


def pi(bits: int) -> Interval:
    return _round_down("const_pi", bits)


def exp(x: Interval) -> Interval:
    bits, size = interval.precision(x), interval.magnitude(x)
    low, high = interval.ends(x)
    if size < -bits - 2:
        # |eˣ − 1| ≤ 2·|x|, which is less than one unit.
        return interval.scaled((1 << bits) - 1, (1 << bits) + 1, -bits, bits)
    # Fixed point keeps a very tiny end out of MPFR.
    floor, ceiling = interval.fixed(x, bits)
    if (ceiling - floor) >> bits:
        return interval.hull(*(exp(interval.between(end, end, bits)) for end in (low, high)))
    work = bits + max(size, 0) + 2
    if abs(floor) >> bits > _SAFE_EXPONENT:
        log_two = _round_down("const_log2", work + 8)
        twos = int(interval.fixed(x / log_two, 0)[0])
        return interval.shifted(exp(x - log_two * twos), twos)
    # e^d ≤ 1 + 2d for 0 ≤ d ≤ 1, so one call to MPFR serves both ends.
    spread = interval.scaled(1 << bits, (1 << bits) + 2 * (ceiling - floor), -bits, work)
    return _round_down("exp", work, (floor, -bits)) * spread


def log(x: Interval) -> Interval:
    if interval.side(x, 0, 1) <= 0:
        raise ZeroDivisionError("the logarithm needs a positive interval")
    bits = interval.precision(x)
    (mantissa, exponent), high = interval.ends(x)
    twos = exponent + mantissa.bit_length()
    if abs(twos) > _SAFE_EXPONENT:
        return log(interval.shifted(x, -twos)) + _round_down("const_log2", bits) * twos
    # ln(high) − ln(low) ≤ (high − low)/low, and a few bits of that are enough.
    low = mantissa, exponent
    width = interval.at_precision(interval.between(high, high, bits) - x, 32)
    spread = interval.up_to(width / interval.between(low, low, 32))
    return _round_down("log", bits, low) + spread


def dilog(x: Interval) -> Interval:
    """Li₂(x) for 0 < x < 1, to an absolute error near the precision of x."""
    bits = interval.precision(x)
    if interval.side(x, 1, 2) <= 0:
        return dilog_series(x, bits + 1)
    rest = 1 - x
    return pi(bits) ** 2 / 6 - log(x) * log(rest) - dilog_series(rest, bits + 1)


def dilog_series(x: Interval, terms: int) -> Interval:
    """Σ xⁿ/n² for 0 ≤ x < 1, from at most `terms` terms."""
    bits = interval.precision(x)
    low, high = interval.fixed(x, bits)
    power, total, n = low, 0, 1
    while power and n <= terms:
        total += power // (n * n)
        power = power * low >> bits
        n += 1
    # xⁿ is short by at most n·slack units, so term n is short by less than slack + 1.
    slack = high - low + 1
    # The tail from term n is at most that term over 1 − x.
    tail = interval.scaled(0, power + n * slack, -bits, bits) / ((1 - x) * (n * n))
    return interval.scaled(total, total + (n - 1) * (slack + 1), -bits, bits) + tail

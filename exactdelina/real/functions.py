"""Rigorous π, exp, log and dilogarithm, with exponents of any size.

mpmath's interval versions of exp and log can miss the true value, so these come from `bignum`.
MPFR's exponents end near 2^30, so a large power of two is split off first and kept as an integer.
"""

from exactdelina.bignum import exp_bounds, log_bounds, pi_bounds
from exactdelina.real import interval
from exactdelina.real.interval import Interval

_SAFE_EXPONENT = 2**20


def _log_two(bits: int) -> Interval:
    return interval.scaled(*log_bounds(2, 0, bits), bits)


def pi(bits: int) -> Interval:
    return interval.scaled(*pi_bounds(bits), bits)


def exp(x: Interval) -> Interval:
    bits, size = interval.precision(x), interval.magnitude(x)
    low, high = interval.ends(x)
    if size < -bits - 2:
        # |eˣ − 1| ≤ 2·|x|, which is less than one unit.
        return interval.scaled((1 << bits) - 1, (1 << bits) + 1, -bits, bits)
    # Fixed point keeps a very tiny end out of the call.
    floor, ceiling = interval.fixed(x, bits)
    if (ceiling - floor) >> bits:
        return interval.hull(*(exp(interval.between(end, end, bits)) for end in (low, high)))
    work = bits + max(size, 0) + 2
    if abs(floor) >> bits > _SAFE_EXPONENT:
        log_two = _log_two(work + 8)
        twos = int(interval.fixed(x / log_two, 0)[0])
        return interval.shifted(exp(x - log_two * twos), twos)
    # e^d ≤ 1 + 2d for 0 ≤ d ≤ 1, so one call serves both ends.
    spread = interval.scaled(1 << bits, (1 << bits) + 2 * (ceiling - floor), -bits, work)
    return interval.scaled(*exp_bounds(floor, -bits, work), work) * spread


def log(x: Interval) -> Interval:
    if interval.side(x, 0, 1) <= 0:
        raise ZeroDivisionError("the logarithm needs a positive interval")
    bits = interval.precision(x)
    (mantissa, exponent), high = interval.ends(x)
    twos = exponent + mantissa.bit_length()
    if abs(twos) > _SAFE_EXPONENT:
        return log(interval.shifted(x, -twos)) + _log_two(bits) * twos
    # ln(high) − ln(low) ≤ (high − low)/low, and a few bits of that are enough.
    low = mantissa, exponent
    width = interval.at_precision(interval.between(high, high, bits) - x, 32)
    spread = interval.up_to(width / interval.between(low, low, 32))
    return interval.scaled(*log_bounds(*low, bits), bits) + spread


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

"""Rough times for big-number arithmetic, in microseconds on one core of a current server."""

from math import log2

from exactdelina.bignum import HAS_GMP


def multiply(bits: float) -> float:
    """One product of two integers of that size."""
    limbs = bits / 64 + 1
    if not HAS_GMP:  # Python's own has Karatsuba's method, and nothing faster
        return 0.05 + min(0.006 * limbs * limbs, 0.03 * float(limbs**1.585))
    if limbs < 16:
        return 0.05 + 0.012 * limbs
    if limbs < 7000:
        return 0.05 + 0.0031 * float(limbs**1.53)
    return 0.024 * limbs * log2(limbs)


def scale(bits: float, small_bits: float) -> float:
    """One product of a long integer and a shorter one."""
    small_bits = min(bits, small_bits)
    return 0.05 + (multiply(small_bits) - 0.05) * (bits + 64) / (small_bits + 64) * 0.7


def reduce(bits: float) -> float:
    """One fraction with parts of that size, put in lowest terms."""
    if not HAS_GMP:  # whose gcd is quadratic
        return 2 + bits / 100 + bits * bits / 600_000
    return 2 + bits / 100 + multiply(bits) * 1.1 * log2(bits + 2)


def decimal(bits: float) -> float:
    """One integer of that size, written in decimal."""
    return 0.5 + multiply(bits) * max(1, log2(bits + 2) / 2 - 5)

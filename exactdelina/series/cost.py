"""The pieces of the cost model, in microseconds."""

from math import log2, sqrt

from exactdelina.base.errors import LimitError
from exactdelina.base.timing import multiply, scale

LN2 = 0.6931471805599453
ZETA2 = 1.6449340668482264
MAX_MINUTES = 10

Plan = tuple[float, int, int]  # cost, working bits, terms


def allow(cost: float, bits: int) -> None:
    if cost > MAX_MINUTES * 6e7:
        raise LimitError(
            f"about {bits * 3 // 10:,} digits of this would take roughly {cost / 6e7:.3g} minutes, "
            f"and the limit is {MAX_MINUTES}; lower the digits"
        )


def power(bits: int, size: int, exponent: int) -> float:
    """One `Power` of the given exact size, to that many bits."""
    if size <= 2 * bits + 2000:
        return 1 + 2 * scale(bits, size)
    return 2 + 1.5 * exponent.bit_length() * (multiply(bits) + 0.1)


def interval_step(bits: float) -> float:
    """One product or quotient of intervals."""
    return 2.5 + 3 * multiply(bits)


def transcendental(bits: float) -> float:
    """One exp or log."""
    return 25 + multiply(bits) * min(0.8 * sqrt(bits), 5 * log2(bits))


def root(square: float, linear: float, target: float) -> float:
    """The n ≥ 0 with square·n² + linear·n = target."""
    spread = sqrt(linear * linear + 4 * square * target)
    return 2 * target / (linear + spread) if linear > 0 else (spread - linear) / (2 * square)

"""The pieces of the cost model, in microseconds."""

from collections.abc import Callable
from math import log2, sqrt

from exactdelina.base import budget, memory
from exactdelina.base.progress import Progress
from exactdelina.base.timing import multiply, scale
from exactdelina.real.interval import Interval

LN2 = 0.6931471805599453
ZETA2 = 1.6449340668482264
_ADVICE = "lower the digits"
_BYTES_A_BIT = 16  # at the peak, with a margin: 10⁷ digits take 380 MB

Plan = tuple[float, int, int]  # cost, working bits, terms


def allow(cost: float) -> None:
    budget.foresee(cost, "Summing", _ADVICE, budget.REQUEST_SECONDS)


def paid(
    cost: float, bits: int, progress: Progress, work: Callable[[Progress], Interval]
) -> Interval:
    memory.require(bits * _BYTES_A_BIT, _ADVICE)
    return budget.priced(cost, "Summing", _ADVICE, progress, work)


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

"""What an operation on finite dice would produce and cost, worked out before it runs.

Costs are rough microseconds. The same functions guard single operations and whole expressions.
"""

from collections.abc import Sequence
from math import comb, gcd, log2
from typing import NamedTuple

from exactdelina.base.errors import LimitError
from exactdelina.base.timing import multiply, scale

MAX_OUTCOMES = 4_000_000
MAX_BITS = 4 * 10**9
MAX_SECONDS = 60
MAX_VALUE = 10**300
HUGE = 10**30  # sizes are cut here, far past every limit, so that they fit a float


class Shape(NamedTuple):
    """Bounds on a distribution. Its outcomes differ by multiples of `step`, 0 if it is constant."""

    low: int
    high: int
    step: int
    size: int  # the number of outcomes
    bits: float  # of the common denominator
    uniform: bool = False


Estimate = tuple[Shape, float]


def allow(shape: Shape, cost: float) -> Shape:
    if shape.size > MAX_OUTCOMES:
        raise too_large(f"may have over {MAX_OUTCOMES:,} outcomes")
    if shape.high > MAX_VALUE or shape.low < -MAX_VALUE:
        raise too_large("may have outcomes beyond 1e300")
    allow_work(shape.size * shape.bits, cost)
    return shape


def allow_work(bits: float, cost: float) -> None:
    if bits > MAX_BITS:
        raise too_large(f"would need over {MAX_BITS // 8 // 10**6} MB for its fractions")
    if cost > MAX_SECONDS * 1e6:
        raise too_large(f"would take over about {MAX_SECONDS} seconds")


def too_large(reason: str) -> LimitError:
    return LimitError(f"this {reason}, which is the limit; use fewer or smaller dice")


def slots(low: int, high: int, step: int) -> int:
    return min((high - low) // step + 1, HUGE) if step else 1


def die(sides: int) -> Shape:
    return Shape(1, sides, int(sides > 1), sides, log2(sides), True)


def multisets(kinds: int, draws: int) -> int:
    few = min(kinds - 1, draws)
    return HUGE if few > 50 else min(comb(kinds + draws - 1, few), HUGE)


def packed_cost(count: int, bits: float) -> float:
    """One product of polynomials packed into integers, with `count` terms in the result."""
    return 3 + 0.3 * count + multiply(count * (bits + 1) / 2)


def pairs_cost(a: Shape, b: Shape) -> float:
    return a.size * b.size * (0.25 + scale(max(a.bits, b.bits), min(a.bits, b.bits)))


def add(a: Shape, b: Shape) -> Estimate:
    low, high, step, bits = a.low + b.low, a.high + b.high, gcd(a.step, b.step), a.bits + b.bits
    dense = slots(low, high, step)
    shape = Shape(low, high, step, min(dense, a.size * b.size), bits)
    return shape, min(packed_cost(dense, bits), pairs_cost(a, b))


def product(a: Shape, b: Shape, divide: bool) -> Estimate:
    if divide:
        reach, step = max(abs(a.low), abs(a.high)), 1
        corners = [-reach, reach]
        if b.low > 0:
            corners = [x // y for x in (a.low, a.high) for y in (b.low, b.high)]
    else:
        corners = [x * y for x in (a.low, a.high) for y in (b.low, b.high)]
        step = gcd(a.low * b.step, b.low * a.step, a.step * b.step)
    low, high = min(corners), max(corners)
    size = min(slots(low, high, step), a.size * b.size)
    return Shape(low, high, step, size, a.bits + b.bits), pairs_cost(a, b) + size


def sum_of(a: Shape, n: int) -> Estimate:
    if n == 1:
        return a, 0
    low, high, bits = a.low * n, a.high * n, a.bits * min(n, HUGE)
    dense = slots(low, high, a.step)
    if a.uniform or a.size <= 2:
        return Shape(low, high, a.step, dense, bits), dense * (0.5 + bits / 4000)
    half = a._replace(size=min(dense, multisets(a.size, (n + 1) // 2)), bits=bits / 2)
    shape = Shape(low, high, a.step, min(dense, multisets(a.size, n)), bits)
    return shape, 1.5 * min(packed_cost(dense, bits), pairs_cost(half, half))


def union(shapes: Sequence[Shape], bits: float) -> Shape:
    """The outcomes of any of them."""
    low, high, step, size = *shapes[0][:3], 0
    for shape in shapes:
        step = gcd(step, shape.step, shape.low - low)
        low, high, size = min(low, shape.low), max(high, shape.high), size + shape.size
    return Shape(low, high, step, min(size, slots(low, high, step)), bits)


def best_of(die: Shape, count: int) -> Estimate:
    low, high, step, size, bits, _ = die
    bits *= count if count < HUGE else HUGE
    return Shape(low, high, step, size, bits), size * (multiply(bits) if bits > 4000 else 1)


def keep(groups: Sequence[tuple[Shape, int]], k: int) -> Estimate:
    """Keeping k, for 0 < k < the number of dice."""
    bits = sum(shape.bits * min(count, HUGE) for shape, count in groups)
    faces = union([shape for shape, _ in groups], bits)
    if k == 1:
        return faces, faces.size * len(groups) * (0.5 + multiply(bits))
    dense = slots(faces.low * k, faces.high * k, faces.step)
    size = min(dense, multisets(faces.size, k))
    shape = Shape(faces.low * k, faces.high * k, faces.step, size, bits)
    k = min(k, HUGE)
    if len(groups) == 1 and groups[0][0].uniform:
        each = 3 + k * (0.1 + scale(bits, k) / 4 + bits / 30_000) + multiply(bits)
        return shape, faces.size * k * each
    if is_sparse(dense, size):
        each = size * faces.size * (0.2 + multiply(bits)) / 4
    else:
        each = 1 + multiply(dense * (bits + 1) / 6)
    return shape, faces.size * k * len(groups) * each


def is_sparse(dense: int, size: int) -> bool:
    return dense > 200 * size

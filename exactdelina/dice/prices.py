"""What an operation on dice would produce and cost, worked out before it runs.

Prices are rough microseconds. They choose between methods and refuse work; no answer depends on
them. `benchmarks/prices.py` sets them against the real times.
"""

from collections.abc import Sequence
from math import comb, gcd, log2, prod

from exactdelina.base import budget, memory, timing
from exactdelina.base.errors import LimitError
from exactdelina.base.spelling import Option
from exactdelina.base.timing import multiply, scale
from exactdelina.dice.shape import HUGE, Shape, slots

MAX_OUTCOMES = 4_000_000
MAX_BITS = 4 * 10**9
MAX_VALUE = 10**300
ADVICE = "use fewer or smaller dice"
# At the peak of a product: the operands and the result, packed and not, and GMP's own work space.
_COPIES_AT_PEAK = 8
_BYTES_AN_OUTCOME = 200
_SORTING = 1.5  # for each outcome that goes through a dict

Estimate = tuple[Shape, float]


def advice_if_exploding() -> str:
    return f"{ADVICE}, or cut the explosions with {Option.DEPTH}"


def allow(shape: Shape, advice: str = ADVICE) -> None:
    if shape.size > MAX_OUTCOMES:
        raise too_large(f"may have over {MAX_OUTCOMES:,} outcomes", advice)
    allow_value(max(shape.high, -shape.low))
    allow_memory(shape.size, shape.bits, advice)


def allow_value(size: int) -> None:
    if size > MAX_VALUE:
        raise too_large("may have outcomes beyond 1e300")


def allow_memory(
    count: float, bits: float, advice: str = ADVICE, copies: int = _COPIES_AT_PEAK
) -> None:
    """For `count` numbers with that many bits each."""
    if count * bits > MAX_BITS:
        megabytes = MAX_BITS // 8 // memory.MEGABYTE
        raise too_large(f"would need over {megabytes} MB for its fractions", advice)
    memory.require(count * (copies * bits / 8 + _BYTES_AN_OUTCOME), advice)


def pay(estimate: Estimate, advice: str = ADVICE) -> Shape:
    allow(estimate[0], advice)
    charge(estimate[1], advice)
    return estimate[0]


def charge(price: float, advice: str = ADVICE) -> None:
    budget.charge(price, "Computing", advice)


def foresee(price: float, advice: str = ADVICE) -> None:
    budget.foresee(price, "Computing", advice)


def too_large(reason: str, advice: str = ADVICE) -> LimitError:
    return LimitError(f"this {reason}, which is the limit; {advice}")


def listing(count: int, bits: float, fractions: int) -> float:
    """Putting that many `fractions` for each outcome in lowest terms, and writing them."""
    return count * fractions * (4 + timing.reduce(bits) + 2 * timing.decimal(bits))


def die(sides: int) -> Shape:
    return Shape(1, sides, int(sides > 1), sides, log2(sides), True)


def listed_die(runs: Sequence[tuple[int, int, int]]) -> Shape:
    """From rising runs of faces, each with its ends and the weight of a face."""
    low, high = runs[0][0], runs[-1][1]
    step = gcd(*(x - low for first, last, _ in runs for x in (first, min(first + 1, last))))
    size = sum(last - first + 1 for first, last, _ in runs)
    total = sum((last - first + 1) * weight for first, last, weight in runs)
    return Shape(low, high, step, size, log2(total), total == size == slots(low, high, step))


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
    return shape, min(packed_cost(dense, bits), pairs_cost(a, b) + _SORTING * shape.size)


def adds_by_pairs(a: Shape, b: Shape) -> bool:
    shape, price = add(a, b)
    return price < packed_cost(slots(shape.low, shape.high, shape.step), shape.bits)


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


def keep(groups: Sequence[tuple[Shape, int]], k: int) -> Estimate:
    """Keeping k, for 0 < k < the number of dice."""
    bits = sum(shape.bits * min(count, HUGE) for shape, count in groups)
    faces = union([shape for shape, _ in groups], bits)
    if k == 1:
        return faces, faces.size * len(groups) * (0.5 + multiply(bits / 2))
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


def keep_middle(groups: Sequence[tuple[Shape, int]], k: int, skip: int) -> Estimate:
    """Keeping k, after `skip` at one end. A face has a step for each count so far and its own."""
    shape, faces = keep(groups, k)[0], union([shape for shape, _ in groups], 0)
    reach = min(k + skip, HUGE)
    counts = min(prod(min(count, reach) + 1 for _, count in groups), HUGE)
    dense = slots(shape.low, shape.high, shape.step)
    each = 0.3 * shape.size if is_sparse(dense, shape.size) else dense * shape.bits / 5000
    return shape, faces.size * len(groups) * counts * (reach + 1) / 2 * (
        1 + each + multiply(shape.bits)
    )


def is_sparse(dense: int, size: int) -> bool:
    return dense > 200 * size


def cut_die(die: Shape, depth: int) -> Estimate:
    """One die with all that it sets off, in at most `depth` explosions."""
    low, high, step = min(die.low, 0), max(die.high, 0), gcd(die.step, die.low)
    shape, price = sum_of(Shape(low, high, step, die.size + 1, die.bits), depth + 1)
    return shape, depth * (price + shape.size) / 3


def mixture(shapes: Sequence[Shape], bits: float) -> Estimate:
    price = sum(
        shape.size * (0.5 + scale(bits, min(shape.bits, bits - shape.bits))) for shape in shapes
    )
    return union(shapes, bits), price

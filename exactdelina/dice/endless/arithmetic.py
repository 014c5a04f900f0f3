"""Sums and mixtures of generating functions."""

from collections import Counter
from collections.abc import Sequence
from math import gcd

from exactdelina.dice import limits
from exactdelina.dice.endless import polynomials as poly
from exactdelina.dice.endless.function import Endless
from exactdelina.dice.endless.polynomials import Poles, Poly
from exactdelina.dice.finite import table
from exactdelina.dice.finite.table import Table

Law = Table | Endless


def build(offset: int, step: int, numerator: Poly, rising: Poles, falling: Poles) -> Law:
    zeros = next(i for i, c in enumerate(numerator) if c)
    offset, numerator = offset + zeros * step, poly.primitive(numerator[zeros:])
    if not rising and not falling:
        return table.of_dense(offset, step, numerator, sum(numerator))
    sign = 1 if sum(numerator) > 0 else -1
    return Endless(offset, step, [sign * c for c in numerator], rising, falling)


def lattice(law: Law) -> tuple[int, int]:
    """An outcome's offset and the step between outcomes."""
    return (law.low, law.shape.step) if isinstance(law, Table) else (law.offset, law.step)


def common_step(laws: Sequence[Law]) -> int:
    """The widest spacing that holds the outcomes of them all."""
    first = lattice(laws[0])[0]
    return gcd(*(n for offset, step in map(lattice, laws) for n in (offset - first, step))) or 1


def on_step(law: Law, step: int) -> Endless:
    """The same law on a finer lattice. A finite one has no poles."""
    if isinstance(law, Table):
        poly.allow(limits.slots(law.low, law.high, step), 0)
        return Endless(law.low, step, law.dense(step), {}, {})
    factor = law.step // step
    rising, falling = (poly.stretched_poles(p, factor) for p in (law.rising, law.falling))
    return Endless(law.offset, step, poly.stretched(law.numerator, factor), rising, falling)


def repeats(go: Table, stop_weight: int) -> Law:
    """The total of draws from `go` before the first stop. They all have one sign, or are 0."""
    if go.low < 0:
        return repeats(go.affine(-1, 0), stop_weight).affine(-1, 0)
    if not go.high:
        return table.constant(0)
    step = gcd(*go.outcomes)
    poly.allow(go.high // step + 1, 0)
    factor = [go.total + stop_weight] + [0] * (go.high // step)
    for outcome, weight in go.pairs():
        factor[outcome // step] -= weight
    return Endless(0, step, [1], {tuple(poly.primitive(factor)): 1}, {})


def add(laws: Sequence[Law]) -> Law:
    step = gcd(*(lattice(law)[1] for law in laws))
    poly.allow(sum(_length(law, step) for law in laws), 0)
    parts = [on_step(law, step) for law in laws]
    numerators = [part.numerator for part in parts]
    poly.allow(
        sum(map(len, numerators)), sum(map(poly.height, numerators)), len(parts).bit_length()
    )
    while len(numerators) > 1:
        numerators = [*numerators[2:], poly.multiply(*numerators[:2])]
    rising: Counter[tuple[int, ...]] = Counter()
    falling: Counter[tuple[int, ...]] = Counter()
    for part in parts:
        rising.update(part.rising)
        falling.update(part.falling)
    return Endless(sum(part.offset for part in parts), step, numerators[0], rising, falling)


def _length(law: Law, step: int) -> int:
    if isinstance(law, Table):
        return limits.slots(law.low, law.high, step)
    return (len(law.numerator) - 1) * law.step // step + 1


def sum_of(law: Endless, n: int) -> Endless:
    rising, falling = ({f: m * n for f, m in p.items()} for p in (law.rising, law.falling))
    poly.allow(poly.degree(rising) + poly.degree(falling), 0)
    return Endless(law.offset * n, law.step, poly.power(law.numerator, n), rising, falling)


def mixture(parts: Sequence[tuple[int, Law]]) -> Law:
    """One of the rolls, picked by its weight. The last weight may be negative."""
    step = common_step([law for _, law in parts])
    weight, mixed = parts[0][0], on_step(parts[0][1], step)
    for other_weight, law in parts[1:]:
        mixed, other = _over_one_denominator(mixed, on_step(law, step))
        scales = weight * sum(other.numerator), other_weight * sum(mixed.numerator)
        total = poly.add([scales[0] * c for c in mixed.numerator], other.numerator, scales[1])
        mixed = on_step(build(mixed.offset, step, total, mixed.rising, mixed.falling), step)
        weight += other_weight
    return build(mixed.offset, step, mixed.numerator, mixed.rising, mixed.falling)


def allow_multiples(law: Endless, factors: Table) -> None:
    """Refuse a mixture of multiples of `law` that is too large: each brings its own poles."""
    poles = {**law.rising, **law.falling}
    stretch = sum(map(abs, factors.outcomes)) // (gcd(*factors.outcomes) or 1)
    count = len(factors.outcomes)
    length = stretch * (poly.degree(poles) + len(law.numerator))
    poly.allow(length, count * poly.poles_height(poles), 3 * count)


def equal(a: Endless, b: Endless) -> bool:
    if (a.mean(), a.variance()) != (b.mean(), b.variance()):
        return False
    step = common_step([a, b])
    a, b = _over_one_denominator(on_step(a, step), on_step(b, step))
    return poly.primitive(a.numerator) == poly.primitive(b.numerator)


def _over_one_denominator(a: Endless, b: Endless) -> list[Endless]:
    """Both with the same poles and offset, so their numerators may start with zeros."""
    rising = Counter(a.rising) | Counter(b.rising)
    falling = Counter(a.falling) | Counter(b.falling)
    lifted = []
    for law in (a, b):
        up, down = rising - Counter(law.rising), falling - Counter(law.falling)
        missing = poly.multiply(poly.expanded(up), poly.expanded(down)[::-1])
        offset = law.offset - law.step * poly.degree(down)
        lifted.append((offset, poly.multiply(law.numerator, missing)))
    start = min(offset for offset, _ in lifted)
    poly.allow((max(offset for offset, _ in lifted) - start) // a.step, 0)
    return [
        Endless(start, a.step, [0] * ((offset - start) // a.step) + numerator, rising, falling)
        for offset, numerator in lifted
    ]


def clipped(law: Law, low: int, high: int) -> Table:
    """Outcomes beyond `low` or `high`, where low < high, are moved onto it."""
    chances = {outcome: law.probability(outcome) for outcome in law.between(low + 1, high - 1)}
    return table.of_chances(chances | {low: law.at_most(low), high: law.at_least(high)})

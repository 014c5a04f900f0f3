"""Sums and mixtures of generating functions. A finite law is one with no denominator."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import gcd

from exactdelina import bignum
from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq
from exactdelina.dice import polynomials as poly
from exactdelina.dice.endless.expansion import value_at_one
from exactdelina.dice.endless.function import Endless
from exactdelina.dice.finite import table
from exactdelina.dice.finite.table import Table
from exactdelina.dice.law import Factors, Law, Poly

# A function with its numerator as it stands, and what to multiply that by.
_Multiple = tuple[Endless, mpq]


def build(offset: int, step: int, numerator: Poly, rising: Factors, falling: Factors) -> Law:
    """From a numerator at any scale, which may have zeros at its ends."""
    zeros = next(i for i, c in enumerate(numerator) if c)
    offset, numerator = offset + zeros * step, poly.primitive(numerator[zeros:])
    if not rising and not falling:
        return table.of_dense(offset, step, numerator, sum(numerator))
    sign = 1 if sum(numerator) > 0 else -1
    return Endless(offset, step, [sign * c for c in numerator], rising, falling)


def common_step(laws: Sequence[Law]) -> int:
    """The widest spacing that holds the outcomes of them all."""
    return gcd(*(n for law in laws for n in (law.offset - laws[0].offset, law.step))) or 1


def on_step(law: Law, step: int) -> Endless:
    """The same function on a lattice whose step divides its own."""
    poly.allow(law.terms(step), 0)
    rising, falling, parts = (
        poly.stretched_factors(factors or {}, law.step // step)
        for factors in (law.rising, law.falling, law.numerator_factors)
    )
    known = None if law.numerator_factors is None else parts
    return Endless(law.offset, step, law.dense(step), rising, falling, known)


def repeats(go: Table, stop_weight: int) -> Law:
    """The total of draws from `go` before the first stop. They all have one sign, or are 0.

    It is Σₙ go(x)ⁿ·stop/totalⁿ⁺¹, which is stop/(total − go(x)).
    """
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
    step = gcd(*(law.step for law in laws)) or 1
    length = sum(law.terms(step) for law in laws)
    poly.allow(length, 0)
    parts = [on_step(law, step) for law in laws]
    poly.allow(length, sum(poly.height(part.numerator) for part in parts), len(parts).bit_length())
    offset, numerator = (
        sum(law.offset for law in laws),
        poly.multiply_all(p.numerator for p in parts),
    )
    rising, falling = _product(p.rising for p in parts), _product(p.falling for p in parts)
    if not rising and not falling:
        return build(offset, step, numerator, {}, {})
    return Endless(offset, step, numerator, rising, falling, _product(map(_factored, parts)))


def sum_of(law: Law, n: int) -> Law:
    """For a law with no end, and n ≥ 1."""
    if n == 1:
        return law
    one = on_step(law, law.step)
    rising, falling, parts = (
        {factor: power * n for factor, power in factors.items()}
        for factors in (one.rising, one.falling, _factored(one))
    )
    poly.allow(poly.degree(rising) + poly.degree(falling), 0)
    return Endless(one.offset * n, one.step, poly.power(one.numerator, n), rising, falling, parts)


def _factored(law: Endless) -> Factors:
    return {tuple(law.numerator): 1} if law.numerator_factors is None else law.numerator_factors


def _product(products: Iterable[Factors]) -> Factors:
    powers: Counter[tuple[int, ...]] = Counter()
    for factors in products:
        powers.update(factors)
    return powers


def mixture(parts: Sequence[tuple[int, Law]]) -> Law:
    """One of the rolls, picked by its weight. A weight may be negative, if no chance then is."""
    step = common_step([law for _, law in parts])
    waiting = []
    for weight, law in parts:
        part = on_step(law, step)
        at_one = value_at_one(part.rising) * value_at_one(part.falling)
        waiting.append((part, mpq(weight * at_one, sum(part.numerator))))
    # Neighbours meet, level by level, so that the long products are few.
    while len(waiting) > 1:
        pairs = zip(waiting[::2], waiting[1::2], strict=False)
        waiting = [_sum(a, b) for a, b in pairs] + waiting[len(waiting) & ~1 :]
    mixed = waiting[0][0]
    return build(mixed.offset, step, mixed.numerator, mixed.rising, mixed.falling)


def _sum(first: _Multiple, second: _Multiple) -> _Multiple:
    a, b = _over_one_denominator(first[0], second[0])
    (p, q), below = cleared((first[1], second[1]))
    total = poly.add([p * c for c in a.numerator], b.numerator, q)
    common = bignum.gcd(*total) or 1
    numerator = [c // common for c in total]
    return Endless(a.offset, a.step, numerator, a.rising, a.falling), mpq(common, below)


def allow_multiples(law: Law, multipliers: Table) -> None:
    """Refuse a mixture of multiples of `law` that is too large: each brings its own factors."""
    factors = {**law.rising, **law.falling}
    stretch = sum(map(abs, multipliers.outcomes)) // (gcd(*multipliers.outcomes) or 1)
    count = len(multipliers.outcomes)
    length = stretch * (poly.degree(factors) + law.terms(law.step))
    poly.allow(length, count * poly.factors_height(factors), 2 * count.bit_length())


def equal(first: Law, second: Law) -> bool:
    if (first.mean(), first.variance()) != (second.mean(), second.variance()):
        return False
    step = common_step([first, second])
    a, b = _over_one_denominator(on_step(first, step), on_step(second, step))
    return poly.primitive(a.numerator) == poly.primitive(b.numerator)


def _over_one_denominator(a: Endless, b: Endless) -> list[Endless]:
    """Both with the same factors and offset, so their numerators may have zeros at the ends."""
    rising = Counter(a.rising) | Counter(b.rising)
    falling = Counter(a.falling) | Counter(b.falling)
    lifted = []
    for law in (a, b):
        up, down = rising - Counter(law.rising), falling - Counter(law.falling)
        # F(1/y) is y^−degree times F's mirror.
        missing = poly.multiply(poly.expanded(up), poly.expanded(down)[::-1])
        offset = law.offset - law.step * poly.degree(down)
        lifted.append((offset, poly.multiply(law.numerator, missing)))
    start = min(offset for offset, _ in lifted)
    poly.allow((max(offset for offset, _ in lifted) - start) // a.step, 0)
    return [
        Endless(start, a.step, [0] * ((offset - start) // a.step) + numerator, rising, falling)
        for offset, numerator in lifted
    ]

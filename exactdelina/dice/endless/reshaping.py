"""Dividing an endless roll, and dropping its sign.

Both are put together from the parts above and below 0, each of which is endless one way only. For
a value Y, x^Y = x^max(Y, 0) + x^min(Y, 0) − 1, and x^|Y| = x^max(Y, 0) + x^max(−Y, 0) − 1.
"""

from collections import Counter
from itertools import pairwise

from exactdelina.base import budget
from exactdelina.base.rationals import cleared
from exactdelina.dice import polynomials as poly
from exactdelina.dice.endless import arithmetic, poles
from exactdelina.dice.finite import table
from exactdelina.dice.law import Law


def quotient(law: Law, divisor: int) -> Law:
    """Rounded down. The divisor is not 0."""
    if divisor < 0:
        return quotient(law.affine(-1, 0), -divisor)
    whole = law.offset // divisor
    near = law.affine(1, -whole * divisor)
    if law.step % divisor == 0:
        step = law.step // divisor
        return arithmetic.build(whole, step, law.dense(law.step), law.rising, law.falling)
    # −⌊X/m⌋ = ⌊(m − 1 − X)/m⌋
    upper, lower = _from_zero(near, divisor), _from_zero(near.affine(-1, divisor - 1), divisor)
    return _joined(upper, lower.affine(-1, 0)).affine(1, whole)


def absolute(law: Law) -> Law:
    mirror = law.affine(-1, 0)
    for side in law, mirror:
        if side.low is not None and side.low >= 0:
            return side
    return _joined(_from_zero(law, 1), _from_zero(mirror, 1))


def _joined(first: Law, second: Law) -> Law:
    return arithmetic.mixture([(1, first), (1, second), (-1, table.constant(0))])


def _from_zero(law: Law, m: int) -> Law:
    """Y = max(⌊X/m⌋, 0).

    Beyond the end of its numerator, the chances of X obey the recurrence of its rising factors,
    R(x). Let G(x^m) be a multiple of R. Then they obey that of G(x^m) too, and so sums of m of them
    in a row obey that of G. So Y has the denominator G, and its first chances give the numerator.
    """
    rising = Counter[tuple[int, ...]]()
    poly.allow(poly.degree(law.rising) * law.step, 0)
    for factor, power in poly.stretched_factors(law.rising, law.step).items():
        rising[tuple(poles.of_every(factor, m))] += power
    regular = law.offset + law.step * (law.terms(law.step) + poly.degree(law.rising))
    length = max(regular, 0) // m + poly.degree(rising) + 2
    poly.allow(length, law.bits_at(length * m))
    running = [law.at_most(j * m + m - 1) for j in budget.each(range(length), "Computing")]
    chances = cleared([y - x for x, y in pairwise([0 * running[0], *running])])[0]
    return arithmetic.build(
        0, 1, poly.multiply(chances, poly.expanded(rising))[:length], rising, {}
    )

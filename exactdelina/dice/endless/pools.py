"""Keeping the highest or lowest k of a pool in which some dice have no end."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

from exactdelina.base import budget
from exactdelina.dice import polynomials as poly
from exactdelina.dice import prices
from exactdelina.dice.endless import arithmetic, poles
from exactdelina.dice.finite import pools, sums, table
from exactdelina.dice.finite.table import Table
from exactdelina.dice.law import Law, has_no_end, no_method
from exactdelina.dice.shape import HUGE, Shape

Groups = Sequence[tuple[Law, int]]
MAX_DICE = 200


class _Ranks(NamedTuple):
    """The k dice that come after the `skip` highest, in a pool of `size`."""

    size: int
    k: int
    skip: int

    def among_top(self, j: int) -> int:
        """How many of the j highest are kept."""
        return min(max(j - self.skip, 0), self.k)

    def mirrored(self) -> "_Ranks":
        return self._replace(skip=self.size - self.k - self.skip)


def keep(groups: Groups, k: int, highest: bool, skip: int = 0) -> Law:
    """For 0 < k < the number of dice. The first `skip` at that end are passed over."""
    ranks = _Ranks(sum(count for _, count in groups), k, skip)
    return _keep(groups, ranks if highest else ranks.mirrored())


def _keep(groups: Groups, ranks: _Ranks) -> Law:
    if sum(count for law, count in groups if has_no_end(law)) > MAX_DICE:
        raise prices.too_large(f"keeps from over {MAX_DICE} exploding dice")
    lows = [law.low for law, _ in groups if law.low is not None]
    if len(lows) == len(groups):
        law = groups[0][0]
        if len(groups) == 1 and _has_one_exploding_face(law):
            return _by_recursion(law, ranks)
        return _from_floor(groups, ranks, min(lows))
    mirrored = [(law.affine(-1, 0), count) for law, count in groups]
    if all(law.high is not None for law, _ in groups):
        return _keep(mirrored, ranks.mirrored()).affine(-1, 0)
    if ranks.k > 1:
        raise no_method("keeping several rolls that are endless in both directions")
    # x^M = x^max(M, c) + x^min(M, c) − x^c, and each part is endless one way only.
    c = groups[0][0].offset
    upper = _from_floor(groups, ranks, c)
    lower = _from_floor(mirrored, ranks.mirrored(), -c).affine(-1, 0)
    return arithmetic.mixture([(1, upper), (1, lower), (-1, table.constant(c))])


def _has_one_exploding_face(law: Law) -> bool:
    """Whether the die is a short finite roll plus a geometric number of longer strides."""
    (factor, power), *others = law.rising.items()
    return (
        not others and power == 1 and law.terms(law.step) <= poly.stride(factor) == len(factor) - 1
    )


def _by_recursion(die: Law, ranks: _Ranks) -> Law:
    """Dice that explode stand above all that do not, and among themselves start afresh.

    `totals[j]` is what the j highest dice add to the kept total. If i of them explode, those give
    `totals[i]` plus one stride for each that is kept, and the other j − i are finite.
    """
    (factor,), (count, k, skip), kept = die.rising, ranks, ranks.among_top
    go, stop, stride = -factor[-1], sum(factor), die.step * (len(factor) - 1)
    weights = die.dense(die.step)
    rest = table.of_dense(die.offset, die.step, weights, sum(weights))
    length, bits = count * k * len(factor), count * count * poly.height(factor)
    poly.allow(length, bits // 2, count * count / 6)
    totals: list[Law] = [table.constant(0)]
    for j in budget.each(range(1, count + 1), "Computing"):
        if not kept(j):
            totals.append(totals[0])
            continue
        parts = []
        for i, top in enumerate(totals):
            finite = _Ranks(j - i, kept(j) - kept(i), max(skip - i, 0))
            others = _keep_finite([(rest, j - i)], finite).affine(1, stride * kept(i))
            parts.append((comb(j, i) * go**i * stop ** (j - i), arithmetic.add([top, others])))
        # When all j explode, the same problem comes back, one stride up.
        again = Table([stride * kept(j)], [go**j], go**j)
        rounds = arithmetic.repeats(again, (go + stop) ** j - go**j)
        totals.append(arithmetic.add([arithmetic.mixture(parts), rounds]))
    return totals[-1]


def _keep_finite(groups: Sequence[tuple[Table, int]], ranks: _Ranks) -> Table:
    if len(groups) == 1 and ranks.k in (0, ranks.size):
        return sums.sum_of(groups[0][0], ranks.k)
    if ranks.skip and not ranks.mirrored().skip:
        return pools.keep(groups, ranks.k, False)
    return pools.keep(groups, ranks.k, True, skip=ranks.skip)


def _from_floor(groups: Groups, ranks: _Ranks, floor: int) -> Law:
    """With every die raised to at least `floor`.

    The denominator and a bound on the numerator's degree are known in advance. So the first few
    chances, which finite dice give exactly, determine all the rest.
    """
    step = arithmetic.common_step([law for law, _ in groups])
    laws = [(arithmetic.on_step(law, step), count) for law, count in groups]
    k, kept = ranks.k, ranks.among_top
    rising = poles.of_pool([(law.rising, count) for law, count in laws if law.rising], kept)
    # From here on, every die follows its recurrence.
    regular = max(
        (law.offset - floor) // step + max(0, len(law.numerator) - poly.degree(law.rising))
        for law, _ in laws
    )
    length = poly.degree(rising) + k * max(regular, 1) + 1
    ceiling = floor + length * step
    _allow(laws, k, length)
    finite = [(table.clipped(law, floor, ceiling), count) for law, count in groups]
    first = _keep_finite(finite, ranks)
    chances = ([0] * ((first.low - k * floor) // step) + first.dense(step) + [0] * length)[:length]
    numerator = poly.multiply(chances, poly.expanded(rising))[:length]
    return arithmetic.build(k * floor, step, numerator, rising, {})


def _allow(laws: Sequence[tuple[Law, int]], k: int, length: int) -> None:
    shapes = []
    for law, count in laws:
        bits = sum(
            factor[0].bit_length()
            * (power + length // next(i for i, c in enumerate(factor) if i and c))
            for factor, power in law.rising.items()
        )
        shapes.append((Shape(0, length, 1, length, min(bits, HUGE)), count))
    shape, price = prices.keep(shapes, k)
    prices.allow(shape, prices.advice_if_exploding())
    prices.foresee(price, prices.advice_if_exploding())

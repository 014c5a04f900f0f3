"""Every operation on rolls. This file alone tells a finite law from an endless one."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from exactdelina.base import budget
from exactdelina.base.errors import InputError
from exactdelina.base.rationals import difference
from exactdelina.dice import prices
from exactdelina.dice.endless import arithmetic as endless
from exactdelina.dice.endless import pools as endless_pools
from exactdelina.dice.endless.pools import Groups
from exactdelina.dice.finite import pools, sums, table
from exactdelina.dice.finite.table import Table
from exactdelina.dice.law import Law, no_method
from exactdelina.dice.notation.tree import OPERATIONS, Count, Keep


def finite(law: Law, purpose: str) -> Table:
    """The law, for a `purpose` that only finite ones serve."""
    if not isinstance(law, Table):
        raise no_method(purpose)
    return law


def equal(a: Law, b: Law) -> bool:
    if isinstance(a, Table) and isinstance(b, Table):
        return list(a.reduced().pairs()) == list(b.reduced().pairs())
    return (a.low, a.high) == (b.low, b.high) and endless.equal(a, b)


def total(laws: Sequence[Law]) -> Law:
    if len(laws) == 1:
        return laws[0]
    tables = [law for law in laws if isinstance(law, Table)]
    # Like sizes meet, which is what fast multiplication needs.
    while len(tables) > 1:
        tables = [*tables[2:], sums.add(*tables[:2])]
    others = [law for law in laws if not isinstance(law, Table)]
    if others:
        return endless.add([*others, *tables])
    return tables[0] if tables else table.constant(0)


def sum_of(law: Law, n: int) -> Law:
    if isinstance(law, Table):
        return sums.sum_of(law, n)
    return endless.sum_of(law, n) if n else table.constant(0)


def mixture(parts: Sequence[tuple[int, Law]]) -> Law:
    tables = [(weight, law) for weight, law in parts if isinstance(law, Table)]
    return sums.mixture(tables) if len(tables) == len(parts) else endless.mixture(parts)


def product(a: Law, b: Law, divide: bool = False) -> Law:
    if divide and b.probability(0):
        raise InputError("the divisor can be 0; rule that out, for example with max(1, ...)")
    if isinstance(a, Table) and isinstance(b, Table):
        prices.pay(prices.product(a.shape, b.shape, divide))
        return sums.combine(a, b, OPERATIONS["/" if divide else "*"])
    if divide:
        from exactdelina.dice.endless.reshaping import quotient  # on demand, for start-up

        divisors = budget.each(list(finite(b, "dividing by exploding dice").pairs()), "Computing")
        return mixture([(weight, quotient(a, divisor)) for divisor, weight in divisors])
    if isinstance(a, Table):
        a, b = b, a
    multipliers = finite(b, "the product of two exploding rolls")
    endless.allow_multiples(a, multipliers)
    return mixture(
        [(w, a.affine(x, 0) if x else table.constant(0)) for x, w in multipliers.pairs()]
    )


def absolute(law: Law) -> Law:
    if isinstance(law, Table):
        return law.mapped(abs)
    from exactdelina.dice.endless import reshaping  # on demand, for start-up

    return reshaping.absolute(law)


def chance(a: Law, relation: str, b: Law) -> Fraction:
    """P(a relation b), for independent rolls."""
    leads_by: Callable[[int], Fraction]
    if isinstance(a, Table) and isinstance(b, Table):
        leads_by = partial(sums.exceeds, a, b)
    else:
        leads_by = total([a, b.affine(-1, 0)]).at_least
    if relation in ("=", "!="):
        same = difference(leads_by(0), leads_by(1))
        return same if relation == "=" else 1 - same
    ahead = leads_by(1 if relation in (">", "<=") else 0)
    return ahead if relation in (">", ">=") else 1 - ahead


def selected(groups: Groups, which: Keep | None, success: Count | None) -> Law:
    size = sum(count for _, count in groups)
    if not which:
        return keep(groups, size, True, success)
    return keep(groups, which.kept(size), which.keeps_highest(), success, which.also)


def keep(groups: Groups, k: int, highest: bool, success: Count | None = None, skip: int = 0) -> Law:
    """The total or the count of the k highest or lowest, after the first `skip` of those."""
    if not k:
        return table.constant(0)
    size, present, tables = 0, [], []
    for law, count in groups:
        if count:
            size += count
            # Only the side of a target matters, and that makes any die finite.
            present.append((die := _around(law, success) if success else law, count))
            if isinstance(die, Table):
                tables.append((die, count))
    if k == size:
        parts = [(scored(die, success), count) for die, count in tables] if success else present
        return total([sum_of(law, count) for law, count in parts])
    if len(tables) == len(present):
        return pools.keep(tables, k, highest, success.score if success else None, skip)
    return endless_pools.keep(present, k, highest, skip)


def scored(die: Table, success: Count | None) -> Table:
    """With no count, the die itself."""
    return _around(die, success).mapped(success.score) if success else die


def _around(law: Law, count: Count) -> Table:
    """Each outcome moves up to a target or a neighbour of one, or else down to the last."""
    ends = sorted({x.target + step for x in count if x for step in (-1, 0, 1)})
    up_to: Any = law.weight_up_to if isinstance(law, Table) else law.at_most
    running = [0, *map(up_to, ends[:-1]), law.total if isinstance(law, Table) else 1]
    weights: Any = {end: y - x for end, (x, y) in zip(ends, pairwise(running), strict=True)}
    return table.of_weights(weights) if isinstance(law, Table) else table.of_chances(weights)

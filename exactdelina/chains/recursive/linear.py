"""Solving x = A·x + b for a sparse A ≥ 0, in fractions or in floats of any length.

Only sums, products and reciprocals of positive numbers are taken, and each pivot is −(a − 1). So
when every operation rounds down, or every one up, and b ≥ 0, the result is a bound on that side.
"""

from collections.abc import Sequence
from math import inf
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.chains.elimination import Matrix, eliminated, ordering
from exactdelina.chains.graph import Block

_ONE = mpq(1)


def order_for(rows: Sequence[dict[int, Any]]) -> list[int]:
    shape = [{j: 1 for j in row if j != i} for i, row in enumerate(rows)]
    return ordering(Block(shape, [], [])) or []


class Factored:
    """This is the LU factorisation of I − A.

    It uses up `rows`, and stops at a pivot that is not positive. In exact arithmetic, all pivots
    are positive if and only if A's spectral radius is below 1. For an irreducible A, that radius is
    1 if and only if the last is the first to be 0.
    """

    def __init__(self, rows: Matrix, order: Sequence[int], most_bits: float = inf) -> None:
        steps = list(eliminated(rows, order, _pivot, most_bits))
        self._steps, self.is_regular = steps, not steps or steps[-1].pivot > 0
        self.is_critical = len(steps) == len(order) > 0 and steps[-1].pivot == 0

    def solve(self, given: Sequence[Any]) -> list[Any]:
        x = list(given)
        for node, *_, shares in self._steps:
            if own := x[node]:
                for i, share in shares:
                    x[i] += share * own
        for node, _, inverse, row, _ in reversed(self._steps):
            x[node] = sum([weight * x[j] for j, weight in row.items()], x[node]) * inverse
        return x


def _pivot(row: dict[int, Any], loop: Any) -> Any:
    """Give 1 − a for a self-loop of a.

    Rounding a − 1 one way rounds the pivot the other way, as a divisor must be.
    """
    return _ONE if loop is None else -(loop - 1)

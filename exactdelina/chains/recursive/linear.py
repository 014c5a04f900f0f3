"""Solving x = A·x + b for a sparse A ≥ 0, in fractions or in floats of any length.

Only sums, products and reciprocals of positive numbers are taken, and each pivot is −(a − 1). So
when every operation rounds down, or every one up, and b ≥ 0, the result is a bound on that side.
"""

from collections.abc import Sequence
from math import inf
from typing import Any

from exactdelina.chains.elimination import ordering
from exactdelina.chains.graph import Block, sources_of
from exactdelina.chains.scale import TooLongError

Matrix = list[dict[int, Any]]


def order_for(rows: Sequence[dict[int, Any]]) -> list[int]:
    shape = [{j: 1 for j in row if j != i} for i, row in enumerate(rows)]
    return ordering(Block(shape, [], [])) or []


class Factored:
    """It uses up `rows`, and stops at a pivot that is not positive.

    In exact arithmetic, all pivots are positive if and only if A's spectral radius is below 1.
    For an irreducible A, that radius is 1 if and only if the last is the first to be 0.
    """

    def __init__(self, rows: Matrix, order: Sequence[int], most_bits: float = inf) -> None:
        self.is_regular = self.is_critical = False
        self._steps: list[tuple[int, Any, dict[int, Any], list[tuple[int, Any]]]] = []
        before = sources_of(rows)
        for node in order:
            row = rows[node]
            pivot = -(row.pop(node) - 1) if node in row else None
            if pivot is not None and not pivot > 0:
                self.is_critical = pivot == 0 and node == order[-1]
                return
            if most_bits < inf and pivot is not None and pivot.denominator.bit_length() > most_bits:
                raise TooLongError
            inverse = 1 if pivot is None else 1 / pivot
            shares = [(i, rows[i].pop(node) * inverse) for i in before[node] if i != node]
            for i, share in shares:
                changed = rows[i]
                for j, weight in row.items():
                    if j in changed:
                        changed[j] += share * weight
                    else:
                        changed[j] = share * weight
                        before[j].add(i)
            for j in row:
                before[j].remove(node)
            self._steps.append((node, inverse, row, shares))
        self.is_regular = True

    def solve(self, given: Sequence[Any]) -> list[Any]:
        x = list(given)
        for node, _, _, shares in self._steps:
            if own := x[node]:
                for i, share in shares:
                    x[i] += share * own
        for node, inverse, row, _ in reversed(self._steps):
            x[node] = sum([weight * x[j] for j, weight in row.items()], x[node]) * inverse
        return x

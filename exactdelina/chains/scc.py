"""A strongly connected component (SCC) with cycles, and the choice of a method for it."""

from collections.abc import Callable, Collection, Sequence
from typing import Protocol, TypeVar

from exactdelina.chains import graph
from exactdelina.chains.elimination import Elimination, ordering
from exactdelina.chains.graph import Block

_Answer = TypeVar("_Answer")
_SMALL = 1000  # edges, with which elimination is over before NumPy has been imported
_NARROW = 10  # nodes in a typical level
_CHEAP_WIDTH = 100  # up to which no shape is worth a second look
_FILL_OF_A_NODE = 6  # a hub makes the levels wide, and still leaves elimination this cheap
_WIDEST = 4000  # nodes in a level whose square of doubles is still worth inverting


class Method(Protocol):
    def exact(
        self, source: Sequence[int], wanted: Collection[int], most_bits: float
    ) -> tuple[list[int], int]: ...
    def approximate(self, source: Sequence[int]) -> list[int]: ...


class Scc:
    def __init__(self, nodes: Sequence[int], block: Block, small: int = 0) -> None:
        self.nodes, self.block, self._small = nodes, block, max(small, _SMALL)
        self._method: Method | None = None

    def exact(
        self, source: Sequence[int], wanted: Collection[int], most_bits: float
    ) -> tuple[list[int], int]:
        """Give y and q with y·A = q·source. Entries of y that are not `wanted` may be left 0."""
        return self._solved(lambda method: method.exact(source, wanted, most_bits))

    def approximate(self, source: Sequence[int]) -> tuple[list[int], list[int]]:
        """Give integers y, and the exact residual source − y·A."""
        y = self._solved(lambda method: method.approximate(source))
        residual = [b - x * pivot for b, x, pivot in zip(source, y, self.block.pivots, strict=True)]
        for x, row in zip(y, self.block.rows, strict=True):
            for target, weight in row.items():
                residual[target] += x * weight
        return y, residual

    def longest_stay(self, totals: Sequence[int]) -> int:
        """Bound the mean number of steps that are taken in the SCC, from any node.

        Let T[i] be that mean from node i, and S = ΣT. A source of u on every node makes u·S
        visits. The y found is exact for that source less the residual r, so its visits are
        V = Σ(u − r[i])·T[i]. Where every |r[i]| ≤ u/2, S ≤ 2V/u.
        """
        totals = [totals[node] for node in self.nodes]
        unit = sum(totals) << 16
        while True:
            y, residual = self.approximate([unit] * len(totals))
            if 2 * max(map(abs, residual)) <= unit:
                return 2 * sum(x * total for x, total in zip(y, totals, strict=True)) // unit + 1
            unit *= unit

    def _solved(self, ask: Callable[[Method], _Answer]) -> _Answer:
        if not isinstance(self._method, Elimination) and (self._method or not self._is_narrow()):
            from exactdelina.chains.refinement import (  # it needs NumPy
                IllConditionedError,
                IterativeRefinement,
            )

            try:
                self._method = self._method or IterativeRefinement(self.block, self._levels)
                return ask(self._method)
            except IllConditionedError:
                self._method = None
        self._method = self._method or Elimination(self.block, ordering(self.block) or [])
        return ask(self._method)

    def _is_narrow(self) -> bool:
        rows = self.block.rows
        if sum(map(len, rows)) <= self._small:
            return True
        self._levels = graph.levels(rows)
        widths = list(map(len, self._levels))
        if sum(width * width for width in widths) <= _NARROW * len(rows) or max(widths) > _WIDEST:
            return True
        if max(widths) <= _CHEAP_WIDTH:
            return False
        if order := ordering(self.block, _FILL_OF_A_NODE * len(rows)):
            self._method = Elimination(self.block, order)
        return order is not None

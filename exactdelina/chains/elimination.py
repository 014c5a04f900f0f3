"""State elimination, in any kind of number: fractions, or floats of any length.

Removing node k sends what went into it straight on: rows[i][j] += rows[i][k]·rows[k][j]/pivot.
For a chain, each pivot is taken afresh as the sum of what leaves its node, so nothing is ever
subtracted (Grassmann, Taksar and Heyman, 1985). In floats, the accuracy is thus free of the
conditioning.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from heapq import heapify, heappop, heappush
from math import inf
from typing import Any, NamedTuple

from exactdelina.bignum import mpfr, mpq, mpz, rounding
from exactdelina.chains.graph import Block, sources_of
from exactdelina.chains.scale import Scale, TooLongError

_SPARE_BITS = 64
Matrix = list[dict[int, Any]]


class Removed(NamedTuple):
    """It holds a node's row as that was on its removal.

    `sources` has rows[i][node]/pivot for each i.
    """

    node: int
    pivot: Any
    inverse: Any  # of the pivot, as long floats multiply much faster than they divide
    row: dict[int, Any]
    sources: list[tuple[int, Any]]


def eliminated(
    rows: Matrix,
    order: Sequence[int],
    pivot_of: Callable[[dict[int, Any], Any], Any],
    most_bits: float = inf,
) -> Iterator[Removed]:
    """Remove the nodes in order, and stop after one whose pivot is not positive. It uses up `rows`.

    `pivot_of` gets a node's row without its self-loop, and that loop's entry or None. A row may
    lead to nodes that are not in the order.
    """
    before = sources_of(rows)
    for node in order:
        row = rows[node]
        pivot = pivot_of(row, row.pop(node, None))
        if not pivot > 0:
            yield Removed(node, pivot, None, row, [])
            return
        if most_bits < inf and pivot.denominator.bit_length() > most_bits:
            raise TooLongError
        inverse = 1 / pivot
        sources = [(i, rows[i].pop(node) * inverse) for i in before[node] if i != node]
        for i, share in sources:
            changed = rows[i]
            for j, weight in row.items():
                if j in changed:
                    changed[j] += share * weight
                else:
                    changed[j] = share * weight
                    before[j].add(i)
        for j in row:
            before[j].remove(node)
        yield Removed(node, pivot, inverse, row, sources)


def ordering(block: Block, most_work: float = inf) -> list[int] | None:
    """Order the nodes for elimination, or give None if that would take more than `most_work`.

    The cheapest goes first, by the entries that its removal touches times the length of their
    numbers. That length is taken to be the number of nodes absorbed, so a path folds in halves and
    not from one end. None means that more than `most_work` entries would be touched.
    """
    after = [set(row) for row in block.rows]
    before = sources_of(block.rows)
    absorbed = [1.0] * len(after)
    heap = [(float(len(before[i]) * len(row)), i) for i, row in enumerate(after)]
    heapify(heap)
    order, work = [], 0
    while heap:
        listed, node = heappop(heap)
        sources, targets = before[node], after[node]
        fill = len(sources) * len(targets)
        if fill * absorbed[node] > listed:
            heappush(heap, (fill * absorbed[node], node))
            continue
        order.append(node)
        if (work := work + fill) > most_work:
            return None
        for source in sources:
            absorbed[source] += absorbed[node] / len(sources)
            after[source] |= targets
            after[source] -= {node, source}
        for target in targets:
            before[target] |= sources
            before[target] -= {node, target}
    return order


class Elimination:
    def __init__(self, block: Block, order: Sequence[int]) -> None:
        self._block, self._order = block, order
        self._exact: list[Removed] = []
        self._rounded: list[Removed] = []
        self._precision = 0

    def exact(
        self, source: Sequence[int], wanted: Collection[int], most_bits: float
    ) -> tuple[list[int], int]:
        """Give y and q with y·A = q·source. Entries of y that are not `wanted` may be left 0."""
        self._exact = self._exact or self._factored(mpq, most_bits)
        own, needed = _forward(self._exact, source), set(wanted)
        for removed in self._exact:
            if removed.node in needed:
                needed.update(i for i, _ in removed.sources)
        # Over a common denominator, no gcd has two long operands.
        scale, known = Scale(most_bits), dict[int, int]()
        for node, *_, sources in reversed(self._exact):
            if node in needed:
                value = sum((known[i] * share for i, share in sources), own[node] * scale.value)
                if value.denominator != 1:
                    factor = scale.grow(value.denominator)
                    known = {i: y * factor for i, y in known.items()}
                    value *= factor
                known[node] = value.numerator
        return [known.get(i, 0) for i in range(len(source))], scale.value

    def approximate(self, source: Sequence[int]) -> list[int]:
        """Give integers y with y·A near `source`. The caller finds out how near."""
        needed = max(map(abs, source)).bit_length() + _SPARE_BITS
        while True:
            precision = max(self._precision, needed + _SPARE_BITS)
            with rounding(precision):
                if precision > self._precision:
                    self._rounded, self._precision = self._factored(mpfr, inf), precision
                values = _forward(self._rounded, source)
                for node, *_, sources in reversed(self._rounded):
                    values[node] = sum((values[i] * share for i, share in sources), values[node])
                whole = list(map(mpz, values))
            # Where chance is held long, the visits have more bits than the source.
            flows = (abs(y) * pivot for y, pivot in zip(whole, self._block.pivots, strict=True))
            needed = max(flows).bit_length() + _SPARE_BITS // 2
            if needed <= precision:
                return whole

    def _factored(self, number: Callable[[int], Any], most_bits: float) -> list[Removed]:
        block, outside = self._block, len(self._block.rows)
        rows = [{j: number(w) for j, w in row.items()} for row in block.rows]
        for row, leak in zip(rows, block.leaks, strict=True):
            row |= {outside: number(leak)} if leak else {}
        return list(
            eliminated([*rows, {}], self._order, lambda row, _: sum(row.values()), most_bits)
        )


def _forward(steps: Sequence[Removed], source: Sequence[int]) -> list[Any]:
    """Give for each node the part of y that reaches it through the nodes removed before it."""
    values: list[Any] = [*source, 0]  # the last is for the outside
    for node, _, inverse, row, _ in steps:
        if values[node]:
            values[node] = share = values[node] * inverse
            for target, weight in row.items():
                values[target] += share * weight
    return values[:-1]

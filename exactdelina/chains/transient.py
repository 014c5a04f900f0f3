"""The chance of reaching each sink with each total, where no edge lowers the total.

Cut every edge that pays, and let it lead to a sink of its own. One flow through that chain then
moves all the chance that has a total of t, until it is absorbed or is paid. What is paid c enters
again with the total t + c. So the totals are solved in rising order, each once, with one matrix.

Each rounded flow is the exact flow of a slightly different source, and all that follows it passes
each unit on at most once. So the errors of the flows so far add up to a bound for all results.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from heapq import heappop, heappush
from math import gcd, inf
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.chains.flow import Solver
from exactdelina.chains.graph import Chain

Amounts = Mapping[int, Sequence[int]]


class Layers:
    """This is a chain that has been cut at its paying edges.

    Totals are counted in `unit`s, which divide every amount.
    """

    def __init__(self, whole: Solver, amounts: Amounts) -> None:
        self._whole, self._amounts = whole, amounts
        self.unit = gcd(*(amount for row in amounts.values() for amount in row)) or 1
        self._reached: tuple[int, dict[int, int]] = -1, {}

    @cached_property
    def cut(self) -> tuple[Solver, dict[int, tuple[int, int]]]:
        """Give the cut chain, and for each new sink its edge's target and amount."""
        targets, weights = map(list, self._whole.chain)
        sinks: dict[tuple[int, int], int] = {}
        for node, row in self._amounts.items():
            targets[node] = [
                sinks.setdefault((target, amount // self.unit), len(targets) + len(sinks))
                if amount
                else target
                for target, amount in zip(targets[node], row, strict=True)
            ]
        chain = Chain([*targets, *[()] * len(sinks)], [*weights, *[()] * len(sinks)])
        return Solver(chain, range(len(targets))), {sink: edge for edge, sink in sinks.items()}

    def possible_totals(self, cap: int) -> tuple[int, dict[int, int]]:
        """Give a top of at least `cap` units, and for each sink the totals that can reach it.

        They are the bits of an integer, in which the bit after the top stands for all beyond it.
        """
        if cap > self._reached[0]:
            self._reached = (top := max(cap, 2 * self._reached[0])), self._spread(top)
        return self._reached

    def _spread(self, top: int) -> dict[int, int]:
        targets, beyond = self._whole.chain.targets, 2 << top
        reached = defaultdict(int, {0: 1})

        def passed_on(bits: int, amount: int) -> int:
            bits <<= min(amount // self.unit, top + 1)
            return bits if bits < beyond else bits & (beyond - 1) | beyond

        for part in self._whole.components:
            waiting = dict.fromkeys(part if isinstance(part, list) else [part])
            members = set(waiting)
            while waiting:
                del waiting[node := next(iter(waiting))]
                amounts = self._amounts.get(node) or [0] * len(targets[node])
                edges = dict.fromkeys(zip(targets[node], amounts, strict=True))
                for amount in (x for target, x in edges if target == node and x):
                    while amount <= 2 * (top + 1) * self.unit:  # any number of turns of a self-loop
                        reached[node] |= passed_on(reached[node], amount)
                        amount *= 2
                for target, amount in edges:
                    if (bits := reached[target] | passed_on(reached[node], amount)) != reached[
                        target
                    ]:
                        reached[target] = bits
                        waiting |= {target: None} if target in members else {}
            for node in members:
                if targets[node]:
                    del reached[node]
        return dict(reached)


class Transient:
    """The analysis goes as far as it is asked.

    It is exact if `bits` is None, and else in units of 2^−bits.
    """

    def __init__(self, layers: Layers, bits: int | None) -> None:
        self._solver, self._edges = layers.cut
        self.bits, self._scale, self.error = bits, 1 << (bits or 0), 0
        # For each total that is still to come: amounts for some nodes, with the scale of each lot.
        self._waiting: dict[int, list[tuple[int, dict[int, int]]]] = {
            0: [(self._scale, {0: self._scale})]
        }
        self._totals = [0]  # those, as a heap
        # For each sink: the totals with which it has been reached, and the chance up to each.
        self._arrivals = defaultdict[int, tuple[list[int], list[Any]]](lambda: ([], [0]))

    def extend(self, cap: int, most_bits: float = inf) -> None:
        """Solve all totals up to `cap`, or raise `TooLongError` before some total is begun."""
        while self._totals and (total := self._totals[0]) <= cap:
            room = most_bits - self._scale.bit_length()
            flow = self._solver.flow(self._source(total), self.bits is None, most_bits=room)
            del self._waiting[heappop(self._totals)]
            self._scale, self.error = self._scale * flow.scale, self.error + flow.error
            lots, edge_of = defaultdict[int, dict[int, int]](dict), self._edges.get
            for sink, chance in flow.arrived.items():
                if edge := edge_of(sink):
                    lots[edge[1]][edge[0]] = chance
                else:
                    totals, sums = self._arrivals[sink]
                    totals.append(total)
                    sums.append(
                        sums[-1] + (mpq(chance, self._scale) if self.bits is None else chance)
                    )
            for amount, lot in lots.items():
                if total + amount not in self._waiting:
                    heappush(self._totals, total + amount)
                self._waiting.setdefault(total + amount, []).append((self._scale, lot))

    def _source(self, total: int) -> dict[int, int]:
        (scale, last), *others = reversed(self._waiting[total])
        if not others and scale == self._scale:
            return last
        source = defaultdict[int, int](int)
        for scale, lot in self._waiting[total]:
            factor = self._scale // scale
            for node, chance in lot.items():
                source[node] += chance * factor
        return source

    def up_to(self, sink: int, total: int) -> mpq:
        """Give the chance of reaching the sink with at most that total, which must be solved."""
        totals, sums = self._arrivals[sink]
        return mpq(sums[bisect_right(totals, total)], 1 << (self.bits or 0))

"""Pouring chance into a chain, component by component, and seeing where it settles.

A flow is exact, or in whole units. In the second case, what is rounded away at a node, or left
as a residual, is simply not passed on. The result is then the exact flow of a slightly different
source. Every unit of a source settles somewhere once, so the sizes of those differences add up
to a bound on the total error of all arrivals, however ill-conditioned the chain is.
"""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import NamedTuple

from exactdelina.bignum import gcd, mpz
from exactdelina.chains import graph
from exactdelina.chains.graph import Chain
from exactdelina.chains.rounds import Rounds
from exactdelina.chains.scale import Scale
from exactdelina.chains.scc import Scc

NEVER = -1  # stands for every component that has no way out
_GMP_BITS = 600  # Python's own integers are quicker below this length


class Flow(NamedTuple):
    """A flow has what `arrived` at each sink, and the visits for each unit of a kept node's weight.

    Both are `scale` times too large. `error` bounds the sum of the errors of `arrived`.
    """

    arrived: dict[int, int]
    visits: dict[int, int]
    scale: int
    error: int


class Solver:
    """A solver finds flows through one chain, SCC by SCC.

    `parts` are in topological order. A list among them holds nodes that are on no cycle. `bottom`
    has the nodes of the bottom components that are not sinks.
    """

    def __init__(self, chain: Chain, starts: Sequence[int] = (0,), small: int = 0) -> None:
        """Only the nodes that can be reached from the `starts` are solved.

        An SCC of up to `small` edges is solved by elimination, whatever its shape.
        """
        self._small = small
        self.chain, all_targets = chain, chain.targets
        self.parts: list[list[int] | Rounds | Scc] = [acyclic := list[int]()]
        self.sinks: list[int] = []
        self.bottom: list[int] = []
        self.components = graph.components([*all_targets, starts], len(all_targets))[1:]
        self._totals = list(map(sum, chain.weights))
        self._pivots = list(self._totals)  # each node's weight, with any self-loop folded away
        for found in self.components:
            if isinstance(found, list):
                if part := self._cyclic(found):
                    self.parts += part, (acyclic := [])
            elif not (targets := all_targets[found]):
                self.sinks.append(found)
            elif found in targets and not self._fold_self_loop(found):
                self.bottom.append(found)
            else:
                acyclic.append(found)

    def _fold_self_loop(self, node: int) -> int:
        edges = zip(self.chain.targets[node], self.chain.weights[node], strict=True)
        self._pivots[node] = sum(weight for target, weight in edges if target != node)
        return self._pivots[node]

    def _cyclic(self, nodes: list[int]) -> Rounds | Scc | None:
        """Give the method for a component with cycles, or None if it has no way out."""
        targets, inside = self.chain.targets, set(nodes)
        if all(inside.issuperset(targets[node]) for node in nodes):
            self.bottom += nodes
            return None
        if not (order := graph.order_from_hub(targets, nodes)):
            return Scc(nodes, graph.block(self.chain, nodes), self._small)
        for node in nodes:
            if node in targets[node]:
                self._fold_self_loop(node)
        return Rounds(self.chain, order, self._pivots)

    @cached_property
    def rounding_bits(self) -> int:
        """Give about the length of a flow's `error`."""
        return sum(self._totals).bit_length() + 8

    @cached_property
    def longest_stay(self) -> int:
        """Bound the mean steps to a sink or a bottom component, from any node.

        No component is entered twice, so the bounds for all of them add up.
        """
        totals, pivots, steps = self._totals, self._pivots, 0
        for part in self.parts:
            if isinstance(part, list):
                steps += sum(-(-totals[node] // pivots[node]) for node in part)
            else:
                steps += part.longest_stay(totals)
        return steps

    def flow(
        self,
        source: Mapping[int, int],
        exact: bool,
        keep: Container[int] = (),
        most_bits: float = inf,
    ) -> Flow:
        """Pour in a source, which may be negative, and note the visits to the nodes in `keep`.

        An exact flow whose scale would pass `most_bits` raises `TooLongError`.
        """
        pouring = _Pouring(self.chain, self._pivots, source, exact, keep, most_bits)
        for part in self.parts:
            if isinstance(part, list):
                pouring.sweep(part)
            elif isinstance(part, Rounds):
                pouring.go_round(part)
            else:
                pouring.solve(part)
        return pouring.settled(self.bottom)


class _Pouring:
    """This is a flow under way.

    `pending` has what has reached each node, and has not been passed on.
    """

    def __init__(
        self,
        chain: Chain,
        pivots: Sequence[int],
        source: Mapping[int, int],
        exact: bool,
        keep: Container[int],
        most_bits: float,
    ) -> None:
        self.chain, self.pivots, self.is_exact, self.keep = chain, pivots, exact, keep
        is_short = not exact and max(source.values(), default=0).bit_length() < _GMP_BITS
        self.pending = defaultdict(
            int, source if is_short else {k: mpz(x) for k, x in source.items()}
        )
        self.scale, self.error = Scale(most_bits), 0
        self.visits: dict[int, int] = {}
        self.eras: list[
            tuple[int, int]
        ] = []  # how many visits came before each growth of the scale

    def grow(self, missing: int) -> int:
        factor, pending = self.scale.grow(missing), self.pending
        for node in pending:
            pending[node] *= factor
        self.eras.append((len(self.visits), factor))
        return factor

    def sweep(self, nodes: Sequence[int]) -> None:
        """Pass on what is at each node in turn. This loop runs for every state."""
        (all_targets, all_weights), pivots, keep = self.chain, self.pivots, self.keep
        pending, exact, visits, error = self.pending, self.is_exact, self.visits, 0
        for node in nodes:
            if node in pending:
                y, rest = divmod(pending[node], pivots[node])
                if rest and exact:
                    self.grow(pivots[node] // gcd(rest, pivots[node]))
                    y = pending[node] // pivots[node]
                else:
                    error += rest
                if y:
                    if node in keep:
                        visits[node] = y
                    for target, weight in zip(all_targets[node], all_weights[node]):  # noqa: B905
                        pending[target] += y * weight
                del pending[node]  # with what its self-loop has brought back
        self.error += error

    def go_round(self, part: Rounds) -> None:
        pending, hub = self.pending, part.nodes[0]
        if not (source := {node: pending[node] for node in part.nodes if node in pending}):
            return
        if self.is_exact:
            total, common = part.exact(source, self.scale.most_bits).as_integer_ratio()
            pending[hub] = total * (self.grow(common) // common) if common != 1 else total
        else:
            pending[hub] = total = part.approximate(source)
        self.sweep(part.nodes)
        back = pending.pop(hub, 0)
        if not self.is_exact:
            self.error += abs(source.get(hub, 0) + back - total)

    def solve(self, part: Scc) -> None:
        pending, keep, (all_targets, all_weights) = self.pending, self.keep, self.chain
        given, leaks = [pending.pop(node, 0) for node in part.nodes], part.block.leaks
        if not any(given):
            return
        if self.is_exact:
            wanted = [i for i, node in enumerate(part.nodes) if leaks[i] or node in keep]
            solved, common = part.exact(given, wanted, self.scale.most_bits)
            if common != 1 and (spare := self.grow(common) // common) != 1:
                solved = [y * spare for y in solved]
        else:
            solved, residual = part.approximate(given)
            self.error += sum(map(abs, residual))
        inside = set(part.nodes)
        for node, y, leak in zip(part.nodes, solved, leaks, strict=True):
            if node in keep:
                self.visits[node] = y
            if leak:
                for target, weight in zip(all_targets[node], all_weights[node], strict=True):
                    if target not in inside:
                        pending[target] += y * weight

    def settled(self, bottom: Sequence[int]) -> Flow:
        """Give the result, with the visits of each era brought to the last scale."""
        visits, arrived = self.visits, dict(self.pending)
        kept, owed = list(visits), 1
        for (end, factor), (start, _) in pairwise([*reversed(self.eras), (0, 1)]):
            owed *= factor
            for node in kept[start:end]:
                visits[node] *= owed
        if bottom:
            arrived[NEVER] = sum(arrived.pop(node, 0) for node in bottom)
        return Flow(arrived, visits, self.scale.value, self.error)

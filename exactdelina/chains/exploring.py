"""Building a chain from a rule, as far as it goes or as far as is needed.

A state that has been reached but not yet expanded is open. The open states are the frontier, and
are sinks of the chain so far. Whatever is still to come must pass through them.
"""

from collections import deque
from collections.abc import Callable, Hashable, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import Any, Protocol

from exactdelina.chains.flow import Solver
from exactdelina.chains.graph import Chain

# Each next state with its edge's label, and their weights. An edge may repeat.
Row = tuple[Sequence[tuple[Any, Any]], Sequence[int]]
_WORK_OF_A_STATE = 4  # in edges
_STRIDE = 200  # work between two looks at whether to stop
_BITS_OF_AN_EDGE = 256
_NEARLY_ALL = 99  # in 100


class Model(Protocol):
    @property
    def extra_work(self) -> int:
        """Its work so far that the number of edges does not show."""

    def row(self, state: Any) -> Row: ...


class Explorer:
    """States of the type `final` are endings. A label is false for an edge that has none."""

    def __init__(self, model: Model, start: Hashable, final: type) -> None:
        self.model, self.final = model, final
        self.states: list[Any] = [start]
        self.targets: list[tuple[int, ...]] = [()]
        self.weights: list[tuple[int, ...]] = [()]
        self.labels: dict[int, tuple[Any, ...]] = {}
        self.absorbing = [0] if type(start) is final else []
        self._open = deque([] if self.absorbing else [0])
        self.work, self.stride = 0, _STRIDE
        self._expanded: list[int] = []
        self._index = {start: 0}
        self._shared: dict[tuple[Any, ...], tuple[Any, ...]] = {}  # most rows have a twin
        self._solver: Solver | None = None

    @property
    def is_closed(self) -> bool:
        return len(self._expanded) + len(self.absorbing) == len(self.states)

    def node_of(self, state: Hashable) -> int:
        return self._index[state]

    def frontier(self) -> list[int]:
        return [node for node in self._open if not self.targets[node]]

    @property
    def solver(self) -> Solver:
        """For the chain so far."""
        self._solver = self._solver or Solver(Chain(self.targets, self.weights))
        return self._solver

    def forget_solver(self) -> None:
        self._solver = None

    def grow(self, work: float, must_stop: Callable[[], bool]) -> None:
        """Breadth first, until nothing is open or about that much more work has been done."""
        self._while(work, must_stop, lambda: self.expand(self._open.popleft()), self._open)

    def grow_likeliest(
        self, work: float, must_stop: Callable[[], bool], arrived: Mapping[int, int], unit: int
    ) -> None:
        """The same, guided by the chance that has `arrived` at each open state, out of `unit`."""
        self._open = deque(self.frontier())
        masses = [max(arrived.get(node, 0), 0) for node in self._open]
        if sum(masses) * 100 > _NEARLY_ALL * unit:  # all of them will be needed
            return self.grow(work, must_stop)
        top = int(max(masses, default=0)) or 1
        shares = {node: int(mass) / top for node, mass in zip(self._open, masses, strict=True)}
        heap = [(-share, node) for node, share in shares.items()]
        heapify(heap)

        def step() -> None:
            while (node := heappop(heap)[1]) not in shares:
                pass
            self._open.clear()
            self.expand(node)
            share, total = shares.pop(node), sum(self.weights[node])
            shares.update(dict.fromkeys(self._open, 0.0))
            for target, weight in zip(self.targets[node], self.weights[node], strict=True):
                if target in shares:
                    shares[target] += share * (int(weight) / int(total))
                    heappush(heap, (-shares[target], target))

        self._while(work, must_stop, step, shares)
        self._open = deque(shares)

    def _while(
        self, work: float, must_stop: Callable[[], bool], step: Callable[[], None], left: object
    ) -> None:
        goal = self.work + self.model.extra_work + work
        while left and self.work + self.model.extra_work < goal and not must_stop():
            next_look = self.work + self.stride
            while left and self.work < next_look:
                step()
            # Long numbers slow down all that is done with a state, so they count as more work.
            self.work += self.stride * (_longest(self.states[-1]) // _BITS_OF_AN_EDGE)

    def expand(self, node: int) -> None:
        """Give a node that is no ending its row, if it has none yet."""
        if self.targets[node]:
            return
        edges, weights = self.model.row(self.states[node])
        following, labels = zip(*edges, strict=True)
        targets: Any = tuple(map(self._index.get, following))
        if None in targets:
            pairs = zip(targets, following, strict=True)
            targets = tuple([self._number(state) if n is None else n for n, state in pairs])
        if len(set(targets)) < len(targets):
            merged: dict[tuple[int, Any], int] = {}
            for edge, weight in zip(zip(targets, labels, strict=True), weights, strict=True):
                merged[edge] = merged.get(edge, 0) + weight
            (targets, labels), weights = zip(*merged, strict=True), list(merged.values())
        if type(weights) is not tuple:  # a rule's own tuples are shared already
            weights = self._shared.setdefault(weights := tuple(weights), weights)
        self.targets[node] = targets
        self.weights[node] = weights
        if any(labels):
            self.labels[node] = self._shared.setdefault(labels, labels)
        self._expanded.append(node)
        self.work += _WORK_OF_A_STATE + len(edges)
        self._solver = None

    def _number(self, state: Hashable) -> int:
        number = self._index.setdefault(state, len(self.states))
        if number == len(self.states):
            self.states.append(state)
            self.targets.append(())
            self.weights.append(())
            (self.absorbing if type(state) is self.final else self._open).append(number)
        return number

    def settled_early(self, share: int, most: int) -> int:
        """About −log₂ of the frontier's chance after 1/`share` of the work, up to `most`."""
        targets: list[tuple[int, ...]] = [()] * len(self.states)
        for node in self._expanded[: len(self._expanded) // share]:
            targets[node] = self.targets[node]
        solver = Solver(Chain(targets, self.weights))
        flow = solver.flow({0: 1 << most + solver.rounding_bits}, exact=False)
        waiting = (node for node in solver.sinks if type(self.states[node]) is not self.final)
        left = sum(flow.arrived.get(node, 0) for node in waiting) >> solver.rounding_bits
        return max(most - max(left, 0).bit_length(), 0)


def _longest(state: Any, depth: int = 4) -> int:
    """Give the bits of the longest integer near the top of a state."""
    if type(state) is int:
        return state.bit_length()
    parts = state[:20] if depth and isinstance(state, tuple) else ()
    return max((_longest(part, depth - 1) for part in parts), default=0)

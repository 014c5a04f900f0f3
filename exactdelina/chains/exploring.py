"""Building an explicit chain from a model, as far as it goes or as far as is needed.

A state that has been reached but not yet expanded is open. The open states are the frontier, and
are sinks of the chain so far. Whatever is still to come must pass through them.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import Any

from exactdelina.chains.flow import Solver
from exactdelina.chains.graph import Chain
from exactdelina.chains.model import Model, Rewards, RewardStructure

_WORK_OF_A_STATE = 4  # in edges
_STRIDE = 200  # work between two looks at whether to stop
_COSTLY = 50  # a model's extra work for each edge, beyond which the stride is shorter
_BITS_OF_AN_EDGE = 256
_NEARLY_ALL = 99  # in 100


class _Numbering(dict[Hashable, int]):
    """A state gets the next number when it is first looked up, and joins `states`."""

    __slots__ = ("states",)
    states: list[Any]

    def __missing__(self, state: Hashable) -> int:
        self[state] = number = len(self)
        self.states.append(state)
        return number


class Explorer:
    """An explorer turns a model into an explicit chain.

    The states are numbered as they are found. Node 0 is the start. `rewards` has the edges' rewards
    for the nodes where there are any, and `players` has the nodes at which someone chooses. Equal
    edges are merged, except at those.
    """

    def __init__(self, model: Model[int]) -> None:
        self.model, self._numbers = model, _Numbering({model.start: 0})
        self.states = self._numbers.states = [model.start]
        self.targets: list[tuple[int, ...]] = []
        self.weights: list[tuple[int, ...]] = []
        self.rewards: dict[int, tuple[Rewards, ...]] = {}
        self.players: dict[int, int] = {}
        self.absorbing: list[int] = []
        self.work, self.stride = 0, _STRIDE
        self._affordable = _STRIDE
        self._open = deque[int]()
        self._expanded: list[int] = []
        self._shared: dict[tuple[Any, ...], tuple[Any, ...]] = {}  # most rows have a twin
        self._solver: Solver | None = None
        self._admit_new()

    @property
    def is_closed(self) -> bool:
        return len(self._expanded) + len(self.absorbing) == len(self.states)

    @property
    def size(self) -> int:
        """Count the states that are not absorbing."""
        return len(self.states) - len(self.absorbing)

    def node_of(self, state: Hashable) -> int:
        """Give the number of a state that has been found."""
        assert state in self._numbers
        return self._numbers[state]

    def frontier(self) -> list[int]:
        return [node for node in dict.fromkeys(self._open) if not self.targets[node]]

    @property
    def solver(self) -> Solver:
        """Give the solver of the chain as far as it has been explored."""
        self._solver = self._solver or Solver(Chain(self.targets, self.weights))
        return self._solver

    def forget_solver(self) -> None:
        self._solver = None

    def structures(self) -> set[RewardStructure]:
        """Give the reward structures to which some edge adds."""
        rows = (row for row in self._shared if type(row[0]) is tuple)
        return {structure for row in rows for rewards in row for structure, _ in rewards}

    def amounts(self, structure: RewardStructure) -> dict[int, list[int]]:
        """Give what each edge adds to a reward structure, for the nodes where any adds to it."""
        rows = (row for row in self._shared if type(row[0]) is tuple)
        amounts = {row: [dict(rewards).get(structure, 0) for rewards in row] for row in rows}
        paying = {row: found for row, found in amounts.items() if any(found)}
        return {node: found for node, row in self.rewards.items() if (found := paying.get(row))}

    def grow(self, work: float, must_stop: Callable[[], bool]) -> None:
        """Explore breadth first, until nothing is open or about that much more work is done."""
        self._while(work, must_stop, self._oldest())

    def _oldest(self) -> Iterator[int]:
        waiting = self._open
        while waiting or (self._admit_new() and waiting):
            yield waiting.popleft()

    def grow_likeliest(
        self, work: float, must_stop: Callable[[], bool], arrived: Mapping[int, int], unit: int
    ) -> None:
        """Explore the likeliest states first, by the chance, out of `unit`, that has `arrived`."""
        self._open = deque(self.frontier())
        masses = [max(arrived.get(node, 0), 0) for node in self._open]
        if sum(masses) * 100 > _NEARLY_ALL * unit:  # all of them will be needed
            return self.grow(work, must_stop)
        top = int(max(masses, default=0)) or 1
        shares = {node: int(mass) / top for node, mass in zip(self._open, masses, strict=True)}
        self._while(work, must_stop, self._likeliest(shares))
        self._open = deque(self.frontier())

    def _likeliest(self, shares: dict[int, float]) -> Iterator[int]:
        """Give each node once the one before it has been expanded, and has passed its share on."""
        heapify(heap := [(-share, node) for node, share in shares.items()])
        known = len(self.states)
        while shares:
            if (node := heappop(heap)[1]) not in shares:
                continue
            yield node
            self._admit_new()
            new = range(known, known := len(self.states))
            shares.update(
                (x, 0.0) for x in new if type(self.states[x]) is not self.model.absorbing_type
            )
            share, total = shares.pop(node), sum(self.weights[node])
            for target, weight in zip(self.targets[node], self.weights[node], strict=True):
                if target in shares:
                    shares[target] += share * (int(weight) / int(total))
                    heappush(heap, (-shares[target], target))

    def _while(self, work: float, must_stop: Callable[[], bool], nodes: Iterator[int]) -> None:
        goal = self.work + self.model.extra_work + work
        while not self.is_closed and self.work + self.model.extra_work < goal and not must_stop():
            before, extra = self.work, self.model.extra_work
            self._expand(nodes, min(self.stride, self._affordable))
            # Where states are very costly, it looks more often whether to stop.
            done, extra = self.work - before, self.model.extra_work - extra
            self._affordable = 1 + _COSTLY * self.stride * done // (extra + 1)
            # Long numbers slow down all that is done with a state, so they count as more work.
            self.work += self.stride * (_longest(self.states[-1]) // _BITS_OF_AN_EDGE)

    def expand(self, node: int) -> None:
        """Give a node that is not absorbing its row, if it has none yet."""
        if not self.targets[node]:
            self._expand([node], 1)

    def _expand(self, nodes: Iterable[int], work: int) -> None:
        """Expand some nodes, until that much work is done. This loop runs for every state."""
        expand, number, states = self.model.expand, self._numbers.__getitem__, self.states
        all_targets, all_weights, shared = self.targets, self.weights, self._shared.setdefault
        done, node, self._solver = 0, 0, None
        try:
            for node in nodes:
                if all_targets[node]:
                    continue
                successors, weights, rewards, player = expand(states[node])
                targets = tuple(map(number, successors))
                done += _WORK_OF_A_STATE + (count := len(targets))
                if player is not None:
                    self.players[node] = player
                elif count > 1 and len({*targets}) < count:
                    targets, weights, rewards = _merged(targets, weights, rewards)
                if type(weights) is not tuple:  # a model's own tuples are shared already
                    weights = shared(weights := tuple(weights), weights)
                if rewards and any(rewards):
                    self.rewards[node] = shared(rewards := tuple(rewards), rewards)
                all_targets[node], all_weights[node] = targets, weights
                self._expanded.append(node)
                if done >= work:
                    break
        except BaseException:
            self._open.appendleft(node)  # it is still a part of the frontier
            raise
        finally:
            self.work += done
            self._admit_new()

    def _admit_new(self) -> bool:
        """Make room for the states that have been found since, and open them. Tell if any were."""
        states, first, final = self.states, len(self.targets), self.model.absorbing_type
        for node in range(first, len(states)):
            (self.absorbing if type(states[node]) is final else self._open).append(node)
        self.targets += (blank := [()] * (len(states) - first))
        self.weights += blank
        return bool(blank)

    def settled_early(self, share: int, most: int) -> int:
        """Give about −log₂ of the frontier's chance after 1/`share` of the work, up to `most`."""
        targets: list[tuple[int, ...]] = [()] * len(self.states)
        for node in self._expanded[: len(self._expanded) // share]:
            targets[node] = self.targets[node]
        solver, final = Solver(Chain(targets, self.weights)), self.model.absorbing_type
        flow = solver.flow({0: 1 << most + solver.rounding_bits}, exact=False)
        waiting = (node for node in solver.sinks if type(self.states[node]) is not final)
        left = sum(flow.arrived.get(node, 0) for node in waiting) >> solver.rounding_bits
        return max(most - max(left, 0).bit_length(), 0)


def _merged(
    targets: Sequence[int], weights: Sequence[int], rewards: Sequence[Rewards]
) -> tuple[tuple[int, ...], list[int], Sequence[Rewards]]:
    """Make one edge of those that have the same target and the same rewards."""
    is_alike = not rewards or rewards.count(rewards[0]) == len(rewards)
    merged: dict[Any, int] = {}
    for edge, weight in zip(targets if is_alike else zip(targets, rewards), weights):  # noqa: B905
        merged[edge] = merged[edge] + weight if edge in merged else weight
    if is_alike:
        return tuple(merged), [*merged.values()], rewards[: len(merged)]
    targets, rewards = zip(*merged, strict=True)
    return targets, [*merged.values()], rewards


def _longest(state: Any, depth: int = 4) -> int:
    """Give the bits of the longest integer near the top of a state."""
    if type(state) is int:
        return state.bit_length()
    parts = state[:20] if depth and isinstance(state, tuple) else ()
    return max((_longest(part, depth - 1) for part in parts), default=0)

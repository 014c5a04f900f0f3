"""`Procedures`: finite chains in which a node may call one of them, and go on by how it ended.

These are the recursive Markov chains of Etessami and Yannakakis (2009).
"""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol

from exactdelina.chains import graph
from exactdelina.chains.model import Row, edges_of

ROOT = 0  # the first procedure, and its start


class Calls(NamedTuple):
    """The state calls the procedure that starts in the state `start`."""

    start: Hashable


class RecursiveModel(Protocol):
    def expand(self, procedure: Any, state: Any) -> Row[int] | Calls | None:
        """Give a state's row or its call, or None for an exit of the procedure."""

    def after(self, procedure: Any, state: Any, exit_node: Any) -> tuple[Any, Any]:
        """Give the state in which a call goes on, and the label of that edge."""


class Procedures:
    """This is a recursive Markov chain, which is explored from its root.

    Only what has a chance above 0 gets a node. A procedure is numbered as its start. A node is a
    step, with `rows[node]` as (target, weight, label); a call, with `callees[node]` and
    `returns[node]`, which maps the callee's exits to nodes; or one of the `exits`.
    """

    def __init__(self, model: RecursiveModel, start: Hashable) -> None:
        self.model = model
        self.states: list[Any] = []
        self.owners: list[int] = []
        self.rows: dict[int, list[tuple[int, int, Any]]] = {}
        self.callees: dict[int, int] = {}
        self.returns: dict[int, dict[int, int]] = {}
        self.exits: dict[int, list[int]] = {}
        self.work = 0
        self._index: dict[tuple[int, Hashable], int] = {}
        self._starts: dict[Hashable, int] = {}
        self._callers = defaultdict[int, list[int]](list)
        self._waiting = deque[tuple[int, int | None]]()  # a node, or a call and an exit
        self._procedure(start)

    @property
    def is_closed(self) -> bool:
        return not self._waiting

    def grow(self, work: float, stop: Callable[[], bool] = bool) -> bool:
        """Explore until that much work has been done in all, and tell whether nothing is left."""
        while self._waiting and self.work < work and not stop():
            node, exit_node = self._waiting[0]
            self._expand(node) if exit_node is None else self._resume(node, exit_node)
            self._waiting.popleft()  # not before, as the model may raise
        return self.is_closed

    def _procedure(self, start: Hashable) -> int:
        if start not in self._starts:
            self._starts[start] = number = len(self.states)
            self.exits[number] = []
            self._node(number, start)
        return self._starts[start]

    def _node(self, owner: int, state: Hashable) -> int:
        node = self._index.setdefault((owner, state), len(self.states))
        if node == len(self.states):
            self.states.append(state)
            self.owners.append(owner)
            self._waiting.append((node, None))
        return node

    def _expand(self, node: int) -> None:
        owner = self.owners[node]
        found = self.model.expand(self.states[owner], self.states[node])
        self.work += 1
        if found is None:
            self.exits[owner].append(node)
            self._waiting.extend((caller, node) for caller in self._callers[owner])
        elif isinstance(found, Calls):
            self.callees[node] = callee = self._procedure(found.start)
            self.returns[node] = {}
            self._callers[callee].append(node)
            self._waiting.extend((node, exit_node) for exit_node in self.exits[callee])
        else:
            merged = defaultdict[tuple[int, Any], int](int)
            for state, weight, label in edges_of(found):
                merged[self._node(owner, state), label] += weight
            self.rows[node] = [(target, w, label) for (target, label), w in merged.items()]
            self.work += len(found[1])

    def _resume(self, call: int, exit_node: int) -> None:
        owner = self.owners[call]
        state, label = self.model.after(
            self.states[owner], self.states[call], self.states[exit_node]
        )
        target = self._node(owner, state)
        if label:  # a step of its own carries it, so that only steps have labels
            self.rows[len(self.states)], target = [(target, 1, label)], len(self.states)
            self.states.append(None)
            self.owners.append(owner)
        self.returns[call][exit_node] = target
        self.work += 1

    def following(self, node: int) -> list[int]:
        """Give the next nodes in the same procedure."""
        if node in self.returns:
            return list(self.returns[node].values())
        return [target for target, _, _ in self.rows.get(node, ())]

    def call_graph(self) -> dict[int, set[int]]:
        called: dict[int, set[int]] = {procedure: set() for procedure in self.exits}
        for node, callee in self.callees.items():
            called[self.owners[node]].add(callee)
        return called

    def groups(self) -> list[list[int]]:
        """Give the procedures that call each other, each group after all those that it calls."""
        return graph.lowest_first(self.call_graph())

    def stuck(self) -> set[int]:
        """Give the procedures with a node that leads to no exit."""
        rows = list(map(self.following, range(len(self.states))))
        sources = dict(enumerate(graph.sources_of(rows)))
        ends = graph.reached([x for found in self.exits.values() for x in found], sources)
        return {owner for node, owner in enumerate(self.owners) if node not in ends}

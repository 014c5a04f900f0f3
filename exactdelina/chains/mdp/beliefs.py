"""A player who sees only some things, as an MDP over what they can know.

A belief is the distribution of the true decision, given all that has been seen and chosen. It is
all of that history that bears on the future, so equal beliefs are one node.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq
from exactdelina.chains import graph
from exactdelina.chains.elimination import eliminated
from exactdelina.chains.mdp.process import Mdp

# The chance of each decision or sink that comes next, and under `_PAID` the mean reward till then.
Spread = dict[int, Any]
_PAID, _NEVER = -1, -2
_MOST_BELIEFS, _MOST_BITS = 500_000, 5000


class EndlessBeliefsError(Exception):
    """The beliefs have not run out."""


class Beliefs:
    """In `mdp`, a belief has an edge for each option, to a node from which chance leads on.

    From such a node, `following` has the belief for each thing that can be seen next. `examples`
    has one true decision for each belief, and `sinks` the node for each true sink.
    """

    def __init__(
        self, true: Mdp, sights: Mapping[int, Hashable], must_stop: Callable[[], bool]
    ) -> None:
        self._true, self._sights, self._next = true, sights, _next_stops(true)
        self._targets, self._weights = list[Sequence[int]]([()]), list[Sequence[int]]([()])
        self._rewards, self._options = dict[int, list[Any]](), dict[int, range]()
        self.following, self.examples = dict[int, dict[Hashable, int]](), dict[int, int]()
        self.sinks: dict[int, int] = {}
        self.first_after: dict[int, tuple[int, int] | None] = {}  # a belief, and the edge taken
        self._numbers: dict[Hashable, int] = {}
        self._waiting: list[tuple[int, Spread]] = []
        self._lead_on(0, self._next[0], None)
        for node, belief in self._waiting:
            if len(self._waiting) > _MOST_BELIEFS or must_stop():
                raise EndlessBeliefsError(len(self._waiting))
            self._decide(node, belief)
        self.mdp = Mdp(self._targets, self._weights, self._rewards, self._options)

    def _new(self) -> int:
        self._targets.append(())
        self._weights.append(())
        return len(self._targets) - 1

    def _decide(self, node: int, belief: Spread) -> None:
        true = self._true
        self._options[node] = edges = range(len(true.targets[self.examples[node]]))
        self._targets[node], self._weights[node] = [self._new() for _ in edges], [1] * len(edges)
        for edge, after in enumerate(self._targets[node]):
            spread = defaultdict[int, Any](int)
            for state, chance in belief.items():
                spread[_PAID] += chance * true.rewards[state][edge] if state in true.rewards else 0
                for stop, share in self._next[true.targets[state][edge]].items():
                    spread[stop] += chance * share
            self._lead_on(after, spread, (node, edge))

    def _lead_on(self, after: int, spread: Spread, way: tuple[int, int] | None) -> None:
        chances, alike = dict[int, Any](), defaultdict[Hashable, Spread](dict)
        for stop, chance in spread.items():
            if stop in self._sights:
                alike[self._sights[stop]][stop] = chance
            elif stop != _PAID:
                self.sinks[stop] = self.sinks.get(stop) or self._new()
                chances[self.sinks[stop]] = chance
        self.following[after] = {}
        for sight, weights in alike.items():
            total = sum(weights.values())
            node = self._belief({state: x / total for state, x in weights.items()}, way)
            self.following[after][sight], chances[node] = node, total
        self._targets[after] = list(chances)
        self._weights[after] = list(map(int, cleared(chances.values())[0]))
        if paid := spread.get(_PAID):
            self._rewards[after] = [paid] * len(chances)

    def _belief(self, belief: Spread, way: tuple[int, int] | None) -> int:
        if (key := frozenset(belief.items())) not in self._numbers:
            if any(x.denominator.bit_length() > _MOST_BITS for x in belief.values()):
                raise EndlessBeliefsError(len(self._waiting))
            self._numbers[key] = node = self._new()
            self.examples[node], self.first_after[node] = min(belief), way
            self._waiting.append((node, belief))
        return self._numbers[key]


def _next_stops(true: Mdp) -> dict[int, Spread]:
    """Give for each node where chance alone takes it."""
    rows = {x: row for x, row in enumerate(true.targets) if row and x not in true.options}
    found: dict[int, Spread] = {x: {x: mpq(1)} for x in range(len(true.targets)) if x not in rows}
    for part in graph.lowest_first({x: [y for y in row if y in rows] for x, row in rows.items()}):
        places = {node: place for place, node in enumerate(part)}
        inner, outer = [defaultdict[int, Any](int) for _ in part], dict[int, Spread]()
        for node in part:
            total, paid = sum(true.weights[node]), true.rewards.get(node)
            outer[node] = spread = defaultdict[int, Any](int)
            for edge, (target, weight) in enumerate(
                zip(rows[node], true.weights[node], strict=True)
            ):
                chance = mpq(weight, total)
                if paid and paid[edge]:
                    spread[_PAID] += chance * paid[edge]
                if target in places:
                    inner[places[node]][places[target]] += chance
                for stop, share in () if target in places else found[target].items():
                    spread[stop] += chance * share
        found |= _through_cycles(part, inner, outer) if any(inner) else outer
    return found


def _through_cycles(
    part: Sequence[int], inner: Sequence[Any], outer: dict[int, Spread]
) -> dict[int, Spread]:
    """Solve x = inner·x + outer for an SCC, with a further column for each stop."""
    stops = sorted({stop for spread in outer.values() for stop in spread})
    if set(stops) <= {_PAID}:
        return {node: {_NEVER: mpq(1)} for node in part}
    places = {stop: place for place, stop in enumerate(stops, len(part))}
    rows = [
        {**row, **{places[k]: x for k, x in outer[node].items()}}
        for node, row in zip(part, inner, strict=True)
    ]
    steps = eliminated(
        [*rows, *({} for _ in stops)], range(len(part)), lambda _, loop: 1 - (loop or mpq(0))
    )
    known: dict[int, Spread] = {place: {stop: mpq(1)} for stop, place in places.items()}
    for step in reversed(list(steps)):
        known[step.node] = spread = defaultdict[int, Any](int)
        for place, weight in step.row.items():
            for stop, share in known[place].items():
                spread[stop] += weight * step.inverse * share
    return {node: known[place] for place, node in enumerate(part)}

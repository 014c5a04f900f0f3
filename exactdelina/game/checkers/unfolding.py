"""`Unfolding`: a chain with some of its totals put back in its states.

A window is a range of a total's final values. Inside it, each total is a state of its own. Once a
total can only end above the window, or only below it, it is just ABOVE or BELOW. So a total that
only rises has finitely many states in any window.
"""

from collections.abc import Mapping, Sequence
from math import inf
from typing import Any

from exactdelina.chains.exploring import Explorer
from exactdelina.chains.model import CHANCE, RewardStructure, Row
from exactdelina.game.checkers.checker import ABOVE, BELOW, Final, Windows

# From each node, the least and the most that will still be added to a total.
Futures = tuple[list[float], list[float]]


class Unfolding:
    """Its states are a node of the `base` and a total for each window.

    A total's `futures` are None while the base is open.
    """

    absorbing_type = Final

    def __init__(
        self, base: Explorer, windows: Windows, futures: Mapping[RewardStructure, Futures | None]
    ) -> None:
        self._base, self._structures = base, list(windows)
        self._bounds = [(futures[structure], *window) for structure, window in windows.items()]
        # With every total in the states, no moment needs the rewards.
        self._is_whole = base.is_closed and all(
            windows.get(x) == (-inf, inf) for x in base.structures()
        )
        self._amounts: dict[int, list[tuple[int, ...]]] = {}
        self._known: dict[Any, Any] = {}
        self.start = self._state(0, [0] * len(windows))

    @property
    def extra_work(self) -> int:
        return 0 if self._base.is_closed else self._base.model.extra_work

    def expand(self, state: tuple[int, tuple[float, ...]]) -> Row[int]:
        (node, totals), base = state, self._base
        base.expand(node)
        targets, rewards = base.targets[node], base.rewards.get(node, ())
        if node not in self._amounts:
            paid = rewards or [()] * len(targets)
            rows = {x: tuple([dict(x).get(c, 0) for c in self._structures]) for x in set(paid)}
            self._amounts[node] = [rows[x] for x in paid]
        # Many edges have the same rewards, and many lead to the same state.
        sums = {x: tuple(map(_plus, totals, x)) for x in set(self._amounts[node])}
        keys = list(zip(targets, map(sums.get, self._amounts[node]), strict=True))
        states = list(map(self._known.get, keys))
        if None in states:
            states = [x or self._state(*key) for x, key in zip(states, keys, strict=True)]
            self._known.update(zip(keys, states, strict=True))
        return states, base.weights[node], () if self._is_whole else rewards, CHANCE

    def _state(self, node: int, given: Sequence[float] | Any) -> Any:
        totals = list(given)
        for place, (futures, low, high) in enumerate(self._bounds):
            if futures and type(total := totals[place]) is int:
                if futures[0][node] > high - total or futures[0][node] == inf:
                    totals[place] = ABOVE
                elif futures[1][node] < low - total:
                    totals[place] = BELOW
        if type(self._base.states[node]) is self._base.model.absorbing_type:
            return Final(node, tuple(totals))
        return node, tuple(totals)


def _plus(total: float, amount: int) -> float:
    return total + amount if type(total) is int else total

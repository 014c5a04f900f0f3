"""A component that is played in rounds: every cycle in it, but for self-loops, meets one hub.

Without the edges into the hub it is acyclic. So once the total X that ever enters the hub is known,
one sweep passes all of its chance on. Let e(i) be the chance of leaving from node i before the hub
is next met, and b(i) what enters from outside. All that enters the hub leaves in the end, so
X·e(hub) = b(hub) + Σ b(i)·(1 − e(i)). Each e is a mean of later ones, with nothing subtracted.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import repeat
from math import inf
from operator import floordiv, mul, truediv
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.chains.graph import Chain
from exactdelina.chains.scale import TooLongError

_SPARE_BITS = 32


class Rounds:
    """It solves an SCC that is played in rounds.

    `nodes` start with the hub, and each edge among them leads on or to the hub. `pivots` has each
    node's weight without its self-loop.
    """

    __slots__ = ("_chain", "_exact", "_pivots", "nodes")

    def __init__(self, chain: Chain, nodes: Sequence[int], pivots: Sequence[int]) -> None:
        self._chain, self.nodes, self._pivots = chain, nodes, pivots
        self._exact: dict[int, mpq] = {}

    def _leaving(
        self, one: Any, divided: Callable[[Any, int], Any], most_bits: float = inf
    ) -> dict[int, Any]:
        """Give e for each node, in units of `one`."""
        (targets, weights), pivots, outside = self._chain, self._pivots, repeat(one)
        chances = dict.fromkeys(self.nodes, 0)  # as they are for the hub and for a self-loop
        later = chances.get
        for node in reversed(self.nodes):
            total = sum(map(mul, weights[node], map(later, targets[node], outside)), 0 * one)
            chances[node] = chance = divided(total, pivots[node])
            if most_bits < inf and chance.denominator.bit_length() > most_bits:
                raise TooLongError
        return chances

    def _rounded(self, least_bits: int) -> tuple[dict[int, int], int]:
        """Give lower bounds on e, and their unit. The hub's has at least that many bits."""
        bits = least_bits + _SPARE_BITS
        while (found := self._leaving(1 << bits, floordiv))[self.nodes[0]] >> least_bits == 0:
            bits *= 2
        return found, 1 << bits

    def _entering(self, source: Mapping[int, int], leaving: Mapping[int, Any], one: Any) -> Any:
        hub = self.nodes[0]
        return sum(x * (one if i == hub else one - leaving[i]) for i, x in source.items())

    def exact(self, source: Mapping[int, int], most_bits: float) -> mpq:
        """Give X, for what enters some of the nodes."""
        self._exact = self._exact or self._leaving(mpq(1), truediv, most_bits)
        return self._entering(source, self._exact, 1) / self._exact[self.nodes[0]]

    def approximate(self, source: Mapping[int, int]) -> int:
        """Give an integer near X. The caller finds out how near, by what comes back."""
        leaving, one = self._rounded(max(map(abs, source.values())).bit_length() + _SPARE_BITS)
        return self._entering(source, leaving, one) // leaving[self.nodes[0]]  # type: ignore[no-any-return]

    def longest_stay(self, totals: Sequence[int]) -> int:
        """Bound the mean steps in here: a part of a round, and then 1/e(hub) whole ones."""
        leaving, one = self._rounded(_SPARE_BITS)
        steps = sum(totals[node] // self._pivots[node] + 1 for node in self.nodes)
        return (one // leaving[self.nodes[0]] + 2) * steps

"""Telling the values of one rising total apart, up to a cap, without putting it in the states.

An absorbing state's chance with a total beyond the cap is all of its chance, less that within.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

from exactdelina.base.errors import UndecidedError
from exactdelina.bignum import mpq
from exactdelina.chains.flow import NEVER, Solver
from exactdelina.chains.model import RewardStructure
from exactdelina.chains.scale import TooLongError
from exactdelina.chains.transient import Amounts, Layers, Transient
from exactdelina.game.checkers.checker import ABOVE, BELOW, Checker, Final, Terms

_HIGHEST_CAP, _MOST_EDGES = 50_000, 10**9  # in units of the total; for all totals together
_EDGES_OF_A_WORK = 12  # a layer's edge costs far less than one that is explored


class Span(NamedTuple):
    """It stands for factor·E[total^order, on reaching the node with a total from low to high]."""

    node: int
    low: int
    high: int
    order: int
    factor: Any


class Within(ABC):
    """This is the joint distribution of a base's absorbing states and one total, up to any cap."""

    @abstractmethod
    def work(self, cap: int) -> int:
        """Give about the work that the totals up to the cap take."""

    @abstractmethod
    def explore(self, cap: int, most_work: float) -> bool:
        """Prepare for the totals up to the cap, and tell whether that much work was enough."""

    @abstractmethod
    def totals(self, node: int, low: int, high: int) -> tuple[bool, Iterable[int], bool]:
        """Tell if the node is reached below a range; give its totals inside; and tell if above."""

    @abstractmethod
    def bounds(self, spans: Sequence[Span], bits: int) -> tuple[mpq, mpq]: ...

    @abstractmethod
    def exact(self, spans: Sequence[Span], most_bits: float) -> mpq | None: ...


class CappedChecker(Checker):
    """Its absorbing states are those of the base, split by the total's place in one window."""

    def __init__(
        self, base: Checker, structure: RewardStructure, window: tuple[int, int], within: Within
    ) -> None:
        super().__init__(base.builder, base, {structure: window})
        self._structure, self._within = structure, within
        self.proof, self.has_long_tails = base.proof, base.has_long_tails
        # For each node whose result holds the total, the totals that put that in the window.
        self._ranges = {
            node: (max(window[0] - last, 0), window[1] - last)
            for node, last in base.lasts(structure).items()
        }
        self._cap = max((high for _, high in self._ranges.values()), default=0)
        self._is_closed = False

    @property
    def is_closed(self) -> bool:
        return self._is_closed

    def explore(self, work: float | None = None) -> bool:
        self._is_closed = self._is_closed or self._within.explore(max(self._cap, 0), work or inf)
        return self._is_closed

    @cached_property
    def _finals(self) -> list[Final]:
        finals = [Final(node, (ABOVE,)) for node in self.base.absorbing if node not in self._ranges]
        for node, (low, high) in self._ranges.items():
            is_below, totals, is_above = self._within.totals(node, low, high)
            found = *[BELOW] * is_below, *totals, *[ABOVE] * is_above
            finals += (Final(node, (total,)) for total in found)
        return finals

    @cached_property
    def absorbing(self) -> list[int]:
        return list(range(len(self._finals)))

    @property
    def never(self) -> list[int]:
        return self.base.never

    @property
    def work(self) -> int:
        return self._within.work(self._cap)

    @property
    def size(self) -> int:
        return self.base.size

    def state(self, node: int) -> Any:
        return self._finals[node]

    def _split(self, terms: Terms) -> tuple[Terms, list[Span]]:
        """Give the part of a sum that the base knows, and the part within the cap."""
        whole: Terms = defaultdict(dict)
        spans: list[Span] = []
        for (structure, order), factors in terms.items():
            if order and structure != self._structure:
                raise UndecidedError(
                    "the mean of one count is not proved on a condition on another"
                )
            beyond = whole[structure if order else None, order]
            for place, factor in factors.items():
                node, (total,), _ = (
                    Final(NEVER, (ABOVE,)) if place == NEVER else self._finals[place]
                )
                low, high = self._ranges.get(node, (0, -1))
                if total == ABOVE:
                    beyond[node] = beyond.get(node, 0) + factor
                    spans += [Span(node, 0, high, order, -mpq(factor))] * (high >= 0)
                else:
                    ends = (0, low - 1) if total == BELOW else (int(total), int(total))
                    spans.append(Span(node, *ends, order, mpq(factor)))
        return {key: factors for key, factors in whole.items() if factors}, spans

    def bounds(self, terms: Terms, bits: int) -> tuple[mpq, mpq]:
        whole, spans = self._split(terms)
        first, second = self.base.bounds(whole, bits), self._within.bounds(spans, bits)
        return first[0] + second[0], first[1] + second[1]

    def infinite_signs(self, terms: Terms) -> set[int]:
        return self.base.infinite_signs(self._split(terms)[0])

    def exact(self, terms: Terms, most_bits: float, most_work: float = inf) -> mpq | None:
        if self.work > most_work and not self.has_long_tails:
            return None
        whole, spans = self._split(terms)
        first = self.base.exact(whole, most_bits, most_work)
        second = None if first is None else self._within.exact(spans, most_bits)
        return None if first is None or second is None else first + second


class WithinChain(Within):
    """It finds the totals of a closed chain by transient analysis."""

    def __init__(self, solver: Solver, amounts: Amounts) -> None:
        self._layers, self._edges = Layers(solver, amounts), sum(map(len, solver.chain.targets))
        self._exact: Transient | None = None
        self._rounded: Transient | None = None
        self._too_long = 0.0, inf  # bits that the fractions pass, by some cap

    def can_reach(self, cap: float) -> bool:
        """Tell whether a pass over every total up to the cap is better than an unfolding."""
        units = cap / self._layers.unit if cap < 2**100 else inf
        return units <= _HIGHEST_CAP and units * self._edges <= _MOST_EDGES

    def work(self, cap: int) -> int:
        return max(cap // self._layers.unit, 1) * self._edges // _EDGES_OF_A_WORK

    def explore(self, cap: int, most_work: float) -> bool:
        return self.work(cap) <= most_work

    def totals(self, node: int, low: int, high: int) -> tuple[bool, Iterable[int], bool]:
        unit = self._layers.unit
        first, end = -(-low // unit), max(high // unit + 1, 0)
        bits = self._layers.possible_totals(end)[1][node]
        inside = reversed(f"{(bits & (1 << end) - 1) >> first:b}")
        totals = [unit * place for place, digit in enumerate(inside, first) if digit == "1"]
        return bool(bits & (1 << min(first, end)) - 1), totals, bool(bits >> end)

    def _sum(self, spans: Sequence[Span], transient: Transient, most_bits: float = inf) -> mpq:
        unit, total = self._layers.unit, mpq(0)
        transient.extend(max((span.high // unit for span in spans), default=-1), most_bits)
        for node, low, high, order, factor in spans:
            assert not order  # moments on a condition come from an unfolding
            total += factor * (
                transient.up_to(node, high // unit) - transient.up_to(node, (low - 1) // unit)
            )
        return total

    def bounds(self, spans: Sequence[Span], bits: int) -> tuple[mpq, mpq]:
        bits += self._layers.cut[0].rounding_bits + _HIGHEST_CAP.bit_length()
        if not self._rounded or (self._rounded.bits or 0) < bits:
            self._rounded = Transient(self._layers, bits + bits // 4 + 64)  # with some to spare
        value, rounded = self._sum(spans, self._rounded), self._rounded
        # A node's chance at one total is in at most two of the spans.
        largest = max((abs(span.factor) for span in spans), default=0)
        error = 2 * largest * mpq(rounded.error, 1 << (rounded.bits or 0))
        return value - error, value + error

    def exact(self, spans: Sequence[Span], most_bits: float) -> mpq | None:
        cap = max((span.high for span in spans), default=-1)
        if most_bits <= self._too_long[0] and cap >= self._too_long[1]:
            return None
        self._exact = self._exact or Transient(self._layers, None)
        try:
            return self._sum(spans, self._exact, most_bits)
        except TooLongError:
            self._too_long = most_bits, cap
            return None

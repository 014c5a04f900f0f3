"""A level of procedures, whose chances solve polynomial equations."""

from collections import defaultdict
from functools import cached_property
from math import inf
from typing import Any

from gmpy2 import mpq

from exactdelina.base.errors import UndecidedError
from exactdelina.chains.flow import NEVER
from exactdelina.chains.model import RewardStructure
from exactdelina.chains.recursive import potentials
from exactdelina.chains.recursive.equations import ONE
from exactdelina.chains.recursive.procedures import ROOT, Procedures
from exactdelina.chains.recursive.solving import Combination, RewardOf, Solution
from exactdelina.chains.recursive.termination import FIRST
from exactdelina.chains.recursive.totals import OVER, Total, Totals
from exactdelina.chains.scale import SHORT_BITS
from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers.checker import ABOVE, Checker, Final, Terms, Windows

_WORK_OF_A_TERM = 10  # in edges of a listed chain
_SPARE_BITS, _MOST_DOUBLINGS = 64, 8


def _reward_of(structure: RewardStructure | None) -> RewardOf:
    return lambda label: dict(label).get(structure, 0)


def _enclosed(solution: Solution, combination: Combination, bits: int) -> tuple[mpq, mpq]:
    """Near a double root, an upper bound is only found with more bits."""
    for doubling in range(_MOST_DOUBLINGS):
        if found := solution.bounds(combination, bits + (_SPARE_BITS << 2 * doubling)):
            return found
    raise UndecidedError("the game is too near to critical for this to be bounded")


class RecursiveChecker(Checker):
    has_long_tails = is_closed = True

    def __init__(self, builder: Builder, solution: Solution, argument: str) -> None:
        super().__init__(builder, None, None)
        self.solution, self.chain = solution, solution.chain
        self._labels = {label for row in self.chain.rows.values() for _, _, label in row}
        edge = ", but only just" * solution.is_critical
        fate = f"It surely ends{edge}." if solution.terminates else "It may never end."
        self.proof = f"{argument} {fate}"

    @property
    def absorbing(self) -> list[int]:
        return self.chain.exits[ROOT]

    @property
    def never(self) -> list[int]:
        return [] if self.solution.terminates else [NEVER]

    @property
    def work(self) -> int:
        return self.chain.work * _WORK_OF_A_TERM

    @property
    def size(self) -> int:
        return len(self.chain.rows) + len(self.chain.callees)

    def state(self, node: int) -> Any:
        return self.chain.states[node]

    def structures(self) -> set[RewardStructure]:
        return {structure for label in self._labels for structure, _ in label}

    def extent(self, structure: RewardStructure) -> tuple[float, float]:
        absorbing = (x for x in map(self.state, self.absorbing) if structure in x.counted)
        if min(map(_reward_of(structure), self._labels)) < 0:
            return -inf, inf
        return min((self.last(x, structure) for x in absorbing), default=0), inf

    def with_windows(self, windows: Windows) -> Checker | None:
        (structure, (low, high)), *others = windows.items()
        if others or self.extent(structure)[0] == -inf or high == inf:
            return None
        return _Windowed(self, structure, (low, high))

    def explore(self, work: float | None = None) -> bool:
        return True

    def combination(self, terms: Terms) -> Combination:
        found = defaultdict[int, Any](mpq)
        for (structure, order), given in terms.items():
            factors = {node: mpq(x) for node, x in given.items()}
            if not order and factors.keys() >= {*self.absorbing, *self.never}:
                factors.setdefault(NEVER, factors[self.absorbing[0]] if self.absorbing else mpq(0))
            if shift := factors.pop(NEVER, 0):  # all of these add up to 1
                found[ONE] += shift
                factors = {node: factors.get(node, 0) - shift for node in self.absorbing}
            for node, factor in factors.items():
                for i, x in self.solution.moment(
                    structure, _reward_of(structure), order, node
                ).items():
                    found[i] += factor * x
        return found

    def bounds(self, terms: Terms, bits: int) -> tuple[mpq, mpq]:
        return _enclosed(self.solution, self.combination(terms), bits)

    def infinite_signs(self, terms: Terms) -> set[int]:
        return self.solution.infinite_signs(self.combination(terms))

    def exact(self, terms: Terms, most_bits: float, most_work: float = inf) -> mpq | None:
        combination = self.combination(terms)
        if (found := self.solution.exact(combination, SHORT_BITS)) is None:
            found = self._by_potential(terms) if self.work <= most_work else None
        if found is None and most_bits > SHORT_BITS:
            return self.solution.exact(combination, most_bits)
        return found

    def _by_potential(self, terms: Terms) -> mpq | None:
        """For a·C + s, or its square, where C is one total and s depends on the ending.

        That is its mean plus the steps of a martingale, so its variance adds up their squares.
        """
        structure, power = max(terms, key=lambda key: key[1], default=(None, 0))
        tops = set(terms[structure, power].values()) if power else set()
        if len(tops) != 1 or len(terms[structure, power]) != len(self.absorbing):
            return None
        if not (self.solution.terminates and self.solution.is_regular):
            return None
        top, reward = mpq(tops.pop()), _reward_of(structure)
        shifts = {x: mpq(terms[structure, power - 1][x]) / (power * top) for x in self.absorbing}
        if not (found := potentials.rational_mean(self.chain, lambda *x: reward(x[2]), shifts)):
            return None
        mean, potential = found
        if power == 1:
            return top * mean

        def squared(node: int, target: int, label: Any) -> Any:
            return (reward(label) + potential.get(target, 0) - potential.get(node, 0)) ** 2

        found = potentials.rational_mean(self.chain, squared, dict.fromkeys(self.absorbing, 0))
        return found and top * (found[0] + mean**2)


class _Windowed(Checker):
    """Totals up to a cap are solved for. An ending's chance beyond it is what is left."""

    has_long_tails = True
    base: RecursiveChecker

    def __init__(
        self, base: RecursiveChecker, structure: RewardStructure, window: tuple[float, float]
    ) -> None:
        super().__init__(base.builder, base, {structure: window})
        self._structure, reward, self.proof = structure, _reward_of(structure), base.proof
        cap = max(window[1] - base.extent(structure)[0], 0)
        self._model = Totals(base.chain, lambda _, label: reward(label), cap)
        self._chain = Procedures(self._model, Total(ROOT, 0))

    @property
    def is_closed(self) -> bool:
        return self._chain.is_closed

    def explore(self, work: float | None = None) -> bool:
        return self._chain.grow((work or inf) / _WORK_OF_A_TERM)

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self._chain)

    @cached_property
    def _known(self) -> dict[Total, int]:
        """The variable of each ending that stays within the cap."""
        found = ((self._chain.states[x], FIRST + x) for x in self._chain.exits[ROOT])
        return {state: variable for state, variable in found if state is not OVER}

    @cached_property
    def _finals(self) -> list[Final]:
        passing = self._model.passing()
        finals = [Final(node, (total,)) for node, total in self._known]
        return finals + [Final(node, (ABOVE,)) for node in self.base.absorbing if node in passing]

    @property
    def absorbing(self) -> list[int]:
        return list(range(len(self._finals)))

    @property
    def never(self) -> list[int]:
        return self.base.never

    @property
    def work(self) -> int:
        return self._chain.work * _WORK_OF_A_TERM

    @property
    def size(self) -> int:
        return self.base.size

    def state(self, node: int) -> Any:
        return self._finals[node]

    def structures(self) -> set[RewardStructure]:
        return self.base.structures()

    def extent(self, structure: RewardStructure) -> tuple[float, float]:
        return self.base.extent(structure)

    def with_windows(self, windows: Windows) -> Checker | None:
        return self.base.with_windows(windows)

    def _split(self, terms: Terms) -> tuple[Terms, Combination]:
        """The part that the base knows, and the part within the cap."""
        whole: Terms = defaultdict(dict)
        within = defaultdict[int, Any](mpq)
        for (structure, order), factors in terms.items():
            if order and structure != self._structure:
                raise UndecidedError(
                    "the mean of one count is not proved on a condition on another"
                )
            beyond = whole[structure if order else None, order]
            for node, factor in factors.items():
                end, (total,), _ = Final(NEVER, (ABOVE,)) if node == NEVER else self._finals[node]
                if total == ABOVE:
                    beyond[end] = beyond.get(end, 0) + factor
                else:
                    within[self._known[Total(end, int(total))]] += mpq(factor) * total**order
        for (_, order), beyond in whole.items():
            for (end, total), variable in self._known.items() if beyond else ():
                within[variable] -= mpq(beyond.get(end, 0)) * total**order
        return whole, within

    def bounds(self, terms: Terms, bits: int) -> tuple[mpq, mpq]:
        whole, within = self._split(terms)
        first, second = self.base.bounds(whole, bits), _enclosed(self._solution, within, bits)
        return first[0] + second[0], first[1] + second[1]

    def infinite_signs(self, terms: Terms) -> set[int]:
        return self.base.infinite_signs(self._split(terms)[0])

    def exact(self, terms: Terms, most_bits: float, most_work: float = inf) -> mpq | None:
        whole, within = self._split(terms)
        first = self.base.solution.exact(self.base.combination(whole), most_bits)
        second = None if first is None else self._solution.exact(within, most_bits)
        return None if first is None or second is None else first + second

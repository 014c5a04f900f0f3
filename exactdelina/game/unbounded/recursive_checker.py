"""The model checker for a recursive chain, whose chances solve polynomial equations."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import inf
from typing import Any

from exactdelina.base.errors import UndecidedError
from exactdelina.bignum import mpq
from exactdelina.chains.flow import NEVER
from exactdelina.chains.model import RewardStructure
from exactdelina.chains.recursive import potentials
from exactdelina.chains.recursive.equations import ONE
from exactdelina.chains.recursive.procedures import ROOT, Procedures
from exactdelina.chains.recursive.solving import Combination, RewardOf, Solution
from exactdelina.chains.recursive.termination import FIRST
from exactdelina.chains.recursive.totals import OVER, Explored, Total, Totals, passing
from exactdelina.chains.scale import SHORT_BITS
from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers.capped import CappedChecker, Span, Within
from exactdelina.game.checkers.checker import Checker, Terms, Windows

_WORK_OF_A_TERM = 10  # in edges of a listed chain
_SPARE_BITS, _MOST_DOUBLINGS = 64, 8


def _reward_of(structure: RewardStructure | None) -> RewardOf:
    return lambda label: dict(label).get(structure, 0)


def _enclosed(solution: Solution, combination: Combination, bits: int) -> tuple[mpq, mpq]:
    """Bound a sum of variables to that many bits.

    Near a double root, an upper bound is only found with more bits.
    """
    for doubling in range(_MOST_DOUBLINGS):
        if found := solution.bounds(combination, bits + (_SPARE_BITS << 2 * doubling)):
            return found
    raise UndecidedError("the game is too near to critical for this to be bounded")


class RecursiveChecker(Checker):
    has_long_tails = is_closed = True

    def __init__(self, builder: Builder, solution: Solution, argument: str) -> None:
        super().__init__(builder, None, None)
        self.solution, self._procedures = solution, solution.chain
        self._labels = {label for row in self._procedures.rows.values() for _, _, label in row}
        self._within: dict[RewardStructure, Within] = {}
        edge = ", but only just" * solution.is_critical
        fate = f"It surely ends{edge}." if solution.terminates else "It may never end."
        self.proof = f"{argument} {fate}"

    @property
    def absorbing(self) -> list[int]:
        return self._procedures.exits[ROOT]

    @property
    def never(self) -> list[int]:
        return [] if self.solution.terminates else [NEVER]

    @property
    def work(self) -> int:
        return self._procedures.work * _WORK_OF_A_TERM

    @property
    def size(self) -> int:
        return len(self._procedures.rows) + len(self._procedures.callees)

    def state(self, node: int) -> Any:
        return self._procedures.states[node]

    def structures(self) -> set[RewardStructure]:
        return {structure for label in self._labels for structure, _ in label}

    def extent(self, structure: RewardStructure) -> tuple[float, float]:
        if min(map(_reward_of(structure), self._labels)) < 0:
            return -inf, inf
        return min(self.lasts(structure).values(), default=0), inf

    def with_windows(self, windows: Windows, needs_chain: bool) -> Checker | None:
        (structure, (low, high)), *others = windows.items()
        if others or (least := self.extent(structure)[0]) == -inf or high == inf:
            return None
        if structure not in self._within:
            self._within[structure] = _WithinProcedures(self._procedures, structure)
        window = int(max(low, min(least, high))), int(high)
        return CappedChecker(self, structure, window, self._within[structure])

    @property
    def model(self) -> Any:
        return self._procedures.model

    @property
    def has_procedures(self) -> bool:
        return True

    @property
    def is_critical(self) -> bool:
        return self.solution.is_critical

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
        """Give the mean of a·C + s, or of its square, if a potential shows it.

        C is one total, and s depends on the exit. That is its mean plus the steps of a martingale,
        so its variance adds up their squares.
        """
        structure, power = max(terms, key=lambda key: key[1], default=(None, 0))
        tops = set(terms[structure, power].values()) if power else set()
        if len(tops) != 1 or len(terms[structure, power]) != len(self.absorbing):
            return None
        if not (self.solution.terminates and self.solution.is_regular):
            return None
        top, reward = mpq(tops.pop()), _reward_of(structure)
        shifts = {x: mpq(terms[structure, power - 1][x]) / (power * top) for x in self.absorbing}
        if not (
            found := potentials.rational_mean(self._procedures, lambda *x: reward(x[2]), shifts)
        ):
            return None
        mean, potential = found
        if power == 1:
            return top * mean

        def squared(node: int, target: int, label: Any) -> Any:
            return (reward(label) + potential.get(target, 0) - potential.get(node, 0)) ** 2

        found = potentials.rational_mean(
            self._procedures, squared, dict.fromkeys(self.absorbing, 0)
        )
        return found and top * (found[0] + mean**2)


class _WithinProcedures(Within):
    """The totals up to a cap are put in the states of the procedures. The cap doubles as needed."""

    def __init__(self, chain: Procedures, structure: RewardStructure) -> None:
        self._whole, self._reward = chain, _reward_of(structure)
        self._begin(0)

    def _begin(self, cap: int) -> None:
        self._model = Totals(Explored(self._whole), self._reward, cap)
        self._chain = Procedures(self._model, Total(ROOT, 0))
        self._solved: tuple[Solution, dict[int, dict[int, int]], set[int]] | None = None

    def work(self, cap: int) -> int:
        return self._chain.work * _WORK_OF_A_TERM

    def explore(self, cap: int, most_work: float) -> bool:
        if cap <= self._model.cap and self._chain.is_closed:
            return True
        before = self._model, self._chain, self._solved
        self._begin(max(cap, 2 * int(self._model.cap)))
        if self._chain.grow(most_work / _WORK_OF_A_TERM):
            return True
        self._model, self._chain, self._solved = before
        return False

    def _solution(self) -> tuple[Solution, dict[int, dict[int, int]], set[int]]:
        """Give it with each exit's variable for each total, and the exits that can pass the cap."""
        if not self._solved:
            variables = defaultdict[int, dict[int, int]](dict)
            for node in self._chain.exits[ROOT]:
                if (state := self._chain.states[node]) is not OVER:
                    variables[state.state][state.total] = FIRST + node
            beyond = passing(self._whole, self._reward, self._model.cap)
            self._solved = Solution(self._chain), variables, beyond
        return self._solved

    def totals(self, node: int, low: int, high: int) -> tuple[bool, Iterable[int], bool]:
        _, variables, beyond = self._solution()
        found = sorted(variables[node])
        is_below, is_above = any(x < low and x <= high for x in found), any(x > high for x in found)
        return is_below, [x for x in found if low <= x <= high], is_above or node in beyond

    def _combination(self, spans: Sequence[Span]) -> Combination:
        found, variables = defaultdict[int, Any](mpq), self._solution()[1]
        for node, low, high, order, factor in spans:
            for total in (x for x in range(low, high + 1) if x in variables[node]):
                found[variables[node][total]] += factor * total**order
        return found

    def bounds(self, spans: Sequence[Span], bits: int) -> tuple[mpq, mpq]:
        return _enclosed(self._solution()[0], self._combination(spans), bits)

    def exact(self, spans: Sequence[Span], most_bits: float) -> mpq | None:
        return self._solution()[0].exact(self._combination(spans), most_bits)

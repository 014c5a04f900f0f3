"""A bound on how long a game with uniform draws lasts, where their supports are finitely many.

Its states are endless, as the densities keep changing. But all that can follow a state is linear in
its density, and grows with it. A *cover* is a state whose draws are uniform on one polytope. Any
state is at most a weighted sum of covers, where a weight is a bound on the ratio of the densities.

If, from each cover, what has not ended after some steps is at most a sum of covers whose weights
add up to ρ < 1, then a state of total weight C outlasts n such rounds with a chance of at most Cρⁿ.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import product
from math import prod
from typing import Any, NamedTuple

from exactdelina.bignum import mpq
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.model import RewardStructure, edges_of
from exactdelina.game.builder import mixtures
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.states import REPLAY, Absorbing, State
from exactdelina.game.checkers.checker import Windows
from exactdelina.game.checkers.explicit import ExplicitChecker
from exactdelina.game.runtime.context import following
from exactdelina.polytopes.density import uniform_on
from exactdelina.polytopes.polynomials import bound_on

Weights = dict[State, Any]
_RHO = mpq(3, 4)
_MOST_COVERS, _MOST_WORK, _MOST_STEPS = 300, 3_000_000, 512


class Size(NamedTuple):
    """An answer is no larger than fixed + factor·|total|, for the total of a reward structure."""

    fixed: mpq
    factor: mpq
    structure: RewardStructure | None = None

    @staticmethod
    def of_all(sizes: Iterable["Size | None"]) -> "Size | None":
        found = Size(mpq(0), mpq(0))
        for size in sizes:
            if size is None or len({size.structure, found.structure} - {None}) > 1:
                return None
            structure = found.structure if size.structure is None else size.structure
            found = Size(max(size.fixed, found.fixed), max(size.factor, found.factor), structure)
        return found


class _NoBoundError(Exception):
    pass


class _Covers:
    """These are covers that each lead, within `steps`, to a weight of at most ρ on the others.

    Whatever can follow a state that they cover has been met: each of the `terminals`, but for its
    densities, and no reward larger than those in `largest`.
    """

    def __init__(self, builder: Builder) -> None:
        self._model, self._constants = builder.space.generator, builder.heap.constants
        self._must_stop, self._work = builder.pace.must_stop, 0
        self._proved: set[State] = set()
        self.steps, self.terminals = 1, set[Absorbing]()
        self.largest = defaultdict[RewardStructure, int](int)

    def weight_of(self, state: State) -> mpq:
        """Give the total weight of some covers of a state, and prove all that they lead to."""
        self._work = 0
        found = self._covering(self._settled({state: mpq(1)}, 0)[0])
        waiting, known = list(found), set(found)
        while waiting:
            if (cover := waiting.pop()) not in self._proved:
                waiting += (new := self._round(cover).keys() - known)
                if len(known := known | new) > _MOST_COVERS:
                    raise _NoBoundError
        self._proved |= known
        return sum(found.values(), mpq(0))

    def _round(self, cover: State) -> Weights:
        alive, steps, goal = {cover: mpq(1)}, 0, 1
        while steps < _MOST_STEPS:
            alive, steps = self._settled(self._after(alive), steps + 1)
            if steps >= goal:
                goal = steps + 1 + steps // 4
                if sum(alive.values()) <= _RHO >= sum((found := self._covering(alive)).values()):
                    return found
        raise _NoBoundError

    def _settled(self, alive: Weights, steps: int) -> tuple[Weights, int]:
        """Go on until no state is part-way through a step, as such a one has no cover."""
        while midway := {x: chance for x, chance in alive.items() if x[0] == REPLAY}:
            rest = {x: chance for x, chance in alive.items() if x not in midway}
            alive, steps = self._after(midway, rest), steps + 1
        self.steps = max(self.steps, steps)
        return alive, steps

    def _after(self, alive: Weights, others: Weights | None = None) -> Weights:
        """Take one step, and give what has not ended."""
        model, found = self._model, defaultdict[Any, Any](int)
        found.update({(x, ()): chance for x, chance in (others or {}).items()})
        for state, chance in alive.items():
            before = model.extra_work
            share = chance / sum((row := model.expand(state))[1])
            self._work += model.extra_work - before + 20 * len(row[0])
            if self._work > _MOST_WORK or self._must_stop():
                raise _NoBoundError
            for successor, weight, rewards in edges_of(row):
                for structure, amount in rewards:
                    self.largest[structure] = max(self.largest[structure], abs(amount))
                if type(successor) is Absorbing:
                    self.terminals.update(self._covering({successor: mpq(1)}))  # type: ignore[arg-type]
                else:
                    found[successor, ()] += share * weight
        return {state: x for (state, _), x in mixtures.mixed(found, self._constants).items()}

    def _covering(self, alive: Weights) -> Weights:
        found = defaultdict[State, Any](int)
        for state, chance in alive.items():
            if not (joint := mixtures.joint_in(state, self._constants)):
                found[state] += chance
                continue
            options = (
                [
                    (flat := uniform_on(cell), bound_on(x, cell.box) / flat.pieces[cell][0])
                    for cell, x in density.pieces.items()
                ]
                for density in joint.densities
            )
            for parts in product(*options):
                cover = mixtures.with_densities(state, [x for x, _ in parts], self._constants)
                found[cover] += chance * prod(ratio for _, ratio in parts)
                if len(found) > _MOST_COVERS:
                    raise _NoBoundError
        return found


class DominatedChecker(ExplicitChecker):
    """It lists the states of a game that has uniform draws, and may bound all that is left."""

    def __init__(
        self,
        builder: Builder,
        explorer: Explorer,
        base: ExplicitChecker | None = None,
        windows: Windows | None = None,
    ) -> None:
        super().__init__(builder, explorer, base, windows)
        self._covers: _Covers | None = None if base else _Covers(builder)
        self._weights: dict[int, mpq] = {}

    def _weight(self, node: int) -> mpq | None:
        if self._covers and node not in self._weights:
            try:
                with following(self.builder.context):
                    self._weights[node] = self._covers.weight_of(self.state(node))
                self.builder.space.check_after_growing(self.explorer)
            except _NoBoundError:
                self._covers = None
        return self._weights[node] if self._covers else None

    @property
    def surely_ends(self) -> bool:
        return not self.is_closed and self.builder.space.may_repeat and self._weight(0) is not None

    def beyond_by_size(self, size_of: Callable[[Absorbing], Size | None], bits: int) -> mpq | None:
        """Bound Σ chance·answer² and Σ chance·|answer| over what has not been explored.

        Let T be the total at the frontier, R the largest reward and N the steps still to come. Then
        answer² ≤ 3(fixed² + factor²·T² + factor²·R²·N²), and |answer| ≤ 1 + answer².
        """
        if not self.surely_ends:
            return None
        weights = {node: self._weight(node) for node in self.explorer.frontier()}
        if not (covers := self._covers) or not (
            size := Size.of_all(map(size_of, covers.terminals))
        ):
            return None
        frontier = dict.fromkeys(self.explorer.frontier(), 1)
        chance, total = self.bounds({(None, 0): frontier}, bits)[1], mpq(0)  # type: ignore[dict-item]
        if size.structure is not None:
            # N ≤ steps·(1 + G) for a number G of rounds, with P(G > n) ≤ Cρⁿ. So the mean of G² is
            # at most Σ (2n + 1)·Cρⁿ, and (1 + G)² ≤ 2 + 2G².
            series = (1 + _RHO) / (1 - _RHO) ** 2
            squares = {node: int(2 + 2 * series * (weights[node] or 0)) + 1 for node in frontier}
            more = (covers.largest[size.structure] * covers.steps) ** 2
            total = self.bounds({(size.structure, 2): frontier}, bits)[1]  # type: ignore[dict-item]
            total += more * self.bounds({(None, 0): squares}, bits)[1]  # type: ignore[dict-item]
        return chance + 3 * (size.fixed**2 * chance + size.factor**2 * total)

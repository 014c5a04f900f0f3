"""Choosing the argument for a game whose states do not seem to run out."""

import ast
from collections.abc import Callable
from contextlib import suppress

from exactdelina.chains import graph
from exactdelina.chains.recursive.procedures import Procedures
from exactdelina.game.builder.runs import MustInlineError
from exactdelina.game.builder.space import StateSpace
from exactdelina.game.builder.states import REPLAY, START, location_number
from exactdelina.game.frontend import pooling
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import UNKNOWN
from exactdelina.game.runtime.context import following
from exactdelina.game.unbounded.abstraction import CounterAbstraction
from exactdelina.game.unbounded.growing import GrowingPool
from exactdelina.game.unbounded.recursion import Recursion
from exactdelina.game.unbounded.walks import PoolFoundError, Walks

_EAGER_WORK, _EAGER_EFFORT = 30, 20_000
_MOST_WORK, _STRIDE = 150_000, 500
_EFFORT_OF_AN_EDGE, _MOST_EFFORT = 10, 600_000
_SEEDS, _EARLY_STATES, _NOTED = 12, 3000, 30


class Search:
    """It looks harder as plain exploring goes on, so that a finite game pays only a share."""

    def __init__(self, space: StateSpace, must_stop: Callable[[], bool]) -> None:
        self.space, self.must_stop, self.abstraction = space, must_stop, CounterAbstraction(space)
        self._walks = Procedures(Walks(self.abstraction), START)
        self._calls: Procedures | None = Procedures(Recursion(space), START)

    @property
    def reason(self) -> str:
        """Say why nothing is proved, if an attempt was made."""
        if self.space.summaries.is_recursive:
            return "its recursive calls have ever new arguments or results"
        return self.abstraction.reason

    def at_start(self) -> GrowingPool | None:
        """Look for a growing pool, which must be found before a large one is rolled for real."""
        survey = self.space.program.survey
        scopes = [scope for function in survey.reach.functions if (scope := survey.scope(function))]
        if not (any(map(_sizes_a_pool, scopes)) and any(map(_may_repeat, scopes))):
            return None
        self.abstraction.begin(_EAGER_EFFORT, is_eager=True)
        with following(self.space.workspace.context), suppress(PoolFoundError):
            self._walks.grow(_EAGER_WORK, stop=lambda: self.abstraction.eager_tries <= 0)
        return self._growing_pool()

    def later(self, work: float) -> Procedures | GrowingPool | None:
        """Look for an argument after that much plain exploring."""
        if not self.space.may_repeat:
            return None
        self.abstraction.begin(min(_EFFORT_OF_AN_EDGE * work, _MOST_EFFORT))
        with following(self.space.workspace.context):
            if self.space.summaries.is_recursive and (found := self._recursion(work)):
                return found
            if not self.abstraction.systems:
                self._probe_frontier()
            with suppress(PoolFoundError):
                if (
                    self.abstraction.systems
                    and not self._growing_pool()
                    and self._closes(self._walks, work)
                ):
                    return self._walks if self._walks.callees else None
        return self._growing_pool()

    def _growing_pool(self) -> GrowingPool | None:
        return (
            GrowingPool(self.abstraction)
            if any(x.has_pool for x in self.abstraction.systems)
            else None
        )

    def _closes(self, chain: Procedures, work: float) -> bool:
        while chain.work < min(work, _MOST_WORK) and not self.must_stop():
            if chain.grow(chain.work + _STRIDE):
                return True
        return False

    def _recursion(self, work: float) -> Procedures | None:
        try:
            if self._calls and self._closes(self._calls, work / 4):
                called = self._calls.call_graph()
                if any(p in graph.reached(called[p], called) for p in called):
                    return self._calls
                self._calls = None
        except MustInlineError:
            self._calls = None
        return None

    def _probe_frontier(self) -> None:
        """Compare the latest open states with the first at the same locations, and probe those."""
        states = self.space.explorer.states
        latest = (states[node] for node in self.space.explorer.frontier()[-_SEEDS:])
        seeds = [state[1] if state[0] == REPLAY else state for state in latest]
        locations = set(map(location_number, seeds)) - {None}
        early = [x for x in states[:_EARLY_STATES] if location_number(x) in locations][:_NOTED]
        # A shape may first appear far out, where a rule changes.
        spread = states[:: len(states) // _NOTED + 1]
        for state in *early, *(x for x in spread if location_number(x) in locations):
            self.abstraction.note(state)
        any(map(self.abstraction.located, reversed(seeds)))


def _sizes_a_pool(scope: Scope) -> bool:
    """Tell whether a number of dice is held in a variable."""
    for node in ast.walk(scope.tree):
        size = pooling.counted_dice(node)
        if isinstance(node, ast.Call) and node.args and scope.standard_name(node.func) == "range":
            size = node.args[-1]
        if size is None or (isinstance(size, ast.Call) and scope.standard_name(size.func)):
            continue
        names = (x for x in ast.walk(size) if isinstance(x, ast.Name))
        if any(scope.resolve(x) is UNKNOWN for x in names):
            return True
    return False


def _may_repeat(scope: Scope) -> bool:
    return any(
        isinstance(node, ast.While)
        or (
            isinstance(node, ast.Call)
            and (
                scope.resolve(node.func) is scope.function
                or scope.standard_name(node.func) == "count"
            )
        )
        for node in ast.walk(scope.tree)
    )

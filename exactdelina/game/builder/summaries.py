"""`Summaries`: a call is solved by itself, once for each set of arguments, where it can be."""

from collections.abc import Callable, Hashable, Sequence

from gmpy2 import gcd

from exactdelina.chains import flow
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.scale import TooLongError
from exactdelina.game.builder.generator import StateGenerator
from exactdelina.game.builder.program import ControlFlowGraph, Location
from exactdelina.game.builder.runs import MustInlineError, Workspace
from exactdelina.game.builder.states import (
    NEVER,
    Absorbing,
    State,
)
from exactdelina.game.builder.tables import Table, of_endings, of_numbers
from exactdelina.game.reductions import alike_draws
from exactdelina.game.runtime.context import following
from exactdelina.game.runtime.symbolic.pools import LoopTest

# The work after which a helper is tested for being endless, and at which it is given up.
_FIRST_LOOK, _MOST_WORK, _MOST_REPLAYED_WORK = 5_000, 300_000, 3_000_000
_ENDLESS_BITS = 20
_LONGEST_WEIGHT = 100_000  # bits
_DEEPEST, _MOST_DESCENTS = 30, 40  # helpers being solved inside each other, and rounds of that


class _TooDeepError(BaseException):
    def __init__(self, start: State, subject: Hashable) -> None:
        self.call = start, subject


class Summaries:
    """The calls solved so far. A subject is a function's graph, or a foreign call's line."""

    def __init__(self, workspace: Workspace, must_stop: Callable[[], bool]) -> None:
        self.workspace, self.must_stop = workspace, must_stop
        self.at_light_states: dict[Hashable, Table] = {}
        self.keys: dict[int, Callable[[State], Hashable]] = {}
        self._merged: dict[tuple[Location, int], Table] = {}
        self.states = 0  # in the chains of the calls that have been solved
        self.inlined: set[Hashable] = set()
        self.runs, self.drew_really, self.is_recursive = 0, False, False
        self.on_solved: Callable[[Hashable, Sequence[State]], None] = lambda subject, states: None
        self._solved: dict[Hashable, Table] = {}
        self._under_way: dict[State, Hashable] = {}

    def uniform(self, faces: range) -> Table:
        if faces not in self._solved:
            self._solved[faces] = of_numbers(dict.fromkeys(faces, 1))
        return self._solved[faces]

    def merged(self, table: Table, location: Location) -> Table:
        """Of a table that is kept here, without the differences that a place ignores."""
        if not table.values or len(table.values) < 3 or not location.sorter:
            return table
        if (key := (location, id(table))) not in self._merged:
            weights = alike_draws.merged(table.values, table.weights, location.sorter)
            self._merged[key] = of_numbers(weights) if weights else table
        return self._merged[key]

    def table(self, start: State, subject: Hashable) -> Table | None:
        """None if the call must run as a part of its caller."""
        if start in self._solved:
            return self._solved[start]
        if start in self._under_way:  # it may call itself with the same arguments
            self.inlined.add(subject)
            self.is_recursive = True
            return None
        if len(self._under_way) >= _DEEPEST:
            raise _TooDeepError(start, subject)
        if self._under_way:
            return self._solve(start, subject)
        # Python's stack is short, so a deep call is solved first, and then the rest again.
        waiting = [(start, subject)]
        while waiting and subject not in self.inlined:
            try:
                self._solve(*waiting[-1])
                waiting.pop()
            except _TooDeepError as deep:
                waiting.append(deep.call)
                if len(waiting) > _MOST_DESCENTS:
                    self.inlined.update(found for _, found in waiting)
        return self._solved.get(start)

    def _solve(self, start: State, subject: Hashable) -> Table | None:
        if isinstance(subject, ControlFlowGraph):
            self.workspace.overflow.note_solved(subject.scope.function)
        self._under_way[start] = subject
        try:
            explorer = Explorer(StateGenerator(self), start, Absorbing)
            if self._closes(explorer, subject):
                with following(None):  # NumPy may be imported here, and seeds itself
                    found = explorer.solver.flow({0: 1}, exact=True, most_bits=_LONGEST_WEIGHT)
                common = gcd(0, *found.arrived.values())
                self._solved[start] = of_endings(
                    [NEVER if x == flow.NEVER else explorer.states[x] for x in found.arrived],
                    tuple(int(weight // common) for weight in found.arrived.values()),
                )
                self.states += len(explorer.states) - len(explorer.absorbing)
                self.on_solved(subject, explorer.states)
                return self._solved[start]
        except (MustInlineError, TooLongError, LoopTest):
            pass
        finally:
            del self._under_way[start]
        self.inlined.add(subject)
        return None

    def _closes(self, explorer: Explorer, subject: Hashable) -> bool:
        most = _MOST_WORK if isinstance(subject, ControlFlowGraph) else _MOST_REPLAYED_WORK
        work = _FIRST_LOOK
        while explorer.work < most:
            # The helpers of a helper do not count against it.
            goal = explorer.work + work
            explorer.grow(
                float("inf"),
                lambda g=goal: explorer.work > g or subject in self.inlined or self.must_stop(),  # type: ignore[misc]
            )
            if explorer.is_closed:
                return True
            if subject in self.inlined or self.must_stop():
                return False
            with following(None):
                if explorer.settled_early(2, _ENDLESS_BITS) == _ENDLESS_BITS:
                    return False
            work = min(3 * explorer.work, most - explorer.work)
        return False

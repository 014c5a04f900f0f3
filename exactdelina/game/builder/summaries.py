"""`Summaries`: a call is solved by itself, once for each set of arguments, where it can be."""

import sys
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from exactdelina.bignum import gcd
from exactdelina.chains import flow
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.model import Model
from exactdelina.chains.scale import TooLongError
from exactdelina.game.builder.plans import Plan, of_exits
from exactdelina.game.builder.program import ControlFlowGraph
from exactdelina.game.builder.runs import MustInlineError, Workspace
from exactdelina.game.builder.states import (
    NEVER,
    State,
)
from exactdelina.game.runtime.context import following
from exactdelina.game.runtime.symbolic.pools import LoopTest

# The work after which a helper is tested for being endless, and at which it is given up.
_FIRST_LOOK, _MOST_WORK, _MOST_REPLAYED_WORK = 5_000, 300_000, 3_000_000
_ENDLESS_BITS = 20
_SMALL, _CALLS_TO_INLINE = 12, 8  # states of a call; such calls
_LONGEST_WEIGHT = 100_000  # bits
_DEEPEST, _MOST_DESCENTS = 30, 40  # helpers being solved inside each other, and rounds of that


class _TooDeepError(BaseException):
    def __init__(self, start: State, subject: Hashable) -> None:
        self.call = start, subject


class Summaries:
    """It keeps the procedure summaries of a game.

    A subject is a function's graph, or the line of a call to foreign code. The calls of the
    subjects in `inlined` run as a part of their callers.
    """

    def __init__(
        self,
        workspace: Workspace,
        model_of: Callable[[State], Model[int]],
        must_stop: Callable[[], bool],
    ) -> None:
        self._overflow, self._model_of, self.must_stop = workspace.overflow, model_of, must_stop
        self.inlined: set[Hashable] = set()
        self.is_recursive = False
        self.states = 0  # in the chains of the calls that have been solved
        self.on_solved: Callable[[Hashable, Sequence[State]], None] = lambda subject, states: None
        self._solved: dict[State, Plan] = {}
        self._under_way: dict[State, Hashable] = {}
        self._small_changes = Counter[Hashable]()

    def of(self, start: State, subject: Hashable) -> Plan | None:
        """Give a call's summary, or None if it must run as a part of its caller."""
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

    def _solve(self, start: State, subject: Hashable) -> Plan | None:
        if isinstance(subject, ControlFlowGraph):
            self._overflow.note_solved(subject.scope.function)
        self._under_way[start] = subject
        try:
            explorer = Explorer(self._model_of(start))
            if self._closes(explorer, subject):
                with following(None):  # NumPy may be imported here, and seeds itself
                    found = explorer.solver.flow({0: 1}, exact=True, most_bits=_LONGEST_WEIGHT)
                common = gcd(0, *found.arrived.values())
                self._solved[start] = of_exits(
                    [NEVER if x == flow.NEVER else explorer.states[x] for x in found.arrived],
                    tuple(int(weight // common) for weight in found.arrived.values()),
                )
                self.states += explorer.size
                self._weigh_inlining(subject, explorer)
                self.on_solved(subject, explorer.states)
                return self._solved[start]
        except (MustInlineError, TooLongError, LoopTest):
            pass
        finally:
            del self._under_way[start]
        self.inlined.add(subject)
        return None

    def _weigh_inlining(self, subject: Hashable, explorer: Explorer) -> None:
        """Inline a function whose first calls that change objects have all been small.

        Applying such a summary costs more than running the call's few states in its caller.
        """
        exits = (explorer.states[node] for node in explorer.absorbing)
        if explorer.size > _SMALL:
            self._small_changes[subject] = -sys.maxsize
        elif any(x.kind == "changes" and x.has_inputs for x in exits):
            self._small_changes[subject] += isinstance(subject, ControlFlowGraph)
            if self._small_changes[subject] == _CALLS_TO_INLINE:
                self.inlined.add(subject)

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

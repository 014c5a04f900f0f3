"""`StateGenerator`: the row of each state."""

from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any

from exactdelina.base.watchdog import Interrupted
from exactdelina.chains.exploring import Row
from exactdelina.game.builder import callees
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.decisions import Decision, Decisions
from exactdelina.game.builder.program import ControlFlowGraph, Location
from exactdelina.game.builder.runs import Edge, MustInlineError, Runner
from exactdelina.game.builder.states import (
    BOXED,
    CALLING,
    NEVER,
    REPLAY,
    RESTART,
    START,
    Absorbing,
    Position,
    State,
    location_number,
)
from exactdelina.game.builder.tables import Table, Values
from exactdelina.game.reductions.rewards import Mode
from exactdelina.game.runtime.assumptions import Premise, Reduction
from exactdelina.game.runtime.context import UNREPEATABLE, NewDraw, Refusal, Signal
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.draws.choices import NewChoice, choose
from exactdelina.game.runtime.heap.kinds import UnsavableError
from exactdelina.game.runtime.heap.snapshots import Saver, value_key

if TYPE_CHECKING:
    from exactdelina.game.builder.summaries import Summaries

_TRIES = 20  # for a run during which another thread may have drawn
# The first runs are all made twice, and then one in so many: of a library's, and of any others.
_ALWAYS_REPEATED, _REPEATED_EVERY, _SELDOM = 50, 8, 64
_HIDDEN_DRAW = (
    "something draws here in a way that cannot be intercepted; make the draw with `random` or "
    "`numpy.random`"
)
_TRIED_VALUES = 6
_NO_POSITION = Position(())


_ONWARD = Table([None], values=[None])
_CALL, _FRAME, _SHUFFLE = Table(["call"]), Table(["frame"]), Table(["shuffle"])


def _gist(edge: Edge) -> Any:
    """CPython may give an error the next line, once it has joined two instructions into one."""
    is_error = type(edge[0]) is Absorbing and edge[0].kind in ("error", "raises")
    return edge[0].kind if is_error else edge


class StateGenerator:
    """Of a whole game, given its `root` call; or of a helper whose value has that `mode`."""

    def __init__(
        self,
        summaries: "Summaries",
        root: tuple[Call, ControlFlowGraph | None] | None = None,
        mode: Mode = "used",
    ) -> None:
        self.summaries, self.root = summaries, root
        self.runner = Runner(summaries.workspace, "result" if root else mode)
        self.heap, program, self.states, self.context = summaries.workspace[:4]
        self._locations, self._tables = program.locations, summaries.at_light_states
        self._keys, self.decisions = summaries.keys, Decisions(self.runner)
        self._is_suspect = self.heap.reach.has_library or not program.holds(
            Premise.ALL_DRAWS_ARE_SEEN
        )

    @property
    def extra_work(self) -> int:
        return self.states.extra_work

    def row(self, state: State) -> Row:
        head = state[0]
        if head >= 0:
            location, table = self._locations[head], _ONWARD
            if location.is_call:
                key = (self._keys.get(head) or self._new_key(head))(state)
                table = self._tables.get(key) or self._tables.setdefault(key, self._table(state))
            if table.is_decision:
                return self._decided(state, table)
            if table.values and (edges := self._quick_edges(state, location, table.values)):
                return edges, table.weights
        elif head == BOXED:
            table = self._table(state) if self._locations[state[1]].is_call else _ONWARD
            if table.is_decision:
                return self._decided(state, table)
        elif head == REPLAY:
            _, origin, choice, prefix, weights = state
            edges = [self.run(origin, choice, (*prefix, i)) for i, w in enumerate(weights) if w]
            if saw := self.decisions.replayed.pop(state, None):
                self.decisions.found[state] = Decision(saw.options, edges, saw)
            return edges, list(filter(None, weights))
        else:
            table = Table([NEVER]) if state == NEVER else _ONWARD
        edges = [(NEVER, ()) if x == NEVER else self.run(state, x, ()) for x in table.choices]
        return edges, table.weights

    def _decided(self, state: State, table: Table) -> Row:
        self.decisions.allow(state)
        edges = state[0] >= 0 and self._quick_edges(state, self._locations[state[0]], table.values)
        edges = edges or [self.run(state, option, ()) for option in table.choices]
        self.decisions.found[state] = Decision(table.values, edges, None)
        return edges, table.weights

    def pushed(self, state: State) -> tuple[State, Mode] | None:
        """If the state would push a frame: the start of that call by itself, and its mode."""
        number = location_number(state)
        if number is None or not (location := self._locations[number]).is_call:
            return None
        if self._table(state) is not _FRAME:
            return None
        self.context.begin()
        try:
            if location.as_tail((at := self.states.loaded(state)).frame):
                return None
            call = self.runner.call_at(at)[0]
            snapshot = Saver(self.heap.constants).snapshot(self.heap.changed(), call, call.framing)
        except (UnsavableError, RecursionError):
            raise MustInlineError from None
        finally:
            self.heap.reset()
        return (CALLING, snapshot, False), location.callee_mode

    def _quick_edges(
        self, state: State, location: Location, values: Sequence[Any]
    ) -> list[Edge] | None:
        """None if a step draws, raises or changes the world. The row is then made with care."""
        if self._is_suspect:
            return None
        step, context = location.step(), self.context
        context.begin()
        try:
            if self.heap.can_change:
                edges = [self._harmless(step(state, value)) for value in values]
            else:
                edges = [step(state, value) for value in values]
            if list in map(type, edges):
                finished = self.runner.finished
                edges = [x if type(x) is tuple else finished(x, _NO_POSITION) for x in edges]
            if not context.signal and (
                location.is_steady or self._is_steady(state, location, values)
            ):
                return edges
        except (Interrupted, KeyboardInterrupt, MemoryError):
            raise
        except BaseException:
            pass
        self.heap.reset()
        return None

    def _is_steady(self, state: State, location: Location, values: Sequence[Any]) -> bool:
        """Tell whether the place's step repeats itself, which is tried once for each place."""
        if self.context.has_symbols:
            return True
        step = location.step()
        first, second = ([step(state, x) for x in values[:_TRIED_VALUES]] for _ in range(2))
        location.is_steady = all(
            type(a) is list or a == b for a, b in zip(first, second, strict=True)
        )
        return location.is_steady

    def _harmless(self, out: Any) -> Any:
        if self.heap.changed():
            raise Signal
        return out

    def run(self, state: State, choice: Any, prefix: tuple[int, ...]) -> Edge:
        self.states.extra_work += 10 + len(prefix)
        try:
            once = self._without_real_draws if self._is_suspect else self._once
            edge, summaries = once(state, choice, prefix), self.summaries
            summaries.runs += 1
            every = _REPEATED_EVERY if self._is_suspect else _SELDOM
            is_due = summaries.runs < _ALWAYS_REPEATED or summaries.runs % every == 0
            if is_due and not self.context.has_symbols:  # which cannot be compared
                constants = len(self.heap.constants.values)
                # A value that cannot be taken apart, such as a path, is a new constant each time.
                again = once(state, choice, prefix)
                if _gist(again) != _gist(edge) and self._is_only_values(constants):
                    raise Refusal(UNREPEATABLE)
            return edge
        except Refusal as refusal:
            refusal.line = refusal.line or self.runner.line_of(state)
            raise

    def _is_only_values(self, start: int) -> bool:
        return all(value_key(x) is not None for x in self.heap.constants.values[start:])

    def _once(self, state: State, choice: Any, prefix: tuple[int, ...]) -> Edge:
        self.context.begin(prefix)
        try:
            if state[0] in (START[0], RESTART):
                assert self.root
                if state != START:
                    self.states.applied(state[1])
                edge = self.runner.started(*self.root)
            elif state[0] == CALLING:
                edge = self.runner.helper_started(*state[1:])
            else:
                edge = self.runner.resumed(state, choice)
            if self.context.signal:
                raise self.context.signal
        except NewDraw as draw:
            edge = (REPLAY, state, choice, prefix, draw.weights), ()
            if isinstance(draw, NewChoice):
                self.decisions.add_replayed(edge[0], draw)
        finally:
            self.heap.reset()
        if len(self.context.taken) < len(prefix):
            raise Refusal(UNREPEATABLE)
        return edge

    def _without_real_draws(self, state: State, choice: Any, prefix: tuple[int, ...]) -> Edge:
        for _ in range(_TRIES):
            before = patches.real_state()
            edge = self._once(state, choice, prefix)
            if patches.real_state() == before:
                return edge
        self.summaries.drew_really = True
        raise Refusal(_HIDDEN_DRAW)

    def _new_key(self, head: int) -> Callable[[State], Hashable]:
        location, ceilings = self._locations[head], list[int | None]()
        routine = location.routine
        callee = routine.scope.resolve(location.node.code.call.func)
        if head == location.number and type(callee) is FunctionType:
            scope = routine.program.survey.scope(callee)
            graph = scope and routine.program.graph(scope)
            ceilings = graph.ceilings if graph else []
        return self._keys.setdefault(head, location.operand_key(ceilings))

    def _table(self, state: State) -> Table:
        self.context.begin()
        try:
            at = self.states.loaded(state)
            location = self._locations[at.frame[0]]
            try:
                call, graph = self.runner.call_at(at)
            except (Exception, NewDraw, Refusal):  # the step meets it again, at its own line
                return _CALL
            if call.callee is choose:
                if options := self.context.may_choose and callees.plain_options(call):
                    return Table(Values(options), (1,) * len(options), options, len(options) > 1)
                return _CALL
            if faces := callees.faces(call):
                return self.summaries.merged(self.summaries.uniform(faces), location)
            if listed := callees.listing(call, self.summaries.workspace.program):
                return Table(Values(listed[0]), listed[1], listed[0])
            is_lazy = self.summaries.workspace.program.holds(Reduction.LAZY_SHUFFLES)
            if is_lazy and (cards := callees.list_to_shuffle(call)) is not None:
                return _CALL if id(cards) in self.heap.reach.pinned else _SHUFFLE
            tail = location.routine.counters.tails.get(location.node)
            is_tail = graph and tail and tail[1] is None
            subject, otherwise = (graph, _FRAME) if graph else (location.line, _CALL)
            is_off = not self.summaries.workspace.program.holds(Reduction.SUMMARIES)
            if (
                is_off
                or subject in self.summaries.inlined
                or (is_tail and not self.summaries.workspace.overflow.catcher)
            ):
                return otherwise
            try:
                snapshot = Saver(self.heap.constants).snapshot(
                    self.heap.changed(), call, call.framing
                )
            except (UnsavableError, RecursionError):
                return otherwise
        finally:
            self.heap.reset()
        try:
            start = CALLING, snapshot, location.unordered and not graph
            table = self.summaries.table(start, subject)
            return self.summaries.merged(table, location) if table else otherwise
        except Refusal as refusal:
            refusal.line = refusal.line or location.line
            raise

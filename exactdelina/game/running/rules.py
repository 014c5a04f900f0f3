"""`Rules`: the row of each state."""

from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any

from exactdelina.base.watchdog import Interrupted
from exactdelina.chains.exploring import Row
from exactdelina.game.assumptions import Premise, Reduction
from exactdelina.game.draws import patches
from exactdelina.game.draws.choices import NewChoice, choose
from exactdelina.game.draws.trail import UNREPEATABLE, NewDraw, Refusal, Signal
from exactdelina.game.running import callees
from exactdelina.game.running.callees import Call
from exactdelina.game.running.decisions import Decision, Decisions
from exactdelina.game.running.runs import Edge, NotAloneError, Runner
from exactdelina.game.running.states import (
    CALLING,
    HEAVY,
    NEVER,
    REPLAY,
    RESTART,
    START,
    Ending,
    Position,
    State,
    place_number,
)
from exactdelina.game.running.tables import Table, Values
from exactdelina.game.states.kinds import UnsavableError
from exactdelina.game.states.saving import Saver, value_key
from exactdelina.game.steps.counters import Mode
from exactdelina.game.steps.routine import Graph, Place

if TYPE_CHECKING:
    from exactdelina.game.running.helpers import Helpers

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
    is_error = type(edge[0]) is Ending and edge[0].kind in ("error", "raises")
    return edge[0].kind if is_error else edge


class Rules:
    """Of a whole game, given its `root` call; or of a helper whose value has that `mode`."""

    def __init__(
        self, helpers: "Helpers", root: tuple[Call, Graph | None] | None = None, mode: Mode = "used"
    ) -> None:
        self.helpers, self.root = helpers, root
        self.runner = Runner(helpers.context, "result" if root else mode)
        self.world, program, self.states, self.trail = helpers.context[:4]
        self._places, self._tables = program.places, helpers.at_light_states
        self._keys, self.decisions = helpers.keys, Decisions(self.runner)
        self._is_suspect = self.world.reach.has_library or not program.holds(
            Premise.ALL_DRAWS_ARE_SEEN
        )

    @property
    def burden(self) -> int:
        return self.states.burden

    def row(self, state: State) -> Row:
        head = state[0]
        if head >= 0:
            place, table = self._places[head], _ONWARD
            if place.is_call:
                key = (self._keys.get(head) or self._new_key(head))(state)
                table = self._tables.get(key) or self._tables.setdefault(key, self._table(state))
            if table.is_decision:
                return self._decided(state, table)
            if table.values and (edges := self._quick_edges(state, place, table.values)):
                return edges, table.weights
        elif head == HEAVY:
            table = self._table(state) if self._places[state[1]].is_call else _ONWARD
            if table.is_decision:
                return self._decided(state, table)
        elif head == REPLAY:
            _, origin, choice, script, weights = state
            edges = [self.run(origin, choice, (*script, i)) for i, w in enumerate(weights) if w]
            if saw := self.decisions.replayed.pop(state, None):
                self.decisions.found[state] = Decision(saw.options, edges, saw)
            return edges, list(filter(None, weights))
        else:
            table = Table([NEVER]) if state == NEVER else _ONWARD
        edges = [(NEVER, ()) if x == NEVER else self.run(state, x, ()) for x in table.choices]
        return edges, table.weights

    def _decided(self, state: State, table: Table) -> Row:
        self.decisions.allow(state)
        edges = state[0] >= 0 and self._quick_edges(state, self._places[state[0]], table.values)
        edges = edges or [self.run(state, option, ()) for option in table.choices]
        self.decisions.found[state] = Decision(table.values, edges, None)
        return edges, table.weights

    def pushed(self, state: State) -> tuple[State, Mode] | None:
        """If the state would push a frame: the start of that call by itself, and its mode."""
        number = place_number(state)
        if number is None or not (place := self._places[number]).is_call:
            return None
        if self._table(state) is not _FRAME:
            return None
        self.trail.begin()
        try:
            if place.as_tail((at := self.states.loaded(state)).frame):
                return None
            call = self.runner.call_at(at)[0]
            record = Saver(self.world.constants).record(self.world.changed(), call, call.framing)
        except (UnsavableError, RecursionError):
            raise NotAloneError from None
        finally:
            self.world.reset()
        return (CALLING, record, False), place.callee_mode

    def _quick_edges(self, state: State, place: Place, values: Sequence[Any]) -> list[Edge] | None:
        """None if a step draws, raises or changes the world. The row is then made with care."""
        if self._is_suspect:
            return None
        step, trail = place.step(), self.trail
        trail.begin()
        try:
            if self.world.can_change:
                edges = [self._harmless(step(state, value)) for value in values]
            else:
                edges = [step(state, value) for value in values]
            if list in map(type, edges):
                finished = self.runner.finished
                edges = [x if type(x) is tuple else finished(x, _NO_POSITION) for x in edges]
            if not trail.signal and (place.is_steady or self._is_steady(state, place, values)):
                return edges
        except (Interrupted, KeyboardInterrupt, MemoryError):
            raise
        except BaseException:
            pass
        self.world.reset()
        return None

    def _is_steady(self, state: State, place: Place, values: Sequence[Any]) -> bool:
        """Tell whether the place's step repeats itself, which is tried once for each place."""
        if self.trail.has_symbols:
            return True
        step = place.step()
        first, second = ([step(state, x) for x in values[:_TRIED_VALUES]] for _ in range(2))
        place.is_steady = all(type(a) is list or a == b for a, b in zip(first, second, strict=True))
        return place.is_steady

    def _harmless(self, out: Any) -> Any:
        if self.world.changed():
            raise Signal
        return out

    def run(self, state: State, choice: Any, script: tuple[int, ...]) -> Edge:
        self.states.burden += 10 + len(script)
        try:
            once = self._without_real_draws if self._is_suspect else self._once
            edge, helpers = once(state, choice, script), self.helpers
            helpers.runs += 1
            every = _REPEATED_EVERY if self._is_suspect else _SELDOM
            is_due = helpers.runs < _ALWAYS_REPEATED or helpers.runs % every == 0
            if is_due and not self.trail.has_symbols:  # which cannot be compared
                constants = len(self.world.constants.values)
                # A value that cannot be taken apart, such as a path, is a new constant each time.
                again = once(state, choice, script)
                if _gist(again) != _gist(edge) and self._is_only_values(constants):
                    raise Refusal(UNREPEATABLE)
            return edge
        except Refusal as refusal:
            refusal.line = refusal.line or self.runner.line_of(state)
            raise

    def _is_only_values(self, start: int) -> bool:
        return all(value_key(x) is not None for x in self.world.constants.values[start:])

    def _once(self, state: State, choice: Any, script: tuple[int, ...]) -> Edge:
        self.trail.begin(script)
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
            if self.trail.signal:
                raise self.trail.signal
        except NewDraw as draw:
            edge = (REPLAY, state, choice, script, draw.weights), ()
            if isinstance(draw, NewChoice):
                self.decisions.add_replayed(edge[0], draw)
        finally:
            self.world.reset()
        if len(self.trail.taken) < len(script):
            raise Refusal(UNREPEATABLE)
        return edge

    def _without_real_draws(self, state: State, choice: Any, script: tuple[int, ...]) -> Edge:
        for _ in range(_TRIES):
            before = patches.real_state()
            edge = self._once(state, choice, script)
            if patches.real_state() == before:
                return edge
        self.helpers.drew_really = True
        raise Refusal(_HIDDEN_DRAW)

    def _new_key(self, head: int) -> Callable[[State], Hashable]:
        place, ceilings = self._places[head], list[int | None]()
        routine = place.routine
        callee = routine.scope.resolve(place.node.code.call.func)
        if head == place.number and type(callee) is FunctionType:
            scope = routine.program.survey.scope(callee)
            graph = scope and routine.program.graph(scope)
            ceilings = graph.ceilings if graph else []
        return self._keys.setdefault(head, place.operand_key(ceilings))

    def _table(self, state: State) -> Table:
        self.trail.begin()
        try:
            at = self.states.loaded(state)
            place = self._places[at.frame[0]]
            try:
                call, graph = self.runner.call_at(at)
            except (Exception, NewDraw, Refusal):  # the step meets it again, at its own line
                return _CALL
            if call.callee is choose:
                if options := self.trail.may_choose and callees.plain_options(call):
                    return Table(Values(options), (1,) * len(options), options, len(options) > 1)
                return _CALL
            if faces := callees.faces(call):
                return self.helpers.merged(self.helpers.uniform(faces), place)
            if listed := callees.listing(call, self.helpers.context.program):
                return Table(Values(listed[0]), listed[1], listed[0])
            is_lazy = self.helpers.context.program.holds(Reduction.LAZY_SHUFFLES)
            if is_lazy and (cards := callees.list_to_shuffle(call)) is not None:
                return _CALL if id(cards) in self.world.reach.pinned else _SHUFFLE
            tail = place.routine.counters.tails.get(place.node)
            is_tail = graph and tail and tail[1] is None
            subject, otherwise = (graph, _FRAME) if graph else (place.line, _CALL)
            is_off = not self.helpers.context.program.holds(Reduction.SUMMARIES)
            if (
                is_off
                or subject in self.helpers.not_alone
                or (is_tail and not self.helpers.context.overflow.catcher)
            ):
                return otherwise
            try:
                record = Saver(self.world.constants).record(
                    self.world.changed(), call, call.framing
                )
            except (UnsavableError, RecursionError):
                return otherwise
        finally:
            self.world.reset()
        try:
            start = CALLING, record, place.unordered and not graph
            table = self.helpers.table(start, subject)
            return self.helpers.merged(table, place) if table else otherwise
        except Refusal as refusal:
            refusal.line = refusal.line or place.line
            raise

"""One run: from a state, by one choice at its call, to the next state."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from exactdelina.game.draws import patches
from exactdelina.game.draws.deck import shuffled
from exactdelina.game.draws.trail import WHOLE_TYPES, Lesson, Refusal, Signal, Trail
from exactdelina.game.places import Line, is_ours
from exactdelina.game.running import callees
from exactdelina.game.running.callees import Call
from exactdelina.game.running.leftovers import Leftovers
from exactdelina.game.running.overflow import Overflow
from exactdelina.game.running.states import Ending, Position, State, States, is_light, place_number
from exactdelina.game.states.kinds import UnsavableError
from exactdelina.game.states.saving import Record, ResultSaver, Saver
from exactdelina.game.states.symbols import Far
from exactdelina.game.states.world import World
from exactdelina.game.steps import runtime
from exactdelina.game.steps.counters import Channel, Factors, Mode
from exactdelina.game.steps.emitting import RETURNS
from exactdelina.game.steps.routine import Graph, Place, Program

Edge = tuple[Any, Factors]
# A call is made in the step, run as a frame, or is a shuffle; or it has one of a helper's endings.
Choice = Literal["call", "frame", "shuffle"] | Ending | None
_Onward = tuple[Callable[[Any, Any], Any], Any, Position]


class NotAloneError(Signal):
    """A helper cannot be solved apart from its caller."""


class Context(NamedTuple):
    """What all the runs of a game share."""

    world: World
    program: Program
    states: States
    trail: Trail
    messages: dict[Ending, str]  # the first seen for each error
    added: set[Channel]  # channels that stand for an addition that was skipped
    spoiled: set[Channel]  # channels with a value that is no integer
    overflow: Overflow
    leftovers: Leftovers


class Runner:
    """For a whole game, in the mode "result"; or for one call, whose endings say what it did."""

    def __init__(self, context: Context, mode: Mode) -> None:
        self.context, self.mode, self.is_helper = context, mode, mode != "result"
        self.world, self.program, self.states, self.trail = context[:4]
        self._unchanged: Record = ()  # a helper's inputs and the world, as they were given

    def started(self, call: Call, graph: Graph | None, unordered: bool = False) -> Edge:
        """Of the game, or of a helper once it has been given its `inputs`."""
        return self._called(call, graph, Position(()), unordered)

    def helper_started(self, record: Record, unordered: bool) -> Edge:
        values, inputs = self.states.applied(record)
        self._unchanged = self._effects(inputs, [])
        call, graph = callees.prepared(Call(*values), self.program)
        return self._called(call, graph, Position((), (), tuple(inputs)), unordered)

    def _called(self, call: Call, graph: Graph | None, at: Position, unordered: bool) -> Edge:
        if graph:
            return self._onward(*self._entered(call, graph, self.mode, at))
        self.trail.unordered = unordered and bool(patches.draw_name(call.callee))
        return self._onward(lambda *_: [RETURNS, call.made(), ()], None, at)

    def _entered(self, call: Call, graph: Graph, mode: Mode, at: Position) -> _Onward:
        start, variables = graph.routine(mode).start, graph.bound(*call)
        assert variables is not None
        return start.step(), None, at._replace(frame=start.entered(variables))

    def call_at(self, at: Position) -> tuple[Call, Graph | None]:
        place = self.program.places[at.frame[0]]
        call = Call(*place.operands(at.frame, None))
        return callees.prepared(callees.spelled_out(call), self.program)

    def resumed(self, state: State, choice: Choice) -> Edge:
        at = self.states.loaded(state)
        place = self.program.places[at.frame[0]]
        if choice is None or choice == "call":
            return self._onward(place.step(choice or "value"), None, at)
        if choice == "frame":
            return self._framed(place, at)
        if choice == "shuffle":
            cards, self.trail.has_deck = self.call_at(at)[0].args[0], True
            if self.is_helper and (id(cards) in self.world.holders or _holds(at.inputs, cards)):
                self.trail.stop(NotAloneError())
            return self._onward(place.step(), None, self.states.swapped(at, cards, shuffled(cards)))
        if choice.kind == "value":
            return self._onward(place.step(), choice.detail[1], at)
        saver = Saver(self.world.constants)
        if choice.has_inputs:
            call = callees.unwrapped(Call(*place.operands(at.frame, None)))
            saver.record(self.world.changed(), call, call.framing)
            self.world.reset()
        (value,), _ = self.states.applied(choice.detail, saver.objects)
        if choice.kind == "changes":
            return self._onward(place.step(), value, at)
        return self._onward(_raising, value, at._replace(stack=(*at.stack, at.frame)))

    def _framed(self, place: Place, at: Position) -> Edge:
        call, graph = self.call_at(at)
        assert graph
        self.context.overflow.note_framed(graph.scope.function)
        if tail := place.as_tail(at.frame):
            mode, gains = tail
            self.context.added.update(channel for channel, _ in gains)
            return self._onward(*self._entered(call, graph, mode, at), gains)
        pairs = zip(at.frame[1:], place.outlives_call[1:], strict=True)
        waiting = place.number, *(value if needed else None for value, needed in pairs)
        at = at._replace(stack=(*at.stack, waiting))
        return self._onward(*self._entered(call, graph, place.callee_mode, at))

    def _onward(
        self, step: Callable[[Any, Any], Any], value: Any, at: Position, gains: Factors = ()
    ) -> Edge:
        """Run a step, and those of the callers that it returns or raises to."""
        places, (frame, stack, inputs) = self.program.places, at
        while True:
            try:
                out = step(frame, value)
            except BaseException as raised:
                value = runtime.caught(raised)
                while stack and not places[stack[-1][0]].node.handler:
                    runtime.blame(value, places[stack[-1][0]].line)
                    stack = stack[:-1]
                if not stack:
                    return self._failed(value, inputs), gains
                runtime.blame(value, places[stack[-1][0]].line)
                step = places[stack[-1][0]].step("raise")
            else:
                if self.trail.signal:
                    raise self.trail.signal
                if type(out) is tuple:
                    out = [out[0][0], out[0][1:], out[1]]
                if out[0] != RETURNS or not stack:
                    state, more = self.finished(out, Position((), stack, inputs))
                    return state, both_gains(gains, more)
                value, step = out[1], places[stack[-1][0]].step()
                self._check_whole(value, out[2])
            frame, stack = stack[-1], stack[:-1]

    def _check_whole(self, value: Any, channels: Sequence[Channel]) -> None:
        if type(value) not in WHOLE_TYPES and type(value) not in (bool, Far):
            self.context.spoiled.update(channels)

    def finished(self, out: list[Any], rest: Position) -> Edge:
        """The edge for a step's cut, or for a return with no caller."""
        number, values, more = out
        if number == RETURNS:
            gains: Factors = ()
            if not isinstance(self.mode, str):  # the caller would only add it to these channels
                self._check_whole(values, more)
                if type(values) in WHOLE_TYPES:
                    gains, values = tuple((c, n * int(values)) for c, n in self.mode if values), 0
            return self._returned(values, more, rest.inputs), gains
        try:
            return self.states.saved(number, values, rest), more
        except (UnsavableError, RecursionError) as error:
            place = self.program.places[number]
            what = "a deeply nested value" if isinstance(error, RecursionError) else error
            note = f"{what} is in use at {place.line}"
            self.trail.stop(Lesson(place.routine.site(place.node), note))

    def _returned(self, value: Any, counted: Sequence[Channel], inputs: Sequence[Any]) -> Ending:
        if self.is_helper:
            record = self._effects(inputs, [value])
            if is_light(value) and record[:-1] == self._unchanged:
                return Ending("value", (record[-1], value))
            return Ending("changes", record, has_inputs=bool(self._unchanged))
        whole = []
        for channel in counted:
            if (cls := type(value[channel[0]] if channel else value)) in WHOLE_TYPES or cls is Far:
                whole.append(channel)
            else:
                self.context.spoiled.add(channel)
        try:
            record = (saver := ResultSaver(self.world.constants)).record((), [value])
        except (UnsavableError, RecursionError) as error:
            what = "a deeply nested value" if isinstance(error, RecursionError) else error
            reason = (
                f"the result holds {what}; return numbers, strings, or lists and tuples of them"
            )
            self.trail.stop(Refusal(reason))
        self.context.leftovers.note(saver.objects)
        return Ending("result", record, (*whole,))

    def _failed(self, error: BaseException, inputs: Sequence[Any]) -> Ending:
        if self.is_helper:
            return Ending(
                "raises", self._effects(inputs, [error]), has_inputs=bool(self._unchanged)
            )
        ending = Ending("error", (type(error).__name__, runtime.line_of(error)))
        if ending not in self.context.messages:
            self.context.messages[ending] = _message(error)
        self.context.leftovers.note()
        return ending

    def _effects(self, inputs: Sequence[Any], values: Sequence[Any]) -> Record:
        try:
            saver = Saver(self.world.constants, inputs)
            record = saver.record([*self.world.changed(), *inputs], values)
        except (UnsavableError, RecursionError):
            self.trail.stop(NotAloneError())
        self.states.burden += saver.size
        return record

    def line_of(self, state: State) -> Line | None:
        number = place_number(state)
        line = None if number is None else self.program.places[number].line
        return line if line and not is_ours(line.file) else None


def _raising(frame: State, error: BaseException) -> None:
    raise error


def _holds(values: Sequence[Any], value: Any) -> bool:
    return any(x is value for x in values)


def both_gains(first: Factors, second: Factors) -> Factors:
    if not first:
        return second
    totals = dict(first)
    for channel, amount in second:
        totals[channel] = totals.get(channel, 0) + amount
    return tuple((channel, total) for channel, total in totals.items() if total)


def _message(error: BaseException) -> str:
    """Its `__str__` may be the user's, which must not draw here."""
    plain = all(type(x) in (str, int, float, bool) for x in error.args)
    if plain and type(type(error).__str__) is not type(_message):
        return str(error)
    return ", ".join(x for x in error.args if type(x) is str)

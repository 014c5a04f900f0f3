"""One run: from a state, by one choice at its call, to the next state."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from exactdelina.chains.model import Edge, Rewards, RewardStructure, both_rewards
from exactdelina.game.builder import callees
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.leftovers import Leftovers
from exactdelina.game.builder.overflow import Overflow
from exactdelina.game.builder.plans import Choice, Dispatch
from exactdelina.game.builder.program import ControlFlowGraph, Location, Program
from exactdelina.game.builder.shapes import is_scalar
from exactdelina.game.builder.states import (
    Absorbing,
    Position,
    State,
    States,
    location_number,
)
from exactdelina.game.frontend.codegen import RETURNS
from exactdelina.game.reductions.rewards import Mode
from exactdelina.game.runtime import support
from exactdelina.game.runtime.context import (
    WHOLE_TYPES,
    Deoptimisation,
    ExecutionContext,
    Refusal,
    Signal,
)
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.draws.deck import shuffled
from exactdelina.game.runtime.heap.constants import Snapshot
from exactdelina.game.runtime.heap.kinds import UnsavableError
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.heap.snapshots import ResultSaver, Saver
from exactdelina.game.runtime.origins import Line, is_ours
from exactdelina.game.runtime.questions import Asked
from exactdelina.game.runtime.symbolic.counters import Far

_Onward = tuple[Callable[[Any, Any], Any], Any, Position]


class MustInlineError(Signal):
    """A helper cannot be solved apart from its caller."""


class Workspace(NamedTuple):
    """It holds what all the runs of a game share."""

    heap: Heap
    program: Program
    states: States
    context: ExecutionContext
    messages: dict[Absorbing, str]  # the first seen for each error
    added: set[RewardStructure]  # those that stand for an addition that was skipped
    spoiled: set[RewardStructure]  # those with a value that is no integer
    overflow: Overflow
    leftovers: Leftovers


class Runner:
    """A runner runs a whole game, in the mode "result", or one call that is being summarised.

    A call's absorbing states say what it did.
    """

    def __init__(self, workspace: Workspace, mode: Mode) -> None:
        self.workspace, self.mode, self.is_helper = workspace, mode, mode != "result"
        self.heap, self.program, self.states, self.context = workspace[:4]
        self._returns: dict[Any, Absorbing] = {}
        self._unchanged: Snapshot = ()  # a helper's inputs and the heap, as they were given

    def started(self, call: Call, graph: ControlFlowGraph | None) -> Edge:
        """Give the first edge of the game, or of a helper once it has been given its `inputs`."""
        return self._called(call, graph, Position(()), None)

    def helper_started(self, snapshot: Snapshot, asked: Asked | None) -> Edge:
        values, inputs = self.states.applied(snapshot)
        self._unchanged = self._effects(inputs, [])
        call, graph = callees.prepared(Call(*values), self.program)
        return self._called(call, graph, Position((), (), tuple(inputs)), asked)

    def _called(
        self, call: Call, graph: ControlFlowGraph | None, at: Position, asked: Asked | None
    ) -> Edge:
        if graph:
            return self._onward(*self._entered(call, graph, self.mode, at))
        self.context.asked = asked if patches.draw_name(call.callee) else None
        return self._onward(lambda *_: [RETURNS, call.made(), ()], None, at)

    def _entered(self, call: Call, graph: ControlFlowGraph, mode: Mode, at: Position) -> _Onward:
        start, variables = graph.routine(mode).start, graph.bound(*call)
        assert variables is not None
        return start.step(), None, at._replace(frame=start.entered(variables))

    def resumed(self, state: State, choice: Choice) -> Edge:
        at = self.states.loaded(state)
        location = self.program.locations[at.frame[0]]
        if isinstance(choice, Dispatch):
            if choice is Dispatch.FRAME:
                return self._framed(location, at)
            if choice is Dispatch.SHUFFLE:
                return self._shuffled(location, at)
            return self._onward(
                location.step("call" if choice is Dispatch.REPLAY else "value"), None, at
            )
        if choice.kind == "value":
            return self._onward(location.step(), choice.detail[1], at)
        saver = Saver(self.heap.constants)
        if choice.has_inputs:
            call = callees.unwrapped(Call(*location.operands(at.frame, None)))
            saver.snapshot(self.heap.changed(), call, call.framing)
            self.heap.reset()
        (value,), _ = self.states.applied(choice.detail, saver.objects)
        if choice.kind == "changes":
            return self._onward(location.step(), value, at)
        return self._onward(_raising, value, at._replace(stack=(*at.stack, at.frame)))

    def _shuffled(self, location: Location, at: Position) -> Edge:
        cards, self.context.has_deck = callees.called_at(at.frame, self.program)[0].args[0], True
        if self.is_helper and (id(cards) in self.heap.holders or _holds(at.inputs, cards)):
            self.context.stop(MustInlineError())
        deck = shuffled(
            location.alike.representatives(cards) if location.alike else cards, location.forgets
        )
        return self._onward(location.step(), None, self.states.swapped(at, cards, deck))

    def _framed(self, location: Location, at: Position) -> Edge:
        call, graph = callees.called_at(at.frame, self.program)
        assert graph
        self.workspace.overflow.note_framed(graph.scope.function)
        if tail := location.as_tail(at.frame):
            mode, rewards = tail
            self.workspace.added.update(structure for structure, _ in rewards)
            return self._onward(*self._entered(call, graph, mode, at), rewards)
        pairs = zip(at.frame[1:], location.outlives_call[1:], strict=True)
        waiting = location.number, *(value if needed else None for value, needed in pairs)
        at = at._replace(stack=(*at.stack, waiting))
        return self._onward(*self._entered(call, graph, location.callee_mode, at))

    def _onward(
        self, step: Callable[[Any, Any], Any], value: Any, at: Position, rewards: Rewards = ()
    ) -> Edge:
        """Run a step, and those of the callers that it returns or raises to."""
        locations, (frame, stack, inputs) = self.program.locations, at
        while True:
            try:
                out = step(frame, value)
            except BaseException as raised:
                value = support.caught(raised)
                while stack and not locations[stack[-1][0]].node.handler:
                    support.blame(value, locations[stack[-1][0]].line)
                    stack = stack[:-1]
                if not stack:
                    return self._failed(value, inputs), rewards
                support.blame(value, locations[stack[-1][0]].line)
                step = locations[stack[-1][0]].step("raise")
            else:
                if self.context.signal:
                    raise self.context.signal
                if out[0] != RETURNS or not stack:
                    state, more = self._finished(out, Position((), stack, inputs))
                    return state, both_rewards(rewards, more)
                value, step = out[1], locations[stack[-1][0]].step()
                self._check_whole(value, out[2])
            frame, stack = stack[-1], stack[:-1]

    def settled(self, out: list[Any], stack: tuple[State, ...], inputs: tuple[Any, ...]) -> Edge:
        """Give the edge for what a step has given, after any callers that it returns to."""
        if stack or self.context.signal:
            return self._onward(_given, out, Position((), stack, inputs))
        return self._finished(out, Position((), stack, inputs))

    def _check_whole(self, value: Any, structures: Sequence[RewardStructure]) -> None:
        if type(value) not in WHOLE_TYPES and type(value) not in (bool, Far):
            self.workspace.spoiled.update(structures)

    def _finished(self, out: list[Any], rest: Position) -> Edge:
        """Give the edge for a step's cut, or for a return with no caller."""
        number, values, more = out
        if number == RETURNS:
            rewards: Rewards = ()
            if not isinstance(self.mode, str):  # the caller would only add it to these totals
                self._check_whole(values, more)
                if type(values) in WHOLE_TYPES:
                    rewards, values = tuple((c, n * int(values)) for c, n in self.mode if values), 0
            return self._returned(values, more, rest.inputs), rewards
        try:
            return self.states.saved(number, values, rest), more
        except (UnsavableError, RecursionError) as error:
            location = self.program.locations[number]
            what = "a deeply nested value" if isinstance(error, RecursionError) else error
            note = f"{what} is in use at {location.line}"
            self.context.stop(Deoptimisation(location.routine.site(location.node), note))

    def _returned(
        self, value: Any, counted: Sequence[RewardStructure], inputs: Sequence[Any]
    ) -> Absorbing:
        """Give the state for a return, which is remembered for a scalar with no side effects."""
        heap = self.heap
        if not is_scalar(value) or inputs or heap.repeated or heap.changed():
            return self._state_of_return(value, counted, inputs)
        if (found := self._returns.get(key := (type(value), value, counted))) is None:
            found = self._returns[key] = self._state_of_return(value, counted, inputs)
        return found

    def _state_of_return(
        self, value: Any, counted: Sequence[RewardStructure], inputs: Sequence[Any]
    ) -> Absorbing:
        if self.is_helper:
            snapshot = self._effects(inputs, [value])
            if is_scalar(value) and snapshot[:-1] == self._unchanged:
                return Absorbing("value", (snapshot[-1], value))
            return Absorbing("changes", snapshot, has_inputs=bool(self._unchanged))
        whole = []
        for structure in counted:
            if (
                cls := type(value[structure[0]] if structure else value)
            ) in WHOLE_TYPES or cls is Far:
                whole.append(structure)
            else:
                self.workspace.spoiled.add(structure)
        try:
            snapshot = (saver := ResultSaver(self.heap.constants)).snapshot((), [value])
        except (UnsavableError, RecursionError) as error:
            what = "a deeply nested value" if isinstance(error, RecursionError) else error
            reason = (
                f"the result holds {what}; return numbers, strings, or lists and tuples of them"
            )
            self.context.stop(Refusal(reason))
        self.workspace.leftovers.note(saver.objects, saver.decks)
        self.states.extra_work += saver.joint.work if saver.joint else 0
        return Absorbing("result", snapshot, (*whole,))

    def _failed(self, error: BaseException, inputs: Sequence[Any]) -> Absorbing:
        if self.is_helper:
            return Absorbing(
                "raises", self._effects(inputs, [error]), has_inputs=bool(self._unchanged)
            )
        terminal = Absorbing("error", (type(error).__name__, support.line_of(error)))
        if terminal not in self.workspace.messages:
            self.workspace.messages[terminal] = _message(error)
        self.workspace.leftovers.note()
        return terminal

    def _effects(self, inputs: Sequence[Any], values: Sequence[Any]) -> Snapshot:
        try:
            saver = Saver(self.heap.constants, inputs)
            snapshot = saver.snapshot([*self.heap.changed(), *inputs], values)
        except (UnsavableError, RecursionError):
            self.context.stop(MustInlineError())
        self.states.extra_work += saver.size
        return snapshot

    def line_of(self, state: State) -> Line | None:
        number = location_number(state)
        line = None if number is None else self.program.locations[number].line
        return line if line and not is_ours(line.file) else None


def _given(frame: State, out: list[Any]) -> list[Any]:
    return out


def _raising(frame: State, error: BaseException) -> None:
    raise error


def _holds(values: Sequence[Any], value: Any) -> bool:
    return any(x is value for x in values)


def _message(error: BaseException) -> str:
    """Give an exception's text. Its `__str__` may be the user's, which must not draw here."""
    plain = all(type(x) in (str, int, float, bool) for x in error.args)
    if plain and type(type(error).__str__) is not type(_message):
        return str(error)
    return ", ".join(x for x in error.args if type(x) is str)

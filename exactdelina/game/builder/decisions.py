"""The states at which the player chooses."""

from collections.abc import Sequence
from types import CodeType
from typing import Any, NamedTuple

from exactdelina.game.builder.plans import Dispatch
from exactdelina.game.builder.runs import MustInlineError, Runner
from exactdelina.game.builder.states import REPLAY, State, location_number
from exactdelina.game.runtime.context import ExecutionContext, Refusal, Signal, following
from exactdelina.game.runtime.draws.cards import Pile
from exactdelina.game.runtime.draws.choices import UNSEEN, NewChoice, Turn
from exactdelina.game.runtime.heap.constants import PLAIN
from exactdelina.game.runtime.heap.kinds import UNBOUND, UnsavableError
from exactdelina.game.runtime.heap.snapshots import Loader, ResultSaver
from exactdelina.game.runtime.origins import Line
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw

_NOT_A_VALUE = (
    "`sees` must have finitely many plain values, and here holds a uniform draw, or an object with "
    "unseen cards; show what is known of it, such as `x > best` or `round(x, 1)`"
)


class Sight(NamedTuple):
    """It holds what a replayed `choose` was given, and its caller's variables as they were then."""

    options: Sequence[Any]
    line: Line
    variables: dict[str, Any]
    code: CodeType


class Decision(NamedTuple):
    """A decision has its options in the order of its edges.

    Replay also finds what `choose` `saw`. `player` and `seen` are those of its `Turn`.
    """

    options: Sequence[Any]
    saw: Sight | None
    player: int
    seen: list[Any] | None


class Decisions:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.found: dict[State, Decision] = {}

    def add(self, state: State, options: Sequence[Any], turn: Turn) -> None:
        self._allow(state, turn)
        self.found[state] = Decision(options, None, *turn)

    def add_replayed(self, state: State, choice: NewChoice) -> None:
        """Note a `choose` that replay has stopped at, before the heap is put back."""
        copies = {name: self.copy(value) for name, value in choice.variables.items()}
        variables = {name: value for name, value in copies.items() if value is not UNBOUND}
        options = [x if (made := self.copy(x)) is UNBOUND else made for x in choice.options]
        seen = choice.turn.seen and self.copy(choice.turn.seen)
        sight = Sight(options, choice.line, variables, choice.code)
        self.found[state] = Decision(options, sight, choice.turn.player, seen)
        self.runner.heap.reset()
        if seen is UNBOUND:
            raise Refusal(_NOT_A_VALUE, choice.line)
        self._allow(state, choice.turn)

    def copy(self, value: Any) -> Any:
        """Give a copy of the value that shares nothing with the game, or else UNBOUND."""
        constants = self.runner.heap.constants
        if type(value) in PLAIN:
            return value
        try:
            with following(ExecutionContext()):  # an unseen card would be drawn
                snapshot = ResultSaver(constants).snapshot((), [value])
                return (
                    UNBOUND
                    if constants.joint_in(snapshot)
                    else Loader(constants).values(snapshot)[0]
                )
        except (UnsavableError, RecursionError, Signal):
            return UNBOUND

    def _allow(self, state: State, turn: Turn) -> None:
        """Refuse a decision that follows an unseen draw, and inline a helper that has one.

        A best option depends on the callers too, so no such helper is summarised.
        """
        if self.runner.is_helper:
            raise MustInlineError
        if turn.seen:  # what has not been drawn yet is hidden, as it should be
            return
        origin = state[1] if state[0] == REPLAY else state
        if location_number(origin) is not None and self._may_hide_a_draw(origin):
            objects = self.runner.states.applied(self.runner.states.snapshot_of(origin)[1])[1]
            self.runner.heap.reset()
            if any(map(_is_unseen, objects)):
                raise Refusal(UNSEEN, self.runner.line_of(origin))
        if state[0] == REPLAY and state[2] is Dispatch.SHUFFLE:
            raise Refusal(UNSEEN, self.runner.line_of(origin))

    def _may_hide_a_draw(self, state: State) -> bool:
        kinds = self.runner.heap.constants.kinds
        return (ContinuousDraw in kinds or Pile in kinds) and not self.runner.states.is_bare(state)


def _is_unseen(value: Any) -> bool:
    """Tell whether the value is lazy.

    Such a value is drawn only when it is looked at, which would hide it from the player.
    """
    return type(value) is ContinuousDraw or (
        type(value) is Pile and sum(map(bool, value.counts)) > 1
    )

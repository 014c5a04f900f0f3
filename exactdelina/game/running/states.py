"""The states of a game.

- `(head, *values)`, with head ≥ 0, is light: it is at `places[head]`, its values are immutable
  and have the types that the head stands for, and nothing else is in play.
- `(HEAVY, number, record)` holds the changes to the world, then the values, the stack of callers
  and a helper's inputs.
- `(CALLING, record, unordered)` starts a helper that is solved by itself.
- `(REPLAY, state, choice, script, weights)` is part-way through a step, before a draw.
- `(ENTRY, number)` starts one of several calls that share a chain.
- `(RESTART, record)` starts the game in a world that an earlier trial has left.
- `START`, `NEVER` and an `Ending`.
"""

import enum
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from exactdelina.game.draws.trail import WHOLE_TYPES
from exactdelina.game.draws.values import keeps_identity
from exactdelina.game.states.kinds import Unbound
from exactdelina.game.states.saving import PLAIN, Loader, Record, Saver
from exactdelina.game.states.world import World
from exactdelina.game.steps.counters import Channel
from exactdelina.game.steps.routine import Place

State = tuple[Any, ...]
HEAVY, CALLING, REPLAY, ENTRY, RESTART = -2, -3, -4, -7, -8
START, NEVER = (-5,), (-6,)
_LIGHT = PLAIN | {bool, float, tuple, Fraction, Unbound}


class Ending(NamedTuple):
    """A game ends in a `result` record or an `error`. A helper's endings are the other three."""

    kind: Literal["result", "error", "value", "changes", "raises"]
    detail: Any
    counted: tuple[Channel, ...] = ()
    has_inputs: bool = False  # objects, or changes to the world, that the helper was given


class Position(NamedTuple):
    """A state, loaded. `frame` is what a step takes, and `stack` holds those of the callers."""

    frame: State
    stack: tuple[State, ...] = ()
    inputs: tuple[Any, ...] = ()

    @property
    def framing(self) -> tuple[Any, ...]:
        return *self, *self.stack


def place_number(state: State) -> int | None:
    """An index into the places, if the state is at one."""
    number = state[1] if state[0] == HEAVY else state[0]
    return number if type(number) is int and number >= 0 else None


def is_light(value: Any) -> bool:
    """Whether any equal value of its type would do as well."""
    cls = type(value)
    if cls is tuple:
        return PLAIN.issuperset(map(type, value)) and not keeps_identity()
    if cls is float:
        return value > 0 or value < 0 or (value == 0 and math.copysign(1, value) > 0)
    return cls in _LIGHT or cls in WHOLE_TYPES or isinstance(value, enum.Enum)


class States:
    def __init__(self, world: World, places: list[Place]) -> None:
        self.world, self.places = world, places
        self.burden = 0
        self._heads: dict[tuple[Any, ...], int] = {}

    def saved(self, number: int, values: Sequence[Any], rest: Position) -> State:
        changed = self.world.changed()
        if not (changed or rest.stack or rest.inputs) and all(map(is_light, values)):
            key = number, *map(type, values)
            if (head := self._heads.get(key)) is None:
                head = self._heads[key] = self._new_head(number, key[1:])
            return head, *values
        saver = Saver(self.world.constants)
        record = saver.record(changed, [*values, rest.stack, rest.inputs], rest.framing)
        self.burden += 15 + saver.size
        return HEAVY, number, record

    def _new_head(self, number: int, types: Sequence[object]) -> int:
        if all(cls is int for cls in types):
            return number
        self.places.append(self.places[number])
        return len(self.places) - 1

    def loaded(self, state: State) -> Position:
        """The world is changed to match."""
        if state[0] >= 0:
            return Position(state)
        *values, stack, inputs = self.applied(state[2])[0]
        return Position((state[1], *values), stack, inputs)

    def applied(self, record: Record, given: Sequence[Any] = ()) -> tuple[list[Any], list[Any]]:
        """The record's values, and its shared objects."""
        loader = Loader(self.world.constants, given)
        values = loader.values(record)
        self.world.touch(loader.refilled)
        return values, loader.objects

    def swapped(self, at: Position, old: Any, new: Any) -> Position:
        """A copy in which `new` has taken the place of `old`, in the world too."""
        world, saver = self.world, Saver(self.world.constants)
        saver.swap(old, new)
        world.ever_changed.add(id(old))
        holders = world.changed() + (world.holding(old) if id(old) in world.holders else [])
        refilled = {id(x): x for x in holders if x is not old}
        record = saver.record(refilled.values(), at, at.framing)
        world.reset()
        return Position(*self.applied(record)[0])

"""The states of a game.

- `(head, *values)`, with head ≥ 0, is light: it is at `locations[head]`, its values are immutable
  and have the types that the head stands for, and nothing else is in play.
- `(HEAVY, number, record)` holds the changes to the world, then the values, the stack of callers
  and a helper's inputs.
- `(CALLING, record, unordered)` starts a helper that is solved by itself.
- `(REPLAY, state, choice, script, weights)` is part-way through a step, before a draw.
- `(ENTRY, number)` starts one of several calls that share a chain.
- `(RESTART, record)` starts the game in a world that an earlier trial has left.
- `START`, `NEVER` and an `Absorbing`.
"""

import enum
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from exactdelina.game.builder.program import Location
from exactdelina.game.reductions.rewards import RewardStructure
from exactdelina.game.runtime.context import WHOLE_TYPES
from exactdelina.game.runtime.draws.values import keeps_identity
from exactdelina.game.runtime.heap.kinds import Unbound
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.heap.snapshots import PLAIN, Loader, Saver, Snapshot

State = tuple[Any, ...]
BOXED, CALLING, REPLAY, ENTRY, RESTART = -2, -3, -4, -7, -8
START, NEVER = (-5,), (-6,)
_SCALAR = PLAIN | {bool, float, tuple, Fraction, Unbound}


class Absorbing(NamedTuple):
    """A game ends in a `result` record or an `error`. A helper's endings are the other three."""

    kind: Literal["result", "error", "value", "changes", "raises"]
    detail: Any
    counted: tuple[RewardStructure, ...] = ()
    has_inputs: bool = False  # objects, or changes to the world, that the helper was given


class Position(NamedTuple):
    """A state, loaded. `frame` is what a step takes, and `stack` holds those of the callers."""

    frame: State
    stack: tuple[State, ...] = ()
    inputs: tuple[Any, ...] = ()

    @property
    def framing(self) -> tuple[Any, ...]:
        return *self, *self.stack


def location_number(state: State) -> int | None:
    """An index into the places, if the state is at one."""
    number = state[1] if state[0] == BOXED else state[0]
    return number if type(number) is int and number >= 0 else None


def is_scalar(value: Any) -> bool:
    """Whether any equal value of its type would do as well."""
    cls = type(value)
    if cls is tuple:
        return PLAIN.issuperset(map(type, value)) and not keeps_identity()
    if cls is float:
        return value > 0 or value < 0 or (value == 0 and math.copysign(1, value) > 0)
    return cls in _SCALAR or cls in WHOLE_TYPES or isinstance(value, enum.Enum)


class States:
    def __init__(self, heap: Heap, locations: list[Location]) -> None:
        self.heap, self.locations = heap, locations
        self.extra_work = 0
        self._heads: dict[tuple[Any, ...], int] = {}

    def saved(self, number: int, values: Sequence[Any], rest: Position) -> State:
        changed = self.heap.changed()
        if not (changed or rest.stack or rest.inputs) and all(map(is_scalar, values)):
            key = number, *map(type, values)
            if (head := self._heads.get(key)) is None:
                head = self._heads[key] = self._new_head(number, key[1:])
            return head, *values
        saver = Saver(self.heap.constants)
        snapshot = saver.snapshot(changed, [*values, rest.stack, rest.inputs], rest.framing)
        self.extra_work += 15 + saver.size
        return BOXED, number, snapshot

    def _new_head(self, number: int, types: Sequence[object]) -> int:
        if all(cls is int for cls in types):
            return number
        self.locations.append(self.locations[number])
        return len(self.locations) - 1

    def loaded(self, state: State) -> Position:
        """The world is changed to match."""
        if state[0] >= 0:
            return Position(state)
        *values, stack, inputs = self.applied(state[2])[0]
        return Position((state[1], *values), stack, inputs)

    def applied(self, snapshot: Snapshot, given: Sequence[Any] = ()) -> tuple[list[Any], list[Any]]:
        """The record's values, and its shared objects."""
        loader = Loader(self.heap.constants, given)
        values = loader.values(snapshot)
        self.heap.touch(loader.refilled)
        return values, loader.objects

    def swapped(self, at: Position, old: Any, new: Any) -> Position:
        """A copy in which `new` has taken the place of `old`, in the world too."""
        heap, saver = self.heap, Saver(self.heap.constants)
        saver.swap(old, new)
        heap.ever_changed.add(id(old))
        holders = heap.changed() + (heap.holding(old) if id(old) in heap.holders else [])
        refilled = {id(x): x for x in holders if x is not old}
        snapshot = saver.snapshot(refilled.values(), at, at.framing)
        heap.reset()
        return Position(*self.applied(snapshot)[0])

"""The states of a game, as hashable tuples whose first item says what form they have.

- `(head, *scalars)`, with head ≥ 0, is flat. Its head stands for a location and a `Shape`.
- `(BOXED, number, snapshot)` is at the location with that number, and is too large to be flat.
- `(CALLING, snapshot, asked)` starts a call that is being summarised.
- `(REPLAY, state, choice, prefix, weights)` is part-way through a step, before a draw.
- `(ENTRY, number)` starts one of several calls that share a chain.
- `(RESTART, snapshot)` starts the game with the heap as an earlier trial has left it.
- `START`, `NEVER` and an `Absorbing` state.

The snapshot of a state at a location has the changes to the heap, the live variables, the stack of
callers, and the objects that a summarised call was given.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from exactdelina.chains.model import RewardStructure
from exactdelina.game.builder import shapes
from exactdelina.game.builder.program import Location
from exactdelina.game.builder.shape_code import Loading, Matching
from exactdelina.game.builder.shapes import Pattern, is_scalar
from exactdelina.game.runtime.context import ExecutionContext
from exactdelina.game.runtime.heap.constants import Snapshot
from exactdelina.game.runtime.heap.generated import Objects
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.heap.snapshots import Loader, Saver

State = tuple[Any, ...]
BOXED, CALLING, REPLAY, ENTRY, RESTART = -2, -3, -4, -7, -8
START, NEVER = (-5,), (-6,)
_LARGEST_FLAT = 60  # items of a snapshot
_USES_TO_COMPILE, _MOST_GUARDS = 12, 10  # for one shape; at one location


class Absorbing(NamedTuple):
    """A game ends in a `result` or an `error`, and a summarised call in one of the other three."""

    kind: Literal["result", "error", "value", "changes", "raises"]
    detail: Any
    counted: tuple[RewardStructure, ...] = ()
    has_inputs: bool = False  # the call was given objects, or changes to the heap


class Position(NamedTuple):
    """A position is a state that has been loaded.

    A step takes `frame`, and `stack` has those of the callers.
    """

    frame: State
    stack: tuple[State, ...] = ()
    inputs: tuple[Any, ...] = ()

    @property
    def framing(self) -> tuple[Any, ...]:
        return *self, *self.stack


class Shape:
    """A shape is what the flat states with one head have in common.

    If it `is_bare`, its slots are just the live variables, and so a state is its own frame.
    """

    __slots__ = ("head", "is_bare", "load", "location", "pattern", "uses")

    def __init__(self, head: int, location: Location, pattern: Pattern, is_bare: bool) -> None:
        self.head, self.location, self.pattern, self.is_bare = head, location, pattern, is_bare
        self.uses = 0
        self.load: Callable[[State], Position] | None = None


def location_number(state: State) -> int | None:
    """Give an index into the locations, if the state is at one."""
    number = state[1] if state[0] == BOXED else state[0]
    return number if type(number) is int and number >= 0 else None


class States:
    """It turns what a step leaves into a state, and a state into what a step takes.

    A head is an index into `locations`, which gets another entry for each further shape.
    """

    def __init__(self, heap: Heap, locations: list[Location], context: ExecutionContext) -> None:
        self.heap, self.locations, self._context = heap, locations, context
        self.extra_work = 0
        self._empty = Saver(heap.constants).snapshot((), [(), ()])
        self._by_head: dict[int, Shape] = {}
        self._at: dict[int, dict[Pattern, Shape]] = {}
        self._guards: dict[int, list[Callable[..., State | None]]] = {}

    def shape(self, head: int) -> Shape:
        """Give the shape for a head.

        A location's own number is the head for variables that are all integers.
        """
        if head not in self._by_head:
            return self._shape(head, (int,) * len(self.locations[head].held) + self._empty, True)
        return self._by_head[head]

    def shapes_at(self, number: int) -> list[Shape]:
        """Give the shapes that have been met at a location, the commonest first."""
        return sorted(self._at.get(number, {}).values(), key=lambda shape: -shape.uses)

    def _shape(self, number: int, pattern: Pattern, is_bare: bool) -> Shape:
        known = self._at.get(number) or self._at.setdefault(number, {})
        if (shape := known.get(pattern)) is None:
            location, head = self.locations[number], number
            if not is_bare or any(cls is not int for cls in pattern[:-2]):
                head = len(self.locations)
                self.locations.append(location)
            shape = known[pattern] = self._by_head[head] = Shape(head, location, pattern, is_bare)
        return shape

    def saved(self, number: int, values: Sequence[Any], rest: Position) -> State:
        """Give the state at a location, with the heap as it is now."""
        changed, (_, stack, inputs) = self.heap.changed(), rest
        if not (changed or stack or inputs) and all(map(is_scalar, values)):
            shape = self._shape(number, (*map(type, values), *self._empty), True)
            shape.uses += 1
            return shape.head, *values
        for guard in self._guards.get(number, ()):
            if state := guard(*values, stack, inputs, changed):
                return state
        constants = self.heap.constants
        saver = Saver(constants)
        snapshot = saver.snapshot(changed, [*values, stack, inputs], rest.framing)
        self.extra_work += 15 + saver.size
        if joint := saver.joint:
            self.extra_work += joint.work
            if joint.size > self._context.most_alive[0]:
                self._context.most_alive = joint.size, self.locations[number].line
        self.heap.ever_changed.update(map(id, changed))
        if saver.has_late or self._context.has_symbols or saver.size > _LARGEST_FLAT:
            return BOXED, number, snapshot
        pattern, slots = shapes.split(snapshot, constants)
        shape = self._shape(number, pattern, False)
        shape.uses += 1
        if shape.uses == _USES_TO_COMPILE:
            self._compile(shape)
        return shape.head, *slots

    def _compile(self, shape: Shape) -> None:
        objects, number = Objects(), shape.location.number
        loading = Loading(shape.pattern, self.heap, objects)
        *values, stack, inputs = loading.values
        position = f"{objects.name(Position)}(({number}, {', '.join(values)}), {stack}, {inputs})"
        lines = [
            f"{', '.join(['_', *loading.slots])}, = state",
            *loading.lines,
            f"return {position}",
        ]
        shape.load = objects.function("state", lines)
        if len(guards := self._guards.setdefault(number, [])) < _MOST_GUARDS:
            variables = [f"v{place}" for place in range(len(loading.values))]
            matching = Matching(shape.pattern, variables, self.heap, objects)
            found = [
                f"{objects.name(shape)}.uses += 1",
                f"return {shape.head}, {', '.join(matching.slots)}",
            ]
            parameters = ", ".join([*variables, "_ed_changed"])
            guards.append(objects.function(parameters, matching.around(found)))

    def snapshot_of(self, state: State) -> tuple[int, Snapshot]:
        """Give the number of the state's location, and its snapshot."""
        if state[0] == BOXED:
            return state[1], state[2]
        shape = self.shape(state[0])
        return shape.location.number, shapes.joined(shape.pattern, state[1:], self.heap.constants)

    def is_bare(self, state: State) -> bool:
        """Tell whether a state at a location holds nothing but scalar variables."""
        return state[0] != BOXED and self.shape(state[0]).is_bare

    def loaded(self, state: State) -> Position:
        """Give fresh copies of the state's values, and change the heap to match it."""
        if state[0] != BOXED:
            shape = self.shape(state[0])
            if shape.is_bare:
                return Position(state)
            if shape.load:
                return shape.load(state)
        number, snapshot = self.snapshot_of(state)
        *values, stack, inputs = self.applied(snapshot)[0]
        return Position((number, *values), stack, inputs)

    @contextmanager
    def visiting(self, state: State) -> Iterator[Position]:
        """Load a state for the length of a block, and then put the heap back."""
        try:
            yield self.loaded(state)
        finally:
            self.heap.reset()

    def applied(self, snapshot: Snapshot, given: Sequence[Any] = ()) -> tuple[list[Any], list[Any]]:
        """Load a snapshot, and give its values and its shared objects."""
        loader = Loader(self.heap.constants, given)
        values = loader.values(snapshot)
        self.heap.touch(loader.refilled)
        return values, loader.objects

    def swapped(self, at: Position, old: Any, new: Any) -> Position:
        """Give a copy in which `new` has taken the place of `old`, in the heap too."""
        heap, saver = self.heap, Saver(self.heap.constants)
        saver.swap(old, new)
        heap.ever_changed.add(id(old))
        holders = heap.changed() + (heap.holding(old) if id(old) in heap.holders else [])
        refilled = {id(x): x for x in holders if x is not old}
        snapshot = saver.snapshot(refilled.values(), at, at.framing)
        heap.reset()
        return Position(*self.applied(snapshot)[0])

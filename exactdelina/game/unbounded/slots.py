"""A state as a shape with holes, and the integers that fill them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from exactdelina.game.builder.runs import Workspace
from exactdelina.game.builder.states import BOXED, Absorbing, Position, State, location_number
from exactdelina.game.runtime.context import WHOLE_TYPES
from exactdelina.game.runtime.heap.constants import CONSTANT, WRITE
from exactdelina.game.runtime.heap.kinds import kind_of
from exactdelina.game.runtime.heap.snapshots import Saver
from exactdelina.game.runtime.symbolic.counters import Far, Probe
from exactdelina.game.runtime.symbolic.pools import SYMBOLS, AtLeast, Many

_SYMBOLS = {kind_of(cls): cls for cls in SYMBOLS}


class NotSymbolicError(Exception):
    """An integer of a state must be a real one, such as an iterator's place or a dict's size."""


class Slot(NamedTuple):
    """A slot holds scale·N + shift. With `is_bound`, it holds any integer from `shift` up."""

    scale: int
    shift: int
    is_bound: bool = False


class Parts(NamedTuple):
    """These are a state's shape and its slots.

    A hole is the type of its integer. `loops` says of each `Many` whether it is fresh.
    """

    shape: Any
    slots: tuple[Slot, ...]
    loops: tuple[bool, ...] = ()
    is_plain: bool = True  # it has no stand-in but `Far`

    @property
    def scales(self) -> tuple[int, ...]:
        return tuple([slot.scale for slot in self.slots])

    def levelled(self) -> tuple["Parts", int]:
        """Give the parts in terms of N + rise, and that rise.

        The first far slot gets the least shift ≥ 0.
        """
        scale, shift, _ = next(slot for slot in self.slots if slot.scale)
        rise = shift // abs(scale) * (1 if scale > 0 else -1)
        slots = tuple([Slot(x.scale, x.shift - x.scale * rise) for x in self.slots])
        return self._replace(slots=slots), rise

    def scaled(self, scales: Sequence[int]) -> "Parts":
        pairs = zip(scales, self.slots, strict=True)
        return self._replace(slots=tuple([Slot(scale, x.shift) for scale, x in pairs]))


class Slots:
    def __init__(self, workspace: Workspace) -> None:
        self.heap, self.program, self.states = workspace[:3]
        self.constants = self.heap.constants

    def split(self, state: State) -> Parts | None:
        """Give a state's parts, or None unless it is at a location or is a result."""
        head: Any
        if type(state) is Absorbing:
            if state.kind != "result":
                return None
            head, snapshot = state._replace(detail=None), state.detail
        elif location_number(state) is not None:
            head, snapshot = self.states.snapshot_of(state)
        else:
            return None
        slots, symbols, values = list[Slot](), list[tuple[type, Any]](), self.constants.values

        def hollowed(item: Any) -> Any:
            if type(item) is not tuple:
                return slots.append(Slot(0, item)) or int if type(item) is int else item  # type: ignore[func-returns-value]
            if len(item) == 2:
                if item[0] == CONSTANT and type(value := values[item[1]]) in WHOLE_TYPES:
                    slots.append(Slot(0, int(value)))
                    return type(value)
                return item
            kind, header, contents = item
            if (cls := _SYMBOLS.get(kind)) is Far:
                slots.append(Slot(*header[:2]))
                return values[header[2][1]]
            if cls:
                symbols.append((cls, header))
                if cls is AtLeast and header[2] == "cap":
                    slots.append(Slot(0, header[0], True))
                    return int
            header = header if kind == WRITE else tuple(map(hollowed, header))
            return kind, header, contents and tuple(map(hollowed, contents))

        shape = head, tuple(map(hollowed, snapshot))
        loops = tuple([values[header[1][1]] for cls, header in symbols if cls is Many])
        return Parts(shape, tuple(slots), loops, not symbols)

    def joined(self, parts: Parts, probe: Probe) -> State:
        """Give the state, with a stand-in for each slot that needs one."""
        state = self._filled(
            parts.shape,
            (
                AtLeast(x.shift, probe, "cap") if x.is_bound else (x.scale, x.shift, probe)
                for x in parts.slots
            ),
        )

        try:
            if type(state) is not Absorbing:
                with self.states.visiting(state):
                    pass
        except (TypeError, ValueError) as error:  # no code of the game's runs here
            raise NotSymbolicError from error
        return state

    def at(self, parts: Parts, level: int) -> State:
        """Give the real state at a level, for plain parts."""
        state = self._filled(parts.shape, ((0, x.scale * level + x.shift) for x in parts.slots))
        if type(state) is Absorbing:
            return state
        with self.states.visiting(state) as ((number, *values), stack, inputs):
            return self.states.saved(number, values, Position((), stack, inputs))

    def _filled(self, shape: Any, fillings: Iterator[Any]) -> State:
        def filled(item: Any) -> Any:
            if isinstance(item, type):
                if type(value := next(fillings)) is tuple:
                    value = Far(*value[:2], item, value[2]) if value[0] else item(value[1])
                return Saver(self.constants).snapshot((), [value])[0]
            if type(item) is not tuple or len(item) == 2:
                return item
            kind, header, contents = item
            header = header if kind == WRITE else tuple(map(filled, header))
            return kind, header, contents and tuple(map(filled, contents))

        head, snapshot = shape[0], tuple(map(filled, shape[1]))
        return (
            head._replace(detail=snapshot) if type(head) is Absorbing else (BOXED, head, snapshot)
        )

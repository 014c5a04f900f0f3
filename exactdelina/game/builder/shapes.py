"""Shapes: a small snapshot is split into a fixed pattern and the scalars that fill its slots.

A state is then a flat tuple, as if its lists, dicts and objects had been local variables.

A pattern is a snapshot in which the type of each scalar has taken its place. The keys of a dict
or an object stay, if they are all strings.
"""

from collections.abc import Iterator, Sequence
from enum import Enum
from fractions import Fraction
from math import copysign
from typing import Any

from exactdelina.game.runtime.context import WHOLE_TYPES
from exactdelina.game.runtime.draws.cards import Pending
from exactdelina.game.runtime.draws.values import keeps_identity
from exactdelina.game.runtime.heap.constants import PLAIN, SEEN, WRITE, Constants, Snapshot
from exactdelina.game.runtime.heap.kinds import Kind, Unbound
from exactdelina.game.runtime.heap.snapshots import Saver

Pattern = tuple[Any, ...]
_SCALAR = PLAIN | {bool, float, tuple, Fraction, Unbound, Pending}


def is_scalar(value: Any) -> bool:
    """Tell whether any equal value of the same type would do as well."""
    cls = type(value)
    if cls is tuple:
        return PLAIN.issuperset(map(type, value)) and not keeps_identity()
    if cls is float:
        return value > 0 or value < 0 or (value == 0 and copysign(1, value) > 0)
    return cls in _SCALAR or cls in WHOLE_TYPES or isinstance(value, Enum)


def _keys_in(kind: Kind, contents: Sequence[Any]) -> int:
    """Count the first items of the contents that belong to the pattern, as they name the rest."""
    start = int(kind.is_plain_object)
    if not start and kind.cls is not dict:
        return 0
    end = start + (len(contents) - start) // 2
    return end if all(type(key) is str for key in contents[start:end]) else 0


def split(snapshot: Snapshot, constants: Constants) -> tuple[Pattern, list[Any]]:
    """Give a snapshot's pattern, and the scalars for its slots."""
    slots, values = list[Any](), constants.values

    def hollowed(item: Any) -> Any:
        if type(item) is tuple:
            if len(item) == 3:
                kind, header, contents = item
                if kind == WRITE:
                    return kind, header, tuple(map(hollowed, contents))
                header = tuple(map(hollowed, header))
                keys = _keys_in(kind, contents) if contents else 0
                return (
                    kind,
                    header,
                    contents and (*contents[:keys], *map(hollowed, contents[keys:])),
                )
            if item[0] == SEEN or not is_scalar(values[item[1]]):
                return item
            item = values[item[1]]
        slots.append(item)
        return type(item)

    return tuple(map(hollowed, snapshot)), slots


def joined(pattern: Pattern, slots: Sequence[Any], constants: Constants) -> Snapshot:
    """Give the snapshot that has this pattern and these scalars."""
    saved = iter(Saver(constants).snapshot((), slots))

    def filled(item: Any) -> Any:
        if type(item) is not tuple:
            return next(saved) if isinstance(item, type) else item
        if len(item) == 2:
            return item
        kind, header, contents = item
        header = header if kind == WRITE else tuple(map(filled, header))
        return kind, header, contents and tuple(map(filled, contents))

    return tuple(map(filled, pattern))


def parts_of(item: Any) -> Iterator[Any]:
    """Give an item of a pattern, and all that is nested in it, in the order of their slots."""
    yield item
    if type(item) is tuple and len(item) == 3:
        for part in *(() if item[0] == WRITE else item[1]), *(item[2] or ()):
            yield from parts_of(part)


def is_write(item: Any) -> bool:
    return type(item) is tuple and len(item) == 3 and item[0] == WRITE


def slots_reached(pattern: Pattern, places: Sequence[int]) -> list[int]:
    """Give the slots that the heap, or the values at these places, can lead to."""
    objects, slots, count = list[list[Any]](), list[list[Any]](), 0
    inside: list[list[Any]] = []

    def walk(item: Any) -> None:
        nonlocal count
        if isinstance(item, type):
            for found in inside:
                found.append(count)
            count += 1
        elif type(item) is tuple and len(item) == 2:
            for found in inside if item[0] == SEEN else ():
                found.append(item)
        elif type(item) is tuple:
            inside.append([])
            objects.extend([inside[-1]] * (item[0] != WRITE and item[0].shared))
            for part in *(() if item[0] == WRITE else item[1]), *(item[2] or ()):
                walk(part)
            inside.pop()

    for item in pattern:
        slots.append([])
        inside[:] = [slots[-1]]
        walk(item)
    writes = sum(map(is_write, pattern))
    reached = [x for place in (*range(writes), *(writes + i for i in places)) for x in slots[place]]
    for found in reached:
        if type(found) is tuple:
            reached += (x for x in objects[found[1]] if x not in reached)
    return sorted({x for x in reached if type(x) is int})

"""Shapes: a small snapshot is split into a fixed pattern and the scalars that fill its slots.

A state is then a flat tuple, as if its lists, dicts and objects had been local variables. For a
pattern that keeps coming up, Python is generated to build its objects from the slots, and to take
objects apart again. The second is a guard: it matches only objects of the very types, lengths,
keys and sharing that the pattern has, so the first would rebuild them faithfully. Anything else
falls back to the general `Saver`.

A pattern is a snapshot in which the type of each scalar has taken its place. The keys of a dict
or an object stay, if they are all strings.
"""

from collections.abc import Iterator, Sequence
from enum import Enum
from fractions import Fraction
from math import copysign
from typing import Any

from exactdelina.game.runtime.context import WHOLE_TYPES
from exactdelina.game.runtime.draws.values import keeps_identity
from exactdelina.game.runtime.heap.generated import Objects
from exactdelina.game.runtime.heap.kinds import Kind, Unbound
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.heap.snapshots import (
    CONSTANT,
    PLAIN,
    SEEN,
    WRITE,
    Constants,
    Saver,
    Snapshot,
    value_key,
)

Pattern = tuple[Any, ...]
_SCALAR = PLAIN | {bool, float, tuple, Fraction, Unbound}
_FEW_CONSTANTS = 4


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


def _is_spelled_out(kind: Kind, contents: Sequence[Any]) -> bool:
    """Tell whether generated code can use the dict or the object's `__dict__` directly."""
    cls: Any = kind.cls
    if not kind.is_plain_object:
        return cls is dict and (not contents or type(contents[0]) is str)
    owners = (vars(base) for base in cls.__mro__[:-1])
    hooks = ("__getattribute__" in own or "__setattr__" in own for own in owners)
    return type(contents[0]) is int and not any(hooks)


class Loading:
    """It writes the lines that build a pattern's objects from `slots`, and refill the heap.

    `values` then has an expression for each of its values, and `made` the new objects by type.
    """

    def __init__(self, pattern: Pattern, heap: Heap, objects: Objects) -> None:
        self._heap, self._name = heap, objects.name
        self.lines: list[str] = []
        self.slots: list[str] = []
        self.made: list[tuple[type | None, str]] = []
        self._named_again = {
            part[1]
            for item in pattern
            for part in parts_of(item)
            if type(part) is tuple and part[0] == SEEN
        }
        self.values: list[str] = []
        for item in pattern:
            self._write(item) if is_write(item) else self.values.append(self._one(item))

    def _write(self, item: Any) -> None:
        holder = self._heap.holder_of(self._heap.constants.values[item[1][1]])
        contents = self._all(item[2])
        self.lines.append(f"{self._name(holder.write)}({self._name(holder.value)}, [{contents}])")
        if holder not in self._heap.watched:
            self.lines.append(f"{self._name(self._heap.touch)}([{self._name(holder.value)}])")

    def _all(self, items: Sequence[Any]) -> str:
        return "".join(f"{self._one(item)}, " for item in items)

    def _one(self, item: Any) -> str:
        if isinstance(item, type):
            self.slots.append(f"_ed_s{len(self.slots)}")
            return self.slots[-1]
        if type(item) is not tuple:
            return self._name(item)
        if len(item) == 2:
            is_constant = item[0] == CONSTANT
            return (
                self._name(self._heap.constants.values[item[1]])
                if is_constant
                else f"_ed_o{item[1]}"
            )
        kind, header, contents = item
        if not kind.shared:
            return f"{'' if kind.cls is tuple else self._name(kind.make)}({self._all(header)})"
        number = len(self.made)
        self.made.append((kind.cls, made := f"_ed_o{number}"))
        is_direct = contents is not None and _is_spelled_out(kind, contents)
        if is_direct and kind.is_plain_object:
            self.lines.append(f"{made} = {self._name(object.__new__)}({self._name(kind.cls)})")
            self._add(f"{made}.__dict__ = {self._dict(contents[1:])}")
        elif number not in self._named_again and (is_direct or kind.cls is list):
            self._add(
                f"{made} = {self._dict(contents) if is_direct else f'[{self._all(contents)}]'}"
            )
        elif kind.cls is list:
            self.lines.append(f"{made} = []")
            self._add(f"{made} += [{self._all(contents)}]")
        else:
            self._add(f"{made} = {self._name(kind.make)}({self._all(header)})")
            if contents is not None:
                self._add(f"{self._name(kind.write)}({made}, [{self._all(contents)}])")
        return made

    def _add(self, line: str) -> None:
        """Add a line after those for its parts, which were added as it was spelled."""
        self.lines.append(line)

    def _dict(self, contents: Sequence[Any]) -> str:
        keys, values = contents[: len(contents) // 2], contents[len(contents) // 2 :]
        pairs = (f"{self._name(key)}: {self._one(x)}" for key, x in zip(keys, values, strict=True))
        return f"{{{', '.join(pairs)}}}"


class Matching:
    """It writes the guard for a pattern, on some variables and the list `_ed_changed`.

    `made` has objects that are known to be no constants, by their types. Without `has_changes`,
    the heap is known to be as it started.
    """

    def __init__(
        self,
        pattern: Pattern,
        variables: Sequence[str | None],
        heap: Heap,
        objects: Objects,
        made: Sequence[tuple[type | None, str]] = (),
        has_changes: bool = True,
    ) -> None:
        """Leave a variable as None if its value is known to fit."""
        self._constants, self._name, self._made = heap.constants, objects.name, made
        self._steps: list[str | list[str]] = []  # statements, and conditions that must all hold
        self._objects: list[tuple[type | None, str]] = []
        self._count = 0
        self.slots: list[str] = []
        writes = [item for item in pattern if is_write(item)]
        if writes:
            targets = self._unpacked("_ed_changed", len(writes))
            for (_, target, contents), variable in zip(writes, targets, strict=True):
                self._one(target, variable)
                read = heap.holder_of(heap.constants.values[target[1]]).read
                self._all(contents, self._assigned(f"{self._name(read)}({variable})"))
        elif has_changes:
            self._require("not _ed_changed")
        for item, known in zip(pattern[len(writes) :], variables, strict=True):
            if known:
                self._one(item, known)

    def around(self, lines: Sequence[str]) -> list[str]:
        """Give code that runs the lines if the guard holds, and otherwise goes on."""
        found, indent = [], ""
        for step in self._steps:
            found.append(indent + (step if type(step) is str else f"if {' and '.join(step)}:"))
            indent += " " * (type(step) is list)
        return [*found, *(indent + line for line in lines)]

    def _require(self, condition: str) -> None:
        if self._steps and isinstance(last := self._steps[-1], list):
            last.append(condition)
        else:
            self._steps.append([condition])

    def _fresh(self) -> str:
        self._count += 1
        return f"_ed_x{self._count}"

    def _assigned(self, text: str) -> str:
        self._steps.append(f"{(variable := self._fresh())} = {text}")
        return variable

    def _unpacked(self, text: str, length: int, is_sized: bool = False) -> list[str]:
        if not is_sized:
            self._require(f"{self._name(len)}({text}) == {length}")
        names = [self._fresh() for _ in range(length)]
        self._steps += [f"{', '.join(names)}, = {text}"] * bool(names)
        return names

    def _all(self, items: Sequence[Any], text: str, is_sized: bool = False) -> None:
        for item, variable in zip(items, self._unpacked(text, len(items), is_sized), strict=True):
            self._one(item, variable)

    def _require_type(self, variable: str, cls: Any) -> None:
        self._require(f"{self._name(type)}({variable}) is {self._name(cls)}")

    def _one(self, item: Any, variable: str) -> None:
        name = self._name
        if isinstance(item, type):
            self._require_type(variable, item)
            if item in (float, tuple):
                self._require(f"{name(is_scalar)}({variable})")
            self.slots.append(variable)
        elif type(item) is not tuple:
            self._require(f"{variable} is {name(item)}")
        elif len(item) == 3:
            self._object(variable, *item)
        elif item[0] == SEEN:
            self._require(f"{variable} is {self._objects[item[1]][1]}")
        elif (key := value_key(constant := self._constants.values[item[1]])) is None:
            self._require(f"{variable} is {name(constant)}")
        else:
            self._require(
                f"({variable} is {name(constant)} or {name(value_key)}({variable}) == {name(key)})"
            )

    def _object(self, variable: str, kind: Kind, header: Any, contents: Any) -> None:
        name, saver = self._name, Saver(self._constants)
        self._require_type(variable, cls := kind.cls)
        if kind.shared:
            self._require_new(variable, cls)
            self._objects.append((cls, variable))
        if cls is tuple:
            self._all(header, variable)
        elif kind.header:
            self._all(header, self._assigned(f"{name(saver.header)}({variable}, {name(kind)})"))
        if contents is None:
            return
        if cls is list:
            self._all(contents, variable)
        elif _is_spelled_out(kind, contents):
            if kind.is_plain_object:
                variable, contents = self._assigned(f"{variable}.__dict__"), contents[1:]
            self._all(contents[: len(contents) // 2], variable)
            self._all(contents[len(contents) // 2 :], f"{variable}.values()", is_sized=True)
        else:
            self._all(contents, self._assigned(f"{name(saver.contents)}({variable}, {name(kind)})"))

    def _require_new(self, variable: str, cls: type | None) -> None:
        """Require that the object is neither one that was met before nor one of the heap's."""
        others = [other for kind, other in self._objects if kind is cls]
        constants = [x for x in self._constants.values if type(x) is cls]
        if len(constants) <= _FEW_CONSTANTS:
            others += map(self._name, constants)
        else:  # `id` is an audit event, and so is slow
            tests = [f"{variable} is {made}" for kind, made in self._made if kind is cls]
            tests.append(f"{self._name(id)}({variable}) not in {self._name(self._constants.by_id)}")
            self._require(f"({' or '.join(tests)})")
        for other in others:
            self._require(f"{variable} is not {other}")

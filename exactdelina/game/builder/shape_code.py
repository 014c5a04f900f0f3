"""Generated Python that builds a pattern's objects from its slots, and takes objects apart again.

The second is a guard: it matches only objects of the very types, lengths, keys and sharing that
the pattern has, so the first would rebuild them faithfully. Anything else falls back to the general
`Saver`.
"""

from collections.abc import Sequence
from typing import Any

from exactdelina.game.builder.shapes import Pattern, is_scalar, is_write, parts_of
from exactdelina.game.runtime.heap.constants import CONSTANT, SEEN, value_key
from exactdelina.game.runtime.heap.generated import Objects
from exactdelina.game.runtime.heap.kinds import Kind
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.heap.snapshots import Saver

_FEW_CONSTANTS = 4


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
            self.lines.append(f"{made}.__dict__ = {self._dict(contents[1:])}")
        elif number not in self._named_again and (is_direct or kind.cls is list):
            self.lines.append(
                f"{made} = {self._dict(contents) if is_direct else f'[{self._all(contents)}]'}"
            )
        elif kind.cls is list:
            self.lines.append(f"{made} = []")
            self.lines.append(f"{made} += [{self._all(contents)}]")
        else:
            self.lines.append(f"{made} = {self._name(kind.make)}({self._all(header)})")
            if contents is not None:
                self.lines.append(f"{self._name(kind.write)}({made}, [{self._all(contents)}])")
        return made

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

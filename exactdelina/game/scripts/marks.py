"""The globals, attributes and objects of a script that are tainted."""

import ast
import gc
from collections import deque
from collections.abc import Iterator
from itertools import islice
from types import ModuleType
from typing import Any, NamedTuple

from exactdelina.game.runtime.origins import owner_of_module
from exactdelina.game.scripts.changes import ANYTHING, Change

CELLS = object()  # the holder of all variables that closures share, which go by name alone
_WIDEST = 300  # objects that are searched for a tainted one, inside each value that is read


class Taint(NamedTuple):
    """`reason` follows a name, as "comes from input at line 4" does.

    `origin` is the variable that first held an input. `within` has the functions that were running.
    """

    reason: str
    is_drawn: bool = False
    origin: str = ""
    within: frozenset[ast.AST] = frozenset()


class Marks:
    """A mark keeps its holder alive, so that no other object can take over that id."""

    def __init__(self) -> None:
        self._marks: dict[tuple[int, str | None], tuple[Change, set[Taint]]] = {}
        self._holders: dict[int, Taint] = {}

    def __iter__(self) -> Iterator[tuple[Change, set[Taint]]]:
        return iter(list(self._marks.values()))

    def add(self, change: Change, cause: Taint) -> None:
        self._marks.setdefault(change.key, (change, set()))[1].add(cause)
        if change.name is None or not (type(change.holder) is dict or change.holder is CELLS):
            self._holders[id(change.holder)] = cause

    def clear(self, holder: Any, name: str) -> None:
        self._marks.pop((id(holder), name), None)

    def on(self, holder: Any, name: str | None) -> set[Taint]:
        return self._marks.get((id(holder), name), (None, set[Taint]()))[1]

    def of_name(self, holder: Any, name: str) -> Taint | None:
        return next(iter(self.on(holder, name) or self.on(holder, None)), None)

    def of_attribute(self, value: Any, name: str) -> Taint | None:
        holders = (vars(value),) if type(value) is ModuleType else (value, type(value), ANYTHING)
        return next(filter(None, (self.of_name(holder, name) for holder in holders)), None)

    def inside(self, value: Any) -> Taint | None:
        """Give the taint of the value, or of any of the first objects that it holds."""
        waiting = [value] * bool(self._holders)
        for part in islice(waiting, _WIDEST):
            if found := self._holders.get(id(part)):
                return found
            is_data = isinstance(part, list | tuple | dict | set | deque)
            if is_data or (is_users(part) and not isinstance(part, type | ModuleType)):
                waiting += (x for x in gc.get_referents(part)[:_WIDEST] if type(x) is not int)
        return None


def is_users(value: Any) -> bool:
    """Tell whether its attributes are followed one by one."""
    return isinstance(value, type | ModuleType) or owner_of_module(type(value).__module__) == "user"

"""Values that a game cannot tell apart, because they answer all its observations alike.

An observation is a chain of pure operations with constants, such as `card[0] == "A"`. If the code
does nothing else with a value, another that gives the same answers can take its place.
"""

import inspect
from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from operator import itemgetter
from types import FunctionType
from typing import Any, NamedTuple

from exactdelina.game.runtime.context import WHOLE_TYPES
from exactdelina.game.runtime.origins import owner

_SIMPLE = frozenset({int, str, bool, type(None), bytes})
_UNLIKE = frozenset({int, str})  # no value of one equals a value of the other
CONSTRUCTORS = "__init__", "__post_init__", "__new__"
_OBJECT = object()
_WIDEST_GAP, _HIGHEST_CEILING = 1000, 4096


class Operation(NamedTuple):
    """It calls `function` with the value between the constants `before` and `after`.

    If it `rises`, a larger integer never gives a smaller one. All integers above any `limit` give
    the same answer.
    """

    function: Callable[..., Any]
    before: tuple[Any, ...] = ()
    after: tuple[Any, ...] = ()
    rises: bool = False
    limit: float | None = None

    @staticmethod
    def beside(function: Callable[..., Any], constant: Any, is_second: bool) -> "Operation":
        """Give the operation of two operands, of which the value is the first or the second."""
        return (
            Operation(function, (constant,)) if is_second else Operation(function, (), (constant,))
        )

    def of(self, value: Any) -> Any:
        if type(value) not in _SIMPLE and self.function not in (attribute, method, type):
            _key(value)
        return self.function(*(x.value for x in self.before), value, *(x.value for x in self.after))


Observation = tuple[Operation, ...]


class _OpaqueError(Exception):
    """A value may change, or looking at it may run the user's code."""


def hooks_of(cls: Any) -> frozenset[str]:
    """Give the special methods that the user has written for a class, but for its constructors."""
    return frozenset(
        name
        for base in cls.__mro__
        if base.__module__ not in ("builtins", "enum")
        for name, value in vars(base).items()
        if name.startswith("__")
        and name not in CONSTRUCTORS
        and type(value) is FunctionType
        and not name.startswith("__annotate")
        and is_written(value)
    )


def is_written(function: FunctionType) -> bool:
    """Tell whether it is the user's own, and not one that a dataclass or a named tuple made."""
    file = function.__code__.co_filename
    return owner(file) != "python" and file != "<string>"


def attribute(value: Any, name: str) -> Any:
    """Give an attribute that is stored, and so is read with none of the user's code."""
    found = inspect.getattr_static(value, name)
    is_computed = hasattr(type(found), "__get__") and not inspect.ismemberdescriptor(found)
    if isinstance(value, Enum) and name in ("name", "value"):
        is_computed = found is not vars(Enum)[name]
    if (is_computed and type(found).__name__ != "_tuplegetter") or _intercepts(value):
        raise _OpaqueError
    return getattr(value, name)


def method(value: Any, name: str) -> int:
    """Identify the method or property of the user's that a value has under a name."""
    found = inspect.getattr_static(value, name)
    if type(found) not in (FunctionType, property) or _intercepts(value):
        raise _OpaqueError
    if name in getattr(value, "__dict__", ()):
        raise _OpaqueError
    return id(found)


def _intercepts(value: Any) -> bool:
    return not hooks_of(type(value)).isdisjoint(["__getattribute__", "__getattr__"])


def _is_numpy_bool(cls: type) -> bool:
    return cls.__module__ == "numpy" and cls.__name__.startswith("bool")


def _key(value: Any) -> Hashable:
    """Give a key that only interchangeable values share, for plain data that cannot change."""
    cls: Any = type(value)
    if cls in _SIMPLE or cls in WHOLE_TYPES or isinstance(value, type) or _is_numpy_bool(cls):
        return cls, value
    if cls is float:
        return cls, value.hex()
    if not hooks_of(cls):
        if isinstance(value, Enum):
            return cls, id(value)
        if isinstance(value, tuple) and not hasattr(value, "__dict__"):
            return cls, *map(_key, value)
    raise _OpaqueError


def _key_if_plain(value: Any) -> Hashable:
    try:
        return _key(value)
    except _OpaqueError:
        return _OBJECT


class Alike:
    """It sorts the values from one place in the code into classes, by their observations.

    If they are `ranked`, by `max`, `min` or sorting, a class is a run of consecutive integers. An
    integer that is ranked between two of a run is then in that run too, so the swap goes unseen.
    """

    def __init__(self, observations: frozenset[Observation], ranked: bool) -> None:
        self.observations, self.ranked = observations, ranked
        self._classes: dict[Hashable, tuple[int, Any]] = {}
        self._known: dict[Hashable, tuple[int, Any] | None] = {}

    def __eq__(self, other: object) -> bool:
        return type(other) is Alike and self._parts == other._parts

    def __hash__(self) -> int:
        return hash(self._parts)

    @property
    def _parts(self) -> Hashable:
        return self.observations, self.ranked

    def _answers(self, value: Any) -> Hashable | None:
        """Give the answers for a value, or None if one of them raises or is not plain data."""
        answers: list[Hashable] = [type(value)]
        try:
            for observation in self.observations:
                seen = value
                for operation in observation:
                    seen = operation.of(seen)
                answers.append(_key(seen))
        except Exception:
            return None
        return tuple(answers)

    def _class(self, value: Any) -> tuple[int, Any] | None:
        """Give the number of the value's class, and the first plain value that was met of it.

        An object is not kept, as each run has its own copies.
        """
        key = value if type(value) in _UNLIKE else _key_if_plain(value)
        if key in self._known:
            return self._known[key]
        found = None
        is_ours = type(value).__module__.startswith("exactdelina")
        if not is_ours and (answers := self._answers(value)) is not None:
            found = self._classes.setdefault(
                answers, (len(self._classes), _OBJECT if key is _OBJECT else value)
            )
        if key is not _OBJECT:
            self._known[key] = found
        return found

    def representatives(self, values: Sequence[Any]) -> list[Any]:
        """Give for each value the one that stands for its class."""
        if self.ranked:
            return self._of_runs(values)
        return [x for _, x in self._classed(values)]

    def _classed(self, values: Sequence[Any]) -> list[tuple[int | None, Any]]:
        found, objects = list[tuple[int | None, Any]](), dict[int | None, Any]()
        for value in values:
            number, first = self._class(value) or (None, value)
            found.append((number, objects.setdefault(number, value) if first is _OBJECT else first))
        return found

    def in_order(self, values: Sequence[Any]) -> list[Any] | None:
        """Give the representatives class by class, or None if a value has no class."""
        if self.ranked:
            return None
        known: list[Any] = [None]
        if _UNLIKE.issuperset(map(type, values)):  # nearly always, these have been met
            known = list(map(self._known.get, values))
        if not all(known):
            known = self._classed(values)
            if any(number is None for number, _ in known):
                return None
        return list(map(itemgetter(1), sorted(known, key=itemgetter(0))))

    def _of_runs(self, values: Sequence[Any]) -> list[Any]:
        if not all(type(x) is int for x in values):
            return list(values)
        firsts, last = dict[int, int](), None
        for value in sorted(set(values)):
            is_same = last is not None and value - last <= _WIDEST_GAP and self._is_run(last, value)
            firsts[value] = firsts[last] if is_same and last is not None else value
            last = value
        return [firsts[x] for x in values]

    def _is_run(self, low: int, high: int) -> bool:
        found = self._class(low)
        return found is not None and all(self._class(x) is found for x in range(low + 1, high + 1))

    def ceiling(self) -> int | None:
        """Give an integer that is in one class with all larger ones, if one is found."""
        top = 1
        while top <= _HIGHEST_CEILING:
            if all(_is_settled(observation, top) for observation in self.observations):
                return self._lowest_like(top)
            top *= 2
        return None

    def _lowest_like(self, top: int) -> int | None:
        if (found := self._class(top)) is None:
            return None
        while top > 0 and self._class(top - 1) is found:
            top -= 1
        return top


def _is_settled(observation: Observation, value: Any) -> bool:
    """Tell whether operations that rise take this value, and so all larger ones, past a limit."""
    for operation in observation:
        if operation.limit is not None and value > operation.limit:
            return True
        if not operation.rises:
            return False
        value = operation.of(value)
    return False

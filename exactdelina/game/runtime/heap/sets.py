"""Taking a set apart and remaking it, with its members in the same order.

A set lists its members by their slots in a table. That depends on the size of the table, and on
the order in which members that collide came. So a set's contents are its size in bytes, and then
its members. A remade set lacks its history: the marks that removed members leave, and the place of
the last `pop`. Those only matter to members that are added later.
"""

import ctypes
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import wraps
from itertools import islice
from numbers import Number
from operator import is_
from traceback import walk_stack
from types import FunctionType
from typing import Any

from exactdelina.game.runtime.context import playing, refuse
from exactdelina.game.runtime.questions import can_be_sorted

_ANY_ORDER = 0  # in the place of a size
_MOST_TURNS = 4  # a member that was pushed past the end of the table is listed first


def read(x: Any) -> list[Any]:
    base: Any = set if isinstance(x, set) else frozenset
    return [base.__sizeof__(x) - type(x).__basicsize__ + 1, *base.__iter__(x)]


def has_history(x: Any) -> bool:
    """Tell whether the set has marks of removed members, or of a `pop`.

    Python shows none of this, so it is read from the start of CPython's `PySetObject`.
    """
    start = id(x) + object.__basicsize__
    filled, used, _, _, _, last_pop = (ctypes.c_ssize_t * 6).from_address(start)
    return bool(filled != used or last_pop)


def unordered(contents: Sequence[Any]) -> list[Any]:
    members = contents[1:]
    return [_ANY_ORDER, *(sorted(members) if can_be_sorted(members) else members)]


def refusing_ties(ranking: Callable[..., Any]) -> Callable[..., Any]:
    """Give `max`, `min` or `sorted`, refusing a tie that the order of a set of strings breaks.

    Python changes the hashes of strings, and so that order, each time that it starts.
    """

    @wraps(ranking)
    def checked(*args: Any, **options: Any) -> Any:
        key, members = options.get("key"), args[0] if len(args) == 1 else ()
        if not (isinstance(members, set | frozenset) and holds_text(members) and playing.context):
            return ranking(*args, **options)
        options["key"] = key and {x: key(x) for x in members}.get
        found, other = ranking(members, **options), ranking([*members][::-1], **options)
        if not (all(map(is_, found, other)) if ranking is sorted else found is other):
            refuse(
                f"a tie in this `{ranking.__name__}` is broken by the order of a set of strings, "
                "which changes from run to run; put the set in order first, with sorted(...)"
            )
        return found

    return checked


def ordered(value: Any, depth: int) -> Any:
    """Refuse a value whose order matters, if it is a set that is ordered anew at each start.

    Containers are searched for such a set, down to that depth.
    """
    if isinstance(value, set | frozenset) and holds_text(value) and _may_be_seen():
        refuse(
            "this may depend on the order of a set of strings or objects, which changes from run "
            "to run; use sorted(...) on the set, or keep a list"
        )
    for part in _shown_parts(value) if depth else ():
        ordered(part, depth - 1)
    return value


def _shown_parts(value: Any) -> Iterable[Any]:
    """Give what a value's `repr` shows, where that is no code of the user's."""
    cls = type(value)
    if issubclass(cls, dict):
        return dict.values(value)
    if issubclass(cls, tuple):
        return tuple.__iter__(value)
    if is_dataclass(cls):
        return (getattr(value, x.name, None) for x in fields(cls) if x.repr)
    return value if cls in (list, set, frozenset, deque) else ()


def _may_be_seen() -> bool:
    """Tell whether a game is running, and is not just making some text to print."""
    if not (context := playing.context):
        return False
    for frame, _ in walk_stack(sys._getframe()):
        code = frame.f_code
        line, end, column, last = next(islice(code.co_positions(), frame.f_lasti // 2, None))
        if (code.co_filename, line, column, end, last) in context.printing:
            return False
    return True


def holds_text(members: Any) -> bool:
    """Tell whether a set is ordered anew each time that Python starts."""
    return len(members) > 1 and any(map(_holds_text, members))


def _holds_text(value: Any) -> bool:
    """Tell whether its hash may come from a string or an address, which differ at each start."""
    cls: Any = type(value)
    if isinstance(value, Number):
        return cls.__hash__ is Enum.__hash__
    if isinstance(value, tuple | frozenset):
        return any(map(_holds_text, value))
    has_own_hash = type(cls.__hash__) is FunctionType and not isinstance(value, Enum)
    if has_own_hash and hasattr(value, "__dict__"):
        return any(map(_holds_text, vars(value).values()))
    return cls is not range


def write(x: Any, contents: Sequence[Any]) -> None:
    if not any(_is_like(x, contents) for _ in _attempts(x, contents)):
        set.clear(x)
        set.update(x, contents[1:])


def can_be_remade(contents: Sequence[Any]) -> bool:
    made = set[Any]()
    return any(_is_like(made, contents) for _ in _attempts(made, contents))


def frozen(contents: Sequence[Any]) -> frozenset[Any]:
    """Remake a frozen set. A frozen set is filled from a list, or copied from a set."""
    write(copied := set[Any](), contents)
    made = (frozenset(source) for source in (*_turned(contents[1:]), copied))
    return next((x for x in made if _is_like(x, contents)), frozenset(copied))


def _is_like(x: Any, contents: Sequence[Any]) -> bool:
    found = read(x)
    return found[0] == contents[0] and all(map(is_, found[1:], contents[1:]))


def _turned(members: Sequence[Any]) -> Iterator[list[Any]]:
    for turn in range(min(len(members), _MOST_TURNS) + 1):
        yield [*members[turn:], *members[:turn]]


def _attempts(x: Any, contents: Sequence[Any]) -> Iterator[None]:
    """Fill the set in one way after another.

    A list makes the table grow as its members come. A dict sizes it beforehand, by its length, so
    padding that is removed afterwards gives the larger table of a set that has shrunk.
    """
    for members in _turned(contents[1:]) if contents[0] != _ANY_ORDER else ():
        set.clear(x)
        set.update(x, members)
        yield
        padding: list[object] = []
        while True:
            set.clear(x)
            set.update(x, dict.fromkeys(members + padding))
            for filler in padding:
                set.remove(x, filler)
            yield
            if read(x)[0] >= contents[0]:
                break
            padding += (object() for _ in range(len(members) + len(padding) + 1))

"""`is` on numbers and strings. A state keeps their values, and not which are the same object."""

import operator
from collections.abc import Iterable
from typing import Any

from exactdelina.game.runtime.context import playing, refuse
from exactdelina.game.runtime.heap.constants import value_key
from exactdelina.game.runtime.symbolic.counters import Far

_SMALL = range(-5, 257)  # of which CPython keeps one object each


def is_same(a: Any, b: Any, are_literals: bool) -> bool:
    """Give `a is b`, unless that would tell apart two values which a state does not.

    If any strings here `are_literals`, one object has come all the way from the source.
    """
    is_sure = are_literals and a is b and type(a) is str
    if playing.context and not is_sure and _may_be_twins(a, b):
        refuse(
            "this `is` compares equal numbers, strings or frozen sets, which Python may or may not "
            "keep as one object; write == instead"
        )
    return a is b


def identifiable(value: Any) -> Any:
    """Check a value that meets `is` in a chain of comparisons."""
    is_same(value, value, False)
    return value


def checked(function: Any) -> Any:
    """Give what takes the place of `operator.is_` or `is_not`, or else the value itself."""
    return _CHECKED.get(id(function), function)


def _is(a: Any, b: Any) -> bool:
    return is_same(a, b, False)


def _is_not(a: Any, b: Any) -> bool:
    return not is_same(a, b, False)


_CHECKED = {id(operator.is_): _is, id(operator.is_not): _is_not}


def has_twins(values: Iterable[Any]) -> bool:
    """Tell whether two equal strings are different objects, among the values and their tuples."""
    waiting, first = list(values), dict[str, str]()
    for value in waiting:
        if type(value) is str and first.setdefault(value, value) is not value:
            return True
        waiting += value if isinstance(value, tuple | frozenset) else ()
    return False


def _may_be_twins(a: Any, b: Any) -> bool:
    classes = {type(a), type(b)}
    if classes == {int}:
        return a == b and a not in _SMALL
    if classes in ({str}, {frozenset}) or classes <= {int, Far}:
        return bool(a == b)
    return (key := value_key(a)) is not None and key == value_key(b)

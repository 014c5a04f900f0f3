"""Constants: a table that no code can write to is never compared after a step, however large."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.frontend.escapes import Escapes
from exactdelina.game.frontend.scope import WholeProgram
from exactdelina.game.frontend.syntax import UNKNOWN
from exactdelina.game.frontend.usage import Usage
from exactdelina.game.runtime.heap.constants import is_immutable
from exactdelina.game.runtime.heap.kinds import UNBOUND, cell_value
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.roots import Heap

_DICT_CHANGERS = words(
    "update pop popitem clear setdefault setitem delitem ior __setitem__ __delitem__ __ior__ "
    "__init__ shuffle"
)


Usages = Callable[[], list[Usage] | None]


def usages_of(reach: Reach) -> Usages:
    """Give a function for the usage in each of the user's functions, if all can be read."""
    return cache(lambda: _usages(WholeProgram(reach)))


def analyse(heap: Heap, usages: Usages) -> None:
    """Tell a new heap which of its lists and dicts need not be watched."""
    reach = heap.reach
    for name, levels in _only_read(heap, usages):
        heap.ignore(part for level in levels for part in level)
        if len(levels) == 1 and type(table := levels[0][0]) is dict:
            keys = [key for usage in usages() or () for key in usage.keys_read(name)]
            if UNKNOWN not in keys:
                heap.narrow(table, list(dict.fromkeys(keys)))
    may_assign = reach.names.set_attributes or reach.has_library
    if not may_assign and not may_use(reach, _DICT_CHANGERS, {"item", "merge"}):
        heap.ignore(x for x in reach.objects if type(x) is dict)


def may_use(reach: Reach, names: frozenset[str], operations: set[str]) -> bool:
    return reach.goes_by_name or bool(
        names & reach.used_names or operations & reach.names.operations
    )


def _usages(survey: WholeProgram) -> list[Usage] | None:
    """Give the usage in each of the user's functions, or None if one cannot be read."""
    scopes = [survey.scope(function) for function in survey.reach.functions]
    found = [Usage(scope, scope.body) for scope in scopes if scope]
    return found if len(found) == len(scopes) else None


def variables_of(reach: Reach) -> Iterator[tuple[str, Any]]:
    """Give the globals and the closures' variables that the code gets at by their names alone."""
    found = [
        (name, holder.get(name))
        for holder, names in reach.spaces.values()
        if type(holder) is dict
        for name in names
    ]
    for function in reach.functions:
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            if (value := cell_value(cell)) is not UNBOUND:
                found.append((name, value))
    for (name, _), value in {(name, id(value)): value for name, value in found}.items():
        if name not in reach.names.attributes and not reach.goes_by_name:
            yield name, value


def _only_read(heap: Heap, usages: Usages) -> Iterator[tuple[str, list[list[Any]]]]:
    """Give the tables whose lists and dicts no code can get hold of, each with its name."""
    reach = heap.reach
    for name, value in variables_of(reach):
        levels = _levels(value)
        if (
            levels
            and name not in reach.used_in_libraries
            and reach.met_twice.isdisjoint(id(part) for level in levels for part in level)
            and (found := usages())
            and all(Escapes(usage).only_reads(name, len(levels)) for usage in found)
        ):
            yield name, levels


def _levels(table: Any) -> list[list[Any]]:
    """Give the containers at each depth, if they end in nothing but immutable values."""
    levels, items = list[list[Any]](), [table]
    while items and all(type(x) in (list, dict) for x in items):
        if len(levels) > 8 or not all(is_immutable(k) for x in items if type(x) is dict for k in x):
            return []
        levels.append(items)
        items = [y for x in items for y in (x.values() if type(x) is dict else x)]
    return levels if all(map(is_immutable, items)) else []

"""What the source alone shows of a game, before any of it runs."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.frontend.scope import WholeProgram
from exactdelina.game.frontend.syntax import UNKNOWN
from exactdelina.game.frontend.usage import Usage
from exactdelina.game.runtime.heap import sets
from exactdelina.game.runtime.heap.kinds import UNBOUND, cell_value
from exactdelina.game.runtime.heap.names import nested
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.heap.snapshots import is_immutable

_SET_ADDERS = words("add update symmetric_difference_update ior ixor __ior__ __ixor__")
_DICT_CHANGERS = words(
    "update pop popitem clear setdefault setitem delitem ior __setitem__ __delitem__ __ior__ "
    "__init__ shuffle"
)


def analyse(heap: Heap) -> None:
    """Tell a new world what need not be watched, and whether the order of a set can be seen."""
    reach, constants = heap.reach, heap.constants
    usages = cache(lambda: _usages(WholeProgram(reach)))
    constants.sets_show_order = cache(lambda: _sets_show_order(heap, usages()))
    if _may_rank_a_set(reach, usages):
        for builtin in max, min, sorted:
            heap.shadow(builtin.__name__, sets.refusing_ties(builtin))
    constants.sets_may_grow = reach.has_library or _may_use(reach, _SET_ADDERS, {"merge"})
    for name, levels in _only_read(heap, usages):
        heap.ignore(part for level in levels for part in level)
        if len(levels) == 1 and type(table := levels[0][0]) is dict:
            keys = [key for usage in usages() or () for key in usage.keys_read(name)]
            if UNKNOWN not in keys:
                heap.narrow(table, list(dict.fromkeys(keys)))
    may_assign = reach.names.set_attributes or reach.has_library
    if not may_assign and not _may_use(reach, _DICT_CHANGERS, {"item", "merge"}):
        heap.ignore(x for x in reach.objects if type(x) is dict)


def _may_rank_a_set(reach: Reach, usages: Callable[[], list[Usage] | None]) -> bool:
    """Tell whether the game shows the order of a set, and ranks values by a key."""
    codes = (code for function in reach.functions for code in nested(function.__code__))
    has_key = any(type(x) is tuple and "key" in x for code in codes for x in code.co_consts)
    return has_key and any(usage.shows_order_of_sets() for usage in usages() or ())


def _may_use(reach: Reach, names: frozenset[str], operations: set[str]) -> bool:
    return reach.goes_by_name or bool(
        names & reach.used_names or operations & reach.names.operations
    )


def _usages(survey: WholeProgram) -> list[Usage] | None:
    """Of all the user's functions, or None if one cannot be read."""
    scopes = [survey.scope(function) for function in survey.reach.functions]
    found = [Usage(scope, scope.body) for scope in scopes if scope]
    return found if len(found) == len(scopes) else None


def _sets_show_order(heap: Heap, usages: list[Usage] | None) -> bool:
    reach = heap.reach
    if usages is None or reach.has_library or reach.has_frozenset:
        return True
    hidden = {
        id(value)
        for name, value in _variables(reach)
        if type(value) is set
        and id(value) not in reach.met_twice
        and all(usage.ignores_order(x, "set") for usage in usages for x in usage.uses[name])
    }
    is_shared = any(isinstance(x, set) and id(x) not in hidden for x in reach.objects)
    return is_shared or any(usage.shows_order_of_sets() for usage in usages)


def _variables(reach: Reach) -> Iterator[tuple[str, Any]]:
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


def _only_read(
    heap: Heap, usages: Callable[[], list[Usage] | None]
) -> Iterator[tuple[str, list[list[Any]]]]:
    """Give the tables whose lists and dicts no code can get hold of, each with its name."""
    reach = heap.reach
    for name, value in _variables(reach):
        levels = _levels(value)
        if (
            levels
            and name not in reach.used_in_libraries
            and reach.met_twice.isdisjoint(id(part) for level in levels for part in level)
            and (found := usages())
            and all(usage.only_reads(name, len(levels)) for usage in found)
        ):
            yield name, levels


def _levels(table: Any) -> list[list[Any]]:
    """The containers at each depth, if they end in nothing but immutable values."""
    levels, items = list[list[Any]](), [table]
    while items and all(type(x) in (list, dict) for x in items):
        if len(levels) > 8 or not all(is_immutable(k) for x in items if type(x) is dict for k in x):
            return []
        levels.append(items)
        items = [y for x in items for y in (x.values() if type(x) is dict else x)]
    return levels if all(map(is_immutable, items)) else []

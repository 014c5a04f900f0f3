"""Unordered sets: where no code can see the order of a set, its members are saved in any order."""

from functools import cache

from exactdelina.base.layout import words
from exactdelina.game.frontend.usage import Usage
from exactdelina.game.reductions.constants import Usages, may_use, variables_of
from exactdelina.game.runtime.heap import sets
from exactdelina.game.runtime.heap.names import nested
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.roots import Heap

_SET_ADDERS = words("add update symmetric_difference_update ior ixor __ior__ __ixor__")


def analyse(heap: Heap, usages: Usages) -> None:
    """Tell a new heap whether the order of a set can be seen, and whether a set can grow."""
    reach, constants = heap.reach, heap.constants
    constants.sets_show_order = cache(lambda: _sets_show_order(heap, usages()))
    constants.sets_may_grow = reach.has_library or may_use(reach, _SET_ADDERS, {"merge"})
    if _may_rank_a_set(reach, usages):
        for builtin in max, min, sorted:
            heap.shadow(builtin.__name__, sets.refusing_ties(builtin))


def _may_rank_a_set(reach: Reach, usages: Usages) -> bool:
    """Tell whether the game shows the order of a set, and ranks values by a key."""
    codes = (code for function in reach.functions for code in nested(function.__code__))
    has_key = any(type(x) is tuple and "key" in x for code in codes for x in code.co_consts)
    return has_key and any(usage.shows_order_of_sets() for usage in usages() or ())


def _sets_show_order(heap: Heap, usages: list[Usage] | None) -> bool:
    reach = heap.reach
    if usages is None or reach.has_library or reach.has_frozenset:
        return True
    hidden = {
        id(value)
        for name, value in variables_of(reach)
        if type(value) is set
        and id(value) not in reach.met_twice
        and all(usage.ignores_order(x, "set") for usage in usages for x in usage.uses[name])
    }
    is_shared = any(isinstance(x, set) and id(x) not in hidden for x in reach.objects)
    return is_shared or any(usage.shows_order_of_sets() for usage in usages)

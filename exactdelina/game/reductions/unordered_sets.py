"""The order of sets. Where no code can see it, their members are saved in any order.

Python orders a set of strings anew each time that it starts, so a game that depends on that order
has no one answer, and is refused: here for a tie in a ranking, and otherwise in `guards.py`.
"""

from exactdelina.base.layout import words
from exactdelina.game.reductions.constants import may_use
from exactdelina.game.runtime.heap import sets
from exactdelina.game.runtime.heap.names import nested
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.roots import Heap

_SET_ADDERS = words("add update symmetric_difference_update ior ixor __ior__ __ixor__")


def analyse(heap: Heap) -> None:
    """Tell a new heap whether a set can grow, and have its ties checked."""
    reach = heap.reach
    heap.constants.sets_may_grow = reach.has_library or may_use(reach, _SET_ADDERS, {"merge"})
    if _may_rank_a_set(reach):
        for builtin in max, min, sorted:
            heap.shadow(builtin.__name__, sets.refusing_ties(builtin))


def _may_rank_a_set(reach: Reach) -> bool:
    """Tell whether the game may have a set, and ranks values that may tie."""
    codes = (code for function in reach.functions for code in nested(function.__code__))
    has_key = any(type(x) is tuple and "key" in x for code in codes for x in code.co_consts)
    has_order = any(not {"__lt__", "__gt__"}.isdisjoint(vars(x)) for x in reach.classes)
    return (has_key or has_order or "frozenset" in reach.used_names) and (
        reach.has_frozenset
        or may_use(reach, words("set frozenset"), {"set"})
        or any(isinstance(x, set) for x in reach.objects)
    )

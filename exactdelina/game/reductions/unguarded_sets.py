"""Sets of strings in code that is run as it is, where no guard can check a use of their order.

That code is a generator function, one with no source, or all of a game that is too complex to
analyse. It is refused if it may have such a set at all, and does more than count or search it.
"""

import dis
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from types import CellType, CodeType, FunctionType

from exactdelina.game.runtime.context import Refusal
from exactdelina.game.runtime.heap import sets
from exactdelina.game.runtime.heap.constants import Constants
from exactdelina.game.runtime.heap.kinds import cell_value
from exactdelina.game.runtime.heap.names import nested
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.origins import Line

_OPERATORS = "&", "|", "-", "^"  # which make a set of a dict's keys


def require_none_in(
    functions: Iterable[FunctionType], game: Reach, given: Sequence[object]
) -> None:
    """Refuse a game with these arguments, if one of the functions may see such an order."""
    for function in functions:
        code = function.__code__
        line = Line(code.co_filename, code.co_firstlineno)
        own = Reach([function, *given], Constants(), line, is_strict=False)
        assigned = game.names.set_globals | game.names.set_attributes | game.names.set_cells
        is_handed = not assigned.isdisjoint([*own.used_names, *code.co_freevars])
        makers = game.functions if is_handed else own.functions
        is_made = any(_makes_a_set(x) for maker in makers for x in nested(maker.__code__))
        is_held = any(isinstance(x, set | frozenset) and sets.holds_text(x) for x in own.values)
        if is_held or (is_made and (_has_text(game) or _is_text(given))):
            raise Refusal(
                f"{function.__name__} may depend on the order of a set of strings, which changes "
                "from run to run and cannot be checked in a generator or in code with no file; "
                "use a dict or a sorted list there",
                line,
            )


def _makes_a_set(code: CodeType) -> bool:
    """Tell whether the code makes a set, other than just for `in` or `len`."""
    steps = [x for x in dis.get_instructions(code) if x.opname != "PUSH_NULL"]
    has_keys = not {"keys", "items"}.isdisjoint(code.co_names)
    for before, step in pairwise(steps):
        is_display = before.opname == "BUILD_SET" or type(before.argval) is frozenset
        is_call = step.opname == "LOAD_GLOBAL" and step.argval in ("set", "frozenset")
        if (
            (is_display and step.opname != "CONTAINS_OP")
            or (is_call and before.argval != "len")
            or (has_keys and step.opname == "BINARY_OP" and step.argrepr in _OPERATORS)
        ):
            return True
    return False


def _has_text(game: Reach) -> bool:
    """Tell whether the game may have any value whose hash changes from run to run."""
    makes_text = not game.used_names.isdisjoint(["str", "chr", "repr", "object", "string"])
    return makes_text or bool(game.classes) or any(map(_is_text, _plain_values(game)))


def _plain_values(game: Reach) -> Iterator[object]:
    yield from game.values
    yield from (cell_value(x) for x in game.values if type(x) is CellType)
    for holder, names in game.spaces.values():
        yield from (holder.get(name) for name in names if type(holder) is dict)
    for function in game.functions:
        yield from function.__defaults__ or ()
        for code in nested(function.__code__):
            steps = list(dis.get_instructions(code))
            # The constant before a CALL_KW is the names of its keywords.
            kept = (x for x, after in pairwise(steps) if after.opname != "CALL_KW")
            yield from (x.argval for x in kept if x.opname == "LOAD_CONST")
            yield from (x.opname for x in steps if x.opname.startswith("FORMAT_"))


def _is_text(value: object) -> bool:
    if isinstance(value, list | tuple | set | frozenset | dict):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return any(isinstance(x, str | bytes) or (type(x) is tuple and _is_text(x)) for x in parts)
    return isinstance(value, str | bytes)

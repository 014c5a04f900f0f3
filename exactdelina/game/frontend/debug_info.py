"""How a variable that the rewriting made, or condensed, is shown to the player."""

import ast
import builtins
from collections.abc import Mapping
from operator import itemgetter, length_hint
from typing import Any

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import DebugInfo, Scope
from exactdelina.game.runtime.draws.values import can_be_sorted


def as_is(value: Any) -> Any:
    return value


def of_bag(scope: Scope, name: str) -> None:
    """Describe a variable whose order is never seen, and so may have been sorted."""
    scope.debug_info.setdefault(name, DebugInfo(name, name, lambda x: _sorted(x[name]), _sorted))


def of_fold(scope: Scope, name: str, taker: str) -> None:
    """Describe a list that is kept as its `max`, `min` or `sum`."""
    take = getattr(builtins, taker)
    scope.debug_info[name] = DebugInfo(f"{taker}({name})", name, lambda x: take(x[name]), take)


def of_history(scope: Scope, names: Mapping[str, str], kept: int, has_members: bool) -> None:
    name = names["LIST"]
    scope.debug_info[names["LEN"]] = DebugInfo(f"len({name})", name, itemgetter(names["LEN"]), len)
    scope.debug_info[names["SUM"]] = DebugInfo(f"sum({name})", name, itemgetter(names["SUM"]), sum)
    if has_members:
        scope.debug_info[name] = DebugInfo(f"set({name})", name, lambda x: set(x[name]), set)
    elif kept == 1:
        scope.debug_info[name] = DebugInfo(
            f"{name}[-1]", name, lambda x: x[name][-1], itemgetter(-1)
        )
    else:
        held = itemgetter(name) if kept else None
        scope.debug_info[name] = DebugInfo(f"{name}[-{kept}:]", name, held, lambda x: x[-kept:])


def of_range(scope: Scope, loop: ast.For, names: Mapping[str, Any], steps_by_one: bool) -> None:
    """Describe a loop over a range.

    The loop's variable is shown even if the code never reads it again.
    """
    scope.debug_info[names["LEFT"]] = DebugInfo(_left(loop), "", itemgetter(names["LEFT"]), None)
    rebound = syntax.writes_in(loop.body)
    if isinstance(loop.target, ast.Name) and (name := loop.target.id) not in rebound:

        def current(held: Mapping[str, Any]) -> Any:
            return held[names["NEXT"]] - (1 if steps_by_one else held[names["STEP"]])

        if not name.startswith(syntax.PREFIX):
            scope.debug_info[names["NEXT"]] = DebugInfo(name, name, current, as_is)


def of_iterator(scope: Scope, loop: ast.For, name: str) -> None:
    scope.debug_info[name] = DebugInfo(_left(loop), "", lambda x: length_hint(x[name]), None)


def _left(loop: ast.For) -> str:
    return f"turns left (line {loop.lineno})"


def _sorted(value: Any) -> Any:
    is_sortable = type(value) in (list, tuple) and can_be_sorted(value)
    return type(value)(sorted(value)) if is_sortable else value

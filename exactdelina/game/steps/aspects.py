"""How a variable that the rewriting made, or condensed, is shown to the player."""

import ast
import builtins
from collections.abc import Mapping
from operator import itemgetter, length_hint
from typing import Any

from exactdelina.game.draws.values import can_be_sorted
from exactdelina.game.steps import syntax
from exactdelina.game.steps.scope import Aspect, Scope


def as_is(value: Any) -> Any:
    return value


def of_bag(scope: Scope, name: str) -> None:
    """A variable whose order is never seen, and so may have been sorted."""
    scope.aspects.setdefault(name, Aspect(name, name, lambda x: _sorted(x[name]), _sorted))


def of_fold(scope: Scope, name: str, taker: str) -> None:
    """A list that is kept as its `max`, `min` or `sum`."""
    take = getattr(builtins, taker)
    scope.aspects[name] = Aspect(f"{taker}({name})", name, lambda x: take(x[name]), take)


def of_history(scope: Scope, names: Mapping[str, str], kept: int, has_members: bool) -> None:
    name = names["LIST"]
    scope.aspects[names["LEN"]] = Aspect(f"len({name})", name, itemgetter(names["LEN"]), len)
    scope.aspects[names["SUM"]] = Aspect(f"sum({name})", name, itemgetter(names["SUM"]), sum)
    if has_members:
        scope.aspects[name] = Aspect(f"set({name})", name, lambda x: set(x[name]), set)
    elif kept == 1:
        scope.aspects[name] = Aspect(f"{name}[-1]", name, lambda x: x[name][-1], itemgetter(-1))
    else:
        held = itemgetter(name) if kept else None
        scope.aspects[name] = Aspect(f"{name}[-{kept}:]", name, held, lambda x: x[-kept:])


def of_range(scope: Scope, loop: ast.For, names: Mapping[str, Any], steps_by_one: bool) -> None:
    """The loop's variable is shown even if the code never reads it again."""
    scope.aspects[names["LEFT"]] = Aspect(_left(loop), "", itemgetter(names["LEFT"]), None)
    rebound = syntax.writes_in(loop.body)
    if isinstance(loop.target, ast.Name) and (name := loop.target.id) not in rebound:

        def current(held: Mapping[str, Any]) -> Any:
            return held[names["NEXT"]] - (1 if steps_by_one else held[names["STEP"]])

        if not name.startswith(syntax.PREFIX):
            scope.aspects[names["NEXT"]] = Aspect(name, name, current, as_is)


def of_iterator(scope: Scope, loop: ast.For, name: str) -> None:
    scope.aspects[name] = Aspect(_left(loop), "", lambda x: length_hint(x[name]), None)


def _left(loop: ast.For) -> str:
    return f"turns left (line {loop.lineno})"


def _sorted(value: Any) -> Any:
    is_sortable = type(value) in (list, tuple) and can_be_sorted(value)
    return type(value)(sorted(value)) if is_sortable else value

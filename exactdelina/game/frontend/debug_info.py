"""How a variable that the rewriting made, or condensed, is shown to the player."""

import ast
from collections.abc import Mapping
from functools import partial
from operator import itemgetter, length_hint
from typing import Any

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import DebugInfo, Scope
from exactdelina.game.runtime.questions import Asked, Question


def as_is(value: Any) -> Any:
    return value


def of_totals(scope: Scope, name: str, length: str, total: str) -> None:
    """Describe the variables that hold a list's length and its sum."""
    scope.debug_info[length] = DebugInfo(f"len({name})", name, itemgetter(length), len)
    scope.debug_info[total] = DebugInfo(f"sum({name})", name, itemgetter(total), sum)


def of_list(scope: Scope, name: str, asked: Asked) -> None:
    """Describe a list that is kept as the answers to its questions."""
    label, take = {
        "none": ("len({})", len) if Question.LEN in asked.questions else ("bool({})", bool),
        "sum": ("sum({})", sum),
        "max": ("max({})", partial(max, default=None)),
        "min": ("min({})", partial(min, default=None)),
        "members": ("set({})", set),
        "last": ("{}[-1]", itemgetter(-1))
        if asked.last == 1
        else (f"{{}}[-{asked.last}:]", asked.condensed),
    }.get(asked.form, ("{}", asked.condensed))

    def shown(value: Any) -> Any:
        if type(value) not in (list, tuple) or (not value and label == "{}[-1]"):
            return value
        found = take(value)  # type: ignore[operator]
        return type(value)(found) if type(found) is list else found

    held = (lambda x: shown(x[name])) if asked.questions else None
    if asked.form != "all":
        scope.debug_info[name] = DebugInfo(label.format(name), name, held, shown)


def of_range(scope: Scope, loop: ast.For, names: Mapping[str, Any], steps_by_one: bool) -> None:
    """Describe a loop over a range.

    The loop's variable is shown even if the code never reads it again.
    """
    of_count(scope, loop, names["LEFT"])
    rebound = syntax.writes_in(loop.body)
    if isinstance(loop.target, ast.Name) and (name := loop.target.id) not in rebound:

        def current(held: Mapping[str, Any]) -> Any:
            return held[names["NEXT"]] - (1 if steps_by_one else held[names["STEP"]])

        if not name.startswith(syntax.PREFIX):
            scope.debug_info[names["NEXT"]] = DebugInfo(name, name, current, as_is)


def of_count(scope: Scope, loop: ast.For, name: str) -> None:
    scope.debug_info[name] = DebugInfo(_left(loop), "", itemgetter(name), None)


def of_iterator(scope: Scope, loop: ast.For, name: str) -> None:
    scope.debug_info[name] = DebugInfo(_left(loop), "", lambda x: length_hint(x[name]), None)


def _left(loop: ast.For) -> str:
    return f"turns left (line {loop.lineno})"

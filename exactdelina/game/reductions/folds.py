"""Folds: a comprehension is built value by value, as short as whatever takes it allows.

A comprehension that can be is marked with `fold`, which says how (see `support.fold`).
"""

import ast

from exactdelina.game.frontend import debug_info, syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.usage import Usage


def mark(usage: Usage, is_on: bool) -> None:
    """Mark the comprehensions that can run as loops. Unless this `is_on`, they keep every value."""
    for node in usage.nodes:
        if isinstance(node, syntax.Comprehension) and _is_eager(node, usage):
            vars(node)["fold"] = _fold(node, usage) if is_on else "list"


def _is_eager(node: ast.expr, usage: Usage) -> bool:
    """Tell whether all of its values are made before anything else can happen."""
    if not isinstance(node, ast.GeneratorExp):
        return True
    scope, call = usage.scope, usage.parent[node]
    if not (isinstance(call, ast.Call) and call.args[:1] == [node] and scope.consumer(call)):
        return False
    # The other arguments are evaluated before a generator runs, but after a list.
    others = *call.args[1:], *(option.value for option in call.keywords)
    keys = (option.value for option in call.keywords if option.arg == "key")
    return (
        not scope.may_see_stop_iteration
        and all(isinstance(x, ast.Constant | ast.Name | ast.Lambda) for x in others)
        and (scope.consumer(call) == "sorted" or all(_is_pure_key(x, scope) for x in keys))
    )


def _is_pure_key(key: ast.expr, scope: Scope) -> bool:
    """Tell whether a key function reads nothing that can change.

    `min` and `max` call it between the values, so it must not see what making them changes.
    """
    if not isinstance(key, ast.Lambda):
        return scope.standard_name(key) in ("abs", "len", "sum", "int", "str")
    fixed = (type(scope.resolve(x)) in (int, float, str) for x in syntax.reads(key))
    return all(fixed) and not any(isinstance(x, ast.Call) for x in ast.walk(key))


def _fold(node: ast.expr, usage: Usage) -> str:
    taker = usage.taken_by(node)
    if isinstance(node, ast.DictComp):
        return "list"
    if isinstance(node, ast.SetComp):
        return "sorted set" if usage.ignores_order(node, "set") else "set"
    match usage.parent[node]:
        case ast.Assign([ast.Name(name)]) if usage.assignments(name):
            takers = {usage.taken_by(x) for x in usage.loads(name) if x not in usage.printed}
            taker = takers.pop() if takers in ({"max"}, {"min"}, {"sum"}) else ""
            if taker:
                debug_info.of_fold(usage.scope, name, taker)
    if taker in ("sum", "max", "min", "any", "all"):
        return taker
    if taker == "set":
        return "sorted set" if usage.ignores_order(node) else "set"
    return "sorted" if usage.ignores_order(node) else "list"

"""Ceilings: an argument that is only compared with constants is capped, to share a summary."""

import ast

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.usage import Usage


def ceiling(name: str, usage: Usage) -> int | None:
    """Give a value above which the code treats all values of an integer parameter alike."""
    limits = []
    for use in usage.uses[name]:
        node: ast.AST = use
        shift, around = 0, usage.parent[use]
        if isinstance(around, ast.BinOp) and isinstance(around.op, ast.Add | ast.Sub):
            if (term := syntax.whole_constant(around.right)) is None:
                return None
            shift = term if isinstance(around.op, ast.Add) else -term
            node, around = around, usage.parent[around]
        match around:
            case ast.Call(callee, [a, b], []) if usage.scope.standard_name(callee) == "min":
                limit = usage.whole_number(b if a is node else a)
            case ast.Compare(a, [op], [b]) if not isinstance(op, ast.Is | ast.IsNot):
                limit = usage.whole_number(b if a is node else a)
            case _:
                limit = None
        if limit is None:
            return None
        limits.append(limit - shift + isinstance(around, ast.Compare))
    return max(limits, default=None)

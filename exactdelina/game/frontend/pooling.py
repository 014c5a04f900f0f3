"""Rewriting the uses of a pool whose size may grow, so that a stand-in can pass through them.

On real values, each form does what the original did.
"""

import ast
import re
from typing import Any

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import expression
from exactdelina.game.frontend.usage import Usage

_PLAIN = ast.Name | ast.Constant | ast.Compare | ast.BoolOp | ast.cmpop | ast.boolop | ast.Load


def counted_dice(node: ast.AST) -> ast.expr | None:
    """Give the number in `f"{number}d20"`, or in `str(number) + "d20"`."""
    match node:
        case ast.JoinedStr([ast.FormattedValue(number, -1, None), ast.Constant(str(text)), *_]):
            pass
        case ast.BinOp(ast.Call(ast.Name("str"), [number], []), ast.Add(), ast.Constant(str(text))):
            pass
        case _:
            return None
    return number if re.match(r"[dD]($|[\dF%{])", text) else None


def opened(scope: Scope, body: list[ast.stmt]) -> list[ast.stmt]:
    root = ast.Module(body, [])
    if not any(map(counted_dice, ast.walk(root))):
        return body
    usage = Usage(scope, body)

    def is_pool(node: ast.expr) -> bool:
        if isinstance(node, ast.Name) and node.id in usage.uses:
            found = [x.value for x in usage.assignments(node.id)]
            return bool(found) and all(not isinstance(x, ast.Name) and is_pool(x) for x in found)
        return isinstance(node, ast.Call) and scope.standard_name(node.func) == "pool"

    def change(node: Any) -> ast.expr | None:
        if number := counted_dice(node):
            maker, rest = "_ed_format", syntax.copied(node)
            if isinstance(node, ast.JoinedStr):
                del rest.values[0]
            else:
                maker, rest = "str", node.right
            parts = {"N": syntax.copied(number, change), "REST": rest}
            return expression(f"_ed_counted({maker}, N) + REST", node, **parts)
        match node:
            case ast.Call(callee, [taken], []) if how := scope.standard_name(callee):
                if how in ("max", "min") and is_pool(taken):
                    dice = syntax.copied(taken, change)
                    return expression("_ed_extreme(HOW, DICE)", node, HOW=callee, DICE=dice)
                if (term := _term(how, taken)) and is_pool(dice := taken.generators[0].iter):  # type: ignore[attr-defined]
                    text = f"_ed_over(_ed_{'sum' if how == 'len' else how}, DICE, TERM)"
                    return expression(text, node, DICE=syntax.copied(dice, change), TERM=term)
        return None

    return syntax.copied(root, change).body


def _term(how: str, node: ast.expr) -> ast.expr | None:
    """Make a lambda for what one die gives, if the comprehension only compares the dice."""
    takers = {ast.GeneratorExp: ("sum", "any", "all"), ast.ListComp: ("sum", "len")}
    if not isinstance(node, ast.GeneratorExp | ast.ListComp) or how not in takers[type(node)]:
        return None
    loop, *others = node.generators
    parts = (x for part in (node.elt, *loop.ifs) for x in ast.walk(part))
    if (
        others
        or not isinstance(loop.target, ast.Name)
        or not all(isinstance(x, _PLAIN) for x in parts)
    ):
        return None
    if how == "len" and not (isinstance(node.elt, ast.Name) and node.elt.id == loop.target.id):
        return None
    term = syntax.constant(1, node) if how == "len" else node.elt
    for test in reversed(loop.ifs):
        term = expression(f"X if TEST else {how == 'all'}", node, X=term, TEST=test)
    return expression(f"lambda {loop.target.id}: _ed_X", node, _ed_X=term)

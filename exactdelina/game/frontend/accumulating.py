"""A loop over `accumulate(items)` is a loop over the items that keeps their total.

Each item can then be drawn as it is reached, and be forgotten. That is the same, as `accumulate`
too takes one item at a time, gives the first as it is, and adds each later one with `+`.
"""

import ast
from typing import Any

from exactdelina.game.frontend import syntax

_OWN_SCOPE = syntax.Scoped | syntax.Comprehension | ast.NamedExpr


def as_a_running_total(node: Any, scope: Any) -> Any:
    """Rewrite a `for`, or the return of `all` or `any` over such totals."""
    match node:
        case ast.For(target, ast.Call(callee, [items], []) as call, body, otherwise):
            name = ""
        case ast.Return(ast.Call(taker, [ast.GeneratorExp(test, [loop])], [])):
            match loop:
                case ast.comprehension(
                    ast.Name() as target, ast.Call(callee, [items], []) as call, [], 0
                ):
                    name = scope.standard_name(taker)
                case _:
                    return None
            is_plain = not any(isinstance(x, _OWN_SCOPE) for x in ast.walk(test))
            if name not in ("all", "any") or not is_plain or scope.may_see_stop_iteration:
                return None
        case _:
            return None
    if scope.standard_name(callee) != "accumulate" or isinstance(items, ast.Starred):
        return None
    names = {"TOTAL": scope.temporary(), "ITEM": scope.temporary(), "BEGUN": scope.temporary()}
    if name:  # the generator's variable is its own, so the total stands in for it
        test = syntax.copied(
            test,
            lambda x: (
                syntax.expression("TOTAL", x, **names)
                if isinstance(x, ast.Name) and x.id == target.id  # type: ignore[attr-defined]
                else None
            ),
        )
        text = "if X: return True" if name == "any" else "if not X: return False"
        body = syntax.statements(text, loop.target, X=test)
        otherwise = syntax.statements(f"return {name == 'all'}", taker)
    else:
        given = syntax.placed(
            ast.Assign([target], syntax.expression("TOTAL", target, **names)), target
        )
        body = [given, *body]
    step = syntax.statements("TOTAL = TOTAL + ITEM if BEGUN else ITEM\nBEGUN = True", call, **names)
    each = syntax.placed(ast.Name(names["ITEM"], ast.Store()), callee)
    made = syntax.placed(ast.For(each, items, [*step, *body], otherwise), node)
    return [*syntax.statements("TOTAL = 0\nBEGUN = False", callee, **names), made]

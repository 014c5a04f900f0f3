"""A table of like draws that is only reduced along one axis is drawn one row at a time.

`randint(1, 7, size=(4, 3)).sum(axis=1)` has the distribution of four sums of three dice. So has the
sum along the other axis of the transposed table, as all its entries are independent and alike.
"""

import ast
from typing import Any

from exactdelina.game.frontend import syntax

_REDUCTIONS = "sum", "max", "min", "any", "all"


def by_rows(body: list[ast.stmt], scope: Any) -> list[ast.stmt]:
    nodes = [x for line in body for x in ast.walk(line)]
    changes: syntax.Changes = {}
    for node in nodes:
        if not (found := _reduction(node, scope)):
            continue
        table, draw = found[0], found[0]
        if isinstance(table, ast.Name) and table.id in scope.variables:
            uses = [x for x in nodes if isinstance(x, ast.Name) and x.id == table.id]
            made = [x for x in nodes if isinstance(x, ast.Assign) and x.targets == uses[:1]]
            is_only = len(uses) == 2 and made and table.id not in scope.parameters
            draw = made[0].value if is_only else table
        if rows := _as_rows(draw, *found[1:], scope):
            copy = syntax.expression("X.copy()", node, X=table)
            changes |= {node: rows} if draw is table else {draw: rows, node: copy}
    return syntax.copied(ast.Module(body, []), changes.get).body if changes else body


def _reduction(node: ast.AST, scope: Any) -> tuple[ast.expr, str, int] | None:
    """Give the table, the name and the axis, of a call such as `table.max(axis=1)`."""
    match node:
        case ast.Call(callee, args, [ast.keyword("axis", axis)]):
            name = scope.standard_name(callee).removeprefix("numpy.")
            if isinstance(callee, ast.Attribute) and not args:
                name, args = callee.attr, [callee.value]
            elif name == scope.standard_name(callee):
                return None
            number = syntax.whole_constant(axis)
            if name in _REDUCTIONS and len(args) == 1 and number in (-1, 0, 1):
                return args[0], name, abs(number)
    return None


def _as_rows(draw: ast.expr, name: str, axis: int, scope: Any) -> ast.expr | None:
    if not isinstance(draw, ast.Call) or scope.standard_name(draw.func) not in (
        "randint",
        "integers",
    ):
        return None
    match draw.args, draw.keywords:
        case [low, high, ast.Tuple([_, _]) as size], []:
            pass
        case [low, high], [ast.keyword("size", ast.Tuple([_, _]) as size)]:
            pass
        case _:
            return None
    numbers = [syntax.whole_constant(x) or 0 for x in size.elts]
    if None in map(syntax.whole_constant, (low, high)) or min(numbers) < 1:
        return None
    # Each new call takes the position of another part of the old one, by which facts are kept.
    parts = {"DRAW": draw.func, "LOW": low, "HIGH": high}
    row = syntax.expression(f"DRAW(LOW, HIGH, size={numbers[axis]})", size, **parts)
    each = syntax.expression(f"ROW.{name}()", size.elts[axis], ROW=row)
    turns = syntax.expression(f"_ed_range({numbers[1 - axis]})", low)
    rows = syntax.expression("[X for _ed_row in N]", size.elts[1 - axis], X=each, N=turns)
    return syntax.expression("_ed_array(X)", draw, X=rows)

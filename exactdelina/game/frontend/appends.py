"""The normal form of filling a list: one `append` of one expression, or `[c] * n`."""

import ast
from collections import Counter
from collections.abc import Collection
from typing import Any

from exactdelina.game.frontend import syntax

Body = list[ast.stmt]


def as_single_appends(body: Body, scope: Any, lists: Collection[str]) -> Body:
    """Rewrite each block in place. The `lists` are variables that only ever hold a list."""
    uses = Counter(x.id for line in body for x in ast.walk(line) if isinstance(x, ast.Name))
    spare = {name for name in scope.variables if uses[name] == 2}
    nodes = [x for line in body for x in syntax.in_scope(line) if not isinstance(x, syntax.Scoped)]
    blocks = [getattr(x, name, None) for x in reversed(nodes) for name in ("body", "orelse")]
    for block in *(x for x in blocks if isinstance(x, list)), body:
        block[:] = (_merged(x, lists) or x for x in block)
        for place in reversed(range(len(block) - 1)):
            first, second = block[place : place + 2]
            if found := _inlined(first, second, lists, spare) or _filled(first, second, scope):
                block[place : place + 2] = found
    return body


def _appended(statement: ast.stmt, lists: Collection[str]) -> tuple[str, ast.Call] | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item], []) as call):
            return (name, call) if name in lists and not isinstance(item, ast.Starred) else None
    return None


def _merged(statement: ast.stmt, lists: Collection[str]) -> ast.stmt | None:
    """Two branches that each append a literal to one list are one `append`."""
    match statement:
        case ast.If(test, [yes], [no]) if (a := _appended(yes, lists)) and (
            b := _appended(no, lists)
        ):
            items = a[1].args[0], b[1].args[0]
            if a[0] == b[0] and all(isinstance(x, ast.Constant | ast.IfExp) for x in items):
                a[1].args[0] = syntax.placed(ast.IfExp(test, *items), statement)
                return yes
    return None


def _inlined(
    first: ast.stmt, second: ast.stmt, lists: Collection[str], spare: Collection[str]
) -> Body | None:
    """A variable that is only there to be appended is left out."""
    match first, _appended(second, lists):
        case ast.Assign([ast.Name(name)], value), (_, ast.Call(_, [ast.Name(same)]) as call):
            if name == same and name in spare:
                call.args[0] = value
                return [second]
    return None


def _filled(first: ast.stmt, second: ast.stmt, scope: Any) -> Body | None:
    """A new list to which a loop appends one constant is `[c] * n`."""
    match first, second:
        case ast.Assign([ast.Name(name)], ast.List([])), ast.For(
            ast.Name(index), ast.Call(callee, [ast.Constant(int(count)) as size], []), [line], []
        ) if scope.standard_name(callee) == "range" and index != name and count > 0:
            found = _appended(line, scope.variables & {name})
            if found and isinstance(item := found[1].args[0], ast.Constant):
                row = syntax.placed(ast.List([item], ast.Load()), first.value)
                first.value = syntax.placed(ast.BinOp(row, ast.Mult(), size), found[1])
                return [first, *syntax.statements(f"I = {count - 1}", second.target, I=index)]
    return None

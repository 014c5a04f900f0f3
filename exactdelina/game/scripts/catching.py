"""`Catcher`: a `try` or a `with` around a statement, which makes a test of whether that raises."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.origins import owner_of_module
from exactdelina.game.scripts.lookup import Code
from exactdelina.game.scripts.sources import last_name


class Catcher(NamedTuple):
    """`region` has the statements that run or do not, according to whether one of them raises."""

    node: ast.Try | ast.TryStar | ast.With
    region: list[ast.stmt]

    def is_past(self, statement: ast.stmt) -> bool:
        return _start(statement) > _end(self.node)

    def may_have_caught(self, statement: ast.stmt) -> bool:
        """Tell whether a run can come to this later statement after an exception."""
        if self.is_past(statement):
            return isinstance(self.node, ast.With) or not all(map(_leaves, self.node.handlers))
        calm = *self.node.body, *getattr(self.node, "orelse", ())
        return not any(_start(x) <= _start(statement) <= _end(x) for x in calm)

    @property
    def may_return(self) -> bool:
        return any(isinstance(x, ast.Return) for x in syntax.in_scope(self.node))


def catchers_of(statement: ast.stmt, code: Code) -> Iterator[Catcher]:
    """Give those of the statement's own scope. No draw causes a `KeyboardInterrupt`."""
    inner: ast.AST = statement
    for node in code.source.ancestors(statement):
        if isinstance(node, ast.Try | ast.TryStar | ast.With) and inner in node.body:
            rest = node.body[node.body.index(inner) :]
            if isinstance(node, ast.With):
                if any(_may_swallow(item.context_expr, code) for item in node.items):
                    yield Catcher(node, rest)
            elif any(not x.type or last_name(x.type) != "KeyboardInterrupt" for x in node.handlers):
                handling = (line for handler in node.handlers for line in handler.body)
                yield Catcher(node, [*rest, *handling, *node.orelse])
        inner = node


def _may_swallow(manager: ast.expr, code: Code) -> bool:
    value = code.value(manager.func if isinstance(manager, ast.Call) else manager)
    home = str(getattr(value, "__module__", None) or "builtins")
    return home == "contextlib" or owner_of_module(home) == "user"


def _leaves(handler: ast.ExceptHandler) -> bool:
    match handler.body[-1]:
        case ast.Return() | ast.Raise():
            return True
        case ast.Expr(ast.Call(callee)):
            return ast.unparse(callee) in ("exit", "quit", "sys.exit")
    return False


def _start(node: ast.stmt) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _end(node: ast.stmt) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0

"""`Catcher`: a `try` or a `with` around a statement, which makes a test of whether that raises."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactdelina.game.frontend import syntax
from exactdelina.game.scripts.lookup import Code, Lookup, block, parts_of
from exactdelina.game.scripts.sources import last_name

_SWALLOWING = {"suppress", "ExitStack"}


class Catcher(NamedTuple):
    """`region` has the statements that run or do not, according to whether one of them raises.

    If it `forks`, an exception may lead to other trials than those which follow without one.
    """

    node: ast.Try | ast.TryStar | ast.With
    region: list[ast.stmt]
    forks: bool

    def is_past(self, statement: ast.stmt) -> bool:
        return _start(statement) > _end(self.node)

    def may_have_caught(self, statement: ast.stmt) -> bool:
        """Tell whether a run can come to this later statement after an exception."""
        if self.is_past(statement):
            return isinstance(self.node, ast.With) or not all(map(_leaves, self.node.handlers))
        calm = *self.node.body, *getattr(self.node, "orelse", ())
        return not any(_start(x) <= _start(statement) <= _end(x) for x in calm)

    def is_handling(self, statement: ast.stmt) -> bool:
        handlers = getattr(self.node, "handlers", ())
        return any(_start(x) <= _start(statement) <= _end(x) for x in handlers)

    @property
    def may_return(self) -> bool:
        return _returns([self.node])


def catchers_of(statement: ast.stmt, code: Code, lookup: Lookup) -> Iterator[Catcher]:
    """Give those of the statement's own scope. No draw causes a `KeyboardInterrupt`."""
    inner: ast.AST = statement
    for node in code.source.ancestors(statement):
        if isinstance(node, ast.Try | ast.TryStar | ast.With) and inner in node.body:
            rest = node.body[node.body.index(inner) :]
            if isinstance(node, ast.With):
                heads = [syntax.placed(ast.Expr(x.context_expr), node) for x in node.items]
                if _may_swallow(code.at(block(heads)), lookup):
                    yield Catcher(node, [*rest, *heads], _returns(rest))
            elif handlers := [x for x in node.handlers if not _is_for_interrupts(x)]:
                handling = [line for handler in handlers for line in handler.body]
                goes_on = _returns([*rest, *node.orelse]) and not all(map(_leaves, handlers))
                # A handler that calls its own function again only starts over.
                forks = goes_on or lookup.draws(code.at(block(handling)), but=[code.scope])
                yield Catcher(node, [*rest, *handling, *node.orelse], forks)
        inner = node


def tried_attributes(calls: Sequence[ast.Call]) -> Iterator[ast.stmt]:
    """Give a read of each attribute whose error `hasattr` or `getattr` would catch."""
    for call in calls:
        match call:
            case ast.Call(ast.Name("hasattr" | "getattr"), [holder, ast.Constant(str(name)), *_]):
                read = syntax.placed(ast.Attribute(holder, name, ast.Load()), call)
                yield syntax.placed(ast.Expr(read), call)


def _is_for_interrupts(handler: ast.ExceptHandler) -> bool:
    return bool(handler.type and last_name(handler.type) == "KeyboardInterrupt")


def _may_swallow(managers: Code, lookup: Lookup) -> bool:
    """Tell whether it names `suppress`, or runs a handler or an `__exit__` that gives a value."""
    for code in lookup.run_by([managers]):
        is_exit = getattr(code.node, "name", "") == "__exit__"
        for part in parts_of(code.node):
            value = part.value if is_exit and isinstance(part, ast.Return) else None
            if value and (not isinstance(value, ast.Constant) or value.value):
                return True
            held = type(code.value(part)).__name__ if isinstance(part, ast.Name) else ""
            if isinstance(part, ast.ExceptHandler) or _SWALLOWING & {last_name(part), held}:
                return True
    return False


def _returns(body: Sequence[ast.AST]) -> bool:
    return any(isinstance(x, ast.Return) for line in body for x in syntax.in_scope(line))


def _leaves(handler: ast.ExceptHandler) -> bool:
    match handler.body[-1]:
        case ast.Return() | ast.Raise():
            return True
        case ast.Expr(ast.Call(callee)):
            return ast.unparse(callee) in ("exit", "quit", "sys.exit")
    return False


def _start(node: ast.stmt | ast.ExceptHandler) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _end(node: ast.stmt | ast.ExceptHandler) -> tuple[int, int]:
    return node.end_lineno or 0, node.end_col_offset or 0

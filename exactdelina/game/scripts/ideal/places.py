"""`Place`: a variable, an attribute or an item in which a script keeps a total."""

import ast
from collections.abc import Container
from contextlib import suppress
from typing import Any, NamedTuple

from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.scripts.lookup import Code, attribute
from exactdelina.game.scripts.sources import locals_of


class Place(NamedTuple):
    """A function's own variable has no `holder`. `node` spells the place."""

    node: ast.expr
    holder: Any
    key: Any
    value: Any

    @property
    def text(self) -> str:
        return ast.unparse(self.node)

    def now(self, variables: dict[str, Any]) -> "Place":
        """Give it with its present value, as another total may be the same place."""
        if isinstance(self.node, ast.Attribute):
            return self._replace(value=attribute(self.holder, self.key))
        holder = self.holder if self.holder is not None else {self.key: self.value} | variables
        is_there = isinstance(holder, list) or self.key in holder
        return self._replace(value=holder[self.key]) if is_there else self

    def store(self, value: Any, variables: dict[str, Any]) -> None:
        """Set it. A function's own variables are handed back to it in `variables`."""
        if isinstance(self.node, ast.Attribute):
            setattr(self.holder, self.key, value)
        else:
            (variables if self.holder is None else self.holder)[self.key] = value


def holder_text(node: ast.expr) -> str:
    """Give `a.b` for `a.b[i][j]`."""
    return holder_text(node.value) if isinstance(node, ast.Subscript) else ast.unparse(node)


def variable(name: str, code: Code) -> Place:
    is_global = name not in locals_of(code.scope) and (
        name not in code.names or code.names[name] is code.shared.get(name, UNBOUND)
    )
    node = ast.Name(name, ast.Load())
    return Place(node, code.shared if is_global else None, name, code.value(node))


def located(
    target: ast.expr, code: Code, changing: Container[str]
) -> tuple[Place, list[ast.expr]] | None:
    """Give the longest start of a target that is one place in every turn, and the keys after it.

    The names that are `changing` may differ from turn to turn.
    """
    if isinstance(target, ast.Name):
        return variable(target.id, code), []
    if not isinstance(target, ast.Attribute | ast.Subscript):
        return None
    if not (found := located(target.value, code, changing)):
        return None
    outer, keys = found
    if isinstance(outer.node, ast.Name) and outer.key in changing:
        return None
    if isinstance(target, ast.Attribute):
        value = attribute(outer.value, target.attr)
        is_plain = not keys and not hasattr(type(value), "__get__")
        return (Place(target, outer.value, target.attr, value), []) if is_plain else None
    if isinstance(target.slice, ast.Slice):
        return None
    is_container = isinstance(outer.value, dict | list)
    if not keys and is_container and _is_steady(target.slice, code, changing):
        with suppress(Exception):
            key = evaluated(target.slice, code)
            return Place(target, outer.value, key, outer.value[key]), []
    return outer, [*keys, target.slice]


def _is_steady(node: ast.expr, code: Code, changing: Container[str]) -> bool:
    plain = ast.Name | ast.Constant | ast.BinOp | ast.UnaryOp | ast.Tuple
    parts = (x for x in ast.walk(node) if isinstance(x, ast.expr))
    return all(isinstance(x, plain) and getattr(x, "id", "") not in changing for x in parts)


def evaluated(node: ast.expr, code: Code) -> Any:
    tree = ast.fix_missing_locations(ast.Expression(syntax.copied(node)))
    return eval(compile(tree, code.source.file, "eval"), code.shared, dict(code.names))

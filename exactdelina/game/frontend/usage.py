"""`Usage`: where each name is used in one function, and what is around each use."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import UNKNOWN


class Usage:
    """It analyses the statements `body`, which are those of `scope` or a copy of them."""

    def __init__(self, scope: Scope, body: list[ast.stmt]) -> None:
        self.scope, self.root = scope, ast.Module(body, [])
        self.nodes = list(ast.walk(self.root))
        self.parent = {part: node for node in self.nodes for part in ast.iter_child_nodes(node)}
        self.uses = defaultdict[str, list[ast.Name]](list)
        for node in self.nodes:
            if isinstance(node, ast.Name):
                self.uses[node.id].append(node)
        self.printed: set[ast.AST] = set()  # any value would do there
        self.shown: set[ast.AST] = set()  # any integer would do there
        if not scope.survey.defines("__str__", "__repr__", "__format__"):
            for node in self.nodes:
                match node:
                    case ast.Expr(ast.Call(callee, args, options)) if node not in self.inner:
                        if scope.standard_name(callee) == "print":
                            for arg in args if all(x.arg != "file" for x in options) else ():
                                self._printing(arg)

    @cached_property
    def inner(self) -> set[ast.AST]:
        """Give the nodes inside the functions and classes that the body defines."""
        scopes = (x for x in self.nodes if isinstance(x, syntax.Scoped))
        return {part for node in scopes for part in ast.walk(node) if part is not node}

    def _printing(self, node: ast.expr, formatted: bool = False) -> None:
        match node:
            case ast.Name():
                (self.shown if formatted else self.printed).add(node)
            case ast.JoinedStr(parts):
                for part in parts:
                    if isinstance(part, ast.FormattedValue):
                        self._printing(part.value, formatted or part.format_spec is not None)
            case ast.Call(callee, [value], []) if self.scope.standard_name(callee) == "str":
                self._printing(value)
            case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), values):
                for value in values:
                    self._printing(value, bool(re.search(r"{[^}]*[:.[]", text)))
            case ast.BinOp(ast.Constant(str()), ast.Mod(), right):
                for value in right.elts if isinstance(right, ast.Tuple) else [right]:
                    self._printing(value, True)
            case ast.BinOp(left, ast.Add() | ast.Sub(), right):
                self._printing(left, True)
                self._printing(right, True)

    def assignments(self, name: str) -> list[ast.Assign]:
        """Give all the assignments to a variable, or none if anything else binds it."""
        stores = [self.parent[x] for x in self.uses[name] if not isinstance(x.ctx, ast.Load)]
        plain = [x for x in stores if isinstance(x, ast.Assign) and len(x.targets) == 1]
        return plain if len(plain) == len(stores) and self.is_private(name) else []

    def is_private(self, name: str) -> bool:
        """Tell whether it is a plain variable that only the uses of its name can bind."""
        binders = (
            ast.arg | ast.pattern | ast.alias | ast.ExceptHandler | ast.FunctionDef | ast.ClassDef
        )
        is_hidden = any(name in vars(x).values() for x in self.nodes if isinstance(x, binders))
        return name in self.scope.variables and name not in self.scope.parameters and not is_hidden

    def whole_number(self, node: ast.AST | None) -> int | None:
        """Give the value of a literal integer, or of a name that always stands for one."""
        match node:
            case ast.UnaryOp(ast.USub(), inner):
                return None if (found := self.whole_number(inner)) is None else -found
            case ast.Name(name) if name not in self.scope.hidden:
                return value if type(value := self.scope.resolve(node)) is int else None
        return syntax.whole_constant(node)

    def loads(self, name: str) -> list[ast.Name]:
        return [x for x in self.uses[name] if isinstance(x.ctx, ast.Load)]

    def appends(self, name: str) -> Iterator[tuple[ast.Name, ast.Expr, ast.expr]]:
        """Give each statement that appends to a variable, with the name in it and the value."""
        for load in self.loads(name):
            if (called := self.method_call(load)) and called[0] == "append":
                match self.parent[called[1]]:
                    case ast.Expr(ast.Call(_, [value], [])) as line if (
                        type(value) is not ast.Starred
                    ):
                        yield load, line, value

    def method_call(self, node: ast.AST) -> tuple[str, ast.Call] | None:
        """Give the method that is called on the node."""
        around = self.parent[node]
        call = self.parent.get(around)
        if isinstance(around, ast.Attribute) and isinstance(call, ast.Call) and call.func is around:
            return around.attr, call
        return None

    def taken_by(self, node: ast.AST) -> str:
        """Give the standard function whose only argument the node is, with no `key`."""
        call = self.parent[node]
        if (
            isinstance(call, ast.Call)
            and call.args == [node]
            and all(option.arg in ("reverse", "default") for option in call.keywords)
        ):
            return self.scope.standard_name(call.func)
        return ""

    def keys_read(self, name: str) -> Iterator[Any]:
        """Give the key for each use of a dict, or UNKNOWN where that is not a literal."""
        for use in self.uses[name]:
            match self.parent[use]:
                case ast.Subscript(value, ast.Constant(key)) if value is use:
                    yield key
                case _:
                    yield UNKNOWN

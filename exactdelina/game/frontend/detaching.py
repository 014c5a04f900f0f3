"""Spelling out what a function's body owes to its class, so that its steps can stand outside it."""

import ast

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import PREFIX, expression
from exactdelina.game.runtime.heap.names import nested


class UnsupportedError(Exception):
    """The function cannot be cut into steps, and is replayed whole. The argument says why."""


def detach(scope: Scope, body: list[ast.stmt]) -> None:
    """Mangle the private attributes in a copy of the body, and give `super()` its arguments."""
    root = ast.Module(body, [])
    for node in ast.walk(root):
        match node:
            case ast.Name(name) if _is_private(name) or _is_like_ours(name, scope):
                raise UnsupportedError(f"it uses the name {name}")
            case ast.Attribute(_, name) if _is_private(name):
                node.attr = _mangled(name, scope)
    for node in syntax.in_scope(root) if "__class__" in scope.code.co_freevars else ():
        match node:
            case ast.Call(ast.Name("super") as callee, [], []):
                if scope.standard_name(callee) == "super" and scope.parameters:
                    node.args = [expression(x, node) for x in ("__class__", scope.parameters[0])]


def _is_like_ours(name: str, scope: Scope) -> bool:
    own = (x for code in nested(scope.code) for x in (*code.co_names, *code.co_varnames))
    return name.startswith(PREFIX) and name in {
        *own,
        *scope.code.co_freevars,
        *scope.code.co_cellvars,
    }


def _is_private(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")


def _mangled(name: str, scope: Scope) -> str:
    """Give a private name as the compiler spelled it, inside a class."""
    used = (x for code in nested(scope.code) for x in code.co_names)
    spelled = {x for x in used if x.endswith(name) and x.startswith("_")}
    if len(spelled) != 1:
        raise UnsupportedError(f"it uses the private name {name}")
    return spelled.pop()

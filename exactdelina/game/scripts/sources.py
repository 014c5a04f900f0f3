"""A script, or one of its own modules, as a syntax tree."""

import ast
import json
import os
import re
import warnings
from collections.abc import Iterator
from functools import cached_property, lru_cache
from importlib.util import decode_source
from itertools import islice
from pathlib import Path
from types import CodeType
from typing import Any

from exactdelina.base.errors import InputError, LimitError
from exactdelina.game.frontend import source, syntax
from exactdelina.game.runtime.origins import Line, name_cells
from exactdelina.game.scripts import notebooks

MAX_BYTES = 10**7
ASKING = "input", "argv", "stdin"


def text_of(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path}: {reason}; give a Python file") from None
    if len(data) > MAX_BYTES:
        raise LimitError(
            f"{path} is over {MAX_BYTES // 10**6} MB; put the game in a file of its own"
        )
    if path.endswith(".ipynb"):
        return notebooks.as_script(data, path)
    try:
        if not (name := json.detect_encoding(data)).startswith("utf-8"):  # as PowerShell saves it
            data = data.decode(name).encode()
        return decode_source(data)
    except (SyntaxError, UnicodeError, LookupError):
        raise InputError(
            f"{path} is not UTF-8, and names no encoding that fits; save it as UTF-8"
        ) from None


class Source:
    """A source is one file. Its tree is shared between loads, and is never changed.

    `functions` has those at the top, their inner functions and the methods, by dotted name.
    A method's node has the name of its class as its `owner`. `shown` are the statements whose
    values a notebook shows.
    """

    def __init__(self, file: str, text: str) -> None:
        self.file, self.text, self.is_notebook = file, text, file.endswith(".ipynb")
        if self.is_notebook:
            name_cells(file, notebooks.cells_in(text))
        try:
            with warnings.catch_warnings(action="ignore"):
                self.code = compile(text, file, "exec", dont_inherit=True)
                self.tree = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            number = getattr(error, "lineno", None)
            where = Line(file, number) if number else os.path.basename(file)
            message = getattr(error, "msg", None) or error
            is_old = re.search("Missing parentheses|exception types must", str(message))
            hint = "; it seems to be Python 2, so convert it first" * bool(is_old)
            raise InputError(f"{where}: this is not valid Python 3: {message}{hint}") from None
        self.shown = notebooks.last_values(self.tree, text) if self.is_notebook else set()
        self.nodes = list(ast.walk(self.tree))
        self.parent = {part: node for node in self.nodes for part in ast.iter_child_nodes(node)}
        self.definitions = [x for x in self.nodes if isinstance(x, source.Definition)]
        self.functions = dict(_functions(self.tree))
        for node in self.definitions:
            is_static = "staticmethod" in map(last_name, getattr(node, "decorator_list", ()))
            if isinstance(owner := self.parent[node], ast.ClassDef) and not is_static:
                vars(node)["owner"] = owner.name

    @cached_property
    def assigned_globals(self) -> set[str]:
        """Give those that it assigns, other than from a module's global of the same name."""
        stored = [x for x in self.nodes if isinstance(x, ast.Name) and type(x.ctx) is ast.Store]
        stored = [
            x
            for x in stored
            if last_name(getattr(self.parent[x], "value", x)) != x.id
            or not isinstance(self.parent[x], ast.Assign)
        ]
        scopes = ((x.id, self.scope_of(x)) for x in stored)
        return {k for k, x in scopes if k not in locals_of(x) and not isinstance(x, ast.ClassDef)}

    @cached_property
    def asked(self) -> dict[str, bool]:
        """Give the variables that are assigned what a user types, and whether it stays text."""
        found: dict[str, bool] = {}
        for node in self.nodes:
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                    if value and any(last_name(x) in ASKING for x in ast.walk(value)):
                        found[name] = found.get(name, True) and _is_text(value)
        return found

    def at(self, code: CodeType, offset: int) -> ast.AST:
        """Give the call that an instruction of this source makes, or else its statement."""
        first, *end = next(islice(code.co_positions(), offset // 2, None))
        for node in self.nodes:
            if isinstance(node, ast.Call) and [node.end_lineno, node.end_col_offset] == end[::2]:
                return node
        statements = (x for x in self.nodes if isinstance(x, ast.stmt))
        around = (x for x in statements if x.lineno <= (first or 0) <= (x.end_lineno or 0))
        return [self.tree, *around][-1]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """Give the nodes around it, from the inside out, up to that of its scope."""
        while node in self.parent:
            yield (node := self.parent[node])
            if isinstance(node, syntax.Scoped):
                return

    def scope_of(self, node: ast.AST) -> ast.AST:
        return [node, *self.ancestors(node)][-1]

    def statement_of(self, node: ast.AST) -> ast.stmt:
        while not isinstance(node, ast.stmt):
            node = self.parent[node]
        return node

    def after(self, statement: ast.AST) -> Iterator[ast.stmt]:
        """Give the statements of its scope that may follow it."""
        for around in self.ancestors(statement):
            for block in vars(around).values():
                if isinstance(block, list) and statement in block:
                    rest = block[block.index(statement) + 1 :]
                    yield from (x for x in rest if isinstance(x, ast.stmt))
            statement = around

    def line(self, node: ast.AST) -> Line:
        return Line(self.file, getattr(node, "lineno", 1))


_parsed = lru_cache(maxsize=32)(Source)


def source_of(path: str) -> Source:
    return _parsed(os.path.abspath(path), text_of(path))


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Attribute(inner, "strip" | "lower" | "upper")):
            return _is_text(inner)
        case ast.Call(head) | ast.Subscript(head, ast.Constant()):
            return last_name(head) in ASKING
    return False


def _functions(scope: ast.AST, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in (x for statement in getattr(scope, "body", ()) for x in syntax.in_scope(statement)):
        if isinstance(node, ast.FunctionDef):
            yield prefix + node.name, node
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not prefix:
            yield from _functions(node, f"{node.name}.")


def scope_parts(scope: Any) -> Iterator[Any]:
    """Give the nodes in the body of a function or a module, leaving out the scopes inside it."""
    return (part for statement in _body(scope) for part in syntax.in_scope(statement))


def _body(scope: Any) -> list[Any]:
    return scope.body if isinstance(scope.body, list) else [scope.body]


@lru_cache(maxsize=1024)
def locals_of(scope: ast.AST) -> set[str]:
    """Give the names that belong to a function. A module has none."""
    if not isinstance(scope, source.Definition):
        return set()
    parts = scope_parts(scope)
    shared = {name for x in parts if isinstance(x, ast.Global | ast.Nonlocal) for name in x.names}
    return {*syntax.parameters(scope.args), *syntax.writes_in(_body(scope))} - shared


def returns_a_value(scope: ast.AST) -> bool:
    if not isinstance(scope, ast.FunctionDef):
        return isinstance(scope, ast.Lambda)
    return any(isinstance(part, ast.Return) and part.value for part in scope_parts(scope))


def first_line(node: ast.AST) -> int:
    return min((vars(x)["lineno"] for x in ast.walk(node) if "lineno" in vars(x)), default=1)


def last_name(node: ast.AST) -> str:
    """Give `play` for `play` or for `table.play`."""
    return getattr(node, "id", None) or getattr(node, "attr", "")


def is_call_of(function: ast.AST, node: ast.AST) -> bool:
    """Tell whether the node is a call by the function's name, or by its class's for `__init__`."""
    name = getattr(function, "name", None)
    names = (name, getattr(function, "owner", name)) if name == "__init__" else (name,)
    return isinstance(node, ast.Call) and last_name(node.func) in names


def arguments_for(parameter: str, function: ast.FunctionDef, call: Any) -> list[ast.expr]:
    """Give the arguments of a call that may be that parameter of the function."""
    places = [x.arg for x in (*function.args.posonlyargs, *function.args.args)]
    given = list(call.args)
    if hasattr(function, "owner"):
        is_new = function.name == "__init__" and last_name(call.func) != "__init__"
        given.insert(0, ast.Constant(None) if is_new else getattr(call.func, "value", call.func))
    named = [x.value for x in call.keywords if x.arg in (parameter, None)]
    if parameter in (x.arg for x in function.args.kwonlyargs):
        return named
    if parameter not in places or any(isinstance(x, ast.Starred) for x in given):
        return named or [*given, *(x.value for x in call.keywords)]
    return named or given[places.index(parameter) :][:1]


def root_name(node: ast.AST) -> str:
    """Give the name that an expression starts from, or "" if there is none."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""

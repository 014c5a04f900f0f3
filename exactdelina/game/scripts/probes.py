"""A script's code with calls put in, by which its run is followed. They change no value.

A statement in a loop or a class has no call before it, since the whole counts as one statement.
The probe is a constant of the code, so that the script has no name for it.
"""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.frontend import source, syntax
from exactdelina.game.runtime.heap.names import nested
from exactdelina.game.scripts.changes import mutations
from exactdelina.game.scripts.loops import is_loop
from exactdelina.game.scripts.sources import ASKING, Source, last_name, locals_of

MARK = "_ed_probe"
_COMPUTING = words(
    "abs all any divmod float int len max min pow range round set sorted str sum tuple"
)
# A name that was given a value, with the function that it belongs to, or None for a global.
Pin = tuple[str, ast.AST | None]


class Inserter:
    def __init__(self, origin: Source, pins: frozenset[Pin]) -> None:
        self.source, self._pins = origin, pins
        self._globals = syntax.writes_in(origin.tree.body)
        self._numbers = {node: number for number, node in enumerate(origin.nodes)}

    def _call(self, method: str, node: ast.AST, at: ast.AST, value: Any = None) -> ast.expr:
        text = f"{MARK!r}.{method}({self._numbers[node]}{', X' * bool(value)})"
        return syntax.expression(text, at, X=value)

    def _statement(self, method: str, node: ast.AST, at: ast.AST) -> ast.stmt:
        return syntax.placed(ast.Expr(self._call(method, node, at)), at)

    def copy(self, node: Any) -> Any:
        made = syntax.copied(node, lambda part: None if part is node else self._changed(part))
        if isinstance(node, ast.FunctionDef) and self._is_inert(node):
            made = syntax.copied(node)
            place = _must_come_first(node.body[0])
            made.body.insert(place, self._statement("glance", node, node.body[0]))
        elif isinstance(node, ast.Module | ast.FunctionDef | ast.AsyncFunctionDef) and node.body:
            self._wrap_scope(node, made)
        elif isinstance(node, ast.Lambda):
            look = self._call("look", node, node.body)
            made.body = syntax.expression("A or B", node.body, A=look, B=made.body)
        elif isinstance(node, ast.ExceptHandler):
            made.body.insert(0, self._statement("check", node, node))
        if isinstance(node, ast.For):
            made.body[:0] = self._repinned(syntax.writes(node.target), node)
        if is_loop(node) and not isinstance(node, ast.While) and self._may_be_trials(node):
            if isinstance(node, ast.Call):
                made.args[1] = self._call("loop", node, node.args[1], made.args[1])
            else:
                head = made if isinstance(node, ast.For) else made.generators[-1]
                head.iter = self._call("loop", node, head.iter, head.iter)
        return made

    def _changed(self, node: ast.AST) -> Any:
        made = self.copy(node)
        if not isinstance(node, ast.stmt) or _must_come_first(node):
            return made
        around = list(self.source.ancestors(node))
        is_inner = any(isinstance(x, ast.For | ast.While | ast.ClassDef) for x in around)
        found = [] if is_inner else [self._statement("before", node, node)]
        if isinstance(node, ast.For | ast.While):
            return [*found, *self._around_loop(node, made)]
        if not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            return [*found, made]
        names = syntax.writes(node)
        # An update may be what ends a loop, or may convert what was given as it would be typed.
        in_while = any(isinstance(x, ast.While) for x in around)
        names -= {x.id for x in syntax.reads(node) if in_while or x.id in self.source.asked}
        again = self._repinned(names, node)
        only_asks = len(again) == len(names) and any(last_name(x) in ASKING for x in ast.walk(node))
        return [*found, *([] if again and only_asks else [made]), *again]

    def _around_loop(self, node: ast.For | ast.While, made: ast.stmt) -> list[ast.stmt]:
        is_watched = isinstance(node, ast.While) and self._may_be_trials(node)
        return [self._statement("loop", node, node), made] if is_watched else [made]

    def _repinned(self, names: set[str], at: ast.AST) -> list[ast.stmt]:
        scope = at if isinstance(at, ast.FunctionDef) else self.source.scope_of(at)
        own = locals_of(scope)
        pinned = sorted(x for x in names if (x, scope if x in own else None) in self._pins)
        texts = (f"{name} = {MARK!r}.pinned({name!r})" for name in pinned)
        is_class = isinstance(scope, ast.ClassDef)
        return [] if is_class else [x for text in texts for x in syntax.statements(text, at)]

    def _wrap_scope(self, node: Any, made: Any) -> None:
        at, kept = node.body[0], sum(map(_must_come_first, node.body[:_LEADING]))
        head = [x for x in made.body if _must_come_first(x)][:kept]
        body = [x for x in made.body if x not in head] or syntax.statements("pass", at)
        if isinstance(node, ast.FunctionDef):
            body[:0] = self._repinned(set(syntax.parameters(node.args)), node)
        enter, leave = ([self._statement(x, node, at)] for x in ("enter", "leave"))
        text = "try:\n ENTER\n BODY\nfinally:\n LEAVE"
        made.body = head + syntax.statements(text, at, ENTER=enter, BODY=body, LEAVE=leave)

    def _is_inert(self, function: ast.FunctionDef) -> bool:
        """Tell whether it only computes its result, so that what it reads is all that matters."""
        parts, bound = list(ast.walk(function)), self._globals | locals_of(function)
        acting = ast.Global | ast.Nonlocal | ast.Import | ast.ImportFrom | ast.Yield | ast.ClassDef
        called = (x.func for x in parts if isinstance(x, ast.Call))
        is_plain = all(ast.unparse(x) in _COMPUTING and last_name(x) not in bound for x in called)
        # Only a number can be updated with a number, and that changes nothing in place.
        counts = {
            x.target
            for x in parts
            if isinstance(x, ast.AugAssign) and syntax.whole_constant(x.value)
        }
        changes = any(
            x.target not in counts or type(x.target) is not ast.Name for x in mutations(function)
        )
        return is_plain and not changes and not any(isinstance(x, acting) for x in parts)

    def _may_be_trials(self, node: ast.AST) -> bool:
        calls = [x for x in ast.walk(node) if isinstance(x, ast.Call)]
        return any(last_name(x.func) != "range" for x in calls)


_LEADING = 10  # statements that may be a docstring and imports from the future


def _must_come_first(node: ast.stmt) -> bool:
    match node:
        case ast.ImportFrom("__future__") | ast.Expr(ast.Constant(str())):
            return True
    return False


@lru_cache(maxsize=32)
def _marked(origin: Source, pins: frozenset[Pin], inserter: Any) -> CodeType:
    return source.compiled(inserter(origin, pins).copy(origin.tree), origin.file, 0)


def probed(origin: Source, pins: frozenset[Pin], probe: object, inserter: Any) -> CodeType:
    """Give the code of the whole file, which calls the probe's methods as it runs."""
    return source.with_constants(_marked(origin, pins, inserter), {MARK: probe})


def twins(code: CodeType, origin: Source) -> Iterator[tuple[CodeType, CodeType]]:
    """Give each piece of the probed code with the plain code that it stands for."""
    source.trust(origin.code, origin.text)
    plain = dict(_keyed(origin.code))
    return ((inner, plain[key]) for key, inner in _keyed(code) if key in plain)


def _keyed(code: CodeType) -> Iterator[tuple[tuple[Any, ...], CodeType]]:
    seen = Counter[tuple[str, int]]()
    for inner in nested(code):
        seen[place := (inner.co_qualname, inner.co_firstlineno)] += 1
        yield (*place, seen[place]), inner

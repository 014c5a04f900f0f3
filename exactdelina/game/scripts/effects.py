"""What running a statement of a script may do to its globals. In doubt, it may change them."""

import ast
import builtins
import os
from collections.abc import Collection, Iterator
from functools import cache

from exactdelina.base.layout import words
from exactdelina.game.scripts.outline import Definition, Outline, declared_global
from exactdelina.game.steps import syntax

Declaring = Definition | ast.AsyncFunctionDef | ast.Import | ast.ImportFrom
_READERS = {*dir(builtins), "plt", "pylab", "math"} - {"setattr", "delattr", "next", "map"}
_READING_METHODS = words("count index get keys values items copy format join mean sum max min std")
_SETTINGS = words("getcontext setcontext seterr setrecursionlimit")
_PLOTTING = words("matplotlib pylab seaborn plotly bokeh turtle tkinter pygame")
_OUTWARD = _PLOTTING | words("shutil subprocess socket requests urllib http webbrowser sqlite3")
_HARMLESS = words(
    "__future__ abc bisect collections copy dataclasses decimal enum fractions functools heapq "
    "itertools math operator random re statistics string types typing"
)
_MAKERS = words("seed Random SystemRandom default_rng RandomState Generator PCG64 MT19937")


class Effects:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.can_change = cache(self._can_change)
        self.changes = cache(self._changes)
        self.homes: dict[str, str] = {}  # the package that each imported name is from
        for found in ast.walk(outline.tree):
            for alias in found.names if isinstance(found, ast.Import | ast.ImportFrom) else ():
                home = (getattr(found, "module", None) or alias.name).partition(".")[0]
                self.homes |= dict.fromkeys(syntax.writes(alias), home)
        self.outward = {name for name, home in self.homes.items() if home in _OUTWARD}
        for node in outline.statements:
            if not isinstance(node, Declaring) and self.goes_outward(node):
                self.outward |= syntax.writes(node)

    def goes_outward(self, node: ast.stmt) -> bool:
        """Whether it uses a plot, a window, the network or another program."""
        return any(self.outline.uses(part) & self.outward for part in self.runs(node))

    def is_harmless(self, node: ast.stmt, defined: Collection[str]) -> bool:
        """Whether it can only compute, with what has been defined."""
        if isinstance(node, ast.Import | ast.ImportFrom):
            return all(self.homes.get(name) in _HARMLESS for name in syntax.writes(node))
        used = {name for part in self.runs(node) for name in self.outline.uses(part)}
        is_known = all(x in defined or hasattr(builtins, x) for x in used - syntax.writes(node))
        is_quiet = all(self.homes.get(x, "math") in (*_HARMLESS, "numpy") for x in used)
        return is_known and is_quiet and used.isdisjoint({"open", "exit", "quit", "breakpoint"})

    def runs(self, node: ast.stmt) -> list[ast.AST]:
        """The code that may run with it. A definition runs only its decorators, bases and so on."""
        if not isinstance(node, Declaring):
            return [node] if is_alias(node) else self.outline.reach(node)[1]
        heads = [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]
        heads += (
            x
            for x in getattr(node, "body", ())
            if type(node) is ast.ClassDef and not isinstance(x, Declaring)
        )
        return [part for head in heads for part in self.outline.reach(head)[1]]

    def mentions(self, node: ast.stmt) -> set[str]:
        """The globals in it that can change in place."""
        return {
            x for part in self.runs(node) for x in self.outline.uses(part) if self.can_change(x)
        }

    def _changes(self, node: ast.stmt, but: Collection[ast.AST] = ()) -> tuple[set[str], set[str]]:
        """The globals that it plainly changes, and all that it may, perhaps by another name."""
        plain, possible = syntax.writes(node), set[str]()
        for part in (x for x in self.runs(node) if x not in but):
            used, touched = self.outline.uses(part), set(_touched(part))
            plain |= declared_global(part) | (set(_stored_into(part)) & used)
            possible |= {x for x in touched & used if self.can_change(x)}
            if not is_alias(node) and (touched - used or touched & syntax.writes(node)):
                possible |= {x for x in used if self.can_change(x)}
            called = (x.func for x in ast.walk(part) if isinstance(x, ast.Call))
            possible |= {x for x in map(_root, called) if x in used and self.is_variable(x)} - {
                _root(x) for x in ast.walk(part) if getattr(x, "attr", "") in _READING_METHODS
            }
            plain |= {x for x in set(_touched(part, directly=True)) & used if self.can_change(x)}
        if isinstance(node, ast.ClassDef):  # its bases can list it
            possible |= self.mentions(node)
        return plain, plain | possible

    def is_variable(self, name: str) -> bool:
        found = (x for x in self.outline.statements if not isinstance(x, Declaring))
        return any(name in syntax.writes(x) for x in found)

    def _can_change(self, name: str) -> bool:
        folder = os.path.dirname(os.path.abspath(self.outline.path))
        for node in (x for x in self.outline.statements if name in syntax.writes(x)):
            match node:
                case ast.Assign(_, value) | ast.AnnAssign(_, _, ast.expr() as value):
                    if not _is_immutable(value):
                        return True
                case ast.Import(names) | ast.ImportFrom(_, names):
                    homes = [getattr(node, "module", None) or x.name for x in names]
                    if any(os.path.exists(os.path.join(folder, f"{x}.py")) for x in homes):
                        return True
                case _ if not isinstance(node, ast.FunctionDef):
                    return True
        return False

    def draws(self, node: ast.stmt) -> bool:
        """Whether it draws, by itself or through a function that it calls."""
        outline = self.outline
        for call in (x for x in syntax.in_scope(node) if isinstance(x, ast.Call)):
            *path, name = ast.unparse(call.func).split(".")
            if outline.is_draw(call) or ("random" in path and name not in _MAKERS):
                return True
            called = (
                x for key, x in outline.functions.items() if key in (name, f"{name}.__init__")
            )
            if not path and any(map(outline.draws, called)):
                return True
        return False


def is_alias(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda | ast.Name)


def is_setting(node: ast.stmt) -> bool:
    """What may bring in any name at all, or change how any code computes."""
    if isinstance(node, ast.ImportFrom):
        return node.names[0].name == "*"
    if not isinstance(node, ast.Expr | ast.Assign):
        return False
    names = (getattr(x, "attr", None) or getattr(x, "id", "") for x in ast.walk(node))
    return ast.unparse(node).startswith("sys.path.") or not _SETTINGS.isdisjoint(names)


def _root(node: ast.AST) -> str:
    """The name that an expression starts from, or "" if there is none."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Starred | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _stored_into(node: ast.AST) -> Iterator[str]:
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute | ast.Subscript) and not isinstance(part.ctx, ast.Load):
            yield _root(part)


def _touched(node: ast.AST, directly: bool = False) -> Iterator[str]:
    """Names whose objects it stores into, calls a method on, or else hands to a function."""
    yield from _stored_into(node)
    for part in ast.walk(node):
        match part:
            case ast.AugAssign(ast.Name(name)) if not directly:
                yield name
            case ast.Call(callee, args, options):
                method = getattr(callee, "attr", None)
                if method and method not in _READING_METHODS:
                    yield _root(callee)
                is_reader = _root(callee) in _READERS or method in _READING_METHODS
                if "shuffle" in ast.unparse(callee) or not (directly or is_reader):
                    given = (x for arg in (*args, *options) for x in ast.walk(arg))
                    yield from (x.id for x in given if isinstance(x, ast.Name))


def _is_immutable(value: ast.expr) -> bool:
    match value:
        case ast.BinOp(left, _, right):
            return _is_immutable(left) and _is_immutable(right)
        case ast.Tuple(parts):
            return all(map(_is_immutable, parts))
        case ast.Call(ast.Name("int" | "float" | "str" | "range" | "len" | "input")):
            return True
    return isinstance(value, ast.Constant | ast.UnaryOp)

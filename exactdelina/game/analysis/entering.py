"""`Entering`: following the body of the user's function, once for each chain of calls."""

import ast
from abc import ABC
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import FunctionType
from typing import Any, NamedTuple

from exactdelina.game.analysis.frames import Frame
from exactdelina.game.analysis.statements import Statements
from exactdelina.game.analysis.values import (
    NONE,
    NOTHING,
    UNKNOWN,
    Closure,
    Const,
    Flow,
    bare,
    union,
)
from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.runtime.alike import is_written
from exactdelina.game.runtime.heap.kinds import cell_value
from exactdelina.game.runtime.heap.names import names_of

_MOST_CALLS = 4000  # in all passes


class TooComplexError(Exception):
    """The analysis would take too long, and so finds nothing."""


class Arguments(NamedTuple):
    """These are the flows of a call's arguments. `nodes` has the source of the positional ones."""

    node: Any
    nodes: list[ast.AST]
    flows: list[Flow]
    options: dict[str, Flow]

    @property
    def every(self) -> Flow:
        return union([*self.flows, *self.options.values()])

    def after(self, first: Flow) -> "Arguments":
        return self._replace(nodes=[self.node, *self.nodes], flows=[first, *self.flows])


class Entering(Statements, ABC):
    """`activations` has each frame that has been entered, and the call that last entered it."""

    activations: dict[tuple[ast.AST, tuple[ast.AST, ...]], Frame]
    recursive: set[ast.AST]
    _active: tuple[Frame, ...] = ()
    _count = 0
    is_partial = False  # some function has no source to follow

    def enter_function(
        self, function: FunctionType, args: Arguments | None, scope: Scope | None = None
    ) -> Flow | None:
        """Follow a call, or with no `args` any call from where the analysis cannot see."""
        if (scope := scope or self.survey.scope(function)) is None:
            self._unreadable(function)
            return None
        names = [x.arg for x in (*scope.tree.args.posonlyargs, *scope.tree.args.args)]
        pairs = zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False)
        defaults = {
            k: self.abstract(x) for k, x in (dict(pairs) | (function.__kwdefaults__ or {})).items()
        }
        frame = Frame(scope, scope.tree, (), set(scope.locals) | scope.variables, set(scope.cells))
        free = set(function.__code__.co_freevars) & frame.locals
        return self._entered(frame, scope.body, defaults, args, free)

    def enter_closure(self, closure: Closure, args: Arguments | None) -> Flow | None:
        node, outer = closure.node, closure.frame
        if (found := self.made.get(node)) is None:
            body = node.body
            body = body if isinstance(body, list) else [syntax.placed(ast.Return(body), body)]
            parts = [x for line in body for x in syntax.in_scope(line)]
            foreign = {
                y for x in parts if isinstance(x, ast.Global | ast.Nonlocal) for y in x.names
            }
            inner = (x for x in parts if isinstance(x, syntax.Scoped | ast.GeneratorExp))
            shared = {y.id for x in inner for y in ast.walk(x) if isinstance(y, ast.Name)}
            own = syntax.writes_in(body).union(syntax.parameters(node.args)) - foreign
            if any(isinstance(x, ast.Global) for x in parts):
                raise TooComplexError
            is_generator = any(isinstance(x, ast.Yield | ast.YieldFrom) for x in parts)
            found = self.made[node] = body, own, shared, is_generator
        body, own, shared, is_generator = found
        if is_generator and args:
            return None
        frame = Frame(outer.scope, node, (), own, shared, outer)
        return self._entered(frame, body, closure.defaults, args, set())

    def _unreadable(self, function: FunctionType) -> None:
        """Let all escape that a function names, as its source cannot be followed."""
        names = names_of(function.__code__)
        values = [function.__globals__.get(name) for name in names.globals]
        values += map(cell_value, function.__closure__ or ())
        values += *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()
        if is_written(function):
            self.assigned_attributes |= names.set_attributes
            for name in names.set_attributes:
                self.loosen(name)
            self.is_partial = self.has_handlers = True
        self.escape(union(map(self.abstract, values)))
        for name in names.attributes:
            self.escape(self.by_name(name).union(map(Const, self.methods_named(name))))

    def _entered(
        self,
        frame: Frame,
        body: list[ast.stmt],
        defaults: Mapping[str, Flow],
        args: Arguments | None,
        free: set[str],
    ) -> Flow | None:
        tree: Any = frame.tree
        if (given := self._bound(tree.args, defaults, args)) is None:
            return None
        running = next((x for x in self._active if x.tree is tree and x.outer is frame.outer), None)
        calls = (*self.calls, args.node) if args else (tree, *getattr(frame.outer, "calls", ()))
        frame.calls = running.calls if running else calls
        key = tree, frame.calls
        given = {name: self.hold((*key, name, 0), flow) for name, flow in given.items()}
        frame.is_repeated = bool(self.loops)
        if running:  # its first frame takes these arguments in the next pass
            running.is_repeated = True
            self.has_grown |= tree not in self.recursive
            self.recursive.add(tree)
            self.unknown()
            self.draws += 1
            return self.held.get(key, NOTHING) | _falling_off(body)
        if (count := self._count + 1) > _MOST_CALLS:
            raise TooComplexError
        self._count, self.activations[key], loops = count, frame, self.loops
        self.loops = (*loops, None) if tree in self.recursive else loops
        with self._inside(frame):
            for name, flow in (given | dict.fromkeys(free, UNKNOWN)).items():
                if name in frame.locals:
                    self.name(bare(flow))
                    self.bind(name, flow, is_own=True)
            self.block(body)
        result, self.loops = self.held.get(key, NOTHING), loops
        return result | _falling_off(body)

    def _bound(
        self, form: ast.arguments, defaults: Mapping[str, Flow], args: Arguments | None
    ) -> dict[str, Flow] | None:
        names = syntax.parameters(form)
        if args is None:
            self.escape(union(defaults.values()))
            return dict.fromkeys(names, UNKNOWN)
        places = [x.arg for x in (*form.posonlyargs, *form.args)]
        given = dict(defaults) | dict(zip(places, args.flows, strict=False)) | args.options
        if form.vararg or form.kwarg or len(args.flows) > len(places) or given.keys() != set(names):
            return None
        return given

    @contextmanager
    def _inside(self, frame: Frame) -> Iterator[None]:
        before = getattr(self, "frame", frame), self.calls, self.file, self._active, self.loop_key
        self.frame, self.calls, self.file = frame, frame.calls, frame.scope.code.co_filename
        self._active, self.loop_key = (*self._active, frame), None
        yield
        self.frame, self.calls, self.file, self._active, self.loop_key = before


def _falling_off(body: list[ast.stmt]) -> Flow:
    """Give None, unless the block surely never reaches its end."""
    match body[-1:]:
        case [ast.Return() | ast.Raise()]:
            return NOTHING
        case [ast.If(_, yes, no)]:
            return _falling_off(yes) | _falling_off(no)
        case [ast.While(ast.Constant(True)) as loop]:
            if not any(isinstance(x, ast.Break) for x in ast.walk(loop)):
                return NOTHING
    return NONE

"""Which of a script's values depend on a draw in its setup, or on something that we made up.

A statement is tainted if it draws, reads what is tainted, calls code that does either, or runs
only because of a tainted test. What it assigns or changes in place is then tainted too. For a
tainted test, that covers the branches that were not taken, so luck cannot hide a dependence. Where
exceptions are caught, each tainted statement is such a test.
"""

import ast
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from traceback import walk_stack
from types import FrameType, ModuleType
from typing import Any

from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.guard import only_reads
from exactdelina.game.runtime.origins import owner_of_module
from exactdelina.game.scripts import changes
from exactdelina.game.scripts.catching import Catcher, catchers_of, tried_attributes
from exactdelina.game.scripts.changes import Change
from exactdelina.game.scripts.heads import BRANCHING, COMPOUND, head_of
from exactdelina.game.scripts.lookup import (
    Code,
    Lookup,
    block,
    draws_itself,
    in_frame,
    is_draw,
    is_generator,
)
from exactdelina.game.scripts.marks import CELLS, Marks, Taint, is_users
from exactdelina.game.scripts.probes import Pin
from exactdelina.game.scripts.set_orders import sees_an_order
from exactdelina.game.scripts.sources import Source, arguments_for, is_call_of, last_name, locals_of

_LOOKS = 3  # runs of a statement with no draw, after which its calls are taken to be the same


class Activation:
    """An activation is one call of a function, or a module's run.

    It holds no frame, lest a file close late.
    """

    __slots__ = (
        "catchers",
        "cause",
        "control",
        "end",
        "names",
        "scope",
        "source",
        "state",
        "statement",
    )

    def __init__(self, source: Source, scope: ast.AST) -> None:
        self.source, self.scope = source, scope
        self.statement: ast.stmt | None = None
        self.cause: Taint | None = None  # of the statement that is running
        self.control: Taint | None = None  # of all statements up to the line `end`
        self.end: float = 0
        self.names: dict[str, Taint] = {}
        self.catchers: dict[ast.AST, tuple[Catcher, Taint]] = {}  # around tainted statements
        self.state: Any = None  # of the shared generators, before a statement calls a library

    def steer(self, catcher: Catcher, cause: Taint) -> None:
        """Note that the rest of a `try`, and any code that it may skip, runs by luck."""
        later = self.source.after(catcher.node) if catcher.forks and catcher.may_return else ()
        end = max(x.end_lineno or 0 for x in (catcher.node, *later))
        self.end = max(end, self.end) if self.control else end
        self.control = self.control or cause


class Tracker:
    is_told_of_draws = False  # by `tick`, as each is made, so that none need be foreseen

    def __init__(self, lookup: Lookup, pins: frozenset[Pin], asking: frozenset[str]) -> None:
        """A statement that has one of the names in `asking` counts as asking for input."""
        self._lookup, self._pins, self._asking = lookup, pins, asking
        self.active: dict[int, Activation] = {}
        self.marks = Marks()
        self.first: Taint | None = None
        self._quiet: dict[ast.AST, int] = {}
        self._spread: set[ast.AST] = set()
        self._ticks = 0
        self._files: dict[str, int] = {}  # the ticks as each was opened to be written, or −1

    def running(self, frame: FrameType) -> Iterator[tuple[Activation, FrameType]]:
        """Give the script's calls that are under way, from the inside out."""
        frames = (x for x, _ in walk_stack(frame))
        return ((self.active[id(x)], x) for x in frames if id(x) in self.active)

    def tick(self, frame: FrameType, cause: Taint | None = None) -> None:
        """Taint each statement under way, as far out as an import. By default it is as a draw."""
        self._ticks += 1
        for activation, outer in self.running(frame):
            activation.cause = activation.cause or cause or _drawn_in(activation, outer)
            self.first = self.first or activation.cause
            if isinstance(activation.scope, ast.Module):
                break

    def open_file(self, path: str, mode: str) -> None:
        """A file that the script wrote is tainted if any statement has been since it began that."""
        frame = sys._getframe(1)  # its own would be a cycle, and keep the script's files open
        if "w" not in mode and self.first and self._files.get(path) != self._ticks:
            self.tick(frame, self.first)
        if not only_reads(mode):
            is_clean = not any(x.cause for x, _ in islice(self.running(frame), 1))
            self._files[path] = self._ticks if is_clean else -1

    def enter(self, frame: FrameType, source: Source, scope: ast.AST) -> None:
        made = Activation(source, scope)
        if self.first and isinstance(scope, ast.FunctionDef):
            for caller, outer in islice(self.running(frame), 1):
                self._inherit(made, scope, caller, outer)
        self.active[id(frame)] = made

    def _inherit(
        self, made: Activation, function: ast.FunctionDef, caller: Activation, frame: FrameType
    ) -> None:
        if not caller.cause or not caller.statement:
            return
        head = head_of(caller.statement)
        if caller.control or head.branches:
            made.control, made.end = caller.cause, float("inf")
            return
        calls = [x for x in head.calls if is_call_of(function, x)]
        for parameter in (
            x for x in syntax.parameters(function.args) if (x, function) not in self._pins
        ):
            given = [x for call in calls for x in arguments_for(parameter, function, call)]
            has_call = any(isinstance(x, ast.Call) for arg in given for x in ast.walk(arg))
            if (own := self.read(given, caller, frame)) or not calls or has_call:
                made.names[parameter] = own or caller.cause

    def leave(self, frame: FrameType) -> None:
        if activation := self.active.get(id(frame)):
            self.close(activation, frame)
            for catcher, cause in activation.catchers.values():
                later = activation.source.after(catcher.node) if catcher.may_return else ()
                self._taint_either_way([*catcher.region, *later], cause, activation, frame)
            del self.active[id(frame)]

    def before(self, frame: FrameType, statement: ast.stmt) -> None:
        activation = self.active[id(frame)]
        if self.first or activation.state:
            self.close(activation, frame)
        for catcher, cause in list(activation.catchers.values()):
            if catcher.may_have_caught(statement):
                self._taint_either_way(catcher.region, cause, activation, frame)
            if catcher.is_handling(statement):
                activation.steer(catcher, cause)
            if catcher.is_past(statement) and not catcher.may_return:
                del activation.catchers[catcher.node]
        activation.statement = statement
        if activation.control and statement.lineno <= activation.end:
            activation.cause = activation.control
            return
        activation.control = None
        if self.first or self._quiet.get(statement, 0) < _LOOKS:
            self.look(frame, activation.source, statement)

    def look(self, frame: FrameType, source: Source, node: ast.AST) -> None:
        """Taint what is under way, if this statement or lambda draws or reads what is tainted."""
        head, code = head_of(node), in_frame(node, source, frame)
        activation = self.active.get(id(frame))
        if not self.is_told_of_draws and any(draws_itself(call, code) for call in head.calls):
            self.tick(frame)
        elif any(last_name(part) in self._asking for part in head.parts):
            self.tick(frame, Taint(f"comes from the command line at {_place(source, node, frame)}"))
        elif self.first and (cause := self._read(head.parts, code, activation, frame)):
            self.tick(frame, cause)
        elif sees_an_order(head.parts, code, self._lookup):
            where = _place(source, node, frame)
            reason = f"takes its order from a set of strings at {where}, which needs sorted(...)"
            self.tick(frame, Taint(reason, is_drawn=True))
        elif activation and any(_calls_a_library(call, code) for call in head.calls):
            activation.state = patches.real_state()
        else:
            self._quiet[node] = self._quiet.get(node, 0) + 1

    def read(self, nodes: Iterable[ast.AST], caller: Activation, frame: FrameType) -> Taint | None:
        """Give the taint of anything that the expressions read in that frame."""
        parts = [part for node in nodes for part in ast.walk(node)]
        code = in_frame(caller.statement or caller.scope, caller.source, frame)
        return self._read(parts, code, caller, frame)

    def _read(
        self, parts: list[ast.AST], code: Code, activation: Activation | None, frame: FrameType
    ) -> Taint | None:
        bases = {x.value for x in parts if isinstance(x, ast.Attribute)}
        for part in parts:
            if isinstance(part, ast.AugAssign):
                part = part.target
            elif not isinstance(getattr(part, "ctx", None), ast.Load):
                continue
            if isinstance(part, ast.Name):
                found = self.of_name(part.id, activation, frame)
            elif isinstance(part, ast.Attribute):
                found = self.marks.of_attribute(code.value(part.value), part.attr)
            else:
                continue
            value = code.value(part)
            if not found and not (part in bases and is_users(value)):
                found = self.marks.inside(value)
            if found:
                return found
        return None

    def of_name(self, name: str, activation: Activation | None, frame: FrameType) -> Taint | None:
        code = frame.f_code
        own = activation.names.get(name) if activation else None
        if name in code.co_cellvars or name in code.co_freevars:
            return own or self.marks.of_name(CELLS, name)
        return own if name in code.co_varnames else self.marks.of_name(frame.f_globals, name)

    def close(self, activation: Activation, frame: FrameType) -> None:
        """Account for the statement that has just ended, or whose head has."""
        if not (statement := activation.statement):
            return
        if activation.state and patches.has_moved(activation.state):
            self.tick(frame)
        cause, activation.cause, activation.state = activation.cause, None, None
        activation.statement = None
        if cause:
            self.taint_effects(statement, cause, activation, frame)
            self._note_catchers(statement, cause, activation, frame)
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.FunctionDef | ast.ClassDef):
            for name in head_of(statement).writes:
                self.clear(name, activation, frame)
        elif isinstance(statement, ast.ImportFrom):
            self._follow_import(statement, frame.f_globals)

    def _note_catchers(
        self, statement: ast.stmt, cause: Taint, activation: Activation, frame: FrameType
    ) -> None:
        """Allow for a tainted statement that may raise, in its own function and in the callers."""
        for catcher in self._catchers(statement, activation, frame):
            activation.catchers.setdefault(catcher.node, (catcher, cause))
            if catcher.forks:
                activation.steer(catcher, cause)
        for caller, outer in islice(self.running(frame), 1, None) if cause.is_drawn else ():
            around = self._catchers(caller.statement, caller, outer) if caller.statement else ()
            if any(catcher.forks for catcher in around):
                activation.control, activation.end = cause, float("inf")
        if tried := list(tried_attributes(head_of(statement).calls)):
            code = in_frame(statement, activation.source, frame)
            self.taint_callees(code.at(block(tried)), cause)

    def _catchers(
        self, statement: ast.stmt, activation: Activation, frame: FrameType
    ) -> Iterator[Catcher]:
        return catchers_of(statement, in_frame(statement, activation.source, frame), self._lookup)

    def clear(self, name: str, activation: Activation, frame: FrameType) -> None:
        activation.names.pop(name, None)
        if name not in locals_of(activation.scope):
            self.marks.clear(frame.f_globals, name)

    def _follow_import(self, statement: ast.ImportFrom, shared: dict[str, Any]) -> None:
        endings = [m for k, m in sys.modules.items() if k.endswith(statement.module or "")]
        homes = {id(vars(module)) for module in endings if type(module) is ModuleType}
        for (holder, name, *_), taints in self.marks:
            for alias in statement.names if id(holder) in homes and name else ():
                if alias.name in (name, "*"):
                    new = alias.asname or str(name)
                    self.mark(Change(shared, new, new), next(iter(taints)))

    def taint_effects(
        self, statement: ast.stmt, cause: Taint, activation: Activation, frame: FrameType
    ) -> None:
        source, head = activation.source, head_of(statement)
        steers = head.branches and not activation.control
        region, names = [statement], head.writes
        if steers and isinstance(statement, BRANCHING):
            leaves = any(isinstance(x, ast.Return) for x in syntax.in_scope(statement))
            region += source.after(statement) if leaves else ()
            activation.control, activation.end = cause, max(x.end_lineno or 0 for x in region)
            names = syntax.writes_in(region)
        if activation.end == float("inf"):  # no local of this call is clean
            names = names - locals_of(activation.scope) | names & {*frame.f_code.co_cellvars}
        is_head = isinstance(statement, COMPOUND | ast.FunctionDef) and not steers
        if not (
            names or steers or (not is_head and bool(head.calls or changes.mutations(statement)))
        ):
            return
        cause = self._taint_changes(names, [] if is_head else region, cause, activation, frame)
        if steers and statement not in self._spread:
            self._spread.add(statement)
            self.taint_callees(in_frame(statement, source, frame).at(block(region)), cause)

    def _taint_either_way(
        self, region: list[ast.stmt], cause: Taint, activation: Activation, frame: FrameType
    ) -> None:
        """Taint all that the statements may change, whether or not they have run."""
        cause = self._taint_changes(syntax.writes_in(region), region, cause, activation, frame)
        code = in_frame(region[0], activation.source, frame)
        self.taint_callees(code.at(block(region)), cause)

    def _taint_changes(
        self,
        names: set[str],
        region: list[ast.stmt],
        cause: Taint,
        activation: Activation,
        frame: FrameType,
    ) -> Taint:
        """Taint the names, and what the statements change in place. Give the mark that they get."""
        cause = cause._replace(within=frozenset(x.scope for x, _ in self.running(frame)))
        for name in names:
            self._taint_name(name, cause, activation, frame)
        for part in (in_frame(x, activation.source, frame) for x in region):
            targets = (x for found in changes.mutations(part.node) for x in ast.walk(found.target))
            is_returned = any(
                isinstance(x, ast.Call) or type(part.value(x)) is property for x in targets
            )
            context = self._lookup.run_by([part]) if is_returned else ()
            for change in changes.changed_objects(part, context):
                self.mark(change, cause)
        return cause

    def taint_callees(self, code: Code, cause: Taint) -> None:
        """Taint what the functions that the code names may change, whether or not they ran."""
        pieces = self._lookup.run_by([code])
        cause = cause._replace(within=cause.within | {x.node for x in pieces})
        for change in changes.possible_changes(pieces[1:], pieces):
            self.mark(change, cause)

    def _taint_name(
        self, name: str, cause: Taint, activation: Activation, frame: FrameType
    ) -> None:
        value = frame.f_locals.get(name, frame.f_globals.get(name))
        if is_generator(value) or is_draw(value):  # an ideal one takes its place
            return
        if (name, activation.scope if name in locals_of(activation.scope) else None) in self._pins:
            return
        cause = cause._replace(origin=cause.origin or name * (not cause.is_drawn))
        if name in frame.f_code.co_cellvars or name in frame.f_code.co_freevars:
            self.mark(Change(CELLS, name, name), cause)
        elif name in locals_of(activation.scope):
            activation.names[name] = cause
        else:
            self.mark(Change(frame.f_globals, name, name), cause)

    def mark(self, change: Change, cause: Taint) -> None:
        self.first = self.first or cause
        self.marks.add(change, cause)


def _place(source: Source, node: ast.AST, frame: FrameType) -> str:
    line = source.line(node)
    return line.place if frame.f_globals.get("__name__") == "__main__" else str(line)


def _drawn_in(activation: Activation, frame: FrameType) -> Taint:
    where = _place(activation.source, activation.statement or activation.scope, frame)
    return Taint(f"is drawn at random at {where}, outside the game", is_drawn=True)


def _calls_a_library(call: ast.Call, code: Code) -> bool:
    """Tell whether it may call code of which we do not know whether it draws."""
    for part in ast.walk(call.func):
        value = code.value(part)
        home = value.__name__ if type(value) is ModuleType else type(value).__module__
        home = getattr(value, "__module__", home) if home == "builtins" else home
        if owner_of_module(home) == "library":
            return True
    return False

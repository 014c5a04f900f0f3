"""Running a script up to its trials.

A statement that the game may depend on must run. Any other is run if it can only compute, since
there are many ways to change a global unseen. It may fail, and has little time.
"""

import __future__

import ast
import itertools
import math
import os
import sys
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from importlib import import_module
from traceback import walk_tb
from types import ModuleType
from typing import Any, NamedTuple

from exactdelina.base import watchdog
from exactdelina.base.errors import InputError
from exactdelina.game.draws import patches
from exactdelina.game.scripts import guards
from exactdelina.game.scripts.effects import Declaring, Effects, is_alias, is_setting
from exactdelina.game.scripts.outline import Outline
from exactdelina.game.steps import source, syntax

_SECONDS_IF_OPTIONAL = 1
_numbers = itertools.count()


class Loaded(NamedTuple):
    """`options` are those of the values given that are the function's own."""

    function: Any
    options: dict[str, Any]
    notes: list[str]


def loaded(spec: str, values: Mapping[str, Any]) -> Loaded:
    """From "file.py:name", or from "file.py" if its game is obvious."""
    outline, name = _located(spec)
    path, script = outline.path, _Script(outline, name, values)
    with guards.importing_beside(path):
        watchdog.one_step(script.run, f"move slow work at the top of {path} into a function")
    return Loaded(script.function(), script.options, script.notes)


def parameters_in(spec: str) -> list[str]:
    """The function's, as its source gives them. Nothing is run."""
    outline, name = _located(spec)
    node = outline.functions.get(name)
    return [x for x in syntax.parameters(node.args) if x != "self"] if node else []


def _located(spec: str) -> tuple[Outline, str]:
    path, _, name = spec.rpartition(":")
    if os.path.exists(spec) or not path or not all(map(str.isidentifier, name.split("."))):
        path, name = spec.removesuffix(":"), ""
    outline = Outline(path)
    return outline, outline.named(name) if name else outline.obvious()


class _Script:
    def __init__(self, outline: Outline, name: str, values: Mapping[str, Any]) -> None:
        self.outline, self.name, self.notes = outline, name, list[str]()
        self.effects = Effects(outline)
        self.file, self.top = os.path.abspath(outline.path), name.partition(".")[0]
        self.module = ModuleType(f"_exactdelina_script_{next(_numbers)}")
        self.module.__file__ = self.file
        self.node = outline.functions.get(name)
        owner = outline.definitions.get(self.top, [None])[-1]
        self.cls = owner if "." in name and isinstance(owner, ast.ClassDef) else None
        self.is_nested = "." in name and not self.cls
        start = self.node if self.is_nested else ast.Name(self.top, ast.Load())
        assert start
        self.wanted, self.own = outline.reach(start)
        takers = [self.node, outline.functions.get(f"{self.top}.__init__") if self.cls else None]
        self.parameters = [syntax.parameters(x.args) if x else [] for x in takers]
        self.needed, self.linked = self._needed()
        is_open = not self.node or self.node.args.kwarg is not None
        known = {*self.parameters[0], *self.parameters[1]}
        self.given = {k: x for k, x in values.items() if k in self.needed and k not in known}
        self.options = {k: x for k, x in values.items() if k not in self.given}
        for unknown in [] if is_open else self.options.keys() - known:
            variables = {x for x in self.needed if self.effects.is_variable(x)}
            choices = ", ".join(sorted((known | variables) - {"self"})) or "nothing"
            raise InputError(f"{name} does not depend on {unknown}; it takes {choices}")
        self.unknown: dict[str, tuple[set[str], str]] = {}  # what to ask for instead, and why

    def _needed(self) -> tuple[set[str], set[str]]:
        """The globals to make, and those that may share an object with one of them."""
        outline, effects = self.outline, self.effects
        setup = [node for node in outline.statements if not self._is_trial(node)]
        needed, linked, size = set(self.wanted), set[str](), 0
        while size < len(needed) + len(linked):
            size = len(needed) + len(linked)
            for node in setup:
                if effects.mentions(node) & (needed | linked) and not isinstance(node, Declaring):
                    linked |= syntax.writes(node)
                if self._bears_on(node, needed, linked) and not outline.asks(node):
                    needed |= outline.reach(node)[0] | syntax.writes(node)
        for node in setup:
            if is_alias(node) and syntax.writes(node) & self.wanted:
                self.own += outline.reach(node)[1]
        return needed, linked

    def _bears_on(self, node: ast.stmt, needed: set[str], linked: set[str]) -> bool:
        (plain, possible), own = self.effects.changes(node), syntax.writes(node)
        if self.effects.goes_outward(node):
            return bool(plain & needed - self.effects.outward or own & needed)
        return bool(possible & needed or (possible - own) & linked) or is_setting(node)

    def _is_trial(self, node: ast.stmt) -> bool:
        if isinstance(node, Declaring) or is_alias(node) or self.top in syntax.writes(node):
            return False
        names, nodes = self.outline.reach(node)
        calls = any(isinstance(part, ast.Call) for part in ast.walk(node))
        if self.cls:
            used = (
                x.attr
                for n in nodes
                if n is not self.cls
                for x in ast.walk(n)
                if type(x) is ast.Attribute
            )
            return self.name.partition(".")[2] in used
        # `play.deck.append(9)` sets the game up, and does not play it.
        parts = [x for found in nodes if found not in self.own for x in ast.walk(found)]
        owners = {x.value for x in parts if isinstance(x, ast.Attribute)}
        is_named = any(getattr(x, "id", "") == self.top and x not in owners for x in parts)
        is_reached = any(
            self.top in self.outline.uses(x)
            for x in nodes
            if getattr(x, "name", self.top) != self.top
        )
        return self.top in names and calls and (is_named or is_reached)

    def run(self) -> None:
        sys.modules[self.module.__name__] = self.module  # dataclasses look for it
        values, has_played = vars(self.module), False
        values.update(self.given)
        for node in self.outline.statements:
            is_trial = self._is_trial(node)
            plain, possible = self.effects.changes(node, tuple(self.own) if is_trial else ())
            has_played |= is_trial
            is_new = not syntax.writes(node) & self.needed <= values.keys()
            if is_trial or (has_played and not is_new):
                self._passed_over(node, possible)
            elif self._bears_on(node, self.needed - self.given.keys(), self.linked):
                self._run(node, (plain & self.needed) - self.given.keys(), possible)
            elif not has_played and self.effects.is_harmless(node, values):
                self._run(node, plain - self.given.keys(), set(), is_optional=True)
            values.update(self.given)
        if self.is_nested and self.node:
            outer = self.outline.functions[self.top]
            shared = set(syntax.parameters(outer.args)) | syntax.writes_in(outer.body)
            for name in self.wanted & shared - self.given.keys() - {self.node.name}:
                self.unknown[name] = {name}, f"belongs to {self.top}"
            self._execute(self.node)
        for inner in (part for found in self.own for part in ast.walk(found)):
            for alias in inner.names if isinstance(inner, ast.Import) else ():
                with suppress(Exception):  # while the script's folder is on the path
                    import_module(alias.name)

    def _passed_over(self, node: ast.stmt, changed: set[str]) -> None:
        loops = (x.target for x in syntax.in_scope(node) if isinstance(x, ast.For))
        varied = {name for target in loops for name in syntax.writes(target)}
        if (changed - syntax.writes(node)) & (self.linked - self.wanted) & vars(self.module).keys():
            changed = changed | {x for x in self.wanted if self.effects.can_change(x)}
        for name in sorted(changed & self.wanted - self.unknown.keys() - self.given.keys()):
            if name in varied or name not in vars(self.module):
                self.unknown[name] = {name}, f"is set as the trials run, from line {node.lineno}"
            elif not isinstance(node, Declaring):
                self.notes.append(
                    f"Line {node.lineno} may change `{name}` outside {self.name}. This is the game "
                    f"with `{name}` as it is without that line."
                )

    def _run(
        self, node: ast.stmt, changed: set[str], possible: set[str], is_optional: bool = False
    ) -> None:
        """Unless it asks or draws. What it plainly changes is then unknown."""
        outline, is_plain = self.outline, not (isinstance(node, Declaring) or is_alias(node))
        used = outline.reach(node)[0] if is_plain else _used_on_defining(node)
        if missing := [self.unknown[name] for name in sorted(used & self.unknown.keys())]:
            cause = set[str]().union(*(names for names, _ in missing)), missing[0][1]
            self.unknown |= dict.fromkeys(changed, cause)
        elif is_plain and outline.asks(node):
            self.unknown |= {x: ({x}, f"comes from input at line {node.lineno}") for x in changed}
        else:
            before = patches.real_state()
            if not (is_plain and self.effects.draws(node)):
                if changed and not is_optional:
                    self._execute(node)
                else:
                    self._try(node, possible, is_optional)
                after = patches.real_state()
                for name in syntax.writes(node):
                    self.unknown.pop(name, None)
                if not is_plain or all(not a or a == b for a, b in zip(before, after, strict=True)):
                    return
            why = f"is drawn at random at line {node.lineno}, outside the game"
            self.unknown |= {name: ({name}, why) for name in changed}
        self._passed_over(node, possible - changed)

    def _try(self, node: ast.stmt, possible: set[str], is_optional: bool) -> None:
        """For a statement that may not matter."""
        end = time.monotonic() + (_SECONDS_IF_OPTIONAL if is_optional else math.inf)
        try:
            watchdog.watched(
                lambda: self._execute(node), lambda: time.monotonic() > end, TimeoutError
            )
        except TimeoutError:
            self._passed_over(node, self.effects.mentions(node))
        except InputError:
            self._passed_over(node, possible)

    def _execute(self, node: ast.stmt) -> None:
        futures = (x for x in self.outline.statements if getattr(x, "module", "") == "__future__")
        is_lazy = any("annotations" in syntax.writes(x) for x in futures)
        flags = __future__.annotations.compiler_flag * is_lazy
        code = source.compiled(ast.Module([node], []), self.file, flags)
        source.trust(code, self.outline.text)
        is_import = isinstance(node, ast.Import | ast.ImportFrom)  # a library may keep a cache
        try:
            with nullcontext() if is_import else guards.leaving_files_alone():
                exec(code, vars(self.module))
        except (Exception, SystemExit) as error:
            if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
                self.notes.append(f"The import at line {node.lineno} failed, and was left out.")
                return
            lines = [
                n for f, n in walk_tb(error.__traceback__) if f.f_code.co_filename == self.file
            ]
            raise InputError(
                f"{self.outline.path}, line {lines[-1]}: {type(error).__name__}: {error}; "
                f"{self.name} depends on this line, so it must run"
            ) from None

    def function(self) -> Any:
        if missing := [self.unknown[name] for name in sorted(self.wanted & self.unknown.keys())]:
            names = sorted(set[str]().union(*(found for found, _ in missing)))
            first = min(missing[0][0])
            raise InputError(
                f"`{first}` {missing[0][1]}; give {' '.join(f'{x}=VALUE' for x in names)}, or set "
                f"it inside {self.name}"
            )
        values = vars(self.module)
        if self.cls and self.node:
            return self._on_an_instance(self.node)
        name = self.name.rpartition(".")[2]
        if not callable(values.get(name)):
            raise InputError(f"{name} in {self.outline.path} is not a function")
        return values[name]

    def _on_an_instance(self, method: ast.FunctionDef) -> Any:
        """A method is played on a new object, which is made as a part of the game."""
        if any(ast.unparse(x) in ("staticmethod", "classmethod") for x in method.decorator_list):
            return getattr(vars(self.module)[self.top], method.name)
        own, made = ([x for x in names if x in self.options] for names in self.parameters)
        passed = [", ".join(f"{x}={x}" for x in names) for names in (made, own)]
        for node, names in (
            (method, own),
            (self.outline.functions.get(f"{self.top}.__init__"), made),
        ):
            required = (
                node.args.args[1 : len(node.args.args) - len(node.args.defaults)] if node else []
            )
            for missing in (x.arg for x in required if x.arg not in names):
                raise InputError(f"{self.name} needs {missing}; give {missing}=VALUE")
        call = f"{self.top}({passed[0]}).{method.name}({passed[1]})"
        text = f"def _({', '.join(self.options)}): return {call}"
        code, scope = source.compiled(ast.parse(text), f"<{self.name}>", 0), dict[str, Any]()
        source.trust(code, text)
        exec(code, vars(self.module), scope)
        scope["_"].__name__ = self.name
        return scope["_"]


def _used_on_defining(node: ast.stmt) -> set[str]:
    parts = node.body if isinstance(node, ast.ClassDef) else []
    found = (x for part in (node, *parts) for x in syntax.in_scope(part))
    return {x.id for x in found if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Load)}

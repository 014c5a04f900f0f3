"""One real run of a script, as `python FILE` would make it, which a watcher can stop."""

import ast
import copy
import enum
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache, reduce
from traceback import walk_stack
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn, Protocol

from exactdelina.base.errors import ExactDelinaError, InputError
from exactdelina.base.literals import Word
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime import guard
from exactdelina.game.runtime.heap.constants import is_immutable
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.heap.settings import Setting
from exactdelina.game.runtime.origins import current_line
from exactdelina.game.scripts import probes
from exactdelina.game.scripts.changes import Change
from exactdelina.game.scripts.history import MOST_CALLS, History
from exactdelina.game.scripts.lookup import Lookup, attribute, block
from exactdelina.game.scripts.loops import Loop, loop_at
from exactdelina.game.scripts.marks import Taint
from exactdelina.game.scripts.modules import DISPLAYS, Absent, OwnModules, why_absent
from exactdelina.game.scripts.overlay import Overlay
from exactdelina.game.scripts.probes import Pin
from exactdelina.game.scripts.sources import Source, returns_a_value, source_of
from exactdelina.game.scripts.surroundings import STAND_IN_ANSWERS, Keyboard, Surroundings
from exactdelina.game.scripts.taint import Tracker


class Plan(NamedTuple):
    """A plan says how to run a script.

    A first run may show that it must be run again with another plan.
    """

    pins: frozenset[Pin] = frozenset()
    words: int = 0  # made-up arguments on its command line
    last_call: tuple[ast.AST, int] | None = (
        None  # it is stopped as it makes that call of a function
    )
    counts: frozenset[str] = frozenset()  # the prompts that ask for a number of trials
    tried: frozenset[str] = frozenset()  # for that
    sure: frozenset[ast.AST] = frozenset()  # the loops that run trials, however few
    is_repeated: bool = False  # it runs one and the same experiment several times


class Watcher(Protocol):
    """A watcher is told how a run goes. Each method may end the run, by raising."""

    def at_loop(self, loop: Loop, frame: FrameType, items: Any) -> Any:
        """Give what the loop is to go over."""

    def at_statement(self, statement: ast.stmt, source: Source, frame: FrameType) -> None: ...

    def at_last_call(self, frame: FrameType) -> NoReturn: ...

    def at_end(self, error: BaseException | None) -> NoReturn: ...


class Stop(BaseException):
    """A watcher raises this to end the run with that outcome, which may be an error to raise."""

    def __init__(self, outcome: Any) -> None:
        self.outcome = outcome


class Execution:
    inserter = probes.Inserter

    def __init__(self, source: Source, plan: Plan, values: Mapping[str, Any]) -> None:
        self.source, self.plan, self._values = source, plan, values
        self.pinned_names = {name for name, _ in plan.pins}
        self.lookup, self.main = Lookup(), ModuleType("__main__")
        self._typed = next((x for x in plan.counts if "the command line" in x), "")
        asking = {"argv", "parse_args"} if plan.words and not self._typed else ()
        self.taint = Tracker(self.lookup, plan.pins, frozenset(asking))
        self.modules = OwnModules(os.path.dirname(os.path.realpath(source.file)), self._run_module)
        self.calls, self.history = Counter[ast.AST](), History()
        self.made_up: Taint | None = None  # the first value that plain Python would not have had
        self.prompts: dict[str, None] = {}  # as the reasons of their taints
        self.is_live = self.has_ended = False
        self._stop: Stop | None = None
        self._plain: dict[int, tuple[CodeType, CodeType]] = {}
        self._pinned: dict[str, Any] = {}
        self._homes: list[tuple[dict[str, Any], str]] = []  # of the globals that were given

    def run(self, watcher: Watcher) -> Any:
        """Give the outcome with which the watcher stopped it."""
        self.watcher, keyboard = watcher, Keyboard(self._prompted)
        overlay = Overlay(self.taint.open_file)
        word = (self._typed and self.answer(self._typed)) or STAND_IN_ANSWERS[0]
        argv = [self.source.file, *[word] * self.plan.words]
        with ExitStack() as stack:
            self._surroundings = Surroundings(stack, argv, keyboard)
            self.forks = self._surroundings.forks
            self._stack, self._overlay = stack, overlay
            stack.enter_context(self.modules.in_use())
            stack.enter_context(overlay.in_use())
            policy = guard.Policy(
                self._refuse, overlay.may_write, overlay.may_read, may_connect=True
            )
            stack.enter_context(guard.guarded(policy))
            stack.callback(setattr, self, "is_live", False)
            self.is_live = True
            try:
                error, self.has_ended = self._error_of_main(), True
                self.attend(watcher.at_end, error)
            except Stop as stop:
                self._stop = self._stop or stop
        assert self._stop
        return self._stop.outcome

    def _error_of_main(self) -> BaseException | None:
        self.main.__file__ = self.source.file
        if self.source.is_notebook:
            vars(self.main)["display"] = print
        self.modules.add("__main__", self.main)
        try:
            self._execute(self.main, self.source)
        except (Exception, SystemExit) as error:
            return error
        return None

    def attend(self, work: Callable[..., Any], *args: Any) -> Any:
        """Do our own work inside the script, which must never get to catch what that raises."""
        self.check()
        try:
            return work(*args)
        except Stop as stop:
            self._stop = self._stop or stop
        except Exception as error:
            self._stop = self._stop or Stop(error)
        raise self._stop

    def check(self) -> None:
        if self._stop:
            raise self._stop

    def _refuse(self, act: str) -> NoReturn:
        where = current_line(None)
        self._stop = self._stop or Stop(
            InputError(
                f"{where}: this {act} before the trials begin, and solving must change nothing "
                "outside; move it after the trials, or put the game in a file of its own"
            )
        )
        raise self._stop

    def _run_module(self, module: ModuleType, path: str) -> None:
        try:
            origin = source_of(path)
        except ExactDelinaError as error:
            raise Stop(error) from None
        self._execute(module, origin)

    def _execute(self, module: ModuleType, origin: Source) -> None:
        shared, pins = vars(module), self._pins_in(origin)
        shared[guard.SCRIPT_MARK] = True
        self.lookup.modules[origin.file] = origin, shared
        self._homes += ((shared, x) for x, scope in pins if not scope and x not in origin.asked)
        self.repin()
        code = probes.probed(origin, pins, self.probe(origin), self.inserter)
        self._plain |= {id(pair[0]): pair for pair in probes.twins(code, origin)}
        exec(code, shared)

    def _pins_in(self, origin: Source) -> frozenset[Pin]:
        """A global that was given is the script's own if it assigns one, and else a module's."""
        if origin is self.source or not self.plan.pins:
            return self.plan.pins
        theirs = origin.assigned_globals - self.source.assigned_globals
        return frozenset(pin for pin in self.plan.pins if pin[1] or pin[0] in theirs)

    def meaning(self, given: Any) -> Any:
        """A bare word means a global or a member of an enum, unless the script has it as text."""
        if type(given) is not Word:
            return given
        is_text = any(getattr(x, "value", None) == given for x in self.source.nodes)
        first, *path = given.split(".")
        found = reduce(attribute, path, vars(self.main).get(first, UNBOUND))
        enums = (x for x in list(vars(self.main).values()) if isinstance(x, enum.EnumType))
        members: list[Any] = [x[given] for x in enums if given in x.__members__]
        found = members[0] if found is UNBOUND and len(members) == 1 else found
        return str(given) if is_text or found is UNBOUND else found

    def pinned(self, name: str) -> Any:
        """Give a value that was given. A literal is copied, and again if setup has changed it."""
        if any(source.asked.get(name) for source, _ in self.lookup.modules.values()):
            return str(self._values[name])
        given = self.meaning(self._values[name])
        if given is not self._values[name] or type(given) not in (list, dict, set):
            return given
        if name not in self._pinned or repr(self._pinned[name]) != repr(given):
            self._pinned[name] = copy.deepcopy(given)
        return self._pinned[name]

    def repin(self) -> None:
        for shared, name in self._homes:
            shared[name] = self.pinned(name)
            self.taint.marks.clear(shared, name)

    def _prompted(self) -> str | None:
        line = current_line(None)
        where = line.place if line and line.file == self.source.file else line
        return self.answer(f"comes from input at {where}") if self.is_live else None

    def answer(self, reason: str) -> str | None:
        """Give the answer to a prompt, or None for a made-up one, which taints what it touches."""
        self.taint.tick(sys._getframe(1), cause := Taint(reason))
        self.prompts[reason] = None
        self.made_up = self.made_up or cause
        return None

    def probe(self, origin: Source) -> "Probe":
        return Probe(self, origin)

    def before(self, frame: FrameType, origin: Source, statement: ast.stmt) -> None:
        self.taint.before(frame, statement)
        if self.taint.first:  # which it is, if the statement draws
            self.attend(self.watcher.at_statement, statement, origin, frame)
        if self._homes and not any(x.cause for x, _ in self.taint.running(frame.f_back or frame)):
            self.repin()
        if isinstance(statement, ast.Import | ast.ImportFrom):
            self.attend(self._prepare_import, frame, origin, statement)

    def _prepare_import(self, frame: FrameType, origin: Source, statement: Any) -> None:
        is_from = isinstance(statement, ast.ImportFrom)
        names = [statement.module] if is_from else [x.name for x in statement.names]
        is_tried = any(isinstance(x, ast.Try) for x in origin.ancestors(statement))
        for name in names if not getattr(statement, "level", 0) else ():
            package = name.partition(".")[0]
            if module := self._stand_in_for(name, statement):
                self._add_with_parents(name, module[0])
            elif not (why := why_absent(package)):
                self._surroundings.prepare_for(package)
                if package == "sqlite3":
                    self._stack.enter_context(self._overlay.for_databases())
            elif not (is_tried and why == "is missing"):
                self._stand_in(name, statement, frame, f"comes from {package}, which {why}")

    def _stand_in_for(self, name: str, statement: Any) -> list[ModuleType]:
        """Give a module that is to take the place of one that is imported, and taints nothing."""
        return []

    def _add_with_parents(self, name: str, module: ModuleType) -> None:
        parts = name.split(".")
        for size in range(len(parts)):
            self.modules.add(".".join(parts[: size + 1]), module)

    def _stand_in(self, name: str, statement: Any, frame: FrameType, reason: str) -> None:
        def on_call(package: str, given: Sequence[Any]) -> None:
            for value in given if package not in DISPLAYS else ():
                if not is_immutable(value):
                    self.taint.mark(Change(value, None, "an argument"), cause)

        cause = Taint(reason, is_drawn=True)
        self._add_with_parents(name, Absent(name.partition(".")[0], on_call))
        self.made_up = self.made_up or cause
        for alias in statement.names:
            if isinstance(statement, ast.ImportFrom) or alias.name == name:
                for bound in syntax.writes(alias):
                    self.taint.mark(Change(frame.f_globals, bound, bound), cause)

    def stack(self, frame: FrameType) -> list[tuple[FrameType, int]]:
        """Give the frames of the script's code, from the inside out, with their offsets."""
        frames = (x for x, _ in walk_stack(frame))
        return [(x, x.f_lasti) for x in frames if id(x.f_code) in self._plain]

    def make_plain(self, functions: Iterable[FunctionType]) -> None:
        """Give each function the code that Python would have compiled for it."""
        for function in functions:
            if pair := self._plain.get(id(function.__code__)):
                function.__code__ = pair[1]

    @contextmanager
    def plain_code(self, functions: Sequence[FunctionType]) -> Iterator[Setting]:
        """Make functions plain for the length of a block, and give the setting of their code."""

        def write(codes: Sequence[Any]) -> None:
            for function, code in zip(functions, codes, strict=True):
                function.__code__ = code

        setting = Setting("", lambda: [x.__code__ for x in functions], write)
        probed = setting.read()
        self.make_plain(functions)
        try:
            yield setting
        finally:
            write(probed)

    def settings(self) -> list[Setting]:
        """Give what a game needs of the process as it is now, beside the values that it names."""
        return [*self._surroundings.changed_settings(), self.modules.as_setting()]


@lru_cache(maxsize=1024)
def _body_of(function: ast.FunctionDef) -> ast.AST:
    return block(function.body)


class Probe:
    """The code of one file calls this probe. Each number is that of a node of its source."""

    def __init__(self, execution: Execution, source: Source) -> None:
        self._run, self._source, self._nodes = execution, source, list[Any](source.nodes)
        self.pinned = execution.pinned

    def enter(self, number: int) -> None:
        if (run := self._run).is_live:
            run.calls[scope := self._nodes[number]] += 1
            if run.plan.last_call and run.plan.last_call == (scope, run.calls[scope]):
                run.attend(run.watcher.at_last_call, sys._getframe(1))
            run.taint.enter(sys._getframe(1), self._source, scope)
            if isinstance(scope, ast.FunctionDef) and (
                scope.args.defaults or scope.args.kwonlyargs
            ):
                run.attend(run.history.note_arguments, scope, sys._getframe(1))
            if run.calls[scope] <= MOST_CALLS and returns_a_value(scope):
                run.attend(run.history.enter, scope, sys._getframe(1), run.calls[scope])

    def leave(self, number: int) -> None:
        if self._run.is_live:
            self._run.history.leave(self._nodes[number], id(sys._getframe(1)))
            self._run.taint.leave(sys._getframe(1))

    def before(self, number: int) -> None:
        if (run := self._run).is_live and id(frame := sys._getframe(1)) in run.taint.active:
            run.check()
            run.before(frame, self._source, self._nodes[number])

    def check(self, _: int) -> None:
        if self._run.is_live:
            self._run.check()

    def look(self, number: int) -> None:
        if self._run.is_live:
            self._run.taint.look(sys._getframe(1), self._source, self._nodes[number])

    def glance(self, number: int) -> None:
        """Note a call of a function that only computes, and so counts as one statement."""
        if (run := self._run).is_live and run.taint.first:
            run.taint.look(sys._getframe(1), self._source, _body_of(self._nodes[number]))

    def loop(self, number: int, items: Any = None) -> Any:
        if not (run := self._run).is_live:
            return items
        loop = loop_at(self._nodes[number], self._source)
        return run.attend(run.watcher.at_loop, loop, sys._getframe(1), items)

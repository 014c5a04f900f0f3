"""Watching a script run, to find where its trials begin.

A loop runs trials if it draws, if nothing but totals passes from turn to turn, and if it is long
or shows in some other way that it is no one game.
"""

import ast
import itertools
import math
import operator
from collections import Counter
from collections.abc import Iterable
from types import FrameType
from typing import Any, NoReturn

from exactdelina.base.errors import InputError
from exactdelina.game.frontend import syntax
from exactdelina.game.scripts import calls, failures, handfuls
from exactdelina.game.scripts.course import Course
from exactdelina.game.scripts.execution import Execution, Stop
from exactdelina.game.scripts.flow import header_of
from exactdelina.game.scripts.from_name import Situation, take_at_the_end, take_named
from exactdelina.game.scripts.from_trials import FromTrials
from exactdelina.game.scripts.lookup import Code, block, in_frame, parts_of
from exactdelina.game.scripts.loops import FEW, MANY, SOME, Loop
from exactdelina.game.scripts.marks import Taint
from exactdelina.game.scripts.named import Named
from exactdelina.game.scripts.obvious import (
    TEMPLATE,
    NoOneFunctionError,
    drawing_functions,
    obvious,
)
from exactdelina.game.scripts.request import Request
from exactdelina.game.scripts.sources import Source, last_name, locals_of

_LONGEST_RUN = 2000  # turns of a loop that draws and is not the game's trials
_LOOKS = 5  # times that a loop is found not to be trials, before that is taken for granted


class ImpatienceError(NoOneFunctionError):
    """The script draws so much for real that its trials seem to be no calls of one function."""


class Finder:
    """A finder watches one run, and stops it with a game, an error, or a plan for another run."""

    def __init__(self, run: Execution, request: Request) -> None:
        self._run, self._request, self._lookup = run, request, run.lookup
        self._passed, self._seen = Counter[Loop](), set[ast.stmt]()

    def at_loop(self, loop: Loop, frame: FrameType, items: Any) -> Any:
        """Decide whether the trials begin at this loop.

        A long loop of other draws is cut short. That is sound, as all it changes is tainted.
        """
        run, is_while = self._run, isinstance(loop.node, ast.While)
        is_plain = not (is_while or run.made_up or run.plan.words)
        if self._passed[loop] >= _LOOKS or (is_plain and _length(items) < FEW):
            return items
        code = in_frame(loop.node, loop.source, frame)
        turns = loop.turns_of_while(code) if is_while else _length(items)
        if self._has_made_up_count(loop, code, frame):
            turns = math.inf
        if turns < FEW or not self._lookup.draws(calls.turn_of(loop, code)):
            self._passed[loop] += 1
            return items
        course = Course(run, run.stack(frame), loop.node)
        if self._are_trials(loop, course, turns):
            self._at_trials(loop, course)
        else:
            self._passed[loop] += turns <= _LONGEST_RUN
        if is_while or _length(items) <= _LONGEST_RUN:
            return items
        run.taint.tick(frame)
        cause = Taint(f"comes from the trials at line {loop.node.lineno}", is_drawn=True)
        run.made_up = run.made_up or cause
        return itertools.islice(items, _LONGEST_RUN)

    def at_statement(self, statement: ast.stmt, source: Source, frame: FrameType) -> None:
        """Give up before an array of all the trials is drawn, if an ideal run is to be tried."""
        if self._request.is_impatient and statement not in self._seen:
            self._seen.add(statement)
            code = in_frame(statement, source, frame)
            is_loop = isinstance(statement, ast.For | ast.While)
            parts = parts_of(block([statement] if is_loop else header_of(statement)))
            for call in (x for x in parts if isinstance(x, ast.Call)):
                if handfuls.draws_all_trials(call, code):
                    raise ImpatienceError(
                        f"{source.line(call)}: this draws for all the trials at once"
                    )

    def _has_made_up_count(self, loop: Loop, code: Code, frame: FrameType) -> bool:
        """Tell whether it seems to run trials, of which the script has asked for the number."""
        tracker = self._run.taint
        activation, outer = next(tracker.running(frame))
        cause = tracker.read([loop.count], activation, outer) or activation.control
        is_asked = any(last_name(x) in ("input", "argv") for x in ast.walk(loop.count))
        if not is_asked and (not cause or cause.is_drawn):
            return False
        names = {x.id for x in ast.walk(loop.count) if isinstance(x, ast.Name)}
        return loop.seems_trials(code.without(names), is_asked=True)

    def _are_trials(self, loop: Loop, course: Course, turns: float) -> bool:
        code, is_long = course.places[0], turns >= MANY
        places = course.places if turns >= SOME else course.places[:1]
        if not loop.runs_trials(turns, any(loop.is_averaged(at, turns) for at in places)):
            return False
        turn = calls.turn_of(loop, code)
        if any(isinstance(x, ast.Yield) for x in parts_of(turn.node)) and math.isinf(turns):
            return bool(calls.trial_of(loop, code, self._lookup))
        if course.is_in_later_trials(loop):
            return False
        for _, outer in () if is_long else course.sweeps():
            if outer.is_repetition and not outer.uses_index:
                return False  # a short loop, in one that repeats it, is a part of each turn
        inner = course.trial_loops(turn) if not is_long or loop.uses_index else ()
        return not any(x.says_trials or (x.expected_turns(at) or 0) >= MANY for x, at in inner)

    def _at_trials(self, loop: Loop, course: Course) -> None:
        """Return only if these trials are of some other game, and the one named comes later."""
        run, request, code = self._run, self._request, course.places[0]
        trial, named = calls.trial_of(loop, code, self._lookup), request.named
        if not named:
            if not trial:
                raise self._unclear(loop, code)
            FromTrials(run, request, course, loop, trial).take()
        own = named.definitions(self._lookup)
        for scope in (x for x in course.scopes if x in own):  # it runs these trials itself
            raise Stop(run.plan._replace(last_call=(scope, run.calls[scope])))
        is_called = bool(trial and trial.function in own)
        is_given = request.args or request.values.keys() & set(named.maker_parameters())
        if trial and is_called and not is_given:
            FromTrials(run, request, course, loop, trial).take()
        is_used = self._may_run(own, [calls.turn_of(loop, code)])
        is_defined = named.is_defined(self._lookup.main())
        if is_defined and (is_used or not self._may_run(own, course.remaining)):
            around = course.around()
            is_handed = not is_called and self._may_run(own, around) and not is_used
            handed = [code.at(trial.call)] if trial and is_handed else []
            varying = [code, *around] if is_used or handed else course.remaining
            line = loop.source.line(loop.node) if is_called else None
            now = Situation(varying, course.picked(), course.remaining, handed, line)
            take_named(run, request, named, now)

    def _may_run(self, functions: set[ast.AST], codes: Iterable[Code]) -> bool:
        return any(code.node in functions for code in self._lookup.run_by(codes))

    def _unclear(self, loop: Loop, code: Code) -> InputError:
        functions = drawing_functions(self._run.source, self._lookup)
        drawing = self._lookup.drawing_calls(calls.turn_of(loop, code))
        called = {last_name(call.func) for call in drawing}
        choices = [name for name in functions if name.rpartition(".")[2] in called]
        counts = [x.id for x in syntax.reads(loop.count) if x.id in locals_of(loop.scope)]
        runners = (name for name, x in functions.items() if x.node is loop.scope)
        choices += (f"{name} {count}=1" for name in runners for count in counts[:1])
        hints = " or ".join(f"{self._request.path}:{choice}" for choice in choices)
        hint = f". To solve one function alone, give {hints}" * bool(hints)
        error = NoOneFunctionError(
            f"{loop.source.line(loop.node)}: these trials have no one function that makes all of "
            f"their draws and returns the result; {TEMPLATE}{hint}"
        )
        error.hint = hint
        return error

    def at_last_call(self, frame: FrameType) -> NoReturn:
        assert self._request.named
        course = Course(self._run, self._run.stack(frame)[1:], None)
        varying = *course.around(), *course.before_later_trials()
        now = Situation(varying, course.picked(), course.remaining)
        take_named(self._run, self._request, self._request.named, now)

    def at_end(self, error: BaseException | None) -> NoReturn:
        run, request = self._run, self._request
        if error:
            failures.recover(run, request, error)
        path = request.path
        named = request.named or Named(run.source, obvious(run, path), path)
        if error and not named.is_defined(self._lookup.main()):
            raise failures.explained(run, error)
        take_at_the_end(run, request, named)


def _length(items: Any) -> float:
    """Give the length of what a loop goes over, where no code of the user's is needed for that."""
    if type(items) is itertools.count:
        return math.inf
    is_safe = type(items) in (range, list, tuple, itertools.repeat)
    if not is_safe and type(items).__module__.partition(".")[0] not in ("tqdm", "numpy"):
        return 0
    try:
        return operator.length_hint(items)
    except OverflowError:
        return math.inf

"""Running a script to its end, with each loop of trials solved in the place of being run."""

import ast
import sys
from contextlib import AbstractContextManager, suppress
from functools import partial
from itertools import islice
from types import FrameType, ModuleType
from typing import Any, NoReturn

from exactdelina.base import watchdog
from exactdelina.base.errors import ExactDelinaError, InputError
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts import failures
from exactdelina.game.scripts.execution import Execution, Plan, Probe, Stop
from exactdelina.game.scripts.ideal.calls import Calls
from exactdelina.game.scripts.ideal.functions import as_sample, is_array
from exactdelina.game.scripts.ideal.ledger import mean_of
from exactdelina.game.scripts.ideal.numbers import IS_REPEATED
from exactdelina.game.scripts.ideal.outcome import IdealRun
from exactdelina.game.scripts.ideal.probes import IdealInserter
from exactdelina.game.scripts.ideal.samples import BY_LUCK, Sample, Unzipped
from exactdelina.game.scripts.ideal.screen import Screen
from exactdelina.game.scripts.ideal.terms import Term
from exactdelina.game.scripts.ideal.trials import LARGE_COUNT, Trials
from exactdelina.game.scripts.ideal.unknown import Bars, Display, NoIdealValue, Unknown, stop
from exactdelina.game.scripts.ideal.uses import REAL, Uses
from exactdelina.game.scripts.loops import loop_at
from exactdelina.game.scripts.modules import DISPLAYS
from exactdelina.game.scripts.request import Request
from exactdelina.game.scripts.sources import Source

_SLACK = 1.6
_MOST_REAL_DRAWS, _MOST_COLUMNS = 20_000, 6


def ideal_run(source: Source, request: Request) -> IdealRun:
    outcome: Any = Plan(
        frozenset((x, None) for x in request.values.keys() & source.assigned_globals)
    )
    while isinstance(outcome, Plan):
        run = _IdealExecution(source, outcome, request)
        try:
            outcome = watchdog.one_step(partial(run.run, run), "solve one function", slack=_SLACK)
        except ExactDelinaError as error:
            outcome = _at(run.last_line, error) if run.last_line else error
    if isinstance(outcome, BaseException) and not isinstance(outcome, ExactDelinaError):
        raise outcome
    if run.plan.counts and not run.trials.has_large_count:
        return IdealRun([], [], "", [])
    known = {x for x, scope in run.plan.pins if scope} | source.assigned_globals
    for name in sorted(request.values.keys() - known):
        return IdealRun([], [], f"{name} is no variable of the script's trials", [])
    notes = [*run.notes, *["What the trials themselves print is left out."] * run.trials.has_prints]
    others = run.trials.passed_over
    return IdealRun(run.screen.all_lines(), run.trials.loops, str(outcome or ""), notes, others)


class _IdealExecution(Execution):
    """It is its own watcher. Its outcome is an error, a plan, or None at the end."""

    inserter = IdealInserter

    def __init__(self, source: Source, plan: Plan, request: Request) -> None:
        super().__init__(source, plan, request.values)
        self._request, self.notes = request, dict[str, None]()
        self.taint.is_told_of_draws, self._real_draws = True, 0
        self.made_calls = Calls(
            Uses(self._on_answer, lambda x: self.trials.note_refusal(x)), self._on_draw
        )
        self.trials = Trials(self, self.made_calls, set(request.values))
        self.screen = Screen(self._is_lucky)
        self.last_line: Line | None = None  # of a loop

    def probe(self, origin: Source) -> Probe:
        return _IdealProbe(self, origin)

    def _error_of_main(self) -> BaseException | None:
        token = IS_REPEATED.set(self.plan.is_repeated)
        try:
            with patches.replaced(sys, "stdout", self.screen):
                return super()._error_of_main()
        except NoIdealValue as reason:
            return reason
        finally:
            IS_REPEATED.reset(token)

    def answer(self, reason: str) -> str | None:
        if reason not in self.plan.counts:
            return super().answer(reason)
        self.notes[f"The number of trials {reason}, and is taken to be {LARGE_COUNT:,}."] = None
        return str(LARGE_COUNT)

    def _stand_in_for(self, name: str, statement: Any) -> list[ModuleType]:
        package, is_starred = name.partition(".")[0], statement.names[0].name == "*"
        if package == "tqdm":
            return [Bars(package)]
        return [Display(package)] if package in DISPLAYS and not is_starred else []

    def _on_draw(self) -> None:
        self.taint.tick(sys._getframe(1))
        self._real_draws += 1
        if self._real_draws > _MOST_REAL_DRAWS:
            stop("these draws are in no loop that could be taken for trials")

    def _is_lucky(self) -> bool:
        """Tell whether the statement that is running depends on a real draw, or on a prompt."""
        for activation, frame in self.taint.running(sys._getframe(2)):
            if activation.cause or (activation.state and patches.has_moved(activation.state)):
                line = Line(frame.f_code.co_filename, frame.f_lineno)
                reason = activation.cause.reason if activation.cause else "is drawn"
                why = "a single play" if reason.startswith("is drawn") else f"what {reason}"
                self.notes[f"What {line.place} prints is left out, as it depends on {why}."] = None
                return True
            break
        return False

    def _on_answer(self, node: ast.expr, values: Any) -> None:
        """Note the mean of an array or a list that was drawn for all the trials at once."""
        name, samples = ast.unparse(node), {"": values}
        for activation, _ in islice(self.taint.running(sys._getframe(1)), 1):
            if activation.cause and not self.trials.loops:
                stop(f"this depends on what {activation.cause.reason}")
            if activation.cause:
                return
        if is_array(values):
            samples = values.columns(_MOST_COLUMNS)
        for place, sample in samples.items():
            is_drawn = type(sample) is Sample and any(x.line for x in sample.law.origins)
            for mean in mean_of(sample.law) if is_drawn else ():
                self.attend(self.trials.note, name + place, mean, sample.law)

    def at_loop(self, loop: Any, frame: FrameType, items: Any) -> Any:
        self.last_line = loop.source.line(loop.node)
        try:
            return self.trials.at_loop(loop, frame, items)
        except (NoIdealValue, ExactDelinaError) as reason:
            raise _at(loop.source.line(loop.node), reason) from None

    def at_statement(self, statement: ast.stmt, source: Source, frame: FrameType) -> None:
        """Do nothing, as each call is followed when it is made."""

    def at_last_call(self, frame: FrameType) -> NoReturn:
        raise AssertionError("an ideal run has no last call")

    def at_end(self, error: BaseException | None) -> NoReturn:
        if error is None or (isinstance(error, SystemExit) and not error.code):
            self.screen.finish()
            if (line := self.made_calls.drawn_at) and not self.trials.loops:
                raise _at(
                    line,
                    InputError(
                        "these trials are not counted or averaged in a way that is followed"
                    ),
                )
            raise Stop(None)
        line = failures.line_of(self, error)
        if isinstance(error, NoIdealValue | ExactDelinaError):
            raise _at(line, error)
        if not self.trials.loops:
            failures.recover(self, self._request, error)
        raise _at(line, InputError(failures.what_happened(error)))


def _at(line: Line, reason: BaseException) -> InputError:
    """Give the error with a line, unless its message has one."""
    has_line = str(reason).startswith(str(line).partition(",")[0] + ",")
    return InputError(str(reason) if has_line else f"{line}: {reason}")


class _IdealProbe(Probe):
    _run: _IdealExecution

    def __init__(self, execution: _IdealExecution, source: Source) -> None:
        super().__init__(execution, source)
        self.variables, self._calls = execution.trials.variables, execution.made_calls
        self._made: dict[int, Any] = {}

    def seen(self, value: Any) -> Any:
        return self._calls.uses.seen(value) if self._calls.has_results else value

    def known(self, value: Any) -> Any:
        """Give the unknown value that a container stands for, or else itself."""
        found = self._calls.uses.stand_ins.get(id(value))
        return found[1] if found and isinstance(found[1], Unknown) else value

    def itself(self, value: Any) -> Any:
        """Give an operand of `is`, which no unknown value may be."""
        return stop(value.why) if type(value) is Unknown else value

    def items(self, _: int, items: Any) -> Any:
        """Give what is to be gone through in its order."""
        seen = as_sample(self.seen(items))
        return stop(BY_LUCK) if type(seen) is Sample else seen

    def call(self, number: int, callee: Any, /, *args: Any, **options: Any) -> Any:
        if self._run.is_live:
            node = self._nodes[number]
            found = self._calls.result(callee, args, options, node, self._source)
            if found is not REAL:
                return lambda: found
        return partial(callee, *args, **options) if callable(callee) else callee

    def loop(self, number: int, items: Any = None) -> Any:
        if not (run := self._run).is_live:
            return items
        loop = loop_at(self._nodes[number], self._source)
        found = run.attend(run.at_loop, loop, sys._getframe(1), items)
        if found is None:
            return self.seen(items)
        if isinstance(loop.node, ast.expr):
            self._made[number] = found
        return ()

    def made(self, number: int, value: Any) -> Any:
        """Give the value of a comprehension, whose loop may have been solved and not run."""
        if number not in self._made:
            return value
        found, node = self._made.pop(number), self._nodes[number]
        if isinstance(node, ast.SetComp):
            made = self._calls.result(set, [found], {}, ast.Call(node, [], []), self._source)
            return set(found) if made is REAL else made
        return found

    def unless_lucky(self) -> AbstractContextManager[None]:
        return suppress(NoIdealValue)

    def show(self, number: int, value: Any) -> None:
        """Print a cell's last value, as a notebook would."""
        if value is None or isinstance(value, Display):
            return
        try:
            text = repr(seen if isinstance(seen := self.seen(value), Unknown) else value)
        except NoIdealValue as reason:
            place = self._source.line(self._nodes[number]).place
            self._run.notes[f"The value at {place} is left out: {reason}."] = None
        else:
            print(text)

    def unzipped(self, _: int, rows: Any) -> Any:
        """Give the arguments for `zip(*rows)`, which for a sample are its columns, as one."""
        if type(sample := as_sample(self.seen(rows))) is not Sample or sample.is_numbered:
            return self.items(_, rows)
        lengths = {len(x) for x in sample.law.examples}
        places = range(min(lengths)) if len(lengths) == 1 else stop(BY_LUCK)
        return [
            Unzipped(Sample(Term("{}[{}]", sample.term, n), sample.size).as_list() for n in places)
        ]

    def check(self, number: int) -> None:
        if self._run.is_live and isinstance(
            error := sys.exception(), NoIdealValue | ExactDelinaError
        ):
            raise error
        super().check(number)

"""Deciding, as a loop begins, whether it runs trials, and if so doing all of them at once."""

import ast
from collections import ChainMap
from types import FrameType
from typing import Any

from exactdelina.base.errors import ExactDelinaError, GameKeptError
from exactdelina.game.frontend import syntax
from exactdelina.game.queries.questions import Questions
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts.calls import turn_of
from exactdelina.game.scripts.course import Course
from exactdelina.game.scripts.execution import Execution, Stop
from exactdelina.game.scripts.ideal.bookkeeping import NeededError
from exactdelina.game.scripts.ideal.calls import Calls
from exactdelina.game.scripts.ideal.functions import as_sample
from exactdelina.game.scripts.ideal.laws import Law, Origin
from exactdelina.game.scripts.ideal.ledger import Mean, ScriptError
from exactdelina.game.scripts.ideal.outcome import TrialLoop
from exactdelina.game.scripts.ideal.repetitions import Repetition
from exactdelina.game.scripts.ideal.samples import BY_LUCK, Endless, Sample
from exactdelina.game.scripts.ideal.solving import Solving, counter_of
from exactdelina.game.scripts.ideal.turns import KEPT, Turn
from exactdelina.game.scripts.ideal.unknown import Bars, NoIdealValue, Repeats, Unknown, stop
from exactdelina.game.scripts.lookup import Code, in_frame
from exactdelina.game.scripts.loops import FEW, MANY, SOME, Loop
from exactdelina.game.scripts.request import pin
from exactdelina.game.scripts.sources import last_name
from exactdelina.real.number import Real

LARGE_COUNT = 100_000  # the answer to a prompt for the number of trials
_LONG = 5000  # turns that draw, which are too many to run for real


class Trials:
    """`loops` are those that ran trials. `variables` go back to the last one's frame."""

    def __init__(self, run: Execution, calls: Calls, given: set[str]) -> None:
        self._run, self._calls, self._given = run, calls, given
        self.loops, self.variables = list[TrialLoop](), dict[str, Any]()
        self.has_prints = self.has_large_count = False
        self._never: set[Loop] = set()  # whatever their counts
        self._draws: dict[Loop, bool] = {}
        self.passed_over: dict[Line, float] = {}  # the turns of each loop that drew for real
        self._experiments: set[tuple[Any, ...]] = set()
        self._drawn: dict[Origin, TrialLoop] = {}

    def at_loop(self, loop: Loop, frame: FrameType, items: Any) -> list[Any] | Unknown | None:
        """Give the items of a comprehension, or [] for a statement; or None if it is to run."""
        items = items.wrapped if type(items) is Bars else items
        items = as_sample(self._calls.uses.seen(items))
        is_ideal = type(items) in (Sample, Repeats)
        if isinstance(items, Unknown) and not is_ideal and not isinstance(items, Endless):
            return items if isinstance(loop.node, ast.expr) else stop(items.why)
        if not is_ideal and loop in self._never:
            return None
        kept: list[Any] = []
        code = in_frame(loop.node, loop.source, frame)
        code = code._replace(names=ChainMap({KEPT: kept}, code.names))  # type: ignore[arg-type]
        try:
            if self._has_run(repetition := Repetition(loop, code, items, self._seen), frame):
                return kept
            if self._draws.get(loop):
                self.passed_over[loop.source.line(loop.node)] = repetition.turns
            return stop(BY_LUCK) if is_ideal else None
        except (NoIdealValue, ExactDelinaError) as reason:
            self.note_refusal(reason)
            if type(items) is Sample and isinstance(loop.node, ast.expr):
                return Unknown(str(reason))
            raise

    def note_refusal(self, reason: BaseException) -> None:
        """Keep the first game that has no exact numbers, for a simulation or a formula."""
        if isinstance(reason, GameKeptError) and reason._subject and not self.loops:
            questions = Questions(*reason._subject)
            self.loops.append(TrialLoop(questions.builder.line, 0, {}, questions))

    def note(self, name: str, mean: Mean, law: Law) -> None:
        """Note a mean that the script has taken, if it is over trials that were drawn at once."""
        for origin in sorted(x for x in law.origins if x.line)[:1]:
            assert origin.line
            if origin not in self._drawn:
                self._drawn[origin] = TrialLoop(origin.line, origin.trials, {}, law.questions, name)
                self.loops.append(self._drawn[origin])
                self._note_experiment(self._drawn[origin], {name: mean})
            self._drawn[origin].totals[name] = mean

    def _note_experiment(self, loop: TrialLoop, totals: dict[str, Mean]) -> None:
        """Run the script again with more care, if it has done the very same before."""
        means = (
            x
            for mean in totals.values()
            for x in (mean.values() if isinstance(mean, dict) else [mean])
        )
        key = loop.line, float(loop.trials), *map(float, means)
        if key in self._experiments and not self._run.plan.is_repeated:
            raise Stop(self._run.plan._replace(is_repeated=True))
        self._experiments.add(key)

    def _seen(self, value: Any) -> Any:
        return as_sample(self._calls.uses.seen(value))

    def _has_run(self, repetition: Repetition, frame: FrameType) -> bool:
        loop, run = repetition.loop, self._run
        if loop not in self._draws or (not self._draws[loop] and repetition.turns >= FEW):
            self._draws[loop] = run.lookup.draws(turn_of(loop, repetition.code))
        draws = self._draws[loop]
        if repetition.can_be_cut_short or not _is_used_up(loop):
            self._never.add(loop)
            return False
        if draws and run.plan.counts and abs(repetition.turns - LARGE_COUNT) <= 1:
            self.has_large_count = True
        elif draws:
            self._ask_for_a_large_count(loop, repetition.code, frame)
        if not repetition.turns or not (repetition.sample or draws or self._calls.has_results):
            return False
        repetition.find_slots()
        hides_index = False
        if repetition.sample and (cause := next(run.taint.running(frame))[0].cause) and draws:
            stop(f"these results depend on what {cause.reason}")
        if not repetition.sample:
            is_sure = loop.node in run.plan.sure
            may_be = draws and (repetition.turns >= FEW or loop.names_trials or is_sure)
            course = Course(run, run.stack(frame), loop.node) if may_be else None
            turns = float(repetition.turns)
            if not course or not (is_sure or _seem_trials(loop, course, turns)):
                return False
            if (
                loop.source.line(loop.node) in self.passed_over
                and loop.is_averaged()
                and not is_sure
            ):
                raise Stop(run.plan._replace(sure=run.plan.sure | {loop.node}))
            hides_index = turns >= MANY and not course.trial_loops(turn_of(loop, repetition.code))
            pin(run, self._given, course.scopes)
        try:
            turn = Turn(run, repetition, hides_index)
        except NeededError:
            self._never.add(loop)
            return False
        if KEPT in turn.books.lost:  # its items depend on the index
            return False
        totals = [x for x in turn.totals if x.parts()]
        if not totals and hides_index and repetition.turns > _LONG:
            stop("this loop draws, but adds to no total in the same way at every turn")
        if (repetition.counter and not counter_of(turn)) or not (totals or repetition.sample):
            return False
        self._solve(turn, frame, draws)
        return True

    def _ask_for_a_large_count(self, loop: Loop, code: Code, frame: FrameType) -> None:
        """Run the script again with a better answer, if a prompt has set the number of trials."""
        run = self._run
        activation, outer = next(run.taint.running(frame))
        cause = run.taint.read([loop.count], activation, outer)
        if any(last_name(x) in ("input", "argv") for x in ast.walk(loop.count)):
            cause = cause or activation.cause
        is_averaged, plan = loop.is_averaged(), run.plan
        if cause and not cause.is_drawn and loop.counts_as_trials(MANY, is_averaged, is_asked=True):
            # The taint is that of the first prompt in its statement, which may be another one.
            kept = plan.counts if self.has_large_count else frozenset()
            others = (x for x in run.prompts if x not in plan.tried)
            if reason := cause.reason if cause.reason not in plan.tried else next(others, ""):
                raise Stop(plan._replace(counts=kept | {reason}, tried=plan.tried | {reason}))

    def _solve(self, turn: Turn, frame: FrameType, draws: bool) -> None:
        run, calls, loop = self._run, self._calls, turn.loop.loop
        for name in sorted(run.pinned_names & syntax.writes_in(loop.body)):
            stop(f"each of these trials sets `{name}` for itself, so a value cannot be given")
        if turn.books.has_seed:
            calls.note_seed()
        solving = Solving(run, turn, frame, calls.uses.stand_ins, calls.new_origin())
        law = solving.law(draws)
        found = TrialLoop(turn.line, turn.loop.turns, {}, law.questions)
        self.has_prints |= turn.books.has_prints
        try:
            if draws:
                self.loops.append(found)
            if solving.has_played:
                solving.require_an_end(law)
            ledger = solving.ledger(law, size := solving.size(law))
        except ScriptError as error:
            stop(f"some of these trials raise {error}")
        totals = _named(loop, ledger.means)
        if draws:
            self.loops[-1] = found._replace(trials=size, totals=totals)
            self._note_experiment(self.loops[-1], totals)
        for name, mean in () if draws else totals.items():
            self.note(name, mean, law)
        solving.require_one_long_run(law, ledger)
        calls.uses.stand_ins |= {id(real): (real, seen) for real, seen in ledger.stand_ins}
        self.variables.update(ledger.variables if isinstance(loop.node, ast.stmt) else {})


def _seem_trials(loop: Loop, course: Course, turns: float) -> bool:
    places = course.places if turns >= SOME else course.places[:1]
    is_averaged = any(loop.is_averaged(at, turns) for at in places)
    is_named = loop.names_trials and is_averaged and not loop.has_constant_count
    if not loop.counts_as_trials(max(turns, SOME) if is_named else turns, is_averaged):
        return False
    return not course.is_in_later_trials(loop)


def _is_used_up(loop: Loop) -> bool:
    """Tell whether all of its turns are taken at once, and give items with no keys."""
    node = loop.node
    if isinstance(node, ast.DictComp) or len(getattr(node, "generators", ())) > 1:
        return False
    if isinstance(loop.scope, ast.ClassDef):
        return False
    around = loop.source.parent[node]
    is_lazy = isinstance(node, ast.GeneratorExp) or type(getattr(node, "func", None)) is ast.Name
    is_taken = isinstance(around, ast.Call) and last_name(around.func) not in loop.source.functions
    return is_taken or not is_lazy


def _named(loop: Loop, means: dict[str, Mean]) -> dict[str, Mean]:
    """Give the means with a comprehension's by its name. Items that are summed count as a sum."""
    if not isinstance(loop.node, ast.expr) or KEPT not in means:
        return means
    rest, around = dict(means), loop.source.parent[loop.node]
    mean, share = rest.pop(KEPT), rest.pop(f"len({KEPT})", None)
    if not isinstance(share, Real):
        return {_name(loop): mean} | rest
    if last_name(getattr(around, "func", around)) == "sum" and isinstance(mean, Real):
        return {_name(loop): mean * share} | rest
    return {_name(loop): mean, f"len({_name(loop)})": share} | rest


def _name(loop: Loop) -> str:
    """Give a name for a comprehension's items: the variable that gets them, or their text."""
    statement, node = loop.source.statement_of(loop.node), loop.node
    around = loop.source.parent[node]
    is_whole = last_name(getattr(around, "func", around)) in ("sum", "array", "list", "Counter")
    if isinstance(statement, ast.Assign) and statement.value in (
        node,
        around if is_whole else node,
    ):
        return ast.unparse(statement.targets[0])
    if isinstance(node, ast.Call):
        return ast.unparse(node.args[0])
    return " if ".join(map(ast.unparse, [node.elt, *node.generators[0].ifs]))

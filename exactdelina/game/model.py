"""`Model`: a function with its arguments and its world, explored under a budget."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn, TypeVar

from exactdelina.base import backstop, budget
from exactdelina.base.errors import InputError, LimitError, OutOfTimeError, UndecidedError
from exactdelina.base.watchdog import watched
from exactdelina.chains.exploring import Explorer
from exactdelina.game import guard
from exactdelina.game.draws import patches
from exactdelina.game.draws.trail import Lesson, Refusal, Trail, following, playing
from exactdelina.game.pacing import LEAST_WORK, Pace
from exactdelina.game.places import Line, current_line
from exactdelina.game.running import foresight, growth
from exactdelina.game.running.callees import Call
from exactdelina.game.running.machine import Machine, channels_of
from exactdelina.game.running.rules import HIDDEN_DRAWS
from exactdelina.game.states.settings import Setting
from exactdelina.game.states.world import World

_Answer = TypeVar("_Answer")
_MOST_NOTES = 3
_YOUNG_OBJECTS = 100_000  # states hold no cycles, so collecting often finds nothing
# Draws are intercepted, and globals changed, for the whole process.
LOCK = threading.RLock()


class Aim(NamedTuple):
    """The player wants the mean of the result, seen through `view`, high (1) or low (−1)."""

    sign: int
    view: tuple[Any, ...]


class _Raised(NamedTuple):
    error: Exception


class _OverrunError(Exception):
    pass


# It checks a model's first chain, given the seconds that were spent on that.
Net = Callable[["Model", Explorer, float], None]


class Model:
    def __init__(
        self,
        call: Call,
        line: Line,
        world: World | None = None,
        aim: Aim | None = None,
        net: Net | None = None,
    ) -> None:
        self.call, self.line, self.aim = call, line, aim
        self.net = self._net = net  # the second is None once it has passed
        with LOCK:
            require_outside_a_game()
            self.world = world or world_of(call, line)
        self.trail = Trail()
        self.trail.may_choose = aim is not None
        self.cache: dict[Hashable, Any] = {}  # what was worked out from the machine
        self._machine: Machine | None = None
        self._lessons: set[Hashable] = set()
        self._lesson_notes: list[str] = []
        self.far_reason = ""  # why no rule is proved for the states far out
        self._is_asking = False
        self.pace = Pace()

    @property
    def machine(self) -> Machine:
        assert self._is_asking
        if self._machine is None:
            self._machine = Machine(
                self.world, self.call, self.trail, self._lessons, self.pace.must_stop
            )
        return self._machine

    def all_notes(self) -> list[str]:
        """Give the first few notes on the floats and notation that it has met so far."""
        return sorted(self.trail.notes)[:_MOST_NOTES]

    def restart(self, call: Call) -> None:
        """Become the model of a call that differs only in immutable arguments."""
        self.call, self._net = call, self.net
        self.pace.forget()
        self.cache.clear()
        if self._machine:
            self.ask(lambda: self.machine.start(call))

    def ask(self, work: Callable[[], _Answer]) -> _Answer:
        """Do work that needs the machine. It may be started over, so it must keep nothing half."""
        with LOCK:
            if self._is_asking:
                return work()
            require_outside_a_game()
            self._is_asking = True
            try:
                return self._within_budget(work)
            finally:
                self._is_asking = False

    @budget.one_request
    def _within_budget(self, work: Callable[[], _Answer]) -> _Answer:
        pace, start = self.pace, time.thread_time()
        pace.begin_question()
        limits = backstop.held_to(budget.step_seconds(), megabytes=budget.current().megabytes)
        with limits, self._inside():
            outcome, explorer = self._in_stages(work)
            is_answer = not isinstance(outcome, _Raised) or type(outcome.error) is UndecidedError
            if self._net and explorer and is_answer:
                self._net(self, explorer, time.thread_time() - start)
                self._net = None
        if isinstance(outcome, _Raised):
            raise outcome.error
        return outcome

    def _in_stages(
        self, work: Callable[[], _Answer]
    ) -> tuple["_Answer | _Raised", Explorer | None]:
        """Give the outcome of the last stage that finished, and the chain that it came from."""
        pace, thread, lines = self.pace, threading.get_ident(), list[Line | None]()
        stages: list[tuple[_Answer | _Raised, Explorer | None]] = []

        def run() -> None:
            while not stages or pace.next_stage():
                outcome = self._until_done(work)
                stages[:] = [(outcome, self._machine.explorer if self._machine else None)]

        def is_over() -> bool:
            if pace.has_overrun():
                line = current_line(self.trail.outermost, sys._current_frames()[thread])
                files = (x.__code__.co_filename for x in self.world.reach.functions)
                lines.append(line if line and line.file in files else None)
            return pace.is_over

        while True:
            try:
                watched(run, is_over, _OverrunError)
                return stages[0]
            except _OverrunError:
                self._forget()  # an interruption may have left anything half made
                self.world.reset()
            except BaseException as error:
                if not isinstance(error, InputError | ArithmeticError):
                    self._forget()
                raise
            if isinstance(self.trail.signal, Refusal):
                raise self._refused(self.trail.signal)
            may_try_again = pace.retreat()
            if stages:
                return stages[0]
            if not may_try_again:
                line = next(filter(None, lines), None)
                where = f"; it was at {line}, where a loop may never end" if line else ""
                raise OutOfTimeError(f"{pace.shortage()}{where}")

    @contextmanager
    def _inside(self) -> Iterator[None]:
        thresholds, self._drew_really = gc.get_threshold(), False
        with (
            budget.task("Solving") as self.pace.report,
            patches.keeping_real_state(lambda: self._drew_really),
            patches.muted(),
            self.world.entered(),
            patches.intercepted(self.world.reach.has_library, self.world.reach.used_names),
            guard.guarded(guard.Policy(self._refuse_effect)),
        ):
            gc.set_threshold(_YOUNG_OBJECTS, *thresholds[1:])
            try:
                yield
            finally:
                gc.set_threshold(*thresholds)

    def _until_done(self, work: Callable[[], _Answer]) -> "_Answer | _Raised":
        self.trail.outermost = sys._getframe()
        while True:
            try:
                return self._with_no_real_draws(work)
            except Lesson as lesson:
                self._lessons.add(lesson.learned)
                self._lesson_notes += [lesson.note] * bool(lesson.note)
                self._forget()
                self.world.reset()
            except Refusal as refusal:
                self._drew_really = bool(self._machine and self._machine.helpers.drew_really)
                self._forget()
                raise self._refused(refusal) from None

    def _with_no_real_draws(self, work: Callable[[], _Answer]) -> "_Answer | _Raised":
        """If the real generators move, each run is watched to see whether it or a thread drew."""
        before = patches.real_state()
        try:
            return self._checked(work)
        finally:
            is_watched = self.world.reach.has_library or HIDDEN_DRAWS in self._lessons
            if not is_watched and patches.has_moved(before) and not self.pace.is_over:
                raise Lesson(HIDDEN_DRAWS)

    def _checked(self, work: Callable[[], _Answer]) -> "_Answer | _Raised":
        """Bounds are an answer too, and a later stage may get past a limit."""
        outcome: _Answer | _Raised
        try:
            outcome = work()
        except (UndecidedError, LimitError) as error:
            outcome = _Raised(error)
        if self._machine:
            self._machine.check_script()
        return outcome

    def _refuse_effect(self, act: str) -> NoReturn:
        reason = f"this {act}, which a game cannot do; do that outside the function"
        self.trail.stop(Refusal(reason, current_line(self.trail.outermost)))

    def _refused(self, refusal: Refusal) -> InputError:
        return InputError(f"{refusal.line or self.line}: {refusal.reason}")

    def _forget(self) -> None:
        self._machine = None
        self.pace.forget()
        self.cache.clear()

    def grow(self, explorer: Explorer, work: float, *guide: Any) -> bool:
        """False if the budget allowed nothing. `guide` is for `Explorer.grow_likeliest`."""
        before, pace = explorer.work, self.pace
        pace.end_pause(explorer, bool(guide))
        with following(self.trail):
            if pace.is_short and not before:  # so that a new question has some bounds
                explorer.grow(LEAST_WORK, lambda: False)
            (explorer.grow_likeliest if guide else explorer.grow)(work, pace.must_stop, *guide)
        pace.begin_pause()
        self.machine.check_counters(lambda: channels_of(explorer))
        self.machine.check_script()
        return explorer.work > before

    def why_open(self) -> str:
        """For a game whose states have not run out."""
        machine = self.machine
        states = machine.explorer.states
        if machine.explorer.is_closed:
            cause = "every value of a counter is a state of its own here"
        else:
            if (key := ("why", len(states))) not in self.cache:
                notes = self._lesson_notes
                self.cache[key] = growth.explained(states, self.world, machine.program, notes)
            cause = f"after {len(states):,} states there are still more, and {self.cache[key]}"
            cause += f"; nothing is proved far out, as {self.far_reason}" * bool(self.far_reason)
        return f"{cause}; {self.pace.shortage()}" if self.pace.is_short else cause


def world_of(call: Call, line: Line, settings: Sequence[Setting] = ()) -> World:
    """Take the world of a call as it is now."""
    world = World(call, line, settings)
    foresight.lighten(world)
    return world


def require_outside_a_game() -> None:
    if playing.trail:
        raise InputError("a game cannot solve another game; call its function instead")

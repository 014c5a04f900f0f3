"""`Model`: a function with its arguments and its world, explored under a budget."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from exactdelina.base import budget, memory
from exactdelina.base.errors import InputError, OutOfTimeError
from exactdelina.base.watchdog import watched
from exactdelina.chains.exploring import Explorer
from exactdelina.game.draws import patches
from exactdelina.game.draws.trail import Lesson, Refusal, Trail, following, playing
from exactdelina.game.places import Line, current_line
from exactdelina.game.running import growth
from exactdelina.game.running.callees import Call
from exactdelina.game.running.machine import Machine, channels_of
from exactdelina.game.states.world import World

_Answer = TypeVar("_Answer")
# Exploring stops at these shares of the limits, less the time to solve the chain.
_TIME_SHARE, _MEMORY_SHARE = 0.9, 0.6
# The time kept back for each unit of work is first this many times that of exploring it, where
# the chain has cycles. Then it follows the last pause in exploring: a whole solve if that left a
# guide, and else a part of one.
_FIRST_SOLVES, _WHOLE_SOLVES, _PART_SOLVES = 12, 3, 10
_BYTES_TO_SOLVE = 700  # for each unit of work, in a chain with cycles
_LEAST_WORK = 5000
_OVERRUN = 1.25
_MEMORY_EVERY = 0.02  # seconds
_YOUNG_OBJECTS = 100_000  # states hold no cycles, so collecting often finds nothing
# Draws are intercepted, and globals changed, for the whole process.
LOCK = threading.RLock()


class Aim(NamedTuple):
    """The player wants the mean of the result, seen through `view`, high (1) or low (−1)."""

    sign: int
    view: tuple[Any, ...]


class Model:
    def __init__(
        self,
        call: Call,
        line: Line,
        notes: Sequence[str] = (),
        world: World | None = None,
        aim: Aim | None = None,
    ) -> None:
        self.call, self.line, self.notes, self.aim = call, line, notes, aim
        with LOCK:
            _require_outside_a_game()
            self.world = world or World(call, line)
        self.trail = Trail()
        self.trail.may_choose = aim is not None
        self.cache: dict[Hashable, Any] = {}  # what was worked out from the machine
        self._machine: Machine | None = None
        self._lessons: set[Hashable] = set()
        self._lesson_notes: list[str] = []
        self.far_reason = ""  # why no rule is proved for the states far out
        self._is_asking = False
        self._limits = self._spent_limits = (0.0, 0)
        self._start = self._next_look = self._grown_at = self._solving = 0.0
        self._work_before = 0
        self._growing: Explorer | None = None
        self._base_memory: int | None = None
        self._short_of = ""
        self._report: Callable[[float], None] = lambda share: None

    @property
    def machine(self) -> Machine:
        assert self._is_asking
        if self._machine is None:
            self._machine = Machine(
                self.world, self.call, self.trail, self._lessons, self.must_stop
            )
        return self._machine

    def restart(self, call: Call) -> None:
        """Become the model of a call that differs only in immutable arguments."""
        self.call, self._growing, self._spent_limits = call, None, (0.0, 0)
        self.cache.clear()
        if self._machine:
            self.ask(lambda: self.machine.start(call))

    def ask(self, work: Callable[[], _Answer]) -> _Answer:
        """Do work that needs the machine. It may be started over, so it must keep nothing half."""
        with LOCK:
            if self._is_asking:
                return work()
            _require_outside_a_game()
            self._is_asking = True
            try:
                return self._within_budget(work)
            finally:
                self._is_asking = False

    @budget.one_request
    def _within_budget(self, work: Callable[[], _Answer]) -> _Answer:
        seconds, thread = budget.seconds_left(), threading.get_ident()
        megabytes = int(min(budget.current().megabytes, memory.room() / memory.MEGABYTE))
        self._limits, self._seconds = (budget.step_seconds(), budget.current().megabytes), seconds
        self._bytes, self._start = megabytes * memory.MEGABYTE, time.monotonic()
        self._base_memory = self._base_memory or memory.resident()
        self._is_short = all(a <= b for a, b in zip(self._limits, self._spent_limits, strict=True))
        lines: list[Line | None] = []

        def is_over() -> bool:
            self._check(_OVERRUN, 1)
            if self._is_over:
                lines.append(current_line(self.trail.outermost, sys._current_frames()[thread]))
            return self._is_over

        def refusal() -> BaseException:
            if self.trail.signal and isinstance(self.trail.signal, Refusal):
                return self._refused(self.trail.signal)
            where = f"; it was at {lines[0]}, where a loop may never end" if lines[0] else ""
            return OutOfTimeError(f"{self.shortage()}{where}")

        self._is_over = False
        with self._inside():
            try:
                return watched(lambda: self._until_done(work), is_over, refusal)
            except BaseException as error:
                # An interruption may have left anything half made.
                if not isinstance(error, InputError | ArithmeticError) or self._is_over:
                    self._forget()
                raise

    @contextmanager
    def _inside(self) -> Iterator[None]:
        thresholds, drew = gc.get_threshold(), [False]
        with (
            budget.task("Solving") as self._report,
            patches.keeping_real_state(lambda: drew[0]),
            patches.muted(),
            self.world.entered(),
            patches.intercepted(self.world.reach.has_library),
        ):
            gc.set_threshold(_YOUNG_OBJECTS, *thresholds[1:])
            self._drew = drew
            try:
                yield
            finally:
                gc.set_threshold(*thresholds)

    def _until_done(self, work: Callable[[], _Answer]) -> _Answer:
        self.trail.outermost = sys._getframe()
        while True:
            try:
                return work()
            except Lesson as lesson:
                self._lessons.add(lesson.learned)
                self._lesson_notes += [lesson.note] * bool(lesson.note)
                self._forget()
                self.world.reset()
            except Refusal as refusal:
                self._drew[0] = bool(self._machine and self._machine.helpers.drew_really)
                self._forget()
                raise self._refused(refusal) from None

    def _refused(self, refusal: Refusal) -> InputError:
        return InputError(f"{refusal.line or self.line}: {refusal.reason}")

    def _forget(self) -> None:
        self._machine, self._growing, self._spent_limits = None, None, (0.0, 0)
        self.cache.clear()

    def _check(self, time_share: float, memory_share: float) -> bool:
        used = memory.resident() - (self._base_memory or 0)
        if time.monotonic() - self._start > time_share * self._seconds:
            self._short_of = "time"
        elif used > memory_share * self._bytes:
            self._short_of = "memory"
        else:
            return False
        self._is_over |= memory_share == 1
        return True

    def must_stop(self) -> bool:
        """Whether exploring has used its share of the budget, now or in an earlier question."""
        if not self._is_short and (now := time.monotonic()) > self._next_look:
            self._next_look = now + _MEMORY_EVERY
            self._report(min((now - self._start) / (self._seconds or 1), 1))
            seconds, size = self._kept_for_solving(now)
            shares = _TIME_SHARE - seconds / (self._seconds or 1), 1 - size / (self._bytes or 1)
            if self._check(shares[0], min(shares[1], _MEMORY_SHARE)):
                self._is_short, self._spent_limits = True, self._limits
        return self._is_short

    def _kept_for_solving(self, now: float) -> tuple[float, float]:
        """Seconds and bytes."""
        if not (explorer := self._growing):
            return 0, 0
        done = explorer.work + explorer.rule.burden - self._work_before
        first = 1 + _FIRST_SOLVES * explorer.cyclic_share
        rate = self._solving or first * (now - self._grown_at) / max(done, _LEAST_WORK)
        return rate * explorer.work, _BYTES_TO_SOLVE * explorer.work * explorer.cyclic_share

    def grow(self, explorer: Explorer, work: float, *guide: Any) -> bool:
        """False if the budget allowed nothing. `guide` is for `Explorer.grow_likeliest`."""
        before = explorer.work
        if explorer is self._growing and self._grown_at > self._start:
            last = (time.monotonic() - self._grown_at) / (before or 1)
            self._solving = last * (_WHOLE_SOLVES if guide else _PART_SOLVES)
        else:
            self._growing, self._solving = explorer, 0.0
            self._grown_at, self._work_before = time.monotonic(), before + explorer.rule.burden
        with following(self.trail):
            if self._is_short and not before:  # so that a new question has some bounds
                explorer.grow(_LEAST_WORK, lambda: False)
            (explorer.grow_likeliest if guide else explorer.grow)(work, self.must_stop, *guide)
        self._grown_at = time.monotonic()
        self.machine.check_counters(lambda: channels_of(explorer))
        return explorer.work > before

    def skip_pause(self) -> None:
        """The time since exploring stopped was not spent on solving, so it predicts nothing."""
        self._grown_at = time.monotonic()

    def shortage(self) -> str:
        seconds, megabytes = self._limits
        if self._short_of == "memory":
            limit = f"{min(megabytes, self._bytes // memory.MEGABYTE):,} MB"
            return f"the game does not fit in {limit}, which budget(megabytes=N) raises"
        return (
            f"the game does not fit in {budget.duration(seconds)}, which budget(seconds=N) raises"
        )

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
        return f"{cause}; {self.shortage()}" if self._is_short else cause


def _require_outside_a_game() -> None:
    if playing.trail:
        raise InputError("a game cannot solve another game; call its function instead")

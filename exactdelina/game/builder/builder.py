"""`Builder`: a function with its arguments and its world, explored under a budget."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, NoReturn, TypeVar

from exactdelina.base import backstop, budget
from exactdelina.base.errors import InputError, LimitError, OutOfTimeError, UndecidedError
from exactdelina.base.watchdog import watched
from exactdelina.chains.exploring import Explorer
from exactdelina.game.builder import growth
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.pacing import LEAST_WORK, Pace
from exactdelina.game.builder.space import StateSpace
from exactdelina.game.reductions import static_analysis
from exactdelina.game.runtime import guard
from exactdelina.game.runtime.assumptions import Assumptions, Premise
from exactdelina.game.runtime.context import (
    Deoptimisation,
    ExecutionContext,
    Refusal,
    following,
    playing,
)
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.heap.settings import Setting
from exactdelina.game.runtime.origins import Line, current_line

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


_Try = tuple[_Answer | _Raised, Explorer | None]


class _OverrunError(Exception):
    pass


# It checks a model's first chain, given the seconds that were spent on that.
SelfCheck = Callable[["Builder", Explorer, float], None]


class Builder:
    def __init__(
        self,
        call: Call,
        line: Line,
        heap: Heap | None = None,
        aim: Aim | None = None,
        self_check: SelfCheck | None = None,
    ) -> None:
        self.call, self.line, self.aim = call, line, aim
        self.self_check = self._self_check = self_check  # the second is None once it has passed
        with LOCK:
            require_outside_a_game()
            self.heap = heap or heap_of(call, line)
        self.context = ExecutionContext()
        self.context.may_choose = aim is not None
        self.cache: dict[Hashable, Any] = {}  # what was worked out from the machine
        self._space: StateSpace | None = None
        self._assumptions = Assumptions()
        self.far_reason = ""  # why no rule is proved for the states far out
        self._is_asking = False
        self._is_whole = False  # every state has been found and checked
        self.pace = Pace()
        self._stuck_at: Line | None = None  # the user's line at which a try was interrupted

    @property
    def space(self) -> StateSpace:
        assert self._is_asking
        if self._space is None:
            self._space = StateSpace(
                self.heap, self.call, self.context, self._assumptions, self.pace.must_stop
            )
        return self._space

    def all_notes(self) -> list[str]:
        """Give the first few notes on the floats and notation that it has met so far."""
        return sorted(self.context.notes)[:_MOST_NOTES]

    def restart(self, call: Call) -> None:
        """Become the model of a call that differs only in immutable arguments."""
        self.call, self._self_check = call, self.self_check
        self._is_whole = False
        self.pace.renew()
        self.cache.clear()
        if self._space:
            self.ask(lambda: self.space.start(call))

    def start_all(self, calls: Sequence[Call], varied: Collection[str]) -> None:
        """Become the model of several calls, which differ only in those plain keywords."""
        self._is_whole = False
        self.cache.clear()
        self.space.start_all(calls, varied)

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
        start = time.thread_time()
        if self.pace.begin_question():
            self._forget_unfinished()  # a helper, or a search, may have been cut short
        limits = backstop.held_to(budget.step_seconds(), megabytes=budget.current().megabytes)
        with limits, self._inside():
            outcome, explorer = self._best_try(work)
            is_answer = not isinstance(outcome, _Raised) or type(outcome.error) is UndecidedError
            if self._self_check and explorer and is_answer:
                self._self_check(self, explorer, time.thread_time() - start)
                self._self_check = None
        if isinstance(outcome, _Raised):
            raise outcome.error
        return outcome

    def _best_try(self, work: Callable[[], _Answer]) -> "_Try[_Answer]":
        """Give the last try that finished, in the order that `Pace` describes."""
        pace, self._stuck_at = self.pace, None
        if best := self._tried(work):
            return (pace.begin_insisting() and self._tried(work)) or best
        request = budget.current()
        with budget.serving(budget.Request(request.chosen, request.megabytes)):
            if self._is_whole:  # then only the chains that are built on it need be cut
                best = self._on_parts(work)
                pace.renew()
                self.cache.clear()
            if not best:
                self._forget()
                best = self._on_parts(work)
        if not best:
            where = f"; it was at {self._stuck_at}, where a loop may never end"
            raise OutOfTimeError(pace.shortage() + where * bool(self._stuck_at))
        return best

    def _on_parts(self, work: Callable[[], _Answer]) -> "_Try[_Answer] | None":
        """Give the try on the largest part that finished, to which later questions are held."""
        pace, best = self.pace, None
        pace.begin_parts()
        strides = pace.most_strides
        while found := self._tried(work):
            best, strides = found, pace.most_strides
            if not pace.next_part():
                break
            self._forget_unfinished()
        pace.most_strides = strides
        return best

    def _tried(self, work: Callable[[], _Answer]) -> "_Try[_Answer] | None":
        """Give the outcome with the chain that it came from, or None if it was interrupted."""
        thread = threading.get_ident()

        def is_over() -> bool:
            if self.pace.has_overrun():
                line = current_line(self.context.outermost, sys._current_frames()[thread])
                files = (x.__code__.co_filename for x in self.heap.reach.functions)
                self._stuck_at = line if line and line.file in files else self._stuck_at
            return self.pace.is_over

        try:
            outcome = watched(lambda: self._until_done(work), is_over, _OverrunError)
        except _OverrunError:
            self._forget_unfinished()  # an interruption may have left anything half made
            self.heap.reset()
        except BaseException as error:
            if not isinstance(error, InputError | ArithmeticError):
                self._forget()
            raise
        else:
            return outcome, self._space.explorer if self._space else None
        if isinstance(self.context.signal, Refusal):
            raise self._refused(self.context.signal)
        return None

    @contextmanager
    def _inside(self) -> Iterator[None]:
        thresholds, self.context.drew_really = gc.get_threshold(), False
        with (
            budget.task("Solving") as self.pace.task,
            patches.keeping_real_state(lambda: self.context.drew_really),
            patches.muted(),
            self.heap.entered(),
            patches.intercepted(self.heap.reach.has_library, self.heap.reach.used_names),
            guard.guarded(guard.Policy(self._refuse_effect)),
        ):
            gc.set_threshold(_YOUNG_OBJECTS, *thresholds[1:])
            try:
                yield
            finally:
                gc.set_threshold(*thresholds)

    def _until_done(self, work: Callable[[], _Answer]) -> "_Answer | _Raised":
        self.context.outermost = sys._getframe()
        while True:
            try:
                return self._with_no_real_draws(work)
            except Deoptimisation as failure:
                self._assumptions.drop(failure.assumption, failure.note)
                self._forget()
                self.heap.reset()
            except Refusal as refusal:
                self._forget()
                raise self._refused(refusal) from None

    def _with_no_real_draws(self, work: Callable[[], _Answer]) -> "_Answer | _Raised":
        """If the real generators move, each run is watched to see whether it or a thread drew."""
        before = patches.real_state()
        try:
            return self._checked(work)
        finally:
            is_watched = self.heap.reach.has_library or not self._assumptions.holds(
                Premise.ALL_DRAWS_ARE_SEEN
            )
            if not is_watched and patches.has_moved(before) and not self.pace.is_over:
                raise Deoptimisation(Premise.ALL_DRAWS_ARE_SEEN)

    def _checked(self, work: Callable[[], _Answer]) -> "_Answer | _Raised":
        """Bounds are an answer too, and so is a limit that was met."""
        outcome: _Answer | _Raised
        try:
            outcome = work()
        except (UndecidedError, LimitError) as error:
            outcome = _Raised(error)
        if self._space:
            self._space.check_script()
        return outcome

    def _refuse_effect(self, act: str) -> NoReturn:
        reason = f"this {act}, which a game cannot do; do that outside the function"
        self.context.stop(Refusal(reason, current_line(self.context.outermost)))

    def _refused(self, refusal: Refusal) -> InputError:
        return InputError(f"{refusal.line or self.line}: {refusal.reason}")

    def _forget(self) -> None:
        self._is_whole = False
        self._forget_unfinished()

    def _forget_unfinished(self) -> None:
        if self._space and self._is_whole:
            self._space.explorer.forget_solver()
        else:
            self._space = None
        self.pace.forget()
        self.cache.clear()

    def grow(self, explorer: Explorer, work: float, *guide: Any) -> bool:
        """False if the budget allowed nothing. `guide` is for `Explorer.grow_likeliest`."""
        before, pace = explorer.work, self.pace
        with following(self.context):
            if pace.is_short and not before:  # so that a new question has some bounds
                explorer.grow(LEAST_WORK, lambda: False)
            (explorer.grow_likeliest if guide else explorer.grow)(work, pace.must_stop, *guide)
        self.space.check_rewards(explorer.structures)
        self.space.check_script()
        self._is_whole |= explorer is self.space.explorer and explorer.is_closed
        return explorer.work > before

    def why_open(self) -> str:
        """For a game whose states have not run out."""
        space = self.space
        states = space.explorer.states
        if space.explorer.is_closed:
            cause = "every value of a counter is a state of its own here"
        else:
            if (key := ("why", len(states))) not in self.cache:
                notes = self._assumptions.reasons
                self.cache[key] = growth.explained(states, space.workspace, notes)
            cause = f"after {len(states):,} states there are still more, and {self.cache[key]}"
            cause += f"; nothing is proved far out, as {self.far_reason}" * bool(self.far_reason)
        return f"{cause}; {self.pace.shortage()}" if self.pace.is_short else cause


def heap_of(call: Call, line: Line, settings: Sequence[Setting] = ()) -> Heap:
    """Take the world of a call as it is now."""
    heap = Heap(call, line, settings)
    static_analysis.analyse(heap)
    return heap


def require_outside_a_game() -> None:
    if playing.context:
        raise InputError("a game cannot solve another game; call its function instead")

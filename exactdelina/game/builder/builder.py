"""`Builder`: a function with its arguments and its heap, whose model is built as it is asked for.

Only `Builder.ask` lets the user's code run. It starts its work over if an assumption fails, or if
time runs out and a part of the game must do.
"""

import sys
import threading
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, NamedTuple, TypeVar

from exactdelina.base import backstop, budget
from exactdelina.base.errors import (
    ContinuousError,
    GameKeptError,
    InputError,
    LimitError,
    OutOfTimeError,
    UndecidedError,
)
from exactdelina.base.spelling import how_to_simulate
from exactdelina.base.watchdog import watched
from exactdelina.chains.exploring import Explorer
from exactdelina.game.builder import growth
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.pacing import LEAST_WORK, Pace
from exactdelina.game.builder.space import StateSpace
from exactdelina.game.reductions import constants, unordered_sets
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
from exactdelina.game.runtime.interception import LOCK, intercepting, require_outside_a_game
from exactdelina.game.runtime.origins import Line, current_line

_Answer = TypeVar("_Answer")
_MOST_NOTES = 3


class Aim(NamedTuple):
    """The player wants the mean of the result, seen through `view`, high (1) or low (−1)."""

    sign: int
    view: tuple[Any, ...]


class _Try(NamedTuple):
    """A try has given an answer or met a limit, on the chain that had been explored."""

    answer: Any
    error: Exception | None
    explorer: Explorer | None


class _HasSymbols(Refusal):
    error = GameKeptError

    def __init__(self, names: str) -> None:
        super().__init__(
            f"this game has symbols ({names}); ask `formula` about it, or give numbers"
        )


class _OverrunError(Exception):
    pass


# It checks a builder's first chain, given the seconds that were spent on that.
SelfCheck = Callable[["Builder", Explorer, float], None]


class Builder:
    """A builder owns a game's model, and is the only one to start it over.

    `build` counts the times that all which was worked out from the model has been dropped.
    """

    def __init__(
        self,
        call: Call,
        line: Line,
        heap: Heap | None = None,
        aim: Aim | None = None,
        self_check: SelfCheck | None = None,
        is_long_run: bool = False,
        is_parametric: bool = False,
    ) -> None:
        """If it `is_long_run`, the call has the form that `long_run.py` describes.

        A game with symbols is only run if it `is_parametric`.
        """
        self.call, self.line, self.aim, self.is_long_run = call, line, aim, is_long_run
        self.self_check = self._due_check = self_check
        with LOCK:
            require_outside_a_game()
            self.heap = heap or heap_of(call, line)
        self.context, self.pace, self._assumptions = ExecutionContext(), Pace(), Assumptions()
        self.context.may_choose = aim is not None
        self.symbols, self._is_parametric = self.heap.reach.symbols, is_parametric
        self.setup_conditions = dict(self.symbols.conditions) if self.symbols else {}
        if self.symbols and is_parametric:
            self.context.is_parametric, self.context.weighed = True, self.symbols.weighed
        self.build, self._derived = 0, dict[Hashable, Any]()
        self._space: StateSpace | None = None
        self._is_asking = False
        self._explained: tuple[object, str] = None, ""
        self._stuck_at: Line | None = None  # the user's line at which a try was interrupted

    @property
    def space(self) -> StateSpace:
        """Give the model and its chain so far, to work that is being done by `ask`."""
        assert self._is_asking
        if self._space is None:
            long_run, must_stop = self.line if self.is_long_run else None, self.pace.must_stop
            self._space = StateSpace(
                self.heap, self.call, self.context, self._assumptions, must_stop, long_run
            )
        return self._space

    def derived(self, make: Callable[["Builder"], _Answer]) -> _Answer:
        """Give what a function makes of this builder, which is kept until the next build."""
        if make not in self._derived:
            self._derived[make] = make(self)
        return self._derived[make]  # type: ignore[no-any-return]

    def all_notes(self) -> list[str]:
        """Give the first few notes on the floats and notation that it has met so far."""
        return sorted(self.context.notes)[:_MOST_NOTES]

    def restart(self, call: Call) -> None:
        """Become the builder of a call that differs only in immutable arguments."""
        self.call, self._due_check = call, self.self_check
        self.pace.renew()
        self._next_build()
        if self._space:
            self._space.is_whole = False
            self.ask(lambda: self.space.start(call))

    def start_all(self, calls: Sequence[Call], varied: Collection[str]) -> None:
        """Become the builder of several calls, which differ only in those plain keywords."""
        self._next_build()
        self.space.start_all(calls, varied)

    def ask(self, work: Callable[[], _Answer]) -> _Answer:
        """Do work that needs the model.

        It may be started over, so it must leave nothing half done.
        """
        with LOCK:
            if self._is_asking:
                return work()
            require_outside_a_game()
            if self.symbols and not self._is_parametric:
                raise self.refused(_HasSymbols(", ".join(self.symbols.names)))
            self._is_asking = True
            try:
                return self._within_budget(work)  # type: ignore[no-any-return]
            finally:
                self._is_asking = False

    def outside_the_model(self, work: Callable[[], _Answer]) -> _Answer:
        """Do work that plays the function for real, and keeps its own time."""
        with LOCK, intercepting(self.heap, self.context):
            return work()

    @budget.one_request
    def _within_budget(self, work: Callable[[], Any]) -> Any:
        start = budget.thread_time()
        if self.pace.begin_question():
            self._drop_unfinished()  # a summary, or a search, may have been cut short
        with (
            backstop.held_to(budget.step_seconds(), megabytes=budget.current().megabytes),
            budget.task("Solving") as self.pace.task,
            intercepting(self.heap, self.context),
        ):
            answer, error, explorer = self._best_try(work)
            if self._due_check and explorer and (not error or type(error) is UndecidedError):
                self._due_check(self, explorer, budget.thread_time() - start)
                self._due_check = None
        if error:
            raise error
        return answer

    def _best_try(self, work: Callable[[], Any]) -> _Try:
        """Give the last try that finished, in the order that `Pace` describes."""
        pace, self._stuck_at = self.pace, None
        if best := self._tried(work):
            return (pace.begin_insisting() and self._tried(work)) or best
        request = budget.current()
        with budget.serving(budget.Request(request.chosen, request.megabytes)):
            if self._space:  # it is whole, so only the chains that are built on it need be cut
                best = pace.on_parts(lambda: self._tried(work), self._drop_unfinished)
                pace.renew()
                self._next_build()
            if not best:
                self._drop()
                best = pace.on_parts(lambda: self._tried(work), self._drop_unfinished)
        if not best:
            where = f"; it was at {self._stuck_at}, where a loop may never end"
            alive = growth.of_uniforms(self.context)
            where = f"; {alive}" if alive else where * bool(self._stuck_at)
            raise OutOfTimeError(pace.shortage() + where)
        return best

    def _tried(self, work: Callable[[], Any]) -> _Try | None:
        """Do the work once, and give None if it had to be interrupted."""
        thread = threading.get_ident()

        def is_over() -> bool:
            if self.pace.has_overrun() and self.pace.is_stuck:
                line = current_line(self.context.outermost, sys._current_frames()[thread])
                files = (x.__code__.co_filename for x in self.heap.reach.functions)
                self._stuck_at = line if line and line.file in files else self._stuck_at
            return self.pace.is_over

        try:
            return watched(lambda: self._until_assumptions_hold(work), is_over, _OverrunError)
        except _OverrunError:
            playing.context = None  # it may have come between a block and its undoing
            self.pace.note_size(self._space.explorer.size if self._space else 0)
            self._drop_unfinished()  # an interruption may have left anything half made
            self.heap.reset()
        except BaseException as error:
            if not isinstance(error, InputError | ArithmeticError):
                self._drop()
            raise
        if isinstance(self.context.signal, Refusal):
            raise self.refused(self.context.signal)
        return None

    def _until_assumptions_hold(self, work: Callable[[], Any]) -> _Try:
        self.context.outermost = sys._getframe()
        while True:
            try:
                return self._with_no_real_draws(work)
            except Deoptimisation as failure:
                self._assumptions.drop(failure.assumption, failure.note)
                self._drop()
                self.heap.reset()
            except Refusal as refusal:
                self._drop()
                raise self.refused(refusal) from None

    def _with_no_real_draws(self, work: Callable[[], Any]) -> _Try:
        """Do the work, and require that no real generator moves.

        If the real generators move, each run is watched to see whether it or a thread drew.
        """
        before, premise = patches.real_state(), Premise.ALL_DRAWS_ARE_SEEN
        try:
            return self._checked(work)
        finally:
            is_watched = self.heap.reach.has_library or not self._assumptions.holds(premise)
            if not is_watched and patches.has_moved(before) and not self.pace.is_over:
                raise Deoptimisation(premise)

    def _checked(self, work: Callable[[], Any]) -> _Try:
        """Do the work, and then the self-check.

        Bounds are an answer too, so the game is checked whether or not the work meets a limit.
        """
        answer, limit = None, None
        try:
            answer = work()
        except (UndecidedError, LimitError) as error:
            limit = error
        if self._space:
            self._space.check_script()
        return _Try(answer, limit, self._space.explorer if self._space else None)

    def refused(self, refusal: Refusal, view: tuple[Any, ...] = ()) -> InputError:
        text = f"{refusal.line or self.line}: {refusal.reason}"
        text += f"; {how_to_simulate()}" * (refusal.error is ContinuousError)
        if isinstance(error := refusal.error(text), GameKeptError):
            error._subject = self, view
        return error

    def _next_build(self) -> None:
        self.build += 1
        self._derived.clear()

    def _drop(self) -> None:
        self._space = None
        self._drop_unfinished()

    def _drop_unfinished(self) -> None:
        if self._space and self._space.is_whole:
            self._space.explorer.forget_solver()
        else:
            self._space = None
        self.pace.forget()
        self._next_build()

    def grow(self, explorer: Explorer, work: float, *guide: Any) -> bool:
        """Explore a chain further, and tell whether the budget allowed any of that.

        `guide` is for `Explorer.grow_likeliest`.
        """
        before, pace = explorer.work, self.pace
        with following(self.context):
            if pace.is_short and not before:  # so that a new question has some bounds
                explorer.grow(LEAST_WORK, lambda: False)
            (explorer.grow_likeliest if guide else explorer.grow)(work, pace.must_stop, *guide)
        self.space.check_after_growing(explorer)
        return explorer.work > before

    def why_open(self) -> str:
        """Say why the states have not run out, and what to do about it."""
        space, shortage = self.space, self.pace.shortage() * self.pace.is_short
        if space.explorer.is_closed:
            return "; ".join(
                filter(None, ["every value of a counter is a state of its own here", shortage])
            )
        size = max(space.explorer.size, self.pace.most_states)
        if self._explained[0] != (key := (self.build, space.explorer.work, size, shortage)):
            self._explained = (
                key,
                growth.explained(space, size, self._assumptions.reasons, shortage),
            )
        return self._explained[1]


def heap_of(call: Call, line: Line, settings: Sequence[Setting] = ()) -> Heap:
    """Take the heap of a call as it is now."""
    heap = Heap(call, line, settings)
    unordered_sets.analyse(heap)
    constants.analyse(heap, constants.usages_of(heap.reach))
    return heap

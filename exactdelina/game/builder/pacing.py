"""`Pace`: how a question to a game spends its budget, so that more time never gives less.

A question is first tried whole, and is interrupted when its time is up. It is then tried afresh on
ever larger parts of the game, for a share of that time again, and gets the bounds from the last
that finished. The parts are fixed amounts of work, and no try is steered by the clock. So every
limit makes the same tries in the same order, and a higher one only gets further along them.
"""

import gc
from collections.abc import Callable
from math import inf
from typing import NamedTuple, TypeVar

from exactdelina.base import budget, memory
from exactdelina.base.spelling import Option

_Found = TypeVar("_Found")
LEAST_WORK = 5000
_FIRST_STRIDES = 8  # the smallest part, in the strides by which exploring goes
_FOR_PARTS = 0.25  # of the limit
_FOR_INSISTING = 0.7  # of the time that is left, so that later questions have some
_MEMORY_SHARE = 0.6  # exploring stops there, to leave room for solving
_LOOK_EVERY, _QUICK = 32, 0.8  # strides; seconds
_ROOMY = 1000  # megabytes


class Limits(NamedTuple):
    seconds: float = 0
    megabytes: int = 0

    def are_within(self, other: "Limits") -> bool:
        return self.seconds <= other.seconds and self.megabytes <= other.megabytes


class Pace:
    """What a question has found not to fit is not tried again, until one has higher limits."""

    def __init__(self) -> None:
        self.is_short = False  # exploring has been stopped, and this chain may not grow
        self.is_over = False  # the try under way is being interrupted
        self.is_stuck = False  # and it has made no stride in the second half of its time
        self._last_stride = 0, 0.0  # their number, and when that was first seen
        self.task: budget.Task | None = None  # whose share the progress bar shows
        self.strides, self.most_strides = 0, inf
        self.most_states = 0  # in any try that ran out of time
        self._limits = self._short_limits = self._insisted_limits = Limits()
        self._is_insisting = self._would_insist = False
        self._base_memory: int | None = None
        self._used_memory, self._short_of = 0, ""

    def begin_question(self) -> bool:
        """Start the clock, and tell whether the limits have risen past those that cut the chain."""
        chosen = budget.current().megabytes
        self._limits = Limits(budget.step_seconds(), chosen)
        self._bytes = min(chosen * memory.MEGABYTE, memory.room())
        self._clock, self._used_memory = budget.own_time(), 0
        self._is_insisting = self._would_insist = False
        was_cut = self.is_short or self.most_strides < inf
        self.allow(self._for_parts if was_cut else 0)
        if self._limits.are_within(self._short_limits):
            return False
        self.renew()
        return was_cut

    @property
    def _for_parts(self) -> float:
        return _FOR_PARTS * self._limits.seconds

    def allow(self, least: float) -> None:
        """Give the next try what is left of the budget, or `least` seconds if that is more."""
        self._start, self.is_over = self._clock(), False
        self._seconds = max(budget.seconds_left(), least)

    def forget(self) -> None:
        """Note that the states are gone."""
        self.strides, self.is_short = 0, False

    def note_size(self, states: int) -> None:
        self.most_states = max(self.most_states, states)

    def renew(self) -> None:
        """Let the next question be tried whole."""
        self.is_short, self.most_strides, self.most_states = False, inf, 0

    def has_overrun(self) -> bool:
        """Tell whether the try must be interrupted. Another thread asks this.

        It alone measures memory, and not for a quick game with room to spare, as that is slow.
        """
        spent = self._clock() - self._start
        if self._bytes < _ROOMY * memory.MEGABYTE or spent > _QUICK:
            size = memory.resident()
            self._base_memory = size if self._base_memory is None else self._base_memory
            self._used_memory = size - self._base_memory
        if self._last_stride[0] != self.strides or self._last_stride[1] > spent:
            self._last_stride = self.strides, spent
        if spent > self._seconds or self._used_memory > self._bytes:
            if self.most_strides == inf:
                self._short_of = "time" if spent > self._seconds else "memory"
            self.is_over, self.is_stuck = True, self._last_stride[1] < spent / 2
        return self.is_over

    def must_stop(self) -> bool:
        """Count a stride of exploring, and tell whether there may be no more."""
        if self.is_short:
            return True
        self.strides += 1
        if self.task and self.strides % _LOOK_EVERY == 0:
            self.task.share = min((self._clock() - self._start) / (self._seconds or 1), 1)
        if self.most_strides == inf and self._used_memory > _MEMORY_SHARE * self._bytes:
            self._short_of, self.is_short, self._short_limits = "memory", True, self._limits
        self.is_short |= self.strides > self.most_strides
        return self.is_short

    def may_insist(self) -> bool:
        """Tell whether to go on looking for the end of states that seem to have none."""
        is_chosen = budget.current().chosen is not None
        self._would_insist = is_chosen and not self._limits.are_within(self._insisted_limits)
        return self._is_insisting

    def begin_insisting(self) -> bool:
        """After an answer, tell whether a limit that the user gave leaves time to look further."""
        if not self._would_insist or self.is_short or self.most_strides < inf:
            return False
        self.allow(0)
        self._seconds *= _FOR_INSISTING
        self._is_insisting, self._insisted_limits = True, self._limits
        return True

    def on_parts(
        self, tried: Callable[[], _Found | None], drop: Callable[[], None]
    ) -> _Found | None:
        """Give the try on the largest part that finished, to which later questions are held."""
        self._begin_parts()
        best, strides = None, self.most_strides
        while found := tried():
            best, strides = found, self.most_strides
            if not self._next_part():
                break
            drop()
        self.most_strides = strides
        return best

    def _begin_parts(self) -> None:
        if self._short_of == "memory":
            gc.collect()
        self._start, self._seconds, self.is_over = self._clock(), self._for_parts, False
        self.most_strides, self._short_limits = _FIRST_STRIDES, self._limits
        self._part_start, self._used_memory = self._start, 0

    def _next_part(self) -> bool:
        """After an answer from a part, allow twice as much, if that may still finish in time."""
        now, start = self._clock(), self._part_start
        if not self.is_short or now + 2 * (now - start) > self._start + self._seconds:
            return False
        self.most_strides, self._part_start = 2 * self.most_strides, now
        return True

    def shortage(self) -> str:
        """Say which limit the game has met."""
        if self._short_of == "memory":
            return (
                f"its states, with room to solve them, do not fit in "
                f"{self._bytes // memory.MEGABYTE:,.0f} MB, which {Option.MEGABYTES} raises"
            )
        limit = budget.duration(self._limits.seconds)
        return f"the game does not fit in {limit}, which {Option.SECONDS} raises"

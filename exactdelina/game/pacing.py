"""`Pace`: when exploring must stop, so that what it found can still be solved within the budget.

The time to solve a chain can only be guessed at first, so a question is answered in stages. The
first stops early, on a cautious guess. If that leaves much of the budget, the next goes on with
the time that solving was seen to take, and the earlier answer is kept in case it overruns.
"""

from collections.abc import Callable
from math import inf

from exactdelina.base import budget, memory
from exactdelina.chains.exploring import Explorer

# Exploring stops at these shares of the limits, less the time to solve the chain.
_TIME_SHARE, _MEMORY_SHARE = 0.9, 0.6
# The time kept back for each unit of work is first this many times that of exploring it, where
# the chain has cycles. Then it follows the last pause in exploring: a whole solve if that left a
# guide, and else a part of one.
_FIRST_SOLVES, _WHOLE_SOLVES, _PART_SOLVES = 12, 3, 10
_BYTES_TO_SOLVE = 700  # for each unit of work, in a chain with cycles
_LATER_CAUTION = 0.3  # the share of those times that a later stage keeps back
_LATEST_STAGE, _LEAST_GAIN = 0.75, 1.05  # a share of the time, and the growth of the stage before
LEAST_WORK = 5000
# Work is interrupted this share of the limit late. Each try at a far smaller chain then gets the
# second share, so that all is over well within twice the limit.
_OVERRUN, _RETRY = 0.1, 0.25
_RETREAT, _MOST_RETREATS = 25, 2
_LOOK_EVERY, _QUICK = 0.02, 0.8  # seconds
_ROOMY = 1000  # megabytes


class Pace:
    """`is_short` lasts from question to question, until one comes with higher limits."""

    def __init__(self) -> None:
        self.is_short = self.is_over = False
        self.report: Callable[[float], None] = lambda share: None
        self._limits = self._spent_limits = self._capped_limits = (0.0, 0)
        self._start = self._next_look = self._grown_at = self._solving = self._least_solving = 0.0
        self._work_before = self._stage = self._retreats = self._most_work = self._safe_work = 0
        self._cap: float = inf  # on the work, after a solve has overrun
        self._growing: Explorer | None = None
        self._base_memory: int | None = None
        self._used_memory = 0
        self._short_of, self._has_more = "", False

    def begin_question(self) -> None:
        chosen = budget.current().megabytes
        megabytes = int(min(chosen, memory.room() / memory.MEGABYTE))
        self._limits, self._seconds = (budget.step_seconds(), chosen), budget.seconds_left()
        self.clock, self._latest = budget.clock(), self._seconds + _OVERRUN * self._limits[0]
        self._bytes, self._start = megabytes * memory.MEGABYTE, self.clock()
        self.is_short = self._is_within(self._spent_limits)
        self._cap = self._cap if self._is_within(self._capped_limits) else inf
        self.is_over = self._has_more = False
        self._was_short, self._stage, self._retreats = self.is_short, 0, 0
        self._next_look = self._least_solving = self._used_memory = 0
        self._grown_at = min(self._grown_at, self._start)

    def _is_within(self, limits: tuple[float, int]) -> bool:
        return all(a <= b for a, b in zip(self._limits, limits, strict=True))

    def forget(self) -> None:
        """The states are gone, and so is what they used."""
        self._growing, self._spent_limits, self.is_short = None, (0.0, 0), False

    def has_overrun(self) -> bool:
        """Tell whether even solving must be interrupted. Another thread asks this.

        It alone measures memory, and not for a quick game with room to spare, as that is slow.
        """
        if self._bytes < _ROOMY * memory.MEGABYTE or self.clock() - self._start > _QUICK:
            size = memory.resident()
            self._base_memory = size if self._base_memory is None else self._base_memory
            self._used_memory = size - self._base_memory
        self.is_over |= self._passes(self._latest, self._bytes)
        return self.is_over

    def _passes(self, seconds: float, size: float) -> bool:
        if self.clock() - self._start > seconds:
            self._short_of = "time"
        elif self._used_memory > size:
            self._short_of = "memory"
        else:
            return False
        return True

    def must_stop(self) -> bool:
        """Tell whether exploring has used its share of the budget, in this question or before."""
        if self.is_short:
            return True
        self._most_work = max(self._most_work, work := self._work())
        is_late = work > self._cap
        if not is_late and not self._retreats and (now := self.clock()) > self._next_look:
            self._next_look = now + _LOOK_EVERY
            self.report(min((now - self._start) / (self._seconds or 1), 1))
            seconds, size = self._kept_for_solving(now)
            size = max(size, (1 - _MEMORY_SHARE) * self._bytes)
            is_late = self._passes(_TIME_SHARE * self._seconds - seconds, self._bytes - size)
        if is_late:
            self.is_short, self._spent_limits = True, self._limits
        return self.is_short

    def _work(self) -> int:
        return self._growing.work + self._growing.rule.burden if self._growing else 0

    def _kept_for_solving(self, now: float) -> tuple[float, float]:
        """Give the seconds and the bytes."""
        if not (explorer := self._growing):
            return 0, 0
        first = 1 + _FIRST_SOLVES * explorer.cyclic_share
        done = max(self._work() - self._work_before, LEAST_WORK)
        rate = self._solving or first * (now - self._grown_at) / done
        if self._stage:
            return max(_LATER_CAUTION * rate, self._least_solving) * explorer.work, 0
        return rate * explorer.work, _BYTES_TO_SOLVE * explorer.work * explorer.cyclic_share

    def end_pause(self, explorer: Explorer, is_guided: bool) -> None:
        """Exploring starts, or goes on."""
        if explorer is self._growing and self._grown_at > self._start:
            last = (self.clock() - self._grown_at) / (explorer.work or 1)
            self._solving = last * (_WHOLE_SOLVES if is_guided else _PART_SOLVES)
        else:
            self._growing, self._solving, self._grown_at = explorer, 0.0, self.clock()
            self._work_before = self._work()

    def begin_pause(self) -> None:
        """The time from now until exploring goes on counts as that of solving."""
        self._grown_at = self.clock()

    def may_insist(self) -> bool:
        """Tell whether to look for the end of states that seem endless, as a later stage may."""
        self._has_more = budget.current().chosen is not None and not self._stage
        return budget.current().chosen is not None and bool(self._stage)

    def next_stage(self) -> bool:
        """After an answer, tell whether more exploring is wanted and can be afforded."""
        now, explorer, work = self.clock(), self._growing, self._work()
        is_wanted = (self.is_short or self._has_more) and not self._was_short and self._cap == inf
        has_grown = not self._stage or work > _LEAST_GAIN * self._safe_work
        if not (explorer and is_wanted and has_grown):
            return False
        if self._passes(_LATEST_STAGE * self._seconds, _LATEST_STAGE * _MEMORY_SHARE * self._bytes):
            return False
        self._solving = self._least_solving = (now - self._grown_at) / (explorer.work or 1) or 1e-12
        self._stage, self._safe_work, self._grown_at, self._next_look = (
            self._stage + 1,
            work,
            now,
            0,
        )
        self.is_short, self._has_more, self._spent_limits = False, False, (0.0, 0)
        return True

    def retreat(self) -> bool:
        """After an overrun, cap the work, and tell whether there is time to try that afresh."""
        lower = min(self._cap, self._most_work) / _RETREAT
        is_known = 0 < self._safe_work < self._cap and self._safe_work < self._most_work
        self._cap, self._capped_limits = self._safe_work if is_known else lower, self._limits
        if self._short_of != "time" or self._retreats == _MOST_RETREATS or self._cap < 100:
            return False
        self._retreats, self.is_over = self._retreats + 1, False
        self._latest = self.clock() - self._start + _RETRY * self._limits[0]
        return True

    def shortage(self) -> str:
        seconds, megabytes = self._limits
        if self._short_of == "memory":
            limit = f"{min(megabytes, self._bytes // memory.MEGABYTE):,} MB"
            return (
                f"its states, with room to solve them, do not fit in {limit}, which "
                "budget(megabytes=N) raises"
            )
        return (
            f"the game does not fit in {budget.duration(seconds)}, which budget(seconds=N) raises"
        )

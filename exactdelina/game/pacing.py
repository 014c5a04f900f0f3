"""`Pace`: when exploring must stop, so that what it found can still be solved within the budget."""

import time
from collections.abc import Callable

from exactdelina.base import budget, memory
from exactdelina.chains.exploring import Explorer

# Exploring stops at these shares of the limits, less the time to solve the chain.
_TIME_SHARE, _MEMORY_SHARE = 0.9, 0.6
# The time kept back for each unit of work is first this many times that of exploring it, where
# the chain has cycles. Then it follows the last pause in exploring: a whole solve if that left a
# guide, and else a part of one.
_FIRST_SOLVES, _WHOLE_SOLVES, _PART_SOLVES = 12, 3, 10
_BYTES_TO_SOLVE = 700  # for each unit of work, in a chain with cycles
LEAST_WORK = 5000
_OVERRUN = 1.25
_MEMORY_EVERY = 0.02  # seconds


class Pace:
    """`is_short` lasts from question to question, until one comes with higher limits."""

    def __init__(self) -> None:
        self.is_short = self.is_over = False
        self.report: Callable[[float], None] = lambda share: None
        self._limits = self._spent_limits = (0.0, 0)
        self._start = self._next_look = self._grown_at = self._solving = 0.0
        self._work_before = 0
        self._growing: Explorer | None = None
        self._base_memory: int | None = None
        self._short_of = ""

    def begin_question(self) -> None:
        chosen = budget.current().megabytes
        megabytes = int(min(chosen, memory.room() / memory.MEGABYTE))
        self._limits, self._seconds = (budget.step_seconds(), chosen), budget.seconds_left()
        self._bytes, self._start = megabytes * memory.MEGABYTE, time.monotonic()
        self._base_memory = self._base_memory or memory.resident()
        self.is_short = all(a <= b for a, b in zip(self._limits, self._spent_limits, strict=True))
        self.is_over = False

    def forget(self) -> None:
        """The states are gone, and so is what they used."""
        self._growing, self._spent_limits = None, (0.0, 0)

    def has_overrun(self) -> bool:
        """Whether even solving must be interrupted."""
        self._check(_OVERRUN, 1)
        return self.is_over

    def _check(self, time_share: float, memory_share: float) -> bool:
        used = memory.resident() - (self._base_memory or 0)
        if time.monotonic() - self._start > time_share * self._seconds:
            self._short_of = "time"
        elif used > memory_share * self._bytes:
            self._short_of = "memory"
        else:
            return False
        self.is_over |= memory_share == 1
        return True

    def must_stop(self) -> bool:
        """Whether exploring has used its share of the budget, now or in an earlier question."""
        if not self.is_short and (now := time.monotonic()) > self._next_look:
            self._next_look = now + _MEMORY_EVERY
            self.report(min((now - self._start) / (self._seconds or 1), 1))
            seconds, size = self._kept_for_solving(now)
            shares = _TIME_SHARE - seconds / (self._seconds or 1), 1 - size / (self._bytes or 1)
            if self._check(shares[0], min(shares[1], _MEMORY_SHARE)):
                self.is_short, self._spent_limits = True, self._limits
        return self.is_short

    def _kept_for_solving(self, now: float) -> tuple[float, float]:
        """Seconds and bytes."""
        if not (explorer := self._growing):
            return 0, 0
        done = explorer.work + explorer.rule.burden - self._work_before
        first = 1 + _FIRST_SOLVES * explorer.cyclic_share
        rate = self._solving or first * (now - self._grown_at) / max(done, LEAST_WORK)
        return rate * explorer.work, _BYTES_TO_SOLVE * explorer.work * explorer.cyclic_share

    def end_pause(self, explorer: Explorer, is_guided: bool) -> None:
        """Exploring starts, or goes on."""
        if explorer is self._growing and self._grown_at > self._start:
            last = (time.monotonic() - self._grown_at) / (explorer.work or 1)
            self._solving = last * (_WHOLE_SOLVES if is_guided else _PART_SOLVES)
        else:
            self._growing, self._solving, self._grown_at = explorer, 0.0, time.monotonic()
            self._work_before = explorer.work + explorer.rule.burden

    def begin_pause(self) -> None:
        """The time from now until exploring goes on counts as that of solving."""
        self._grown_at = time.monotonic()

    def shortage(self) -> str:
        seconds, megabytes = self._limits
        if self._short_of == "memory":
            limit = f"{min(megabytes, self._bytes // memory.MEGABYTE):,} MB"
            return f"the game does not fit in {limit}, which budget(megabytes=N) raises"
        return (
            f"the game does not fit in {budget.duration(seconds)}, which budget(seconds=N) raises"
        )

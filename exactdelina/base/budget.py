"""One budget for a request. Prices are predicted microseconds.

A GMP call cannot be interrupted, so an operation charges its price before it runs. A charge is
refused if the step alone is too long, or if it no longer fits in what is left of the request.
Loops also look at the clock as they go, and tell a progress bar how far they are.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from threading import get_ident
from typing import ParamSpec, TypeVar

from exactdelina.base.arguments import RationalLike, integer, rational, shown
from exactdelina.base.errors import InputError, OutOfTimeError
from exactdelina.base.progress import Progress
from exactdelina.base.spelling import Option

STEP_SECONDS = 60
REQUEST_SECONDS = 600
MAX_SECONDS = 10**7
GAME_MEGABYTES = 2000
# Work that was let in may run this far over the limit, as its price was only a prediction.
GRACE = 1.5
_BRIEF = 20_000  # a price too low to be worth reporting on
_LONGEST_STRIDE = 256

_Item = TypeVar("_Item")
_Arguments = ParamSpec("_Arguments")


# The work that the calling thread has done. A browser has one thread, and no clock for it.
thread_time: Callable[[], float] = getattr(time, "thread_time", time.process_time)


def own_time() -> Callable[[], float]:
    """Give a clock of the work that this thread has done, which any other thread can read."""
    if not hasattr(time, "pthread_getcpuclockid") or not hasattr(time, "thread_time"):
        return time.process_time
    return partial(time.clock_gettime, time.pthread_getcpuclockid(get_ident()))


def _stopwatch(clock: Callable[[], float], reading: float) -> Callable[[], float]:
    start = clock() - reading
    return lambda: clock() - start


class Task:
    """A loop under way. Call it with the share that is done."""

    __slots__ = ("_forward", "_request", "name", "share")

    def __init__(self, request: "Request", name: str, forward: Progress) -> None:
        self._request, self._forward = request, forward
        self.name, self.share = name, 0.0

    def __call__(self, share: float) -> None:
        self.share = share
        if self._forward:
            self._forward(share)
        self._request.check()


class Request:
    """What one command, one `budget` block or one call of the library has used."""

    __slots__ = ("_step", "chosen", "megabytes", "on_step", "predicted", "tasks", "used")

    def __init__(self, seconds: float | None = None, megabytes: int | None = None) -> None:
        self.chosen, self.megabytes = seconds, megabytes or GAME_MEGABYTES
        # Limits are on the work's own time, so that a busy machine, or a pager, costs nothing.
        self.used = _stopwatch(own_time(), 0)
        self._step = "", 0.0, 0.0  # its name, and its start and predicted end on the wall clock
        self.predicted = 0.0
        self.tasks: list[Task] = []
        self.on_step: Callable[[float], None] | None = None

    @property
    def limit(self) -> float:
        return self.chosen or REQUEST_SECONDS

    @contextmanager
    def counting_waits(self) -> Iterator[None]:
        """Count all the time that passes in the block against a limit that the user gave."""
        self.used = _stopwatch(time.monotonic if self.chosen else own_time(), self.used())
        try:
            yield
        finally:
            self.used = _stopwatch(own_time(), self.used())

    def check(self) -> None:
        if self.used() > GRACE * self.limit:
            raise ran_out(self.limit)

    def admit(self, seconds: float, name: str, advice: str) -> None:
        if self.used() + seconds > self.limit:
            raise ran_out(self.limit, advice)
        now = time.monotonic()
        if now + seconds > self._step[2]:
            self._step = name, now, now + seconds
            if self.on_step:
                self.on_step(seconds)

    def status(self) -> tuple[str, float | None]:
        """What is being done, and the share of it that is done if that is known."""
        for task in self.tasks[:1]:
            return task.name, task.share
        name, start, end = self._step
        share = (time.monotonic() - start) / (end - start) if end > start else 1
        return (name, share) if share < 1 else ("Working", None)


_current: ContextVar[Request | None] = ContextVar("request", default=None)


def current() -> Request:
    """The request under way. Outside any, each step stands alone."""
    return _current.get() or Request()


@contextmanager
def serving(request: Request) -> Iterator[Request]:
    token = _current.set(request)
    try:
        yield request
    finally:
        _current.reset(token)


@contextmanager
def budget(seconds: RationalLike | None = None, *, megabytes: int | None = None) -> Iterator[None]:
    """Give all the work in a `with` block that many seconds, in place of the usual limits.

    Without it, a step gets 60 seconds (a series or a simulation, ten minutes) and a whole call
    ten minutes. Work that does not fit raises `LimitError`, before it starts where that can be
    predicted. `megabytes` is for the states of a game, which get 2,000. The block applies to the
    thread that enters it.
    """
    with serving(checked_request(seconds, megabytes)):
        yield


def checked_request(seconds: RationalLike | None, megabytes: object) -> Request:
    return Request(
        None if seconds is None else checked_seconds(seconds),
        None if megabytes is None else integer("megabytes", megabytes, 1, 10**7),
    )


def checked_seconds(seconds: RationalLike) -> float:
    number = rational("seconds", seconds)
    if not 0 < number <= MAX_SECONDS:
        raise InputError(
            f"seconds must be above 0 and at most {MAX_SECONDS:,}, not {shown(seconds)}"
        )
    return max(float(number), 1e-9)


def one_request(function: Callable[_Arguments, _Item]) -> Callable[_Arguments, _Item]:
    """The steps of a call add up, with each other or with those of the request around it."""

    @wraps(function)
    def counted(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Item:
        if _current.get():
            return function(*args, **kwargs)
        token = _current.set(Request())
        try:
            return function(*args, **kwargs)
        finally:
            _current.reset(token)

    return counted


def step_seconds(usual: float = STEP_SECONDS) -> float:
    """How long one step may take."""
    request = _current.get()
    return (request and request.chosen) or usual


def seconds_left(usual: float = STEP_SECONDS) -> float:
    """How long a step that starts now may take."""
    request = current()
    return max(0.0, min(step_seconds(usual), request.limit - request.used()))


def foresee(price: float, name: str, advice: str, usual: float = STEP_SECONDS) -> None:
    """Refuse work that will not fit. Its parts are charged as they come."""
    seconds, limit = price / 1e6, step_seconds(usual)
    if seconds > limit:
        raise OutOfTimeError(
            f"this would take roughly {duration(seconds)}, and the limit is {duration(limit)}; "
            f"{advice}, or raise the limit with {Option.SECONDS}"
        )
    request = _current.get()
    # Reading the clock is a system call, which the shortest steps need not wait for.
    if request and (price > _BRIEF or request.chosen):
        request.admit(seconds, name, advice)


def charge(price: float, name: str, advice: str, usual: float = STEP_SECONDS) -> None:
    """Pay for an operation that is about to run. `advice` says how to ask for less."""
    foresee(price, name, advice, usual)
    if request := _current.get():
        request.predicted += price


@contextmanager
def task(name: str, progress: Progress = None) -> Iterator[Task]:
    """A callback for a long loop: it heeds the clock, and reports to the bar and to `progress`."""
    request = current()
    running = Task(request, name, progress)
    request.tasks.append(running)
    try:
        yield running
    finally:
        request.tasks.remove(running)


def priced(
    price: float, name: str, advice: str, progress: Progress, work: Callable[[Progress], _Item]
) -> _Item:
    """Charge for work that reports on itself, and so may take as long as a whole request."""
    charge(price, name, advice, REQUEST_SECONDS)
    if price < _BRIEF:
        return work(progress)
    with task(name, progress) as running:
        return work(running)


def each(items: Sequence[_Item], name: str, progress: Progress = None) -> Iterator[_Item]:
    """The items, as a `task`."""
    stride = min(len(items) // 1000 + 1, _LONGEST_STRIDE)
    with task(name, progress) as running:
        for done, item in enumerate(items):
            if done % stride == 0:
                running(done / len(items))
            yield item


def ran_out(seconds: float, advice: str = "ask for less") -> OutOfTimeError:
    return OutOfTimeError(
        f"this does not fit in the limit of {duration(seconds)}; {advice}, or raise the limit "
        f"with {Option.SECONDS}"
    )


def duration(seconds: float) -> str:
    units = ("year", 3.156e7), ("day", 86_400), ("hour", 3600), ("minute", 60)
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("second", 1))
    if seconds > 1000 * units[0][1]:
        return "an age"
    return f"{seconds / size:.3g} {name}" + "s" * (seconds != 1)

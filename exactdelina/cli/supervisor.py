"""Running a command in a child process, which is ended if it gets stuck inside one long call.

Python handles a signal, or stops at a limit, only between two instructions. The parent does
nothing but wait, so it can always act. Where there is no `fork`, the command runs by itself.
"""

import gc
import mmap
import os
import select
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from exactdelina.base import backstop, budget
from exactdelina.base.backstop import HEARD, MEGABYTES, PROCESSOR, SECONDS, STATUS, WITH_WAITS
from exactdelina.base.memory import MEGABYTE
from exactdelina.base.spelling import Option
from exactdelina.cli.terminal import complain, note

_POLL_SECONDS = 0.02
_QUICK_SECONDS = 0.15  # a command that ends sooner is not worth measuring
_MOST_MEMORY = 1.15  # times the limit, so that the child can first stop by itself
# After a signal, the child has this long to notice it, and then this long to clean up.
_TO_NOTICE, _TO_CLEAN_UP = 0.3, 3


def supervised(command: Callable[[], int]) -> int:
    """Give the command's status in the child. The parent ends with the child, and never returns."""
    if not hasattr(os, "fork"):
        return command()
    import fcntl

    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    heeded = [x for x in numbers if signal.getsignal(x) is not signal.SIG_IGN]
    shared: Any = memoryview(mmap.mmap(-1, 8 * backstop.SIZE)).cast("d")
    (from_parent, to_child), (from_child, to_parent) = os.pipe(), os.pipe()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, heeded)
    try:
        child = os.fork()
    except OSError:  # a limit on processes
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return command()
    if child:
        os.close(to_parent)
        _Supervisor(child, shared, heeded, mask).wait(from_child)
    os.close(to_child)
    backstop.posted = shared
    # The pipe closes if the parent is killed, and the signal for that ends the child too.
    fcntl.fcntl(from_parent, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(from_parent, fcntl.F_SETFL, os.O_ASYNC)
    if signal.SIGINT in heeded:
        signal.signal(signal.SIGINT, _interrupt_once)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    status = command()
    gc.freeze()  # or ending would spend a share of the limit on freeing the states
    return status


def _interrupt_once(*_: object) -> None:
    """A terminal signals both processes and the parent passes it on, so it may come twice."""
    if not backstop.posted[HEARD]:
        backstop.posted[HEARD] = 1
        raise KeyboardInterrupt


class _Supervisor:
    def __init__(self, child: int, posted: Any, heeded: list[Any], mask: Any) -> None:
        self._child, self._posted, self._process = child, posted, None
        self._signal, self._signalled_at, self._start = 0, 0.0, time.monotonic()
        self._base = 0  # the bytes that it held before the question that it is at
        self._idle, self._looked_at = 0.0, self._start
        for number in heeded:
            signal.signal(number, self._pass_on)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _pass_on(self, number: int, _: object) -> None:
        if not self._signal:
            self._signal, self._signalled_at = number, time.monotonic()
        with suppress(ProcessLookupError):
            os.kill(self._child, number)

    def wait(self, pipe: int) -> NoReturn:
        """The pipe can be read once the child has ended."""
        while not select.select([pipe], [], [], _POLL_SECONDS)[0]:
            if status := self._verdict():
                os._exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1])
        if status < 0:
            with suppress(OSError):
                signal.signal(-status, signal.SIG_DFL)
            os.kill(os.getpid(), -status)
        os._exit(status % 256)

    def _verdict(self) -> int:
        """End the child if that is due, and give the status; or else give 0."""
        posted, now = self._posted, time.monotonic()
        if self._signal and now > self._signalled_at + (
            _TO_CLEAN_UP if posted[HEARD] else _TO_NOTICE
        ):
            self._end_child()
            note("exactdelina: interrupted")
            return 128 + self._signal
        seconds, size = self._usage() if now > self._start + _QUICK_SECONDS else (0, 0)
        self._base = self._base if posted[MEGABYTES] and self._base else size
        is_late = seconds and 0 < posted[WITH_WAITS] < self._with_waits(seconds, now)
        self._looked_at = now
        if is_late or 0 < posted[PROCESSOR] < seconds:
            message = str(budget.ran_out(posted[SECONDS], "shorten the one operation that ran on"))
        elif 0 < _MOST_MEMORY * posted[MEGABYTES] * MEGABYTE < size - self._base:
            message = (
                f"one operation took the game past {posted[MEGABYTES]:,.0f} MB; make that smaller, "
                f"or raise the limit with {Option.MEGABYTES}"
            )
        else:
            return 0
        self._end_child()
        complain(message)
        return int(posted[STATUS]) or 2

    def _watched(self) -> Any:
        import psutil  # on demand, for start-up

        self._process = self._process or psutil.Process(self._child)
        return self._process

    def _usage(self) -> tuple[float, int]:
        """A child that has just ended has none."""
        with suppress(Exception):
            return sum(self._watched().cpu_times()[:2]), self._watched().memory_info().rss
        return 0, 0

    def _with_waits(self, seconds: float, now: float) -> float:
        """Add the time that the child has been idle, or that of a worker that it is waiting for.

        Time in which either could run, but the machine was busy, is not counted.
        """
        with suppress(Exception):
            if self._watched().status() == "sleeping":
                workers = self._watched().children(recursive=True)
                seconds += max((sum(x.cpu_times()[:2]) for x in workers), default=0)
                if all(x.status() != "running" for x in workers):
                    self._idle += now - self._looked_at
        return seconds + self._idle

    def _end_child(self) -> None:
        os.kill(self._child, signal.SIGSTOP)
        with suppress(Exception):
            for process in self._watched().children(recursive=True):
                process.kill()
        os.kill(self._child, signal.SIGKILL)
        os.waitpid(self._child, 0)

"""Calls at short intervals, for a process that cannot start a thread.

They come as a timer's signal, which Python handles between two instructions of its main thread.
A browser has no such timer, so there the page's worker sends the same signal.
"""

import signal
import sys
from collections.abc import Callable

SECONDS = 0.05
_calls: list[Callable[[], None]] = []
_is_calling = False


def start(call: Callable[[], None]) -> None:
    """Make that call at each tick from now on. What it raises is raised in the running code."""
    if not _calls:
        signal.signal(signal.SIGALRM, _tick)
        _set_timer(SECONDS)
    _calls.append(call)


def stop(call: Callable[[], None]) -> None:
    """Make that call no more, if it is still being made."""
    if call in _calls:
        _calls.remove(call)
    if not _calls:
        _set_timer(0)


def _set_timer(seconds: float) -> None:
    if sys.platform != "emscripten":
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds)


def _tick(*_: object) -> None:
    global _is_calling
    if not _is_calling:  # a slow call may itself be interrupted by the next tick
        try:
            _is_calling = True
            for call in _calls[:]:
                call()
        finally:
            _is_calling = False

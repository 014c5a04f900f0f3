"""A time limit on code that never looks at the clock: sympy's, and the user's own."""

import ctypes
import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from exactdelina.base import backstop, budget, ticks

_Result = TypeVar("_Result")


class Interrupted(BaseException):
    """Raised inside the watched code. It is no `Exception`, so that code lets it pass."""


def one_step(
    work: Callable[[], _Result], advice: str, usual: float = budget.STEP_SECONDS, slack: float = 1
) -> _Result:
    """Work that cannot be priced, held to the time that a step may take.

    Work whose own parts heed the limit gets `slack` times that, so that they can end by themselves.
    """
    clock, limit = budget.own_time(), budget.step_seconds(usual)
    end = clock() + slack * budget.seconds_left(usual)
    with backstop.held_to(limit):
        return watched(work, lambda: clock() > end, lambda: budget.ran_out(limit, advice))


def watched(
    work: Callable[[], _Result],
    must_stop: Callable[[], bool],
    refusal: Callable[[], BaseException],
    poll_seconds: float = ticks.SECONDS,
) -> _Result:
    """The result of `work`; or `refusal()` is raised, once `must_stop()` holds.

    `must_stop` is asked on another thread, or where none can be started, at each of the `ticks`.
    The interruption lands between two bytecodes, so one long call into C ends first. It is sent
    again and again, in case a bare `except` swallows it.
    """
    target, lock, done = ctypes.c_ulong(threading.get_ident()), threading.Lock(), threading.Event()
    fired, has_thread, usual_hook = False, True, sys.unraisablehook

    def quietly(lost: Any) -> None:
        """Print no traceback for an interruption that has landed in a finalizer."""
        if lost.exc_type is not Interrupted:
            usual_hook(lost)

    def watch() -> None:
        nonlocal fired
        send = ctypes.pythonapi.PyThreadState_SetAsyncExc
        while not done.wait(min(poll_seconds, ticks.SECONDS)):
            if fired or must_stop():
                with lock:
                    if not done.is_set():
                        fired, sys.unraisablehook = True, quietly
                        send(target, ctypes.py_object(Interrupted))

    def look() -> None:
        nonlocal fired
        if fired or must_stop():
            fired, sys.unraisablehook = True, quietly
            raise Interrupted

    def call_off() -> None:
        if not has_thread:
            ticks.stop(look)
        with lock:
            done.set()
        if fired:
            _let_pending_land()
            sys.unraisablehook = usual_hook

    try:
        try:
            try:
                threading.Thread(target=watch, daemon=True).start()
            except RuntimeError:
                has_thread = False
                ticks.start(look)
            result = work()
        finally:
            try:
                call_off()
            finally:
                call_off()  # the first may itself have been interrupted
    except Interrupted:
        if not fired:  # it belongs to a watch further out
            raise
    # Also where the code swallowed it and went on: what it then did is not what it would have done.
    if fired:
        raise refusal()
    return result


def _let_pending_land() -> None:
    """An interruption that was sent but not yet raised is raised on entering any function."""

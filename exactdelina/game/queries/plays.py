"""Playing a game's function as it is, each time from the same start, with real, seeded draws."""

import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from exactdelina.base import budget, watchdog
from exactdelina.game.builder.builder import Builder
from exactdelina.game.runtime import guard
from exactdelina.game.runtime.context import Rehearsal, Signal, playing
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.heap.kinds import UnsavableError

SEED = 20
_PATIENCE = 0.3  # the share of the time by which the last play may overrun


class Raised(NamedTuple):
    name: str


class Unknown:
    """This is the outcome of a play or a walk that was not followed to its end."""


def raised(name: str) -> Raised:
    return Raised("NameError" if name == "UnboundLocalError" else name)


def played(
    builder: Builder,
    read: Callable[[Any], Hashable],
    most: int,
    seconds: float,
    most_lines: int = 0,
) -> list[Hashable]:
    """Give what `read` makes of each result. A play is cut off after any `most_lines`."""
    rehearsal, found, clock = Rehearsal(SEED), list[Hashable](), budget.own_time()

    def play() -> None:
        while clock() < end and len(found) < most:
            rehearsal.is_cut_off = False
            found.append(Unknown)
            with suppress(Signal), _at_most(most_lines, rehearsal):
                outcome = _outcome(builder, read)
                found[-1] = Unknown if rehearsal.is_cut_off else outcome
            builder.heap.reset()

    end = clock() + seconds
    try:
        with (
            patches.replaced(playing, "rehearsal", rehearsal),
            guard.guarded(guard.Policy(rehearsal.cut_off)),
        ):
            late = end + _PATIENCE * seconds
            watchdog.watched(play, lambda: clock() > late, TimeoutError, seconds / 2)
    except TimeoutError:
        builder.heap.reset()
        found[-1:] = [Unknown]  # it may have swallowed the interruption, and gone on
    return found


def _outcome(builder: Builder, read: Callable[[Any], Hashable]) -> Hashable:
    try:
        return read(builder.call.made())
    except (RecursionError, MemoryError, UnsavableError):
        return Unknown
    except (Exception, SystemExit) as error:
        return raised(type(error).__name__)


@contextmanager
def _at_most(lines: int, rehearsal: Rehearsal) -> Iterator[None]:
    """Cut off the code after that many lines, unless that is 0."""
    before = sys.gettrace()

    def trace(*_: object) -> Any:
        nonlocal lines
        if (lines := lines - 1) < 0:
            rehearsal.cut_off()
        return trace

    if not lines:
        yield
        return
    try:
        sys.settrace(trace)
        yield
    finally:
        sys.settrace(before)

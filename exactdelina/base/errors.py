"""Every error the library raises on purpose.

A message names an option through `spelling.Option`, so that a command shows its own flag.
"""

from typing import Any


class ExactDelinaError(Exception):
    """The base of all of exactdelina's errors."""


class InputError(ExactDelinaError, ValueError):
    """An argument, expression or file is not acceptable. The message names the cause."""

    column: int | None = None  # of dice notation, counted from 1, if the message names one


class InputTypeError(ExactDelinaError, TypeError):
    """An argument has the wrong type, such as a float where a count belongs."""


class LimitError(InputError):
    """A request is past a stated limit of size or work, and was refused."""


class OutOfTimeError(LimitError):
    """The limit in question is the budget of seconds, which the caller can raise."""


class ZeroDivisorError(InputError, ZeroDivisionError):
    """A `Real` was divided by exactly 0."""


class NotationError(InputError):
    """Dice notation is malformed or ambiguous. `column` counts from 1."""

    def __init__(self, message: str, column: int = 1) -> None:
        super().__init__(message)
        self.column = column


class NoExactMethodError(InputError):
    """Exploding dice were combined in a way that can only be answered with a `depth` cut."""


class GameKeptError(InputError):
    """A game has no exact numbers, but is still of use, to simulate or for a formula."""

    _subject: Any = None  # the builder and the view of that game

    def __reduce__(self) -> Any:
        return type(self), self.args


class ContinuousError(GameKeptError):
    """A game uses a continuous draw in a way that has no exact answer. It can be simulated."""


class InternalError(RuntimeError):
    """A check on our own work has failed. It is a bug, so nothing may take it for bad input."""


class UndecidedError(ExactDelinaError, ArithmeticError):
    """The precision budget ran out. `enclosure` is the last `Interval` proved."""

    def __init__(self, message: str, enclosure: Any = None) -> None:
        super().__init__(message)
        self.enclosure = enclosure


def message_of(error: Exception) -> str:
    """Say what went wrong. An error that nothing expected is a bug, and has its traceback."""
    if isinstance(error, ExactDelinaError | InternalError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory; ask for less"
    import traceback  # on demand, for start-up

    trace = "".join(traceback.format_exception(error)).rstrip()
    return f"this is a bug in exactdelina; please report it\n{trace}"

"""Writing to people: text that any stream can take, and endings that leave nothing behind."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Protocol, TextIO, TypeVar

from exactdelina.base.layout import printable

_PLAIN = {"−": "-", "–": "-", "≈": "~", "×": "x", "≥": ">=", "≤": "<=", "±": "+/-", "…": "..."}
_PLAIN |= {"·": ".", "≡": "=", "█": "#", "▌": "|"}
# The library's messages name Python's arguments.
_FLAGS = {"depth=N": "--depth N", "budget(seconds=N)": "--seconds N"}
_FLAGS |= {"budget(megabytes=N)": "--megabytes N", "game[k]": "--part K"}
_FLAGS |= {"game.maximize()": "--maximize", "game.minimize()": "--minimize"}


class _HasNotes(Protocol):
    @property
    def notes(self) -> tuple[str, ...]: ...


_Noted = TypeVar("_Noted", bound=_HasNotes)


def open_closed_streams() -> None:
    """With `>&-`, Python has no stream at all, and the next file opened would take its place."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def discard(stream: TextIO) -> None:
    """Python flushes a stream again as it exits, and one that has failed would fail again."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def writable(text: str, stream: TextIO) -> str:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    try:
        text.encode(encoding)
    except UnicodeEncodeError:
        plain = text.translate(str.maketrans(_PLAIN))
        return plain.encode(encoding, "backslashreplace").decode(encoding)
    return text


def with_flags(message: str) -> str:
    for argument, flag in _FLAGS.items():
        message = message.replace(argument, flag)
    return message


def note(message: str) -> None:
    """On standard error, whose failure must not change the outcome."""
    text = "\n".join(map(printable, message.split("\n")))
    try:
        start = "\r\x1b[K" * sys.stderr.isatty()  # over any progress bar
        print(start + writable(text, sys.stderr), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def noted(roll: _Noted) -> _Noted:
    for line in roll.notes:
        note(f"exactdelina: note: {line}")
    return roll


def complain(message: str) -> None:
    note(f"exactdelina: error: {with_flags(message)}")


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Being terminated acts as Ctrl-C does, so that scratch files and child processes go too."""
    import signal  # on demand, for start-up

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) is signal.SIG_DFL]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)

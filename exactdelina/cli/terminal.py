"""Writing to people: text that any stream can take."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol, TextIO, TypeVar

from exactdelina.base.layout import printable

NOTE = "exactdelina: note: "
_PLAIN = {"−": "-", "–": "-", "≈": "~", "×": "x", "≥": ">=", "≤": "<=", "±": "+/-", "…": "..."}
_PLAIN |= {"·": ".", "≡": "=", "█": "#", "▌": "|"}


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


def note(message: str) -> None:
    """On standard error, whose failure must not change the outcome."""
    text = "\n".join(map(printable, message.split("\n")))
    try:
        start = "\r\x1b[K" * sys.stderr.isatty()  # over any progress bar
        print(start + writable(text, sys.stderr), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def pass_on(notes: Iterable[str]) -> None:
    for line in notes:
        note(NOTE + line)


def noted(roll: _Noted) -> _Noted:
    pass_on(roll.notes)
    return roll


def complain(message: str) -> None:
    note(f"exactdelina: error: {message}")

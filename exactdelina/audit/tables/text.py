"""A file's text, in whatever encoding it was saved. The path - is standard input."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from exactdelina.base.encodings import wide_encoding
from exactdelina.base.errors import InputError, LimitError

MAX_BYTES = 100 * 2**20
_CHUNK = 2**20
_STANDARD_INPUT = Path("-")
_last = ContextVar[dict[Path, str]]("last")
_LOOK_ALIKES = str.maketrans("\u00a0\u202f\u2009−–", "   --", "\ufeff\u200b\x1a")


@contextmanager
def reading_once() -> Iterator[None]:
    """Inside, `whole` remembers the last file, since a pipe cannot be read a second time."""
    token = _last.set({})
    try:
        yield
    finally:
        _last.reset(token)


def whole(path: Path) -> str:
    if path not in (known := _last.get({})):
        with _opened(path) as stream:
            data = stream.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise LimitError(f"{_name(path)} is past the limit of {MAX_BYTES >> 20} MB; split it")
        known.clear()
        known[path] = "".join(_decoded(path, data, iter(())))
    return known[path]


def pieces(path: Path) -> Iterator[str]:
    """A little at a time. A line may span two."""
    with _opened(path) as stream:
        yield from _decoded(path, stream.read(_CHUNK), iter(lambda: stream.read(_CHUNK), b""))


def _name(path: Path) -> str:
    return "the input" if path == _STANDARD_INPUT else str(path)


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader]:
    try:
        is_file = path != _STANDARD_INPUT
        with open(path if is_file else 0, "rb", closefd=is_file) as stream:
            yield stream
    except OSError as error:
        raise InputError(f"cannot read {_name(path)}: {error.strerror}") from None


def _decoded(path: Path, first: bytes, rest: Iterator[bytes]) -> Iterator[str]:
    name = _name(path)
    if first.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError(f"{name} is a workbook or an archive; save the table as CSV")
    encoding = wide_encoding(first) or "utf-8-sig"
    if encoding == "utf-8-sig" and 0 in first[:2]:
        encoding = "utf-16-le" if first[0] else "utf-16-be"
    decoder = codecs.getincrementaldecoder(encoding)()
    newlines, data = io.IncrementalNewlineDecoder(None, translate=True), first
    while data:
        following = next(rest, b"")
        try:
            text = decoder.decode(data, not following)
        except UnicodeDecodeError:
            if encoding != "utf-8-sig":
                raise InputError(f"{name} is not text, or is cut short; save it as UTF-8") from None
            decoder = codecs.getincrementaldecoder("cp1252")("replace")
            text = decoder.decode(data)
        yield newlines.decode(text, not following).translate(_LOOK_ALIKES)
        data = following

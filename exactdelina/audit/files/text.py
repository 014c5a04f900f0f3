"""A file's text. A workbook's is one sheet as tab-separated lines, and - is standard input."""

import csv
import io
from codecs import getincrementaldecoder
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import chain
from pathlib import Path

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.layout import first_of, words

MAX_BYTES = 100 * 2**20
_CHUNK = 2**20
_ENCODINGS = words(
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252"
)
_CONTROLS = b"\x1a\x1b"  # an end of file or a terminal's colour, which make no file binary
_WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_STANDARD_INPUT = Path("-")
_last = ContextVar[dict[Path, str]]("last")
_LOOK_ALIKES = str.maketrans("\u00a0\u202f\u2009−–", "   --", "\ufeff\u200b\x1a█▌")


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
        known.clear()
        known[path] = joined(pieces(path))
    return known[path]


def joined(parts: Iterator[str]) -> str:
    text = io.StringIO()
    for part in parts:
        if text.write(part) and text.tell() > MAX_BYTES:
            raise LimitError(f"the file is past the limit of {MAX_BYTES >> 20} MB; split it")
    return text.getvalue()


def pieces(path: Path) -> Iterator[str]:
    """Give the text a little at a time. A line may span two. `FILE:NAME` is a workbook's sheet."""
    file, _, sheet = str(path).rpartition(":")
    file, sheet = (file, sheet) if Path(file).is_file() and not path.exists() else (str(path), "")
    name = "the input" if path == _STANDARD_INPUT else file
    try:
        with open(0 if path == _STANDARD_INPUT else file, "rb", closefd=name == file) as stream:
            chunks = iter(lambda: stream.read(_CHUNK) + stream.readline(_CHUNK), b"")
            first = next(chunks, b"\n")
            if first.startswith(_WORKBOOKS):
                parts = iter([_of_workbook(first + stream.read(MAX_BYTES), name, sheet)])
            elif sheet:
                raise InputError(f"{name} is no workbook, and has no sheets; leave out :{sheet}")
            else:
                parts = _decoded(chain([first], chunks), name)
            yield from (part.translate(_LOOK_ALIKES) for part in parts)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def _decoded(chunks: Iterable[bytes], name: str) -> Iterator[str]:
    import chardet  # on demand, for start-up

    encoding: str | None = "ascii"
    for data in chunks:
        if encoding == "ascii":  # which any of the narrow encodings may yet follow
            sample = data.translate(None, _CONTROLS)
            found = chardet.detect(sample, max_bytes=len(data), include_encodings=_ENCODINGS)
            if not (encoding := found["encoding"]):
                raise InputError(f"{name} is not text or a workbook; save it as CSV, in UTF-8")
            decoder = io.IncrementalNewlineDecoder(getincrementaldecoder(encoding)("replace"), True)
        yield decoder.decode(data)
    yield decoder.decode(b"", final=True)


def _of_workbook(data: bytes, name: str, sheet: str) -> str:
    from python_calamine import CalamineError, CalamineWorkbook  # on demand, for start-up

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        found = (book.get_sheet_by_name(x, load_merged_cells=False) for x in book.sheet_names)
        sheets = {x.name: x.to_python(skip_empty_area=False) for x in found}
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook ({error}); save it as CSV") from None
    filled = [x for x, rows in sheets.items() if any(rows)]
    with_numbers = [x for x in filled if any(float in map(type, row) for row in sheets[x])]
    picked = [x for x in filled if x.lower() == sheet.lower()] if sheet else with_numbers or filled
    if len(picked) != 1:
        listed = first_of(list(map(shown, filled)), 20) or "none"
        raise InputError(f"name one sheet, as in {name}:NAME; those with cells are {listed}")
    rows = sheets[picked[0]]
    csv.writer(text := io.StringIO(), "excel-tab", lineterminator="\n").writerows(
        map(_cell, row) for row in rows
    )
    return text.getvalue()


def _cell(value: object) -> str:
    """A number that was typed, such as 41.67%, is given without the noise of its last bit."""
    if not isinstance(value, float):
        return " ".join(str(value).splitlines())
    return f"{value:.15g}" if f"{value:.15g}" == f"{value:.12g}" else repr(value)

"""Reading a table as people save it, into a header and rows of cells."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from exactdelina.audit import answers
from exactdelina.base.errors import InputError, LimitError

MAX_BYTES = 100 * 2**20
MAX_ROWS = 10**6

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# In order of preference. The last two are wide gaps, and any gap.
_SEPARATORS = ("\t", ";", "|", ",", "  ", " ")
_LOOK_ALIKES = str.maketrans("\u00a0\u202f\u2009−–", "   --", "\ufeff\u200b\x1a")


class Line(NamedTuple):
    number: int
    cells: list[str]


class Sheet(NamedTuple):
    header: Line | None
    rows: list[Line]
    notes: list[str]  # every line that is neither empty, the header nor a row is named here


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise LimitError(f"{path} is past the limit of {MAX_BYTES >> 20} MB; split it")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError(f"{path} is a workbook or an archive; save the table as CSV")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and 0 in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8-sig":
            raise InputError(f"{path} is not text, or is cut short; save it as UTF-8") from None
        return data.decode("cp1252", "replace")


def plain_number(cell: str) -> str:
    """Without a percent sign, and with a point for a decimal comma."""
    return cell.removesuffix("%").rstrip().replace(",", ".")


def sheet(text: str, needed: int, role: Callable[[str], str | None]) -> Sheet:
    """`needed` numbers make a row, and `role` says what a column's name means."""
    text = text.translate(_LOOK_ALIKES)
    sample = text[: 2**18].lstrip()
    separator = max(_SEPARATORS, key=lambda s: _score(sample, s, needed, role))
    lines = []
    for line in _split(text, separator, strict=True):
        lines.append(line)
        if len(lines) > MAX_ROWS + 100:
            raise LimitError(f"the table is past the limit of {MAX_ROWS:,} rows; split it")
    start, header = _find_start(lines, needed, role)
    skipped = [line.number for line in lines[: start - bool(header)]]
    rows = []
    for line in lines[start:]:
        first = next(filter(None, line.cells)).lower()
        repeats_header = header is not None and line.cells == lines[start - 1].cells
        is_comment = (
            first.startswith(("#", "```")) and line.cells[0] and _numbers(line) < needed - 1
        )
        if repeats_header or is_comment or (first in ("total", "sum") and _numbers(line) < needed):
            skipped.append(line.number)
        else:
            rows.append(line)
    listed = ", ".join(map(str, skipped[:10])) + ", …" * (len(skipped) > 10)
    notes = [f"Read as titles or comments, not rows: line{'s' * (len(skipped) > 1)} {listed}."]
    return Sheet(header, rows, notes if skipped else [])


def _split(text: str, separator: str, strict: bool) -> Iterator[Line]:
    """The lines that hold anything."""
    if separator.isspace() and separator != "\t":
        text = re.sub(r"(?<=[0-9]) %", "%", re.sub(r"(?i)\b(at|or) (?=[a-z])", r"\1_", text))
        gap = r"[ \t]+" if separator == " " else r"[ \t]{2,}"
        cell = re.compile(rf'"([^"]*)"|((?:(?!{gap})[^\r\n])+)|{gap}')
        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            found = (match[1] or match[2] or "" for match in cell.finditer(line.strip()))
            if cells := [word.strip() for word in found if word.strip()]:
                yield Line(number, cells)
        return
    stream = io.StringIO(text, newline=None)
    # Spaces after a closing quote are harmless, but the strict reader refuses them.
    tidied = (re.sub(rf'" +(?=[{separator}]|$)', '"', line) for line in stream)
    reader = csv.reader(tidied, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for row in reader:
            cells = [cell.strip().strip("'") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not all(re.fullmatch(r":?[-=+]{2,}:?|", cell) for cell in cells):
                yield Line(number, cells)
            number = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(
                f"line {number}: {error}; look for a stray quote or an overlong cell"
            ) from None


def _numbers(line: Line) -> int:
    return sum(answers.is_number(plain_number(cell).strip("<=>≤≥+ ")) for cell in line.cells)


def _roles(line: Line, role: Callable[[str], str | None]) -> int:
    return 0 if _numbers(line) else len(set(map(role, line.cells)) - {None})


def _score(
    sample: str, separator: str, needed: int, role: Callable[[str], str | None]
) -> tuple[int, int]:
    lines = list(_split("\n".join(sample.splitlines()[:100]), separator, strict=False))
    named = max((_roles(line, role) for line in lines[:20]), default=0)
    return sum(_numbers(line) >= needed for line in lines), named


def _find_start(
    lines: list[Line], needed: int, role: Callable[[str], str | None]
) -> tuple[int, Line | None]:
    """Where the rows begin, and the header above them."""
    for at, line in enumerate(lines):
        following = lines[at + 1] if at + 1 < len(lines) else None
        if _roles(line, role) and (following is None or _numbers(following) >= needed - 1):
            cells = line.cells
            if following and cells[0] == "#" and len(cells) > len(following.cells):
                cells = cells[1:]
            # One known word does not make a header of a title, nor of anything below a row.
            fits = following is None or len(cells) == len(following.cells)
            if fits or _roles(line, role) >= min(needed, len(cells)) > 1:
                if any(len(up.cells) == len(cells) and _numbers(up) >= needed for up in lines[:at]):
                    break
                return at + 1, Line(line.number, cells)
        if at > 50:
            break
    for at, line in enumerate(lines):
        first = Line(0, [next(filter(None, line.cells))])
        if _numbers(first) or _numbers(line) >= needed - 1:
            return at, None
    return len(lines), None

"""Reading a table as people save it, into a header and rows of cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from exactdelina.audit import answers
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.layout import first_of

MAX_ROWS = 10**6
Role = Callable[[str], str | None]  # what a column's name means

# In order of preference. The last two are wide gaps, and any gap.
_SEPARATORS = ("\t", ";", "|", ",", ":", "  ", " ")
_RULE = re.compile(r"(?m)^[ |]*:?-{2,}:? *\|[-:| ]*$")  # under the header of a Markdown table
_RULED = re.compile(r":?[-=+]{2,}:?|")
_PHRASE = re.compile(r"(?i)\b(at|or|[a-z]{4,7}(?= than\b)) (?=[a-z])")
_UNIT = re.compile(r"(?i)|[%#-]|[(\[].*[)\]]|(in )?(%|percent|pct|pips|points|units?|number)")


class Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, place: int) -> str:
        """Empty past the end of a short line."""
        return self.cells[place] if place < len(self.cells) else ""


class Sheet(NamedTuple):
    header: Line | None
    rows: list[Line]
    notes: list[str]  # every line that is neither empty, the header nor a row is named here


def plain_number(cell: str) -> str:
    """Without a percent sign, and with a point for a decimal comma."""
    return cell.removesuffix("%").rstrip().replace(",", ".")


def sheet(text: str, needed: int, role: Role) -> Sheet:
    """`needed` numbers make a row."""
    text, skipped = _without_prose(text)
    separator = "|" if skipped else separator_of(text, needed, role)
    lines = []
    for line in split(text, separator, strict=True):
        lines.append(line)
        if len(lines) > MAX_ROWS + 100:
            raise LimitError(f"the table is past the limit of {MAX_ROWS:,} rows; split it")
    skipped += _fold_units(lines, needed, role, separator in ("  ", " "))
    start, header = _find_start(lines, needed, role)
    skipped += [line.number for line in lines[: start - bool(header)]]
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
    return Sheet(header, rows, passed_over(sorted(skipped)))


def passed_over(lines: Sequence[int]) -> list[str]:
    listed = first_of(list(map(str, lines)), 10)
    note = f"Read as titles or comments, not rows: line{'s' * (len(lines) > 1)} {listed}."
    return [note] * bool(lines)


def separator_of(text: str, needed: int, role: Role) -> str:
    sample = text[: 2**18].lstrip()
    return max(_SEPARATORS, key=lambda s: _score(sample, s, needed, role))


def _without_prose(text: str) -> tuple[str, list[int]]:
    """Around a Markdown table, any line without a bar is prose. Its number is kept."""
    lines = text.split("\n") if "|" in text else []
    if not any(map(_RULE.match, lines[:200])):
        return text, []
    prose = [i for i, line in enumerate(lines, 1) if line.strip() and "|" not in line]
    return "\n".join(line if "|" in line else "" for line in lines), prose


def _fold_units(lines: list[Line], needed: int, role: Role, has_gaps: bool) -> list[int]:
    """A row of units becomes a part of the header above it. Between gaps, its blanks are lost."""
    for at, (header, units, row) in enumerate(
        zip(lines[:50], lines[1:52], lines[2:53], strict=False)
    ):
        names, spare = header.cells, len(header.cells) - len(units.cells)
        is_between = _roles(header, role) and _numbers(row) >= needed and not _numbers(units)
        if is_between and spare >= 0 and len(names) > 1 and all(map(_UNIT.fullmatch, units.cells)):
            cells = [""] * spare * has_gaps + units.cells + [""] * spare
            # Only a percent sign changes what a column means.
            marks = (" (%)" * bool(re.search(r"(?i)%|percent|pct", x)) for x in cells)
            lines[at : at + 2] = [Line(header.number, list(map(str.__add__, names, marks)))]
            return [units.number]
    return []


def split(text: str, separator: str, strict: bool) -> Iterator[Line]:
    return split_lines(io.StringIO(text), separator, strict=strict)


def split_lines(
    lines: Iterable[str], separator: str, number: int = 1, strict: bool = True
) -> Iterator[Line]:
    """Those that hold anything. The first has that number."""
    if separator in ("  ", " "):
        yield from _split_at_gaps(lines, separator, number)
        return
    # Spaces after a closing quote are harmless, but the strict reader refuses them.
    spaces, first = re.compile(rf'" +(?=[{separator}]|$)'), number
    tidied = (spaces.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(tidied, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            cells = [cell.strip().strip("'") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not all(map(_RULED.fullmatch, cells)):
                yield Line(number, cells)
            number = first + reader.line_num
    except csv.Error as error:
        if strict:
            raise InputError(
                f"line {number}: {error}; look for a stray quote or an overlong cell"
            ) from None


def _split_at_gaps(lines: Iterable[str], separator: str, first: int) -> Iterator[Line]:
    gap = r"[ \t]+" if separator == " " else r"[ \t]{2,}"
    cell = re.compile(rf'"([^"]*)"|((?:(?!{gap})[^\r\n])+)|{gap}')
    for number, line in enumerate(lines, first):
        joined = _PHRASE.sub(r"\1_", re.sub(r"(?<=[0-9]) %", "%", line))
        found = (match[1] or match[2] or "" for match in cell.finditer(joined.strip()))
        if cells := [word.strip() for word in found if word.strip()]:
            yield Line(number, cells)


def _numbers(line: Line) -> int:
    return sum(answers.is_number(plain_number(cell).strip("<=>≤≥+ ")) for cell in line.cells)


def _roles(line: Line, role: Role) -> int:
    return 0 if _numbers(line) else len(set(map(role, line.cells)) - {None})


def _score(sample: str, separator: str, needed: int, role: Role) -> tuple[int, int]:
    lines = list(split("\n".join(sample.splitlines()[:100]), separator, strict=False))
    named = max((_roles(line, role) for line in lines[:20]), default=0)
    return sum(_numbers(line) >= needed for line in lines), named


def _find_start(lines: list[Line], needed: int, role: Role) -> tuple[int, Line | None]:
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

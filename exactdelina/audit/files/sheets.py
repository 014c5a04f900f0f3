"""A file as a header and rows, which are read as they are asked for."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from exactdelina.audit.files import cells, shapes, text
from exactdelina.audit.files.cells import Line
from exactdelina.audit.files.layouts import COMMENT, IsDatum, Layout, Role, layout_of, pattern_of
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.layout import first_of

MAX_ROWS = 10**6
_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|mean|average):?")
_HEAD, _LONGEST_LINE, _MOST_NAMED = 2**16, 2**22, 1000


class Sheet(NamedTuple):
    """`notes` name every line that is not empty, the header or a row. `above` is the title."""

    header: Line | None
    rows: list[Line]
    notes: list[str]
    above: str = ""
    has_gaps: bool = False  # for separators, so that an empty cell does not show


def table(path: Path, role: Role) -> Sheet:
    return of_text(text.whole(path), role)


def of_text(source: str, role: Role) -> Sheet:
    reader = Reader(iter([source]), role, cells.is_number)
    if len(rows := list(islice(reader.rows(), MAX_ROWS + 1))) > MAX_ROWS:
        raise LimitError(f"the table is past the limit of {MAX_ROWS:,} rows; split it")
    rows = rows if not reader.layout or reader.layout.usual else []
    has_gaps = bool(reader.layout and reader.layout.separator in cells.GAPS)
    return Sheet(reader.header, rows, reader.notes(), reader.above, has_gaps)


class Reader:
    """`first` are the first rows. Then either `rows` or `parts` goes through them all, once.

    `is_datum` tells the values in a file from its names and titles.
    """

    def __init__(self, pieces: Iterator[str], role: Role, is_datum: IsDatum) -> None:
        self._role, self._is_datum, self._passed = role, is_datum, list[int]()
        head, self.above, self.layout = "", "", None
        while len(head) < _HEAD and (piece := next(pieces, None)) is not None:
            head += piece
        if shapes.may_be_json(head):
            head = text.joined(chain([head], pieces))
        self._pieces = chain([head], pieces)
        if shaped := shapes.of_json(head, is_datum) or shapes.of_shares(head):
            self.header, self.first, self._passed, self._notes = shaped
            return
        if len(head) > _HEAD:
            head = head[: max(head.rfind("\n", 0, _HEAD), 0) or max(_last_gap(head[:_HEAD]), 1)]
        self.layout = layout = layout_of(head, role, is_datum)
        self.header, self._notes, lines = layout.header, [], head.split("\n")
        top = enumerate(lines[: layout.start - 1], 1)
        titles = {n: x for n, x in top if not self.header or n != self.header.number}
        self.above = "\n".join(titles.values())
        self.first = list(self._rows(iter(lines[layout.start - 1 :]), layout, is_whole=False))
        self._passed = [n for n, x in titles.items() if any(map(str.isalnum, x)) or "%" in x]

    layout: Layout | None  # unless it has one of the `shapes`

    def notes(self) -> list[str]:
        return [*self._notes, *_passed_over(self._passed)]

    def rows(self) -> Iterator[Line]:
        if not self.layout:
            return iter(self.first)
        lines = (line for _, part in self.parts(False) for line in io.StringIO(part))
        return self._rows(lines, self.layout, is_whole=True)

    def parts(self, may_split: bool) -> Iterator[tuple[int, str]]:
        """Give the rows' text in parts that end with a line, or with a gap if it `may_split`.

        Each comes with the number of its first line.
        """
        assert self.layout
        number, rest, first = 1, "", self.layout.start
        for piece in chain(self._pieces, ["\n"]):
            rest += piece
            end = rest.rfind("\n") + 1 or may_split * _last_gap(rest)
            if len(rest) - end > _LONGEST_LINE:
                raise LimitError(f"line {number} is too long; put one row on each line")
            part, rest = rest[:end], rest[end:]
            skipped = min(first - number, part.count("\n")) if number < first else 0
            yield number + skipped, part.split("\n", skipped)[-1]
            number += part.count("\n")

    def _rows(self, lines: Iterator[str], layout: Layout, is_whole: bool) -> Iterator[Line]:
        def barred(number: int, line: str) -> str:
            """Around a Markdown table, any line without a bar is prose."""
            if line.strip() and "|" not in line:
                self._pass_over(number)
            return line if "|" in line else ""

        if layout.is_markdown:
            lines = (barred(*pair) for pair in enumerate(lines, layout.start))
        last = layout.start
        try:
            for line in cells.split(lines, layout.separator, layout.start):
                if self._is_row(line, layout, follows_a_blank=line.number > last + 1):
                    last = line.number
                    yield line
                else:
                    self._pass_over(line.number)
        except InputError:
            if is_whole:  # the first lines may end within a quoted cell
                raise

    def _is_row(self, line: Line, layout: Layout, follows_a_blank: bool) -> bool:
        """A repeated header, a comment, a line of totals and a sentence below are no rows."""
        opening, names = line.cells[0] or next(filter(None, line.cells)), layout.header
        if COMMENT.match(opening) or (names and line.cells == names.cells):
            return False
        if _SUMMARY.fullmatch(opening):
            may_be_input = names and self._role(names.cells[0])
            return bool(may_be_input) and pattern_of(line, self._is_datum) == layout.usual
        is_odd = follows_a_blank and len(line.cells) != len(layout.usual)
        if not is_odd or self._is_datum(opening):
            return True
        words = " ".join(line.cells).split()
        return len(words) < 2 or 2 * sum(map(self._is_datum, words)) >= len(words)

    def _pass_over(self, number: int) -> None:
        if len(self._passed) < _MOST_NAMED:
            self._passed.append(number)


def _last_gap(part: str) -> int:
    return max(map(part.rfind, " ,;\t")) + 1


def _passed_over(numbers: Sequence[int]) -> list[str]:
    listed = first_of(list(map(str, sorted(numbers))), 10)
    note = f"Read as titles or comments, not rows: line{'s' * (len(numbers) > 1)} {listed}."
    return [note] * bool(numbers)

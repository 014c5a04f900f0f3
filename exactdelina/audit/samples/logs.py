"""A log of rolls, a piece at a time: a list, a column, or values with their counts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from exactdelina.audit import answers
from exactdelina.audit.files import text
from exactdelina.audit.files.cells import Line
from exactdelina.audit.files.layouts import COMMENT
from exactdelina.audit.files.sheets import Reader
from exactdelina.audit.samples import headings
from exactdelina.audit.tables import columns
from exactdelina.base import literals
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.base.layout import counted

_ROWS_AT_ONCE = 50_000
_NOTHING = "", "-", "na", "n/a", "nan"  # as spreadsheets, R and pandas write a gap
_GAPS = str.maketrans(",;|[]\"'", "       ")
_EMPTY_CELL = re.compile(r"[,;\t] *(?=[,;\t])")


class Batch(NamedTuple):
    """`where` says where the value at an index of `counts` first stands."""

    counts: Sequence[tuple[Any, int]]
    where: Callable[[int], str]


class Log:
    """`is_result` helps to tell samples from titles and numbering."""

    def __init__(
        self, path: Path, column: str | None, is_result: Callable[[Any], bool], has_words: bool
    ) -> None:
        self._is_result, self._has_words, self._empty = is_result, has_words, 0
        self._value, self._is_known = lru_cache(2**16)(self._read), lru_cache(2**12)(self._knows)
        role = columns.also(column, headings.role_of)
        self._reader = reader = Reader(text.pieces(path), role, self._is_datum)
        self._places = headings.Places(None, None, "")
        if reader.first and (not reader.layout or reader.layout.usual):
            self._places = headings.places_in(reader.header, reader.first, column, self._is_known)
        elif reader.first and not has_words:
            raise InputError(f"line {reader.first[0].number}: no samples follow; give one a line")

    def notes(self) -> list[str]:
        """Say how it was read, so far."""
        empty = f"Passed over {counted(self._empty, 'empty cell')}." * bool(self._empty)
        return [*self._reader.notes(), *filter(None, [self._places.note, empty])]

    def batches(self) -> Iterator[Batch]:
        """A plain list is the commonest long log, and is counted without being split into rows."""
        layout, (value, times, _) = self._reader.layout, self._places
        if value is not None or not layout or layout.is_markdown:
            return self._of_rows(value, times)
        # A result that is no number may hold a gap, as a tuple does.
        is_whole = self._has_words and len(layout.usual) == 1
        return self._of_list(is_whole)

    def _is_datum(self, cell: str) -> bool:
        return answers.is_number(cell) or (self._has_words and self._is_known(cell))

    def _knows(self, cell: str) -> bool:
        try:
            return bool(cell) and self._is_result(self._value(cell))
        except InputError:
            return False

    def _read(self, cell: str) -> Any:
        if not self._has_words:
            return columns.integer(cell)
        if cell.lower() in ("true", "false"):
            return cell.lower() == "true"
        return int(cell) if re.fullmatch("[0-9]{1,99}", cell) else literals.value(cell)

    def _of_list(self, by_lines: bool) -> Iterator[Batch]:
        def tokens(part: str) -> list[str]:
            if by_lines:
                return [x for line in part.split("\n") if (x := line.strip(" \t,;"))]
            return part.translate(_GAPS).split()

        def where(number: int, part: str, cells: list[str], index: int) -> str:
            lines = enumerate(part.split("\n"), number)
            return f"line {next(n for n, line in lines if cells[index] in tokens(line))}"

        for number, whole in self._reader.parts(not by_lines):
            part = COMMENT.sub("", whole) if "#" in whole or "`" in whole else whole
            if any(2 * x in part for x in ",;\t"):
                self._empty += len(_EMPTY_CELL.findall(part))
            found = Counter(tokens(part))
            yield self._batch(found, partial(where, number, part, list(found)))

    def _of_rows(self, value: int | None, times: int | None) -> Iterator[Batch]:
        reader, found, places = self._reader, Counter[str](), dict[str, int]()
        width = len(reader.header.cells) if reader.header else max(len(x[1]) for x in reader.first)
        for done, line in enumerate(reader.rows(), 1):
            if len(line.cells) > width and value is not None:
                raise InputError(
                    f"line {line.number}: {len(line.cells)} cells where {width} were expected; "
                    "put quotes round any cell that holds the separator"
                )
            count = 1 if times is None else _count(line, times)
            for cell in line.cells if value is None else [line.cell(value)]:
                if times is not None and count and self._is_gap(cell):
                    raise InputError(f"line {line.number}: {shown(cell)} is no result; mend it")
                places.setdefault(cell, line.number)
                found[cell] += count
            if done % _ROWS_AT_ONCE == 0:
                yield self._batch(found, partial(_line_of, list(places.values())))
                found, places = Counter(), {}
        yield self._batch(found, partial(_line_of, list(places.values())))

    def _batch(self, found: Counter[str], where: Callable[[int], str]) -> Batch:
        counts, indices = [], []
        for index, (cell, count) in enumerate(found.items()):
            if self._is_gap(cell):
                self._empty += count
                continue
            try:
                counts.append((self._value(cell), count))
            except InputError as error:
                raise InputError(f"{where(index)}: {error}") from None
            indices.append(index)
        return Batch(counts, lambda place: where(indices[place]))

    def _is_gap(self, cell: str) -> bool:
        return cell.lower() in _NOTHING and not self._is_known(cell)


def _count(line: Line, place: int) -> int:
    with columns.at(line):
        if not (cell := line.cell(place)):
            raise InputError("its count is missing; write 0 for none")
        grouped = re.fullmatch(r"[1-9][0-9]{0,2}([, ][0-9]{3})+", cell)
        if (count := columns.integer(re.sub("[, ]", "", cell) if grouped else cell, True)) < 0:
            raise InputError("a count cannot be negative; correct it")
    return count


def _line_of(numbers: Sequence[int], index: int) -> str:
    return f"line {numbers[index]}"

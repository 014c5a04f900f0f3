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
_NOTHING = "", "-", "na", "n/a", "nan", "[", "]"  # as spreadsheets, R and pandas write a gap
_GAPS = str.maketrans(",;|[]\"'", "       ")
_INDEX = re.compile(r"(?m)^ *\[[0-9]+\](?= +-?[0-9])")  # with which R starts a line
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
            names = reader.header.cells if reader.header and len(reader.header.cells) == 1 else []
            above = (*reader.above.split("\n"), *names) if has_words else ()
            for word in (x for x in above if x.isalpha() and not role(x)):
                raise InputError(f"{shown(word)} is no result; if it is a title, put # before it")
        elif reader.first and not has_words:
            raise InputError(f"line {reader.first[0].number}: no samples follow; give one a line")

    def notes(self) -> list[str]:
        """Say how it was read, so far."""
        empty = f"Passed over {counted(self._empty, 'empty cell')}." * bool(self._empty)
        return [*self._reader.notes(), *filter(None, [self._places.note, empty])]

    def batches(self) -> Iterator[Batch]:
        """A plain list is the commonest long log, and is counted without being split into rows."""
        layout, (value, times, _) = self._reader.layout, self._places
        if value is not None or not layout or layout.is_markdown or self._has_words:
            return self._of_rows(value, times)
        return self._of_list()

    def _is_datum(self, cell: str) -> bool:
        return answers.is_number(cell.strip("[]")) or (self._has_words and self._is_known(cell))

    def _knows(self, cell: str) -> bool:
        try:
            return bool(cell) and self._is_result(self._value(cell))
        except InputError:
            return False

    def _read(self, cell: str) -> Any:
        if not self._has_words:
            return columns.integer(cell.strip("[]"))
        if cell.count("[") != cell.count("]"):  # it is at an end of a printed list
            cell = cell.strip("[]'")
        if cell.lower() in ("true", "false"):
            return cell.lower() == "true"
        return int(cell) if re.fullmatch("[0-9]{1,99}", cell) else literals.value(cell)

    def _of_list(self) -> Iterator[Batch]:
        def tokens(part: str) -> list[str]:
            return part.translate(_GAPS).split()

        def where(number: int, part: str, cells: list[str], index: int) -> str:
            lines = enumerate(part.split("\n"), number)
            return f"line {next(n for n, line in lines if cells[index] in tokens(line))}"

        for number, whole in self._reader.parts(may_split=True):
            part = COMMENT.sub("", whole) if any(x in whole for x in "#`:") else whole
            part = _INDEX.sub("", part) if "] " in part else part
            if any(2 * x in part for x in ",;\t"):
                self._empty += len(_EMPTY_CELL.findall(part))
            found = Counter(tokens(part))
            yield self._batch(found, partial(where, number, part, list(found)))

    def _of_rows(self, value: int | None, times: int | None) -> Iterator[Batch]:
        reader, found, places = self._reader, Counter[str](), dict[str, int]()
        width = len(reader.header.cells) if reader.header else 0
        width = width or max((len(x.cells) for x in reader.first), default=0)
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
        counts, indices = list[tuple[Any, int]](), list[int]()
        for index, (cell, count) in enumerate(found.items()):
            if self._is_gap(cell):
                self._empty += count * (cell not in ("[", "]"))
                continue
            try:
                values = self._samples_in(cell)
            except InputError as error:
                raise InputError(f"{where(index)}: {error}") from None
            counts += ((value, count) for value in values)
            indices += [index] * len(values)
        return Batch(counts, lambda place: where(indices[place]))

    def _samples_in(self, cell: str) -> Sequence[Any]:
        """Results that are tuples may stand several to a line, which is then one cell."""
        value = self._value(cell)
        is_row = isinstance(value, list | tuple) and value and not self._is_known(cell)
        is_row = is_row and isinstance(value[0], list | tuple) and self._is_result(value[0])
        return value if is_row else [value]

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

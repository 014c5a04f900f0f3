"""Reading a log of rolls, a piece at a time: a list, a column, or values with their counts."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from exactdelina.audit import answers
from exactdelina.audit.tables import columns, sheets, text
from exactdelina.audit.tables.sheets import Line
from exactdelina.base import literals
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, LimitError

_HEAD, _HEAD_LINES, _LONGEST_LINE = 2**16, 200, 2**22
_ROWS_AT_ONCE = 50_000
_NAMES = {
    "count": "count counts frequency freq times occurrences observed tally throws trials n",
    "value": "roll rolls rolled result results outcome total sum value values face die dice score "
    "sample samples successes hits damage x k",
}
_MAY_NUMBER_ROWS = "n", "trials", "throws"
_GAPS = str.maketrans(",;|[]\"'", "       ")
_COMMENT = re.compile(r"(?m)^[ \t]*(#|```).*$")


class Batch(NamedTuple):
    """`where` says where the value at an index of `counts` first stands."""

    counts: Sequence[tuple[Any, int]]
    where: Callable[[int], str]


class Log:
    """`notes` says how it was read. `is_result` tells a word that is a sample from a title."""

    def __init__(
        self, path: Path | None, column: str | None, is_result: Callable[[Any], bool] | None
    ):
        self.column, self.is_result, self.notes = column, is_result, list[str]()
        self._pieces, self._head = text.pieces(path), ""
        while len(self._head) < _HEAD and (piece := next(self._pieces, None)) is not None:
            self._head += piece
        self._value = lru_cache(2**16)(self._read)

    def batches(self) -> Iterator[Batch]:
        head = self._head[:_HEAD]
        head = head[: head.rfind("\n") + 1 or None] if len(self._head) > _HEAD else head
        if head.lstrip()[:1] == "{":
            raise InputError(
                "line 1: this is a JSON object; give a list, or rows of value and count"
            )
        head = _COMMENT.sub(lambda x: x[0] if re.match(r"#\s*[,;\t]", x[0]) else "", head)
        role = columns.also(self.column, _role)
        separator = _by_header(head, role) or sheets.separator_of(head, 2, role)
        if self.is_result and not re.search(
            r"(?m)^\s*[^(\[\s].*[,;\t|:].*[0-9]|^\w+\s+[0-9]", head
        ):
            separator = "\0"  # a line may be a tuple, or hold spaces
        lines = list(islice(sheets.split(head, separator, strict=False), _HEAD_LINES))
        start = next((i for i, line in enumerate(lines) if self._is_row(line)), None)
        if start is None:
            number = lines[-1].number if lines else 1
            raise InputError(f"line {number}: no samples were found; give one on each line")
        start = _below_names(lines, start, role)
        rows, header = lines[start:], None
        if start and len(lines[start - 1].cells) == len(rows[0].cells):
            header = lines[start - 1]
        self.notes += sheets.passed_over([x.number for x in lines[: start - bool(header)]])
        if places := self._places(header, rows):
            return self._of_columns(separator, rows[0], header, *places)
        return self._of_list(
            rows[0].number, separator == "\0" and not re.search(r"(?m)^\w+ ?[,;]", head)
        )

    def _is_row(self, line: Line) -> bool:
        cells = [cell.strip("[] ") for cell in line.cells if cell]
        if self.is_result and any(
            self._is_known(x) for x in (*line.cells, *re.split("[,;]", line.cells[0]))
        ):
            return True
        numbers = [answers.is_number(cell) for cell in cells]
        # A title may hold a number, as in `Rolls, 2026`, but a row of a log has more than words.
        return all(numbers) or (
            any(numbers) and (numbers[0] or len(cells) > 2 or not self._is_title(line))
        )

    def _is_title(self, line: Line) -> bool:
        following = self._head[:_HEAD].split("\n")[line.number : line.number + 3]
        return not all(re.search("[^0-9\\s,;.|:+-]", x) for x in following if x.strip())

    def _is_known(self, cell: str) -> bool:
        try:
            return bool(self.is_result and self.is_result(self._value(cell.strip())))
        except InputError:
            return False

    def _places(self, header: Line | None, rows: Sequence[Line]) -> tuple[int, int | None] | None:
        """The columns of the values and of any counts. None for a plain list."""
        names, width = header.cells if header else [], len(rows[0].cells)
        filled = [i for i in range(width) if rows[0].cells[i] or (names and names[i])]
        first = (header or rows[0]).number
        counts = [i for i, name in enumerate(names) if _role(name) == "count"]
        values = [i for i, name in enumerate(names) if _role(name) == "value"]
        if self.column is not None:
            values = [i for i, x in enumerate(names) if x.lower() == self.column.strip().lower()]
            if len(values) != 1:
                raise InputError(f"line {first}: no single column is named {shown(self.column)}")
            counts = [i for i in counts if i not in values]
        if (
            len(filled) == 1
            and filled == counts
            and names[filled[0]].lower() == "count"
            and width > 1
        ):
            raise InputError(f"line {first}: the counts have no values beside them; add those")
        if len(filled) == 1 and (header or all(len(x.cells) <= width for x in rows)):
            return None
        if len(values) == len(counts) == 1 and names[counts[0]].lower() in _MAY_NUMBER_ROWS:
            cells = [x.cells[counts[0]] for x in rows if len(x.cells) > counts[0]]
            counts = [] if _are_indices(cells) else counts
        if not values and len(counts) == 1 and len(filled) == 2:
            values = [i for i in filled if i not in counts]
        if len(values) == 1 and len(counts) <= 1:
            also = f", and {shown(names[counts[0]])} as their counts" if counts else ""
            self.notes.append(f"Read {shown(names[values[0]])} as the samples{also}.")
            return values[0], counts[0] if counts else None
        if not header and not self._is_table(rows, filled):
            self.notes.append("Read as a list of samples, several on a line.")
            return None
        if not header and len(filled) == 2 and _is_tally(rows, filled[0], self.is_result is None):
            self.notes.append("Read the columns as a value and its count.")
            return filled[0], filled[1]
        fix = (
            "name it with --column" if header else "head the columns, as in `roll` or `roll,count`"
        )
        raise InputError(f"line {first}: cannot tell which column holds the samples; {fix}")

    def _is_table(self, rows: Sequence[Line], filled: Sequence[int]) -> bool:
        """Whether its columns seem to differ in kind."""
        cells = [cell.strip("[] ") for row in rows for cell in row.cells if cell]
        kinds = {answers.is_number(cell) for cell in cells}
        if len(rows) == 1 or not any(kinds):
            return len(kinds) > 1 and len(filled) == 2
        return (
            len(filled) == 2 or len(kinds) > 1 or _are_indices([x.cells[filled[0]] for x in rows])
        )

    def _read(self, cell: str) -> Any:
        if not self.is_result:
            return columns.integer(cell)
        if cell.lower() in ("true", "false"):
            return cell.lower() == "true"
        return int(cell) if re.fullmatch("[0-9]{1,99}", cell) else literals.value(cell)

    def _whole_lines(self, first: int, may_split: bool) -> Iterator[tuple[int, str]]:
        """From that line on, with the number of each piece's first line."""
        number, rest = 1, ""
        for piece in chain([self._head], self._pieces, ["\n"]):
            rest += piece
            end = rest.rfind("\n") + 1
            if not end and may_split:
                end = max(map(rest.rfind, " ,;\t")) + 1
            if len(rest) - end > _LONGEST_LINE:
                raise LimitError(f"line {number} is too long; put one sample on each line")
            part, rest, skipped = rest[:end], rest[end:], 0
            if number < first:
                skipped = min(first - number, part.count("\n"))
                part = part.split("\n", skipped)[-1]
            yield number + skipped, part
            number += skipped + part.count("\n")

    def _of_list(self, first: int, by_lines: bool) -> Iterator[Batch]:
        def tokens(part: str) -> list[str]:
            return (
                list(filter(None, map(str.strip, part.split("\n"))))
                if by_lines
                else part.translate(_GAPS).split()
            )

        def where(number: int, part: str, cells: list[str], index: int) -> str:
            lines = enumerate(part.split("\n"), number)
            return f"line {next(n for n, line in lines if cells[index] in tokens(line))}"

        for number, whole in self._whole_lines(first, not by_lines):
            part = _COMMENT.sub("", whole) if "#" in whole or "`" in whole else whole
            found = Counter(tokens(part))
            yield self._batch(list(found.items()), partial(where, number, part, list(found)))

    def _of_columns(
        self, separator: str, first: Line, header: Line | None, value: int, count: int | None
    ) -> Iterator[Batch]:
        pieces = (part for _, part in self._whole_lines(first.number, False))
        lines = (line for part in pieces for line in io.StringIO(part))
        width, found, places = len(first.cells), Counter[str](), dict[str, int]()
        for number, cells in sheets.split_lines(lines, separator, first.number):
            opening = next(filter(None, cells)).lower()
            if (header and cells == header.cells) or opening.startswith(("#", "```")):
                continue
            if opening in ("total", "sum") and (count is not None or value):
                self.notes += sheets.passed_over([number])
                continue
            if len(cells) > width or len(cells) <= max(value, count or 0) or not cells[value]:
                raise InputError(
                    f"line {number}: expected {width} cells, with a sample; mend or drop it"
                )
            places.setdefault(cells[value], number)
            found[cells[value]] += 1 if count is None else _count(Line(number, cells), count)
            if number % _ROWS_AT_ONCE == 0:
                yield self._batch(list(found.items()), partial(_line_of, list(places.values())))
                found, places = Counter(), {}
        yield self._batch(list(found.items()), partial(_line_of, list(places.values())))

    def _batch(self, cells: Sequence[tuple[str, int]], where: Callable[[int], str]) -> Batch:
        counts = []
        for index, (cell, count) in enumerate(cells):
            try:
                counts.append((self._value(cell), count))
            except InputError as error:
                raise InputError(f"{where(index)}: {error}") from None
        return Batch(counts, where)


def _role(name: str) -> str | None:
    words = set(columns.words(name))
    if {"number", "no"} & words:  # `number of rolls` counts, and `roll number` is no sample
        return "count" if "of" in words and not words & {"successes", "hits"} else None
    if re.fullmatch(r"[0-9]*d[0-9]+\S*", name.lower()):
        return "value"
    return next((role for role, names in _NAMES.items() if words & set(names.split())), None)


def _by_header(head: str, role: sheets.Role) -> str | None:
    """The separator of a log whose other columns are not numbers, but may hold some."""
    for separator in "\t;|,":
        lines = list(islice(sheets.split(head, separator, strict=False), _HEAD_LINES // 10))
        for header, row in pairwise(lines):
            if len(header.cells) == len(row.cells) > 1 and any(map(role, header.cells)):
                return separator
    return None


def _below_names(lines: Sequence[Line], start: int, role: sheets.Role) -> int:
    """A title that holds a number looks like a row, until a header turns up under it."""
    for at, line in enumerate(lines[start : min(start + 3, len(lines) - 1)], start):
        numbers = list(map(answers.is_number, line.cells))
        if all(numbers):
            break
        if at > start and not any(numbers) and any(map(role, line.cells)):
            return at + 1
    return start


def _are_indices(cells: Sequence[str]) -> bool:
    numbers = [int(x) for x in cells if x.isdecimal() and len(x) < 20]
    return len(cells) > 3 and numbers in (list(range(len(cells))), list(range(1, len(cells) + 1)))


def _is_tally(rows: Sequence[Line], place: int, is_numeric: bool) -> bool:
    """No value repeats. A long run of 1, 2, 3 … with small numbers beside it is a numbered log."""
    cells = [row.cells[place] for row in rows]
    is_numbered = _are_indices(cells) and len(rows) > 100
    return (
        len(set(cells)) == len(cells)
        and not is_numbered
        and (not is_numeric or answers.is_number(cells[0]))
    )


def _count(line: Line, place: int) -> int:
    cell = line.cells[place]
    with columns.at(line):
        grouped = re.fullmatch(r"[1-9][0-9]{0,2}([, ][0-9]{3})+", cell)
        if (count := columns.integer(re.sub("[, ]", "", cell) if grouped else cell, True)) < 0:
            raise InputError("a count cannot be negative; correct it")
    return count


def _line_of(numbers: Sequence[int], index: int) -> str:
    return f"line {numbers[index]}"

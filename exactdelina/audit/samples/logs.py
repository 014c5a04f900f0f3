"""Reading a log of rolls, a piece at a time: a list, a column, or values with their counts."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from exactdelina.audit import answers
from exactdelina.audit.samples import headings
from exactdelina.audit.tables import columns, sheets, text
from exactdelina.audit.tables.sheets import Line
from exactdelina.base import literals
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.spelling import Option

_HEAD, _HEAD_LINES, _LONGEST_LINE = 2**16, 200, 2**22
_USUAL_TALLY, _LONGEST_TALLY = 30, 150  # rows
_ROWS_AT_ONCE = 50_000
_MAY_NUMBER_ROWS = "n", "trials", "throws"
_GAPS = str.maketrans(",;|[]\"'", "       ")
# A spreadsheet's error, such as #DIV/0! or #N/A, stands for a sample. It is no comment.
_COMMENT = re.compile(r"(?m)^[ \t]*(#(?![A-Z/0_]+[!?]|N/A)|```).*$")


class Batch(NamedTuple):
    """`where` says where the value at an index of `counts` first stands."""

    counts: Sequence[tuple[Any, int]]
    where: Callable[[int], str]


class Log:
    """`notes` says how it was read. `is_result` helps to tell samples from titles and numbering."""

    def __init__(
        self,
        path: Path,
        column: str | None,
        is_result: Callable[[Any], bool],
        has_words: bool,
    ) -> None:
        self.column, self.notes = column, list[str]()
        self.is_result, self.has_words = is_result, has_words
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
        role = columns.also(self.column, headings.role_of)
        separator = headings.separator_by_header(head, role) or sheets.separator_of(
            head, 2 - self.has_words, role
        )
        if self.has_words and not re.search(
            r"(?m)^\s*[^(\[\s].*[,;\t|:].*[0-9]|^\w+\s+[0-9]", head
        ):
            separator = "\0"  # a line may be a tuple, or hold spaces
        lines = list(islice(sheets.split(head, separator, strict=False), _HEAD_LINES))
        start = next((i for i, line in enumerate(lines) if self._is_row(line)), None)
        if start is None:
            number = lines[-1].number if lines else 1
            raise InputError(f"line {number}: no samples were found; give one on each line")
        start = headings.with_spoiled_rows(lines, headings.below_names(lines, start, role), role)
        if lines[start].cells == ["", "0"] and start + 1 < len(lines):  # as pandas heads a Series
            lines[start], start = Line(lines[start].number, ["index", "sample"]), start + 1
        while self.has_words and start and headings.is_impossible_sample(lines, start - 1):
            start -= 1
        rows, header = lines[start:], None
        if start and len(lines[start - 1].cells) == len(rows[0].cells):
            header = lines[start - 1]
        self.notes += sheets.passed_over([x.number for x in lines[: start - bool(header)]])
        if places := self._places(header, rows):
            return self._of_columns(separator, rows[0], header, *places)
        if header and self.has_words:
            self.notes.append(f"Read line {header.number} as a heading, not as a sample.")
        return self._of_list(
            rows[0].number, separator == "\0" and not re.search(r"(?m)^\w+ ?[,;]", head)
        )

    def _is_row(self, line: Line) -> bool:
        cells = [cell.strip("[] ") for cell in line.cells if cell]
        if self.has_words and any(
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
            return self.is_result(self._value(cell.strip()))
        except InputError:
            return False

    def _places(self, header: Line | None, rows: Sequence[Line]) -> tuple[int, int | None] | None:
        """The columns of the values and of any counts. None for a plain list."""
        names, width = header.cells if header else [], len(rows[0].cells)
        filled = [i for i in range(width) if rows[0].cells[i] or (names and names[i])]
        first = (header or rows[0]).number
        counts = [i for i, name in enumerate(names) if headings.role_of(name) == "count"]
        values = [i for i, name in enumerate(names) if headings.role_of(name) == "value"]
        if self.column is not None:
            values = columns.named(names, self.column)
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
            counts = [] if headings.are_indices(cells) else counts
        if not values and len(counts) == 1 and len(filled) == 2:
            values = [i for i in filled if i not in counts]
        if len(values) == 1 and len(counts) <= 1:
            if not counts and self.column is None:
                headings.refuse_unnamed_counts(first, names, rows, values[0])
            also = f", and {shown(names[counts[0]])} as their counts" if counts else ""
            self.notes.append(f"Read {shown(names[values[0]])} as the samples{also}.")
            return values[0], counts[0] if counts else None
        if not header and not self._is_table(rows, filled):
            self.notes.append("Read as a list of samples, several on a line.")
            return None
        if not header and len(filled) == 2 and (places := self._of_two(rows, *filled)):
            return places
        fix = (
            f"name it with {Option.COLUMN}"
            if header
            else "head the columns, as in `roll` or `roll,count`"
        )
        raise InputError(f"line {first}: cannot tell which column holds the samples; {fix}")

    def _of_two(self, rows: Sequence[Line], left: int, right: int) -> tuple[int, int | None] | None:
        """With no header, they are a tally or a numbered log. None if they may be either."""
        firsts, seconds = ([x.cell(i) for x in rows] for i in (left, right))
        if headings.are_indices([x.removesuffix(".") for x in firsts]):
            may_be_log = len(rows) > _LONGEST_TALLY or all(map(self._is_known, seconds))
            # A tally may have a row or two for impossible results.
            if may_be_log and sum(not self._is_known(x) for x in firsts) > 2:
                self.notes.append("Read the first column as numbering, and the second as samples.")
                return right, None
            if may_be_log and len(rows) > _USUAL_TALLY:
                return None
        if len(set(firsts)) < len(firsts) or not (self.has_words or answers.is_number(firsts[0])):
            return None
        self.notes.append("Read the columns as a value and its count.")
        return left, right

    def _is_table(self, rows: Sequence[Line], filled: Sequence[int]) -> bool:
        """Whether its columns seem to differ in kind."""
        cells = [cell.strip("[] ") for row in rows for cell in row.cells if cell]
        kinds = {answers.is_number(cell) for cell in cells}
        if len(rows) == 1 or not any(kinds):
            return len(kinds) > 1 and len(filled) == 2
        return (
            len(filled) == 2
            or len(kinds) > 1
            or headings.are_indices([x.cells[filled[0]] for x in rows])
        )

    def _read(self, cell: str) -> Any:
        if not self.has_words:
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
            opening = next(filter(None, cells))
            if (header and cells == header.cells) or _COMMENT.match(opening):
                continue
            if opening.lower() in ("total", "sum") and (count is not None or value):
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


def _count(line: Line, place: int) -> int:
    cell = line.cells[place]
    with columns.at(line):
        grouped = re.fullmatch(r"[1-9][0-9]{0,2}([, ][0-9]{3})+", cell)
        if (count := columns.integer(re.sub("[, ]", "", cell) if grouped else cell, True)) < 0:
            raise InputError("a count cannot be negative; correct it")
    return count


def _line_of(numbers: Sequence[int], index: int) -> str:
    return f"line {numbers[index]}"

"""Lines of text, split into cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from exactdelina.audit import answers
from exactdelina.base.errors import InputError

GAPS = "  ", " "  # wide gaps, and any gap
SEPARATORS = "\t", ";", "|", ",", ":", *GAPS  # in order of preference
_RULED = re.compile(r":?[-=+]*:?")
_JOINED = re.compile(r"(?<=[0-9]) %| \\+ | \(%\)|\([^()]*[,<=>≤≥][^()]*\)")  # gaps within a cell
_PHRASE = re.compile(r"(?i)\b(at|or|[a-z]{4,7}(?= than\b)) (?=[a-z])")


class Line(NamedTuple):
    number: int
    cells: list[str]

    def cell(self, place: int) -> str:
        """Give the cell, which is empty past the end of a short line."""
        return self.cells[place] if place < len(self.cells) else ""


def plain_number(cell: str) -> str:
    """Give a cell without its percent sign, and with a point for a decimal comma."""
    return cell.removesuffix("%").rstrip().replace(",", ".")


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number, or an open range such as `20+`."""
    return not cell.endswith(",") and answers.is_number(plain_number(cell).strip("<=>≤≥+ "))


def split(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Line]:
    """Give the lines that hold anything. The first has that number."""
    if separator in GAPS:
        yield from _split_at_gaps(lines, separator, first)
        return
    # Spaces after a closing quote are harmless, but the strict reader refuses them.
    spaces, number = re.compile(rf'" +(?=[{separator}]|$)'), first
    tidied = (spaces.sub('"', line) if '" ' in line else line for line in lines)
    reader = csv.reader(tidied, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            cells = [cell.strip().strip("'*") for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not all(map(_RULED.fullmatch, cells)):
                yield Line(number, cells)
            number = first + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"line {number}: {error}; look for a stray quote or an overlong cell"
        ) from None


def _split_at_gaps(lines: Iterable[str], separator: str, first: int) -> Iterator[Line]:
    gap = r"[ \t]+" if separator == " " else r"[ \t]{2,}"
    cell = re.compile(rf'"([^"]*)"|((?:(?!{gap})[^\r\n])+)|{gap}')
    for number, line in enumerate(lines, first):
        joined = _PHRASE.sub(r"\1_", _JOINED.sub(lambda x: x[0].replace(" ", ""), line))
        found = (match[1] or match[2] or "" for match in cell.finditer(joined.strip()))
        cells = [word.strip() for word in found if word.strip()]
        if not all(map(_RULED.fullmatch, cells)):
            yield Line(number, cells)

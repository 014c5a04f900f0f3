"""What the first lines of a log say: which are titles, and what its columns hold."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise

from exactdelina.audit import answers
from exactdelina.audit.tables import columns, sheets
from exactdelina.audit.tables.sheets import Line
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.base.spelling import Option

_MOST_TITLES = 20
_NAMES = {
    "count": "count counts frequency freq times occurrences occurences observed seen tally throws "
    "trials n",
    "value": "roll rolls rolled result results outcome total sum value values face die dice score "
    "sample samples successes hits damage x k",
}


def role_of(name: str) -> str | None:
    words = set(columns.words(name))
    if {"expected", "theoretical"} & words:
        return None
    if {"number", "no"} & words:  # `number of rolls` counts, and `roll number` is no sample
        return "count" if "of" in words and not words & {"successes", "hits"} else None
    if re.fullmatch(r"[0-9]*d[0-9]+\S*", name.lower()):
        return "value"
    return next((role for role, names in _NAMES.items() if words & set(names.split())), None)


def separator_by_header(head: str, role: sheets.Role) -> str | None:
    """The separator of a log whose other columns are not numbers, but may hold some."""
    for separator in "\t;|,":
        lines = list(islice(sheets.split(head, separator, strict=False), _MOST_TITLES))
        for header, row in pairwise(lines):
            if len(header.cells) == len(row.cells) > 1 and any(map(role, header.cells)):
                return separator
    return None


def below_names(lines: Sequence[Line], start: int, role: sheets.Role) -> int:
    """A title that holds a number looks like a row, until a header turns up under it."""
    for at, line in enumerate(lines[start : min(start + 3, len(lines) - 1)], start):
        numbers = list(map(answers.is_number, line.cells))
        if all(numbers):
            break
        if at > start and not any(numbers) and any(map(role, line.cells)):
            return at + 1
    return start


def with_spoiled_rows(lines: Sequence[Line], start: int, role: sheets.Role) -> int:
    """Between a header and the first sound row, a line with a number is a row, and no title."""
    for at in reversed(range(start)):
        cells = lines[at].cells
        if len(cells) != len(lines[start].cells):
            break
        if not any(map(answers.is_number, cells)):
            return at + 1 if any(map(role, cells)) else start
    return start


def are_indices(cells: Sequence[str]) -> bool:
    numbers = [int(x) for x in cells if x.isdecimal() and len(x) < 20]
    return len(cells) > 3 and numbers in (list(range(len(cells))), list(range(1, len(cells) + 1)))


def is_impossible_sample(lines: Sequence[Line], at: int) -> bool:
    """No title is a tuple, stands twice in a row, or has counts where the row under it has."""
    cells, below = lines[at].cells, lines[at + 1].cells
    numbers = [list(map(answers.is_number, row)) for row in (cells, below)]
    is_repeated = cells == below or (at > 0 and cells == lines[at - 1].cells)
    return (
        cells[0][:1] in ("(", "[") or is_repeated or (any(numbers[0]) and numbers[0] == numbers[1])
    )


def refuse_unnamed_counts(line: int, names: Sequence[str], rows: Sequence[Line], own: int) -> None:
    """Samples repeat. Distinct values beside other numbers are likely a tally, or numbering."""

    def column(place: int) -> list[str]:
        return [row.cell(place) for row in rows if row.cells[own:]]

    values = [x for x in column(own) if x.lower() not in ("total", "sum")]
    if len(values) < 2 or len(set(values)) < len(values):
        return
    for place, name in enumerate(names):
        if place != own and answers.is_number(column(place)[0]) and not are_indices(column(place)):
            raise InputError(
                f"line {line}: {shown(names[own])} never repeats, so {shown(name)} may hold counts "
                f"or the samples; head counts `count`, or name the samples with {Option.COLUMN}"
            )

"""Which column of a log holds its samples, and which their counts."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from exactdelina.audit import answers
from exactdelina.audit.files.cells import Line
from exactdelina.audit.tables import columns
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.base.spelling import Option

_USUAL_TALLY, _LONGEST_TALLY = 30, 150  # rows
_MAY_NUMBER_ROWS = "n", "trials", "throws"
_MAY_COUNT = "rolls", "flips", "tosses"
_NO_TALLY = {"expected", "theoretical", "relative", "cumulative"}
_NUMBERED = "Read the first column as numbering, and the second as samples."
_NAMES = {
    "count": "count counts frequency freq times occurrences occurences observed seen tally throws "
    "trials n",
    "value": "roll rolls rolled result results outcome total sum value values face die dice score "
    "sample samples successes hits damage flip flips toss tosses coin card hand winner x k",
}


class Places(NamedTuple):
    """These are the columns of the samples and any counts. With neither, each cell is a sample."""

    value: int | None
    times: int | None
    note: str


def role_of(name: str) -> str | None:
    words = set(columns.words(name))
    if _NO_TALLY & words or ("dice" in words and {"count", "number"} & words):
        return None
    if {"number", "no"} & words:  # `number of rolls` counts, and `roll number` is no sample
        return "count" if "of" in words and not words & {"successes", "hits"} else None
    if re.fullmatch(r"[0-9]*d[0-9]+\S*", name.lower()):
        return "value"
    return next((role for role, names in _NAMES.items() if words & set(names.split())), None)


def places_in(
    header: Line | None, rows: Sequence[Line], column: str | None, is_result: Callable[[str], bool]
) -> Places:
    """Choose by the header and the first rows."""
    names = header.cells if header else []
    width = max(len(x.cells) for x in (header or rows[0], *rows))
    filled = [i for i in range(width) if any(x.cell(i) for x in (*rows, Line(0, names)))]
    first = (header or rows[0]).number
    counts, values = ([i for i, x in enumerate(names) if role_of(x) == r] for r in _NAMES)
    if len(values) == 2 and not counts and names[values[1]].lower() in _MAY_COUNT:
        faces = [x.cell(values[0]) for x in rows]
        is_tally = len(set(faces)) == len(faces) and all(map(is_result, faces))
        counts = [values.pop()] if is_tally else []
    if column is not None:
        if len(values := columns.named(names, column)) != 1:
            raise InputError(f"line {first}: no single column is named {shown(column)}")
        counts = [i for i in counts if i not in values]
    if names == ["", "0"]:  # as pandas heads a Series
        return Places(1, None, _NUMBERED)
    if names == ["", "count"] and filled == counts:
        raise InputError(f"line {first}: the counts have no values beside them; add those")
    if len(names) < 2 == len(rows) and len(rows[1].cells) == width > 3 and _rises(rows[0].cells):
        raise InputError(f"line {first}: this seems a tally across; give a value and count a line")
    if len(filled) == 1 or (len(names) == 1 and column is None):
        return Places(None, None, f"Read line {first} as a heading." * bool(header))
    if len(values) == len(counts) == 1 and names[counts[0]].lower() in _MAY_NUMBER_ROWS:
        counts = [] if _are_indices([x.cell(counts[0]) for x in rows]) else counts
    if not values and len(counts) == 1 and len(filled) == 2:
        values = [i for i in filled if i not in counts]
    if len(values) == 1 and len(counts) <= 1:
        if not counts and column is None:
            _refuse_unnamed_counts(first, names, rows, values[0])
        if counts and _are_swapped(rows, values[0], counts[0], is_result):
            raise InputError(f"line {first}: its names do not fit the columns; mend or remove them")
        also = f", and {shown(names[counts[0]])} as their counts" if counts else ""
        note = f"Read {shown(names[values[0]])} as the samples{also}."
        return Places(values[0], counts[0] if counts else None, note)
    found = _unnamed(rows, filled, is_result) if not header or filled == values else None
    if found and (not header or found.note == _NUMBERED):  # as under `Roll,Result`
        return found
    fix = f"name it with {Option.COLUMN}" if header else "head the columns, as in `roll,count`"
    raise InputError(f"line {first}: cannot tell which column holds the samples; {fix}")


def _unnamed(
    rows: Sequence[Line], filled: Sequence[int], is_result: Callable[[str], bool]
) -> Places | None:
    """With no header, two columns are a tally or a numbered log, and more are a list."""
    kinds = {answers.is_number(cell.strip("[]")) for row in rows for cell in row.cells if cell}
    firsts, seconds = ([x.cell(i) for x in rows] for i in filled[:2])
    is_numbered = _are_indices([x.removesuffix(".") for x in firsts])
    if len(kinds) == 1 and (len(rows) == 1 or kinds == {False} or len(filled) > 2):
        return None if is_numbered else Places(None, None, "Read as a list, several on a line.")
    if len(filled) > 2:
        return None
    if is_numbered and (len(rows) > _LONGEST_TALLY or all(map(is_result, seconds))):
        if sum(not is_result(x) for x in firsts) > 2:  # a tally may have a few impossible results
            return Places(filled[1], None, _NUMBERED)
        if len(rows) > _USUAL_TALLY:
            return None
    if _are_swapped(rows, filled[0], filled[1], is_result):  # as `uniq -c` gives them
        return Places(filled[1], filled[0], "Read the columns as a count and its value.")
    is_tally = len(set(firsts)) == len(firsts) and any(map(is_result, firsts))
    return (
        Places(filled[0], filled[1], "Read the columns as a value and its count.")
        if is_tally
        else None
    )


def _are_swapped(
    rows: Sequence[Line], value: int, count: int, is_result: Callable[[str], bool]
) -> bool:
    """Tell whether the counts could be a tally's values, and most of the values could not."""
    values, counts = ([x.cell(i) for x in rows] for i in (value, count))
    are_results = len(set(counts)) == len(counts) > 2 and all(map(is_result, counts))
    return are_results and 2 * sum(map(is_result, values)) < len(values)


def _rises(cells: Sequence[str]) -> bool:
    return all(map(str.isdecimal, cells)) and all(
        int(a[:20]) < int(b[:20]) for a, b in pairwise(cells)
    )


def _are_indices(cells: Sequence[str]) -> bool:
    numbers = [int(x) for x in cells if x.isdecimal() and len(x) < 20]
    return len(cells) > 3 and numbers in (list(range(len(cells))), list(range(1, len(cells) + 1)))


def _refuse_unnamed_counts(line: int, names: Sequence[str], rows: Sequence[Line], own: int) -> None:
    """Samples repeat. Distinct values beside other numbers are likely a tally, or numbering."""

    def column(place: int) -> list[str]:
        return [row.cell(place) for row in rows if row.cells[own:]]

    values = [x for x in column(own) if x.lower() not in ("total", "sum")]
    if len(values) < 2 or len(set(values)) < len(values):
        return
    for place, name in enumerate(names):
        if place != own and answers.is_number(column(place)[0]) and not _are_indices(column(place)):
            raise InputError(
                f"line {line}: {shown(names[own])} never repeats, so {shown(name)} may hold counts "
                f"or the samples; head counts `count`, or name the samples with {Option.COLUMN}"
            )

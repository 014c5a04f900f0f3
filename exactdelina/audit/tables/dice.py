"""A table of outcomes and their chances."""

import re
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from exactdelina.audit.answers import Answer
from exactdelina.audit.files import shapes, sheets, text
from exactdelina.audit.files.cells import Line, is_number
from exactdelina.audit.files.sheets import Sheet
from exactdelina.audit.tables import columns
from exactdelina.audit.tables.columns import ANSWER, CHANCE_WORDS
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.base.spelling import Option

KINDS = ("exact", "at-least", "at-most", "more-than", "less-than")
_NAMES = {
    "at-least": "atleast ormore orbetter orhigher orgreater orabove orover ge",
    "at-most": "atmost orless orlower orfewer orbelow orunder upto le",
    "more-than": "more greater higher above over exceed exceeds exceeding beat beats beating gt",
    "less-than": "less fewer lower below under lt",
    "exact": "exact exactly pmf",
    ANSWER: CHANCE_WORDS,
    "outcome": "outcome roll result total sum value n k x score target successes damage",
}


class Row(NamedTuple):
    where: str
    kind: str
    low: int | None  # the outcome, or the ends of an open range such as 20+
    high: int | None
    answer: Answer


class Column(NamedTuple):
    rows: list[Row]
    is_named: bool = False  # its name gave its kind


def read(path: Path, kind: str | None, column: str | None) -> tuple[list[Column], list[str]]:
    """`kind` applies to columns whose names do not say what they hold."""
    source, column = shapes.one_block(text.whole(path), column)
    sheet = _upright(sheets.of_text(source, columns.also(column, role)))
    roles = columns.assign(sheet, role, ["outcome"], column, notes_order=False)
    key = next(i for i, x in roles.items() if x == "outcome")
    if not kind and not sheet.header and role(sheet.above) in KINDS[:3]:  # a title may say
        kind = role(sheet.above)
    kinds = {i: (kind or "exact") if x == ANSWER else x for i, x in roles.items() if i != key}
    found = {i: Column([], roles[i] != ANSWER) for i in kinds}
    for line in sheet.rows:
        with columns.at(line):
            cells = columns.cells(line, sheet, roles)
            span = _span(cells[key])
            for i, meaning in kinds.items():
                answer = columns.answer(cells, i, sheet)
                if (
                    (answer.value or 0) > 1.001
                    and answer.place is not None
                    and "%" not in answer.text
                ):
                    raise InputError(f"{shown(cells[i])} is above 1; {_above_one(sheet, i)}")
                found[i].rows.append(Row(f" (line {line.number})", meaning, *span, answer))
    return list(found.values()), [_reading(sheet, key, kinds), *sheet.notes]


def _upright(sheet: Sheet) -> Sheet:
    """Turn a table that has its outcomes across, and a name at the start of each line."""
    lines = [*filter(None, [sheet.header]), *sheet.rows]
    firsts = [line.cells[0] for line in lines]
    if len(lines) < 2 or role(firsts[1]) in (None, "outcome") or any(map(is_number, firsts)):
        return sheet
    if not all(map(is_number, lines[0].cells[1:] or [""])):
        return sheet
    turned = list(zip_longest(*(line.cells for line in lines), fillvalue=""))
    rows = [Line(lines[0].number, list(cells)) for cells in turned[1:]]
    return Sheet(
        Line(lines[0].number, ["outcome", *firsts[1:]]),
        rows,
        [*sheet.notes, "Read with its outcomes across."],
    )


def role(name: str) -> str | None:
    spelled = re.sub(
        r"(?i)\bup[ _-]to\b", "upto", re.sub("<(?!=)", " lt ", re.sub(">(?!=)", " gt ", name))
    )
    words = set(columns.words(spelled)) or ({"outcome"} if name == "#" else set())
    found = next((role for role, names in _NAMES.items() if words & set(names.split())), None)
    if found in ("more-than", "less-than"):
        is_negated, is_inclusive = bool(words & {"no", "not"}), bool(words & {"orequal", "equal"})
        if is_negated or is_inclusive:
            return "at-least" if (found == "more-than") != is_negated else "at-most"
    return "at-most" if found not in KINDS and words & {"cumulative", "cdf"} else found


def _reading(sheet: Sheet, key: int, kinds: dict[int, str]) -> str:
    def name(place: int) -> str:
        heading = sheet.header.cell(place) if sheet.header else ""
        return shown(heading) if heading else f"column {place + 1}"

    parts = (
        f"{name(i)} as the chance of {'exactly' if x == 'exact' else x.replace('-', ' ')} that"
        for i, x in kinds.items()
    )
    return f"Read {name(key)} as the outcome, and {'; '.join(parts)}."


def _above_one(sheet: Sheet, place: int) -> str:
    percent = "if these are percentages, give them % signs or head the column 'percent'"
    cells = [cell for row in sheet.rows for cell in row.cells[place : place + 1]]
    if not all(cell.isdecimal() and len(cell) < 100 for cell in cells):
        return percent
    counts = f"if these are counts of real rolls, give the file to {Option.SAMPLES}"
    return f"{counts}; {percent}" if 90 <= sum(map(int, cells)) <= 110 else counts


def _span(cell: str) -> tuple[int | None, int | None]:
    if match := re.fullmatch(r"(?:>=|≥)\s*(.+)|(.+?)\s*\+", cell):
        return columns.integer(match[1] or match[2]), None
    if match := re.fullmatch(r"(?:<=|≤)\s*(.+)", cell):
        return None, columns.integer(match[1])
    if match := re.fullmatch(r"([<>])\s*(.+)", cell):
        end = columns.integer(match[2])
        return (end + 1, None) if match[1] == ">" else (None, end - 1)
    return (outcome := columns.integer(cell)), outcome

"""What the columns of a table mean, for Delina's loop and for dice."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from exactdelina.audit import answers, sheets
from exactdelina.audit.answers import Answer
from exactdelina.audit.sheets import Line, Sheet
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.loop.model import Loop

KINDS = ("exact", "at-least", "at-most")
_VALUE = "p prob probability probabilities chance percent percentage pct decimal fraction"
_LOOP_NAMES = {
    "T": "t threshold target",
    "G": "g guides guide",
    "sides": "sides",
    "copies": "copies",
    "value": f"{_VALUE} value answer result output expected actual forever",
}
_DICE_NAMES = {
    "at-least": "atleast ormore orbetter orhigher ge",
    "at-most": "atmost orless orlower orfewer cumulative cdf le",
    "exact": "exact exactly pmf",
    "value": _VALUE,
    "outcome": "outcome roll result total sum value n k x score target successes damage",
}


class LoopRow(NamedTuple):
    line: int
    loop: Loop
    answer: Answer


class DiceRow(NamedTuple):
    line: int
    kind: str
    low: int | None  # the outcome, or the ends of an open range such as 20+
    high: int | None
    answer: Answer


def loop_rows(
    path: Path, die: dict[str, int], column: str | None
) -> tuple[list[LoopRow], list[str]]:
    """`die` holds the sides and copies that the caller gave. The table may give them too."""
    sheet = _cases(path) if path.is_dir() else _loop_sheet(sheets.read_text(path))
    roles = _assign(sheet, _loop_role, ["T", "G"], column)
    values = [i for i, role in roles.items() if role == "value"]
    if len(values) > 1:
        raise _unclear(sheet, "more than one column may hold the answers; name one with --column")
    rows: list[LoopRow] = []
    for line in sheet.rows:
        with _at(line):
            cells = _cells(line, sheet, roles)
            commas = "," in cells[values[0]]
            got = {role: _integer(cells[i], commas) for i, role in roles.items() if role != "value"}
            for name in ("sides", "copies"):
                if name in got and die.setdefault(name, got[name]) != got[name]:
                    raise InputError(f"{name} is {got[name]} here, but {die[name]} for the audit")
            loop = Loop(got["T"], got["G"], **die)
            rows.append(LoopRow(line.number, loop, _answer(cells, values[0], sheet)))
    return rows, sheet.notes


def dice_rows(path: Path, kind: str | None, column: str | None) -> tuple[list[DiceRow], list[str]]:
    """`kind` applies to columns whose names do not say what they hold."""
    sheet = sheets.sheet(sheets.read_text(path), 2, _dice_role)
    roles = _assign(sheet, _dice_role, ["outcome"], column)
    rows = []
    for line in sheet.rows:
        with _at(line):
            cells = _cells(line, sheet, roles)
            low, high = _span(next(cells[i] for i, role in roles.items() if role == "outcome"))
            for i, role in roles.items():
                if role == "outcome":
                    continue
                answer = _answer(cells, i, sheet)
                if (
                    (answer.value or 0) > 1.001
                    and answer.place is not None
                    and "%" not in answer.text
                ):
                    raise InputError(
                        f"{shown(cells[i])} is above 1; if these are percentages, give them % "
                        "signs or head the column 'percent'"
                    )
                meaning = (kind or "exact") if role == "value" else role
                rows.append(DiceRow(line.number, meaning, low, high, answer))
    return rows, sheet.notes


def _words(name: str) -> list[str]:
    name = re.sub(r"(?<![a-z])(at|or)[\s_-]+(?=[a-z])", r"\1", name.lower())
    name = re.sub("≥|>=", " ge ", re.sub("≤|<=", " le ", name))
    return re.findall(r"[^\W_]+", name.replace("%", " percent "))


def _loop_role(name: str) -> str | None:
    words = _words(name)
    for role, names in _LOOP_NAMES.items():
        # P(T, G) holds answers, and `G_error` is no column of ours.
        if (
            words
            and words[0] in names.split()
            and (role == "value" or set(words) <= set(names.split()))
        ):
            return role
    return None


def _dice_role(name: str) -> str | None:
    words = set(_words(name)) or ({"outcome"} if name == "#" else set())
    if re.search(r"[<>](?!=)", name):  # P(X > k) is none of our kinds
        return None
    return next((role for role, names in _DICE_NAMES.items() if words & set(names.split())), None)


def _loop_sheet(text: str) -> Sheet:
    if not text.lstrip().startswith("{"):
        return sheets.sheet(text, 3, _loop_role)
    try:
        document = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
        if (document["format"], document["version"]) != ("exactdelina-table", "1"):
            raise ValueError
        die = [document["sides"], document["copies"]]
        cells = [[row["T"], row["G"], row["probability"], *die] for row in document["rows"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise InputError("JSON must be as the table command writes it, in version 1") from None
    rows = [Line(number, list(map(str, row))) for number, row in enumerate(cells, 1)]
    header = Line(0, ["T", "G", "probability", "sides", "copies"])
    return Sheet(header, rows, ["Line numbers count the entries of 'rows'."])


def _cases(folder: Path) -> Sheet:
    stems = sorted({path.stem for path in folder.iterdir() if path.suffix in (".in", ".ans")})
    rows = []
    for number, stem in enumerate(stems, 1):
        cells = [
            w for end in (".in", ".ans") for w in sheets.read_text(folder / (stem + end)).split()
        ]
        if len(cells) != 3:
            raise InputError(f"{stem}.in must hold T and G, and {stem}.ans one number")
        rows.append(Line(number, cells))
    return Sheet(Line(0, ["T", "G", "p"]), rows, ["Line numbers count the cases, by name."])


def _assign(
    sheet: Sheet, role_of: Callable[[str], str | None], keys: list[str], column: str | None
) -> dict[int, str]:
    """The role of each column that will be read."""
    if not sheet.rows:
        raise InputError("the table has no rows of numbers, so there is nothing to check")
    names = sheet.header.cells if sheet.header else []
    width = max(len(names), len(sheet.rows[0].cells))
    filled = [i for i in range(width) if any(any(row.cells[i : i + 1]) for row in sheet.rows)]
    roles = {i: role for i in filled if i < len(names) and (role := role_of(names[i]))}
    if column is not None:
        picked = [i for i, name in enumerate(names) if name.lower() == column.strip().lower()]
        if len(picked) != 1:
            raise _unclear(sheet, f"the header must have exactly one column named {shown(column)}")
        own = roles.get(picked[0])
        roles = {i: role for i, role in roles.items() if role in (*keys, "sides", "copies")}
        roles[picked[0]] = own if own in KINDS else "value"
    for key in keys:
        if list(roles.values()).count(key) > 1:
            raise _unclear(sheet, f"more than one column may be {key}; rename the others")
    missing = [key for key in keys if key not in roles.values()]
    spare = [i for i in filled if i not in roles]
    if not set(roles.values()) & {"value", *KINDS}:
        missing.append("value")
        # With no name to go by, the answers are the one column that is not whole numbers.
        if len(uneven := [i for i in spare if not _all_whole(sheet, i)]) == 1:
            spare = [i for i in spare if i not in uneven] + uneven
    if len(spare) < len(missing):
        raise _unclear(sheet, f"a column is missing or empty; give {', '.join(keys)}, probability")
    if missing and len(spare) > len(missing):
        raise _unclear(
            sheet,
            f"cannot tell which of {len(filled)} columns is {missing[0]}; head them "
            f"{', '.join(keys)}, probability (and put quotes round any decimal commas)",
        )
    roles |= dict(zip(spare, missing, strict=False))
    if len(missing) > 1:
        sheet.notes.append(f"Columns were read as {', '.join(roles[i] for i in sorted(roles))}.")
    if unread := [shown(names[i]) for i in filled if i not in roles and i < len(names)]:
        sheet.notes.append(f"Columns not checked: {', '.join(unread[:10])}.")
    return roles


def _all_whole(sheet: Sheet, column: int) -> bool:
    cells = (cell for row in sheet.rows for cell in row.cells[column : column + 1])
    return all(re.fullmatch(r"[<>=≤≥ ]*[+-]?[0-9]+([.,]0*)?\+?", cell) for cell in cells)


def _unclear(sheet: Sheet, message: str) -> InputError:
    return InputError(f"line {(sheet.header or sheet.rows[0]).number}: {message}")


@contextmanager
def _at(line: Line) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"line {line.number}: {error}") from None


def _cells(line: Line, sheet: Sheet, roles: dict[int, str]) -> list[str]:
    cells, width = line.cells, len((sheet.header or sheet.rows[0]).cells)
    if len(cells) > width:
        raise InputError(
            f"{len(cells)} cells where {width} were expected; name every column, and put quotes "
            "round any decimal commas"
        )
    if max(roles) >= len(cells) or not all(cells[i] for i in roles):
        raise InputError(
            f"a number is missing from {shown(' '.join(cells))}; add it or drop the line"
        )
    return cells


def _answer(cells: list[str], column: int, sheet: Sheet) -> Answer:
    name = sheet.header.cells[column] if sheet.header else ""
    percent = cells[column].endswith("%") or bool(
        {"percent", "percentage", "pct"} & set(_words(name))
    )
    text = sheets.plain_number(cells[column])
    # A fraction is never a number of percent.
    return answers.read(
        text if answers.is_number(text) else cells[column], percent and "/" not in text
    )


def _integer(cell: str, decimal_commas: bool = False) -> int:
    if re.fullmatch(rf"-?[1-9][0-9]{{0,2}}[,{'.' * decimal_commas}][0-9]{{3}}", cell):
        raise InputError(f"{shown(cell)} may hold a thousands separator; write the plain integer")
    text = cell.replace(",", ".")
    value = answers.read(text).value if answers.is_number(text) else None
    if value is None or value.denominator != 1 or value.numerator.bit_length() > 1000:
        raise InputError(f"{shown(cell)} is not an integer; correct it or drop the line")
    return value.numerator


def _span(cell: str) -> tuple[int | None, int | None]:
    if match := re.fullmatch(r"(?:>=|≥)\s*(.+)|(.+?)\s*\+", cell):
        return _integer(match[1] or match[2]), None
    if match := re.fullmatch(r"(?:<=|≤)\s*(.+)", cell):
        return None, _integer(match[1])
    return (outcome := _integer(cell)), outcome

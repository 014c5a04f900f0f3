"""Which column holds what, and reading its cells."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from exactdelina.audit import answers
from exactdelina.audit.answers import Answer
from exactdelina.audit.files.cells import Line, plain_number
from exactdelina.audit.files.layouts import Role
from exactdelina.audit.files.sheets import Sheet
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.base.spelling import Option

ANSWER = "the answer"  # the role of a column of answers, unless it has a more exact one
CHANCE_WORDS = "p prob probability probabilities chance percent percentage pct decimal fraction"


def words(name: str) -> list[str]:
    name = re.sub(r"(?<![a-z])(at|or)[\s_-]+(?=[a-z])", r"\1", name.lower().replace("n/a", ""))
    name = re.sub("≥|>=", " ge ", re.sub("≤|<=", " le ", name))
    return re.findall(r"[^\W_]+", name.replace("%", " percent "))


def also(column: str | None, role: Role) -> Role:
    """A header is known by the column that the caller named, too."""
    wanted = column and column.strip().lower()
    return lambda name: role(name) or (ANSWER if name.lower() == wanted else None)


def named(names: Sequence[str], column: str) -> list[int]:
    """The places of the headings that match the name which the caller gave."""
    return [i for i, name in enumerate(names) if name.lower() == column.strip().lower()]


def assign(
    sheet: Sheet,
    role_of: Role,
    keys: Sequence[str],
    column: str | None,
    optional: Sequence[str] = (),
    notes_order: bool = True,
) -> dict[int, str]:
    """The role of each column that will be read. Any but the keys and `optional` is an answer."""
    if not sheet.rows:
        raise InputError("the table has no rows of numbers, so there is nothing to check")
    names, inputs = sheet.header.cells if sheet.header else [], (*keys, *optional)
    width = max(len(names), len(sheet.rows[0].cells))
    filled = [i for i in range(width) if any(row.cell(i) for row in sheet.rows)]
    roles = {i: role for i in filled if i < len(names) and (role := role_of(names[i]))}
    if column is not None:
        picked = named(names, column)
        if len(picked) != 1:
            raise unclear(sheet, f"the header must have exactly one column named {shown(column)}")
        own = roles.get(picked[0])
        roles = {i: role for i, role in roles.items() if role in inputs}
        roles[picked[0]] = own if own and own not in inputs else ANSWER
    for key in inputs:
        if list(roles.values()).count(key) > 1:
            raise unclear(sheet, f"more than one column may be {key}; rename the others")
    missing = [key for key in keys if key not in roles.values()]
    spare = [i for i in filled if i not in roles]
    if set(roles.values()) <= set(inputs):
        missing.append(ANSWER)
        # With no name to go by, the answers are the one column that is not whole numbers.
        if len(uneven := [i for i in spare if not all_whole(sheet, i)]) == 1:
            spare = [i for i in spare if i not in uneven] + uneven
    wanted = ", ".join([*keys, "probability"])
    if len(spare) < len(missing):
        raise unclear(sheet, f"a column is missing or empty; give {wanted}")
    if missing and len(spare) > len(missing):
        raise unclear(
            sheet,
            f"cannot tell which of {len(filled)} columns is {missing[0]}; head them "
            f"{wanted} (and put quotes round any decimal commas)",
        )
    roles |= dict(zip(spare, missing, strict=False))
    if notes_order and len(missing) > 1:
        sheet.notes.append(f"Columns were read as {', '.join(roles[i] for i in sorted(roles))}.")
    if unread := [shown(names[i]) for i in filled if i not in roles and i < len(names)]:
        sheet.notes.append(f"Columns not checked: {', '.join(unread[:10])}.")
    return roles


def only_answer(sheet: Sheet, roles: dict[int, str]) -> int:
    if len(places := [i for i, role in roles.items() if role == ANSWER]) > 1:
        raise unclear(
            sheet, f"more than one column may hold the answers; name one with {Option.COLUMN}"
        )
    return places[0]


def all_whole(sheet: Sheet, column: int) -> bool:
    cells = (cell for row in sheet.rows for cell in row.cells[column : column + 1])
    return all(re.fullmatch(r"[<>=≤≥ ]*[+-]?[0-9]+([.,]0*)?\+?", cell) for cell in cells)


def unclear(sheet: Sheet, message: str) -> InputError:
    return InputError(f"line {(sheet.header or sheet.rows[0]).number}: {message}")


@contextmanager
def at(line: Line) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"line {line.number}: {error}") from None


def cells(line: Line, sheet: Sheet, roles: dict[int, str]) -> list[str]:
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


def answer(cells: list[str], column: int, sheet: Sheet) -> Answer:
    name = sheet.header.cells[column] if sheet.header else ""
    percent = cells[column].endswith("%") or _says_percent(name)
    text = plain_number(cells[column])
    # A fraction is never a number of percent.
    return answers.read(
        text if answers.is_number(text) else cells[column], percent and "/" not in text
    )


@lru_cache(64)
def _says_percent(name: str) -> bool:
    return bool({"percent", "percentage", "pct"} & set(words(name)))


def integer(cell: str, decimal_commas: bool = False) -> int:
    if cell.isascii() and cell.isdigit() and len(cell) < 100:
        return int(cell)
    if re.fullmatch(rf"-?[1-9][0-9]{{0,2}}[,{'.' * decimal_commas}][0-9]{{3}}", cell):
        raise InputError(f"{shown(cell)} may hold a thousands separator; write the plain integer")
    text = cell.replace(",", ".")
    value = answers.read(text).value if answers.is_number(text) else None
    if value is None or value.denominator != 1 or value.numerator.bit_length() > 1000:
        raise InputError(f"{shown(cell)} is not an integer; correct it or drop the line")
    return value.numerator

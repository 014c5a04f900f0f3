"""A table of inputs and answers, which may be a grid: one input across, and the others down."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from exactdelina.audit.files import sheets
from exactdelina.audit.files.cells import Line, is_number
from exactdelina.audit.files.layouts import Role
from exactdelina.audit.files.sheets import Sheet
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.base.layout import counted

_BLANKS = "", "-", "—", "n/a", "N/A"
_LABELLED = re.compile(r"(?P<before>[^\W\d]\w*) ?[= ] ?(?P<value>\S+)|(?P<v>\S+) (?P<after>\w+)")


def table(path: Path, role: Role, inputs: Sequence[str]) -> Sheet:
    """Give a row for each answer. A grid gets a column for the input that it has across."""

    def named(text: str) -> list[str]:
        words = (role(x) or role(f"{x}s") for x in re.findall(r"\w+", text))
        return [x for x in dict.fromkeys(words) if x and x in inputs]

    sheet = sheets.table(path, lambda name: role(name) or next(iter(named(name)), None))
    header = sheet.header.cells if sheet.header else []
    values = [_value(x) if not role(x) else "" for x in header]
    start = max((i + 1 for i, x in enumerate(values) if not x or i == 0), default=0)
    if not sheet.header or start == len(header) or len(inputs) < 2:
        return sheet
    if any(role(x) and role(x) not in inputs for x in header[:start]):  # a column of answers
        return sheet
    if start > 2 and all(values[1 : start - 1]) and not named(header[start - 1]):
        raise InputError(f"line {sheet.header.number}: {shown(header[start - 1])} is no number")
    keys = [i for i in range(start) if any(row.cell(i) for row in sheet.rows)]
    corner = " ".join(header[:start])
    down, across = _axes(named, corner, " ".join(header[start:]), sheet.above, inputs, len(keys))
    if not across:
        raise InputError(
            f"line {sheet.header.number}: this grid does not say which input goes which way; "
            f"write `DOWN \\ ACROSS` in its corner, as in `{inputs[0]} \\ {inputs[1]}`"
        )
    rows, blanks, tops = list[Line](), 0, values[start:]
    for number, cells in sheet.rows:
        if cells[:start] == header[:start]:  # a wide grid goes on below
            tops = list(map(_value, cells[start:]))
            continue
        if len(cells) > start + len(tops):
            raise InputError(f"line {number}: it has more cells than the header; head each column")
        given = [_value(x) or x for x in map(Line(number, cells).cell, keys)]
        found = [
            [*given, *x] for x in zip(tops, cells[start:], strict=False) if x[1] not in _BLANKS
        ]
        rows += (Line(number, x) for x in found)
        blanks += len(tops) - len(found)
    notes = [f"Read as a grid, with {' and '.join(down)} down and {across} across."]
    notes += [f"Not checked, as they are empty: {counted(blanks, 'cell')}."] * bool(blanks)
    heading = "percent" if re.search(r"%|percent", corner) or "(%)" in sheet.above else "value"
    heading = "result" if heading in inputs else heading
    return Sheet(Line(sheet.header.number, [*down, across, heading]), rows, sheet.notes + notes)


def _value(cell: str) -> str:
    """Give the number in a cell such as `3`, `dice=3` or `3 dice`, or else nothing."""
    match = _LABELLED.fullmatch(cell)
    text = (match["value"] or match["v"]) if match else cell
    return text if is_number(text) else ""


def _axes(
    named: Callable[[str], list[str]],
    corner: str,
    tops: str,
    title: str,
    inputs: Sequence[str],
    count: int,
) -> tuple[list[str], str]:
    """Give the `count` inputs that go down, and the one across, which is empty if that is unclear.

    A corner names those that go down first, unless an arrow or a word says otherwise.
    """
    marked = re.findall(r"(\w+)\W{0,2}(?:→|->|\bacross\b)", f"{corner}\n{title}")
    said = named(" ".join(marked)) or named(tops)
    down = [x for x in named(corner) if x not in said[:1]]
    if not said and len(down) > count:
        return down[:count], down[count]
    others = [x for x in inputs if x not in (*down, *said)]
    if said and not down and len(others) == count:
        down = others
    # A title that ends so has the outcomes of a question across, and no input.
    across = said or (others if "…" not in title else [])
    return down, across[0] if len(across) == 1 and len(down) == count else ""

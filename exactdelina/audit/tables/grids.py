"""A table of inputs and answers, which may be a grid: one input across, and the others down."""

import re
from collections.abc import Sequence
from pathlib import Path

from exactdelina.audit.files import sheets
from exactdelina.audit.files.cells import Line, is_number
from exactdelina.audit.files.layouts import Role
from exactdelina.audit.files.sheets import Sheet
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.base.layout import counted

_BLANKS = "", "-", "—", "n/a", "N/A"
_LABELLED = re.compile(r"([^\W\d]\w*) ?[= ] ?(\S+)|(\S+) (\w+)")
_ACROSS, _DOWN = ("→", "->", "across", "column", "columns"), ("↓", "down", "row", "rows")


def table(path: Path, role: Role, inputs: Sequence[str]) -> Sheet:
    """Give a row for each answer. A grid gets a column for the input that it has across."""
    names = _Names(role, inputs)
    sheet = sheets.table(path, lambda name: role(name) or next(iter(names.within(name)), None))
    number, header = sheet.header or Line(0, [])
    values = ["" if role(x) else names.value(x) for x in header]
    start = max((i + 1 for i, x in enumerate(values) if not x or i == 0), default=0)
    has_answers = any(role(x) and role(x) not in inputs for x in header[:start])
    if start == len(header) or len(inputs) < 2 or has_answers or not sheet.rows:
        return sheet
    if start > 2 and all(values[1 : start - 1]) and not names.within(header[start - 1]):
        raise InputError(f"line {number}: {shown(header[start - 1])} is no number")
    corner, lines = " ".join(header[:start]), sheet.rows
    if names.within(below := " ".join(lines[0].cells)) and not any(map(str.isdigit, below)):
        corner, lines = f"{below} \\ {corner}", lines[1:]  # as pandas prints a pivot
    keys = [i for i in range(start) if any(line.cell(i) for line in lines)]
    down, across = names.axes(corner, " ".join(header[start:]), sheet.above, len(keys))
    if not across:
        raise InputError(
            f"line {number}: this grid does not say which input goes which way; "
            f"write `DOWN \\ ACROSS` in its corner, as in `{inputs[0]} \\ {inputs[1]}`"
        )
    rows, blanks, tops = list[Line](), 0, values[start:]
    for line in lines:
        cells = line.cells[start:]
        if line.cells[:start] == header[:start]:  # a wide grid goes on below
            tops = list(map(names.value, cells))
            continue
        if len(cells) > len(tops) or (len(cells) < len(tops) and sheet.has_gaps):
            raise InputError(
                f"line {line.number}: {counted(len(cells), 'cell')} under {len(tops)} headings; "
                "give one for each, with - for none"
            )
        given = [names.value(x) or x for x in map(line.cell, keys)]
        found = [x for x in zip(tops, cells, strict=False) if x[1] not in _BLANKS]
        rows += (Line(line.number, [*given, *x]) for x in found)
        blanks += len(tops) - len(found)
    notes = [f"Read as a grid, with {' and '.join(down)} down and {across} across."]
    notes += [f"Not checked, as they are empty: {counted(blanks, 'cell')}."] * bool(blanks)
    heading = (
        "percent" if "%" in corner or re.search(r"\(%\)|percent", corner + sheet.above) else "value"
    )
    heading = "result" if heading in inputs else heading
    return Sheet(Line(number, [*down, across, heading]), rows, sheet.notes + notes)


class _Names:
    """It finds the names of the inputs in a grid's labels."""

    def __init__(self, role: Role, inputs: Sequence[str]) -> None:
        self._role, self._inputs = role, inputs

    def within(self, text: str) -> list[str]:
        found = map(self._role, re.findall(r"\w+", text))
        return [x for x in dict.fromkeys(found) if x and x in self._inputs]

    def value(self, cell: str) -> str:
        """Give the number in a cell such as `3`, `dice=3` or `3 dice`, or else nothing."""
        match = _LABELLED.fullmatch(cell)
        text = (match[2] or match[3]) if match and self.within(cell) else cell
        return text if is_number(text) else ""

    def axes(self, corner: str, tops: str, title: str, count: int) -> tuple[list[str], str]:
        """Give the `count` inputs that go down, and the one across, or "" if that is unclear.

        A corner names those that go down first, unless an arrow or a word says otherwise.
        """
        ways = self._ways(f"{title}\n{corner}") | dict.fromkeys(self.within(tops), True)
        across = [x for x, is_across in ways.items() if is_across]
        down = [x for x in dict.fromkeys([*ways, *self.within(corner)]) if x not in across]
        down = [x for x in self.within(corner) if x in down] if len(down) == count > 1 else down
        if not across and len(down) == count + 1:
            return down[:count], down[count]
        others = [x for x in self._inputs if x not in (*down, *across)]
        down = down or (others if across else [])
        # A title that ends so has the outcomes of a question across, and no input.
        across = across or (others if "…" not in title else [])
        return down, across[0] if len(across) == 1 and len(down) == count else ""

    def _ways(self, text: str) -> dict[str, bool]:
        """Tell whether each input that has an arrow, or such a word, in its clause goes across."""
        found: dict[str, bool] = {}
        for clause in re.split(r"[\n,;/\\]", text):
            marks = [x for x in re.findall(r"\w+|->|[→↓]", clause.lower()) if x in _ACROSS + _DOWN]
            if len(names := self.within(clause)) == len(marks):
                found |= {x: mark in _ACROSS for x, mark in zip(names, marks, strict=True)}
        return found

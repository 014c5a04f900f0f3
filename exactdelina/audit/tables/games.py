"""A table of any problem's inputs and answers."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from exactdelina.audit.answers import Answer
from exactdelina.audit.files import shapes
from exactdelina.audit.files.cells import Line
from exactdelina.audit.files.layouts import Role
from exactdelina.audit.files.sheets import Sheet
from exactdelina.audit.inputs import Inputs, Point
from exactdelina.audit.tables import columns, grids
from exactdelina.audit.tables.columns import ANSWER, CHANCE_WORDS
from exactdelina.base import literals
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.base.layout import counted

MEAN_WORDS = "mean expected expectation average avg ev e"
_PADDED = re.compile(r"-?[0-9]+[.,]0*")
_ANY_ANSWER = "value answer result output residue actual got computed"


class Reading(NamedTuple):
    """The table may also have `optional` inputs. The answers' column has one of the `words`."""

    column: str | None = None
    optional: Sequence[str] = ()
    words: str = f"{MEAN_WORDS} {CHANCE_WORDS}"
    template: str | None = None  # of a folder's `.in` files


class Rows(NamedTuple):
    inputs: Inputs
    lines: list[str]
    answers: list[Answer]
    notes: list[str]


def rows(path: Path, asked: Inputs, reading: Reading) -> Rows:
    """Those among the points that are asked, or all of them if none is."""
    fixed = {
        name: values[0]
        for name, *values in zip(asked.names, *asked.points, strict=True)
        if values and all(x == values[0] for x in values)
    }
    keys, optional = [x for x in asked.names if x not in fixed], [*fixed, *reading.optional]
    role = _role([*keys, *optional], reading.words)
    if path.is_dir():
        sheet = _cases(path, asked, reading)
    else:
        sheet = grids.table(path, columns.also(reading.column, role), [*keys, *optional])
    roles = columns.assign(sheet, role, keys, reading.column, optional)
    place = columns.only_answer(sheet, roles)
    heading = sheet.header.cell(place) if sheet.header else ""
    if heading and reading.column is None and role(heading) != ANSWER:
        sheet.notes.append(f"Read {shown(heading)} as the answers.")
    names = (*asked.names, *(x for x in reading.optional if x in roles.values()))
    found = Rows(
        Inputs(names, points := list[Point](), asked.by_name or names != asked.names),
        [],
        [],
        sheet.notes,
    )
    wanted, seen = {_key(x): x for x in asked.points}, set[Any]()
    exactly = {repr(x): x for x in asked.points}
    # A spreadsheet may write a whole column of integers as 1.0, 2.0 and so on.
    padded = {i for i in roles if all(_PADDED.fullmatch(x.cell(i)) for x in sheet.rows)}
    for line in sheet.rows:
        with columns.at(line):
            cells = columns.cells(line, sheet, roles)
            values = fixed | {
                x: _value(cells[i], i in padded) for i, x in roles.items() if i != place
            }
            point, size = tuple(values[name] for name in names), len(asked.names)
            if not wanted or (key := _key(point[:size])) in wanted:
                if wanted:
                    point = exactly.get(repr(point[:size]), wanted[key]) + point[size:]
                    seen.add(key)
                points.append(point)
                found.lines.append(f" (line {line.number})")
                found.answers.append(columns.answer(cells, place, sheet))
    if not points:
        raise InputError(f"no row of {path} is among the inputs asked for; leave out their values")
    if outside := len(sheet.rows) - len(points):
        found.notes.append(f"Not checked, as they are other inputs: {counted(outside, 'row')}.")
    if missing := [point for key, point in wanted.items() if key not in seen]:
        count = counted(len(missing), "input")
        found.notes.append(f"The table has no row for {count}, such as {asked.where(missing[0])}.")
    return found


def _role(names: Sequence[str], words: str) -> Role:
    known = {name.lower().removesuffix("s"): name for name in names if len(name) > 3}
    known |= {name.lower(): name for name in names} | {name: name for name in names}

    def role(name: str) -> str | None:
        found = columns.words(name)
        is_answer = found and found[0] in f"{words} {_ANY_ANSWER}".split()
        # `solve --csv` gives a fraction beside each decimal, where there is one.
        is_answer = is_answer and not name.endswith("(fraction)")
        return known.get(name) or known.get(name.lower()) or (ANSWER if is_answer else None)

    return role


def _cases(folder: Path, asked: Inputs, reading: Reading) -> Sheet:
    write = asked.writer(reading.template)
    points, found = {tuple(write(x).split()): x for x in asked.points}, []
    for number, (name, given, answer) in enumerate(shapes.cases(folder), 1):
        if point := points.get(words := tuple(given.split())):
            words = tuple(map(literals.text, point))
        elif reading.template or len(words) != len(asked.names):
            raise InputError(f"{name}.in is none of the inputs; give the values that made it")
        found.append(Line(number, [*words, answer]))
    header = Line(0, [*asked.names, "result" if "answer" in asked.names else "answer"])
    return Sheet(header, found, ["Line numbers count the cases, by name."])


def _value(cell: str, is_padded: bool) -> Any:
    if cell.startswith("'") and not cell.endswith("'"):  # it keeps a spreadsheet from seeing a date
        cell = cell[1:]
    if is_padded or re.fullmatch(r"-?[1-9][0-9]{0,2},[0-9]{3}|[0-9]+", cell):
        return columns.integer(cell)
    if cell in ("TRUE", "FALSE", "true", "false"):
        return cell.lower() == "true"
    return literals.value(cell.replace(",", ".") if re.fullmatch("-?[0-9]+,[0-9]+", cell) else cell)


def _key(point: Any) -> Any:
    """A list matches a tuple, as JSON has only the one."""
    if isinstance(point, list | tuple):
        return tuple(map(_key, point))
    return repr(point) if isinstance(point, dict | set) else point

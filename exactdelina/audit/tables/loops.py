"""A table of T, G and the chance of rolling forever."""

from pathlib import Path
from typing import NamedTuple

from exactdelina.audit.answers import Answer
from exactdelina.audit.files import shapes
from exactdelina.audit.files.cells import Line
from exactdelina.audit.files.sheets import Sheet
from exactdelina.audit.tables import columns, grids
from exactdelina.audit.tables.columns import ANSWER, CHANCE_WORDS
from exactdelina.base.errors import InputError
from exactdelina.loop.model import Loop

_DIE = "sides", "copies"
_NAMES = {
    "T": "t threshold target",
    "G": "g guides guide",
    "sides": "sides",
    "copies": "copies",
    ANSWER: f"{CHANCE_WORDS} value answer result output expected actual forever",
}


class Row(NamedTuple):
    line: int
    loop: Loop
    answer: Answer


def rows(path: Path, die: dict[str, int], column: str | None) -> tuple[list[Row], list[str]]:
    """`die` holds the sides and copies that the caller gave. The table may give them too."""
    known = columns.also(column, _role)
    sheet = _cases(path) if path.is_dir() else grids.table(path, known, ["T", "G"])
    roles = columns.assign(sheet, _role, ["T", "G"], column, _DIE)
    place, found = columns.only_answer(sheet, roles), []
    for line in sheet.rows:
        with columns.at(line):
            cells = columns.cells(line, sheet, roles)
            commas = "," in cells[place]
            got = {x: columns.integer(cells[i], commas) for i, x in roles.items() if i != place}
            for name in _DIE:
                if name in got and die.setdefault(name, got[name]) != got[name]:
                    raise InputError(f"{name} is {got[name]} here, but {die[name]} for the audit")
            loop = Loop(got["T"], got["G"], **die)
            found.append(Row(line.number, loop, columns.answer(cells, place, sheet)))
    return found, sheet.notes


def _role(name: str) -> str | None:
    words = columns.words(name)
    for role, names in _NAMES.items():
        # P(T, G) holds answers, and `G_error` is no column of ours.
        known = set(names.split())
        if words and words[0] in known and (role == ANSWER or set(words) <= known):
            return role
    return None


def _cases(folder: Path) -> Sheet:
    found = []
    for number, (name, given, answer) in enumerate(shapes.cases(folder), 1):
        if len(given.split()) != 2:
            raise InputError(f"{name}.in must hold T and G")
        found.append(Line(number, [*given.split(), answer]))
    return Sheet(Line(0, ["T", "G", "p"]), found, ["Line numbers count the cases, by name."])

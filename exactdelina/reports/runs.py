"""Shortening a table of situations: dropping the variables that do not matter, and merging runs.

A row may cover values that never arise. It is right for every situation that does.
"""

from collections.abc import Hashable, Mapping, Sequence
from itertools import groupby, permutations
from math import factorial
from typing import Any, NamedTuple

ANY, OTHER = "any", "any other"
_MOST_TRIED = 300_000  # situations, over all the orders of the columns that are tried
_MOST_LISTED = 4


class Value(NamedTuple):
    """Values sort by `rank`, and those that are numbers can make a run."""

    rank: tuple[Any, ...]
    text: str
    is_number: bool


Case = tuple[Sequence[int], Hashable]  # the place of each variable's value, and the answer
Row = tuple[tuple[str, ...], Hashable]


def needed(cases: Sequence[Case], first_to_go: Sequence[int]) -> list[int]:
    """Columns that decide the answer as far as all of them do, of which none can be spared."""

    def doubt(columns: Sequence[int]) -> int:
        pairs = {(tuple([values[i] for i in columns]), answer) for values, answer in cases}
        return len(pairs) - len({values for values, _ in pairs})

    kept = sorted(first_to_go)
    is_clear = not doubt(kept)
    for column in first_to_go:
        fewer = [i for i in kept if i != column]
        if len({x[column] for x, _ in cases}) == 1 or (is_clear and not doubt(fewer)):
            kept = fewer
    return kept


def merged(
    cases: Sequence[Case], columns: Sequence[int], values: Mapping[int, Sequence[Value]]
) -> tuple[Sequence[int], list[Row]]:
    """The order of the columns that gives the fewest rows, and those rows."""
    simplest = sorted(columns, key=lambda i: len(values[i]))
    is_quick = factorial(min(len(columns), 10)) * len(cases) <= _MOST_TRIED
    orders = permutations(columns) if is_quick else [columns, simplest]
    return min(((x, _rows(cases, x, values)) for x in orders), key=lambda pair: len(pair[1]))


def _rows(
    cases: Sequence[Case], columns: Sequence[int], values: Mapping[int, Sequence[Value]]
) -> list[Row]:
    answers = dict.fromkeys(answer for _, answer in cases)
    if len(answers) == 1 or not columns:
        return [((ANY,) * len(columns), answer) for answer in answers]
    groups: dict[int, list[Case]] = {}
    for case in cases:
        groups.setdefault(case[0][columns[0]], []).append(case)
    tables = [
        (values[columns[0]][place], tuple(_rows(groups[place], columns[1:], values)))
        for place in sorted(groups)
    ]
    named = _runs(tables) if all(value.is_number for value, _ in tables) else _sets(tables)
    return [((name, *rest), answer) for name, rows in named for rest, answer in rows]


def _runs(tables: Sequence[tuple[Value, Any]]) -> list[tuple[str, Any]]:
    runs = [([x.text for x, _ in run], rows) for rows, run in groupby(tables, lambda x: x[1])]
    names = [x[0] if len(x) == 1 else f"{x[0]} to {x[-1]}" for x, _ in runs]
    if len(runs) == 1 and len(tables) > 1:
        names = [ANY]
    elif len(runs) > 1:
        if len(lowest := runs[0][0]) > 1:
            names[0] = f"{lowest[-1]} or less"
        if len(highest := runs[-1][0]) > 1:
            names[-1] = f"{highest[0]} or more"
    return [(name, rows) for name, (_, rows) in zip(names, runs, strict=True)]


def _sets(tables: Sequence[tuple[Value, Any]]) -> list[tuple[str, Any]]:
    alike: dict[Any, list[str]] = {}
    for value, rows in tables:
        alike.setdefault(rows, []).append(value.text)
    commonest = max(alike, key=lambda rows: len(alike[rows]))
    if len(alike) == 1 and len(tables) > 1:
        return [(ANY, commonest)]
    if len(alike[commonest]) <= _MOST_LISTED:
        return [(value.text, rows) for value, rows in tables]
    return [*((x.text, rows) for x, rows in tables if rows != commonest), (OTHER, commonest)]

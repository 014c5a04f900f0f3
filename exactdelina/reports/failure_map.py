"""Where an audit fails, along one input or over two."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from exactdelina.audit.report import Report, varying
from exactdelina.base.layout import first_of, text_table

_MAP_ROWS, _MAP_COLUMNS, _MOST_RUNS = 20, 50, 8


def places(report: Report, shown: int) -> list[str]:
    """`shown` failures are listed already."""
    axes = varying(report)
    points = [(*(e.point[i] for i in axes), e.verdict.passed) for e in report._entries]
    if len(axes) == 2 and len(points) >= 30:
        return _map(points, *axes.values())
    if len(axes) != 1 or len(report._failing) <= shown:
        return []
    runs = [list(run) for passed, run in groupby(sorted(points), lambda x: x[1]) if not passed]
    texts = [f"{x[0][0]}" + f" to {x[-1][0]}" * (x[-1] != x[0]) for x in runs]
    return [f"It fails at {next(iter(axes.values()))} = {first_of(texts, _MOST_RUNS)}"]


def _map(points: Sequence[tuple[Any, ...]], down: str, across: str) -> list[str]:
    rows, columns = (
        _bins({point[axis] for point in points}, most)
        for axis, most in enumerate((_MAP_ROWS, _MAP_COLUMNS))
    )
    cells: dict[tuple[int, int], set[bool]] = {}
    for row, column, passed in points:
        cells.setdefault((rows[row], columns[column]), set()).add(passed)
    marks = {(): " ", (True,): ".", (False,): "X", (False, True): "x"}
    drawn = []
    for row in sorted(set(rows.values())):
        line = [
            marks[tuple(sorted(cells.get((row, c), ())))] for c in sorted(set(columns.values()))
        ]
        if {"x", "X"} & set(line):
            last = max(value for value in rows if rows[value] == row)
            drawn.append([f"{down}={row}" + f"–{last}" * (last > row), "".join(line)])
    end = str(max(columns))
    axis = f"{across}={min(columns)} ".ljust(len(drawn[0][1]) - len(end)) + end
    title = "Where it fails (X all, x some, . none; rows with no failure are left out)"
    return [title, *text_table([["", axis], *drawn], left=(1,))]


def _bins(values: set[int], most: int) -> dict[int, int]:
    """The least value of the bin that each value falls in."""
    ordered, size = sorted(values), -(-len(values) // most)
    return {value: ordered[i - i % size] for i, value in enumerate(ordered)}

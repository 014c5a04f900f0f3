"""Answers over a range of parameters."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from exactdelina.base.layout import printable, spreadsheet_text
from exactdelina.base.rationals import whole_text
from exactdelina.real.display import decimal
from exactdelina.real.proved import Number, exactly, infinite
from exactdelina.reports.cells import (
    NOTE,
    OTHER_FAILURES,
    OTHER_RESULTS,
    Cell,
    Cells,
    Column,
    Failure,
)
from exactdelina.reports.charts import places_of
from exactdelina.reports.document import Block, Chart, Document, Grid, Lines, Prose, Series
from exactdelina.reports.style import PLAIN, Style
from exactdelina.reports.words import as_cell, as_json, is_quantity, plain_label

Point = tuple[Any, ...]  # a value for each parameter
_FILE = re.compile(r"^.*?(?P<stem>[^/\\]+)\.(?:py|ipynb)\b(?::(?P<function>[\w.]+))?")
_MOST_NOTES, _MOST_LINES = 10, 8


class TableReport(Document):
    def __init__(
        self,
        title: str,
        parameters: Mapping[str, Sequence[Any]],
        found: Sequence[tuple[Point, Cells | Failure]],
        style: Style,
    ) -> None:
        self.title, self.parameters, self.style = printable(title), parameters, style
        made = [x for _, cells in found if not isinstance(cells, Failure) for x in cells.items()]
        answered = {x.subject for x, cell in made if _is_answer(x, cell)}
        firsts: dict[object, Column] = {}
        for column, cell in made:
            # A game that fails is not known to have a mean, and so does not give the table one.
            is_guess = column.question == "mean" and isinstance(cell, Failure)
            is_rest = column.question in (OTHER_RESULTS, OTHER_FAILURES)
            if not is_rest and not (is_guess and column.subject in answered):
                firsts.setdefault(column.key, column)
        self.notes = [printable(x.subject) for x in firsts.values() if x.question == NOTE]
        self.columns = [x for x in firsts.values() if x.question != NOTE] or [Column("", "mean")]
        self.table = [(point, self._cells(cells)) for point, cells in found]
        every = [cell for _, cells in self.table for cell in cells]
        self.failures = {x: None for x in every if isinstance(x, Failure)}
        is_open = any(isinstance(x, Number) and not x.is_narrow(style.digits) for x in every)
        self.status = min([x.status for x in self.failures] + [3] * is_open, default=0)

    def _cells(self, cells: Cells | Failure) -> list[Cell]:
        if isinstance(cells, Failure):
            return [cells] * len(self.columns)
        known = {column.key: cell for column, cell in cells.items()}

        def missing(column: Column) -> Cell:
            if column.question in ("raises", "forever"):
                return known.get(("", OTHER_FAILURES, ""), exactly(0))
            other = known.get((column.subject, OTHER_RESULTS, "")) if column.is_chance else None
            own = known.get((column.subject, "mean", ""))
            other = own if isinstance(own, Failure) else other
            return other or Failure("the results there are of another kind", 2)

        return [known.get(column.key) or missing(column) for column in self.columns]

    def _text(self, cell: Cell, column: Column, style: Style) -> str:
        if isinstance(cell, Failure):
            return f"failed [{list(self.failures).index(cell) + 1}]"
        if isinstance(cell, float):
            return infinite(cell)
        if style.modulus is not None and column.question != "standard_deviation":
            return "none" if (residue := style.residue(cell.exact)) is None else str(residue)
        if text := style.is_exact and style.fraction(cell):
            return text
        if style.asked_digits:
            return cell.proved(style.digits)
        if column.is_chance:
            return cell.percent()
        low, high = (decimal(end.exact or 0) for end in cell.ends())  # type: ignore[arg-type]
        return low if low == high else cell.proved(6)

    def blocks(self) -> list[Block]:
        names = list(self.parameters)
        texts = [
            [self._text(*pair, self.style) for pair in zip(cells, self.columns, strict=True)]
            for _, cells in self.table
        ]
        keys = [[plain_label(x) for x in point] for point, _ in self.table]
        title, header = self.title, [*names, *map(str, self.columns)]
        if len(names) > 1 and len(self.columns) == 1:  # the last parameter goes across
            across = [plain_label(x) for x in self.parameters[names[-1]]]
            title += f": {self.columns[0]}, with {names[-1]} across"
            header = [*names[:-1], *across]
            starts = range(0, len(texts), len(across))
            texts = [[row[0] for row in texts[i : i + len(across)]] for i in starts]
            keys = [keys[i][:-1] for i in starts]
        elif len(self.columns) > 1 and len({x[:2] for x in self.columns}) == 1:
            title += f": {self.columns[0]._replace(target='…')}"
            header = [*names, *(x.target for x in self.columns)]
        title += f" (mod {self.style.modulus})" * (self.style.modulus is not None)
        rows = [header, *([*key, *row] for key, row in zip(keys, texts, strict=True))]
        notes = [f"[{n}] {printable(x.message)}" for n, x in enumerate(self.failures, 1)]
        notes += self.notes
        notes[_MOST_NOTES:] = ["… --json has the rest"] * (len(notes) > _MOST_NOTES)
        return [Lines([title]), Grid(rows, keys=len(keys[0])), Prose(notes)]

    def chart(self) -> Chart:
        """Chart the questions of the first kind. A heat map lies as the printed table does."""
        names, lead = list(self.parameters), self.columns[0]
        chosen = {i: x for i, x in enumerate(self.columns) if x.question == lead.question}
        up = str(lead) if len(chosen) == 1 else "Chance" if lead.is_chance else "Mean"
        is_map = len(chosen) == 1 and len(names) > 1
        first = self.parameters[names[0]]
        has_lines = not is_map and len(chosen) * len(self.table) <= _MOST_LINES * len(first)
        points: dict[str, list[tuple[float | None, str]]] = {}
        for point, cells in self.table:
            words = list(map(plain_label, point))
            others = [f"{name}={x}" for name, x in zip(names[1:], words[1:], strict=True)]
            for i, column in chosen.items():
                name = [*others, str(column)] if has_lines else words[: len(words) - is_map]
                text = self._text(cells[i], column, PLAIN)
                points.setdefault(", ".join(name), []).append((_height(cells[i]), text))
        series = [Series(name, *zip(*x, strict=True)) for name, x in points.items()]
        title = _FILE.sub(lambda x: x["function"] or x["stem"], self.title)
        start = title, names[0 if has_lines else -1], up, lead.is_chance
        if has_lines:
            labels = list(map(plain_label, first))
            places = places_of(labels) if all(map(is_quantity, first)) else None
            return Chart("lines", *start, labels, places, series)
        if is_map:
            labels = list(map(plain_label, self.parameters[names[-1]]))
            return Chart("heat", *start, labels, None, series, ", ".join(names[:-1]))
        is_alike = len({x[:2] for x in chosen.values()}) == 1
        across = str(lead._replace(target="")) if is_alike else ""
        labels = [x.target if is_alike else str(x) for x in chosen.values()]
        return Chart("heat", title, across, *start[2:], labels, None, series, ", ".join(names))

    def data(self) -> dict[str, object]:
        def answer(cell: Cell, column: Column) -> dict[str, object]:
            return {
                "subject": column.subject or None,
                "question": column.question,
                "target": json.loads(column.as_json),
                "answer": None if isinstance(cell, Failure) else self.style.data(cell),
                "error": cell.message if isinstance(cell, Failure) else None,
            }

        return {
            "title": self.title,
            "parameters": {name: as_json(values) for name, values in self.parameters.items()},
            "notes": self.notes,
            "rows": [
                {
                    "arguments": dict(zip(self.parameters, map(as_json, point), strict=True)),
                    "answers": list(map(answer, cells, self.columns)),
                }
                for point, cells in self.table
            ],
        }

    def rows(self) -> Iterator[Sequence[object]]:
        style = self.style
        forms = ["", " (fraction)", *[f" (mod {style.modulus})"] * (style.modulus is not None)]
        names = [*self.parameters, *(f"{x}{form}" for x in self.columns for form in forms)]
        yield [*map(spreadsheet_text, names), "error"]
        for point, cells in self.table:
            row: list[object] = list(map(as_cell, point))
            errors: dict[str, None] = {}
            for cell in cells:
                if isinstance(cell, float):
                    row += [str(cell), "", ""][: len(forms)]
                    continue
                if isinstance(cell, Failure) or not cell.is_narrow(style.digits):
                    errors[
                        cell.message if isinstance(cell, Failure) else f"only {cell.proved(6)}"
                    ] = None
                    row += [""] * len(forms)
                    continue
                text = "" if cell.exact is None else spreadsheet_text(whole_text(cell.exact))
                row += [cell.proved(style.digits), text, style.residue(cell.exact)][: len(forms)]
            yield [*row, spreadsheet_text("; ".join(errors))]


def _height(cell: Cell) -> float | None:
    is_known = isinstance(cell, Number) and cell.is_narrow(3)
    height = float(cell.ends()[0]) if is_known else math.nan  # type: ignore[union-attr]
    return height if math.isfinite(height) else None


def _is_answer(column: Column, cell: Cell) -> bool:
    return column.question in ("probability", "mean") and not isinstance(cell, Failure)

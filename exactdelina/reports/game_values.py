"""Certified values of a game over its inputs, as a table that `audit` reads back."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from exactdelina.audit.check import Values, at, truths_of
from exactdelina.audit.inputs import Inputs, Point
from exactdelina.audit.references import Truth, modulo
from exactdelina.base import budget, literals
from exactdelina.base.errors import ExactDelinaError
from exactdelina.base.layout import spreadsheet_text
from exactdelina.reports.document import Document


class Origin(NamedTuple):
    """What the values are of, their column's name, and the template of a case's input."""

    game: str
    quantity: str
    heading: str
    template: str | None


class GameTable(Document):
    def __init__(
        self, origin: Origin, inputs: Inputs, values: Values, digits: int, modulus: int | None
    ) -> None:
        self.origin, self.inputs, self.values = origin, inputs, values
        self.digits, self.modulus, self.size = digits, modulus, len(inputs.points)

    def _values(self) -> Iterator[tuple[Point, str]]:
        points = budget.each(self.inputs.points, "Computing")
        for point, truth in zip(points, truths_of(self.values, self.inputs), strict=True):
            try:
                text = self._text(truth)
            except ExactDelinaError as error:
                raise at(self.inputs.where(point), error) from None
            yield point, text

    def _text(self, truth: Truth) -> str:
        if self.modulus is not None:
            return str(modulo(truth, self.modulus))
        return str(truth) if isinstance(truth, float) else truth.digits(self.digits)

    def data(self) -> dict[str, object]:
        names = *self.inputs.names, self.origin.heading
        rounded = {"digits": self.digits, "rounding": "nearest"}
        return {
            "format": "exactdelina-game-table",
            "version": 1,
            "game": self.origin.game,
            "quantity": self.origin.quantity,
            **(rounded if self.modulus is None else {"modulus": self.modulus}),
            "rows": [
                dict(zip(names, [*map(_as_json, point), text], strict=True))
                for point, text in self._values()
            ],
        }

    def rows(self) -> list[Sequence[object]]:
        heading = self.origin.heading + ("" if self.modulus is None else f" mod {self.modulus}")
        rows = [[*map(_as_cell, point), text] for point, text in self._values()]
        return [[*self.inputs.names, heading], *rows]

    def cases(self) -> Iterator[tuple[str, str]]:
        """A judge's files: the name and the text of each. Judges differ on the answer's name."""
        write, width = self.inputs.writer(self.origin.template), max(len(str(self.size)), 3)
        for number, (point, text) in enumerate(self._values(), 1):
            stem = f"case{number:0{width}}"
            yield f"{stem}.in", f"{write(point)}\n"
            yield f"{stem}.ans", f"{text}\n"
            yield f"{stem}.out", f"{text}\n"


def _as_json(value: Any) -> object:
    return value if type(value) in (int, float, bool) else literals.text(value)


def _as_cell(value: Any) -> str:
    text = literals.text(value)
    return text if type(value) in (int, float, bool) or text[0] == "'" else spreadsheet_text(text)

"""Certified values of many loops, as a table that `audit` reads back."""

from collections.abc import Iterator, Sequence

from exactdelina.base import budget
from exactdelina.loop.model import Loop
from exactdelina.reports.document import Document


class ValueTable(Document):
    def __init__(self, loops: Sequence[Loop], digits: int) -> None:
        self.loops, self.digits, self.size = loops, digits, len(loops)
        self.die = {"sides": loops[0].sides, "copies": loops[0].copies}

    def _values(self) -> Iterator[tuple[int, int, str]]:
        for loop in budget.each(self.loops, "Computing"):
            yield loop.threshold, loop.guides, loop.forever().digits(self.digits)

    def data(self) -> dict[str, object]:
        return {
            "format": "exactdelina-table",
            "version": 1,
            "digits": self.digits,
            "rounding": "nearest",
            **self.die,
            "rows": [{"T": t, "G": g, "probability": p} for t, g, p in self._values()],
        }

    def rows(self) -> list[Sequence[object]]:
        extra = {} if self.die == {"sides": 20, "copies": 1} else self.die
        return [["T", "G", "probability", *extra], *([*x, *extra.values()] for x in self._values())]

    def cases(self) -> Iterator[tuple[str, str]]:
        """A judge's files: the name and the text of each."""
        for t, g, chance in self._values():
            yield f"T{t:02}_G{g:03}.in", f"{t} {g}\n"
            yield f"T{t:02}_G{g:03}.ans", f"{chance}\n"

"""The mean and variance of a roll that is too large to list."""

from math import inf

from exactdelina.dice.law import cut_note, extent
from exactdelina.dice.moments import moments
from exactdelina.dice.notation.parser import read
from exactdelina.dice.notation.spelling import spell
from exactdelina.dice.notation.tree import explodes
from exactdelina.real.number import Real
from exactdelina.reports.dice import spread_lines
from exactdelina.reports.document import Block, Document, Lines, Prose
from exactdelina.reports.style import PLAIN, Style


class MomentsReport(Document):
    def __init__(self, text: str, depth: int | None, style: Style, why: str) -> None:
        tree, self.notes = read(text)
        self.notation, self.depth = spell(tree), depth if explodes(tree) else None
        self.mean, self.variance, *ends = moments(tree, depth)
        self.low, self.high = (None if abs(end) == inf else end for end in ends)
        self.style, self.why = style, f"There is no listing, as {why}."

    def blocks(self) -> list[Block]:
        lines = [f"{self.notation}{cut_note(self.depth)}: {extent(self.low, self.high)}"]
        lines += spread_lines(self.mean, self.variance, self.style)
        return [Prose(lines) if self.style == PLAIN else Lines(lines), Prose([self.why])]

    def data(self) -> dict[str, object]:
        """The keys of any roll, with null for what needs the listing."""
        return {
            "notation": self.notation,
            "cut_at_depth": self.depth,
            "lowest": self.low,
            "highest": self.high,
            **self.style.moments(self.mean, self.variance),
            "standard_deviation": Real(self.variance).sqrt().digits(self.style.digits),
            **dict.fromkeys(["median", "mode", "probabilities", "remaining"]),
            "notes": [*self.notes, self.why],
            "asked": [],
        }

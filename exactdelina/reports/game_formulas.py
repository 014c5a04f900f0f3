"""A game's answers as formulas in its symbols."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.base.layout import printable
from exactdelina.base.rationals import short_text
from exactdelina.game.game import Game, name_of, notes_of, questions_of
from exactdelina.game.queries.formulas import usual_questions
from exactdelina.real.proved import number
from exactdelina.reports.document import Block, Document, Lines, Prose
from exactdelina.reports.style import PLAIN, WORDS, Asked
from exactdelina.reports.words import as_json, label
from exactdelina.symbolic.games import game_formulas
from exactdelina.symbolic.printing import printed

_CAPTIONS = {"mean": "Mean", "variance": "Variance", "forever": "Never ends"}


class GameFormulaReport(Document):
    """With no questions, it has the chance of True, or the moments, or each result's chance."""

    def __init__(self, game: Game, asked: Asked, equals: Fraction | None, is_latex: bool) -> None:
        self._game, self._equals, self._is_latex = game, equals, is_latex
        self._asked: Sequence[tuple[str, Any]] = asked or usual_questions(questions_of(game))
        if not self._asked:
            raise InputError("this game never returns a result; `solve` shows what it does")
        self.formulas = game_formulas(game, self._asked)
        self.captions = [
            _CAPTIONS.get(x) or f"{WORDS[x]} {label(target)}" for x, target in self._asked
        ]
        if equals is not None and len(asked) > 1:
            raise InputError("--equals takes one question; leave out the others")
        roots = [] if equals is None else self.formulas[0].roots(equals)
        self._roots = [number(x, PLAIN.digits, True) for x in roots]

    def blocks(self) -> list[Block]:
        first, pairs = self.formulas[0], zip(self.captions, self.formulas, strict=True)
        lines = [printable(name_of(self._game))]
        lines += (
            f"{printable(words)}: {printed(x.expression, self._is_latex)}" for words, x in pairs
        )
        lines.append(f"Valid for: {first.range_text}")
        if self._equals is not None:
            start = f"{printable(self.captions[0])} is {short_text(self._equals)}"
            lines += (f"{start} at {first.names[0]} = {PLAIN.quantity(x)}" for x in self._roots)
            lines += [f"{start} nowhere in that range"] * (not self._roots)
        return [Lines(lines), Prose(list(map(printable, notes_of(self._game))))]

    def data(self) -> dict[str, object]:
        first, texts = (
            self.formulas[0],
            [printed(x.expression, self._is_latex) for x in self.formulas],
        )
        return {
            "game": name_of(self._game),
            "symbols": first.names,
            "formula": texts[0],
            "valid_for": first.range_text,
            "roots": None if self._equals is None else list(map(PLAIN.data, self._roots)),
            "asked": [
                {"question": name, "target": as_json(target), "formula": text}
                for (name, target), text in zip(self._asked, texts, strict=True)
            ],
            "notes": notes_of(self._game),
        }

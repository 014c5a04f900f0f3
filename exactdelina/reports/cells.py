"""One row of a table over parameters: the answers about one roll, or several."""

import json
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

from exactdelina.base.errors import ExactDelinaError, UndecidedError
from exactdelina.base.rationals import whole_text
from exactdelina.dice.distribution import Distribution
from exactdelina.real.number import Real
from exactdelina.real.proved import Number, exactly, number
from exactdelina.reports.style import WORDS, Asked, Style, quantile_words
from exactdelina.reports.words import as_json


class Column(NamedTuple):
    """`question` is a key of `WORDS`, or quantile, beats, raises, forever, mean and the like."""

    subject: str
    question: str
    target: str = ""
    as_json: str = "null"  # the target, as text so that it can be hashed

    @property
    def key(self) -> tuple[str, str, str]:
        """Results compare by value, so True, 1 and 1.0 share a column."""
        target = {"True": "1", "False": "0", "-0.0": "0"}.get(self.target, self.target)
        return self.subject, self.question, target.removesuffix(".0")

    @property
    def is_chance(self) -> bool:
        return self.question not in ("mean", "standard_deviation", "quantile")

    def __str__(self) -> str:
        names = {**WORDS, "standard_deviation": "Std. dev.", "forever": "Never ends"}
        names["quantile"] = ""  # its target is spelled in full
        words = f"{names.get(self.question, self.question.capitalize())} {self.target}".strip()
        return f"{self.subject}: {words[0].lower()}{words[1:]}" if self.subject else words


def about(subject: str, question: str, target: Any, text: str) -> Column:
    return Column(subject, question, text, json.dumps(as_json(target)))


def of_quantile(subject: str, share: Fraction) -> Column:
    return about(subject, "quantile", whole_text(share), quantile_words(share))


class Failure(NamedTuple):
    message: str
    status: int


# Under these two questions, a row has bounds for any result, or any failure, that it does not list.
OTHER_RESULTS, OTHER_FAILURES = "other results", "other failures"
NOTE = "note"  # its subject is the text
Cell = Number | float | Failure  # a float is infinite
Cells = dict[Column, Cell]


def failure(error: ExactDelinaError) -> Failure:
    return Failure(str(error), 3 if isinstance(error, UndecidedError) else 2)


def of_roll(roll: Distribution, asked: Asked, style: Style, name: str = "") -> Cells:
    found: Cells = {Column(text, NOTE): exactly(0) for text in roll.notes}
    for question, target in asked:
        try:
            cell: Number | Failure = exactly(getattr(roll, question)(target))
        except ExactDelinaError as error:
            cell = failure(error)
        is_quantile = question == "quantile"
        found[
            of_quantile(name, target) if is_quantile else about(name, question, target, str(target))
        ] = cell
    if not asked:
        found[Column(name, "mean")] = exactly(roll.mean())
        if not name:
            found[Column(name, "standard_deviation")] = deviation(exactly(roll.variance()), style)
    return found


def of_rolls(rolls: dict[str, Distribution], asked: Asked, style: Style) -> Cells:
    found: Cells = {}
    for name, roll in rolls.items():
        found |= of_roll(roll, asked, style, name)
    for (name, roll), (other, rival) in [] if asked else permutations(rolls.items(), 2):
        found[about(name, "beats", other, other)] = exactly(roll.beats(rival))
    return found


def deviation(variance: Number, style: Style) -> Number:
    low, high = (max(end, Real(Fraction(0))).sqrt() for end in variance.ends())
    return Number(number(low, style.digits, False).low, number(high, style.digits, False).high)

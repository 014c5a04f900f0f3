"""One row of a table over parameters: the answers about one roll, several rolls or a game."""

import json
from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from typing import TYPE_CHECKING, Any, NamedTuple

from gmpy2 import mpq

from exactdelina.base.errors import ExactDelinaError, UndecidedError
from exactdelina.dice.distribution import Distribution
from exactdelina.real.number import Real
from exactdelina.reports import listing
from exactdelina.reports.numbers import Number, chance_left, exactly, number
from exactdelina.reports.style import WORDS, Asked, Style
from exactdelina.reports.words import WHOLE, as_json, label

if TYPE_CHECKING:
    from exactdelina.game.game import Game
    from exactdelina.reports.results import Results

_MOST_RESULTS = 12


class Column(NamedTuple):
    """`question` is a key of `WORDS`, or beats, raises, forever, mean or standard_deviation."""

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
        return self.question not in ("mean", "standard_deviation")

    def __str__(self) -> str:
        names = {**WORDS, "standard_deviation": "Std. dev.", "forever": "Never ends"}
        words = f"{names.get(self.question, self.question.capitalize())} {self.target}".strip()
        return f"{self.subject}: {words[0].lower()}{words[1:]}" if self.subject else words


def _about(subject: str, question: str, target: Any, text: str) -> Column:
    return Column(subject, question, text, json.dumps(as_json(target)))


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
        found[_about(name, question, target, str(target))] = cell
    if not asked:
        found[Column(name, "mean")] = exactly(roll.mean())
        if not name:
            found[Column(name, "standard_deviation")] = _deviation(exactly(roll.variance()), style)
    return found


def of_rolls(rolls: dict[str, Distribution], asked: Asked, style: Style) -> Cells:
    found: Cells = {}
    for name, roll in rolls.items():
        found |= of_roll(roll, asked, style, name)
    for (name, roll), (other, rival) in [] if asked else permutations(rolls.items(), 2):
        found[_about(name, "beats", other, other)] = exactly(roll.beats(rival))
    return found


def of_game(game: "Game", asked: Asked, style: Style) -> Cells:
    from exactdelina.game.game import questions_of  # on demand, for start-up
    from exactdelina.reports.results import Results

    questions = questions_of(game)

    def work() -> Cells:
        if not asked and (mean := questions.unbounded()):
            return {Column("", "mean"): mean}
        results = Results(questions, style, listing.SCREEN_TAIL)
        # The furthest target first, as its chain serves the nearer ones.
        answers = [
            (
                _about("", name, x, label(x, WHOLE)),
                results.number(*results.questions.asked(name, x)),
            )
            for name, x in reversed(asked)
        ]
        found: Cells = dict(reversed(answers))
        parts = [] if asked else results.questions.parts()[:_MOST_RESULTS]
        for key in parts:
            found |= _summary(results.part(key), f"Part {label(key)}")
        if not asked and not parts:
            found |= _summary(results, "")
        raised = results.questions.raised()
        found |= {_about("", "raises", name, name): results.number(x) for name, x in raised.items()}
        if results.forever.low:
            found[Column("", "forever")] = results.forever
        if not results.questions.is_closed():
            found[Column("", OTHER_FAILURES)] = Number(*results.questions.forever_so_far(True))
        found |= {Column(text, NOTE): exactly(0) for text in questions.model.all_notes()}
        return {column: _standing_alone(cell, style) for column, cell in found.items()}

    return questions.model.ask(work)


def _summary(results: "Results", subject: str) -> Cells:
    if results.questions.are_all_true_or_false():
        chance = results.number(*results.questions.asked("probability", True))
        return {_about(subject, "probability", True, "True"): chance}
    if results.moments:
        mean, variance = results.moments
        spread = variance if isinstance(variance, float) else _deviation(variance, results.style)
        return {Column(subject, "mean"): mean, Column(subject, "standard_deviation"): spread}
    if results.why_no_mean:
        return {Column(subject, "mean"): Failure(results.why_no_mean, 3)}
    pairs, is_complete = results.listed
    if len(pairs) > _MOST_RESULTS:
        advice = "the results are too many for columns; ask with --chance-of"
        return {Column(subject, "mean"): Failure(advice, 2)}
    found: Cells = {_about(subject, "probability", x, label(x, WHOLE)): p for x, p in pairs}
    rest = mpq(0) if is_complete else chance_left(chance for _, chance in pairs).high
    return found | {Column(subject, OTHER_RESULTS): Number(mpq(0), rest)}


def _deviation(variance: Number, style: Style) -> Number:
    low, high = (max(end, Real(Fraction(0))).sqrt() for end in variance.ends())
    return Number(number(low, style.digits, False).low, number(high, style.digits, False).high)


def _standing_alone(cell: Cell, style: Style) -> Cell:
    """Without the `Real` behind it, which holds on to its whole game."""
    if not isinstance(cell, Number) or cell.tie_breaker is None:
        return cell
    bare = Number(cell.low, cell.high)
    if bare.digits(style.digits) is None:
        with suppress(ExactDelinaError):
            return number(cell.tie_breaker, style.digits, True, wants_fraction=True)._replace(
                tie_breaker=None
            )
    return bare

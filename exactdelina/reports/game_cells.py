"""One row of a table over the parameters of a game."""

from contextlib import suppress

from gmpy2 import mpq

from exactdelina.base.errors import ExactDelinaError
from exactdelina.game.game import Game, questions_of
from exactdelina.game.queries import overview
from exactdelina.reports import listing
from exactdelina.reports.cells import (
    NOTE,
    OTHER_FAILURES,
    OTHER_RESULTS,
    Cell,
    Cells,
    Column,
    Failure,
    about,
    deviation,
)
from exactdelina.reports.numbers import Number, chance_left, exactly, number
from exactdelina.reports.results import Results
from exactdelina.reports.style import Asked, Style
from exactdelina.reports.words import WHOLE, label

_MOST_RESULTS = 12


def of_game(game: Game, asked: Asked, style: Style) -> Cells:
    questions = questions_of(game)

    def work() -> Cells:
        if not asked and (mean := questions.unbounded()):
            return {Column("", "mean"): mean}
        results = Results(questions, style, listing.SCREEN_TAIL)
        # The furthest target first, as its chain serves the nearer ones.
        answers = [
            (
                about("", name, x, label(x, WHOLE)),
                results.number(*results.questions.asked(name, x)),
            )
            for name, x in reversed(asked)
        ]
        found: Cells = dict(reversed(answers))
        parts = [] if asked else overview.parts(results.questions)[:_MOST_RESULTS]
        for key in parts:
            found |= _summary(results.part(key), f"Part {label(key)}")
        if not asked and not parts:
            found |= _summary(results, "")
        raised = results.questions.raised()
        found |= {about("", "raises", name, name): results.number(x) for name, x in raised.items()}
        if results.forever.low:
            found[Column("", "forever")] = results.forever
        if not results.questions.is_closed():
            found[Column("", OTHER_FAILURES)] = Number(
                mpq(0), overview.unexplored(results.questions)
            )
        found |= {Column(text, NOTE): exactly(0) for text in questions.builder.all_notes()}
        return {column: _standing_alone(cell, style) for column, cell in found.items()}

    return questions.builder.ask(work)


def _summary(results: Results, subject: str) -> Cells:
    if overview.are_all_true_or_false(results.questions):
        chance = results.number(*results.questions.asked("probability", True))
        return {about(subject, "probability", True, "True"): chance}
    if results.moments:
        mean, variance = results.moments
        spread = variance if isinstance(variance, float) else deviation(variance, results.style)
        return {Column(subject, "mean"): mean, Column(subject, "standard_deviation"): spread}
    if results.why_no_mean:
        return {Column(subject, "mean"): Failure(results.why_no_mean, 3)}
    pairs, is_complete = results.listed
    if len(pairs) > _MOST_RESULTS:
        advice = "the results are too many for columns; ask with --chance-of"
        return {Column(subject, "mean"): Failure(advice, 2)}
    found: Cells = {about(subject, "probability", x, label(x, WHOLE)): p for x, p in pairs}
    rest = mpq(0) if is_complete else chance_left(chance for _, chance in pairs).high
    return found | {Column(subject, OTHER_RESULTS): Number(mpq(0), rest)}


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

"""One row of a table over the parameters of a game."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from exactdelina.base.errors import ExactDelinaError
from exactdelina.bignum import mpq
from exactdelina.game.checkers.results import as_read
from exactdelina.game.game import Game, notes_of, questions_of
from exactdelina.game.queries.findings import Summary, Wanted, findings
from exactdelina.game.queries.sharing import Question
from exactdelina.real.proved import Number, chance_left, exactly, number, total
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
    of_quantile,
)
from exactdelina.reports.results import why_no_mean
from exactdelina.reports.style import Asked, Style
from exactdelina.reports.words import WHOLE, label

_MOST_RESULTS = 12
_MOST_SHARED = 5000  # states, beyond which digits come much sooner than fractions
_USUAL = {
    Column("", "mean"): Question("mean"),
    Column("", "standard_deviation"): Question("variance"),
    about("", "probability", True, "True"): Question("probability", (True,)),
}


def of_game(game: Game, asked: Asked, style: Style) -> Cells:
    wanted = Wanted(
        style.digits, listing.SCREEN_TAIL, _needs_results, asked, style.needs_fractions, not asked
    )
    found = findings(questions_of(game), wanted)
    if found.unbounded:
        return {Column("", "mean"): found.unbounded[0]}
    cells: Cells = {}
    for name, target, answer in found.answers:
        if name == "quantile":
            cells[of_quantile("", target)] = (
                answer if type(answer) is Number else exactly(as_read(answer))
            )
        else:
            cells[about("", name, target, label(target, WHOLE))] = answer
    for key, part in found.parts:
        cells |= _of_summary(part, f"Part {label(key)}", style)
    if not asked and not found.parts:
        cells |= _of_summary(found.whole, "", style)
    for name in dict.fromkeys(error.name for error, _ in found.errors):
        cells[about("", "raises", name, name)] = total(p for x, p in found.errors if x.name == name)
    if found.forever.low:
        cells[Column("", "forever")] = found.forever
    if not found.whole.is_closed:
        cells[Column("", OTHER_FAILURES)] = Number(mpq(0), found.unexplored)
    cells |= {Column(text, NOTE): exactly(0) for text in notes_of(game)}
    return {column: _standing_alone(cell, style) for column, cell in cells.items()}


class Columns:
    """These are the columns of one game's row, which like games can fill from their fractions."""

    def __init__(self, asked: Asked, style: Style) -> None:
        self._asked, self._style = asked, style
        self._questions: dict[Column, Question] = {}
        self._notes: Cells = {}

    def questions(self, game: Game) -> list[Question]:
        """Give what each column asks, or nothing if one asks something that cannot be shared."""
        chances = {
            about("", name, x, label(x, WHOLE)): Question(name, (x,)) for name, x in self._asked
        }
        known = chances or _USUAL
        cells = of_game(game, self._asked, self._style)
        self._notes = {column: x for column, x in cells.items() if column.question == NOTE}
        own = [column for column in cells if column not in self._notes]
        if (
            not known.keys() >= set(own)
            or questions_of(game).builder.ask(questions_of(game).states) > _MOST_SHARED
        ):
            return []
        self._questions = {column: known[column] for column in own}
        return list(self._questions.values())

    def filled(self, answers: Sequence[Fraction]) -> Cells:
        cells: Cells = {}
        for (column, question), answer in zip(self._questions.items(), answers, strict=True):
            is_spread = question.name == "variance"
            cells[column] = (
                deviation(exactly(answer), self._style) if is_spread else exactly(answer)
            )
        return {
            column: _standing_alone(x, self._style) for column, x in (cells | self._notes).items()
        }


def _needs_results(summary: Summary | None, is_part: bool) -> bool:
    """Results get columns only where there is no mean to show."""
    return bool(
        summary and not (summary.are_true_or_false or summary.moments or summary.is_mean_unproved)
    )


def _of_summary(summary: Summary, subject: str, style: Style) -> Cells:
    if summary.chance_of_true:
        return {about(subject, "probability", True, "True"): summary.chance_of_true}
    if summary.moments:
        mean, variance = summary.moments
        spread = variance if isinstance(variance, float) else deviation(variance, style)
        return {Column(subject, "mean"): mean, Column(subject, "standard_deviation"): spread}
    if summary.is_mean_unproved:
        return {Column(subject, "mean"): Failure(why_no_mean(summary), 3)}
    if len(pairs := summary.pairs or []) > _MOST_RESULTS or summary.is_continuous:
        advice = "the results are too many for columns; ask with --chance-of"
        return {Column(subject, "mean"): Failure(advice, 2)}
    found: Cells = {about(subject, "probability", x, label(x, WHOLE)): p for x, p in pairs}
    rest = mpq(0) if summary.is_complete else chance_left(chance for _, chance in pairs).high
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

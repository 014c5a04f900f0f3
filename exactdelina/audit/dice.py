"""`cross_check_dice`."""

import inspect
import numbers
import os
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from exactdelina.audit import answers, chances
from exactdelina.audit.answers import Answer
from exactdelina.audit.files.sheets import MAX_ROWS
from exactdelina.audit.hints import hints
from exactdelina.audit.report import Entry, Report, worst_first
from exactdelina.audit.running import worker
from exactdelina.audit.slips import dice as slips
from exactdelina.audit.tables import dice as tables
from exactdelina.audit.tables.dice import KINDS, Column, Row
from exactdelina.audit.verdicts import Verdict, judge, tolerance
from exactdelina.base import budget
from exactdelina.base.arguments import RationalLike, shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.base.progress import Progress, checked
from exactdelina.dice.distribution import Distributed, Distribution, Roll, as_distribution, label
from exactdelina.real.number import Real

if TYPE_CHECKING:
    from exactdelina.game.game import Game

_TAIL = Fraction(1, 10**12)  # of endless outcomes, which is not asked about
_DIGITS, _DIGITS_TOLERANCE = 25, Fraction(1, 10**20)  # for an endless roller's chances


@budget.one_request
def cross_check_dice(
    roll: Roll,
    table: "str | os.PathLike[str] | Mapping[int, Any] | Callable[..., Any] | Game",
    *,
    kind: str | None = None,
    abs_tol: RationalLike | None = None,
    rel_tol: RationalLike | None = None,
    ulps: RationalLike | None = None,
    printed: bool = False,
    column: str | None = None,
    progress: Progress = None,
) -> Report:
    """Judge someone's chances against the exact distribution of `roll`.

    `table` is the path of a table, a mapping of outcomes to chances, or a function of an outcome.
    It may also be a roller: a `Game`, or a function of no arguments, whose chances are then worked
    out from its code. `kind` is "exact" (the default), "at-least", "at-most", "more-than" or
    "less-than", unless a column's name says. The tolerances are those of `cross_check`, but by
    default a roller must be exact.
    """
    allowed, progress = tolerance(abs_tol, rel_tol, ulps, printed), checked(progress)
    if kind is not None and kind not in KINDS:
        raise InputError(f"kind must be one of {', '.join(KINDS)}, not {shown(kind)}")
    dist, strays, notes = as_distribution(roll), list[Entry](), list[str]()
    if isinstance(table, str | os.PathLike):
        found, notes = tables.read(Path(table), kind, column)
    elif game := _as_game(table):
        if kind not in (None, "exact"):
            raise InputError("a roller's chances are each exact; leave out the kind")
        found, strays, is_exact, notes = _of_game(dist, game)
        if abs_tol is rel_tol is ulps is None and not printed:
            allowed = tolerance(0 if is_exact else _DIGITS_TOLERANCE, None, None, False)
    else:
        found = [Column([Row("", kind or "exact", k, k, x) for k, x in _given(dist, table)])]
    found = [_held(x, printed) for x in found]
    rows = [row for across in zip(*(x.rows for x in found), strict=True) for row in across]
    entries, allowed = [], allowed.for_values(Real(chances.chance(dist, row)) for row in rows)
    for row in budget.each(rows, "Judging", progress):
        truth, outcome = Real(chances.chance(dist, row)), row.high if row.low is None else row.low
        verdict = judge(row.answer, truth, allowed)
        entries.append(Entry(chances.name(row), (outcome,), row.answer, truth, verdict))
    slip = slips.diagnose(dist, found) if worst_first(entries) and not strays else None
    entries += strays
    notes += dist.notes
    notes = [f"Checked against {label(dist)}.", *notes, *chances.left_out(dist, rows)]
    return Report(entries, allowed, slip, 0, (*notes, *hints(entries)), ("Outcome",))


def _held(column: Column, is_printed: bool) -> Column:
    held = answers.held_to_column([row.answer for row in column.rows], is_printed)
    return column._replace(
        rows=[x._replace(answer=y) for x, y in zip(column.rows, held, strict=True)]
    )


def _outcomes(dist: Distribution) -> Iterable[int]:
    if dist.lowest is None or dist.highest is None:
        low = dist.quantile(_TAIL) if dist.lowest is None else dist.lowest
        high = dist.quantile(1 - _TAIL) if dist.highest is None else dist.highest
        found: Iterable[int] = (k for k in range(low, high + 1) if dist.probability(k))
    else:
        found = (outcome for outcome, _ in dist.items())
    if len(listed := list(islice(found, MAX_ROWS + 1))) > MAX_ROWS:
        raise LimitError(f"the roll has over {MAX_ROWS:,} outcomes; give a mapping of some")
    return listed


def _given(dist: Distribution, table: Any) -> list[tuple[int, Answer]]:
    if isinstance(table, Distribution):
        return [(k, answers.of_result(table.probability(k))) for k in _both(dist, _outcomes(table))]
    if not hasattr(table, "items"):
        if not callable(table):
            raise InputTypeError(
                "the table is a path, a mapping of outcomes to chances, a function or a Game, not "
                f"{shown(table)}; for a list of rolls, use check_samples"
            )
        return [(k, worker.ask(table, (k,))) for k in _outcomes(dist)]
    if not (pairs := list(table.items())):
        raise InputError("the mapping is empty, so there is nothing to check")
    for key, value in pairs:
        if not _is_whole(key):
            raise InputError(f"the outcome {shown(key)} is not an integer; use integers as keys")
        if isinstance(value, numbers.Integral) and int(value) > 1:
            raise InputError(
                f"{shown(value)} is above 1; for counts of real rolls use check_samples, and for "
                "numbers of ways divide by their total"
            )
    return [(int(key), answers.of_result(value)) for key, value in pairs]


def _both(dist: Distribution, others: Iterable[int]) -> list[int]:
    return sorted({*_outcomes(dist), *others})


def _is_whole(value: Any) -> bool:
    return isinstance(value, numbers.Real) and value % 1 == 0


def _as_game(table: Any) -> "Game | None":
    if isinstance(table, Distributed):
        return table  # type: ignore[return-value]
    if not callable(table):
        return None
    try:
        inspect.signature(table).bind(0)
    except TypeError:
        from exactdelina.game.game import Game  # on demand, for start-up

        return Game(table)
    except ValueError:
        pass
    return None


def _of_game(dist: Distribution, game: "Game") -> tuple[list[Column], list[Entry], bool, list[str]]:
    """Its chances; its endings that are no outcome at all; whether all are fractions; notes."""
    from exactdelina.game.game import questions_of

    questions = questions_of(game)
    pairs, is_complete = questions.listed(_TAIL)
    is_exact = questions.builder.ask(lambda: questions.is_closed(listing=True))

    def answer(chance: Real) -> Answer:
        exact = chance.exact if is_exact else None
        return answers.of_result(chance.digits(_DIGITS) if exact is None else exact)

    known = {int(result): chance for result, chance in pairs if _is_whole(result)}
    # An outcome that is not listed has no more than the tail, and so surely differs from these.
    outcomes = (
        k
        for k in _both(dist, known)
        if k in known or is_complete or dist.probability(k) > 2 * _TAIL
    )
    rows = [Row("", "exact", k, k, answer(known.get(k, Real(0)))) for k in outcomes]
    others = [(shown(result), chance) for result, chance in pairs if not _is_whole(result)]
    others += [(f"{x.name} at line {x.line}", x.chance) for x in game.errors()]
    if is_exact and (never := game.forever()):
        others.append(("never ending", never))
    strays = [Entry(name, (name,), answer(x), Real(0), Verdict(False)) for name, x in others]
    are_fractions = is_exact and all(x.answer.place is None for x in rows)
    return [Column(rows)], strays, are_fractions, questions.builder.all_notes()

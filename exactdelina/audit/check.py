"""`cross_check`."""

import itertools
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from exactdelina.audit import answers, references
from exactdelina.audit.answers import Answer
from exactdelina.audit.hints import hints
from exactdelina.audit.inputs import Inputs, listed, parameters_of
from exactdelina.audit.loop import of_delina
from exactdelina.audit.report import Entry, Report, worst_first
from exactdelina.audit.running import candidates
from exactdelina.audit.slips import reference as reference_slips
from exactdelina.audit.tables import games
from exactdelina.audit.verdicts import Tolerance, tolerance
from exactdelina.base import arguments, budget
from exactdelina.base.arguments import RationalLike
from exactdelina.base.errors import ExactDelinaError, InputError, UndecidedError
from exactdelina.base.progress import Progress, checked, phase
from exactdelina.real.number import Real

Values = Callable[[Inputs], Iterator[Any]]  # the true value at each point, in order


def cross_check(
    solver: object,
    *,
    reference: Callable[..., Any] | None = None,
    inputs: Iterable[Any] | None = None,
    thresholds: Iterable[int] | None = None,
    guides: Iterable[int] | None = None,
    sides: int | None = None,
    copies: int | None = None,
    abs_tol: RationalLike | None = None,
    rel_tol: RationalLike | None = None,
    ulps: RationalLike | None = None,
    printed: bool = False,
    mod: int | None = None,
    column: str | None = None,
    progress: Progress = None,
) -> Report:
    """Judge someone's answers against certified values.

    `solver` is a function, a `Program`, or the path of a table, whose answers are in `column` if
    that is unclear. `reference` takes each of the `inputs`, and returns a `Real` or a `Fraction`.
    Without one the problem is Delina's, the solver takes T and G or is a class with
    `getProbability`, and the inputs are the contest's 2,000 unless given. A table has its own.

    An answer passes if it meets any tolerance given, and the default is an absolute 1e-9, or a
    relative one where 0 would pass every input. With `mod`, it must be the fraction's residue. A
    function runs in this process, with no time limit.
    """
    allowed, progress = tolerance(abs_tol, rel_tol, ulps, printed, mod), checked(progress)
    die = {name: n for name, n in (("sides", sides), ("copies", copies)) if n is not None}
    if reference is None:
        if inputs is not None or mod is not None:
            raise InputError("inputs and mod need a reference, such as lambda n: Game(f, n).mean()")
        return of_delina(solver, (thresholds, guides), die, allowed, column, progress)
    if die or thresholds is not None or guides is not None:
        raise InputError("thresholds, guides, sides and copies are Delina's; give inputs instead")
    true = arguments.function("the reference", reference)
    reading = games.Reading(column)
    if inputs is None and isinstance(solver, str | os.PathLike):
        asked = Inputs(tuple(x.name for x in parameters_of(true) if x.default is x.empty), ())
        reading = games.Reading(column, [x.name for x in parameters_of(true)][len(asked.names) :])
    else:
        asked = listed(true, inputs)

    def values(found: Inputs) -> Iterator[Any]:
        return (found.call(true, point) for point in found.points)

    return against(solver, values, asked, allowed, reading, progress)


def against(
    solver: object,
    values: Values,
    asked: Inputs,
    allowed: Tolerance,
    reading: games.Reading,
    progress: Progress = None,
) -> Report:
    """A table that is `asked` for no points is checked on all of its own."""
    if isinstance(solver, str | os.PathLike):
        found, lines, given, notes = games.rows(Path(solver), asked, reading)
        skipped = 0
    else:
        first = asked._replace(points=asked.points[:1])
        next(truths_of(values, first))  # a fault of the reference comes before any waiting
        collected, notes = candidates.collect(solver, asked, phase(progress, 0, candidates.SHARE))
        order, progress = sorted(collected), phase(progress, candidates.SHARE, 1)
        found = asked._replace(points=[asked.points[i] for i in order])
        given, skipped = [collected[i] for i in order], len(asked.points) - len(order)
        lines = [""] * len(order)
    given = answers.held_to_column(given, allowed.printed)
    ahead, truths = itertools.tee(truths_of(values, found))
    allowed = allowed.for_values(ahead)
    del ahead  # or it would keep every later value, and each of those its game
    entries, rough = _judged(found, lines, given, truths, allowed, progress)
    slip = None
    if allowed.modulus is not None:
        slip = reference_slips.diagnose_residues(entries, allowed.modulus)
    elif worst_first(entries):
        slip = reference_slips.diagnose(entries, found.names, rough)
    are_chances = allowed.modulus is None and all(0 <= x <= 1 for x in rough)
    notes += hints(entries)
    return Report(entries, allowed, slip, skipped, tuple(notes), found.names, are_chances)


def truths_of(values: Values, found: Inputs) -> Iterator[references.Truth]:
    each = values(found)
    for point in found.points:
        try:
            value = references.as_truth(next(each))
        except ExactDelinaError as error:
            raise at(found.where(point), error) from None
        yield value


def at(where: str, error: ExactDelinaError) -> ExactDelinaError:
    error.args = (f"for {where}: {error}", *error.args[1:])
    return error


@budget.one_request  # the time that the candidate itself takes is not ours to limit
def _judged(
    found: Inputs,
    lines: Sequence[str],
    given: Sequence[Answer],
    truths: Iterator[references.Truth],
    allowed: Tolerance,
    progress: Progress,
) -> tuple[list[Entry], list[float]]:
    """With each true value, roughly."""
    entries, rough = list[Entry](), list[float]()
    points = budget.each(found.points, "Judging", progress)
    for point, line, answer, truth in zip(points, lines, given, truths, strict=True):
        where = found.where(point) + line
        try:
            verdict, right = references.judged(answer, truth, allowed)
        except ExactDelinaError as error:
            raise at(where, error) from None
        rough.append(_roughly(right))
        # A value holds on to its whole game, and only a failure shows it.
        entries.append(Entry(where, point, answer, math.nan if verdict.passed else right, verdict))
    return entries, rough


def _roughly(truth: references.Truth) -> float:
    with suppress(UndecidedError, OverflowError):
        return float(truth.enclose(64).lower) if isinstance(truth, Real) else truth
    return math.nan

"""`cross_check` and `cross_check_dice`."""

import os
from collections.abc import Iterable, Sequence
from fractions import Fraction
from pathlib import Path

from exactdelina.audit import candidates, slips, tables
from exactdelina.audit.answers import Answer
from exactdelina.audit.report import Entry, Report, worst_first
from exactdelina.audit.tables import DiceRow
from exactdelina.audit.verdicts import Tolerance, judge, tolerance
from exactdelina.base import budget
from exactdelina.base.arguments import RationalLike, shown
from exactdelina.base.errors import InputError, InputTypeError
from exactdelina.base.progress import Progress, checked, phase
from exactdelina.dice.distribution import Distribution, as_distribution, label
from exactdelina.loop.contest import grid
from exactdelina.loop.model import Loop
from exactdelina.real.number import Real


def cross_check(
    solver: object,
    *,
    thresholds: Iterable[int] | None = None,
    guides: Iterable[int] | None = None,
    sides: int | None = None,
    copies: int | None = None,
    abs_tol: RationalLike | None = None,
    rel_tol: RationalLike | None = None,
    ulps: RationalLike | None = None,
    printed: bool = False,
    column: str | None = None,
    progress: Progress = None,
) -> Report:
    """Judge someone's answers to Delina against certified values.

    `solver` is a function of T and G, a class with `getProbability`, a `Program`, or the path of
    a table, whose answers are in `column` if that is unclear. The inputs are the contest's 2,000
    unless given; a table has its own. An answer passes if it meets any tolerance given, and the
    default is an absolute 1e-9. A function runs in this process, with no time limit.
    """
    allowed, progress = tolerance(abs_tol, rel_tol, ulps, printed), checked(progress)
    die = {name: n for name, n in (("sides", sides), ("copies", copies)) if n is not None}
    default = Loop(1, 0, **die)
    results: list[tuple[str, Loop, Answer]]
    if isinstance(solver, str | os.PathLike):
        if thresholds is not None or guides is not None:
            raise InputError("a table is checked on the rows it has; leave out the ranges")
        rows, notes = tables.loop_rows(Path(solver), die, column)
        results, skipped = [(f" (line {line})", loop, answer) for line, loop, answer in rows], 0
    else:
        loops = grid(thresholds, guides, default.sides, default.copies)
        found = candidates.collect(solver, loops, phase(progress, 0, 0.9))
        results = [("", loops[i], found[i]) for i in sorted(found)]
        notes, skipped, progress = [], len(loops) - len(found), phase(progress, 0.9, 1)
    entries = _judged(results, allowed, progress)
    return Report(entries, allowed, _loop_slip(entries), skipped, (*notes, *_hint(entries)))


@budget.one_request  # the time that the candidate itself takes is not ours to limit
def _judged(
    results: Sequence[tuple[str, Loop, Answer]], allowed: Tolerance, progress: Progress
) -> list[Entry]:
    return [
        _entry(f"T={loop.threshold} G={loop.guides}{line}", loop, answer, loop.forever(), allowed)
        for line, loop, answer in budget.each(results, "Judging", progress)
    ]


@budget.one_request
def cross_check_dice(
    roll: Distribution | str,
    table: str | os.PathLike[str],
    *,
    kind: str | None = None,
    abs_tol: RationalLike | None = None,
    rel_tol: RationalLike | None = None,
    ulps: RationalLike | None = None,
    printed: bool = False,
    column: str | None = None,
    progress: Progress = None,
) -> Report:
    """Judge a published table of outcomes and chances against the exact distribution of `roll`.

    `kind` is "exact" (the default), "at-least" or "at-most", for columns whose names do not say.
    The tolerances are those of `cross_check`.
    """
    allowed, progress = tolerance(abs_tol, rel_tol, ulps, printed), checked(progress)
    if kind is not None and kind not in tables.KINDS:
        raise InputError(f"kind must be one of {', '.join(tables.KINDS)}, not {shown(kind)}")
    if not isinstance(table, str | os.PathLike):
        raise InputTypeError(f"the table is the path of a file, not {shown(table)}")
    dist = as_distribution(roll)
    rows, notes = tables.dice_rows(Path(table), kind, column)
    entries = [
        _entry(_dice_label(row), None, row.answer, Real(_chance(dist, row)), allowed)
        for row in budget.each(rows, "Judging", progress)
    ]
    notes.insert(0, f"Checked against {label(dist)}.")
    slip = None
    if worst_first(entries) and len({row.kind for row in rows}) == 1 and len(rows) > 2:
        lenient = allowed._replace(printed=True)
        for other in set(tables.KINDS) - {rows[0].kind}:
            truths = (Real(_chance(dist, row._replace(kind=other))) for row in rows)
            if all(judge(r.answer, x, lenient).passed for r, x in zip(rows, truths, strict=True)):
                slip = f"the table is of the kind '{other}', not '{rows[0].kind}' (see --kind)"
    return Report(entries, allowed, slip, 0, (*notes, *_hint(entries)))


def _entry(where: str, loop: Loop | None, answer: Answer, truth: Real, allowed: Tolerance) -> Entry:
    return Entry(where, loop, answer, truth, judge(answer, truth, allowed))


def _loop_slip(entries: Sequence[Entry]) -> str | None:
    numeric = [entry for entry in entries if entry.answer.value is not None]
    failing = worst_first(numeric)
    if not failing:
        return None
    return slips.diagnose([(e.loop, e.answer) for e in (failing[0], *numeric) if e.loop])


def _hint(entries: Sequence[Entry]) -> list[str]:
    failing = [entry for entry in entries if not entry.verdict.passed]
    if failing and all(
        (e.answer.place or 0) < 0 and (e.verdict.rounded or e.verdict.truncated) for e in failing
    ):
        return ["Every failing answer is right to the digits it prints; --printed accepts that."]
    return []


def _chance(dist: Distribution, row: DiceRow) -> Fraction:
    if row.kind == "exact" and row.low is not None and row.low == row.high:
        return dist.probability(row.low)
    if row.kind != "at-most" and row.low is not None:
        return dist.at_least(row.low)
    if row.kind != "at-least" and row.high is not None:
        return dist.at_most(row.high)
    return Fraction(1)


def _dice_label(row: DiceRow) -> str:
    outcome = row.high if row.low is None else row.low
    sign = {"at-least": "≥", "at-most": "≤"}.get(row.kind, "")
    if row.low != row.high:
        sign = "≤" if row.low is None else "≥"
    return f"{sign}{outcome} (line {row.line})"

"""The audit of a solver, or a table, for Delina's loop."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from exactdelina.audit import answers
from exactdelina.audit.answers import Answer
from exactdelina.audit.hints import hints
from exactdelina.audit.inputs import Inputs
from exactdelina.audit.report import LOOP_AXES, Entry, Report, worst_first
from exactdelina.audit.running import candidates
from exactdelina.audit.slips import loop as loop_slips
from exactdelina.audit.tables import loops
from exactdelina.audit.verdicts import Tolerance, judge
from exactdelina.base import budget
from exactdelina.base.errors import InputError
from exactdelina.base.progress import Progress, phase
from exactdelina.loop.contest import grid
from exactdelina.loop.model import Loop


def of_delina(
    solver: object,
    ranges: tuple[Iterable[int] | None, Iterable[int] | None],
    die: dict[str, int],
    allowed: Tolerance,
    column: str | None,
    progress: Progress,
) -> Report:
    default, skipped = Loop(1, 0, **die), 0
    if isinstance(solver, str | os.PathLike):
        if ranges[0] is not None or ranges[1] is not None:
            raise InputError("a table is checked on the rows it has; leave out the ranges")
        rows, notes = loops.rows(Path(solver), die, column)
        results = [(f" (line {line})", loop, answer) for line, loop, answer in rows]
    else:
        asked = grid(*ranges, default.sides, default.copies)
        points = Inputs(LOOP_AXES, [(loop.threshold, loop.guides) for loop in asked])
        found, notes = candidates.collect(solver, points, phase(progress, 0, candidates.SHARE))
        results = [("", asked[i], found[i]) for i in sorted(found)]
        skipped, progress = len(asked) - len(found), phase(progress, candidates.SHARE, 1)
    allowed = allowed.for_values(loop.forever() for _, loop, _ in results)
    entries = _judged(results, allowed, progress)
    numeric, slip = [entry for entry in entries if entry.answer.value is not None], None
    if failing := worst_first(numeric):
        die = {"sides": results[0][1].sides, "copies": results[0][1].copies}
        slip = loop_slips.diagnose(
            [(Loop(*e.point, **die), e.answer) for e in (failing[0], *numeric)]
        )
    return Report(entries, allowed, slip, skipped, (*notes, *hints(entries)), LOOP_AXES)


@budget.one_request
def _judged(
    results: Sequence[tuple[str, Loop, Answer]], allowed: Tolerance, progress: Progress
) -> list[Entry]:
    given = answers.held_to_column([answer for *_, answer in results], allowed.printed)
    entries = []
    for (line, loop, _), answer in zip(
        budget.each(results, "Judging", progress), given, strict=True
    ):
        point, truth = (loop.threshold, loop.guides), loop.forever()
        where = "T={} G={}".format(*point) + line
        entries.append(Entry(where, point, answer, truth, judge(answer, truth, allowed)))
    return entries

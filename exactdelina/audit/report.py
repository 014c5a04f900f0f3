"""The result of an audit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from exactdelina.audit.answers import Answer
from exactdelina.audit.inputs import Point
from exactdelina.audit.verdicts import Error, Tolerance, Verdict
from exactdelina.base.showing import Shown
from exactdelina.real.number import Real

LOOP_AXES = "T", "G"


class Entry(NamedTuple):
    where: str
    point: Point  # a value for each of the report's axes
    answer: Answer
    truth: Real | float  # it need be kept only for a failure
    verdict: Verdict


class Failure(NamedTuple):
    """One failing input. `threshold` and `guides` are None unless the problem is Delina's.

    `got` is the answer as printed, or None if there was no number; `reason` then says why.
    `expected` is `math.inf` for an infinite mean.
    """

    where: str
    threshold: int | None
    guides: int | None
    got: str | None
    expected: Real | float
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Report(Shown):
    """The result of `cross_check`. It is true if every answer passed, and prints as a report.

    `diagnosis` names a known slip that reproduces the answers. `skipped` counts inputs that were
    never tried because nothing worked. The errors are close upper bounds, over the answers that
    were numbers; with none, they are infinite.
    """

    _entries: Sequence[Entry]
    _tolerance: Tolerance
    diagnosis: str | None
    skipped: int
    notes: tuple[str, ...]
    _axes: tuple[str, ...] = ()
    _are_chances: bool = True

    @property
    def ok(self) -> bool:
        """Whether every answer passed."""
        return not self._failing

    @property
    def checked(self) -> int:
        """How many answers were judged."""
        return len(self._entries)

    @cached_property
    def failures(self) -> tuple[Failure, ...]:
        """One entry for each failing input, the worst first."""
        return tuple(_failure(entry, self._axes == LOOP_AXES) for entry in self._failing)

    @property
    def max_abs_error(self) -> float:
        """The largest absolute error."""
        return self._largest(0)

    @property
    def max_rel_error(self) -> float:
        """The largest error as a share of the true value."""
        return self._largest(1)

    @property
    def max_ulps(self) -> float:
        """The largest error in units of the spacing of doubles at the true value."""
        return self._largest(2)

    @property
    def correctly_rounded(self) -> int:
        """How many answers are, or read as, the double nearest the true value."""
        return sum(entry.verdict.nearest_double for entry in self._entries)

    @property
    def out_of_range(self) -> int:
        """How many answers lie outside [0, 1], where all the true values are inside."""
        outside = (not 0 <= (entry.answer.value or 0) <= 1 for entry in self._entries)
        return sum(outside) if self._are_chances else 0

    @cached_property
    def _failing(self) -> list[Entry]:
        return worst_first(self._entries, self._tolerance.measure())

    def _worst(self, measure: int) -> tuple[Error, str] | None:
        found = [(e.verdict.errors[measure], e.where) for e in self._entries if e.verdict.errors]
        return max(found, key=lambda pair: pair[0][:2], default=None)

    def _largest(self, measure: int) -> float:
        worst = self._worst(measure)
        return float(worst[0]) if worst else math.inf

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        return f"<{self._brief()}>"


def worst_first(entries: Sequence[Entry], measure: int = 0) -> list[Entry]:
    """The failures: wrong numbers by their error, and then those with no number."""
    failing = [entry for entry in entries if not entry.verdict.passed]
    return sorted(
        failing,
        key=lambda e: (
            e.answer.value is not None,
            e.verdict.errors[measure][:2] if e.verdict.errors else (),
        ),
        reverse=True,
    )


def entries_of(report: Report) -> Sequence[Entry]:
    return report._entries


def varying(report: Report) -> dict[int, str]:
    """The axes along which the inputs differ, by their places, if those are all numbers."""
    columns = list(zip(*(entry.point for entry in report._entries), strict=True))
    found = {
        i: x for i, x in enumerate(report._axes) if any(y != columns[i][0] for y in columns[i])
    }
    is_numeric = all(type(x) in (int, float) for i in found for x in columns[i])
    return found if is_numeric else {}


def _failure(entry: Entry, is_loop: bool) -> Failure:
    where, point, answer, truth, verdict = entry
    t, g = point if is_loop else (None, None)
    if answer.value is None:
        return Failure(where, t, g, None, truth, answer.text)
    reason = f"off by up to {verdict.errors[0].text()}" if verdict.errors else f"it is not {truth}"
    return Failure(where, t, g, answer.text, truth, reason)

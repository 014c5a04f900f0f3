"""The result of an audit, and how it reads."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import NamedTuple

from exactdelina.audit.answers import Answer
from exactdelina.audit.verdicts import Error, Tolerance, Verdict
from exactdelina.base.layout import text_table
from exactdelina.loop.model import Loop
from exactdelina.real.display import readable
from exactdelina.real.number import Real

MEASURES = ("abs_error", "rel_error", "ulps")
_MAP_ROWS, _MAP_COLUMNS, _FAILURES_SHOWN = 20, 50, 8


class Entry(NamedTuple):
    where: str
    loop: Loop | None
    answer: Answer
    truth: Real
    verdict: Verdict


class Failure(NamedTuple):
    """One failing input. `threshold` and `guides` are None in a table of dice.

    `got` is the answer as printed, or None if there was no number; `reason` then says why.
    """

    where: str
    threshold: int | None
    guides: int | None
    got: str | None
    expected: Real
    reason: str


@dataclass(frozen=True, repr=False, eq=False)
class Report:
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
        return tuple(map(_failure, self._failing))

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
        """How many answers lie outside [0, 1]."""
        return sum(not 0 <= (entry.answer.value or 0) <= 1 for entry in self._entries)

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

    def _headline(self) -> str:
        rule = f"(tolerance: {self._tolerance.describe()})"
        if self.ok:
            return f"PASS: {self.checked:,} of {self.checked:,} answers pass {rule}"
        return f"FAIL: {len(self._failing):,} of {self.checked:,} answers fail {rule}"

    def __repr__(self) -> str:
        # pytest shows one short line of this, so it holds what matters most.
        worst = ""
        if not self.ok:
            first = _failure(self._failing[0])
            worst = f"; worst at {first.where}: {_printable(first.reason, 80)}"
        return f"<{self._headline()}{worst}>"

    def __str__(self) -> str:
        lines = [self._headline()]
        if self.skipped:
            lines.append(f"Gave up, as no input got a number; {self.skipped:,} were not tried.")
        if self.diagnosis:
            lines.append(f"Likely cause: {self.diagnosis}. That reproduces every answer.")
        blocks = [[*lines, *self.notes], self._statistics()]
        if not self.ok:
            blocks += [self._failure_table(), _map(self._entries)]
        return "\n\n".join("\n".join(block) for block in blocks if block)

    def _repr_html_(self) -> str:
        headline, _, rest = str(self).partition("\n")
        return f"<p><b>{escape(headline)}</b></p><pre>{escape(rest.strip())}</pre>"

    def _statistics(self) -> list[str]:
        names = "Worst absolute error", "Worst relative error", "Worst error in ulps"
        rows = [
            [name, f"≤ {worst[0].text()} at {worst[1]}" if worst[0].magnitude > -math.inf else "0"]
            for measure, name in enumerate(names)
            if (worst := self._worst(measure))
        ]
        if not rows:
            return []
        rows.append(
            ["Correctly rounded doubles", f"{self.correctly_rounded:,} of {self.checked:,}"]
        )
        if self._tolerance.printed or any((e.answer.place or 0) < 0 for e in self._entries):
            rows.append(["Printed digits", _digits_summary(self._entries)])
        rows.append(["Outside [0, 1]", f"{self.out_of_range:,}"])
        return text_table(rows, left=(0, 1))

    def _failure_table(self) -> list[str]:
        numeric = [entry for entry in self._failing if entry.verdict.errors]
        measure = self._tolerance.measure()
        rows = [
            [
                e.where,
                _printable(e.answer.text, 26),
                readable(e.truth, 17),
                e.verdict.errors[measure].text(),
            ]
            for e in numeric[:_FAILURES_SHOWN]
        ]
        header = [
            "Worst failures",
            "Answer",
            "True value",
            ("Error ≤", "Relative ≤", "Ulps ≤")[measure],
        ]
        lines = text_table([header, *rows], left=range(4)) if rows else []
        reasons: dict[str, list[str]] = {}
        for entry in self._failing[len(numeric) :]:
            reasons.setdefault(entry.answer.text, []).append(entry.where)
        for reason, places in list(reasons.items())[:_FAILURES_SHOWN]:
            more = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
            lines.append(f"{places[0]}{more}: {_printable(reason, 200)}")
        if len(reasons) > _FAILURES_SHOWN:
            lines.append(f"… and {len(reasons) - _FAILURES_SHOWN:,} other reasons")
        return lines


def worst_first(entries: Sequence[Entry], measure: int = 0) -> list[Entry]:
    """The failures: wrong numbers by their error, and then those with no number."""
    failing = [entry for entry in entries if not entry.verdict.passed]
    return sorted(
        failing,
        key=lambda e: e.verdict.errors[measure][:2] if e.verdict.errors else (),
        reverse=True,
    )


def entries_of(report: Report) -> Sequence[Entry]:
    return report._entries


def document(report: Report) -> dict[str, object]:
    """The report for JSON."""
    result: dict[str, object] = {
        "ok": report.ok,
        "checked": report.checked,
        "failed": len(report.failures),
        "skipped": report.skipped,
        "tolerance": report._tolerance.describe(),
    }
    for measure, name in enumerate(MEASURES):
        worst = report._worst(measure)
        result[f"max_{name}"] = worst and worst[0].text(6)
        result[f"max_{name}_at"] = worst and worst[1]
    return result | {
        "correctly_rounded": report.correctly_rounded,
        "printed_by_rounding": sum(entry.verdict.rounded for entry in report._entries),
        "printed_by_truncation": sum(entry.verdict.truncated for entry in report._entries),
        "out_of_range": report.out_of_range,
        "diagnosis": report.diagnosis,
        "notes": report.notes,
        "failures": [f._asdict() | {"expected": f.expected.digits(20)} for f in report.failures],
    }


def _failure(entry: Entry) -> Failure:
    where, loop, answer, truth, verdict = entry
    t, g = (loop.threshold, loop.guides) if loop else (None, None)
    if not verdict.errors:
        return Failure(where, t, g, None, truth, answer.text)
    return Failure(where, t, g, answer.text, truth, f"off by up to {verdict.errors[0].text()}")


def _digits_summary(entries: Sequence[Entry]) -> str:
    counts = Counter((entry.verdict.rounded, entry.verdict.truncated) for entry in entries)
    rounded, truncated, wrong = counts[True, False], counts[False, True], counts[False, False]
    how = "by rounding" if not truncated else "by truncation"
    if rounded and truncated:
        how = f"({rounded:,} only by rounding, {truncated:,} only by truncation)"
    return f"right in {len(entries) - wrong:,} of {len(entries):,} {how}"


def _printable(text: str, most: int) -> str:
    """A candidate's text, with nothing that a terminal would act on."""
    text = text if len(text) <= most else f"{text[: most - 9]}...{text[-6:]}"
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _map(entries: Sequence[Entry]) -> list[str]:
    points = [(e.loop.threshold, e.loop.guides, e.verdict.passed) for e in entries if e.loop]
    if len(points) < 30:
        return []
    rows, columns = (
        _bins({point[axis] for point in points}, most)
        for axis, most in enumerate((_MAP_ROWS, _MAP_COLUMNS))
    )
    cells: dict[tuple[int, int], set[bool]] = {}
    for threshold, guides, passed in points:
        cells.setdefault((rows[threshold], columns[guides]), set()).add(passed)
    marks = {(): " ", (True,): ".", (False,): "X", (False, True): "x"}
    drawn = []
    for row in sorted(set(rows.values())):
        line = [
            marks[tuple(sorted(cells.get((row, c), ())))] for c in sorted(set(columns.values()))
        ]
        if {"x", "X"} & set(line):
            last = max(threshold for threshold in rows if rows[threshold] == row)
            drawn.append([f"T={row}" + f"–{last}" * (last > row), "".join(line)])
    axis = f"G={min(columns)} ".ljust(len(drawn[0][1]) - len(str(max(columns)))) + str(max(columns))
    title = "Where it fails (X all, x some, . none; rows with no failure are left out)"
    return [title, *text_table([["", axis], *drawn], left=(1,))]


def _bins(values: set[int], most: int) -> dict[int, int]:
    """The least value of the bin that each value falls in."""
    ordered, size = sorted(values), -(-len(values) // most)
    return {value: ordered[i - i % size] for i, value in enumerate(ordered)}

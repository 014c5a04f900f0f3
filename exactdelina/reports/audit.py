"""How an audit reads."""

import math
from collections import Counter
from collections.abc import Sequence

from exactdelina.audit.report import Entry, Report
from exactdelina.base.errors import UndecidedError
from exactdelina.base.layout import counted, printable, text_table
from exactdelina.real.display import readable
from exactdelina.real.number import Real, at_hand, gap_below_one
from exactdelina.real.proved import infinite, number
from exactdelina.reports import failure_map
from exactdelina.reports.document import Block, Document, Lines

MEASURES = ("abs_error", "rel_error", "ulps")
_FAILURES_SHOWN = 8
_SHOWN_BITS = 80


class AuditReport(Document):
    def __init__(self, report: Report) -> None:
        self.report, self.status = report, int(not report.ok)

    def headline(self) -> str:
        report = self.report
        rule = f"(tolerance: {report._tolerance.describe()})"
        if report.ok:
            return f"PASS: {tally(report.checked, report.checked, 'pass', 'passes')} {rule}"
        return f"FAIL: {tally(len(report._failing), report.checked, 'fail', 'fails')} {rule}"

    def brief(self) -> str:
        """pytest shows one short line, so this holds what matters most."""
        if self.report.ok:
            return self.headline()
        first = self.report.failures[0]
        return f"{self.headline()}; worst at {first.where}: {_printable(first.reason, 80)}"

    def blocks(self) -> list[Block]:
        report, lines = self.report, [self.headline()]
        if report.skipped:
            untried = counted(report.skipped, "was", "were")
            lines.append(f"Gave up, as no input got a number; {untried} not tried.")
        if report.diagnosis:
            lines.append(f"Likely cause: {report.diagnosis}. That reproduces every answer.")
        blocks = [_statistics(report)]
        if not report.ok:
            blocks += [_failure_table(report), failure_map.places(report, _FAILURES_SHOWN)]
        head = Lines([*lines, *map(printable, report.notes)])
        return [head, *map(Lines, blocks)]

    def data(self) -> dict[str, object]:
        return _data(self.report)


def tally(some: int, of: int, plural: str, singular: str) -> str:
    return f"{some:,} of {counted(of, 'answer')} {singular if some == 1 else plural}"


def _statistics(report: Report) -> list[str]:
    names = "Worst absolute error", "Worst relative error", "Worst error in ulps"
    rows = [
        [name, f"≤ {worst[0].text()} at {worst[1]}" if worst[0].magnitude > -math.inf else "0"]
        for measure, name in enumerate(names)
        if (worst := report._worst(measure))
    ]
    if not rows:
        return []
    rows.append(
        ["Correctly rounded doubles", f"{report.correctly_rounded:,} of {report.checked:,}"]
    )
    if report._tolerance.printed or any((e.answer.place or 0) < 0 for e in report._entries):
        rows.append(["Printed digits", _digits_summary(report._entries)])
    if report._are_chances:
        rows.append(["Outside [0, 1]", f"{report.out_of_range:,}"])
    return text_table(rows, left=(0, 1))


def _failure_table(report: Report) -> list[str]:
    numeric = [entry for entry in report._failing if entry.answer.value is not None]
    measure = report._tolerance.measure()
    rows = [
        [
            e.where,
            _printable(e.answer.text, 26),
            _true_value(e),
            e.verdict.errors[measure].text() if e.verdict.errors else "",
        ]
        for e in numeric[:_FAILURES_SHOWN]
    ]
    header = [
        "Worst failures",
        "Answer",
        "True value",
        ("Error ≤", "Relative ≤", "Ulps ≤")[measure] * any(row[3] for row in rows),
    ]
    lines = text_table([header, *rows], left=range(4)) if rows else []
    reasons: dict[str, list[str]] = {}
    for entry in report._failing[len(numeric) :]:
        reasons.setdefault(entry.answer.text, []).append(entry.where)
    for reason, places in list(reasons.items())[:_FAILURES_SHOWN]:
        more = f" and {len(places) - 1:,} more" if len(places) > 1 else ""
        lines.append(f"{places[0]}{more}: {_printable(reason, 200)}")
    if len(reasons) > _FAILURES_SHOWN:
        lines.append(f"… and {len(reasons) - _FAILURES_SHOWN:,} other reasons")
    return lines


def _true_value(entry: Entry) -> str:
    """Near 1, its distance from 1 is clearer, unless three digits of that would hide the error."""
    truth, errors = entry.truth, entry.verdict.errors
    if isinstance(truth, float):
        return infinite(truth)
    if at_hand(truth) is None:
        try:
            truth.enclose(_SHOWN_BITS)
        except UndecidedError:
            return _digits(truth, 17)
    gap = gap_below_one(truth) if errors and truth > 0 and truth < 1 else None
    if gap is not None and float(errors[0]) < float(gap) / 10:
        return truth.digits(17)
    return readable(truth, 17)


def _digits(truth: Real | float, count: int) -> str:
    """Or its bounds, if no more is proved."""
    return str(truth) if isinstance(truth, float) else number(truth, count, False).proved(count)


def _data(report: Report) -> dict[str, object]:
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
        "failures": [f._asdict() | {"expected": _digits(f.expected, 20)} for f in report.failures],
    }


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
    return printable(text)

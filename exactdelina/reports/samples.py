"""How a test of samples reads."""

from fractions import Fraction
from functools import cached_property
from typing import Any

from exactdelina.audit.samples.check import SampleCheck
from exactdelina.audit.samples.evidence import Finding, plausible
from exactdelina.audit.samples.laws import Cells
from exactdelina.base.layout import counted, printable
from exactdelina.base.rationals import whole_text
from exactdelina.bignum import mpq
from exactdelina.real.display import percent
from exactdelina.real.number import Real
from exactdelina.real.proved import Number, exactly
from exactdelina.reports.document import Block, Document, Grid, Lines, Prose
from exactdelina.reports.style import PLAIN
from exactdelina.reports.words import as_json, label

_ROWS, _LEAST_BOUND = 8, Fraction(1, 10**300)


class SampleReport(Document):
    def __init__(self, check: SampleCheck) -> None:
        self.check, self.status = check, int(not check.ok)
        self.cells = check._cells or Cells([], [], [], None)

    def brief(self) -> str:
        return self.headline()

    def headline(self) -> str:
        check, subject = self.check, printable(self.check._subject)
        if check._impossible:
            value, where = check._impossible
            return f"FAIL: {subject} cannot give {label(value)}{f' ({where})' * bool(where)}"
        verb = ("fit", "fits") if check.ok else ("do not fit", "does not fit")
        risk = format(Real(check._risk), ".6g").replace("e-0", "e-")
        return (
            f"{'PASS' if check.ok else 'FAIL'}: {counted(check.checked, 'sample')} "
            f"{verb[check.checked == 1]} {subject} (chance of a false alarm: at most {risk})"
        )

    def blocks(self) -> list[Block]:
        check = self.check
        cause = [f"Likely cause: {check.diagnosis}."] * bool(check.diagnosis)
        blocks: list[Block] = [
            Lines([self.headline()]),
            Prose([*cause, *map(printable, check.notes)]),
        ]
        if check._impossible:
            return blocks
        if check.ok:
            return [*blocks, Prose(self._missed_bias())]
        rows = [
            [printable(self.cells.names[i]), f"{self.cells.counts[i]:,}", *self._expected(i)]
            for i in self._furthest()[:_ROWS]
        ]
        title = (
            "Outcomes that are off" if self._off else "No one outcome is surely off. The furthest"
        )
        table = Grid([["Outcome", "Seen", "Expected", "Share", "Chance"], *rows], [0], title)
        return [*blocks, Prose(self._evidence()), table]

    def data(self) -> dict[str, object]:
        check, (names, chances, counts, _, bounds) = self.check, self.cells
        proved = [Number(mpq(a), mpq(b)) for a, b in bounds] or map(exactly, chances)
        impossible, bias = check._impossible, self._bias if check.ok else None
        return {
            "ok": check.ok,
            "checked": check.checked,
            "risk": whole_text(check._risk),
            "impossible": impossible and {"result": as_json(impossible[0]), "where": impossible[1]},
            "evidence": _bound(check._findings[0]) if check._findings else None,
            "missed_bias": bias and Real(Fraction(bias[0])).digits(3, "up"),
            "outcomes": [
                {"outcome": x, "seen": k, "chance": PLAIN.data(p), "off": i in self._off}
                for i, (x, p, k) in enumerate(zip(names, proved, counts, strict=True))
            ],
            "diagnosis": check.diagnosis,
            "notes": check.notes,
        }

    @cached_property
    def _off(self) -> list[int]:
        return [x.place for x in self.check._findings if x.kind == "cell"]

    def _furthest(self) -> list[int]:
        def distance(place: int) -> Fraction:
            expected = self.cells.chances[place] * self.check.checked
            return (self.cells.counts[place] - expected) ** 2 / (expected + 1)

        return self._off or sorted(sorted(range(len(self.cells.names)), key=distance)[-5:])

    def _expected(self, place: int) -> list[str]:
        chance, total = self.cells.chances[place], self.check.checked
        expected = Real(chance * total)
        text = f"{round(expected):,}" if expected >= 100 else format(expected, ".3g")
        return [text, percent(Fraction(self.cells.counts[place], total)), percent(chance)]

    def _evidence(self) -> list[str]:
        names, chances, counts, scores, _ = self.cells
        strongest, total = {x.kind: x for x in reversed(self.check._findings)}, self.check.checked
        lines = [
            f"Sound samples are this far off with chance at most {_bound(self.check._findings[0])}."
        ]
        if "mean" in strongest and scores:
            seen = sum(k * x for k, x in zip(counts, scores, strict=True))
            is_high = seen > total * sum(p * x for p, x in zip(chances, scores, strict=True))
            lines.append(f"They run {'high' if is_high else 'low'}.")
        if (tail := strongest.get("tail")) and not self._off:
            share, chance = (
                Fraction(sum(counts[: tail.place + 1]), total),
                sum(chances[: tail.place + 1]),
            )
            lines.append(
                f"Results up to {names[tail.place].rpartition(' to ')[2]} make {percent(share)} of "
                f"them, and should make {percent(Fraction(chance))}."
            )
        return [" ".join(lines)]

    @cached_property
    def _bias(self) -> tuple[float, int, float, float]:
        """The widest gap between a chance and one that is plausible too, with its cell and ends."""
        chances, counts = self.cells.chances, self.cells.counts
        risk = float(self.check._risk) / (2 * len(counts))
        ends = {k: plausible(k, self.check.checked, risk) for k in set(counts)}
        gaps = (
            max(abs(end - float(p)) for end in ends[k])
            for k, p in zip(counts, chances, strict=True)
        )
        gap, place = max((gap, place) for place, gap in enumerate(gaps))
        return gap, place, *ends[counts[place]]

    def _missed_bias(self) -> list[str]:
        if len(self.cells.names) < 2:
            return []
        gap, place, low, high = self._bias
        ends = (
            Real(100 * Fraction(low)).digits(3, "down"),
            Real(100 * Fraction(high)).digits(3, "up"),
        )
        return [
            f"A bias of up to {Real(100 * Fraction(gap)).digits(2, 'up')} percentage points in one "
            f"outcome could have been missed: the chance of {printable(self.cells.names[place])} "
            f"should be {percent(self.cells.chances[place])}, and these samples allow {ends[0]}% "
            f"to {ends[1]}%. Four times the samples halve that. Their order is not tested."
        ]


def _bound(finding: Finding) -> str:
    bound: Any = max(finding.bound, _LEAST_BOUND)
    return Real(Fraction(*map(int, bound.as_integer_ratio()))).digits(2, "up")

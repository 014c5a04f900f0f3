"""A simulation beside the exact answer."""

import math
from collections.abc import Sequence
from fractions import Fraction

from exactdelina.base.layout import counted, printable
from exactdelina.base.rationals import short_text, whole_text
from exactdelina.dice.distribution import Distribution, label, tree_of
from exactdelina.dice.notation.spelling import spell
from exactdelina.game.game import Game, arguments_of, name_of, notes_of
from exactdelina.loop.certificate import problem
from exactdelina.real.decimals import positional
from exactdelina.real.display import decimal, percent, readable
from exactdelina.real.number import Real, at_hand
from exactdelina.real.proved import number
from exactdelina.reports.document import Block, Document, Grid, Lines
from exactdelina.reports.words import as_json, range_label
from exactdelina.reports.words import label as named
from exactdelina.simulation.result import CONFIDENCE, Frequency, Simulation

_MOST_ROWS = 20


class SimulationReport(Document):
    def __init__(self, result: Simulation, story: Sequence[str] = ()) -> None:
        self.result, self.story, self.status = result, story, int(result.agrees is False)

    def blocks(self) -> list[Block]:
        result, subject = self.result, self.result.subject
        if isinstance(subject, Distribution):
            name, quantity = label(subject, spell(tree_of(subject, "a simulation"))), "mean"
        else:
            name, quantity = repr(subject), "chance of forever"
        if isinstance(subject, Game):
            name, quantity = printable(name_of(subject)), self._quantity()
        exact = self._exact()
        if exact is None:
            truth = ["Exact", "none is known, so this is only an estimate"]
        elif isinstance(exact, Real):
            truth = ["Certified", readable(exact, 8)]
        else:
            truth = ["Exact", f"{decimal(exact, 6)} ({short_text(exact)})"]
        rows = [
            [f"Simulated {quantity}", decimal(result.estimate, 6)],
            [f"{CONFIDENCE} interval", _outward(*result._ends)],
            truth,
        ]
        if exact is not None:
            rows.append(["Verdict", "they agree" if result.agrees else "they DISAGREE"])
        if result.bias is not None and result.endless_after and isinstance(subject, Game):
            most, after = result.bias.digits(2, "up"), counted(result.endless_after, "turn")
            rows.append(["Bias", f"at most {most}, as a trial counts as endless after {after}"])
        elif result.bias and result.endless_after is not None:
            after = counted(result.endless_after, "success", "successes")
            rows.append(
                ["Bias", f"+{result.bias.digits(3)}, as a trial counts as endless after {after}"]
            )
        title = f"{name}: {counted(result.trials, 'trial')}, seed {result.seed}"
        return [Lines(self.story), Grid(rows, (0, 1), title), *self._frequencies()]

    def _quantity(self) -> str:
        """Of a game."""
        return f"chance of {_label(about)}" if (about := self.result._about) else "mean"

    def _exact(self) -> Fraction | Real | None:
        exact = self.result.exact
        if isinstance(self.result.subject, Game) and isinstance(exact, Real):
            return exact if (value := at_hand(exact)) is None else value
        return exact

    @property
    def _has_chances(self) -> bool:
        return any(row.chance is not None for row in self.result._rows)

    def _frequencies(self) -> list[Block]:
        result = self.result
        rows = sorted(result._rows, key=lambda row: -row.times)[:_MOST_ROWS]
        cells = [
            [
                _label(row),
                percent(Fraction(row.times, result.trials)),
                *[_chance(row)] * self._has_chances,
            ]
            for row in result._rows
            if any(row is kept for kept in rows)
        ]
        title = "The commonest results:" * (len(rows) < len(result._rows))
        heading = ["Result", "Simulated", *["Exact"] * self._has_chances]
        return [Grid([heading, *cells], (0,), title)] if cells else []

    def data(self) -> dict[str, object]:
        result, subject, exact = self.result, self.result.subject, self._exact()
        bias = result.bias.digits(6, "up") if result.bias else "0"
        cut = {"endless_after": result.endless_after, "bias": bias}
        about: dict[str, object]
        if isinstance(subject, Distribution):
            about = {"notation": subject.notation, "cut_at_depth": subject.depth}
            about["notes"] = subject.notes
        elif isinstance(subject, Game):
            errors = (row for row in result._rows if row.kind == "error")
            about = {
                "game": name_of(subject),
                "arguments": {name: as_json(x) for name, x in arguments_of(subject).items()},
                "quantity": self._quantity(),
                "errors": [{"name": row.result, "seen": row.times} for row in errors],
                "notes": notes_of(subject),
                **cut,
            }
        else:
            about = {"problem": problem(subject), "notes": [], **cut}
        low, high = result._ends
        spans = {row.result for row in result._rows if row.kind == "range"}
        return about | {
            "trials": result.trials,
            "seed": result.seed,
            "estimate": whole_text(result.estimate),
            "confidence": CONFIDENCE,
            "interval": [Real(low).digits(17, "down"), Real(high).digits(17, "up")],
            "exact": exact.digits(20)
            if isinstance(exact, Real)
            else None
            if exact is None
            else whole_text(exact),
            "ok": result.agrees is not False,
            "counts": {
                range_label(*x) if x in spans else x if type(x) is str else named(x, 10**6): n
                for x, n in result.counts.items()
            },
            **({"trace": self.story} if self.story else {}),
        }


def _outward(low: Fraction, high: Fraction) -> str:
    """Rounded outward, with places enough to show three digits of the width."""
    places = max(0, 2 - math.floor(math.log10(float(high - low) or 1)))
    ends = math.floor(low * 10**places), math.ceil(high * 10**places)
    return " to ".join("-" * (end < 0) + positional(str(abs(end)), places) for end in ends)


def _label(row: Frequency) -> str:
    if row.kind == "endless":
        return "never ending"
    if row.kind == "range":
        return range_label(*row.result)
    return f"raises {printable(row.result)}" if row.kind == "error" else named(row.result)


def _chance(row: Frequency) -> str:
    return "" if row.chance is None else number(row.chance, 8, is_decidable=False).percent()

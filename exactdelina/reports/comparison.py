"""Rolls side by side."""

from fractions import Fraction

from exactdelina.base.layout import counted
from exactdelina.base.rationals import short_text, whole_text
from exactdelina.dice.comparison import Comparison
from exactdelina.real.display import decimal, percent
from exactdelina.reports.document import Block, Document, Grid

_MOST_RUNS = 40


class ComparisonReport(Document):
    def __init__(self, result: Comparison) -> None:
        self.result = result

    def blocks(self) -> list[Block]:
        result, names = self.result, self.result.names
        means: list[list[str | Fraction]] = [["Roll", "Mean", "exactly"]]
        means += [[name, decimal(x), x] for name, x in zip(names, result.means, strict=True)]
        runs = [
            [
                f"{short_text(first)}" + f" to {short_text(last)}" * (last > first),
                "all tie" if best == names else " = ".join(best),
            ]
            for first, last, best in result.best_by_target[:_MOST_RUNS]
        ]
        if more := len(result.best_by_target) - len(runs):
            runs.append(["…", counted(more, "more run")])
        pairs = [
            [name, *("" if i == j else percent(p) for j, p in enumerate(row))]
            for i, (name, row) in enumerate(zip(names, result.beats, strict=True))
        ]
        note = "" if result.complete else " (a roll has no end, so rarer targets are left out)"
        return [
            Grid(means, (0, 2), f"Best mean: {' = '.join(result.best_mean)}"),
            Grid([["N", "Best"], *runs], (0, 1), f"Best for N or better{note}:"),
            Grid([["", *names], *pairs], (0,), "How often the row beats the column:"),
        ]

    def data(self) -> dict[str, object]:
        result, names = self.result, self.result.names
        return {
            "rolls": names,
            "means": dict(zip(names, map(whole_text, result.means), strict=True)),
            "best_mean": result.best_mean,
            "best_by_target": [run._asdict() for run in result.best_by_target],
            "complete": result.complete,
            "beats": {
                name: {other: whole_text(p) for other, p in zip(names, row, strict=True)}
                for name, row in zip(names, result.beats, strict=True)
            },
        }

"""Rolls side by side."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from exactdelina.base import budget
from exactdelina.base.layout import counted, spreadsheet_text
from exactdelina.base.rationals import short_text, whole_text
from exactdelina.dice.comparison import Comparison
from exactdelina.dice.distribution import law_of
from exactdelina.real.display import decimal
from exactdelina.real.proved import Number, exactly
from exactdelina.reports import charts
from exactdelina.reports.document import Block, Chart, Document, Grid
from exactdelina.reports.style import PLAIN, WORDS, Asked, Style

_MOST_RUNS, _MOST_IN_JSON = 40, 1000


class ComparisonReport(Document):
    def __init__(self, result: Comparison, asked: Asked = (), style: Style = PLAIN) -> None:
        self.result, self.style = result, style
        self.asked = asked

    def _targets(self, most: int | None) -> Asked:
        """Give each target at which a chance changes, thinned evenly to `most`."""
        runs, rolls = self.result.best_by_target, self.result.distributions
        found = {x for roll in rolls for x in law_of(roll).between(runs[0].first, runs[-1].last)}
        stride = (len(found) - 1) // most + 1 if most else 1
        return [(self.question or "at_least", int(x)) for x in sorted(found)[::stride]]

    def _chances(self, asked: Asked) -> Iterator[tuple[str, int, list[Number]]]:
        for name, target in budget.each(asked, "Listing"):
            rolls = self.result.distributions
            yield name, target, [exactly(getattr(roll, name)(target)) for roll in rolls]

    def _cell(self, chance: Number) -> str:
        return chance.percent() if self.style == PLAIN else self.style.column([chance])[1]

    def blocks(self) -> list[Block]:
        result, names = self.result, self.result.names
        heading, *proved = self.style.column(list(map(exactly, result.means)))
        means = [["Roll", "Mean", heading.lower()]]
        means += map(list, zip(names, map(decimal, result.means), proved, strict=True))
        chances = [
            [f"{WORDS[name]} {short_text(target)}", *map(self._cell, found)]
            for name, target, found in self._chances(self.asked or self._targets(_MOST_RUNS))
        ]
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
            [name, *("" if i == j else self._cell(exactly(p)) for j, p in enumerate(row))]
            for i, (name, row) in enumerate(zip(names, result.beats, strict=True))
        ]
        note = "" if result.complete else " (a roll has no end, so rarer targets are left out)"
        return [
            Grid(means, (0, 2), f"Best mean: {' = '.join(result.best_mean)}"),
            Grid([["N", "Best"], *runs], (0, 1), f"Best for N or better{note}:"),
            Grid([["", *names], *chances], (0,), "The chance of each target:", keys=1),
            Grid([["", *names], *pairs], (0,), "How often the row beats the column:", keys=1),
        ]

    def chart(self) -> Chart:
        rolls = dict(zip(self.result.names, self.result.distributions, strict=True))
        return charts.of_rolls(rolls, self.question or "at_least")

    def data(self) -> dict[str, object]:
        result, names = self.result, self.result.names

        def by_roll(values: Iterable[Number]) -> dict[str, object]:
            return dict(zip(names, map(self.style.data, values), strict=True))

        def listed(asked: Asked, key: str) -> list[dict[str, object]]:
            found = self._chances(asked)
            return [{"question": name, "target": k, key: by_roll(x)} for name, k, x in found]

        return {
            "rolls": names,
            "mean": by_roll(map(exactly, result.means)),
            "variance": by_roll(exactly(roll.variance()) for roll in result.distributions),
            "best_mean": result.best_mean,
            "best_by_target": [run._asdict() for run in result.best_by_target],
            "asked": listed(self.asked, "chance"),
            "chances": listed(self._targets(_MOST_IN_JSON), "chances"),
            "complete": result.complete,
            "notes": [line for roll in result.distributions for line in roll.notes],
            "beats": {
                name: {other: whole_text(p) for other, p in zip(names, row, strict=True)}
                for name, row in zip(names, result.beats, strict=True)
            },
        }

    def rows(self) -> Iterator[Sequence[object]]:
        names = (f"{name}{form}" for name in self.result.names for form in ("", " (fraction)"))
        yield ["question", "target", *map(spreadsheet_text, names)]
        means = "mean", "", list(map(exactly, self.result.means))
        for name, target, found in chain([means], self._chances(self.asked or self._targets(None))):
            pairs = ((x.proved(self.style.digits), whole_text(x.exact or 0)) for x in found)
            yield [name, target, *(x for a, b in pairs for x in (a, spreadsheet_text(b)))]

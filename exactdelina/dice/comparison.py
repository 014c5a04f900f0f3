"""Which of several rolls is best: by mean, for each target, and head to head."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from gmpy2 import mpq

from exactdelina.base.errors import InputError
from exactdelina.base.layout import Rows, html_table, text_table
from exactdelina.base.rationals import short_text
from exactdelina.dice import limits, listing
from exactdelina.dice.distribution import Distribution, as_distribution, label, law_of
from exactdelina.dice.endless.arithmetic import Law
from exactdelina.dice.finite.table import Table
from exactdelina.real.display import decimal, percent

_TAIL = Fraction(1, 10**6)
_MOST_RUNS_SHOWN = 40


class TargetRun(NamedTuple):
    """For each N from `first` to `last`, the rolls in `best` are likeliest to reach N or more."""

    first: int
    last: int
    best: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`. Rolls go by their `names`, and ties name every winner.

    `beats[i][j]` is the chance that roll i is strictly higher than roll j. If a roll has no end,
    `complete` is False, and `best_by_target` stops where at most a millionth of it remains.
    """

    names: tuple[str, ...]
    distributions: tuple[Distribution, ...]
    means: tuple[Fraction, ...]
    best_mean: tuple[str, ...]
    best_by_target: tuple[TargetRun, ...]
    beats: tuple[tuple[Fraction, ...], ...]
    complete: bool

    def best_for(self, target: int) -> tuple[str, ...]:
        """The rolls likeliest to reach `target` or more, for any target."""
        return _winners(self.names, [roll.at_least(target) for roll in self.distributions])

    def _sections(self) -> list[tuple[str, Rows]]:
        means = [
            [name, decimal(mean), short_text(mean)]
            for name, mean in zip(self.names, self.means, strict=True)
        ]
        runs = [
            [
                f"{short_text(first)}" + f" to {short_text(last)}" * (last > first),
                "all tie" if best == self.names else " = ".join(best),
            ]
            for first, last, best in self.best_by_target[:_MOST_RUNS_SHOWN]
        ]
        if len(self.best_by_target) > len(runs):
            runs.append(["…", f"{len(self.best_by_target) - len(runs):,} more runs"])
        pairs = [
            [name, *("" if i == j else percent(p) for j, p in enumerate(row))]
            for i, (name, row) in enumerate(zip(self.names, self.beats, strict=True))
        ]
        note = "" if self.complete else " (a roll has no end, so rarer targets are left out)"
        return [
            (f"Best mean: {' = '.join(self.best_mean)}", [["Roll", "Mean", "exactly"], *means]),
            (f"Best for N or better{note}:", [["N", "Best"], *runs]),
            ("How often the row beats the column:", [["", *self.names], *pairs]),
        ]

    def __repr__(self) -> str:
        blocks = [
            "\n  ".join([title, *text_table(rows, left)])
            for (title, rows), left in zip(self._sections(), [(0, 2), (0, 1), (0,)], strict=True)
        ]
        return "\n\n".join(blocks)

    def _repr_html_(self) -> str:
        return "".join(html_table(rows, title) for title, rows in self._sections())


def compare(*rolls: Distribution | str) -> Comparison:
    """Compare two or more rolls, each a `Distribution` or dice notation."""
    if len(rolls) < 2:
        raise InputError("give at least two rolls to compare")
    distributions = tuple(map(as_distribution, rolls))
    names = distinct_names(distributions)
    laws = [law_of(roll) for roll in distributions]
    work = sum(
        law.shape.size * (3 + law.shape.bits / 100) for law in laws if isinstance(law, Table)
    )
    limits.allow_work(0, len(laws) * (work + 20 * len(laws)))
    means = tuple(law.mean() for law in laws)
    return Comparison(
        names,
        distributions,
        means,
        _winners(names, means),
        _runs(names, laws),
        tuple(tuple(a.beats(b) for b in distributions) for a in distributions),
        all(isinstance(law, Table) for law in laws),
    )


def distinct_names(rolls: Sequence[Distribution]) -> tuple[str, ...]:
    names = [label(roll, f"roll {i}") for i, roll in enumerate(rolls, 1)]
    return tuple(f"{n} #{i}" if names.count(n) > 1 else n for i, n in enumerate(names, 1))


def _winners(names: Sequence[str], scores: Sequence[Fraction]) -> tuple[str, ...]:
    best = max(scores)
    return tuple(name for name, score in zip(names, scores, strict=True) if score == best)


def _runs(names: Sequence[str], laws: Sequence[Law]) -> tuple[TargetRun, ...]:
    windows = [listing.window(law, _TAIL) for law in laws]
    first, last = min(low for low, _ in windows), max(high for _, high in windows)
    runs: list[TargetRun] = []
    # Between two outcomes, no chance of reaching the target changes.
    for target in sorted({outcome for law in laws for outcome in law.between(first, last)}):
        best = _winners(names, [mpq(law.at_least(target)) for law in laws])
        if runs and runs[-1].best == best:
            first = runs.pop().first
        runs.append(TargetRun(first, target, best))
        first = target + 1
    return tuple(runs)

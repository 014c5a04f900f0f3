"""Which of several rolls is best: by mean, for each target, and head to head."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from exactdelina.base import budget, timing
from exactdelina.base.errors import InputError
from exactdelina.base.showing import Shown
from exactdelina.bignum import mpq
from exactdelina.dice import prices
from exactdelina.dice.distribution import Distribution, Roll, as_distribution, label, law_of, named
from exactdelina.dice.law import Law, has_no_end, window

_TAIL = Fraction(1, 10**6)


class TargetRun(NamedTuple):
    """For each N from `first` to `last`, the rolls in `best` are likeliest to reach N or more."""

    first: int
    last: int
    best: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Comparison(Shown):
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

    def __repr__(self) -> str:
        return str(self)


@budget.one_request
def compare(*rolls: Roll, **by_name: Roll) -> Comparison:
    """Compare two or more rolls, each a `Distribution`, dice notation or a `Game` of integers.

    A keyword gives a roll its name, as in `compare(sword="2d6", axe="d12")`.
    """
    if len(rolls) + len(by_name) < 2:
        raise InputError("give at least two rolls to compare")
    given = [*(("", roll) for roll in rolls), *by_name.items()]
    distributions = tuple(named(as_distribution(roll), name) for name, roll in given)
    names = distinct_names(distributions)
    laws = [law_of(roll) for roll in distributions]
    # Every roll meets every other, outcome by outcome.
    prices.foresee(
        len(laws)
        * sum(
            20 + len(law.between(law.low or 0, law.high or 0))
            for law in laws
            if not has_no_end(law)
        )
    )
    means = tuple(law.mean() for law in laws)
    return Comparison(
        names,
        distributions,
        means,
        _winners(names, means),
        _runs(names, laws),
        tuple(tuple(a.beats(b) for b in distributions) for a in distributions),
        not any(map(has_no_end, laws)),
    )


def distinct_names(rolls: Sequence[Distribution]) -> tuple[str, ...]:
    names = [label(roll, f"roll {i}") for i, roll in enumerate(rolls, 1)]
    return tuple(f"{n} #{i}" if names.count(n) > 1 else n for i, n in enumerate(names, 1))


def _winners(names: Sequence[str], scores: Sequence[Fraction]) -> tuple[str, ...]:
    best = max(scores)
    return tuple(name for name, score in zip(names, scores, strict=True) if score == best)


def _runs(names: Sequence[str], laws: Sequence[Law]) -> tuple[TargetRun, ...]:
    windows = [window(law, _TAIL) for law in laws]
    first, last = min(low for low, _ in windows), max(high for _, high in windows)
    runs: list[TargetRun] = []
    # Between two outcomes, no chance of reaching the target changes.
    targets = sorted({outcome for law in laws for outcome in law.between(first, last)})
    each = sum(4 + timing.reduce(law.bits_at(last)) for law in laws)
    prices.charge(len(targets) * each)
    for target in budget.each(targets, "Comparing"):
        best = _winners(names, [mpq(law.at_least(target)) for law in laws])
        if runs and runs[-1].best == best:
            first = runs.pop().first
        runs.append(TargetRun(first, target, best))
        first = target + 1
    return tuple(runs)

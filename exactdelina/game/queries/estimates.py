"""Estimates from plain trials, to stand beside bounds that say little. They prove nothing."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from exactdelina.base import budget
from exactdelina.base.errors import InputError
from exactdelina.game.checkers.results import by_value, plain
from exactdelina.game.queries import plays, views
from exactdelina.game.queries.questions import Questions, test_for
from exactdelina.game.runtime.context import following
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.heap.snapshots import Loader, ResultSaver

_MOST_SECONDS, _SHARE = 1.0, 0.08  # of the limit
_FEWEST, _MOST, _MOST_SHOWN = 100, 100_000, 3  # trials; results
_NORMAL = 1.96  # standard errors, for an interval of 95%


class Estimate(NamedTuple):
    """An estimate has a confidence interval.

    `question` is "mean", or the name of a method of `Game` with its `target`.
    """

    question: str
    target: Any
    low: float
    value: float
    high: float


class Estimates(NamedTuple):
    trials: int
    found: list[Estimate]


def estimated(questions: Questions, asked: Sequence[tuple[str, Any]]) -> Estimates | None:
    """Estimate the chances that were asked for, or else the mean or the likeliest results.

    None means that too few trials end in a short time, or that a strategy would be needed.
    """
    builder, constants = questions.builder, questions.builder.heap.constants
    seconds = min(_MOST_SECONDS, _SHARE * budget.step_seconds())

    def work() -> Estimates | None:
        outcomes = plays.played(
            builder, lambda x: ResultSaver(constants).snapshot((), [x]), _MOST, seconds
        )
        counts = Counter(x for x in outcomes if x is not plays.Unknown)
        returned: list[Any] = [x for x in counts if type(x) is not plays.Raised]
        builder.context.begin()
        with following(builder.context):
            seen = views.seen_through(
                questions.view, [Loader(constants).values(x)[0] for x in returned]
            )
        results = [
            (plain(x), counts[key])
            for x, key in zip(seen, returned, strict=True)
            if x is not views.DROPPED
        ]
        trials = (
            sum(n for _, n in results) if views.is_conditional(questions.view) else counts.total()
        )
        if trials < _FEWEST or len(outcomes) - counts.total() > 1:  # the last may have been cut off
            return None
        return Estimates(trials, of_results(results, trials, asked))

    try:
        return None if builder.aim or builder.is_long_run else builder.outside_the_model(work)
    except InputError:  # a result does not suit the question, which the exact answer would say too
        return None


def of_results(
    results: Sequence[tuple[Any, int]],
    trials: int,
    asked: Sequence[tuple[str, Any]],
    normal: float = _NORMAL,
) -> list[Estimate]:
    """Give estimates whose intervals reach `normal` standard errors to either side."""

    def share(name: str, target: Any, test: Callable[[Any], bool]) -> Estimate:
        """Estimate a chance, with Wilson's interval."""
        hits, spare = sum(n for result, n in results if test(result)), normal**2
        middle = (hits + spare / 2) / (trials + spare)
        half = normal * math.sqrt(hits * (trials - hits) / trials + spare / 4) / (trials + spare)
        return Estimate(name, target, max(middle - half, 0), hits / trials, min(middle + half, 1))

    if chances := [(name, target) for name, target in asked if name != "quantile"]:
        return [share(name, target, test_for(name, target)) for name, target in chances]
    numbers: list[Any] = [None if type(x) is bool else meant(x, set()) for x, _ in results]
    if (
        None not in numbers
        and sum(n for _, n in results) == trials
        and all(abs(x or 0) < 1e100 for x in numbers)
    ):
        values = [
            float(x or 0) for x, (_, n) in zip(numbers, results, strict=True) for _ in range(n)
        ]
        mean, half = (
            statistics.fmean(values),
            normal * statistics.stdev(values) / math.sqrt(trials),
        )
        return [Estimate("mean", None, mean - half, mean, mean + half)]
    counts, examples = Counter[Any](), {by_value(result): result for result, _ in results}
    for result, times in results:
        counts[by_value(result)] += times
    likeliest = (examples[key] for key, _ in counts.most_common(_MOST_SHOWN))
    return [share("probability", x, test_for("probability", x)) for x in likeliest]

"""`Simulation`, and the statistics behind its verdict."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any, Literal, NamedTuple, TypeVar

from exactdelina.base.showing import Shown
from exactdelina.dice.distribution import Distribution
from exactdelina.game.game import Game
from exactdelina.loop.model import Loop
from exactdelina.real.number import Real

CONFIDENCE = "99.9%"
_LOG_ODDS = math.log(2 / 0.001)
_Outcome = TypeVar("_Outcome")


class Frequency(NamedTuple):
    """Of one result of a game, of a range or a type of exception in `result`, or of never ending.

    It has no `chance` if the game has no exact answer.
    """

    result: Any
    times: int
    chance: Real | None
    kind: Literal["result", "range", "error", "endless"] = "result"


@dataclass(frozen=True, repr=False)
class Simulation(Shown):
    """The result of `simulate`: an `estimate` of the mean, or of a loop's chance of forever.

    `interval` is its 99.9% confidence interval, and `agrees` says whether that holds the `exact`
    value; for dice, the frequencies must also fit the whole distribution. `counts` maps each
    outcome to how often it came up; for a loop, the outcome is the roll that failed. A loop trial
    counts as endless after `endless_after` successes, which raises the estimate by `bias`. For
    a game that has no mean, the estimate is of the chance of its likeliest result. A game
    that may never end is cut off after `endless_after` turns of its loops or recursive calls. The
    estimate is then of never ending, and `bias` bounds the change in any chance. Continuous
    results are counted by ranges, as (low, high). For a game that raises `ContinuousError`, `exact`
    and `agrees` are None, and the interval is the usual one, from the spread of the trials.
    """

    subject: Distribution | Loop | Game
    trials: int
    seed: int
    estimate: Fraction
    _ends: tuple[Fraction, Fraction]
    exact: Fraction | Real | None
    agrees: bool | None
    counts: Mapping[Any, int]
    endless_after: int | None = None
    bias: Real | None = None
    _rows: tuple[Frequency, ...] = ()
    _about: Frequency | None = None

    @property
    def interval(self) -> tuple[float, float]:
        """The confidence interval, rounded outward."""
        return Real(self._ends[0]).to_float("down"), Real(self._ends[1]).to_float("up")

    def __repr__(self) -> str:
        return str(self)


def radius(deviation: float, reach: float, trials: int, tests: int = 1) -> Fraction:
    """Bernstein's inequality. Unlike the normal interval, it holds for rare events too."""
    log_odds = _LOG_ODDS + math.log(tests)
    lead = reach * log_odds / (3 * trials)
    return Fraction(lead + math.hypot(lead, deviation * math.sqrt(2 * log_odds / trials)))


def within_band(
    counts: Mapping[_Outcome, int], around: Callable[[_Outcome], tuple[float, float]]
) -> bool:
    """The Dvoretzky–Kiefer–Wolfowitz band, on both sides of every step.

    `counts` is in order, and `around` gives the chance of falling before an outcome, and that of
    falling at or before it. Both curves only rise, so the ends of a stretch can clear all of it.
    """
    outcomes, seen = list(counts), list(accumulate(counts.values(), initial=0))
    trials = seen[-1]
    band, stretches = math.sqrt(_LOG_ODDS / (2 * trials)), [(0, len(outcomes) - 1)]
    while stretches:
        first, last = stretches.pop()
        low, high = around(outcomes[first])[0], around(outcomes[last])[1]
        seen_low, seen_high = seen[first] / trials, seen[last + 1] / trials
        if max(abs(seen_low - low), abs(seen_high - high)) > band:
            return False
        if first < last and max(high - seen_low, seen_high - low) > band:
            middle = (first + last) // 2
            stretches += [(first, middle), (middle + 1, last)]
    return True

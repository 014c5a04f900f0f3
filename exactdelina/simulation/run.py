"""`simulate`, and its result."""

import math
import secrets
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from exactdelina.base.arguments import RationalLike, integer, probability
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.layout import html_table, text_table
from exactdelina.base.progress import Progress, tracked
from exactdelina.base.rationals import short_text
from exactdelina.dice import listing
from exactdelina.dice.distribution import Distribution, as_distribution, label, law_of
from exactdelina.dice.notation.parser import parse
from exactdelina.loop.model import Loop
from exactdelina.loop.stages import shortcut_bias
from exactdelina.real.display import decimal, readable
from exactdelina.real.number import Real
from exactdelina.simulation import attacks, rolling

MAX_THROWS = 10**10
MAX_THROWS_A_TRIAL = 10**7
CONFIDENCE = "99.9%"
_LOG_ODDS = math.log(2 / 0.001)
_CHUNK = 2**18


@dataclass(frozen=True, repr=False)
class Simulation:
    """The result of `simulate`: an `estimate` of the mean, or of a loop's chance of forever.

    `interval` is its 99.9% confidence interval, and `agrees` says whether that holds the `exact`
    value; for dice, the frequencies must also fit the whole distribution. `counts` maps each
    outcome to how often it came up; for a loop, the outcome is the roll that failed. A loop trial
    counts as endless after `endless_after` successes, which raises the estimate by `bias`.
    """

    subject: Distribution | Loop
    trials: int
    seed: int
    estimate: Fraction
    interval: tuple[float, float]
    exact: Fraction | Real
    agrees: bool
    counts: Mapping[int, int]
    endless_after: int | None = None
    bias: Real | None = None

    def _parts(self) -> tuple[str, list[list[str]]]:
        low, high = self.interval
        if isinstance(self.exact, Real):
            name, quantity, exact = repr(self.subject), "chance of forever", readable(self.exact, 8)
        else:
            assert isinstance(self.subject, Distribution)
            name, quantity = label(self.subject), "mean"
            exact = f"{decimal(self.exact, 6)} ({short_text(self.exact)})"
        rows = [
            [f"Simulated {quantity}", decimal(self.estimate, 6)],
            [f"{CONFIDENCE} interval", f"{low:.6g} to {high:.6g}"],
            ["Exact" if isinstance(self.exact, Fraction) else "Certified", exact],
            ["Verdict", "they agree" if self.agrees else "they DISAGREE"],
        ]
        if self.bias:
            cut = f"a trial counts as endless after {self.endless_after:,} successes"
            rows.append(["Bias", f"+{self.bias.digits(3)}, as {cut}"])
        return f"{name}: {self.trials:,} trials, seed {self.seed}", rows

    def __repr__(self) -> str:
        title, rows = self._parts()
        return "\n  ".join([title, *text_table(rows, left=(0, 1))])

    def _repr_html_(self) -> str:
        title, rows = self._parts()
        return html_table(rows, title, left=(0, 1))


def simulate(
    subject: Loop | Distribution | str,
    trials: int = 10_000,
    seed: int | None = None,
    *,
    risk: RationalLike = "1e-9",
    progress: Progress = None,
) -> Simulation:
    """Roll the actual dice of a `Loop` or of dice notation, and set that beside the exact answer.

    The same `seed` gives the same result; without one, a seed is chosen and reported. A loop trial
    counts as endless once its certified chance of ever stopping is at most `risk`.
    """
    trials = integer("trials", trials, 1, MAX_THROWS)
    seed = secrets.randbits(32) if seed is None else integer("seed", seed, 0, 2**128)
    if isinstance(subject, Loop):
        return _of_loop(subject, trials, seed, risk, progress)
    return _of_dice(as_distribution(subject), trials, seed, progress)


def trace(result: Simulation) -> Iterator[str]:
    """One more attack of a simulated loop, from the same seed."""
    assert isinstance(result.subject, Loop)
    generator = np.random.default_rng([result.seed, 1])
    return attacks.narrate(result.subject, result.endless_after, generator)


def _of_dice(roll: Distribution, trials: int, seed: int, progress: Progress) -> Simulation:
    if roll.notation is None:
        raise InputError("a simulation rolls the dice that notation names; give it as notation")
    node = parse(roll.notation)
    throws = max(rolling.throws(node, roll.depth), 1)
    if throws > MAX_THROWS_A_TRIAL:
        raise LimitError(f"one trial throws over {MAX_THROWS_A_TRIAL:,} dice; use fewer")
    _allow(throws, trials)
    # An endless roll is taken to reach as far as it does once in a million such simulations.
    low, high = listing.window(law_of(roll), Fraction(1, 10**6 * trials))
    roller, size = rolling.Roller(np.random.default_rng(seed), roll.depth), int(_CHUNK / throws) + 1
    counts: Counter[int] = Counter()
    for start in tracked(range(0, trials, size), progress):
        outcomes, seen = np.unique(roller.roll(node, min(size, trials - start)), return_counts=True)
        counts.update(dict(zip(outcomes.tolist(), seen.tolist(), strict=True)))
    estimate = Fraction(sum(outcome * seen for outcome, seen in counts.items()), trials)
    exact = roll.mean()
    reach = float(max(high - exact, exact - low))
    radius = _radius(float(roll.standard_deviation()), reach, trials)
    agrees = abs(estimate - exact) <= radius and _frequencies_fit(roll, counts, trials)
    interval = float(estimate) - radius, float(estimate) + radius
    ordered = dict(sorted(counts.items()))
    return Simulation(roll, trials, seed, estimate, interval, exact, agrees, ordered)


def _frequencies_fit(roll: Distribution, counts: Mapping[int, int], trials: int) -> bool:
    """The Dvoretzky–Kiefer–Wolfowitz band, at up to a thousand outcomes."""
    band, seen, stride = math.sqrt(_LOG_ODDS / (2 * trials)), 0, len(counts) // 1000 + 1
    for i, outcome in enumerate(sorted(counts)):
        seen += counts[outcome]
        if i % stride == 0 and (
            not roll.probability(outcome) or abs(seen / trials - roll.at_most(outcome)) > band
        ):
            return False
    return True


def _of_loop(
    loop: Loop, trials: int, seed: int, risk: RationalLike, progress: Progress
) -> Simulation:
    exact, bound = loop.forever(), probability("risk", risk)
    rolls = loop.rolls_until_safe(bound) if exact else None
    throws, longest = attacks.expected_work(loop, trials, rolls)
    # Each roll of a chunk has a fixed cost, of about this many dice.
    _allow(throws + 5000 * longest / _CHUNK + 0.01, trials)
    generator = np.random.default_rng(seed)
    counts: Counter[int] = Counter()
    size = max(1, min(_CHUNK, int(10**8 / (throws + 1))))
    for start in tracked(range(0, trials, size), progress):
        alive = attacks.survivors(loop, min(size, trials - start), rolls, generator)
        counts.update({k: alive[k - 1] - alive[k] for k in range(1, len(alive))})
    estimate = 1 - Fraction(counts.total(), trials)
    bias = Real(Fraction(0)) if rolls is None else shortcut_bias(loop, rolls)
    aim = min(float(exact) + float(bias), 1)
    radius = _radius(math.sqrt(aim * (1 - aim)), 1, trials)
    low, high = max(float(estimate) - radius - float(bias), 0), min(float(estimate) + radius, 1)
    stopped = dict(sorted((+counts).items()))
    agrees = abs(estimate - aim) <= radius
    return Simulation(
        loop, trials, seed, estimate, (low, high), exact, agrees, stopped, rolls, bias
    )


def _radius(deviation: float, reach: float, trials: int) -> float:
    """Bernstein's inequality. Unlike the normal interval, it holds for rare events too."""
    lead = reach * _LOG_ODDS / (3 * trials)
    return lead + math.hypot(lead, deviation * math.sqrt(2 * _LOG_ODDS / trials))


def _allow(throws: float, trials: int) -> None:
    if throws * trials > MAX_THROWS:
        most = int(MAX_THROWS / throws)
        raise LimitError(
            f"this would throw about {throws * trials:.1e} dice; the limit is {MAX_THROWS:.0e}: "
            + (f"lower the trials to {most:,} or fewer" if most else "use a smaller die")
        )

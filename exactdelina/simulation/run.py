"""`simulate`."""

import math
import secrets
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from exactdelina.base import budget
from exactdelina.base.arguments import RationalLike, integer, probability
from exactdelina.base.progress import Progress, checked
from exactdelina.dice.distribution import Distribution, as_distribution, law_of, tree_of
from exactdelina.dice.law import window
from exactdelina.game.game import Game
from exactdelina.loop.model import Loop
from exactdelina.loop.stages import shortcut_bias
from exactdelina.real.number import Real
from exactdelina.simulation import attacks, plays, rolling
from exactdelina.simulation.result import Simulation, radius, within_band

MAX_TRIALS = 10**10
_CHUNK = 2**18  # numbers at a time
_PRICE_OF_A_THROW = 0.02
_THROWS_A_ROLL = 5000  # the fixed cost of one roll of a chunk of loops


@budget.one_request
def simulate(
    subject: Loop | Distribution | Game | str,
    trials: int = 10_000,
    seed: int | None = None,
    *,
    risk: RationalLike = "1e-9",
    progress: Progress = None,
) -> Simulation:
    """Roll the actual dice of a `Loop` or of dice notation, and set that beside the exact answer.

    A `Game` is played by calling its function in plain Python.

    The same `seed` gives the same result; without one, a seed is chosen and reported. A loop trial
    counts as endless once its certified chance of ever stopping is at most `risk`. A game's is
    cut off where that makes the bias at most `risk`, or as near to it as is quick to prove.
    """
    trials = integer("trials", trials, 1, MAX_TRIALS)
    seed = secrets.randbits(32) if seed is None else integer("seed", seed, 0, 2**128)
    progress = checked(progress)
    if isinstance(subject, Loop):
        return _of_loop(subject, trials, seed, risk, progress)
    if isinstance(subject, Game):
        return plays.of_game(subject, trials, seed, probability("risk", risk), progress)
    return _of_dice(as_distribution(subject), trials, seed, progress)


def trace(result: Simulation) -> Iterator[str]:
    """One more attack of a simulated loop, from the same seed."""
    assert isinstance(result.subject, Loop)
    generator = np.random.default_rng([result.seed, 1])
    return attacks.narrate(result.subject, result.endless_after, generator)


def _of_dice(roll: Distribution, trials: int, seed: int, progress: Progress) -> Simulation:
    law, counts = law_of(roll), _rolled(roll, trials, seed, progress)
    # An endless roll is taken to reach as far as it does once in a million such simulations.
    low, high = window(law, Fraction(1, 10**6 * trials))
    estimate = Fraction(sum(outcome * seen for outcome, seen in counts.items()), trials)
    exact = roll.mean()
    margin = radius(float(roll.standard_deviation()), float(max(high - exact, exact - low)), trials)
    agrees = (
        abs(estimate - exact) <= margin
        and counts.keys() <= set(law.between(min(counts), max(counts)))
        and within_band(counts, lambda k: (float(law.at_most(k - 1)), float(law.at_most(k))))
    )
    ends = estimate - margin, estimate + margin
    return Simulation(roll, trials, seed, estimate, ends, exact, agrees, counts)


def _rolled(roll: Distribution, trials: int, seed: int, progress: Progress) -> dict[int, int]:
    """The first chunks grow from one trial, and show how many dice a trial takes."""
    node = tree_of(roll, "a simulation")
    roller = rolling.Roller(np.random.default_rng(seed), roll.depth)
    counts: Counter[int] = Counter()
    done, size, paid = 0, 1, False
    with budget.task("Rolling", progress) as report:
        while done < trials:
            report(done / trials)
            size, before = min(size, trials - done), roller.work()
            outcomes, seen = np.unique(roller.roll(node, size), return_counts=True)
            counts.update(dict(zip(outcomes.tolist(), seen.tolist(), strict=True)))
            done += size
            full = int(_CHUNK * done / roller.throws) + 1
            if not paid and 2 * size >= full:
                _pay((roller.work() - before) / size, trials - done)
                paid = True
            size = min(8 * size, full)
    return dict(sorted(counts.items()))


def _of_loop(
    loop: Loop, trials: int, seed: int, risk: RationalLike, progress: Progress
) -> Simulation:
    exact, bound = loop.forever(), probability("risk", risk)
    rolls = loop.rolls_until_safe(bound) if exact else None
    throws, longest = attacks.expected_work(loop, trials, rolls)
    # These dice are only compared with the threshold, which is about three times as quick.
    _pay((throws + _THROWS_A_ROLL * longest / _CHUNK + 0.01) / 3, trials)
    generator = np.random.default_rng(seed)
    counts: Counter[int] = Counter()
    size = max(1, min(_CHUNK, int(10**8 / (throws + 1))))
    for start in budget.each(range(0, trials, size), "Rolling", progress):
        alive = attacks.survivors(loop, min(size, trials - start), rolls, generator)
        counts.update({k: alive[k - 1] - alive[k] for k in range(1, len(alive))})
    estimate = 1 - Fraction(counts.total(), trials)
    bias = Real(Fraction(0)) if rolls is None else shortcut_bias(loop, rolls)
    aim = min(float(exact) + float(bias), 1)
    margin = radius(math.sqrt(aim * (1 - aim)), 1, trials)
    low = max(estimate - margin - Fraction(bias.to_float("up")), Fraction(0))
    high = min(estimate + margin, Fraction(1))
    stopped = dict(sorted((+counts).items()))
    agrees = abs(estimate - aim) <= margin
    return Simulation(
        loop, trials, seed, estimate, (low, high), exact, agrees, stopped, rolls, bias
    )


def _pay(throws: float, trials: int) -> None:
    each = throws * _PRICE_OF_A_THROW
    most = int(budget.step_seconds(budget.REQUEST_SECONDS) * 1e6 / each * 0.9)
    advice = f"lower the trials to {most:,} or fewer" if most else "use a smaller die"
    budget.charge(each * trials, "Rolling", advice, budget.REQUEST_SECONDS)

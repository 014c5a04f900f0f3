"""`Table`: outcomes and their weights."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from math import gcd, log2
from operator import mul

from exactdelina import bignum
from exactdelina.base import budget, timing
from exactdelina.base.rationals import cleared, fraction
from exactdelina.dice import prices
from exactdelina.dice.law import Factors, Law
from exactdelina.dice.shape import Shape, slots


class Table:
    """Rising outcomes, each with a positive weight. Nothing changes it once it is built."""

    __slots__ = ("_running", "_shape", "high", "low", "outcomes", "total", "weights")

    def __init__(self, outcomes: Sequence[int], weights: Sequence[int], total: int) -> None:
        self.outcomes, self.weights, self.total = outcomes, weights, total
        self.low, self.high = outcomes[0], outcomes[-1]
        self._shape: Shape | None = None
        self._running: list[int] = []

    @property
    def shape(self) -> Shape:
        if self._shape is None:
            outcomes, size = self.outcomes, len(self.outcomes)
            if self.high - self.low == size - 1:
                step = int(size > 1)
            else:
                step = gcd(*(outcome - self.low for outcome in outcomes))
            gapless = size == slots(self.low, self.high, step)
            uniform = gapless and self.total == size
            self._shape = Shape(self.low, self.high, step, size, log2(int(self.total)), uniform)
        return self._shape

    # As a generating function, a table is a plain polynomial.

    @property
    def offset(self) -> int:
        return self.low

    @property
    def step(self) -> int:
        return self.shape.step

    @property
    def rising(self) -> Factors:
        return {}

    falling = rising

    @property
    def numerator_factors(self) -> Factors | None:
        return None if self.step else {}

    def terms(self, step: int) -> int:
        return slots(self.low, self.high, step)

    def bits_at(self, outcome: int) -> float:
        return self.shape.bits

    def items(self) -> list[tuple[int, Fraction]]:
        price = len(self.outcomes) * timing.reduce(self.shape.bits)
        budget.charge(price, "Listing", prices.ADVICE, budget.REQUEST_SECONDS)
        return [(outcome, fraction(weight, self.total)) for outcome, weight in self.pairs()]

    def mode(self) -> int:
        return self.outcomes[self.weights.index(max(self.weights))]

    def pairs(self) -> Iterable[tuple[int, int]]:
        return zip(self.outcomes, self.weights, strict=True)

    def weight_up_to(self, outcome: int) -> int:
        if not self._running:
            self._running = list(accumulate(self.weights, initial=0))
        return self._running[bisect_right(self.outcomes, outcome)]

    def probability(self, outcome: int) -> Fraction:
        at = bisect_left(self.outcomes, outcome)
        found = at < len(self.outcomes) and self.outcomes[at] == outcome
        return fraction(self.weights[at] if found else 0, self.total)

    def at_most(self, outcome: int) -> Fraction:
        return fraction(self.weight_up_to(outcome), self.total)

    def at_least(self, outcome: int) -> Fraction:
        return fraction(self.total - self.weight_up_to(outcome - 1), self.total)

    def between(self, low: int, high: int) -> Sequence[int]:
        """The outcomes from `low` to `high`."""
        return self.outcomes[bisect_left(self.outcomes, low) : bisect_right(self.outcomes, high)]

    def quantile(self, p: Fraction) -> int:
        least = -(-self.total * p.numerator // p.denominator)
        return self.outcomes[bisect_left(self.outcomes, least, key=self.weight_up_to)]

    def mean(self) -> Fraction:
        return fraction(sum(map(mul, self.outcomes, self.weights)), self.total)

    def variance(self) -> Fraction:
        first = sum(map(mul, self.outcomes, self.weights))
        second = sum(outcome * outcome * weight for outcome, weight in self.pairs())
        return fraction(second * self.total - first * first, self.total**2)

    def mapped(self, function: Callable[[int], int]) -> Table:
        return of_pairs((function(outcome), weight) for outcome, weight in self.pairs())

    def where(self, test: Callable[[int], object]) -> Table | None:
        """The part that passes, with its weights as they are."""
        part = {outcome: weight for outcome, weight in self.pairs() if test(outcome)}
        return of_weights(part) if part else None

    def affine(self, factor: int, shift: int) -> Table:
        """factor·X + shift, for a factor other than 0."""
        outcomes = [factor * outcome + shift for outcome in self.outcomes]
        if factor > 0:
            return Table(outcomes, self.weights, self.total)
        return Table(outcomes[::-1], self.weights[::-1], self.total)

    def reduced(self) -> Table:
        common = bignum.gcd(*self.weights)
        if common == 1:
            return self
        return Table(self.outcomes, [w // common for w in self.weights], self.total // common)

    def dense(self, step: int) -> list[int]:
        """A weight for every `step` from the lowest outcome to the highest."""
        count = self.terms(step)
        if count == len(self.weights):
            return list(self.weights)
        weights = [0] * count
        for outcome, weight in self.pairs():
            weights[(outcome - self.low) // step] = weight
        return weights


def constant(value: int) -> Table:
    return Table((value,), (1,), 1)


def clipped(law: Law, low: int, high: int) -> Table:
    """Outcomes beyond `low` or `high`, where low < high, are moved onto it."""
    chances = {outcome: law.probability(outcome) for outcome in law.between(low + 1, high - 1)}
    return of_chances(chances | {low: law.at_most(low), high: law.at_least(high)})


def die(sides: int) -> Table:
    prices.allow(prices.die(sides))
    return Table(range(1, sides + 1), (1,) * sides, sides)


def chance(p: Fraction) -> Table:
    """1 with probability p, else 0."""
    return of_dense(0, 1, [p.denominator - p.numerator, p.numerator], p.denominator)


def of_weights(weights: Mapping[int, int]) -> Table:
    outcomes = sorted(outcome for outcome, weight in weights.items() if weight)
    ordered = [weights[outcome] for outcome in outcomes]
    return Table(outcomes, ordered, sum(ordered))


def of_pairs(pairs: Iterable[tuple[int, int]]) -> Table:
    weights: dict[int, int] = {}
    for outcome, weight in pairs:
        weights[outcome] = weights.get(outcome, 0) + weight
    return of_weights(weights)


def of_chances(chances: Mapping[int, Fraction]) -> Table:
    """From rational weights, which need not add up to 1."""
    return of_weights(dict(zip(chances, cleared(chances.values())[0], strict=True)))


def of_dense(low: int, step: int, weights: Sequence[int], total: int) -> Table:
    outcomes = range(low, low + len(weights) * (step or 1), step or 1)
    if all(weights):
        return Table(outcomes, weights, total)
    present = [outcome for outcome, weight in zip(outcomes, weights, strict=True) if weight]
    return Table(present, [weight for weight in weights if weight], total)

"""`Endless`: a distribution held as its generating function."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil, floor, isqrt

from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.rationals import cleared, from_mpq
from exactdelina.bignum import mpq
from exactdelina.dice import polynomials as poly
from exactdelina.dice import prices
from exactdelina.dice.endless import halves
from exactdelina.dice.endless.expansion import Expansion, value_at_one
from exactdelina.dice.law import Factors, Poly, window

MAX_ITEMS = 20_000
_FEW_OUTCOMES = 8  # so few are looked up one by one, however far out they are
_ZERO = Fraction(0)


class Endless:
    """A `Law` with a tail. N has no zero at either end, and nothing changes it once it is built.

    Every factor has all its roots outside the unit circle, and a positive constant term.
    """

    __slots__ = (
        *("_halves", "falling", "high", "low", "numerator", "numerator_factors"),
        *("offset", "rising", "step"),
    )

    def __init__(
        self,
        offset: int,
        step: int,
        numerator: Poly,
        rising: Factors,
        falling: Factors,
        numerator_factors: Factors | None = None,
    ) -> None:
        prices.allow_value(max(abs(offset), step))
        self.offset, self.step, self.numerator = offset, step, numerator
        self.rising, self.falling, self.numerator_factors = rising, falling, numerator_factors
        self.low = None if falling else offset
        self.high = None if rising else offset + step * (len(numerator) - 1)
        self._halves: tuple[Expansion, Expansion] | None = None

    def terms(self, step: int) -> int:
        return (len(self.numerator) - 1) * self.step // step + 1

    def dense(self, step: int) -> Poly:
        return poly.stretched(self.numerator, self.step // step)

    def affine(self, factor: int, shift: int) -> Endless:
        step, parts = self.step * abs(factor), self.numerator_factors
        if factor > 0:
            offset = self.offset * factor + shift
            return Endless(offset, step, self.numerator, self.rising, self.falling, parts)
        offset = (self.offset + self.step * (len(self.numerator) - 1)) * factor + shift
        parts = parts and {f[::-1]: power for f, power in parts.items()}
        return Endless(offset, step, self.numerator[::-1], self.falling, self.rising, parts)

    def mean(self) -> Fraction:
        index = _cumulants(self.numerator)[0]
        for sign, factors in ((-1, self.rising), (1, self.falling)):
            index += sign * sum(n * _cumulants(factor)[0] for factor, n in factors.items())
        return from_mpq(self.offset + self.step * index)

    def variance(self) -> Fraction:
        factors = [*self.rising.items(), *self.falling.items()]
        spread = _cumulants(self.numerator)[1] - sum(n * _cumulants(f)[1] for f, n in factors)
        return from_mpq(self.step**2 * spread)

    def probability(self, outcome: int) -> Fraction:
        if (outcome - self.offset) % self.step or not self._reaches(outcome):
            return _ZERO
        half, n = self._place(outcome)
        return half.coefficient(n)

    def at_most(self, outcome: int) -> Fraction:
        if not self._reaches(outcome) or outcome == self.high:
            return Fraction(outcome >= self.offset)
        (half, n), below = self._place(outcome), self._split()[1].total()
        if outcome >= self.offset:
            return from_mpq(below + mpq(half.sum_through(n)))
        return from_mpq(below - (mpq(half.sum_through(n - 1)) if n else 0))

    def at_least(self, outcome: int) -> Fraction:
        return from_mpq(1 - mpq(self.at_most(outcome - 1)))

    def bits_at(self, outcome: int) -> float:
        half, n = self._place(outcome)
        return half.bits_at(n) + half.over.bit_length()

    def between(self, low: int, high: int) -> Sequence[int]:
        low = low if self.low is None else max(low, self.low)
        high = high if self.high is None else min(high, self.high)
        if high - low >= _FEW_OUTCOMES * self.step:
            self._prepare(high)
            self._prepare(low)
        return [x for x in self._lattice(low, high) if not Expansion.is_zero(*self._place(x))]

    def items(self) -> Iterator[tuple[int, Fraction]]:
        if self.low is None:
            raise InputError("this roll has no lowest outcome; ask for probability(k) instead")
        return self._items_from(self.low)

    def _items_from(self, low: int) -> Iterator[tuple[int, Fraction]]:
        for outcome in range(low, low + MAX_ITEMS * self.step, self.step):
            self._prepare(outcome)
            if chance := self.probability(outcome):
                yield outcome, chance
        raise LimitError(
            f"this roll has no end, and items() lists at most {MAX_ITEMS:,} "
            "steps of it; stop earlier with itertools.islice, or ask for probability(k)"
        )

    def mode(self) -> int:
        # The mode is at least as likely as the median, so it cannot lie in a thinner tail.
        tail = self.probability(self.quantile(Fraction(1, 2))) / 2
        return max(self.between(*window(self, tail)), key=lambda x: mpq(self.probability(x)))

    def quantile(self, p: Fraction) -> int:
        if p in (0, 1):
            end = self.high if p else self.low
            if end is None:
                raise InputError(f"this roll has no {'highest' if p else 'lowest'} outcome")
            return end

        def enough(outcome: int) -> bool:
            self._prepare(outcome)
            return self.at_most(outcome) >= p

        # Tails fall geometrically, so the first guesses are near the answer, and one that is too
        # costly is refused before any other work.
        centre, spread = floor(self.mean()), isqrt(ceil(self.variance())) + self.step
        rarity = min(p, 1 - p)
        far = spread * (1 + isqrt(rarity.denominator.bit_length() - rarity.numerator.bit_length()))
        low, high = (
            (centre - spread, centre + far) if 2 * p > 1 else (centre - far, centre + spread)
        )
        while not enough(high):
            high += (high - centre) // 4 + 1
        while enough(low):
            low -= (centre - low) // 4 + 1
        lattice = self._lattice(low, high)
        return lattice[bisect_left(lattice, True, key=enough)]

    def _lattice(self, low: int, high: int) -> range:
        return range(low + (self.offset - low) % self.step, high + 1, self.step)

    def _reaches(self, outcome: int) -> bool:
        return (self.low is None or outcome >= self.low) and (
            self.high is None or outcome <= self.high
        )

    def _place(self, outcome: int) -> tuple[Expansion, int]:
        """The half and the coefficient for an outcome, or for the possible one next below it."""
        index = (outcome - self.offset) // self.step
        return (self._split()[0], index) if index >= 0 else (self._split()[1], -1 - index)

    def _prepare(self, outcome: int) -> None:
        """Make every chance out to `outcome` quick to look up."""
        if self._reaches(outcome):
            Expansion.prepare(*self._place(outcome))

    def _split(self) -> tuple[Expansion, Expansion]:
        """The chances of y⁰, y¹, … and of y⁻¹, y⁻², …"""
        if self._halves is None:
            scale = mpq(value_at_one(self.rising) * value_at_one(self.falling), sum(self.numerator))
            upper, lower, parts = self.numerator, (), self.numerator_factors
            if self.falling:
                upper, lower = halves.partial_fractions(upper, self.rising, self.falling)  # type: ignore[assignment]
                parts = None
            self._halves = (
                _scaled(upper, self.rising, scale, parts),
                _scaled(lower, self.falling, scale, None),
            )
        return self._halves


def _cumulants(p: Poly) -> tuple[mpq, mpq]:
    """The mean and variance of coefficients as weights. They add when polynomials multiply."""
    terms = [(i, c) for i, c in enumerate(p) if c]
    total = sum(p)
    mean = mpq(sum(i * c for i, c in terms), total)
    return mean, mpq(sum(i * i * c for i, c in terms), total) - mean * mean


def _scaled(
    numerator: Sequence[mpq], factors: Factors, scale: mpq, parts: Factors | None
) -> Expansion:
    whole, over = cleared(numerator)
    whole = [c * scale.numerator for c in whole] or [0]
    return Expansion(whole, factors, over * scale.denominator, parts)

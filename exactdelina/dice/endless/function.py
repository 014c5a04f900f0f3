"""`Endless`: a distribution held as its generating function."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from math import ceil, floor, isqrt

from gmpy2 import mpq

from exactdelina.base import timing
from exactdelina.base.errors import InputError
from exactdelina.base.rationals import cleared, from_mpq
from exactdelina.dice import limits
from exactdelina.dice.endless import polynomials as poly
from exactdelina.dice.endless.expansion import Expansion, value_at_one
from exactdelina.dice.endless.polynomials import Poles, Poly

_ZERO = Fraction(0)


class Endless:
    """x^offset·N(y) / (R(y)·F(1/y)) with y = x^step, scaled so that the chances add up to 1.

    R, the `rising` poles, gives a tail upward, and F, the `falling` ones, a tail downward. N has
    no zero at either end. Nothing changes an `Endless` once it is built.
    """

    __slots__ = ("_halves", "falling", "high", "low", "numerator", "offset", "rising", "step")

    def __init__(
        self, offset: int, step: int, numerator: Poly, rising: Poles, falling: Poles
    ) -> None:
        self.offset, self.step, self.numerator = offset, step, numerator
        self.rising, self.falling = rising, falling
        self.low = None if falling else offset
        self.high = None if rising else offset + step * (len(numerator) - 1)
        self._halves: tuple[Expansion, Expansion] | None = None
        if max(abs(offset), step) > limits.MAX_VALUE:
            raise limits.too_large("may have outcomes beyond 1e300")

    def affine(self, factor: int, shift: int) -> Endless:
        """factor·X + shift, for a factor other than 0."""
        step = self.step * abs(factor)
        if factor > 0:
            offset = self.offset * factor + shift
            return Endless(offset, step, self.numerator, self.rising, self.falling)
        offset = (self.offset + self.step * (len(self.numerator) - 1)) * factor + shift
        return Endless(offset, step, self.numerator[::-1], self.falling, self.rising)

    def mean(self) -> Fraction:
        index = _cumulants(self.numerator)[0]
        for sign, poles in ((-1, self.rising), (1, self.falling)):
            index += sign * sum(n * _cumulants(factor)[0] for factor, n in poles.items())
        return from_mpq(self.offset + self.step * index)

    def variance(self) -> Fraction:
        poles = [*self.rising.items(), *self.falling.items()]
        spread = _cumulants(self.numerator)[1] - sum(n * _cumulants(f)[1] for f, n in poles)
        return from_mpq(self.step**2 * spread)

    def probability(self, outcome: int) -> Fraction:
        index, rest = divmod(outcome - self.offset, self.step)
        if rest or (index < 0 and not self.falling):
            return _ZERO
        half, at = self._split()[index < 0], index if index >= 0 else -1 - index
        return half.span(at, at) if half.poles or at < len(half.numerator) else _ZERO

    def at_most(self, outcome: int) -> Fraction:
        if self.high is not None and outcome >= self.high:
            return Fraction(1)
        index = (outcome - self.offset) // self.step
        if index < 0 and not self.falling:
            return _ZERO
        upper, lower = self._split()
        if index >= 0:
            return from_mpq(lower.total() + mpq(upper.span(0, index)))
        return from_mpq(lower.total() - (mpq(lower.span(0, -2 - index)) if index < -1 else 0))

    def at_least(self, outcome: int) -> Fraction:
        return 1 - self.at_most(outcome - 1)

    def between(self, low: int, high: int) -> Sequence[int]:
        """The outcomes from `low` to `high`."""
        low = low if self.low is None else max(low, self.low)
        high = high if self.high is None else min(high, self.high)
        if high < low:
            return []
        self.expand(high)
        self.expand(low)
        lattice = range(low + (self.offset - low) % self.step, high + 1, self.step)
        return [outcome for outcome in lattice if self.probability(outcome)]

    def quantile(self, p: Fraction) -> int:
        if p in (0, 1):
            end = self.high if p else self.low
            if end is None:
                raise InputError(f"this roll has no {'highest' if p else 'lowest'} outcome")
            return end
        # Tails fall geometrically, so the first guesses are near the answer, and one that is too
        # costly is refused before any other work.
        centre, spread = floor(self.mean()), isqrt(ceil(self.variance())) + self.step
        rarity = min(p, 1 - p)
        far = spread * (1 + isqrt(rarity.denominator.bit_length() - rarity.numerator.bit_length()))
        low, high = (
            (centre - spread, centre + far) if 2 * p > 1 else (centre - far, centre + spread)
        )
        while self.at_most(self.expand(high)) < p:
            high += (high - centre) // 2 + 1
        while self.at_most(self.expand(low)) >= p:
            low -= (centre - low) // 2 + 1
        lattice = range(low + (self.offset - low) % self.step, high + 1, self.step)
        return lattice[bisect_left(lattice, True, key=lambda x: self.at_most(x) >= p)]

    def expand(self, outcome: int) -> int:
        """Make every chance out to `outcome` quick to look up, and hand `outcome` back."""
        index = (outcome - self.offset) // self.step
        if (self.high is None or outcome <= self.high) if index >= 0 else self.falling:
            self._split()[index < 0].expand(abs(index))
        return outcome

    def _split(self) -> tuple[Expansion, Expansion]:
        """The chances of y⁰, y¹, … and of y⁻¹, y⁻², …"""
        if self._halves is None:
            scale = mpq(value_at_one(self.rising) * value_at_one(self.falling), sum(self.numerator))
            upper, lower = _partial_fractions(self.numerator, self.rising, self.falling)
            self._halves = _scaled(upper, self.rising, scale), _scaled(lower, self.falling, scale)
        return self._halves


def _cumulants(p: Poly) -> tuple[mpq, mpq]:
    """The mean and variance of coefficients as weights. They add when polynomials multiply."""
    terms = [(i, c) for i, c in enumerate(p) if c]
    total = sum(p)
    mean = mpq(sum(i * c for i, c in terms), total)
    return mean, mpq(sum(i * i * c for i, c in terms), total) - mean * mean


def _scaled(numerator: Sequence[mpq], poles: Poles, scale: mpq) -> Expansion:
    whole, over = cleared(numerator)
    return Expansion([c * scale.numerator for c in whole], poles, over * scale.denominator)


def _partial_fractions(
    numerator: Poly, rising: Poles, falling: Poles
) -> tuple[Sequence[mpq], Sequence[mpq]]:
    """A and B with N(y)/(R(y)·F(1/y)) = A(y)/R(y) + B(1/y)/(y·F(1/y))."""
    if not falling:
        return numerator, []
    _allow_split(numerator, rising, falling)
    size, mirror = poly.degree(falling), poly.expanded(falling)[::-1]
    top = [0] * size + list(numerator)
    rest = poly.divide(top, mirror)[1]
    # Divide by R modulo the mirror of F, a factor at a time: each needs only a small inverse.
    for factor, power in rising.items():
        inverse = poly.inverse(mirror, factor)
        for _ in range(power):
            multiple = poly.divide(poly.schoolbook(inverse, poly.divide(rest, factor)[1]), factor)[
                1
            ]
            rest = poly.divide(poly.add(rest, poly.schoolbook(multiple, mirror), -1), factor)[0]
    upper = poly.divide(poly.add(top, poly.schoolbook(rest, poly.expanded(rising)), -1), mirror)[0]
    return upper, [*rest, *[0] * size][:size][::-1]


def _allow_split(numerator: Poly, rising: Poles, falling: Poles) -> None:
    size = poly.degree(falling) + poly.degree(rising) + len(numerator)
    poly.allow(size, 0)
    # The denominators are about as long as the resultant's share for one root.
    bits = poly.height(numerator) + sum(
        (m + n) * (len(f) * poly.height(g) + len(g) * poly.height(f)) / poly.stride(f, g)
        for f, m in rising.items()
        for g, n in falling.items()
    )
    terms = 1.0
    for poles in (rising, falling):
        terms += sum((len(f) - 1) * n / poly.stride(f) for f, n in poles.items())
    limits.allow_work(size * bits, size * terms * (0.5 + 6 * timing.multiply(bits)))

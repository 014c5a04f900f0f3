"""The coefficients of a rational function as a power series."""

from bisect import bisect_right
from fractions import Fraction
from itertools import accumulate
from math import log2, prod
from typing import NamedTuple

from exactdelina.base import budget, timing
from exactdelina.base.rationals import fraction
from exactdelina.bignum import mpq, mpz
from exactdelina.dice import polynomials as poly
from exactdelina.dice import prices
from exactdelina.dice.endless import recurrences
from exactdelina.dice.law import Factors, Poly
from exactdelina.dice.shape import HUGE

_LEAST_BLOCK, _BLOCK_SHARE = 32, 8  # a block adds an eighth to what is known
_NEAR = 3000  # about this many steps of a recurrence cost as much as one far coefficient


class _Block(NamedTuple):
    start: int
    running: list[int]  # entry i is the sum of the coefficients before number start + i
    scale: int  # their denominator, but for the expansion's `over`


class _Known(NamedTuple):
    end: int
    blocks: tuple[_Block, ...]
    method: recurrences.Method
    memories: tuple[list[int], ...]  # each recurrence's last values, at the last block's scale


class Expansion:
    """numerator / (over·∏ factors), where no factor has a root in the closed unit disc.

    The coefficients are worked out in blocks, as far as they are asked for. Coefficient n of
    1/fᵐ has a denominator that divides f₀^(m + n/g), where xᵍ is f's next term. Each block is
    scaled by that much, so all its arithmetic is on integers, and its divisions are exact.
    """

    __slots__ = ("_growth", "_known", "factors", "numerator", "numerator_factors", "over")

    def __init__(
        self, numerator: Poly, factors: Factors, over: int, numerator_factors: Factors | None
    ) -> None:
        self.numerator, self.factors, self.over = numerator, factors, over
        self.numerator_factors = numerator_factors
        self._growth = [
            (mpz(f[0]), power, next(i for i, c in enumerate(f) if c and i))
            for f, power in factors.items()
        ]
        self._known: _Known | None = None  # replaced whole, so threads may share it

    def total(self) -> mpq:
        return mpq(sum(self.numerator), self.over * value_at_one(self.factors))

    def bits_at(self, n: int) -> float:
        """The length of the scale for coefficient n."""
        n = min(n, HUGE)
        return sum((power + n // gap) * log2(int(lead)) for lead, power, gap in self._growth)

    def coefficient(self, n: int) -> Fraction:
        if self._is_far(n):
            return self._far(self.factors, n)
        start, running, scale = self._block(n)
        return fraction(running[n + 1 - start] - running[n - start], scale * self.over)

    def sum_through(self, n: int) -> Fraction:
        """The sum of coefficients 0 to n."""
        if self._is_far(n):
            return self._far({**self.factors, (1, -1): 1}, n)
        start, running, scale = self._block(n)
        return fraction(running[n + 1 - start], scale * self.over)

    def is_zero(self, n: int) -> bool:
        if self._is_far(n):
            return not self.coefficient(n)
        start, running, _ = self._block(n)
        return running[n + 1 - start] == running[n - start]

    def _is_far(self, n: int) -> bool:
        if self._known and n < self._known.end:
            return False
        return n > 4 * (len(self.numerator) + poly.degree(self.factors)) + _NEAR

    def _far(self, factors: Factors, n: int) -> Fraction:
        top, bottom = _far_coefficient(self.numerator, factors, n)
        return fraction(top, bottom * self.over)

    def _block(self, n: int) -> _Block:
        blocks = self._through(n).blocks
        return blocks[bisect_right(blocks, n, key=lambda block: block.start) - 1]

    def prepare(self, last: int) -> None:
        """Work out and keep every coefficient up to `last`, ahead of many questions about them."""
        self._through(last)

    def _through(self, last: int) -> _Known:
        known = self._known
        if known is None:
            method = recurrences.cheapest(self.numerator, self.factors, self.numerator_factors)
            known = _Known(0, (), method, tuple([0] * stage.order for stage in method.stages))
        if last < known.end:
            return known
        least = max([_LEAST_BLOCK, *(stage.order for stage in known.method.stages)])
        end = max(last + 1, known.end + least)
        self._pay(known, end)
        with budget.task("Expanding") as progress:
            while known.end < end:
                progress((known.end / end) ** 2)
                size = max(least, known.end // _BLOCK_SHARE)
                known = self._known = self._extended(known, min(end, known.end + size))
        return known

    def _pay(self, known: _Known, end: int) -> None:
        advice, extra = prices.advice_if_exploding(), self.over.bit_length()
        mean_bits = (self.bits_at(0) + self.bits_at(end)) / 2 + extra
        prices.allow_memory(min(end, HUGE), mean_bits, advice, copies=2)
        poly.allow(end, 0)
        bits = (self.bits_at(known.end) + self.bits_at(end)) / 2 + extra
        prices.charge((end - known.end) * known.method.price(bits), advice)

    def _extended(self, known: _Known, end: int) -> _Known:
        start, blocks, method, memories = known
        scale = prod(
            (lead ** (power + end // gap) for lead, power, gap in self._growth), start=mpz(1)
        )
        lift, before = (scale // blocks[-1].scale, blocks[-1].running[-1]) if blocks else (1, 0)
        values = [c * scale // method.below if c else 0 for c in method.feed[start:end]]
        values += [0] * (end - start - len(values))
        remembered = []
        for stage, memory in zip(method.stages, memories, strict=True):
            values = [value * lift for value in memory] + values
            stage.run(values, start)
            remembered.append(values[-stage.order :])
            values = values[stage.order :]
        block = _Block(start, list(accumulate(values, initial=before * lift)), scale)
        return _Known(end, (*blocks, block), method, tuple(remembered))


def value_at_one(factors: Factors) -> int:
    total: int = prod((mpz(sum(f)) ** power for f, power in factors.items()), start=mpz(1))
    return total


def _far_coefficient(numerator: Poly, factors: Factors, n: int) -> tuple[int, int]:
    """Bostan and Mori's halving: multiplied by D(−x), the denominator is a polynomial in x².

    Coefficient n then comes from the numerator's even or odd half alone, as coefficient ⌊n/2⌋.
    """
    below = poly.expanded(factors)
    # Each halving doubles the length of the coefficients, so the last few cost the most.
    poly.allow(len(numerator) + len(below), min(n, HUGE) * below[0].bit_length(), 8)
    above = numerator
    while n and above:
        if any(below[1::2]):
            mirror = [-c if i & 1 else c for i, c in enumerate(below)]
            above, below = poly.multiply(above, mirror), poly.multiply(below, mirror)
        n, odd = divmod(n, 2)
        above, below = above[odd::2][: n + 1], below[::2][: n + 1]
    prices.charge(timing.reduce(below[0].bit_length()), prices.advice_if_exploding())
    return above[0] if above else 0, below[0]

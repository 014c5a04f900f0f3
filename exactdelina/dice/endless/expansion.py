"""The coefficients of a rational function as a power series."""

from fractions import Fraction
from itertools import accumulate

from gmpy2 import mpq, mpz

from exactdelina.base.rationals import fraction
from exactdelina.dice import limits
from exactdelina.dice.endless import polynomials as poly
from exactdelina.dice.endless.polynomials import Poles, Poly


class Expansion:
    """numerator / (over·∏ poles), where no pole's factor has a root in the unit disc."""

    __slots__ = ("_known", "numerator", "over", "poles")

    def __init__(self, numerator: Poly, poles: Poles, over: int) -> None:
        self.numerator, self.poles, self.over = numerator, poles, over
        self._known: tuple[list[int], int] = [0], 1  # running sums, and their denominator

    def total(self) -> mpq:
        return mpq(sum(self.numerator), self.over * value_at_one(self.poles))

    def span(self, first: int, last: int) -> Fraction:
        """The sum of coefficients `first` to `last`, where `first` is 0 or `last`."""
        running, below = self._known
        if last + 1 >= len(running):
            if last > 4 * (len(self.numerator) + poly.degree(self.poles)) + 3000:
                poles = self.poles if first else {**self.poles, (1, -1): 1}
                top, bottom = _far_coefficient(self.numerator, poles, last)
                return fraction(top, bottom * self.over)
            running, below = self.expand(last)
        return fraction(running[last + 1] - running[first], below)

    def expand(self, last: int) -> tuple[list[int], int]:
        """Work out and keep every coefficient up to `last`, ahead of many questions about them."""
        known = self._known
        if last + 1 >= len(known[0]):
            known = self._known = self._running_sums(last + last // 4 + 16)
        return known

    def _running_sums(self, count: int) -> tuple[list[int], int]:
        # Coefficient n of 1/f^m has a denominator that divides f₀^(m + n/g), where xᵍ is f's next
        # term. With that multiplied in first, every division below is exact.
        plans, bits, steps = [], poly.height(self.numerator), 0.0
        for factor, power in self.poles.items():
            terms = [(i, c) for i, c in enumerate(factor) if c and i]
            exponent = power + count // terms[0][0]
            plans.append((mpz(factor[0]), exponent, terms, power))
            bits += exponent * factor[0].bit_length()
            steps += power * len(terms) * (1 + factor[0].bit_length() / 64)
        poly.allow(count, 0)
        limits.allow_work(count * bits, count * steps * (0.2 + bits / 20_000))
        scale = mpz(1)
        for lead, exponent, _, _ in plans:
            scale *= lead**exponent
        series = [c * scale for c in self.numerator[:count]] + [0] * (count - len(self.numerator))
        for lead, _, terms, power in plans:
            for _ in range(power):
                for n, value in enumerate(series):
                    for i, c in terms:
                        if i > n:
                            break
                        value -= c * series[n - i]
                    series[n] = value // lead
        return list(accumulate(series, initial=0)), scale * self.over


def value_at_one(poles: Poles) -> int:
    total: int = mpz(1)
    for factor, power in poles.items():
        total *= mpz(sum(factor)) ** power
    return total


def _far_coefficient(numerator: Poly, poles: Poles, n: int) -> tuple[int, int]:
    """Bostan and Mori's halving: multiplied by D(−x), the denominator is a polynomial in x²."""
    below = poly.expanded(poles)
    # Each halving doubles the length of the coefficients, so the last few cost the most.
    poly.allow(len(numerator) + len(below), min(n, limits.HUGE) * below[0].bit_length(), 8)
    above = list(numerator)
    while n and above:
        if any(below[1::2]):
            mirror = [-c if i & 1 else c for i, c in enumerate(below)]
            above, below = poly.multiply(above, mirror), poly.multiply(below, mirror)
        n, odd = divmod(n, 2)
        above, below = above[odd::2][: n + 1], below[::2][: n + 1]
    return above[0] if above else 0, below[0]

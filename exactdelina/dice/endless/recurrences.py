"""Two ways to get a rational function's coefficients one after another."""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from exactdelina.base import timing
from exactdelina.bignum import mpz
from exactdelina.dice import polynomials as poly
from exactdelina.dice.law import Factors, Poly


class Stage(NamedTuple):
    """A recurrence that looks `order` values back. Each term is (j, c, b).

    Plain, it divides a series by a polynomial: lead·out[n] = in[n] − Σ c·out[n − j].
    `differential`, it needs only out[0] = in[0]: n·lead·out[n] = Σ (b − n·c)·out[n − j].
    """

    lead: int
    terms: Sequence[tuple[int, int, int]]
    order: int
    differential: bool = False

    def run(self, values: list[int], start: int) -> None:
        """In place. `values` is `order` earlier outputs, then the inputs from number `start` on."""
        lead, terms, order, differential = self
        for i in range(order, len(values)):
            value = values[i]
            if not differential:
                for j, c, _ in terms:
                    value -= c * values[i - j]
                values[i] = value // lead
            elif n := start + i - order:
                values[i] = sum([(b - n * c) * values[i - j] for j, c, b in terms]) // (n * lead)


class Method(NamedTuple):
    """The series is feed/below, put through each stage in turn."""

    feed: Poly
    below: int
    stages: Sequence[Stage]

    def price(self, bits: float) -> float:
        """For one coefficient of that length."""
        kinds = {id(stage): stage for stage in self.stages}
        each = {
            key: (len(terms) + 3) * (0.04 + timing.scale(bits, lead.bit_length() + 32) / 2)
            for key, (lead, terms, _, _) in kinds.items()
        }
        return 0.3 + sum(each[id(stage)] for stage in self.stages)


def cheapest(numerator: Poly, factors: Factors, numerator_factors: Factors | None) -> Method:
    steps = sum(power * sum(map(bool, factor)) for factor, power in factors.items())
    if numerator_factors is not None and factors:
        order = sum(len(f) - 1 for f in (*factors, *numerator_factors))
        if 2 * order < steps:
            return _by_derivative(numerator[0], factors, numerator_factors)
    return _by_division(numerator, factors)


def _by_division(numerator: Poly, factors: Factors) -> Method:
    """Once for each factor and each unit of its power."""
    stages = []
    for factor, power in factors.items():
        # A range of exploding faces gives a run of equal coefficients, which 1 − x telescopes.
        difference = poly.stretched([1, -1], poly.stride(factor))
        divisor: Poly = poly.multiply(factor, difference)
        if sum(map(bool, divisor)) < sum(map(bool, factor)):
            numerator = poly.multiply(numerator, poly.power(difference, power))
        else:
            divisor = factor
        terms = [(j, mpz(c), 0) for j, c in enumerate(divisor) if c and j]
        stages += [Stage(mpz(divisor[0]), terms, len(divisor) - 1)] * power
    return Method(numerator, 1, stages)


def _by_derivative(first: int, factors: Factors, numerator_factors: Factors) -> Method:
    """For high powers of short factors, as in 3000d6!.

    F = ∏ gᵢ^eᵢ has A·F′ = B·F, with A = ∏ gᵢ and B = Σ eᵢ·gᵢ′·A/gᵢ. The coefficients of x^(n−1)
    in that give n·A₀·F[n] = Σ (B[j − 1] + j·A[j] − n·A[j])·F[n − j], whatever the powers are.
    """
    a: Poly = [1]
    b: Poly = [0]
    for g, power in (*numerator_factors.items(), *((f, -m) for f, m in factors.items())):
        if len(g) > 1:
            b = poly.add(poly.multiply(b, g), poly.multiply(a, poly.derivative(g)), power)
            a = poly.multiply(a, g)
    terms = [(j, mpz(a[j]), mpz(b[j - 1] + j * a[j])) for j in range(1, len(a)) if a[j] or b[j - 1]]
    below = prod(mpz(f[0]) ** power for f, power in factors.items())
    return Method([first], below, [Stage(mpz(a[0]), terms, len(a) - 1, True)])

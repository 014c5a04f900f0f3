"""Arithmetic on independent finite rolls."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import gcd

from exactdelina.base import timing
from exactdelina.base.rationals import fraction
from exactdelina.bignum import lcm, mpz
from exactdelina.dice import packing, prices
from exactdelina.dice.finite import table
from exactdelina.dice.finite.table import Table


def combine(a: Table, b: Table, operation: Callable[[int, int], int]) -> Table:
    """Pair by pair, which keeps a sparse support sparse."""
    others = list(b.pairs())
    return table.of_pairs((operation(x, y), v * w) for x, v in a.pairs() for y, w in others)


def add(a: Table, b: Table) -> Table:
    if len(b.outcomes) == 1:
        return a.affine(1, b.low)
    if len(a.outcomes) == 1:
        return b.affine(1, a.low)
    prices.pay(prices.add(a.shape, b.shape))
    if prices.adds_by_pairs(a.shape, b.shape):
        return combine(a, b, int.__add__)
    step, total = gcd(a.step, b.step), a.total * b.total
    width = total.bit_length()  # no weight passes the total
    product = packing.packed(a.dense(step), width) * packing.packed(b.dense(step), width)
    return table.of_dense(a.low + b.low, step, packing.weights(product, width), total)


def sum_of(a: Table, n: int) -> Table:
    if n == 1:
        return a
    if not n or len(a.outcomes) == 1:
        return table.constant(a.low * n)
    size = prices.pay(prices.sum_of(a.shape, n)).size
    total = a.total**n
    if a.shape.uniform:
        weights = _uniform_power(a.shape.size, n)
    elif a.shape.size == 2:
        weights = _binomial_power(a.weights[0], a.weights[1], n)
    elif prices.is_sparse(a.terms(a.step) * n, size):
        half = sum_of(a, n // 2)
        return add(half, add(half, a) if n & 1 else half)
    else:
        width = total.bit_length()
        weights = packing.weights(packing.packed(a.dense(a.step), width) ** n, width)
    return table.of_dense(a.low * n, a.step, weights, total)


def _uniform_power(sides: int, n: int) -> list[int]:
    """The coefficients of P = ((1 − xˢ)/(1 − x))ⁿ.

    They obey (1 − x)(1 − xˢ)·P′ = n·(1 − s·xˢ⁻¹ + (s − 1)·xˢ)·P, which has three terms.
    """
    count = n * (sides - 1) + 1
    c = [0] * sides + [mpz(1) if n > 20 else 1]  # c[k + sides] is coefficient k
    near, far = 1 - sides - n * sides, n * sides - n + sides
    for k in range((count - 1) // 2):
        c.append(((k + n) * c[-1] + (k + near) * c[k + 1] + (far - k) * c[k]) // (k + 1))
    half = c[sides:]
    return half + half[: count - len(half)][::-1]


def _binomial_power(low: int, high: int, n: int) -> list[int]:
    weights = [low**n]
    for k in range(n):
        weights.append(weights[-1] * (n - k) * high // ((k + 1) * low))
    return weights


def mixture(parts: Sequence[tuple[int, Table]]) -> Table:
    """One of the rolls, picked by its weight."""
    common = lcm(*(part.total for _, part in parts))
    bits = common.bit_length() + max(weight for weight, _ in parts).bit_length()
    prices.pay(prices.mixture([part.shape for _, part in parts], bits))
    scaled = [(weight * (common // part.total), part) for weight, part in parts]
    return table.of_pairs((x, scale * w) for scale, part in scaled for x, w in part.pairs())


def exceeds(a: Table, b: Table, margin: int) -> Fraction:
    """P(a ≥ b + margin)."""
    prices.charge(
        a.shape.size * (0.6 + timing.scale(*sorted((a.shape.bits, b.shape.bits), reverse=True)))
    )
    wins = sum(weight * b.weight_up_to(outcome - margin) for outcome, weight in a.pairs())
    return fraction(wins, a.total * b.total)

"""Polynomials as lists of coefficients, constant term first."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from exactdelina import bignum
from exactdelina.base import timing
from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq, mpz
from exactdelina.dice import packing, prices
from exactdelina.dice.law import Factors, Poly
from exactdelina.dice.shape import HUGE

_FEW_TERMS = 3  # with so few, multiplying term by term beats packing


def height(p: Poly) -> int:
    """A bound on the bits of the sum of the coefficients' sizes."""
    return sum(map(abs, p)).bit_length()


def degree(factors: Factors) -> int:
    return sum((len(factor) - 1) * power for factor, power in factors.items())


def factors_height(factors: Factors) -> int:
    return sum(height(factor) * power for factor, power in factors.items())


def allow(length: int, bits: float, products: float = 0) -> None:
    """Refuse a polynomial that is too large, or that so many `products` would take too long on."""
    advice, bits = prices.advice_if_exploding(), min(bits, HUGE)
    if length > prices.MAX_OUTCOMES:
        raise prices.too_large(f"needs a polynomial of over {prices.MAX_OUTCOMES:,} terms", advice)
    prices.allow_memory(length, bits, advice)
    if products:
        prices.foresee(products * prices.packed_cost(length, bits), advice)


def _pay(length: int, bits: float, price: float) -> None:
    allow(length, bits)
    prices.charge(price, prices.advice_if_exploding())


def trimmed(p: Iterable[Any]) -> list[Any]:
    result = list(p)
    while result and not result[-1]:
        result.pop()
    return result


def primitive(p: Poly) -> list[int]:
    """`p` without the common factor of its coefficients, and with the first nonzero positive."""
    common = bignum.gcd(*p) * (1 if next(c for c in p if c) > 0 else -1)
    return trimmed(c // common for c in p)


def stretched(p: Poly, factor: int) -> Poly:
    """p(x^factor)."""
    if factor == 1 or len(p) == 1:
        return p
    allow((len(p) - 1) * factor + 1, 0)
    result = [0] * ((len(p) - 1) * factor + 1)
    result[::factor] = p
    return result


def stride(*polynomials: Poly) -> int:
    """The largest g such that all are polynomials in xᵍ."""
    return math.gcd(*(i for p in polynomials for i, c in enumerate(p) if c))


def stretched_factors(factors: Factors, factor: int) -> Factors:
    return {tuple(stretched(p, factor)): power for p, power in factors.items()}


def add(p: Sequence[Any], q: Sequence[Any], factor: Any = 1) -> list[Any]:
    """p + factor·q."""
    result = [*p, *[0] * (len(q) - len(p))]
    for i, c in enumerate(q):
        if c:
            result[i] += factor * c
    return result


def multiply(p: Poly, q: Poly) -> list[int]:
    length, width = len(p) + len(q) - 1, height(p) + height(q) + 2
    if (terms := sum(map(bool, q))) <= _FEW_TERMS:
        _pay(length, width, length * terms * (0.1 + timing.scale(width, height(q))))
        return _term_by_term(p, q)
    _pay(length, width, 1.5 * prices.packed_cost(length, width))
    product = packing.packed(p, width) * packing.packed(q, width)
    return packing.coefficients(product, width, length)


def multiply_all(polynomials: Iterable[Poly]) -> Poly:
    """Like sizes meet, which is what fast multiplication needs."""
    waiting = list(polynomials) or [[1]]
    while len(waiting) > 1:
        waiting = [*waiting[2:], multiply(*waiting[:2])]
    return waiting[0]


def multiply_rational(p: Sequence[Any], q: Sequence[Any]) -> list[Any]:
    if not p or not q or sum(map(bool, q)) <= _FEW_TERMS:
        return _term_by_term(p, q)
    (whole_p, below_p), (whole_q, below_q) = cleared(p), cleared(q)
    below = below_p * below_q
    return [mpq(c, below) for c in multiply(whole_p, whole_q)]


def _term_by_term(p: Sequence[Any], q: Sequence[Any]) -> list[Any]:
    result = [0] * (len(p) + len(q) - 1)
    for j, c in enumerate(q):
        if c:
            result[j : j + len(p)] = [r + c * x for r, x in zip(result[j:], p, strict=False)]
    return result


def power(p: Poly, n: int) -> Poly:
    """pⁿ, for p[0] ≠ 0 and n ≥ 1."""
    if n == 1:
        return p
    length, width = (len(p) - 1) * n + 1, height(p) * n + 2
    allow(length, width)
    terms = [(j, c) for j, c in enumerate(p) if j and c]
    by_packing = 2 * prices.packed_cost(length, width)
    by_recurrence = length * (len(terms) + 1) * (0.25 + timing.scale(width, height(p) + 20))
    _pay(length, width, min(by_packing, by_recurrence))
    if by_packing < by_recurrence:
        return packing.coefficients(packing.packed(p, width) ** n, width, length)
    # P = pⁿ has p·P′ = n·p′·P. The coefficients of x^(k−1) in that give P[k] from earlier ones.
    result = [mpz(p[0]) ** n]
    for k in range(1, length):
        total = sum([((n + 1) * j - k) * c * result[k - j] for j, c in terms if j <= k])
        result.append(total // (k * p[0]))
    return result


def expanded(factors: Factors) -> Poly:
    return multiply_all(power(factor, n) for factor, n in factors.items())


def derivative(p: Poly) -> list[int]:
    return [i * c for i, c in enumerate(p)][1:]


def divide(p: Sequence[Any], q: Sequence[Any]) -> tuple[list[mpq], list[mpq]]:
    """The quotient and remainder over the rationals."""
    rest, size, lead = list(p), len(q) - 1, mpq(q[-1])
    terms = [(j, c) for j, c in enumerate(q[:-1]) if c]
    for i in range(len(p) - size - 1, -1, -1):
        if rest[i + size]:
            factor = rest[i + size] = rest[i + size] / lead
            for j, c in terms:
                rest[i + j] -= factor * c
    return rest[size:], trimmed(rest[:size])


def quotient(p: Poly, q: Poly) -> list[int]:
    """p/q, where q is primitive and divides p."""
    return cleared(divide(p, q)[0])[0]


def inverse(p: Sequence[Any], modulus: Poly) -> list[mpq]:
    """1/p modulo a polynomial that shares no root with it, by Euclid's algorithm."""
    a, b = list(modulus), divide(p, modulus)[1]
    u: list[Any] = []
    v: list[Any] = [1]
    while len(b) > 1:
        whole, rest = divide(a, b)
        a, b, u, v = b, rest, v, add(u, multiply_rational(v, whole), -1)
    return [c / mpq(b[0]) for c in v]


def gcd(p: Poly, q: Poly) -> list[int]:
    """The primitive gcd, from the integer gcd of the two values at a large power of two.

    With the point over twice their coefficients, a candidate that divides both is the greatest.
    """
    width = max(height(p), height(q)) + 8
    _pay(len(p) + len(q), width, timing.reduce(max(len(p), len(q)) * width))
    while True:
        common = bignum.gcd(packing.packed(p, width), packing.packed(q, width))
        candidate = primitive(packing.coefficients(common, width, common.bit_length() // width + 2))
        if not divide(p, candidate)[1] and not divide(q, candidate)[1]:
            return candidate
        width += width // 2


def repeated_part(p: Poly) -> list[int]:
    """`p` with each root's multiplicity lowered by one."""
    return gcd(p, derivative(p))

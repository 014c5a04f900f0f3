"""Polynomials as lists of coefficients, constant term first."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import gmpy2
from gmpy2 import mpq, mpz, pack, unpack

from exactdelina.base.rationals import cleared
from exactdelina.dice import limits

Poly = Sequence[int]
Poles = Mapping[tuple[int, ...], int]  # the factors of a denominator, and their powers


def height(p: Poly) -> int:
    """A bound on the bits of the sum of the coefficients' sizes."""
    return sum(map(abs, p)).bit_length()


def degree(poles: Poles) -> int:
    return sum((len(factor) - 1) * power for factor, power in poles.items())


def poles_height(poles: Poles) -> int:
    return sum(height(factor) * power for factor, power in poles.items())


def allow(length: int, bits: int, passes: float = 1) -> None:
    """Refuse a polynomial too large to make."""
    length, bits = min(length, limits.HUGE), min(bits, limits.HUGE)
    shape = limits.Shape(0, 0, 1, length, bits)
    limits.allow(shape, passes * limits.packed_cost(length, bits))


def trimmed(p: Iterable[Any]) -> list[Any]:
    result = list(p)
    while result and not result[-1]:
        result.pop()
    return result


def primitive(p: Poly) -> list[int]:
    """`p` without the common factor of its coefficients, and with the first nonzero positive."""
    common = gmpy2.gcd(*p) * (1 if next(c for c in p if c) > 0 else -1)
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


def stretched_poles(poles: Poles, factor: int) -> Poles:
    return {tuple(stretched(p, factor)): power for p, power in poles.items()}


def add(p: Sequence[Any], q: Sequence[Any], factor: Any = 1) -> list[Any]:
    """p + factor·q."""
    result = [*p, *[0] * (len(q) - len(p))]
    for i, c in enumerate(q):
        if c:
            result[i] += factor * c
    return result


def _packed(p: Poly, width: int) -> int:
    plus, minus = [max(c, 0) for c in p], [max(-c, 0) for c in p]
    return pack(plus, width) - pack(minus, width)  # type: ignore[no-any-return]


def _unpacked(number: int, width: int, length: int) -> list[int]:
    half = mpz(1) << width - 1
    return [c - half for c in unpack(number + pack([half] * length, width), width)]


def multiply(p: Poly, q: Poly) -> list[int]:
    length, width = len(p) + len(q) - 1, height(p) + height(q) + 2
    allow(length, width)
    if sum(map(bool, q)) <= 3:
        return schoolbook(p, q)
    return _unpacked(_packed(p, width) * _packed(q, width), width, length)


def schoolbook(p: Sequence[Any], q: Sequence[Any]) -> list[Any]:
    """A product for rational coefficients, or for a `q` that is mostly zeros."""
    result = [0] * (len(p) + len(q) - 1)
    for j, c in enumerate(q):
        if c:
            result[j : j + len(p)] = [r + c * x for r, x in zip(result[j:], p, strict=False)]
    return result


def power(p: Poly, n: int) -> list[int]:
    length, width = (len(p) - 1) * n + 1, height(p) * n + 2
    allow(length, width, 2)
    return _unpacked(_packed(p, width) ** n, width, length)


def expanded(poles: Poles) -> list[int]:
    result = [1]
    for factor, n in poles.items():
        result = multiply(result, power(factor, n) if n > 1 else factor)
    return result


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
        a, b, u, v = b, rest, v, add(u, schoolbook(v, whole), -1)
    return [c / mpq(b[0]) for c in v]


def gcd(p: Poly, q: Poly) -> list[int]:
    """The primitive gcd, from the integer gcd of the two values at a large power of two.

    With the point over twice their coefficients, a candidate that divides both is the greatest.
    """
    width = max(height(p), height(q)) + 8
    while True:
        common = gmpy2.gcd(_packed(p, width), _packed(q, width))
        candidate = primitive(_unpacked(common, width, common.bit_length() // width + 2))
        if not divide(p, candidate)[1] and not divide(q, candidate)[1]:
            return candidate
        width += width // 2


def repeated_part(p: Poly) -> list[int]:
    """`p` with each root's multiplicity lowered by one."""
    return gcd(p, [i * c for i, c in enumerate(p)][1:])

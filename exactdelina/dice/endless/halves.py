"""A law that is endless both ways, as one series upward and one downward."""

from collections.abc import Sequence

from exactdelina.base import timing
from exactdelina.bignum import mpq
from exactdelina.dice import polynomials as poly
from exactdelina.dice import prices
from exactdelina.dice.law import Factors, Poly


def partial_fractions(
    numerator: Poly, rising: Factors, falling: Factors
) -> tuple[Sequence[mpq], Sequence[mpq]]:
    """A and B with N(y)/(R(y)·F(1/y)) = A(y)/R(y) + B(1/y)/(y·F(1/y)).

    Let M(y) = yᵈ·F(1/y) be the mirror of F. Its roots lie inside the unit circle and R's outside,
    so they share none. Then yᵈ·N = A·M + C·R has one solution with C shorter than M, namely
    C = yᵈ·N/R modulo M, and B is C reversed.
    """
    _pay(numerator, rising, falling)
    size, mirror = poly.degree(falling), poly.expanded(falling)[::-1]
    top = [0] * size + list(numerator)
    rest = poly.divide(top, mirror)[1]
    # To divide by a factor f modulo M, take away the multiple of M that makes f divide exactly.
    # That needs only the inverse of M modulo f, which is short.
    for factor, power in rising.items():
        inverse = poly.inverse(mirror, factor)
        for _ in range(power):
            product = poly.multiply_rational(inverse, poly.divide(rest, factor)[1])
            multiple = poly.multiply_rational(poly.divide(product, factor)[1], mirror)
            rest = poly.divide(poly.add(rest, multiple, -1), factor)[0]
    taken = poly.multiply_rational(rest, poly.expanded(rising))
    return poly.divide(poly.add(top, taken, -1), mirror)[0], [*rest, *[0] * size][:size][::-1]


def _pay(numerator: Poly, rising: Factors, falling: Factors) -> None:
    size = poly.degree(falling) + poly.degree(rising) + len(numerator)
    # The denominators are about as long as the resultant's share for one root.
    bits = poly.height(numerator) + sum(
        (m + n) * (len(f) * poly.height(g) + len(g) * poly.height(f)) / poly.stride(f, g)
        for f, m in rising.items()
        for g, n in falling.items()
    )
    poly.allow(size, bits)
    passes = 1 + sum(
        n * min(sum(map(bool, f)) * n, (len(f) - 1) / poly.stride(f))
        for factors in (rising, falling)
        for f, n in factors.items()
    )
    prices.charge(size * passes * (0.5 + 3 * timing.multiply(bits)), prices.advice_if_exploding())

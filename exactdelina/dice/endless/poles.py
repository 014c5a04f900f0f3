"""The denominator for keeping some of a pool of endless dice, or for dividing one.

Far out, a die's chances are a sum of terms polynomial(n)·λⁿ. When the j highest dice all move
up by one, the chance is multiplied by a product of one λ from each, and the total gains one for
each of them that is kept. So those products are the poles.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from math import gcd

from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq
from exactdelina.dice import polynomials as poly
from exactdelina.dice import prices
from exactdelina.dice.law import Factors, Poly

# For each multiplicity, a polynomial with simple roots: those that may be repeated that often.
_Roots = dict[int, Poly]
_BITS_IN_A_SECOND = 400_000


def of_pool(groups: Sequence[tuple[Factors, int]], kept: Callable[[int], int]) -> Factors:
    """`kept(j)` is how many of the j highest dice are kept."""
    by_size: list[_Roots] = [{1: [1, -1]}]
    for poles, count in groups:
        roots, rows = _by_multiplicity(poly.expanded(poles)), by_size
        by_size = [dict(row) for row in rows] + [{} for _ in range(count)]
        for taken in range(1, count + 1):
            rows = [_products(row, roots) for row in rows]
            for j, row in enumerate(rows, taken):
                for multiplicity, p in row.items():
                    _include(by_size[j], multiplicity, p)
    result: Counter[tuple[int, ...]] = Counter()
    for j, row in enumerate(by_size):
        seen: Poly = [1]
        for multiplicity in sorted(row, reverse=True) if kept(j) else ():
            new = poly.quotient(row[multiplicity], poly.gcd(row[multiplicity], seen))
            seen = poly.multiply(seen, new)
            if len(new) > 1:
                result[tuple(poly.stretched(new, kept(j)))] += multiplicity
    return result


def _by_multiplicity(p: Poly) -> _Roots:
    """Yun's method: each round peels one from every root's multiplicity."""
    _allow(len(p), poly.height(p))
    repeated = poly.repeated_part(p)
    simple, roots, multiplicity = poly.quotient(p, repeated), {}, 1
    while len(simple) > 1:
        again = poly.gcd(simple, repeated)
        if len(again) < len(simple):
            roots[multiplicity] = poly.primitive(poly.quotient(simple, again))
        simple, repeated, multiplicity = again, poly.quotient(repeated, again), multiplicity + 1
    return dict(roots)


def _products(left: _Roots, right: _Roots) -> _Roots:
    result: _Roots = {}
    for m, p in left.items():
        for n, q in right.items():
            _include(result, m + n - 1, _root_products(p, q))
    return result


def _include(roots: _Roots, multiplicity: int, p: Poly) -> None:
    known = roots.get(multiplicity, [1])
    _allow(len(known) + len(p), poly.height(known) + poly.height(p))
    roots[multiplicity] = poly.multiply(known, poly.quotient(p, poly.gcd(known, p)))


def _root_products(p: Poly, q: Poly) -> Poly:
    """The polynomial whose roots are each product of a root of p and one of q, once."""
    stride = poly.stride(p, q)
    p, q = p[::stride], q[::stride]
    count = (len(p) - 1) * (len(q) - 1)
    _allow(count, len(p) * poly.height(q) + len(q) * poly.height(p))
    # The power sums of the products are the products of the power sums; Newton's identities
    # lead there and back.
    pairs = zip(_power_sums(p, count), _power_sums(q, count), strict=True)
    whole = _from_power_sums([x * y for x, y in pairs])
    return poly.stretched(poly.primitive(poly.quotient(whole, poly.repeated_part(whole))), stride)


def of_every(factor: Poly, m: int) -> Poly:
    """A polynomial g such that g(x^m) is a multiple of the factor: its poles are their m-th powers.

    For a polynomial h in x^t, with c = gcd(t, m), it is enough to raise the poles of h to m/c.
    """
    stride = poly.stride(factor)
    common, short = gcd(stride, m), factor[::stride]
    power, count = m // common, len(short) - 1
    poly.allow(count * power, poly.height(short) * power * count, count)
    whole = _from_power_sums(_power_sums(short, count * power)[::power])
    return poly.stretched(poly.primitive(whole), stride // common)


def _from_power_sums(given: Sequence[mpq]) -> list[int]:
    sums, result = [(i, s) for i, s in enumerate(given) if s], [mpq(1)]
    for n in range(1, len(given)):
        result.append(-sum((s * result[n - i] for i, s in sums if i <= n), mpq(0)) / n)
    return cleared(result)[0]


def _power_sums(p: Poly, count: int) -> list[mpq]:
    """Of the reciprocals of the roots, from the first power on; entry 0 is unused."""
    terms = [(i, mpq(c, p[0])) for i, c in enumerate(p) if i and c]
    sums = [mpq(0)]
    for n in range(1, count + 1):
        sums.append(-sum(c * (sums[n - i] if i < n else n) for i, c in terms if i <= n))
    return sums


def _allow(length: int, bits: int) -> None:
    """The work is mostly gcds and divisions, which grow about as the square of the size."""
    poly.allow(length, bits)
    price = (length * bits / _BITS_IN_A_SECOND) ** 2 * 1e6
    prices.foresee(price, prices.advice_if_exploding())

"""Sparse polynomials with rational coefficients, in numbered coordinates.

A monomial is one integer, with a field of bits for each exponent, so that monomials multiply by
adding. No coefficient is 0, and one that is kept is never changed. A `Form` is affine: a
constant, and then a factor for each coordinate.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq

Polynomial = dict[int, mpq]
Form = tuple[Any, ...]
_Key = TypeVar("_Key")
_BITS = 32
_FIELD = (1 << _BITS) - 1


def monomial(place: int, exponent: int = 1) -> int:
    return exponent << _BITS * place


def exponent_of(key: int, place: int) -> int:
    return key >> _BITS * place & _FIELD


def exponents(key: int) -> Iterator[int]:
    """Give a monomial's exponents, up to the last that is not 0."""
    while key:
        yield key & _FIELD
        key >>= _BITS


def degree(polynomial: Polynomial) -> int:
    return max((sum(exponents(key)) for key in polynomial), default=0)


def degree_in(polynomial: Polynomial, place: int) -> int:
    return max((exponent_of(key, place) for key in polynomial), default=0)


def add_to(total: dict[_Key, Any], terms: Mapping[_Key, Any], factor: Any = 1) -> None:
    """Add a multiple of one sparse vector to another, which keeps no entry that becomes 0."""
    is_plain = factor == 1
    for key, x in terms.items():
        if value := total.get(key, 0) + (x if is_plain else factor * x):
            total[key] = value
        else:
            total.pop(key, None)


def product(first: Polynomial, second: Polynomial, offset: int = 0) -> Polynomial:
    """Multiply two polynomials. The coordinates of the second are `offset` places further on."""
    if second == {0: 1}:
        return first
    found: Polynomial = {}
    for key, x in second.items():
        key <<= _BITS * offset
        add_to(found, {key + other: y for other, y in first.items()}, x)
    return found


def antiderivative(polynomial: Polynomial, place: int) -> Polynomial:
    unit = monomial(place)
    return {key + unit: x / (exponent_of(key, place) + 1) for key, x in polynomial.items()}


def substituted(polynomial: Polynomial, place: int, form: Form) -> Polynomial:
    """Put a form, which may hold that coordinate itself, in the place of a coordinate."""
    terms = {monomial(i - 1) if i else 0: mpq(x) for i, x in enumerate(form) if x}
    constant, others = terms.get(0, mpq(0)), [x for x in terms.items() if x[0]]
    if len(others) > 1:
        return _by_horner(polynomial, place, terms)
    rows, shift = defaultdict[int, Polynomial](dict), _BITS * place
    for key, x in polynomial.items():
        power = key >> shift & _FIELD
        rows[key - (power << shift)][power] = x
    found: Polynomial = {}
    for rest, row in rows.items():
        if not others:
            add_to(found, {rest: value_at(row, constant)})
            continue
        unit, factor = others[0]
        made = {rest + power * unit: x for power, x in _shifted(row, constant, factor).items()}
        add_to(found, made) if found else found.update(made)
    return found


def _shifted(polynomial: Polynomial, start: mpq, factor: mpq) -> Polynomial:
    """Give p(start + factor·t), for a polynomial p in one coordinate.

    With q(t) = p(start·t), that is q(1 + t·factor/start), and a shift by 1 only takes running sums.
    """
    if not start or not (top := max(polynomial)):
        return polynomial if factor == 1 else {k: x * factor**k for k, x in polynomial.items()}
    numerators, common = cleared([polynomial.get(k, 0) * start**k for k in range(top, -1, -1)])
    found, scale, ratio = {}, mpq(1, common), factor / start
    for power in range(top + 1):
        numerators = list(accumulate(numerators))
        if last := numerators.pop():
            found[power] = last * scale
        scale *= ratio
    return found


def _by_horner(polynomial: Polynomial, place: int, terms: Polynomial) -> Polynomial:
    """Substitute in integers, over one common denominator, since that takes no gcd at each step."""
    (numerators, common), (factors, unit) = cleared(polynomial.values()), cleared(terms.values())
    layers = defaultdict[int, dict[int, int]](dict)
    for key, x in zip(polynomial, numerators, strict=True):
        power = exponent_of(key, place)
        layers[power][key - monomial(place, power)] = x
    top = max(layers, default=0)
    total, scale = layers[top], 1
    for power in reversed(range(top)):
        scale *= unit
        found = {key: x * scale for key, x in layers[power].items()}
        for step, factor in zip(terms, factors, strict=True):
            known = found.get
            found.update(
                {key + step: known(key + step, 0) + x * factor for key, x in total.items()}
            )
        total = found
    return {key: mpq(x, common * scale) for key, x in total.items() if x}


def rearranged(polynomial: Polynomial, places: Sequence[int]) -> Polynomial:
    """Give it in the coordinates that are at these places. It must have no others."""
    if all(new == old for new, old in enumerate(places)):
        return polynomial
    return {
        sum(monomial(new, exponent_of(key, old)) for new, old in enumerate(places)): x
        for key, x in polynomial.items()
    }


def value_at(polynomial: Polynomial, point: mpq) -> mpq:
    """Evaluate a polynomial in one coordinate."""
    (numerators, common), (top, bottom) = cleared(polynomial.values()), point.as_integer_ratio()
    terms = sorted(zip(polynomial, numerators, strict=True), reverse=True)
    total, scale, last = 0, 1, terms[0][0]
    for power, x in terms:  # by Horner's rule, in integers
        scale *= bottom ** (last - power)
        total, last = total * top ** (last - power) + x * scale, power
    return mpq(total, common * scale) * point**last


def bound_on(polynomial: Polynomial, box: Sequence[tuple[mpq, mpq]]) -> mpq:
    """Bound |polynomial| on a box, by the largest of its Bernstein coefficients.

    The Bernstein polynomials of a box are positive and add up to 1, so each value is a weighted
    mean of those coefficients.
    """
    for place, (low, high) in enumerate(box):
        form = low, *(0,) * place, high - low
        polynomial = substituted(polynomial, place, form)
    for place in range(len(box)):
        top, found = degree_in(polynomial, place), dict[int, mpq]()
        for key, x in polynomial.items():
            # On [0, 1], t^k has the coefficients binomial(i, k)/binomial(top, k), for i ≥ k.
            power, share = exponent_of(key, place), x
            for i in range(top, power - 1, -1):
                at = key + monomial(place, i - power)
                found[at] = found.get(at, 0) + share
                share = share * (i - power) / max(i, 1)
        polynomial = found
    return max(map(abs, polynomial.values()), default=mpq(0))

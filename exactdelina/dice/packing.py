"""A polynomial as one integer: its value at 2^width. GMP then multiplies polynomials for us.

The width must exceed the bits of every coefficient, in the operands and in the result, so that
none carries into the next. Where they may be negative, it needs one bit more.
"""

from __future__ import annotations

from exactdelina.bignum import mpz, pack, unpack
from exactdelina.dice.law import Poly


def packed(p: Poly, width: int) -> int:
    if min(p) >= 0:
        return pack(list(p), width)  # type: ignore[no-any-return]
    plus, minus = [c if c > 0 else 0 for c in p], [-c if c < 0 else 0 for c in p]
    return packed(plus, width) - packed(minus, width)


def weights(number: int, width: int) -> list[int]:
    """The coefficients up to the last that is not 0, where none is negative."""
    return unpack(number, width)  # type: ignore[no-any-return]


def coefficients(number: int, width: int, length: int) -> list[int]:
    """That many coefficients, of any sign. Half the base is added to each, so none borrows."""
    half = mpz(1) << width - 1
    return [c - half for c in weights(number + packed([half] * length, width), width)]


class Sparse:
    """A polynomial that is mostly zeros: a dict, with the operators of one packed at width 1."""

    def __init__(self, terms: dict[int, int]) -> None:
        self.terms = {power: weight for power, weight in terms.items() if weight}

    def __add__(self, other: Sparse) -> Sparse:
        return Sparse(self.terms | {i: self.terms.get(i, 0) + w for i, w in other.terms.items()})

    def __sub__(self, other: Sparse) -> Sparse:
        return self + other * -1

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __floordiv__(self, divisor: int) -> Sparse:
        return Sparse({power: weight // divisor for power, weight in self.terms.items()})

    def __lshift__(self, places: int) -> Sparse:
        return Sparse({power + places: weight for power, weight in self.terms.items()})

    def __mul__(self, other: Sparse | int) -> Sparse:
        terms: dict[int, int] = {}
        for j, w in (other.terms if isinstance(other, Sparse) else {0: other}).items():
            for i, v in self.terms.items():
                terms[i + j] = terms.get(i + j, 0) + v * w
        return Sparse(terms)

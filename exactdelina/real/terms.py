"""Arithmetic as a graph of terms. Each carries the facts about it that need no digits."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from exactdelina.base.errors import InputError, ZeroDivisorError
from exactdelina.base.rationals import coprime_fraction, from_mpq, size
from exactdelina.bignum import is_square, isqrt, mpq, mpz, remove
from exactdelina.real.sources import Scientific, Source

ZERO, ONE = Fraction(0), Fraction(1)
# Longer fractions are worked out only when they are asked for, as digits come far faster.
EAGER_BITS = 2**16
_FACT_BITS = 256
_Bound = Fraction | None  # None is no bound


class Term:
    """A number, proved to lie strictly between `floor` and `ceiling`.

    `kind` is "exact", "source", or an operation: + - * / neg abs sqrt pow. `detail` is the
    fraction, the `Source`, or the exponent. A source may have a `complement`, for 1 − itself.
    """

    __slots__ = ("ceiling", "complement", "detail", "exact", "floor", "kind", "operands")

    def __init__(
        self,
        kind: str,
        operands: tuple[Term, ...] = (),
        detail: Any = None,
        floor: _Bound = None,
        ceiling: _Bound = None,
        complement: Source | None = None,
    ) -> None:
        self.kind, self.operands, self.detail = kind, operands, detail
        self.floor, self.ceiling, self.complement = floor, ceiling, complement
        self.exact: Fraction | None = detail if kind == "exact" else None

    def ends(self) -> tuple[_Bound, _Bound]:
        return (self.floor, self.ceiling) if self.exact is None else (self.exact, self.exact)

    def sign(self) -> int:
        """1 or −1 where the facts settle it, else 0."""
        if self.exact is not None:
            return (self.exact.numerator > 0) - (self.exact.numerator < 0)
        if self.floor is not None and self.floor.numerator >= 0:
            return 1
        return -1 if self.ceiling is not None and self.ceiling.numerator <= 0 else 0


def exact(value: Fraction) -> Term:
    return Term("exact", (), value)


def scientific(mantissa: int, base: int, exponent: int) -> Term:
    if not mantissa:
        return exact(ZERO)
    mantissa, zeros = remove(mpz(mantissa), base)  # so that equal numbers are equal sources
    source = Scientific(mantissa, base, exponent + zeros)
    if abs(source.exponent) * (base - 1).bit_length() <= EAGER_BITS:
        return Term("exact", (), source.rational())
    return Term("source", (), source, *((ZERO, None) if mantissa > 0 else (None, ZERO)))


def from_one(x: Term) -> Term:
    """1 − x, for an x with a complement."""
    floor, ceiling = (None if end is None else 1 - end for end in (x.ceiling, x.floor))
    return Term("source", (), x.complement, floor, ceiling, x.detail)


def operation(kind: str, operands: tuple[Term, ...], exponent: int | None = None) -> Term:
    values = [x.exact for x in operands if x.exact is not None]
    a, b = operands[0], operands[-1]
    if kind == "/" and b.exact == 0:
        raise zero_divisor()
    if kind == "sqrt" and a.sign() < 0:
        raise negative_root()
    if len(values) == len(operands):
        if result_bits(kind, values, exponent) <= EAGER_BITS:
            if (value := on_fractions(kind, values, exponent)) is not None:
                return exact(value)
        elif exponent and (tens := _tens(values[0])):
            return scientific(-1 if exponent & 1 and values[0] < 0 else 1, 10, tens * exponent)
    if kind == "-" and a.exact == 1 and b.complement:
        return from_one(b)
    if kind == "abs" and a.sign():
        return a if a.sign() > 0 else operation("neg", operands)
    if (kind in "+-" and b.exact == 0) or (kind in "*/" and b.exact == 1) or exponent == 1:
        return a
    if (kind == "+" and a.exact == 0) or (kind == "*" and a.exact == 1):
        return b
    floor, ceiling = _facts(kind, a, b, exponent)
    return Term(kind, operands, exponent, _short(floor), _short(ceiling))


def result_bits(kind: str, values: list[Fraction], exponent: int | None) -> int:
    if exponent is None:
        return sum(map(size, values))
    return 1 if values[0] in (-1, 0, 1) else size(values[0]) * exponent


def on_fractions(kind: str, values: list[Fraction], exponent: int | None) -> Fraction | None:
    """The result, or None for an irrational root. An exponent is not negative."""
    a, b = mpq(values[0]), mpq(values[-1])
    match kind:
        case "+":
            return from_mpq(a + b)
        case "-":
            return from_mpq(a - b)
        case "*":
            return from_mpq(a * b)
        case "/":
            if not b:
                raise zero_divisor()
            return from_mpq(a / b)
        case "neg":
            return from_mpq(-a)
        case "abs":
            return from_mpq(abs(a))
        case "pow":
            assert exponent is not None
            if a in (-1, 0, 1) and exponent:  # GMP's exponents are machine words
                exponent = 2 - exponent % 2
            return from_mpq(a**exponent)
    if a < 0:
        raise negative_root()
    if is_square(a.numerator) and is_square(a.denominator):
        return coprime_fraction(isqrt(a.numerator), isqrt(a.denominator))
    return None


def zero_divisor() -> ZeroDivisorError:
    return ZeroDivisorError("this divides by exactly 0")


def negative_root() -> InputError:
    return InputError("a negative number has no square root; take abs() first, if that is meant")


def _tens(value: Fraction) -> int:
    """The k with value = ±10^k, or 0."""
    (top, up), (bottom, down) = remove(abs(value.numerator), 10), remove(value.denominator, 10)
    return int(up - down) if top == bottom == 1 else 0


def _facts(kind: str, a: Term, b: Term, exponent: int | None) -> tuple[_Bound, _Bound]:
    """Strict bounds on the result.

    Each rule is strictly monotone, so one operand with strict bounds makes the result's strict.
    """
    (a_low, a_high), (b_low, b_high) = (map(_short, x.ends()) for x in (a, b))
    if a_low == a_high and b_low == b_high:  # both are exact, or nothing is known
        return ZERO if kind == "sqrt" and a.sign() > 0 else None, None
    if kind == "+":
        return _sum(a_low, b_low), _sum(a_high, b_high)
    if kind == "-":
        return _sum(a_low, _negated(b_high)), _sum(a_high, _negated(b_low))
    if kind == "neg":
        return _negated(a_high), _negated(a_low)
    if not a.sign() or not b.sign():
        return None, None
    if kind in ("sqrt", "pow"):
        if a.sign() < 0 or exponent == 0:
            return None, None
        # Powers and roots keep a positive number on its side of 1.
        above, below = a_low is not None and a_low >= 1, a_high is not None and a_high <= 1
        return ONE if above else ZERO, ONE if below else None
    # A product or a quotient: bound its size, then give it its sign.
    if a.sign() < 0:
        a_low, a_high = _negated(a_high), _negated(a_low)
    if b.sign() < 0:
        b_low, b_high = _negated(b_high), _negated(b_low)
    if kind == "/":
        b_low, b_high = b_high and 1 / b_high, 1 / b_low if b_low else None
    low, high = (a_low or ZERO) * (b_low or ZERO), a_high and b_high and a_high * b_high
    low = _short(low) or ZERO
    return (low, high) if a.sign() == b.sign() else (_negated(high), -low)


def _sum(a: _Bound, b: _Bound) -> _Bound:
    return None if a is None or b is None else a + b


def _negated(a: _Bound) -> _Bound:
    return None if a is None else -a


def _short(bound: _Bound) -> _Bound:
    """Facts are dropped as they grow long, or a deep chain would take quadratic time."""
    return bound if bound is not None and size(bound) <= _FACT_BITS else None

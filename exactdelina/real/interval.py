"""The one adapter over mpmath's interval arithmetic.

It uses only the pure kernels that take the precision as an argument, and only those that are
sound: + − × ÷, integer powers and square roots. mpmath's addition can miss when an operand has
more bits than the result, so an endpoint here never has more bits than its interval's
precision, and an operation works at the larger precision of its operands.
"""

from __future__ import annotations

import numbers
from decimal import Decimal
from fractions import Fraction
from typing import Any

from mpmath import mp
from mpmath.libmp import MPZ, from_man_exp, mpf_cmp
from mpmath.libmp.libmpi import mpi_add, mpi_div, mpi_mul, mpi_neg, mpi_pow_int, mpi_sqrt, mpi_sub

from exactdelina.base.arguments import MAX_EXPONENT, binary_parts, integer, shown
from exactdelina.base.errors import InputTypeError, LimitError, UndecidedError
from exactdelina.base.rationals import coprime_fraction, decimal_parts, from_decimal
from exactdelina.bignum import mpz
from exactdelina.real.decimals import decimal_text, tens_in

_Raw = tuple[int, int, int, int]  # mpmath's sign, odd mantissa, exponent, mantissa length
Dyadic = tuple[int, int]  # m·2^e
MAX_FRACTION_BITS = 2**26


class Interval:
    """A closed interval proved to hold a number. Get one from `Real.enclose`.

    `lower` and `upper` are its exact ends, and `x in interval` is decided exactly. Arithmetic
    with other intervals and with integers rounds outward.
    """

    __slots__ = ("_bits", "_ends")

    def __init__(self, ends: tuple[_Raw, _Raw], bits: int) -> None:
        self._ends = ends
        self._bits = bits

    @property
    def lower(self) -> Fraction:
        """The lower end, exactly."""
        return _to_fraction(self._ends[0])

    @property
    def upper(self) -> Fraction:
        """The upper end, exactly."""
        return _to_fraction(self._ends[1])

    def overlaps(self, other: Interval) -> bool:
        """Whether the two intervals share a point."""
        return order(self, other) == 0

    def __contains__(self, value: object) -> bool:
        if isinstance(value, Interval):
            (low, high), (inner_low, inner_high) = self._ends, value._ends
            return bool(mpf_cmp(low, inner_low) <= 0 and mpf_cmp(inner_high, high) <= 0)
        binary = binary_parts(value)
        if isinstance(binary, tuple):
            return between(binary, binary, binary[0].bit_length()) in self
        value = value if binary is None else binary
        if isinstance(value, float | Decimal):
            number = Decimal(value)
            if not number.is_finite():
                return False
            if abs(number.adjusted()) > MAX_EXPONENT:
                return self._holds_extreme(number)
            value = from_decimal(number)
        if not isinstance(value, numbers.Rational):
            raise InputTypeError(f"an Interval can hold a rational number, not {shown(value)}")
        return side(self, int(value.numerator), int(value.denominator)) == 0

    def _holds_extreme(self, number: Decimal) -> bool:
        inner = decimal(*decimal_parts(number), 2 * self._bits + 128)
        if inner not in self and self.overlaps(inner):
            raise UndecidedError(f"{shown(number)} is too near an end of the interval", self)
        return inner in self

    def _apply(self, kernel: Any, other: Interval | int) -> Interval:
        if not isinstance(other, Interval):
            if not isinstance(other, numbers.Integral):
                raise InputTypeError(f"an Interval combines with integers, not {shown(other)}")
            other = scaled(other, other, 0, self._bits)
        if kernel is mpi_div and side(other, 0, 1) == 0:
            raise ZeroDivisionError("the divisor's interval holds 0")
        bits = max(self._bits, other._bits)
        return Interval(kernel(self._ends, other._ends, bits), bits)

    def __add__(self, other: Interval | int) -> Interval:
        return self._apply(mpi_add, other)

    def __sub__(self, other: Interval | int) -> Interval:
        return self._apply(mpi_sub, other)

    def __mul__(self, other: Interval | int) -> Interval:
        return self._apply(mpi_mul, other)

    def __truediv__(self, other: Interval | int) -> Interval:
        return self._apply(mpi_div, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: int) -> Interval:
        return -(self - other)

    def __rtruediv__(self, other: int) -> Interval:
        return (exact(0, self._bits) + other) / self

    def __neg__(self) -> Interval:
        return Interval(mpi_neg(self._ends), self._bits)

    def __pow__(self, exponent: int) -> Interval:
        if (exponent := integer("the exponent", exponent)) < 0:
            return 1 / self**-exponent
        return Interval(mpi_pow_int(self._ends, exponent, self._bits), self._bits)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Interval) and self._ends == other._ends

    def __hash__(self) -> int:
        return hash(self._ends)

    def __repr__(self) -> str:
        return "Interval({}, {})".format(*outward_text(self, min(self._bits * 3 // 10 + 2, 40)))


def scaled(low: int, high: int, exponent: int, bits: int) -> Interval:
    """[low, high]·2^exponent, rounded outward to `bits`."""
    return Interval(
        (from_man_exp(MPZ(low), exponent, bits, "f"), from_man_exp(MPZ(high), exponent, bits, "c")),
        bits,
    )


def between(low: Dyadic, high: Dyadic, bits: int) -> Interval:
    return Interval(
        (
            from_man_exp(MPZ(low[0]), int(low[1]), bits, "f"),
            from_man_exp(MPZ(high[0]), int(high[1]), bits, "c"),
        ),
        bits,
    )


def exact(number: int, bits: int) -> Interval:
    return scaled(number, number, 0, bits)


def ratio(top: int, bottom: int, bits: int) -> Interval:
    """top/bottom for bottom > 0, with one division."""
    shift = max(0, bits + 2 + bottom.bit_length() - top.bit_length())
    whole, rest = divmod(mpz(top) << shift, bottom)
    return scaled(whole, whole + bool(rest), -shift, bits)


def decimal(mantissa: int, exponent: int, bits: int) -> Interval:
    """mantissa·10^exponent, for an exponent of any size."""
    return exact(10, bits + 8 + exponent.bit_length()) ** exponent * mantissa


def precision(x: Interval) -> int:
    return x._bits


def at_precision(x: Interval, bits: int) -> Interval:
    return between(*ends(x), bits)


def ends(x: Interval) -> tuple[Dyadic, Dyadic]:
    low, high = x._ends
    return (-low[1] if low[0] else low[1], low[2]), (-high[1] if high[0] else high[1], high[2])


def hull(low: Interval, high: Interval) -> Interval:
    """From the lower end of `low` to the upper end of `high`."""
    return Interval((low._ends[0], high._ends[1]), max(low._bits, high._bits))


def up_to(x: Interval) -> Interval:
    """Everything from 0 to a number in x, which is not negative."""
    return between((0, 0), ends(x)[1], x._bits)


def shifted(x: Interval, places: int) -> Interval:
    """x·2^places, exactly."""
    (low, low_exponent), (high, high_exponent) = ends(x)
    return between((low, low_exponent + places), (high, high_exponent + places), x._bits)


def sqrt(x: Interval) -> Interval:
    return Interval(mpi_sqrt(x._ends, x._bits), x._bits)


def absolute(x: Interval) -> Interval:
    low, high = x._ends
    if not low[0]:
        return x
    if high[0]:
        return -x
    return up_to(x if mpf_cmp((0, *low[1:]), high) <= 0 else -x)


def is_point(x: Interval) -> bool:
    return x._ends[0] == x._ends[1]


def is_zero(x: Interval) -> bool:
    return not x._ends[0][1] and not x._ends[1][1]


def magnitude(x: Interval) -> int:
    """The least e with |x| < 2^e, or 0 if x is 0."""
    return max((end[2] + end[3] for end in x._ends if end[1]), default=0)


def fixed(x: Interval, bits: int) -> tuple[int, int]:
    """Integers with low ≤ x·2^bits ≤ high."""
    (low, low_exponent), (high, high_exponent) = ends(x)
    return floor_shift(low, low_exponent + bits), -floor_shift(-high, high_exponent + bits)


def floor_shift(number: int, places: int) -> int:
    """⌊number·2^places⌋, where `places` may be too negative for a machine word."""
    return number << places if places >= 0 else number >> min(-places, number.bit_length() + 1)


def is_narrow(x: Interval, bits: int) -> bool:
    """Whether x is clear of 0, with relative width at most 2^-bits."""
    near, far = mpi_neg(x._ends) if x._ends[1][0] else x._ends
    (negative, low, low_exponent, low_size), (_, high, high_exponent, high_size) = near, far
    if negative or not low or high_exponent + high_size > low_exponent + low_size + 1:
        return False
    gap = high_exponent - low_exponent
    if gap > 0:
        high <<= gap
    else:
        low <<= -gap
    return (high - low) << bits <= low


def order(x: Interval, y: Interval) -> int:
    """−1 or 1 if all of x is below or above all of y, and 0 if they overlap."""
    if mpf_cmp(x._ends[1], y._ends[0]) < 0:
        return -1
    return 1 if mpf_cmp(x._ends[0], y._ends[1]) > 0 else 0


def side(x: Interval, top: int, bottom: int) -> int:
    """−1 or 1 if all of x is below or above top/bottom, and 0 if x holds it."""
    if _compare(x._ends[0], top, bottom) > 0:
        return 1
    return -1 if _compare(x._ends[1], top, bottom) < 0 else 0


def to_mpf(mantissa: int, exponent: int) -> object:
    return mp.make_mpf(from_man_exp(MPZ(mantissa), exponent))


def outward_text(x: Interval, digits: int) -> tuple[str, str]:
    """Decimal bounds on x, with that many digits."""
    low, high = ends(x)
    return _bound_text(low, digits, 0), _bound_text(high, digits, 1)


def _bound_text(end: Dyadic, digits: int, upper: int) -> str:
    mantissa, exponent = end
    if not mantissa:
        return "0"
    bits = mantissa.bit_length() + 8 * digits + 64
    point = scaled(mantissa, mantissa, exponent, bits)
    places = digits - tens_in(exponent + mantissa.bit_length() - 1)  # a digit or two too many
    power = decimal(1, abs(places), bits)
    whole = fixed(point * power if places >= 0 else point / power, 0)[upper]
    while abs(whole) >= mpz(10) ** digits:
        whole, places = -(-whole // 10) if upper else whole // 10, places - 1
    return decimal_text((whole, places))


def _compare(end: _Raw, top: int, bottom: int) -> int:
    negative, mantissa, exponent, size = end
    sign, other_sign = -1 if negative else int(bool(mantissa)), (top > 0) - (top < 0)
    if sign != other_sign or not sign:
        return sign - other_sign
    # Sizes first: the exponent may be far too large to shift by.
    gap = exponent + size + bottom.bit_length() - top.bit_length()
    if abs(gap) > 2:
        return sign if gap > 0 else -sign
    left, right = mantissa * bottom << max(exponent, 0), abs(top) << max(-exponent, 0)
    return sign * ((left > right) - (left < right))


def _to_fraction(end: _Raw) -> Fraction:
    negative, mantissa, exponent, _ = end
    if abs(exponent) > MAX_FRACTION_BITS:
        raise LimitError(
            f"this end needs over {MAX_FRACTION_BITS:,} bits as a Fraction; "
            "use Real.digits with rounding 'down' or 'up' instead"
        )
    top = -mantissa if negative else mantissa
    return coprime_fraction(top << max(exponent, 0), 1 << max(-exponent, 0))

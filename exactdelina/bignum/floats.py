"""Binary floats of any precision, on Python's integers, which round as MPFR's do.

Each of + − × ÷ takes its operands exactly, whether they are floats, integers or fractions, and
rounds once, as the context says. Exponents have no limit.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Any

__all__ = ["fsum", "is_finite", "mpfr", "rounding", "sqrt"]

# (m, d, e) stands for m/d·2^e, with d > 0. For an infinity or a NaN, m is that `float`.
_Exact = tuple[Any, int, int]
context: ContextVar[tuple[int, int]] = ContextVar("rounding", default=(53, 0))


@contextmanager
def rounding(precision: int, side: int = 0) -> Iterator[None]:
    """Round down in the block for a `side` of −1, up for 1, and to nearest for 0."""
    token = context.set((int(precision), side))
    try:
        yield
    finally:
        context.reset(token)


def _exact(value: object) -> _Exact | None:
    if type(value) is mpfr:
        return value.mantissa, 1, value.exponent
    if isinstance(value, float) and not math.isfinite(value):
        return value, 1, 0
    return (*value.as_integer_ratio(), 0) if isinstance(value, int | Fraction | float) else None


def rounded(mantissa: Any, divisor: int, exponent: int) -> mpfr:
    """Give mantissa/divisor·2^exponent, rounded as the context says."""
    made, (precision, side) = object.__new__(mpfr), context.get()
    if type(mantissa) is not float:
        if divisor != 1:
            # The quotient has two bits to spare. A last bit for any remainder then puts it on the
            # same side of each number, and of each tie, as the truth.
            shift = max(0, precision + 2 + divisor.bit_length() - mantissa.bit_length())
            whole, rest = divmod(mantissa << shift, divisor)
            mantissa, exponent = whole << 1 | bool(rest), exponent - shift - 1
        if (extra := mantissa.bit_length() - precision) > 0:
            if side:
                mantissa = -(-mantissa >> extra) if side > 0 else mantissa >> extra
            else:
                mantissa = mantissa + (1 << extra - 1) - 1 + (mantissa >> extra & 1) >> extra
            exponent += extra
    made.mantissa, made.exponent = mantissa, exponent if mantissa else 0
    return made


def _sum(a: _Exact, b: _Exact) -> _Exact:
    """Give a + b, or a number that has its sign and rounds as it does."""
    if not a[0] or not b[0]:
        return a if a[0] else b
    (x, d, high), (y, c, low) = (a, b) if a[2] >= b[2] else (b, a)
    x, y, d = x * c, y * d, c * d
    # Times d, any number or tie near x/d·2^high is a multiple of 2^(high − reach + 1). So if
    # y·2^low is less than half of that, only its sign matters.
    reach = context.get()[0] + d.bit_length() + 3
    if high - low > reach + y.bit_length():
        y, low = (1 if y > 0 else -1), high - reach
    return (x << high - low) + y, d, low


def _difference(a: _Exact, b: _Exact) -> _Exact:
    return _sum(a, (-b[0], b[1], b[2]))


def _product(a: _Exact, b: _Exact) -> _Exact:
    return a[0] * b[0], a[1] * b[1], a[2] + b[2]


def _quotient(a: _Exact, b: _Exact) -> _Exact:
    if not b[0]:
        return _sign(a[0]) * math.inf, 1, 0
    return a[0] * b[1] * (1 if b[0] > 0 else -1), a[1] * abs(b[0]), a[2] - b[2]


def _sign(mantissa: Any) -> Any:
    """Beside an infinity or a NaN, a finite number acts as its sign does."""
    return mantissa if type(mantissa) is float else (mantissa > 0) - (mantissa < 0)


def _arithmetic(
    finite: Callable[[_Exact, _Exact], _Exact], special: Callable[[Any, Any], Any]
) -> tuple[Any, Any]:
    """Give an operator's method, and its reflected one."""

    def apply(x: object, y: object) -> Any:
        a, b = _exact(x), _exact(y)
        if a is None or b is None:
            return NotImplemented
        if type(a[0]) is float or type(b[0]) is float:
            return mpfr(special(_sign(a[0]), _sign(b[0])))
        return rounded(*finite(a, b))

    return apply, lambda x, y: apply(y, x)


def _comparison(holds: Callable[[Any, Any], bool]) -> Any:
    def apply(x: mpfr, y: object) -> Any:
        a, b = (x.mantissa, 1, x.exponent), _exact(y)
        if b is None:
            return NotImplemented
        if type(a[0]) is float or type(b[0]) is float:
            return holds(_sign(a[0]), _sign(b[0]))
        return holds(_difference(a, b)[0], 0)

    return apply


class mpfr:  # noqa: N801
    """This is mantissa·2^exponent. Of strings it reads only those that name an infinity."""

    __slots__ = ("exponent", "mantissa")
    mantissa: Any
    exponent: int

    def __new__(cls, value: object) -> mpfr:
        if (exact := _exact(float(value) if value in ("inf", "-inf") else value)) is None:
            raise TypeError(f"{value!r} is not a number")
        return rounded(*exact)

    __add__, __radd__ = _arithmetic(_sum, operator.add)
    __sub__, __rsub__ = _arithmetic(_difference, operator.sub)
    __mul__, __rmul__ = _arithmetic(_product, operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(_quotient, lambda x, y: x / y if y else x * math.inf)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__ = _comparison(operator.eq)

    def __pow__(self, power: int) -> mpfr:
        """Round each product of sizes one way, so that a directed result is a bound."""
        is_negative, (precision, side) = self.mantissa < 0 and power % 2, context.get()
        with rounding(precision, -side if is_negative else side):
            base, result = abs(self) if power >= 0 else mpfr(1) / _size(self), mpfr(1)
            for bit in bin(abs(power))[2:]:
                result = result * result * base if bit == "1" else result * result
        return -result if is_negative else result

    def __neg__(self) -> mpfr:
        return rounded(-self.mantissa, 1, self.exponent)

    def __abs__(self) -> mpfr:
        return rounded(abs(self.mantissa), 1, self.exponent)

    def __bool__(self) -> bool:
        return bool(self.mantissa)

    def __int__(self) -> int:
        """Round to the nearest integer."""
        return round(Fraction(*self.as_integer_ratio()))

    def as_integer_ratio(self) -> tuple[int, int]:
        top = int(self.mantissa)  # which refuses an infinity
        twos = min((top & -top).bit_length() - 1, -self.exponent) if top else 0
        return (top >> twos if twos >= 0 else top << -twos), 1 << -self.exponent - twos

    def __repr__(self) -> str:
        return f"mpfr({self.mantissa:#x}·2^{self.exponent})" if is_finite(self) else "mpfr(inf)"


def _size(x: mpfr) -> mpfr:
    """Give |x|, with no rounding."""
    made = object.__new__(mpfr)
    made.mantissa, made.exponent = abs(x.mantissa), x.exponent
    return made


def is_finite(x: object) -> bool:
    return type(x) is not mpfr or type(x.mantissa) is not float


def fsum(terms: Iterable[Any]) -> mpfr:
    """Add with 64 bits to spare, and then round."""
    precision, side = context.get()
    with rounding(precision + 64, side):
        total = sum(terms, mpfr(0))
    return mpfr(total)


def sqrt(x: mpfr) -> mpfr:
    """Give the root of a finite number that is not negative."""
    shift = 2 * context.get()[0] + 4 + x.exponent % 2
    root = math.isqrt(square := x.mantissa << shift)
    return rounded(root << 1 | (root * root != square), 1, (x.exponent - shift) // 2 - 1)

"""What the methods are given: a and r as powers of rationals, which may be too large to form."""

from __future__ import annotations

from collections.abc import Callable
from math import expm1, gcd, log, log1p
from typing import NamedTuple

from exactdelina.bignum import mpz
from exactdelina.real import interval
from exactdelina.real.interval import Interval


class Power(NamedTuple):
    """(top/bottom)^exponent, with 0 < top < bottom in lowest terms and exponent ≥ 1."""

    top: int
    bottom: int
    exponent: int

    def size(self) -> int:
        """A bound on the bits in the exact denominator."""
        return self.exponent * self.bottom.bit_length()

    def gap(self) -> int:
        """A g with 1 − self ≥ 2^−g."""
        return self.bottom.bit_length() - (self.bottom - self.top).bit_length() + 1

    def decay(self) -> float:
        """About −ln(self), for estimates."""
        top, bottom, exponent = self
        if 2 * top < bottom:
            return exponent * (log(bottom) - log(top))
        return max(exponent * log1p((bottom - top) / top), 1e-200)

    def exact(self) -> tuple[int, int]:
        return mpz(self.top) ** self.exponent, mpz(self.bottom) ** self.exponent

    def enclose(self, bits: int) -> Interval:
        top, bottom, exponent = self
        if self.size() <= 2 * bits + 2000:
            return interval.ratio(*self.exact(), bits)
        return interval.ratio(top, bottom, bits + exponent.bit_length()) ** exponent

    def fixed(self, bits: int) -> int:
        """self·2^bits, short by less than 2."""
        top, bottom, exponent = self
        if self.size() <= 2 * bits + 2000:
            top, bottom = self.exact()
            return (top << bits) // bottom
        # A product is short by the shortfalls of its factors plus 1, so power k by under 2k.
        guard = exponent.bit_length() + 1
        work = bits + guard
        base: int = (mpz(top) << work) // bottom
        power = base
        for digit in bin(exponent)[3:]:
            power = power * power >> work
            if digit == "1":
                power = power * base >> work
        return power >> guard

    def multiplier(self, bits: int) -> Callable[[int], int]:
        """x ↦ x·self for 0 ≤ x ≤ 2^bits, short by less than 3."""
        if 4 * self.size() < bits:
            top, bottom = self.exact()
            return lambda x: x * top // bottom
        factor = self.fixed(bits)
        return lambda x: x * factor >> bits


class Product(NamedTuple):
    """(a; r)∞, with float estimates of x = −ln a, t = −ln r and ln u, where u = a/(1 − r)."""

    a: Power
    r: Power
    x: float
    t: float
    log_u: float

    def first_power(self) -> int | None:
        """The m with a = r^m, if that is plain to see."""
        a, r = self.a, self.r
        if a.top == r.top and a.bottom == r.bottom and a.exponent % r.exponent == 0:
            return a.exponent // r.exponent
        return None


def product_of(a: Power, r: Power) -> Product:
    x, t = a.decay(), r.decay()
    return Product(a, r, x, t, -x - log(-expm1(-t)))


def of_powers(top: int, bottom: int, first: int, step: int) -> Product:
    """∏ (1 − q^(first + step·k)) for q = top/bottom."""
    common = gcd(top, bottom)
    top, bottom = top // common, bottom // common
    return product_of(Power(top, bottom, first), Power(top, bottom, step))

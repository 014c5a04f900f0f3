"""A number of a game's, as far as it is proved: a fraction, digits, or only bounds."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from exactdelina.base.rationals import from_mpq
from exactdelina.bignum import mpq
from exactdelina.real import display
from exactdelina.real.deciding import digits_to_bits
from exactdelina.real.number import Real, at_hand, best_enclosure

_SPARE_BITS = 16
_MOST_PLACES = 12


class Number(NamedTuple):
    """`tie_breaker` is the number itself, where any question about it can be decided."""

    low: mpq
    high: mpq
    tie_breaker: Real | None = None

    @property
    def exact(self) -> Fraction | None:
        return from_mpq(self.low) if self.low == self.high else None

    def ends(self) -> tuple[Real, Real]:
        return Real(from_mpq(self.low)), Real(from_mpq(self.high))

    def is_narrow(self, digits: int) -> bool:
        return bool((self.high - self.low) * 10**digits <= max(self.low, -self.high, 0))

    def digits(self, count: int) -> str | None:
        low, high = (end.digits(count) for end in self.ends())
        if low == high:
            return low
        return self.tie_breaker.digits(count) if self.tie_breaker is not None else None

    def bounds(self, count: int) -> tuple[str, str]:
        low, high = self.ends()
        return low.digits(count, "down"), high.digits(count, "up")

    def proved(self, count: int) -> str:
        """Its digits, with one more if it may lie on a tie; or else its bounds."""
        text = self.digits(count) or (self.is_narrow(count) and self.digits(count + 1))
        return text or " to ".join(self.bounds(count))

    def percent(self) -> str:
        if (exact := self.exact) is not None:
            return display.percent(exact)
        low, high = map(display.percent, self.ends())
        if low == high:
            return low
        if self.tie_breaker is not None:
            return display.percent(self.tie_breaker)
        for places in range(3, _MOST_PLACES) if self.is_narrow(_MOST_PLACES) else ():
            if len(texts := {format(end, f".{places}%") for end in self.ends()}) == 1:
                return texts.pop()
        return " to ".join(f"{x}%" for x in Number(100 * self.low, 100 * self.high).bounds(4))


def infinite(value: float) -> str:
    return "infinite" if value > 0 else "infinite and negative"


def exactly(value: Fraction | int) -> Number:
    return Number(both := mpq(value), both)


def number(x: Real, digits: int, is_decidable: bool, wants_fraction: bool = False) -> Number:
    if (exact := x.exact if wants_fraction and is_decidable else at_hand(x)) is not None:
        return exactly(exact)
    found = best_enclosure(x, digits_to_bits(digits) + _SPARE_BITS)[0]
    return Number(mpq(found.lower), mpq(found.upper), x if is_decidable else None)


def total(numbers: Iterable[Number]) -> Number:
    listed = list(numbers)
    if len(listed) == 1:
        return listed[0]
    return Number(sum((x.low for x in listed), mpq(0)), sum((x.high for x in listed), mpq(0)))


def chance_left(numbers: Iterable[Number]) -> Number:
    low, high, _ = total(numbers)
    return Number(max(1 - high, mpq(0)), min(1 - low, mpq(1)))

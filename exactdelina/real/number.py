"""`Real`: a non-negative number that can enclose itself as tightly as asked."""

from __future__ import annotations

import math
import numbers
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

from gmpy2 import mpz, sign

from exactdelina.base.arguments import MAX_EXPONENT, integer, rational, shown
from exactdelina.base.errors import InputError, UndecidedError
from exactdelina.base.progress import Progress
from exactdelina.base.rationals import (
    decimal_parts,
    from_decimal,
    short_text,
)
from exactdelina.real import interval
from exactdelina.real.formatting import MAX_DIGITS, formatted
from exactdelina.real.interval import Interval
from exactdelina.real.rounding import (
    ROUNDINGS,
    Rounded,
    Rounding,
    Value,
    decimal_text,
    to_digits,
    to_places,
)

# A function (subject, bits, progress) and its subject. It must return an interval that holds the
# number; `Real` checks the width. A module-level function keeps the pair picklable.
Source = tuple[Callable[[Any, int, Progress], Interval], Any]
_Answer = TypeVar("_Answer")

MAX_BITS = 4 * MAX_DIGITS
# How far past the precision asked for a rounding or a comparison may look.
EXTRA_BITS = 2**21
# Two equal numbers from different sources never separate, so give up on them sooner.
EXTRA_BITS_BETWEEN_REALS = 2**13
ONE = Fraction(1)


class Real:
    """A number known to any precision. Every digit, double and comparison from it is proved.

    Get one from `Loop` or `qpochhammer`. It is immutable, picklable and safe across threads. It
    works with `float`, `format`, `mpmath.mpmathify` and the comparison operators.
    """

    __slots__ = ("_ceiling", "_complement", "_exact", "_source")

    def __init__(
        self,
        value: Fraction | Source,
        ceiling: Fraction | None = None,
        complement: Source | None = None,
    ) -> None:
        """A number from a source is proved positive, and strictly below any `ceiling`."""
        if isinstance(value, tuple):
            self._source, self._exact = value, None
        else:
            value = value if isinstance(value, Fraction) else rational("a Real", value)
            if value.numerator < 0:
                raise InputError(f"a Real must be 0 or more, not {shown(value)}")
            self._source, self._exact = (_enclose_rational, value), value
        self._ceiling = ceiling
        self._complement = complement

    @property
    def exact(self) -> Fraction | None:
        """The value, if it is known to be rational."""
        return self._exact

    def enclose(self, bits: int, *, progress: Progress = None) -> Interval:
        """An interval that holds the number, with relative width at most 2**-bits."""
        return self._enclose(integer("bits", bits, 1, MAX_BITS), progress)

    def digits(
        self, digits: int, rounding: Rounding = "nearest", *, progress: Progress = None
    ) -> str:
        """That many significant digits, correctly rounded: "nearest", "down" or "up".

        `progress`, if given, is called with the share of the work done.
        """
        return certified_digits(self, digits, (rounding,), progress)[0]

    def to_float(self, rounding: Rounding = "nearest") -> float:
        """The correctly rounded double: "nearest" (as `float` gives), "down" or "up"."""
        _check_rounding(rounding)
        if self._exact == 0:
            return 0.0
        if self._compare_rational(1, 1 << 1022) < 0:
            whole, places = self._to_places(2, 1074, rounding)
        else:
            whole, places = self._to_digits(2, 53, (rounding,))[0]
        return math.ldexp(int(whole), -places)

    def _enclose(self, bits: int, progress: Progress = None) -> Interval:
        function, subject = self._source
        extra = 0
        while True:
            enclosure = function(subject, bits + extra, progress)
            if interval.is_narrow(enclosure, bits) or self._exact == 0:
                return enclosure
            extra = 2 * extra + 32
            if extra > bits + EXTRA_BITS:
                raise UndecidedError(f"could not narrow the number to {bits:,} bits", enclosure)

    def _settle(
        self,
        bits: int,
        attempt: Callable[[Interval], _Answer | None],
        budget: int = EXTRA_BITS,
        progress: Progress = None,
    ) -> _Answer:
        """Raise the precision until `attempt` has an answer."""
        for extra in _growing(bits + budget):
            enclosure = self._enclose(bits + extra, progress)
            if (answer := attempt(enclosure)) is not None:
                return answer
        raise UndecidedError(
            f"undecided at {bits + extra:,} bits: the number may lie exactly on the boundary",
            enclosure,
        )

    def _to_digits(
        self, base: int, digits: int, modes: tuple[Rounding, ...], progress: Progress = None
    ) -> list[Rounded]:
        def attempt(value: Value) -> Any:
            results = [to_digits(value, base, digits, mode, self._ceiling) for mode in modes]
            return None if None in results else results

        if self._exact is not None:
            return attempt(self._exact) if self._exact else [(0, digits - 1)] * len(modes)
        bits = digits + 16 if base == 2 else digits_to_bits(digits)
        return self._settle(bits, attempt, progress=progress)  # type: ignore[no-any-return]

    def _to_places(self, base: int, places: int, mode: Rounding) -> Rounded:
        def attempt(value: Value) -> Any:
            return to_places(value, base, places, mode, self._ceiling)

        if self._exact is not None:
            return attempt(self._exact)  # type: ignore[no-any-return]
        bits = interval.magnitude(self._enclose(8)) + math.ceil(places * math.log2(base))
        return self._settle(integer("bits", max(bits, 0) + 16, 1, MAX_BITS), attempt)  # type: ignore[no-any-return]

    def _compare_rational(self, top: int, bottom: int) -> int:
        if self._exact is not None:
            gap = self._exact.numerator * mpz(bottom) - mpz(top) * self._exact.denominator
            return int(sign(gap))
        if top <= 0:
            return 1
        ceiling = self._ceiling
        if ceiling is not None and top * ceiling.denominator >= ceiling.numerator * bottom:
            return -1
        budget = EXTRA_BITS + 2 * bottom.bit_length()
        return self._settle(64, lambda x: interval.side(x, top, bottom) or None, budget)

    def _compare_real(self, other: Real, budget: int = EXTRA_BITS_BETWEEN_REALS) -> int:
        if other._exact is not None:
            return self._compare_rational(*other._exact.as_integer_ratio())
        if self._exact is not None:
            return -other._compare_real(self)
        if self._source == other._source:
            return 0
        mine, theirs = self, other
        if self._complement and other._complement and self._compare_rational(1, 2) > 0:
            mine, theirs = Real(other._complement), Real(self._complement)
        return mine._settle(
            64, lambda x: interval.order(x, theirs._enclose(interval.precision(x))) or None, budget
        )

    def _compare(self, other: object, signs: tuple[int, ...]) -> bool:
        if isinstance(other, Real):
            return self._compare_real(other) in signs
        other = interval.from_mpf(other)
        if isinstance(other, float | Decimal):
            number = Decimal(other)
            if number.is_nan():
                return False
            if number.is_infinite() or number < 0:
                return (1 if number < 0 else -1) in signs
            if number and abs(number.adjusted()) > MAX_EXPONENT:
                parts = decimal_parts(number)
                budget = EXTRA_BITS + parts[0].bit_length()
                return self._compare_real(Real((_enclose_decimal, parts)), budget) in signs
            other = from_decimal(number) if number else 0
        if not isinstance(other, numbers.Rational):
            return NotImplemented  # type: ignore[no-any-return]
        return self._compare_rational(int(other.numerator), int(other.denominator)) in signs

    def __lt__(self, other: object) -> bool:
        return self._compare(other, (-1,))

    def __le__(self, other: object) -> bool:
        return self._compare(other, (-1, 0))

    def __eq__(self, other: object) -> bool:
        return self._compare(other, (0,))

    def __ge__(self, other: object) -> bool:
        return self._compare(other, (0, 1))

    def __gt__(self, other: object) -> bool:
        return self._compare(other, (1,))

    def __hash__(self) -> int:
        return hash(self._source if self._exact is None else self._exact)

    def __bool__(self) -> bool:
        return self._exact != 0

    def __float__(self) -> float:
        return self.to_float()

    def _mpmath_(self, bits: int, rounding: str) -> object:
        mode: Rounding = "nearest" if rounding == "n" else "down" if rounding in "fd" else "up"
        whole, places = self._to_digits(2, bits, (mode,))[0]
        return interval.to_mpf(whole, -places)

    def __format__(self, spec: str) -> str:
        if re.fullmatch(r"(.?[<>^])?([1-9][0-9]{0,7})?", spec):
            return format(str(self), spec if set(spec) & set("<>^") else f">{spec}")
        return formatted(
            spec,
            lambda digits: self._to_digits(10, digits, ("nearest",))[0],
            lambda places: self._to_places(10, places, "nearest"),
        )

    def __str__(self) -> str:
        if self._exact is not None:
            return short_text(self._exact, 60)
        gap = gap_below_one(self)
        return self.digits(20) if gap is None else f"1 - {gap.digits(12)}"

    def __repr__(self) -> str:
        return f"Real({'~' * (self._exact is None)}{self})"

    def _repr_html_(self) -> str:
        text = str(self).replace("1 - ", "1 − ")
        if self._exact is not None:
            return f"<code>{text}</code> <small>exactly</small>"
        return f"<code>≈ {text}</code> <small>correctly rounded</small>"


def certified_digits(
    x: Real, digits: int, modes: tuple[Rounding, ...], progress: Progress = None
) -> list[str]:
    """The same digits in several roundings, from one enclosure."""
    digits = integer("digits", digits, 1, MAX_DIGITS)
    for mode in modes:
        _check_rounding(mode)
    if not x:
        return ["0"] * len(modes)
    results = x._to_digits(10, digits, modes, progress)
    texts = {rounded: decimal_text(rounded) for rounded in set(results)}
    return [texts[rounded] for rounded in results]


def digits_to_bits(digits: int) -> int:
    """The precision to try first. The longer a retry would take, the rarer it is made."""
    return digits * 3322 // 1000 + 10 + digits.bit_length()


def gap_below_one(x: Real) -> Real | None:
    """1 − x, if x is so near 1 that its digits would be a row of nines."""
    if x._complement is None or x._compare_rational(9999, 10000) < 0:
        return None
    return Real(x._complement, ONE, x._source)


def _check_rounding(mode: object) -> None:
    if mode not in ROUNDINGS:
        raise InputError(f"rounding must be 'nearest', 'down' or 'up', not {shown(mode)}")


def _growing(limit: int) -> Iterator[int]:
    extra = 0
    while extra <= limit:
        yield extra
        extra = 2 * extra + 64


def _enclose_rational(value: Fraction, bits: int, _: Progress) -> Interval:
    return interval.ratio(value.numerator, value.denominator, bits + 3)


def _enclose_decimal(parts: tuple[int, int], bits: int, _: Progress) -> Interval:
    return interval.decimal(*parts, bits)

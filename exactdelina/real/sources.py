"""Where a `Real` that is not plainly a fraction gets its enclosures."""

from collections.abc import Callable
from fractions import Fraction
from typing import Generic, NamedTuple, Protocol, TypeVar

from exactdelina.base.progress import Progress
from exactdelina.base.rationals import fraction
from exactdelina.bignum import mpz
from exactdelina.real import interval
from exactdelina.real.interval import MAX_FRACTION_BITS, Interval

_Subject = TypeVar("_Subject")


class Source(Protocol):
    """Sources that are equal must stand for the same number. They are hashable."""

    def enclose(self, bits: int, progress: Progress) -> Interval:
        """An interval that holds the number, with a relative width of about 2^−bits.

        The caller checks the width. A source that cannot get so narrow raises `UndecidedError`
        with the best interval that it has, if any.
        """

    def rational(self) -> Fraction | None:
        """The number, if it is known to be rational. This may be slow."""


class Computed(NamedTuple, Generic[_Subject]):
    """`function(subject, bits, progress)`. A module-level function keeps it picklable."""

    function: Callable[[_Subject, int, Progress], Interval]
    subject: _Subject

    def enclose(self, bits: int, progress: Progress) -> Interval:
        return self.function(self.subject, bits, progress)

    def rational(self) -> None:
        return None


class Scientific(NamedTuple):
    """mantissa·base^exponent, where the base is 2 or 10 and the exponent has any size."""

    mantissa: int
    base: int
    exponent: int

    def enclose(self, bits: int, progress: Progress) -> Interval:
        mantissa, base, exponent = self
        bits = max(bits + 4, mantissa.bit_length())
        if base == 2:
            return interval.scaled(mantissa, mantissa, exponent, bits)
        return interval.decimal(mantissa, exponent, bits)

    def rational(self) -> Fraction | None:
        mantissa, base, exponent = self
        if abs(exponent) * (base - 1).bit_length() > MAX_FRACTION_BITS:
            return None
        power = mpz(base) ** abs(exponent)
        return fraction(mantissa, power) if exponent < 0 else fraction(mantissa * power, 1)

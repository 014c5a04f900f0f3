"""The quantiles of a continuous result, which are roots of polynomials, as proved numbers."""

from collections.abc import Callable
from fractions import Fraction
from math import inf
from typing import Any, NoReturn

from exactdelina.base.errors import InputTypeError, UndecidedError
from exactdelina.base.progress import Progress
from exactdelina.base.rationals import from_mpq
from exactdelina.bignum import mpq
from exactdelina.game.checkers.results import as_read
from exactdelina.game.queries import listing, measures
from exactdelina.game.queries.measures import Bounds, Measure
from exactdelina.game.queries.partitions import Partition
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, of_source

_FRACTION_BITS = 96  # to which a quantile is found before a fraction is tried
# Off the middle, so that no cut falls on a simple quantile, which an open chain could not decide.
_CUT = mpq(33, 67)


class _Quantile:
    """The chance of `_low` or less is below the share, and that of `_high` or less is not."""

    def __init__(
        self, partition: Partition, share: Fraction, real: Callable[[Measure], Real]
    ) -> None:
        self._partition, self._share, self._real = partition, share, real
        self.spans = [span for x in measures.cumulatives(partition).values() for span in x.spans]
        self._low, self._high = min(x for x, _ in self.spans), max(x for _, x in self.spans)
        width = self._high - self._low
        self._low, self._high = self._low - width * _CUT, self._high + width * _CUT**2
        while self.up_to(self._low) >= share:
            self._low, width = self._low - width, 2 * width
        while self.up_to(self._high) < share:
            self._high, width = self._high + width, 2 * width

    def __deepcopy__(self, memo: object) -> "_Quantile":
        return self

    def __reduce__(self) -> NoReturn:
        raise InputTypeError(measures.NEEDS_ITS_GAME)

    def up_to(self, point: Any) -> Real:
        return self._real(Measure(self._partition, "up_to", mpq(point)))

    def narrowed(self, width: Callable[[], Any]) -> tuple[mpq, mpq]:
        def work() -> tuple[mpq, mpq]:
            while (gap := self._high - self._low) > width():
                unit = mpq(2) ** (gap.numerator.bit_length() - gap.denominator.bit_length() - 24)
                cut = (self._low + gap * _CUT) // unit * unit
                self._low, self._high = (
                    (self._low, cut) if self.up_to(cut) >= self._share else (cut, self._high)
                )
            return self._low, self._high

        return self._partition.builder.ask(work)

    def enclose(self, bits: int, progress: Progress) -> Interval:
        floor = (self.spans[0][1] - self.spans[0][0]) / mpq(4) ** (bits + _FRACTION_BITS)
        ends = self.narrowed(lambda: max(self._low, -self._high, floor) / mpq(2) ** (bits + 2))
        if ends[0] <= 0 <= ends[1]:
            found = Bounds(*ends, mpq(0)).enclosure(bits + 4)
            raise UndecidedError("the quantile is 0, or too near to 0 to tell", found)
        return Bounds(*ends, mpq(0)).enclosure(bits + 4)

    def rational(self) -> Fraction | None:
        """Try the nearest simple fraction. It is the lowest root if there is density just below."""
        if not self._partition.builder.ask(lambda: measures.closed(self._partition)):
            return None
        unit = min(high - low for low, high in self.spans) / mpq(2) ** _FRACTION_BITS
        low, high = self.narrowed(lambda: min(unit, mpq(2) ** -_FRACTION_BITS))
        guess = from_mpq(high).limit_denominator(2 ** (_FRACTION_BITS // 2 - 1))
        if not (low < guess <= high and any(a < guess <= b for a, b in self.spans)):
            return None
        is_root = self._partition.builder.ask(lambda: self.up_to(guess) == self._share)
        return guess if is_root else None


def continuous(partition: Partition, share: Fraction, real: Callable[[Measure], Real]) -> Any:
    """Give the lowest x for which the chance of x or less is at least the share.

    That is a result which has a chance of its own, or else a `Real`.
    """
    is_closed = measures.closed(partition)
    listing.list_down_to(partition, Fraction(1, 1000))
    Measure(partition, "up_to", mpq(0)).check()
    atoms = {mpq(as_read(x)): key for key, x in partition.answers.items()}
    if share in (0, 1):
        if not is_closed:
            raise UndecidedError(f"the quantile is not proved: {partition.refresh().why_open()}")
        ends = (end for x in measures.cumulatives(partition).values() for end in (x.low, x.high))
        end = (max if share else min)([*atoms, *ends])
        return partition.answers[atoms[end]] if end in atoms else Real(from_mpq(end))
    root = _Quantile(partition, share, real)
    gap = min((b - a for a, b in zip(sorted(atoms), sorted(atoms)[1:], strict=False)), default=inf)
    low, high = root.narrowed(lambda: gap)
    for atom, key in atoms.items():
        is_reached = low < atom <= high and (up_to := root.up_to(atom)) >= share
        below = up_to - real(Measure(partition, "group", key)) if is_reached else 1
        if below < share or (below == share and any(a < atom <= b for a, b in root.spans)):
            return partition.answers[key]
    return of_source(root, None) if (exact := root.rational()) is None else Real(exact)

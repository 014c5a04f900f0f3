"""`Loop`: exact chances for each roll, and certified ones for the whole."""

from __future__ import annotations

from bisect import bisect_left
from fractions import Fraction
from math import log2

from exactdelina.base import budget
from exactdelina.base.arguments import RationalLike, integer, probability, shown
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.rationals import coprime_fraction
from exactdelina.bignum import mpz
from exactdelina.real.deciding import digits_to_bits
from exactdelina.real.number import Real, of_source
from exactdelina.real.sources import Computed
from exactdelina.real.terms import ONE, ZERO
from exactdelina.series import choose, factors, mean
from exactdelina.series.product import Product, of_powers

MAX_SIDES = 10**9
MAX_GUIDES = 10**15
MAX_COPIES = 10**4
MAX_FRACTION_BITS = 2**25


class Loop:
    """Roll dice, and roll again with more of them while the highest shows `threshold` or more.

    Roll k throws `guides + 1 + copies·(k − 1)` dice. `threshold` runs from 1 (never stops) to
    `sides + 1` (stops at once). `sides` goes up to 10⁹, `guides` to 10¹⁵ and `copies` to 10⁴.
    """

    __slots__ = ("_copies", "_guides", "_sides", "_threshold")

    def __init__(self, threshold: int, guides: int, *, sides: int = 20, copies: int = 1) -> None:
        self._sides = integer("sides", sides, 1, MAX_SIDES)
        self._threshold = integer("threshold", threshold, 1, self._sides + 1)
        self._guides = integer("guides", guides, 0, MAX_GUIDES)
        self._copies = integer("copies", copies, 0, MAX_COPIES)

    @property
    def threshold(self) -> int:
        """The least face that keeps the loop going."""
        return self._threshold

    @property
    def guides(self) -> int:
        """The extra dice in the first roll."""
        return self._guides

    @property
    def sides(self) -> int:
        """The faces on each die."""
        return self._sides

    @property
    def copies(self) -> int:
        """The dice that each success adds."""
        return self._copies

    def dice(self, k: int) -> int:
        """How many dice roll k throws, for k = 1, 2, …"""
        return self._guides + 1 + self._copies * (integer("k", k, 1) - 1)

    def stop_chance(self, k: int) -> Fraction:
        """The chance that roll k fails, given that it is made."""
        dice, miss = self.dice(k), miss_chance(self)
        if miss.denominator == 1:
            return miss
        _check_size(f"stop_chance({shown(k)})", miss, dice)
        return coprime_fraction(mpz(miss.numerator) ** dice, mpz(miss.denominator) ** dice)

    def survival(self, n: int) -> Fraction:
        """The chance that the first n rolls all succeed."""
        n = integer("n", n, 0)
        return self._run(f"survival({shown(n)})", n, 0)

    def stops_at(self, n: int) -> Fraction:
        """The chance that roll n is the first to fail."""
        n = integer("n", n, 1)
        return self._run(f"stops_at({shown(n)})", n - 1, self.dice(n))

    def forever(self) -> Real:
        """The chance that no roll ever fails."""
        return forever_after(self, 0)

    def stops(self) -> Real:
        """The chance that some roll fails, to full relative accuracy however small it is."""
        return stops_after(self, 0)

    def mean_rolls_if_stops(self) -> Real:
        """The mean number of rolls, the failed one included, among loops that stop."""
        if self._threshold == 1:
            raise InputError("with threshold 1 the loop never stops, so there is no such mean")
        if product := self._product(0):
            # A later roll may fail, which puts the mean above 1. Later rolls are reached less
            # often, which puts it under the geometric one.
            r_top, r_bottom = product.r.exact()
            geometric = coprime_fraction(r_bottom, r_bottom - r_top)
            return of_source(Computed(mean.enclose, product), ONE, geometric)
        if fraction_bits(self, self.dice(1)) > MAX_FRACTION_BITS:
            return Real(1 / miss_chance(self)) ** self.dice(1)
        return Real(1 / self.stop_chance(1))

    @budget.one_request
    def rolls_until_safe(self, risk: RationalLike) -> int:
        """The fewest successes after which the chance of ever stopping is at most `risk`."""
        bound = probability("risk", risk)
        if self.stops() <= bound:
            return 0
        if not self._product(0):
            raise InputError("this loop is certain to stop, so no number of rolls makes it safe")
        if not bound:
            raise InputError("the chance of stopping never falls to 0; give a risk above 0")
        enough = 1
        while stops_after(self, enough) > bound:
            enough *= 2
        return bisect_left(
            range(enough), True, enough // 2, key=lambda n: stops_after(self, n) <= bound
        )

    def _product(self, successes: int) -> Product | None:
        """The chance of going on forever from here, or None where that is exactly 0 or 1."""
        if self._copies and 1 < self._threshold <= self._sides:
            dice = self._guides + 1 + self._copies * successes
            return of_powers(self._threshold - 1, self._sides, dice, self._copies)
        return None

    def _run(self, call: str, successes: int, failing_dice: int) -> Fraction:
        """The chance of that many successes, and then that `failing_dice` dice all miss."""
        miss, dice = miss_chance(self), dice_in_rolls(self, successes) + failing_dice
        if miss.denominator == 1:
            return Fraction(not successes if miss else not failing_dice)
        _check_size(call, miss, dice)
        top, bottom = mpz(miss.numerator), mpz(miss.denominator)
        if self._copies:
            counts = map(self.dice, range(1, successes + 1))
            above = factors.tree_product([bottom**count - top**count for count in counts])
        else:
            above = (bottom ** self.dice(1) - top ** self.dice(1)) ** successes if successes else 1
        # No factor shares a prime with `bottom`.
        return coprime_fraction(above * top**failing_dice, bottom**dice)

    def _key(self) -> tuple[int, int, int, int]:
        return self._threshold, self._guides, self._sides, self._copies

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Loop) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        return "Loop(threshold={}, guides={}, sides={}, copies={})".format(*self._key())


def miss_chance(loop: Loop) -> Fraction:
    """q: the chance that one die falls short of the threshold."""
    return Fraction(loop.threshold - 1, loop.sides)


def dice_in_rolls(loop: Loop, rolls: int) -> int:
    return rolls * (loop.guides + 1) + loop.copies * rolls * (rolls - 1) // 2


def fraction_bits(loop: Loop, dice: int) -> float:
    """The size of the denominator of a chance that involves that many dice."""
    return dice * log2(miss_chance(loop).denominator)


def forever_after(loop: Loop, successes: int) -> Real:
    if product := loop._product(successes):
        return choose.value(product)
    return Real(ONE if loop.threshold == 1 else ZERO)


def stops_after(loop: Loop, successes: int) -> Real:
    if product := loop._product(successes):
        return choose.complement(product)
    return Real(ZERO if loop.threshold == 1 else ONE)


def method_name(loop: Loop, digits: int, stops: bool) -> str:
    """The method that the cost model picks for that many digits."""
    product = loop._product(0)
    return choose.cheapest(product, digits_to_bits(digits), stops)[0].name if product else "exact"


def _check_size(call: str, miss: Fraction, dice: int) -> None:
    most = int(MAX_FRACTION_BITS / log2(miss.denominator))
    if dice > most:
        raise LimitError(
            f"{call} is too large to hold as a Fraction: it involves {shown(dice)} dice, and the "
            f"limit is {most:,} ({MAX_FRACTION_BITS:,} bits); lower the roll number or the guides"
        )

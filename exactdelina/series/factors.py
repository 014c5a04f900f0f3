"""The first factors of the product, (a; r)ₙ, which other methods multiply in or divide out."""

from math import prod

from exactdelina.base import timing
from exactdelina.base.progress import Progress, tracked
from exactdelina.bignum import mpz
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.series.product import Power


def guard(a: Power, count: int) -> int:
    """The bits lost to rounding."""
    return a.gap() + 2 * count.bit_length() + 5


def estimate(a: Power, r: Power, count: int, work: int) -> float:
    if not count:
        return 0
    if _are_short(a, r, count, work):
        size = count * (a.size() + count * r.size() / 2)
        return 15 + 0.4 * count + 4 * (size / work) * timing.scale(work, size)
    return 10 + count * (0.5 + timing.multiply(work) + 2 * timing.scale(work, r.size()))


def enclose(
    a: Power, r: Power, count: int, work: int, progress: Progress = None
) -> tuple[Interval, Interval]:
    """(a; r)_count as a numerator and a denominator, which are often short and exact."""
    if _are_short(a, r, count, work):
        return _from_integers(a, r, count, work, progress)
    return from_fixed_point(a, r, count, work, progress), interval.exact(1, work)


def divide_out(whole: Interval, r: Power, count: int, progress: Progress) -> Interval:
    """(r^(count+1); r)∞ from (r; r)∞."""
    if not count:
        return whole
    top, bottom = enclose(r, r, count, interval.precision(whole), progress)
    return whole * bottom / top


def _are_short(a: Power, r: Power, count: int, work: int) -> bool:
    return a.size() + count * r.size() < work // 2 + 200


def _from_integers(
    a: Power, r: Power, count: int, work: int, progress: Progress
) -> tuple[Interval, Interval]:
    (top, bottom), (r_top, r_bottom) = a.exact(), r.exact()
    run = 4 * work // (a.size() + count * r.size()) + 1
    above = interval.exact(1, work)
    for start in tracked(range(0, count, run), progress):
        factors = []
        for _ in range(min(run, count - start)):
            factors.append(bottom - top)
            top, bottom = top * r_top, bottom * r_bottom
        above *= tree_product(factors)
    powers = ((a.bottom, a.exponent * count), (r.bottom, r.exponent * count * (count - 1) // 2))
    if count * (a.size() + count * r.size()) < 32 * work:
        return above, interval.exact(prod(mpz(base) ** n for base, n in powers), work)
    first, second = (interval.exact(base, work) ** n for base, n in powers)
    return above, first * second


def from_fixed_point(
    a: Power, r: Power, count: int, work: int, progress: Progress = None
) -> Interval:
    one, times_r = mpz(1) << work, r.multiplier(work)
    x, mantissa, exponent = a.fixed(work), one, -work
    for _ in tracked(range(count), progress):
        mantissa *= one - x
        excess = mantissa.bit_length() - work - 1
        mantissa >>= excess
        exponent += excess - work
        x = times_r(x)
    # Each factor is over by less than 3·count units, out of at least 2^(work − gap).
    over = 6 * count * count << a.gap()
    # Each cut of the mantissa loses less than one part in 2^work.
    short = 4 * count
    return interval.scaled(mantissa - over, mantissa + short, exponent, work)


def tree_product(numbers: list[int]) -> int:
    """A product by halves, so that GMP multiplies numbers of like size."""
    if len(numbers) <= 16:
        return prod(numbers)
    middle = len(numbers) // 2
    return tree_product(numbers[:middle]) * tree_product(numbers[middle:])

"""The ranges in which a continuous result is shown."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from itertools import count, pairwise
from math import floor, log10
from typing import Any, NamedTuple

from exactdelina.base.rationals import from_mpq
from exactdelina.bignum import mpq
from exactdelina.game.queries import measures
from exactdelina.game.queries.measures import Measure
from exactdelina.game.queries.questions import Questions
from exactdelina.real.number import Real

_TAIL = mpq(1, 2000)  # of the continuous results, which at each end may share one range
_PROBES, _BITS = 1024, 64


class Range(NamedTuple):
    """`chance` is that of a continuous result in the range, and not of one that is listed."""

    low: Fraction
    high: Fraction
    chance: Real


def ranges(questions: Questions, most: int) -> list[Range]:
    """Cover the continuous results with about `most` round ranges, if each is a sum of draws."""
    (partition := questions.results).refresh()
    if not all(x and x.cumulative for x in partition.continuous.values() or [None]):
        return []
    rising = measures.cumulatives(partition).values()
    low, high = min(x.low for x in rising), max(x.high for x in rising)

    def up_to(point: mpq) -> mpq:
        return Measure(partition, "between", (low, point)).bounds(_BITS).low

    whole, first, last = up_to(high), low, high
    for _ in range(3):  # each round narrows in on the bulk of the chance
        points = [first + (last - first) * i / _PROBES for i in range(_PROBES + 1)]
        start, end = (bisect_left(points, x * whole, key=up_to) for x in (_TAIL, 1 - _TAIL))
        first, last = points[max(start - 1, 0)], points[min(max(end, 1), _PROBES)]
        if 8 * (end - start) > _PROBES:
            break
    near = (last - first) / 5
    first, last = (low if first - low < near else first), (high if high - last < near else last)
    spans = [span for x in rising for span in x.spans]
    return [
        Range(from_mpq(a), from_mpq(b), questions.share(Measure(partition, "between", (a, b))))
        for a, b in pairwise([low, *round_numbers(first, last, most)[1:-1], high])
        if any(start < b and a < end for start, end in spans)
    ]


def round_numbers(low: mpq, high: mpq, most: int) -> list[mpq]:
    """Cover an interval in about `most` even steps, of 1, 2 or 5 times a power of ten."""
    least = (high - low) / most
    start = floor(log10(int(least.numerator)) - log10(int(least.denominator))) - 1
    steps = (digit * mpq(10) ** power for power in count(start) for digit in (1, 2, 5))
    step = next(step for step in steps if step >= least)
    return [step * i for i in range(int(low // step), 1 - int(-high // step))]


def place_among(found: Sequence[Range], number: Any) -> int | None:
    """Give the place of the range that a number lies in, if there is one."""
    place = bisect_left(found, number, key=lambda x: x.high)
    return place if place < len(found) and found[place].low <= number else None

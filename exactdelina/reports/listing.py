"""Which outcomes to list, and in what ranges."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdelina.base.rationals import difference, short_text
from exactdelina.dice.law import Law, window

SCREEN_TAIL = Fraction(1, 1000)
FILE_TAIL = Fraction(1, 10**12)
MOST_BARS = 150  # outcomes, up to which a picture leaves none out


class Row(NamedTuple):
    label: str
    chance: Fraction
    at_least: Fraction

    @property
    def at_most(self) -> Fraction:
        return difference(Fraction(1), difference(self.at_least, self.chance))


def bulk(law: Law, most: int) -> Sequence[int]:
    """Give the outcomes to draw: all of a short roll, and the bulk of a long or endless one."""
    outcomes = law.between(*window(law, SCREEN_TAIL))
    if len(outcomes) > MOST_BARS:
        outcomes = law.between(law.quantile(SCREEN_TAIL / 10), law.quantile(1 - SCREEN_TAIL / 10))
    return thinned(outcomes, most)


def thinned(outcomes: Sequence[int], most: int) -> Sequence[int]:
    """Keep about that many, evenly, with both ends."""
    return [*outcomes[: -1 : len(outcomes) // most + 1], outcomes[-1]]


def rows(law: Law, most: int) -> list[Row]:
    """About `most` rows at most, which add up to exactly 1. Long lists are gathered in ranges."""
    low, high = window(law, SCREEN_TAIL)
    outcomes = law.between(low, high)
    if len(outcomes) > most:
        low = low if law.low is None else law.quantile(SCREEN_TAIL / 10)
        high = high if law.high is None else law.quantile(1 - SCREEN_TAIL / 10)
        outcomes = law.between(low, high)
    spans: list[tuple[int | None, int | None]] = [(x, x) for x in outcomes[: most + 1]]
    if len(spans) > most:
        width = round_width((high - low) // (most // 2) + 1)
        low, high = low - low % width, high + -(high + 1) % width
        low = low if law.low is None else max(low, law.low)
        high = high if law.high is None else min(high, law.high)
        starts = range(low - low % width, high + 1, width)
        spans = [(max(start, low), min(start + width - 1, high)) for start in starts]
    if law.low != low:
        spans.insert(0, (None, low - 1))
    if law.high != high:
        spans.append((high + 1, None))
    return [row for span in spans if (row := _row(law, *span)).chance]


def round_width(least: int) -> int:
    power: int = 10 ** (len(str(least)) - 1)
    return next(m * power for m in (1, 2, 5, 10) if m * power >= least)


def _row(law: Law, first: int | None, last: int | None) -> Row:
    at_least = Fraction(1) if first is None else law.at_least(first)
    chance = at_least if last is None else difference(at_least, law.at_least(last + 1))
    ends = [short_text(end, 16) for end in (first, last) if end is not None]
    if first is None or last is None:
        return Row(f"{'≤' if first is None else '≥'} {ends[0]}", chance, at_least)
    return Row(ends[0] if first == last else "..".join(ends), chance, at_least)

"""Which outcomes to list, and the rows that show them to people."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from exactdelina.base.layout import html_table
from exactdelina.base.rationals import difference, short_text
from exactdelina.dice.endless.arithmetic import Law
from exactdelina.dice.finite.table import Table
from exactdelina.real.display import decimal, percent

MAX_ENDLESS_ITEMS = 20_000
SCREEN_TAIL = Fraction(1, 1000)
FILE_TAIL = Fraction(1, 10**12)


class Row(NamedTuple):
    label: str
    chance: Fraction
    at_least: Fraction


def window(law: Law, tail: Fraction) -> tuple[int, int]:
    """The whole range, but that an endless side stops where at most `tail` remains."""
    low = law.quantile(tail) if law.low is None else law.low
    return low, law.quantile(1 - tail) if law.high is None else law.high


def mode(law: Law) -> int:
    if isinstance(law, Table):
        return law.outcomes[law.weights.index(max(law.weights))]
    # The mode is at least as likely as the median, so it cannot lie in a thinner tail.
    tail = law.probability(law.quantile(Fraction(1, 2))) / 2
    return max(law.between(*window(law, tail)), key=law.probability)


def extent(law: Law) -> str:
    if law.low is None:
        return "no end either way" if law.high is None else f"{short_text(law.high)} and down"
    if law.high is None:
        return f"{short_text(law.low)} and up"
    return f"{short_text(law.low)} to {short_text(law.high)}"


def rows(law: Law, most: int) -> list[Row]:
    """About `most` rows at most, which add up to exactly 1. Long lists are gathered in ranges."""
    low, high = window(law, SCREEN_TAIL)
    outcomes = law.between(low, high)
    if len(outcomes) > most:
        low = max(law.quantile(SCREEN_TAIL / 10), low)
        high = min(law.quantile(1 - SCREEN_TAIL / 10), high)
        outcomes = law.between(low, high)
    spans: list[tuple[int | None, int | None]] = [(x, x) for x in outcomes[: most + 1]]
    if len(spans) > most:
        width = _round_width((high - low) // (most // 2) + 1)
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


def _round_width(least: int) -> int:
    power: int = 10 ** (len(str(least)) - 1)
    return next(m * power for m in (1, 2, 5, 10) if m * power >= least)


def _row(law: Law, first: int | None, last: int | None) -> Row:
    at_least = Fraction(1) if first is None else law.at_least(first)
    chance = at_least if last is None else difference(at_least, law.at_least(last + 1))
    ends = [short_text(end, 16) for end in (first, last) if end is not None]
    if first is None or last is None:
        return Row(f"{'≤' if first is None else '≥'} {ends[0]}", chance, at_least)
    return Row(ends[0] if first == last else "..".join(ends), chance, at_least)


def html(law: Law, name: str) -> str:
    listed = rows(law, 40)
    cells = [
        [label, short_text(chance), percent(chance), percent(at_least), bar]
        for (label, chance, at_least), bar in zip(listed, bars(listed, 20), strict=True)
    ]
    caption = f"{name}: mean {short_text(law.mean())} ({decimal(law.mean())})"
    return html_table(
        [["Outcome", "Exactly", "Chance", "At least", ""], *cells], caption, left=(4,)
    )


def bars(listed: Sequence[Row], width: int) -> list[str]:
    chances = [float(row.chance) for row in listed]
    halves = (round(2 * width * chance / max(chances)) for chance in chances)
    return ["█" * (n // 2) + "▌" * (n % 2) for n in halves]

"""What a row of a table of dice should say, and what the table leaves out."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from exactdelina.audit.tables.dice import Row
from exactdelina.base.layout import first_of
from exactdelina.dice.distribution import Distribution
from exactdelina.real.display import percent

_SIGNS = {"at-least": "≥", "at-most": "≤", "more-than": ">", "less-than": "<"}
_MOST_COUNTED, _MOST_GAPS = 100_000, 6


def chance(roll: Distribution, row: Row) -> Fraction:
    kind, low, high = row.kind, row.low, row.high
    if low is not None and low == high:
        if kind == "exact":
            return roll.probability(low)
        if kind in ("more-than", "less-than"):
            return roll.at_least(low + 1) if kind == "more-than" else roll.at_most(low - 1)
    if kind != "at-most" and low is not None:
        return roll.at_least(low)
    if kind != "at-least" and high is not None:
        return roll.at_most(high)
    return Fraction(1)


def name(row: Row) -> str:
    sign = _SIGNS.get(row.kind, "") if row.low == row.high else "≤" if row.low is None else "≥"
    return f"{sign}{row.high if row.low is None else row.low}{row.where}"


def left_out(roll: Distribution, rows: Sequence[Row]) -> list[str]:
    """A note on the outcomes that no row is about."""
    below = [x.high for x in rows if x.low is None and x.high is not None]
    above = [x.low for x in rows if x.high is None and x.low is not None]
    listed = {x.low for x in rows if x.low is not None and x.low == x.high}
    floor, ceiling = max(below, default=None), min(above, default=None)
    inner = sorted(
        x for x in listed if (floor is None or x > floor) and (ceiling is None or x < ceiling)
    )
    ends, gaps, total = [floor, *inner, ceiling], [], Fraction(0)
    for start, end in pairwise(ends):
        if start is None or end is None or end - start > 1:
            mass = 1 if end is None else roll.at_most(end - 1)
            if mass := mass - (0 if start is None else roll.at_most(start)):
                gaps.append(_span(roll, start, end))
                total += mass
    if not gaps:
        return []
    named = first_of(gaps, _MOST_GAPS)
    count, low, high = "", roll.lowest, roll.highest
    if not (below or above) and low is not None and high is not None and high - low < _MOST_COUNTED:
        outcomes = {outcome for outcome, _ in roll.items()}
        count = f"Only {len(outcomes & listed):,} of the {len(outcomes):,} outcomes are given. "
    return [f"{count}Missing, and so not checked: {named}, with {percent(total)} of the chance."]


def _span(roll: Distribution, start: int | None, end: int | None) -> str:
    lows = [x for x in (roll.lowest, None if start is None else start + 1) if x is not None]
    highs = [x for x in (roll.highest, None if end is None else end - 1) if x is not None]
    if not lows or not highs:
        return f"{max(lows)} and up" if lows else f"{min(highs)} and down" if highs else "all"
    return f"{max(lows)}" + f" to {min(highs)}" * (min(highs) > max(lows))

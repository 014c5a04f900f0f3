"""The results of a game, or of one part of it, with their mean and spread, as lines and a table."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exactdelina.base.layout import counted
from exactdelina.game.queries.findings import Summary
from exactdelina.real.proved import Number, chance_left, total
from exactdelina.reports import listing
from exactdelina.reports.dice import deviation
from exactdelina.reports.document import Grid
from exactdelina.reports.style import PLAIN, Style
from exactdelina.reports.words import is_quantity, label, range_label

_UNSEEN = Fraction(1, 10**20)  # a chance that is left to the note on unexplored states


class Row(NamedTuple):
    label: str
    chance: Number


def why_no_mean(summary: Summary) -> str:
    """Say that the mean is not proved, if it is not."""
    near = summary.mean_so_far and summary.mean_so_far.digits(6)
    text = "The mean is not proved" + f", but over the results found it is {near}" * bool(near)
    return text * summary.is_mean_unproved


def moment_lines(summary: Summary, style: Style) -> list[str]:
    if summary.are_true_or_false:
        return []
    if not summary.moments:
        return [why_no_mean(summary)] * summary.is_mean_unproved
    mean, variance = summary.moments
    lines = [f"Mean {style.quantity(mean)}", f"Variance {style.quantity(variance)}"]
    ends = variance.ends() if isinstance(variance, Number) and variance.low >= 0 else ()
    if len(x := {deviation(end.sqrt()) for end in ends}) == 1:
        lines[1] += f", standard deviation {x.pop()}"
    return ["Given that it returns:"] * summary.may_fail + lines


def grid(
    summary: Summary, style: Style, elsewhere: Sequence[Number], most_rows: int
) -> Grid | None:
    """Give the table of results. `elsewhere` are the chances of not returning."""
    if not (pairs := summary.pairs or []) and not summary.ranges:
        return None
    is_complete, is_numeric = summary.is_covered, all(is_quantity(result) for result, _ in pairs)
    is_rising = is_numeric and (is_complete or summary.rest_is_above)
    is_trimmed = is_numeric and not is_complete and not summary.is_continuous
    pairs = trimmed(pairs, listing.SCREEN_TAIL) if is_trimmed else pairs
    rows = (_ranges if is_numeric else _likeliest)(pairs, most_rows)
    if spread := [Row(range_label(low, high), chance) for low, high, chance in summary.ranges]:
        is_below = is_numeric and all(result <= summary.ranges[0][0] for result, _ in pairs)
        is_above = is_numeric and all(result >= summary.ranges[-1][1] for result, _ in pairs)
        rows, is_rising = (
            spread + rows if is_above else rows + spread,
            is_rising and (is_below or is_above),
        )
    if not is_complete:
        left = chance_left([*elsewhere, *(row.chance for row in rows)])
        is_unseen = bool(spread) and not left.low and left.high < _UNSEEN
        rows += [Row("more" if is_rising else "others", left)] * (not is_unseen)
    heading, *proved = style.column([row.chance for row in rows])
    cells = [["Result", heading, "Chance"]]
    cells += [[name, text, p.percent()] for (name, p), text in zip(rows, proved, strict=True)]
    if is_rising and len(rows) > 2:
        cells[0].append("At least")
        # While states are unexplored, it is not proved that the game returns.
        is_sure = not elsewhere and summary.is_closed
        for place in range(len(rows)):
            tail = total(row.chance for row in rows[place:])
            cells[place + 1].append("100%" if is_sure and not place else tail.percent())
    return Grid(
        cells,
        () if is_numeric else (0,),
        bars=[float(row.chance.ends()[0]) for row in rows],
        spare=() if style != PLAIN or any(" to " in x for x in proved) else (1,),
    )


def trimmed(pairs: list[tuple[Any, Number]], tail: Fraction) -> list[tuple[Any, Number]]:
    """An endless list of numbers, without the end that has little chance."""
    last = len(pairs)
    cut = chance_left(chance for _, chance in pairs).high
    cut = cut if cut < tail else 0
    while last > 1 and (cut := cut + pairs[last - 1][1].high) < tail:
        last -= 1
    return pairs[:last]


def _ranges(pairs: list[tuple[Any, Number]], most: int) -> list[Row]:
    """Numbers, in ranges if they are many."""
    if len(pairs) <= most:
        return [Row(label(result), chance) for result, chance in pairs]
    groups: dict[int, list[tuple[Any, Number]]] = {}
    is_whole = all(type(result) is int for result, _ in pairs)
    width = listing.round_width(
        (pairs[-1][0] - pairs[0][0] if is_whole else len(pairs)) // (most // 2) + 1
    )
    for place, pair in enumerate(pairs):
        groups.setdefault((pair[0] if is_whole else place) // width, []).append(pair)
    return [
        Row("..".join(dict.fromkeys(label(x[i][0], 16) for i in (0, -1))), total(p for _, p in x))
        for x in groups.values()
    ]


def _likeliest(pairs: list[tuple[Any, Number]], most: int) -> list[Row]:
    if len(pairs) <= most:
        return [Row(label(result), chance) for result, chance in pairs]
    ranked = sorted(pairs, key=lambda pair: -pair[1].low)
    rows = [Row(label(result), chance) for result, chance in ranked[: most // 2]]
    rest = ranked[len(rows) :]
    return [*rows, Row(f"{counted(len(rest), 'rarer result')}", total(p for _, p in rest))]

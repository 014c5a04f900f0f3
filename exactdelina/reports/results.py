"""The results of a game, or of one part of it, with their mean and spread."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from exactdelina.base.errors import InputError, LimitError, UndecidedError
from exactdelina.base.layout import counted
from exactdelina.game.queries import overview
from exactdelina.game.queries.questions import Questions
from exactdelina.game.queries.views import Stage
from exactdelina.real.number import Real
from exactdelina.reports import listing
from exactdelina.reports.dice import deviation
from exactdelina.reports.document import Grid
from exactdelina.reports.numbers import Number, chance_left, number, total
from exactdelina.reports.style import PLAIN, Style
from exactdelina.reports.words import is_quantity, label

_SHORT_FRACTION_WORK = 400_000
_NEGLIGIBLE = 1e-20
_LISTING_WORK = 1_500_000


class Row(NamedTuple):
    label: str
    chance: Number


class Results:
    """Each thing is worked out when it is first shown."""

    def __init__(self, questions: Questions, style: Style, tail: Fraction) -> None:
        self.questions = Questions(questions.builder, questions.view, _SHORT_FRACTION_WORK)
        self.style, self.digits, self.tail = style, style.digits, tail
        self.why_no_mean = ""

    def number(self, x: Real, is_decidable: bool | None = None) -> Number:
        is_decidable = self.questions.is_closed() if is_decidable is None else is_decidable
        return number(x, self.digits, is_decidable, self.style.needs_fractions)

    def part(self, key: Any) -> "Results":
        questions = self.questions
        inner = Questions(questions.builder, (*questions.view, Stage("part", key)))
        return Results(inner, self.style, self.tail)

    @cached_property
    def listed(self) -> tuple[list[tuple[Any, Number]], bool]:
        """The results, and whether they are all."""
        pairs, is_complete = self.questions.listed(self.tail, _LISTING_WORK, likeliest=True)
        is_decidable = self.questions.is_closed(listing=True)
        return [(x, self.number(chance, is_decidable)) for x, chance in pairs], is_complete

    @cached_property
    def forever(self) -> Number:
        questions = self.questions
        if questions.is_closed() or (questions.proof() and overview.forever_so_far(questions)[0]):
            return self.number(questions.forever())
        return Number(*overview.forever_so_far(questions))

    @cached_property
    def moments(self) -> tuple[Number | float, Number | float] | None:
        """The mean and the variance, given that the game returns. A float is infinite."""
        questions = self.questions.given_that_it_returns()
        try:
            both = questions.mean(), questions.variance()
            mean, variance = (x if isinstance(x, float) else self.number(x) for x in both)
            return mean, variance
        except UndecidedError:
            self.why_no_mean = "The mean is not proved"
            with suppress(ZeroDivisionError):
                is_near = overview.unexplored(questions) < _NEGLIGIBLE
                if is_near and (found := Number(*overview.mean_so_far(questions)).digits(6)):
                    self.why_no_mean += f", but over the results found it is {found}"
        except InputError as error:
            if isinstance(error, LimitError) or not overview.is_not_numeric(self.questions):
                raise
        return None

    def summary(self) -> list[str]:
        if overview.are_all_true_or_false(self.questions):
            return []
        if not self.moments:
            return [self.why_no_mean] * bool(self.why_no_mean)
        mean, variance = self.moments
        lines = [f"Mean {self.style.quantity(mean)}", f"Variance {self.style.quantity(variance)}"]
        ends = variance.ends() if isinstance(variance, Number) and variance.low >= 0 else ()
        if len(x := {deviation(end.sqrt()) for end in ends}) == 1:
            lines[1] += f", standard deviation {x.pop()}"
        return ["Given that it returns:"] * self.questions.may_fail() + lines

    def grid(self, elsewhere: Sequence[Number], most_rows: int) -> Grid | None:
        """`elsewhere` are the chances of not returning."""
        pairs, is_complete = self.listed
        if not pairs:
            return None
        is_numeric = all(is_quantity(result) for result, _ in pairs)
        is_rising = is_numeric and (is_complete or overview.rest_is_above(self.questions))
        pairs = trimmed(pairs, self.tail) if is_numeric and not is_complete else pairs
        rows = (_ranges if is_numeric else _likeliest)(pairs, most_rows)
        if not is_complete:
            left = chance_left([*elsewhere, *(row.chance for row in rows)])
            rows.append(Row("more" if is_rising else "others", left))
        heading, *proved = self.style.column([row.chance for row in rows])
        cells = [["Result", heading, "Chance"]]
        cells += [[name, text, p.percent()] for (name, p), text in zip(rows, proved, strict=True)]
        if is_rising and len(rows) > 2:
            cells[0].append("At least")
            # While states are unexplored, it is not proved that the game returns.
            is_sure = not elsewhere and self.questions.is_closed()
            for place in range(len(rows)):
                tail = total(row.chance for row in rows[place:])
                cells[place + 1].append("100%" if is_sure and not place else tail.percent())
        bars = [float(row.chance.ends()[0]) for row in rows]
        return Grid(
            cells,
            () if is_numeric else (0,),
            bars=bars,
            spare=() if self.style != PLAIN or any(" to " in x for x in proved) else (1,),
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

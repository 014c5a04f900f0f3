"""A roll or a game, for a test of samples: what is possible, and cells to count in."""

import numbers
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, UndecidedError
from exactdelina.dice.distribution import Distribution, label
from exactdelina.real.number import Real, at_hand

if TYPE_CHECKING:
    from exactdelina.game.game import Game
    from exactdelina.game.queries.ranges import Range

_MOST_CELLS, _QUANTILES, _MOST_RANGES = 2000, 256, 40
_BITS = 150


class Cells(NamedTuple):
    """`scores` rise, where the results are numbers. `bounds` hold chances that are not exact."""

    names: list[str]
    chances: list[Fraction]
    counts: list[int]
    scores: list[Any] | None
    bounds: Sequence[tuple[Fraction, Fraction]] = ()


class RollLaw:
    takes_words = False

    def __init__(self, roll: Distribution) -> None:
        self.roll, self.name = roll, label(roll)

    def notes(self) -> list[str]:
        return list(self.roll.notes)

    def key(self, value: Any) -> Hashable:
        if not isinstance(value, numbers.Real):
            raise InputError(f"the sample {shown(value)} is not a number; give each roll's total")
        number: Any = value
        return int(number) if number % 1 == 0 else float(number)

    def is_possible(self, value: Any) -> bool:
        return type(key := self.key(value)) is int and bool(self.roll.probability(key))

    def cells(self, counts: Mapping[Any, int], rare: Fraction) -> Cells:
        """Single outcomes if they are few, and else ranges. The end cells take what is rarer."""
        roll = self.roll
        low, high = roll.quantile(rare), roll.quantile(1 - rare)
        if high - low < _MOST_CELLS:
            cuts = list(range(low, high))
        else:
            halves = [Fraction(1, 2**k) for k in range(1, rare.denominator.bit_length())]
            evenly = (Fraction(k, _QUANTILES) for k in range(1, _QUANTILES))
            cuts = sorted({*map(roll.quantile, [*halves, *(1 - x for x in halves), *evenly])})
        below = {roll.at_most(cut): cut for cut in reversed(cuts)}  # none is empty
        below.pop(Fraction(1), None)
        totals, cuts = sorted(below), sorted(below.values())
        chances = [y - x for x, y in pairwise([Fraction(0), *totals, Fraction(1)])]
        found = [0] * len(chances)
        for outcome, count in counts.items():
            found[bisect_left(cuts, outcome)] += count
        tops = [*cuts, max(high, cuts[-1] + 1) if cuts else high]
        starts = [roll.lowest, *(cut + 1 for cut in cuts)]
        names = map(self._name, starts, [*cuts, roll.highest], chances)
        return Cells(list(names), chances, found, tops)

    def _name(self, low: int | None, high: int | None, chance: Fraction) -> str:
        if high is not None and (low == high or self.roll.probability(high) == chance):
            return str(high)
        if low is None or high is None:
            return f"{high} or less" if low is None else f"{low} or more"
        return f"{low} to {high}"


class GameLaw:
    """The samples are of the trials that returned."""

    takes_words = True

    def __init__(self, game: "Game") -> None:
        from exactdelina.game.checkers.results import by_value  # on demand, for start-up
        from exactdelina.game.game import name_of, questions_of

        self.key, self.name, self.game = by_value, name_of(game), game.given()
        self.questions = questions_of(self.game)
        pairs, self._is_complete = self.questions.listed(Fraction(1, 1000))
        self._ranges = self.questions.builder.ask(self._continuous)
        self._known = {by_value(result) for result, _ in pairs}

    def _continuous(self) -> "list[Range]":
        from exactdelina.game.queries.ranges import ranges

        if (found := ranges(self.questions, _MOST_RANGES)) or not self.questions.results.continuous:
            return found
        raise InputError(
            "samples of a continuous result are counted in ranges, and this game's have none that "
            "are exact; take one part of them that is a sum of uniform draws"
        )

    def _place(self, key: Any) -> int | None:
        """Give the range that a result lies in, unless it has a chance of its own."""
        from exactdelina.game.queries.ranges import place_among

        if key in self._known or not isinstance(key, numbers.Real):
            return None
        return place_among(self._ranges, key)

    def notes(self) -> list[str]:
        return self.questions.builder.all_notes()

    def is_possible(self, value: Any) -> bool:
        """Of endless states, only what is proved impossible is not."""
        if self.key(value) in self._known or self._is_complete:
            return self.key(value) in self._known
        if self._place(self.key(value)) is not None:
            return True
        return at_hand(self.game.probability(value)) != 0

    def cells(self, counts: Mapping[Any, int], rare: Fraction) -> Cells:
        from exactdelina.game.checkers.results import order

        tail = max(rare, Fraction(1, 10**6))
        pairs, is_complete = self.questions.listed(tail, 300_000, likeliest=True)
        keys = [self.key(result) for result, _ in pairs]
        names = [str(x) if type(x) in (int, float) else shown(x) for x, _ in pairs]
        bounds, found = [_close(x) for _, x in pairs], [counts.get(key, 0) for key in keys]
        chances = [low for low, _ in bounds]
        is_numeric = all(order(x)[0] == 0 and abs(x) < 1e300 for x, _ in pairs)
        scores = [Fraction(x) for x, _ in pairs] if is_numeric else None
        if self._ranges:
            inside = Counter[int | None]()
            for key, count in counts.items():
                inside[None if key in keys else self._place(key)] += count
            names += (f"{float(x.low):g} to {float(x.high):g}" for x in self._ranges)
            bounds += (_close(x.chance) for x in self._ranges)
            found += (inside[place] for place in range(len(self._ranges)))
            chances = [low for low, _ in bounds]
            scores = None if pairs else [x.high for x in self._ranges]
        if not is_complete and sum(chances) < 1:  # what is lost here goes to the doubt
            names.append("any other")
            most = Fraction(1) - sum(chances)
            bounds.append((max(Fraction(1) - sum(high for _, high in bounds), Fraction(0)), most))
            chances.append(most + Fraction(1, 2 ** (_BITS - 4)))
            found.append(sum(counts.values()) - sum(found))
            scores = scores and [*scores, scores[-1] + 1]
        return Cells(names, chances, found, scores, bounds)


def _close(chance: Real) -> tuple[Fraction, Fraction]:
    if exact := at_hand(chance):
        return exact, exact
    try:
        return (found := chance.enclose(_BITS)).lower, found.upper
    except UndecidedError as error:
        raise UndecidedError(f"a test of samples needs the game's chances, and {error}") from None

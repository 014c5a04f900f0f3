"""What can be asked of a list, and the shortest list that gives the same answers.

Two lists that answer alike still do so after the same items are appended to both. So a list can be
replaced by its standard form whenever it grows.
"""

from bisect import insort
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from typing import Any

from exactdelina.game.runtime.alike import Alike
from exactdelina.game.runtime.context import WHOLE_TYPES
from exactdelina.game.runtime.uniform.blocks import is_linear
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw

GAP = "\0"  # it parts the patterns that a text has had, and so none may hold it
_SUMMED = "bool", "AtLeast"


class Question(Enum):
    EMPTY = auto()
    LEN = auto()
    SUM = auto()
    MAX = auto()
    MIN = auto()
    MEMBERS = auto()  # which values it has
    COUNTS = auto()  # how many it has of each
    FIRSTS = auto()  # the order in which they first come
    PATTERNS = auto()  # whether some constants are in the text that joins its items
    LAST = auto()  # its last few items
    PLACES = auto()  # the item at an index
    ROUNDING = auto()  # their order, but only for how floats round, or which of two equals comes
    ORDER = auto()
    RANKS = auto()  # they are sorted


ORDERED = frozenset(
    {
        Question.FIRSTS,
        Question.PATTERNS,
        Question.LAST,
        Question.PLACES,
        Question.ROUNDING,
        Question.ORDER,
    }
)
OF_MEMBERS = frozenset(
    {Question.EMPTY, Question.MAX, Question.MIN, Question.MEMBERS, Question.RANKS}
)
_EXTREMES = frozenset({Question.MAX, Question.MIN})
OF_SIZE = frozenset({Question.EMPTY, Question.LEN})


@dataclass(frozen=True)
class Asked:
    """These are all the questions about a list, and the classes of its items."""

    questions: frozenset[Question]
    last: int = 0
    alike: Alike | None = None
    patterns: frozenset[str] = frozenset()

    @cached_property
    def shows_order(self) -> bool:
        return not ORDERED.isdisjoint(self.questions)

    @cached_property
    def form(self) -> str:
        """Name what is kept of the items."""
        rest = self.questions - OF_SIZE - {Question.RANKS}
        forms = {
            Question.SUM: "sum",
            Question.LAST: "last",
            Question.PATTERNS: "text",
            Question.MAX: "max",
            Question.MIN: "min",
        }
        if len(rest) == 1 and (form := forms.get(next(iter(rest)))):
            return form
        if rest & (ORDERED - {Question.FIRSTS}):
            return "all"
        if rest - {Question.FIRSTS} <= OF_MEMBERS:
            return "none" if not rest else "firsts" if self.shows_order else "members"
        return "grouped" if self.shows_order else "sorted"

    @property
    def is_short(self) -> bool:
        """Tell whether fewer answers will do than the number of each value."""
        return self.form not in ("all", "firsts", "grouped", "sorted")

    def condensed(self, values: Sequence[Any]) -> list[Any]:
        """Give the standard form of a list."""
        form, filler = self.form, list[Any]()
        if values and type(values[-1]) is ContinuousDraw and self.suits_draws:
            return self._of_draws(values)
        if form == "none" or not values:
            kept: list[Any] = [None] * bool(values and self.questions)
        elif form == "sum" and all(map(_adds_exactly, values)):
            kept, filler = [sum(values)], [0]
        elif form == "text" and all(type(x) is str for x in values):
            kept, filler = [self.of_text("".join(values))], [""]
        elif form == "last":
            kept = self._alike(values[-self.last :])
        elif form in ("firsts", "grouped") and can_be_sorted(values):
            firsts = {x: place for place, x in enumerate(dict.fromkeys(values))}
            if form == "grouped":
                return sorted(values, key=firsts.__getitem__)
            kept = list(firsts)
        elif self.shows_order or (ordered := in_order(values, self.alike)) is None:
            return self._alike(values)
        elif form == "members":
            kept = [
                next(same) for _, same in groupby(ordered, None if can_be_sorted(ordered) else id)
            ]
        elif form in ("max", "min") and can_be_sorted(ordered):
            kept = [max(ordered) if form == "max" else min(ordered)]
        else:
            return ordered
        if Question.LEN not in self.questions:
            return kept
        return (filler or kept[:1]) * (len(values) - len(kept)) + kept

    @cached_property
    def suits_draws(self) -> bool:
        """Tell whether a list of uniform draws, which neither round nor tie, has a shorter form."""
        rest = self.questions - OF_SIZE - {Question.ROUNDING}
        is_sorted = Question.RANKS in rest and ORDERED.isdisjoint(rest)
        return bool(rest) and (rest == {Question.SUM} or rest <= _EXTREMES or is_sorted)

    @property
    def ranking(self) -> str:
        """Say whether draws are to be sorted, or only their "min" or their "max" is to be found."""
        if not self.suits_draws or self.questions.isdisjoint({Question.RANKS, *_EXTREMES}):
            return ""
        is_one = Question.RANKS not in self.questions and not self.questions >= _EXTREMES
        return "sort" if not is_one else "min" if Question.MIN in self.questions else "max"

    def _of_draws(self, values: Sequence[Any]) -> list[Any]:
        """Give the standard form of a list that had it before its last item, a draw, was added."""
        *kept, new = values
        others = [x for x in values if type(x) is not ContinuousDraw]
        if self.questions.isdisjoint({Question.RANKS, *_EXTREMES}):
            if not all(type(x) is int for x in others):
                return list(values)
            kept, filler = [sum(values)], 0
        elif not all(is_linear(x.terms) for x in values if type(x) is ContinuousDraw):
            return list(values)
        elif Question.RANKS in self.questions:
            if not all(type(x) in (int, float) and x == x for x in others):
                return list(values)
            insort(kept, new)
            return kept
        elif not all(type(x) is int for x in others):
            return list(values)
        else:
            both = (min, Question.MIN), (max, Question.MAX)
            filler = (kept := [how(values) for how, asked in both if asked in self.questions])[0]
        if Question.LEN in self.questions:
            return ([filler] * len(values) + kept)[-len(values) :]
        return kept

    def of_text(self, text: str) -> str:
        """Give the patterns that a text has, and then as much of its end as can still matter.

        That is its last few characters, or the longest end with which a missing pattern begins.
        """
        found = sorted(x for x in self.patterns if x in text)
        starts = (x[:n] for x in self.patterns.difference(found) for n in range(1, len(x)))
        size = max([self.last, *(len(x) for x in starts if text.endswith(x))])
        return "".join(x + GAP for x in found) + text[max(len(text) - size, 0) :]

    def _alike(self, values: Sequence[Any]) -> list[Any]:
        return self.alike.representatives(values) if self.alike else list(values)


def _adds_exactly(value: Any) -> bool:
    return type(value) in WHOLE_TYPES or type(value).__name__ in _SUMMED


def can_be_sorted(values: Collection[Any]) -> bool:
    """Tell whether their order is all that sorting changes, even for `sum` and `max`."""
    kinds = set(map(type, values))
    if kinds == {tuple}:
        shapes = {tuple(map(type, x)) for x in values}
        return len(shapes) == 1 and set(shapes.pop()) <= {str, int}
    return len(kinds) <= 1 and kinds <= {str, bool, *WHOLE_TYPES}


def in_order(values: Sequence[Any], alike: Alike | None) -> list[Any] | None:
    """Give values whose order is never seen in a standard order, or None if they have none."""
    if alike and (found := alike.in_order(values)) is not None:
        return found
    values = alike.representatives(values) if alike else values
    return sorted(values) if can_be_sorted(values) else None

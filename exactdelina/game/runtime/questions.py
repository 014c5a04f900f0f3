"""What can be asked of a list, and the shortest list that gives the same answers.

Two lists that answer alike still do so after the same items are appended to both. So a list can be
replaced by its standard form whenever it grows.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import groupby
from typing import Any

from exactdelina.game.runtime.alike import Alike
from exactdelina.game.runtime.context import WHOLE_TYPES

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
    ORDER = auto()


ORDERED = frozenset(
    {Question.FIRSTS, Question.PATTERNS, Question.LAST, Question.PLACES, Question.ORDER}
)
OF_MEMBERS = frozenset({Question.EMPTY, Question.MAX, Question.MIN, Question.MEMBERS})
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
        rest = self.questions - OF_SIZE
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

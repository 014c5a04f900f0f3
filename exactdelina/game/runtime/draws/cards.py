"""What a lazy list holds in the place of a card that is unseen, or no longer needed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any

from exactdelina.game.runtime.assumptions import ReadOnce
from exactdelina.game.runtime.context import pick
from exactdelina.game.runtime.draws.values import grouped


class Pile:
    """A pile has the cards that nobody has seen. In a deck, it stands for any one of them."""

    __slots__ = ("counts", "kinds")

    def __init__(self, kinds: Iterable[Any], counts: Iterable[int]) -> None:
        found, numbers = grouped(kinds, counts)
        order = list(range(len(found)))
        if all(isinstance(kind, int | str | tuple | Enum) for kind in found):
            # So that a reshuffle gives an equal pile. Objects stay as they came.
            order.sort(key=lambda i: _rank(found[i]))
        self.kinds, self.counts = [found[i] for i in order], [numbers[i] for i in order]

    def draw(self) -> Any:
        self.counts[index := pick(self.counts)] -= 1
        return self.kinds[index]


class Pending:
    """It stands for a draw from this table, which is independent of all others and not yet made."""

    __slots__ = ("values", "weights")

    def __init__(self, values: Sequence[Any], weights: Sequence[int]) -> None:
        self.values, self.weights = values, weights

    def draw(self) -> Any:
        return self.values[pick(self.weights)]


class Forgotten:
    """It takes the place of a card that has been read, on the guess that none is read twice.

    With a `window`, the guess is that none is read again once a card has been that is over so many
    places further on.
    """

    __slots__ = ("guess", "window")

    def __init__(self, guess: ReadOnce, window: int = 0) -> None:
        self.guess, self.window = guess, window


UNSEEN = Pile, Pending
MARKS = *UNSEEN, Forgotten


def _rank(kind: Any) -> str:
    if isinstance(kind, tuple):
        return ",".join(map(_rank, tuple.__iter__(kind)))
    if isinstance(kind, Enum):
        return kind._name_
    return kind if type(kind) is str else hex(kind) if type(kind) is int else ""


class Shared:
    """Two decks hold this unseen card. `card` is its pile until one of them looks."""

    __slots__ = ("card",)

    def __init__(self, pile: Pile | Pending) -> None:
        self.card: Any = pile


UNREAD = *UNSEEN, Shared

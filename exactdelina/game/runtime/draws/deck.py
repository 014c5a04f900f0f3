"""A shuffled list whose cards are drawn only when they are looked at."""

from __future__ import annotations

import copy
import dis
import operator
import sys
from collections import Counter
from collections.abc import Callable, Iterable, MutableSequence
from itertools import repeat
from typing import Any

from exactdelina.game.runtime.assumptions import Reduction
from exactdelina.game.runtime.context import Deoptimisation, current, pick
from exactdelina.game.runtime.draws.values import grouped
from exactdelina.game.runtime.origins import owner

_SIGNS = {
    bytes([x.opcode, x.arg or 0]): x.argrepr
    for x in dis.get_instructions(compile("a += b + c", "", "exec"))
    if x.argrepr in ("+", "+=")
}


class Pile:
    """A pile has the cards that nobody has seen. In a deck, it stands for any one of them."""

    __slots__ = ("counts", "kinds")

    def __init__(self, kinds: Iterable[Any], counts: Iterable[int]) -> None:
        found, numbers = grouped(kinds, counts)
        order = list(range(len(found)))
        if all(type(kind) in (int, str, tuple) for kind in found):
            # So that a reshuffle gives an equal pile. Objects stay as they came.
            order.sort(key=lambda i: _rank(found[i]))
        self.kinds, self.counts = [found[i] for i in order], [numbers[i] for i in order]

    def draw(self) -> Any:
        self.counts[index := pick(self.counts)] -= 1
        return self.kinds[index]


def _rank(kind: Any) -> str:
    if type(kind) is tuple:
        return ",".join(map(_rank, kind))
    return kind if type(kind) is str else hex(kind) if type(kind) is int else ""


class Shared:
    """Two decks hold this unseen card. `card` is its pile until one of them looks."""

    __slots__ = ("card",)

    def __init__(self, pile: Pile) -> None:
        self.card: Any = pile


def _on_seen(name: str) -> Callable[..., Any]:
    """Wrap a method of `list` that needs every card."""

    def method(self: ShuffledList, *args: Any, **options: Any) -> Any:
        others = (list(x) if type(x) is ShuffledList else x for x in args)
        self.cards = list(self)
        return getattr(self.cards, name)(*others, **options)

    return method


def _on_unseen(name: str) -> Callable[..., Any]:
    return lambda self, *args: getattr(self.cards, name)(*args)


class ShuffledList:
    """It does all that a list does. `cards` holds values, piles and shared cards."""

    __slots__ = ("cards",)

    def __init__(self, cards: Iterable[Any] = ()) -> None:
        self.cards = list(cards)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return list

    def shuffle(self) -> None:
        cards = self.settled()
        piles = Counter(card for card in cards if type(card) is Pile)
        if len(piles) == 1 and sum(piles.values()) == len(cards):
            return  # as random as it can be
        kinds: list[Any] = []
        counts: list[int] = []
        whole = [pile for pile, held in piles.items() if held == sum(pile.counts)]
        for pile in whole:
            kinds += pile.kinds
            counts += pile.counts
        for index, card in enumerate(cards):
            if type(card) is not Pile or card not in whole:
                kinds.append(self[index])
                counts.append(1)
        self.cards = [Pile(kinds, counts)] * len(cards)

    def settled(self) -> list[Any]:
        """Give the cards, with those that another deck has looked at in their places."""
        return [x.card if type(x) is Shared and type(x.card) is not Pile else x for x in self.cards]

    def _share(self, part: slice) -> list[Any]:
        self.cards[part] = [Shared(x) if type(x) is Pile else x for x in self.cards[part]]
        return self.cards[part]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            # The rest of a deck is dealt from later, and a hand is looked at.
            if index.stop is None and (index.start or 0) >= 0:
                return ShuffledList(self._share(index))
            return [self[i] for i in range(len(self))[index]]
        card = self.cards[index]
        if type(card) is Shared:
            if type(card.card) is Pile:
                card.card = card.card.draw()
            self.cards[index] = card = card.card
        elif type(card) is Pile:
            self.cards[index] = card = card.draw()
        return card

    def pop(self, index: int = -1) -> Any:
        if -len(self) <= operator.index(index) < len(self):
            self[index]
        return self.cards.pop(index)

    def index(self, value: Any, *limits: int) -> int:
        for place in range(len(self))[slice(*(*limits, None, None)[:2])]:
            if self[place] is value or self[place] == value:
                return place
        return list[Any]().index(value)

    def remove(self, value: Any) -> None:
        if value not in self:
            list[Any]().remove(value)
        del self.cards[self.index(value)]

    def extend(self, more: Iterable[Any]) -> None:
        self.cards += _cards_of(more)

    def copy(self) -> ShuffledList:
        return ShuffledList(self._share(slice(None)))

    def __setitem__(self, index: Any, value: Any) -> None:
        self.cards[index] = _cards_of(value) if isinstance(index, slice) else value

    def __iadd__(self, more: Any) -> ShuffledList:
        self.extend(more)
        return self

    def __mul__(self, times: Any) -> Any:
        if type(times) is not int:
            return list(self) * times
        return ShuffledList(self._share(slice(None)) * times)

    def __imul__(self, times: Any) -> Any:
        self.cards = self._share(slice(None)) * times
        return self

    def __repr__(self) -> str:
        # Compiled code that takes only a real list may fall back on the text of anything else.
        if owner(sys._getframe(1).f_code.co_filename) == "library":
            current().stop(Deoptimisation(Reduction.LAZY_SHUFFLES))
        return repr(list(self))

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, list):
            return list(self) + other
        return ShuffledList(_cards_of(self) + _cards_of(other))

    def __radd__(self, other: Any) -> Any:
        if not isinstance(other, list):
            return other + list(self)
        # Python tries this before a list's own `+=`, which must change that list in place.
        caller = sys._getframe(1)
        sign = _SIGNS.get(caller.f_code.co_code[caller.f_lasti :][:2])
        if sign is None:
            current().stop(Deoptimisation(Reduction.LAZY_SHUFFLES))
        return NotImplemented if sign == "+=" else ShuffledList(other + _cards_of(self))

    def __iter__(self) -> Dealing:
        return Dealing(self)

    def __contains__(self, value: Any) -> bool:
        return any(card is value or card == value for card in self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        piles = (x.card if type(x) is Shared else x for x in self.cards)
        kinds = (kind for x in piles for kind in (x.kinds if type(x) is Pile else [x]))
        if all(copy.deepcopy(kind) is kind for kind in kinds):
            return self.copy()
        return copy.deepcopy(list(self), memo)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return list, (list(self),)

    __copy__ = copy
    __hash__ = None  # type: ignore[assignment]
    append, insert, clear = _on_unseen("append"), _on_unseen("insert"), _on_unseen("clear")
    reverse, __delitem__ = _on_unseen("reverse"), _on_unseen("__delitem__")
    __len__ = _on_unseen("__len__")
    sort, count = _on_seen("sort"), _on_seen("count")
    __rmul__ = __mul__
    __lt__, __le__ = _on_seen("__lt__"), _on_seen("__le__")
    __gt__, __ge__ = _on_seen("__gt__"), _on_seen("__ge__")

    def __ne__(self, other: Any) -> Any:
        return not self == other if isinstance(other, list) else list(self) != other

    def __eq__(self, other: Any) -> Any:
        if not isinstance(other, list):
            return list(self) == other
        if len(other) != len(self):
            return False
        return all(a is b or a == b for a, b in zip(self, other, strict=True))


MutableSequence.register(ShuffledList)  # for `match`


class Dealing:
    """This is the iterator of a `ShuffledList`."""

    __slots__ = ("deck", "place")

    def __init__(self, deck: ShuffledList | None) -> None:
        self.deck, self.place = deck, 0

    def __iter__(self) -> Dealing:
        return self

    def __next__(self) -> Any:
        if self.deck is None or self.place >= len(self.deck):
            self.deck = None
            raise StopIteration
        self.place += 1
        return self.deck[self.place - 1]

    def __setstate__(self, place: int) -> None:
        self.place = place


def shuffled(cards: list[Any]) -> ShuffledList:
    return ShuffledList([Pile(cards, repeat(1))] * len(cards))


def _cards_of(more: Iterable[Any]) -> list[Any]:
    return more._share(slice(None)) if type(more) is ShuffledList else list(more)

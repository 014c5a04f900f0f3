"""A list whose cards are drawn only when they are looked at, and only as finely."""

from __future__ import annotations

import copy
import dis
import operator
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, MutableSequence, Sequence
from itertools import repeat
from typing import Any

from exactdelina.game.runtime.alike import Alike
from exactdelina.game.runtime.assumptions import ReadOnce, Reduction
from exactdelina.game.runtime.context import Deoptimisation, current, pick
from exactdelina.game.runtime.draws.cards import (
    MARKS,
    UNREAD,
    UNSEEN,
    Forgotten,
    Pending,
    Pile,
    Shared,
)
from exactdelina.game.runtime.draws.values import ways
from exactdelina.game.runtime.origins import owner
from exactdelina.game.runtime.questions import in_order

_SIGNS = {
    bytes([x.opcode, x.arg or 0]): x.argrepr
    for x in dis.get_instructions(compile("a += b + c", "", "exec"))
    if x.argrepr in ("+", "+=")
}


def _on_seen(name: str) -> Callable[..., Any]:
    """Wrap a method of `list` that needs every card."""

    def method(self: LazyList, *args: Any, **options: Any) -> Any:
        others = (list(x) if type(x) is LazyList else x for x in args)
        self.cards = list(self)
        return getattr(self.cards, name)(*others, **options)

    return method


def _on_unseen(name: str) -> Callable[..., Any]:
    return lambda self, *args: getattr(self.cards, name)(*args)


class LazyList:
    """It does all that a list does. `cards` holds values, unseen cards and shared cards.

    If it `forgets`, that mark takes the place of each card that is read.
    """

    __slots__ = ("cards", "forgets")

    def __init__(self, cards: Iterable[Any] = (), forgets: Forgotten | None = None) -> None:
        self.cards, self.forgets = list(cards), forgets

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
        return [
            x.card if type(x) is Shared and type(x.card) not in UNSEEN else x for x in self.cards
        ]

    def runs(self) -> list[Any]:
        """Give each card and a count, in turn. Unseen or forgotten neighbours count as one run."""
        found: list[Any] = []
        last: Any = None
        for card in self.settled():
            if card is last and type(card) in MARKS:
                found[-1] += 1
            else:
                found += (last := card), 1
        return found

    def set_runs(self, runs: Sequence[Any]) -> None:
        self.cards = []
        for card, count in zip(runs[::2], runs[1::2], strict=True):
            self.cards += [card] * count

    def _share(self, part: slice) -> list[Any]:
        self.cards[part] = [Shared(x) if type(x) in UNSEEN else x for x in self.cards[part]]
        return self.cards[part]

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            # The rest of a deck is dealt from later, and a hand is looked at.
            if self.forgets or (index.stop is None and (index.start or 0) >= 0):
                return LazyList(self._share(index), self.forgets)
            return [self[i] for i in range(len(self))[index]]
        card = self.cards[index]
        if type(card) is Shared:
            if type(card.card) in UNSEEN:
                card.card = card.card.draw()
            card = card.card
        elif type(card) in UNSEEN:
            card = card.draw()
        elif type(card) is Forgotten:
            current().stop(Deoptimisation(card.guess))
        mark = self.forgets
        self.cards[index] = mark if mark and not mark.window else card
        if mark and mark.window:
            end = max(index % len(self.cards) - mark.window, 0)
            behind = slice(max(end - mark.window - 1, 0), end)
            self.cards[behind] = (x if type(x) in UNREAD else mark for x in self.cards[behind])
        return card

    def hand(self, part: slice, alike: Alike | None) -> list[Any]:
        """Give a slice whose order is never seen, by drawing only how many it has of each kind.

        Those places then form a pile of their own, as every order of its cards is equally likely.
        """
        places, found = range(len(self))[part], list[Any]()
        piles = defaultdict[Pile, list[int]](list)
        for place in places:
            if type(card := self.cards[place]) is Pile and in_order(card.kinds, alike) is not None:
                piles[card].append(place)
            else:
                found.append(self[place])
        for pile, own in piles.items():
            left, rest, counts = len(own), sum(pile.counts), list[int]()
            for kind, copies in zip(pile.kinds, pile.counts, strict=True):
                rest -= copies
                counts.append(number := pick(ways(copies, rest, left, is_deck=True)))
                found += [kind] * number
                left -= number
            pile.counts = [a - b for a, b in zip(pile.counts, counts, strict=True)]
            dealt = self.forgets or Pile(pile.kinds, counts)
            for place in own:
                self.cards[place] = dealt
        return found

    def pop(self, index: int = -1) -> Any:
        if not -len(self) <= operator.index(index) < len(self):
            return self.cards.pop(index)
        card = self[index]
        del self.cards[index]
        return card

    def index(self, value: Any, *limits: int) -> int:
        for place in range(len(self))[slice(*(*limits, None, None)[:2])]:
            if (card := self[place]) is value or card == value:
                return place
        return list[Any]().index(value)

    def remove(self, value: Any) -> None:
        if value not in self:
            list[Any]().remove(value)
        del self.cards[self.index(value)]

    def extend(self, more: Iterable[Any]) -> None:
        self.cards += _cards_of(more)

    def copy(self) -> LazyList:
        return LazyList(self._share(slice(None)))

    def __setitem__(self, index: Any, value: Any) -> None:
        self.cards[index] = _cards_of(value) if isinstance(index, slice) else value

    def __iadd__(self, more: Any) -> LazyList:
        self.extend(more)
        return self

    def __mul__(self, times: Any) -> Any:
        if type(times) is not int:
            return list(self) * times
        return LazyList(self._share(slice(None)) * times)

    def __imul__(self, times: Any) -> Any:
        self.cards = self._share(slice(None)) * times
        return self

    def __repr__(self) -> str:
        # Compiled code that takes only a real list may fall back on the text of anything else.
        if owner(sys._getframe(1).f_code.co_filename) == "library":
            current().stop(Deoptimisation(Reduction.LAZY_LISTS))
        return repr(list(self))

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, list):
            return list(self) + other
        return LazyList(_cards_of(self) + _cards_of(other))

    def __radd__(self, other: Any) -> Any:
        if not isinstance(other, list):
            return other + list(self)
        # Python tries this before a list's own `+=`, which must change that list in place.
        caller = sys._getframe(1)
        sign = _SIGNS.get(caller.f_code.co_code[caller.f_lasti :][:2])
        if sign is None:
            current().stop(Deoptimisation(Reduction.LAZY_LISTS))
        return NotImplemented if sign == "+=" else LazyList(other + _cards_of(self))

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


MutableSequence.register(LazyList)  # for `match`


class Dealing:
    """This is the iterator of a `LazyList`."""

    __slots__ = ("deck", "place")

    def __init__(self, deck: LazyList | None) -> None:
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


def shuffled(cards: list[Any], forgets: Forgotten | None) -> LazyList:
    return LazyList([Pile(cards, repeat(1))] * len(cards), forgets)


def streamed(values: Any, guess: ReadOnce) -> tuple[Pending | None, int]:
    """Give the one pending draw that a list is made of, and its length. The list then forgets.

    A loop can make that many such draws in its place.
    """
    if type(values) is list and not values:
        return None, 0
    runs: list[Any] = values.runs() if type(values) is LazyList and values.forgets else [None]
    if runs and (len(runs) != 2 or type(runs[0]) is not Pending):
        current().stop(Deoptimisation(guess))
    values.cards = [values.forgets] * len(values)
    return (runs[0], runs[1]) if runs else (None, 0)


def _cards_of(more: Iterable[Any]) -> list[Any]:
    return more._share(slice(None)) if type(more) is LazyList else list(more)

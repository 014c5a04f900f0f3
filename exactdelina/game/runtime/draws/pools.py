"""`pool`, `deal` and `tally`."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.dice.notation.parser import read
from exactdelina.game.runtime.context import MAX_OPTIONS, pick, playing
from exactdelina.game.runtime.draws import hands
from exactdelina.game.runtime.draws.hands import Hands
from exactdelina.game.runtime.draws.rolls import chosen

Deck = Mapping[Any, int] | Sequence[Any]
Listing = tuple[Sequence[Any], tuple[int, ...]]  # values and their weights


def pool(dice: str) -> tuple[int, ...]:
    """Give the dice of notation such as "5d10", "4d6kh3" or "{3d6 & 2d8}", lowest first.

    Inside a `Game` it is one exact draw. Outside one it really rolls.
    """
    if playing.context:
        return tuple(picked(pools_of(dice)))
    return tuple(sorted(_whole(hands.of_dice(_notations([dice]), None))))


def deal(deck: Deck, cards: int) -> tuple[Any, ...]:
    """Give a hand of that many cards, sorted.

    The deck is a mapping of cards to counts, or a sequence. The deck is not changed. Inside a
    `Game` it is one exact draw. Outside one it really deals.
    """
    return (
        picked(deals_of(deck, cards))
        if playing.context
        else _whole(hands.of_cards(deck, cards, False))
    )


def tally(*pools: str | Deck, cards: int | None = None, reverse: bool = False) -> Iterator[Any]:
    """Give each face, lowest first, with how many dice of each pool show it: `(face, count, …)`.

    `tally(deck, cards=5)` gives each card with its count in a hand. In a `Game`, a loop over a
    tally never lists the rolls, so it handles pools that are far too large for `pool` or `deal`.
    """
    return Tallying(hands_of(*pools, cards=cards, reverse=reverse))


def hands_of(*pools: str | Deck, cards: int | None = None, reverse: bool = False) -> Hands:
    if cards is None:
        return hands.of_dice(_notations(pools), bool(reverse))
    if len(pools) != 1:
        raise InputError("tally takes one deck with cards=N, or pools of dice without it")
    return hands.of_cards(pools[0], cards, bool(reverse))


def _notations(pools: Sequence[Any]) -> tuple[str, ...]:
    for dice in pools or [None]:
        if not isinstance(dice, str):
            raise InputTypeError(
                f'a pool is notation such as "5d10", not {shown(dice)}; for a deck, use deal, or '
                "tally with cards=N"
            )
        if playing.context:
            playing.context.notes.update(_notes_on(dice))
    return tuple(pools)


@lru_cache(maxsize=256)
def _notes_on(dice: str) -> tuple[str, ...]:
    return read(dice).notes


class Tallying:
    __slots__ = ("hands", "left", "place")

    def __init__(self, made: Hands) -> None:
        self.hands, self.place, self.left = made, 0, made.sizes

    def __iter__(self) -> "Tallying":
        return self

    def __next__(self) -> tuple[Any, ...]:
        if self.place == len(self.hands.faces):
            raise StopIteration
        numbers = [chosen(ways) for ways in self.hands.ways(self.place, self.left)]
        counts, self.left = self.hands.after(self.left, numbers)
        self.place += 1
        return self.hands.faces[self.place - 1], *counts


def _whole(made: Hands) -> tuple[Any, ...]:
    return tuple(face for face, count in Tallying(made) for _ in range(count))


def picked(listing: Listing) -> Any:
    return listing[0][pick(listing[1])]


def pools_of(dice: str) -> Listing:
    return _listing(
        hands.of_dice(_notations([dice]), None), f"face, count in tally({dice!r})", True
    )


def deals_of(deck: Deck, cards: int) -> Listing:
    made = hands.of_cards(deck, cards, False)
    return _listing(made, f"card, count in tally(deck, cards={cards})", False)


@lru_cache(maxsize=64)
def _listing(made: Hands, loop: str, needs_sorting: bool) -> Listing:
    if made.count() > MAX_OPTIONS:
        raise LimitError(
            f"this has over {MAX_OPTIONS:,} different outcomes; take it a face at a time, with "
            f"`for {loop}: ...`"
        )
    weights = made.listed() if made.faces else {(): 1}
    values = [tuple([made.faces[i] for i in places]) for places in weights]
    values = [tuple(sorted(x)) for x in values] if needs_sorting else values
    return values, tuple(weights.values())

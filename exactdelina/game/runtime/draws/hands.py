"""Pools of dice and hands of cards, drawn one face at a time.

Given how many dice are left, the number that show the next face is binomial, with that face's
share of the faces that are left. For cards it is hypergeometric. So the faces so far matter only
through the numbers left, and a loop over faces merges as it goes.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from itertools import accumulate
from math import comb, prod
from typing import Any, NamedTuple

from exactdelina.base.arguments import integer, shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.dice.evaluate import evaluate
from exactdelina.dice.finite.table import Table
from exactdelina.dice.notation import tree
from exactdelina.dice.notation.parser import read
from exactdelina.game.runtime.draws import values
from exactdelina.game.runtime.draws.values import grouped

MAX_DICE = 10_000
Left = tuple[int, ...]  # for each source, the dice or cards that are still to come
_ways = lru_cache(maxsize=4096)(values.ways)


class Source(NamedTuple):
    """A source is the like dice, or the deck, of one hand. `weights` has an entry for each face."""

    hand: int
    weights: tuple[int, ...]
    rests: tuple[int, ...]  # the weight of the faces after each
    is_deck: bool


class Hands:
    """These are several pools or hands that are drawn together.

    `kept[h]` is the range of places, in the order of `faces`, that hand h keeps.
    """

    def __init__(
        self, faces: Sequence[Any], sources: Sequence[Source], sizes: Left, kept: Sequence[range]
    ) -> None:
        self.faces, self.sources, self.sizes, self.kept = faces, sources, sizes, kept
        self._own = [[i for i, x in enumerate(sources) if x.hand == h] for h in range(len(kept))]
        self._totals = self._by_hand(sizes)
        self._turns: dict[tuple[int, int, Left], list[tuple[Any, Left, int]]] = {}

    def _by_hand(self, numbers: Sequence[int]) -> list[int]:
        return [sum(numbers[i] for i in own) for own in self._own]

    def ways(self, place: int, left: Left) -> list[list[int]]:
        """Give for each source the weight of each number of it that may show this face."""
        return [
            _ways(source.weights[place], source.rests[place], number, source.is_deck)
            for source, number in zip(self.sources, left, strict=True)
        ]

    def after(self, left: Left, numbers: Sequence[int]) -> tuple[list[int], Left]:
        """Give how many of those each hand keeps, and what is then left."""
        later = tuple([a - b for a, b in zip(left, numbers, strict=True)])
        spans = enumerate(zip(self._by_hand(left), self._by_hand(later), strict=True))
        return [self._kept(hand, *span) for hand, span in spans], later

    def turns(self, place: int, left: Left) -> list[tuple[tuple[int, ...], Left, int]]:
        """Give each way for this face to go, as `after` gives it, with its weight."""
        found, *others = (
            self._turns_of(hand, place, tuple(left[i] for i in own))
            for hand, own in enumerate(self._own)
        )
        for more in others:
            found = [(a + x, b + y, v * w) for a, b, v in found for x, y, w in more]
        return found

    def _turns_of(self, hand: int, place: int, left: Left) -> list[tuple[Any, Left, int]]:
        if (key := (hand, place, left)) not in self._turns:
            ways: list[tuple[Left, int]] = [((), 1)]
            for source, n in zip((self.sources[i] for i in self._own[hand]), left, strict=True):
                row = _ways(source.weights[place], source.rests[place], n, source.is_deck)
                ways = [((*x, n - k), v * w) for x, v in ways for k, w in enumerate(row) if w]
            before = sum(left)
            self._turns[key] = [((self._kept(hand, before, sum(x)),), x, w) for x, w in ways]
        return self._turns[key]

    def _kept(self, hand: int, before: int, after: int) -> int:
        """Count the kept ones among the dice that take the number left from `before` to `after`."""
        size, kept = self._totals[hand], self.kept[hand]
        if len(kept) == size:
            return before - after
        return max(min(size - after, kept.stop) - max(size - before, kept.start), 0)

    def count(self) -> int:
        """Bound the different sorted tuples of one hand. For a deck the bound is exact."""
        size, source = len(self.kept[0]), self.sources[0]
        if not source.is_deck:
            each = (
                comb(n + sum(map(bool, x.weights)), n)
                for x, n in zip(self.sources, self.sizes, strict=True)
            )
            return min(comb(size + len(self.faces) - 1, size), prod(each))
        ways = [1] + [0] * size
        for copies in source.weights:
            sums = [0, *accumulate(ways)]
            ways = [sums[n + 1] - sums[max(n - copies, 0)] for n in range(size + 1)]
        return ways[size]

    def listed(self) -> dict[tuple[int, ...], int]:
        """Give the weight of each tuple of one hand.

        It holds indices of `faces`, as those may compare equal.
        """
        size, done = len(self.kept[0]), Counter[tuple[Any, ...]]()
        held: dict[Left, dict[tuple[Any, ...], int]] = {self.sizes: {(): 1}}
        for place in range(len(self.faces)):
            later: dict[Left, dict[tuple[Any, ...], int]] = {}
            for left, starts in held.items():
                for (number,), rest, weight in self.turns(place, left):
                    # A turn's weight counts all the ways to go on. They are taken out again,
                    # unless the tuple is whole.
                    is_whole = len(next(iter(starts))) + number == size
                    found = done if is_whole else later.setdefault(rest, {})
                    weight //= 1 if is_whole else self._ways_on(place, rest)
                    more = (place,) * number
                    for start, earlier in starts.items():
                        longer = start + more
                        found[longer] = found.get(longer, 0) + earlier * weight
            held = later
        return dict(done)

    def _ways_on(self, place: int, left: Left) -> int:
        pairs = zip(self.sources, left, strict=True)
        return prod(comb(x.rests[place], n) if x.is_deck else x.rests[place] ** n for x, n in pairs)


def _source(hand: int, weights: Sequence[int], is_deck: bool) -> Source:
    total = sum(weights)
    return Source(hand, tuple(weights), tuple(total - x for x in accumulate(weights)), is_deck)


@lru_cache(maxsize=16)
def of_dice(notations: tuple[str, ...], reverse: bool | None) -> Hands:
    """Give the hands for some notation. With no order given, the kept dice come first."""
    pools = [_pool(notation) for notation in notations]
    if reverse is None:
        reverse = bool(pools[0][1] and pools[0][1].keeps_highest())
    faces = sorted(
        {int(x) for dice, _ in pools for die, _ in dice for x in die.outcomes}, reverse=reverse
    )
    sources, sizes, kept = [], [], []
    for hand, (dice, keep) in enumerate(pools):
        for die, number in dice:
            weights = dict(die.pairs())
            sources.append(_source(hand, [int(weights.get(x, 0)) for x in faces], False))
            sizes.append(number)
        total = sum(number for _, number in dice)
        size = keep.kept(total) if keep else total
        skip = keep.also if keep else 0
        start = total - size - skip if keep and keep.keeps_highest() != reverse else skip
        kept.append(range(start, start + size))
    return Hands(faces, sources, tuple(sizes), kept)


def _pool(notation: str) -> tuple[list[tuple[Table, int]], tree.Keep | None]:
    node = read(notation).tree
    node = node.as_group() if isinstance(node, tree.Call) else node
    if not isinstance(node, tree.Dice | tree.Group):
        raise InputError(
            f"{notation} is not one pool; write it as in 5d10, 4d6kh3 or {{3d6 & 2d8}}"
        )
    if (
        tree.explodes(node)
        or node.success
        or (type(node) is tree.Dice and (node.explode or type(node.number) is not int))
    ):
        raise InputError(
            f"a pool is a fixed number of dice, and {notation} explodes, counts or rolls its "
            "number; do that part in Python, or use roll"
        )
    if isinstance(node, tree.Dice):
        assert isinstance(node.number, int)
        members: Any = [(node.one(), node.number)]
    else:
        members = node.counted()
    if sum(number for _, number in members) > MAX_DICE:
        raise LimitError(f"a pool may have at most {MAX_DICE:,} dice; for their total, use roll")
    return [(evaluate(member, None), number) for member, number in members], node.keep  # type: ignore[misc]


def of_cards(deck: Any, cards: Any, reverse: bool) -> Hands:
    if isinstance(deck, Mapping):
        counts = [integer(f"the count of {shown(card)}", n, 0) for card, n in deck.items()]
    elif isinstance(deck, Sequence):
        counts = [1] * len(deck)
    else:
        raise InputTypeError(
            f"a deck is a mapping of cards to counts, or a list, not {shown(deck)}"
        )
    if not all(map(_is_card, deck)):
        raise InputTypeError("a card must be a number, a string, an enum or a tuple of those")
    # A card with no copies is still one of the faces.
    kinds, _ = grouped(deck, [1] * len(counts))
    counts = counts if isinstance(deck, Mapping) else grouped(deck, counts)[1]
    if (cards := integer("the number of cards", cards, 0, MAX_DICE)) > sum(counts):
        raise InputError(
            f"the deck has {sum(counts):,} cards, so {cards:,} cannot be dealt; deal fewer"
        )
    pairs = list(zip(kinds, counts, strict=True))
    with suppress(TypeError):  # cards that have no order stay in the deck's
        pairs = sorted(pairs, key=lambda pair: pair[0])
    return _of_cards(tuple(pairs[::-1] if reverse else pairs), cards, repr(kinds))


@lru_cache(maxsize=1024)
def _of_cards(pairs: tuple[tuple[Any, int], ...], cards: int, spelling: str) -> Hands:
    """Give the hand for a deck. `spelling` keeps 1 and True apart in the cache."""
    source = _source(0, [count for _, count in pairs], True)
    return Hands([card for card, _ in pairs], [source], (cards,), [range(cards)])


def _is_card(card: Any) -> bool:
    if isinstance(card, tuple):
        return all(map(_is_card, card))
    return card is None or type(card) in (int, str, bool, float) or isinstance(card, Enum)

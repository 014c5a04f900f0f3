"""Drawing by value: equal cards are one outcome, however many of them there are."""

from collections.abc import Hashable, Iterable, Sequence
from math import comb
from typing import Any

from exactdelina.game.runtime.context import WHOLE_TYPES, current, pick, pick_below, playing
from exactdelina.game.runtime.questions import in_order


def likeness(value: Any) -> Hashable:
    """Give a key that two values share only if no code of the game could tell them apart."""
    kind: Any = type(value)
    if kind in WHOLE_TYPES or kind in (str, bool, bytes):
        return kind, value
    if kind is float:
        return kind, value.hex()
    if isinstance(value, tuple) and not hasattr(value, "__dict__") and not keeps_identity():
        return kind, *map(likeness, value)
    return id(value)


def keeps_identity() -> bool:
    return playing.context is not None and playing.context.keeps_identity


def grouped(values: Iterable[Any], weights: Iterable[int]) -> tuple[list[Any], list[int]]:
    """Give each kind of value with a positive weight, and the total weight of each."""
    groups: dict[Hashable, list[Any]] = {}
    for value, weight in zip(values, weights, strict=False):
        if weight:
            groups.setdefault(likeness(value), [value, 0])[1] += weight
    return [value for value, _ in groups.values()], [weight for _, weight in groups.values()]


def one_of(values: Sequence[Any]) -> Any:
    if type(values) not in (list, tuple, str):
        return values[pick_below(len(values))]
    kinds, counts = grouped(values, [1] * len(values))
    return kinds[pick(counts)]


def several(values: Iterable[Any], weights: Iterable[int], count: int, replace: bool) -> list[Any]:
    """Draw several values. Without `replace`, the weights are numbers of copies."""
    kinds, left = grouped(values, weights)
    asked, drawn = current().asked, list[Any]()
    if asked and asked.alike:
        kinds, left = grouped(asked.alike.representatives(kinds), left)
    if not asked or asked.shows_order or in_order(kinds, asked.alike) is None:
        for _ in range(count):
            drawn.append(kinds[index := pick(left)])
            left[index] -= not replace
        return drawn
    # Each kind's number in turn.
    rest = sum(left)
    for kind, weight in zip(kinds, left, strict=True):
        rest -= weight
        number = pick(ways(weight, rest, count, not replace))
        drawn += [kind] * number
        count -= number
    return drawn


def ways(weight: int, rest: int, count: int, is_deck: bool) -> list[int]:
    """Give for each n the weight of n out of `count` draws being of one kind, and not of the rest.

    That is hypergeometric for a deck, whose weights are numbers of copies, and else binomial.
    """
    if is_deck:
        return [comb(weight, n) * comb(rest, count - n) for n in range(min(count, weight) + 1)]
    return [comb(count, n) * weight**n * rest ** (count - n) for n in range(count + 1)]


def successes(trials: int, good: int, total: int) -> int:
    """Draw the number of successes in some trials, each with a chance of good/total."""
    return pick(ways(good, total - good, trials, is_deck=False))

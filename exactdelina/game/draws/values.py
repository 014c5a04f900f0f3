"""Drawing by value: equal cards are one outcome, however many of them there are."""

from collections.abc import Hashable, Iterable, Sequence
from math import comb
from typing import Any

from exactdelina.game.draws.trail import WHOLE_TYPES, current, pick, pick_below


def likeness(value: Any) -> Hashable:
    """Equal for two values only if no code could tell one from the other, but by `is`."""
    kind: Any = type(value)
    if kind in WHOLE_TYPES or kind in (str, bool, bytes):
        return kind, value
    if kind is float:
        return kind, value.hex()
    if isinstance(value, tuple) and not hasattr(value, "__dict__"):
        return kind, *map(likeness, value)
    return id(value)


def grouped(values: Iterable[Any], weights: Iterable[int]) -> tuple[list[Any], list[int]]:
    """Each kind of value with a positive weight, and the total weight of each."""
    groups: dict[Hashable, list[Any]] = {}
    for value, weight in zip(values, weights, strict=False):
        if weight:
            groups.setdefault(likeness(value), [value, 0])[1] += weight
    return [value for value, _ in groups.values()], [weight for _, weight in groups.values()]


def can_be_sorted(values: Iterable[Any]) -> bool:
    """Whether their order is all that sorting changes, even for `sum` and `max`."""
    kinds = set(map(type, values))
    return len(kinds) <= 1 and kinds <= {str, bool, *WHOLE_TYPES}


def one_of(values: Sequence[Any]) -> Any:
    if type(values) not in (list, tuple, str):
        return values[pick_below(len(values))]
    kinds, counts = grouped(values, [1] * len(values))
    return kinds[pick(counts)]


def several(values: Iterable[Any], weights: Iterable[int], count: int, replace: bool) -> list[Any]:
    """Without `replace`, the weights are numbers of copies."""
    kinds, left = grouped(values, weights)
    drawn: list[Any] = []
    if not (current().unordered and can_be_sorted(kinds)):
        for _ in range(count):
            drawn.append(kinds[index := pick(left)])
            left[index] -= not replace
        return drawn
    # Each kind's number in turn: binomial with replacement, and hypergeometric without.
    rest = sum(left)
    for kind, weight in zip(kinds, left, strict=True):
        rest -= weight
        if replace:
            ways = [comb(count, n) * weight**n * rest ** (count - n) for n in range(count + 1)]
        else:
            ways = [comb(weight, n) * comb(rest, count - n) for n in range(count + 1)]
        number = pick(ways)
        drawn += [kind] * number
        count -= number
    return drawn


def successes(trials: int, good: int, total: int) -> int:
    """Binomial, with a chance of good/total."""
    bad = total - good
    return pick([comb(trials, n) * good**n * bad ** (trials - n) for n in range(trials + 1)])

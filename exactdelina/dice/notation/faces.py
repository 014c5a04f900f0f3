"""A die's own faces: lists, ranges and weights."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import pairwise

from exactdelina.dice.notation.tokens import Tokens
from exactdelina.dice.notation.tree import Dice, Run, Weighted

MAX_WEIGHT = 10**18  # of all faces together, so that a simulation can draw one
_MOST_LISTED, _MOST_RELABELLED = 20, 1000

Listed = tuple[int, ...] | Weighted


def listed(tokens: Tokens) -> Listed:
    """From the opening brace: `{1,1,2}`, `{1..6}` or `{0:2, 3:1}`."""
    runs, is_plain, start = list[Run](), True, tokens.index
    while not runs or tokens.next == ",":
        tokens.take()
        low = high = tokens.signed_number("a face, as in d{1,1,2,3}")
        weight, is_plain = 1, is_plain and tokens.next not in ("..", ":")
        if tokens.next == "..":
            tokens.take()
            if (high := tokens.signed_number("the last face, as in d{1..6}")) < low:
                raise tokens.error("the range runs backward; go from low to high", tokens.index - 1)
        if tokens.next == ":":
            tokens.take()
            weight = tokens.number("a whole number as the weight, as in d{0:2, 3:1}")
        runs.append((low, high, weight))
    tokens.expect("}")
    if not 0 < _weight(runs) <= MAX_WEIGHT:
        raise tokens.error("the weights must add up to between 1 and 1e18; change them", start)
    return tuple(sorted(face for face, _, _ in runs)) if is_plain else of_runs(runs)


def of_runs(runs: Iterable[Run]) -> Listed:
    """They may overlap. A few faces are listed one by one."""
    changes = Counter[int]()
    for low, high, weight in runs:
        changes[low] += weight
        changes[high + 1] -= weight
    merged, level = list[Run](), 0
    for low, end in pairwise(sorted(face for face, change in changes.items() if change)):
        if level := level + changes[low]:
            merged.append((low, end - 1, level))
    if _weight(merged) > _MOST_LISTED:
        return Weighted(tuple(merged))
    return tuple(x for low, high, n in merged for x in range(low, high + 1) for _ in range(n))


def relabelled(
    dice: Dice, value: Callable[[int], int] = int, times: Callable[[int], int] = lambda _: 1
) -> Listed | None:
    """With a new value for each face, or a multiple of its weight. None for a large die."""
    if isinstance(dice.faces, str) or _weight(dice.runs()) > _MOST_RELABELLED:
        return None
    faces = ((x, n) for low, high, n in dice.runs() for x in range(low, high + 1))
    return of_runs((value(x), value(x), n * times(x)) for x, n in faces)


def _weight(runs: Iterable[Run]) -> int:
    return sum((high - low + 1) * weight for low, high, weight in runs)

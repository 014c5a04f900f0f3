"""`roll`: dice notation inside a game, or outside one."""

import random
from bisect import bisect_right
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import Any

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputTypeError
from exactdelina.base.rationals import cleared
from exactdelina.dice.distribution import Distribution, distribution, law_of
from exactdelina.dice.law import Law, window
from exactdelina.game.runtime.context import pick, playing

_TAIL = Fraction(1, 1000)


def roll(dice: str | Distribution) -> int:
    """Give the total of dice notation such as "4d6kh3", or of a `Distribution`.

    Inside a `Game` it is one exact draw. Outside one it really rolls, with `random`.
    """
    if not isinstance(dice, str | Distribution):
        raise InputTypeError(
            f'roll takes notation such as "2d6" or a Distribution, not {shown(dice)}'
        )
    law: Any = law_of(read_in_play(dice) if isinstance(dice, str) else dice)
    (low, high), side = _window(law), 0
    # An endless roll is drawn a stretch at a time: below the stretch, in it, or above it.
    while True:
        outcomes, weights = _stretch(law, low, high, side)
        index = chosen(weights)
        if 0 < index <= len(outcomes):
            return int(outcomes[index - 1])
        side = 1 if index else -1
        low, high = (end + side * (high - low + 1) for end in (low, high))


def up_to(dice: str | Distribution, top: int) -> dict[int, int] | None:
    """Give the weights of a roll's totals, with `top` for all from there on, if it has a lowest."""
    law = law_of(read_in_play(dice) if isinstance(dice, str) else dice)
    if law.low is None:
        return None
    outcomes = law.between(law.low, top - 1) if law.low < top else []
    weights, _ = cleared([*map(law.probability, outcomes), law.at_least(top)])
    return {int(x): int(n) for x, n in zip([*outcomes, top], weights, strict=True) if n}


def chosen(weights: Sequence[int]) -> int:
    """Draw an index by its weight: ideally inside a game, and really outside one."""
    if playing.context:
        return pick(weights)
    running = list(accumulate(weights))
    return bisect_right(running, random.randrange(running[-1]))


def read_in_play(notation: str) -> Distribution:
    """Read notation inside a game, whose report will give the notes on it."""
    found = _read(notation)
    if found.notes and playing.context:
        playing.context.notes.update(found.notes)
    return found


@lru_cache(maxsize=256)
def _read(notation: str) -> Distribution:
    return distribution(notation)


@lru_cache(maxsize=256)
def _window(law: Law) -> tuple[int, int]:
    return window(law, _TAIL)


@lru_cache(maxsize=256)
def _stretch(law: Law, low: int, high: int, side: int) -> tuple[Sequence[int], tuple[int, ...]]:
    """Give the weights and the values of one stretch of an endless roll.

    `side` is the direction in which the roll is already known to lie, if it is.
    """
    outcomes = law.between(low, high)
    below = Fraction(0) if side > 0 else law.at_most(low - 1)
    above = Fraction(0) if side < 0 else law.at_least(high + 1)
    weights, _ = cleared([below, *map(law.probability, outcomes), above])
    return outcomes, tuple(map(int, weights))

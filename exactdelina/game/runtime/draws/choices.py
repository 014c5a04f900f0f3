"""`choose`: a decision of the player's."""

import random
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from types import FrameType
from typing import Any, TypeVar

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.base.spelling import Option
from exactdelina.game.runtime.context import MAX_OPTIONS, NewDraw, pick_below, playing, refuse
from exactdelina.game.runtime.draws.values import grouped
from exactdelina.game.runtime.origins import Line

_Option = TypeVar("_Option")
UNSEEN = (
    "the player sees every variable, and one here holds a shuffled list or a `random()` that is "
    "not yet used up; draw it after the choice, as in `deck.pop(random.randrange(len(deck)))`"
)


class NewChoice(NewDraw):
    """A run has reached a `choose` that its prefix does not answer. `frame` is the caller's."""

    def __init__(self, options: Sequence[Any], frame: FrameType) -> None:
        super().__init__((1,) * len(options))
        self.options, self.line = options, Line(frame.f_code.co_filename, frame.f_lineno)
        self.variables = dict(frame.f_locals)


def choose(options: Iterable[_Option]) -> _Option:
    """Give the player's decision among the options.

    `Game.maximize` and `Game.minimize` find the best one. Outside a game, it is picked at random.
    """
    if not (context := playing.context):
        listed = options_of(options)
        if playing.player and len(listed) > 1:
            return listed[playing.player(listed, sys._getframe(1))]
        return random.choice(listed)
    if not context.may_choose:
        refuse(
            "the player has a choice here, so say what to play for: "
            f"{Option.MAXIMIZE} or {Option.MINIMIZE}"
        )
    try:
        listed = options_of(options)
    except (InputError, InputTypeError) as error:  # the game must not catch it
        refuse(str(error))
    if len(listed) > 1 and len(context.taken) == len(context.prefix):
        if any(draw() for draw in context.draws):
            refuse(UNSEEN)
        context.stop(NewChoice(listed, sys._getframe(1)))
    return listed[pick_below(len(listed))]


def options_of(options: Iterable[_Option]) -> list[_Option]:
    """Give each option once, in an order that does not change from run to run."""
    if not isinstance(options, Iterable):
        raise InputTypeError(
            f'choose takes the options in a list, such as ["roll", "hold"], not {shown(options)}'
        )
    listed = list(islice(options, MAX_OPTIONS + 1))
    if not listed:
        raise InputError("choose has no options here; always offer one, such as None to pass")
    if len(listed) > MAX_OPTIONS:
        raise LimitError(f"choose has over {MAX_OPTIONS:,} options here; offer fewer")
    if isinstance(options, set | frozenset):
        listed.sort(key=_rank)
    return grouped(listed, [1] * len(listed))[0]


def _rank(value: Any) -> tuple[Any, ...]:
    if isinstance(value, int | float):
        return 0, value
    if isinstance(value, tuple | frozenset):
        parts = list(map(_rank, value))
        return 1, parts if isinstance(value, tuple) else sorted(parts)
    return 2, repr(value)

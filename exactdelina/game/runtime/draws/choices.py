"""`choose`: a decision of the player's."""

import random
import sys
from collections.abc import Iterable, Sequence
from itertools import islice
from numbers import Integral
from types import FrameType
from typing import Any, NamedTuple, TypeVar

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError
from exactdelina.base.spelling import Option
from exactdelina.game.runtime.context import MAX_OPTIONS, NewDraw, pick, playing, refuse
from exactdelina.game.runtime.draws.deck import LazyList
from exactdelina.game.runtime.draws.values import grouped
from exactdelina.game.runtime.origins import Line

_Option = TypeVar("_Option")
UNSEEN = (
    "the player sees every variable, and one here holds a shuffled list or a `random()` that is "
    "not yet used up; say what they can see, as in choose(…, sees=hand), or write sees=()"
)
EVERYTHING: Any = object()


class Turn(NamedTuple):
    """It says whose choice it is. `seen` is None, or a list of the one value that they see."""

    player: int = 0
    seen: list[Any] | None = None


class NewChoice(NewDraw):
    """A run has reached a `choose` that its prefix does not answer. `frame` is the caller's."""

    def __init__(self, options: Sequence[Any], turn: Turn, frame: FrameType) -> None:
        super().__init__((1,) * len(options))
        self.options, self.line = options, Line(frame.f_code.co_filename, frame.f_lineno)
        self.turn, self.variables, self.code = turn, dict(frame.f_locals), frame.f_code


def choose(options: Iterable[_Option], *, player: int = 0, sees: Any = EVERYTHING) -> _Option:
    """Give a player's decision among the options.

    `Game.maximize` and `Game.minimize` find the best one. `player` 0 plays for that aim, and 1
    against it. With `sees`, the player knows only those values, the options, and all that they saw
    and chose before. Outside a game, an option is picked at random.
    """
    if not (context := playing.context):
        listed, turn = options_of(options), turn_of(player, sees)
        if playing.player and (len(listed) > 1 or turn.seen):
            return listed[playing.player(listed, sys._getframe(1), turn.seen)]
        return random.choice(listed)
    if not context.may_choose:
        refuse(
            "the player has a choice here, so say what to play for: "
            f"{Option.MAXIMIZE} or {Option.MINIMIZE}"
        )
    try:
        listed, turn = options_of(options), turn_of(player, sees)
    except (InputError, InputTypeError) as error:  # the game must not catch it
        refuse(str(error))
    if len(listed) == 1 and not turn.seen:
        return listed[0]
    if len(context.taken) == len(context.prefix):
        if not turn.seen and any(draw() for draw in context.draws):
            refuse(UNSEEN)
        context.stop(NewChoice(listed, turn, sys._getframe(1)))
    return listed[pick((1,) * len(listed), must_ask=True)]


def turn_of(player: Any = 0, sees: Any = EVERYTHING) -> Turn:
    if not isinstance(player, Integral) or player not in (0, 1):
        raise InputError(f"player is 0, who plays for the aim, or 1, and not {shown(player)}")
    return Turn(int(player), None if sees is EVERYTHING else [_turned_up(sees)])


def _turned_up(value: Any) -> Any:
    """Give a value in which each card has been drawn."""
    if type(value) in (list, LazyList):
        return list(map(_turned_up, value))
    return tuple(map(_turned_up, value)) if type(value) is tuple else value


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

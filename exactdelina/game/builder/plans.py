"""`Plan`: how the call at a location is run, and its outcomes with their weights."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum, auto
from typing import Any, NamedTuple

from exactdelina.game.builder.states import Absorbing
from exactdelina.game.runtime.draws.choices import Turn
from exactdelina.game.runtime.draws.values import likeness


class Dispatch(StrEnum):
    """These are the ways in which a state is left."""

    ONWARD = auto()  # it is at no call
    LISTED = auto()  # the outcomes of its call are known, as a draw's are, or from a summary
    CHOICE = auto()  # the player picks one of the outcomes
    FRAME = auto()  # the callee is inlined: it runs on top of its caller's frame
    SHUFFLE = auto()  # a list becomes a deck whose cards are drawn as they are looked at
    REPLAY = auto()  # the step makes the call, and is run again for each sequence of draws


# One way on from a state: how to make its call, or how that call ends.
Choice = Dispatch | Absorbing


class Plan(NamedTuple):
    """A plan has a call's outcomes, with their weights.

    If every choice just gives the step a scalar, `values` has those.
    """

    dispatch: Dispatch
    choices: Iterable[Choice | tuple[int]]
    weights: tuple[int, ...] = (1,)
    values: Sequence[Any] = ()
    turn: Turn = Turn()  # of a choice


ONWARD = Plan(Dispatch.ONWARD, [Dispatch.ONWARD], values=[None])
FRAME, SHUFFLE, REPLAY = (Plan(x, [x]) for x in (Dispatch.FRAME, Dispatch.SHUFFLE, Dispatch.REPLAY))


class _Values:
    """These are immutable values as choices, each made only if a step must be run by itself."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values

    def __iter__(self) -> Iterator[Absorbing]:
        return (Absorbing("value", (likeness(x), x)) for x in self.values)


def of_values(
    values: Sequence[Any], weights: tuple[int, ...], dispatch: Dispatch = Dispatch.LISTED
) -> Plan:
    return Plan(dispatch, _Values(values), weights, values)


def of_numbers(weights: dict[int, int]) -> Plan:
    return of_values(list(weights), tuple(weights.values()))


def of_exits(exits: list[Any], weights: tuple[int, ...]) -> Plan:
    """Give the plan for a call that has been summarised, from the states in which it ends."""
    is_plain = all(x[0] == "value" for x in exits)
    return Plan(Dispatch.LISTED, exits, weights, [x.detail[1] for x in exits] if is_plain else ())

"""The choices at a call, with their weights."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from exactdelina.game.builder.runs import Choice
from exactdelina.game.builder.states import Absorbing
from exactdelina.game.runtime.draws.values import likeness


class Table(NamedTuple):
    """The choices at a call. Where they are all plain values, `values` has those.

    With `is_decision`, the player picks one of those values.
    """

    choices: Iterable[Choice | tuple[int]]
    weights: tuple[int, ...] = (1,)
    values: Sequence[Any] = ()
    is_decision: bool = False


class Values:
    """Immutable values as choices, made only if a step needs care."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values

    def __iter__(self) -> Iterator[Absorbing]:
        return (Absorbing("value", (likeness(x), x)) for x in self.values)


def of_numbers(weights: dict[int, int]) -> Table:
    return of_endings([Absorbing("value", (x, x)) for x in weights], tuple(weights.values()))


def of_endings(choices: list[Any], weights: tuple[int, ...]) -> Table:
    is_plain = all(choice[0] == "value" for choice in choices)
    return Table(choices, weights, [choice.detail[1] for choice in choices] if is_plain else ())

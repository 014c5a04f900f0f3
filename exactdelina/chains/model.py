"""`Model`: what every way of building a chain offers, and all that the solvers know of a game."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, Protocol, TypeAlias, TypeVar

# A row's chances are in proportion to its weights. Exploring only adds them up, so they may be
# of any type that adds. The solvers in this package take positive integers.
Weight = TypeVar("Weight")
_AnyWeight_co = TypeVar("_AnyWeight_co", covariant=True)
# A reward structure is one total to which edges add. An edge has an amount for some of them.
RewardStructure = tuple[Hashable, ...]
Rewards = tuple[tuple[RewardStructure, int], ...]
Player = int | None
CHANCE: Player = None
# A state's successors, their weights, their rewards (or nothing, if all are empty), and whose
# turn it is. A successor may repeat. It is a plain tuple, as one is made for every state.
Row: TypeAlias = tuple[Sequence[Any], Sequence[Weight], Sequence[Rewards], Player]
Edge = tuple[Any, Rewards]


class Model(Protocol[_AnyWeight_co]):
    """A model has a start, and a row for each state that is not of the type `absorbing_type`."""

    @property
    def start(self) -> Hashable: ...

    @property
    def absorbing_type(self) -> type: ...

    @property
    def extra_work(self) -> int:
        """Give the work that it has done so far, beyond what the number of its edges shows."""

    def expand(self, state: Any) -> Row[_AnyWeight_co]: ...


def row_of(
    edges: Iterable[Edge], weights: Sequence[Weight], player: Player = CHANCE
) -> Row[Weight]:
    """Make a row from its successors, each of which comes with its rewards."""
    successors, rewards = zip(*edges, strict=True)
    return successors, weights, rewards, player


def edges_of(row: Row[Weight]) -> Iterator[tuple[Any, Weight, Rewards]]:
    """Give each successor in a row, with its weight and its rewards."""
    return zip(row[0], row[1], row[2] or repeat(()), strict=False)


def both_rewards(first: Rewards, second: Rewards) -> Rewards:
    """Give the rewards of two edges that are taken in turn."""
    if not first:
        return second
    totals = dict(first)
    for structure, amount in second:
        totals[structure] = totals.get(structure, 0) + amount
    return tuple((structure, total) for structure, total in totals.items() if total)

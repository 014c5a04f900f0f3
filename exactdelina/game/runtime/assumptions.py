"""The assumptions under which a model is built, each of which can be dropped.

A reduction merges states that the game cannot tell apart. Most rest on the source alone. Others
are speculative: a guard raises `Deoptimisation` if one fails, and the model is built again.
"""

from collections.abc import Iterable
from enum import Enum, auto
from types import CodeType
from typing import NamedTuple

from exactdelina.chains.model import RewardStructure


class Reduction(Enum):
    """These are the ways in which states are merged. `docs/solving.md` describes each."""

    SUMMARIES = auto()
    CEILINGS = auto()
    TAIL_CALLS = auto()
    REWARDS = auto()
    PRINTS = auto()
    ALIKE = auto()
    ATOMS = auto()
    ANSWERS = auto()
    LAZY_LISTS = auto()
    READ_ONCE = auto()
    CELLS = auto()
    CAPS = auto()
    DIFFERENCES = auto()
    UNORDERED_SETS = auto()


class Premise(Enum):
    """These are taken to be true of a game until a run shows otherwise."""

    ALL_DRAWS_ARE_SEEN = auto()  # the real generators never move
    TOTALS_ARE_UNSEEN = auto()  # a script's trials never look at what they add up
    NOTHING_RAISES = auto()  # so the order of a loop's turns cannot decide which error comes first


class SavableAt(NamedTuple):
    """The values that are live at this node of a function can be saved as a state."""

    code: CodeType
    kind: str
    position: tuple[int, int, int | None]


class ReadOnce(NamedTuple):
    """No item is read twice, of the lists that are made or shuffled at this position."""

    position: tuple[object, ...]


class IsReward(NamedTuple):
    """This part of the result is an integer whose terms can be left on the edges.

    The structure `()` is the whole result, and `(k,)` is its item k.
    """

    structure: RewardStructure


Assumption = Reduction | Premise | SavableAt | ReadOnce | IsReward


class Assumptions:
    """Every assumption holds until it is dropped, and is never taken up again."""

    switched_off: Iterable[Reduction] = ()  # from the start, so that tests can show what each does

    def __init__(self) -> None:
        self.dropped: set[Assumption] = set(self.switched_off)
        self.reasons: list[str] = []  # in the user's words, for those that cost states

    def holds(self, assumption: Assumption) -> bool:
        return assumption not in self.dropped

    def drop(self, assumption: Assumption, reason: str = "") -> None:
        self.dropped.add(assumption)
        self.reasons += [reason] * bool(reason)

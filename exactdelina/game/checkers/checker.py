"""`Checker`: what the answers need of a chain, however it is solved."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdelina.chains.model import RewardStructure
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.states import Absorbing
from exactdelina.game.checkers.results import Counted, with_part
from exactdelina.game.runtime.heap.snapshots import Loader

Windows = Mapping[RewardStructure, tuple[float, float]]
# A sum of moments: for each channel and order, the factor of each ending.
Terms = dict[tuple[RewardStructure | None, int], dict[int, Fraction | int]]
ABOVE, BELOW = inf, -inf


class Final(NamedTuple):
    """An ending of the base, with a total for each window."""

    node: int
    totals: tuple[float, ...]
    mark: str = "final"


class Checker(ABC):
    """With no `base`, it is the game's own chain. The defaults are for one that is closed."""

    proof = ""  # the argument that covers its endless states
    has_long_tails = False

    def __init__(self, builder: Builder, base: "Checker | None", windows: Windows | None) -> None:
        self.builder, self.windows = builder, dict(windows or {})
        self.base: Any = base or self

    @property
    @abstractmethod
    def is_closed(self) -> bool:
        """Whether every ending has been found, with all the ways to it."""

    @property
    @abstractmethod
    def absorbing(self) -> list[int]: ...

    @property
    @abstractmethod
    def never(self) -> list[int]:
        """The nodes that stand for never ending. Each proves that this has a chance."""

    @property
    @abstractmethod
    def work(self) -> int: ...

    @property
    @abstractmethod
    def size(self) -> int:
        """Its states."""

    @abstractmethod
    def state(self, node: int) -> Any:
        """Of an ending: an `Absorbing` in a base, and else a `Final`."""

    @abstractmethod
    def structures(self) -> set[RewardStructure]:
        """Those that a base adds to."""

    @abstractmethod
    def extent(self, structure: RewardStructure) -> tuple[float, float]:
        """Bounds on the channel's final value, in a base."""

    @abstractmethod
    def with_windows(self, windows: Windows) -> "Checker | None":
        """None if this base cannot tell those totals apart."""

    @abstractmethod
    def explore(self, work: float | None = None) -> bool:
        """The first look. Whether it found every state."""

    @abstractmethod
    def bounds(self, terms: Terms, bits: int) -> tuple[mpq, mpq]:
        """On the sum over the endings found, about 2^−bits apart."""

    @abstractmethod
    def exact(self, terms: Terms, most_bits: float, most_work: float = inf) -> mpq | None:
        """The sum, if it is a fraction that can be had within those limits."""

    def infinite_signs(self, terms: Terms) -> set[int]:
        """The signs of the terms that are proved to be infinite."""
        return set()

    def is_endless(self) -> bool:
        """Whether no amount of exploring can close it."""
        return False

    def close(self) -> bool:
        """Go on until every state is found, unless there seems to be no end to them."""
        return self.explore()

    def grow(self, bits: int | None = None) -> bool:
        """With `bits`, towards less doubt at that precision. False if nothing was allowed."""
        return False

    def unexplored(self, bits: int) -> tuple[mpq, mpq]:
        """The chance that is not accounted for, and a bound on the error of that."""
        return mpq(0), mpq(0)

    def why_open(self) -> str:
        return self.builder.why_open()

    def terminal(self, node: int) -> Absorbing:
        state = self.state(node)
        return self.base.state(state.node) if self.windows else state  # type: ignore[no-any-return]

    def last(self, terminal: Absorbing, structure: RewardStructure) -> int:
        """What an ending that counts the channel adds to it."""
        (value,) = Loader(self.builder.heap.constants).values(terminal.detail)
        return int(value[structure[0]] if structure else value)

    def result(self, node: int) -> Any:
        """A fresh copy, with a `Counted` for each total that is not known exactly."""
        totals = self.state(node).totals if self.windows else ()
        return self.result_of(self.terminal(node), dict(zip(self.windows, totals, strict=True)))

    def result_of(self, terminal: Absorbing, known: Mapping[RewardStructure, float]) -> Any:
        (value,) = Loader(self.builder.heap.constants).values(terminal.detail)
        for structure in self.base.structures().intersection(terminal.counted):
            part: Any = int(value[structure[0]] if structure else value)
            if (total := known.get(structure)) is None:
                part = Counted(structure, part, -inf, inf)
            elif total in (ABOVE, BELOW):
                low, high = self.base.extent(structure)
                start, end = self.windows[structure]
                part = Counted(
                    structure, part, *((end + 1, high) if total > 0 else (low, start - 1))
                )
            else:
                part += total
            value = with_part(value, structure, part)
        return value

"""`Checker`: the one protocol through which a question sees a chain, however that is solved."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from exactdelina.bignum import mpq
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.model import RewardStructure
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.states import Absorbing
from exactdelina.game.checkers.results import Counted, scaled, with_part
from exactdelina.game.runtime.heap.snapshots import Loader
from exactdelina.real.number import Real

# For some reward structures, the range of final values that a question must tell apart.
Windows = Mapping[RewardStructure, tuple[float, float]]
# A sum of moments: for each reward structure and order, the factor of each absorbing state.
Terms = dict[tuple[RewardStructure | None, int], dict[int, Fraction | int]]
ABOVE, BELOW = inf, -inf


class Final(NamedTuple):
    """This is an absorbing state of a base, with a total, ABOVE or BELOW for each window."""

    node: int
    totals: tuple[float, ...]
    mark: str = "final"


class Checker(ABC):
    """A checker with no windows is its own `base`. The defaults are for one that is closed."""

    proof = ""  # the argument that covers its endless states
    has_long_tails = False
    frontier_counts_as_never = False  # the open states are among `never`, with a bounded doubt

    def __init__(self, builder: Builder, base: "Checker | None", windows: Windows | None) -> None:
        self.builder, self.windows, self.base = builder, dict(windows or {}), base or self
        self.build = builder.build  # it is out of date once the builder's has moved on
        self._lasts: dict[RewardStructure, dict[int, int]] = {}

    @property
    @abstractmethod
    def is_closed(self) -> bool:
        """Tell whether every absorbing state has been found, with all the ways to it."""

    @property
    @abstractmethod
    def absorbing(self) -> list[int]: ...

    @property
    @abstractmethod
    def never(self) -> list[int]:
        """Give the nodes that stand for never ending. Each proves that this has a chance."""

    @property
    @abstractmethod
    def work(self) -> int: ...

    @property
    @abstractmethod
    def size(self) -> int:
        """Count the states that are not absorbing."""

    @abstractmethod
    def state(self, node: int) -> Any:
        """Give an absorbing node's state: an `Absorbing` in a base, and else a `Final`."""

    @abstractmethod
    def explore(self, work: float | None = None) -> bool:
        """Take the first look, and tell whether that has found every state."""

    @abstractmethod
    def bounds(self, terms: Terms, bits: int) -> tuple[mpq, mpq]:
        """Bound a sum over the absorbing states that have been found, to about 2^−bits."""

    @abstractmethod
    def exact(self, terms: Terms, most_bits: float, most_work: float = inf) -> mpq | None:
        """Give that sum, if it is a fraction that can be had within those limits."""

    def structures(self) -> set[RewardStructure]:
        """Give the reward structures to which the base adds."""
        return self.base.structures()

    def extent(self, structure: RewardStructure) -> tuple[float, float]:
        """Bound a total's final value."""
        return self.base.extent(structure)

    def with_windows(self, windows: Windows, needs_chain: bool) -> "Checker | None":
        """Give a checker whose windows hold these, or None if the base cannot tell totals apart.

        If it `needs_chain`, the totals are put in the states wherever that can be done.
        """
        return self.base.with_windows(windows, needs_chain)

    def drop(self) -> None:  # noqa: B027
        """Free whatever the base keeps for these windows."""

    @property
    def chain(self) -> Explorer | None:
        """Give the chain, if it has every state of the game and is listed one state at a time."""
        return None

    @property
    def model(self) -> Any:
        """Give the model that the base was built from, with procedures if the base has them."""
        return self.builder.space.generator

    @property
    def has_procedures(self) -> bool:
        return False

    @property
    def surely_ends(self) -> bool:
        """Tell whether the game is proved to end, though its states do not run out."""
        return False

    @property
    def is_critical(self) -> bool:
        """Tell whether the game is proved to take an infinite time on average, but only just."""
        return False

    def arrived(self, bits: int) -> Mapping[int, int] | None:
        """Give weights in proportion to the chances of the absorbing states, if it is open."""
        return None

    def by_series(self, nodes: Sequence[int] | None, with_never: bool) -> Real | None:
        """Give the chance of these nodes, and perhaps of never ending, if a series has it.

        None in the place of the nodes stands for no absorbing state, whether found yet or not.
        """
        return None

    def beyond(self, answer: Callable[[Any], Any], bits: int) -> mpq | None:
        """Bound Σ chance·answer² and Σ chance·|answer| over what has not been explored."""
        return None

    def infinite_signs(self, terms: Terms) -> set[int]:
        """Give the signs of the terms that are proved to be infinite."""
        return set()

    def is_endless(self) -> bool:
        """Tell whether no amount of exploring can close it."""
        return False

    def close(self) -> bool:
        """Go on until every state is found, unless there seems to be no end to them."""
        return self.explore()

    def grow(self, bits: int | None = None) -> bool:
        """Explore further, towards less doubt at that precision. Tell if any more was allowed."""
        return False

    def unexplored(self, bits: int) -> tuple[mpq, mpq]:
        """Give the chance that is not accounted for, and a bound on the error of that."""
        return mpq(0), mpq(0)

    def why_open(self) -> str:
        return self.builder.why_open()

    def terminal(self, node: int) -> Absorbing:
        """Give the game's own absorbing state for an absorbing node."""
        state = self.state(node)
        return self.base.state(state.node) if self.windows else state  # type: ignore[no-any-return]

    def lasts(self, structure: RewardStructure) -> dict[int, int]:
        """Give what each absorbing state of a closed base adds to a total that it returns."""
        if structure not in self._lasts:
            found = ((node, self.terminal(node)) for node in self.absorbing)
            counting = ((node, self._loaded(x)) for node, x in found if structure in x.counted)
            self._lasts[structure] = {node: _part(value, structure) for node, value in counting}
        return self._lasts[structure]

    def _loaded(self, terminal: Absorbing) -> Any:
        return Loader(self.builder.heap.constants).values(terminal.detail)[0]

    def result(self, node: int) -> Any:
        """Give a fresh copy of a result, with a `Counted` for each total that is not known."""
        totals = self.state(node).totals if self.windows else ()
        return self.result_of(self.terminal(node), dict(zip(self.windows, totals, strict=True)))

    def result_of(self, terminal: Absorbing, known: Mapping[RewardStructure, float]) -> Any:
        value = self._loaded(terminal)
        for structure in self.base.structures().intersection(terminal.counted):
            part: Any = _part(value, structure)
            if (total := known.get(structure)) is None:
                part = Counted(structure, part, -inf, inf)
            elif total in (ABOVE, BELOW):
                (low, high), (start, end) = self.base.extent(structure), self.windows[structure]
                ends = (end + 1, high) if total > 0 else (low, start - 1)
                part = Counted(structure, part, *ends)
            else:
                part += total
            value = with_part(value, structure, part)
        return scaled(value)


def _part(result: Any, structure: RewardStructure) -> int:
    return int(result[structure[0]] if structure else result)

"""The model checker for a chain whose frontier is far out in a growing pool, and mostly escapes."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.model import RewardStructure
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.states import Absorbing
from exactdelina.game.checkers.checker import Windows
from exactdelina.game.checkers.explicit import FIRST_WORK, ExplicitChecker
from exactdelina.game.unbounded.escape import Escape
from exactdelina.game.unbounded.growing import GrowingPool, High
from exactdelina.game.unbounded.slots import Parts
from exactdelina.game.unbounded.systems import Phase
from exactdelina.real.number import Real
from exactdelina.series import choose

_FIRST_WORK = 600
_SMALL_RISK = mpq(1, 2**20)
_ESCAPES = (
    "Proved by escape: far out, the pool keeps growing unless a throw goes a way whose chance "
    "shrinks geometrically with its size, which bounds all that was not explored."
)
_IS_DELINA = (
    "Proved by a series: this is Delina's loop, so it goes on forever with an infinite product."
)


class GrowingPoolChecker(ExplicitChecker):
    frontier_counts_as_never = True

    def __init__(
        self,
        builder: Builder,
        explorer: Explorer,
        base: ExplicitChecker | None = None,
        windows: Windows | None = None,
    ) -> None:
        super().__init__(builder, explorer, base, windows)
        self.explorer.stride = 1  # a pool may double with each row
        self._floors: tuple[int, dict[int, tuple[Escape, int]]] = -1, {}
        self._doubt: tuple[Any, tuple[mpq, mpq]] | None = None

    @property
    def model(self) -> GrowingPool:
        return self.base.explorer.model  # type: ignore[return-value]

    @property
    def chain(self) -> None:
        return None

    def by_series(self, nodes: Sequence[int] | None, with_never: bool) -> Real | None:
        """Delina's loop goes on for ever with an infinite product, and else ends in one way."""
        if not (delina := self.model.delina) or not (delina.terminal or nodes is None):
            return None
        if bool(nodes) == with_never:
            return Real(int(with_never))
        return (choose.value if with_never else choose.complement)(delina.product)

    @cached_property
    def proof(self) -> str:  # type: ignore[override]
        return _IS_DELINA if self.model.delina else _ESCAPES

    def _base_state(self, node: int) -> Any:
        state = self.explorer.states[node]
        return self.base.explorer.states[state[0]] if self.windows else state

    def _escaping(self) -> dict[int, tuple[Escape, int]]:
        """Give the open nodes that have a bound, with their floors."""
        if self._floors[0] != self.work:
            self._floors = self.work, {}
            for node in self.explorer.frontier():
                if type(state := self._base_state(node)) is High:
                    escape = self.model.escape(state.phase.system)
                    if (floor := escape.floor(*state)) is not None:
                        self._floors[1][node] = escape, floor
        return self._floors[1]

    @property
    def never(self) -> list[int]:
        found = self._escaping().items()
        return super().never + [x for x, (way, floor) in found if way.risk(floor, _SMALL_RISK) < 1]

    def is_endless(self) -> bool:
        return not self.explore()

    def explore(self, work: float | None = None) -> bool:
        """Explore until the frontier is proved to escape, where it can be."""
        if not self.work:
            self.builder.grow(self.explorer, _FIRST_WORK)
            can_escape = any(
                self.model.escape(x).has_safe_phase for x in self.model.abstraction.systems
            )
            while can_escape and self.work < FIRST_WORK and not self._has_escaped() and self.grow():
                pass
        return self.is_closed

    def _has_escaped(self) -> bool:
        frontier, never = self.explorer.frontier(), self.never
        if all(self.model.escape(x).is_tame for x in self.model.abstraction.systems):
            return set(never) >= set(frontier)
        return bool(never) or not frontier

    def grow(self, bits: int | None = None) -> bool:
        """Explore all open states in turn, as the likeliest are those in least doubt."""
        return self.builder.grow(self.explorer, self.work + self.explorer.model.extra_work)

    def unexplored(self, bits: int) -> tuple[mpq, mpq]:
        flow = self.moments(None, bits).flow(0)
        if not self._doubt or self._doubt[0] is not flow:
            escaping, total = self._escaping(), mpq(0)
            for node in self.explorer.frontier():
                way = escaping.get(node)
                risk = min(way[0].risk(way[1], mpq(1, flow.scale)), 1) if way else 1
                total += max(flow.arrived.get(node, 0), 0) * risk
            self._doubt = flow, (total / flow.scale, mpq(flow.error, flow.scale))
        return self._doubt[1]

    def why_open(self) -> str:
        if self.builder.pace.must_stop():
            return self.builder.pace.shortage()
        return "the pool can grow without end"

    def beyond(self, answer: Callable[[Any], Any], bits: int) -> mpq | None:
        """Bound Σ chance·answer² and Σ chance·|answer| over the results still to come.

        `answer` must take a part of a result. It gives None where that is no number.

        A result at move t has |answer| ≤ |C| + V + B·(t + 1), where C is its rewards' total at
        the frontier, V ≥ 1 bounds the rest of the answer there, and B is the most that a move adds
        to either. So both sums are at most 3·risk·(C² + V² + B²·stretch) for each open node.
        """
        escaping, total = self._escaping(), mpq(0)
        if len(escaping) < len(self.explorer.frontier()):
            return None
        for escape in {way for way, _ in escaping.values()}:
            if not escape.is_tame or (growth := self._growth(escape, answer)) is None:
                return None
            nodes = [node for node, (way, _) in escaping.items() if way is escape]
            risk = escape.risk(min(escaping[node][1] for node in nodes), mpq(1, 4**bits))
            height = max(self._base_state(node).level for node in nodes) - escape.system.threshold
            start, slope, step = growth
            squares = sum(
                self.bounds({(structure, 2): dict.fromkeys(nodes, 1)}, bits)[1]
                for structure in self.structures()
            )
            total += 3 * risk * (squares + (start + slope * height) ** 2 + step**2 * escape.stretch)
        return total

    def _growth(self, escape: Escape, answer: Callable[[Any], Any]) -> tuple[mpq, mpq, mpq] | None:
        """Give bounds on an answer at the threshold and on its growth with the level, and B."""
        moves = [move for phase in escape.system.phases for move in phase.moves]
        sizes = [[answer(x) for x in pair] for pair in self._results(escape)]
        if any(x is None for pair in sizes for x in pair):
            return None
        start = max([mpq(1), *(abs(mpq(low)) for low, _ in sizes)])
        slope = max([mpq(0), *(abs(mpq(high - low)) for low, high in sizes)])
        reward = max(sum(abs(amount) for _, amount in move.label) for move in moves)
        return start, slope, reward + slope * max(x.rise for x in moves if type(x.target) is Phase)

    def _results(self, escape: Escape) -> Iterator[list[Any]]:
        """Give each result of the system, with no totals, at its threshold and a level higher."""
        system, known = escape.system, dict[RewardStructure, float].fromkeys(self.structures(), 0)
        for target in {move.target for phase in system.phases for move in phase.moves}:
            if type(target) is Parts:
                pair: Any = [system.slots.at(target, system.threshold + up) for up in (0, 1)]
            else:
                pair = [target] * 2 if type(target) is Absorbing and target.kind == "result" else []
            if pair:
                yield [self.result_of(terminal, known) for terminal in pair]

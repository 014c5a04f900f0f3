"""The states beyond some level of a counter, as finitely many phases with known rules."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd, inf
from typing import Any, NamedTuple

from exactdelina.base.rationals import cleared
from exactdelina.chains import graph
from exactdelina.game.builder.states import Absorbing, State
from exactdelina.game.runtime.symbolic.counters import MULTIPLIED, Unprovable
from exactdelina.game.runtime.symbolic.pools import USED_WHOLE, LoopTest
from exactdelina.game.unbounded.slots import Parts, Slots
from exactdelina.game.unbounded.stepping import Stepper
from exactdelina.game.unbounded.throws import Throw, throw_from

NO_POOL = "it rolls no growing pool"
_PHASES_TO_A_POOL = 8


class Move(NamedTuple):
    """A move goes to a phase at level times·N + rise, to a result with N, or to a real state."""

    target: Phase | Parts | State
    label: Any
    times: int = 1
    rise: int = 0


class Phase:
    """A phase is a control state of the system.

    Its moves have fixed `weights`, or those of a `throw`.
    """

    def __init__(self, system: CounterSystem, parts: Parts) -> None:
        self.system, self.parts = system, parts
        self.moves: list[Move] = []
        self.weights: Sequence[int] = ()
        self.throw: Throw | None = None


class CounterSystem:
    """A counter system is the closure of a seed.

    Every phase acts as its moves say, at each level from `threshold` up. A phase that is not plain
    keeps the level of the one before it, so it is never met lower down.
    """

    def __init__(self, seed: Parts, stepper: Stepper, needs_pool: bool) -> None:
        self.slots: Slots = stepper.slots
        self.phases: list[Phase] = []
        self._stepper, self._known = stepper, dict[Parts, Phase]()
        self.has_pool = False
        probe, (seed, level) = stepper.probe, seed.levelled()
        probe.most = level
        self._phase(seed)
        for count, phase in enumerate(self.phases):
            if needs_pool and count == _PHASES_TO_A_POOL and not self.has_pool:
                raise Unprovable(NO_POOL)
            self._expand(phase)
        self.threshold = min(level, 0) if probe.threshold == -inf else int(probe.threshold)
        moves = [move for phase in self.phases for move in phase.moves]
        self.multiplies = any(move.times > 1 for move in moves)
        if needs_pool and not self.has_pool:
            raise Unprovable(NO_POOL)
        if not self.has_pool and self.multiplies:
            raise Unprovable(MULTIPLIED)
        if not self.has_pool and any(type(move.target) is Parts for move in moves):
            raise Unprovable("the result holds the value that grows; return a separate count")

    def _phase(self, parts: Parts) -> Phase:
        if parts not in self._known:
            self._known[parts] = Phase(self, parts)
            self.phases.append(self._known[parts])
        return self._known[parts]

    def _expand(self, phase: Phase) -> None:
        stepper = self._stepper
        state = stepper.slots.joined(phase.parts, stepper.probe)
        try:
            chances = stepper.chances(state)
            ways, phase.weights = list(chances), tuple(cleared(chances.values())[0])
        except LoopTest as test:
            at = stepper.space.program.locations[state[1]]
            if phase.parts.loops != (True,) or at.node.kind != "loop":
                raise Unprovable(USED_WHOLE) from None
            phase.throw, self.has_pool = throw_from(state, test.left, stepper), True
            ways = phase.throw.ways
        phase.moves = [self._move(*way) for way in ways]

    def _move(self, state: State, label: Any) -> Move:
        parts, probe = self._stepper.parts(state), self._stepper.probe
        if parts is None or (parts.is_plain and not any(parts.scales)):
            return Move(state, label)
        if type(state) is Absorbing:
            if not parts.is_plain:
                raise Unprovable(USED_WHOLE)
            return Move(parts, label)
        if not parts.is_plain:
            return Move(self._phase(parts), label)
        times, rest = divmod(gcd(*parts.scales), probe.detail.period)
        if rest or times == 1:
            parts, rise = parts.levelled()
            return Move(self._phase(parts), label, 1, rise)
        parts, rise = parts.scaled([scale // times for scale in parts.scales]).levelled()
        probe.needs(-((rise - 1) // (times - 1)))  # from there on it gains a level at least
        return Move(self._phase(parts), label, times, rise)

    def rises(self, moves: Sequence[Sequence[Move]]) -> list[tuple[int, int, int]]:
        """Give the two phases' numbers and the least rise in level, for some of the moves."""
        numbers = {phase: number for number, phase in enumerate(self.phases)}
        return [
            (number, numbers[target], (times - 1) * self.threshold + rise)
            for number, row in enumerate(moves)
            for target, _, times, rise in row
            if type(target) is Phase
        ]

    def can_rise(self) -> bool:
        """Tell whether it holds endlessly many states that follow each other."""
        return graph.has_rising_cycle(self.rises([phase.moves for phase in self.phases]))

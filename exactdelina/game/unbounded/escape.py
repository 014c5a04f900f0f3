"""How likely a game with a growing pool is to stop, once it is far out.

A move is common if it keeps a chance as the pool grows, and else rare. After c turns of a throw,
its rare moves have a chance of at most r^⌊c/m⌋ together. A phase is safe if the common moves from
it never leave the system, and each of their cycles gains a level.

Let there be P phases, and let no path of common moves from a safe phase dip by more than D.
A path of t moves is a simple path and at least ⌊t/P⌋ cycles. So from level h it is then at level
h − D + ⌊t/P⌋ or more. With c for a throw's turns at level h − D, the chance that it ever makes a
rare move is at most P·m·r^⌊c/m⌋/(1 − r). Without one, the game never ends.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from exactdelina.base.rationals import as_mpq
from exactdelina.bignum import mpfr, mpq, rounding
from exactdelina.chains import graph
from exactdelina.game.builder.states import Absorbing
from exactdelina.game.unbounded.slots import Parts
from exactdelina.game.unbounded.systems import CounterSystem, Move, Phase

_Rises = Sequence[tuple[int, int, int]]
_BITS = 64


class Escape:
    """If the system `is_tame`, all this holds for paths with rare moves too, until they end."""

    def __init__(self, system: CounterSystem) -> None:
        self.system, phases = system, system.phases
        common = [_common(phase) for phase in phases]
        rises, every = system.rises(common), system.rises([phase.moves for phase in phases])
        sources = defaultdict[int, list[int]](list)
        for source, target, _ in rises:
            sources[target].append(source)
        leaving = [i for i, row in enumerate(common) if any(type(x[0]) is not Phase for x in row)]
        unsafe = graph.reached([*leaving, *_stalling(rises, len(phases))], sources)
        kinds = {type(move.target) for phase in phases for move in phase.moves}
        self.is_tame = not (
            unsafe or system.multiplies or kinds - {Phase, Parts, Absorbing}
        ) and not _stalling(every, len(phases))
        dips = _dips([x for x in (every if self.is_tame else rises) if x[0] not in unsafe])
        self._dips = {x: dips.get(i, 0) for i, x in enumerate(phases) if i not in unsafe}
        risky = [i for i, x in enumerate(phases) if len(common[i]) < len(x.moves)]
        self._throws = [throw for i in risky if (throw := phases[i].throw)]
        self._risky = {phases[i] for i in graph.reached(risky, sources)}

    @property
    def has_safe_phase(self) -> bool:
        return bool(self._dips)

    def floor(self, phase: Phase, level: int) -> int | None:
        """Give h − D, if the bound applies."""
        if phase in self._dips and (low := level - self._dips[phase]) >= self.system.threshold:
            return low
        return None

    def is_certain(self, phase: Phase, level: int) -> bool:
        return phase not in self._risky and self.floor(phase, level) is not None

    def risk(self, floor: int, least: mpq) -> mpq:
        """Give the bound on ever making a rare move, raised to `least` to keep it short."""
        total = mpfr(0)
        with rounding(_BITS, 1):
            for throw in self._throws:
                block, ratio = throw.chain.decay
                steps = len(self.system.phases) * block
                total += mpfr(steps / (1 - ratio)) * mpfr(ratio) ** (throw.turns(floor) // block)
        return as_mpq(total) if total > least else least

    @property
    def stretch(self) -> mpq:
        """Give a factor such that Σ (t + 1)²·(the bound for move t) ≤ factor·`risk`.

        In block i of P·m moves, t + 1 ≤ P·m·(i + 1); and Σ (i + 1)²·r^i ≤ 2/(1 − r)³.
        """
        decays = (throw.chain.decay for throw in self._throws)
        return max(
            (2 * (len(self.system.phases) * m / (1 - r)) ** 2 for m, r in decays), default=mpq(0)
        )


def _common(phase: Phase) -> list[Move]:
    throw = phase.throw
    return [x for i, x in enumerate(phase.moves) if not throw or i in throw.chain.common]


def _stalling(rises: _Rises, size: int) -> list[int]:
    """Give the SCCs with a cycle that gains no level. A simple cycle has at most `size` moves."""
    targets: dict[int, Any] = {node: [] for node in range(size)}
    for source, target, _ in rises:
        targets[source].append(target)
    found: list[int] = []
    for part in map(set, graph.lowest_first(targets)):
        inside = [(a, b, 1 - (size + 1) * rise) for a, b, rise in rises if {a, b} <= part]
        found += part if graph.has_rising_cycle(inside) else []
    return found


def _dips(rises: _Rises) -> dict[int, int]:
    """Give how far a path from each phase can fall. No cycle may fall."""
    dips: dict[int, int] = {}
    while deeper := [
        (a, x) for a, b, rise in rises if (x := dips.get(b, 0) - rise) > dips.get(a, 0)
    ]:
        dips |= deeper
    return dips

"""The chain of a game with a growing pool. Far out, its rows come from a counter system."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from exactdelina.base.errors import LimitError
from exactdelina.chains.model import CHANCE, Row, row_of
from exactdelina.game.builder.states import NEVER, START, Absorbing, location_number
from exactdelina.game.unbounded.abstraction import CounterAbstraction
from exactdelina.game.unbounded.escape import Escape
from exactdelina.game.unbounded.slots import Parts
from exactdelina.game.unbounded.systems import CounterSystem, Move, Phase
from exactdelina.series.product import Product, of_powers

_LONGEST_WEIGHT = 2**25  # bits
_BITS_OF_AN_EDGE = 256
_LONGEST_LEAD = 200  # steps without a draw


class High(NamedTuple):
    phase: Phase
    level: int


class Delina(NamedTuple):
    """The game goes on forever with the chance `product`. Any `terminal` is its only other fate."""

    product: Product
    terminal: Absorbing | None


class GrowingPool:
    start, absorbing_type = START, Absorbing

    def __init__(self, abstraction: CounterAbstraction) -> None:
        self.abstraction, self._escapes, self._bits = abstraction, dict[CounterSystem, Escape](), 0

    @property
    def extra_work(self) -> int:
        return self.abstraction.space.generator.extra_work + self._bits // _BITS_OF_AN_EDGE

    def escape(self, system: CounterSystem) -> Escape:
        if system not in self._escapes:
            self._escapes[system] = Escape(system)
        return self._escapes[system]

    def expand(self, state: Any) -> Row[int]:
        if type(state) is not High:
            found = self.abstraction.located(state)
            return ([High(*found)], (1,), (), CHANCE) if found else self.abstraction.expand(state)
        phase, level = state
        if self.escape(phase.system).is_certain(phase, level):
            return [NEVER], (1,), (), CHANCE
        weights = phase.weights
        if throw := phase.throw:
            bits = (turns := throw.turns(level)) * (throw.chain.unit - 1).bit_length()
            if bits > _LONGEST_WEIGHT:
                raise LimitError(
                    f"the chances for a pool of {turns:,} dice are too long to hold; start with "
                    "fewer dice, or ask for fewer digits"
                )
            weights, self._bits = throw.chain.weights(turns), self._bits + bits
        kept = [(move, weight) for move, weight in zip(phase.moves, weights, strict=True) if weight]
        edges = [(self._after(phase, level, move), move.label) for move, _ in kept]
        return row_of(edges, tuple([weight for _, weight in kept]))

    def _after(self, phase: Phase, level: int, move: Move) -> Any:
        system, target = phase.system, move.target
        if type(target) is Phase:
            if (level := move.times * level + move.rise) >= system.threshold:
                return High(target, level)
            target = target.parts
        return system.slots.at(target, level) if type(target) is Parts else target

    def location(self, state: Any) -> int | None:
        if type(state) is High:
            return state.phase.parts.shape[0]  # type: ignore[no-any-return]
        return None if self.abstraction.located(state) else location_number(state)

    @cached_property
    def delina(self) -> Delina | None:
        """Recognise a game of one throw, which fails with q^turns or else comes round larger."""
        state: Any = START
        for _ in range(_LONGEST_LEAD):
            if type(state) is Absorbing or (type(state) is High and state.phase.throw):
                break
            if len(following := set(self.expand(state)[0])) > 1:
                return None
            state = following.pop()
        if type(state) is not High or not (throw := state.phase.throw):
            return None
        phase, level = state
        rises, stops, absorbing = set[int](), list[int](), set[Any]()
        for outcome, move in enumerate(phase.moves):
            *_, last = path = list(_onward(move))
            heights = [level + sum(x.rise for x in path[: i + 1]) for i in range(len(path))]
            if min(heights) < phase.system.threshold or any(x.times > 1 for x in path):
                return None
            if last.target is phase:
                rises.add(heights[-1] - level)
            elif type(last.target) in (Absorbing, Parts):
                stops.append(outcome)
                absorbing.add(last.target)
            else:
                return None
        miss = throw.chain.as_power(stops)
        if len(rises) != 1 or (rise := rises.pop()) < 1 or miss is None or not 0 < miss < 1:
            return None
        top, bottom = map(int, miss.as_integer_ratio())
        only = absorbing.pop() if len(absorbing) == 1 else None
        return Delina(
            of_powers(top, bottom, throw.turns(level), throw.dice.scale * rise),
            only if type(only) is Absorbing and not only.counted else None,
        )


def _onward(move: Move) -> Iterator[Move]:
    """Give the move, and those that surely follow it."""
    for _ in range(_LONGEST_LEAD):
        yield move
        if type(phase := move.target) is not Phase or phase.throw or len(phase.moves) > 1:
            return
        move = phase.moves[0]

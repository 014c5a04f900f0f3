"""Running states that hold stand-ins."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.chains.model import both_rewards, edges_of
from exactdelina.game.builder.space import StateSpace
from exactdelina.game.builder.states import REPLAY, State
from exactdelina.game.frontend.syntax import PREFIX
from exactdelina.game.runtime.symbolic.counters import Probe, Unprovable
from exactdelina.game.runtime.symbolic.pools import far_range
from exactdelina.game.unbounded.slots import Parts, Slots

Chances = dict[tuple[State, Any], mpq]  # of each next state, with its edge's label
UNCLOSED = "more than one value grows"
CUT_SHORT = "the search for a rule was cut short"
_FAR_NAMES = {"taken": True, "range": far_range}
_MOST_REPLAYS = 20_000


@contextmanager
def cut_at_every_loop(space: StateSpace) -> Iterator[None]:
    """Cut each loop at its head for the length of a block.

    A step then never turns a loop twice, and a state is made before each round begins.
    """
    cells = [(space.program.cells[PREFIX + name], new) for name, new in _FAR_NAMES.items()]
    usual = [(cell, cell.cell_contents) for cell, _ in cells]
    try:
        for cell, value in cells:
            cell.cell_contents = value
        yield
    finally:
        for cell, value in usual:
            cell.cell_contents = value


class Stepper:
    """A stepper runs states for one probe.

    It gives up once the game's work has grown by `effort`.
    """

    def __init__(self, space: StateSpace, probe: Probe, effort: float) -> None:
        self.space, self.probe, self.slots = space, probe, Slots(space.workspace)
        self.limit = space.generator.extra_work + effort
        self._parts: dict[State, Parts | None] = {}

    def parts(self, state: State) -> Parts | None:
        if state not in self._parts:
            self._parts[state] = self.slots.split(state)
        return self._parts[state]

    def chances(self, state: State) -> Chances:
        """Give a state's successors with their chances.

        Draws that are replayed are followed to their end.
        """
        generator, found = self.space.generator, defaultdict[tuple[State, Any], mpq](mpq)
        waiting: list[tuple[State, mpq, Any]] = [(state, mpq(1), ())]
        if self.space.summaries.must_stop():
            raise Unprovable(CUT_SHORT)
        for count, (start, chance, before) in enumerate(waiting):
            if generator.extra_work > self.limit or count > _MOST_REPLAYS:
                raise Unprovable(UNCLOSED)
            share = chance / sum((row := generator.expand(start))[1])
            for target, weight, label in edges_of(row):
                if target[0] == REPLAY:
                    waiting.append((target, share * weight, both_rewards(before, label)))
                else:
                    found[target, both_rewards(before, label)] += share * weight
        return found

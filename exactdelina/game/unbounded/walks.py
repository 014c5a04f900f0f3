"""A game with one far counter, as procedures: each runs until the counter has come down a way.

Beyond the threshold the rules do not depend on the level. So coming down one level is the same
procedure wherever it starts, and a rise of j levels is j calls of it.
"""

from typing import Any, NamedTuple

from exactdelina.chains.model import Row, row_of
from exactdelina.chains.recursive.procedures import ROOT, Calls, Procedures
from exactdelina.game.builder.states import START, Absorbing, State, location_number
from exactdelina.game.unbounded.abstraction import CounterAbstraction
from exactdelina.game.unbounded.systems import Phase

_LONGEST_RUN = 64  # of calls for one level each. Beyond it, they take halves


class Above(NamedTuple):
    """The game is in a phase, that many levels above the floor. Below 0, a procedure has ended."""

    phase: Phase
    height: int


class _Out(NamedTuple):
    """The counter is gone, and the game goes on from a real state."""

    state: State


class PoolFoundError(Exception):
    """The game is not a walk."""


class Walks:
    """A procedure starts at its `Above`. The game's own floor is the system's threshold."""

    def __init__(self, abstraction: CounterAbstraction) -> None:
        self.abstraction = abstraction
        self._located: dict[State, Above] = {}

    def expand(self, procedure: Any, state: Any) -> Row[int] | Calls | None:
        if type(state) in (Absorbing, _Out):
            return None
        if type(state) is not Above:
            if not (found := self.abstraction.located(state)):
                return self.abstraction.expand(state)
            if found[0].system.has_pool:
                raise PoolFoundError
            self._located[state] = state = Above(found[0], found[1] - found[0].system.threshold)
        phase, height = state
        if height < 0:
            return None
        if height or procedure is START:
            return Calls(Above(phase, _span(procedure, height) - 1))
        edges = [
            (Above(x.target, x.rise) if type(x.target) is Phase else _Out(x.target), x.label)
            for x in phase.moves
        ]
        return row_of(edges, phase.weights)

    def after(self, procedure: Any, state: Any, terminal: Any) -> tuple[Any, Any]:
        if type(terminal) is _Out:
            return terminal.state if procedure is START else terminal, ()
        height = (state if type(state) is Above else self._located[state]).height
        phase, height = terminal.phase, height - (_span(procedure, height) - 1) + terminal.height
        if height >= 0 or procedure is not START:
            return Above(phase, height), ()
        return phase.system.slots.at(phase.parts, phase.system.threshold + height), ()

    def location(self, procedure: Any, state: Any) -> int | None:
        """Give the number of the location that is run, where a state has been given its row."""
        if type(state) is Above:
            return None if state.height or procedure is START else state.phase.parts.shape[0]
        return None if state in self._located else location_number(state)


def leaves_for_good(chain: Procedures) -> dict[int, int] | None:
    """Give the node to which each call and each exit jumps, if the counter never comes back down.

    That is so where it only counts, as the points of a game that must be won by two do.
    """
    inner = [x for procedure, exits in chain.exits.items() if procedure != ROOT for x in exits]
    if type(chain.model) is not Walks or any(type(chain.states[x]) is not _Out for x in inner):
        return None
    calls = (found for call, found in chain.returns.items() if chain.owners[call] == ROOT)
    onward = {chain.states[x]: target for found in calls for x, target in found.items()}
    return chain.callees | {x: onward[chain.states[x]] for x in inner}


def _span(procedure: Any, height: int) -> int:
    """Give the levels that one call comes down.

    It starts below its caller's start, so calls end.
    """
    if height <= _LONGEST_RUN or (procedure is not START and not procedure.height):
        return 1
    return 1 << height.bit_length() - 1

"""A recursive game, as procedures: one for each call's arguments."""

from typing import Any, NamedTuple

from exactdelina.chains.model import Row
from exactdelina.chains.recursive.procedures import Calls
from exactdelina.game.builder.generator import StateGenerator
from exactdelina.game.builder.space import StateSpace
from exactdelina.game.builder.states import START, Absorbing, State, location_number
from exactdelina.game.reductions.rewards import Mode


class _Entry(NamedTuple):
    start: State
    mode: Mode


class Recursion:
    def __init__(self, space: StateSpace) -> None:
        self._shared = space.generators
        self._generators: dict[Any, StateGenerator] = {START: space.generator}

    def expand(self, procedure: Any, state: Any) -> Row[int] | Calls | None:
        if type(state) is Absorbing:
            return None
        if type(state) is _Entry:
            self._generators[procedure] = self._shared.of_call(state.start, state.mode)
            state = state.start
        generator = self._generators[procedure]
        return (
            Calls(_Entry(*call)) if (call := generator.pushed(state)) else generator.expand(state)
        )

    def after(self, procedure: Any, state: Any, terminal: Any) -> tuple[Any, Any]:
        return self._generators[procedure].replayer.run(state, terminal)

    def location(self, procedure: Any, state: Any) -> int | None:
        return None if type(state) is _Entry else location_number(state)

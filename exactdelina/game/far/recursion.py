"""A recursive game, as procedures: one for each call's arguments."""

from typing import Any, NamedTuple

from exactdelina.chains.exploring import Row
from exactdelina.chains.nested.procedures import Calls
from exactdelina.game.running.machine import Machine
from exactdelina.game.running.rules import Rules
from exactdelina.game.running.states import START, Ending, State, place_number
from exactdelina.game.steps.counters import Mode


class _Entry(NamedTuple):
    start: State
    mode: Mode


class Recursion:
    def __init__(self, machine: Machine) -> None:
        self._helpers = machine.helpers
        self._rules: dict[Any, Rules] = {START: machine.rules}

    def row(self, procedure: Any, state: Any) -> Row | Calls | None:
        if type(state) is Ending:
            return None
        if type(state) is _Entry:
            self._rules[procedure] = Rules(self._helpers, mode=state.mode)
            state = state.start
        rules = self._rules[procedure]
        return Calls(_Entry(*call)) if (call := rules.pushed(state)) else rules.row(state)

    def after(self, procedure: Any, state: Any, ending: Any) -> tuple[Any, Any]:
        return self._rules[procedure].run(state, ending, ())

    def place(self, procedure: Any, state: Any) -> int | None:
        return None if type(state) is _Entry else place_number(state)

"""One chain for several calls of a game, so that they share the states that they have in common."""

from collections.abc import Sequence

from exactdelina.chains.exploring import Row
from exactdelina.game.running.callees import Call
from exactdelina.game.running.rules import Rules
from exactdelina.game.running.runs import NotAloneError
from exactdelina.game.running.states import ENTRY, REPLAY, START, State
from exactdelina.game.steps.routine import Graph


class Starts:
    """The start leads to an entry for each call, in order."""

    def __init__(self, rules: Rules, calls: Sequence[Call], graph: Graph | None) -> None:
        self.rules, self.calls, self.graph = rules, calls, graph

    @property
    def burden(self) -> int:
        return self.rules.burden

    def row(self, state: State) -> Row:
        if state == START:
            return [((ENTRY, i), ()) for i in range(len(self.calls))], (1,) * len(self.calls)
        if state[0] != ENTRY:
            return self.rules.row(state)
        self.rules.root = self.calls[state[1]], self.graph
        row = self.rules.row(START)
        if any(target[0] == REPLAY for target, _ in row[0]):  # it would not say of which call
            raise NotAloneError
        return row

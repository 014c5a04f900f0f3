"""One chain for several calls of a game, so that they share the states that they have in common."""

from collections.abc import Sequence

from exactdelina.chains.exploring import Row
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.generator import StateGenerator
from exactdelina.game.builder.program import ControlFlowGraph
from exactdelina.game.builder.runs import MustInlineError
from exactdelina.game.builder.states import ENTRY, REPLAY, START, State


class Starts:
    """The start leads to an entry for each call, in order."""

    def __init__(
        self, generator: StateGenerator, calls: Sequence[Call], graph: ControlFlowGraph | None
    ) -> None:
        self.generator, self.calls, self.graph = generator, calls, graph

    @property
    def extra_work(self) -> int:
        return self.generator.extra_work

    def row(self, state: State) -> Row:
        if state == START:
            return [((ENTRY, i), ()) for i in range(len(self.calls))], (1,) * len(self.calls)
        if state[0] != ENTRY:
            return self.generator.row(state)
        self.generator.root = self.calls[state[1]], self.graph
        row = self.generator.row(START)
        if any(target[0] == REPLAY for target, _ in row[0]):  # it would not say of which call
            raise MustInlineError
        return row

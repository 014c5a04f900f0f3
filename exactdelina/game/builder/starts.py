"""One chain for several calls of a game, so that they share the states that they have in common."""

from collections.abc import Sequence

from exactdelina.chains.model import CHANCE, Row
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.generator import StateGenerator
from exactdelina.game.builder.program import ControlFlowGraph
from exactdelina.game.builder.runs import MustInlineError
from exactdelina.game.builder.states import ENTRY, REPLAY, START, Absorbing, State


class Starts:
    """In this model the start leads to an entry for each call, in order."""

    start, absorbing_type = START, Absorbing

    def __init__(
        self, generator: StateGenerator, calls: Sequence[Call], graph: ControlFlowGraph | None
    ) -> None:
        self.generator, self.calls, self.graph = generator, calls, graph

    @property
    def extra_work(self) -> int:
        return self.generator.extra_work

    def expand(self, state: State) -> Row[int]:
        if state == START:
            return [(ENTRY, i) for i in range(len(self.calls))], (1,) * len(self.calls), (), CHANCE
        if state[0] != ENTRY:
            return self.generator.expand(state)
        self.generator.replayer.root = self.calls[state[1]], self.graph
        row = self.generator.expand(START)
        if any(target[0] == REPLAY for target in row[0]):  # it would not say of which call
            raise MustInlineError
        return row

"""The long run: the result of one call among endlessly many.

It is built from an ordinary game, so that every reduction is proved for all of the calls:

    while _more(2):
        play()
    return play()

A state at the toss `_more` is a *gate*, and holds all that one call passes on to the next. With
every toss forced to go on, the gates have their long-run shares. The model starts with those
shares, at the other side of each toss.
"""

import ast
import random
from collections.abc import Callable
from types import FunctionType
from typing import Any

from exactdelina.base.errors import LimitError
from exactdelina.base.rationals import cleared, from_mpq
from exactdelina.chains import flow, stationary
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.model import CHANCE, Edge, Row, edges_of, row_of
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.generator import Generators, StateGenerator
from exactdelina.game.builder.replay import Root
from exactdelina.game.builder.states import NEVER, START, Absorbing, State, location_number
from exactdelina.game.frontend import generated, source
from exactdelina.game.runtime.assumptions import IsReward
from exactdelina.game.runtime.context import Deoptimisation
from exactdelina.game.runtime.origins import Line

TOSS = {"_more": random.randrange}
MOST_GATES = 20_000
_MOST_WORK, _STRIDE = 6_000_000, 20_000


def repeated(earlier: list[ast.stmt], last: list[ast.stmt]) -> list[ast.stmt]:
    """Give the body of a long-run game, which must see the names in `TOSS`."""
    loop: Any = generated.line("while _more(2): pass")
    loop.body = earlier
    return [loop, *last]


def of_call(call: Call, line: Line) -> Call:
    """Give the long-run game of a call, whose arguments are kept from one time to the next."""
    values = {f"_{place}": x for place, x in enumerate(call.args)}
    passed = [*values, *(f"{name}=_{name}_" for name, _ in call.options)]
    values |= {f"_{name}_": x for name, x in call.options}
    text = f"_play({', '.join(passed)})"
    body = repeated([generated.line(f"_unused = {text}")], [generated.line(f"return {text}")])
    definition = generated.definition_of("long_run", "", body)
    names = {"__name__": "__main__", "_play": call.callee, **values, **TOSS}
    return Call(generated.function_from(definition, names, {}, line), (), ())


class LongRunGenerator(StateGenerator):
    """`tossing` is the ordinary game. `found` has the long run, once the start is expanded."""

    def __init__(
        self, shared: Generators, root: Root, line: Line, must_stop: Callable[[], bool]
    ) -> None:
        self.tossing, self.found = shared.of_game(root), stationary.LongRun({}, 0, 0)
        super().__init__(shared, START, "result", root)
        self._line, self._must_stop = line, must_stop

    def expand(self, state: State) -> Row[int]:
        return self._first_row() if state == START else self.tossing.expand(state)

    def _first_row(self) -> Row[int]:
        explorer = Explorer(model := _Endless(self.tossing))
        while not explorer.is_closed:
            explorer.grow(_STRIDE, lambda: False)
            for structure in explorer.structures():  # what is passed on must be in the states
                raise Deoptimisation(IsReward(structure))
            is_large = len(model.exits) > MOST_GATES or explorer.work > _MOST_WORK
            if not explorer.is_closed and (is_large or self._must_stop()):
                raise LimitError(
                    f"{self._line}: the long run needs finitely many states, and these had not "
                    f"run out after {explorer.size:,}; put a cap on what passes from one trial "
                    "to the next, or solve a fixed number of trials as one function"
                )
        gates = {explorer.node_of(state): edge for state, edge in model.exits.items()}
        self.found = stationary.long_run(explorer.solver, gates)
        shares = self.found.shares
        ends = ((x, NEVER if x == flow.NEVER else explorer.states[x]) for x in shares)
        edges = [gates.get(node) or (state, ()) for node, state in ends]
        return row_of(edges, cleared(list(map(from_mpq, shares.values())))[0])


class _Endless:
    """In this model every toss goes on. `exits` has the other edge of each gate."""

    start, absorbing_type = START, Absorbing

    def __init__(self, generator: StateGenerator) -> None:
        assert generator.replayer.root
        self._generator, self.exits = generator, dict[State, Edge]()
        self._locations = generator.states.locations
        function: FunctionType = generator.replayer.root[0].callee
        body = getattr(source.definition(function), "body", ())
        toss = next(x for x in body if isinstance(x, ast.While))
        self._toss = Line(function.__code__.co_filename, toss.lineno)

    @property
    def extra_work(self) -> int:
        return self._generator.extra_work

    def expand(self, state: State) -> Row[int]:
        row, number = self._generator.expand(state), location_number(state)
        if number is None or (at := self._locations[number]).line != self._toss or not at.is_call:
            return row
        (last, _, paid), (onward, _, rewards) = edges_of(row)  # for 0 and for 1
        self.exits[state] = last, paid
        return [onward], (1,), [rewards], CHANCE

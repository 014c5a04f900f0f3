"""`Replayer`: one edge at a time, by running the game with a prefix of its draws.

A run that asks for one more draw is stopped, and becomes a state whose edges are that draw's
outcomes. That is sound only for code that repeats itself, so a sample of the runs is made twice.
"""

from typing import Any

from exactdelina.chains.model import Edge
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.decisions import Decisions
from exactdelina.game.builder.program import ControlFlowGraph
from exactdelina.game.builder.runs import Runner
from exactdelina.game.builder.states import CALLING, REPLAY, RESTART, START, Absorbing, State
from exactdelina.game.runtime.assumptions import Premise
from exactdelina.game.runtime.context import UNREPEATABLE, NewDraw, Refusal
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.draws.choices import NewChoice
from exactdelina.game.runtime.heap.constants import value_key

Root = tuple[Call, ControlFlowGraph | None]
_TRIES = 20  # for a run during which another thread may have drawn
# The first runs are all made twice, and then one in so many: of a library's, and of any others.
_ALWAYS_REPEATED, _REPEATED_EVERY, SELDOM = 50, 8, 64
_HIDDEN_DRAW = (
    "something draws here in a way that cannot be intercepted; make the draw with `random` or "
    "`numpy.random`"
)


def _gist(edge: Edge) -> Any:
    """Give what two runs of one edge must agree on.

    CPython may give an error the next line, once it has joined two instructions into one.
    """
    is_error = type(edge[0]) is Absorbing and edge[0].kind in ("error", "raises")
    return edge[0].kind if is_error else edge


class Replayer:
    """A replayer finds a state's edges one at a time.

    If it `is_wary`, the game may draw from the real generators, so each run is watched.
    """

    def __init__(self, runner: Runner, root: Root | None) -> None:
        self.runner, self.root, self.decisions = runner, root, Decisions(runner)
        self._heap, program, self._states, self._context = runner.workspace[:4]
        self.is_wary = self._heap.reach.has_library or not program.holds(Premise.ALL_DRAWS_ARE_SEEN)

    def run(self, state: State, choice: Any, prefix: tuple[int, ...] = ()) -> Edge:
        self._states.extra_work += 10 + len(prefix)
        context = self._context
        try:
            once = self._without_real_draws if self.is_wary else self._once
            edge = once(state, choice, prefix)
            context.runs += 1
            every = _REPEATED_EVERY if self.is_wary else SELDOM
            is_due = context.runs < _ALWAYS_REPEATED or context.runs % every == 0
            if is_due and not context.has_symbols:  # which cannot be compared
                constants = len(self._heap.constants.values)
                # A value that cannot be taken apart, such as a path, is a new constant each time.
                again = once(state, choice, prefix)
                if _gist(again) != _gist(edge) and self._is_only_values(constants):
                    raise Refusal(UNREPEATABLE)
            return edge
        except Refusal as refusal:
            refusal.line = refusal.line or self.runner.line_of(state)
            raise

    def _is_only_values(self, start: int) -> bool:
        return all(value_key(x) is not None for x in self._heap.constants.values[start:])

    def _once(self, state: State, choice: Any, prefix: tuple[int, ...]) -> Edge:
        self._context.begin(prefix)
        try:
            if state[0] in (START[0], RESTART):
                assert self.root
                if state != START:
                    self._states.applied(state[1])
                edge = self.runner.started(*self.root)
            elif state[0] == CALLING:
                edge = self.runner.helper_started(*state[1:])
            else:
                edge = self.runner.resumed(state, choice)
            if self._context.signal:
                raise self._context.signal
        except NewDraw as draw:
            edge = (REPLAY, state, choice, prefix, draw.weights), ()
            if isinstance(draw, NewChoice):
                self.decisions.add_replayed(edge[0], draw)
        finally:
            self._heap.reset()
        if len(self._context.taken) < len(prefix):
            raise Refusal(UNREPEATABLE)
        return edge

    def _without_real_draws(self, state: State, choice: Any, prefix: tuple[int, ...]) -> Edge:
        for _ in range(_TRIES):
            before = patches.real_state()
            edge = self._once(state, choice, prefix)
            if patches.real_state() == before:
                return edge
        self._context.drew_really = True
        raise Refusal(_HIDDEN_DRAW)

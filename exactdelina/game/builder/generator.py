"""`StateGenerator`: a game, or one call in it, as a `Model`.

A row is first found edge by edge, by replay. Once a shape has had enough edges, its rows come from
generated code. That is tried as if nothing could go wrong: if the step draws, raises or meets a
guard, the row is replayed after all.
"""

from collections.abc import Callable, Hashable
from typing import Any

from exactdelina.base.watchdog import Interrupted
from exactdelina.chains.model import CHANCE, Edge, Row, both_rewards, row_of
from exactdelina.game.builder import callees, mixtures, plans, rows
from exactdelina.game.builder.dispatch import Dispatcher
from exactdelina.game.builder.plans import Dispatch, Plan
from exactdelina.game.builder.replay import SELDOM, Replayer, Root
from exactdelina.game.builder.runs import MustInlineError, Runner, Workspace
from exactdelina.game.builder.states import (
    BOXED,
    CALLING,
    NEVER,
    REPLAY,
    START,
    Absorbing,
    Shape,
    State,
    location_number,
)
from exactdelina.game.builder.summaries import Summaries
from exactdelina.game.frontend.codegen import RETURNS
from exactdelina.game.reductions.rewards import Mode
from exactdelina.game.runtime.heap.kinds import UnsavableError
from exactdelina.game.runtime.heap.snapshots import Saver
from exactdelina.game.runtime.parameters import Ratios

_EDGES_TO_COMPILE = 60
_MISSES_TO_RECOMPILE, _MORE_PATIENCE = 150, 6
_CHOICE = Dispatch.CHOICE


class _Site:
    """A site has what is known of the states with one head: their plans, and their code.

    `patience` counts down the edges that miss the generated code, until that is compiled afresh.
    """

    __slots__ = ("code", "key", "patience", "plans", "rows", "shape", "waited")

    def __init__(self, shape: Shape, key: Callable[[State], Hashable]) -> None:
        self.shape, self.key, self.plans = shape, key, dict[Hashable, Plan]()
        self.code: rows.RowCode | None = None
        is_whole = shape.head == shape.location.number
        self.patience = self.waited = 0 if is_whole else _EDGES_TO_COMPILE
        self.rows = 0  # until the next that is found twice


class Generators:
    """It holds what the generators of a game, and of the calls in it, have in common."""

    def __init__(self, workspace: Workspace, must_stop: Callable[[], bool]) -> None:
        self.workspace, self.sites = workspace, dict[int, _Site]()
        self.summaries = Summaries(workspace, self.of_call, must_stop)
        self.dispatcher = Dispatcher(workspace, self.summaries)

    def of_game(self, root: Root) -> "StateGenerator":
        self.sites.clear()
        return StateGenerator(self, START, "result", root)

    def of_call(self, start: State, mode: Mode = "used") -> "StateGenerator":
        return StateGenerator(self, start, mode, None)


class StateGenerator:
    absorbing_type = Absorbing

    def __init__(self, shared: Generators, start: State, mode: Mode, root: Root | None) -> None:
        self.start, self._sites, self._dispatcher = start, shared.sites, shared.dispatcher
        self.runner = Runner(shared.workspace, mode)
        self.heap, self._program, self.states, self._context = shared.workspace[:4]
        self.replayer = Replayer(self.runner, root)
        self.decisions = self.replayer.decisions
        self._misses = 0

    @property
    def extra_work(self) -> int:
        return self.states.extra_work

    def expand(self, state: State) -> Row[int]:
        """Give a state's row. The first few lines run for nearly every state."""
        if (site := self._sites.get(state[0])) is None:
            if state[0] < 0:
                return self._of_other(state)
            shape = self.states.shape(state[0])
            site = self._sites[shape.head] = _Site(shape, self._dispatcher.operand_key(shape))
        dispatch, _, weights, values, turn = plan = site.plans.get(site.key(state)) or self._plan(
            site, state
        )
        if dispatch is _CHOICE:
            self.decisions.add(state, values, turn)
        if values and (code := site.code or self._code(site, len(values))):
            if (context := self._context).signal or context.prefix:
                context.begin()
            try:
                successors, rewards = code(state, values, self._finish)
                site.rows -= 1
                is_due = site.rows <= 0 or self._misses
                if (
                    not is_due or self._is_sound(site, state, plan, successors)
                ) and not context.signal:
                    return (
                        successors,
                        weights,
                        rewards,
                        turn.player if dispatch is _CHOICE else CHANCE,
                    )
            except (Interrupted, KeyboardInterrupt, MemoryError):
                raise
            except BaseException:
                self.heap.reset()
        return self._replayed(state, plan)

    def _plan(self, site: _Site, state: State) -> Plan:
        plan = self._dispatcher.plan(state) if site.shape.location.is_call else plans.ONWARD
        if state[0] in self._dispatcher.always_inlined:
            site.key, site.plans = len, {}
        return site.plans.setdefault(site.key(state), plan)

    def _code(self, site: _Site, edges: int) -> rows.RowCode | None:
        """Count some edges that had no code, and compile that if it is now worth it."""
        site.patience -= edges
        if site.patience >= 0 or self.replayer.is_wary or site.shape.location.routine.graph.cells:
            return None
        site.patience = site.waited = max(_MISSES_TO_RECOMPILE, _MORE_PATIENCE * site.waited)
        site.code = rows.compiled(site.shape, self.states)
        return site.code

    def _finish(self, out: list[Any], stack: tuple[State, ...], inputs: tuple[Any, ...]) -> Edge:
        self._misses += out[0] != RETURNS
        return self.runner.settled(out, stack, inputs)

    def _is_sound(self, site: _Site, state: State, plan: Plan, successors: list[State]) -> bool:
        """Find a sample of the rows twice, and drop code whose guards keep missing."""
        code, is_sound = site.code, True
        assert code
        site.patience -= self._misses
        self.states.extra_work += 5 * self._misses
        if site.rows <= 0 and not self._context.signal:
            is_sound = code(state, plan.values, self._finish)[0] == successors
            site.rows = is_sound * (SELDOM**4 if site.shape.is_bare else SELDOM)
        if site.patience < 0:
            site.code = None
        self._misses = 0
        return is_sound

    def _replayed(self, state: State, plan: Plan) -> Row[int]:
        edges = [(NEVER, ()) if x == NEVER else self.replayer.run(state, x) for x in plan.choices]
        if self._context.has_uniforms and plan.dispatch is not _CHOICE:
            return mixtures.row_across_cuts(state, edges, plan, self.replayer)
        return row_of(edges, plan.weights, plan.turn.player if plan.dispatch is _CHOICE else CHANCE)

    def _of_other(self, state: State) -> Row[int]:
        """Give the row of a state that is not flat."""
        if state == NEVER:
            return [NEVER], (1,), (), CHANCE
        if state[0] == REPLAY:
            _, origin, choice, prefix, weights = state
            places = (place for place, weight in enumerate(weights) if weight)
            edges = [self.replayer.run(origin, choice, (*prefix, place)) for place in places]
            player = found.player if (found := self.decisions.found.get(state)) else CHANCE
            if type(weights) is Ratios:
                if self.runner.is_helper:  # a summary has only numbers
                    raise MustInlineError
                pairs = zip(edges, filter(None, weights.labels), strict=True)
                edges = [(x, both_rewards(paid, label)) for (x, paid), label in pairs]
            return row_of(edges, list(filter(None, weights)), player)
        is_call = state[0] == BOXED and self._program.locations[state[1]].is_call
        plan = self._dispatcher.plan(state) if is_call else plans.ONWARD
        if plan.dispatch is _CHOICE:
            self.decisions.add(state, plan.values, plan.turn)
        return self._replayed(state, plan)

    def pushed(self, state: State) -> tuple[State, Mode] | None:
        """If the state would push a frame, give the start of that call by itself, and its mode."""
        number = location_number(state)
        if number is None or not (location := self._program.locations[number]).is_call:
            return None
        if self._dispatcher.plan(state) is not plans.FRAME:
            return None
        self._context.begin()
        try:
            with self.states.visiting(state) as at:
                if location.as_tail(at.frame):
                    return None
                call, graph = callees.called_at(at.frame, self._program)
                if graph and graph.passes_atoms:
                    raise MustInlineError
                saver = Saver(self.heap.constants, without_draws=True)
                snapshot = saver.snapshot(self.heap.changed(), call, call.framing)
        except (UnsavableError, RecursionError):
            raise MustInlineError from None
        return (CALLING, snapshot, None), location.callee_mode

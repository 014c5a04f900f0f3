"""`Dispatcher`: the one decision, for each call, of how it is run."""

import ast
from collections.abc import Callable, Hashable
from operator import itemgetter
from types import FunctionType

from exactdelina.game.builder import callees, orbits, plans, shapes
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.plans import Dispatch, Plan
from exactdelina.game.builder.program import ControlFlowGraph, Location
from exactdelina.game.builder.runs import Workspace
from exactdelina.game.builder.states import (
    CALLING,
    Absorbing,
    Position,
    Shape,
    State,
    location_number,
)
from exactdelina.game.builder.summaries import Summaries
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.assumptions import Reduction
from exactdelina.game.runtime.context import NewDraw, Refusal
from exactdelina.game.runtime.draws.cards import Pending
from exactdelina.game.runtime.draws.choices import choose
from exactdelina.game.runtime.draws.explosions import added_up
from exactdelina.game.runtime.draws.rolls import roll, up_to
from exactdelina.game.runtime.draws.values import grouped, likeness
from exactdelina.game.runtime.heap.kinds import UnsavableError
from exactdelina.game.runtime.heap.snapshots import Saver
from exactdelina.game.runtime.origins import owner


def _is_fixed_call(location: Location, graph: ControlFlowGraph) -> bool:
    """Tell whether a call reaches this graph whatever scalars it is passed."""
    is_spread = any(isinstance(x, ast.Starred) for x in location.node.code.call.args)
    return not is_spread and owner(graph.scope.code.co_filename) == "user"


class Dispatcher:
    def __init__(self, workspace: Workspace, summaries: Summaries) -> None:
        self._workspace, self._summaries = workspace, summaries
        self._heap, self._program, self._states, self._context = workspace[:4]
        self._tables: dict[Hashable, Plan] = {}
        self._pending: dict[Hashable, Pending] = {}
        self._merged: dict[tuple[Location, int], tuple[Plan, Plan]] = {}  # the first keeps its id
        self.always_inlined: set[int] = set()  # the heads whose callee is, whatever their slots

    def plan(self, state: State) -> Plan:
        """Decide how to leave a state that is at a call."""
        number = location_number(state)
        assert number is not None
        location = self._program.locations[number]
        plan = self._lumped(self._whole(state, location), location)
        if not location.atom or not plan.values:
            return plan
        with self._states.visiting(state) as at:
            keys = orbits.orbits(location.atom, at, self._program.locations, self._program.facts)
        return plan if keys is None else plans.of_numbers(orbits.merged(location.atom, plan, keys))

    def _whole(self, state: State, location: Location) -> Plan:
        """Give a plan that has each of the call's outcomes."""
        self._context.begin()
        with self._states.visiting(state) as at:
            try:
                spelled = Call(*location.operands(at.frame, None))
                call, graph = callees.prepared(callees.spelled_out(spelled), self._program)
            except (Exception, NewDraw, Refusal):  # the step meets it again, at its own line
                return plans.REPLAY
            if call.callee is added_up and (own := self._of_an_endless_roll(spelled, location)):
                return own
            if own := self._of_a_draw(call, location) or self._of_a_sample(call, location, at):
                return own
            subject, inlined = (graph, plans.FRAME) if graph else (location.line, plans.REPLAY)
            if not self._may_summarise(subject, location):
                if graph and state[0] >= 0 and _is_fixed_call(location, graph):
                    self.always_inlined.add(state[0])
                return inlined
            try:
                saver = Saver(self._heap.constants, without_draws=True)
                snapshot = saver.snapshot(self._heap.changed(), call, call.framing)
            except (UnsavableError, RecursionError):
                return inlined
        try:
            start = CALLING, snapshot, None if graph else location.asked
            return self._summaries.of(start, subject) or inlined
        except Refusal as refusal:
            refusal.line = refusal.line or location.line
            raise

    def _of_a_draw(self, call: Call, location: Location) -> Plan | None:
        """Give the plan for a call whose outcomes are known without running it."""
        if call.callee is choose:
            if not (found := self._context.may_choose and callees.plain_choice(call)):
                return plans.REPLAY
            options, turn = found
            dispatch = Dispatch.CHOICE if options[1:] or turn.seen else Dispatch.LISTED
            return plans.of_values(options, (1,) * len(options), dispatch)._replace(turn=turn)
        if faces := callees.faces(call):
            if faces not in self._tables:
                self._tables[faces] = plans.of_numbers(dict.fromkeys(faces, 1))
            return self._tables[faces]
        if listed := callees.listing(call, self._program):
            return plans.of_values(*listed)
        cards = callees.list_to_shuffle(call)
        if cards is not None and self._program.holds(Reduction.LAZY_LISTS):
            return plans.REPLAY if id(cards) in self._heap.reach.pinned else plans.SHUFFLE
        return None

    def _of_an_endless_roll(self, call: Call, location: Location) -> Plan | None:
        """Give a table for an exploding roll, if the code treats all its high totals alike."""
        if (
            call.callee is not roll
            or not location.alike
            or (top := location.alike.ceiling()) is None
        ):
            return None
        if (key := (call.args[0], top)) not in self._tables:
            if not (weights := up_to(call.args[0], top)):
                return None
            self._tables[key] = plans.of_numbers(weights)
        return self._tables[key]

    def _of_a_sample(self, call: Call, location: Location, at: Position) -> Plan | None:
        """Give one sample of atoms for each way in which it can meet the orbits."""
        if not location.atom or not location.asked or not (found := callees.sampling(call)):
            return None
        keys = orbits.orbits(location.atom, at, self._program.locations, self._program.facts)
        if keys is None:
            return None
        exits, weights = list[Absorbing](), list[int]()
        for sample, weight in orbits.samples(*found, keys, location.asked.shows_order):
            saved = Saver(self._heap.constants).snapshot((), [sample])
            exits.append(Absorbing("changes", saved))
            weights.append(weight)
        return plans.of_exits(exits, tuple(weights))

    def _may_summarise(self, subject: Hashable, location: Location) -> bool:
        """Tell whether to try a summary of the call.

        A call whose value is just returned takes its caller's place instead.
        """
        program = self._program
        if isinstance(subject, ControlFlowGraph):
            tail = location.routine.counters.tails.get(location.node)
            if tail and tail[1] is None and not self._workspace.overflow.catcher:
                return False
            if subject.passes_atoms:
                return False
        return subject not in self._summaries.inlined and program.holds(Reduction.SUMMARIES)

    def _lumped(self, plan: Plan, location: Location) -> Plan:
        """Merge the outcomes that the code treats alike, and leave them pending if it can wait."""
        if plan.dispatch is not Dispatch.LISTED or len(plan.values) < 2:
            return plan
        if not (location.alike or location.is_pending):
            return plan
        if (key := (location, id(plan.values))) not in self._merged:
            values, weights = plan.values, [int(x) for x in plan.weights]
            if location.alike:
                values, weights = grouped(location.alike.representatives(values), weights)
            if location.is_pending and len(values) > 1:
                table = tuple(map(likeness, values)), tuple(weights)
                values, weights = (
                    [self._pending.setdefault(table, Pending(values, tuple(weights)))],
                    [1],
                )
            self._merged[key] = plan, plans.of_values(values, tuple(weights))
        return self._merged[key][1]

    def operand_key(self, shape: Shape) -> Callable[[State], Hashable]:
        """Give a function for the part of a flat state on which its plan depends."""
        location = shape.location
        if not location.is_call or shape.head in self.always_inlined:
            return len
        if location.atom:
            return tuple
        used = location.routine.liveness.reads[location.node]
        places = [place for place, name in enumerate(location.held) if name in used]
        slots = [1 + slot for slot in shapes.slots_reached(shape.pattern, places)]
        tops, writes = dict[int, int](), sum(map(shapes.is_write, shape.pattern))
        for name, top in self._ceilings(location).items():
            if name in used and shape.pattern[writes + (place := location.held.index(name))] is int:
                before = (
                    x for item in shape.pattern[: writes + place] for x in shapes.parts_of(item)
                )
                tops[1 + sum(isinstance(x, type) for x in before)] = top
        if not tops:
            return itemgetter(*slots) if slots else len
        parts = (
            f"s[{i}] if s[{i}] < {tops[i]} else {tops[i]}" if i in tops else f"s[{i}]"
            for i in slots
        )
        return eval(f"lambda s: ({', '.join(parts)},)")  # type: ignore[no-any-return]

    def _ceilings(self, location: Location) -> dict[str, int]:
        """Give the variables that are only passed where larger values are all treated alike."""
        call = location.node.code.call
        callee = location.routine.scope.resolve(call.func)
        scope = type(callee) is FunctionType and self._program.survey.scope(callee)
        graph = scope and self._program.graph(scope)
        if not graph or any(isinstance(arg, ast.Starred) for arg in call.args):
            return {}
        uses = [name.id for name in syntax.reads(call)]
        return {
            arg.id: ceiling
            for arg, ceiling in zip(call.args, graph.ceilings, strict=False)
            if isinstance(arg, ast.Name) and ceiling is not None and uses.count(arg.id) == 1
        }

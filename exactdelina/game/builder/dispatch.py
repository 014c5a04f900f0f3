"""`Dispatcher`: the one decision, for each call, of how it is run."""

import ast
from collections.abc import Callable, Hashable
from operator import itemgetter
from types import FunctionType

from exactdelina.game.builder import callees, plans, shapes
from exactdelina.game.builder.callees import Call
from exactdelina.game.builder.plans import Dispatch, Plan
from exactdelina.game.builder.program import ControlFlowGraph, Location
from exactdelina.game.builder.runs import Workspace
from exactdelina.game.builder.states import CALLING, Shape, State
from exactdelina.game.builder.summaries import Summaries
from exactdelina.game.frontend import syntax
from exactdelina.game.reductions import alike_draws
from exactdelina.game.runtime.assumptions import Reduction
from exactdelina.game.runtime.context import NewDraw, Refusal
from exactdelina.game.runtime.draws.choices import choose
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
        self._uniform: dict[range, Plan] = {}
        self._merged: dict[tuple[Location, int], Plan] = {}
        self.always_inlined: set[int] = set()  # the heads whose callee is, whatever their slots

    def plan(self, state: State) -> Plan:
        """Decide how to leave a state that is at a call."""
        self._context.begin()
        with self._states.visiting(state) as at:
            location = self._program.locations[at.frame[0]]
            try:
                call, graph = callees.called_at(at.frame, self._program)
            except (Exception, NewDraw, Refusal):  # the step meets it again, at its own line
                return plans.REPLAY
            if own := self._of_a_draw(call, location):
                return own
            subject, inlined = (graph, plans.FRAME) if graph else (location.line, plans.REPLAY)
            if not self._may_summarise(subject, location):
                if graph and state[0] >= 0 and _is_fixed_call(location, graph):
                    self.always_inlined.add(state[0])
                return inlined
            try:
                saver = Saver(self._heap.constants)
                snapshot = saver.snapshot(self._heap.changed(), call, call.framing)
            except (UnsavableError, RecursionError):
                return inlined
        try:
            start = CALLING, snapshot, location.unordered and not graph
            summary = self._summaries.of(start, subject)
        except Refusal as refusal:
            refusal.line = refusal.line or location.line
            raise
        return self._lumped(summary, location) if summary else inlined

    def _of_a_draw(self, call: Call, location: Location) -> Plan | None:
        """Give the plan for a call whose outcomes are known without running it."""
        if call.callee is choose:
            if not (options := self._context.may_choose and callees.plain_options(call)):
                return plans.REPLAY
            dispatch = Dispatch.CHOICE if len(options) > 1 else Dispatch.LISTED
            return plans.of_values(options, (1,) * len(options), dispatch)
        if faces := callees.faces(call):
            if faces not in self._uniform:
                self._uniform[faces] = plans.of_numbers(dict.fromkeys(faces, 1))
            return self._lumped(self._uniform[faces], location)
        if listed := callees.listing(call, self._program):
            return plans.of_values(*listed)
        cards = callees.list_to_shuffle(call)
        if cards is not None and self._program.holds(Reduction.LAZY_SHUFFLES):
            return plans.REPLAY if id(cards) in self._heap.reach.pinned else plans.SHUFFLE
        return None

    def _may_summarise(self, subject: Hashable, location: Location) -> bool:
        """Tell whether to try a summary of the call.

        A call whose value is just returned takes its caller's place instead.
        """
        tail = location.routine.counters.tails.get(location.node)
        is_tail = isinstance(subject, ControlFlowGraph) and tail and tail[1] is None
        if is_tail and not self._workspace.overflow.catcher:
            return False
        return subject not in self._summaries.inlined and self._program.holds(Reduction.SUMMARIES)

    def _lumped(self, plan: Plan, location: Location) -> Plan:
        """Merge the outcomes that the code after a location treats alike. The plan must be kept."""
        if len(plan.values) < 3 or not location.sorter:
            return plan
        if (key := (location, id(plan))) not in self._merged:
            weights = alike_draws.merged(plan.values, plan.weights, location.sorter)
            self._merged[key] = plans.of_numbers(weights) if weights else plan
        return self._merged[key]

    def operand_key(self, shape: Shape) -> Callable[[State], Hashable]:
        """Give a function for the part of a flat state on which its plan depends."""
        location = shape.location
        if not location.is_call or shape.head in self.always_inlined:
            return len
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

"""Generated code that gives a flat state's whole row, where its call has only scalar outcomes.

For each outcome it builds the state's objects, and runs the step. Each exit of the step has the
guards of the shapes that have been common there, as an inline cache. Where none holds, the runner
finishes the edge in its general way.
"""

import ast
from collections.abc import Callable, Sequence
from typing import Any

from exactdelina.chains.model import Edge, Rewards
from exactdelina.game.builder.shape_code import Loading, Matching
from exactdelina.game.builder.shapes import is_write
from exactdelina.game.builder.states import Shape, State, States
from exactdelina.game.frontend import codegen, syntax
from exactdelina.game.frontend.lowering import Node
from exactdelina.game.frontend.syntax import statements
from exactdelina.game.runtime.heap.generated import Objects

# It takes what a step gave, the stack and the inputs.
Finish = Callable[[list[Any], Any, Any], Edge]
RowCode = Callable[[State, Sequence[Any], Finish], tuple[list[State], Sequence[Rewards]]]
_MOST_GUARDS = 4
_LOOP = """
_ed_at, {slots} = _ed_state
_ed_successors, _ed_rewards = [], []
for _ed_value in _ed_values:
    PREPARE
    while True: STEP
    FINISH
return _ed_successors, _ed_rewards
"""


def compiled(shape: Shape, states: States) -> RowCode:
    location = shape.location
    step = _RowStep(shape, states)
    return location.routine.graph.function(
        step.row(), "_ed_state, _ed_values, _ed_finish", step.objects.by_name
    )


class _RowStep(codegen.Step):
    def __init__(self, shape: Shape, states: States) -> None:
        routine = shape.location.routine
        super().__init__(routine, shape.location.node, "value")
        self._shape, self._states, self.objects = shape, states, Objects()
        self._loading = Loading(shape.pattern, states.heap, self.objects)
        self._frames = self._loading.values[-2:]  # the stack and the inputs
        self._pays = routine.counters.may_pay or self._frames[0] != "()"
        self._watches = states.heap.can_change or any(map(is_write, shape.pattern))

    def row(self) -> list[ast.stmt]:
        at, loading, heap = self.origin.code, self._loading, self._states.heap
        pairs = zip(self._shape.location.held, loading.values, strict=False)
        lines = [*loading.lines, *(f"{name} = {value}" for name, value in pairs)]
        for place, name in enumerate(["_ed_stack", "_ed_inputs"]):
            if self._frames[place] != "()":
                lines.append(f"{name} = {self._frames[place]}")
                self._frames[place] = name
        prepare = syntax.unplaced(lines, at) + codegen.unbinding(self.layout, self.origin)
        reset = f"if _ed_changed: {self.objects.name(heap.reset)}()" * self._watches
        text = _LOOP.format(slots="".join(f"{slot}, " for slot in loading.slots))
        parts = {"PREPARE": prepare + self.prologue(), "FINISH": syntax.unplaced([reset], at)}
        return statements(text, at, STEP=self.blocks(), **parts)

    def _adding(self, state: str, rewards: str) -> list[str]:
        paying = [f"_ed_rewards.append({rewards})"] * self._pays
        return [f"_ed_successors.append({state})", *paying, "break"]

    def _finishing(self, out: str) -> list[str]:
        line = f"_ed_next_state, _ed_paid = _ed_finish({out}, {', '.join(self._frames)})"
        return [
            line,
            *["_ed_changed = True"] * self._watches,
            *self._adding("_ed_next_state", "_ed_paid"),
        ]

    def returning(self, node: Node) -> list[ast.stmt]:
        at, counted = node.code, self.layout.counted(node)
        result = self.guarded(statements("_ed_result = X", at, X=at), node)
        out = f"[{codegen.RETURNS}, _ed_result, {counted!r}]"
        return result + syntax.unplaced(self._finishing(out), at)

    def leaving(self, node: Node, rewards: str) -> list[ast.stmt]:
        states, held, number = self._states, self.layout.held(node), self.layout.number(node)
        lines = [f"_ed_changed = {self.objects.name(states.heap.changed)}()"] * self._watches
        if self._shape.is_bare and not states.shapes_at(number):
            states.shape(number)  # integers are the best guess
        variables = [*held, *(None if x == "()" else x for x in self._frames)]
        for shape in self._candidates(number):
            made = self._loading.made
            guard = Matching(
                shape.pattern, variables, states.heap, self.objects, made, self._watches
            )
            lines += guard.around(
                self._adding(f"({shape.head}, {', '.join(guard.slots)})", rewards)
            )
        lines += self._finishing(f"[{number}, ({''.join(f'{x}, ' for x in held)}), {rewards}]")
        return syntax.unplaced(lines, node.code)

    def _candidates(self, number: int) -> list[Shape]:
        """Give the commonest shapes at a location that have callers and inputs if this one does."""
        own = [x == "()" for x in self._frames]
        return [
            shape
            for shape in self._states.shapes_at(number)
            if [not part[1] for part in shape.pattern[-2:]] == own
            and (self._watches or not is_write(shape.pattern[0]))
        ][:_MOST_GUARDS]

"""What the player sees at a decision, under the names that their own code has for it."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from exactdelina.game.builder import callees
from exactdelina.game.builder.plans import Dispatch
from exactdelina.game.builder.program import CELL, Location
from exactdelina.game.builder.states import REPLAY, State, location_number
from exactdelina.game.checkers.results import plain
from exactdelina.game.frontend.debug_info import as_is
from exactdelina.game.frontend.syntax import PREFIX
from exactdelina.game.queries.best.play import Play
from exactdelina.game.runtime.draws.choices import choose
from exactdelina.game.runtime.heap.kinds import UNBOUND, Namespace
from exactdelina.game.runtime.origins import Line

CallSite = tuple[str, int, int]  # a file, and the first and last lines of a call


class Local(NamedTuple):
    """In a real trial it is `read` of a variable, in the frame of one of the calls under way."""

    frame: int
    name: str
    read: Callable[[Any], Any]


class Shared(NamedTuple):
    """This is a part of the heap: an object, or one `name` of a module or a class."""

    holder: int
    name: str | None


class Variable(NamedTuple):
    label: str
    value: Any
    source: Local | Shared | None  # None where a real trial has no name for it


class Situation(NamedTuple):
    line: Line
    calls: tuple[CallSite, ...]  # the innermost first
    variables: list[Variable]


class Situations:
    """It describes each decision of a game by the variables that are live there."""

    def __init__(self, play: Play) -> None:
        self.play, self.generator, self.heap = play, play.builder.space.generator, play.builder.heap
        self.locations = play.builder.space.program.locations
        self.states = self.generator.states
        self._shared: dict[Shared, str] = {}
        self._plans: dict[tuple[Location, bool], list[Any]] = {}
        for node in play.decisions:
            if (state := self._at_choose(node)) and not self.states.is_bare(state):
                with self.states.visiting(state):
                    self._shared |= self._changed()
        # The first call's arguments are in no state, but those of the function's other calls are.
        scopes = {location.routine.scope for location in self.locations}
        self._recursive = {x.code for x in scopes if x.locals.issuperset(x.parameters)}
        # In a step's own frame, these may hold only a part of what the user's variable does.
        self._condensed = {
            name
            for location in self.locations
            for name in location.held
            if name in location.routine.scope.debug_info or _is_counter(location, name)
        }

    def _at_choose(self, node: int) -> State | None:
        """Give the state just before the call, unless that is in the middle of a step."""
        state = self.play.whole.state(node)
        if state[0] != REPLAY:
            return state  # type: ignore[no-any-return]
        if (
            state[3]
            or state[2] is not Dispatch.REPLAY
            or location_number(origin := state[1]) is None
        ):
            return None
        try:
            with self.states.visiting(origin) as at:
                callee = callees.called_at(at.frame, self.play.builder.space.program)[0].callee
        except Exception:
            return None
        return origin if callee is choose else None

    def _changed(self) -> Iterator[tuple[Shared, str]]:
        for value in self.heap.changed():
            if isinstance(value, Namespace):
                start = self.heap.holders[id(value)].start
                owner = f"{value.holder.__name__}." if isinstance(value.holder, type) else ""
                for name, now, before in zip(value.names, value.read(), start, strict=True):
                    if now is not before:
                        yield Shared(id(value), name), owner + name
            else:
                label = self.heap.reach.labels.get(id(value), "a shared variable")
                yield Shared(id(value), None), label.strip("`")

    def of(self, node: int) -> Situation:
        line, state = self.play.line_of(node), self._at_choose(node)
        if state is None:
            saw = self.play.decisions[node].saw
            assert saw
            found = [
                Variable(name, plain(value), Local(0, name, as_is))
                for name, value in saw.variables.items()
                if not (
                    name.startswith((PREFIX, ".")) or name in self._condensed or callable(value)
                )
            ]
            return Situation(line, ((line.file, line.number, line.number),), found)
        with self.states.visiting(state) as at:
            calls, variables, names = self._of_frames([at.frame, *reversed(at.stack)])
            for source, label in self._shared.items():
                while _head(label) in names or any(x.label == label for x in variables):
                    label = f"shared {label}"
                variables.append(Variable(label, shared_value(self.heap, source), source))
            copy = self.generator.decisions.copy
            copies = [x._replace(value=plain(copy(x.value))) for x in variables]
            return Situation(line, calls, variables if self.states.is_bare(state) else copies)

    def _of_frames(
        self, frames: Sequence[State]
    ) -> tuple[tuple[CallSite, ...], list[Variable], set[str]]:
        """Give the calls under way, their variables, and all the names of those functions.

        A bare name means what it does at the `choose`.
        """
        calls, variables, is_part = list[CallSite](), list[Variable](), False
        inner, own = set[str](), set[str]()
        for depth, frame in enumerate(frames):
            location = self.locations[frame[0]]
            if not is_part:  # a part of an expression runs in the real frame of its function
                calls.append(
                    (location.line.file, location.line.number, location.node.code.end_lineno)
                )
                inner, own = inner | own, set()
            is_part, scope = location.routine.graph.is_outlined, location.routine.scope
            own.update(scope.code.co_varnames, scope.code.co_cellvars)
            held, labels = dict(zip(location.held, frame[1:], strict=True)), set[Hashable]()
            for label, name, get, read in self._plan(location, depth > 0):
                with suppress(Exception):  # it is unbound, or not yet what its aspect expects
                    if (value := get(held)) is not UNBOUND and label not in labels:
                        labels.add(label)
                        if _head(label) in inner or any(x.label == label for x in variables):
                            label = f"{label} in {scope.code.co_name}" + f" ({depth})" * (depth > 1)
                        variables.append(
                            Variable(label, value, read and Local(len(calls) - 1, name, read))
                        )
        return tuple(calls), variables, inner | own

    def _plan(self, location: Location, is_waiting: bool) -> list[Any]:
        """Give for each variable of the location its label, its real name, and how to read it."""
        if (location, is_waiting) not in self._plans:
            scope, plan = location.routine.scope, list[Any]()
            for name, outlives in zip(location.held, location.outlives_call[1:], strict=True):
                if (is_waiting and not outlives) or _is_counter(location, name):
                    continue
                if info := scope.debug_info.get(name):
                    plan += [info] * bool(info.held)
                elif (own := name.removeprefix(CELL)) != name:
                    plan.append((own, own, lambda x, name=name: x[name].cell_contents, as_is))
                elif not name.startswith(PREFIX):
                    plan.append((name, name, lambda x, name=name: x[name], as_is))
                else:
                    label = f"unnamed value {name.removeprefix(PREFIX)}"
                    plan.append((label, "", lambda x, name=name: x[name], None))
            plan += [
                (name, name, lambda _, cell=cell: cell.cell_contents, None)
                for name, cell in scope.fixed.items()
                if name in scope.parameters and scope.code in self._recursive and not is_waiting
            ]
            order = [*scope.code.co_varnames, *scope.code.co_cellvars, *scope.code.co_freevars]
            plan.sort(key=lambda x: order.index(x[1]) if x[1] in order else len(order))
            self._plans[location, is_waiting] = plan
        return self._plans[location, is_waiting]


def _head(label: str) -> str:
    """Give the variable that a label such as `len(hand)` or `boss.hp` is about."""
    return re.split(r"[.\[)]", label.rpartition("(")[2])[0]


def shared_value(heap: Any, source: Shared) -> Any:
    value = heap.holders[source.holder].value
    if source.name is not None:
        return value.values.get(source.name, UNBOUND)
    return value.cell_contents if type(value).__name__ == "cell" else value


def _is_counter(location: Location, name: str) -> bool:
    """Tell whether it only goes into the result by addition, so that no choice depends on it."""
    return name in location.routine.scope.variables and (
        location.routine.factors(location.node, name) is not None
    )

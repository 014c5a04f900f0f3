"""What the player sees at a decision, under the names that their own code has for it."""

import ast
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple

from exactdelina.base.arguments import shown
from exactdelina.game.builder import callees, shapes
from exactdelina.game.builder.plans import Dispatch
from exactdelina.game.builder.program import CELL, Location
from exactdelina.game.builder.states import REPLAY, State, location_number
from exactdelina.game.checkers.results import by_value, plain
from exactdelina.game.frontend.debug_info import as_is
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import PREFIX
from exactdelina.game.queries.best.play import Play
from exactdelina.game.runtime.draws.choices import choose
from exactdelina.game.runtime.heap.kinds import UNBOUND, Namespace
from exactdelina.game.runtime.origins import Line, owner_of_module

_DEEPEST = 3  # objects inside objects, whose attributes are variables of their own
EARLIER = "earlier"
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


class Seen(NamedTuple):
    """This is what a `choose` `sees`, or one item of that."""

    place: int | None


class Variable(NamedTuple):
    label: str
    value: Any
    source: Local | Shared | Seen | None  # None where a real trial has no name for it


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
        self._plans: dict[tuple[Location, bool], list[Any]] = {}
        self._sights: dict[Line, list[str]] = {}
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

    @cached_property
    def _shared(self) -> dict[Shared, str]:
        found: dict[Shared, str] = {}
        for node in self.play.decisions if self.heap.ever_changed else ():
            if (state := self._at_choose(node)) and not self.states.is_bare(state):
                with self.states.visiting(state):
                    found |= self._changed()
        return found

    def may_hold(self, node: int, names: Collection[str]) -> bool:
        """Tell whether a decision's state may have a variable or an attribute with such a name."""
        if (state := self._at_choose(node)) is None or state[0] < 0 or self.heap.ever_changed:
            return True
        shape = self.states.shape(state[0])
        has_callers = bool(shape.pattern[-2][1])
        held = (name.removeprefix(CELL) for name in shape.location.held)
        texts = (x for item in shape.pattern for x in shapes.parts_of(item) if type(x) is str)
        return has_callers or any(name in names for name in (*held, *texts))

    def _of_sight(self, node: int, line: Line) -> Situation:
        """Give what the player sees, and in a belief, one way in which they may have come to it."""
        (seen,) = self.play.decisions[node].seen or [None]
        if line not in self._sights:
            given = (x for call in choices_at(self.play.scopes, line) for x in call.keywords)
            written = next((x.value for x in given if x.arg == "sees"), ast.Name("sees"))
            self._sights[line] = list(map(ast.unparse, [written, *getattr(written, "elts", ())]))
        whole, *names = self._sights[line]
        if type(seen) in (tuple, list) and len(seen) == len(names):
            found = [Variable(name, plain(seen[i]), Seen(i)) for i, name in enumerate(names)]
        else:
            found = [Variable(whole, plain(seen), Seen(None))]
        if self.play.beliefs:
            found.append(Variable(EARLIER, self._history(node), None))
        return Situation(line, ((line.file, line.number, line.number),), found)

    def _history(self, node: int) -> str:
        beliefs, steps = self.play.beliefs, list[str]()
        while beliefs and (way := beliefs.first_after[node]):
            decision = self.play.decisions[node := way[0]]
            saw = (
                f"saw {shown(plain(decision.seen[0]))}, "
                if decision.seen and by_value(decision.seen[0]) != (tuple,)
                else ""
            )
            steps.append(f"{saw}chose {shown(plain(decision.options[way[1]]))}")
        return "; ".join(reversed(steps))

    def _at_choose(self, node: int) -> State | None:
        """Give the state just before the call, unless that is in the middle of a step."""
        state = self.play.state_of(node)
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

    def of(self, node: int, is_whole: bool = False) -> Situation:
        """Give what the player knows, or if it `is_whole` all of the state."""
        if self.play.decisions[node].seen and not is_whole:
            return self._of_sight(node, self.play.line_of(node))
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
        shared = self._shared
        with self.states.visiting(state) as at:
            calls, variables, names = self._of_frames([at.frame, *reversed(at.stack)])
            for source, label in shared.items():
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


def parts_of(variable: Variable, depth: int = 0) -> Sequence[Variable]:
    """Give an object's attributes, or a dict's entries, to be shown one by one."""
    label, value, _ = variable
    if value is UNBOUND or callable(value):
        return []
    if type(value) is dict and value and all(type(key) is str for key in value):
        inner = {f"{label}[{key!r}]": part for key, part in value.items()}
    elif owner_of_module(type(value).__module__) == "user" and not isinstance(value, Collection):
        own = {} if isinstance(value, Enum) else getattr(value, "__dict__", {})
        inner = {f"{label}.{name}": plain(part) for name, part in own.items()}
    else:
        inner = {}
    if not inner or depth == _DEEPEST:
        return [variable]
    parts = (variable._replace(label=name, value=part) for name, part in inner.items())
    return [found for part in parts for found in parts_of(part, depth + 1)]


def choices_at(scopes: Iterable[Scope], line: Line) -> Iterator[ast.Call]:
    for scope in (x for x in scopes if x.code.co_filename == line.file):
        for node in ast.walk(scope.tree):
            is_choice = isinstance(node, ast.Call) and scope.standard_name(node.func) == "choose"
            if is_choice and node.lineno <= line.number <= node.end_lineno:  # type: ignore[attr-defined]
                yield node  # type: ignore[misc]

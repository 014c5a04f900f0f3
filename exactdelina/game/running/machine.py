"""Setting a game up to run: its root call, and what can be proved of its code beforehand."""

import ast
import inspect
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import cache
from types import FunctionType
from typing import Any

from exactdelina.chains.exploring import Explorer
from exactdelina.game.draws.trail import Lesson, Refusal, Trail
from exactdelina.game.running import callees
from exactdelina.game.running.callees import Call
from exactdelina.game.running.rules import Helpers, Rules
from exactdelina.game.running.runs import Context
from exactdelina.game.running.starts import Starts
from exactdelina.game.running.states import START, Ending, States
from exactdelina.game.states.saving import is_immutable
from exactdelina.game.states.world import World
from exactdelina.game.steps import runtime
from exactdelina.game.steps.counters import Channel
from exactdelina.game.steps.routine import Graph, Program
from exactdelina.game.steps.scope import Scope, Survey
from exactdelina.game.steps.usage import Usage

_SMALL_TABLE = 30  # entries that are cheaper to watch than to prove anything about


class Machine:
    """It must be made, and used, inside the world and with draws intercepted."""

    def __init__(
        self,
        world: World,
        call: Call,
        trail: Trail,
        lessons: set[Hashable],
        must_stop: Callable[[], bool],
    ) -> None:
        survey, trail.has_deck, trail.is_world_changed = Survey(world.reach), False, world.changed
        for cached, line in world.reach.caches:
            if survey.may_draw(cached.__wrapped__):
                raise Refusal("a cache remembers this function's draws; leave the cache out", line)
        usages = cache(lambda: _usages(survey))
        world.constants.sets_show_order = cache(lambda: _sets_show_order(world, usages()))
        world.ignore(_only_read(world, usages))
        self.program = program = Program(survey, trail, lessons)
        self.context = Context(
            world, program, States(world, program.places), trail, {}, set(), set()
        )
        self.helpers = Helpers(self.context, must_stop)
        self.start(call)

    def start(self, call: Call) -> None:
        """Begin a new chain. The helpers that have been solved stay so."""
        self.helpers.at_light_states.clear()
        call, self.graph = _root(Call(*self.context.world.made_ideal(call)), self.program)
        self.rules = Rules(self.helpers, (call, self.graph))
        self.explorer = Explorer(self.rules, START, Ending)

    def start_all(self, calls: Sequence[Call], varied: Collection[str]) -> bool:
        """Begin one chain with a start for each call. They differ only in those plain keywords."""
        self.helpers.at_light_states.clear()
        ideal = [Call(*self.context.world.made_ideal(call)) for call in calls]
        self.graph = _root(ideal[0], self.program, varied)[1]
        self.rules = Rules(self.helpers, (ideal[0], self.graph))
        starts = Starts(self.rules, list(map(callees.unwrapped, ideal)), self.graph)
        self.explorer = Explorer(starts, START, Ending)
        return self.graph is not None

    def check_counters(self, channels: Callable[[], set[Channel]]) -> None:
        """`channels` gives those that a chain adds to."""
        if self.context.spoiled:
            for channel in self.context.spoiled & (channels() | self.context.added):
                raise Lesson(channel)

    def possible_results(self) -> list[Any] | None:
        """All that the function can return, where its `return` statements show that."""
        if not self.graph:
            return None
        scope = self.graph.scope
        usage, found = Usage(scope, scope.body), list[Any]()

        def add(node: ast.expr | None, names: frozenset[str]) -> bool:
            match node:
                case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()):
                    found.append(ast.literal_eval(node))
                case ast.IfExp(_, yes, no):
                    return add(yes, names) and add(no, names)
                case ast.Compare() | ast.UnaryOp(ast.Not()) if not _has_own_order(scope.survey):
                    found.extend([False, True])
                case ast.Name(name) if name not in names and (sources := usage.assignments(name)):
                    return all(add(x.value, names | {name}) for x in sources)
                case _:
                    return False
            return True

        ends = [node.code for node in self.graph.nodes if node.kind == "return"]
        written = [x.value for x in usage.nodes if isinstance(x, ast.Return)]
        if any(isinstance(x, ast.Constant) and x.value is None for x in ends):
            found.append(None)
        return found if all(x is None or add(x, frozenset()) for x in written) else None


def channels_of(explorer: Explorer) -> set[Channel]:
    """Those that its edges add to."""
    labels = {id(row): row for row in explorer.labels.values()}
    return {channel for row in labels.values() for label in row for channel, _ in label}


def _has_own_order(survey: Survey) -> bool:
    """Whether a comparison may give something other than a `bool`."""
    reach, names = survey.reach, ("__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__")
    return reach.has_library or "numpy" in reach.homes or survey.defines(*names)


def _root(call: Call, program: Program, varied: Collection[str] = ()) -> tuple[Call, Graph | None]:
    """The root's arguments are the same in every state, unless it rebinds them."""
    inner, survey = callees.unwrapped(call), program.survey
    function = inner.callee
    if type(function) is not FunctionType or (scope := survey.scope(function)) is None:
        name = getattr(function, "__name__", "the function")
        program.replayed[name] = "its source cannot be read; put it in a file"
        return call, None
    if function is not runtime.construct:
        signature = inspect.signature(function, follow_wrapped=False)
        bound = signature.bind(*inner.args, **dict(inner.options))
        bound.apply_defaults()
        constants = {
            name: value
            for name, value in bound.arguments.items()
            if signature.parameters[name].kind != inspect.Parameter.VAR_KEYWORD
            and name not in varied
            and not (survey.shuffles and type(value) is list)
        }
        scope = Scope(survey, function, scope.tree, True, constants)
    graph = program.graph(scope)
    return (inner, graph) if graph else (call, None)


def _usages(survey: Survey) -> list[Usage] | None:
    """Of all the user's functions, or None if one cannot be read."""
    scopes = [survey.scope(function) for function in survey.reach.functions]
    found = [Usage(scope, scope.body) for scope in scopes if scope]
    return found if len(found) == len(scopes) else None


def _sets_show_order(world: World, usages: list[Usage] | None) -> bool:
    reach = world.reach
    if usages is None or reach.has_library or any(isinstance(x, set) for x in reach.objects):
        return True
    return reach.has_frozenset or any(usage.shows_order_of_sets() for usage in usages)


def _only_read(world: World, usages: Callable[[], list[Usage] | None]) -> Iterator[Any]:
    """The lists and dicts of large global tables that no code can get hold of."""
    reach = world.reach
    for holder, names in reach.spaces.values():
        for name in names if type(holder) is dict and not reach.goes_by_name else ():
            levels = _levels(holder.get(name))
            parts = [part for level in levels for part in level]
            if sum(map(len, parts)) <= _SMALL_TABLE or name in reach.names.attributes:
                continue
            if (
                reach.met_twice.isdisjoint(map(id, parts))
                and (found := usages())
                and all(usage.only_reads(name, len(levels)) for usage in found)
            ):
                yield from parts


def _levels(table: Any) -> list[list[Any]]:
    """The containers at each depth, if they end in nothing but immutable values."""
    levels, items = list[list[Any]](), [table]
    while items and all(type(x) in (list, dict) for x in items):
        if len(levels) > 8 or not all(is_immutable(k) for x in items if type(x) is dict for k in x):
            return []
        levels.append(items)
        items = [y for x in items for y in (x.values() if type(x) is dict else x)]
    return levels if all(map(is_immutable, items)) else []

"""What the source alone shows of a game, before any of it runs."""

import ast
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from exactdelina.game.states.saving import is_immutable
from exactdelina.game.states.world import World
from exactdelina.game.steps.routine import Graph
from exactdelina.game.steps.scope import Survey
from exactdelina.game.steps.usage import Usage

_SMALL_TABLE = 30  # entries that are cheaper to watch than to prove anything about


def possible_results(graph: Graph | None) -> list[Any] | None:
    """All that the function can return, where its `return` statements show that."""
    if not graph:
        return None
    scope = graph.scope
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

    ends = [node.code for node in graph.nodes if node.kind == "return"]
    written = [x.value for x in usage.nodes if isinstance(x, ast.Return)]
    if any(isinstance(x, ast.Constant) and x.value is None for x in ends):
        found.append(None)
    return found if all(x is None or add(x, frozenset()) for x in written) else None


def _has_own_order(survey: Survey) -> bool:
    """Whether a comparison may give something other than a `bool`."""
    reach, names = survey.reach, ("__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__")
    return reach.has_library or "numpy" in reach.homes or survey.defines(*names)


def lighten(world: World, survey: Survey) -> None:
    """Tell the world what need not be watched, and whether the order of a set can be seen."""
    usages = cache(lambda: _usages(survey))
    world.constants.sets_show_order = cache(lambda: _sets_show_order(world, usages()))
    world.ignore(_only_read(world, usages))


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

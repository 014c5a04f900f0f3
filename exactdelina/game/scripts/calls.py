"""Finding the call that one turn of a trial loop makes."""

import ast
from collections.abc import Collection, Iterator, Sequence
from types import FunctionType
from typing import Any, NamedTuple

from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.heap.constants import is_immutable
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.scripts import totals
from exactdelina.game.scripts.changes import mutations
from exactdelina.game.scripts.flow import exposed_names, header_of
from exactdelina.game.scripts.lookup import Code, Lookup, block, parts_of
from exactdelina.game.scripts.loops import Loop
from exactdelina.game.scripts.sources import (
    arguments_for,
    last_name,
    locals_of,
    returns_a_value,
    root_name,
)

# An argument with one of these is a new object in each trial.
_FRESH = ast.Call | ast.List | ast.Dict | ast.Set | ast.Slice | syntax.Comprehension
_SKIPPING = ast.IfExp | ast.Lambda | syntax.Comprehension | ast.For | ast.While | ast.Match


class Trial(NamedTuple):
    """A trial is one turn of a loop.

    `call` gives its result, after the statements in `preparing`. `rest` is what else the turn
    does, and `pieces` are the functions that the call may run.
    """

    code: Code
    call: ast.Call
    function: ast.AST
    preparing: list[ast.stmt]
    rest: list[ast.stmt]
    pieces: list[Code]

    @property
    def statements(self) -> list[ast.stmt]:
        return [*self.preparing, ast.Expr(self.call)]


def turn_of(loop: Loop, code: Code) -> Code:
    """Give the loop's body, in which the names that it assigns have no values yet."""
    return code.at(block(loop.body)).without(loop.indices | syntax.writes_in(loop.body))


def trial_of(loop: Loop, code: Code, lookup: Lookup) -> Trial | None:
    """Give the call, of a function that returns a value, in which all of a turn's draws end.

    It makes them all, or else it takes what the others give, and nothing else sees that.
    """
    code = turn_of(loop, code)
    drawing = set(lookup.drawing_calls(code))
    calls = [x for x in parts_of(code.node) if type(x) is ast.Call and drawing]
    around = [x for x in calls if drawing <= set(ast.walk(x))]
    judges = [x for x in calls if _judges(x, drawing, loop, code, lookup)]
    judges.sort(key=lambda x: -len(before(x, loop.body) or ()))  # the last statement's first
    for call in *judges, *reversed(around):
        function = _function_of(call, code, lookup)
        earlier = before(call, loop.body)
        if function and returns_a_value(function) and earlier is not None:
            pieces = lookup.run_by([code.at(call)])[1:]
            kept = _needed(earlier, [call, *(x.node for x in pieces)], loop)
            hidden = _hiding(call, kept)
            rest = [syntax.copied(x, hidden) for x in loop.body]
            if _can_move(call, kept):
                pieces += lookup.run_by([code.at(block(kept))])[1:] if call not in around else []
                return Trial(code, call, function, kept, rest, pieces)
            if call not in judges:
                return None
    return None


def _judges(call: ast.Call, drawing: set[ast.Call], loop: Loop, code: Code, lookup: Lookup) -> bool:
    """Tell whether a call makes the turn's result from other calls' draws, which end in it."""
    earlier, inside = before(call, loop.body), set(ast.walk(call))
    if earlier is None or drawing <= {call} or not (function := _function_of(call, code, lookup)):
        return False
    made = {x for line in earlier for x in ast.walk(line)}
    if not drawing <= made | inside or totals.only_shows(ast.Expr(call)):
        return False
    statement = next(x for x in loop.body if call in ast.walk(x))
    drawn = set[str]()
    for line in earlier:
        if not drawing.isdisjoint(ast.walk(line)) or drawn & mentioned_in(line):
            drawn |= syntax.writes(line) | {root_name(x.target) for x in mutations(line)}
            drawn |= {root_name(arg) for x in drawing & set(ast.walk(line)) for arg in x.args}
    drawn &= set(loop.fresh)
    later = (x for x in loop.body if x not in earlier and not totals.only_shows(x))
    is_seen = any(
        last_name(x) in drawn for line in later for x in ast.walk(line) if x not in inside
    )
    is_fed = drawing <= inside or bool(drawn & mentioned_in(call))
    carried = (syntax.writes_in(loop.body) - set(loop.fresh)) & mentioned_in(call)
    is_kept = not totals.only_shows(statement) and getattr(statement, "value", None) is not call
    is_kept = is_kept or isinstance(statement, ast.Assign | ast.AugAssign)
    if isinstance(statement, ast.Assign) and (names := syntax.writes(statement) & {*loop.fresh}):
        after = loop.body[loop.body.index(statement) + 1 :]
        is_kept = any(names & mentioned_in(x) for x in after if not totals.only_shows(x))
    is_pure = call in drawing or not changes_outside(function, call, drawn)
    return is_fed and is_kept and is_pure and not (is_seen or carried)


def changes_outside(function: ast.AST, call: ast.Call, drawn: set[str]) -> bool:
    """Tell whether a function may keep a record, in anything but what a turn has drawn."""
    changed = {root_name(x.target) for x in mutations(function)}
    if not isinstance(function, ast.FunctionDef):
        return bool(changed)
    given = set(syntax.parameters(function.args))
    own = {x for x in given if any(root_name(y) in drawn for y in arguments_for(x, function, call))}
    declares = any(isinstance(x, ast.Global | ast.Nonlocal) for x in ast.walk(function))
    return declares or not changed <= locals_of(function) - given | own


def _hiding(call: ast.Call, kept: Collection[ast.AST]) -> Any:
    return lambda x: syntax.constant(0, x) if x is call else ast.Pass() if x in kept else None


def _function_of(call: ast.Call, code: Code, lookup: Lookup) -> ast.AST | None:
    """Give the definition that it calls, under any decorators."""
    value = code.value(call.func)
    if isinstance(value, type):
        return None
    if value is UNBOUND:
        found = [x.node for x in lookup.run_by([code.at(call.func)])[1:]]
    else:
        found = [x.node for x in lookup.run_by(lookup.definitions(value))]
    names = (
        last_name(call.func),
        getattr(value, "__name__", "") if type(value) is FunctionType else "",
    )
    named = (x for name in names for x in found if getattr(x, "name", None) == name)
    is_sure = value is not UNBOUND or not isinstance(call.func, ast.Attribute)
    return next(named, found[0] if found and is_sure else None)


def before(call: ast.Call, body: Sequence[ast.stmt]) -> list[ast.stmt] | None:
    """Give the statements that come before the call, or None unless each turn makes it once."""
    for place, statement in enumerate(body):
        if call not in ast.walk(statement):
            continue
        heads = header_of(statement)
        if any(call in ast.walk(head) for head in heads):
            is_sure = not isinstance(statement, ast.While) and any(_is_sure(call, x) for x in heads)
            return list(body[:place]) if is_sure else None
        inner = before(call, statement.body) if isinstance(statement, ast.Try) else None
        return None if inner is None else [*body[:place], *inner]
    return None


def _is_sure(call: ast.Call, node: ast.AST) -> bool:
    """Tell whether evaluating the node makes the call exactly once."""
    parts: Any = ast.iter_child_nodes(node)
    if isinstance(node, ast.IfExp | ast.BoolOp):
        parts = [node.test if isinstance(node, ast.IfExp) else node.values[0]]
    elif isinstance(node, _SKIPPING):
        return False
    return node is call or any(_is_sure(call, part) for part in parts)


def _needed(earlier: Sequence[ast.stmt], users: Sequence[ast.AST], loop: Loop) -> list[ast.stmt]:
    """Give the earlier statements, without those that are sure not to bear on the call."""
    # What is dropped is checked for changes to all that outlives a turn, but not to what it makes.
    made = syntax.writes_in(earlier) - exposed_names(earlier)
    kept = [x for x in earlier if not totals.only_shows(x) or totals.may_act_on(x, made)]
    for statement in reversed(list(kept)):
        others = *users, *(x for x in kept if x is not statement)
        used = {x for node in others for x in mentioned_in(node) - locals_of(node)}
        names = syntax.writes(statement) or {root_name(x.target) for x in mutations(statement)}
        is_plain = isinstance(statement, ast.Assign) and not mutations(statement)
        is_plain &= all(
            totals.is_plain_call(x) for x in ast.walk(statement) if isinstance(x, ast.Call)
        )
        # A total outlives the turn, so it is no part of an object that the turn has made.
        is_total = any(totals.only_updates(statement, x) for x in names - set(loop.fresh))
        is_total = is_total and not _may_change(statement, made)
        if (is_plain or is_total) and used.isdisjoint(names):
            kept.remove(statement)
    return kept


def _may_change(statement: ast.stmt, names: set[str]) -> bool:
    """Tell whether working out what it adds may change the value of one of these variables."""
    calls = [x for x in ast.walk(statement) if isinstance(x, ast.Call)]
    is_own = isinstance(statement, ast.Expr)  # the call that adds, such as `append`
    inner = (x for x in calls[is_own:] if not totals.is_plain_call(x))
    return any(names & mentioned_in(x) for x in inner)


def mentioned_in(node: ast.AST) -> set[str]:
    return set(filter(None, map(last_name, ast.walk(node))))


def _can_move(call: ast.Call, preparing: Sequence[ast.stmt]) -> bool:
    """Tell whether it would all mean the same in a function of its own."""
    leaving = ast.Return | ast.Yield | ast.YieldFrom | ast.Await
    parts = [part for node in (call, *preparing) for part in ast.walk(node)]
    names = [x for x in map(last_name, parts) if not x.endswith("__")]
    if any(isinstance(x, leaving) for x in parts) or any(
        x[:2] == "__" or x == "super" for x in names
    ):
        return False
    return not any(_leaves_turn(statement) for statement in preparing)


def _leaves_turn(node: ast.AST) -> bool:
    inner = () if isinstance(node, ast.For | ast.While) else ast.iter_child_nodes(node)
    return isinstance(node, ast.Break | ast.Continue) or any(map(_leaves_turn, inner))


def evaluated_in(node: ast.expr, code: Code) -> Any:
    tree = ast.fix_missing_locations(ast.Expression(syntax.copied(node)))
    return eval(compile(tree, code.source.file, "eval"), code.shared, dict(code.names))


def is_plain_value(node: ast.AST, code: Code) -> bool:
    """Tell whether it can be evaluated once, for all of the trials.

    It must make no new object that a game could change, and run none of the script's code, as a
    property or an operator of the script's might.
    """
    if isinstance(node, ast.keyword) and node.arg:
        return is_plain_value(node.value, code)
    parts = list(ast.walk(node))
    if any(isinstance(x, _FRESH | ast.Lambda) for x in parts):
        return False
    if is_stored(node, code):
        return True
    values = list(operands_of(node, code))
    is_repeated = any(isinstance(x, ast.BinOp) for x in parts) and not all(
        map(is_immutable, values)
    )
    return not is_repeated and all(map(is_literal, values))


def operands_of(node: ast.AST, code: Code) -> Iterator[Any]:
    """Give the values from which an expression is worked out. Some may be UNBOUND."""
    if isinstance(node, ast.Name) or is_stored(node, code):
        yield code.value(node)
    else:
        for part in ast.iter_child_nodes(node):
            yield from operands_of(part, code)


def is_stored(node: ast.AST, code: Code) -> bool:
    """Tell whether it spells a variable or an attribute, and not what a property works out."""
    value = code.value(node)
    return value is not UNBOUND and (callable(value) or not hasattr(type(value), "__get__"))


def has_contents(node: ast.AST, code: Code) -> bool:
    """Tell whether it is worked out from some value that can change in place."""
    return any(x is not UNBOUND and not is_immutable(x) for x in operands_of(node, code))


def is_literal(value: Any) -> bool:
    if type(value) in (list, tuple, set, dict):
        return all(map(is_literal, value.items() if type(value) is dict else value))
    return value is not UNBOUND and is_immutable(value)


def is_local(name: str, code: Code) -> bool:
    value = code.names.get(name, UNBOUND)
    return (
        value is not UNBOUND
        and code.scope is not code.source.tree
        and (name in locals_of(code.scope) or name not in code.shared)
    )

"""The call that one turn of a trial loop makes, as a function with its arguments."""

import ast
import inspect
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple

from exactdelina.game.builder.callees import Call
from exactdelina.game.frontend import source, syntax
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.heap.snapshots import is_immutable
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
        if not drawing.isdisjoint(ast.walk(line)) or drawn & _mentioned(line):
            drawn |= syntax.writes(line) | {root_name(x.target) for x in mutations(line)}
            drawn |= {root_name(arg) for x in drawing & set(ast.walk(line)) for arg in x.args}
    drawn &= set(loop.fresh)
    later = (x for x in loop.body if x not in earlier and not totals.only_shows(x))
    is_seen = any(
        last_name(x) in drawn for line in later for x in ast.walk(line) if x not in inside
    )
    is_fed = drawing <= inside or bool(drawn & _mentioned(call))
    carried = (syntax.writes_in(loop.body) - set(loop.fresh)) & _mentioned(call)
    is_kept = not totals.only_shows(statement) and getattr(statement, "value", None) is not call
    is_kept = is_kept or isinstance(statement, ast.Assign | ast.AugAssign)
    if isinstance(statement, ast.Assign) and (names := syntax.writes(statement) & {*loop.fresh}):
        after = loop.body[loop.body.index(statement) + 1 :]
        is_kept = any(names & _mentioned(x) for x in after if not totals.only_shows(x))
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
        used = {x for node in others for x in _mentioned(node) - locals_of(node)}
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
    return any(names & _mentioned(x) for x in inner)


def _mentioned(node: ast.AST) -> set[str]:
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


def _evaluated(node: ast.expr, code: Code) -> Any:
    tree = ast.fix_missing_locations(ast.Expression(syntax.copied(node)))
    return eval(compile(tree, code.source.file, "eval"), code.shared, dict(code.names))


def _is_plain(node: ast.AST, code: Code) -> bool:
    """Tell whether it can be evaluated once, for all of the trials.

    It must make no new object that a game could change, and run none of the script's code, as a
    property or an operator of the script's might.
    """
    if isinstance(node, ast.keyword) and node.arg:
        return _is_plain(node.value, code)
    parts = list(ast.walk(node))
    if any(isinstance(x, _FRESH | ast.Lambda) for x in parts):
        return False
    if _is_stored(node, code):
        return True
    values = list(_operands(node, code))
    is_repeated = any(isinstance(x, ast.BinOp) for x in parts) and not all(
        map(is_immutable, values)
    )
    return not is_repeated and all(map(_is_literal, values))


def _operands(node: ast.AST, code: Code) -> Iterator[Any]:
    """Give the values from which an expression is worked out. Some may be UNBOUND."""
    if isinstance(node, ast.Name) or _is_stored(node, code):
        yield code.value(node)
    else:
        for part in ast.iter_child_nodes(node):
            yield from _operands(part, code)


def parameters_of(trial: Trial) -> dict[str, inspect.Parameter]:
    """Give those that the call can still fill."""
    if _is_plain(trial.call.func, trial.code):
        with suppress(TypeError, ValueError):
            found = dict(inspect.signature(_evaluated(trial.call.func, trial.code)).parameters)
            if not all(x.kind in (x.VAR_POSITIONAL, x.VAR_KEYWORD) for x in found.values()):
                return found
    arguments: ast.arguments = getattr(trial.function, "args")  # noqa: B009
    names = [
        x.arg for x in (*arguments.args, *arguments.kwonlyargs) if x.arg not in ("self", "cls")
    ]
    return {
        name: inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names
    }


def arguments_of(trial: Trial) -> Iterator[tuple[str, ast.expr]]:
    """Give each argument that the script passes, with its parameter's name where that is known."""
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    places = [name * (x.kind == kind) for name, x in parameters_of(trial).items()]
    for place, arg in enumerate(trial.call.args):
        places = [] if isinstance(arg, ast.Starred) else places
        yield places[place] if place < len(places) else "", arg
    yield from ((x.arg or "", x.value) for x in trial.call.keywords)


def without(trial: Trial, names: Collection[str]) -> Trial:
    """Give the trial with those arguments left out, and any after them passed by name."""
    old, args, keywords = trial.call, list[ast.expr](), list[ast.keyword]()
    pairs = list(arguments_of(trial))
    for place, (name, arg) in enumerate(pairs):
        if name in names:
            continue
        if place >= len(old.args):
            keywords.append(old.keywords[place - len(old.args)])
        elif len(args) == place:
            args.append(arg)
        else:
            keywords.append(syntax.placed(ast.keyword(name, arg), arg))
    return trial._replace(call=syntax.placed(ast.Call(old.func, args, keywords), old))


def inputs_of(trial: Trial) -> set[str]:
    """Give the names whose values, from before the turn, go into the call."""
    return exposed_names(trial.statements)


def as_call(trial: Trial, options: Mapping[str, Any]) -> tuple[Call, str]:
    """Give the call with more arguments, and its text where its values cannot show what it is."""
    code, call = trial.code, trial.call
    is_plain = all(_is_plain(x, code) for x in ast.iter_child_nodes(call))
    if is_plain and not trial.preparing and not _may_change_own_call(trial):
        gather = syntax.expression("lambda *args, **options: (args, options)", call)
        args, given = _evaluated(ast.Call(gather, call.args, call.keywords), code)
        # A shuffle makes a new list, and only one that a function names is seen to last.
        if "shuffle" not in _used_by(trial) or list not in map(type, (*args, *given.values())):
            made = Call(_evaluated(call.func, code), args, tuple((given | dict(options)).items()))
            return made, "" if all(map(_is_literal, (*args, *given.values()))) else ast.unparse(
                call
            )
    return as_written(trial, options), ast.unparse(call)


def as_written(trial: Trial, options: Mapping[str, Any]) -> Call:
    """Give the call of a new function that works out the arguments each time, as a turn does."""
    code, call = trial.code, trial.call
    passed = [
        syntax.placed(ast.keyword(x, ast.Name(f"given_{x}", ast.Load())), call) for x in options
    ]
    shared = syntax.writes_in(trial.preparing) & _used_by(trial) - locals_of(code.scope)
    lines = [f"global {', '.join(sorted(shared))}"] * bool(shared)
    lines += [f"given_{x} = {x}" for x in options]
    lines += map(ast.unparse, trial.preparing)
    lines.append(f"return {ast.unparse(ast.Call(call.func, call.args, call.keywords + passed))}")
    free = {x: code.names[x] for x in sorted(inputs_of(trial)) if _is_local(x, code)}
    function = function_of("trial", options, lines, code, free, call.lineno)
    return Call(function, (), tuple(options.items()))


def _used_by(trial: Trial) -> set[str]:
    return {x for piece in trial.pieces for x in _mentioned(piece.node) - locals_of(piece.node)}


def _may_change_own_call(trial: Trial) -> bool:
    """Tell whether the game may change what its arguments will be in the next trial."""
    nodes = [piece.node for piece in trial.pieces]
    changed = [x for node in nodes for x in mutations(node)]
    parts = (x for node in nodes for x in ast.walk(node))
    declared = (x for x in parts if isinstance(x, ast.Global | ast.Nonlocal))
    names = {name for x in declared for name in x.names} | {x.name for x in changed}
    call, code = trial.call, trial.code
    given = call.func, *call.args, *(x.value if x.arg else x for x in call.keywords)
    looks_inside = any(not _is_stored(x, code) and _has_contents(x, code) for x in given)
    return bool(names & _mentioned(call) or (names and looks_inside))


def _is_stored(node: ast.AST, code: Code) -> bool:
    """Tell whether it spells a variable or an attribute, and not what a property works out."""
    value = code.value(node)
    return value is not UNBOUND and (callable(value) or not hasattr(type(value), "__get__"))


def _has_contents(node: ast.AST, code: Code) -> bool:
    """Tell whether it is worked out from some value that can change in place."""
    return any(x is not UNBOUND and not is_immutable(x) for x in _operands(node, code))


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple, set, dict):
        return all(map(_is_literal, value.items() if type(value) is dict else value))
    return value is not UNBOUND and is_immutable(value)


def _is_local(name: str, code: Code) -> bool:
    value = code.names.get(name, UNBOUND)
    return (
        value is not UNBOUND
        and code.scope is not code.source.tree
        and (name in locals_of(code.scope) or name not in code.shared)
    )


def function_of(
    name: str,
    parameters: Collection[str],
    lines: Sequence[str],
    code: Code,
    free: Mapping[str, Any],
    last_line: int,
) -> Any:
    """Give a new function in the code's module, which sees the `free` values as variables."""
    body = ast.parse("\n".join(lines))
    while any(isinstance(x, ast.Name) and x.id == name for x in ast.walk(body)):
        name += "_"  # or it would hide what the script has under that name
    inner = ast.parse(f"def {name}({', '.join(parameters)}): pass")
    getattr(inner.body[0], "body")[:] = body.body  # noqa: B009
    text = ast.unparse(_enclosed(inner.body[0], free, syntax.placed(ast.Pass(), inner.body[0])))
    text = "\n" * (last_line - text.count("\n")) + text  # so that errors name a line nearby
    return _made(ast.parse(text), text, code, free)


def detached(function: ast.FunctionDef, code: Code, free: Mapping[str, Any]) -> Any:
    """Give an inner function without running the one around it."""
    return _made(_enclosed(function, free, function), code.source.text, code, free)


def _enclosed(function: Any, free: Collection[str], at: ast.AST) -> ast.Module:
    text = f"def _({', '.join(free)}):\n INNER\n return {function.name}"
    return block(syntax.statements(text, at, INNER=[function]))


def _made(tree: ast.Module, text: str, code: Code, free: Mapping[str, Any]) -> Any:
    compiled, scope = (
        source.compiled(tree, code.source.file, code.source.code.co_flags),
        dict[str, Any](),
    )
    source.trust(compiled, text)
    exec(compiled, code.shared, scope)
    return scope["_"](*free.values())

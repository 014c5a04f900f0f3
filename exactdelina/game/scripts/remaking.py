"""A trial's call as a function and its arguments, which can be made again outside the script."""

import ast
import inspect
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from exactdelina.game.builder.callees import Call
from exactdelina.game.frontend import source, syntax
from exactdelina.game.scripts.calls import (
    Trial,
    evaluated_in,
    has_contents,
    is_literal,
    is_local,
    is_plain_value,
    is_stored,
    mentioned_in,
)
from exactdelina.game.scripts.changes import mutations
from exactdelina.game.scripts.flow import exposed_names
from exactdelina.game.scripts.lookup import Code, block
from exactdelina.game.scripts.sources import (
    locals_of,
)


def parameters_of(trial: Trial) -> dict[str, inspect.Parameter]:
    """Give those that the call can still fill."""
    if is_plain_value(trial.call.func, trial.code):
        with suppress(TypeError, ValueError):
            found = dict(inspect.signature(evaluated_in(trial.call.func, trial.code)).parameters)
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
    is_plain = all(is_plain_value(x, code) for x in ast.iter_child_nodes(call))
    if is_plain and not trial.preparing and not _may_change_own_call(trial):
        gather = syntax.expression("lambda *args, **options: (args, options)", call)
        args, given = evaluated_in(ast.Call(gather, call.args, call.keywords), code)
        # A shuffle makes a new list, and only one that a function names is seen to last.
        if "shuffle" not in _used_by(trial) or list not in map(type, (*args, *given.values())):
            made = Call(evaluated_in(call.func, code), args, tuple((given | dict(options)).items()))
            return made, "" if all(map(is_literal, (*args, *given.values()))) else ast.unparse(call)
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
    free = {x: code.names[x] for x in sorted(inputs_of(trial)) if is_local(x, code)}
    function = function_of("trial", options, lines, code, free, call.lineno)
    return Call(function, (), tuple(options.items()))


def _used_by(trial: Trial) -> set[str]:
    return {x for piece in trial.pieces for x in mentioned_in(piece.node) - locals_of(piece.node)}


def _may_change_own_call(trial: Trial) -> bool:
    """Tell whether the game may change what its arguments will be in the next trial."""
    nodes = [piece.node for piece in trial.pieces]
    changed = [x for node in nodes for x in mutations(node)]
    parts = (x for node in nodes for x in ast.walk(node))
    declared = (x for x in parts if isinstance(x, ast.Global | ast.Nonlocal))
    names = {name for x in declared for name in x.names} | {x.name for x in changed}
    call, code = trial.call, trial.code
    given = call.func, *call.args, *(x.value if x.arg else x for x in call.keywords)
    looks_inside = any(not is_stored(x, code) and has_contents(x, code) for x in given)
    return bool(names & mentioned_in(call) or (names and looks_inside))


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

"""The game of a script that runs no trials, where one of its functions is obviously that."""

import ast

from exactdelina.base.errors import InputError
from exactdelina.game.frontend import syntax
from exactdelina.game.scripts import totals
from exactdelina.game.scripts.calls import trial_of, turn_of
from exactdelina.game.scripts.execution import Execution
from exactdelina.game.scripts.flow import header_of
from exactdelina.game.scripts.lookup import Code, Lookup, block, parts_of
from exactdelina.game.scripts.loops import MANY, SOME, Loop, is_loop, loop_at
from exactdelina.game.scripts.sources import Source, last_name, returns_a_value

TEMPLATE = """write one that plays a single trial and returns its result, such as

    def play():
        total = random.randint(1, 6) + random.randint(1, 6)
        return total >= 8"""


class NoOneFunctionError(InputError):
    """No function of the script's plays one trial. `hint` says what else can be solved."""

    hint = ""


def drawing_functions(source: Source, lookup: Lookup) -> dict[str, Code]:
    """Give the script's functions that draw and return a value, by their dotted names."""
    codes = {code.node: code for code in lookup.pieces()}
    found = {name: codes[node] for name, node in source.functions.items()}
    return {k: x for k, x in found.items() if returns_a_value(x.node) and lookup.draws(x)}


def obvious(run: Execution, path: str) -> str:
    """Give the one function that draws and returns, and neither runs trials nor is a helper."""
    source, lookup = run.source, run.lookup
    drawing = drawing_functions(source, lookup)
    runs = {name: lookup.run_by([code]) for name, code in drawing.items()}
    games = [name for name in drawing if name != "main" and not _drives(runs[name], run)]
    helpers = {code.node for name in games for code in runs[name][1:]}
    # Methods are told apart by name alone, which is too little to choose one by.
    methods = [x for x in drawing if "." in x and x.partition(".")[0] not in source.functions]
    found = [name for name in games if drawing[name].node not in helpers and name not in methods]
    if len(found) == 1 and not (user := _combiner(drawing[found[0]].node, lookup)):
        return found[0]
    if len(found) == 1:
        raise InputError(
            f"{user}: these are no plain trials of {found[0]}, as its results are combined or "
            f"something changes between them. For {found[0]} alone, give {path}:{found[0]}; for "
            f"the whole, {TEMPLATE}"
        )
    if listed := found or methods or list(drawing):
        hint = (
            ""
            if found or methods
            else "; one that runs many trials is a game if you give it just 1"
        )
        raise InputError(
            f"name the function that plays one trial, as in {path}:{listed[0]}; "
            f"these draw and return: {', '.join(listed)}{hint}"
        )
    raise NoOneFunctionError(f"{path} has no function that draws and returns a result; {TEMPLATE}")


def _drives(pieces: list[Code], run: Execution) -> bool:
    """Tell whether this code asks for input, or has not run and seems to run trials."""
    for code in pieces:
        for node in parts_of(code.node):
            if last_name(node) in ("input", "argv", "parse_args", "stdin"):
                return True
            if (
                is_loop(node)
                and not run.calls[code.node]
                and (loop := loop_at(node, code.source)).seems_trials(code)
            ):
                is_plain = loop.expected_turns(code) or (loop.says_trials and not _is_short(loop))
                is_plain = is_plain or (loop.is_averaged() and _most_default(loop) >= MANY)
                is_part = code is not pieces[0] and _is_handful(loop, code, pieces[0])
                if is_plain and not is_part and run.lookup.draws(turn_of(loop, code)):
                    return True
    return False


def _is_handful(loop: Loop, code: Code, caller: Code) -> bool:
    """Tell whether a helper's loop just rolls as many dice as it is told, for a part of a game."""
    if loop.expected_turns(code) or loop.names_trials or loop.is_averaged(caller):
        return False
    ends = (x for x in parts_of(caller.node) if isinstance(x, ast.Return))
    return not any(isinstance(x, ast.Div) for end in ends for x in ast.walk(end))


def _most_default(loop: Loop) -> int:
    """Give the largest integer among the defaults of the loop's function, or 0."""
    defaults = loop.scope.args.defaults if isinstance(loop.scope, ast.FunctionDef) else []
    return max((syntax.whole_constant(x) or 0 for x in defaults), default=0)


def _is_short(loop: Loop) -> bool:
    """Tell whether it seems to be one match: a default makes it short, or it returns a verdict."""
    if not isinstance(loop.scope, ast.FunctionDef):
        return False
    ends = (x.value for x in ast.walk(loop.scope) if isinstance(x, ast.Return))
    is_few = 0 < _most_default(loop) < SOME
    return (is_few and not loop.is_averaged()) or any(isinstance(x, ast.Compare) for x in ends)


def _combiner(function: ast.AST, lookup: Lookup) -> object:
    """Give the line of some code that uses the function's result together with other draws."""
    inside = {function, *(x.node for x in _run_by(function, lookup))}
    for code in lookup.pieces():
        if code.node in inside:
            continue
        body = block(x for x in getattr(code.node, "body", ()) if not totals.only_shows(x))
        shown = {y for x in parts_of(body) if totals.only_shows(x) for y in ast.walk(x)}
        calls = [x for x in lookup.drawing_calls(code.at(body)) if x not in shown]
        own = [x for x in calls if last_name(x.func) == getattr(function, "name", "")]
        for call in own:
            loops = [loop_at(x, code.source) for x in code.source.ancestors(call) if is_loop(x)]
            for loop in loops[:1]:
                is_open = isinstance(loop.node, ast.While) and not loop.indices
                is_trials = loop.runs_trials(SOME, loop.is_averaged()) or loop.seems_trials(code)
                is_repeated = any(x.is_repetition and not x.uses_index for x in loops[1:])
                is_trials &= not is_repeated or (loop.expected_turns(code) or MANY) >= MANY
                if is_open or not (is_trials and trial_of(loop, code, lookup)):
                    return code.source.line(call)
        alone = [x for x in calls if not any(map(is_loop, code.source.ancestors(x)))]
        if len(alone) > 1 and (both := [x for x in alone if x in own]) and _meet(alone, code):
            return code.source.line(both[0])
    return None


def _meet(calls: list[ast.Call], code: Code) -> bool:
    """Tell whether some one statement uses the results of two of the calls."""
    holders = [
        {
            x.id
            for x in ast.walk(code.source.statement_of(call))
            if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)
        }
        for call in calls
    ]
    for statement in (x for x in parts_of(code.node) if isinstance(x, ast.stmt)):
        parts = [x for head in header_of(statement) for x in ast.walk(head)]
        names = {x.id for x in parts if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Load)}
        if (
            sum(
                call in parts or bool(held & names)
                for call, held in zip(calls, holders, strict=True)
            )
            > 1
        ):
            return True
    return False


def _run_by(function: ast.AST, lookup: Lookup) -> list[Code]:
    return lookup.run_by(code for code in lookup.pieces() if code.node is function)

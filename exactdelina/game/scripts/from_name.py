"""The game as a function of the script's that is named or obvious, apart from its trials' call."""

import ast
from collections.abc import Iterable, Sequence
from typing import NamedTuple, NoReturn

from exactdelina.base.errors import InputError
from exactdelina.game.builder.callees import Call
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts import remaking
from exactdelina.game.scripts.calls import Trial
from exactdelina.game.scripts.course import PickedTurn, picked_turn
from exactdelina.game.scripts.execution import Execution
from exactdelina.game.scripts.history import defaults_of
from exactdelina.game.scripts.lookup import Code, parts_of
from exactdelina.game.scripts.loops import FEW, is_loop, loop_at
from exactdelina.game.scripts.named import Named
from exactdelina.game.scripts.request import Request, pin, require_known
from exactdelina.game.scripts.sources import arguments_for, is_call_of, locals_of
from exactdelina.game.scripts.taking import VARIED, Taking


class Situation(NamedTuple):
    """It says where the script has stopped. The code in `varying` must leave the game as it is.

    `coming` is more code that may call the function, and `handed` are calls that may be of it under
    another name. `trials` is the line of a loop that plays it again and again.
    """

    varying: Sequence[Code]
    picked: Sequence[PickedTurn]
    coming: Sequence[Code] = ()
    handed: Sequence[Code] = ()
    trials: Line | None = None


def take_named(run: Execution, request: Request, named: Named, now: Situation) -> NoReturn:
    main = run.lookup.main()
    parameters = named.signature(main)
    options = request.options(run, parameters)
    pin(run, variables := request.values.keys() - options.keys())
    run.repin()
    function, rest = named.function(main, options)
    call, spelling = Call(function, request.args, tuple(rest.items())), ""
    trial = None
    if named.node and (site := _own_call(run, request, named, now)):
        pieces = run.lookup.run_by([main.at(site)])[1:]
        trial = remaking.without(Trial(main, site, named.node, [], [], pieces), options)
        call, spelling = remaking.as_call(trial, options)
    if isinstance(named.node, ast.FunctionDef) and not request.args:
        read = {x.id for x in syntax.reads(named.node)} - request.values.keys()
        for name, line in run.history.overridden[named.node].items():
            if name in read:
                raise InputError(f"`{name}` is set by the script, at {line}; give {name}=VALUE")
    taking = Taking(run, call, named.name, named.node, trial)
    require_known(run, variables, parameters, named.name, taking.reach)
    taking.require_unchanged_by(now.varying, VARIED)
    taking.require_own_turns(now.picked)
    for name in sorted(remaking.inputs_of(trial) if trial else ()):
        taking.require_own(name, run.taint.marks.on(main.shared, name))
    taking.require_clean()
    taking.finish(now.trials, request.values, spelling)


def take_at_the_end(run: Execution, request: Request, named: Named) -> NoReturn:
    """Take it from a script that has run no trials, though it may have called the function."""
    varying, picked = [], []
    is_repeated = named.node is not None and run.calls[named.node] >= FEW
    for use in _uses(run, named.node, ()):
        for loop in (loop_at(x, use.source) for x in use.source.ancestors(use.node) if is_loop(x)):
            if loop.all_indices and loop.all_indices <= run.pinned_names:
                picked.append(picked_turn(use, loop))
            else:
                varying.append(use.at(loop.node))
    trials = run.source.line(named.node) if named.node and is_repeated else None
    take_named(run, request, named, Situation(varying, picked, trials=trials))


def _uses(run: Execution, function: ast.AST | None, coming: Iterable[Code]) -> list[Code]:
    """Give the calls of the function in the code that has run or is still to, but for its own."""
    live = {code.node for code in run.lookup.run_by(coming)}
    pieces = (x for x in run.lookup.pieces() if run.calls[x.node] or x.node in live)
    inside = set(ast.walk(function)) if function else set[ast.AST]()
    found = {part: code for code in pieces for part in parts_of(code.node) if part not in inside}
    return [code.at(x) for x, code in found.items() if function and is_call_of(function, x)]


def _own_call(run: Execution, request: Request, named: Named, now: Situation) -> ast.Call | None:
    """Give the script's one call of the function, or else require all that its calls pass."""
    assert named.node
    uses = [*_uses(run, named.node, (*now.varying, *now.coming)), *now.handed]
    passing = [use for use in uses if _passed(named.node, use) - request.values.keys()]
    if request.args:
        return None
    is_one = len({ast.unparse(use.node) for use in uses}) == 1 and not now.handed
    if passing and is_one and not named.inner and _is_lasting(run, uses[0], now.varying):
        assert isinstance(uses[0].node, ast.Call)
        return uses[0].node
    makers = [(named.maker, x) for x in _uses(run, named.maker, now.coming) if named.maker]
    for function, use in *((named.node, x) for x in passing), *makers:
        for name in sorted(_passed(function, use) - request.values.keys()):
            line = use.source.line(use.node)
            raise InputError(f"`{name}` is set by the script, at {line}; give {name}=VALUE")
    return None


def _passed(function: ast.FunctionDef, use: Code) -> set[str]:
    """Give the parameters to which a call passes something other than their defaults."""
    spec, read = function.args, {x.id for x in syntax.reads(function)}
    names = [x.arg for x in (*spec.posonlyargs, *spec.args)]
    defaults = defaults_of(function)
    return {
        name
        for name in (*names[hasattr(function, "owner") :], *(x.arg for x in spec.kwonlyargs))
        for given in arguments_for(name, function, use.node)
        if name not in defaults or (name in read and not _is_same(given, defaults[name]))
    }


def _is_same(given: ast.expr, default: ast.expr) -> bool:
    return isinstance(default, ast.Constant) and ast.unparse(given) == ast.unparse(default)


def _is_lasting(run: Execution, use: Code, varying: Iterable[Code]) -> bool:
    """Tell whether the call's arguments can be worked out here and now, and stay as they are."""
    scopes = (x for x in use.source.definitions if use.node in ast.walk(x))
    inner = (x for x in use.source.ancestors(use.node) if isinstance(x, syntax.Comprehension))
    varied = set[str]().union(*map(locals_of, scopes), *map(syntax.targets_of, inner))
    varied |= syntax.writes_in(code.node for code in varying) - run.pinned_names
    names = {x.id for x in syntax.reads(use.node)}
    if use.source is not run.source or names & varied or not all(x in use.names for x in names):
        return False
    return run.lookup.drawing_calls(use) == [use.node]

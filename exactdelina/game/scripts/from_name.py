"""The game as a function of the script's that is named or obvious, apart from any trials."""

import ast
from collections.abc import Iterable
from typing import NoReturn

from exactdelina.base.errors import InputError
from exactdelina.game.places import Line
from exactdelina.game.running.callees import Call
from exactdelina.game.scripts import calls
from exactdelina.game.scripts.calls import Trial
from exactdelina.game.scripts.execution import Execution
from exactdelina.game.scripts.lookup import Code, parts_of
from exactdelina.game.scripts.loops import is_loop, loop_at
from exactdelina.game.scripts.named import Named
from exactdelina.game.scripts.request import Request, pin, require_known
from exactdelina.game.scripts.sources import arguments_for, last_name, locals_of
from exactdelina.game.scripts.taking import VARIED, Taking
from exactdelina.game.steps import syntax


def take_named(
    run: Execution,
    request: Request,
    named: Named,
    varying: Iterable[Code],
    trials: Line | None = None,
    site: ast.Call | None = None,
    pinned: Iterable[Code] = (),
) -> NoReturn:
    """The code in `varying` must leave the game as it is, and that in `pinned` not add to it.

    A `site` is a call with the script's arguments.
    """
    main = run.lookup.main()
    parameters = named.signature(main)
    options = request.options(run, parameters)
    pin(run, variables := request.values.keys() - options.keys())
    run.repin()
    function, rest = named.function(main, options)
    call, spelling, inputs = Call(function, request.args, tuple(rest.items())), "", set[str]()
    if site and named.node and not request.args:
        pieces = run.lookup.run_by([main.at(site)])[1:]
        trial = calls.without(Trial(main, site, named.node, [], [], pieces), options)
        (call, spelling), inputs = calls.as_call(trial, options), calls.inputs_of(trial)
    taking = Taking(run, call, named.name, named.node)
    require_known(run, variables, parameters, named.name, taking.reach)
    for name in sorted(inputs):
        taking.require_own(name, run.taint.marks.on(main.shared, name))
    taking.require_unchanged_by(varying, VARIED)
    taking.require_unchanged_by(pinned, VARIED, only_adding=True)
    taking.require_clean()
    taking.finish(trials, request.values, spelling)


def take_at_the_end(run: Execution, request: Request, named: Named) -> NoReturn:
    """Take it from a script that has run no trials, though it may have called the function."""
    uses = [
        code.at(part)
        for code in run.lookup.pieces()
        if run.calls[code.node] and code.node is not named.node
        for part in parts_of(code.node)
        if isinstance(part, ast.Call) and last_name(part.func) == named.name
    ]
    loops = [use.at(x) for use in uses for x in use.source.ancestors(use.node) if is_loop(x)]
    indices = {code.node: loop_at(code.node, code.source).indices for code in loops}
    picked = [x for x in loops if indices[x.node] and indices[x.node] <= run.pinned_names]
    loops = [x for x in loops if not any(x is y for y in picked)]
    picked = [x.without(loop_at(x.node, x.source).fresh) for x in picked]
    site = None
    if (loops or not request.named) and len({ast.unparse(use.node) for use in uses}) == 1:
        varied = set[str]().union(*(syntax.writes(x.node) | indices[x.node] for x in loops))
        site = _lasting_call(run, uses[0], varied | locals_of(uses[0].scope))
    if not request.named and not site and named.node and not request.args:
        _require_given(request, named.node, uses)
    take_named(run, request, named, loops, site=site, pinned=picked)


def _require_given(request: Request, function: ast.FunctionDef, uses: list[Code]) -> None:
    """A default is not the script's own argument, if one of its calls passes something else."""
    for name in syntax.parameters(function.args) if uses else ():
        sites = (use.node for use in uses if isinstance(use.node, ast.Call))
        if name not in request.values and any(arguments_for(name, function, x) for x in sites):
            line = uses[0].source.line(uses[0].node)
            raise InputError(f"`{name}` is set by the script, at {line}; give {name}=VALUE")


def _lasting_call(run: Execution, use: Code, varied: set[str]) -> ast.Call | None:
    """Give the call if its arguments can be worked out again, now that the script has ended."""
    assert isinstance(use.node, ast.Call)
    names = {x.id for x in syntax.reads(use.node)}
    if use.source is not run.source or names & varied or not all(x in use.names for x in names):
        return None
    return use.node if run.lookup.drawing_calls(use) == [use.node] else None

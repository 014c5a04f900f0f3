"""What the user gave with a script, and which of the values are arguments and which variables."""

import ast
import builtins
from collections.abc import Collection, Iterable, Mapping
from inspect import Parameter
from typing import Any, NamedTuple

from exactdelina.base.errors import InputError, InputTypeError
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.scripts.execution import Execution, Stop
from exactdelina.game.scripts.named import Named
from exactdelina.game.scripts.sources import last_name, locals_of

Parameters = Mapping[str, Parameter]


class Request(NamedTuple):
    """With `only_parameters`, a run's outcome is the names of the game's parameters."""

    path: str
    named: Named | None
    args: tuple[Any, ...] = ()
    values: Mapping[str, Any] = {}
    only_parameters: bool = False
    is_impatient: bool = False  # it gives up on a script that goes on drawing for real

    def options(self, run: Execution, parameters: Parameters) -> dict[str, Any]:
        """Give the values that are arguments of the game, and not variables of the script."""
        if self.only_parameters:
            raise Stop(list(parameters))
        takes_any = any(x.kind == x.VAR_KEYWORD for x in parameters.values())
        own = {
            *parameters,
            *(self.values.keys() - run.source.assigned_globals if takes_any else ()),
        }
        return {name: run.meaning(value) for name, value in self.values.items() if name in own}

    def by_position(self, parameters: Parameters) -> dict[str, Any]:
        """Give the arguments that came with no names, under those of their parameters."""
        places = [name for name, x in parameters.items() if x.kind == x.POSITIONAL_OR_KEYWORD]
        if len(places) < len(self.args) or self.values.keys() & set(places[: len(self.args)]):
            raise InputTypeError("the arguments do not fit the game; give each as NAME=VALUE")
        return dict(zip(places, self.args, strict=False))


def pin(run: Execution, names: Collection[str], scopes: Iterable[ast.AST] = ()) -> None:
    """Run the script again, unless these globals and locals had their given values all along."""
    own = {(name, scope) for scope in scopes for name in names if name in locals_of(scope)}
    if not (wanted := {*own, *((name, None) for name in names)}) <= run.plan.pins:
        raise Stop(run.plan._replace(pins=run.plan.pins | wanted))


def _bound_by(node: ast.AST) -> set[str]:
    is_binding = isinstance(node, ast.Name | ast.alias | ast.FunctionDef | ast.ClassDef)
    return {node.arg} if isinstance(node, ast.arg) else syntax.writes(node) if is_binding else set()


def require_known(
    run: Execution, names: Iterable[str], parameters: Collection[str], game: str, reach: Reach
) -> None:
    """Require that each name is a variable which the script or the game reads."""
    if not (wanted := set(names)):
        return
    sources = [source for source, _ in run.lookup.modules.values()]
    nodes = [node for source in sources for node in source.nodes]
    variables = {name for source in sources for name in source.assigned_globals}
    read = {last_name(x) for x in nodes if isinstance(getattr(x, "ctx", None), ast.Load)}
    # A name that is read and never bound is a global that comes by other means.
    free = {x.id for x in nodes if isinstance(x, ast.Name)} - set(dir(builtins))
    free -= {name for node in nodes for name in _bound_by(node)}
    own = {name for name, scope in run.plan.pins if scope}
    shared = {
        last_name(x)
        for source in sources
        for x in source.nodes
        if last_name(x) in variables
        and isinstance(getattr(x, "ctx", None), ast.Load)
        and getattr(x, "id", "") not in locals_of(source.scope_of(x))
    }
    for unknown in sorted(wanted - shared - free - own):
        choices = ", ".join(sorted({*parameters, *variables.intersection(reach.used_names)}))
        what = f"{game} does not depend on {unknown}"
        if unknown in read - variables:
            what = f"{unknown} is no argument of {game}, and no global of the script"
        raise InputError(f"{what}; it takes {choices or 'nothing'}")

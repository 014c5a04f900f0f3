"""The names in a script that can be given values, for the page to offer."""

import ast
from contextlib import suppress
from typing import Any

from exactdelina.base import budget
from exactdelina.base.errors import ExactDelinaError
from exactdelina.base.layout import clipped
from exactdelina.game.game import Game, arguments_of
from exactdelina.game.scripts.loading import parameters_in
from exactdelina.game.scripts.sources import source_of
from exactdelina.reports.words import label

_SECONDS, _MOST, _WIDEST = 2, 12, 40


def inputs(spec: str) -> dict[str, object]:
    """Give the script's `functions`, and `values`: each argument or constant, with what it is now.

    That is empty for an argument that has no value yet.
    """
    functions, values = list[Any](), dict[str, str]()
    with suppress(ExactDelinaError):
        tree = source_of(spec.partition(":")[0]).tree
        functions = [x for x in tree.body if isinstance(x, ast.FunctionDef)]
        values = _constants(tree)
        with budget.budget(_SECONDS):
            names = parameters_in(spec)
            alike = [x for x in map(_defaults, functions) if list(x) == names]
            is_clear = alike and alike.count(alike[0]) == len(alike)
            own = alike[0] if is_clear else dict.fromkeys(names, "")
            values = own | values | own
            if names:
                values |= {k: label(x) for k, x in arguments_of(Game(spec)).items() if k in own}
    found = [{"name": name, "now": clipped(x, _WIDEST)} for name, x in values.items()]
    return {"functions": [x.name for x in functions], "values": found[:_MOST]}


def _defaults(function: ast.FunctionDef) -> dict[str, str]:
    given = function.args
    ordered = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(ordered) - len(given.defaults)), *given.defaults, *given.kw_defaults]
    pairs = zip([*ordered, *given.kwonlyargs], defaults, strict=True)
    return {name.arg: ast.unparse(x) if x else "" for name, x in pairs}


def _constants(tree: ast.Module) -> dict[str, str]:
    """Give the globals that are set once, to a plain number."""
    stores = [x.id for x in ast.walk(tree) if isinstance(x, ast.Name) and type(x.ctx) is ast.Store]
    found = {}
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(int() | float()) as value):
                if stores.count(name) == 1:
                    found[name] = ast.unparse(value)
    return found

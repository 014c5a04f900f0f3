"""Functions that we write around a user's statements, with a source that the engine can read."""

import ast
import itertools
from collections.abc import Mapping
from types import FunctionType
from typing import Any

from exactdelina.game.frontend import source
from exactdelina.game.runtime import origins
from exactdelina.game.runtime.origins import Line

_numbers = itertools.count(1)


def function_from(
    definition: ast.stmt, shared: dict[str, Any], free: Mapping[str, Any], origin: Line
) -> FunctionType:
    """Give a function with the globals `shared`, which sees the `free` values as variables.

    The analysis tells nodes apart by their places, so the function gets a text of its own. A
    message names the line of `origin`'s file that a statement has, or else `origin` itself.
    """
    assert isinstance(definition, ast.FunctionDef)
    outer: Any = ast.parse(f"def _({', '.join(free)}): return {definition.name}")
    outer.body[0].body.insert(0, definition)
    tree, file = ast.parse(text := ast.unparse(outer)), f"<generated {next(_numbers)}>"
    old, new = ([x for x in ast.walk(y) if isinstance(x, ast.stmt)] for y in (outer, tree))
    pairs = zip(old[1:], new[1:], strict=True)
    lines = {b.lineno: a.lineno for a, b in pairs if a.lineno > 1}
    origins.stand_for(file, lambda n: origin._replace(number=lines.get(n, origin.number)))
    source.trust(code := source.compiled(tree, file, source.FUTURE), text)
    exec(code, shared, scope := dict[str, Any]())
    made: FunctionType = scope["_"](*free.values())
    return made


def definition_of(name: str, parameters: str, body: list[ast.stmt]) -> ast.stmt:
    made: Any = ast.parse(f"def {name}({parameters}): pass").body[0]
    made.body = body or made.body
    return made  # type: ignore[no-any-return]


def line(text: str) -> ast.stmt:
    """Give a statement of our own, which stands for no line of the user's."""
    (made,) = ast.parse(text).body
    for node in ast.walk(made):
        vars(node).update(lineno=1) if hasattr(node, "lineno") else None
    return made

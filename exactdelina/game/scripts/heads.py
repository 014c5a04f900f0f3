"""`Head`: what a statement reads, calls and assigns before any of its blocks runs."""

import ast
from functools import lru_cache
from typing import NamedTuple

from exactdelina.game.frontend import syntax
from exactdelina.game.scripts.flow import exposed_names, header_of
from exactdelina.game.scripts.lookup import (
    block,
    parts_of,
)

BRANCHING = ast.If | ast.Match | ast.For | ast.While | ast.BoolOp | ast.IfExp | ast.comprehension
COMPOUND = ast.If | ast.Match | ast.With | ast.Try | ast.TryStar


class Head(NamedTuple):
    """`parts` are what runs as the statement begins: for a branch or a block, only its head."""

    parts: list[ast.AST]
    calls: list[ast.Call]
    writes: set[str]
    branches: bool


@lru_cache(maxsize=8192)
def head_of(statement: ast.AST) -> Head:
    heads = header_of(statement) if isinstance(statement, COMPOUND) else [statement]
    is_lambda = isinstance(statement, ast.Lambda)
    parts = list(ast.walk(statement) if is_lambda else parts_of(block(heads)))
    if not is_lambda:
        later = {y for x in parts if isinstance(x, ast.Lambda) for y in ast.walk(x.body)}
        parts = [x for x in parts if x not in later]
    if isinstance(statement, ast.For | ast.While):  # a name that it first assigns is not read
        own = syntax.writes(statement) - exposed_names([statement])
        parts = [x for x in parts if getattr(x, "id", "") not in own]
    calls = [x for x in parts if isinstance(x, ast.Call)]
    branches = any(isinstance(x, BRANCHING) for x in (statement, *parts))
    return Head(parts, calls, syntax.writes_in(heads), branches)

"""Outcomes of a draw that the code cannot tell apart, because it only compares them."""

import ast
from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import Any

from exactdelina.game.frontend import source, syntax
from exactdelina.game.frontend.liveness import Liveness
from exactdelina.game.frontend.lowering import Node


def sorter(
    name: str, nodes: Sequence[Node], liveness: Liveness, variables: set[str]
) -> Callable[[Any], Hashable] | None:
    """Give a function for the answers of all the tests that a variable's value meets.

    Give None if it meets anything else.
    """
    names, tests = [name], list[ast.expr]()
    for current in names:
        for node in (x for x in nodes if current in liveness.reads[x]):
            match node.code:
                case ast.Assign([ast.Name(copy)], ast.Name()) if copy in variables:
                    names += [copy] * (copy not in names)
                    continue
                case ast.Name() if node.kind == "branch":
                    tests.append(syntax.expression("not _ed_value", node.code))
                    continue
            code = node.code.whole if node.kind == "call" else node.code
            uses = {x for x in liveness.effects[node].reads if x.id == current}
            for test in (x for x in ast.walk(code) if isinstance(x, ast.Compare)):
                operands = [test.left, *test.comparators]
                is_plain = not any(isinstance(op, ast.Is | ast.IsNot) for op in test.ops)
                if is_plain and all(x in uses or syntax.is_literal(x) for x in operands):
                    uses -= set(operands)
                    tests.append(syntax.copied(test, _as_value))
            if uses:
                return None
    at = nodes[0].code
    made = syntax.statements(
        "lambda _ed_value: X", at, X=syntax.placed(ast.Tuple(tests, ast.Load()), at)
    )
    code = source.compiled(ast.Module(made, []), "", 0)
    return FunctionType(source.only_code(code), {})


def _as_value(node: ast.AST) -> ast.expr | None:
    return syntax.expression("_ed_value", node) if isinstance(node, ast.Name) else None


def merged(
    values: Sequence[Any], weights: Sequence[int], sort: Callable[[Any], Hashable]
) -> dict[int, int] | None:
    """Give one integer for each class, with the class's weight, or None if that saves nothing."""
    if not all(type(value) is int for value in values):
        return None
    classes: dict[Hashable, list[int]] = {}
    try:
        for value, weight in zip(values, weights, strict=True):
            classes.setdefault(sort(value), [value, 0])[1] += weight
    except TypeError:
        return None
    return dict(map(tuple, classes.values())) if len(classes) < len(values) else None  # type: ignore[arg-type]

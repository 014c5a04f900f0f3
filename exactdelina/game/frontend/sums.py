"""Reading an expression, or an assignment, as a linear sum of variables."""

import ast
from collections.abc import Container
from typing import NamedTuple

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.lowering import Node


class Sum(NamedTuple):
    """It stands for Σ factor·variable + constant + the values of the `others`."""

    factors: dict[str, int]
    constant: int
    others: list[ast.expr]


def as_sum(node: ast.expr, variables: Container[str], times: int = 1) -> Sum:
    if (number := syntax.whole_constant(node)) is not None:
        return Sum({}, times * number, [])
    match node:
        case ast.Name(name) if name in variables:
            return Sum({name: times}, 0, [])
        case ast.UnaryOp(ast.USub(), inner):
            return as_sum(inner, variables, -times)
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            a = as_sum(left, variables, times)
            b = as_sum(right, variables, times if isinstance(op, ast.Add) else -times)
            return Sum(added(a.factors, b.factors), a.constant + b.constant, a.others + b.others)
        case ast.BinOp(left, ast.Mult(), right):
            for inner, scale in (left, right), (right, left):
                if number := syntax.whole_constant(scale):
                    return as_sum(inner, variables, times * number)
    return Sum({}, 0, [node])


def added(a: dict[str, int], b: dict[str, int], times: int = 1) -> dict[str, int]:
    return {name: a.get(name, 0) + times * b.get(name, 0) for name in a | b}


def assignment(node: Node, variables: Container[str]) -> tuple[str, Sum] | None:
    match node.code if node.kind == "do" else None:
        case ast.Assign([ast.Name(name)], value) if name in variables:
            return name, as_sum(value, variables)
        case ast.AugAssign(ast.Name(name) as target, ast.Add() | ast.Sub() as op, value):
            if name in variables:
                return name, as_sum(ast.BinOp(target, op, value), variables)
    return None

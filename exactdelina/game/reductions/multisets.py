"""Multisets: a list whose order is never seen is kept sorted, or is drawn in no order at all."""

import ast

from exactdelina.game.frontend.syntax import Changes, statements
from exactdelina.game.frontend.usage import Usage


def kept_sorted(name: str, usage: Usage) -> Changes:
    """Give the changes by which a variable's list is sorted as it grows."""
    made = [statement.value for statement in usage.assignments(name)]
    is_list = all(isinstance(x, ast.List | ast.ListComp) for x in made)
    return {
        line: statements("_ed_insert(LIST, VALUE)", line, LIST=load, VALUE=value)
        for load, line, value in (
            usage.appends(name) if is_list and usage.ignores_order_of(name) else ()
        )
    }


def mark_unordered_draws(usage: Usage) -> None:
    """Mark each call as `unordered` if nothing sees the order of the values that it gives."""
    for node in usage.nodes:
        if isinstance(node, ast.Call):
            vars(node)["unordered"] = usage.ignores_order(node)

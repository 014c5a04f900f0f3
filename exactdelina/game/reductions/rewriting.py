"""Applying the reductions that rewrite a function's body, in order, to its normal form."""

import ast
from typing import Any

from exactdelina.game.frontend import debug_info, detaching, pooling, syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import Changes, expression
from exactdelina.game.frontend.usage import Usage
from exactdelina.game.reductions import alike_cards, folds, histories, multisets, prints
from exactdelina.game.runtime.assumptions import Assumptions, Reduction


def rewritten(scope: Scope, assumptions: Assumptions, keep_values: bool) -> list[ast.stmt]:
    """Give a body that means the same, and whose states merge sooner.

    With `keep_values`, no value stands for another, as a strategy must name them.
    """
    body, holds = [syntax.copied(statement) for statement in scope.body], assumptions.holds
    detaching.detach(scope, body)
    usage = Usage(scope, body)
    changes: Changes = prints.marked(usage) if holds(Reduction.PRINTS) else {}
    folds.mark(usage, holds(Reduction.FOLDS))
    if holds(Reduction.UNORDERED_DRAWS):
        multisets.mark_unordered_draws(usage)
    for name in sorted(scope.variables & usage.uses.keys()):
        if keep_values and usage.ignores_order_of(name):
            debug_info.of_bag(scope, name)
        if totals := holds(Reduction.HISTORIES) and histories.as_totals(name, usage):
            changes |= totals
        elif holds(Reduction.MULTISETS):
            changes |= multisets.kept_sorted(name, usage)
        if holds(Reduction.ALIKE_CARDS) and not keep_values:
            changes |= alike_cards.lumped(name, usage)

    def change(node: ast.AST) -> Any:
        if node not in changes:
            return _without_a_call(node, usage)
        new = changes.pop(node)  # its own parts may change in turn
        return syntax.copied(ast.Module(new, []), change).body if isinstance(new, list) else new

    return pooling.opened(scope, syntax.copied(usage.root, change).body)


def _without_a_call(node: ast.AST, usage: Usage) -> ast.expr | None:
    """Spell `max` or `min` of two variables as the comparison that it makes, which is quicker."""
    match node:
        case ast.Call(
            callee, [ast.Name() | ast.Constant() as a, ast.Name() | ast.Constant() as b], []
        ):
            if sign := {"max": ">", "min": "<"}.get(usage.scope.standard_name(callee)):
                parts = {"A": a, "B": b, "SAME_A": syntax.copied(a), "SAME_B": syntax.copied(b)}
                return expression(f"SAME_B if B {sign} A else SAME_A", node, **parts)
    return None

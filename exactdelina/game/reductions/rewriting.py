"""Applying the reductions that rewrite a function's body, in order, to its normal form."""

import ast
from collections.abc import Callable

from exactdelina.game.frontend import detaching, pooling, syntax
from exactdelina.game.frontend.syntax import Changes, expression
from exactdelina.game.frontend.usage import Usage
from exactdelina.game.reductions import (
    answers,
    cells,
    counts,
    draws,
    guards,
    leads,
    prints,
    texts,
)
from exactdelina.game.reductions.editing import Editor
from exactdelina.game.runtime.assumptions import Reduction

_Pass = Callable[[Editor], Changes]
_PASSES: list[tuple[Reduction | None, _Pass]] = [
    (None, draws.as_loops),
    (Reduction.CELLS, cells.counts_as_variables),
    (Reduction.CELLS, cells.coarsened),
    (Reduction.DIFFERENCES, counts.as_differences),
    (Reduction.DIFFERENCES, leads.lowered_together),
    (Reduction.ANSWERS, answers.as_totals),
    (Reduction.CAPS, counts.capped),
    (Reduction.ANSWERS, texts.shortened),
    (Reduction.REWARDS, counts.scaled_at_the_end),
    (None, draws.marked),
    (None, answers.condensed),
    (None, guards.in_steps),
]


def rewritten(editor: Editor) -> list[ast.stmt]:
    """Give a body that means the same, and whose states merge sooner."""
    scope = editor.scope
    detaching.detach(scope, editor.usage.root.body)
    for reduction, changes in _PASSES:
        if reduction is None or editor.holds(reduction):
            editor.apply(changes(editor))
    last = prints.marked(editor.usage) if editor.holds(Reduction.PRINTS) else {}
    found = {x: new for x in editor.usage.nodes if (new := _without_a_call(x, editor.usage))}
    return pooling.opened(scope, editor.edited(last | found))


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

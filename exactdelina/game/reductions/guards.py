"""Guards on what a state does not keep: the order of a set of strings, and the identity of numbers.

A guard is put in a function's steps, and in its own code too. Any function may be run as it is: by
a library, or at a call that cannot be cut. A guard is called as a constant of the code, so that it
adds no free variable to an inner function.
"""

import ast
from collections.abc import Callable, Sequence
from types import CodeType, FunctionType

from exactdelina.game.analysis.facts.facts import Facts
from exactdelina.game.analysis.values import position
from exactdelina.game.frontend import source, syntax
from exactdelina.game.frontend.recompiling import recompiled
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import Changes, expression
from exactdelina.game.reductions.editing import Editor
from exactdelina.game.runtime.context import Refusal
from exactdelina.game.runtime.heap import identity, sets
from exactdelina.game.runtime.origins import Line

_GUARDS: dict[str, Callable[..., object]] = {
    "_ed_ordered": sets.ordered,
    "_ed_is_same": identity.is_same,
    "_ed_identifiable": identity.identifiable,
}
_LOWERED, _DEEPEST = ("range", "count", "tally"), 3  # loops over those keep their own form
_NO_SETS = ast.Starred, ast.Slice, ast.GeneratorExp, ast.Constant


def in_steps(editor: Editor) -> Changes:
    """Guard a function's steps, with the functions that they define."""
    scope, nodes = editor.scope, editor.usage.nodes
    return _of_sets(nodes, scope, editor.facts) | _of_identity(nodes, scope.code, editor.facts)


def in_own_code(function: FunctionType, scope: Scope | None, facts: Facts) -> CodeType | None:
    """Give code to take the place of a function's own, or None if it needs no guard.

    One with no `scope` has not been analysed, and its sets are left to `unguarded_sets`.
    """
    old, tree = function.__code__, scope.tree if scope else source.definition(function)

    def guards(copy: ast.AST) -> Changes:
        nodes = list(ast.walk(copy))
        return (_of_sets(nodes, scope, facts) if scope else {}) | _of_identity(nodes, old, facts)

    if tree is None or not guards(tree):
        return None
    tree = syntax.copied(tree)
    if (code := recompiled(old, syntax.changed(tree, guards(tree)))) is None:
        raise Refusal(
            f"{old.co_name} may depend on the order of a set, or on `is`, which cannot be checked "
            "there; use a sorted list, and ==",
            Line(old.co_filename, old.co_firstlineno),
        )
    source.trust(code := linked(code), old)
    return code


def linked(code: CodeType) -> CodeType:
    """Put each guard where compiled code has its mark."""
    return source.with_constants(code, _GUARDS)


def _of_sets(nodes: Sequence[ast.AST], scope: Scope, facts: Facts) -> Changes:
    """Check each value that may be a set of strings, where its order would matter."""
    changes, callees = Changes(), {x.func for x in nodes if isinstance(x, ast.Call)}
    for node in nodes if facts.guarded_lines else ():
        is_read = isinstance(node, ast.expr) and type(getattr(node, "ctx", ast.Load())) is ast.Load
        if not is_read or node in callees or isinstance(node, _NO_SETS):
            continue
        at = position(scope.code.co_filename, node)
        if (is_deep := facts.may_show_a_set(at)) or facts.may_order_a_set(at):
            maker = scope.standard_name(node.func) if isinstance(node, ast.Call) else ""
            if maker not in _LOWERED:
                changes[node] = expression(f"'_ed_ordered'(X, {_DEEPEST * is_deep})", node, X=node)
    return changes


def _of_identity(nodes: Sequence[ast.AST], code: CodeType, facts: Facts) -> Changes:
    """Check each `is` that may have a number or a string on both sides."""

    def may_be_plain(node: ast.expr) -> bool:
        if isinstance(node, ast.Constant):
            return node.value is not None and type(node.value) is not bool
        return facts.may_be_plain(position(code.co_filename, node))

    changes = Changes()
    for node in (x for x in nodes if isinstance(x, ast.Compare)):
        sides = [node.left, *node.comparators]
        tests = (n for n, op in enumerate(node.ops) if isinstance(op, ast.Is | ast.IsNot))
        checked = {x for n in tests if all(map(may_be_plain, sides[n : n + 2])) for x in (n, n + 1)}
        if checked and len(sides) == 2:
            places = (position(code.co_filename, x) for x in sides if type(x) is not ast.Constant)
            call = f"'_ed_is_same'(A, B, {all(map(facts.has_only_literals, places))})"
            negation = "not " * isinstance(node.ops[0], ast.IsNot)
            changes[node] = expression(negation + call, node, A=sides[0], B=sides[1])
        elif checked:
            for n in checked:
                sides[n] = expression("'_ed_identifiable'(X)", sides[n], X=sides[n])
            changes[node] = syntax.placed(ast.Compare(sides[0], node.ops, sides[1:]), node)
    return changes

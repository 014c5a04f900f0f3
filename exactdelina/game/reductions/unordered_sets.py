"""The order of sets. Where no code can see it, their members are saved in any order.

Python orders a set of strings anew each time that it starts, so a game that depends on that order
has no one answer, and is refused. The guard for that is put in a function's steps, and in its own
code too: any function may be run as it is, by a library, or at a call that cannot be cut.
"""

import ast
from collections.abc import Sequence
from types import CodeType

from exactdelina.base.layout import words
from exactdelina.game.analysis.facts.facts import Facts
from exactdelina.game.analysis.values import position
from exactdelina.game.frontend import source, syntax
from exactdelina.game.frontend.recompiling import recompiled
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import Changes, expression
from exactdelina.game.reductions.constants import may_use
from exactdelina.game.reductions.editing import Editor
from exactdelina.game.runtime.context import Refusal
from exactdelina.game.runtime.heap import sets
from exactdelina.game.runtime.heap.names import nested
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.origins import Line

_LOWERED, _DEEPEST = ("range", "count", "tally"), 3  # loops over those keep their own form
_MARK = "_ed_ordered"
_NO_SETS = ast.Starred, ast.Slice, ast.GeneratorExp, ast.Constant
_SET_ADDERS = words("add update symmetric_difference_update ior ixor __ior__ __ixor__")


def analyse(heap: Heap) -> None:
    """Tell a new heap whether a set can grow, and have its ties checked."""
    reach = heap.reach
    heap.constants.sets_may_grow = reach.has_library or may_use(reach, _SET_ADDERS, {"merge"})
    if _may_rank_a_set(reach):
        for builtin in max, min, sorted:
            heap.shadow(builtin.__name__, sets.refusing_ties(builtin))


def _may_rank_a_set(reach: Reach) -> bool:
    """Tell whether the game may have a set, and ranks values that may tie."""
    codes = (code for function in reach.functions for code in nested(function.__code__))
    has_key = any(type(x) is tuple and "key" in x for code in codes for x in code.co_consts)
    has_order = any(not {"__lt__", "__gt__"}.isdisjoint(vars(x)) for x in reach.classes)
    return (has_key or has_order or "frozenset" in reach.used_names) and (
        reach.has_frozenset
        or may_use(reach, words("set frozenset"), {"set"})
        or any(isinstance(x, set) for x in reach.objects)
    )


def guarded(editor: Editor) -> Changes:
    """Guard a function's steps, with the functions that they define."""
    return _guards(editor.usage.nodes, editor.scope, editor.facts)


def guarded_code(scope: Scope, facts: Facts) -> CodeType | None:
    """Give code to take the place of a function's own, or None if it needs no guard."""
    lines = range(scope.code.co_firstlineno, (scope.tree.end_lineno or 0) + 1)
    if not any(file == scope.code.co_filename and n in lines for file, n in facts.guarded_lines):
        return None
    tree = syntax.copied(scope.tree)
    if not (changes := _guards(list(ast.walk(tree)), scope, facts)):
        return None
    edited = syntax.changed(tree, changes)
    if (code := recompiled(scope.code, edited)) is None:
        raise Refusal(
            f"{scope.code.co_name} may depend on the order of a set of strings, which changes "
            "from run to run and cannot be checked there; use a dict or a sorted list",
            Line(scope.code.co_filename, scope.code.co_firstlineno),
        )
    source.trust(code := with_guards(code), scope.code)
    return code


def with_guards(code: CodeType) -> CodeType:
    """Put the guard where compiled code has its mark."""
    return source.with_constant(code, _MARK, sets.ordered)


def _guards(nodes: Sequence[ast.AST], scope: Scope, facts: Facts) -> Changes:
    """Check each value that may be a set of strings, where its order would matter.

    The guard is called as a constant, so that it adds no free variable to an inner function.
    """
    changes, callees = Changes(), {x.func for x in nodes if isinstance(x, ast.Call)}
    for node in nodes if facts.guarded_lines else ():
        is_read = isinstance(node, ast.expr) and type(getattr(node, "ctx", ast.Load())) is ast.Load
        if not is_read or node in callees or isinstance(node, _NO_SETS):
            continue
        at = position(scope.code.co_filename, node)
        if (is_deep := facts.may_show_a_set(at)) or facts.may_order_a_set(at):
            maker = scope.standard_name(node.func) if isinstance(node, ast.Call) else ""
            if maker not in _LOWERED:
                changes[node] = expression(f"{_MARK!r}(X, {_DEEPEST * is_deep})", node, X=node)
    return changes

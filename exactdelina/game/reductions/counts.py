"""Counts that would be rewards but for a comparison, or for a last scaling."""

import ast
from itertools import combinations

from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.scope import DebugInfo
from exactdelina.game.frontend.sums import as_sum
from exactdelina.game.frontend.syntax import Changes, expression, statements
from exactdelina.game.reductions.editing import Editor
from exactdelina.game.runtime.scaling import Scaling

_ADDING = ast.Add, ast.Sub


def counts_in(editor: Editor) -> dict[str, tuple[ast.Assign, list[ast.AugAssign]]]:
    """Give the variables that start as an integer, before all else, and are then only added to."""
    usage, found = editor.usage, dict[str, tuple[ast.Assign, list[ast.AugAssign]]]()
    if editor.facts.keeps_values or not any(editor.nodes(ast.For, ast.While)):
        return found
    for name in sorted(editor.scope.variables & usage.uses.keys() - editor.scope.hidden):
        uses = usage.uses[name]
        stores = [usage.parent[x] for x in uses if not isinstance(x.ctx, ast.Load)]
        steps = [x for x in stores if isinstance(x, ast.AugAssign) and isinstance(x.op, _ADDING)]
        match [x for x in stores if x not in steps]:
            case [ast.Assign([ast.Name()], value) as start] if steps and start in usage.root.body:
                earlier = usage.root.body[: usage.root.body.index(start)]
                is_first = not any(x in uses for line in earlier for x in ast.walk(line))
                is_taken = getattr(getattr(value, "func", None), "id", "") == "_ed_take"
                is_whole = is_taken or syntax.whole_constant(value) is not None
                if (
                    is_first
                    and is_whole
                    and usage.inner.isdisjoint(uses)
                    and usage.is_private(name)
                ) and all(editor.is_integer(x.value) for x in steps):
                    found[name] = start, steps
    return found


def looks_at(name: str, editor: Editor) -> list[ast.Name]:
    usage = editor.usage
    return [x for x in usage.loads(name) if x not in usage.printed and x not in usage.shown]


def as_differences(editor: Editor) -> Changes:
    """Keep two counts that are only ever taken from each other as their difference.

    Taking the same amount from both changes no such sum, so the second can stay as it starts.
    """
    counts, changes, used = counts_in(editor), Changes(), set[str]()
    for a, b in combinations(counts, 2):
        looks = looks_at(a, editor) + looks_at(b, editor)
        if not looks or used & {a, b} or not all(_cancels(x, a, b, editor) for x in looks):
            continue
        body = editor.usage.root.body
        made = body[: max(body.index(counts[x][0]) for x in (a, b))]
        if any(x in counts[b][1] for line in made for x in ast.walk(line)):
            continue
        used |= {a, b}
        for step in counts[b][1]:
            sign = "-" if isinstance(step.op, ast.Add) else "+"
            changes[step] = statements(f"A {sign}= X", step, A=a, X=step.value)
        editor.scope.debug_info[a] = DebugInfo(
            f"{_label(a, editor)} - {_label(b, editor)}", a, None, None
        )
    return changes


def _label(name: str, editor: Editor) -> str:
    return info.label if (info := editor.scope.debug_info.get(name)) else name


def _cancels(look: ast.expr, a: str, b: str, editor: Editor) -> bool:
    """Tell whether a use is in a sum of integers in which the factors of the two add up to 0."""
    top: ast.expr = look
    while isinstance(around := editor.usage.parent[top], ast.BinOp) and type(around.op) in _ADDING:
        top = around
    match around:
        case ast.Compare(left, [op], [right]) if not isinstance(
            op, ast.In | ast.NotIn | ast.Is | ast.IsNot
        ):
            top = ast.BinOp(left, ast.Sub(), right)
    found = as_sum(top, {a, b})
    inner = {x.id for other in found.others for x in syntax.reads(other)}
    return (
        found.factors.get(a, 0) + found.factors.get(b, 0) == 0
        and inner.isdisjoint([a, b])
        and all(isinstance(x, ast.Name) and editor.is_integer(x) for x in found.others)
    )


def capped(editor: Editor) -> Changes:
    """Let a copy of a rising count, which stops above every constant, take its comparisons."""
    usage, changes = editor.usage, Changes()
    returned = {x for line in editor.nodes(ast.Return) for x in ast.walk(line)}
    looping = {x for loop in editor.nodes(ast.While) for x in ast.walk(loop)}
    for name, (start, steps) in counts_in(editor).items():
        limits = {
            x: limit for x in looks_at(name, editor) if (limit := _limit(x, editor)) is not None
        }
        others = set(looks_at(name, editor)) - limits.keys()
        if not limits or not others <= returned or looping.isdisjoint(steps):
            continue
        if any(_ends_a_loop(usage.parent[x], editor) for x in limits):
            continue
        if not all(isinstance(x.op, ast.Add) for x in steps):
            continue
        copy, cap = editor.scope.temporary(), max(limits.values()) + 1
        editor.scope.origins[copy] = None
        editor.scope.debug_info[copy] = DebugInfo(_label(name, editor), name, None, None)
        changes[start] = [start, *statements("C = N", start, C=copy, N=name)]
        changes |= {x: expression("C", x, C=copy) for x in limits}
        for step in steps:
            text = f"T = X; N += T; C = _ed_capped(C, T, {cap})"
            parts = {"T": editor.scope.temporary(step.value), "X": step.value, "N": name, "C": copy}
            changes[step] = statements(text, step, **parts)
    return changes


def _limit(look: ast.expr, editor: Editor) -> int | None:
    match editor.usage.parent[look]:
        case ast.Compare(left, [op], [right]) if not isinstance(op, ast.Is | ast.IsNot):
            return syntax.whole_constant(right if left is look else left)
    return None


def _ends_a_loop(test: ast.AST, editor: Editor) -> bool:
    """Tell whether a comparison alone can end a loop, in which case the count has a limit."""
    around, joins = editor.usage.parent[test], set[type]()
    while isinstance(around, ast.BoolOp):
        joins.add(type(around.op))
        around = editor.usage.parent[around]
    if isinstance(around, ast.While):
        return ast.Or not in joins
    leaves = isinstance(around, ast.If) and isinstance(around.body[-1], ast.Return | ast.Break)
    return leaves and ast.And not in joins


def scaled_at_the_end(editor: Editor) -> Changes:
    """Return a count with its `Scaling`, which is applied once its total is known."""
    changes: Changes = {}
    if not editor.is_root or not any(editor.nodes(ast.While)) or editor.facts.keeps_values:
        return changes
    for line in editor.nodes(ast.Return):
        match line.value:
            case ast.BinOp(count, ast.Div() | ast.Mult() as op, ast.Constant(factor)) | ast.BinOp(
                ast.Constant(factor), ast.Mult() as op, count
            ):
                is_division = isinstance(op, ast.Div)
                is_linear = bool(as_sum(count, editor.scope.variables).factors)
                if (
                    (scaling := Scaling.of(factor, is_division))
                    and is_linear
                    and editor.is_integer(count)
                ):
                    parts = {"N": count, "HOW": editor.constant(scaling, count)}
                    changes[line.value] = expression("N, HOW", line.value, **parts)
    return changes

"""Draws: each is made only as finely as the code looks, and as late as it can be.

A call is marked with the classes of its values, as `alike`; with the questions about a list of
them, as `asked`; and with their `atom`. A list of independent draws that is read once holds them
as pending values, and forgets each when it has been read.
"""

import ast
from typing import Any

from exactdelina.game.analysis.values import FEW_DRAWS
from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.syntax import Changes, expression
from exactdelina.game.reductions.editing import Editor
from exactdelina.game.runtime.assumptions import ReadOnce, Reduction
from exactdelina.game.runtime.draws.cards import Forgotten

_STEADY_CALLS = "range", "default_rng"
_WINDOWS = [1, 2, 4, 7]


def as_loops(editor: Editor) -> Changes:
    """Spell a draw of several values in a way that draws one at a time, where states then merge."""
    changes: Changes = {}
    for call in editor.nodes(ast.Call):
        at = editor.at(call)
        if not editor.holds(Reduction.ANSWERS) or not isinstance(
            call.func, ast.Name | ast.Attribute
        ):
            continue
        if editor.facts.is_uniform_handful(at):
            asked = editor.constant(editor.facts.asked(at), call)
            changes[call] = expression("_ed_handful(X, HOW)", call, X=call, HOW=asked)
        elif editor.facts.is_dealt_lazily(at) and editor.holds(Reduction.LAZY_LISTS):
            changes[call] = _dealt(call, editor)
        elif editor.facts.is_drawn_one_by_one(at) and (loop := _as_loop(call, editor)):
            changes[call] = loop
    return changes


def _dealt(call: ast.Call, editor: Editor) -> ast.expr:
    """Spell a long sample, or a permutation, as a deck whose cards are drawn when they are read."""
    alike = editor.facts.alike(editor.at(call)) if editor.holds(Reduction.ALIKE) else None
    made: Any = expression("_ed_dealt(X)", call, X=call.func)
    made.args += *call.args, *(x.value for x in call.keywords)
    how = editor.constant((alike, _forgetting(call, editor)), call)
    made.keywords = [syntax.placed(ast.keyword("how", how), call)]
    return made  # type: ignore[no-any-return]


def _as_loop(call: ast.Call, editor: Editor) -> ast.expr | None:
    name = (
        call.func.attr
        if isinstance(call.func, ast.Attribute)
        else editor.scope.standard_name(call.func)
    )
    word = "k" if name == "choices" else "size"
    args, options = list(call.args), [x for x in call.keywords if x.arg != word]
    sizes = [x.value for x in call.keywords if x.arg == word]
    if not sizes and name in ("randint", "integers", "choice"):
        sizes = [args.pop()]
    if not sizes or not all(
        _is_steady(x, editor) for x in (call.func, *args, *(y.value for y in options))
    ):
        return None
    if syntax.whole_constant(sizes[0]) in range(FEW_DRAWS):
        return None
    options.append(syntax.placed(ast.keyword(word, syntax.constant(1, call)), call))
    one = syntax.placed(ast.Call(expression("_ed_first", call), [call.func, *args], options), call)
    count = "N" if word == "k" else "_ed_size(N)"
    loop = expression(f"[ONE for _ed_each in _ed_range({count})]", call, ONE=one, N=sizes[0])
    return loop if word == "k" else expression("_ed_array(X)", call, X=loop)


def _is_steady(node: ast.expr, editor: Editor) -> bool:
    """Tell whether evaluating it again, or later, gives the same."""
    match node:
        case ast.Name() | ast.Constant():
            return True
        case ast.Attribute(base):
            return editor.scope.resolve(node) is not syntax.UNKNOWN or (
                _is_steady(base, editor) and editor.facts.is_constant(editor.at(base))
            )
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return all(_is_steady(x, editor) and editor.is_integer(x) for x in (left, right))
        case ast.Call(callee, args, []) if editor.scope.standard_name(callee) in _STEADY_CALLS:
            return all(_is_steady(x, editor) for x in args)
    return syntax.is_literal(node)


def marked(editor: Editor) -> Changes:
    facts, holds = editor.facts, editor.holds
    changes: Changes = {}
    for call in editor.nodes(ast.Call):
        at, marks = editor.at(call), vars(call)
        marks["alike"] = facts.alike(at) if holds(Reduction.ALIKE) else None
        marks["asked"] = facts.asked(at) if holds(Reduction.ANSWERS) else None
        marks["atom"] = facts.atom(at) if holds(Reduction.ATOMS) else None
        if (
            editor.scope.standard_name(call.func) == "shuffle"
            or getattr(call.func, "attr", "") == "shuffle"
        ):
            marks["forgets"] = _forgetting(call, editor)
    for node in editor.nodes(ast.expr):
        if facts.has_symmetry and holds(Reduction.ATOMS) and facts.holds_atoms(editor.at(node)):
            vars(node)["holds_atoms"] = True
    for loops in editor.nodes(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp):
        lists = [x.iter for x in loops.generators]
        lists += (x.value for x in ast.walk(loops) if isinstance(x, ast.Subscript))
        vars(loops)["deals"] = any(facts.may_be_lazy(editor.at(x)) for x in lists)
        can_wait = isinstance(loops, ast.ListComp) and _is_of_independent_draws(loops, editor)
        if can_wait and (mark := _forgetting(loops, editor)):
            vars(loops)["forgets"] = editor.constant(mark, loops)
            _make_pending(loops.elt, loops, editor)
    for loop in editor.nodes(ast.For, ast.comprehension):
        _stream(loop, editor)
    for name in sorted(editor.scope.variables & editor.usage.uses.keys()):
        changes |= _with_pending_appends(name, editor)
    return changes


def _stream(loop: ast.For | ast.comprehension, editor: Editor) -> None:
    """Let a loop over a list of like pending draws just count them, if it cannot add to that."""
    guess = ReadOnce(("stream", *editor.at(loop.iter)))
    if not _may_guess(guess, editor):
        return
    inside = ast.walk(loop if isinstance(loop, ast.For) else editor.usage.parent[loop])
    changers = editor.facts.stream_changers(editor.at(loop.iter))
    name = getattr(loop.iter, "id", "")
    own = {line for _, line, _ in editor.usage.appends(name)} - set(inside)
    is_own = {type(x.value) for x in editor.usage.assignments(name)} == {ast.List}
    if changers is not None and changers <= {editor.at(x.value) for x in own if is_own}:
        vars(loop.iter)["streams"] = editor.constant(guess, loop.iter)


def _may_guess(guess: ReadOnce, editor: Editor) -> bool:
    holds = editor.holds
    return holds(Reduction.READ_ONCE) and holds(Reduction.LAZY_LISTS) and holds(guess)


def _forgetting(node: ast.AST, editor: Editor) -> Forgotten | None:
    """Give the mark for the narrowest window that has not been seen to fail."""
    at = editor.at(node)
    windows = [0] * editor.facts.is_read_once(at) + _WINDOWS * editor.facts.is_read_in_windows(at)
    marks = (Forgotten(ReadOnce((*at, window)), window) for window in windows)
    return next((x for x in marks if _may_guess(x.guess, editor)), None)


def _make_pending(value: ast.expr, grower: ast.AST, editor: Editor) -> None:
    vars(value)["is_pending"] = True
    if editor.holds(Reduction.ALIKE):
        vars(value)["alike"] = editor.facts.alike(editor.at(grower))


def _draws(node: ast.expr, editor: Editor) -> bool:
    """Tell whether it draws, in a way that can be a helper of its own."""
    parts = list(ast.walk(node))
    return (
        any(isinstance(x, ast.Call) and editor.scope.may_draw(x) for x in parts)
        and not any(
            isinstance(x, ast.NamedExpr | ast.Starred) or hasattr(x, "holds_atoms") for x in parts
        )
        and set(editor.scope.cells).isdisjoint(x.id for x in syntax.reads(node))
    )


def _is_of_independent_draws(node: ast.ListComp, editor: Editor) -> bool:
    """Tell whether the items, if they are left pending, can only differ in their number."""
    loop, *others = node.generators
    is_varied = not syntax.targets_of(node).isdisjoint(x.id for x in syntax.reads(node.elt))
    is_fixed = syntax.is_literal(loop.iter) or editor.facts.is_constant(editor.at(loop.iter))
    match loop.iter:
        case ast.Call(_, [ast.Constant(int(count))]) if count <= FEW_DRAWS:
            return False
    return not (others or loop.ifs) and (is_fixed or not is_varied) and _draws(node.elt, editor)


def _with_pending_appends(name: str, editor: Editor) -> Changes:
    usage, appends = editor.usage, list(editor.usage.appends(name))
    starts = usage.assignments(name) if len(appends) == 1 and name not in editor.answered else []
    if len(starts) != 1 or not isinstance(start := starts[0].value, ast.List) or start.elts:
        return {}
    _, line, value = appends[0]
    loops = [x for x in editor.nodes(ast.For, ast.While) if line in ast.walk(x)]
    varying = syntax.writes_in(loops)
    if not loops or not varying.isdisjoint(x.id for x in syntax.reads(value)):
        return {}
    growth = editor.facts.growth(editor.function, name)
    if not growth or len(growth.changes) > 1 or not _draws(value, editor):
        return {}
    if not (mark := _forgetting(start, editor)) or isinstance(loops[-1], ast.While):
        return {}
    _make_pending(value, line.value, editor)
    return {start: expression("_ed_lazy((), MARK)", start, MARK=editor.constant(mark, start))}

"""Answers: a list is kept as the answers to what is asked of it.

As it grows, it is replaced by the shortest list with the same answers. Where one variable makes
all the appends, its length, its sum, and whether it still matches another list become variables
of their own, which can be rewards.
"""

import ast

from exactdelina.game.frontend import debug_info, syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import PREFIX, Changes, expression, statements
from exactdelina.game.frontend.usage import Usage
from exactdelina.game.reductions.editing import Editor
from exactdelina.game.runtime.assumptions import Reduction
from exactdelina.game.runtime.questions import Asked, Question


def as_totals(editor: Editor) -> Changes:
    changes: Changes = {}
    for name in sorted(editor.scope.variables & editor.usage.uses.keys()):
        changes |= _totals_of(name, editor)
    return changes


def _totals_of(name: str, editor: Editor) -> Changes:
    usage, appends = editor.usage, list(editor.usage.appends(name))
    starts = usage.assignments(name) if appends else []
    if not starts or not all(isinstance(x.value, ast.List) and not x.value.elts for x in starts):
        return {}
    growth = editor.facts.growth(editor.function, name)
    if not growth or not growth.changes <= {editor.at(line.value) for _, line, _ in appends}:
        return {}
    parts = {part: f"{PREFIX}{part.lower()}_{name}" for part in ("LEN", "SUM", "FITS")}
    changes: Changes = {}
    start, step, answered = "LEN = 0", "LEN += 1", set[ast.AST]()
    for load in set(usage.loads(name)) - usage.inner:
        around, taker = usage.parent[load], usage.taken_by(load)
        if taker in ("len", "sum") and not getattr(around, "keywords", ()):
            changes[around] = expression(taker.upper(), around, **parts)
            answered.add(load)
    if any(usage.taken_by(load) == "sum" for load in answered):
        start, step = f"{start}; SUM = 0", f"{step}; SUM += _ed_whole(NEW)"
    if found := _match(name, starts, editor):
        test, other = found
        text = "FITS and LEN == _ed_len(OTHER)"
        text = text if isinstance(test.ops[0], ast.Eq) else f"not ({text})"
        changes[test] = expression(text, test, OTHER=other, **parts)
        answered.add(test)
        start += "; FITS = True"
        step = f"FITS = FITS and LEN < _ed_len(OTHER) and _ed_is_equal(OTHER[LEN], NEW); {step}"
    places = frozenset(map(editor.at, answered))
    left = {question for question, at in growth.askers if at not in places}
    if not answered or not (
        (rest := Asked(frozenset(left) - {Question.RANKS})).is_short or rest.suits_draws
    ):
        return {}
    editor.answered[name] = places
    editor.scope.variables |= set(parts.values())
    editor.scope.origins |= dict.fromkeys(parts.values(), None)
    debug_info.of_totals(editor.scope, name, parts["LEN"], parts["SUM"])
    for statement in starts:
        changes[statement] = [statement, *statements(start, statement, **parts)]
    for load, line, value in appends:
        new = editor.scope.temporary(value)
        more = {"OTHER": found[1]} if found else {}
        text = f"NEW = VALUE; {step}; LIST.append(NEW)"
        changes[line] = statements(
            text, line.value, NEW=new, VALUE=value, LIST=load, **more, **parts
        )
    return changes


def _match(
    name: str, starts: list[ast.Assign], editor: Editor
) -> tuple[ast.Compare, ast.expr] | None:
    """Find the one test of the list for equality with another, which is made before it."""
    usage, body = editor.usage, editor.usage.root.body
    tests = [usage.parent[x] for x in usage.loads(name) if x not in usage.inner]
    match [x for x in tests if isinstance(x, ast.Compare)]:
        case [ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]) as test]:
            other = right if getattr(left, "id", "") == name else left
        case _:
            return None
    if editor.facts.keeps_values or not editor.facts.is_steady_list(editor.at(other)):
        return None
    if isinstance(other, ast.Name) and other.id in editor.scope.variables:
        made = usage.assignments(other.id)
        is_first = len(made) == 1 and made[0] in body
        is_first = is_first and not any(
            x in starts for line in body[: body.index(made[0])] for x in ast.walk(line)
        )
        return (test, other) if is_first else None
    is_fixed = syntax.is_literal(other) or editor.scope.resolve(other) is not syntax.UNKNOWN
    return (test, other) if is_fixed else None


def condensed(editor: Editor) -> Changes:
    """Mark the comprehensions that can run as loops, and condense each list as it grows."""
    usage, facts, is_on = editor.usage, editor.facts, editor.holds(Reduction.ANSWERS)
    changes: Changes = {}
    for node in editor.nodes(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp):
        if _is_eager(node, usage):
            is_kept = is_on and not getattr(node, "forgets", None)
            asked = facts.asked(editor.at(node)) if is_kept else None
            taker = usage.taken_by(node) if isinstance(node, ast.GeneratorExp) else ""
            vars(node)["stops_at"] = {"any": True, "all": False}.get(taker)
            vars(node)["fold"] = editor.constant(asked, node) if _is_useful(asked) else None
    for line in editor.nodes(ast.Expr) if is_on else ():
        match line.value:
            case ast.Call(ast.Attribute(receiver, "append"), [value], []) as call if (
                type(value) is not ast.Starred
            ):
                answered = editor.answered.get(getattr(receiver, "id", ""), frozenset())
                asked = facts.asked_of_receiver(editor.at(call), answered)
                if _is_useful(asked) and not hasattr(value, "is_pending"):
                    parts = {"HOW": editor.constant(asked, call), "LIST": receiver, "X": value}
                    changes[call] = expression("_ed_append(LIST, X, HOW)", call, **parts)
    for line in editor.nodes(ast.Assign) if is_on else ():
        if _is_useful(asked := facts.asked_of_deck(editor.at(line.value))):
            parts = {"X": line.value, "HOW": editor.constant(asked, line)}
            changes[line.value] = expression("_ed_kept(X, HOW)", line.value, **parts)
    for node in editor.nodes(ast.Subscript) if is_on else ():
        if isinstance(node.slice, ast.Slice) and facts.may_be_lazy(editor.at(node.value)):
            asked = facts.asked(editor.at(node))
            if isinstance(node.ctx, ast.Load) and asked and not asked.shows_order:
                ends = (
                    x or syntax.constant(None, node)
                    for x in map(vars(node.slice).get, ast.Slice._fields)
                )
                parts = {"DECK": node.value, **dict(zip("ABC", ends, strict=True))}
                parts["ALIKE"] = editor.constant(facts.alike_cards(editor.at(node.value)), node)
                changes[node] = expression("_ed_hand(DECK, A, B, C, ALIKE)", node, **parts)
    for name in sorted(editor.scope.variables & usage.uses.keys()) if is_on else ():
        answered = editor.answered.get(name, frozenset())
        if asked := facts.asked_of_variable(editor.function, name, answered):
            debug_info.of_list(editor.scope, name, asked)
    return changes


def _is_useful(asked: Asked | None) -> bool:
    return bool(asked and (asked.form != "all" or asked.alike or asked.suits_draws))


def _is_eager(node: ast.expr, usage: Usage) -> bool:
    """Tell whether all of its values are made before anything else can happen."""
    if not isinstance(node, ast.GeneratorExp):
        return True
    scope, call = usage.scope, usage.parent[node]
    if not (isinstance(call, ast.Call) and call.args[:1] == [node] and scope.consumer(call)):
        return False
    # The other arguments are evaluated before a generator runs, but after a list.
    others = *call.args[1:], *(option.value for option in call.keywords)
    keys = (option.value for option in call.keywords if option.arg == "key")
    return (
        not scope.may_see_stop_iteration
        and all(isinstance(x, ast.Constant | ast.Name | ast.Lambda) for x in others)
        and (scope.consumer(call) == "sorted" or all(_is_pure_key(x, scope) for x in keys))
    )


def _is_pure_key(key: ast.expr, scope: Scope) -> bool:
    """Tell whether a key function reads nothing that can change.

    `min` and `max` call it between the values, so it must not see what making them changes.
    """
    if not isinstance(key, ast.Lambda):
        return scope.standard_name(key) in ("abs", "len", "sum", "int", "str")
    fixed = (type(scope.resolve(x)) in (int, float, str) for x in syntax.reads(key))
    return all(fixed) and not any(isinstance(x, ast.Call) for x in ast.walk(key))

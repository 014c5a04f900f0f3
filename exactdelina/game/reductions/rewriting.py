"""A copy of a function's body that means the same, and whose states merge sooner.

Nodes of the copy may carry marks for later passes:

- `printed`, `shown`: a name whose value only goes to `print`;
- `unordered`: a call whose result is a collection, of which the order is never seen;
- `fold`: a comprehension that may be built value by value, and how (see `runtime.fold`).
"""

import ast
from collections.abc import Iterator
from typing import Any

from exactdelina.game.frontend import debug_info, pooling, syntax
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.frontend.syntax import PREFIX, expression, statements
from exactdelina.game.frontend.usage import Usage
from exactdelina.game.reductions import alike_cards
from exactdelina.game.runtime.assumptions import Assumptions, Reduction
from exactdelina.game.runtime.heap.names import nested

_Changes = dict[ast.AST, Any]


class UnsupportedError(Exception):
    """The function cannot be cut into steps, and is replayed whole. The argument says why."""


def rewritten(scope: Scope, assumptions: Assumptions, keep_values: bool) -> list[ast.stmt]:
    body = [syntax.copied(statement) for statement in scope.body]
    usage = Usage(scope, body)
    changes: _Changes = {}
    for node in usage.nodes:
        _mark(node, usage)
        if not assumptions.holds(Reduction.FOLDS) and hasattr(node, "fold"):
            node.fold = "list"
        if not assumptions.holds(Reduction.UNORDERED_DRAWS):
            vars(node).pop("unordered", None)
        if not assumptions.holds(Reduction.PRINTS):
            vars(node).update(printed=False, shown=False)
    for node in syntax.in_scope(usage.root):
        match node:
            case ast.Call(ast.Name("super") as callee, [], []) if (
                "__class__" in scope.code.co_freevars
            ):
                if scope.standard_name(callee) == "super" and scope.parameters:
                    node.args = [expression(x, node) for x in ("__class__", scope.parameters[0])]
    for node in usage.shown:
        changes[node] = expression("_ed_shown(X)", node, X=node)
    for name in sorted(scope.variables & usage.uses.keys()):
        made = [statement.value for statement in usage.assignments(name)]
        if keep_values and usage.ignores_order_of(name):
            debug_info.of_bag(scope, name)
        if made and all(isinstance(x, ast.List | ast.ListComp) for x in made):
            is_empty = all(isinstance(x, ast.List) and not x.elts for x in made)
            summed = is_empty and assumptions.holds(Reduction.HISTORIES) and _as_totals(name, usage)
            changes |= summed or dict(
                _as_bag(name, usage) if assumptions.holds(Reduction.MULTISETS) else ()
            )
        if (
            not keep_values
            and assumptions.holds(Reduction.ALIKE_CARDS)
            and scope.survey.shuffles
            and (tests := alike_cards.tests_of_cards(name, usage))
        ):
            changes |= _lumped(name, tests, usage)

    def change(node: ast.AST) -> Any:
        if node not in changes:
            return None
        new = changes.pop(node)  # its own parts may change in turn
        return syntax.copied(ast.Module(new, []), change).body if isinstance(new, list) else new

    return pooling.opened(scope, syntax.copied(usage.root, change).body if changes else body)


def _mark(node: Any, usage: Usage) -> None:
    scope, marks = usage.scope, vars(node)
    match node:
        case ast.Name(name):
            if name.startswith(PREFIX) or _is_private(name):
                raise UnsupportedError(f"it uses the name {name}")
            marks["printed"], marks["shown"] = node in usage.printed, node in usage.shown
        case ast.Attribute(_, name) if _is_private(name):
            node.attr = _mangled(name, scope)
        case ast.Call():
            marks["unordered"] = usage.ignores_order(node)
        case ast.SetComp():
            marks["fold"] = "sorted set" if usage.ignores_order(node, "set") else "set"
        case ast.ListComp() | ast.DictComp():
            marks["fold"] = _fold(node, usage)
        # A generator turns StopIteration into another error, and a loop would not.
        case ast.GeneratorExp() if not {"next", "StopIteration"} & scope.survey.reach.used_names:
            call = usage.parent[node]
            if isinstance(call, ast.Call) and call.args[:1] == [node] and scope.consumer(call):
                # The other arguments are evaluated before a generator runs, but after a list.
                others = *call.args[1:], *(option.value for option in call.keywords)
                keys = (option.value for option in call.keywords if option.arg == "key")
                if all(isinstance(x, ast.Constant | ast.Name | ast.Lambda) for x in others) and (
                    scope.consumer(call) == "sorted" or all(_is_pure_key(x, scope) for x in keys)
                ):
                    marks["fold"] = _fold(node, usage)


def _is_pure_key(key: ast.expr, scope: Scope) -> bool:
    """`min` and `max` call it between the values, so it must not see what making them changes."""
    if not isinstance(key, ast.Lambda):
        return scope.standard_name(key) in ("abs", "len", "sum", "int", "str")
    fixed = (type(scope.resolve(x)) in (int, float, str) for x in syntax.reads(key))
    return all(fixed) and not any(isinstance(x, ast.Call) for x in ast.walk(key))


def _fold(node: ast.expr, usage: Usage) -> str:
    taker = usage.taken_by(node)
    if isinstance(node, ast.DictComp):
        return "list"
    match usage.parent[node]:
        case ast.Assign([ast.Name(name)]) if usage.assignments(name):
            takers = {usage.taken_by(x) for x in usage.loads(name) if x not in usage.printed}
            taker = takers.pop() if takers in ({"max"}, {"min"}, {"sum"}) else ""
            if taker:
                debug_info.of_fold(usage.scope, name, taker)
    if taker in ("sum", "max", "min", "any", "all"):
        return taker
    if taker == "set":
        return "sorted set" if usage.ignores_order(node) else "set"
    return "sorted" if usage.ignores_order(node) else "list"


def _is_private(name: str) -> bool:
    return name.startswith("__") and not name.endswith("__")


def _mangled(name: str, scope: Scope) -> str:
    """As the compiler spelled it, inside a class."""
    used = (x for code in nested(scope.code) for x in code.co_names)
    spelled = {x for x in used if x.endswith(name) and x.startswith("_")}
    if len(spelled) != 1:
        raise UnsupportedError(f"it uses the private name {name}")
    return spelled.pop()


def _appends(name: str, usage: Usage) -> Iterator[tuple[ast.Name, ast.Expr, ast.expr]]:
    for load in usage.loads(name):
        if (called := usage.method_call(load)) and called[0] == "append":
            match usage.parent[called[1]]:
                case ast.Expr(ast.Call(_, [value], [])) as line if type(value) is not ast.Starred:
                    yield load, line, value


def _as_bag(name: str, usage: Usage) -> Iterator[tuple[ast.AST, Any]]:
    """A list whose order is never seen is kept sorted."""
    if usage.ignores_order_of(name):
        for load, line, value in _appends(name, usage):
            yield line, statements("_ed_insert(LIST, VALUE)", line, LIST=load, VALUE=value)


def _lumped(name: str, tests: list[ast.expr], usage: Usage) -> Iterator[tuple[ast.AST, Any]]:
    for load in usage.loads(name):
        if usage.taken_by(load) == "shuffle":
            line = usage.parent[usage.parent[load]]
            answers = syntax.placed(ast.Tuple(tests, ast.Load()), line)
            text = "_ed_lump(LIST, lambda _ed_value: ANSWERS); SHUFFLE"
            yield line, statements(text, line, LIST=name, ANSWERS=answers, SHUFFLE=[line])


def _as_totals(name: str, usage: Usage) -> _Changes:
    """A history is kept as its length, its sum, and its end or its members, if that is enough."""
    appends = list(_appends(name, usage))
    parts = {"LIST": name, "LEN": f"{PREFIX}len_{name}", "SUM": f"{PREFIX}sum_{name}"}
    changes: _Changes = {}
    kept, has_sum, has_members = 0, False, False
    for load in set(usage.loads(name)) - usage.printed - {load for load, _, _ in appends}:
        around, taker = usage.parent[load], usage.taken_by(load)
        if taker in ("len", "sum"):
            changes[around] = expression(taker.upper(), around, **parts)
            has_sum |= taker == "sum"
            continue
        if usage.only_looks_in(load):
            has_members = True
            continue
        match around:
            case ast.Subscript(value, ast.Slice(index, None, None) | index, ast.Load()):
                if value is load and (place := usage.whole_number(index) or 0) < 0:
                    kept = max(kept, -place)
                    continue
        return {}
    if not appends or (kept and has_members):
        return {}
    usage.scope.variables |= {parts["LEN"], parts["SUM"]}
    debug_info.of_history(usage.scope, parts, kept, has_members)
    for statement in usage.assignments(name):
        start = "LIST = []" if kept or has_members else "LIST = None"
        changes[statement] = statements(f"{start}; LEN = 0; SUM = 0", statement, **parts)
    text = "NEW = VALUE; LEN += 1" + "; SUM += _ed_whole(NEW)" * has_sum
    text += f"; LIST = [*LIST, NEW][-{kept}:]" * bool(kept)
    text += "; LIST = _ed_remember(LIST, NEW)" * has_members
    for _, line, value in appends:
        changes[line] = statements(text, line, NEW=usage.scope.temporary(), VALUE=value, **parts)
    return changes

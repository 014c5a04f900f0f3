"""Whether a statement of a script sees the order of a set of strings, which differs at each run."""

import ast
from collections.abc import Iterator, Sequence
from typing import Any

from exactdelina.game.analysis.values import BLIND
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.heap.sets import holds_text
from exactdelina.game.scripts.changes import aliases_in
from exactdelina.game.scripts.lookup import Code, Lookup, parts_of
from exactdelina.game.scripts.sources import last_name

_DEEPEST = 3  # names and calls through which a set is followed
_PLAIN = list, tuple, dict, set, frozenset, str
_MAKERS = "union", "intersection", "difference", "symmetric_difference", "copy"


def sees_an_order(parts: Sequence[ast.AST], code: Code, lookup: Lookup) -> bool:
    """Tell whether any of a statement's parts goes through such a set."""
    passes = _gone_through(parts, code, lookup)
    return any(_is_such_a_set(x, code, lookup, _DEEPEST) for x in passes)


def _gone_through(parts: Sequence[ast.AST], code: Code, lookup: Lookup) -> Iterator[ast.expr]:
    """Give the expressions whose items are taken in order. The user's functions are run in turn."""
    calls = [x for x in parts if isinstance(x, ast.Call)]
    blind = [x for x in calls if last_name(x.func) in BLIND and not x.keywords]
    unseen = {arg for call in blind for arg in call.args}
    for part in parts:
        match part:
            case ast.For(iter=items) | ast.Starred(items):
                yield items
            case ast.Assign([ast.Tuple() | ast.List(), *_], items):
                yield items
            case ast.ListComp() | ast.DictComp() | ast.GeneratorExp() if part not in unseen:
                yield from (x.iter for x in part.generators)
            case ast.Call(ast.Attribute(items, "pop"), []):
                yield items
            case ast.Call(callee, args) if part not in blind and last_name(callee) != "print":
                yield from () if any(lookup.definitions(code.value(callee))) else args


def _is_such_a_set(node: ast.expr, code: Code, lookup: Lookup, depth: int) -> bool:
    if type(value := code.value(node)) in (set, frozenset) and holds_text(value):
        return True
    others = list[tuple[ast.expr, Code]]()
    match node:
        case ast.Set() | ast.SetComp():
            return _has_text(node, code)
        case ast.Call(ast.Name("set" | "frozenset"), args):
            return _has_text(args[0] if args else code.node, code)
        case ast.BinOp(left, _, right):
            others = [(left, code), (right, code)]
        case ast.Call(ast.Attribute(base, name)) if name in _MAKERS:
            others = [(base, code)]
        case ast.Call(callee):
            for inner in lookup.definitions(code.value(callee)):
                ends = (x for x in parts_of(inner.node) if isinstance(x, ast.Return))
                others += ((x.value, inner) for x in ends if x.value)
        case ast.Name(name) if value is UNBOUND:
            others = [(x, code) for x in aliases_in(code.node).get(name, ())]
        case ast.Subscript(base) if type(held := code.value(base)) in (list, tuple, dict):
            items = held.values() if type(held) is dict else held
            return any(type(x) in (set, frozenset) and holds_text(x) for x in items)
    return bool(depth) and any(_is_such_a_set(x, at, lookup, depth - 1) for x, at in others)


def _has_text(node: ast.AST, code: Code) -> bool:
    return any(_is_text(code.value(x)) for x in ast.walk(node))


def _is_text(value: Any) -> bool:
    return type(value) is str or (type(value) in _PLAIN and holds_text(value))

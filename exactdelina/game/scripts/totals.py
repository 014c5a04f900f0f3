"""Totals: what trials add to, and never look at in a way that could change a later trial."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence

from exactdelina.base.layout import words
from exactdelina.game.frontend import syntax
from exactdelina.game.scripts.changes import ADDERS
from exactdelina.game.scripts.flow import header_of
from exactdelina.game.scripts.sources import last_name

_SHOWING = words(
    "print write flush info debug warning set_description set_postfix sleep time perf_counter seed"
)
_BARS = words("bar pbar progbar progress progressbar tqdm")
_PLAIN_CALLS = words("max min get len sum abs int float round str format tuple sorted keys list")


def only_shows(statement: ast.AST) -> bool:
    """Tell whether it does no more than print, log, or move a progress bar."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(holder, "update"))):
            return not _BARS.isdisjoint(last_name(holder).lower().split("_"))
        case ast.Expr(ast.Call(callee)):
            return last_name(callee) in _SHOWING
        case ast.If(_, body, otherwise):
            return all(map(only_shows, (*body, *otherwise)))
    return isinstance(statement, ast.Pass)


def _spine(node: ast.AST) -> Iterator[ast.AST]:
    """Give `a.b[k]`, `a.b` and `a`, but not `k`."""
    yield node
    if isinstance(node, ast.Attribute | ast.Subscript):
        yield from _spine(node.value)


def only_updates(statement: ast.AST, name: str) -> bool:
    """Tell whether all that it changes is the variable or attribute of that name."""
    match statement:
        case ast.Assign([target]) | ast.AugAssign(target):
            pass
        case ast.Expr(ast.Call(ast.Attribute(target, method))) if method in ADDERS:
            pass
        case ast.If(_, body, otherwise) | ast.For(_, _, body, otherwise):
            return all(only_updates(x, name) or only_shows(x) for x in (*body, *otherwise))
        case _:
            return False
    return any(last_name(x) == name for x in _spine(target))


def is_plain_call(call: ast.Call) -> bool:
    return last_name(call.func) in _PLAIN_CALLS | _SHOWING


def may_act_on(statement: ast.AST, names: Collection[str]) -> bool:
    """Tell whether it hands one of these variables to any call but that of a plain built-in."""
    calls = (x for x in ast.walk(statement) if isinstance(x, ast.Call))
    unknown = (x for x in calls if not (isinstance(x.func, ast.Name) and is_plain_call(x)))
    acting = (x for x in unknown if not _is_formatting(x))
    return any(x.id in names for call in acting for x in syntax.reads(call))


def _is_formatting(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and isinstance(call.func.value, ast.Constant)


def _is_handed_on(statement: ast.AST, name: str, own: Collection[str]) -> bool:
    """`own` are the names of the user's functions, which may do anything with it."""
    calls = (x for x in ast.walk(statement) if isinstance(x, ast.Call))
    known = (_PLAIN_CALLS | _SHOWING | ADDERS).difference(own)
    unknown = (x for x in calls if last_name(x.func) not in known)
    return any(last_name(part) == name for call in unknown for part in ast.walk(call))


def statements_using(name: str, nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    for statement in (x for node in nodes for x in ast.walk(node)):
        if isinstance(statement, ast.stmt | ast.Lambda | ast.match_case):
            parts = (part for head in header_of(statement) for part in ast.walk(head))
            if any(last_name(part) == name for part in parts):
                yield statement


def _only_assigns(statement: ast.AST, name: str) -> bool:
    uses = (x for x in ast.walk(statement) if last_name(x) == name)
    is_plain = isinstance(statement, ast.Assign | ast.AnnAssign)
    return is_plain and all(isinstance(getattr(x, "ctx", None), ast.Store) for x in uses)


def _spellings(statement: ast.AST, name: str) -> set[str]:
    """Give the places with that name that it uses. `a.wins` may be no total because `b.wins` is."""
    if only_shows(statement):
        return set()
    parts = (part for head in header_of(statement) for part in ast.walk(head))
    inner = (x for x in ast.iter_child_nodes(statement) if isinstance(x, ast.stmt))
    own = {ast.unparse(x) for x in parts if last_name(x) == name}
    return own.union(*(_spellings(x, name) for x in inner))


def is_total(name: str, nodes: Sequence[ast.AST]) -> bool:
    """Tell whether its value, in all of this code, flows only into itself or onto the screen."""
    own = {x.name for x in nodes if isinstance(x, ast.FunctionDef)}
    return all(
        (only_shows(x) or (only_updates(x, name) and len(_spellings(x, name)) == 1))
        and not _is_handed_on(x, name, own)
        for x in statements_using(name, nodes)
        if not _only_assigns(x, name)
    )

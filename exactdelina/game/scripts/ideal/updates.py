"""The statements by which a trial adds to a total, in all of their usual spellings."""

import ast
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from exactdelina.game.frontend import syntax
from exactdelina.game.scripts.sources import last_name
from exactdelina.game.scripts.totals import is_plain_call

Kind = Literal["add", "append", "extend", "set", "max", "min", "pile"]  # the last is `np.append`
_METHODS: dict[str, Kind] = {"append": "append", "extend": "extend", "add": "set"}


class Update(NamedTuple):
    """It changes `target` by `amount`. If it `creates`, the target's key need not be there yet.

    One that `needs_a_counter` is a call that means something else for any other container.
    """

    kind: Kind
    target: ast.expr
    amount: ast.expr
    creates: bool = False
    needs_a_counter: bool = False


def _same(a: ast.AST, b: ast.AST) -> bool:
    """Tell whether two expressions have one value, however often they are worked out."""
    calls = (x for x in ast.walk(a) if isinstance(x, ast.Call))
    return ast.unparse(a) == ast.unparse(b) and all(map(is_plain_call, calls))


def _negated(amount: ast.expr) -> ast.expr:
    whole = syntax.whole_constant(amount)
    return syntax.expression("-X" if whole is None else str(-whole), amount, X=amount)


def _added(target: ast.expr, amount: ast.expr, creates: bool = False) -> Update:
    if isinstance(amount, ast.List) and [type(x) for x in amount.elts] not in ([], [ast.Starred]):
        is_one = len(amount.elts) == 1
        kind: Kind = "append" if is_one else "extend"
        return Update(kind, target, amount.elts[0] if is_one else amount, creates)
    return Update("add", target, amount, creates)


def _is_lookup(node: ast.expr, target: ast.expr) -> bool:
    """Tell whether it is `d.get(k, 0)` for the target `d[k]`."""
    match node, target:
        case ast.Call(
            ast.Attribute(holder, "get" | "setdefault"), [key, ast.Constant(0)]
        ), ast.Subscript(same, same_key):
            return _same(holder, same) and _same(key, same_key)
    return False


def _assigned(target: ast.expr, value: ast.expr) -> Update | None:
    match value:
        case ast.BinOp(left, ast.Add(), right):
            for own, amount in (left, right), (right, left):
                if _same(own, target) or _is_lookup(own, target):
                    return _added(target, amount, _is_lookup(own, target))
            if inner := _assigned(target, left):  # as in `t = t + a + b`
                more = syntax.expression("A + B", right, A=inner.amount, B=right)
                return inner._replace(amount=more) if inner.kind == "add" else None
        case ast.BinOp(left, ast.Sub(), right) if _same(left, target):
            return Update("add", target, _negated(right))
        case ast.Call(ast.Attribute(ast.Name("np" | "numpy"), "append"), [own, item], []):
            return Update("pile", target, item) if _same(own, target) else None
        case ast.Call(ast.Name("max" | "min" as name), [first, second], []):
            for own, amount in (first, second), (second, first):
                if _same(own, target):
                    return Update("max" if name == "max" else "min", target, amount)
    return None


def _tested_key(test: ast.expr) -> tuple[ast.expr, bool] | None:
    """Give `d[k]` for `k in d` or its opposite, and whether the test is that the key is there."""
    match test:
        case ast.UnaryOp(ast.Not(), inner) if found := _tested_key(inner):
            return found[0], not found[1]
        case ast.Compare(key, [ast.In() | ast.NotIn() as op], [holder]):
            if isinstance(holder, ast.Call) and last_name(holder.func) == "keys":
                holder = getattr(holder.func, "value", holder)
            return syntax.expression("D[K]", test, D=holder, K=key), isinstance(op, ast.In)
    return None


def _either(present: Sequence[ast.stmt], absent: Sequence[ast.stmt]) -> Update | None:
    """Give the one update that two branches make, for a key that is there and one that is not."""
    match present, absent:
        case [line], [ast.Assign([target], first)] if found := update_of(line):
            made = _added(target, first)
            is_same = _same(target, found.target) and _same(made.amount, found.amount)
            return found._replace(creates=True) if is_same and made.kind == found.kind else None
    return None


def _opened(statement: ast.stmt) -> Update | None:
    """Give an update by nothing, if the statement only makes sure that a key is there."""
    match statement:
        case ast.If(test, [ast.Assign([target], start)], []) if key := _tested_key(test):
            if key[1] or not _same(key[0], target):
                return None
        case ast.Expr(ast.Call(ast.Attribute(holder, "setdefault"), [name, start])):
            target = syntax.expression("D[K]", statement, D=holder, K=name)
        case _:
            return None
    kinds: dict[str, Kind] = {"0": "add", "0.0": "add", "[]": "extend"}
    kind = kinds.get(ast.unparse(start))
    return Update(kind, target, start, creates=True) if kind else None


def update_of(statement: ast.stmt) -> Update | None:
    match statement:
        case ast.AugAssign(target, ast.Add(), amount):
            return _added(target, amount)
        case ast.AugAssign(target, ast.Sub(), amount):
            return Update("add", target, _negated(amount))
        case ast.Assign([target], value):
            return _assigned(target, value)
        case ast.Expr(ast.Call(ast.Attribute(target, method), [amount], [])):
            return _called(target, method, amount)
        case ast.If(ast.Compare(left, [op], [right]), [ast.Assign([target], new)], []) if (
            isinstance(op, ast.Gt | ast.GtE | ast.Lt | ast.LtE)
        ):
            high, low = (left, right) if isinstance(op, ast.Gt | ast.GtE) else (right, left)
            if _same(high, new) and _same(low, target):
                return Update("max", target, new)
            return Update("min", target, new) if _same(low, new) and _same(high, target) else None
        case ast.If(test, body, [_] as otherwise) if key := _tested_key(test):
            found = _either(*((body, otherwise) if key[1] else (otherwise, body)))
            return found if found and _same(key[0], found.target) else None
        case ast.Try(body, [ast.ExceptHandler(_, _, otherwise)], [], []):
            return _either(body, otherwise)
    return _opened(statement)


def _called(target: ast.expr, method: str, amount: ast.expr) -> Update | None:
    creates = False
    match target:
        case ast.Call(ast.Attribute(holder, "setdefault"), [key, ast.List([])]):
            target, creates = syntax.expression("D[K]", target, D=holder, K=key), True
    match method, amount:
        case "update", ast.List([item]) | ast.Tuple([item]) if type(item) is not ast.Starred:
            counted = syntax.expression("D[K]", target, D=target, K=item)
            return Update("add", counted, syntax.expression("1", item), needs_a_counter=True)
    if method not in _METHODS or isinstance(amount, ast.Starred):
        return None
    return Update(_METHODS[method], target, amount, creates)


def updates_in(body: Sequence[ast.stmt]) -> Iterator[tuple[list[ast.stmt], Update]]:
    """Give each update with its statements: one, or two if the first only opens its key."""
    skipped = None
    for statement, following in zip_longest(body, body[1:]):
        if statement is skipped:
            continue
        opened, then = _opened(statement), following and update_of(following)
        if following and opened and then and _same(opened.target, then.target):
            skipped = following
            yield [statement, following], then._replace(creates=True)
        elif found := update_of(statement):
            yield [statement], found
        elif not isinstance(statement, syntax.Scoped):
            for inner in blocks_of(statement):
                yield from updates_in(inner)


def blocks_of(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    """Give the lists of statements that are directly inside it."""
    for part in statement, *getattr(statement, "handlers", ()), *getattr(statement, "cases", ()):
        found = (getattr(part, name, None) for name in ("body", "orelse", "finalbody"))
        yield from (x for x in found if x and isinstance(x, list))

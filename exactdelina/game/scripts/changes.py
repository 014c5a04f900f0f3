"""What a piece of a script may change, and whether a game can see that."""

import ast
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

from exactdelina.base.layout import words
from exactdelina.game.frontend import syntax
from exactdelina.game.runtime.heap.constants import is_immutable
from exactdelina.game.runtime.heap.kinds import UNBOUND
from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.scripts.flow import settled_names
from exactdelina.game.scripts.lookup import Code, attribute, parts_of
from exactdelina.game.scripts.sources import (
    arguments_for,
    is_call_of,
    last_name,
    locals_of,
    root_name,
)

ANYTHING = object()  # the holder of an attribute that may be any object's
ADDERS = words("append appendleft extend add update")
_MUTATORS = ADDERS | words(
    "insert remove pop popleft popitem clear sort reverse discard setdefault subtract rotate "
    "extendleft fill put partition resize difference_update intersection_update "
    "symmetric_difference_update execute executemany"
)
_MUTATE_FIRST = words(
    "shuffle heappush heappop heapify insort setattr setitem copyto fill_diagonal next exec"
)
_VIEWS = words("enumerate zip reversed sorted vars values items ravel reshape")
_PICKS = words("get setdefault choice min max pop")
_DEEPEST = 6  # names, calls and returns through which one object is followed


class Change(NamedTuple):
    """A change is to one `name` of the holder, or else to its contents. `text` spells the place.

    `path` has the attributes by which the script came to the holder. A change that `adds` may keep
    some of what was there, and any other is sure to take its place.
    """

    holder: Any
    name: str | None
    text: str
    path: frozenset[str] = frozenset()
    adds: bool = False

    @property
    def key(self) -> tuple[int, str | None]:
        return id(self.holder), self.name

    def is_seen_by(self, reach: Reach) -> bool:
        if self.holder is ANYTHING:
            holders = (
                x for x in (*reach.objects, *reach.classes) if not isinstance(x, list | dict)
            )
            is_named = self.name in reach.names.attributes
            return is_named and any(attribute(x, str(self.name)) is not UNBOUND for x in holders)
        if id(self.holder) in reach.spaces and self.name:
            return self.name in reach.spaces[id(self.holder)][1]
        if id(self.holder) not in reach.labels:
            return id(self.holder) in reach.spaces
        path = () if id(self.holder) in reach.met_twice else self.path
        needed = {*path, *filter(None, [self.name])}
        return reach.goes_by_name or needed <= reach.names.attributes.keys()


class Mutation(NamedTuple):
    """The value of `target` has its attribute `name` set, or else its contents changed."""

    target: ast.expr
    name: str | None
    adds: bool = True


@lru_cache(maxsize=4096)
def mutations(node: ast.AST) -> tuple[Mutation, ...]:
    found, replacing = list[Mutation](), set[ast.AST]()
    top = node.body if isinstance(node, ast.Module | ast.FunctionDef) else []
    for part in parts_of(node):
        found += _set_by_name(part)
        match part:
            case ast.Assign(targets, value) if part in top:
                places = (
                    x for x in ast.walk(value) if isinstance(x, ast.Attribute | ast.Subscript)
                )
                used = set(map(ast.unparse, places))
                fixed = (
                    x for x in targets if syntax.is_literal(getattr(x, "slice", ast.Constant(0)))
                )
                replacing.update(x for x in fixed if ast.unparse(x) not in used)
            case ast.Attribute(value, name, ast.Store() | ast.Del()):
                found.append(Mutation(value, name, part not in replacing))
            case ast.Subscript(value, _, ast.Store() | ast.Del()) | ast.AugAssign(value):
                found.append(Mutation(value, None, part not in replacing))
            case ast.Call(callee, args, options):
                given = {x.arg: x.value for x in options}
                changed = args[:1] if last_name(callee) in _MUTATE_FIRST else []
                if isinstance(callee, ast.Attribute):
                    changed += [callee.value] * (callee.attr in _MUTATORS or "inplace" in given)
                found += (Mutation(x, None) for x in (*changed, given.get("out")) if x)
    return tuple(found)


def _set_by_name(node: ast.AST) -> list[Mutation]:
    """Give the change if it sets an attribute that is spelled as a string."""
    match node:
        case ast.Call(callee, [*before, ast.Constant(str(name)), _]):
            holder = before[0] if before else ast.Name("self", ast.Load())
            return [Mutation(holder, name)] * (last_name(callee).strip("_") == "setattr")
        case ast.Subscript(
            ast.Attribute(holder, "__dict__") | ast.Call(ast.Name("vars"), [holder]),
            ast.Constant(str(name)),
            ast.Store(),
        ):
            return [Mutation(holder, name)]
    return []


@lru_cache(maxsize=4096)
def aliases_in(node: ast.AST) -> dict[str, list[ast.expr]]:
    """Give what each name is assigned. A subscript stands for any item of what a loop goes over."""
    found = defaultdict[str, list[ast.expr]](list)
    for part in parts_of(node):
        match part:
            case ast.Assign([ast.Name(name), *_], value) | ast.NamedExpr(ast.Name(name), value):
                found[name].append(value)
            case (
                ast.Assign([target, *_], value)
                | ast.For(target, value)
                | ast.comprehension(target, value)
            ):
                for name in syntax.writes(target):
                    found[name].append(ast.Subscript(value, ast.Constant(0), ast.Load()))
    return dict(found)


def _items(values: Iterable[Any]) -> Iterator[Any]:
    """An array's rows are views of it, so it stands for them."""
    for value in values:
        if isinstance(value, list | tuple | set | frozenset | deque | dict):
            yield from value.values() if isinstance(value, dict) else value
        else:
            yield value


def _candidates(node: ast.expr, code: Code) -> list[Any]:
    """Give the objects that the expression may be now."""
    match node:
        case ast.Name():
            return [code.value(node)]
        case ast.Attribute(base, name):
            return [attribute(x, name) for x in _candidates(base, code)]
        case ast.Subscript(base, ast.Slice()):
            return [
                x if hasattr(x, "dtype") else list(_items([x])) for x in _candidates(base, code)
            ]
        case ast.Subscript(base):
            return list(_items(_candidates(base, code)))
        case ast.Call(ast.Name("globals" | "vars"), []):
            return [code.shared]
        case ast.Call(callee, args) if last_name(callee) in _VIEWS | _PICKS:
            given = *args, getattr(callee, "value", callee)
            found = [x for arg in given for x in _candidates(arg, code)]
            return list(_items(found)) if last_name(callee) in _PICKS else found
        case ast.Tuple(parts) | ast.List(parts):
            return [[x for part in parts for x in _candidates(part, code)]]
        case ast.IfExp(_, yes, no):
            return [*_candidates(yes, code), *_candidates(no, code)]
    return []


def places_read(code: Code) -> Iterator[tuple[int, str | None]]:
    """Give the `key` of each change in place that could alter what the code works out."""
    for part in parts_of(code.node):
        if isinstance(getattr(part, "ctx", None), ast.Load) and isinstance(part, ast.expr):
            yield from ((id(x), None) for x in _candidates(part, code) if not is_immutable(x))
            if isinstance(part, ast.Attribute):
                for x in _candidates(part.value, code):
                    yield id(vars(x) if type(x) is ModuleType else x), part.attr


class _Tracer:
    """It follows an expression to the objects that it may be, through the code in `context`."""

    def __init__(self, context: Sequence[Code]) -> None:
        self._context, self._seen = context, set[tuple[str, ast.AST]]()
        self.is_lost = False  # it came to a parameter for which no call was found

    def spellings(self, node: ast.expr, code: Code, depth: int) -> Iterator[Code]:
        if (key := (ast.unparse(node), code.node)) in self._seen:
            return
        self._seen.add(key)
        yield code.at(node)
        self.is_lost |= not depth
        for old, new, at in self._sources(node, code) if depth else ():
            swapped = syntax.copied(node, _swapping(old, new))
            yield from self.spellings(swapped, at, depth - 1)

    def _sources(self, node: ast.expr, code: Code) -> Iterator[tuple[ast.AST, ast.expr, Code]]:
        """Give a part of the expression, with another that it may be, and the code that has it."""
        for part in _bases(node):
            if isinstance(part, ast.Name):
                yield from ((part, x, code) for x in aliases_in(code.node).get(part.id, ()))
                yield from ((part, *found) for found in self._arguments(part.id, code.node))
                continue
            for callee in self._context:  # a call, or a property
                if getattr(callee.node, "name", None) == last_name(getattr(part, "func", part)):
                    ends = (x for x in ast.walk(callee.node) if isinstance(x, ast.Return))
                    yield from ((part, x.value, callee) for x in ends if x.value)

    def _arguments(self, name: str, function: ast.AST) -> Iterator[tuple[ast.expr, Code]]:
        if not isinstance(function, ast.FunctionDef) or name not in syntax.parameters(
            function.args
        ):
            return
        calls = [
            (part, code)
            for code in self._context
            for part in parts_of(code.node)
            if is_call_of(function, part)
        ]
        if function.name.endswith("__") and function.name != "__init__":
            calls = []  # Python makes these calls, and one by name is to a base class's method
        self.is_lost |= not calls and function.name != "__init__"
        for call, code in calls:
            yield from ((given, code) for given in arguments_for(name, function, call))


def _bases(node: ast.expr) -> Iterator[ast.expr]:
    """Give the expression, and each part of it that may hold its value or be that value."""
    yield node
    inner: list[ast.expr] = []
    match node:
        case ast.Attribute(base) | ast.Subscript(base):
            inner = [base]
        case ast.Call(callee, args) if last_name(callee) in _VIEWS | _PICKS:
            inner = [*args, getattr(callee, "value", callee)]
        case ast.Tuple(parts) | ast.List(parts):
            inner = parts
    for part in inner:
        yield from _bases(part)


def _swapping(old: ast.AST, new: ast.expr) -> Any:
    return lambda node: new if node is old else None


def _changes_by(mutation: Mutation, code: Code, context: Sequence[Code]) -> Iterator[Change]:
    target, name, adds = mutation
    tracer = _Tracer(context)
    for spelled in tracer.spellings(target, code, _DEEPEST):
        assert isinstance(spelled.node, ast.expr)
        for holder in _candidates(spelled.node, spelled):
            if (
                holder is UNBOUND
                or is_immutable(holder)
                or (type(holder) is ModuleType and not name)
            ):
                continue
            called = {x.func for x in ast.walk(spelled.node) if isinstance(x, ast.Call)}
            path = {x for x in ast.walk(spelled.node) if isinstance(x, ast.Attribute)} - called
            text = ast.unparse(spelled.node if root_name(spelled.node) else target)
            holder = vars(holder) if type(holder) is ModuleType else holder
            attributes = frozenset(x.attr for x in path)
            yield Change(holder, name, text + f".{name}" * bool(name), attributes, adds)
    names = [name, *(x.attr for x in _bases(target) if isinstance(x, ast.Attribute))]
    if tracer.is_lost and (last := next(filter(None, names), None)):
        yield Change(ANYTHING, last, last, adds=adds)


def changed_objects(code: Code, context: Sequence[Code] = ()) -> Iterator[Change]:
    """Give what the code itself may change in place. The `context` has its callers and callees."""
    for mutation in mutations(code.node):
        yield from _changes_by(mutation, code, context)
    for call in (x for x in parts_of(code.node) if isinstance(x, ast.Call) and x.args):
        if isinstance(call.func, ast.Name) and _is_shuffle(code.value(call.func)):
            yield from _changes_by(Mutation(call.args[0], None), code, context)


def _is_shuffle(value: Any) -> bool:
    return type(value).__name__.endswith("method") and value.__name__ == "shuffle"


def possible_changes(pieces: Sequence[Code], context: Sequence[Code]) -> Iterator[Change]:
    """Give the globals and objects that the pieces may change."""
    for code in pieces:
        body = code.node.body if isinstance(code.node, ast.FunctionDef) else [code.node]
        settled = settled_names(
            code.node.body if isinstance(code.node, ast.Module | ast.FunctionDef) else []
        )
        for name in sorted(syntax.writes_in(body) - locals_of(code.scope)):
            yield Change(code.shared, name, name, adds=name not in settled)
        yield from changed_objects(code, context)


def changes_to_unknowns(pieces: Sequence[Code]) -> Iterator[Mutation]:
    """Give the changes to objects that the script does not hold yet, such as a trial's result."""
    for code in pieces:
        parts = parts_of(code.node)
        sums = {x.target for x in parts if isinstance(x, ast.AugAssign) and _adds_numbers(x, code)}
        for mutation in mutations(code.node):
            if mutation.target not in sums and not any(
                change.holder is not ANYTHING for change in _changes_by(mutation, code, pieces)
            ):
                yield mutation


def _adds_numbers(statement: ast.AugAssign, code: Code) -> bool:
    """Tell whether it has no sign of adding in place to a list or an array that a trial gave."""
    if not isinstance(target := statement.target, ast.Name):
        return True
    is_array = hasattr(code.shared.get(target.id), "flags") and code.shared[target.id].ndim > 0
    is_renamed = target.id in aliases_in(code.node)
    return not (is_array or is_renamed)


def closure_variables_set_by(pieces: Iterable[Code]) -> set[str]:
    """Give the variables of enclosing functions that the pieces may assign."""
    parts = (part for code in pieces for part in parts_of(code.node))
    return {name for part in parts if isinstance(part, ast.Nonlocal) for name in part.names}

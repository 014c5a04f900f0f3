"""What a piece of a script may change, and whether a game can see that."""

import ast
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

from exactdelina.base.layout import words
from exactdelina.game.scripts.lookup import Code, attribute, parts_of
from exactdelina.game.scripts.sources import last_name, locals_of, root_name
from exactdelina.game.states.kinds import UNBOUND
from exactdelina.game.states.reach import Reach
from exactdelina.game.states.saving import is_immutable
from exactdelina.game.steps import syntax

ADDERS = words("append appendleft extend add update")
_MUTATORS = ADDERS | words(
    "insert remove pop popleft popitem clear sort reverse discard setdefault subtract rotate "
    "extendleft fill put difference_update intersection_update symmetric_difference_update "
    "execute executemany"
)
_MUTATE_FIRST = words("shuffle heappush heappop heapify insort setattr setitem copyto next exec")
_Aliases = Mapping[str, Sequence[tuple[ast.expr, bool]]]


class Change(NamedTuple):
    """It is to one `name` of the holder, or else to its contents, and `text` spells the place.

    `path` has the attributes by which the script came to the holder.
    """

    holder: Any
    name: str | None
    text: str
    path: frozenset[str] = frozenset()

    @property
    def key(self) -> tuple[int, str | None]:
        return id(self.holder), self.name

    def is_seen_by(self, reach: Reach) -> bool:
        if id(self.holder) in reach.spaces and self.name:
            return self.name in reach.spaces[id(self.holder)][1]
        if id(self.holder) not in reach.labels:
            return id(self.holder) in reach.spaces
        path = () if id(self.holder) in reach.met_twice else self.path
        needed = {*path, *filter(None, [self.name])}
        return reach.goes_by_name or needed <= reach.names.attributes.keys()


@lru_cache(maxsize=4096)
def mutations(node: ast.AST) -> tuple[tuple[ast.expr, str | None], ...]:
    """Give each expression whose value the node changes, with the attribute if it sets one."""
    found: list[tuple[ast.expr, str | None]] = []
    for part in parts_of(node):
        match part:
            case ast.Attribute(value, name, ast.Store() | ast.Del()):
                found.append((value, name))
            case ast.Subscript(value, _, ast.Store() | ast.Del()) | ast.AugAssign(value):
                found.append((value, None))
            case ast.Call(ast.Attribute(value, name)) if name in _MUTATORS:
                found.append((value, None))
            case ast.Call(callee, [first, *_]) if last_name(callee) in _MUTATE_FIRST:
                found.append((first, None))
    return tuple(found)


@lru_cache(maxsize=4096)
def _aliases(node: ast.AST) -> _Aliases:
    """Give what each name is assigned from, and whether it takes the items of that in turn."""
    found = defaultdict[str, list[tuple[ast.expr, bool]]](list)
    for part in parts_of(node):
        match part:
            case ast.Assign([target, *_], value) | ast.NamedExpr(target, value):
                is_item = not isinstance(target, ast.Name)
            case ast.For(target, value) | ast.comprehension(target, value):
                is_item = True
            case _:
                continue
        for name in syntax.writes(target):
            found[name].append((value, is_item))
    return dict(found)


def _items(values: Iterable[Any]) -> Iterator[Any]:
    """An array's rows are views of it, so it stands for them."""
    for value in values:
        if isinstance(value, list | tuple | set | frozenset | deque | dict):
            yield from value.values() if isinstance(value, dict) else value
        else:
            yield value


def _candidates(node: ast.expr, code: Code, aliases: _Aliases) -> list[Any]:
    """Give the objects that the expression may be."""
    match node:
        case ast.Name(name):
            found, others = [code.value(node)], {k: x for k, x in aliases.items() if k != name}
            for origin, is_item in aliases.get(name, ()):
                values = _candidates(origin, code, others)
                found += _items(values) if is_item else values
            return found
        case ast.Attribute(base, name):
            return [attribute(x, name) for x in _candidates(base, code, aliases)]
        case ast.Subscript(base, index) if not isinstance(index, ast.Slice):
            return list(_items(_candidates(base, code, aliases)))
        case ast.Call(ast.Name("globals" | "vars"), []):
            return [code.shared]
        case ast.Call(ast.Attribute(base, "values" | "items")):
            return _candidates(base, code, aliases)
        case ast.Call(ast.Attribute(base, "get" | "setdefault")):
            return list(_items(_candidates(base, code, aliases)))
        case ast.Call(ast.Name("enumerate" | "zip" | "reversed" | "sorted" | "vars"), args):
            return [x for arg in args for x in _candidates(arg, code, aliases)]
        case ast.Call(ast.Attribute(_, "choice") | ast.Name("choice" | "min" | "max"), [arg]):
            return list(_items(_candidates(arg, code, aliases)))
        case ast.Tuple(parts) | ast.List(parts):
            return [[x for part in parts for x in _candidates(part, code, aliases)]]
    return []


def _changes_to(node: ast.expr, name: str | None, code: Code) -> Iterator[Change]:
    for holder in _candidates(node, code, _aliases(code.node)):
        if holder is UNBOUND or is_immutable(holder):
            continue
        if type(holder) is not ModuleType or name:
            text, path = _spelled(node, name)
            yield Change(vars(holder) if type(holder) is ModuleType else holder, name, text, path)


@lru_cache(maxsize=4096)
def _spelled(node: ast.expr, name: str | None) -> tuple[str, frozenset[str]]:
    called = {x.func for x in ast.walk(node) if isinstance(x, ast.Call)}
    path = (x.attr for x in ast.walk(node) if isinstance(x, ast.Attribute) and x not in called)
    return ast.unparse(node) + f".{name}" * bool(name), frozenset(path)


def changed_objects(code: Code) -> Iterator[Change]:
    """Give what the code itself may change in place."""
    for node, name in mutations(code.node):
        yield from _changes_to(node, name, code)


def possible_changes(pieces: Sequence[Code], callers: Sequence[Code]) -> Iterator[Change]:
    """Give the globals and objects that the pieces may change, when the `callers` call them."""
    for code in pieces:
        body = code.node.body if isinstance(code.node, ast.FunctionDef) else [code.node]
        for name in sorted(syntax.writes_in(body) - locals_of(code.scope)):
            yield Change(code.shared, name, name)
        yield from changed_objects(code)
        if isinstance(code.node, ast.FunctionDef):
            yield from _through_parameters(code.node, callers)


def _through_parameters(function: ast.FunctionDef, pieces: Sequence[Code]) -> Iterator[Change]:
    """What a function does to a parameter, it may do to each argument of a call of that name."""
    parameters = syntax.parameters(function.args)
    for changed, name in mutations(function):
        if (root := root_name(changed)) not in parameters:
            continue
        for code in pieces:
            for call in parts_of(code.node):
                if isinstance(call, ast.Call) and last_name(call.func) == function.name:
                    for given in arguments_for(root, function, call):
                        swapped = syntax.copied(changed, _swapping(root, given))
                        yield from _changes_to(swapped, name, code)


def _swapping(name: str, given: ast.expr) -> Any:
    return lambda node: given if isinstance(node, ast.Name) and node.id == name else None


def arguments_for(
    parameter: str, function: ast.FunctionDef, call: ast.Call
) -> Collection[ast.expr]:
    """Give the arguments of the call that may be that parameter of the function."""
    places = [x.arg for x in (*function.args.posonlyargs, *function.args.args)]
    given = list(call.args)
    if places[:1] in (["self"], ["cls"]):
        given.insert(0, getattr(call.func, "value", call.func))
    named = [x.value for x in call.keywords if x.arg in (parameter, None)]
    if parameter not in places or any(isinstance(x, ast.Starred) for x in given):
        return named or [*given, *(x.value for x in call.keywords)]
    return named or given[places.index(parameter) :][:1]

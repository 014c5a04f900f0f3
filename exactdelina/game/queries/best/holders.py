"""Finding, by their names, the variables and attributes that hold a draw as it was made."""

import ast
import builtins
import dis
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from types import CodeType
from typing import NamedTuple

from exactdelina.game.frontend.scope import Scope
from exactdelina.game.queries.best.situations import choices_at
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.origins import Line

_OUR_DRAWS = "roll", "pool", "deal"
_DRAWING = "randint", "randrange", "integers", "choice", "choices", "sample", "permutation"
_WORKING_OUT = "sum", "min", "max", "len", "abs", "any", "all", "count", "range", "get", "choose"
_DEEPEST = 3  # calls of the game's own functions that are followed


class _Source(NamedTuple):
    """This is an assignment. Its `value` is None if it adds to the old one."""

    value: ast.expr | None
    scope: Scope
    line: int


class Holders:
    """A draw is held as it was made through containers, objects and conversions, not arithmetic.

    `names` has those that are never updated from their own value, and all that are `guessed`.
    """

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self._scopes, self._sources = scopes, defaultdict[str, list[_Source]](list)
        self._functions = {getattr(x.tree, "name", ""): x for x in scopes}
        self.names = set[str]()
        for scope in scopes:
            for node in ast.walk(scope.tree):
                for target, value in self._assignments(node, scope):
                    self._sources[target].append(_Source(value, scope, getattr(node, "lineno", 0)))
        self._sources.pop("", None)
        while new := set(filter(self._holds_a_draw, self._sources.keys() - self.names)):
            self.names |= new
        self.guessed = {name for scope in scopes for name in self._guessed(scope)}
        self.names |= self.guessed

    def _assignments(self, node: ast.AST, scope: Scope) -> Iterator[tuple[str, ast.expr | None]]:
        match node:
            case ast.Assign(targets, value):
                yield from (pair for target in targets for pair in _paired(target, value))
            case ast.AnnAssign(target, _, value) | ast.NamedExpr(target, value) if value:
                yield from _paired(target, value)
            case ast.AugAssign(target):
                yield name_of(target), None
            case ast.For(target, items) | ast.comprehension(target, items):
                yield from _paired(target, items)
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                yield from ((str(k.value), x) for k, x in pairs if isinstance(k, ast.Constant))
            case ast.Call(ast.Attribute(holder, "append" | "add" | "extend"), [value]):
                yield name_of(holder), value
            case ast.Call(callee, [cards]) if "shuffle" in (
                scope.standard_name(callee),
                name_of(callee),
            ):
                self.names.add(name_of(cards))
            case ast.Call(callee, args, options):
                if called := self._functions.get(name_of(callee)):
                    names = called.parameters[isinstance(callee, ast.Attribute) :]
                    yield from zip(names, args, strict=False)
                yield from ((x.arg, x.value) for x in options if x.arg)

    def _holds_a_draw(self, name: str) -> bool:
        return any(map(self._draws, self._sources[name])) and not self.is_updated(name)

    def is_updated(self, name: str) -> bool:
        """Tell whether a name is ever given a value that is worked out from its old one."""
        others = (x.value for x in self._sources.get(name, ()) if not self._draws(x))
        return any(x is None or (name_of(x) != name and name in _names_in(x)) for x in others)

    def _draws(self, source: _Source) -> bool:
        return source.value is not None and self._is_drawn(source.value, source.scope)

    def _is_drawn(self, node: ast.expr, scope: Scope, depth: int = _DEEPEST) -> bool:
        parts: Sequence[ast.expr] = ()
        match node:
            case ast.Call(callee, args, options):
                name = scope.standard_name(callee) or name_of(callee)
                if name in _OUR_DRAWS or patches.draw_name(scope.resolve(callee)):
                    return True
                if called := self._functions.get(name_of(callee)):
                    ends = list(_returned(called))
                    return bool(depth) and any(self._is_drawn(x, called, depth - 1) for x in ends)
                if isinstance(callee, ast.Attribute) and callee.attr in _DRAWING:
                    return True
                if name not in _WORKING_OUT:
                    owners = [callee.value] if isinstance(callee, ast.Attribute) else []
                    parts = [*owners, *args, *(x.value for x in options)]
            case ast.Compare(left, _, [right]):
                parts = [x for x in (left, right) if isinstance(x, ast.Call)]
            case ast.Subscript(_, ast.Call() as place):
                parts = [place]
            case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item):
                parts = [item]
            case ast.NamedExpr(_, item) | ast.Starred(item) | ast.DictComp(_, item):
                parts = [item]
            case ast.List(items) | ast.Tuple(items) | ast.Set(items) | ast.BoolOp(_, items):
                parts = items
            case ast.IfExp(test, yes, no):
                parts = [test, yes, no] if isinstance(test, ast.Compare) else [yes, no]
        return name_of(node) in self.names or any(self._is_drawn(x, scope, depth) for x in parts)

    def _makes_a_draw(self, source: _Source) -> bool:
        calls = (x for x in ast.walk(source.value or ast.Pass()) if isinstance(x, ast.Call))
        return any(self._is_drawn(x, source.scope) for x in calls)

    def _guessed(self, scope: Scope) -> Iterator[str]:
        """Give the names that are matched with a choice, if a draw goes into them, or may."""
        for node in ast.walk(scope.tree):
            match node:
                case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
                    for guess, other in (left, right), (right, left):
                        sources = self._sources.get(name := name_of(other), ())
                        is_unknown = not sources and isinstance(other, ast.Attribute)
                        is_random = is_unknown or any(map(self._makes_a_draw, sources))
                        if is_random and self._is_chosen(guess, scope):
                            yield name

    def _is_chosen(self, node: ast.expr, scope: Scope, depth: int = _DEEPEST) -> bool:
        if not isinstance(node, ast.Call):
            origins = [(x.value, x.scope) for x in self._sources.get(name_of(node), ())]
        elif scope.standard_name(node.func) == "choose":
            return True
        else:
            called = self._functions.get(name_of(node.func))
            origins = [(x, called) for x in _returned(called)] if called else []
        return bool(depth) and any(x and self._is_chosen(x, at, depth - 1) for x, at in origins)

    def at_first(self, line: Line) -> set[str]:
        """Give the names that may change later, but hold a draw when play first comes to a line."""

        def is_above(source: _Source) -> bool:
            return source.line < line.number and source.scope.code.co_filename == line.file

        above = {name: list(filter(is_above, sources)) for name, sources in self._sources.items()}
        return {k for k, x in above.items() if x and self._draws(max(x, key=attrgetter("line")))}

    def shown_at(self, line: Line) -> set[str]:
        """Give the names from which the options of a `choose` come."""
        calls = (call for call in choices_at(self._scopes, line) if call.args)
        waiting = list(seen := {name for call in calls for name in _names_in(call.args[0])})
        for name in waiting:
            for source in self._sources.get(name, ()):
                if source.value and not self._is_a_fresh_draw(source):
                    waiting += (new := set(_names_in(source.value)) - seen - self.guessed)
                    seen |= new
        return seen

    def _is_a_fresh_draw(self, source: _Source) -> bool:
        """Tell whether it is a draw or a card dealt, which does not show its deck."""
        match source.value:
            case ast.Call(callee):
                is_wrapping = isinstance(callee, ast.Name) and callee.id in vars(builtins)
                return not is_wrapping and self._draws(source)
        return False


def results_of_calls(code: CodeType) -> set[str]:
    """Give the variables that may hold a draw, in a function whose source cannot be read."""
    after = defaultdict[str, set[str]](set)
    for before, now in pairwise(dis.get_instructions(code)):
        if now.opname.startswith(("STORE_FAST", "STORE_DEREF")):
            name = now.argval if isinstance(now.argval, str) else now.argval[0]
            after[name].add(before.opname.partition("_")[0])
    return {name for name, kinds in after.items() if "CALL" in kinds and "BINARY" not in kinds}


def name_of(node: ast.AST) -> str:
    """Give the last name in a variable, an attribute or an item."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.Subscript(_, ast.Constant(str(name))):
            return name
        case ast.Subscript(holder):
            return name_of(holder)
    return ""


def _returned(scope: Scope) -> Iterator[ast.expr]:
    return (x.value for x in ast.walk(scope.tree) if isinstance(x, ast.Return) and x.value)


def _paired(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    match target, value:
        case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
            yield from (x for pair in zip(targets, values, strict=True) for x in _paired(*pair))
        case ast.Tuple([_, item]), ast.Call(ast.Name("enumerate")):
            yield from _paired(item, value)
        case ast.Tuple(targets) | ast.List(targets), _:
            yield from (x for part in targets for x in _paired(part, value))
        case ast.Subscript(_, place), ast.Constant() if not isinstance(place, ast.Constant):
            yield name_of(target), place  # as in `doors[car] = "car"`
        case _:
            yield name_of(target), value


def _names_in(node: ast.AST) -> Iterator[str]:
    """Give the names whose values go into an expression, save for a branch or a length."""
    yield from filter(None, [name_of(node)])
    match node:
        case ast.Call(ast.Name("len"), [ast.Name() | ast.Attribute()]):
            return
        case ast.IfExp(_, yes, no):
            yield from (*_names_in(yes), *_names_in(no))
        case _:
            yield from (x for part in ast.iter_child_nodes(node) for x in _names_in(part))

"""Refusing best play that rests on something which the player may not be meant to see."""

import ast
import dis
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from types import CodeType
from typing import Any, NamedTuple

from exactdelina.game.checkers.results import by_value
from exactdelina.game.frontend.scope import Scope
from exactdelina.game.queries.best.play import Play
from exactdelina.game.queries.best.situations import Situations, choices_at, parts_of
from exactdelina.game.runtime.context import Refusal
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.origins import Line

_OUR_DRAWS = "roll", "pool", "deal"
_WRAPPING = "list", "tuple", "sorted", "int"
_DRAWING = "randint", "randrange", "integers", "choice", "choices", "sample", "permutation"


class _Source(NamedTuple):
    """This is an assignment. Its `value` is None if no one expression gives it."""

    value: ast.expr | None
    scope: Scope
    line: int


class _Holders:
    """It finds, by their names, the variables and attributes that hold a draw as it was made."""

    def __init__(self, scopes: Sequence[Scope]) -> None:
        self._scopes, self._sources = scopes, defaultdict[str, list[_Source]](list)
        self._functions = {getattr(x.tree, "name", ""): x for x in scopes}
        for scope in scopes:
            for node in ast.walk(scope.tree):
                for target, value in self._assignments(node, scope):
                    self._sources[target].append(_Source(value, scope, getattr(node, "lineno", 0)))
        self.names = set[str]()
        while new := set(filter(self._holds_a_draw, self._sources.keys() - self.names)):
            self.names |= new
        self.names |= {name for scope in scopes for name in self._guessed(scope)}

    def _guessed(self, scope: Scope) -> Iterator[str]:
        """Give the draws that are matched with a choice. They are secrets even if they move."""

        def is_chosen(node: ast.expr) -> bool:
            values = node, *(x.value for x in self._sources.get(_name(node), ()))
            calls = (x.func for x in values if isinstance(x, ast.Call))
            return any(scope.standard_name(callee) == "choose" for callee in calls)

        for node in ast.walk(scope.tree):
            match node:
                case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
                    for guess, name in (left, _name(right)), (right, _name(left)):
                        if is_chosen(guess) and any(map(self._draws, self._sources.get(name, ()))):
                            yield name

    def _assignments(self, node: ast.AST, scope: Scope) -> Iterator[tuple[str, ast.expr | None]]:
        match node:
            case ast.Assign(targets, value):
                yield from (pair for target in targets for pair in _paired(target, value))
            case ast.AnnAssign(target, _, value) | ast.NamedExpr(target, value) if value:
                yield from _paired(target, value)
            case ast.AugAssign(target):
                yield _name(target), None
            case ast.For(target, items) | ast.comprehension(target, items):
                yield from _paired(target, items)
            case ast.Call(ast.Attribute(holder, "append"), [value]):
                yield _name(holder), value
            case ast.Call(callee, [cards]) if scope.standard_name(callee) == "shuffle":
                yield _name(cards), node
            case ast.Call(callee, args, options) if called := self._functions.get(_name(callee)):
                names = called.parameters[isinstance(callee, ast.Attribute) :]
                yield from zip(names, args, strict=False)
                yield from ((x.arg, x.value) for x in options if x.arg)

    def _holds_a_draw(self, name: str) -> bool:
        others = [x.value for x in self._sources[name] if not self._draws(x)]
        is_ever_drawn = len(others) < len(self._sources[name])
        return is_ever_drawn and all(x is not None and _is_blank(x, name) for x in others)

    def _draws(self, source: _Source) -> bool:
        return source.value is not None and self._is_drawn(source.value, source.scope)

    def at_first(self, line: Line) -> set[str]:
        """Give the names that change later, but hold a draw when play first comes to a line."""
        above = {
            name: [x for x in sources if x.line < line.number and line.file == _file(x.scope)]
            for name, sources in self._sources.items()
        }
        return {k for k, x in above.items() if x and self._draws(max(x, key=attrgetter("line")))}

    def _is_drawn(self, node: ast.expr, scope: Scope, depth: int = 3) -> bool:
        match node:
            case ast.Call(callee, args):
                name = scope.standard_name(callee)
                if name in _OUR_DRAWS or patches.draw_name(scope.resolve(callee)):
                    return True
                if name in _WRAPPING or _name(callee) == "pop":
                    parts = [*args, callee.value] if isinstance(callee, ast.Attribute) else args
                    return any(self._is_drawn(x, scope, depth) for x in parts)
                if not (called := self._functions.get(_name(callee))):
                    return isinstance(callee, ast.Attribute) and callee.attr in _DRAWING
                ends = [x.value for x in ast.walk(called.tree) if isinstance(x, ast.Return)]
                return bool(depth and ends) and all(
                    x and self._is_drawn(x, called, depth - 1) for x in ends
                )
            case ast.Compare(left, _, [right]):
                return any(
                    isinstance(x, ast.Call) and self._is_drawn(x, scope, depth)
                    for x in (left, right)
                )
            case ast.ListComp(item) | ast.GeneratorExp(item) | ast.NamedExpr(_, item):
                return self._is_drawn(item, scope, depth)
            case ast.List(items) | ast.Tuple(items):
                return any(self._is_drawn(x, scope, depth) for x in items)
            case ast.IfExp(test, yes, no):
                return any(self._is_drawn(x, scope, depth) for x in (test, yes, no))
        return _name(node) in self.names

    def shown_at(self, line: Line) -> set[str]:
        """Give the names from which the options of a `choose` come."""
        calls = (call for call in choices_at(self._scopes, line) if call.args)
        waiting = list(seen := {name for call in calls for name in _names_in(call.args[0])})
        for name in waiting:
            for value, scope, _ in self._sources.get(name, ()):
                if value and not (isinstance(value, ast.Call) and self._is_drawn(value, scope)):
                    waiting += (new := set(_names_in(value)) - seen)
                    seen |= new
        return seen


def _file(scope: Scope) -> str:
    return scope.code.co_filename


def _name(node: ast.AST) -> str:
    """Give the last name in a variable, an attribute or an item."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name) | ast.Subscript(_, ast.Constant(str(name))):
            return name
        case ast.Subscript(holder):
            return _name(holder)
    return ""


def _paired(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, ast.expr]]:
    match target, value:
        case ast.Tuple(targets), ast.Tuple(values) if len(targets) == len(values):
            yield from (x for pair in zip(targets, values, strict=True) for x in _paired(*pair))
        case ast.Tuple(targets) | ast.List(targets), _:
            yield from (x for part in targets for x in _paired(part, value))
        case ast.Subscript(_, place), ast.Constant() if not isinstance(place, ast.Constant):
            yield _name(target), place  # as in `doors[car] = "car"`
        case _:
            yield _name(target), value


def _is_blank(node: ast.expr, name: str) -> bool:
    """Tell whether a value is only a start for a variable, or the same name passed on."""
    calls = any(
        isinstance(x, ast.Call) and _name(x.func) not in ("range", "list") for x in ast.walk(node)
    )
    is_start = isinstance(node, ast.Constant | ast.List | ast.Dict | ast.UnaryOp | ast.Call)
    is_start |= isinstance(node, ast.BinOp) and any(isinstance(x, ast.List) for x in ast.walk(node))
    return _name(node) == name or (is_start and not calls)


def _names_in(node: ast.AST) -> Iterator[str]:
    """Give the names whose values go into an expression, and not those that only pick a branch."""
    yield from filter(None, [_name(node)])
    for part in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.IfExp) and part is node.test):
            yield from _names_in(part)


def _results_of_calls(code: CodeType) -> set[str]:
    """Give the variables that may hold a draw, in a function whose source cannot be read."""
    after = defaultdict[str, set[str]](set)
    for before, now in pairwise(dis.get_instructions(code)):
        if now.opname.startswith(("STORE_FAST", "STORE_DEREF")):
            name = now.argval if isinstance(now.argval, str) else now.argval[0]
            after[name].add(before.opname.partition("_")[0])
    return {name for name, kinds in after.items() if "CALL" in kinds and "BINARY" not in kinds}


def _hidden(play: Play) -> Callable[[int, Line], set[str]]:
    """Give a function for the names that hold a draw at a decision, and give it no options."""
    holders, read = _Holders(play.scopes), {scope.code for scope in play.scopes}
    always = defaultdict(set, {x: holders.names - holders.shown_at(x) for x in play.lines})
    for line, code in {(x.saw.line, x.saw.code) for x in play.decisions.values() if x.saw}:
        if code not in read:
            always[line] |= _results_of_calls(code)
    at_first = {x: always[x] | (holders.at_first(x) - holders.shown_at(x)) for x in always}
    waiting, first = [0], {0}
    for node in (x for x in waiting if x not in play.decisions):
        waiting += (new := set(play.targets[node]) - first)
        first |= new
    return lambda node, line: (at_first if node in first else always).get(line, set())


def require_no_peeking(play: Play) -> None:
    """Refuse if situations that the player should not tell apart have no best option in common."""
    if not play.best:
        return
    situations, hidden_at = Situations(play), _hidden(play)
    groups = defaultdict[Hashable, dict[int, dict[str, Any]]](dict)
    for node in play.best.policy:
        decision, line = play.decisions[node], play.line_of(node)
        if decision.seen is not None and play.players == 1:
            continue
        hidden = hidden_at(node, line)
        if decision.seen is None and not (hidden and situations.may_hold(node, hidden)):
            continue
        found = [
            x
            for variable in situations.of(node, is_whole=True).variables
            for x in parts_of(variable)
        ]
        values = {x.label: _key(x.value) for x in found}
        if decision.seen is None:
            unseen = {x: y for x, y in values.items() if _last_name(x) in hidden}
            known: Any = tuple(x for x in values.items() if x[0] not in unseen)
        else:
            unseen, known = values, by_value(decision.seen)
        groups[line, decision.player, known, _key(list(decision.options))][node] = unseen
    for group in groups.values():
        _require_one_option(play, group)


def _key(value: Any) -> Hashable:
    """Give a key by value, in which functions that are made anew in each run are alike."""
    return by_value([getattr(x, "__code__", x) for x in value] if type(value) is list else value)


def _last_name(label: str) -> str:
    """Give the name whose value a label shows. How many draws there have been is no secret."""
    try:
        tree = ast.parse(label.partition(" in ")[0].removeprefix("shared "), mode="eval").body
    except SyntaxError:
        return ""
    if isinstance(tree, ast.Call) and tree.args:
        return "" if _name(tree.func) == "len" else _name(tree.args[0])
    return _name(tree)


def _require_one_option(play: Play, group: dict[int, dict[str, Any]]) -> None:
    assert play.best
    policy, ties, first = play.best.policy, play.best.ties, next(iter(group))
    if len({policy[node] for node in group}) == 1:
        return
    common = set.intersection(*(set(ties[node]) for node in group))
    if common and not play.best.can_stall:
        policy.update(dict.fromkeys(group, min(common)))
        return
    others = (x for x in group if policy[x] != policy[first])
    differing = (
        [k for k, x in group[first].items() if group[other].get(k) != x] for other in others
    )
    if not (names := min(differing, key=lambda found: len(found) or 1000)):
        return
    listed = " and ".join(f"`{name}`" for name in names)
    if play.decisions[first].seen is not None:
        reason = (
            f"best play depends on {listed}, which is not in `sees`, and two players can have no "
            "hidden draws; if both can see it, add it there"
        )
    else:
        reason = (
            f"best play depends on {listed}, which holds a draw. If the player can see it, write "
            f"choose(…, sees={names[0]}); if not, list what they can see, or write sees=()"
        )
    raise Refusal(reason, play.line_of(first))

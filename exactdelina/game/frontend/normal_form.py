"""The normal form of a function's body, so that spellings which mean the same give one model.

Each pass keeps what CPython would do: the values, their order of evaluation, and the line of any
error. Every later analysis sees only this form.
"""

import ast
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from types import CellType, ModuleType
from typing import Any, Protocol

from exactdelina.base.layout import words
from exactdelina.game.frontend import appends, rows, syntax
from exactdelina.game.frontend.accumulating import as_a_running_total
from exactdelina.game.frontend.syntax import UNKNOWN, expression, statements

_LITERAL = int, bool, float, str, type(None)
EAGER = words("sum max min any all sorted list tuple set frozenset dict Counter choose")
_NAMING = ast.Name, ast.Attribute
Body = list[ast.stmt]


class Names(Protocol):
    """This is what the passes need to know of the function's scope."""

    variables: set[str]
    parameters: list[str]

    @property
    def hidden(self) -> set[str]: ...
    @property
    def may_see_stop_iteration(self) -> bool: ...
    def resolve(self, node: ast.AST) -> Any: ...
    def standard_name(self, node: ast.AST) -> str: ...
    def is_steady_attribute(self, name: str) -> bool: ...
    def temporary(self) -> str: ...
    def fix(self, name: str, cell: CellType) -> None: ...


def normalised(body: Body, scope: Names) -> Body:
    """Give a copy of the body in normal form."""
    body = _mapped(body, scope, _without_annotations, _as_generators, _as_displays)
    body = _with_aliases_fixed(body, scope)
    body = _mapped(body, scope, _with_constants, _as_single_assignments, as_a_running_total)
    body = _with_searches(rows.by_rows(body, scope), scope)
    if lists := _known_lists(body, scope):
        body = _mapped(body, scope, lambda node, _: _as_plain_list_use(node, scope, lists))
        body = _with_sorted_copies(appends.as_single_appends(body, scope, lists), scope, lists)
    return _with_direct_returns(body, scope)


def _mapped(body: Body, scope: Names, *passes: Callable[[Any, Names], Any]) -> Body:
    """Apply the passes to each node, after its parts. Inner functions are left as they are."""

    def visited(node: Any) -> Any:
        if isinstance(node, syntax.Scoped):
            return node
        made = syntax.copied(node, lambda part: None if part is node else visited(part))
        for change in passes if node._attributes else ():
            if (new := change(made, scope)) is not None:
                return new
        return made

    return visited(ast.Module(body, [])).body  # type: ignore[no-any-return]


def _without_annotations(node: Any, scope: Names) -> Any:
    """`xs: list[int] = []` is `xs = []`. Python never evaluates a local's annotation."""
    match node:
        case ast.AnnAssign(ast.Name() as target, _, value) if value:
            return syntax.placed(ast.Assign([target], value), node)
    return None


def _as_generators(node: Any, scope: Names) -> Any:
    """`map(f, xs)` and `filter(f, xs)`, where they are used up at once, are generators."""
    match node:
        case ast.Call(taker, [ast.Call(callee, [function, items], []) as call, *_]):
            name = scope.standard_name(callee)
        case _:
            return None
    is_join = (
        isinstance(taker, ast.Attribute) and taker.attr == "join" and syntax.is_literal(taker.value)
    )
    is_eager = scope.standard_name(taker) in EAGER or is_join
    if name not in ("map", "filter") or not is_eager or scope.may_see_stop_iteration:
        return None
    match function:
        case ast.Lambda(ast.arguments([], [ast.arg(item)], None, [], _, None, []), value):
            if any(isinstance(x, ast.NamedExpr | syntax.Scoped) for x in ast.walk(value)):
                return None
        case ast.Name() if callable(scope.resolve(function)) and function.id not in scope.hidden:
            item = f"{syntax.PREFIX}item"
            value = expression("F(X)", function, F=function, X=item)
        case _:
            return None
    if not isinstance(items, ast.Starred):
        text = "(X for T in ITEMS)" if name == "map" else "(T for T in ITEMS if X)"
        node.args[0] = expression(text, call, T=item, X=value, ITEMS=items)
    return None


def _as_displays(node: Any, scope: Names) -> Any:
    """`list()` is `[]`, `dict(a=x)` is `{"a": x}`, and `list(x for …)` is a comprehension."""
    match node:
        case ast.List([ast.Starred(ast.GeneratorExp() as values)], ast.Load()):
            maker, args, options = "list", list[ast.expr]([values]), list[ast.keyword]()
        case ast.Call(
            ast.Name("list" | "tuple" | "set" | "dict" as maker) as callee, args, options
        ):
            if scope.standard_name(callee) != maker:
                return None
        case _:
            return None
    made: ast.expr
    match maker, args, options:
        case "dict", [], _ if all(option.arg for option in options):
            made = ast.Dict(
                [syntax.constant(x.arg, x) for x in options], [x.value for x in options]
            )
        case "list" | "tuple", [], []:
            made = (ast.List if maker == "list" else ast.Tuple)([], ast.Load())
        case "list" | "set", [ast.GeneratorExp(item, loops)], [] if (
            not scope.may_see_stop_iteration
        ):
            made = (ast.ListComp if maker == "list" else ast.SetComp)(item, loops)
        case _:
            return None
    return syntax.placed(made, node)


def _with_aliases_fixed(body: Body, scope: Names) -> Body:
    """`import random` or `roll = random.randint`, ahead of all uses, is as if it were outside."""
    kept, seen = Body(), set[str]()
    for place, statement in enumerate(body):
        found = dict(_aliases(statement, scope))
        later = syntax.writes_in(body[place + 1 :]) if found else set()
        own = scope.variables - later - seen - set(scope.parameters)
        if found and UNKNOWN not in found.values() and found.keys() <= own:
            for name, value in found.items():
                scope.fix(name, CellType(value))
        else:
            kept.append(statement)
            seen |= syntax.writes(statement) | {name.id for name in syntax.reads(statement)}
    return kept or [syntax.placed(ast.Pass(), body[0])]


def _aliases(statement: ast.stmt, scope: Names) -> Iterator[tuple[str, Any]]:
    match statement:
        case ast.Import(names):
            for alias in names:
                name = alias.name if alias.asname else alias.name.partition(".")[0]
                is_loaded = sys.modules.get(alias.name) is not None
                yield alias.asname or name, sys.modules[name] if is_loaded else UNKNOWN
        case ast.ImportFrom(str(module), names, 0):
            values = vars(sys.modules.get(module) or ModuleType(""))
            for alias in names:
                value = values.get(alias.name, UNKNOWN)
                is_code = scope.is_steady_attribute(alias.name) and _is_code(value)
                yield alias.asname or alias.name, value if is_code else UNKNOWN
        case ast.Assign([ast.Name(name)], source) if _is_code(value := scope.resolve(source)):
            yield name, value


def _is_code(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _with_constants(node: Any, scope: Names) -> Any:
    """A name that always stands for one number or string is that literal."""
    if not isinstance(getattr(node, "ctx", None), ast.Load) or type(node) not in _NAMING:
        return None
    if any(name.id in scope.hidden for name in syntax.reads(node)):
        return None
    value = scope.resolve(node)
    return syntax.constant(value, node) if type(value) in _LITERAL else None


def _as_single_assignments(node: Any, scope: Names) -> Any:
    """`a = b = 0` and `a, b = x, y` assign one variable at a time."""
    match node:
        case ast.Assign([_, _, *_] as targets, value) if _is_literal(value, ast.Constant):
            pairs = [(target, syntax.copied(value)) for target in targets]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            pairs = list(zip(targets, values, strict=True))
        case _:
            return None
    if not all(isinstance(x, ast.Name) and not isinstance(y, ast.Starred) for x, y in pairs):
        return None
    first, last = Body(), Body()
    for target, value in pairs:
        if not _is_literal(value, ast.expr):  # it may raise, or read one of the targets
            first += statements("T = X", value, T=(name := scope.temporary()), X=value)
            value = expression("T", value, T=name)
        last.append(syntax.placed(ast.Assign([target], value), node))
    return first + last or None


def _with_searches(body: Body, scope: Names) -> Body:
    """A loop that only looks for an item, and does not keep it, is `if any(…)`."""
    uses = Counter(x.id for line in body for x in ast.walk(line) if isinstance(x, ast.Name))

    def searching(node: Any, _: Names) -> Any:
        match node:
            case ast.For(ast.Name(name), ast.Name(), [ast.If(test, [*then, last], [])], otherwise):
                parts = list(ast.walk(test))
            case _:
                return None
        is_own = uses[name] == 1 + sum(getattr(x, "id", "") == name for x in parts)
        is_plain = not any(isinstance(x, ast.Call | ast.NamedExpr | syntax.Scoped) for x in parts)
        leaves = any(isinstance(y, ast.Break | ast.Continue) for x in then for y in ast.walk(x))
        is_found = isinstance(last, ast.Break | ast.Return) and not leaves
        has_any = scope.standard_name(look := expression("any", node.target)) == "any"
        if not (is_own and is_plain and is_found and has_any and name in scope.variables):
            return None
        items = expression("(X for T in ITEMS)", node.body[0], X=test, T=name, ITEMS=node.iter)
        then.append(last if isinstance(last, ast.Return) else syntax.placed(ast.Pass(), last))
        found = expression("ANY(X)", node, ANY=look, X=items)
        return syntax.placed(ast.If(found, then, otherwise), node)

    return (
        _mapped(body, scope, searching)
        if any(type(y) is ast.For for x in body for y in ast.walk(x))
        else body
    )


def _is_literal(node: ast.expr, kind: type) -> bool:
    is_number = syntax.whole_constant(node) is not None
    return is_number or (isinstance(node, kind) and syntax.is_literal(node))


def _known_lists(body: Body, scope: Names) -> set[str]:
    """Give the variables to which nothing but a new list is ever assigned."""
    nodes = [part for statement in body for part in ast.walk(statement)]
    stores, lists = defaultdict[str, int](int), defaultdict[str, int](int)
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.List() | ast.ListComp()):
                lists[name] += 1
            case ast.AugAssign(ast.Name(name), ast.Add(), ast.List()):
                stores[name] -= 1
            case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
                stores[name] += 1
            case (
                ast.pattern()
                | ast.alias()
                | ast.ExceptHandler()
                | ast.FunctionDef()
                | ast.ClassDef()
            ):
                stores.update(dict.fromkeys(syntax.writes(node), len(nodes)))
    own = scope.variables - set(scope.parameters)
    return {name for name in lists.keys() & own if lists[name] == stores[name]}


def _as_plain_list_use(node: Any, scope: Names, lists: set[str]) -> Any:
    """A list grows by `append`, its last item is at −1, and it is tested by its `len`."""
    match node:
        case ast.AugAssign(ast.Name(name), ast.Add(), ast.List([item])) | ast.Expr(
            ast.Call(ast.Attribute(ast.Name(name), "extend"), [ast.List([item])], [])
        ) if name in lists and not isinstance(item, ast.Starred):
            return statements("L.append(X)", node, L=name, X=item)
        case ast.Subscript(
            ast.Name(name),
            ast.BinOp(ast.Call(callee, [ast.Name(same)], []), ast.Sub(), ast.Constant(1) as one),
        ) if name == same and name in lists and scope.standard_name(callee) == "len":
            node.slice = expression("-1", one) if type(one.value) is int else node.slice
        case ast.If(ast.Name(name)) | ast.While(ast.Name(name)) | ast.IfExp(ast.Name(name)) if (
            name in lists
        ):
            node.test = expression("_ed_len(L) != 0", node.test, L=name)
        case ast.UnaryOp(ast.Not(), ast.Name(name)) if name in lists:
            return expression("_ed_len(L) == 0", node, L=name)
    return None


def _with_sorted_copies(body: Body, scope: Names, lists: set[str]) -> Body:
    """`xs.sort()` is `xs = sorted(xs)`, if the list is new and has only been appended to."""
    nodes: list[ast.AST] = [ast.Module(body, [])]
    nodes += (x for part in body for x in syntax.in_scope(part) if not isinstance(x, syntax.Scoped))
    is_caught = any(isinstance(node, ast.Try | ast.With) for node in nodes)
    if is_caught or scope.standard_name(expression("sorted", body[0])) != "sorted":
        return body
    for block in (getattr(node, name, None) for node in nodes for name in ("body", "orelse")):
        fresh = set[str]()
        for place, line in enumerate(block if isinstance(block, list) else ()):
            match line:
                case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "sort"), [], [])) if (
                    name in fresh
                ):
                    block[place] = statements("L = sorted(L)", line.value, L=name)[0]  # type: ignore[index]
            parts = list(ast.walk(line))
            called = (x.func for x in parts if isinstance(x, ast.Call))
            growing = {
                x.value for x in called if isinstance(x, ast.Attribute) and x.attr == "append"
            }
            fresh -= {x.id for x in parts if isinstance(x, ast.Name) and x not in growing}
            match line:
                case ast.Assign([ast.Name(name)], ast.List() | ast.ListComp()) if name in lists:
                    fresh.add(name)
    return body


def _with_direct_returns(body: Body, scope: Names) -> Body:
    """`result = x, y` and then `return result` is `return x, y`, unless a `finally` can see it."""
    nodes: list[ast.AST] = [ast.Module(body, [])]
    nodes += (x for part in body for x in syntax.in_scope(part) if not isinstance(x, syntax.Scoped))
    if any(getattr(node, "finalbody", None) for node in nodes):
        return body
    for block in (getattr(node, name, None) for node in nodes for name in ("body", "orelse")):
        match block:
            case [*_, ast.Assign([ast.Name(name)], value), ast.Return(ast.Name(same))]:
                if name == same and name in scope.variables:
                    block[-2:] = [syntax.placed(ast.Return(value), block[-2])]
    return body

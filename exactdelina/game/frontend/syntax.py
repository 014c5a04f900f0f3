"""Small tools for syntax trees. Names that we add start with `_ed_`."""

import ast
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

_Tree = TypeVar("_Tree", bound=ast.AST)
PREFIX = "_ed_"
UNKNOWN = object()  # the value of an expression that cannot be told from the source
Changes = dict[ast.AST, Any]  # what takes the place of some nodes: a node, or statements
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Scoped = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.Lambda
_POSITION = "lineno", "col_offset", "end_lineno", "end_col_offset"


def copied(node: _Tree, change: Callable[[Any], Any] | None = None) -> _Tree:
    """Give a deep copy of a tree.

    `change` may give a node, or for a statement a list, to take a node's place uncopied.
    """
    if change and (found := change(node)) is not None:
        return found  # type: ignore[no-any-return]
    made = type(node).__new__(type(node))
    fields = made.__dict__
    fields.update(node.__dict__)
    for name in node._fields:
        value = fields.get(name)
        if isinstance(value, ast.AST):
            fields[name] = copied(value, change)
        elif isinstance(value, list):
            fields[name] = items = list[Any]()
            for item in value:
                new = copied(item, change) if isinstance(item, ast.AST) else item
                items += new if isinstance(new, list) else [new]
    return made


def changed(tree: _Tree, changes: Changes) -> _Tree:
    """Give a copy with the changes, which are used up. A new node's parts may change in turn."""

    def change(node: ast.AST) -> Any:
        if node not in changes:
            return None
        new = changes.pop(node)
        if isinstance(new, list):
            return copied(ast.Module(new, []), change).body
        return copied(new, change)

    return copied(tree, change)


def placed(node: _Tree, at: ast.AST) -> _Tree:
    for name in _POSITION:
        setattr(node, name, getattr(at, name))
    return node


@lru_cache(maxsize=512)
def _template(text: str) -> list[ast.stmt]:
    return ast.parse(text).body


def statements(text: str, at: ast.AST, **parts: Any) -> list[ast.stmt]:
    """Give code with the position of `at`.

    A part is a name, an expression, or a list of statements.
    """
    position = {name: getattr(at, name) for name in _POSITION}

    def filled(node: Any) -> Any:
        inner = node.value if type(node) is ast.Expr else node
        if type(inner) is ast.Name and inner.id in parts:
            part = parts[inner.id]
            if isinstance(part, list) or (node is inner and not isinstance(part, str)):
                return part
            if node is inner:
                return ast.Name(part, node.ctx, **position)
        if not node._attributes:
            return None
        node.__dict__.update(position)  # the copy takes it along
        return None

    return copied(ast.Module(_template(text), []), filled).body


def parsed(lines: Iterable[str], at: ast.AST) -> list[ast.stmt]:
    """Give code that is made only once, with the position of `at`."""
    body, position = ast.parse("\n".join(lines)).body, {x: getattr(at, x) for x in _POSITION}
    waiting: list[Any] = list(body)
    for node in waiting:
        if isinstance(node, ast.AST):
            waiting += map(vars(node).get, node._fields)
            if node._attributes:
                vars(node).update(position)
        elif type(node) is list:
            waiting += node
    return body


def unplaced(lines: Iterable[str], at: ast.AST) -> list[ast.stmt]:
    """Give code that starts at the line of `at`.

    This is quick, and does for code that never raises.
    """
    blank: str = "\n" * (vars(at)["lineno"] - 1)
    return ast.parse(blank + "\n".join(lines)).body


def expression(text: str, at: ast.AST, **parts: Any) -> ast.expr:
    (made,) = statements(text, at, **parts)
    assert isinstance(made, ast.Expr)
    return made.value


def constant(value: Any, at: ast.AST) -> ast.expr:
    return placed(ast.Constant(value), at)


def names(ids: Iterable[str], at: ast.AST, context: ast.expr_context) -> ast.expr:
    """Give an expression for the tuple of these variables."""
    return placed(ast.Tuple([placed(ast.Name(x, context), at) for x in ids], context), at)


def whole_constant(node: ast.AST | None) -> int | None:
    match node:
        case ast.Constant(value) if type(value) is int:
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(value)) if type(value) is int:
            return -value
    return None


def is_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.Tuple | ast.List | ast.Set):
        return all(map(is_literal, node.elts))
    return isinstance(node, ast.Constant) or whole_constant(node) is not None


def parameters(arguments: ast.arguments) -> list[str]:
    every = *arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs
    return [x.arg for x in (*every, arguments.vararg, arguments.kwarg) if x]


def in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """Give the node and its parts, without the bodies of functions and classes."""
    yield node
    if isinstance(node, Scoped):
        inner = node.body if isinstance(node.body, list) else [node.body]
        parts = [x for x in ast.iter_child_nodes(node) if not any(x is y for y in inner)]
    else:
        parts = list(ast.iter_child_nodes(node))
    for part in parts:
        yield from in_scope(part)


def targets_of(node: Comprehension) -> set[str]:
    found = (x for loop in node.generators for x in ast.walk(loop.target))
    return {x.id for x in found if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}


def reads(node: ast.AST) -> list[ast.Name]:
    """Give the uses of names of the scope that the node is in.

    In a `def`, every name may be one.
    """
    if isinstance(node, ast.Name):
        return [] if isinstance(node.ctx, ast.Store) else [node]
    if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        return [node.target, *reads(node.value)]
    found = [name for part in ast.iter_child_nodes(node) for name in reads(part)]
    if isinstance(node, Comprehension):
        own, outer = targets_of(node), reads(node.generators[0].iter)
    elif isinstance(node, ast.Lambda):
        own, outer = set(parameters(node.args)), reads(node.args)
    else:
        return found
    return [name for name in found if name.id not in own or name in outer]


def writes_in(body: Iterable[ast.AST]) -> set[str]:
    return set[str]().union(*map(writes, body))


def writes(node: ast.AST) -> set[str]:
    """Give the names that it may bind or delete in its scope."""
    found, hidden = set(), set[ast.AST]()
    for part in in_scope(node):
        match part:
            case ast.comprehension(target):
                hidden.update(ast.walk(target))
            case ast.Name(name, ast.Store() | ast.Del()) if part not in hidden:
                found.add(name)
            case ast.alias(name, other):
                found.add(other or name.partition(".")[0])
            case ast.MatchMapping(rest=str(name)):
                found.add(name)
            case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar() if part.name:
                found.add(part.name)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                found.add(part.name)
    return found

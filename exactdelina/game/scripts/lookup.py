"""What a piece of a script may run, draw and change, going by the values that its names have now.

None of the script's code is run to find out. A method whose object is not known yet is taken to
be any function of that name, so the answers err on the side of more.
"""

import ast
import builtins
import functools
import inspect
import random
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping
from types import FrameType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any, NamedTuple

from exactdelina.base.layout import words
from exactdelina.game.frontend import source, syntax
from exactdelina.game.runtime.draws import standard
from exactdelina.game.runtime.heap.kinds import UNBOUND, cell_value
from exactdelina.game.runtime.heap.names import names_of
from exactdelina.game.runtime.origins import owner, owner_of_module
from exactdelina.game.scripts.sources import Source, last_name, locals_of

_STATE_METHODS = words("seed getstate setstate get_state set_state spawn")
DRAWS = standard.NAMES - _STATE_METHODS | words(
    "integers binomial permutation permuted rand randn multinomial geometric hypergeometric "
    "random_sample random_integers randbelow normal poisson exponential standard_normal beta gamma "
    "dirichlet negative_binomial rvs urandom uuid4"
)
_OUR_DRAWS = words("roll pool deal tally choose")
_WRAPPED = "__func__", "func", "__wrapped__", "fget"
_WIDEST = 100  # items of a collection that may be functions


class Code(NamedTuple):
    """This is some syntax in a scope, with the values of its names. `shared` are the globals."""

    node: ast.AST
    source: Source
    scope: ast.AST
    names: Mapping[str, Any]
    shared: dict[str, Any]

    def at(self, node: ast.AST) -> "Code":
        return Code(node, *self[1:])

    def without(self, names: Iterable[str]) -> "Code":
        unknown = ChainMap(dict.fromkeys(names, UNBOUND), self.names)  # type: ignore[arg-type]
        return self._replace(names=unknown)

    def value(self, node: ast.AST) -> Any:
        """Give the value of a name or of an attribute of one, or UNBOUND."""
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self.names.get(name, UNBOUND)
            case ast.Attribute(base, name):
                return attribute(self.value(base), name)
        return UNBOUND


def in_frame(node: ast.AST, origin: Source, frame: FrameType) -> Code:
    names = ChainMap(frame.f_locals, frame.f_globals, vars(builtins))
    return Code(node, origin, origin.scope_of(node), names, frame.f_globals)


def attribute(holder: Any, name: str) -> Any:
    if holder is UNBOUND:
        return UNBOUND
    if type(holder) is ModuleType:
        if holder.__name__ == "numpy" and name == "random":  # it is imported on demand
            return holder.random
        return vars(holder).get(name, UNBOUND)
    found = inspect.getattr_static(holder, name, UNBOUND)
    if type(found) is MemberDescriptorType and not isinstance(holder, type):
        return getattr(holder, name, UNBOUND)
    return found


def is_generator(value: Any) -> bool:
    cls = type(value)
    return issubclass(cls, random.Random) or str(cls.__module__).startswith("numpy.random")


def is_draw(value: Any) -> bool:
    """Tell whether calling it draws, by itself."""
    cls = type(value)
    if cls is functools.partial:
        return is_draw(value.func)
    if cls is FunctionType:
        if owner(value.__code__.co_filename) == "library":
            names = names_of(value.__code__)
            return not (DRAWS | _OUR_DRAWS).isdisjoint([*names.globals, *names.attributes])
        if str(value.__module__).startswith("exactdelina."):
            return value.__name__ in _OUR_DRAWS
        return value.__module__ in ("secrets", "uuid") or (
            value.__module__ == "random" and value.__name__ not in _STATE_METHODS
        )
    if cls is MethodType or cls.__name__ == "builtin_function_or_method":
        if is_generator(value.__self__):
            return value.__name__ not in _STATE_METHODS
        return bool(value.__name__ == "urandom")
    return cls.__name__ == "cython_function_or_method" and value.__name__ in DRAWS


def draws_itself(part: ast.AST, code: Code) -> bool:
    """Tell whether the node is a call that draws, or one that is handed a draw to make."""
    if not isinstance(part, ast.Call):
        return False
    callee, name = code.value(part.func), last_name(part.func)
    if name != "partial" and any(is_draw(code.value(x)) for x in part.args):
        return True
    holder = code.value(part.func.value) if isinstance(part.func, ast.Attribute) else UNBOUND
    if is_generator(holder):
        return name not in _STATE_METHODS
    if owner_of_module(type(holder).__module__) == "library":
        return name in DRAWS or name in _OUR_DRAWS
    return name in DRAWS if callee is UNBOUND else is_draw(callee)


class Lookup:
    """`modules` has the source and the globals of each of the script's files that has begun."""

    def __init__(self) -> None:
        self.modules: dict[str, tuple[Source, dict[str, Any]]] = {}

    def definitions(self, value: Any, depth: int = 3) -> Iterator[Code]:
        """Give the script's functions that using this value may run."""
        cls = type(value)
        if cls is FunctionType and (module := self.modules.get(value.__code__.co_filename)):
            cells = zip(value.__code__.co_freevars, value.__closure__ or (), strict=True)
            free = {name: cell_value(cell) for name, cell in cells}
            for node in module[0].definitions:
                if source.is_definition_of(node, value.__code__):
                    yield _inside(node, *module, free)
            inner = [*(value.__defaults__ or ()), *vars(value).values()]
        elif cls in (list, tuple, dict):
            inner = list(value.values() if cls is dict else value)[:_WIDEST]
        elif owner_of_module((own := value if issubclass(cls, type) else cls).__module__) == "user":
            special = (x for base in own.__mro__ for x in vars(base).items() if x[0][:2] == "__")
            inner = [x for name, x in special if own is value or not name.endswith("init__")]
        else:
            is_wrapper = callable(value) or cls in (classmethod, property)
            inner = [attribute(value, name) for name in _WRAPPED if is_wrapper]
            inner += value.args if cls is functools.partial else ()
        for part in inner if depth else ():
            if type(part) not in (int, str, float) and part is not UNBOUND:
                yield from self.definitions(part, depth - 1)

    def main(self) -> Code:
        return next(self.pieces())

    def pieces(self) -> Iterator[Code]:
        """Give each file and each function that is at the top of a file or of a class."""
        for origin, shared in self.modules.values():
            for node in origin.tree, *origin.functions.values():
                yield _inside(node, origin, shared, {})

    def _named(self, name: str, only_outer: bool) -> Iterator[Code]:
        for origin, shared in self.modules.values():
            for full, node in origin.functions.items():
                is_new = full == f"{name}.__init__" or full == name
                if is_new or (node.name == name and not only_outer):
                    yield _inside(node, origin, shared, {})
            # A property's getter and setter share a name, and only the last is listed under it.
            for other in () if only_outer else origin.definitions:
                if getattr(other, "name", "") == name and getattr(other, "decorator_list", ()):
                    yield _inside(other, origin, shared, {})

    def _used(self, code: Code) -> Iterator[Code]:
        for part in parts_of(code.node):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load):
                if part.id not in code.names:  # it is defined further down
                    yield from self._named(part.id, only_outer=True)
                yield from self.definitions(code.value(part))
            elif isinstance(part, ast.Attribute):
                if (value := code.value(part)) is not UNBOUND:
                    yield from self.definitions(value)
                    if type(value) is property and not isinstance(part.ctx, ast.Load):
                        yield from self.definitions([value.fset, value.fdel])
                elif type(code.value(part.value)) is not ModuleType:
                    yield from self._named(part.attr, only_outer=False)

    def run_by(self, pieces: Iterable[Code], but: Iterable[ast.AST] = ()) -> list[Code]:
        """Give the pieces, and then each function that they may run, `but` those."""
        found = list(pieces)
        seen = {*but, *(code.node for code in found)}
        for code in found:
            for inner in self._used(code):
                if inner.node not in seen:
                    seen.add(inner.node)
                    found.append(inner)
        return found

    def draws(self, code: Code, but: Iterable[ast.AST] = ()) -> bool:
        pieces = self.run_by([code], but)
        return any(draws_itself(part, x) for x in pieces for part in parts_of(x.node))

    def drawing_calls(self, code: Code) -> list[ast.Call]:
        """Give the calls in the code itself that draw, each apart from the calls inside it."""
        calls = [x for x in parts_of(code.node) if isinstance(x, ast.Call)]

        def alone(call: ast.Call) -> Code:
            def hidden(node: ast.AST) -> ast.AST | None:
                is_inner = node is not call and isinstance(node, ast.Call | syntax.Comprehension)
                return ast.Constant(UNBOUND) if is_inner else None  # type: ignore[arg-type]

            return code.at(syntax.copied(call, hidden))

        return [call for call in calls if self.draws(alone(call))]


def parts_of(node: ast.AST) -> Iterator[ast.AST]:
    """Give what runs with it: all of a function that is called, but none of one being defined."""
    if isinstance(node, source.Definition):
        return ast.walk(node)
    if isinstance(node, ast.Module):
        return (part for statement in node.body for part in _unless_defined(statement))
    return _unless_defined(node)


def _unless_defined(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    is_definition = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
    for part in ast.iter_child_nodes(node):
        if not (is_definition and isinstance(part, ast.stmt)):
            yield from _unless_defined(part)


def block(statements: Iterable[Any]) -> ast.Module:
    return ast.Module(list(statements), [])


def _inside(node: ast.AST, origin: Source, shared: dict[str, Any], free: dict[str, Any]) -> Code:
    names = ChainMap(free, shared, vars(builtins))
    return Code(node, origin, node, names, shared).without(locals_of(node))

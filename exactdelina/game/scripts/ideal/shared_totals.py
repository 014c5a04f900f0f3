"""Totals that a trial's own functions add to, in a global or an attribute.

Each turn starts one from nothing, and returns what it has come to. That is sound as all of the code
that can run only adds to it, or shows it.
"""

import ast
import builtins
import numbers
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from types import ModuleType
from typing import Any

from exactdelina.game.runtime.heap.reach import Reach
from exactdelina.game.scripts import totals as spelled
from exactdelina.game.scripts.ideal.places import Place
from exactdelina.game.scripts.ideal.totals import Total
from exactdelina.game.scripts.ideal.updates import Update, updates_in
from exactdelina.game.scripts.lookup import Code
from exactdelina.game.scripts.sources import last_name, locals_of

_Key = tuple[str, bool]  # a name, and whether it is no attribute's
_Way = tuple[str, int]  # the kind of an update, and how many keys deep it is
_COUNTS = Counter, defaultdict
_COPYING = {
    "copy": {"copy", "deepcopy", "replace"},
    "dataclasses": {"replace", "asdict", "astuple"},
    "pickle": {"dumps"},
}


class SharedTotal(Total):
    """`names` are the values that its statements need. Between turns its place holds `resting`."""

    def __init__(self, place: Place, kind: str, depth: int, number: int) -> None:
        super().__init__(place, kind, depth, number)
        self.creates, self.resting = True, 0 if kind == "add" and not depth else None
        holder, self._zero = (
            f"_holder{number}",
            "0" if self.resting == 0 else f"_zero{number}.copy()",
        )
        is_global = isinstance(place.node, ast.Name)
        self._text = place.key if is_global else f"{holder}.{place.key}"
        self.names: dict[str, Any] = {} if is_global else {holder: place.holder}
        if self.resting is None:
            self.names[f"_zero{number}"] = zero = place.value.copy() if depth else []
            for key in range(len(zero)) if type(zero) is list else zero:
                zero[key] = 0

    def opening(self) -> list[str]:
        return [f"{self._text} = {self._zero}"]

    def closing(self) -> list[str]:
        as_dict = "dict(enumerate({}))" if type(self.place.value) is list else "dict({})"
        value = (as_dict if self.depth else "{}").format(self._text)
        return [f"{self.amount} = {value}", f"{self._text} = {self.resting}"]


def shared_totals(
    functions: Sequence[Any], reach: Reach, code: Code, first: int
) -> list[SharedTotal]:
    """Give those in the definitions of all that a turn can run, numbered from `first`."""
    found, shared = list[SharedTotal](), code.shared
    copies = _may_copy_objects(reach)
    for (name, is_global), (kind, depth) in _only_added_to(functions, code).items():
        owners = [x for x in reach.objects if name in getattr(x, "__dict__", ()) and not copies]
        # Adding to a number through an instance only reads its class's, and gives it its own.
        is_shared = kind != "add" or depth or _is_only_on_classes(name, functions, reach)
        classes = (x for x in reach.classes if name in vars(x) and x not in map(type, owners))
        owners += classes if is_shared and not copies else ()
        is_ours = name in shared and name in reach.spaces.get(id(shared), (None, ()))[1]
        for holder in [shared] * is_ours if is_global else list(owners):
            node: ast.expr = ast.Name(name, ast.Load())
            if not is_global:
                node = ast.Attribute(ast.Name(_label(holder, code, len(found))), name)
            value = shared[name] if is_global else vars(holder)[name]
            # A default would go on holding the container that a turn's own has replaced.
            defaults = (x for f in reach.functions for x in f.__defaults__ or ())
            is_held = isinstance(value, list | dict) and any(x is value for x in defaults)
            if _suits(value, kind, depth) and not reach.goes_by_name and not is_held:
                place = Place(node, holder, name, value)
                found.append(SharedTotal(place, kind, depth, first + len(found)))
    return found


def _may_copy_objects(reach: Reach) -> bool:
    """Tell whether a library may read all of an object's attributes, which it need not name."""
    homes = {
        getattr(x, "__module__", None) or getattr(x, "__name__", "")
        for x in reach.values
        if callable(x) or isinstance(x, ModuleType)
    }
    return any(
        home in homes and not names.isdisjoint(reach.used_names) for home, names in _COPYING.items()
    )


def _is_only_on_classes(name: str, functions: Sequence[Any], reach: Reach) -> bool:
    classes = {"cls", "__class__", *(x.__name__ for x in reach.classes)}
    nodes = (x for function in functions for x in ast.walk(function))
    stores = (x for x in nodes if isinstance(x, ast.Attribute) and isinstance(x.ctx, ast.Store))
    return all(last_name(x.value) in classes for x in stores if x.attr == name)


def _initialises_again(functions: Sequence[Any]) -> bool:
    """Tell whether `__init__` may run on an object that is not new."""
    for function in (x for x in functions if getattr(x, "name", "") != "__init__"):
        if any(getattr(x, "attr", "") == "__init__" for x in ast.walk(function)):
            return True
    return False


def _label(holder: Any, code: Code, number: int) -> str:
    """Spell an object as the script could, or else by its class and a number."""
    names = {k: code.names[k] for k in sorted(code.names) if k not in vars(builtins)}
    for name in (k for k, x in names.items() if x is holder):
        return name
    for name, value in names.items():
        pairs = (
            value.items()
            if type(value) is dict
            else enumerate(value)
            if type(value) in (list, tuple)
            else ()
        )
        for key in (k for k, x in pairs if x is holder):
            return f"{name}[{key!r}]"
    return f"(one {type(holder).__name__}, total {number + 1})"


def _suits(value: Any, kind: str, depth: int) -> bool:
    if kind == "append":
        return type(value) is list and not depth
    # Each turn starts afresh, so a key that starts at anything but 0 would do so in every turn.
    make = getattr(value, "default_factory", None)
    if (make and make() != 0) or (hasattr(value, "__missing__") and type(value) not in _COUNTS):
        return False
    items = value.values() if isinstance(value, dict) else value if type(value) is list else [None]
    return depth < 2 and all(isinstance(x, numbers.Real) for x in (items if depth else [value]))


def _only_added_to(functions: Sequence[Any], code: Code) -> dict[_Key, _Way]:
    """Give the kind and depth of each global or attribute that is only ever updated in one way.

    It may also be handed to a function that does no more than that with its parameter.
    """
    maker = None if _initialises_again(functions) else "__init__"
    names = [getattr(x, "name", "") for x in functions]
    takers = {
        name: (x, _ways([x], _parameter, None, {}))
        for name, x in zip(names, functions, strict=True)
        if names.count(name) == 1 and _is_as_defined(x, code.shared.get(name))
    }
    return _ways(functions, _key, maker, takers)


def _ways(
    functions: Sequence[Any],
    key_of: Callable[[ast.AST, Any], _Key | None],
    maker: str | None,
    takers: dict[str, tuple[Any, dict[_Key, _Way]]],
) -> dict[_Key, _Way]:
    ways, spoiled = defaultdict[Any, set[_Way]](set), set[Any]()
    for function in functions:
        body = function.body if isinstance(function.body, list) else []
        excused: set[ast.AST] = set()
        for lines, update in updates_in(body):
            holder, keys = _split(update)
            if (key := key_of(holder, function)) and not update.needs_a_counter:
                ways[key].add((update.kind, len(keys)))
                excused.update(
                    x for line in lines for x in ast.walk(line) if key_of(x, function) == key
                )
                inner = (x for part in (update.amount, *keys) for x in ast.walk(part))
                spoiled.update(key_of(x, function) for x in inner)
        for node in ast.walk(function):
            is_new = getattr(function, "name", "") == maker and _is_set_on_self(node, function)
            if is_new or (isinstance(node, ast.stmt) and _just_prints(node)):
                excused.update(ast.walk(node))
            for argument, way in _handed_over(node, function, takers):
                ways[key_of(argument, function)].add(way)
                excused.add(argument)
        spoiled.update(key_of(x, function) for x in ast.walk(function) if x not in excused)
    usable = {key: min(found) for key, found in ways.items() if len(found) == 1}
    return {k: way for k, way in usable.items() if way[0] in ("add", "append") and k not in spoiled}


def _handed_over(
    node: ast.AST, caller: Any, takers: dict[str, tuple[Any, dict[_Key, _Way]]]
) -> Iterator[tuple[ast.expr, _Way]]:
    """Give the globals in a call whose parameters are only updated, and in place."""
    match node:
        case ast.Call(ast.Name(name), args, keywords) if name in takers and _key(node.func, caller):
            callee, ways = takers[name]
            plain = takewhile(lambda x: type(x) is not ast.Starred, args)
            order = [x.arg for x in (*callee.args.posonlyargs, *callee.args.args)]
            for parameter, given in (
                *zip(order, plain, strict=False),
                *((x.arg, x.value) for x in keywords),
            ):
                way = ways.get((parameter or "", True))
                if way and way != ("add", 0) and type(given) is ast.Name and _key(given, caller):
                    yield given, way


def _is_as_defined(function: Any, value: object) -> bool:
    """Tell whether the global of its name is that very function, with no wrapper."""
    made = getattr(value, "__code__", None)
    is_plain = type(function) is ast.FunctionDef and not function.decorator_list
    return is_plain and bool(made and made.co_firstlineno == function.lineno)


def _parameter(node: ast.AST, function: Any) -> _Key | None:
    names = [
        x.arg for x in (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs)
    ]
    return (node.id, True) if type(node) is ast.Name and node.id in names else None


def _split(update: Update) -> tuple[ast.expr, list[ast.expr]]:
    holder, keys = update.target, list[ast.expr]()
    while isinstance(holder, ast.Subscript):
        keys.append(holder.slice)
        holder = holder.value
    return holder, keys


def _key(node: ast.AST, function: ast.AST) -> tuple[str, bool] | None:
    if isinstance(node, ast.Attribute):
        return node.attr, False
    return (
        (node.id, True) if type(node) is ast.Name and node.id not in locals_of(function) else None
    )


def _is_set_on_self(node: ast.AST, function: Any) -> bool:
    is_store = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    return is_store and last_name(vars(node)["value"]) == function.args.args[0].arg


def _just_prints(statement: ast.stmt) -> bool:
    calls: Iterator[Any] = (x for x in ast.walk(statement) if isinstance(x, ast.Call))
    return spelled.only_shows(statement) and all(map(spelled.is_plain_call, calls))

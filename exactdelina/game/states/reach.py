"""Everything outside a function that it can reach, found by following the names in its code."""

import dis
import enum
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn

from exactdelina.base.errors import InputError
from exactdelina.game.draws import patches, standard
from exactdelina.game.places import Line, owner, owner_of_module
from exactdelina.game.states.kinds import UnsavableError
from exactdelina.game.states.saving import PLAIN, Constants, is_fixed, value_key

_OPAQUE = ("eval", "exec", "globals", "locals", "vars", "id", "breakpoint", "__import__")
_BY_NAME = {"getattr", "setattr", "delattr", "attrgetter", "methodcaller", "__dict__"}
_UNSEEN = {
    "datetime": ({"now", "today", "utcnow"}, "a game cannot depend on the clock"),
    "sys": ({"stdin", "modules", "_getframe"}, "this part of `sys` cannot be followed"),
    "threading": ({"Thread", "Timer"}, "draws in other threads cannot be followed"),
    "concurrent": ({"submit", "map"}, "draws in other threads cannot be followed"),
    "multiprocessing": ({"Pool", "Process", "map"}, "draws in other processes cannot be followed"),
    "subprocess": ({"run", "check_output", "Popen"}, "other programs cannot be followed"),
    "pathlib": ({"read_text", "write_text", "open"}, "a game cannot use files"),
}
_OF_ERRORS = {"__context__", "__traceback__", "exc_info"}
_WRAPPED = ("__func__", "fget", "fset", "fdel", "func", "__wrapped__")


class Names(NamedTuple):
    """What some code, with all that is nested in it, refers to. A name comes with its line."""

    globals: dict[str, int]
    attributes: dict[str, int]
    imports: dict[str, int]
    set_globals: set[str]
    set_attributes: set[str]
    set_cells: set[str]


@cache
def _names_of(code: CodeType, file: str) -> Names:
    """Two code objects from different files may compare equal."""
    found = Names({}, {}, {}, set(), set(), set())
    for inner in nested(code):
        line, raw = inner.co_firstlineno, dis.get_instructions(inner)
        for op in raw:
            line = (op.positions and op.positions.lineno) or line
            changes = op.opname.startswith(("STORE", "DELETE"))
            if op.opname.endswith(("_GLOBAL", "LOAD_NAME")):
                found.globals.setdefault(op.argval, line)
                found.set_globals.update([op.argval] * changes)
            elif op.opname.endswith(("_ATTR", "LOAD_METHOD", "IMPORT_FROM")):
                found.attributes.setdefault(op.argval, line)
                found.set_attributes.update([op.argval] * changes)
            elif op.opname == "IMPORT_NAME":
                found.imports.setdefault(op.argval, line)
            elif changes and op.opname.endswith("_DEREF") and op.argval in inner.co_freevars:
                found.set_cells.add(op.argval)
    return found


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


class Reach:
    """`objects` can change. `spaces` has the names in use of each module and class."""

    def __init__(self, roots: Iterable[Any], constants: Constants, line: Line) -> None:
        self.constants = constants
        self.objects: list[Any] = []
        self.functions: list[FunctionType] = []  # the user's
        self.classes: list[type] = []
        self.draws: list[Any] = []  # generators, their methods, and the modules that have them
        self.caches: list[tuple[Any, Line]] = []
        self.pinned: set[int] = set()  # what is inside a tuple, and so cannot be replaced
        self.labels: dict[int, str] = {}  # the name by which each object was reached
        self.has_frozenset = False
        self.met_twice: set[int] = set()
        self.spaces: dict[int, tuple[Any, set[str]]] = {}
        self.names = Names({}, {}, {}, set(), set(), set())
        self.has_library = False
        self.has_module = False  # one of the user's own, as a value
        self._lines: dict[str, Line] = {}  # where each name is first used
        self._members: list[enum.Enum] = []
        self._foreign: list[Any] = []  # classes and functions
        self._modules: list[ModuleType] = []
        self._met: dict[int, Any] = {}
        self.homes: set[str] = set()
        self._waiting = [(value, "an argument", line) for value in roots]
        while self._waiting:
            while self._waiting:
                self._visit(*self._waiting.pop())
            self._follow_attributes(line)
        self.has_library |= "mtrand" in self._lines  # NumPy's draws under other names
        for name in _OF_ERRORS & self._lines.keys():
            _refuse(self._lines[name], f"`{name}` is not kept between draws; name the exception")
        for home in self.homes & _UNSEEN.keys():
            for name in _UNSEEN[home][0] & self._lines.keys():
                _refuse(self._lines[name], f"{_UNSEEN[home][1]}; do that outside the function")

    @cached_property
    def used_names(self) -> set[str]:
        return set(self._lines)

    @property
    def goes_by_name(self) -> bool:
        """Whether the code may use attributes that it does not spell out."""
        return not _BY_NAME.isdisjoint(self._lines)

    def _visit(self, value: Any, name: str, line: Line) -> None:
        cls = type(value)
        if cls in PLAIN or cls is bool or value_key(value) is not None:
            return
        if id(value) in self._met:
            self.met_twice.add(id(value))
            return
        self._met[id(value)], self.labels[id(value)] = value, name
        self.has_frozenset |= cls is frozenset
        inner: list[Any] = []
        if patches.ideal(value) is not value or patches.draw_name(value):
            self.homes.add(
                str(getattr(value, "__module__", "") or cls.__module__).partition(".")[0]
            )
            self.draws.append(value)
            return
        if cls in standard.GENERATORS:
            self.draws.append(value)
        elif issubclass(cls, ModuleType):
            self._note_home(value.__name__)
            self._modules.append(value)
            self.draws += [value] * (value.__name__ in ("random", "numpy.random", "secrets"))
            self.has_module |= owner_of_module(value.__name__) == "user"
        elif issubclass(cls, type):
            self._note_home(value.__module__)
            if not is_fixed(value):
                self.classes.append(value)
                inner += value.__mro__
            elif value.__module__ != "builtins":
                self._foreign.append(value)
        elif cls is FunctionType:
            inner += self._function(value)
        elif cls in (property, staticmethod, classmethod, cached_property) or _is_cache(value):
            self.caches += [(value, line)] * _is_cache(value)
            inner += (getattr(value, part, None) for part in _WRAPPED)
        elif isinstance(value, enum.Enum):
            inner += cls, value.value
            self._members += [value] * (owner_of_module(cls.__module__) == "user")
        elif is_fixed(value):
            self._note_home(getattr(value, "__module__", None) or cls.__module__)
        elif not any(value is x for x in (sys.stdout, sys.stderr)):
            inner += cls, *self._parts(value, name, line)
        kind = self.constants.kind(cls)
        if not kind or kind.shared:
            self.constants.add(value)
        else:
            self.pinned.update(map(id, inner))
        self._waiting += ((part, name, line) for part in inner if type(part) not in PLAIN)

    def _parts(self, value: Any, name: str, line: Line) -> list[Any]:
        kind = self.constants.kind(type(value))
        with suppress(UnsavableError):
            if kind and (kind.read or not kind.shared):
                self.objects += [value] * bool(kind.read)
                return [part for get in (kind.header, kind.read) if get for part in get(value)]
        _refuse(
            line,
            f"{name} holds a {type(value).__name__}, whose state cannot be seen; make it inside "
            "the function, or use lists, dicts and plain objects",
        )

    def _note_home(self, module: Any) -> None:
        self.homes.add(str(module).partition(".")[0])
        self.has_library |= owner_of_module(module) == "library"

    def _function(self, function: FunctionType) -> list[Any]:
        code = function.__code__
        inner = [*(function.__closure__ or ())]
        if owner(code.co_filename) != "user":
            self._note_home(function.__module__)
            self._foreign.append(function)
            self.has_library |= owner(code.co_filename) == "library"
            return inner
        self.functions.append(function)
        self.objects.append(function)
        self.constants.add(function.__globals__)
        names = _names_of(code, code.co_filename)
        for mine, theirs in zip(self.names, names, strict=True):
            mine.update(theirs)  # type: ignore[attr-defined]
        for name, number in (names.attributes | names.globals).items():
            self._lines.setdefault(name, Line(code.co_filename, number))
        for name, number in names.globals.items():
            line = Line(code.co_filename, number)
            if name == "__builtins__" or (name in _OPAQUE and name not in function.__globals__):
                _refuse(line, f"`{name}` hides what a game depends on; use plain variables")
            self._use(function.__globals__, name, line)
        for name, number in names.imports.items():
            with suppress(Exception), patches.muted():  # the game will meet the error itself
                module = import_module(name)
                for found in module, sys.modules[name.partition(".")[0]]:
                    self._waiting.append((found, f"`{name}`", Line(code.co_filename, number)))
        return [*inner, function.__defaults__, function.__kwdefaults__, *vars(function).values()]

    def _use(self, holder: Any, name: str, line: Line) -> None:
        used = self.spaces.setdefault(id(holder), (holder, set()))[1]
        if name not in used:
            used.add(name)
            values = holder if isinstance(holder, dict) else vars(holder)
            self._waiting.append((values.get(name), f"`{name}`", line))

    def _follow_attributes(self, line: Line) -> None:
        """An attribute that is named anywhere may be that of any module or class."""
        named, changed = self.names.attributes.keys(), self.names.set_attributes
        for module in self._modules:
            values, whose = vars(module), owner_of_module(module.__name__)
            if module.__name__ == "numpy" and "random" in named:
                import_module("numpy.random")
            everything = self.goes_by_name and whose == "user"
            for name in values.keys() if everything else values.keys() & named:
                if name.startswith("__"):
                    continue
                if whose != "python" or name in changed:
                    self._use(values, name, self._lines.get(name, line))
                elif isinstance(values[name], ModuleType):
                    self._waiting += [(values[name], name, line)] * (
                        id(values[name]) not in self._met
                    )
            self.spaces.setdefault(id(values), (values, set()))[1].update(changed - values.keys())
        for member in self._members:
            if changed or not all(name.startswith("_") for name in vars(member)):
                self._waiting += [(vars(member), str(member), line)] * (
                    id(vars(member)) not in self._met
                )
        for holder in self._foreign if changed else ():
            space = holder if isinstance(holder, type) else vars(holder)
            self.spaces.setdefault(id(space), (space, set()))[1].update(changed)
        for cls in self.classes:
            # A library's base class may call any method.
            bases = (owner_of_module(base.__module__) for base in cls.__mro__)
            everything = self.goes_by_name or "library" in bases
            for name, value in list(vars(cls).items()):
                is_method = isinstance(value, FunctionType | classmethod | staticmethod)
                # A pattern or a format string can use a property without naming it.
                is_used = not is_method or everything or name in named or name.startswith("__")
                if is_used and not _is_bookkeeping(cls, name, value):
                    self._use(cls, name, self._lines.get(name, line))
            self.spaces.setdefault(id(cls), (cls, set()))[1].update(changed)


def _is_bookkeeping(cls: type, name: str, value: Any) -> bool:
    """What Python keeps about a class for itself."""
    if name == "_abc_impl" or name.startswith("__annotate"):
        return True
    mark = "_" if issubclass(cls, enum.Enum) else "__"
    is_code = isinstance(value, FunctionType | classmethod | staticmethod | property)
    return name.startswith(mark) and name.endswith(mark) and not is_code


def _is_cache(value: Any) -> bool:
    return type(value).__name__ == "_lru_cache_wrapper"


def _refuse(line: Line, reason: str) -> NoReturn:
    raise InputError(f"{line}: {reason}")

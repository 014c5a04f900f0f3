"""Everything outside a function that it can reach, found by following the names in its code."""

import enum
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from types import FunctionType, ModuleType
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.base.layout import words
from exactdelina.game.runtime.draws import patches, standard
from exactdelina.game.runtime.heap.constants import (
    PLAIN,
    Constants,
    is_fixed,
    is_immutable,
    value_key,
)
from exactdelina.game.runtime.heap.kinds import UnsavableError
from exactdelina.game.runtime.heap.names import Names, names_of
from exactdelina.game.runtime.origins import Line, is_followed, owner, owner_of_module
from exactdelina.game.runtime.parameters import Parameter, Symbols

_OPAQUE = words("eval exec globals locals vars id breakpoint __import__")
_BY_NAME = words("getattr setattr delattr attrgetter methodcaller __dict__ getmembers")
_CLOCK, _INSIDE = "a game cannot depend on the clock", "this look inside Python cannot be followed"
_THREADS = "draws in other threads cannot be followed"
# For each module, the names that depend on what a state does not hold.
_UNSEEN = {
    "datetime": ({"now", "today", "utcnow"}, _CLOCK),
    "os": ({"times", "getpid"}, "a game cannot depend on the process that runs it"),
    "sys": ({"stdin", "modules", "_getframe"}, "this part of `sys` cannot be followed"),
    "gc": ({"get_objects", "get_referrers"}, _INSIDE),
    "inspect": ({"currentframe", "stack"}, _INSIDE),
    "importlib": ({"import_module", "reload"}, "only `import` statements can be followed"),
    "concurrent": ({"submit", "map"}, _THREADS),
    "multiprocessing": ({"Pool", "Process", "map"}, "draws in other processes cannot be followed"),
}
_OUR_DRAWS = words("roll pool deal tally choose")
_OF_ERRORS = {"__context__", "__traceback__", "exc_info"}
_WRAPPED = ("__func__", "fget", "fset", "fdel", "func", "__wrapped__")
CALLED_BY_PYTHON = words("keys items read write flush")  # as `dict(x)` calls `x.keys()`


class Reach:
    """It finds the heap roots of a function.

    `objects` can change. `spaces` has the names in use of each module and class. What a game could
    not follow is refused if `is_strict`, and is otherwise passed over.
    """

    symbols: Symbols | None = None  # of any parameter that is reached
    # If this is a dict, it gets by id each object to which a game only adds, with the attributes.
    dropped: dict[int, tuple[Any, set[str]]] | None = None

    def __init__(
        self, roots: Iterable[Any], constants: Constants, line: Line, is_strict: bool = True
    ) -> None:
        self.constants, self._is_strict = constants, is_strict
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
        self.names = Names.empty()
        self.has_library = False
        self.has_module = False  # one of the user's own, as a value
        self._lines: dict[str, Line] = {}  # where each name is first used
        self.used_in_libraries: set[str] = set()  # the names in a library's code
        self._members: list[enum.Enum] = []
        self._foreign: list[Any] = []  # classes and functions
        self._library_classes: list[type] = []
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
            self._refuse(
                self._lines[name], f"`{name}` is not kept between draws; name the exception"
            )
        for home in self.homes & _UNSEEN.keys():
            for name in _UNSEEN[home][0] & self._lines.keys():
                self._refuse(self._lines[name], f"{_UNSEEN[home][1]}; do that outside the function")
        constants.keeps_identity = any(map(self._may_compare_tuples, self.functions))
        for value in self._met.values() if constants.keeps_identity else ():
            if isinstance(value, tuple) and value and is_immutable(value):
                constants.add(value)

    def _may_compare_tuples(self, function: FunctionType) -> bool:
        """Tell whether it has an `is` that is not followed by some constant other than a tuple."""
        assigned = self.names.set_globals | self.names.set_attributes
        for path in names_of(function.__code__).compared:
            if not path or not assigned.isdisjoint(path):
                return True
            value = function.__globals__.get(path[0])
            for name in path[1:]:
                value = getattr(value, name, ()) if isinstance(value, type | ModuleType) else ()
            if isinstance(value, tuple):
                return True
        return False

    def _refuse(self, line: Line, reason: str) -> None:
        if self._is_strict and owner(line.file) != "library":
            raise InputError(f"{line}: {reason}")

    @cached_property
    def used_names(self) -> set[str]:
        return self.used_in_libraries | self._lines.keys()

    @property
    def values(self) -> Iterable[Any]:
        """Give all that was met, apart from numbers and strings."""
        return self._met.values()

    @property
    def goes_by_name(self) -> bool:
        """Tell whether the code may use attributes that it does not spell out."""
        return not _BY_NAME.isdisjoint(self._lines)

    def _visit(self, value: Any, name: str, line: Line) -> None:
        if (cls := type(value)) is Parameter:
            self.symbols = value.symbols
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
                inner += type(value), *value.__mro__
            elif is_followed(value.__module__):
                self._library_classes.append(value)
                inner += value.__mro__
            elif value.__module__ != "builtins":
                self._foreign.append(value)
        elif cls is FunctionType:
            inner += self._function(value, line)
        elif cls in (property, staticmethod, classmethod, cached_property) or _is_cache(value):
            self.caches += [(value, line)] * _is_cache(value)
            inner += (getattr(value, part, None) for part in _WRAPPED)
        elif isinstance(value, enum.Enum):
            inner += cls, value.value
            self._members += [value] * (owner_of_module(cls.__module__) == "user")
        elif is_fixed(value):
            self._foreign_value(value, line)
        elif value is os.environ:  # it is one of the settings
            self._lines.setdefault("environ", line)
            self.constants.add(value)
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
        self._refuse(
            line,
            f"{name} holds a {type(value).__name__}, whose state cannot be seen; make it inside "
            "the function, or use lists, dicts and plain objects",
        )
        return []

    def _foreign_value(self, value: Any, line: Line) -> None:
        """Note a value that is not the user's.

        A function of Python's own counts under its real name, whatever the game calls it.
        """
        holder = getattr(value, "__self__", None)
        home = getattr(holder if isinstance(holder, type) else value, "__module__", None)
        self._note_home(home or type(value).__module__)
        if isinstance(name := getattr(value, "__name__", type(value).__name__), str):
            self._lines.setdefault(name, line)
            if home == "builtins" and name in _OPAQUE:
                self._refuse(line, _hides(name))

    def _note_home(self, module: Any) -> None:
        top = str(module).partition(".")[0]
        self.homes.add("os" if top in ("posix", "nt") else top)
        self.has_library |= owner_of_module(module) == "library"

    def _function(self, function: FunctionType, line: Line) -> list[Any]:
        code = function.__code__
        inner = [*(function.__closure__ or ())]
        if owner(code.co_filename) != "user":
            self._foreign_value(function, line)
            self._foreign.append(function)
            self.has_library |= owner(code.co_filename) == "library"
            if is_followed(function.__module__):
                self._library_function(function)
            return inner
        self.functions.append(function)
        self.objects.append(function)
        self.constants.add(function.__globals__)
        self.names.add(names := names_of(code))
        for name, number in (names.attributes | names.globals).items():
            self._lines.setdefault(name, Line(code.co_filename, number))
        for name, number in names.globals.items():
            line = Line(code.co_filename, number)
            if name == "__builtins__" or (name in _OPAQUE and name not in function.__globals__):
                self._refuse(line, _hides(name))
            self._use(function.__globals__, name, line)
        if "__globals__" in names.attributes:
            self._refuse(self._lines["__globals__"], _hides("__globals__"))
        for name, number in names.imports.items():
            with suppress(Exception), patches.muted():  # the game will meet the error itself
                module = import_module(name) if self._is_strict else sys.modules[name]
                for found in module, sys.modules[name.partition(".")[0]]:
                    self._waiting.append((found, f"`{name}`", Line(code.co_filename, number)))
        return [*inner, function.__defaults__, function.__kwdefaults__, *vars(function).values()]

    def _library_function(self, function: FunctionType) -> None:
        """Follow a library's function.

        A small library's globals are a part of the state, as far as they can be saved.
        """
        code = function.__code__
        self.names.add(names := names_of(code))
        self.used_in_libraries.update(names.globals, names.attributes)
        for name, number in names.globals.items():
            self._use(function.__globals__, name, Line(code.co_filename, number))

    def _use(self, holder: Any, name: str, line: Line) -> None:
        used = self.spaces.setdefault(id(holder), (holder, set()))[1]
        if name not in used:
            used.add(name)
            values = holder if isinstance(holder, dict) else vars(holder)
            self._waiting.append((values.get(name), f"`{name}`", line))

    def _follow_attributes(self, line: Line) -> None:
        """Follow the attributes of the modules and classes.

        An attribute that is named anywhere may be that of any module or class.
        """
        named, changed = self.names.attributes.keys(), self.names.set_attributes
        for module in self._modules:
            values, whose = vars(module), owner_of_module(module.__name__)
            if module.__name__ == "numpy" and named & {"random", "array", "asarray"}:
                import_module("numpy.random")
            for name in named & _OUR_DRAWS if module.__name__ == "exactdelina" else ():
                getattr(module, name)  # which loads it, so that it is seen whether or not it was
            everything = self.goes_by_name and whose == "user"
            for name in values.keys() if everything else values.keys() & named:
                if name.startswith("__"):
                    continue
                is_data = type(values[name]) in (list, dict, set) and name != "modules"
                if whose != "python" or name in changed:
                    own = Line(str(values.get("__file__")), 1) if whose == "library" else line
                    self._use(values, name, self._lines.get(name, own))
                elif isinstance(values[name], ModuleType) or is_data:
                    self._wait_for(values[name], name, line)
            if whose == "user" and "__getattr__" in values:
                self._use(values, "__getattr__", line)
            self.spaces.setdefault(id(values), (values, set()))[1].update(changed - values.keys())
        for member in self._members:
            if changed or not all(name.startswith("_") for name in vars(member)):
                self._wait_for(vars(member), str(member), line)
        for holder in self._foreign if changed else ():
            space = holder if isinstance(holder, type) else vars(holder)
            self.spaces.setdefault(id(space), (space, set()))[1].update(changed)
        for cls in self._library_classes:
            for name, value in list(vars(cls).items()):
                if not _is_bookkeeping(cls, name, value):
                    self._use(cls, name, Line(sys.modules[cls.__module__].__file__ or "", 1))
        for cls in self.classes:
            self._follow_class(cls, line)

    def _follow_class(self, cls: type, line: Line) -> None:
        """Follow a class's attributes.

        A base class that is not the user's may call a method that the game never names.
        """
        named = self.names.attributes.keys()
        foreign = [base for base in cls.__mro__ if is_fixed(base)]
        everything = self.goes_by_name or any(
            owner_of_module(base.__module__) == "library" for base in foreign
        )
        for name, value in list(vars(cls).items()):
            is_method = isinstance(value, FunctionType | classmethod | staticmethod)
            # A pattern or a format string can use a property without naming it.
            is_used = not is_method or everything or name in named or name.startswith("__")
            is_used |= name in CALLED_BY_PYTHON or any(hasattr(base, name) for base in foreign)
            is_data = name in named and name not in ("__dict__", "__dataclass_fields__")
            if is_used and (is_data or not _is_bookkeeping(cls, name, value)):
                self._use(cls, name, self._lines.get(name, line))
        self.spaces.setdefault(id(cls), (cls, set()))[1].update(self.names.set_attributes)
        children: list[type] = type.__subclasses__(cls) if "__subclasses__" in named else []
        for child in children:
            self._wait_for(child, child.__name__, line)

    def _wait_for(self, value: Any, name: str, line: Line) -> None:
        if id(value) not in self._met:
            self._waiting.append((value, name, line))


def _hides(name: str) -> str:
    return f"`{name}` hides what a game depends on; use plain variables"


def _is_bookkeeping(cls: type, name: str, value: Any) -> bool:
    """Tell whether it is what Python keeps about a class for itself."""
    if name == "_abc_impl" or name.startswith("__annotate"):
        return True
    mark = "_" if issubclass(cls, enum.Enum) else "__"
    is_code = isinstance(value, FunctionType | classmethod | staticmethod | property)
    return name.startswith(mark) and name.endswith(mark) and not is_code


def _is_cache(value: Any) -> bool:
    return type(value).__name__ == "_lru_cache_wrapper"

"""A script's own modules, which are run afresh for each load, and those that it must do without."""

import dis
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from threading import get_ident
from types import ModuleType
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.runtime.draws.patches import replaced
from exactdelina.game.runtime.heap.settings import Setting
from exactdelina.game.runtime.origins import owner

DISPLAYS = words("matplotlib pylab seaborn plotly bokeh altair turtle tkinter pygame")
# These open a window, or write files from compiled code, where the guard cannot see it.
_NEVER_RUN = words(
    "plotly bokeh altair turtle tkinter pygame h5py tables netCDF4 duckdb lmdb cv2 polars"
)


class Absent(ModuleType):
    """It stands for a package that is missing or is never run, and for all that comes from it."""

    def __init__(self, name: str, on_call: Callable[[str, Sequence[Any]], object]) -> None:
        super().__init__(name)
        self.__path__, self._on_call = [], on_call

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *args: Any, **options: Any) -> Any:
        self._on_call(self.__name__, [*args, *options.values()])
        return self

    def __iter__(self) -> Iterator[Any]:
        """It unpacks to as many names as there are."""
        frame = sys._getframe(1)
        op = next(x for x in dis.get_instructions(frame.f_code) if x.offset >= frame.f_lasti)
        return iter([self] * (op.argval if op.opname == "UNPACK_SEQUENCE" else 1))

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return ()

    def _itself(self, *_: object) -> Any:
        return self

    __getitem__ = __setitem__ = __enter__ = __add__ = __sub__ = __mul__ = __truediv__ = _itself

    def __exit__(self, *_: object) -> None:
        pass


def why_absent(package: str) -> str:
    """Give the reason for which a package gets a stand-in, or "" if it does not."""
    if package in _NEVER_RUN and not _is_own_package(package):
        return "is not run here"
    is_there = package in sys.modules and type(sys.modules[package]) is not Absent
    return "" if is_there or (package not in sys.modules and find_spec(package)) else "is missing"


def _is_own_package(package: str) -> bool:
    """Tell whether the name is that of the user's own file or folder, as `tables` may be."""
    spec = PathFinder.find_spec(package)
    folders = (spec and spec.submodule_search_locations) or ()
    files = [spec and spec.origin, *(os.path.join(x, "__init__.py") for x in folders)]
    return any(map(_is_own, files))


class _OwnLoader(SourceFileLoader):
    run: Callable[[ModuleType, str], None]

    def exec_module(self, module: ModuleType) -> None:
        self.run(module, self.path)


class OwnModules:
    """`run` is given each new module of the user's, with its path, and must execute it."""

    def __init__(self, folder: str, run: Callable[[ModuleType, str], None]) -> None:
        self._folder, self._run, self._thread = folder, run, get_ident()
        self.loaded: dict[str, ModuleType] = {}
        self.hidden: dict[str, ModuleType] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if get_ident() != self._thread:
            return None
        others = (x for x in sys.meta_path if x is not self and hasattr(x, "find_spec"))
        spec = next(filter(None, (x.find_spec(name, path, target) for x in others)), None)
        if spec and _is_own(spec.origin):
            spec.loader = _OwnLoader(name, str(spec.origin))
            spec.loader.run = self._loaded
        return spec

    def _loaded(self, module: ModuleType, path: str) -> None:
        self.loaded[module.__name__] = module
        self._run(module, path)

    def add(self, name: str, module: ModuleType) -> None:
        if name in sys.modules and name not in self.loaded:
            self.hidden[name] = sys.modules[name]
        self.loaded[name] = sys.modules[name] = module

    def as_setting(self) -> Setting:
        """Give what puts these modules back, for a game that imports one as it runs."""
        names = list(self.loaded)

        def write(modules: Sequence[Any]) -> None:
            for name, module in zip(names, modules, strict=True):
                if module is None:
                    sys.modules.pop(name, None)
                else:
                    sys.modules[name] = module

        return Setting("", lambda: [sys.modules.get(name) for name in names], write)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Hide the user's modules that are loaded already, and forget the new ones afterwards."""
        self.hidden = {k: x for k, x in list(sys.modules.items()) if _is_users(k, x)}
        before = set(sys.modules)
        try:
            for name in self.hidden:
                del sys.modules[name]
            sys.path_importer_cache.pop(self._folder, None)
            with (
                replaced(sys, "path", [self._folder, *sys.path]),
                replaced(sys, "meta_path", [self, *sys.meta_path]),
            ):
                yield
        finally:
            new = [k for k in sys.modules.keys() - before if _is_users(k, sys.modules[k])]
            for name in *self.loaded, *new:
                sys.modules.pop(name, None)
            sys.modules.update(self.hidden)


def _is_own(file: object) -> bool:
    # This is asked of every loaded module, and `owner` is quicker than `abspath`.
    is_likely = isinstance(file, str) and file.endswith(".py") and owner(file) == "user"
    return is_likely and owner(os.path.abspath(str(file))) == "user"


def _is_users(name: str, module: object) -> bool:
    """A folder with no `__init__.py` is a package with no file."""
    values = vars(module) if issubclass(type(module), ModuleType) else {}
    if values.get("__file__") or name == "__main__":
        return name != "__main__" and _is_own(values["__file__"])
    folders = getattr(values.get("__path__"), "_path", ())
    return any(_is_own(os.path.join(folder, "__init__.py")) for folder in folders)

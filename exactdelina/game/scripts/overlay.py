"""A private copy of whatever a script's setup writes, so that it reads what plain Python would.

A path that was written has a twin under one temporary folder, and one that was removed is marked.
These wrappers only make harmless work possible. What keeps the real files safe is the guard, which
stops any write that gets past them, and any read of a file that has a newer twin.
"""

import builtins
import errno
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial, wraps
from importlib import import_module
from pathlib import Path
from threading import get_ident
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.runtime import guard
from exactdelina.game.runtime.draws.patches import replaced

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_PATH_WORDS = "file", "path", "database"


class Overlay:
    """`on_open` is given each twin that the script opens, with the mode."""

    def __init__(self, on_open: Callable[[str, str], object]) -> None:
        self._on_open, self._thread = on_open, 0
        self._gone: set[str] = set()
        self._is_used = self._is_trusted = False

    @cached_property
    def _root(self) -> str:
        with replaced(self, "_is_trusted", True):
            root = os.path.realpath(tempfile.mkdtemp(prefix="exactdelina-"))
        self._is_used = True
        return root

    def may_write(self, path: str) -> bool:
        """Tell whether it is under the private folder, or a wrapper is working on that."""
        is_inside = self._is_used and path.startswith(self._root + os.sep)
        return is_inside or self._is_trusted

    def may_read(self, path: str) -> bool:
        if not self._thread or not self._is_used or path.startswith(self._root + os.sep):
            return True
        with self._aside():
            return bool(self._for_reading(path) == path)

    @contextmanager
    def _aside(self) -> Iterator[None]:
        """Inside this, the wrappers let calls through, so that their own work is not wrapped."""
        thread, self._thread = self._thread, 0
        try:
            yield
        finally:
            self._thread = thread

    def _real(self, path: Any, follow: bool = True) -> str:
        folder, name = os.path.split(os.path.abspath(os.fsdecode(path)))
        whole = os.path.join(os.path.realpath(folder), name)
        whole = os.path.realpath(whole) if follow else whole
        return whole.removeprefix(self._root) if self._is_used and os.sep == "/" else whole

    def _twin(self, real: str) -> str:
        return os.path.join(self._root, real.replace(":", "").lstrip(os.sep))

    def _is_gone(self, real: str) -> bool:
        return not self._gone.isdisjoint([real, *map(str, Path(real).parents)])

    def _for_reading(self, path: Any) -> Any:
        if not self._is_used:
            return path
        twin = self._twin(real := self._real(path))
        is_new = os.path.isfile(twin) or (os.path.isdir(twin) and not os.path.exists(real))
        if is_new or self._is_gone(real) or self._is_gone(self._real(path, follow=False)):
            return twin if is_new else self._twin(self._real(path, follow=False))
        return real if os.getcwd().startswith(self._root) else path

    def _for_writing(self, path: Any, keeps: bool = True) -> str:
        """Give the twin, with the contents so far if the write `keeps` them."""
        twin, seen = self._twin(real := self._real(path)), self._for_reading(path)
        if os.path.exists(seen) and not os.path.isfile(seen) and not os.path.isdir(seen):
            return os.devnull
        if os.path.isdir(self._for_reading(os.path.dirname(real))):
            os.makedirs(os.path.dirname(twin), exist_ok=True)
        if os.path.isdir(seen):
            os.makedirs(twin, exist_ok=True)
        elif seen != twin and os.path.exists(seen):
            shutil.copy2(seen, twin) if keeps else Path(twin).touch()
        return twin

    def _open(self, real: Any, path: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        is_read = guard.only_reads(mode)
        seen = self._for_reading(path) if is_read else self._for_writing(path, "w" not in mode)
        if seen is not path and self.may_write(seen):
            self._on_open(seen, mode)
        return real(seen, mode, *args, **options)

    def _os_open(self, real: Any, path: Any, flags: int, *args: Any, **options: Any) -> Any:
        seen = self._for_writing(path) if flags & _WRITING else self._for_reading(path)
        return real(seen, flags, *args, **options)

    def _read(self, real: Any, path: Any, *args: Any, **options: Any) -> Any:
        return real(self._for_reading(path), *args, **options)

    def _change(self, real: Any, path: Any, *args: Any, **options: Any) -> Any:
        return real(self._for_writing(path), *args, **options)

    def _remove(self, real: Any, path: Any, *args: Any, **options: Any) -> None:
        if real.__name__ == "rmdir" and self._listdir(os.listdir, path):
            raise OSError(errno.ENOTEMPTY, os.strerror(errno.ENOTEMPTY), path)
        twin = self._for_writing(path, keeps=False)
        if twin != os.devnull and not os.path.islink(self._for_reading(path)):
            with replaced(self, "_is_trusted", True):  # `rmtree` names files by their folders
                real(twin)
        self._gone.add(self._real(path, follow=False))

    def _rename(self, real: Any, path: Any, target: Any) -> None:
        twin, seen = self._for_writing(path), self._for_reading(path)
        for name in self._listdir(os.listdir, path) if os.path.isdir(seen) else ():
            self._rename(real, os.path.join(path, name), os.path.join(path, name))
        real(twin, self._for_writing(target, keeps=False))
        self._gone.add(self._real(path))

    def _listdir(self, real: Any, path: Any) -> list[Any]:
        names = real(self._for_reading(path))
        if self._is_used and not isinstance(path, bytes):
            with suppress(OSError):
                names += real(self._twin(self._real(path)))
            seen = {name: self._for_reading(os.path.join(path, name)) for name in names}
            names = [name for name, found in seen.items() if os.path.lexists(found)]
        return list(names)

    def _scandir(self, real: Any, path: Any) -> Any:
        if not self._is_used or isinstance(path, bytes):
            return real(path)
        return _Listing(_Entry(os.fspath(path), x) for x in self._listdir(os.listdir, path))

    def _connect(self, real: Any, path: Any, *args: Any, **options: Any) -> Any:
        """SQLite writes with no audit event, so it gets a copy and may open no other file."""
        name = os.fsdecode(path)
        name = name.removeprefix("file:").partition("?")[0] if options.pop("uri", False) else name
        if name not in ("", ":memory:"):
            self._for_writing(f"{name}-wal")
            name = self._for_writing(name)
        database, sqlite = real(name, *args, **options), sys.modules["sqlite3"]
        database.set_authorizer(
            lambda act, file, *_: sqlite.SQLITE_DENY * bool(act == sqlite.SQLITE_ATTACH and file)
        )
        return database

    def _wrapped(self, real: Callable[..., Any], way: Callable[..., Any]) -> Callable[..., Any]:
        """A module that is imported meanwhile may keep the wrapper, so it outlives the overlay."""

        @wraps(real)
        def wrapper(*args: Any, **options: Any) -> Any:
            if self._thread != get_ident() or guard.cause() in ("import", "exactdelina"):
                return real(*args, **options)
            given = args or tuple(options.pop(word) for word in _PATH_WORDS if word in options)
            given = given or (".",)
            is_relative = any(x is not None for k, x in options.items() if k.endswith("dir_fd"))
            if is_relative or not isinstance(given[0], str | bytes | os.PathLike):
                return real(*given, **options)
            with self._aside():
                return way(real, *given, **options)

        return wrapper

    @contextmanager
    def for_databases(self) -> Iterator[None]:
        """SQLite takes long to import, so it is wrapped only for a script that uses it."""
        module = import_module("sqlite3")
        connect = self._wrapped(module.dbapi2.connect, self._connect)
        with replaced(module, "connect", connect):
            yield

    @contextmanager
    def in_use(self) -> Iterator[None]:
        ways: list[tuple[Any, str, Callable[..., Any]]] = [
            (builtins, "open", self._open),
            (io, "open", self._open),
            (shutil, "rmtree", self._remove),
            (os, "open", self._os_open),
            (os, "listdir", self._listdir),
            (os, "scandir", self._scandir),
            *((os, x, self._read) for x in words("stat lstat access chdir listxattr")),
            *((os, x, self._change) for x in words("mkdir chmod utime truncate")),
            *((os, x, self._remove) for x in words("remove unlink rmdir")),
            *((os, x, self._rename) for x in words("rename replace")),
        ]
        with ExitStack() as stack:
            stack.callback(self._discard)
            for holder, name, way in ways:
                if hasattr(holder, name):
                    wrapper = self._wrapped(getattr(holder, name), way)
                    stack.enter_context(replaced(holder, name, wrapper))
            if numpy := sys.modules.get("numpy.lib._datasource"):  # it keeps its own `open`
                openers = numpy._file_openers._file_openers
                stack.callback(partial(openers.__setitem__, None, openers[None]))
                openers[None] = open
            self._thread = get_ident()
            stack.callback(setattr, self, "_thread", 0)
            yield

    def _discard(self) -> None:
        if self._is_used:
            shutil.rmtree(self._root, ignore_errors=True)


class _Entry:
    """This is what `os.scandir` gives for one name, whether it is real or has a twin."""

    def __init__(self, folder: str, name: str) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return lambda **_: getattr(Path(self.path), name)()


class _Listing(ExitStack):
    def __init__(self, entries: Iterator[_Entry]) -> None:
        super().__init__()
        self._entries = iter(list(entries))

    def __iter__(self) -> "_Listing":
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

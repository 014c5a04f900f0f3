"""Putting ideal draws in the place of real ones, for one thread, and taking them out again."""

import builtins
import io
import os
import random
import sys
import time
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import wraps
from importlib import import_module
from threading import get_ident
from types import BuiltinFunctionType, MethodType, ModuleType
from typing import Any

from exactdelina.game.runtime.context import playing, refuse
from exactdelina.game.runtime.draws import standard
from exactdelina.game.runtime.guard import announced
from exactdelina.game.runtime.origins import owner, owner_of_module
from exactdelina.game.runtime.uniform import library

_MISSING = object()
_ARRAYS = "exactdelina.game.runtime.draws.arrays"
_CLOCKS = "time monotonic perf_counter process_time thread_time"
_DATES = "localtime gmtime ctime asctime strftime"


def _guarded(real: Callable[..., Any], reason: str, only_user: bool) -> Callable[..., Any]:
    """Give a function that a game may not call, or that is skipped if there is no `reason`."""

    @wraps(real)
    def function(*args: Any, **options: Any) -> Any:
        caller = sys._getframe(1).f_code.co_filename
        stop = refuse if playing.context else getattr(playing.rehearsal, "cut_off", None)
        if stop is None or (only_user and owner(caller) != "user"):
            return real(*args, **options)
        return stop(reason) if reason else None

    return function


_CLOCK = "a game cannot depend on the clock; time it from outside the function"
_OUTSIDE = [
    (builtins, ["input"], "a game cannot ask for input; make that an argument", False),
    (
        os,
        ["urandom"],
        "these random bytes cannot be followed; draw with `random` or `default_rng()`",
        False,
    ),
    (time, [f"{name}{unit}" for name in _CLOCKS.split() for unit in ("", "_ns")], _CLOCK, True),
    (time, _DATES.split(), _CLOCK, True),
    (time, ["sleep"], "", True),
]
_GUARDS = {
    (module, name): _guarded(getattr(module, name), reason, only_user)
    for module, names, reason, only_user in _OUTSIDE
    for name in names
    if hasattr(module, name)
}
_BY_REAL = {id(guard.__wrapped__): guard for guard in _GUARDS.values()}  # type: ignore[attr-defined]


def arrays() -> Any:
    """Give our side of `numpy.random`, if that is loaded."""
    if "numpy.random" not in sys.modules:
        return None
    return sys.modules.get(_ARRAYS) or import_module(_ARRAYS)


def ideal(value: Any) -> Any:
    """Give what takes the place of a source of chance. Anything else is returned."""
    if id(value) in _BY_REAL:
        return _BY_REAL[id(value)]
    if type(value) in (MethodType, BuiltinFunctionType):
        key = type(value.__self__), getattr(value, "__name__", "")
        if key in standard.METHODS:
            return MethodType(standard.METHODS[key], value.__self__)
    return numpy.ideal(value) if (numpy := arrays()) else value


def draw_name(value: Any) -> str | None:
    """Give the name of a method of a generator, real or ideal."""
    value = ideal(value)
    if type(value) is MethodType and type(value.__self__) in standard.GENERATORS:
        return value.__name__
    if (numpy := arrays()) and type(value) is numpy.IdealMethod:
        return str(value.name)
    return None


def real_state() -> Any:
    """Give the state of the shared generators. A change shows a draw that was not intercepted."""
    return _real_state(random._inst), (numpy := arrays()) and numpy.state()


def has_moved(before: Any) -> bool:
    """Tell whether a shared generator has drawn.

    NumPy's generator may have been loaded since that state.
    """
    return any(old and old != new for old, new in zip(before, real_state(), strict=True))


_real_state = random.Random.getstate


@contextmanager
def keeping_real_state(when: Callable[[], bool]) -> Iterator[None]:
    """Put the shared generators back afterwards, if `when()` holds."""
    numpy = sys.modules.get("numpy.random")
    before, before_numpy = random.getstate(), numpy and numpy.get_state(legacy=False)
    try:
        yield
    finally:
        if when():
            random.setstate(before)
            if numpy:
                numpy.set_state(before_numpy)


class _Sink(io.BytesIO):
    def close(self) -> None:
        """Stay open, as a wrapper around this stream closes it when that is dropped."""


class Muted:
    """This stream drops what one thread writes."""

    def __init__(self, stream: Any, is_muted: Callable[[], bool]) -> None:
        self._stream, self._is_muted = stream, is_muted

    def write(self, text: str) -> int:
        return len(text) if self._is_muted() else int(self._stream.write(text) or 0)

    def writelines(self, lines: Any) -> None:
        self.write("".join(lines))

    def __getattr__(self, name: str) -> Any:
        is_hidden = name in ("buffer", "close", "detach", "reconfigure") and self._is_muted()
        return getattr(io.TextIOWrapper(_Sink()) if is_hidden else self._stream, name)


@contextmanager
def all_replaced(changes: Iterable[tuple[Any, str, Any]]) -> Iterator[None]:
    """Set each holder's attribute to a value, for the length of a block."""
    undoing = []
    try:
        for holder, name, value in changes:
            before = vars(holder).get(name, _MISSING)
            setattr(holder, name, value)
            undoing.append((holder, name, before))
        yield
    finally:
        for holder, name, before in reversed(undoing):
            delattr(holder, name) if before is _MISSING else setattr(holder, name, before)


def replaced(holder: Any, name: str, value: Any) -> AbstractContextManager[None]:
    return all_replaced([(holder, name, value)])


@contextmanager
def muted() -> Iterator[None]:
    """Drop what this thread prints or logs. A log's file is open already, so no guard sees it."""
    thread = get_ident()
    with ExitStack() as stack:
        for name in "stdout", "stderr":
            stream = Muted(getattr(sys, name), lambda: get_ident() == thread)
            stack.enter_context(replaced(sys, name, stream))
        if logging := sys.modules.get("logging"):
            real = logging.Logger.callHandlers

            def for_other_threads(logger: Any, record: Any) -> None:
                if get_ident() != thread:
                    real(logger, record)

            stack.enter_context(replaced(logging.Logger, "callHandlers", for_other_threads))
        yield


@contextmanager
def intercepted(in_libraries: bool, names: Container[str]) -> Iterator[None]:
    """Give this thread ideal draws whenever it has an execution context.

    One thread at a time may be in here. `names` are those that the game uses.
    """
    changes: list[tuple[Any, str, Any]] = [(*key, new) for key, new in standard.METHODS.items()]
    for (module, name), guard in _GUARDS.items():
        if (found := getattr(module, name)) is not guard.__wrapped__:  # type: ignore[attr-defined]
            # Jupyter has an `input` of its own.
            rule = next(rule for rule in _OUTSIDE if rule[0] is module and name in rule[1])
            guard = _guarded(found, *rule[2:])
        changes.append((module, name, guard))
    changes += [(os, name, announced(getattr(os, name))) for name in ("stat", "lstat", "access")]
    if numpy := arrays():
        changes += [(sys.modules["numpy.random"], k, x) for k, x in numpy.FUNCTIONS.items()]
    changes += library.replacements(names)
    modules = [random, *filter(None, [sys.modules.get("secrets")])]
    if in_libraries:
        modules += (m for n, m in list(sys.modules.items()) if owner_of_module(n) == "library")
    for module in modules:
        for name, value in list(vars(module).items()) if type(module) is ModuleType else ():
            is_ours = id(value) not in _BY_REAL or module is random  # it seeds NumPy's
            if is_ours and (new := ideal(value)) is not value:
                changes.append((module, name, new))
    with all_replaced(changes):
        yield

"""The process as a script expects to find it, and as it was again once the script has run."""

import atexit
import builtins
import io
import os
import re
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from exactdelina.game.runtime import guard
from exactdelina.game.runtime.draws import patches
from exactdelina.game.runtime.draws.patches import replaced
from exactdelina.game.runtime.heap.settings import SETTINGS, Setting

# Whatever depends on these is marked as coming from input, so they only have to get past a prompt.
STAND_IN_ANSWERS = "2", "10", "1000", "1", "y", "n", "0.5", "yes", "no", "q", ""
_MOST_ANSWERS = 4 * len(STAND_IN_ANSWERS)
_CLEARS_SCREEN = re.compile(r"(clear|cls|pause|color( \w+)?|cls *\|\| *clear)?").fullmatch


class Keyboard(io.TextIOBase):
    """It stands for standard input, and makes up each answer that `on_read` does not give."""

    def __init__(self, on_read: Callable[[], str | None]) -> None:
        self._on_read, self.answers = on_read, 0

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        self.answers += 1
        answer = self._on_read() or STAND_IN_ANSWERS[(self.answers - 1) % len(STAND_IN_ANSWERS)]
        return f"{answer}\n" if self.answers <= _MOST_ANSWERS else ""

    def read(self, size: int | None = -1) -> str:
        return self.readline()

    def input(self, prompt: object = "") -> str:
        if not (line := self.readline()):
            raise EOFError("it keeps asking for input")
        return line[:-1]


Forks = dict[object, dict[str, Any]]


class SerialPool:
    """This pool of workers does its work in turn, on the thread that asks.

    Worker processes have the globals as they were when the pool was made. So while such a pool is
    open, `forks` has a copy of those, under the pool.
    """

    def __init__(self, forks: Forks | None, place: int, /, *args: Any, **options: Any) -> None:
        """The initializer and its arguments are at that `place`, if they are not named."""
        given = dict(zip(("initializer", "initargs"), args[place:], strict=False)) | options
        if initializer := given.get("initializer"):
            initializer(*given.get("initargs", ()))
        self._forks = {} if forks is None else forks
        self._forks[self] = dict(vars(sys.modules["__main__"]))

    def __enter__(self) -> "SerialPool":
        return self

    def __exit__(self, *_: object, **__: object) -> None:
        self._forks.pop(self, None)

    close = join = terminate = shutdown = __exit__

    def map(self, work: Callable[..., Any], *items: Any, **_: Any) -> list[Any]:
        return list(map(work, *(x for x in items if isinstance(x, Iterable))))

    imap = imap_unordered = map

    def starmap(self, work: Callable[..., Any], items: Any, *_: Any, **__: Any) -> list[Any]:
        return [work(*item) for item in items]

    def submit(self, work: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
        future = import_module("concurrent.futures").Future()
        future.set_result(work(*args, **options))
        return future

    def apply_async(self, work: Callable[..., Any], args: Sequence[Any] = ()) -> Any:
        return SimpleNamespace(get=self.submit(work, *args).result)


def _skipped(real: Callable[..., Any], when: Callable[..., object] = lambda *_: True) -> Any:
    """Give a function that does nothing for a script, and is the real one for a library."""

    def function(*args: Any, **options: Any) -> Any:
        if guard.SCRIPT_MARK in sys._getframe(1).f_globals and when(*args):
            return args[0] if real is _REGISTER else 0
        return real(*args, **options)

    return function


_REGISTER = atexit.register


class Surroundings:
    """What is set up here is undone when `stack` closes."""

    def __init__(self, stack: ExitStack, argv: list[str], keyboard: Keyboard) -> None:
        self._stack, self._prepared, self.forks = stack, set[str](), Forks()
        self._before = {setting: setting.read() for setting in SETTINGS}
        stack.callback(os.chdir, os.getcwd())
        stack.callback(self._restore_settings)
        stack.enter_context(patches.muted())
        stack.enter_context(patches.keeping_real_state(lambda: True))
        self._replace(sys, argv=argv, stdin=keyboard, dont_write_bytecode=True)
        self._replace(sys, excepthook=sys.excepthook)
        self._replace(builtins, input=keyboard.input)
        self._replace(time, sleep=_skipped(time.sleep))
        self._replace(atexit, register=_skipped(atexit.register))
        self._replace(os, system=_skipped(os.system, _CLEARS_SCREEN))

    def _replace(self, holder: Any, **values: Any) -> None:
        for name, value in values.items():
            self._stack.enter_context(replaced(holder, name, value))

    def changed_settings(self) -> list[Setting]:
        return [setting for setting, before in self._before.items() if setting.read() != before]

    def _restore_settings(self) -> None:
        for setting in self.changed_settings():
            setting.write(self._before[setting])

    def prepare_for(self, package: str) -> None:
        """Before the script imports an installed package, keep it from windows and workers."""
        package = "matplotlib" if package in ("pylab", "seaborn") else package
        if package in self._prepared:
            return
        self._prepared.add(package)
        if package == "matplotlib":
            self._stack.enter_context(self._plots_unseen())
        elif package == "multiprocessing":
            self._replace(import_module(package), Pool=partial(SerialPool, self.forks, 1))
        elif package == "concurrent":
            self._replace(
                import_module("concurrent.futures"),
                ProcessPoolExecutor=partial(SerialPool, self.forks, 2),
                ThreadPoolExecutor=partial(SerialPool, None, 2),
            )
        elif package == "tqdm":  # its usual lock starts a helper process on some systems
            self._replace(import_module("tqdm.std").tqdm, _lock=threading.RLock())
        elif package == "logging":
            root = import_module(package).root
            self._stack.callback(root.setLevel, root.level)
            self._replace(root, handlers=[])
            screen = sys.stdout
            self._stack.enter_context(patches.muted())  # which now covers the logs too
            self._replace(sys, stdout=screen)

    @contextmanager
    def _plots_unseen(self) -> Iterator[None]:
        pyplot = import_module("matplotlib.pyplot")
        figures = set(pyplot.get_fignums())
        with ExitStack() as stack:
            stack.enter_context(pyplot.rc_context())
            for name in "show", "pause", "ion", "waitforbuttonpress":
                stack.enter_context(replaced(pyplot, name, _skipped(getattr(pyplot, name))))
            matplotlib = sys.modules["matplotlib"]
            stack.enter_context(replaced(matplotlib, "use", _skipped(matplotlib.use)))
            try:
                yield
            finally:
                for number in set(pyplot.get_fignums()) - figures:
                    pyplot.close(number)

"""While a script's setup runs, it neither prints, prompts, nor changes files by the usual means."""

import builtins
import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import get_ident
from typing import Any

from exactdelina.game.draws import patches

_CHANGES_FILES = "remove", "unlink", "rename", "replace", "mkdir", "rmdir", "system"


@contextmanager
def importing_beside(path: str) -> Iterator[None]:
    def no_input(*_: object) -> None:
        raise EOFError("a module that it imports asks for input")

    with (
        patches.muted(),
        patches.keeping_real_state(lambda: True),
        patches.replaced(builtins, "input", no_input),
        patches.replaced(sys, "path", [os.path.dirname(os.path.abspath(path)), *sys.path]),
        patches.replaced(sys, "dont_write_bytecode", True),
    ):
        yield


@contextmanager
def leaving_files_alone() -> Iterator[None]:
    """For this thread. What it writes goes nowhere, so that setup beside a log still runs."""
    thread, real_open = get_ident(), io.open

    # A module that is imported meanwhile may keep these, so they must act normally afterwards.
    def reading_only(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        if get_ident() == thread and set(mode) & set("wax+") and not isinstance(file, int):
            file, mode = os.devnull, mode.replace("x", "w")
        return real_open(file, mode, *args, **options)

    def skipped(real: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args, **options: 0 if get_ident() == thread else real(*args, **options)

    def release() -> None:
        nonlocal thread
        thread = 0

    with ExitStack() as stack:
        stack.callback(release)
        for module in builtins, io:
            stack.enter_context(patches.replaced(module, "open", reading_only))
        for name in _CHANGES_FILES:
            stack.enter_context(patches.replaced(os, name, skipped(getattr(os, name))))
        yield

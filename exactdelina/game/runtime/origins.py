"""Whose code a file is, and where in it something happened."""

import os
import sys
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Literal, NamedTuple

Owner = Literal["user", "library", "python"]
_PACKAGE = str(Path(__file__).parents[2]) + os.sep
_STANDARD = os.path.dirname(os.__file__) + os.sep
_SMALL_LIBRARY = 8  # modules


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{os.path.basename(self.file)}, line {self.number}"


def is_ours(file: str) -> bool:
    return file.startswith(_PACKAGE)


@cache
def owner(file: str) -> Owner:
    """Say whose a file is.

    NumPy and this package count with Python's own library: their draws are all known.
    """
    parts = file.split(os.sep)
    if file.startswith((_PACKAGE, "<frozen ")):
        return "python"
    for folder in "site-packages", "dist-packages":
        if folder in parts:
            return "python" if parts[parts.index(folder) + 1] == "numpy" else "library"
    return "python" if file.startswith(_STANDARD) else "user"


def owner_of_module(name: object) -> Owner:
    """Say whose a module is.

    A module that is not loaded, or is no file, is the user's unless it is built in.
    """
    if name == "__main__":  # it may be a script that was loaded, whatever started this process
        return "user"
    file = getattr(sys.modules.get(str(name)), "__dict__", {}).get("__file__")
    if isinstance(file, str):
        return owner(file)
    return "python" if str(name).partition(".")[0] in sys.stdlib_module_names else "user"


def is_followed(module: object) -> bool:
    """Tell whether a module is in a library so small that its globals are watched as the user's."""
    return owner_of_module(module) == "library" and _is_small(str(module).partition(".")[0])


@cache
def _is_small(package: str) -> bool:
    found = (x for name, x in list(sys.modules.items()) if name.partition(".")[0] == package)
    files = [str(getattr(module, "__file__", "")) for module in found]
    return len(files) <= _SMALL_LIBRARY and all(file.endswith(".py") for file in files)


def innermost(frames: Iterable[tuple[FrameType, int]]) -> Line | None:
    """Give the first line of the user's among frames that are listed from the inside out."""
    for frame, number in frames:
        if owner(frame.f_code.co_filename) == "user":
            return Line(frame.f_code.co_filename, number)
    return None


def current_line(outermost: FrameType | None, start: FrameType | None = None) -> Line | None:
    """Give the user's line that is running, between `start` (or here) and the frame `outermost`."""
    frames = walk_stack(start or sys._getframe())
    return innermost(takewhile(lambda pair: pair[0] is not outermost, frames))

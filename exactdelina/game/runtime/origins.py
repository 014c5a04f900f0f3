"""Whose code a file is, and where in it something happened."""

import dis
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import Literal, NamedTuple

Owner = Literal["user", "library", "python"]
_PACKAGE = str(Path(__file__).parents[2]) + os.sep
# Where Python's library is. A frozen module such as `os` may claim another place than the rest.
_STANDARD = tuple(os.path.dirname(str(x.__file__)) + os.sep for x in (os, dis))
_SMALL_LIBRARY = 8  # modules


class Line(NamedTuple):
    file: str
    number: int

    @property
    def as_written(self) -> "Line":
        """Give the user's own line, which a line of generated code stands for."""
        return _generated[self.file](self.number).as_written if self.file in _generated else self

    @property
    def place(self) -> str:
        """Say where it is in its file."""
        file, number = self.as_written
        for cell, first in reversed(_cells.get(file, ())):
            if first <= number:
                return f"cell {cell}, line {number - first + 1}"
        return f"line {number}"

    def __str__(self) -> str:
        return f"{os.path.basename(self.as_written.file)}, {self.place}"


_generated: dict[str, Callable[[int], Line]] = {}
_cells: dict[str, Sequence[tuple[int, int]]] = {}


def stand_for(file: str, line_of: Callable[[int], Line]) -> None:
    """Have each line of some generated code shown as one of the user's."""
    _generated[file] = line_of


def name_cells(file: str, cells: Sequence[tuple[int, int]]) -> None:
    """Have a notebook's lines shown by their cells, each of which comes with its first line."""
    _cells[file] = cells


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

"""Writing files whole or not at all, and never over another unless told to."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from exactdelina.base.errors import InputError


def check_target(path: Path, force: bool) -> None:
    if not force and os.path.lexists(path):
        raise InputError(f"{path} already exists; choose another name, or pass --force")
    if not path.absolute().parent.is_dir():
        raise InputError(f"there is no folder {path.parent}; make it first")


@contextmanager
def replacing(path: Path, force: bool) -> Iterator[Path]:
    """A scratch path at which to make a file or a folder, which takes its place on success."""
    try:
        check_target(path, force)
        path = path.resolve()
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise InputError(f"{path} is not a plain file or folder; choose another name")
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".exactdelina-") as scratch:
            made = Path(scratch, f"new{path.suffix}")
            yield made
            check_target(path, force)  # again, as the work may have been long
            if made.is_dir() and path.is_dir():
                _swap_folder(made, path, Path(scratch, "old"))
            else:
                os.replace(made, path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _swap_folder(made: Path, path: Path, aside: Path) -> None:
    os.rename(path, aside)
    try:
        os.rename(made, path)
    except BaseException:
        shutil.move(aside, path)
        raise

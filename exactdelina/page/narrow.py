"""Refusing the programs whose answer could be another in a browser's 32-bit Python."""

import ast
import sys

from exactdelina.base.errors import InputError
from exactdelina.game.runtime.origins import Line
from exactdelina.game.scripts.sources import source_of

IS_NARROW = sys.maxsize < 2**32


def require_no_numpy(path: str) -> None:
    """NumPy's plain integers wrap at 2³¹ there, and in an array they give no sign of it."""
    for node in source_of(path).nodes if IS_NARROW else ():
        match node:
            case ast.Import(names):
                modules = [x.name for x in names]
            case ast.ImportFrom(str(module)):
                modules = [module]
            case _:
                continue
        if any(x.partition(".")[0] == "numpy" for x in modules):
            raise InputError(
                f"{Line(path, node.lineno)}: NumPy's integers have 32 bits in a browser, so the "
                "answer could be wrong here; solve this with the command, or draw with `random`"
            )

"""State that Python keeps for the whole process or thread, and that no name in a game leads to."""

import decimal
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

_CONTEXT = "prec", "rounding", "Emin", "Emax", "capitals", "clamp"


class Setting:
    """A setting is read as a flat list. Code that uses one of the `names` may change it."""

    def __init__(
        self,
        names: str,
        read: Callable[[], list[Any]],
        write: Callable[[Sequence[Any]], object],
    ) -> None:
        self.names, self.read, self.write = set(names.split()), read, write


def _read_decimal() -> list[Any]:
    context = decimal.getcontext()
    return [*(getattr(context, name) for name in _CONTEXT), *context.traps.values()]


def _write_decimal(values: Sequence[Any]) -> None:
    context = decimal.getcontext()
    for name, value in zip(_CONTEXT, values, strict=False):
        setattr(context, name, value)
    context.traps = dict(zip(context.traps, values[len(_CONTEXT) :], strict=True))


def _write_environment(values: Sequence[Any]) -> None:
    wanted = dict(zip(values[::2], values[1::2], strict=True))
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted.items() - os.environ.items())


def _write_filters(values: Sequence[Any]) -> None:
    warnings.resetwarnings()  # which also forgets the warnings that were shown
    warnings.filters.extend(values)  # type: ignore[attr-defined]


def _read_numpy() -> list[Any]:
    numpy = sys.modules.get("numpy")
    return list(numpy.geterr().values()) if numpy else ["warn", "warn", "ignore", "warn"]


DECIMAL = Setting("getcontext setcontext", _read_decimal, _write_decimal)
SETTINGS = (
    DECIMAL,
    Setting(
        "environ getenv",
        lambda: [part for pair in sorted(os.environ.items()) for part in pair],
        _write_environment,
    ),
    Setting("filterwarnings simplefilter", lambda: list(warnings.filters), _write_filters),
    Setting("seterr", _read_numpy, lambda values: sys.modules["numpy"].seterr(None, *values)),
    Setting(
        "setrecursionlimit",
        lambda: [sys.getrecursionlimit()],
        lambda values: sys.setrecursionlimit(*values),
    ),
)

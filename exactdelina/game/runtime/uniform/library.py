"""Functions of Python's and NumPy's that would ask a draw for its float, though they need none."""

import sys
from collections.abc import Callable, Container, Iterator
from functools import cache, wraps
from importlib import import_module
from typing import Any

from exactdelina.game.runtime.context import playing
from exactdelina.game.runtime.uniform.numbers import ARRAYS, Continuous


def _plain(number: Any) -> Any:
    """Give a number of NumPy's as Python's."""
    return number.item() if hasattr(number, "item") else number


def _mean(values: Any) -> Any:
    return sum(values) / len(values)


def _variance(values: Any, lost: int) -> Any:
    mean = _mean(values)
    return sum((x - mean) ** 2 for x in values) / (len(values) - lost)


_OF_MANY: dict[tuple[str, str], Callable[[Any], Any]] = {
    ("math", "fsum"): lambda values: _plain(sum(values)),
    ("statistics", "mean"): _mean,
    ("statistics", "fmean"): lambda values: _plain(_mean(values)),
    ("statistics", "pvariance"): lambda values: _variance(values, 0),
    ("statistics", "variance"): lambda values: _variance(values, 1),
}
# These take a list of draws as an array of them.
_OF_LISTS = (
    "array asarray average clip ptp sum mean var cumsum diff min max amin amax median sort "
    "argsort argmin argmax"
)
_NAMES = [*_OF_MANY, ("math", "fabs"), *(("numpy", name) for name in _OF_LISTS.split())]


def _is_draw(value: Any) -> bool:
    return issubclass(type(value), Continuous)


@cache
def _following(home: str, name: str) -> Any:
    """Give a function that is the real one, except where a game passes it draws."""
    real = getattr(sys.modules[home], name)

    @wraps(real)
    def function(*args: Any, **options: Any) -> Any:
        if not (args and playing.context and playing.context.has_uniforms):
            return real(*args, **options)
        if home == "numpy":
            if (arrays := import_module(ARRAYS)).holds_a_draw(args[0]):
                return arrays.called(real, args, options)
        elif name == "fabs":
            return _plain(abs(args[0])) if _is_draw(args[0]) and not args[1:] else real(*args)
        elif not (args[1:] or options):
            values = list(args[0])
            is_enough = len(values) > (name == "variance")
            return (_OF_MANY[home, name] if is_enough and any(map(_is_draw, values)) else real)(
                values
            )
        return real(*args, **options)

    return function


def replacements(names: Container[str]) -> Iterator[tuple[Any, str, Any]]:
    """Give the module, the name and the stand-in, for each of these functions that is named."""
    for home, name in _NAMES:
        if name in names and home in sys.modules:
            yield sys.modules[home], name, _following(home, name)


def replaced(value: Any) -> Any:
    """Give the stand-in for one of these functions, which a game has imported by its name."""
    if type(value).__name__ in (
        "function",
        "builtin_function_or_method",
        "_ArrayFunctionDispatcher",
    ):
        key = value.__module__, value.__name__
        if key in _NAMES and _following(*key).__wrapped__ is value:
            return _following(*key)
    return value

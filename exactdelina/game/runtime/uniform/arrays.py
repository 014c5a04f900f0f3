"""NumPy's arrays of uniform draws. Once its numbers are all known, an array is a real one."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from exactdelina.game.runtime.context import playing, refuse
from exactdelina.game.runtime.draws import uniform
from exactdelina.game.runtime.draws.uniform import CONTINUOUS, Continuous, ContinuousDraw

# These only move the numbers about, or describe the array.
_MOVING = {"reshape", "ravel", "flatten", "transpose", "squeeze", "copy", "T"}
_COMPARISONS = {"less", "less_equal", "greater", "greater_equal"}
_DESCRIBING = {"shape", "size", "ndim"}


class ContinuousArray(Continuous, NDArrayOperatorsMixin):
    """It stands for an array of `float64`. Its `items` are objects: draws, or known numbers.

    If it `is_handful`, nothing sees their order.
    """

    __slots__ = ("is_handful", "items")
    dtype = np.dtype(float)

    def __init__(self, items: Any) -> None:
        self.items, self.is_handful = items, False

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return np.ndarray

    def example(self) -> Any:
        return np.full(self.items.shape, 0.5)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        if dtype is not None and np.dtype(dtype).kind in "iu":
            return _each(int, self).astype(dtype)
        return _each(float, self).astype(dtype or float)

    def astype(self, dtype: Any) -> Any:
        return self.copy() if np.dtype(dtype) == float else self.__array__(dtype)

    def tolist(self) -> Any:
        return [x.tolist() for x in self]

    def round(self, decimals: int = 0) -> Any:
        return _each(lambda x: np.float64(round(x, decimals)), self)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        return map(_part, self.items)

    def __getitem__(self, index: Any) -> Any:
        return _part(self.items[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        is_known = not issubclass(type(value), Continuous)
        self.items[index] = _objects(np.asarray(value, float) if is_known else value)[()]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in _MOVING | _DESCRIBING:
            return getattr(self.__array__(), name)
        found = getattr(self.items, name)
        return (lambda *args: _part(found(*args))) if callable(found) else _part(found)

    def __bool__(self) -> bool:
        return bool(self.example())

    def __repr__(self) -> str:
        return repr(self.__array__())

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return applied(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return called(function, args, options)


def _part(found: Any) -> Any:
    return ContinuousArray(found) if type(found) is np.ndarray else found


def _objects(value: Any) -> Any:
    """Give an array of objects, whose numbers keep their NumPy types."""
    if type(value) is ContinuousArray:
        return value.items
    if type(value) is ContinuousDraw or isinstance(value, int | float):
        shape, flat = (), [value]
    elif _holds_a_draw(value):
        return np.stack([_objects(part) for part in value])
    else:
        shape, flat = np.shape(value), list(np.asarray(value).flat)
    made = np.empty(len(flat), object)
    for place, item in enumerate(flat):
        made[place] = item
    return made.reshape(shape)


def _holds_a_draw(value: Any) -> bool:
    if type(value) in (list, tuple):
        return any(map(_holds_a_draw, value))
    return issubclass(type(value), Continuous)


def gathered(values: list[Any], shape: tuple[int, ...]) -> Any:
    """Give a real array if none of the values is a draw."""
    if not _holds_a_draw(values):
        return np.array(values).reshape(shape)
    made = [x.as_numpy() if type(x) is ContinuousDraw else np.float64(x) for x in values]
    return ContinuousArray(_objects(made).reshape(shape))


def _each(function: Callable[..., Any], *operands: Any) -> Any:
    columns = np.broadcast_arrays(*map(_objects, operands))
    rows = zip(*(column.flat for column in columns), strict=True)
    return gathered([function(*row) for row in rows], columns[0].shape)


def applied(ufunc: Any, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    """Apply a ufunc number by number."""
    out = options.pop("out", None)
    if method != "__call__" or options:
        return getattr(ufunc, method)(*map(np.asarray, inputs), out=out, **options)
    if ufunc.__name__ in _COMPARISONS and len(inputs) == 2:
        for handful, cut in inputs, inputs[::-1]:
            if (
                type(handful) is ContinuousArray
                and handful.is_handful
                and type(cut) in (int, float)
            ):
                uniform.split_all(list(handful.items), cut)
    made = _each(ufunc, *inputs)
    if out is None:
        return made
    if type(out[0]) is ContinuousArray:
        out[0][...] = made
    else:
        np.copyto(out[0], np.asarray(made))
    return out[0]


def called(function: Any, args: Any, options: dict[str, Any]) -> Any:
    """Call one of NumPy's functions, with a draw or an array of them among its arguments."""
    name, first = function.__name__, args[0] if args else None
    if name in _DESCRIBING:
        return function(_objects(first), *args[1:], **options)
    if name in _MOVING and type(first) is ContinuousArray:
        return _part(function(first.items, *args[1:], **options))
    if name in ("round", "around"):
        return ContinuousArray(_objects(first)).round(*args[1:], **options)[()]
    place = {"searchsorted": 1, "digitize": 0}.get(name)
    if place is None or len(args) < 2 or _holds_a_draw(args[1 - place]):
        refuse(CONTINUOUS)
    # The answer is the same for all numbers between two neighbouring cuts.
    cuts = np.unique(np.asarray(args[1 - place], float))
    edges = [-np.inf, *cuts, np.inf]

    def settled(x: Any) -> float:
        if type(x) is not ContinuousDraw:
            return float(x)
        index = next((i for i, cut in enumerate(cuts) if x < cut), len(cuts))
        return float(np.nextafter(edges[index], np.inf))

    known = _each(settled, args[place])[()]
    return function(*args[:place], known, *args[place + 1 :], **options)


def _gathering(real: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(real)
    def array(*args: Any, **options: Any) -> Any:
        if playing.context is None or len(args) != 1 or options or not _holds_a_draw(args[0]):
            return real(*args, **options)
        if type(args[0]) is ContinuousArray and real.__name__ == "asarray":
            return args[0]
        items = _objects(args[0])
        return gathered(list(items.flat), items.shape)

    return array


MAKERS = {name: _gathering(getattr(np, name)) for name in ("array", "asarray")}

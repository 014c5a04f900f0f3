"""NumPy's arrays of uniform draws. Once its numbers are all known, an array is a real one.

The numbers are kept in an array of objects, on which NumPy uses their own operators.
"""

import math
import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from exactdelina.base.layout import words
from exactdelina.game.runtime.uniform import handfuls, refusals
from exactdelina.game.runtime.uniform.numbers import Continuous, ContinuousDraw
from exactdelina.game.runtime.uniform.refusals import not_exact

_UFUNCS: dict[str, Any] = {
    **{"add": operator.add, "subtract": operator.sub, "multiply": operator.mul},
    **{"divide": operator.truediv, "floor_divide": operator.floordiv, "remainder": operator.mod},
    **{"negative": operator.neg, "positive": operator.pos, "conjugate": operator.pos},
    **{"less": operator.lt, "less_equal": operator.le, "equal": operator.eq},
    **{"greater": operator.gt, "greater_equal": operator.ge, "not_equal": operator.ne},
    **{"floor": math.floor, "ceil": math.ceil, "rint": round, "trunc": math.trunc},
    **{"absolute": abs, "fabs": abs, "sign": lambda x: 1 if x > 0 else -1},
    **{"power": operator.pow, "square": lambda x: x * x},
    **{"minimum": lambda a, b: a if a != a or a <= b else b},
    **{"maximum": lambda a, b: a if a != a or a >= b else b},
    **{"isnan": lambda _: np.False_, "isinf": lambda _: np.False_, "isfinite": lambda _: np.True_},
}
_COMPARISONS = words("less less_equal greater greater_equal")
_DESCRIBING = words("shape size ndim")
# These only move the numbers about, and may give a view.
_MOVING = words("reshape ravel flatten transpose squeeze copy T flip")
# These give for an array of objects what they give for floats.
FOLLOWED = words(
    "sum prod mean var cumsum cumprod diff dot min max amin amax ptp median sort argsort argmin "
    "argmax clip where concatenate append insert delete roll hstack vstack stack column_stack"
)
_CHANGING = words("put partition resize itemset setflags setfield byteswap flat view data")
_OPTIONS = words("axis ddof prepend append keepdims min max a_min a_max")
_NO_NUMBERS = words("argsort argmin argmax")


class ContinuousArray(Continuous, NDArrayOperatorsMixin):
    """It stands for an array of `float64`. Its `items` are objects: draws, or known numbers.

    If it has a `ranking`, which may be empty, nothing sees their order. See `Asked.ranking`.
    """

    __slots__ = ("items", "ranking")
    dtype = np.dtype(float)

    def __init__(self, items: Any, ranking: str | None = None) -> None:
        self.items, self.ranking = items, ranking

    def arrange(self) -> None:
        """Put the draws where they are about to be looked for, if that changes nothing."""
        if self.ranking:
            handfuls.rank(self.items, self.ranking)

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

    def __copy__(self, *_: object) -> Any:
        return self.copy()

    __deepcopy__ = __copy__

    def fill(self, value: Any) -> None:
        self[...] = value

    def item(self, *place: Any) -> Any:
        return self.items.item(*place).item()

    def tolist(self) -> Any:
        return [x.tolist() for x in self]

    def round(self, decimals: int = 0) -> Any:
        return _each(lambda x: np.float64(round(x, decimals)), self)

    def sort(self, *args: Any, **options: Any) -> None:
        self[...] = called(np.sort, (self, *args), options)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Any]:
        self.arrange()
        return map(_part, self.items)

    def __getitem__(self, index: Any) -> Any:
        return _part(self.items[index])

    def __setitem__(self, index: Any, value: Any) -> None:
        known = value if holds_a_draw(value) else np.asarray(value, float)
        self.items[index] = _floats(_objects(known))[()]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in FOLLOWED and hasattr(np.ndarray, name):
            return lambda *args, **options: called(getattr(np, name), (self, *args), options)
        if name in _CHANGING:
            not_exact(refusals.of_a_function(name))
        if name not in _MOVING | _DESCRIBING:
            return getattr(self.__array__(), name)
        found = getattr(self.items, name)
        return (lambda *args: _part(found(*args))) if callable(found) else _part(found)

    def __bool__(self) -> bool:
        return bool(self.example()) and bool(self.items.flat[0])

    def __repr__(self) -> str:
        return repr(self.items)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return applied(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return called(function, args, options)


def _part(found: Any) -> Any:
    return ContinuousArray(found) if type(found) is np.ndarray else found


def holds_a_draw(value: Any) -> bool:
    if type(value) in (list, tuple):
        return any(map(holds_a_draw, value))
    return issubclass(type(value), Continuous)


def of_objects(flat: Any, shape: Any) -> Any:
    """Give an array of these objects that owns its memory."""
    made = np.empty(shape, object)
    for index, item in zip(np.ndindex(made.shape), flat, strict=True):
        made[index] = item
    return made


def _objects(value: Any) -> Any:
    """Give an array of objects, whose numbers keep their NumPy types."""
    if type(value) is ContinuousArray:
        return value.items
    if type(value) is ContinuousDraw or isinstance(value, int | float):
        return of_objects([value], ())
    if holds_a_draw(value):
        return np.stack([_objects(part) for part in value])
    return of_objects(np.asarray(value).flat, np.shape(value))


def spread(value: Any, shape: tuple[int, ...]) -> list[Any]:
    """Give the numbers of a value that is broadcast to a shape, as Python's."""
    if not holds_a_draw(value):
        return np.broadcast_to(value, shape).ravel().tolist()  # type: ignore[no-any-return]
    return [_float(x).item() for x in np.broadcast_to(_objects(value), shape).flat]


def _float(x: Any) -> Any:
    if type(x) is not ContinuousDraw:
        return np.float64(x)
    return x if x.is_numpy else ContinuousDraw(True, x.terms)


def _floats(items: Any) -> Any:
    return of_objects(map(_float, items.flat), items.shape)


def gathered(values: list[Any], shape: tuple[int, ...]) -> Any:
    """Give a real array if none of the values is a draw."""
    if not holds_a_draw(values):
        return np.array(values).reshape(shape)
    return ContinuousArray(of_objects(map(_float, values), shape))


def _numbers(found: Any) -> Any:
    """Give what NumPy has made of some objects as an array or a number of `float64`."""
    if type(found) is not np.ndarray:
        return _float(found)
    return gathered(list(map(_float, found.flat)), found.shape)[()]


def _each(function: Callable[..., Any], *operands: Any) -> Any:
    columns = np.broadcast_arrays(*map(_objects, operands))
    rows = zip(*(column.flat for column in columns), strict=True)
    return gathered([function(*row) for row in rows], columns[0].shape)


def _of_numbers(ufunc: Any, *numbers: Any) -> Any:
    if not holds_a_draw(numbers):
        return ufunc(*numbers)
    if ufunc.__name__ not in _UFUNCS:
        not_exact(refusals.of_a_function(ufunc.__name__))
    plain = (
        _float(x) if type(x) is ContinuousDraw else x.item() if hasattr(x, "dtype") else x
        for x in numbers
    )
    answer = _UFUNCS[ufunc.__name__](*plain)
    return np.bool_(answer) if type(answer) in (bool, np.bool_) else _float(answer)


def applied(ufunc: Any, method: str, inputs: Any, options: dict[str, Any]) -> Any:
    """Apply a ufunc number by number."""
    out, name = options.pop("out", None), ufunc.__name__
    if name == "matmul" and not (options or out):
        return _numbers(ufunc(*map(_objects, inputs)))
    is_running = method in ("reduce", "accumulate") and options.keys() <= {"axis"} and not out
    if is_running and name in ("add", "multiply", "minimum", "maximum"):
        return _numbers(getattr(ufunc, method)(_objects(inputs[0]), **options))
    if method != "__call__" or options:
        return getattr(ufunc, method)(*map(np.asarray, inputs), out=out, **options)
    for draws, cut in (inputs, inputs[::-1]) if name in _COMPARISONS else ():
        if (
            type(draws) is ContinuousArray
            and draws.ranking is not None
            and type(cut) in (int, float)
        ):
            handfuls.split(draws.items, cut)
    made = _each(partial(_of_numbers, ufunc), *inputs)
    if out is None:
        return made[()] if not made.shape else made
    if type(out[0]) is ContinuousArray:
        out[0][...] = made
    else:
        np.copyto(out[0], np.asarray(made))
    return out[0]


def called(function: Any, args: Any, options: dict[str, Any]) -> Any:
    """Call one of NumPy's functions, with a draw or an array of them among its arguments."""
    name, first = function.__name__, args[0] if args else None
    if name in ("array", "asarray") and options.get("dtype", float) is float and not args[1:]:
        is_same = type(first) is ContinuousArray and name == "asarray"
        return first if is_same else gathered(list((items := _objects(first)).flat), items.shape)
    if name == "average" and len(args) == 1 and options.keys() <= {"axis"}:
        return called(np.mean, args, options)
    if name in _DESCRIBING:
        return function(_objects(first), *args[1:], **options)
    if name in _MOVING and type(first) is ContinuousArray:
        return _part(function(first.items, *args[1:], **options))
    if name in ("round", "around"):
        return ContinuousArray(_objects(first)).round(*args[1:], **options)[()]
    is_cast = name == "insert" and not holds_a_draw(first) and np.asarray(first).dtype != float
    if name in FOLLOWED and options.keys() <= _OPTIONS and not is_cast:
        return _followed(function, args, options)
    place = {"searchsorted": 1, "digitize": 0}.get(name)
    if place is None or len(args) < 2 or holds_a_draw(args[1 - place]):
        not_exact(refusals.of_a_function(name))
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


def _followed(function: Any, args: Any, options: dict[str, Any]) -> Any:
    name, first = function.__name__, args[0]
    if type(first) is ContinuousArray:
        first.arrange()

    def opened(x: Any) -> Any:
        return _floats(_objects(x)) if holds_a_draw(x) else x

    if name == "concatenate" or name.endswith("stack"):
        first = [_floats(_objects(part)) for part in first]
    else:
        first = opened(first) if name == "where" else _floats(_objects(first))
    found = function(first, *map(opened, args[1:]), **{k: opened(x) for k, x in options.items()})
    if name == "where" and len(args) == 1:
        return found
    return found if name in _NO_NUMBERS else _numbers(found)

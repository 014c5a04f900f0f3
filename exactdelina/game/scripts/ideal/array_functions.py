"""NumPy's functions and draws, for arrays that have an axis of trials."""

import inspect
import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from exactdelina.game.runtime.draws import patches
from exactdelina.game.scripts.handfuls import SIZE_AT
from exactdelina.game.scripts.ideal import arrays
from exactdelina.game.scripts.ideal.array_reductions import REDUCTIONS
from exactdelina.game.scripts.ideal.arrays import Array, of_terms
from exactdelina.game.scripts.ideal.laws import Origin
from exactdelina.game.scripts.ideal.samples import Sample, Size, count_of
from exactdelina.game.scripts.ideal.terms import Term
from exactdelina.game.scripts.ideal.unknown import stop

_STACKING = "stack", "vstack", "hstack", "column_stack", "concatenate"
_MOVING = "transpose", "swapaxes", "moveaxis", "squeeze", "expand_dims", "flip", "fliplr"


class Draw:
    """This is a call that makes an array of draws. `shape` is () if it is no such call."""

    def __init__(self, callee: Any, args: Sequence[Any], options: dict[str, Any]) -> None:
        self._callee, self._name = callee, patches.draw_name(callee) or ""
        self._args, self._options, size = list(args), dict(options), None
        place = SIZE_AT.get(self._name, len(args))
        if self._name in ("rand", "randn"):
            self._args, size = [], tuple(args)
        elif place < len(args):
            size, self._args[place] = args[place], None
        elif self._name in SIZE_AT:
            size = self._options.pop("size", None)
        may_repeat = options.get("replace", args[2] if len(args) > 2 else True)
        if self._name == "choice" and (not may_repeat or np.ndim(args[0] if args else 0) > 1):
            size = None
        self.shape = () if size is None else tuple(size) if type(size) in (tuple, list) else (size,)

    def made(self, axis: int | None, origin: Origin) -> Any:
        """Give the array with its trials on that axis, or on that of an array that it is given."""
        given, names = [*self._args, *self._options.values()], list(self._options)
        fields = ["{}"] * len(self._args) + [f"{name}={{}}" for name in names]
        template, tables = f"{{}}({', '.join(fields)})", self._name in ("choice", "multinomial")
        if not tables and any(not isinstance(x, Array | type) and np.ndim(x) for x in given):
            stop("a draw with an array of its own parameters is not followed")
        like = next((x for x in given if type(x) is Array), None)
        if like is not None and (tables or self.shape not in ((), like.shape)):
            stop("this draw from an array of trials is not followed")
        with patches.keeping_real_state(lambda: True):
            plain = [np.ones((), x.dtype).item() if type(x) is Array else x for x in given]
            named = dict(zip(names, plain[len(self._args) :], strict=True))
            example = np.asarray(self._callee(*plain[: len(self._args)], **named))
        draw = partial(Term.of_draw, template, origin=origin)
        if like is not None:
            return arrays.mapped(lambda *xs: draw([self._callee, *xs]), lambda *_: example, given)
        assert axis is not None
        shape = [1 if n == axis else operator.index(x) for n, x in enumerate(self.shape)]
        if (count := int(np.prod(shape))) > arrays.MOST_CELLS:
            stop(f"one trial has over {arrays.MOST_CELLS:,} items in this array")
        given = [x.copy() if type(x) in (list, np.ndarray) else x for x in given]
        draws = [draw([self._callee, *given]) for _ in range(count)]
        if example.ndim:
            draws = [Term("{}[{}]", x, place) for x in draws for place in range(example.size)]
        cells = of_terms(draws).reshape(*shape, *example.shape)
        return Array(cells, axis, self.shape[axis], example.dtype)


def as_array(value: Any, dtype: Any = None, **_: Any) -> Any:
    if type(value) in (list, tuple):
        value = _stacked("stack", value)
    made = Array.of_sample(value) if type(value) is Sample else value
    return made.astype(dtype) if dtype is not None and type(made) is Array else made


def _stacked(name: str, parts: Any, *args: Any, **options: Any) -> Any:
    if type(parts) not in (list, tuple) or not all(type(x) in (Array, Sample) for x in parts):
        stop("this use of an array of trials is not followed")
    stack = getattr(np, name)
    return arrays.rearranged(lambda *xs: stack(xs, *args, **options), *map(as_array, parts))


def _reduced(name: str, values: Any, axis: Any = None, **options: Any) -> Any:
    if options.keys() - {"ddof", "keepdims"}:
        stop(f"this use of {name} is not followed")
    return as_array(values).reduced(name, axis, **options)


def _quantile(scale: int, values: Any, q: Any) -> Any:
    items = as_array(values).items()
    found = [items.quantile(x / scale) for x in np.ravel(q).tolist()]
    return np.array(found) if np.ndim(q) else found[0]


def _clip(values: Any, a_min: Any = None, a_max: Any = None) -> Any:
    raised = as_array(values) if a_min is None else np.maximum(as_array(values), a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


def _counted(values: Any, is_binned: bool = False) -> tuple[Any, list[Size]]:
    items = as_array(values).items()
    if not is_binned:
        items.require_room_to_count()
    pairs = items.law.pairs
    return np.array([x for x, _ in pairs]), [count_of(items.size, chance) for _, chance in pairs]


def _unique(values: Any, *, return_counts: bool = False) -> Any:
    if not return_counts:
        return np.array(as_array(values).items().members())
    found, counts = _counted(values)
    return found, np.array(counts, float)


def _by_bins(items: Sample, bins: Any = 10, range: Any = None, **_: Any) -> tuple[Any, list[Size]]:
    """Give a number in each bin of a histogram, with the count of continuous results there."""
    if isinstance(bins, str) or (range is None and not np.ndim(bins)):
        stop("the ends of these bins are a matter of luck; give the histogram a range")
    edges = np.histogram_bin_edges([], bins, range).tolist()
    below = [items.law.questions.asked("below", x)[0] for x in edges[:-1]]
    below.append(items.law.questions.asked("at_most", edges[-1])[0])
    middles = [(low + high) / 2 for low, high in pairwise(edges)]
    return np.array(middles), [count_of(items.size, high - low) for low, high in pairwise(below)]


def _histogram(values: Any, *args: Any, **options: Any) -> Any:
    if "weights" in options:
        stop("a histogram with weights is not followed")
    if (items := as_array(values).items()).law.is_continuous:
        found, counts = _by_bins(items, *args, **options)
    else:
        found, counts = _counted(values, is_binned=True)
    options["weights"] = np.array(counts, float)
    return np.histogram(found, *args, **options)


def _bincount(values: Any, *, minlength: int = 0) -> Any:
    found, counts = _counted(values)
    return np.bincount(found, np.array(counts, float), minlength)


def _sorted(values: Any, axis: int = -1) -> Any:
    (made := as_array(values).copy()).sort(axis)
    return made


def _diff(values: Array, *, axis: int = -1) -> Any:
    before = (slice(None),) * (axis % values.ndim)
    later, earlier = values[*before, 1:], values[*before, :-1]
    return later != earlier if values.dtype.kind == "b" else later - earlier


def _isin(values: Any, members: Any) -> Any:
    listed = tuple(np.ravel(members).tolist())
    return arrays.mapped(lambda x: Term("{} in {}", x, listed), lambda _: True, [as_array(values)])


def _moved(name: str, values: Array, *args: Any, **options: Any) -> Any:
    return arrays.rearranged(lambda x: getattr(np, name)(x, *args, **options), values)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: partial(_reduced, name) for name in REDUCTIONS},
    **{name: partial(_stacked, name) for name in _STACKING},
    **{name: partial(_moved, name) for name in _MOVING},
    "average": partial(_reduced, "mean"),
    "amax": partial(_reduced, "max"),
    "amin": partial(_reduced, "min"),
    "array": lambda *args, **options: as_array(*args, **options).copy(),
    "asarray": as_array,
    "fromiter": lambda values, dtype, count=-1: as_array(values, dtype),
    "percentile": partial(_quantile, 100),
    "quantile": partial(_quantile, 1),
    "unique": _unique,
    "histogram": _histogram,
    "bincount": _bincount,
    "sort": _sorted,
    "diff": _diff,
    "isin": _isin,
    "where": lambda test, yes, no: arrays.where(*map(_operand, (test, yes, no))),
    "clip": _clip,
    "cumsum": lambda values, axis=None: as_array(values).cumsum(axis),
    "size": lambda values: as_array(values).size,
    "shape": lambda values: as_array(values).shape,
}


def _operand(value: Any) -> Any:
    return as_array(value) if type(value) is Sample else value


def function_for(callee: Any, args: Sequence[Any], options: dict[str, Any]) -> Any:
    """Give what does the work of one of NumPy's functions, if these arguments are followed."""
    if isinstance(callee, np.ufunc):
        return lambda *inputs, **more: callee(*map(_operand, inputs), **more)
    name = getattr(callee, "__name__", "")
    if (found := _FUNCTIONS.get(name)) is None or getattr(np, name) is not callee:
        return None
    try:
        inspect.signature(found).bind(*args, **options)
    except TypeError:
        return None
    return found

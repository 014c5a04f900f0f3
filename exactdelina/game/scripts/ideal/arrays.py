"""`Array`: a NumPy array that has an axis of trials, of which one trial is kept as terms.

Its `cells` are an array of objects with a length of 1 on that axis. So NumPy itself broadcasts,
indexes and stacks them, and an operation on the items only has to make new terms.
"""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial, partialmethod
from itertools import accumulate, islice
from typing import Any

import numpy as np

from exactdelina.game.scripts.ideal.array_reductions import OVER, REDUCTIONS, WITHIN, in_order, plus
from exactdelina.game.scripts.ideal.numbers import Ideal
from exactdelina.game.scripts.ideal.samples import BY_LUCK, Sample, Size, count_of
from exactdelina.game.scripts.ideal.terms import Term
from exactdelina.game.scripts.ideal.unknown import COMPARING, Unknown, stop
from exactdelina.game.scripts.loops import SOME

MOST_CELLS = 2000
_MOST_COLUMNS = 99  # of means over the trials; more are likelier to be the trials themselves
_FEW_COLUMNS = 9
_SIGNS = {"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="}
_SIGNS |= {"equal": "==", "not_equal": "!="}
_OF_NUMBERS = {"add": "{} + {}", "subtract": "{} - {}", "multiply": "{} * {}", "negative": "-{}"}
_OF_NUMBERS |= {"maximum": "max({}, {})", "minimum": "min({}, {})", "absolute": "abs({})"}
_OF_FLAGS = {"bitwise_and": "{} & {}", "bitwise_or": "{} | {}", "invert": "not {}"}
_OF_FLAGS |= {"logical_and": "{} & {}", "logical_or": "{} | {}", "logical_not": "not {}"}
_CASTS = {"b": "bool", "i": "int", "f": "float"}
_OPERATORS = {"add": "add", "sub": "subtract", "mul": "multiply", "truediv": "true_divide"}
_OPERATORS |= {"floordiv": "floor_divide", "mod": "remainder", "pow": "power"}
_OPERATORS |= {name: f"bitwise_{name}" for name in ("and", "or", "xor")}
_UNFOLLOWED = "this use of an array of trials is not followed"


def of_terms(terms: Sequence[Any]) -> Any:
    """Give a row of objects, into which NumPy does not look."""
    return np.fromiter(terms, object, len(terms))


class Array:
    """It has `trials` on its `axis`. If it `is_sorted`, that is along the same axis."""

    is_sorted = False
    __hash__ = None  # type: ignore[assignment]

    def __init__(self, cells: Any, axis: int, trials: Size, dtype: Any) -> None:
        self.cells, self.axis, self.trials, self.dtype = cells, axis, trials, np.dtype(dtype)
        if cells.size > MOST_CELLS:
            stop(f"one trial has over {MOST_CELLS:,} items in this array")
        if self.dtype.kind not in "bUO" and self.dtype not in (np.int64, np.float64):
            stop(f"an array of {self.dtype} is not followed, as it may wrap round or round off")

    @staticmethod
    def of_sample(sample: Sample) -> "Array":
        law = sample.law
        examples = np.array(law.examples if law.is_continuous else [x for x, _ in law.listed.pairs])
        cells = np.empty((1, *examples.shape[1:]), object)
        for place in np.ndindex(cells.shape):
            steps = "".join(f"[{x}]" for x in place[1:])
            cells[place] = Term("{}" + steps, sample.term) if steps else sample.term
        made = Array(cells, 0, sample.size, examples.dtype)
        made.is_sorted = sample.is_sorted
        return made

    @property
    def shape(self) -> tuple[Any, ...]:
        return tuple(self.trials if n == self.axis else x for n, x in enumerate(self.cells.shape))

    @property
    def ndim(self) -> int:
        return int(self.cells.ndim)

    @property
    def size(self) -> Any:
        return self.trials * self.cells.size

    @property
    def T(self) -> Any:  # noqa: N802
        return rearranged(np.transpose, self)

    def rows(self, as_lists: bool = False) -> Sample:
        """Give what a loop over it goes through."""
        if self.axis:
            stop(_UNFOLLOWED)
        term = _nested(self.cells[0])
        term = Term("np.array({})", term) if self.ndim > 1 and not as_lists else term
        return Sample(term, self.trials, self.is_sorted)

    def columns(self, most: int) -> dict[str, Sample]:
        """Give the first few items of one trial, by their subscripts if there are several axes."""
        found = {}
        for place in islice(np.ndindex(self.cells.shape), most):
            keys = ", ".join(":" if n == self.axis else str(x) for n, x in enumerate(place))
            found[f"[{keys}]" * (self.ndim > 1)] = Sample(self.cells[place], self.trials)
        return found

    def items(self) -> Sample:
        """Give all of its items."""
        if self.cells.size == 1:
            return Sample(self.cells.item(), self.trials, self.is_sorted)
        row = Term.listing("sorted([*])", self.cells.ravel())
        return Sample(Term.of_law(row.law.flattened()), self.size)

    def __iter__(self) -> Any:
        return (self[n] for n in range(self.shape[0])) if self.axis else stop(BY_LUCK)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if method != "__call__" or options or ufunc.nout != 1 or ufunc.signature:
            return Unknown(_UNFOLLOWED)
        name, kinds = ufunc.__name__, {_specimen(x).dtype.kind for x in inputs}
        template = f"np.{name}({', '.join(['{}'] * len(inputs))})"
        if name in _SIGNS:
            template = f"{{}} {_SIGNS[name]} {{}}"
        elif kinds == {"b"}:
            template = _OF_FLAGS.get(name, template)
        elif kinds <= set("bif"):
            template = _OF_NUMBERS.get(name, template)
        return mapped(template, ufunc, inputs)

    def _operated(self, name: str, is_reflected: bool, *other: Any) -> Any:
        if any(isinstance(x, Unknown) for x in other):
            return other[0]
        return getattr(np, name)(*(*other, self) if is_reflected else (self, *other))

    def _updated(self, name: str, other: Any) -> Any:
        self[...] = self._operated(name, False, other)
        return self

    def astype(self, dtype: Any) -> "Array":
        if np.dtype(dtype) == self.dtype:
            return self.copy()
        cast = _CASTS.get(np.dtype(dtype).kind) or stop(_UNFOLLOWED)
        return mapped(cast + "({})", lambda x: x.astype(dtype), [self])

    def copy(self) -> "Array":
        made = Array(self.cells.copy(), self.axis, self.trials, self.dtype)
        made.is_sorted = self.is_sorted
        return made

    def __getitem__(self, key: Any) -> Any:
        if type(key) is Array and key.dtype.kind == "b" and key.ndim == 1 and not self.axis:
            return self._kept(key)
        if self.ndim == 1 and isinstance(key, int | np.integer):
            return self.items()[int(key)]
        if any(isinstance(x, Array | Unknown) for x in (key if type(key) is tuple else [key])):
            return Unknown(_UNFOLLOWED)
        made = rearranged(lambda x: x[key], self)
        if type(made) is not Array:
            return made
        whole = np.broadcast_to(
            False, [max(int(x), 3) if x is self.trials else x for x in self.shape]
        )
        is_whole = whole[key].shape[made.axis] == whole.shape[self.axis]
        return made if is_whole else Unknown(BY_LUCK)

    def _kept(self, mask: "Array") -> Any:
        """Give the trials for which the mask holds."""
        _require_same_trials([self, mask])
        joint = Term.listing("(*)", [mask.cells.item(), *self.cells.ravel()]).law
        if not (size := count_of(self.trials, joint.chance(operator.itemgetter(0)))):
            return np.empty((0, *self.shape[1:]), self.dtype)
        kept = joint.given(operator.itemgetter(0))
        cells = of_terms([Term.of_law(kept.part(n + 1)) for n in range(self.cells.size)])
        return Array(cells.reshape(self.cells.shape), 0, size, self.dtype)

    def __setitem__(self, key: Any, value: Any) -> None:
        if type(key) is Array and key.dtype.kind == "b" and np.ndim(_specimen(value)) == 0:
            key, value = ..., where(key, value, self)
        part = self[key]
        if type(part) is not Array or not np.shares_memory(part.cells, self.cells):
            stop(_UNFOLLOWED)
        if isinstance(value, Unknown):
            stop(value.why)
        cast = "{1}" if _specimen(value).dtype == self.dtype else _CASTS[self.dtype.kind] + "({1})"
        part.cells[...] = mapped(cast, lambda old, _: old, [part, value]).cells

    def along(self, axis: int, dtype: Any, work: Callable[[list[Any]], Sequence[Any]]) -> "Array":
        """Give the array in which each line of one trial's items is replaced by another."""
        lines = np.moveaxis(self.cells, axis, -1)
        made = [x for line in lines.reshape(-1, lines.shape[-1]) for x in work(list(line))]
        cells = np.moveaxis(of_terms(made).reshape(*lines.shape[:-1], -1), -1, axis)
        return Array(cells, self.axis, self.trials, dtype)

    def reduced(self, name: str, axis: Any = None, keepdims: bool = False, **options: Any) -> Any:
        """Give its sum, mean or the like. A `ddof` makes no difference to endlessly many trials."""
        if axis is None or axis % self.ndim == self.axis:
            return Unknown(_UNFOLLOWED) if keepdims else self._over_trials(name, axis is None)
        dtype = getattr(np, name)(np.ones(2, self.dtype), **options).dtype
        if options or name not in WITHIN:
            extra = "".join(f", {key}={x!r}" for key, x in options.items())
            work = lambda xs: [Term.listing(f"np.{name}([*]{extra})", xs)]  # noqa: E731
        else:
            work = lambda xs: [WITHIN[name](xs)]  # noqa: E731
        made = self.along(axis := axis % self.ndim, dtype, work)
        return made if keepdims else rearranged(lambda x: x.squeeze(axis), made)

    def _over_trials(self, name: str, is_all: bool) -> Any:
        if name not in OVER:
            return Unknown(BY_LUCK)
        if self.ndim == 1 or (is_all and name not in WITHIN):
            return OVER[name](self.items())
        if is_all:
            each = Sample(WITHIN[name](list(self.cells.ravel())), self.trials)
            return OVER["sum" if name == "count_nonzero" else name](each)
        if self.cells.size > _MOST_COLUMNS:
            return Unknown("it is not clear which axis of this array has the trials")
        columns = self.cells.squeeze(self.axis)
        found = [OVER[name](Sample(x, self.trials)) for x in columns.ravel()]
        if len(found) > _FEW_COLUMNS and len(set(map(repr, found))) == 1:
            return Unknown("these columns differ only by luck")
        return np.array(found).reshape(columns.shape)

    def cumsum(self, axis: Any = None) -> Any:
        if axis is None or axis % self.ndim == self.axis:
            return Unknown("a running total is a matter of luck")
        dtype = np.cumsum(np.ones(1, self.dtype)).dtype
        return self.along(axis, dtype, lambda xs: list(accumulate(xs, plus, initial=0))[1:])

    def sort(self, axis: int = -1) -> None:
        if self.ndim == 1:
            self.cells[0], self.is_sorted = self.items().in_order().term, True
        elif axis % self.ndim == self.axis:
            stop(_UNFOLLOWED)
        else:
            self.cells[...] = self.along(axis, self.dtype, in_order).cells

    def tolist(self) -> list[Any]:
        return self.rows(as_lists=True).as_list()

    def reshape(self, *shape: Any) -> Any:
        """Cut a row of single draws into trials of a few each."""
        first, *rest = shape[0] if isinstance(shape[0], tuple | list) else shape
        size = math.prod(rest)
        if (
            self.ndim > 1
            or min(rest, default=0) < 1
            or size > MOST_CELLS
            or type(self.trials) is not int
        ):
            return Unknown(_UNFOLLOWED)
        if (
            self.trials % size
            or first not in (-1, self.trials // size)
            or self.trials < SOME * size
        ):
            return Unknown(_UNFOLLOWED)
        cells = of_terms(self.cells.item().in_groups(size)).reshape(1, *rest)
        return Array(cells, 0, self.trials // size, self.dtype)

    def flatten(self) -> "Array":
        return Array(of_terms([(found := self.items()).term]), 0, found.size, self.dtype)

    ravel = flatten

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Unknown(_UNFOLLOWED)

    def _needed(self, *_: object, **__: object) -> Any:
        stop(BY_LUCK)

    __repr__ = __str__ = __format__ = __bool__ = __array__ = __len__ = _needed


for _name in REDUCTIONS:
    setattr(Array, _name, partialmethod(Array.reduced, _name))
for _name, _ufunc in _OPERATORS.items():
    setattr(Array, f"__{_name}__", partialmethod(Array._operated, _ufunc, False))
    setattr(Array, f"__r{_name}__", partialmethod(Array._operated, _ufunc, True))
    setattr(Array, f"__i{_name}__", partialmethod(Array._updated, _ufunc))
for _name, _ufunc in (
    *zip(COMPARING, _SIGNS, strict=True),
    *{"neg": "negative", "abs": "absolute", "invert": "invert"}.items(),
):
    setattr(Array, f"__{_name}__", partialmethod(Array._operated, _ufunc, False))


def _nested(cells: Any) -> Any:
    return Term.listing("[*]", list(map(_nested, cells))) if type(cells) is np.ndarray else cells


def _specimen(value: Any) -> Any:
    """Give an array with the type of the value's items."""
    return np.ones(1, value.dtype) if type(value) is Array else np.asarray(value)


def _require_same_trials(arrays: Sequence[Array]) -> None:
    first = arrays[0]
    for other in arrays[1:]:
        is_aligned = other.ndim - other.axis == first.ndim - first.axis
        is_sorted = (first.is_sorted or other.is_sorted) and other is not first
        if not is_aligned or is_sorted or float(other.trials) != float(first.trials):
            stop(_UNFOLLOWED)


def _cells(value: Any, like: Array) -> Any:
    """Give one trial's part of an operand. A real array must be the same for every trial."""
    if type(value) is Array:
        return value.cells
    cells, axis = np.asarray(value), like.axis - like.ndim
    if cells.ndim >= -axis and cells.shape[axis] > 1:
        first = cells.take([0], axis)
        if cells.shape[axis] != like.trials or (cells != first).any():
            stop("this treats the trials differently, by their places in an array")
        cells = first
    return of_terms([value]).reshape(()) if type(value) is Ideal else cells.astype(object)


def mapped(
    template: str | Callable[..., Term], real: Callable[..., Any], operands: Sequence[Any]
) -> Array:
    """Apply a template item by item. `real` does the same to real arrays, and shows the type."""
    _require_same_trials(arrays := [x for x in operands if type(x) is Array])
    with np.errstate(all="ignore"):
        specimens = (x if type(x) in (int, float) else _specimen(x).flat[:1] for x in operands)
        dtype = np.asarray(real(*specimens)).dtype
    parts = np.broadcast_arrays(*(_cells(x, arrays[0]) for x in operands))
    make = partial(Term, template) if isinstance(template, str) else template
    cells = of_terms([make(*xs) for xs in zip(*(x.flat for x in parts), strict=True)])
    axis = parts[0].ndim - arrays[0].ndim + arrays[0].axis
    return Array(cells.reshape(parts[0].shape), axis, arrays[0].trials, dtype)


def where(test: Any, yes: Any, no: Any) -> Array:
    return mapped("{1} if {0} else {2}", np.where, [test, yes, no])


def rearranged(move: Callable[..., Any], *arrays: Array) -> Any:
    """Move the items about, and find the new axis by moving two numbered trials in the same way."""
    if any(x.is_sorted or float(x.trials) != float(arrays[0].trials) for x in arrays):
        return Unknown(_UNFOLLOWED)
    pairs = [np.indices(x.cells.repeat(2, x.axis).shape)[x.axis] for x in arrays]
    try:
        numbers = np.asarray(move(*pairs))
    except (IndexError, ValueError):
        return Unknown(BY_LUCK)
    for axis in (n for n, size in enumerate(numbers.shape) if size == 2):
        if (numbers == np.indices(numbers.shape)[axis]).all():
            dtype = np.result_type(*(x.dtype for x in arrays))
            return Array(move(*(x.cells for x in arrays)), axis, arrays[0].trials, dtype)
    return Unknown(BY_LUCK)

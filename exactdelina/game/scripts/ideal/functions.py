"""Python's own functions and methods, as they act on samples and on ideal numbers."""

import copy
import inspect
import math
import statistics
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from importlib import import_module
from typing import Any

from exactdelina.base.layout import words
from exactdelina.game.scripts.ideal import numbers
from exactdelina.game.scripts.ideal.numbers import IS_REPEATED, Ideal
from exactdelina.game.scripts.ideal.samples import Endless, Results, Sample, commonest, zipped
from exactdelina.game.scripts.ideal.unknown import Repeats, Unknown, stop
from exactdelina.real.number import Real

_MOST_ITEMS = 10_000
_TIED = "which of these comes first is a matter of luck, as they tie"
_LINEAR = words("sum fsum mean fmean average len float int round list tuple zip enumerate extend")


def numpy_side() -> Any:
    """Give the functions for arrays, if the script has loaded NumPy."""
    name = "exactdelina.game.scripts.ideal.array_functions"
    return (sys.modules.get(name) or import_module(name)) if "numpy" in sys.modules else None


def is_array(value: Any) -> bool:
    cls = type(value)
    return cls.__name__ == "Array" and cls.__module__.startswith("exactdelina.")


def as_sample(value: Any) -> Any:
    """Give what a loop over the value goes through, if that is a sample; or else the value."""
    return value.rows() if is_array(value) and not value.axis else value


def _sorted(values: Sample) -> list[Any]:
    return values.in_order().as_list()


def _numbered(values: Sample, start: int = 0) -> list[Any]:
    made = Sample(values.term, values.size, values.is_sorted)
    made.is_numbered = True
    return made.as_list()


def _zip(*samples: Any, strict: bool = False) -> Any:
    if not all(type(x) is Sample for x in samples):
        return Unknown("this pairs the results with other values, by their order")
    return zipped(samples).as_list()


def _ranked(choose: Callable[..., Any]) -> Callable[..., Any]:
    return lambda values, *, default=None: values.extreme(choose is max)


def _quantiles(values: Sample, *, n: int = 4, method: str = "exclusive") -> list[Any]:
    """Among endlessly many results, its two methods agree."""
    return [values.quantile(Fraction(k, n)) for k in range(1, n)]


_OF_SAMPLES: dict[Any, Callable[..., Any]] = {
    len: lambda values: values.size,
    bool: lambda values: True,
    sum: lambda values, start=0: start + values.total(),
    math.fsum: lambda values: 1.0 * values.total(),
    min: _ranked(min),
    max: _ranked(max),
    any: lambda values: values.law.chance(bool) > 0,
    all: lambda values: not values.law.chance(lambda x: not x),
    sorted: _sorted,
    enumerate: _numbered,
    zip: _zip,
    set: lambda values: set(values.members()),
    Counter: Sample.counts,
    statistics.median: lambda values: values.quantile(0.5),
    statistics.quantiles: _quantiles,
    statistics.mode: Sample.mode,
    **dict.fromkeys([list, tuple, copy.copy, copy.deepcopy], Sample.as_list),
    **dict.fromkeys([statistics.mean, statistics.fmean], Sample.mean),
    **dict.fromkeys([statistics.variance, statistics.pvariance], Sample.variance),
    **dict.fromkeys([statistics.stdev, statistics.pstdev], Sample.deviation),
}


def _range(*ends: Any) -> Any:
    start, end = ends if len(ends) == 2 else (0, *ends)
    return Repeats(end - start)


def _fraction(top: Any, bottom: Any = 1) -> Any:
    exact = (top / bottom).value.exact
    return stop("this has no known fraction") if exact is None else exact


_OF_NUMBERS: dict[Any, Callable[..., Any]] = {
    float: lambda x: Ideal(x.value, x.spread),
    math.sqrt: numbers.sqrt,
    math.fabs: abs,
    range: _range,
    Fraction: _fraction,
}


def of_numbers(callee: Any, args: Sequence[Any]) -> Callable[..., Any] | None:
    """Give the exact form of a function that is given an ideal number."""
    found = _known(_OF_NUMBERS, callee)
    is_share = callee is range and not all(getattr(x, "is_whole", True) for x in args)
    return None if is_share or len(args) > 1 + (callee in (range, Fraction)) else found


def of_lists_of_numbers(callee: Any, args: Sequence[Any]) -> Callable[..., Any] | None:
    """Give the exact form of a mean, if that is of a list with ideal numbers."""
    means = statistics.mean, statistics.fmean, getattr(sys.modules.get("numpy"), "mean", None)
    if len(args) != 1 or type(args[0]) is not list or not any(callee is x for x in means):
        return None
    return (lambda values: sum(values) / len(values)) if Ideal in map(type, args[0]) else None


def of_rankings(callee: Any, args: Sequence[Any], options: dict[str, Any]) -> Any:
    """Give the best of some keys, unless ideal numbers tie for that; or else NotImplemented."""
    if (callee is max or callee is min) and len(args) == 1 and options.get("key"):
        items = list(args[0])
        scores = list(map(options["key"], items))
        if not items:
            return callee(items, **options)
        best = callee(range(len(items)), key=scores.__getitem__)
        if type(top := scores[best]) is Ideal and sum(map(top.ties, scores)) > 1:
            return Unknown(_TIED)
        return items[best]
    counts, name = getattr(callee, "__self__", None), getattr(callee, "__name__", "")
    is_search = (
        name == "index" and type(counts) in (list, tuple) and args and type(args[0]) is Ideal
    )
    if is_search and sum(map(args[0].ties, counts or ())) > 1:
        return Unknown(_TIED)
    if name in ("argmax", "argmin") and _has_tied_extreme(name, args[0] if args else counts):
        return Unknown(_TIED)
    if type(counts) is Counter and callee.__name__ == "most_common" and len(args) == 1 and args[0]:
        return commonest(counts, args[0])
    return NotImplemented


def _has_tied_extreme(name: str, values: Any) -> bool:
    """Tell whether a row of floats, which may have been totals, has its extreme twice."""
    values = values.tolist() if hasattr(values, "tolist") else values
    if type(values) not in (list, tuple) or not all(isinstance(x, float) for x in values):
        return False
    floats = list(map(float, values))
    return bool(floats) and floats.count(max(floats) if name == "argmax" else min(floats)) > 1


def is_a_matter_of_luck(callee: Any, args: Sequence[Any]) -> bool:
    """Tell whether a function that takes plain floats would make too much of some totals."""
    if getattr(callee, "__name__", "") in _LINEAR:
        return False
    rows = (x for x in args if type(x) in (list, tuple) and len(x) <= _MOST_ITEMS)
    listed = [x for row in rows for x in row if type(x) is Ideal and x.spread]
    alone = (x for x in args if type(x) is Ideal)
    return bool(listed and IS_REPEATED.get()) or not all(x.is_clear_of(Real(0)) for x in alone)


def _known(table: dict[Any, Any], callee: Any) -> Any:
    return next((x for key, x in table.items() if key is callee), None)


def of_samples(callee: Any, args: Sequence[Any], options: dict[str, Any]) -> Any:
    """Give the result of a call that is given a sample or an array, or else NotImplemented."""
    if (numpy := numpy_side()) and (found := numpy.function_for(callee, args, options)):
        return found(*args, **options)
    if args and is_array(args[0]) and (callee in (len, sum, abs) and len(args) == 1):
        array = args[0]
        return array.shape[0] if callee is len else abs(array) if callee is abs else array.sum(0)
    args = list(map(as_sample, args))
    if not args or type(args[0]) is not Sample or not (found := _known(_OF_SAMPLES, callee)):
        return NotImplemented
    if args[0].is_numbered and callee is not list:
        return NotImplemented
    try:
        inspect.signature(found).bind(*args, **options)
    except TypeError:
        return NotImplemented
    return found(*args, **options)


def of_endless(callee: Any, args: Sequence[Any], options: dict[str, Any]) -> Any:
    """Give the result of a call on the first of endlessly many items, or else NotImplemented."""
    if len(args) != 1 or options or not isinstance(items := args[0], Endless):
        return NotImplemented
    if items.total is not None:
        return items.total if callee is sum else NotImplemented
    if callee is dict and hasattr(type(items), "items"):
        return items
    return Endless(items.first) if callee in (sorted, list) else NotImplemented


def of_method(holder: Any, seen: Any, name: str, args: Sequence[Any], options: Any) -> Any:
    """Call a method of a real container, which is `seen` as a sample or is given one."""
    given = as_sample(args[0]) if len(args) == 1 and not options else None
    if type(seen) is Sample:
        if name == "count" and len(args) == 1:
            return seen.count(args[0])
        if name == "copy":
            return seen.as_list()
        if name == "clear":
            return holder.clear()
        if name == "sort" and not options:
            holder[:] = _sorted(seen)
            return None
    elif type(given) is Sample and name == "extend" and holder == []:
        return holder.append(Results(given))
    elif type(given) is Sample and name == "update" and type(holder) is Counter:
        counts = given.counts()
        return stop(counts.why) if isinstance(counts, Unknown) else holder.update(counts)
    return NotImplemented

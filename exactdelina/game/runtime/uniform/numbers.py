"""`random()`: a number that is only known to lie in an interval, until a question splits it."""

from __future__ import annotations

import math
import operator
import sys
import weakref
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from itertools import pairwise
from typing import Any, NoReturn

from exactdelina.base.rationals import cleared
from exactdelina.game.runtime.context import allow_options, current, pick, pick_by, playing, refuse
from exactdelina.game.runtime.draws.values import successes
from exactdelina.game.runtime.floats import meant

CONTINUOUS = (
    "a continuous random number is used as a number here; it can be compared with a chance, as "
    "in `random() < p`, or made whole, as in `int(random() * n)`"
)

_UFUNCS: dict[str, Any] = {
    **{"add": operator.add, "subtract": operator.sub, "multiply": operator.mul},
    **{"divide": operator.truediv, "true_divide": operator.truediv, "negative": operator.neg},
    **{"less": operator.lt, "less_equal": operator.le},
    **{"greater": operator.gt, "greater_equal": operator.ge},
    **{"floor": math.floor, "ceil": math.ceil, "rint": round, "trunc": math.trunc},
    **{"absolute": abs, "fabs": abs, "positive": operator.pos, "floor_divide": operator.floordiv},
    **{"equal": operator.eq, "not_equal": operator.ne, "sign": lambda x: 1 if x > 0 else -1},
}
_ARRAYS = "exactdelina.game.runtime.draws.uniform_arrays"


class Continuous:
    """It stands for one or several uniform draws."""

    __slots__ = ()


class Span:
    """A span is what is known of one draw. Everything computed from the draw shares it."""

    __slots__ = ("__weakref__", "high", "low")

    def __init__(self) -> None:
        self.low, self.high = Fraction(0), Fraction(1)
        if (context := playing.context) and context.may_choose:
            context.spans.append(weakref.ref(self))


def _refused(*_: object) -> NoReturn:
    refuse(CONTINUOUS)


def _with_a_number(real: Callable[[Any, Any], Any]) -> Callable[[Any], Any]:
    """Leave an array to its own method, and give what is no number the error that a float would."""

    def decorator(method: Callable[[ContinuousDraw, Any], Any]) -> Any:
        def checked(self: ContinuousDraw, other: Any) -> Any:
            if getattr(other, "shape", ()):
                return NotImplemented
            if other is None or type(other) in (str, list, tuple, dict, set, Decimal):
                answer = real(0.5, other)
                if type(other) is not Decimal:
                    return answer
            return method(self, other)

        return checked

    return decorator


def _comparison(relation: Callable[[Any, Any], bool]) -> Any:
    @_with_a_number(relation)
    def method(self: ContinuousDraw, other: Any) -> Any:
        if issubclass(type(other), float) and not math.isfinite(other):
            return self._as_numpy("bool_", relation(0.0, other))
        difference = self._then(self._scale, self._offset - _number(other), other)
        is_above = difference._split([Fraction(0)])  # equality has chance 0
        return difference._as_numpy("bool_", relation(is_above, 0.5))

    return method


class ContinuousDraw(Continuous):
    """It stands for scale·u + offset, for an ideal uniform u and a scale other than 0."""

    __slots__ = ("_is_numpy", "_offset", "_scale", "_span")

    def __init__(
        self, span: Span | None = None, scale: Any = 1, offset: Any = 0, is_numpy: bool = False
    ) -> None:
        self._span, self._scale, self._offset = span or Span(), Fraction(scale), Fraction(offset)
        self._is_numpy = is_numpy  # it stands for a float64

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # A Fraction would ask a float for its value, and leaves anything else to its own methods.
        if sys._getframe(1).f_globals["__name__"] == "fractions":
            return ContinuousDraw
        return type(self._as_numpy("float64", 0.0))

    def _then(self, scale: Fraction, offset: Fraction, other: Any) -> ContinuousDraw:
        return ContinuousDraw(self._span, scale, offset, self._is_numpy or hasattr(other, "dtype"))

    def _as_numpy(self, kind: str, value: Any) -> Any:
        return getattr(sys.modules["numpy"], kind)(value) if self._is_numpy else value

    def as_numpy(self) -> ContinuousDraw:
        return ContinuousDraw(self._span, self._scale, self._offset, is_numpy=True)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        numpy, name = sys.modules["numpy"], ufunc.__name__
        if method != "__call__" or name not in _UFUNCS:
            _refused()
        if options or any(numpy.ndim(x) for x in inputs if type(x) is not ContinuousDraw):
            return import_module(_ARRAYS).applied(ufunc, method, inputs, options)
        answer = _UFUNCS[name](
            *(x.as_numpy() if type(x) is ContinuousDraw else numpy.array(x).item() for x in inputs)
        )
        return numpy.float64(answer) if type(answer) in (int, float) else answer

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return import_module(_ARRAYS).called(function, args, options)

    def _ends(self) -> list[Fraction]:
        return sorted(self._scale * u + self._offset for u in (self._span.low, self._span.high))

    def _split(self, cuts: list[Fraction]) -> int:
        """Count the rising `cuts` that lie below the number, and narrow the span to match."""
        low, high = self._ends()
        edges = [low, *(min(max(cut, low), high) for cut in cuts), high]
        index = pick_by([b - a for a, b in pairwise(edges)])
        self._narrow(*edges[index : index + 2])
        return index

    def _narrow(self, *ends: Fraction) -> None:
        self._span.low, self._span.high = sorted((x - self._offset) / self._scale for x in ends)

    def __floor__(self) -> int:
        low, high = self._ends()
        first, last = math.floor(low), math.ceil(high)
        allow_options(last - first)
        if last - first < 3:
            return first + self._split(list(map(Fraction, range(first + 1, last))))
        (head, whole, tail), _ = cleared([first + 1 - low, Fraction(1), high - (last - 1)])
        found = first + pick([head, *[whole] * (last - first - 2), tail])
        self._narrow(max(low, Fraction(found)), min(high, Fraction(found + 1)))
        return found

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __trunc__(self) -> int:
        return (whole := math.floor(self)) + (whole < 0)

    __int__ = __trunc__

    def __round__(self, places: int | None = None) -> Any:
        unit = Fraction(10) ** -(places or 0)
        whole: int = math.floor(self / unit + Fraction(1, 2))
        return whole if places is None else self._as_numpy("float64", float(whole * unit))

    @_with_a_number(operator.floordiv)
    def __floordiv__(self, other: Any) -> Any:
        share = self / other
        if type(share) is not ContinuousDraw:
            return share
        return share._as_numpy("float64", float(math.floor(share)))

    @_with_a_number(operator.add)
    def __add__(self, other: Any) -> ContinuousDraw:
        return self._then(self._scale, self._offset + _number(other), other)

    @_with_a_number(operator.mul)
    def __mul__(self, other: Any) -> Any:
        if not (factor := _number(other)):
            return self._then(self._scale, self._offset, other)._as_numpy("float64", 0.0)
        return self._then(self._scale * factor, self._offset * factor, other)

    @_with_a_number(operator.truediv)
    def __truediv__(self, other: Any) -> Any:
        if not _number(other):
            return self._as_numpy("float64", 1.0 if self > 0 else -1.0) / other
        return self._then(self._scale / _number(other), self._offset / _number(other), other)

    @_with_a_number(operator.sub)
    def __sub__(self, other: Any) -> ContinuousDraw:
        return self._then(self._scale, self._offset - _number(other), other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> ContinuousDraw:
        return self

    def __abs__(self) -> Any:
        return self if self > 0 else -self

    def __eq__(self, other: Any) -> Any:
        if type(other) is ContinuousDraw:
            _refused()
        return self._as_numpy("float64", math.nan) == other

    def __ne__(self, other: Any) -> Any:
        if type(other) is ContinuousDraw:
            _refused()
        return self._as_numpy("float64", math.nan) != other

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("shape", "dtype"):
            raise AttributeError(name)
        if name in ("tolist", "item") and self._is_numpy:
            return lambda: ContinuousDraw(self._span, self._scale, self._offset)
        _refused()

    __radd__, __rmul__ = __add__, __mul__
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __float__ = __complex__ = __hash__ = __repr__ = __format__ = __reduce_ex__ = _refused
    __array__ = _refused
    __pow__ = __rpow__ = __mod__ = __rmod__ = __rtruediv__ = __rfloordiv__ = _refused
    __divmod__ = __rdivmod__ = _refused


def split_all(draws: list[Any], cut: float) -> None:
    """Settle on which side of a cut some draws lie, where it only matters how many are on each.

    Among draws of which the same is known, that number is binomial.
    """
    if not math.isfinite(cut) or any(type(x) is not ContinuousDraw for x in draws):
        return
    groups = defaultdict[Any, list[Span]](list)
    for x in draws:
        at = (_number(cut) - x._offset) / x._scale
        groups[x._span.low, at, x._span.high].append(x._span)
    for (low, at, high), spans in groups.items():
        if low < at < high:
            below = successes(len(spans), *((at - low) / (high - low)).as_integer_ratio())
            for place, span in enumerate(spans):
                span.low, span.high = (low, at) if place < below else (at, high)


def between(low: Any, high: Any) -> Any:
    if not {type(low), type(high)} <= {int, float, ContinuousDraw}:
        low + (high - low) * 0.5  # for its errors
    width, is_numpy = _number(high) - _number(low), hasattr(low, "dtype") or hasattr(high, "dtype")
    return (
        ContinuousDraw(None, width, _number(low), is_numpy) if width else low + (high - low) * 0.5
    )


def _number(value: Any) -> Fraction:
    number = None if type(value) is ContinuousDraw else meant(value, current().notes)
    return _refused() if number is None else number

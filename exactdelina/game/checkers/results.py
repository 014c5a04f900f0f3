"""Results by value, and `Counted`, which stands for a total that was kept out of the states."""

from __future__ import annotations

import math
import numbers
import operator
import sys
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import Any, NoReturn

from exactdelina.chains.model import RewardStructure
from exactdelina.game.runtime.context import Signal, current
from exactdelina.game.runtime.floats import meant, tidied
from exactdelina.game.runtime.heap.constants import is_fixed
from exactdelina.game.runtime.heap.kinds import kind_of
from exactdelina.game.runtime.heap.snapshots import BY_IDENTITY
from exactdelina.game.runtime.parameters import Parameter
from exactdelina.game.runtime.scaling import Scaling
from exactdelina.game.runtime.uniform.numbers import Continuous, ContinuousDraw


class Refine(Signal):
    """A question needs to tell the totals of a reward structure apart, from `low` to `high`."""

    def __init__(self, structure: RewardStructure, low: float, high: float) -> None:
        self.structure, self.low, self.high = structure, low, high


def _comparison(relation: Callable[[Any, Any], bool]) -> Callable[[Counted, Any], bool]:
    def method(self: Counted, other: Any) -> Any:
        if type(other) is Counted:
            self.needs_all()
        if not isinstance(other, numbers.Real):
            return NotImplemented
        if isinstance(other, float) and not math.isfinite(other):
            return relation(0, other)
        if not isinstance(other, int | float | Fraction):
            self.needs_all()
        tie = (Fraction(as_read(other) if self.is_float else other) - self.shift) / self.scale
        if self.low <= tie <= self.high:
            current().stop(Refine(self.structure, math.floor(tie), math.ceil(tie)))
        return relation(self.scale if tie < self.low else -self.scale, 0)

    return method


class Counted:
    """It stands for scale·V + shift, for an integer V from `low` to `high`.

    V is the total of a reward structure, plus `last`. It answers what holds for every such V.
    Anything else raises `Refine`.
    """

    __slots__ = ("high", "last", "low", "scale", "shift", "structure")

    def __init__(
        self,
        structure: RewardStructure,
        last: int,
        low: float,
        high: float,
        scale: Any = 1,
        shift: int = 0,
    ) -> None:
        self.structure, self.last, self.low, self.high = structure, last, low, high
        self.scale, self.shift = scale, shift

    @property
    def is_float(self) -> bool:
        """Tell whether it has had a `Scaling`, which makes its scale a `Fraction`."""
        return type(self.scale) is Fraction

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return float if self.is_float else int

    def needs_all(self, *_: object, **__: object) -> NoReturn:
        current().stop(Refine(self.structure, -math.inf, math.inf))

    def _then(self, times: Any, plus: Any) -> Any:
        if type(times) is not int or type(plus) is not int or self.is_float:
            self.needs_all()
        scale, shift = self.scale * times, self.shift * times + plus
        return (
            Counted(self.structure, self.last, self.low, self.high, scale, shift)
            if scale
            else shift
        )

    def __add__(self, other: Any) -> Any:
        return self._then(1, other)

    def __sub__(self, other: Any) -> Any:
        return self._then(1, -other)

    def __rsub__(self, other: Any) -> Any:
        return self._then(-1, other)

    def __mul__(self, other: Any) -> Any:
        return self._then(other, 0)

    def __neg__(self) -> Any:
        return self._then(-1, 0)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __getattr__(self, name: str) -> Any:
        if not hasattr(cls := self.__class__, name):
            raise AttributeError(f"{cls.__name__!r} object has no attribute {name!r}")
        self.needs_all()

    __radd__, __rmul__ = __add__, __mul__
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)


_UNARY = "hash repr str format index int float round floor ceil trunc abs pos invert reduce_ex"
_UNARY += " array array_ufunc"
_BINARY = "truediv floordiv mod divmod pow lshift rshift and or xor"
for _name in *_UNARY.split(), *_BINARY.split(), *(f"r{name}" for name in _BINARY.split()):
    setattr(Counted, f"__{_name}__", Counted.needs_all)


def plain(value: Any) -> Any:
    """Give NumPy's arrays as lists, its scalars as Python's, and floats as they are read."""
    cls, numpy = type(value), sys.modules.get("numpy")
    if numpy and issubclass(cls, numpy.ndarray | numpy.generic):
        return plain(value.tolist()) if value.dtype.kind == "f" else value.tolist()
    if cls is float:
        return tidied(value)
    if issubclass(cls, Continuous) and cls is not ContinuousDraw:
        return plain(value.tolist())
    if cls in (list, tuple, set, frozenset):
        return cls(map(plain, value))
    return {plain(k): plain(x) for k, x in value.items()} if cls is dict else value


def by_value(value: Any) -> Hashable:
    """Give a key that is equal for equal results.

    An object counts by its class and its attributes, unless it is a script's own.
    """
    cls: Any = type(value)
    if cls in (int, bool, str, Counted, ContinuousDraw) or value is None:
        return value  # type: ignore[no-any-return]
    if cls is Parameter:
        return cls, value.element
    if hasattr(value, "tolist") and (simple := plain(value)) is not value:
        return by_value(simple)
    if isinstance(value, float):
        return (float, "nan") if math.isnan(value) else as_read(value)
    if isinstance(value, tuple | list):
        base = tuple if isinstance(value, tuple) else list
        return base, *(by_value(x) for x in value)
    if isinstance(value, set | frozenset):
        return set, frozenset(by_value(x) for x in value)
    if isinstance(value, dict):
        if all(type(key) is str for key in value):  # so that a total in it need not be hashed
            return dict, *((key, by_value(value[key])) for key in sorted(value))
        return dict, frozenset((by_value(k), by_value(x)) for k, x in value.items())
    if id(value) in BY_IDENTITY and cls.__eq__ is object.__eq__:
        return cls, id(value)
    kind = None if is_fixed(value) or isinstance(value, numbers.Number) else kind_of(cls)
    if kind and kind.read and not callable(value):
        own = getattr(value, "__dict__", None)
        rest = kind.read(value)[0 if own is None else 1 + 2 * len(own) :]
        return cls, by_value(own), *map(by_value, rest)
    return value  # type: ignore[no-any-return]


def as_read(number: Any) -> Any:
    """Give a finite float as the fraction that it stands for, and anything else as it is."""
    is_float = issubclass(type(number), float) and math.isfinite(number)
    return meant(number, set()) if is_float else number


def with_part(value: Any, structure: RewardStructure, part: Any) -> Any:
    """Give a fresh result with another value for the part that a reward structure names."""
    if not structure:
        return part
    if type(value) is tuple:
        return tuple(part if (i,) == structure else x for i, x in enumerate(value))
    value[structure[0]] = part
    return value


def scaled(value: Any) -> Any:
    """Give the result that a count with its `Scaling` stands for, and any other as it is."""
    if type(value) is not tuple or len(value) != 2 or type(value[1]) is not Scaling:
        return value
    count, scaling = value
    if type(count) is not Counted:
        return scaling.applied(count)
    return Counted(count.structure, count.last, count.low, count.high, scaling.exact)


def fixed_part(total: Counted) -> Any:
    """Give the value that it would have if the rewards added up to 0."""
    return total.scale * total.last + total.shift


def totals_in(key: Any) -> Iterator[Counted]:
    """Give each total inside a key that `by_value` has made."""
    if type(key) is Counted:
        yield key
    elif type(key) is tuple:
        for part in key:
            yield from totals_in(part)


def has_draws(key: Any) -> bool:
    """Tell whether there is a continuous number inside a key that `by_value` has made."""
    return type(key) is ContinuousDraw or (type(key) is tuple and any(map(has_draws, key)))


def with_floats(value: Any) -> Any:
    """Give a result of the same shape, with a float in the place of each continuous number."""
    if type(value) in (tuple, list):
        return type(value)(map(with_floats, value))
    if type(value) is dict:
        return {key: with_floats(x) for key, x in value.items()}
    return 0.5 if type(value) is ContinuousDraw else value


def order(value: Any) -> tuple[Any, ...]:
    """Give a key that sorts numbers, then text, then collections item by item, then the rest."""
    if isinstance(value, numbers.Real) and value == value:
        return 0, value
    if isinstance(value, str):
        return 1, value
    if isinstance(value, tuple | list):
        return 2, [order(x) for x in value]
    if isinstance(value, dict):
        return 3, [order(x) for x in value.items()]
    return (4, sorted(map(order, value))) if isinstance(value, set | frozenset) else (5,)

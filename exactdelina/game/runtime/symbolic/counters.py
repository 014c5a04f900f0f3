"""Stand-ins for values far out, on which a step is run to learn what it does for all of them.

Each answers only what holds for every value that it stands for. Anything else raises `Unprovable`,
which is kept in the context, so that no `except` of the game's can hide it.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn, Self

from exactdelina.base.layout import words
from exactdelina.game.runtime.context import WHOLE_TYPES, Signal, current

MULTIPLIED = "a growing value is multiplied, divided or used as a chance"
LOOKED_UP = "a growing value is used as an index, a key or text"
_LONGEST_PERIOD = 420


class Unprovable(Signal):
    def __init__(self, reason: str) -> None:
        self.reason = reason


class Detail(NamedTuple):
    """It says how much the stand-ins keep."""

    period: int = 1  # the counter is known modulo this
    cap: int = 2  # a total of dice is known up to this
    lowest: int = 0  # dice of a pool
    highest: int = 0


class NeedsDetail(Signal):
    def __init__(self, detail: Detail) -> None:
        self.detail = detail


class Probe:
    """A probe is one symbolic run.

    What it finds holds for every level N ≥ `threshold`, which may reach `most`.
    """

    def __init__(self, detail: Detail) -> None:
        self.detail, self.threshold, self.most = detail, -math.inf, math.inf
        self.goes_on: bool | None = None  # the answer for a `Many`, if one is expected
        self.was_asked = False

    def needs(self, level: int) -> None:
        if level > self.most:
            give_up("its rule changes further out than was explored")
        self.threshold = max(self.threshold, level)


def give_up(reason: str) -> NoReturn:
    current().stop(Unprovable(reason))


class Symbol:
    """A symbol is saved by its `parts`, which are the arguments that made it."""

    __slots__ = ("parts",)
    __array_ufunc__ = None  # so that NumPy leaves its operators to us
    parts: tuple[Any, ...]
    stands_for: type = int
    misuse = MULTIPLIED

    def __new__(cls, *parts: Any) -> Self:
        made = object.__new__(cls)
        made.parts = parts
        return made

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return self.stands_for

    def refuse(self, *_: object, **__: object) -> NoReturn:
        give_up(self.misuse)

    def __getattr__(self, name: str) -> NoReturn:
        self.refuse()


_NAMING = "hash repr str format index reduce_ex"
_UNARY = "bool int float complex round floor ceil trunc abs neg pos invert array sizeof dir"
_UNARY += " len iter reversed contains getitem eq ne lt le gt ge"
_BINARY = words("add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor")
for _name in *words(_UNARY), *_BINARY, *(f"r{name}" for name in _BINARY):
    setattr(Symbol, f"__{_name}__", Symbol.refuse)
for _name in words(_NAMING):
    setattr(Symbol, f"__{_name}__", lambda *_: give_up(LOOKED_UP))


def _is_whole(value: Any) -> bool:
    return type(value) in WHOLE_TYPES or type(value) is bool


def _far_comparison(relation: Callable[[Any, Any], Any]) -> Callable[[Far, Any], Any]:
    def method(self: Far, other: Any) -> Any:
        if other is None or type(other) in (str, tuple, list):
            return NotImplemented
        if type(other) is float and not math.isfinite(other):
            return relation(self.stands_for(0), other)
        if type(other) in (float, Fraction):
            scale, shift, cls = self.scale, self.shift - Fraction(other), self.stands_for
        else:
            scale, shift, cls = self.plus(other, -1)
        sign = (scale or shift) > 0
        if scale:
            # From the tie on, if a tie gives the same answer; and else from just past it.
            tie = Fraction(-shift, scale)
            is_alike = relation(0, 0) == relation(1 if sign else -1, 0)
            self.probe.needs(math.ceil(tie) if is_alike else math.floor(tie) + 1)
        return relation(cls((1 if sign else -1) if scale or shift else 0), 0)

    return method


class Far(Symbol):
    """It is scale·N + shift, of the type `stands_for`, for a probe's level N.

    The scale is not 0.
    """

    __slots__ = ()
    scale = property(lambda self: self.parts[0])
    shift = property(lambda self: self.parts[1])
    stands_for: Any = property(lambda self: self.parts[2])
    probe = property(lambda self: self.parts[3])

    def _type_with(self, other: Any) -> type:
        cls = other.stands_for if type(other) is Far else type(other)
        if cls not in WHOLE_TYPES and cls is not bool:
            give_up(other.misuse if issubclass(cls, Symbol) else MULTIPLIED)
        return type(self.stands_for(0) + cls(0))

    def plus(self, other: Any, times: int) -> tuple[int, int, type]:
        cls = self._type_with(other)
        scale, shift = other.parts[:2] if type(other) is Far else (0, int(other))
        return self.scale + times * scale, self.shift + times * shift, cls

    def _made(self, scale: int, shift: int, cls: Any) -> Any:
        return Far(scale, shift, cls, self.probe) if scale else cls(shift)

    def __add__(self, other: Any) -> Any:
        return self._made(*self.plus(other, 1))

    def __sub__(self, other: Any) -> Any:
        return self._made(*self.plus(other, -1))

    def __rsub__(self, other: Any) -> Any:
        return -(self - other)

    def __mul__(self, other: Any) -> Any:
        if not _is_whole(other):
            self.refuse()
        return self._made(self.scale * int(other), self.shift * int(other), self._type_with(other))

    def __divmod__(self, other: Any) -> Any:
        if not _is_whole(other) or not other:
            self.refuse()
        if self.scale % (divisor := int(other)):
            detail = self.probe.detail
            period = detail.period * abs(divisor) // math.gcd(self.scale, divisor)
            if period > _LONGEST_PERIOD:
                self.refuse()
            current().stop(NeedsDetail(detail._replace(period=period)))
        cls: Any = self._type_with(other)
        whole, rest = divmod(self.shift, divisor)
        return self._made(self.scale // divisor, whole, cls), cls(rest)

    def __floordiv__(self, other: Any) -> Any:
        return self.__divmod__(other)[0]

    def __mod__(self, other: Any) -> Any:
        return self.__divmod__(other)[1]

    def __neg__(self) -> Any:
        return self * -1

    def __abs__(self) -> Any:
        return self if self >= 0 else -self

    def __bool__(self) -> bool:
        return bool(self != 0)

    __radd__, __rmul__, __hash__ = __add__, __mul__, Symbol.__hash__
    __eq__, __ne__ = _far_comparison(operator.eq), _far_comparison(operator.ne)
    __lt__, __le__ = _far_comparison(operator.lt), _far_comparison(operator.le)
    __gt__, __ge__ = _far_comparison(operator.gt), _far_comparison(operator.ge)

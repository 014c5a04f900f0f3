"""`Ideal`: a total of an ideal run, which is a float to the script and is exact inside."""

import dis
import math
import operator
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from fractions import Fraction
from types import FrameType
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.guard import SCRIPT_MARK
from exactdelina.game.scripts.ideal.unknown import COMPARING, stop
from exactdelina.real.number import Real, at_hand

Spread = Callable[[], float] | None
_DIGITS = 16
_SURE = 6  # standard deviations, by which a total must clear a number that it is tested against
_LEAST_DIVISOR = 10  # that makes a share or a mean of a total

LUCKY = (
    "this turns on a total that luck could put on either side, as in one long game; to solve that "
    "game, put it in a function that returns its result"
)
# Whether the script repeats one experiment, and so looks at how its shares differ by luck.
IS_REPEATED = ContextVar("is_repeated", default=False)


class Ideal(float):
    """A total has a `spread`, which bounds its standard deviation over the script's own trials.

    A share or a mean has none, as it settles when the trials go on. One that `is_whole` would be
    an integer in a real run.
    """

    value: Real
    spread: Spread
    is_whole: bool

    def __new__(cls, value: Real, spread: Spread = None, is_whole: bool = False) -> "Ideal":
        made = super().__new__(cls, value.digits(_DIGITS + 4) if value else 0)
        made.value, made.spread, made.is_whole = value, spread, is_whole
        return made

    def __repr__(self) -> str:
        text = format(self.value, f".{_DIGITS}g")
        return text + ".0" * (not self.is_whole and text.lstrip("-").isdigit())

    __str__ = __repr__

    def __format__(self, spec: str) -> str:
        if spec.endswith("d") or (self.is_whole and not spec[-1:].isalpha() and self._is_integer()):
            return format(round(self.value), spec)
        if not spec:
            return repr(self)
        if not spec.endswith(tuple("eEfFgGn%")):
            spec += "g" if "." in spec else f".{_DIGITS}g"
        with suppress(InputError):
            return format(self.value, spec)
        return format(float(self), spec)

    def _is_integer(self) -> bool:
        return (exact := at_hand(self.value)) is not None and exact.denominator == 1

    def __round__(self, places: Any = None) -> Any:
        if places is None:
            return round(self.value)
        return Ideal(round(self.value, places), self.spread, self.is_whole)

    def __neg__(self) -> "Ideal":
        return Ideal(-self.value, self.spread, self.is_whole)

    def __pos__(self) -> "Ideal":
        return self

    def __abs__(self) -> "Ideal":
        self._require_clear_of(Real(0))
        return Ideal(abs(self.value), self.spread, self.is_whole)

    def __pow__(self, power: Any, _: None = None) -> Any:
        self._require_clear_of(Real(0))
        if power == 0.5 and self.value >= 0:
            return Ideal(self.value.sqrt())
        return Ideal(self.value**power) if type(power) is int else float(self) ** power

    def __floordiv__(self, other: Any) -> Any:
        share = self.__truediv__(other)
        return math.floor(share.value) if type(share) is Ideal else share

    def __mod__(self, other: Any) -> Any:
        stop("the remainder of a total is a matter of luck")

    def __int__(self) -> int:
        return int(self.value)

    __index__ = __trunc__ = __int__

    def __bool__(self) -> bool:
        return bool(operator.ne(self, 0))

    def __hash__(self) -> int:
        return float.__hash__(self)

    def __deepcopy__(self, _: object = None) -> "Ideal":
        return self

    __copy__ = __deepcopy__

    def ties(self, other: Any) -> bool:
        return isinstance(other, Ideal) and self.value == other.value

    def is_clear_of(self, number: Real) -> bool:
        margin = _SURE if number else _SURE / 2  # a count is skewed, and so is 0 far more seldom
        return not self.spread or abs(float(self.value - number)) >= margin * self.spread()

    def _require_clear_of(self, number: Real) -> None:
        if not self.is_clear_of(number):
            stop(LUCKY)


def share_spread(spread: Spread) -> Spread:
    """Give the spread that counts for a share or a mean."""
    return spread if IS_REPEATED.get() else None


def real_of(number: Any) -> Real | None:
    """Give the exact value of a number of the script's, or None if it is no finite number."""
    if isinstance(number, Ideal):
        return number.value
    if type(number) is Real:
        return number
    exact = meant(
        number.item() if type(number).__name__ == "bool" and hasattr(number, "item") else number,
        set(),
    )
    return None if exact is None else Real(exact)


def sqrt(number: Ideal) -> Any:
    return number**0.5 if number.value >= 0 else math.sqrt(number)


def _spread(name: str, a: Any, b: Any) -> Spread:
    """Bound the spread of a result, to first order."""
    first, second = (getattr(x, "spread", None) for x in (a, b))
    if not (first or second):
        return None
    left, right = (x or float for x in (first, second))
    if name in ("add", "sub"):
        return lambda: left() + right()
    x, y = abs(float(a)), abs(float(b))
    if name == "mul":
        for total in (a, b) if first and second else ():
            total._require_clear_of(Real(0))
        is_share = not (first and second) and (y if first else x) * _LEAST_DIVISOR <= 1
        spread = lambda: left() * y + right() * x  # noqa: E731
    else:
        is_share = bool(second) or y >= _LEAST_DIVISOR
        spread = lambda: left() / y + right() * x / y**2  # noqa: E731
    return share_spread(spread) if is_share else spread


def _arithmetic(name: str, is_reflected: bool) -> Callable[[Ideal, Any], Any]:
    def method(self: Ideal, other: Any) -> Any:
        a, b = (other, self) if is_reflected else (self, other)
        if (theirs := real_of(other)) is None:
            floats = (float(x) if x is self else x for x in (a, b))
            return getattr(operator, name)(*floats) if type(other) is float else NotImplemented
        left, right = (theirs, self.value) if is_reflected else (self.value, theirs)
        if name == "truediv" and not right:
            raise ZeroDivisionError("division by zero")
        is_whole = all(getattr(x, "is_whole", not isinstance(x, float | Fraction)) for x in (a, b))
        value = getattr(operator, name)(left, right)
        return Ideal(value, _spread(name, a, b), is_whole and name != "truediv")

    return method


def _is_spelled(frame: FrameType) -> bool:
    """Tell whether the script itself compares, and not a sort, whose ties do no harm."""
    return (
        SCRIPT_MARK in frame.f_globals
        and dis.opname[frame.f_code.co_code[frame.f_lasti]] == "COMPARE_OP"
    )


def _comparison(name: str) -> Callable[[Ideal, Any], Any]:
    def method(self: Ideal, other: Any) -> Any:
        if (theirs := real_of(other)) is None:
            return getattr(float, f"__{name}__")(self, other)
        if not isinstance(other, Ideal):
            self._require_clear_of(theirs)
        elif other is not self and (IS_REPEATED.get() or _is_spelled(sys._getframe(1))):
            gap: Any = self - other
            if not gap.value or IS_REPEATED.get():  # else the longer the run, the surer
                gap._require_clear_of(Real(0))
        return getattr(operator, name)(self.value, theirs)

    return method


for _name in "add", "sub", "mul", "truediv":
    setattr(Ideal, f"__{_name}__", _arithmetic(_name, False))
    setattr(Ideal, f"__r{_name}__", _arithmetic(_name, True))
for _name in COMPARING:
    setattr(Ideal, f"__{_name}__", _comparison(_name))

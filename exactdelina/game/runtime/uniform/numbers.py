"""`ContinuousDraw`: a float that is a polynomial in uniform draws, with exact arithmetic."""

from __future__ import annotations

import math
import operator
import sys
import weakref
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from importlib import import_module
from typing import Any, NoReturn

from exactdelina.base.rationals import from_mpq
from exactdelina.bignum import mpq
from exactdelina.game.runtime.context import current, playing, refuse
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.origins import current_line
from exactdelina.game.runtime.uniform import blocks, refusals
from exactdelina.game.runtime.uniform.blocks import Terms, plus, times
from exactdelina.game.runtime.uniform.refusals import not_exact
from exactdelina.polytopes.density import STANDARD

ARRAYS = "exactdelina.game.runtime.uniform.arrays"
_HIGHEST_POWER = 1000
_WITH_SYMBOLS = "Parameter", "_Scaled"  # which have their own methods for draws
_NO_NUMBERS = str, list, tuple, dict, set, type(None)


class Continuous:
    """It stands for one or several uniform draws."""

    __slots__ = ()


def _refusing(reason: str) -> Callable[..., NoReturn]:
    return lambda *_, **__: not_exact(reason)


def _operator(real: Callable[[Any, Any], Any], is_reflected: bool = False) -> Callable[[Any], Any]:
    """Make an operator from a function of two polynomials.

    An array is left to its own method, and what is no number gets the error that a float gives.
    """
    order = -1 if is_reflected else 1

    def decorator(function: Callable[[Terms, Terms], Any]) -> Any:
        def method(self: ContinuousDraw, other: Any) -> Any:
            if type(other) is ContinuousDraw:
                terms, is_numpy = other.terms, self.is_numpy or other.is_numpy
            elif getattr(other, "shape", ()) or type(other).__name__ in _WITH_SYMBOLS:
                return NotImplemented
            else:
                is_numpy = self.is_numpy or hasattr(other, "dtype")
                if type(other) in (*_NO_NUMBERS, Decimal):
                    answer = real(*(0.5, other)[::order])
                    if type(other) is not Decimal:
                        return answer
                if (number := _number(other)) is None:
                    return _beside_another(self, other, real, order, is_numpy)
                terms = {(): number} if number else {}
            found = function(*(self.terms, terms)[::order])
            if type(found) is dict:
                return made(found, is_numpy)
            return _as_numpy("bool_" if type(found) is bool else "float64", found, is_numpy)

        return method

    return decorator


def _number(value: Any) -> mpq | None:
    if type(value) is int:
        return mpq(value)
    found = meant(value.item() if hasattr(value, "dtype") else value, current().notes)
    return None if found is None else mpq(found)


def _beside_another(draw: ContinuousDraw, other: Any, real: Any, order: int, is_numpy: bool) -> Any:
    """Apply an operator to a draw and an infinity, where only its sign can count, or an object."""
    if isinstance(other, complex) or real in (operator.mod, operator.floordiv):
        not_exact(refusals.AS_FLOAT)
    if not isinstance(other, float | Decimal):
        return NotImplemented
    sign = -1.0 if real in (operator.mul, operator.truediv) and draw < 0 else 1.0
    return real(*(_as_numpy("float64", sign, is_numpy), other)[::order])


def _as_numpy(kind: str, value: Any, is_numpy: bool) -> Any:
    return getattr(sys.modules["numpy"], kind)(value) if is_numpy else value


def _constant(terms: Terms) -> Any:
    """Give the value of a polynomial that has no draws in it, or else None."""
    return None if len(terms) > (() in terms) else terms.get((), mpq(0))


def made(terms: Terms, is_numpy: bool) -> Any:
    """Give a polynomial as a number of the game's, which is a plain float if it is constant."""
    if (value := _constant(terms)) is None:
        return ContinuousDraw(is_numpy, terms)
    return _as_numpy("float64", float(from_mpq(mpq(value))), is_numpy)


def _sum(first: Terms, second: Terms, sign: int = 1) -> Terms:
    total = plus(first, second, sign)
    if first is not second and _constant(total) is not None:
        if not (context := current()).has_cancelled:
            context.notes.add(
                f"Uniform draws cancel exactly at {current_line(context.outermost) or 'a line'}. "
                "Real floats may round there, and so decide a comparison in another way."
            )
        context.has_cancelled = True
    return total


def _comparison(relation: Callable[[Any, Any], bool]) -> Any:
    @_operator(relation)
    def method(first: Terms, second: Terms) -> bool:
        if (value := _constant(difference := _sum(first, second, -1))) is not None:
            return bool(relation(value, 0))
        # A polynomial that is no constant is 0 with chance 0.
        is_above = relation in (operator.eq, operator.ne) or blocks.is_positive(difference)
        return relation(is_above, 0.5)

    return method


def _quotient(first: Terms, second: Terms) -> Terms:
    if (divisor := _constant(second)) is None:
        not_exact(refusals.QUOTIENT)
    if not divisor:
        raise ZeroDivisionError("float division by zero")
    return plus({}, first, 1 / divisor)


def _floored(first: Terms, second: Terms) -> float:
    return float(blocks.floor_of(_quotient(first, second)))


def _remainder(first: Terms, second: Terms) -> Terms:
    return plus(first, second, -blocks.floor_of(_quotient(first, second)))


def _power(base: Terms, exponent: Terms) -> Terms:
    power = _constant(exponent)
    if power is None or power.denominator != 1 or power > _HIGHEST_POWER:
        not_exact(refusals.POWER)
    if power < 0:
        not_exact(refusals.QUOTIENT)
    return reduce(times, [base] * int(power), {(): mpq(1)})


def _dividing(real: Callable[[Any, Any], Any], function: Callable[[Terms, Terms], Any]) -> Any:
    """Make a division, in which NumPy's numbers give an infinity or NaN for a divisor of 0."""
    usual = _operator(real)(function)

    def method(self: ContinuousDraw, other: Any) -> Any:
        is_zero = type(other) in (int, bool, float) or getattr(other, "shape", None) == ()
        if is_zero and other == 0:
            return real(_as_numpy("float64", 1.0 if self > 0 else -1.0, self.is_numpy), other)
        return usual(self, other)

    return method


class ContinuousDraw(Continuous):
    """Its `terms` are no constant. If it `is_numpy`, it stands for a `float64`."""

    __slots__ = ("__weakref__", "is_numpy", "terms")

    def __init__(self, is_numpy: bool, terms: Terms | None = None) -> None:
        """A draw that is loaded from a snapshot gets its terms afterwards."""
        self.is_numpy, self.terms = is_numpy, terms or {}
        if (context := playing.context) and context.may_choose:
            context.draws.append(weakref.ref(self))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # A Fraction would ask a float for its value, and leaves anything else to its own methods.
        if sys._getframe(1).f_globals["__name__"] == "fractions":
            return ContinuousDraw
        return type(_as_numpy("float64", 0.0, self.is_numpy))

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return import_module(ARRAYS).applied(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        return import_module(ARRAYS).called(function, args, options)

    def __floor__(self) -> int:
        return blocks.floor_of(self.terms)

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __trunc__(self) -> int:
        return (whole := math.floor(self)) + (whole < 0)

    def __round__(self, places: int | None = None) -> Any:
        unit = Fraction(10) ** -operator.index(places or 0)
        whole: int = math.floor(self / unit + Fraction(1, 2))
        return whole if places is None else _as_numpy("float64", float(whole * unit), self.is_numpy)

    def __divmod__(self, other: Any) -> Any:
        return self // other, self % other

    def __neg__(self) -> Any:
        return ContinuousDraw(self.is_numpy, plus({}, self.terms, -1))

    def __pos__(self) -> ContinuousDraw:
        return self

    def __abs__(self) -> Any:
        return self if self > 0 else -self

    def __copy__(self, *_: object) -> ContinuousDraw:
        return self

    def __getattr__(self, name: str) -> Any:
        if name in ("tolist", "item") and self.is_numpy:
            return lambda: ContinuousDraw(False, self.terms)
        if name in ("real", "conjugate", "is_integer"):
            return {"real": self, "conjugate": lambda: self}.get(name, lambda: False)
        if name in ("shape", "dtype") or name[0] == "_" or not hasattr(self.__class__, name):
            raise AttributeError(f"'float' object has no attribute {name!r}")
        not_exact(refusals.of_a_function(name))

    def __repr__(self) -> str:
        return not_exact(refusals.AS_TEXT) if playing.context else "<a continuous number>"

    __int__, __deepcopy__ = __trunc__, __copy__
    __add__ = _operator(operator.add)(_sum)
    __radd__ = _operator(operator.add, True)(_sum)
    __sub__ = _operator(operator.sub)(lambda a, b: _sum(a, b, -1))
    __rsub__ = _operator(operator.sub, True)(lambda a, b: _sum(a, b, -1))
    __mul__, __rmul__ = _operator(operator.mul)(times), _operator(operator.mul, True)(times)
    __pow__, __rpow__ = _operator(operator.pow)(_power), _refusing(refusals.POWER)
    __truediv__ = _dividing(operator.truediv, _quotient)
    __floordiv__ = _dividing(operator.floordiv, _floored)
    __mod__ = _dividing(operator.mod, _remainder)
    __rtruediv__ = __rfloordiv__ = __rmod__ = __rdivmod__ = _refusing(refusals.QUOTIENT)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __float__ = __complex__ = __array__ = __reduce_ex__ = _refusing(refusals.AS_FLOAT)
    __hash__, __format__ = _refusing(refusals.AS_KEY), _refusing(refusals.AS_TEXT)


def standard() -> ContinuousDraw:
    """Give a new draw, from 0 to 1."""
    if (context := current()).is_viewing:
        refuse("this draws")
    context.has_uniforms = True
    return ContinuousDraw(False, {tuple(blocks.new_coordinates(STANDARD)): mpq(1)})


def between(low: Any, high: Any) -> Any:
    """Give a new draw between two numbers, which are each read as the fraction that they mean."""
    if any(type(x).__name__ in _WITH_SYMBOLS for x in (low, high)):
        return standard() * (high - low) + low
    if not {type(low), type(high)} <= {int, float, ContinuousDraw}:
        low + (high - low) * 0.5  # for its errors
    draw = standard()
    if type(low) is ContinuousDraw or type(high) is ContinuousDraw:
        return low + draw * (high - low)
    return low + draw * high - draw * low if low != high else low + 0.0 * high

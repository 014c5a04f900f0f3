"""`Parameter`: a symbol in a game, or a ratio of polynomials in its symbols.

The game is run at one point, where each symbol has a value. Whatever is asked of a parameter is
answered for that point, and noted as a condition. So the same runs are right wherever the
conditions hold. A pick whose weights have symbols labels each edge with the ratio of its true
chance to the one at the point.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import Any, NoReturn

from exactdelina.base.errors import InputError
from exactdelina.base.rationals import cleared, from_mpq
from exactdelina.bignum import mpq
from exactdelina.game.runtime.context import pick, playing, refuse
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.origins import Line, current_line, is_ours
from exactdelina.game.runtime.uniform import blocks
from exactdelina.game.runtime.uniform.blocks import Terms
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw

RATIO = "ratio"  # the first item of the reward structure that labels an edge


class Symbols:
    """These are a game's symbols, as a `field` of sympy's, with all that has been asked of them.

    Each key of `conditions` is ≥ 0, and is > 0 if its value is true.
    """

    def __init__(self, field: Any) -> None:
        self.field, self.names = field, list(map(str, field.symbols))
        self.conditions: dict[Any, bool] = {}
        self.first_test: Line | None = None
        self.move_to([mpq(37, 101), mpq(23, 97)])

    def move_to(self, point: Sequence[mpq]) -> None:
        self.point, self._values = point[: len(self.names)], dict[Any, mpq]()
        self.picks: dict[tuple[Any, ...], Ratios] = {}  # for each tuple of weights
        self.conditions.clear()
        self.is_saturated = False  # some chance with a symbol is not between 0 and 1 at the point

    def value(self, element: Any) -> mpq:
        if element not in self._values:
            self._values[element] = value_at(element.numer, self.point) / value_at(
                element.denom, self.point
            )
        return self._values[element]

    def sign(self, element: Any, strict_sides: Sequence[int] = (1, -1)) -> int:
        """Give the sign at the point. On the sides that are not strict, 0 would do as well."""
        if not element:
            return 0
        if not (value := self.value(element)):
            stop(f"this is 0 where {' and '.join(self.names)} were tried; give another default")
        sign = 1 if value > 0 else -1
        if not playing.rehearsal:
            key = element if sign > 0 else _worked_out(operator.neg, element)
            self.conditions[key] = self.conditions.get(key, False) or sign in strict_sides
        return sign

    def reject_point(self, why: str) -> NoReturn:
        self.is_saturated = True
        names = " and ".join(self.names)
        refuse(f"{why}, at each value tried for {names}; give a default at which the game runs")

    def weighed(self, weights: Sequence[Any]) -> tuple[int, ...]:
        """Give the weights of a pick at the point."""
        if Parameter not in map(type, weights):
            return tuple(map(int, weights))
        elements = tuple(map(self.element, weights))
        if any(self.sign(x, ()) < 0 for x in elements):
            self.reject_point("a weight here is negative")
        self.sign(total := _worked_out(sum, elements))
        if elements not in self.picks:
            made = Ratios(map(int, cleared([self.value(x) for x in elements])[0]))
            made.labels = [
                x and (((RATIO, x / total * self.element(self.value(total) / self.value(x))), 1),)
                for x in elements
            ]
            self.picks[elements] = made
        return self.picks[elements]

    def element(self, number: Any) -> Any:
        """Give a number as an element of the field, or None if it is no finite number."""
        if type(number) is Parameter:
            return number.element
        number = number.item() if hasattr(number, "dtype") and not number.shape else number
        found = meant(number, playing.context.notes if playing.context else set())
        if found is None:
            return None
        ratio = self.field.domain(int(found.numerator), int(found.denominator))
        return _worked_out(self.field, ratio)


@lru_cache(1024)
def _worked_out(function: Any, *elements: Any) -> Any:
    """Call a function of a field's elements. Each call takes a gcd, and a game repeats few."""
    return function(*elements)


def as_mpq(number: Any) -> mpq:
    """Give one of sympy's coefficients, whose type depends on what is installed."""
    return mpq(int(number.numerator), int(number.denominator))


def value_at(polynomial: Any, point: Sequence[Any]) -> mpq:
    terms = (as_mpq(x) * prod(map(pow, point, key)) for key, x in polynomial.items())
    return sum(terms, mpq(0))


class Ratios(tuple[int, ...]):
    """These are the weights of a pick at the point, with the rewards that label its edges."""

    labels: list[Any]


def stop(reason: str) -> NoReturn:
    if playing.context:
        refuse(reason)
    raise InputError(reason)


def misused(names: Sequence[str]) -> str:
    return (
        f"{' or '.join(names)} is used here as neither a chance nor a payoff, so the game has no "
        f"formula in it; for a table, give it several values, as in `solve FILE {names[0]}=1..10`"
    )


def _arithmetic(function: Callable[[Any, Any], Any], is_reflected: bool = False) -> Any:
    neutral = int(function in (operator.mul, operator.truediv))
    has_neutral = not is_reflected or function in (operator.add, operator.mul)

    def method(self: Parameter, other: Any) -> Any:
        if has_neutral and type(other) in (int, Fraction) and other == neutral:
            return self
        if type(other) is ContinuousDraw:
            other = _Scaled(other, 1, 0)
        if type(other) is _Scaled:
            return function(other, self) if is_reflected else other.after(function, self)
        if (theirs := self.symbols.element(other)) is None:
            return NotImplemented
        first, second = (theirs, self.element) if is_reflected else (self.element, theirs)
        if function is operator.truediv and not self.symbols.sign(second):
            raise ZeroDivisionError("float division by zero")
        return self.like(_worked_out(function, first, second))

    return method


def _comparison(relation: Callable[[Any, Any], bool]) -> Any:
    strict_sides = [side for side in (1, -1) if relation(side, 0) != relation(0, 0)]

    def method(self: Parameter, other: Any) -> Any:
        if type(other) in (ContinuousDraw, _Scaled):
            scaled = other if type(other) is _Scaled else _Scaled(other, 1, 0)
            return relation(0.5, relation in (operator.eq, operator.ne) or scaled.is_above(self))
        if playing.rehearsal and type(other) is float:
            return relation(float(self), other)
        if (theirs := self.symbols.element(other)) is None:
            return relation(0.0, other) if type(other) is float else NotImplemented
        if playing.context and not self.symbols.first_test:
            self.symbols.first_test = current_line(playing.context.outermost)
        gap = _worked_out(operator.sub, self.element, theirs)
        return relation(self.symbols.sign(gap, strict_sides), 0)

    return method


class Parameter:
    """Its `element` is no constant."""

    __slots__ = ("element", "symbols")

    def __init__(self, symbols: Symbols, element: Any) -> None:
        self.symbols, self.element = symbols, element

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        # A Fraction would ask a float for its value, and leaves anything else to its own methods.
        return Parameter if sys._getframe(1).f_globals["__name__"] == "fractions" else float

    def like(self, element: Any) -> Any:
        if element.numer.is_ground and element.denom.is_ground:
            return from_mpq(mpq(self.symbols.value(element)))
        return Parameter(self.symbols, element)

    def _misused(self, *_: object, **__: object) -> NoReturn:
        stop(misused(sorted(map(str, self.element.as_expr().free_symbols))))

    def __float__(self) -> float:
        return float(self.symbols.value(self.element)) if playing.rehearsal else self._misused()

    def __pow__(self, power: Any) -> Any:
        if type(power) not in (int, bool):
            self._misused()
        return self.like(self.element**power) if power >= 0 else 1 / self**-power

    def __neg__(self) -> Any:
        return self.like(-self.element)

    def __pos__(self) -> Parameter:
        return self

    def __abs__(self) -> Any:
        return self if self >= 0 else -self

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __hash__(self) -> int:
        return (
            hash(self.element) if is_ours(sys._getframe(1).f_code.co_filename) else self._misused()
        )

    def __repr__(self) -> str:
        return self._misused() if playing.context else str(self.element.as_expr())

    def __format__(self, _: str) -> str:
        return repr(self)

    def __deepcopy__(self, _: object = None) -> Parameter:
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(float, name):
            raise AttributeError(name)
        self._misused()

    __copy__ = __deepcopy__
    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, True)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __int__ = __index__ = __round__ = __floor__ = __ceil__ = __trunc__ = __rpow__ = _misused
    __mod__ = __rmod__ = __floordiv__ = __rfloordiv__ = __reduce_ex__ = _misused


class _Scaled:
    """It stands for scale·draw + shift, where those have symbols. It can only be compared."""

    def __init__(self, draw: ContinuousDraw, scale: Any, shift: Any) -> None:
        self._draw, self._scale, self._shift = draw, scale, shift

    def after(self, function: Callable[[Any, Any], Any], first: Any) -> Any:
        """Give `function(first, self)`."""
        if function is operator.truediv:
            stop(_MIXED)
        return self * -1 + first if function is operator.sub else function(self, first)

    def is_above(self, number: Any) -> bool:
        if type(number) in (ContinuousDraw, _Scaled):
            stop(_MIXED)
        (key, factor), *others = (x for x in self._draw.terms.items() if x[0])
        if others or len(key) > 1:
            stop(_MIXED)
        scale = self._scale * from_mpq(mpq(factor))
        shift = self._shift + self._scale * from_mpq(mpq(self._draw.terms.get((), 0)))
        return _Span.of(key[0]).is_above((number - shift) / scale) == bool(scale > 0)

    def __add__(self, other: Any) -> _Scaled:
        return _Scaled(self._draw, self._scale, self._shift + _plain(other))

    def __mul__(self, other: Any) -> _Scaled:
        return _Scaled(self._draw, self._scale * _plain(other), self._shift * _plain(other))

    def __sub__(self, other: Any) -> Any:
        return self + -_plain(other)

    def __truediv__(self, other: Any) -> Any:
        return self * (1 / _plain(other))

    def __gt__(self, other: Any) -> bool:
        return self.is_above(_plain(other))

    def __lt__(self, other: Any) -> bool:
        return not self > other

    def _misused(self, *_: object) -> NoReturn:
        stop(_MIXED)

    __radd__, __rmul__, __ge__, __le__ = __add__, __mul__, __gt__, __lt__
    __rsub__ = __rtruediv__ = __neg__ = __abs__ = __int__ = __float__ = __round__ = _misused
    __floor__ = __ceil__ = __mod__ = __floordiv__ = __pow__ = __eq__ = __hash__ = _misused


_MIXED = (
    "a symbol and a uniform draw meet here, and a formula only follows a comparison of one fresh "
    "draw with it, as in `random() < p`"
)


def _plain(number: Any) -> Any:
    if type(number) is Parameter:
        return number
    found = None if type(number) in (ContinuousDraw, _Scaled) else meant(number, set())
    return stop(_MIXED) if found is None else found


class _Span:
    """A draw that has met a symbol is uniform from `low` to `high`, and is linked to no other."""

    def __init__(self, coordinate: blocks.Coordinate) -> None:
        block, density = coordinate[2], blocks.density_of([{(coordinate,): 1}])
        is_alone = block.density.size == 1 and len(blocks.blocks_in(block.cuts)) < 2
        if not is_alone or density.degree or len(density.pieces) > 1:
            stop(_MIXED)
        self.low, self.high = map(from_mpq, next(iter(density.pieces)).box[0])

    @staticmethod
    def of(coordinate: blocks.Coordinate) -> _Span:
        block = coordinate[2]
        block.span = block.span or _Span(coordinate)
        return block.span  # type: ignore[no-any-return]

    def is_above(self, cut: Any) -> bool:
        weights = cut - self.low, self.high - cut
        for side, weight in enumerate(weights):
            if type(weight) is Parameter and weight.symbols.sign(weight.element, ()) < 0:
                weight.symbols.is_saturated = True
                return not side
            if type(weight) is not Parameter and weight <= 0:
                return not side
        is_above = pick(
            weights if Parameter in map(type, weights) else cleared(weights)[0], must_ask=True
        )
        self.low, self.high = (cut, self.high) if is_above else (self.low, cut)
        return bool(is_above)

    def is_positive(self, form: Terms) -> bool:
        return _Scaled(ContinuousDraw(False, form), 1, 0).is_above(0)


def at_the_point(value: Any) -> Any:
    """Give an argument with floats in the place of parameters."""
    if type(value) in (list, tuple) or getattr(value, "dtype", None) == "O":
        return list(map(at_the_point, value)) if Parameter in map(type, value) else value
    return float(value.symbols.value(value.element)) if type(value) is Parameter else value


def called_at_the_point(real: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    """Make a real call that checks its arguments. An error there says nothing of other points."""
    try:
        return real(*map(at_the_point, args), **{k: at_the_point(x) for k, x in options.items()})
    except ValueError as error:
        for value in (x for x in (*args, *options.values()) if at_the_point(x) is not x):
            items = [value] if type(value) is Parameter else value
            next(x for x in items if type(x) is Parameter).symbols.reject_point(str(error))
        raise

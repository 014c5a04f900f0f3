"""`Real`: a number that can enclose itself as tightly as asked, and compute with others."""

from __future__ import annotations

import math
import numbers
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, overload

from exactdelina.base.arguments import RationalLike, integer, rational, shown
from exactdelina.base.errors import InputError, InputTypeError, UndecidedError
from exactdelina.base.progress import Progress, checked
from exactdelina.base.rationals import short_text
from exactdelina.real import deciding, foreign, interval, program, terms
from exactdelina.real.deciding import EXTRA_BITS, EXTRA_BITS_BETWEEN_REALS, MAX_BITS
from exactdelina.real.decimals import decimal_text
from exactdelina.real.formatting import MAX_DIGITS, formatted
from exactdelina.real.interval import Interval
from exactdelina.real.rounding import ROUNDINGS, Rounding
from exactdelina.real.sources import Computed, Source
from exactdelina.real.terms import ZERO, Term

_ON_FLOATS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def _arithmetic(kind: str, reflected: bool = False) -> Callable[[Real, object], Real]:
    def method(self: Real, other: object) -> Any:
        term = other._term if isinstance(other, Real) else foreign.term_of(other)
        if term is None:
            return NotImplemented
        order = -1 if reflected else 1
        if isinstance(term, float):  # beside ±∞ or NaN only the sign counts
            sign = float(deciding.against_ratio(self._term, 0, 1)) if kind in "*/" else 0.0
            return _ON_FLOATS[kind](*(sign, term)[::order])
        return of_term(terms.operation(kind, (self._term, term)[::order]))

    return method


def _comparison(*signs: int) -> Callable[[Real, object], bool]:
    def method(self: Real, other: object) -> Any:
        if isinstance(other, Real):
            return deciding.compared(self._term, other._term, EXTRA_BITS_BETWEEN_REALS) in signs
        if isinstance(other, numbers.Rational):
            top, bottom = int(other.numerator), int(other.denominator)
            return deciding.against_ratio(self._term, top, bottom) in signs
        term = foreign.term_of(other)
        if isinstance(term, float):
            return not math.isnan(term) and (1 if term < 0 else -1) in signs
        if term is None:
            return NotImplemented
        return deciding.compared(self._term, term, EXTRA_BITS) in signs

    return method


class Real:
    """A number known to any precision. Every digit, double and comparison from it is proved.

    It computes with `+ - * /`, integer powers, `abs`, `round` and `sqrt`, beside other Reals,
    ints, Fractions and Decimals; a float counts at its exact value. It is immutable, picklable
    and safe across threads, and works with `float`, `format` and `mpmath.mpmathify`.
    """

    __slots__ = ("_term",)
    _term: Term

    def __init__(
        self,
        value: RationalLike | Source,
        ceiling: Fraction | None = None,
        complement: Source | None = None,
    ) -> None:
        """A number from a source is proved positive, and strictly below any `ceiling`."""
        if isinstance(value, Fraction):
            self._term = Term("exact", (), value)
        elif isinstance(value, Real):
            self._term = value._term
        elif isinstance(value, tuple):  # a function and its subject
            rest = complement and Computed(*complement)  # type: ignore[misc]
            self._term = Term("source", (), Computed(*value), ZERO, ceiling, rest)
        else:
            self._term = terms.exact(rational("a Real", value))

    @property
    def exact(self) -> Fraction | None:
        """The value, if it is known to be rational. A long one is worked out on first use."""
        term = self._term
        if term.exact is None:
            term.exact = deciding.rational(term)
        return term.exact

    def enclose(self, bits: int, *, progress: Progress = None) -> Interval:
        """An interval that holds the number, with relative width at most 2**-bits."""
        return deciding.enclosure(self._term, integer("bits", bits, 1, MAX_BITS), checked(progress))

    def digits(
        self, digits: int, rounding: Rounding = "nearest", *, progress: Progress = None
    ) -> str:
        """That many significant digits, correctly rounded: "nearest", "down" (towards −∞) or "up".

        `progress`, if given, is called with the share of the work done.
        """
        return certified_digits(self, digits, (rounding,), progress)[0]

    def to_float(self, rounding: Rounding = "nearest") -> float:
        """The correctly rounded double: "nearest" (as `float` gives), "down" or "up"."""
        return deciding.to_float(self._term, _checked_rounding(rounding))

    def sqrt(self) -> Real:
        """The square root."""
        return of_term(terms.operation("sqrt", (self._term,)))

    __add__, __radd__ = _arithmetic("+"), _arithmetic("+", True)
    __sub__, __rsub__ = _arithmetic("-"), _arithmetic("-", True)
    __mul__, __rmul__ = _arithmetic("*"), _arithmetic("*", True)
    __truediv__, __rtruediv__ = _arithmetic("/"), _arithmetic("/", True)
    __lt__, __le__ = _comparison(-1), _comparison(-1, 0)
    __gt__, __ge__ = _comparison(1), _comparison(0, 1)
    __eq__ = _comparison(0)

    def __neg__(self) -> Real:
        return of_term(terms.operation("neg", (self._term,)))

    def __pos__(self) -> Real:
        return self

    def __abs__(self) -> Real:
        return of_term(terms.operation("abs", (self._term,)))

    def __pow__(self, exponent: int) -> Real:
        if not isinstance(exponent, numbers.Rational) or exponent.denominator != 1:
            raise InputTypeError(
                f"a Real takes integer powers, not {shown(exponent)}; for a root, use .sqrt()"
            )
        base = self if exponent >= 0 else 1 / self
        return of_term(terms.operation("pow", (base._term,), abs(int(exponent))))

    @overload
    def __round__(self) -> int: ...
    @overload
    def __round__(self, places: int) -> Real: ...
    def __round__(self, places: int | None = None) -> int | Real:
        if places is None:
            return self._whole("nearest")
        places = integer("places", places, -MAX_DIGITS, MAX_DIGITS)
        whole, _ = deciding.to_places(self._term, 10, places, "nearest")
        return of_term(terms.scientific(whole, 10, -places))

    def __floor__(self) -> int:
        return self._whole("down")

    def __ceil__(self) -> int:
        return self._whole("up")

    def __trunc__(self) -> int:
        return self._whole("up" if self < 0 else "down") if abs(self) >= 1 else 0

    __int__ = __trunc__

    def __floordiv__(self, other: object) -> int:
        return math.floor(self / other)

    def __rfloordiv__(self, other: object) -> int:
        return math.floor(other / self)

    def __mod__(self, other: object) -> Real:
        return self - (self // other) * (Real(0) + other)

    def __rmod__(self, other: object) -> Real:
        return (Real(0) + other) % self

    def _whole(self, mode: Rounding) -> int:
        return int(deciding.to_places(self._term, 10, 0, mode)[0])

    @property
    def real(self) -> Real:
        """The number itself, as for any real number."""
        return self

    @property
    def imag(self) -> int:
        """0, as for any real number."""
        return 0

    def conjugate(self) -> Real:
        """The number itself, as for any real number."""
        return self

    def __hash__(self) -> int:
        if self.exact is not None:
            return hash(self.exact)
        # Numbers that can be proved equal have the same sources, once like parts are gathered.
        steps = program.flattened(deciding.gathered(self._term))
        leaves = (x for x, _ in steps if x.kind == "source")
        return hash(frozenset(s for x in leaves for s in (x.detail, x.complement)))

    def __bool__(self) -> bool:
        return deciding.against_ratio(self._term, 0, 1) != 0

    def __float__(self) -> float:
        return deciding.to_float(self._term, "nearest")

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (program.packed(self._term),)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return foreign.as_array(self if dtype == "O" else float(self), dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return foreign.through_numpy(Real, ufunc, method, inputs, options)

    def _mpmath_(self, bits: int, rounding: str) -> object:
        # mpmath's modes: nearest, floor, ceiling, towards 0, away from 0.
        if rounding in "du":
            rounding = "f" if (rounding == "d") == (self > 0) else "c"
        mode: Rounding = "nearest" if rounding == "n" else "down" if rounding == "f" else "up"
        whole, places = deciding.to_digits(self._term, 2, bits, (mode,))[0]
        return interval.to_mpf(whole, -places)

    def __format__(self, spec: str) -> str:
        if re.fullmatch(r"(.?[<>^])?([1-9][0-9]{0,7})?", spec):
            return format(str(self), spec if set(spec) & set("<>^") else f">{spec}")
        return formatted(
            spec,
            lambda digits: deciding.to_digits(self._term, 10, digits, ("nearest",))[0],
            lambda places: deciding.to_places(self._term, 10, places, "nearest"),
        )

    def _shown(self) -> tuple[str, str]:
        """Text for people, and what is proved of it. An undecided number shows its bounds."""
        if self._term.exact is None and self._term.operands:
            self._term.exact = deciding.gathered(self._term).exact
        if self._term.exact is not None:
            return short_text(self._term.exact, 60), "exactly"
        try:
            gap = gap_below_one(self)
            return self.digits(20) if gap is None else f"1 - {gap.digits(12)}", "correctly rounded"
        except UndecidedError as error:
            if error.enclosure is None:
                return "undecided", str(error)
            return "{} to {}".format(*interval.outward_text(error.enclosure, 12)), "proved bounds"

    def __str__(self) -> str:
        return self._shown()[0]

    def __repr__(self) -> str:
        text, how = self._shown()
        return f"Real({'~' * (how == 'correctly rounded')}{text})"

    def _repr_html_(self) -> str:
        from html import escape  # on demand, for start-up

        text, how = self._shown()
        text = "≈ " * (how == "correctly rounded") + text.replace("1 - ", "1 − ")
        return f"<code>{text}</code> <small>{escape(how)}</small>"


# Tools such as pytest.approx ask for this before they try arithmetic.
numbers.Real.register(Real)


def of_term(term: Term) -> Real:
    made = object.__new__(Real)
    made._term = term
    return made


def of_source(
    source: Source,
    floor: Fraction | None,
    ceiling: Fraction | None = None,
    complement: Source | None = None,
) -> Real:
    """A number proved to lie strictly between the bounds. `complement` is a source for 1 − it."""
    return of_term(Term("source", (), source, floor, ceiling, complement))


def at_hand(x: Real) -> Fraction | None:
    """The fraction, if it takes no work."""
    return x._term.exact


def best_enclosure(x: Real, bits: int) -> tuple[Interval, bool]:
    """`x.enclose(bits)` and False; or all that can be proved, and True."""
    try:
        return x.enclose(bits), False
    except UndecidedError as error:
        if error.enclosure is None:
            raise
        return error.enclosure, True


def certified_digits(
    x: Real, digits: int, modes: tuple[Rounding, ...], progress: Progress = None
) -> list[str]:
    """The same digits in several roundings, from one enclosure."""
    digits, modes = integer("digits", digits, 1, MAX_DIGITS), tuple(map(_checked_rounding, modes))
    results = deciding.to_digits(x._term, 10, digits, modes, checked(progress))
    texts = {rounded: decimal_text(rounded) if rounded[0] else "0" for rounded in set(results)}
    return [texts[rounded] for rounded in results]


def gap_below_one(x: Real) -> Real | None:
    """1 − x, if x is so near 1 that its digits would be a row of nines."""
    if x._term.complement is None or deciding.against_ratio(x._term, 9999, 10000) < 0:
        return None
    return 1 - x


def _checked_rounding(mode: Rounding) -> Rounding:
    if mode not in ROUNDINGS:
        raise InputError(f"rounding must be 'nearest', 'down' or 'up', not {shown(mode)}")
    return mode


def _unpickled(rows: list[tuple[Any, ...]]) -> Real:
    return of_term(program.unpacked(rows))

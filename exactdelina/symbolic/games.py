"""`GameFormula`: an answer about a game with symbols, with its range and its roots."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import sympy

from exactdelina.base.arguments import RationalLike, rational
from exactdelina.base.errors import InputError
from exactdelina.base.progress import Progress
from exactdelina.base.rationals import from_mpq
from exactdelina.base.watchdog import one_step
from exactdelina.bignum import mpq
from exactdelina.game.game import Game, questions_of
from exactdelina.game.queries.formulas import Found, formulas
from exactdelina.game.runtime.parameters import value_at
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, of_source
from exactdelina.real.sources import Computed

ADVICE = "take a smaller game, or make a table with `solve`"
QUESTIONS = {"exactly": "probability", "at_least": "at_least", "at_most": "at_most"}
_MOST_FACTORED = 24  # the degree beyond which factoring into irreducibles may take very long
NO_TARGET: Any = object()


class End(NamedTuple):
    """This is an end of a range, both as sympy's number and as ours."""

    expression: Any
    value: Real
    is_included: bool


class GameFormula:
    """Its `expression` is the answer wherever `valid_for`, a sympy condition, is true."""

    def __init__(self, found: Found) -> None:
        self._found, self._symbols = found, found.symbols.field.symbols
        self.names = found.symbols.names
        above, below = found.element.numer, found.element.denom
        sign = 1 if below[min(below)] > 0 else -1
        self.expression = _factored(sign * above) / _factored(sign * below)

    def __repr__(self) -> str:
        return f"<{self.expression}, for {self.range_text}>"

    @cached_property
    def _signs(self) -> dict[Any, bool]:
        """Give polynomials that are positive at the point, and whether each must not reach 0."""
        signs, point = dict[Any, bool](), self._found.symbols.point
        for element, is_strict in self._found.conditions.items():
            for part, strict in (element.numer, is_strict), (element.denom, True):
                for factor, _ in _factors(part)[1]:
                    factor = factor if value_at(factor, point) > 0 else -factor
                    signs[factor] = signs.get(factor, False) or strict
        return signs

    def ends(self, place: int = 0) -> tuple[End | None, End | None]:
        """Give the ends of the range that the conditions on one symbol alone leave it."""
        point, nearest = from_mpq(self._found.symbols.point[place]), dict[bool, End]()
        for factor, is_strict in self._signs.items():
            if any(degree for i, degree in enumerate(factor.degrees()) if i != place):
                continue
            polynomial = sympy.Poly(factor.as_expr(), self._symbols[place])
            for index, root in enumerate(_roots(polynomial)):
                is_high, old = root > point, nearest.get(root > point)
                if old is None or (root < old.value if is_high else root > old.value):
                    is_included = not is_strict and self._can_end_at(root)
                    nearest[is_high] = End(sympy.rootof(polynomial, index), root, is_included)
        return nearest.get(False), nearest.get(True)

    def _can_end_at(self, root: Real) -> bool:
        """Where a weight is 0 the equations still hold, so tell if they still have one solution."""
        if len(self._symbols) > 1 or (value := root.exact) is None:
            return False
        return all(
            value_at(x, [mpq(value)]) for x in (*self._found.divisors, self._found.element.denom)
        )

    @cached_property
    def _parts(self) -> list[list[Any]]:
        """Give the conditions, each as a chain of values with a sign between each two."""
        found = []
        for place, symbol in enumerate(self._symbols):
            low, high = self.ends(place)
            before = [low.expression, "<=" if low.is_included else "<"] if low else []
            after = ["<=" if high.is_included else "<", high.expression] if high else []
            found += [[*before, symbol, *after]] * bool(low or high)
        joint = (x for x in self._signs if sum(map(bool, x.degrees())) > 1)
        return found + sorted(([sympy.Integer(0), "<", x.as_expr()] for x in joint), key=str)

    @property
    def valid_for(self) -> Any:
        pairs = (x[i : i + 3] for x in self._parts for i in range(0, len(x) - 1, 2))
        return sympy.And(*(sympy.Rel(a, b, sign) for a, sign, b in pairs))

    @property
    def range_text(self) -> str:
        texts = (" ".join(map(str, part)) for part in self._parts)
        return " and ".join(texts) or f"any {' and '.join(map(str, self._symbols))}"

    def roots(self, value: RationalLike = 0) -> list[Real]:
        """Give each value of the one symbol, within the range, at which the formula is that."""
        if len(self._symbols) > 1:
            raise InputError("roots need one symbol; give a number for the other")
        gap = self._found.element - self._found.symbols.element(rational("the value", value))
        if not gap:
            raise InputError(f"the formula is {value} throughout its range")
        polynomial = sympy.Poly(gap.numer.as_expr(), *self._symbols).sqf_part()
        return one_step(lambda: list(self._within(polynomial)), ADVICE)

    def _within(self, polynomial: Any) -> Iterator[Real]:
        low, high = self.ends()
        for end in (x for x in (low, high) if x and x.value.exact is None):
            own = sympy.minimal_polynomial(end.expression, self._symbols[0], polys=True)
            if polynomial.rem(own).is_zero:  # an irrational end could not be told from that root
                polynomial = polynomial.quo(own)
                yield from (x for x in _roots(own) if _is_clearly_inside(x, low, high))
        bounds = [
            x and mpq(getattr(x.value.enclose(32), side))
            for x, side in ((low, "lower"), (high, "upper"))
        ]
        for root in _roots(polynomial, *bounds):
            is_above = not low or root > low.value or (low.is_included and root == low.value)
            if is_above and (
                not high or root < high.value or (high.is_included and root == high.value)
            ):
                yield root

    def holds_at(self, *point: Fraction) -> bool:
        """Tell whether a point is strictly inside the range."""
        return all(value_at(x, list(map(mpq, point))) > 0 for x in self._signs)

    def at(self, *point: Fraction) -> Fraction:
        """Give the expression's value at a point."""
        element, values = self._found.element, list(map(mpq, point))
        return from_mpq(value_at(element.numer, values) / value_at(element.denom, values))


def _is_clearly_inside(root: Real, low: End | None, high: End | None) -> bool:
    inner = root.enclose(200)
    is_above = not low or inner.lower > low.value.enclose(200).upper
    return is_above and (not high or inner.upper < high.value.enclose(200).lower)


def _factors(polynomial: Any) -> tuple[Any, list[tuple[Any, int]]]:
    """Factor a polynomial: wholly if it is short, and else by its powers of x and of 1 − x."""
    if polynomial.is_ground:
        return polynomial.LC, []
    found = []
    for factor in (y for x in polynomial.ring.gens for y in (x, x - 1, 2 * x - 1)):
        power = 0
        while polynomial.degree(0) + polynomial.degree(
            -1 % polynomial.ring.ngens
        ) > _MOST_FACTORED and _divides(factor, polynomial):
            polynomial, power = polynomial.exquo(factor), power + 1
        found += [(factor, power)] * bool(power)
    if max(map(sum, polynomial)) <= _MOST_FACTORED:
        content, others = polynomial.factor_list()
        return content, found + others
    content, rest = polynomial.primitive()
    return content, [*found, (rest, 1)]


def _divides(linear: Any, polynomial: Any) -> bool:
    symbol = next(x for x in linear.ring.gens if linear.degree(x))
    return not polynomial.subs(symbol, -linear.coeff(1) / linear.LC)


def _factored(polynomial: Any) -> Any:
    """Spell each factor so that it is positive near 0, as 1 − p is, unless that leaves a minus."""
    content, factors = _factors(polynomial)
    signs = [-1 if factor[min(factor)] < 0 else 1 for factor, _ in factors]
    content *= prod(sign**power for sign, (_, power) in zip(signs, factors, strict=True))
    odd = [i for i, (factor, power) in enumerate(factors) if power % 2 and len(factor) > 1]
    if content < 0 and odd:
        signs[odd[0]], content = -signs[odd[0]], -content
    pairs = zip(signs, factors, strict=True)
    parts = [(factor * sign).as_expr() ** power for sign, (factor, power) in pairs]
    number = sympy.Rational(int(content.numerator), int(content.denominator))
    is_spread = number != 1 and len(parts) == 1 and parts[0].is_Add
    return sympy.Mul(number, *parts, evaluate=not is_spread)


def _roots(polynomial: Any, low: Any = None, high: Any = None) -> list[Real]:
    """Give the real roots of a polynomial that has no repeated one, lowest first.

    A rational root's denominator divides the leading coefficient, so it has only one candidate in
    an interval that is narrow enough.
    """
    whole = tuple(map(int, polynomial.clear_denoms(convert=True)[1].all_coeffs()))
    ends = {"inf": low, "sup": high}
    found = []
    for (a, b), _ in polynomial.intervals(
        **{
            k: sympy.Rational(*map(int, x.as_integer_ratio()))
            for k, x in ends.items()
            if x is not None
        }
    ):
        a, b = _narrowed(whole, mpq(a.p, a.q), mpq(b.p, b.q), mpq(1, 2 * abs(whole[0])))
        guess = mpq(round((a + b) / 2 * whole[0]), whole[0])
        is_rational = a <= guess <= b and not _value(whole, guess)
        found.append(
            Real(from_mpq(guess))
            if is_rational
            else of_source(Computed(_enclose, (whole, a, b)), None)
        )
    return found


def _value(coefficients: Sequence[int], point: mpq) -> int:
    """Give the value at a point, times a power of its denominator."""
    total, scale = 0, 1
    for x in coefficients:
        total, scale = total * point.numerator + x * scale, scale * point.denominator
    return total


def _narrowed(coefficients: Sequence[int], low: mpq, high: mpq, width: mpq) -> tuple[mpq, mpq]:
    """Bisect an interval that is a root, or has just one inside it. Its ends may be other roots."""
    if low == high:
        return low, high
    # Just above a simple root, the polynomial has the sign of its derivative.
    slope = [
        x * power
        for power, x in zip(range(len(coefficients) - 1, 0, -1), coefficients, strict=False)
    ]
    starts_above = (_value(coefficients, low) or _value(slope, low)) > 0
    first, last = low, high
    while high - low > width or low == first or high == last:
        if not (value := _value(coefficients, middle := (low + high) / 2)):
            return middle, middle
        low, high = (middle, high) if (value > 0) == starts_above else (low, middle)
    return low, high


def _enclose(subject: tuple[Sequence[int], mpq, mpq], bits: int, _: Progress) -> Interval:
    coefficients, low, high = subject
    while low <= 0 <= high:  # the root is irrational, and so is not 0
        low, high = _narrowed(coefficients, low, high, (high - low) / 4)
    ends = _narrowed(coefficients, low, high, min(abs(low), abs(high)) / 2 ** (bits + 4))
    return interval.hull(*(interval.ratio(x.numerator, x.denominator, bits + 8) for x in ends))


def game_formulas(game: Game, asked: Sequence[tuple[str, Any]]) -> list[GameFormula]:
    found = formulas(questions_of(game), asked)
    return one_step(lambda: list(map(GameFormula, found)), ADVICE)


def game_formula(game: Game, quantity: str = "mean", target: Any = NO_TARGET) -> GameFormula:
    """Give an answer about a game that has one or two symbols, with its range and its roots.

    `quantity` is "mean", "variance" or "forever"; or, with a `target`, "exactly", "at_least" or
    "at_most".
    """
    if quantity not in (*QUESTIONS, "mean", "variance", "forever"):
        raise InputError(
            f"a game has no formula for {quantity!r}; ask for mean, variance, forever, exactly, "
            "at_least or at_most"
        )
    if (quantity in QUESTIONS) == (target is NO_TARGET):
        raise InputError(f"{quantity} {'needs a' if target is NO_TARGET else 'takes no'} target=")
    return game_formulas(game, [(QUESTIONS.get(quantity, quantity), target)])[0]


def symbol(name: str) -> Any:
    return sympy.Symbol(name)

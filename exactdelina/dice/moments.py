"""A roll's mean and variance from those of its parts, without its distribution.

The parts are independent. Means and variances add; E[XY] = E[X]·E[Y], and so for the squares; and
the total of N rolls of X has mean E[N]·E[X] and variance E[N]·Var X + Var N·E[X]². Any other part
is worked out whole.
"""

from dataclasses import replace
from fractions import Fraction
from functools import reduce
from math import inf
from typing import Any, NamedTuple

from exactdelina.base import budget
from exactdelina.dice import prices
from exactdelina.dice.evaluate import evaluate
from exactdelina.dice.notation.tree import Chain, Dice, Group, Negate, Node, Repeat


class Moments(NamedTuple):
    """`low` and `high` are the ends of the outcomes, and may be infinite."""

    mean: Fraction
    variance: Fraction
    low: Any
    high: Any


def moments(node: Node, depth: int | None) -> Moments:
    known: dict[Node, Moments] = {}

    def of(part: Node) -> Moments:
        if part not in known:
            budget.current().check()
            known[part] = from_parts(part) or whole(part)
        return known[part]

    def whole(part: Node) -> Moments:
        law = evaluate(part, depth)
        low, high = -inf if law.low is None else law.low, inf if law.high is None else law.high
        return Moments(law.mean(), law.variance(), low, high)

    def from_parts(part: Node) -> Moments | None:
        match part:
            case Negate(operand):
                return _negated(of(operand))
            case Chain(first, rest) if part.is_sum():
                terms = (of(x) if sign == "+" else _negated(of(x)) for sign, x in rest)
                return reduce(_sum, terms, of(first))
            case Chain(first, rest) if all(sign == "*" for sign, _ in rest):
                return reduce(_product, (of(x) for _, x in rest), of(first))
            case Group(members, _, None, None):
                return reduce(_sum, map(of, members))
            case Repeat(number, roll):
                return _repeated(of(number), of(roll))
            case Dice(1, int(sides), None, None, None, None, None):
                return Moments(Fraction(sides + 1, 2), Fraction(sides**2 - 1, 12), 1, sides)
            case Dice(number, keep=None) if number != 1:
                return _repeated(of(number), of(replace(part, number=1)))
        return None

    return of(node)


def _negated(x: Moments) -> Moments:
    return Moments(-x.mean, x.variance, -x.high, -x.low)


def _sum(x: Moments, y: Moments) -> Moments:
    return Moments(x.mean + y.mean, x.variance + y.variance, x.low + y.low, x.high + y.high)


def _product(x: Moments, y: Moments) -> Moments:
    square, mean = (x.variance + x.mean**2) * (y.variance + y.mean**2), x.mean * y.mean
    return Moments(mean, square - mean**2, *_ends(x, y))


def _repeated(n: Moments, x: Moments) -> Moments | None:
    if n.low < 0:  # working it out whole gives the error
        return None
    return Moments(n.mean * x.mean, n.mean * x.variance + n.variance * x.mean**2, *_ends(n, x))


def _ends(x: Moments, y: Moments) -> tuple[Any, Any]:
    corners = [a and b and a * b for a in x[2:] for b in y[2:]]
    prices.allow_value(max((abs(c) for c in corners if abs(c) != inf), default=0))
    return min(corners), max(corners)

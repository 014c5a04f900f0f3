"""`floor` and `ceil`, as one division that rounds down.

Inside them a division keeps its remainder. So their arithmetic is first made one ratio of whole
rolls, by a/b + c/d = (a·d + c·b)/(b·d) and the like. No die may be mentioned twice by that, as it
would be rolled twice: a rolled divisor cannot be a part of a sum.
"""

from contextlib import suppress
from math import lcm
from typing import NamedTuple

from exactdelina.dice.notation.tokens import MAX_DIGITS
from exactdelina.dice.notation.tree import REAL, Chain, Negate, Node, constant, parts


class Ratio(NamedTuple):
    top: Node
    bottom: Node


def floor(ratio: Ratio) -> Node:
    return _joined(ratio.top, "/", ratio.bottom)


def ceiling(ratio: Ratio) -> Node:
    top, bottom = ratio
    if isinstance(bottom, int) and bottom:
        return _joined(_joined(top, "+", bottom - 1), "/", bottom)
    return Negate(_joined(Negate(top), "/", bottom))


def nearest(ratio: Ratio) -> Node | None:
    """A half goes up: ⌊x + 1/2⌋ = ⌊(⌊2x⌋ + 1)/2⌋."""
    top, bottom = ratio
    if isinstance(bottom, int):
        return _joined(_joined(top, "+", bottom // 2), "/", bottom) if bottom else None
    return _joined(_joined(_joined(_joined(top, "*", 2), "/", bottom), "+", 1), "/", 2)


def as_ratio(node: Node) -> Ratio | None:
    """None if a real division stands where a whole number must."""
    if REAL not in parts(node):
        return Ratio(node, 1)
    if isinstance(node, Negate):
        inner = as_ratio(node.operand)
        return inner and Ratio(Negate(inner.top), inner.bottom)
    if not isinstance(node, Chain):
        return None
    terms = []
    for sign, operand in node.signed():
        if not (ratio := as_ratio(operand)):
            return None
        terms.append((sign, ratio))
    return _sum(terms) if node.is_sum() else _product(terms)


def _sum(terms: list[tuple[str, Ratio]]) -> Ratio | None:
    common, scaled = 1, []
    for _, (_, bottom) in terms:
        if not isinstance(bottom, int) or not 0 < (common := lcm(common, bottom)) < 10**MAX_DIGITS:
            return None
    for sign, (top, bottom) in terms:
        assert isinstance(bottom, int)
        scaled.append((sign, _joined(top, "*", common // bottom)))
    return Ratio(Chain(scaled[0][1], tuple(scaled[1:])), common)


def _product(terms: list[tuple[str, Ratio]]) -> Ratio | None:
    """A `//` rounds all that is to its left, and divides by a whole number."""
    tops, bottoms = list[tuple[str, Node]](), list[Node]()
    for sign, (top, bottom) in terms:
        if sign == REAL and not _number(bottom):
            return None  # it would hide a divisor that may be 0
        if sign == REAL and (value := _number(top)) is not None:
            top, bottom = abs(value), Negate(bottom) if value < 0 else bottom
        if sign == "/":
            tops += [("*", bottom), *(("/", x) for x in (_all(bottoms), top))]
            if bottom != 1 or (bottoms and (_number(top) or 0) <= 0):  # ⌊⌊x⌋/n⌋ = ⌊x/n⌋ for n > 0
                return None
            bottoms = []
        else:
            tops.append(("*", top if sign == "*" else bottom))
            bottoms += [x for x in [bottom if sign == "*" else top] if x != 1]
    rest = tuple(x for x in tops[1:] if x[1] != 1)
    return Ratio(Chain(tops[0][1], rest) if rest else tops[0][1], _all(bottoms))


def _number(node: Node) -> int | None:
    with suppress(ZeroDivisionError):
        if (value := constant(node)) is not None and abs(value) < 10**MAX_DIGITS:
            return value
    return None


def _all(factors: list[Node]) -> Node:
    """Their product, as one number where that is short."""
    value, others = 1, list[Node]()
    for factor in factors:
        if isinstance(factor, int) and value * factor < 10**MAX_DIGITS:
            value *= factor
        else:
            others.append(factor)
    first, *rest = others + [value] * (value != 1 or not others)
    return Chain(first, tuple(("*", x) for x in rest)) if rest else first


def _joined(left: Node, sign: str, right: Node) -> Node:
    if right == (0 if sign == "+" else 1):
        return left
    if isinstance(left, Chain) and left.is_sum() == (sign == "+"):
        return Chain(left.first, (*left.rest, (sign, right)))
    return Chain(left, ((sign, right),))

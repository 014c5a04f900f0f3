"""Formulas for dice.

One die under `adv`, `dis` and keep-one has P(X ≤ k) = F(k/S) for a polynomial F, and everything
here follows from F.
"""

from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import comb
from typing import Any, NamedTuple, cast

import sympy

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, LimitError
from exactdelina.base.progress import Progress
from exactdelina.base.watchdog import one_step
from exactdelina.dice.notation.parser import parse
from exactdelina.dice.notation.spelling import spell
from exactdelina.dice.notation.tree import Call, Chain, Dice, Negate, Node, Weighted
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, of_source
from exactdelina.real.sources import Computed
from exactdelina.real.terms import ONE, ZERO

QUANTITIES = ("mean", "variance", "exactly", "at_least")
ADVICE = "use fewer dice"
MAX_DICE = 256
MAX_DICE_CROSSING = 64
_FACTORED_UP_TO = 16
N, S = sympy.symbols("N S")
_U = sympy.Dummy("u")


class _Die(NamedTuple):
    sides: Any
    at_most: Any  # F(u), not expanded
    dice: int  # its degree


def dice_formula(text: str, quantity: str) -> Any:
    if quantity not in QUANTITIES:
        raise InputError(
            f"dice have formulas for {', '.join(QUANTITIES)}; not for {shown(quantity)}"
        )
    node = parse(text, symbolic=True)
    if quantity in ("mean", "variance"):
        moment = _moments(node)[quantity == "variance"]
        short = len(sympy.Add.make_args(sympy.expand(moment))) <= _FACTORED_UP_TO
        return sympy.factor(moment) if short else moment
    sides, at_most, dice = _one_die(node)
    below = at_most.subs(_U, (N - 1) / sides)
    if quantity == "at_least":
        return 1 - below
    exactly = at_most.subs(_U, N / sides) - below
    return sympy.factor(exactly) if dice <= _FACTORED_UP_TO // 4 else exactly


def crossings(first: str, second: str) -> list[Any]:
    """The real N at which the "N or better" curves of two rolls cross, as exact algebraic numbers.

    Each roll is one die under `adv`, `dis` or keep-one. With `dS`, each N is an expression in S.
    """
    sides, shares = one_step(lambda: crossing_shares(first, second), ADVICE)
    return [1 + sides * share for share, _ in shares]


def crossing_shares(first: str, second: str) -> tuple[Any, list[tuple[Any, Real]]]:
    """The sides of the smaller die, and (N − 1)/sides at each crossing, exact and as a `Real`."""
    a, b = (_one_die(parse(text, symbolic=True)) for text in (first, second))
    if a.sides != b.sides and S in (a.sides, b.sides):
        raise InputError("write dS in both rolls, or in neither")
    if max(a.dice, b.dice) > MAX_DICE_CROSSING:
        raise LimitError(f"the limit for crossings is {MAX_DICE_CROSSING} dice a roll; use fewer")
    # u is (N − 1)/sides for the smaller die, which cannot reach any N beyond u = 1.
    sides = sympy.Min(a.sides, b.sides)
    curves = [die.at_most.subs(_U, _U * sides / die.sides) for die in (a, b)]
    gap = sympy.Poly(curves[0], _U) - sympy.Poly(curves[1], _U)
    if gap.is_zero:
        raise InputError("these two rolls have the same curve, so there is no crossing to find")
    return sides, [
        (
            root,
            Real(Fraction(root.p, root.q))
            if root.is_Rational
            else of_source(Computed(_enclose_crossing, (gap, i)), ZERO, ONE),
        )
        for i, (root, times) in enumerate(gap.real_roots(multiple=False))
        if times % 2 and 0 < root < 1
    ]


def _enclose_crossing(subject: tuple[Any, int], bits: int, _: Progress) -> Interval:
    polynomial, index = subject
    ends = polynomial.intervals(eps=sympy.Rational(1, 2 ** (bits + 8)))[index][0]
    return interval.hull(*(interval.ratio(end.p, end.q, bits + 8) for end in ends))


def is_one_die(text: str) -> bool:
    try:
        _one_die(parse(text, symbolic=True))
    except _NoFormulaError:
        return False
    return True


class _NoFormulaError(InputError):
    def __init__(self, node: Node) -> None:
        super().__init__(
            f"there is no such formula for {shown(spell(node))}. One die under any nesting of adv "
            "and dis, and the highest or lowest one of n dice (3dSkh1), have every formula; plain "
            "sums of those and of dice (3dS + 2) have a mean and a variance"
        )


def _one_die(node: Node) -> _Die:
    if isinstance(node, Call) and len(node.arguments) == 1:
        die, count, highest = _one_die(node.arguments[0]), 2, node.name == "adv"
    elif _is_plain(node) and isinstance(node, Dice) and not isinstance(node.faces, tuple):
        assert isinstance(node.number, int)
        if (node.keep.kept(node.number) if node.keep else node.number) != 1:
            raise _NoFormulaError(node)
        die = _Die(S if isinstance(node.faces, str) else sympy.Integer(node.faces), _U, 1)
        count, highest = node.number, not node.keep or node.keep.keeps_highest()
    else:
        raise _NoFormulaError(node)
    if die.dice * count > MAX_DICE:
        raise LimitError(f"the limit for a formula is the best or worst of {MAX_DICE} dice")
    at_most = die.at_most**count if highest else 1 - (1 - die.at_most) ** count
    return _Die(die.sides, at_most, die.dice * count)


def _is_plain(node: Node) -> bool:
    return (
        isinstance(node, Dice)
        and isinstance(node.number, int)
        and not (node.reroll or node.clamp or node.explode or node.success)
        and not (isinstance(node.faces, Weighted) or (node.keep and node.keep.also))
    )


def _moments(node: Node) -> tuple[Any, Any]:
    """The mean and the variance."""
    if isinstance(node, int):
        return sympy.Integer(node), sympy.Integer(0)
    if isinstance(node, Negate):
        mean, variance = _moments(node.operand)
        return -mean, variance
    if isinstance(node, Chain):
        mean, variance = _moments(node.first)
        for sign, operand in node.rest:
            other, spread = _moments(operand)
            if sign == "/" or (sign == "*" and variance != 0 and spread != 0):
                raise _NoFormulaError(node)
            if sign == "*":
                mean, variance = mean * other, variance * other**2 + spread * mean**2
            else:
                mean, variance = mean + other if sign == "+" else mean - other, variance + spread
        return mean, variance
    if isinstance(node, Dice) and _is_plain(node) and not node.keep:
        if isinstance(faces := node.faces, tuple):
            sums = (sum(x**n for x in cast(tuple[int, ...], faces)) for n in (1, 2))
            mean, square = (sympy.Rational(total, len(faces)) for total in sums)
            return node.number * mean, node.number * (square - mean**2)
        mean, variance = _die_moments(_one_die(replace(node, number=1)))
        return node.number * mean, node.number * variance
    return _die_moments(_one_die(node))


def _die_moments(die: _Die) -> tuple[Any, Any]:
    """E[X] = S − Σ F(k/S) and E[X²] = S² − Σ (2k + 1)·F(k/S), over 0 ≤ k < S."""
    sides = sympy.Poly(S, S, domain="QQ")
    plain = weighted = sides * 0  # both times S^dice
    for (j,), coefficient in sympy.Poly(die.at_most, _U).terms():
        scale = sides ** (die.dice - j) * coefficient
        plain += scale * _power_sum(j)
        weighted += scale * (2 * _power_sum(j + 1) + _power_sum(j))
    unit = sides**die.dice
    mean = sides * unit - plain
    variance = (sides**2 * unit - weighted) * unit - mean**2
    if die.sides != S:
        below = die.sides**die.dice
        return mean.eval(die.sides) / below, variance.eval(die.sides) / below**2
    return _over_power(mean, die.dice), _over_power(variance, 2 * die.dice)


def _over_power(polynomial: Any, power: int) -> Any:
    return sympy.Add(*(c * S ** (j - power) for (j,), c in polynomial.terms()))


@cache
def _power_sum(j: int) -> Any:
    """Σ kʲ over 0 ≤ k < S, by Faulhaber's formula."""
    numbers = [sympy.Rational(-1, 2) if i == 1 else sympy.bernoulli(i) for i in range(j + 1)]
    coefficients = [number * comb(j + 1, i) / (j + 1) for i, number in enumerate(numbers)]
    return sympy.Poly([*coefficients, 0], S, domain="QQ")

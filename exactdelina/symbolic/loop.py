"""Formulas for Delina's loop."""

import re
from collections import Counter
from typing import Any

import sympy

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError
from exactdelina.loop.model import MAX_SIDES, Loop
from exactdelina.symbolic.product import ForeverProduct, stage

QUANTITIES = ("forever", "stage", "series")
_SERIES_FACTORS = 10
_EULER_TERMS = 4


def loop_formula(
    threshold: int | str = "T",
    guides: int | str = "G",
    *,
    sides: int | str = 20,
    copies: int | str = 1,
    quantity: str = "forever",
) -> Any:
    """A loop's formula as a sympy expression. Each argument is an integer or a symbol's name.

    `quantity` is "forever" (the product), "stage" (the chance that roll k fails) or "series" (the
    product's first terms in q = (T − 1)/sides; with a symbolic G, those of Euler's series).
    """
    given: list[Any] = [threshold, guides, sides, copies]
    named = [isinstance(x, str) and bool(re.fullmatch(r"[A-Za-z]\w*", x)) for x in given]
    if {"k", "q"} & {x for x in given if isinstance(x, str)}:
        raise InputError("the formulas use the symbols k and q themselves; choose another name")
    # The numbers among the arguments must be in range, whatever the symbols stand for.
    t, g, s, c = (
        filler if name else x
        for x, name, filler in zip(given, named, (1, 0, MAX_SIDES, 1), strict=True)
    )
    Loop(t, g, sides=s, copies=c)
    args = [
        sympy.Symbol(x) if name else sympy.Integer(x) for x, name in zip(given, named, strict=True)
    ]
    if quantity == "forever":
        return ForeverProduct(*args)
    if quantity == "stage":
        return stage(args, sympy.Symbol("k"))
    if quantity == "series":
        return _series(args[1] + 1, args[3])
    raise InputError(f"a loop has formulas for {', '.join(QUANTITIES)}; not for {shown(quantity)}")


def _series(first: Any, step: Any) -> Any:
    q = sympy.Symbol("q")
    if step == 0:
        return sympy.Integer(0)
    if not (first.is_Integer and step.is_Integer):
        terms = [sympy.Integer(1)]
        for n in range(1, _EULER_TERMS):
            below = sympy.Mul(*(1 - q ** (step * j) for j in range(1, n + 1)))
            terms.append((-1) ** n * q ** (n * first + step * n * (n - 1) / 2) / below)
        return sympy.Add(*terms)
    order = int(first + step * _SERIES_FACTORS)
    coefficients = Counter({0: 1})
    for exponent in range(int(first), order, int(step)):
        for power, coefficient in list(coefficients.items()):
            if power + exponent < order:
                coefficients[power + exponent] -= coefficient
    return sympy.Add(*(c * q**power for power, c in coefficients.items()), sympy.O(q**order))

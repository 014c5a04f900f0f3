"""A graph of terms as a flat list of steps: no recursion, and each shared part done once."""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable
from fractions import Fraction
from typing import Any, NamedTuple

from exactdelina.base import budget, timing
from exactdelina.base.errors import UndecidedError
from exactdelina.base.progress import Progress
from exactdelina.real import interval, terms
from exactdelina.real.interval import MAX_FRACTION_BITS, Interval
from exactdelina.real.terms import Term

_ADVICE = "lower the digits, or use fewer operations"
_ON_INTERVALS: dict[str, Callable[..., Interval]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "abs": interval.absolute,
}


class Step(NamedTuple):
    term: Term
    inputs: tuple[int, ...]  # the places of earlier steps


Program = list[Step]  # the last step gives the result


def flattened(root: Term) -> Program:
    """Parts that are built alike become one step, even if they were built apart."""
    steps: Program = []
    by_identity: dict[int, int] = {}
    by_structure: dict[Hashable, int] = {}
    pending = [root]
    while pending:
        term = pending[-1]
        operands = term.operands if term.exact is None else ()
        if waiting := [x for x in operands if id(x) not in by_identity]:
            pending += reversed(waiting)
            continue
        pending.pop()
        inputs = tuple(by_identity[id(x)] for x in operands)
        key: Hashable = term.kind, term.detail, frozenset(inputs) if term.kind in "+*" else inputs
        key = key if term.exact is None else term.exact
        place = by_identity[id(term)] = by_structure.setdefault(key, len(steps))
        if place == len(steps):
            steps.append(Step(term, inputs))
    return steps


def packed(root: Term) -> list[tuple[Any, ...]]:
    """What pickle is given, since it would recurse through a graph."""
    return [
        (x.kind, inputs, x.detail, x.floor, x.ceiling, x.complement)
        if x.exact is None
        else ("exact", (), x.exact)
        for x, inputs in flattened(root)
    ]


def unpacked(rows: list[tuple[Any, ...]]) -> Term:
    made: list[Term] = []
    for kind, inputs, *rest in rows:
        made.append(Term(kind, tuple(made[i] for i in inputs), *rest))
    return made[-1]


def enclosed(steps: Program, bits: int, progress: Progress) -> Interval | None:
    """The result, or None if a divisor or the operand of a root is not yet clear of 0.

    If a source cannot be narrowed, its error is raised with the enclosure of the whole result.
    """
    work = bits + 2 * len(steps).bit_length() + 4
    work += max(x.detail.bit_length() if x.kind == "pow" else 0 for x, _ in steps)
    price = len(steps) * (4 + 3 * timing.multiply(work))
    return budget.priced(price, "Computing", _ADVICE, progress, lambda p: _run(steps, work, p))


def _run(steps: Program, work: int, progress: Progress) -> Interval | None:
    last_use = {i: place for place, step in enumerate(steps) for i in step.inputs}
    values: dict[int, Interval] = {}
    stuck = result = None
    for place, (term, inputs) in enumerate(steps):
        if progress:
            progress(place / len(steps))
        if term.exact is not None:
            result = interval.ratio(term.exact.numerator, term.exact.denominator, work)
        elif inputs:
            result = _applied(term, [values[i] for i in inputs])
        else:
            try:
                result = term.detail.enclose(work, None)
            except UndecidedError as error:
                stuck, result = error, error.enclosure
            if result is not None and interval.precision(result) < work:
                result = interval.at_precision(result, work)
        if result is None:
            break
        values[place] = result
        for i in inputs:
            if last_use[i] == place:
                values.pop(i, None)
    if stuck:
        raise UndecidedError(str(stuck), result)
    return result


def _applied(term: Term, values: list[Interval]) -> Interval | None:
    if term.kind == "pow":
        return values[0] ** int(term.detail)
    if term.kind not in ("/", "sqrt"):
        return _ON_INTERVALS[term.kind](*values)
    side, is_zero = interval.side(values[-1], 0, 1), interval.is_zero(values[-1])
    if term.kind == "/":
        if is_zero:
            raise terms.zero_divisor()
        return values[0] / values[1] if side else None
    if side < 0:
        raise terms.negative_root()
    if interval.ends(values[0])[0][0] < 0:
        return None
    return interval.sqrt(values[0])


def rational(steps: Program) -> Fraction | None:
    """The result, if every step is rational and none is too long to hold."""
    values: list[Fraction] = []
    for term, inputs in steps:
        value = term.exact
        if value is None and inputs:
            operands = [values[i] for i in inputs]
            bits = terms.result_bits(term.kind, operands, term.detail)
            if bits > MAX_FRACTION_BITS:
                return None
            price = timing.multiply(bits) if term.kind == "pow" else timing.reduce(bits / 2)
            budget.charge(price, "Computing", "ask for digits instead")
            value = terms.on_fractions(term.kind, operands, term.detail)
        elif value is None:
            value = term.detail.rational()
        if value is None:
            return None
        values.append(value)
    return values[-1]

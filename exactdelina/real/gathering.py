"""Gathering like parts, so that x − x is exactly 0. No precision could show that."""

from collections import Counter
from collections.abc import Hashable
from fractions import Fraction
from heapq import heappop, heappush

from exactdelina.base.errors import UndecidedError
from exactdelina.real import interval, terms
from exactdelina.real.program import Program
from exactdelina.real.terms import ONE, ZERO, Term

_Multiples = list[tuple[int, Fraction]]  # the places of steps, each with a multiplier
_CONSTANT = -1  # the place that stands for the number 1
# A longer sum is one part wherever it is used again, which keeps the work linear in the steps.
_LONGEST_REOPENED = 8


def may_have_no_value(term: Term) -> bool:
    """Whether this step needs digits to rule out a divisor of 0, or a negative root."""
    return term.exact is None and term.kind in ("/", "sqrt") and not term.operands[-1].sign()


def gathered(steps: Program, has_value: bool) -> Term:
    """The same number, with each sum in it written as multiples of distinct parts.

    Unless the caller has proved that it `has_value`, no part that may have none is dropped.
    """
    doubtful: list[bool] = []
    for term, inputs in steps:
        own = not has_value and may_have_no_value(term)
        doubtful.append(own or any(doubtful[i] for i in inputs))
    sums = [_as_sum(steps, place, doubtful[place]) for place in range(len(steps))]
    uses = Counter(i for _, inputs in steps for i in set(inputs))
    wanted = {i for place, step in enumerate(steps) if sums[place] is None for i in step.inputs}
    made = {_CONSTANT: terms.exact(ONE)}
    for place, (term, inputs) in enumerate(steps):
        if sums[place] is None:
            operands = tuple(made[i] for i in inputs)
            made[place] = terms.operation(term.kind, operands, term.detail) if inputs else term
        elif uses[place] != 1 or place in wanted:
            parts = [(i, share) for i, share in _parts(sums, place) if share or doubtful[i]]
            made[place] = _total([(made[i], share) for i, share in parts])
            sums[place] = parts if len(parts) <= _LONGEST_REOPENED else None
    return made[len(steps) - 1]


def _as_sum(steps: Program, place: int, doubtful: bool) -> _Multiples | None:
    """The step as a sum of multiples of earlier ones, if it is one."""
    term, inputs = steps[place]
    if not inputs:
        return None if term.exact is None else [(_CONSTANT, term.exact)]
    (a, b), kind = (inputs[0], inputs[-1]), term.kind
    first, second = steps[a].term.exact, steps[b].term.exact
    if kind in ("+", "-"):
        return [(a, ONE), (b, ONE if kind == "+" else -ONE)]
    if kind == "neg":
        return [(a, -ONE)]
    if kind == "*" and (first is not None or second is not None):
        return [(a, second)] if second is not None else [(b, first or ZERO)]
    if kind == "/" and second:
        return [(a, 1 / second)]
    if doubtful:
        return None
    if (kind == "/" and a == b) or (kind == "pow" and term.detail == 0):
        return [(_CONSTANT, ONE)]
    squared = (kind == "*" and a == b) or (kind == "pow" and term.detail == 2)
    if squared and steps[a].term.kind == "sqrt" and steps[a].inputs:
        return [(steps[a].inputs[0], ONE)]
    return None


def _parts(sums: list[_Multiples | None], place: int) -> _Multiples:
    """Multipliers are handed down, the latest step first, so each step is opened once."""
    owed, queue, parts = {place: ONE}, [-place], []
    while queue:
        at = -heappop(queue)
        share = owed.pop(at)
        if at == _CONSTANT or (inner := sums[at]) is None:
            parts.append((at, share))
            continue
        for i, factor in inner:
            if i not in owed:
                heappush(queue, -i)
            owed[i] = owed.get(i, ZERO) + share * factor
    return parts


def _total(parts: list[tuple[Term, Fraction]]) -> Term:
    """A chance near 1 is written through its complement, so that the ones cancel exactly."""
    constant = ZERO
    shares: dict[Hashable, tuple[Term, Fraction]] = {}
    for term, share in parts:
        if term.exact is not None:
            constant += share * term.exact
            continue
        if term.complement and _prefers_complement(term):
            constant, term, share = constant + share, terms.from_one(term), -share
        key = id(term) if term.operands else term.detail
        shares[key] = term, share + shares.get(key, (term, ZERO))[1]
    total = terms.exact(constant)
    for term, share in shares.values():
        if share or term.operands:  # a doubtful part stays, times 0
            total = terms.operation("+", (total, terms.operation("*", (terms.exact(share), term))))
    return total


def _prefers_complement(term: Term) -> bool:
    """A choice that a number and its complement make alike. Either answer would be right."""
    assert term.complement is not None
    try:
        mine, other = (source.enclose(16, None) for source in (term.detail, term.complement))
    except UndecidedError:
        return False
    return interval.order(mine, other) > 0

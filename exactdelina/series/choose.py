"""The cost model's choice among the methods, and P and 1 − P as `Real` numbers."""

from collections.abc import Callable
from functools import partial
from math import exp, inf
from typing import NamedTuple

from exactdelina.base.progress import Progress
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, of_source
from exactdelina.real.sources import Computed
from exactdelina.real.terms import ONE, ZERO
from exactdelina.series import (
    cauchy,
    cost,
    euler,
    logarithm,
    maclaurin,
    modular,
    pentagonal,
    splitting,
)
from exactdelina.series.product import Product


class Method(NamedTuple):
    name: str
    plan: Callable[[Product, int], cost.Plan | None]
    enclose: Callable[[Product, int, int, Progress], Interval]
    least_cost: float  # below this, the method is not worth planning
    gives_complement: bool = False


METHODS = (
    Method("cauchy", cauchy.plan, cauchy.enclose, 0),
    Method("euler", euler.plan, euler.enclose, 45, gives_complement=True),
    Method("log", logarithm.plan, logarithm.enclose, 80),
    Method("pentagonal", pentagonal.plan, pentagonal.enclose, 100),
    Method("euler-splitting", splitting.plan, splitting.enclose, 150),
    Method("modular", modular.plan, modular.enclose, 250),
    Method("euler-maclaurin", maclaurin.plan, maclaurin.enclose, 350),
)


def value(product: Product) -> Real:
    return of_source(
        Computed(_enclose_value, product), ZERO, ONE, Computed(_enclose_complement, product)
    )


def complement(product: Product) -> Real:
    return of_source(
        Computed(_enclose_complement, product), ZERO, ONE, Computed(_enclose_value, product)
    )


def cheapest(product: Product, bits: int, want_complement: bool) -> tuple[Method, cost.Plan]:
    """The method to use, or a refusal if even that one is too slow."""
    best, best_plan = METHODS[0], (inf, 0, 0)
    for method in METHODS:
        if best_plan[0] <= method.least_cost:
            break
        plan = plan_for(method, product, bits, want_complement)
        if plan and plan[0] < best_plan[0]:
            best, best_plan = method, plan
    cost.allow(best_plan[0])
    return best, best_plan


def plan_for(
    method: Method, product: Product, bits: int, want_complement: bool
) -> cost.Plan | None:
    if method.gives_complement == want_complement:
        return method.plan(product, bits)
    # The result will be taken from 1. That loses or saves bits: 1 − P is near u when u is
    # small, and P ≤ e^−u always.
    log_u = product.log_u
    if method.gives_complement:
        return method.plan(product, max(8, bits + 3 + int(log_u / cost.LN2)))
    if log_u < -bits - 64:
        return None
    change = -log_u if log_u < 0 else -exp(min(log_u, 40))
    return method.plan(product, max(8, bits + 4 + int(change / cost.LN2)))


def run(
    method: Method,
    plan: cost.Plan,
    product: Product,
    bits: int,
    want_complement: bool,
    progress: Progress = None,
) -> Interval:
    price, work, terms = plan
    result = cost.paid(price, work, progress, partial(method.enclose, product, work, terms))
    if method.gives_complement == want_complement:
        return result
    return interval.exact(1, bits + 4) - result


def _enclose_value(product: Product, bits: int, progress: Progress) -> Interval:
    method, plan = cheapest(product, bits, False)
    return run(method, plan, product, bits, False, progress)


def _enclose_complement(product: Product, bits: int, progress: Progress) -> Interval:
    method, plan = cheapest(product, bits, True)
    return run(method, plan, product, bits, True, progress)

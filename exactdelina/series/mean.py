"""The mean index of the first factor to fail, given that one does.

With Sₙ = (a; r)ₙ and b = a·r^N, for any N:

    mean·(1 − P) = Σ_{n≤N} n·Sₙ₋₁·a·rⁿ⁻¹ + P·Σ_{k≥1} (N + 1/(1 − rᵏ))·bᵏ/(r;r)ₖ

Every term is positive. A larger N speeds up the second sum, or makes it negligible.
"""

from functools import partial
from math import exp, expm1, inf, log, sqrt

from exactdelina.base.progress import Progress, phase, tracked
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.series import choose, cost
from exactdelina.series.product import Product


def enclose(product: Product, bits: int, progress: Progress = None) -> Interval:
    work = bits + 3 * product.r.gap() + product.a.gap() + 40
    direct, terms = _plan(product, work * cost.LN2)
    price = (direct + terms) * 6 * cost.interval_step(work)
    total = cost.paid(price, work, progress, partial(weighted_sum, product, work, direct, terms))
    return total / choose.complement(product).enclose(bits + 4)


def _plan(product: Product, target: float) -> tuple[int, int]:
    """How many terms of each sum: the cheaper of using both and using the first alone."""
    _, _, x, t, log_u = product
    direct = max(0, int(sqrt(target / t) - x / t))
    decay = x + direct * t
    # The second sum rises like a Poisson distribution of mean u before it falls.
    u = exp(min(log_u - direct * t, 200))
    terms = int(2 * u + min(target / decay, target + 3 * sqrt(u * target))) + 2
    alone: float = inf
    if u > target or direct:
        alone = 1
        while alone * -log(-expm1(-min(x + alone * t, 36))) < target and alone < direct + terms:
            alone += alone // 4 + 1
    return (int(alone), 0) if alone < direct + terms else (direct, terms)


def weighted_sum(
    product: Product, work: int, direct: int, terms: int, progress: Progress = None
) -> Interval:
    """mean·(1 − P), from `direct` terms of the first sum and at most `terms` of the second."""
    a, r = product.a.enclose(work), product.r.enclose(work)
    total, reached = interval.exact(0, work), interval.exact(1, work)
    share = direct / (direct + terms + 1)
    for n in tracked(range(1, direct + 1), phase(progress, 0, share)):
        total += reached * a * n
        reached *= 1 - a
        a *= r
    rest = _second_sum(a, r, direct, terms, phase(progress, share, 1))
    if rest is None:
        # Roll N + j fails first with chance at most S_N·b·r^(j−1).
        return total + interval.up_to(reached * a / (1 - r) * (direct + 1 / (1 - r)))
    return total + choose.value(product).enclose(work) * rest


def _second_sum(
    b: Interval, r: Interval, direct: int, terms: int, progress: Progress
) -> Interval | None:
    work = interval.precision(r)
    total, term, power = interval.exact(0, work), b / (1 - r), r
    for _ in tracked(range(terms), progress):
        total += term / (1 - power) + term * direct
        power *= r
        term *= b / (1 - power)
        if interval.magnitude(term) < interval.magnitude(total) - work:
            break
    # Both the weights and the ratio of the terms only fall, so the tail is geometric.
    ratio = b / (1 - power * r)
    if not terms or interval.side(ratio, 1, 1) >= 0:
        return None
    return total + interval.up_to(term * (direct + 1 / (1 - power)) / (1 - ratio))

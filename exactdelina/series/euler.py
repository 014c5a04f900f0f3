"""Euler's series for the complement 1 − P, to full relative accuracy however tiny it is.

With u = a/(1 − r) ≤ 1: 1 − P = u·Σ (−1)ⁿcₙ, where c₀ = 1 and cₙ = cₙ₋₁·a·rⁿ/(1 − rⁿ⁺¹).
"""

from math import log

from exactdelina.base import timing
from exactdelina.base.progress import Progress, tracked
from exactdelina.bignum import mpz, t_div
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.series import cost
from exactdelina.series.product import Product


def plan(product: Product, bits: int) -> cost.Plan | None:
    a, r, _, t, log_u = product
    if log_u > -0.5:
        return None
    target = (bits + 6) * cost.LN2
    terms = int(cost.root(t / 2, -log_u, target)) + 1
    # On big dice a factorial ends the sum well before that.
    likely = cost.root(t / 2, max(0, log(min(terms, 1 / t) / 6 + 1e-9)) - log_u, target)
    work = bits + r.gap() + 2 * terms.bit_length() + 10
    each = 0.6 + 2.2 * timing.multiply(work) + 3 * timing.scale(work, r.size())
    return 28 + 2 * cost.power(work, a.size(), a.exponent) + likely * each, work, terms


def enclose(product: Product, work: int, terms: int, progress: Progress = None) -> Interval:
    """An enclosure of 1 − P, not of P."""
    a, r = product.a.enclose(work), product.r.enclose(work)
    u = a / (1 - r)
    if interval.side(u, 1, 1) >= 0:
        raise ArithmeticError("this form of Euler's series needs a/(1 − r) < 1")
    one, times_r = mpz(1) << work, product.r.multiplier(work)
    x, x_high = interval.fixed(a, work)
    slack, y = x_high - x, times_r(one)
    term, total, n = one, 0, 0
    for n in tracked(range(1, terms + 1), progress):
        total += term if n & 1 else -term
        x, y = times_r(x), times_r(y)
        term = t_div(term * x, one - y)
        if not term:
            break
    # Each term is at most half the last, so each is short by at most this many units.
    short = (2 * slack + 9 * n + 5) << product.r.gap()
    # The remainder lies between 0 and the first term left out.
    low, high = (total - term, total) if n & 1 else (total, total + term)
    error = (n + 1) * short
    return u * interval.scaled(low - error, high + error, -work, work)

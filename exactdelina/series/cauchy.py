"""Cauchy's series for 1/P, in fixed point: the quick path for few digits.

1/P = Σ r^(n(n−1))·aⁿ / ((r;r)ₙ·(a;r)ₙ). The terms are positive, so nothing cancels.
"""

from exactdelina.base import timing
from exactdelina.base.progress import Progress
from exactdelina.bignum import mpz, t_div
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.series import cost
from exactdelina.series.product import Product


def plan(product: Product, bits: int) -> cost.Plan:
    a, r, x, t, log_u = product
    growth = cost.ZETA2 / t * (1 + 1 / (1 + x * x))  # about the log of the two denominators
    target = bits * cost.LN2 + 12
    terms = int(cost.root(t, x - t, target + growth)) + 1
    if log_u < -1:  # then each term is about u times the last, or less
        terms, growth = min(terms, int(target / -log_u) + 1), 0
    work = bits + 2 * (a.gap() + r.gap() + terms.bit_length()) + 7
    each = 0.2 + 9 * timing.multiply(work + growth / 2)
    return 3 + cost.power(work, a.size(), a.exponent) + terms * each, work, terms


def enclose(product: Product, work: int, terms: int, progress: Progress = None) -> Interval:
    """The sum runs until its terms vanish; `terms` only paces the progress."""
    one = mpz(1) << work
    ratio = product.r.fixed(work)
    x, y = product.a.fixed(work), one  # a·rⁿ and rⁿ, rounded down
    term, total, n = one, 0, 0
    while term:
        total += term
        above = x * y
        y = y * ratio >> work
        term = t_div(term * above, (one - y) * (one - x))
        x = x * ratio >> work
        n += 1
        if progress:
            progress(min(n / terms, 1))
    # The sum is short by at most 8n²/((1 − a)(1 − r))² parts in 2^work, its tail included.
    short = 8 * n * n << 2 * (product.a.gap() + product.r.gap())
    extra = total.bit_length() - work
    high = (one << work + extra) // total + 1
    return interval.scaled(high - 2 - (high * short >> work), high, -work - extra, work)

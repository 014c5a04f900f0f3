"""The logarithm's series, for big dice with many Guides: −ln P = Σ aⁿ / (n·(1 − rⁿ))."""

from exactdelina.base import timing
from exactdelina.base.progress import Progress, tracked
from exactdelina.bignum import mpz, t_div
from exactdelina.real import functions, interval
from exactdelina.real.interval import Interval
from exactdelina.series import cost
from exactdelina.series.product import Product


def plan(product: Product, bits: int) -> cost.Plan:
    a, r, x, _, _ = product
    terms = int((bits + r.gap() + 6) * cost.LN2 / x) + 1
    work = bits + 2 * r.gap() + terms.bit_length() + a.gap() + 10
    each = 0.55 + 1.7 * timing.multiply(work) + 1.5 * timing.scale(work, r.size())
    fixed = 10 + cost.power(work, a.size(), a.exponent) + cost.transcendental(work)
    return fixed + terms * each, work, terms


def enclose(product: Product, work: int, terms: int, progress: Progress = None) -> Interval:
    return functions.exp(-minus_log(product, work, terms, progress))


def minus_log(product: Product, work: int, terms: int, progress: Progress = None) -> Interval:
    a, r = product.a, product.r
    one, times_a, times_r = mpz(1) << work, a.multiplier(work), r.multiplier(work)
    first = x = times_a(one)
    y, total = times_r(one), 0
    for n in tracked(range(1, terms + 1), progress):
        # Unlike //, t_div forms no remainder, which halves the time for a short quotient.
        total += t_div(x << work, n * (one - y))
        x, y = times_a(x), times_r(y)
    # aⁿ and rⁿ are short by under 3n units, so a term is short by under 7/(1 − r)².
    short = 7 << 2 * r.gap()
    # The tail is at most its first term over 1 − a.
    following = (x << work) // ((terms + 1) * (one - y)) + short
    tail = (following << work) // max(one - first - 3, one >> a.gap()) + 1
    return interval.scaled(total, total + terms * short + tail, -work, work)

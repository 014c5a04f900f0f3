"""Euler's series for P by binary splitting: many digits, for any a and r of modest size.

P = H₀, where Hₙ = 1 − Hₙ₊₁·a·rⁿ/(1 − rⁿ⁺¹). Runs of steps are composed exactly, then applied
from the far end, each with only the precision that its term's size calls for.
"""

from math import exp, log2

from exactdelina.base import timing
from exactdelina.base.progress import Progress
from exactdelina.bignum import mpz
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.series import cost
from exactdelina.series.product import Product

_Map = tuple[int, int, int]  # (T, P, Q) stands for H ↦ (T + P·H)/Q


def plan(product: Product, bits: int) -> cost.Plan:
    a, r, x, t, log_u = product
    growth = cost.ZETA2 / t
    smallness = min(growth, 2 * exp(min(log_u, 600)))
    work = bits + int(smallness / cost.LN2) + a.gap() + 24
    terms = int(cost.root(t / 2, x - t / 2, work * cost.LN2 + growth)) + 2
    widest = work + growth / cost.LN2
    largest = a.size() + terms * r.size()
    size = terms * (a.size() + terms * r.size() / 2)
    run = max(widest / 2, largest)
    each = timing.multiply(run) * (2.5 + 0.45 * log2(run / largest + 1))
    return 20 + terms * (2.5 + timing.multiply(largest) / 2) + size / run * each, work, terms


def enclose(product: Product, work: int, terms: int, progress: Progress = None) -> Interval:
    a, r, x, t, _ = product
    (a_top, a_bottom), (top, bottom) = a.exact(), r.exact()

    def compose(start: int, end: int) -> _Map:
        if end - start == 1:
            power = top**start
            below = a_bottom * (bottom**end - power * top)
            return below, -a_top * bottom * power, below
        middle = (start + end) // 2
        (t1, p1, q1), (t2, p2, q2) = compose(start, middle), compose(middle, end)
        return t1 * q2 + p1 * t2, p1 * p2, q1 * q2

    # The remainder lies between 0 and the first term left out, so H starts as 1/2 ± 1/2.
    value, radius, places = mpz(1), mpz(1), 1
    end = terms
    while end:
        start = max(0, end - max(1, places // (a.size() + end * r.size())))
        term_bits = (cost.ZETA2 / t - t * start * (start - 1) / 2 - x * start) / cost.LN2
        shift = max(0, work + int(term_bits) - places)
        value, radius = apply(compose(start, end), value, radius, places, shift)
        places, end = places + shift, start
        if progress:
            progress(1 - (end / terms) ** 2)
    return interval.scaled(value - radius, value + radius, -places, work)


def apply(step: _Map, value: int, radius: int, places: int, shift: int) -> tuple[int, int]:
    """The image of (value ± radius)·2^−places, with `shift` more places."""
    offset, slope, below = step
    image = ((offset << places) + slope * value << shift) // below
    # The old error is scaled by the slope; rounding that, and the image, adds a unit each.
    return image, (abs(slope) * radius << shift) // below + 2

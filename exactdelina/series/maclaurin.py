"""The Euler–Maclaurin expansion, for huge dice with a middling number of Guides.

−ln P ~ Li₂(a)/t − ½·ln(1 − a) + Σ B₂ⱼ/(2j)!·t^(2j−1)·Li₂₋₂ⱼ(a), with t = −ln r. It diverges,
and reaches its least term sooner the nearer a is to 1, so the first factors are multiplied out.
"""

from collections.abc import Iterator
from itertools import accumulate
from math import log, log2
from operator import mul

from exactdelina.base import timing
from exactdelina.base.progress import Progress, phase, tracked
from exactdelina.bignum import fac, mpz
from exactdelina.real import functions, interval
from exactdelina.real.interval import Interval
from exactdelina.series import cost, factors
from exactdelina.series.product import Product

_TWO_PI_E = 17.079


def plan(product: Product, bits: int) -> cost.Plan | None:
    a, r, x, t, _ = product
    if x > 4 or t * bits > 2:
        return None
    work = bits + 2 * r.gap() + factors.guard(a, bits * bits) + 8
    skipped = _factors_first(product, work)
    # Term j is near (2j / 2πe·reach)^2j.
    reach, order = x / t + skipped, 1.0
    for _ in range(5):
        order = (work * cost.LN2 + log(reach)) / log(_TWO_PI_E * reach / order)
    terms = int(order / 2) + 2
    wide = work + order * max(1, -log2(x + skipped * t)) / 2
    total = 150 + 4 * cost.transcendental(work) + terms * 5 * cost.interval_step(work)
    total += terms * terms * (0.9 + 2 * timing.scale(wide, terms * log2(terms)))
    total += work / max(1, -log2(x + skipped * t)) * (0.3 + timing.multiply(work) / 2)
    return total + factors.estimate(a, r, skipped, work), work, terms


def _factors_first(product: Product, work: int) -> int:
    return max(0, int(work / 2 + work * work / 8000 - product.x / product.t))


def enclose(product: Product, work: int, terms: int, progress: Progress = None) -> Interval:
    a, r = product.a, product.r
    skipped = _factors_first(product, work)
    top, bottom = factors.enclose(a, r, skipped, work, phase(progress, 0, 0.3))
    start = a.enclose(work) * r.enclose(work + skipped.bit_length()) ** skipped
    t = functions.log(interval.ratio(r.bottom, r.top, work)) * r.exponent
    return functions.exp(-minus_log(start, t, terms, phase(progress, 0.3, 1))) * top / bottom


def minus_log(a: Interval, t: Interval, terms: int, progress: Progress = None) -> Interval:
    """−ln (a; e^−t)∞, where Bernoulli term number `terms` is the first left out."""
    terms = max(terms, 1)  # the remainder is bounded by a term, so there has to be one
    total = functions.dilog(a) / t - functions.log(1 - a) / 2
    polylogs, tangents = _polylogs(a / (1 - a)), _tangent_numbers(terms)
    power, square = t, t * t
    for j in tracked(range(1, terms + 1), progress):
        # |B₂ⱼ|/(2j)! from the j-th tangent number.
        term = next(polylogs) * power * tangents[j - 1] / (fac(2 * j - 1) * (4**j - 1) << 2 * j)
        if j == terms:
            # The remainder lies between 0 and the first term left out.
            term = interval.up_to(term)
        total = total + term if j & 1 else total - term
        power *= square
    return total


def _polylogs(z: Interval) -> Iterator[Interval]:
    """Li₀(a), Li₋₂(a), …, which are polynomials in z = a/(1 − a) with positive coefficients."""
    bits = interval.precision(z)
    low, high = interval.fixed(z, bits)
    lows, highs, coefficients = [low], [high], [mpz(1)]
    while True:
        sums = (sum(map(mul, coefficients, powers)) for powers in (lows, highs))
        yield interval.scaled(next(sums), next(sums), -bits, bits)
        for _ in range(2):
            # a·d/da turns zᵏ into k·zᵏ + k·zᵏ⁺¹.
            scaled = [k * c for k, c in enumerate(coefficients, 1)]
            coefficients = [u + v for u, v in zip([*scaled, 0], [0, *scaled], strict=True)]
            lows.append(lows[-1] * low >> bits)
            highs.append(-(-highs[-1] * high >> bits))


def _tangent_numbers(count: int) -> list[int]:
    """1, 2, 16, 272, …: the ends of every other row of Seidel's triangle."""
    row, numbers = [mpz(1)], []
    for n in range(1, 2 * count):
        row = list(accumulate(reversed(row), initial=mpz(0)))
        if n & 1:
            numbers.append(row[-1])
    return numbers

"""The modular transformation of (r; r)∞, for big dice with few Guides, when a = r^m.

With t = −ln r and Q = e^(−4π²/t): (r; r)∞ = √(2π/t)·e^(t/24 − π²/6t)·(Q; Q)∞. The nearer r is
to 1, the tinier Q is.
"""

from math import sqrt

from exactdelina.base import timing
from exactdelina.base.progress import Progress, phase, tracked
from exactdelina.bignum import mpz
from exactdelina.real import functions, interval
from exactdelina.real.interval import Interval
from exactdelina.series import cost, factors
from exactdelina.series.product import Product

_Q_BITS = 56.95  # −log₂ Q = 4π²/(t·ln 2), a little over this over t


def plan(product: Product, bits: int) -> cost.Plan | None:
    first, r, t = product.first_power(), product.r, product.t
    if first is None or t > 6:
        return None
    work = bits + 2 * r.gap() + 24 + factors.guard(r, first - 1)
    terms = int(sqrt(work * t / _Q_BITS / 1.5) + 0.17)
    # The constant includes a share of what MPFR spends on its first call.
    total = 190 + 2 * cost.transcendental(work) + 10 * cost.interval_step(work)
    total += terms * (0.6 + 1.5 * timing.multiply(work))
    return total + factors.estimate(r, r, first - 1, work), work, terms


def enclose(product: Product, work: int, terms: int, progress: Progress = None) -> Interval:
    first, r = product.first_power(), product.r
    assert first is not None
    t = functions.log(interval.ratio(r.bottom, r.top, work))
    if r.exponent > 1:
        t *= r.exponent
    pi = functions.pi(work)
    pi_over_t = pi / t
    scale = functions.exp((t - interval.shifted(pi * pi_over_t, 2)) / 24)
    front = interval.sqrt(interval.shifted(pi_over_t, 1)) * scale
    # Q = r·scale²⁴, which saves an exp. Q is tiny, so it needs that many fewer bits of its own.
    bits = max(work - int(_Q_BITS / product.t), 16)
    nome = interval.at_precision(scale, bits) ** 24 * r.enclose(bits)
    whole = front * small_euler_function(nome, work, terms, phase(progress, 0, 0.2))
    return factors.divide_out(whole, r, first - 1, phase(progress, 0.2, 1))


def small_euler_function(
    nome: Interval, work: int, terms: int, progress: Progress = None
) -> Interval:
    """(Q; Q)∞ for 0 ≤ Q < 1, from the first `terms` pairs of the pentagonal series."""
    low, high = interval.fixed(nome, work)
    total = mpz(1) << work
    square = low * low >> work
    # The exponents 1, 2, 5, 7, 12, 15, … step by n within pair n, and by 2n + 1 to the next.
    power, within, across = low, low, low * square >> work
    for n in tracked(range(1, terms + 1), progress):
        second = power * within >> work
        total += -power - second if n & 1 else power + second
        power = second * across >> work
        within, across = within * low >> work, across * square >> work
    # Q^e is short by at most e·(high − low + 1) units. The exponents of pair n add up to 3n².
    n = terms + 1
    error = n * (n + 1) * (2 * n + 1) // 2 * (high - low + 1)
    # The remainder lies between 0 and the first pair left out.
    pair = power + (power * within >> work)
    low, high = (total - pair, total) if n & 1 else (total, total + pair)
    return interval.scaled(low - error, high + error, -work, work)

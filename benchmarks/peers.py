"""The chance of rolling forever by mpmath and by Arb, as decimal text."""

import flint
import mpmath

GUARD_DIGITS = 8


def by_mpmath(threshold, guides, sides, digits):
    mpmath.mp.dps = digits + GUARD_DIGITS
    q = mpmath.mpf(threshold - 1) / sides
    try:
        return mpmath.nstr(mpmath.qp(q ** (guides + 1), q), digits, strip_zeros=False)
    except mpmath.libmp.NoConvergence:
        return "no convergence"


def by_arb(threshold, guides, sides, digits):
    """Dedekind's eta function, divided by the first G factors."""
    flint.ctx.prec = int(digits * 3.3220) + 30 + 2 * sides.bit_length() + guides.bit_length()
    q = flint.arb(threshold - 1) / sides
    t = -q.log()
    value = flint.acb(0, t / (2 * flint.arb.pi())).modular_eta().real * (t / 24).exp()
    power = first = flint.arb(1)
    for _ in range(guides):
        # Two short operations are quicker than one long one, once the numbers are long.
        power = power * q if digits < 1000 else power * (threshold - 1) / sides
        first *= 1 - power
    return (value / first).str(digits, radius=False)

"""The product itself, for any rational arguments."""

from fractions import Fraction

from exactdelina.base.arguments import RationalLike, probability
from exactdelina.base.errors import InputError, LimitError
from exactdelina.real.number import Real
from exactdelina.series import choose
from exactdelina.series.product import Power, product_of

_NEAREST_TO_ONE = 1 - Fraction(1, 10**100)


def qpochhammer(a: RationalLike, q: RationalLike) -> Real:
    """(a; q)∞ = (1 − a)(1 − aq)(1 − aq²)…, for rationals 0 ≤ a ≤ 1 and 0 ≤ q < 1.

    This is `mpmath.qp(a, q)` with proved digits, for those a and for q ≤ 1 − 10⁻¹⁰⁰. Unlike
    mpmath, it reads a float as its shortest decimal; `Fraction(x)` gives it the double itself.
    """
    first, ratio = probability("a", a), probability("q", q)
    if ratio == 1:
        raise InputError("q must be at least 0 and below 1, not 1")
    if first in (0, 1) or ratio == 0:
        return Real(1 - first)
    if ratio > _NEAREST_TO_ONE:
        raise LimitError("q must be at most 1 - 1e-100; lower q")
    start, step = Power(*first.as_integer_ratio(), 1), Power(*ratio.as_integer_ratio(), 1)
    # The fastest methods need to know that a is a power of q.
    exponent = round(start.decay() / step.decay())
    if 0 < exponent * step.size() <= 2 * start.size():
        power = step._replace(exponent=exponent)
        if power.exact() == start[:2]:
            start = power
    return choose.value(product_of(start, step))

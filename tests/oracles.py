"""Independent answers: Arb's balls, and brute force."""

from decimal import Decimal
from fractions import Fraction

from flint import acb, arb, ctx, fmpq, fmpz
from hypothesis import strategies as st

from exactdelina import Loop
from exactdelina.real import interval

# Wide enough for every test but those that pass their own `bits`.
ctx.prec = 1500


def ball(number):
    if isinstance(number, str):
        sign, digits, exponent = Decimal(number).as_tuple()
        return (-1) ** sign * arb(fmpz("".join(map(str, digits)))) * arb(10) ** exponent
    number = Fraction(number)
    return arb(fmpq(number.numerator, number.denominator))


def holds(enclosure, truth):
    """Whether the whole of Arb's ball lies in our interval."""
    low, high = (arb((int(m), int(e))) for m, e in interval.ends(enclosure))
    return low <= truth and truth <= high


def minus_log_product(a, r, bits):
    """−ln (a; r)∞ as a ball, for balls a and r."""
    t, total, small = -r.log(), arb(0), arb(2) ** -bits
    if a > 0.6 and t < 0.001:
        for _ in range(4 * bits):
            total, a = total - (1 - a).log(), a * r
        total += a.polylog(2) / t - (1 - a).log() / 2
        for j in range(2, 4 * bits, 2):
            term = arb.bernoulli(j) / arb.fac_ui(j) * t ** (j - 1) * a.polylog(2 - j)
            if abs(term) < small:
                return total + term * arb(0, 1)
            total += term
        raise AssertionError("the oracle did not converge")
    while a > 0.6:
        total, a = total - (1 - a).log(), a * r
    power, r_power, n = a, r, 1
    while True:
        term = power / (n * (1 - r_power))
        if term < small * total.min(arb(1)):
            return total + term / (1 - a) * arb(0, 1)
        total, power, r_power, n = total + term, power * a, r_power * r, n + 1


def forever_and_stops(loop, bits=400):
    with ctx.workprec(2 * bits + 200):
        q = ball(Fraction(loop.threshold - 1, loop.sides))
        total = minus_log_product(q ** (loop.guides + 1), q**loop.copies, bits)
        return (-total).exp(), -(-total).expm1()


def by_eta(threshold, guides, sides=20):
    """The chance of forever from Dedekind's eta function, at the current precision."""
    q = ball(Fraction(threshold - 1, sides))
    t = -q.log()
    value = acb(0, t / (2 * arb.pi())).modular_eta().real * (t / 24).exp()
    for k in range(1, guides + 1):
        value /= 1 - q**k
    return value


def log_uniform(low, high):
    sized = st.integers(0, high.bit_length()).flatmap(lambda n: st.integers(2**n // 2, 2**n))
    return sized.map(lambda n: min(max(n, low), high))


@st.composite
def loops(draw, sides=10**9, guides=10**15, copies=10**4):
    """Loops that may stop and may not, drawn log-uniformly, with T near either end."""
    faces = draw(log_uniform(2, sides))
    step = draw(log_uniform(1, faces - 1))
    threshold = draw(st.sampled_from([faces + 1 - step, step + 1]))
    added = draw(st.just(1) | log_uniform(1, copies))
    return Loop(threshold, draw(log_uniform(0, guides)), sides=faces, copies=added)

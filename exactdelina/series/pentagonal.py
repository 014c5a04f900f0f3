"""The pentagonal series in exact blocks: many digits on small dice, when a = r^m.

(r; r)∞ = 1 + Σ (−1)ⁿ·(r^(n(3n−1)/2) + r^(n(3n+1)/2)), and P is that over (r; r)ₘ₋₁.
r is a small rational, so a block of neighbouring terms is an integer of modest size, and few
long multiplications remain.
"""

from collections import defaultdict
from math import log2, sqrt

from exactdelina.base import timing
from exactdelina.base.progress import Progress, phase, tracked
from exactdelina.bignum import bit_scan1, divexact, mpz
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.series import cost, factors
from exactdelina.series.product import Power, Product

# Moduli of which pentagonal numbers hit few residues.
_MODULI = (1, 5, 35, 175, 385, 1155, 1925, 5005, 10010, 25025, 55055, 85085, 425425, 1616615)
_MERGED_SHARE = 0.3


def plan(product: Product, bits: int) -> cost.Plan | None:
    first = product.first_power()
    if first is None:
        return None
    r, t = product.r, product.t
    # The sum cancels down to about e^(−π²/6t).
    work = bits + int(cost.ZETA2 / t / cost.LN2) + 24 + factors.guard(r, first - 1)
    terms = int(sqrt(work * cost.LN2 / t / 1.5)) + 1
    size = 1.5 * terms * terms * r.exponent * log2(r.bottom)
    summing = terms * 0.8 + (size / work + 1) * (2 + 1.2 * timing.multiply(work))
    return 60 + summing + factors.estimate(r, r, first - 1, work), work, terms


def enclose(product: Product, work: int, terms: int, progress: Progress = None) -> Interval:
    first = product.first_power()
    assert first is not None
    whole = euler_function(product.r, work, terms, phase(progress, 0, 0.95))
    return factors.divide_out(whole, product.r, first - 1, phase(progress, 0.95, 1))


def euler_function(r: Power, work: int, terms: int, progress: Progress = None) -> Interval:
    """(r; r)∞ from the pairs n = 1 … terms, to about 2^−work."""
    top, bottom = r.exact()
    size = r.exponent * log2(r.bottom)
    # Long blocks make each term dearer to add, and short ones leave more to multiply. Measured.
    longest = min(0.9 * work + 400, 2 * terms * sqrt(terms))
    modulus = max(m for m in _MODULI if m == 1 or m * size <= longest)
    blocks = _blocks(top, bottom, modulus, terms, phase(progress, 0, 0.2))
    top, bottom = top**modulus, bottom**modulus
    while len(blocks) > 1 and bottom.bit_length() < _MERGED_SHARE * work:
        if progress:
            progress(0.2 + 0.3 * bottom.bit_length() / (_MERGED_SHARE * work))
        blocks = _merged(blocks, top, bottom)
        top, bottom = top * top, bottom * bottom
    total = horner(blocks, top, bottom, work, phase(progress, 0.5, 1))
    # The remainder lies between 0 and the first pair left out, which is under twice its head.
    n = terms + 1
    head = interval.ratio(r.top, r.bottom, 80) ** (r.exponent * n * (3 * n - 1) // 2)
    remainder = interval.up_to(interval.shifted(head, 1))
    return total - remainder if n & 1 else total + remainder


def _blocks(top: int, bottom: int, modulus: int, terms: int, progress: Progress) -> list[int]:
    """Block j is Σ ±topⁱ·bottom^(modulus − i), over the exponents j·modulus + i."""
    hits = defaultdict(list)
    for n in range(-terms, terms + 1):
        block, residue = divmod(n * (3 * n + 1) // 2, modulus)
        hits[residue].append((block, n & 1))
    blocks = [mpz(0)] * (block + 1)
    twos = bit_scan1(bottom)
    odd = bottom >> twos
    power, reached = odd**modulus, 0
    for residue in tracked(sorted(hits), progress):
        step, reached = residue - reached, residue
        power = divexact(power, odd**step) * top**step
        term = power << twos * (modulus - residue)
        for block, negative in hits[residue]:
            blocks[block] = blocks[block] - term if negative else blocks[block] + term
    return blocks


def _merged(blocks: list[int], top: int, bottom: int) -> list[int]:
    """Blocks of twice the modulus. The old ones are freed on the way."""
    twos = bit_scan1(bottom)
    odd = bottom >> twos
    merged = []
    if len(blocks) & 1:
        blocks.append(0)
    while blocks:
        later, earlier = blocks.pop(), blocks.pop()
        merged.append((earlier * odd << twos) + later * top)
    return merged[::-1]


def horner(
    blocks: list[int], top: int, bottom: int, work: int, progress: Progress = None
) -> Interval:
    """Σ blocks[j]·(top/bottom)^j / bottom, where every partial sum from the end is within ±4."""
    # Block j is kept in units of 2^(unit + j·drop). As 2^drop·top/bottom ≤ 1, no error grows.
    drop = max(0, bottom.bit_length() - top.bit_length() - 1)
    unit = bottom.bit_length() - work
    places = work + drop + 8 + len(blocks).bit_length()
    ratio = (top << places) // bottom
    total = mpz(0)
    for j in tracked(range(len(blocks) - 1, -1, -1), progress):
        needed = total.bit_length() + drop
        total = total * (ratio >> places - needed) >> needed - drop
        shift = unit + j * drop
        total += blocks[j] >> shift if shift >= 0 else blocks[j] << -shift
    # Each step cuts the ratio, the product and the block, by under one unit each. The last
    # division makes a unit worth at most 2, and cuts once more.
    error = 6 * len(blocks) + 1
    total = (total << bottom.bit_length()) // bottom
    return interval.scaled(total - error, total + error, -work, work)

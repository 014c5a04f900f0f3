"""A solver in plain doubles. It shares no arithmetic with the exact one, so it can check that."""

from itertools import count
from math import exp, expm1, log, log1p

from exactdelina.base.arguments import integer


def float_forever(threshold: int, guides: int, *, sides: int = 20, copies: int = 1) -> float:
    """The chance of rolling forever, in double arithmetic: quick and close, but not certified.

    It takes the same ranges as `Loop`.
    """
    sides = integer("sides", sides, 1, 10**9)
    misses = integer("threshold", threshold, 1, sides + 1) - 1
    dice = integer("guides", guides, 0, 10**15) + 1
    copies = integer("copies", copies, 0, 10**4)
    if misses == 0:
        return 1.0
    if misses == sides or copies == 0:
        return 0.0
    log_miss = log(misses / sides) if 2 * misses < sides else log1p((misses - sides) / sides)
    # While a roll fails half the time or more, the product halves, so this soon ends.
    chance = 1.0
    while exp(dice * log_miss) > 0.5 and chance:
        chance *= -expm1(dice * log_miss)
        dice += copies
    if not chance:
        return 0.0
    # The log of the other factors is −Σ aⁿ/(n(1 − rⁿ)), where now a ≤ 1/2.
    total = 0.0
    for n in count(1):
        term = exp(n * dice * log_miss) / (n * expm1(n * copies * log_miss))
        if total + term == total:
            break
        total += term
    return chance * exp(total)

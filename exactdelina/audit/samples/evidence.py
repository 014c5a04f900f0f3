"""Evidence that counts were not drawn with given chances. Every bound holds for any sample size.

Each test gives an upper bound on the chance that sound samples look as bad, and is allowed a share
of the risk. The shares add up to 99%. The rest is far more than the rounding of 256-bit floats can
take, and than chances that are known to 150 bits can, for up to 10^15 samples.

- One cell, or all cells up to one: a count k of n, with chance p, is as far out on its side with
  chance at most exp(−n·KL(k/n ‖ p)) (Chernoff).
- The mean: likewise exp(n·(log M(t) − t·mean)) for any t of the sign of its gap, where M is the
  moment generating function.
- All cells together: the likelihood of a Dirichlet mixture over that of the chances has mean 1,
  so it reaches 1/b with chance at most b (Markov). This sees many small deviations at once.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from exactdelina.bignum import exp, fsum, lngamma, log, mpfr, mpq, rounding

MAX_SAMPLES = 10**15
_BITS = 256
_SHARES = {"cell": Fraction(33, 100), "tail": Fraction(22, 100)}
_SHARES |= {"mean": Fraction(22, 100), "shape": Fraction(22, 100)}
_CONCENTRATIONS = 8  # of the mixture, each a quarter of the last


class Finding(NamedTuple):
    """Sound samples fail a test of its kind, as badly, with chance at most `bound`."""

    kind: Literal["cell", "tail", "mean", "shape"]
    place: int
    bound: Any  # an mpfr, which does not underflow


def findings(
    counts: Sequence[int], chances: Sequence[Fraction], scores: Sequence[Any] | None, risk: Fraction
) -> list[Finding]:
    """Those that reject the chances, the strongest first. With `scores`, the cells are in order.

    The chances are positive, add up to 1, and were chosen without looking at the counts.
    """
    if len(counts) < 2:
        return []
    with rounding(_BITS):
        tests = _tests(counts, [mpfr(mpq(x)) for x in chances], scores)
        found = [x._replace(bound=x.bound / mpq(_SHARES[x.kind])) for x in tests]
        return sorted((x for x in found if x.bound <= mpq(risk)), key=lambda x: x.bound)


def _tests(counts: Sequence[int], chances: Sequence[Any], scores: Any) -> Iterator[Finding]:
    total, sides = sum(counts), 2 * len(counts)
    before, after = [0, *accumulate(chances)], [0, *accumulate(chances[::-1])][::-1]
    for place, count in enumerate(counts):
        others = before[place] + after[place + 1]  # 1 − p, with nothing subtracted
        yield Finding("cell", place, sides * _chernoff(count, total, chances[place], others))
    if scores is not None:
        for place, count in enumerate(accumulate(counts[:-1])):
            bound = _chernoff(count, total, before[place + 1], after[place + 1])
            yield Finding("tail", place, sides * bound)
        yield Finding("mean", 0, 2 * _of_mean(counts, chances, [mpfr(mpq(x)) for x in scores]))
    yield Finding("shape", 0, 1 / _mixture(counts, chances))


def _chernoff(count: int, total: int, chance: Any, complement: Any) -> Any:
    parts = (count, chance), (total - count, complement)
    return exp(fsum(k * log(total * p / k) for k, p in parts if k))


def _of_mean(counts: Sequence[int], chances: Sequence[Any], scores: Sequence[Any]) -> Any:
    total, width = sum(counts), scores[-1] - scores[0]
    seen = fsum(k * x for k, x in zip(counts, scores, strict=True)) / total
    gaps = [(x - seen) / width for x in scores]
    mean = fsum(p * x for p, x in zip(chances, gaps, strict=True))
    variance = fsum(p * (x - mean) ** 2 for p, x in zip(chances, gaps, strict=True))
    # Any tilt of this sign gives a bound. The best is near the one for a normal law.
    tilts = (max(min(-mean / variance / 2**k, 10**4), -(10**4)) for k in range(4))
    least = min(fsum(p * exp(t * x) for p, x in zip(chances, gaps, strict=True)) for t in tilts)
    return min(least, mpfr(1)) ** total


def _mixture(counts: Sequence[int], chances: Sequence[Any]) -> Any:
    total, seen = sum(counts), [(k, p) for k, p in zip(counts, chances, strict=True) if k]
    likelihood = fsum(k * log(p) for k, p in seen)

    def ratio(size: Any) -> Any:
        cells = fsum(lngamma(size * p + k) - lngamma(size * p) for k, p in seen)
        return exp(min(cells + lngamma(size) - lngamma(size + total) - likelihood, 10**8))

    return fsum(ratio(mpfr(16 * total) / 4**k) for k in range(_CONCENTRATIONS)) / _CONCENTRATIONS


def plausible(count: int, total: int, risk: float) -> tuple[float, float]:
    """The chances under which Chernoff's bound on that count is above the risk, on each side."""
    seen, most = count / total, -math.log(risk) / total * (1 + 1e-6) + 1e-15

    def end(outer: float) -> float:
        inner = seen
        for _ in range(60):
            if (middle := (inner + outer) / 2) in (inner, outer):
                break
            parts = (seen, middle), (1 - seen, 1 - middle)
            is_inside = sum(x * math.log(x / p) for x, p in parts if x) < most
            inner, outer = (middle, outer) if is_inside else (inner, middle)
        return outer

    return end(0.0), end(1.0)

"""The slips of solvers for Delina's loop."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice, product, takewhile
from operator import mul

from exactdelina.audit.answers import Answer
from exactdelina.audit.slips.fitting import fits
from exactdelina.base.errors import InputError
from exactdelina.loop.floats import float_forever
from exactdelina.loop.model import Loop

_Model = Callable[[Loop], float]
_MOST_FACTORS = 5000
_FINE = 2e-13  # about the rounding of a product of some hundreds of doubles

# What each slip adds to T, G and the sides.
_SHIFTS = {
    "an exponent one too low: q^(G+k−1) where roll k throws G + k dice": (0, -1, 0),
    "an exponent one too high: q^(G+k+1) where roll k throws G + k dice": (0, 1, 0),
    "T/{sides} where a die fails with chance (T−1)/{sides}": (1, 0, 0),
    "(T−2)/{sides} where a die fails with chance (T−1)/{sides}": (-1, 0, 0),
    "a die of 1–{fewer}: (T−1)/{fewer} in place of (T−1)/{sides}": (0, 0, -1),
}


def diagnose(results: Sequence[tuple[Loop, Answer]]) -> str | None:
    """`results` are the numeric answers, the worst failure first."""
    if any(not -2 <= (answer.value or 0) <= 2 for _, answer in results):
        return None
    worst, answer = results[0]
    # Rounding noise fits many models, so the failure has to stand well clear of it.
    if fits(answer, _shifted((0, 0, 0), worst), slack=10, noise=_FINE):
        return None
    for name, model in _cut_offs():
        if all(fits(given, model(loop), noise=_FINE) for loop, given in results):
            return name
    if fits(answer, _shifted((0, 0, 0), worst), slack=10):
        return None
    names = [
        name
        for name, model in _models(worst, answer)
        if all(fits(given, model(loop)) for loop, given in results)
    ]
    return ", or ".join(names) or None


def _cut_offs() -> Iterator[tuple[str, _Model]]:
    """A loop that stops at a small factor, with or without it. These leave very small errors."""
    for zeros, extra in product(range(2, 14), (0, 1)):
        name = f"it stops once a roll fails with chance under 1e-{zeros}, but the rest add up"
        yield name, partial(_down_to, 10.0**-zeros, extra)


def _down_to(least: float, extra: int, loop: Loop) -> float:
    fails = islice(_chances_to_fail(loop), _MOST_FACTORS)
    return _first(loop, sum(1 for _ in takewhile(least.__lt__, fails)) + extra)


def _models(worst: Loop, answer: Answer) -> Iterator[tuple[str, _Model]]:
    for name, shift in _SHIFTS.items():
        yield name.format(sides=worst.sides, fewer=worst.sides - 1), partial(_shifted, shift)
    yield "the chance of stopping, not of going on", lambda loop: 1 - _shifted((0, 0, 0), loop)
    value = float(answer.value or 0)
    products = list(islice(_partial_products(worst), _MOST_FACTORS))
    count = min(range(len(products)), key=lambda n: abs(products[n] - value))
    if count and fits(answer, products[count]):
        yield f"too few factors: it multiplies about {count}", lambda loop: _first(loop, count)
        dice = worst.dice(count)
        yield (
            f"too few factors: it stops at about {dice} dice",
            lambda loop: _first(loop, (dice - loop.dice(1)) // max(loop.copies, 1) + 1),
        )


def _shifted(shift: tuple[int, int, int], loop: Loop) -> float:
    threshold, guides = max(loop.threshold + shift[0], 1), loop.guides + shift[1]
    try:
        return float_forever(threshold, guides, sides=loop.sides + shift[2], copies=loop.copies)
    except InputError:  # the slip makes some roll certain to fail
        return 0.0


def _chances_to_fail(loop: Loop) -> Iterator[float]:
    miss = (loop.threshold - 1) / loop.sides
    fails, ratio = miss ** loop.dice(1), miss**loop.copies
    while fails > 1e-18:
        yield fails
        fails *= ratio


def _partial_products(loop: Loop) -> Iterator[float]:
    return accumulate((1 - fails for fails in _chances_to_fail(loop)), mul, initial=1.0)


def _first(loop: Loop, count: int) -> float:
    return list(islice(_partial_products(loop), max(count, 0) + 1))[-1]

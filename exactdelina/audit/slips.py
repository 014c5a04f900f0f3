"""Known mistakes. One is named only if its model reproduces every number the candidate gave."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice
from operator import mul

from exactdelina.audit.answers import Answer
from exactdelina.base.errors import InputError
from exactdelina.loop.floats import float_forever
from exactdelina.loop.model import Loop

_Model = Callable[[Loop], float]
_MOST_FACTORS = 5000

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
    if _fits(answer, _shifted((0, 0, 0), worst), slack=10):
        return None
    names = [
        name
        for name, model in _models(worst, answer)
        if all(_fits(given, model(loop)) for loop, given in results)
    ]
    return ", or ".join(names) or None


def _models(worst: Loop, answer: Answer) -> Iterator[tuple[str, _Model]]:
    for name, shift in _SHIFTS.items():
        yield name.format(sides=worst.sides, fewer=worst.sides - 1), partial(_shifted, shift)
    yield "the chance of stopping, not of going on", lambda loop: 1 - _shifted((0, 0, 0), loop)
    value = float(answer.value or 0)
    products = list(islice(_partial_products(worst), _MOST_FACTORS))
    count = min(range(len(products)), key=lambda n: abs(products[n] - value))
    if count and _fits(answer, products[count]):
        yield f"too few factors: it multiplies about {count}", lambda loop: _first(loop, count)
        dice = worst.dice(count)
        yield (
            f"too few factors: it stops at about {dice} dice",
            lambda loop: _first(loop, (dice - loop.dice(1)) // max(loop.copies, 1) + 1),
        )


def _fits(answer: Answer, modelled: float, slack: int = 1) -> bool:
    """Up to the rounding of doubles, and of the digits printed. "1" and "0" are taken as exact."""
    place = answer.place or 0
    noise = 1e-11 * abs(modelled) + 1e-15 + (10.0**place if place < 0 else 0)
    return abs(float(answer.value or 0) - modelled) <= slack * noise


def _shifted(shift: tuple[int, int, int], loop: Loop) -> float:
    threshold, guides = max(loop.threshold + shift[0], 1), loop.guides + shift[1]
    try:
        return float_forever(threshold, guides, sides=loop.sides + shift[2], copies=loop.copies)
    except InputError:  # the slip makes some roll certain to fail
        return 0.0


def _partial_products(loop: Loop) -> Iterator[float]:
    miss = (loop.threshold - 1) / loop.sides

    def factors() -> Iterator[float]:
        fails, ratio = miss ** loop.dice(1), miss**loop.copies
        while fails > 1e-18:
            yield 1 - fails
            fails *= ratio

    return accumulate(factors(), mul, initial=1.0)


def _first(loop: Loop, count: int) -> float:
    return list(islice(_partial_products(loop), max(count, 0) + 1))[-1]

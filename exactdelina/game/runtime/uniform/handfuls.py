"""Shortcuts for an array of uniform draws whose order is never seen.

Draws of which the same is known are exchangeable. Any arrangement of them is as likely as another,
and gives the same result, so one arrangement may stand for all.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import pairwise
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.game.runtime.context import allow_options, current
from exactdelina.game.runtime.draws.values import successes
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.uniform import blocks
from exactdelina.game.runtime.uniform.blocks import Terms, assume_positive, plus
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw, standard
from exactdelina.polytopes.density import Density


def _exchangeable(draws: Iterable[Any]) -> Iterable[tuple[Density, list[Terms]]]:
    """Group the draws by their densities. If any two may be dependent, there are no groups."""
    groups, met = defaultdict[Hashable, list[Terms]](list), set[int]()
    for draw in draws:
        if type(draw) is not ContinuousDraw or not blocks.is_linear(draw.terms):
            return ()
        block, *others = blocks.blocks_in([draw.terms])
        if others or block.span or block.density.size > 1 or id(block.cuts) in met:
            return ()
        if len(blocks.blocks_in(block.cuts)) > 1:
            return ()
        met.add(id(block.cuts))
        groups[blocks.density_of([draw.terms])].append(draw.terms)
    return groups.items()  # type: ignore[return-value]


def split(draws: Iterable[Any], cut: float) -> None:
    """Settle on which side of a number each draw lies. The count below it is binomial."""
    if (at := meant(cut, current().notes)) is None:
        return
    for density, group in _exchangeable(draws):
        if 0 < (share := blocks.cumulative_of(density).up_to(mpq(at))) < 1:
            below = successes(len(group), int(share.numerator), int(share.denominator))
            for place, terms in enumerate(group):
                above = plus(terms, {(): mpq(at)}, -1)
                assume_positive(plus({}, above, -1 if place < below else 1))


def rank(draws: Iterable[Any], name: str) -> None:
    """Let like draws rise for "sort", or let the first of them be their "min" or their "max"."""
    for _, group in _exchangeable(draws):
        pairs = pairwise(group) if name == "sort" else ((group[0], x) for x in group[1:])
        for first, second in pairs:
            assume_positive(plus({}, plus(second, first, -1), -1 if name == "max" else 1))


def successes_below(tries: int, chance: ContinuousDraw) -> int:
    """Draw a binomial count whose chance is itself a draw.

    It is the number of that many new draws which are below the chance, and only the count is seen.
    So they may as well be in rising order, and a binary search finds the chance's place among them.
    """
    allow_options(tries + 1)
    draws = [standard() for _ in range(tries)]
    rank(draws, "sort")
    return bisect(draws, chance)

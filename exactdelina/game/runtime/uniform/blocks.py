"""What one run knows of its uniform draws: independent blocks of coordinates, and cuts across them.

A new draw is a block of one coordinate. A comparison picks a side with its true chance, and adds
that half-space as a cut. So the coordinates always have the product of the blocks' densities,
restricted to the cuts.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, count
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.game.runtime.context import NewCut, allow_options, current, pick, refuse
from exactdelina.game.runtime.origins import current_line
from exactdelina.game.runtime.uniform.refusals import PRODUCT, not_exact
from exactdelina.polytopes import elimination
from exactdelina.polytopes.cumulative import Cumulative
from exactdelina.polytopes.density import Density
from exactdelina.polytopes.polynomials import add_to
from exactdelina.polytopes.polytope import half_space

# A coordinate is a number by which it sorts, its place in its block, and that block.
Coordinate = tuple[int, int, "Block"]
# A polynomial has a coefficient, which is not 0, for each sorted tuple of coordinates.
Terms = dict[tuple[Any, ...], Any]
_SERIALS = count()


class Block:
    """Blocks that cuts have linked share one list of `cuts`, each of which is known to be ≥ 0.

    Once a draw has been compared with a symbol, its `span` takes the place of both.
    """

    __slots__ = ("cuts", "density", "span")

    def __init__(self, density: Density) -> None:
        self.density, self.cuts = density, list[Terms]()
        self.span: Any = None


def new_coordinates(density: Density) -> list[Coordinate]:
    block = Block(density)
    return [(next(_SERIALS), place, block) for place in range(density.size)]


def is_linear(terms: Terms) -> bool:
    return max(map(len, terms), default=0) <= 1


def plus(first: Terms, second: Terms, factor: Any = 1) -> Terms:
    add_to(total := dict(first), second, factor)
    return total


def times(first: Terms, second: Terms) -> Terms:
    total: Terms = {}
    for key, x in second.items():
        add_to(total, {tuple(sorted(key + other)): y for other, y in first.items()}, x)
    return total


def blocks_in(polynomials: Iterable[Terms]) -> list[Block]:
    return list({x[2]: None for terms in polynomials for key in terms for x in key})


def span_in(terms: Terms) -> Any:
    return next((x[2].span for key in terms for x in key if x[2].span), None)


def _cuts_on(forms: Iterable[Terms]) -> list[Terms]:
    linked = {id(block.cuts): block.cuts for block in blocks_in(forms)}
    return [cut for cuts in linked.values() for cut in cuts]


def _image(cuts: Sequence[Terms], forms: Sequence[Terms]) -> Density:
    blocks = blocks_in([*cuts, *forms])
    *ends, size = accumulate((block.density.size for block in blocks), initial=1)
    starts = dict(zip(blocks, ends, strict=True))

    def dense(terms: Terms) -> tuple[Any, ...]:
        row = [0] * size
        for key, x in terms.items():
            row[starts[key[0][2]] + key[0][1] if key else 0] = x
        return tuple(row)

    densities = tuple([block.density for block in blocks])
    return elimination.image(densities, tuple(map(dense, cuts)), tuple(map(dense, forms)))


def density_of(forms: Sequence[Terms]) -> Density:
    """Give the joint density of independent linear forms, given all that has been seen."""
    return _image(_cuts_on(forms), forms).normalised()


@lru_cache(256)
def cumulative_of(density: Density) -> Cumulative:
    return Cumulative(density)


def assume_positive(form: Terms) -> None:
    """Add a cut. The caller has picked it with its chance, or has a symmetry that allows it."""
    cuts = [*_cuts_on([form]), _whole(form)]
    for block in blocks_in(cuts):
        block.cuts = cuts


def _whole(form: Terms) -> Terms:
    return dict(zip(form, half_space(list(form.values())), strict=True))


def _cuts_to_settle(form: Terms) -> list[Terms]:
    """Give the cuts that bear on a question about a form, which must be linear."""
    if not is_linear(form):
        not_exact(PRODUCT)
    if span_in(form):
        refuse("this rounds a uniform draw that has been compared with a symbol; draw another")
    cuts, context = _cuts_on([form]), current()
    size = sum(block.density.size for block in blocks_in([*cuts, form]))
    if size > context.most_alive[0]:
        context.most_alive = size, current_line(context.outermost)
    return cuts


def is_positive(form: Terms) -> bool:
    """Pick the sign of a form that is no constant. It is 0 with chance 0."""
    if span := span_in(form):
        return bool(span.is_positive(form))
    cuts = _cuts_to_settle(form)
    share = _image([*cuts, _whole(form)], ()).mass / _image(cuts, ()).mass
    if share in (0, 1):
        return bool(share)
    is_above = pick((share.denominator - share.numerator, share.numerator), NewCut)
    assume_positive(form if is_above else plus({}, form, -1))
    return bool(is_above)


def floor_of(form: Terms) -> int:
    """Pick the integer part of a form that is no constant."""
    cumulative = cumulative_of(_image(_cuts_to_settle(form), [form]).normalised())
    allow_options((floors := cumulative.floors).stop - floors.start)
    found = floors[pick(cumulative.weights_of_floors, NewCut)]
    if found > cumulative.low:
        assume_positive(plus(form, {(): mpq(-found)}))
    if found + 1 < cumulative.high:
        assume_positive(plus({(): mpq(found + 1)} if found + 1 else {}, form, -1))
    return found

"""`Density`: a measure that is a sum of polynomials, each on a polytope of its own."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from exactdelina.bignum import mpq
from exactdelina.polytopes import polynomials, polytope
from exactdelina.polytopes.polynomials import Form, Polynomial, add_to, substituted
from exactdelina.polytopes.polytope import POINT, Polytope, Row

Piece = tuple[Polytope, Polynomial]


class Density:
    """A density has `size` coordinates, and never changes. Its pieces may overlap.

    In one coordinate the pieces are the longest intervals that have one polynomial each, in rising
    order, so there equal measures are equal densities.
    """

    def __init__(self, size: int, pieces: Iterable[Piece]) -> None:
        self.size, self.pieces = size, dict[Polytope, Polynomial]()
        for cell, polynomial in pieces:
            if cell in self.pieces:
                add_to(polynomial := dict(polynomial), self.pieces[cell])
            self.pieces[cell] = polynomial
        if size == 1 and len(self.pieces) > 1:
            self.pieces = _in_order(self.pieces)

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset((cell, frozenset(x.items())) for cell, x in self.pieces.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is Density and self.pieces == other.pieces)

    @cached_property
    def degree(self) -> int:
        return max(map(polynomials.degree, self.pieces.values()), default=0)

    @cached_property
    def mass(self) -> mpq:
        rest = self
        while rest.size and rest.pieces:
            rest = rest.integrated(min(range(rest.size), key=rest._effort))
        return rest.pieces.get(POINT, {}).get(0, mpq(0))

    def _effort(self, place: int) -> tuple[int, int]:
        """Give the cases that integrating a coordinate out may make, and then its degree."""
        if self.size == 1:
            return 0, 0
        signs = ([row[place + 1] for row in cell.facets] for cell in self.pieces)
        cases = sum(sum(x > 0 for x in row) * sum(x < 0 for x in row) for row in signs)
        return cases, self._degree_in(place)

    def _degree_in(self, place: int) -> int:
        return max((polynomials.degree_in(x, place) for x in self.pieces.values()), default=0)

    def weighted(self, polynomial: Polynomial) -> Density:
        pieces = self.pieces.items()
        return Density(self.size, ((x, polynomials.product(p, polynomial)) for x, p in pieces))

    def normalised(self) -> Density:
        """Give the multiple whose mass is 1."""
        if self.mass == 1:
            return self
        (found := self.weighted({0: 1 / self.mass})).mass = mpq(1)
        return found

    def times(self, other: Density) -> Density:
        """Give the product measure, in which the other's coordinates come last."""
        if not self.size:
            return other if self.mass == 1 else other.weighted({0: self.mass})
        pieces = (
            (a.times(b), polynomials.product(p, q, self.size))
            for a, p in self.pieces.items()
            for b, q in other.pieces.items()
        )
        return Density(self.size + other.size, pieces)

    def restricted(self, row: Row) -> Density:
        """Give the part that is in a half-space."""
        parts = [cell.cut(row) for cell in self.pieces]
        if all(part is cell for part, cell in zip(parts, self.pieces, strict=True)):
            return self
        pairs = zip(parts, self.pieces.values(), strict=True)
        return Density(self.size, ((part, polynomial) for part, polynomial in pairs if part))

    def integrated(self, place: int) -> Density:
        """Give the marginal in the other coordinates."""
        others, pieces = [i for i in range(self.size) if i != place], list[Piece]()
        for cell, polynomial in self.pieces.items():
            whole, at = polynomials.antiderivative(polynomial, place), dict[Form, Polynomial]()
            for case, *bounds in polytope.columns(cell, place):
                for form in set(bounds) - at.keys():
                    at[form] = polynomials.rearranged(substituted(whole, place, form), others)
                add_to(found := dict(at[bounds[1]]), at[bounds[0]], -1)
                pieces.append((case, found))
        return Density(self.size - 1, pieces)

    def _changed(self, place: int, form: Form) -> Density:
        """Give the image in which a form takes the place of a coordinate that it depends on."""
        if form[place + 1] == 1 and sum(map(bool, form)) == 1:
            return self
        old, jacobian = _solved(form, place), {0: 1 / abs(mpq(form[place + 1]))}
        pieces = (
            (cell.changed(place, form), polynomials.product(substituted(x, place, old), jacobian))
            for cell, x in self.pieces.items()
        )
        return Density(self.size, pieces)

    def image(self, forms: Sequence[Form]) -> Density:
        """Give the joint density of some forms, whose linear parts are independent.

        Each takes the place of the coordinate that has the lowest degree, since a substitution is
        what costs most. The coordinates that are left are then integrated out.
        """
        found, places, waiting = self, list[int](), list(forms)
        while waiting:
            form = waiting.pop(0)
            free = [i for i in range(self.size) if form[i + 1] and i not in places]
            places.append(place := min(free, key=found._degree_in) if free[1:] else free[0])
            found, old = found._changed(place, form), _solved(form, place)
            waiting = [_composed(other, place, old) for other in waiting]
        while found.size > len(places):
            dead = min((i for i in range(found.size) if i not in places), key=found._effort)
            found, places = found.integrated(dead), [i - (i > dead) for i in places]
        if places == sorted(places):
            return found
        pieces = found.pieces.items()
        moved = ((x.rearranged(places), polynomials.rearranged(p, places)) for x, p in pieces)
        return Density(found.size, moved)


def _solved(form: Form, place: int) -> Form:
    """Give the old coordinate at a place, once that place holds the value of the form."""
    factor = mpq(form[place + 1])
    return tuple(1 / factor if i == place + 1 else -x / factor for i, x in enumerate(form))


def _composed(form: Form, place: int, inner: Form) -> Form:
    factor, pairs = form[place + 1], enumerate(zip(form, inner, strict=True))
    return tuple(x * (i != place + 1) + factor * y for i, (x, y) in pairs)


def _in_order(pieces: dict[Polytope, Polynomial]) -> dict[Polytope, Polynomial]:
    """Give the standard pieces for intervals that may overlap."""
    spans = [(*cell.box[0], polynomial) for cell, polynomial in pieces.items()]
    ends = sorted({x for span in spans for x in span[:2]})
    places, sums = {x: i for i, x in enumerate(ends)}, [dict[int, mpq]() for _ in ends[1:]]
    for low, high, polynomial in spans:
        for i in range(places[low], places[high]):
            add_to(sums[i], polynomial) if sums[i] else sums[i].update(polynomial)
    starts = [i for i, x in enumerate(sums) if not i or x != sums[i - 1]]
    runs = pairwise([*starts, len(sums)])
    return {polytope.interval(ends[i], ends[j]): sums[i] for i, j in runs if sums[i]}


def uniform_on(cell: Polytope) -> Density:
    return Density(cell.size, [(cell, {0: mpq(1)})]).normalised()


def mixture(parts: Sequence[tuple[mpq, Density]]) -> Density:
    """Give the weighted sum of some densities."""
    weighted = (x.weighted({0: weight}) for weight, x in parts)
    return Density(parts[0][1].size, (piece for x in weighted for piece in x.pieces.items()))


CERTAIN, STANDARD = uniform_on(POINT), uniform_on(polytope.interval(mpq(0), mpq(1)))

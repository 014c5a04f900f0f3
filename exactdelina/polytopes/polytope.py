"""`Polytope`: a bounded intersection of half-spaces, with its vertices.

All is in integers. A half-space (c, a₁, …, aₙ) is c + a·x ≥ 0, and a vertex (w, x₁, …, xₙ) is the
point x/w, with w > 0. So their dot product has the sign of the form at the point. Both are in
lowest terms.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import gcd
from operator import mul
from typing import Any

from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq
from exactdelina.polytopes.polynomials import Form

Row = tuple[int, ...]
_REMEMBERED = 4096


def _lowest(row: Iterable[int]) -> Row:
    common = gcd(*(row := tuple(row)))
    return row if common <= 1 else tuple([x // common for x in row])


def half_space(form: Sequence[Any]) -> Row:
    """Give the row for form ≥ 0."""
    return _lowest(map(int, cleared(form)[0]))


def _between(first: Row, at_first: int, second: Row, at_second: int) -> Row:
    """Combine two rows so that a quantity cancels, which is positive for the first."""
    return _lowest([at_first * y - at_second * x for x, y in zip(first, second, strict=True)])


class Polytope:
    """A polytope has an interior. `corners` has the facets on which each vertex lies.

    No facet is redundant, so equal polytopes have equal `facets`.
    """

    __slots__ = ("corners", "facets", "size")

    def __init__(self, corners: dict[Row, frozenset[Row]]) -> None:
        self.corners, self.size = corners, len(next(iter(corners))) - 1
        self.facets = frozenset[Row]().union(*corners.values())

    def __eq__(self, other: object) -> bool:
        return type(other) is Polytope and self.facets == other.facets

    def __hash__(self) -> int:
        return hash(self.facets)

    @property
    def box(self) -> list[tuple[mpq, mpq]]:
        """Give the least and the greatest value of each coordinate."""
        columns = ([mpq(x[i], x[0]) for x in self.corners] for i in range(1, self.size + 1))
        return [(min(column), max(column)) for column in columns]

    def cut(self, row: Row) -> "Polytope | None":
        """Give the part that is in a half-space, or None if that has no interior.

        This is a step of the double description method. The new vertices are where edges cross the
        plane, and two vertices share an edge if no third lies on all the facets that both lie on.
        """
        corners = self.corners
        heights = {x: sum(map(mul, row, x)) for x in corners}
        if not (outside := [x for x, height in heights.items() if height < 0]):
            return self
        if not (inside := {x: corners[x] for x, height in heights.items() if height > 0}):
            return None
        # A facet still has its full dimension just if one of its vertices is strictly inside.
        kept, found = frozenset[Row]().union(*inside.values()), dict(inside)
        found |= {x: corners[x] & kept | {row} for x, height in heights.items() if not height}
        for first, facets in inside.items():
            for second in outside:
                common = facets & corners[second]
                if (
                    len(common) >= self.size - 1
                    and sum(map(common.issubset, corners.values())) == 2
                ):
                    found[_between(first, heights[first], second, heights[second])] = common | {row}
        return Polytope(found)

    def times(self, other: "Polytope") -> "Polytope":
        """Give the product, in which the other's coordinates come last."""
        after, before = (0,) * other.size, (0,) * self.size
        ours = {x: frozenset(row + after for row in on) for x, on in self.corners.items()}
        corners = {}
        for y, facets in other.corners.items():
            theirs = frozenset(row[:1] + before + row[1:] for row in facets)
            for x, on in ours.items():
                corners[_lowest([*(a * y[0] for a in x), *(b * x[0] for b in y[1:])])] = on | theirs
        return Polytope(corners)

    def changed(self, place: int, form: Form) -> "Polytope":
        """Give the image in which a form takes the place of a coordinate that it depends on."""
        at, (whole, unit) = place + 1, cleared(form)
        whole, unit = list(map(int, whole)), int(unit)
        sign = 1 if whole[at] > 0 else -1

        def facet(row: Row) -> Row:
            found = [sign * (whole[at] * a - row[at] * b) for a, b in zip(row, whole, strict=True)]
            found[at] = sign * row[at] * unit
            return _lowest(found)

        def vertex(point: Row) -> Row:
            found = [unit * x for x in point]
            found[at] = sum(map(mul, whole, point))
            return _lowest(found)

        facets = {row: facet(row) for row in self.facets}
        return Polytope(
            {vertex(x): frozenset(map(facets.__getitem__, on)) for x, on in self.corners.items()}
        )

    def rearranged(self, places: Sequence[int]) -> "Polytope":
        def moved(row: Row) -> Row:
            return row[0], *(row[place + 1] for place in places)

        return Polytope({moved(x): frozenset(map(moved, on)) for x, on in self.corners.items()})


POINT = Polytope({(1,): frozenset()})


def interval(low: mpq, high: mpq) -> Polytope:
    (a, b), (c, d) = (map(int, x.as_integer_ratio()) for x in (low, high))
    return Polytope({(b, a): frozenset([(-a, b)]), (d, c): frozenset([(c, -d)])})


def _around(box: Sequence[tuple[mpq, mpq]]) -> Polytope:
    """Give a simplex that has a box in its interior."""
    lows, size = [int(low // 1) - 1 for low, _ in box], len(box)
    width = sum(-int(-high // 1) for _, high in box) - sum(lows) + 1
    sides = [(-low, *(int(i == k) for i in range(size))) for k, low in enumerate(lows)]
    facets = frozenset([*sides, top := (width + sum(lows), *(-1,) * size)])
    corners = {(1, *lows): facets - {top}}
    for k, side in enumerate(sides):
        corners[1, *(low + width * (i == k) for i, low in enumerate(lows))] = facets - {side}
    return Polytope(corners)


def _within(polytope: Polytope | None, rows: Iterable[Row], at: int) -> Polytope | None:
    """Cut by rows that have one more coordinate, on which they do not depend."""
    for row in rows:
        polytope = polytope and polytope.cut(row[:at] + row[at + 1 :])
    return polytope


@lru_cache(_REMEMBERED)
def columns(polytope: Polytope, place: int) -> list[tuple[Polytope, Form, Form]]:
    """Split a polytope by which facets bound one coordinate from below and from above.

    Each case is a polytope in the other coordinates, with those two bounds as forms.
    """
    at, box = place + 1, polytope.box
    del box[place]
    lowers, uppers = ([x for x in polytope.facets if x[at] * sign > 0] for sign in (1, -1))

    def bound(row: Row) -> Form:
        return tuple(mpq(-x, row[at]) * (i != at) for i, x in enumerate(row))

    def on(facet: Row, rows: Iterable[Row]) -> Iterator[Row]:
        """Give what the rows say of the points of a facet."""
        plane = facet if facet[at] > 0 else tuple(-x for x in facet)
        return (_between(plane, plane[at], row, row[at]) for row in rows)

    found = []
    for lower in lowers:
        shadow = _within(_around(box) if box else POINT, on(lower, polytope.facets), at)
        for upper in uppers:
            if case := _within(shadow, on(upper, uppers), at):
                found.append((case, bound(lower), bound(upper)))
    return found

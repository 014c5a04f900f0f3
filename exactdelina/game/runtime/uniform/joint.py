"""`Joint`: the distribution of the draws that are still alive, as one value that can be in a state.

Its coordinates are the live values themselves, as far as those are independent linear forms. All
else is integrated out. So two runs that leave their values with one distribution, by whatever
steps, nearly always give equal joints, and their states merge.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce
from itertools import groupby
from math import prod
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.game.runtime.uniform import blocks
from exactdelina.game.runtime.uniform.blocks import Coordinate, Terms, is_linear, plus, times
from exactdelina.polytopes.cumulative import Cumulative
from exactdelina.polytopes.density import Density
from exactdelina.polytopes.elimination import Basis
from exactdelina.polytopes.polynomials import add_to, monomial

# The terms of a value, in which a coordinate is the number of its density and its place there.
Value = tuple[tuple[tuple[tuple[int, int], ...], Any], ...]
_WORK_OF_A_FACET = 60  # in edges


class Joint:
    """The `densities` are independent, and the `values` are polynomials in their coordinates."""

    def __init__(self, densities: Sequence[Density], values: Sequence[Value]) -> None:
        self.densities, self.values = tuple(densities), tuple(values)
        self._hash = hash((self.densities, self.values))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return type(other) is Joint and (self.densities, self.values) == (
            other.densities,
            other.values,
        )

    @property
    def size(self) -> int:
        return sum(x.size for x in self.densities)

    @property
    def degree(self) -> int:
        return sum(x.degree for x in self.densities)

    @cached_property
    def work(self) -> int:
        """Estimate what it takes to compute with it."""
        return sum(
            _WORK_OF_A_FACET * len(cell.facets) + (len(polynomial) + 20) * x.degree // 2
            for x in self.densities
            for cell, polynomial in x.pieces.items()
        )

    def fresh(self) -> list[Terms]:
        """Give the values, on coordinates of their own."""
        made = list(map(blocks.new_coordinates, self.densities))
        return [{tuple(made[i][j] for i, j in key): x for key, x in value} for value in self.values]

    # The rest are for a joint of one value.

    @cached_property
    def cumulative(self) -> Cumulative | None:
        """Give the distribution function, or None if the value has a product of draws."""
        is_coordinate = self.values == ((((((0, 0),), 1)),),)
        return Cumulative(self.densities[0]) if is_coordinate else None

    def moment(self, power: int) -> mpq:
        """Give the mean of a power, which is a product over the densities for each monomial."""
        total = mpq(0)
        for key, x in reduce(times, [dict(self.values[0])] * power).items():
            for number, places in groupby(key, lambda coordinate: coordinate[0]):
                x *= _mean(self.densities[number], sum(monomial(place) for _, place in places))
            total += x
        return total

    @property
    def magnitude(self) -> mpq:
        """Bound the absolute value."""

        def largest(number: int, place: int) -> mpq:
            cells = self.densities[number].pieces
            return max(abs(end) for cell in cells for end in cell.box[place])

        terms = (abs(x) * prod(largest(*at) for at in key) for key, x in self.values[0])
        return sum(terms, mpq(0))


@lru_cache(4096)
def _mean(density: Density, key: int) -> mpq:
    return density.weighted({key: mpq(1)}).mass


def joint_of(values: Sequence[Terms]) -> Joint:
    """Give the distribution of some polynomials, given all that has been seen."""
    forms: list[Terms] = []
    for value in values:
        factors = ({(x,): 1} for x in sorted({x for key in value for x in key}))
        forms += [value] if is_linear(value) else factors
    # A form on few blocks goes first, so that a list and its total do not link all the blocks.
    basis, chosen = Basis[Coordinate](), list[int]()
    for place in sorted(range(len(forms)), key=lambda i: len(blocks.blocks_in([forms[i]]))):
        basis.coordinates(_linear_part(forms[place]))
        chosen += [place] * (len(basis.vectors) > len(chosen))
    groups = _linked({place: forms[place] for place in sorted(chosen)})
    names = {place: (i, j) for i, group in enumerate(groups) for j, place in enumerate(group)}

    def renamed(form: Terms) -> Terms:
        found = {(): form[()]} if () in form else dict[Any, Any]()
        for number, x in basis.coordinates(_linear_part(form)).items():
            place = chosen[number]
            add_to(found, {(names[place],): 1, (): -forms[place].get((), 0)}, x)
        return found

    def rewritten(value: Terms) -> Value:
        found = renamed(value) if is_linear(value) else {}
        for key, x in () if found else value.items():
            found = plus(found, reduce(times, (renamed({(at,): 1}) for at in key), {(): x}))
        return tuple(sorted(found.items()))

    densities = [blocks.density_of([forms[place] for place in group]) for group in groups]
    return Joint(densities, list(map(rewritten, values)))


def _linear_part(form: Terms) -> dict[Coordinate, Any]:
    return {key[0]: x for key, x in form.items() if key}


def _linked(forms: dict[int, Terms]) -> list[list[int]]:
    """Group the forms that have a block or a cut in common. The groups are then independent."""
    groups: list[tuple[set[int], list[int]]] = []
    for place, form in forms.items():
        links, places = {id(x.cuts) for x in blocks.blocks_in([form])}, [place]
        for other in [group for group in groups if not links.isdisjoint(group[0])]:
            groups.remove(other)
            links, places = links | other[0], places + other[1]
        groups.append((links, sorted(places)))
    return sorted(places for _, places in groups)

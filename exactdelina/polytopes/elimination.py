"""The joint density of some forms, where independent blocks of coordinates meet some inequalities.

This is variable elimination. The blocks are multiplied in one at a time. An inequality is applied
once all its blocks are in, and only those combinations of the coordinates so far are kept which a
later inequality or form still needs. So a long sum stays one coordinate.
"""

from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

from exactdelina.bignum import mpq
from exactdelina.polytopes.density import CERTAIN, Density
from exactdelina.polytopes.polynomials import Form, add_to
from exactdelina.polytopes.polytope import Row, half_space

_Key = TypeVar("_Key", bound=Hashable)
_REMEMBERED = 2048


class Basis(Generic[_Key]):
    """A basis is made of those sparse `vectors` that were independent of the ones before them."""

    def __init__(self) -> None:
        self.vectors: list[Mapping[_Key, Any]] = []
        # Each row is 1 at its pivot and 0 at the earlier pivots, and comes with its coordinates.
        self._echelon: list[tuple[_Key, dict[_Key, Any], dict[int, Any]]] = []

    def coordinates(self, vector: Mapping[_Key, Any]) -> dict[int, Any]:
        """Give a vector in terms of the basis, which it joins if need be."""
        rest, found = dict(vector), dict[int, Any]()
        for pivot, row, coordinates in self._echelon:
            if factor := rest.get(pivot):
                add_to(rest, row, -factor)
                add_to(found, coordinates, factor)
        if not rest:
            return found
        place, scale = len(self.vectors), 1 / mpq(rest[pivot := next(iter(rest))])
        coordinates = {i: -x * scale for i, x in found.items()} | {place: scale}
        self._echelon.append((pivot, {key: x * scale for key, x in rest.items()}, coordinates))
        self.vectors.append(vector)
        return {place: 1}


@lru_cache(_REMEMBERED)
def image(blocks: tuple[Density, ...], cuts: tuple[Row, ...], forms: tuple[Form, ...]) -> Density:
    """Give the density of the forms, times the chance of the cuts.

    Both are in the coordinates of all the blocks in turn. The forms must be independent.
    """
    found, start, rows = CERTAIN, 1, dict(enumerate([*cuts, *forms]))
    # Each row that is not yet used has what it takes from the blocks so far, in their coordinates.
    parts = {number: dict[int, Any]() for number in rows}
    for count, block in enumerate(blocks, 1):
        end, size = start + block.size, found.size + block.size
        for number, part in parts.items():
            part.update((i, x) for i, x in enumerate(rows[number][start:end], found.size) if x)
        ready = [x for x in parts if x < len(cuts) and not any(rows[x][end:])]
        here = tuple(half_space(_dense(rows[x][0], parts.pop(x), size)) for x in ready)
        if count == len(blocks):
            kept = [_dense(rows[number][0], part, size) for number, part in parts.items()]
        else:
            kept = _needed(parts, size)
        found, start = _step(found, block, here, tuple(kept)), end
        if not found.pieces:
            break
    return found


def _needed(parts: dict[int, dict[int, Any]], size: int) -> list[Form]:
    """Give a basis for the parts, and rewrite them in it, unless they need every coordinate."""
    basis = Basis[int]()
    shortest = sorted(parts, key=lambda number: len(parts[number]))
    rewritten = {number: basis.coordinates(parts[number]) for number in shortest}
    if len(basis.vectors) == size:
        return [_dense(0, {i: 1}, size) for i in range(size)]
    parts.update(rewritten)
    return [_dense(0, vector, size) for vector in basis.vectors]


def _dense(constant: Any, factors: Mapping[int, Any], size: int) -> Form:
    return constant, *(factors.get(i, 0) for i in range(size))


@lru_cache(_REMEMBERED)
def _step(found: Density, block: Density, cuts: Sequence[Row], forms: Sequence[Form]) -> Density:
    made = found.times(block)
    for row in cuts:
        made = made.restricted(row)
    made = made.image(forms)
    if not cuts and "mass" in vars(found):  # which saves integrating it again
        made.mass = found.mass * block.mass
    return made

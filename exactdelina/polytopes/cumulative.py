"""`Cumulative`: the distribution function of a density in one coordinate."""

from bisect import bisect
from functools import cached_property
from itertools import accumulate, pairwise

from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq
from exactdelina.polytopes.density import Density
from exactdelina.polytopes.polynomials import antiderivative, value_at

_REMEMBERED_GAP = mpq(1, 1024)


class Cumulative:
    """It rises strictly over each of its `spans`, from 0 at `low` to the whole mass at `high`."""

    def __init__(self, density: Density) -> None:
        self.spans = [cell.box[0] for cell in density.pieces]
        self._known: dict[mpq, mpq] = {}
        self._starts = [low for low, _ in self.spans]
        self.low, self.high = self.spans[0][0], self.spans[-1][1]
        self._integrals = [antiderivative(x, 0) for x in density.pieces.values()]
        pairs = zip(self._integrals, self.spans, strict=True)
        ends = [(value_at(x, low), value_at(x, high)) for x, (low, high) in pairs]
        befores = accumulate((high - low for low, high in ends), initial=mpq(0))
        self._offsets = [before - low for before, (low, _) in zip(befores, ends, strict=False)]

    def up_to(self, point: mpq) -> mpq:
        if (place := bisect(self._starts, point) - 1) < 0:
            return mpq(0)
        inside = min(point, self.spans[place][1])
        return self._offsets[place] + value_at(self._integrals[place], inside)

    def near_quantile(self, share: mpq, part: mpq, gap: mpq) -> mpq:
        """Give a point `part` of the way across an interval that holds a quantile.

        The interval has a chance of at most `gap`.
        """
        low, high, below, above = self.low, self.high, mpq(0), mpq(1)
        while above - below > gap:
            if (found := self._known.get(middle := (low + high) / 2)) is None:
                found = self.up_to(middle)
                if above - below > _REMEMBERED_GAP:
                    self._known[middle] = found
            low, below, high, above = (
                (middle, found, high, above) if found < share else (low, below, middle, found)
            )
        return low + (high - low) * part

    @property
    def floors(self) -> range:
        """Give the integers from the lowest to the highest that the value may round down to."""
        return range(int(self.low // 1), -int(-self.high // 1))

    @cached_property
    def weights_of_floors(self) -> list[int]:
        ends = (self.up_to(mpq(x)) for x in range(self.floors.start, self.floors.stop + 1))
        return cleared([high - low for low, high in pairwise(ends)])[0]

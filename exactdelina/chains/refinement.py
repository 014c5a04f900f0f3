"""Iterative refinement, for a wide SCC: factor once in doubles, then gain some 35 bits a round.

Floats only guess. Each round's residual is exact, a fraction is checked in integers before it is
returned, and the caller measures an approximation for itself. The method is Wan's ("An algorithm
to solve integer linear systems exactly using numerical methods", 2006).
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, count, pairwise, takewhile
from math import log, log2
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactdelina.bignum import mpz, pack
from exactdelina.chains.graph import Block
from exactdelina.chains.scale import TooLongError

Vector = NDArray[Any]
_GOOD_BITS = 48  # of a double's 53, before the conditioning takes its share
_LEAST_GAIN = 8
_LONGEST_WEIGHT = 800  # bits: a residual must fit in a double
_SLACK = 6  # bits by which a residual may pass what rounding alone explains
_FIRST_TRY = 128
_WORD_BITS = 62
_LEAST_GROUP = 32  # narrower levels are joined, as each costs a call into NumPy
_whole = np.frompyfunc(int, 1, 1)


class IllConditionedError(Exception):
    """Doubles make no headway on this matrix."""


class IterativeRefinement:
    def __init__(self, block: Block, levels: Sequence[Sequence[int]]) -> None:
        if max(block.pivots).bit_length() > _LONGEST_WEIGHT:
            raise IllConditionedError
        size = len(block.rows)
        starts = np.repeat(np.arange(size), [len(row) for row in block.rows])
        ends = np.array([j for row in block.rows for j in row])
        weights = np.array([w for row in block.rows for w in row.values()], dtype=object)
        by_end = np.argsort(ends, kind="stable")
        self._starts, self._weights = starts[by_end], weights[by_end]
        self._columns = np.searchsorted(ends[by_end], np.arange(size))  # none is empty
        self._pivots = np.array(block.pivots, dtype=object)
        self._divisors = self._pivots.astype(float)
        with np.errstate(all="ignore"):
            chances = weights.astype(float) / self._divisors[starts]
            self._factors = _Tridiagonal(levels, ends, starts, chances)
            held = float(np.abs(self._factors.solve(np.ones(size))).max())
        if not 0 < held < 2 ** (_GOOD_BITS - _LEAST_GAIN):
            raise IllConditionedError
        self._gain = _GOOD_BITS - int(held).bit_length()
        # Rounding y to integers leaves a residual of up to a column's weight.
        heaviest = (self._pivots + np.add.reduceat(self._weights, self._columns)).max()
        self._residual_bits = int(heaviest).bit_length() + _SLACK
        self._error_bits = self._residual_bits + int(held).bit_length() + 1
        # Machine words do for the residuals where they fit. A wrap-around would only spoil a guess.
        self._words = self._pivots, self._weights
        if self._error_bits + self._gain <= _WORD_BITS:
            self._words = self._pivots.astype(np.int64), self._weights.astype(np.int64)

    @cached_property
    def _determinant_bits(self) -> float:
        return self._factors.log_determinant() / log(2) + sum(map(log2, self._divisors))

    def approximate(self, source: Sequence[int]) -> list[int]:
        """Give integers y with y·A near `source`. The caller finds out how near."""
        return list(next(self._rounds(source, [0]))[0])

    def exact(
        self, source: Sequence[int], wanted: Collection[int], most_bits: float
    ) -> tuple[list[int], int]:
        """Give y and q with y·A = q·source."""
        if self._determinant_bits > most_bits:
            raise TooLongError
        # q divides the determinant, and twice its length pins a fraction down.
        enough = int(2 * (self._determinant_bits + self._error_bits)) + 32
        doubling = takewhile(lambda goal: 3 * goal < enough, (_FIRST_TRY << n for n in count()))
        given = np.array(list(map(int, source)), dtype=object)
        rounds = self._rounds(source, chain(doubling, (max(enough, 64) << n for n in count())))
        while True:
            y, places = next(rounds)
            if common := _denominator(y, places, self._error_bits):
                whole = (y * common + (mpz(1) << places - 1)) >> places
                if (self._times(whole, self._pivots, self._weights) == given * common).all():
                    return list(whole), common

    def _rounds(self, source: Sequence[int], goals: Iterable[int]) -> Iterator[tuple[Vector, int]]:
        """Give y and p with y·A + residual = source·2^p, as p first reaches each goal."""
        given, gain = np.array(list(map(int, source)), dtype=object), self._gain
        places = -gain * (int(np.abs(given).max()).bit_length() // gain + 1)
        kind = self._words[0].dtype
        residual, y = (given >> -places).astype(kind), np.full(len(given), mpz(0), dtype=object)
        for goal in goals:
            steps = []
            while places < goal:
                places += gain
                residual = residual << gain
                if places <= 0:
                    residual += ((given >> -places) & ((1 << gain) - 1)).astype(kind)
                guess = np.rint(self._factors.solve(residual.astype(float)) / self._divisors)
                steps.append(_whole(guess) if kind.hasobject else guess.astype(kind))
                residual -= self._times(steps[-1], *self._words)
                if int(np.abs(residual).max()).bit_length() > self._residual_bits:
                    raise IllConditionedError
            y = _appended(y, steps, gain)
            yield y, places

    def _times(self, y: Vector, pivots: Vector, weights: Vector) -> Vector:
        return np.asarray(y * pivots - np.add.reduceat(y[self._starts] * weights, self._columns))


def _appended(y: Vector, steps: Sequence[Vector], width: int) -> Vector:
    """Give y, and then the steps as further digits in base 2^width, with carries."""
    carry: Any = 0
    digits = []
    for step in reversed(steps):
        digits.append((step + carry) & ((1 << width) - 1))
        carry = (step + carry) >> width
    if not digits:
        return y
    low = np.array([pack(row, width) for row in np.array(digits).T.tolist()], dtype=object)
    return np.asarray(((y + carry.astype(object)) << width * len(steps)) + low)


class _Tridiagonal:
    """It factors I − M in doubles. M[rows, columns] = values joins only neighbouring levels."""

    def __init__(
        self, levels: Sequence[Sequence[int]], rows: Vector, columns: Vector, values: Vector
    ) -> None:
        self._order = np.array([node for level in levels for node in level])
        cuts = [0]
        for end in accumulate(map(len, levels)):
            if end - cuts[-1] >= _LEAST_GROUP or end == len(self._order):
                cuts.append(end)
        place = np.argsort(self._order)
        by_row = np.argsort(place[rows])
        rows, columns, values = place[rows][by_row], place[columns][by_row], values[by_row]
        firsts = np.searchsorted(rows, cuts)
        # For each group: its span, its Schur complement's inverse, M's block to its left, and
        # that inverse times M's block to its right.
        self._groups: list[tuple[slice, Vector, Vector, Vector]] = []
        onward = np.zeros((0, cuts[1]))
        for k, (start, end) in enumerate(pairwise(cuts)):
            left, right = cuts[max(k - 1, 0)], cuts[min(k + 2, len(cuts) - 1)]
            band, own = np.zeros((end - start, right - left)), slice(firsts[k], firsts[k + 1])
            band[rows[own] - start, columns[own] - left] = values[own]
            back, middle, ahead = np.hsplit(band, [start - left, end - left])
            schur = np.eye(end - start) - middle - back @ onward
            try:
                inverse = np.linalg.inv(schur)
            except np.linalg.LinAlgError:
                raise IllConditionedError from None
            onward = inverse @ ahead
            self._groups.append((slice(start, end), inverse, back.copy(), onward))

    def log_determinant(self) -> float:
        return -sum(float(np.linalg.slogdet(group[1])[1]) for group in self._groups)

    def solve(self, given: Vector) -> Vector:
        x, last = given[self._order], np.zeros(0)
        for span, inverse, back, _ in self._groups:
            x[span] = last = inverse @ (x[span] + back @ last)
        last = np.zeros(0)
        for span, _, _, onward in reversed(self._groups):
            x[span] = last = x[span] + onward @ last
        solved: Vector = np.empty_like(x)
        solved[self._order] = x
        return solved


def _denominator(values: Vector, places: int, error_bits: int) -> int | None:
    """Guess a short q that makes every value/2^places whole, to within its error."""
    common, unit = mpz(1), mpz(1) << places
    for value in values:
        # The continued fraction: each remainder is the distance of q·value from a multiple.
        larger, remainder, last, factor = unit, value * common % unit, 0, 1
        tolerance = common << error_bits
        while remainder > factor * tolerance:
            whole, rest = divmod(larger, remainder)
            larger, remainder, last, factor = remainder, rest, factor, whole * factor + last
        common *= factor
        if 2 * common.bit_length() + error_bits + 16 > places:
            return None
    return common  # type: ignore[no-any-return]

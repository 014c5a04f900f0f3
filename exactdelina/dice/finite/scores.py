"""Generating functions of the total of k kept scores, for the sweeps over a pool's faces."""

from collections.abc import Sequence
from math import gcd
from typing import Any

from exactdelina.bignum import mpz
from exactdelina.dice import packing, prices
from exactdelina.dice.finite import table
from exactdelina.dice.finite.table import Table


class Scores:
    """A polynomial is one integer with a fixed width for each term, or a dict if mostly zeros.

    `total` is the weight of all throws, which no coefficient of a result passes. `size` is about
    how many outcomes the result has.
    """

    def __init__(self, scores: Sequence[int], k: int, total: int, size: int) -> None:
        self._least, self._k, self._total = min(scores), k, total
        self._step = gcd(*(score - self._least for score in scores)) or 1
        self._is_sparse = prices.is_sparse(k * (max(scores) - self._least) // self._step, size)
        self._width = 1 if self._is_sparse else total.bit_length()
        self.one: Any = packing.Sparse({0: 1}) if self._is_sparse else mpz(1)

    def place(self, score: int) -> int:
        """The shift that keeps one more die with that score."""
        return (score - self._least) // self._step * self._width

    def table(self, result: Any) -> Table:
        """Of a polynomial in which all k dice are kept."""
        low, step = self._k * self._least, self._step
        if self._is_sparse:
            return table.of_weights({low + i * step: w for i, w in result.terms.items()})
        return table.of_dense(low, step, packing.weights(result, self._width), self._total)

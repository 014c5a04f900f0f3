"""A small chain that is run for a given number of steps, and then read."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

from exactdelina.bignum import lcm, mpq, mpz
from exactdelina.chains import graph

Rows = Sequence[Mapping[int, mpq]]
_BLOCK, _REMEMBERED = 32, 64
_Matrix = list[dict[int, int]]


class Repeated:
    """The chain starts at node 0 and moves by `steps`.

    `readings` has each node's chances of outcomes. Nodes that no number of steps can tell apart are
    merged first. A d20 of which only "15 or more" matters is then two nodes.
    """

    def __init__(self, steps: Rows, readings: Rows, outcomes: int) -> None:
        classes = _numbered([frozenset(row.items()) for row in readings])
        while True:
            rows = [_gathered(row, classes) for row in steps]
            finer = _numbered(
                [(c, frozenset(x.items())) for c, x in zip(classes, rows, strict=True)]
            )
            if finer == classes:
                break
            classes = finer
        members = [classes.index(c) for c in range(max(classes) + 1)]
        self.size, self.outcomes = len(members), outcomes
        self._steps, self.unit = _whole([rows[node] for node in members])
        self._readings = _whole([readings[node] for node in members])[0]
        parts = graph.lowest_first(dict(enumerate(self._steps)))
        closed = (x for x in parts if all(set(x) >= self._steps[node].keys() for node in x))
        self._settled = {node for part in closed for node in part}
        # Every other outcome needs the chain to be unsettled still.
        self.common = {outcome for node in self._settled for outcome in self._readings[node]}
        self._known: dict[int, dict[int, int]] = {}

    def weights(self, count: int) -> list[int]:
        """Give the weight of each outcome, after that many steps."""
        start = max((n for n in self._known if count - _BLOCK <= n <= count), default=0)
        vector, power, left = [self._known.get(start, {0: mpz(1)})], self._steps, count - start
        while left:
            vector = _product(vector, power) if left % 2 else vector
            left //= 2
            power = _product(power, power) if left else power
        if len(self._known) > _REMEMBERED:
            del self._known[next(iter(self._known))]
        self._known[count] = vector[0]
        (found,) = _product(vector, self._readings)
        return [found.get(outcome, 0) for outcome in range(self.outcomes)]

    @cached_property
    def decay(self) -> tuple[int, mpq]:
        """Give m and r < 1, such that it is unsettled after c steps with a chance ≤ r^⌊c/m⌋.

        r is the largest chance, from any node, of being unsettled after m steps.
        """
        block = max(_BLOCK, self.size)
        left = [int(node not in self._settled) for node in range(self.size)]
        for _ in range(block):
            left = [sum(w * left[j] for j, w in row.items()) for row in self._steps]
        return block, mpq(max(left), self.unit**block)

    def as_power(self, chosen: Sequence[int]) -> mpq | None:
        """Give q, if the chosen outcomes have the chance q^c after c steps, for every c ≥ 1.

        The difference obeys a linear recurrence of order `size` + 1, so that many zeros prove it.
        """
        rows = map(self.weights, range(1, self.size + 2))
        chances = [mpq(sum(row[i] for i in chosen), sum(row)) for row in rows]
        return chances[0] if all(x == chances[0] ** c for c, x in enumerate(chances, 1)) else None


def _numbered(keys: Sequence[Hashable]) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _gathered(row: Mapping[int, mpq], classes: Sequence[int]) -> dict[int, mpq]:
    found = defaultdict[int, mpq](mpq)
    for node, chance in row.items():
        found[classes[node]] += chance
    return found


def _whole(rows: Rows) -> tuple[_Matrix, int]:
    unit = lcm(1, *(x.denominator for row in rows for x in row.values()))
    return [{j: (x * unit).numerator for j, x in row.items()} for row in rows], unit


def _product(left: _Matrix, right: _Matrix) -> _Matrix:
    made: _Matrix = [{} for _ in left]
    for found, row in zip(made, left, strict=True):
        for middle, a in row.items():
            for j, b in right[middle].items():
                found[j] = found.get(j, 0) + a * b
    return made

"""An independent answer for a linear program: each of its paths, and the volume of that path.

The volumes come from Lasserre's recursion over the facets, which shares nothing with the solver.
"""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

SIZE = 4


@cache
def integrals(rows, form):
    """Give the volume where each row c + a·x is ≥ 0, and the integral of a form there."""
    size = len(form) - 1
    tightest = {}
    for c, *a in rows:
        if not (scale := max(map(abs, a), default=0)):
            if c < 0:
                return 0, 0
            continue
        normal = tuple(x / scale for x in a)
        tightest[normal] = min(tightest.get(normal, math.inf), c / scale)
    if not size:
        return 1, form[0]
    if any(c + tightest.get(tuple(-x for x in a), math.inf) <= 0 for a, c in tightest.items()):
        return 0, 0
    rows, volume, linear = [(c, *a) for a, c in tightest.items()], 0, 0
    for facet in (row for row in rows if row[0]):
        at = next(i for i in range(1, size + 1) if facet[i])

        def on_it(row, facet=facet, at=at):
            pairs = enumerate(zip(row, facet, strict=True))
            return tuple(x - row[at] * y / facet[at] for i, (x, y) in pairs if i != at)

        area, part = integrals(frozenset(map(on_it, rows)), on_it((0, *form[1:])))
        volume += facet[0] / abs(facet[at]) * area / size
        linear += facet[0] / abs(facet[at]) * part / (size + 1)
    return volume, form[0] * volume + linear


def _row(x):
    return x.row if isinstance(x, Linear) else (Fraction(str(x + 0)), *[Fraction(0)] * SIZE)


class Linear:
    def __init__(self, path, row):
        self.path, self.row = path, tuple(row)

    def __add__(self, other):
        return Linear(self.path, map(sum, zip(self.row, _row(other), strict=True)))

    def __mul__(self, other):
        return Linear(self.path, (x * Fraction(str(other)) for x in self.row))

    def __truediv__(self, other):
        return self * (1 / Fraction(str(other)))

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return -(-self + other)

    def __rsub__(self, other):
        return -self + other

    def __gt__(self, other):
        return self.path.is_positive((self - other).row)

    def __lt__(self, other):
        return -self > -other

    def __abs__(self):
        return self if self > 0 else -self

    def __floor__(self):
        found = math.floor(self.row[0] + sum(min(x, 0) for x in self.row[1:]))
        while not self < found + 1:
            found += 1
        return found

    def __int__(self):
        return math.floor(self) if self > 0 else -math.floor(-self)

    def __round__(self):
        return math.floor(self + 0.5)

    def __mod__(self, other):
        return self - math.floor(self / other) * Fraction(str(other))

    __radd__, __rmul__ = __add__, __mul__


class TieError(Exception):
    """Draws have cancelled, so that floats would decide."""


class Path:
    def __init__(self, picks, waiting):
        self.picks, self.waiting, self.taken, self.weight, self.draws = picks, waiting, [], 1, 0
        units = [[Fraction(i == k) for i in range(SIZE)] for k in range(SIZE)]
        self.rows = frozenset(
            row for a in units for row in ((Fraction(0), *a), (Fraction(1), *(-x for x in a)))
        )

    def pick(self, count):
        if len(self.taken) == len(self.picks):
            self.waiting += [(*self.taken, x) for x in range(1, count)]
            self.picks = (*self.taken, 0)
        self.taken.append(self.picks[len(self.taken)])
        return self.taken[-1]

    def is_positive(self, row):
        if not any(row[1:]):
            raise TieError
        sides = [self.rows | {tuple(x * sign for x in row)} for sign in (-1, 1)]
        possible = [i for i, rows in enumerate(sides) if integrals(rows, _row(0))[0]]
        if len(possible) == 1:
            return bool(possible[0])
        self.rows = sides[side := self.pick(2)]
        return bool(side)

    def random(self):
        self.draws += 1
        return Linear(self, (Fraction(i == self.draws) for i in range(SIZE + 1)))

    def randint(self, low, high):
        self.weight /= Fraction(high - low + 1)
        return low + self.pick(high - low + 1)


def by_volumes(source, target):
    """Give the mean of `play()`, and its chance of being at most the target."""
    waiting, found = [()], Counter()
    while waiting:
        path = Path(waiting.pop(), waiting)
        random = SimpleNamespace(random=path.random, randint=path.randint)
        random.uniform = lambda a, b, path=path: a + path.random() * (b - a)
        exec(source, names := {"random": random, "math": math})
        result = names["play"]()
        is_low = not result > target
        volume, integral = integrals(path.rows, _row(result))
        found.update(all=volume * path.weight, mean=integral * path.weight)
        found.update(low=is_low * volume * path.weight)
    assert found["all"] == 1
    return found["mean"], found["low"]

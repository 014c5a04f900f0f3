"""The least solution x* of x = f(x), where f is quadratic with no negative coefficient.

Newton's method from 0 rises to x* (Esparza, Kiefer and Luttenberger, 2010). It only guesses.
With J for f's derivative, three facts decide. Each uses that f(b) − f(a) ≤ J(b)·(b − a) for
0 ≤ a ≤ b.

- If f(u) ≤ u, then x* ≤ u, as the iterates of f from 0 stay below u.
- If 0 ≤ l ≤ f(l), and J(l)·v < v for some v > 0, then l ≤ x*. For let d be the part of l that
  exceeds x*. Then d ≤ J(l)·d, and J(l) shrinks everything, so d = 0.
- If the system is strongly connected and not linear, f(x) = x, and J(x) has a spectral radius of
  at most 1, then x = x*. Otherwise d = x − x* > 0 would have d ≤ J(x)·d, with < somewhere.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from exactdelina.base.rationals import as_mpq
from exactdelina.bignum import is_finite, mpfr, mpq, rounding, sqrt
from exactdelina.chains.elimination import Matrix
from exactdelina.chains.recursive.linear import Factored

_FIRST_PRECISION = 128
_NOISE_BITS = 8
_WIDENINGS = 6  # tries at a bound, each this many bits further from the guess than the last
_HALVING = 0.49, 0.51


class Quadratic(NamedTuple):
    """It is f(x)[i] = constants[i] + Σ c·x[j] over linear[i] + Σ c·x[j]·x[k] over products[i]."""

    constants: list[Any]
    linear: Matrix
    products: list[list[tuple[Any, int, int]]]

    def at(self, x: Sequence[Any]) -> list[Any]:
        return [
            sum([c * x[j] for j, c in row.items()] + [c * x[j] * x[k] for c, j, k in terms], start)
            for start, row, terms in zip(*self, strict=True)
        ]

    def derivative(self, x: Sequence[Any]) -> Matrix:
        rows = [dict(row) for row in self.linear]
        for row, terms in zip(rows, self.products, strict=True):
            for c, j, k in terms:
                row[j] = row.get(j, 0) + c * x[k]
                row[k] = row.get(k, 0) + c * x[j]
        return rows


class Newton:
    """This is Newton's method for one strongly connected system.

    It keeps its best guess from call to call.
    """

    def __init__(self, order: Sequence[int]) -> None:
        self.order, self.x, self._precision = order, [mpfr(0)] * len(order), 0
        self._direction: list[Any] | None = None

    def refine(self, system: Callable[[], Quadratic], precision: int) -> None:
        """Improve the guess to that precision.

        `system` is rounded to the context. At a double root, half of the bits are right.
        """
        stages = [precision]
        while stages[-1] > 2 * max(_FIRST_PRECISION, self._precision):
            stages.append(stages[-1] // 2 + 2 * _NOISE_BITS)
        for stage in reversed(stages):
            with rounding(stage):
                self._iterate(system(), stage)
        self._precision = precision
        with rounding(precision):
            factored = Factored(system().derivative(self.x), self.order)
            self._direction = factored.solve(self.x) if factored.is_regular else None

    def _iterate(self, f: Quadratic, precision: int) -> None:
        x, last, has_jumped = self.x, mpfr(0), False
        for _ in range(precision):
            factored = Factored(f.derivative(x), self.order)
            if not factored.is_regular:
                if not has_jumped:
                    return
                x, has_jumped = self.x, False
                continue
            self.x = x
            step = factored.solve([a - b for a, b in zip(f.at(x), x, strict=True)])
            size = max(abs(d) / (a + abs(d)) if d else 0 for a, d in zip(x, step, strict=True))
            moved = [max(a + d, mpfr(0)) for a, d in zip(x, step, strict=True)]
            if size < mpfr(2) ** (_NOISE_BITS - precision // 2):
                self.x = moved
                return
            # Near a double root each step goes half of the way, so nearly twice that is taken.
            has_jumped = bool(last) and _HALVING[0] < size / last < _HALVING[1]
            if has_jumped:
                short = max(sqrt(size), mpfr(2) ** (_NOISE_BITS - precision // 2) / size)
                self.x, further = moved, 1 - min(short, 1)
                moved = [a + further * d for a, d in zip(moved, step, strict=True)]
            x, last = moved, mpfr(0) if has_jumped else size

    def lower(self, down: Quadratic, up: Quadratic, precision: int) -> list[Any] | None:
        """Give a proved lower bound on x*, or None.

        `down` and `up` are one system, with its coefficients rounded each way.
        """
        for low in self._trials(down, precision, -1):
            with rounding(precision, -1):
                rises = all(a <= b for a, b in zip(low, down.at(low), strict=True))
            if rises and self._shrinks(up, low, precision):
                return low
        return None

    def _shrinks(self, f: Quadratic, x: Sequence[Any], precision: int) -> bool:
        v = self._direction
        assert v
        with rounding(precision, 1):
            return all(
                own > 0 and sum(c * v[j] for j, c in row.items()) < own
                for row, own in zip(f.derivative(x), v, strict=True)
            )

    def upper(self, up: Quadratic, precision: int) -> list[Any] | None:
        """Give a proved upper bound u on x*, or None.

        It has f(u) < u, so it also proves that J(x*) has a spectral radius below 1.
        """
        for high in self._trials(up, precision, 1):
            with rounding(precision, 1):
                if all(a < b for a, b in zip(up.at(high), high, strict=True)):
                    return high
        return None

    def _trials(self, f: Quadratic, precision: int, side: int) -> Iterator[list[Any]]:
        """Give the guess, moved by ε·v. As (I − J)·v = x, that changes f(x) − x by about −ε·x."""
        if not self._direction or not all(map(is_finite, self._direction)):
            return
        with rounding(precision):
            misses = (side * (b - a) / a for a, b in zip(self.x, f.at(self.x), strict=True) if a)
            least = 2 * max(mpfr(2) ** (4 - precision), *misses, 0)
        for widening in range(_WIDENINGS if is_finite(least) else 0):
            with rounding(precision):
                shift = side * least * 2 ** (_WIDENINGS * widening)
                pairs = zip(self.x, self._direction, strict=True)
                moved = [max(a + shift * v, mpfr(0)) for a, v in pairs]
            yield moved

    def rational(self, f: Quadratic, precision: int) -> tuple[list[Any], bool] | None:
        """Give x*, if the guess is near enough to show it, and tell whether it is a double root.

        The second factors of the products are guessed, and then the system is linear.
        """
        tolerance = mpq(1, 1 << precision // 2 - 3 * _NOISE_BITS)
        guessed = {k for terms in f.products for _, _, k in terms}
        guesses = {k: _simplest(as_mpq(self.x[k]), tolerance) for k in guessed}
        if any(
            x.denominator.bit_length() > precision // 4 - 2 * _NOISE_BITS for x in guesses.values()
        ):
            return None
        rows = [dict(row) for row in f.linear]
        for row, terms in zip(rows, f.products, strict=True):
            for c, j, k in terms:
                row[j] = row.get(j, 0) + c * guesses[k]
        if not (factored := Factored(rows, self.order)).is_regular:
            return None
        x = factored.solve(f.constants)
        if f.at(x) != x:
            return None
        at_root = Factored(f.derivative(x), self.order)
        return (x, at_root.is_critical) if at_root.is_regular or at_root.is_critical else None


def _simplest(value: mpq, tolerance: mpq) -> mpq:
    """Give the first convergent within that relative distance."""
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    a, b = value.numerator, value.denominator
    while True:
        whole, rest = divmod(a, b)
        top, last_top = whole * top + last_top, top
        bottom, last_bottom = whole * bottom + last_bottom, bottom
        if abs(mpq(top, bottom) - value) <= tolerance * value:
            return mpq(top, bottom)
        a, b = b, rest

"""Chains whose chances are ratios of polynomials, in one or two symbols, solved as formulas.

A polynomial is carried as one integer: its value where the symbols are huge powers of two. That
keeps sums, products and exact quotients, so the work is integer arithmetic with no gcd. The
coefficients can be read back from the digits, if each is small enough beside the base. So the same
steps are first taken on proved bounds for the degrees, and for the sum of the coefficients' sizes.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from math import comb, prod
from typing import Any, NamedTuple

from exactdelina.base.errors import LimitError
from exactdelina.bignum import divexact, mpz, pack, unpack
from exactdelina.chains import graph
from exactdelina.chains.elimination import ordering
from exactdelina.chains.graph import Block

Polynomial = frozenset[tuple[tuple[int, int], int]]  # the two exponents, and a coefficient
_RIGHT = -1  # the column of the right side
_MOST_BITS = 200_000_000


class Row(NamedTuple):
    """Each edge has a target, a weight that is a share of the `total`, and a reward."""

    total: Polynomial
    edges: Sequence[tuple[int, Polynomial, int]]


class Formula(NamedTuple):
    """It is a numerator over some factors, each to a power. None is 0 where the chain can end."""

    numerator: Polynomial
    factors: list[tuple[Polynomial, int]]


class _Bound(NamedTuple):
    """It bounds the sum of the sizes of a polynomial's coefficients, and its two degrees."""

    size: int
    first: int
    second: int

    def __add__(self, other: Any) -> _Bound:
        return _Bound(self.size + other.size, *map(max, self[1:], other[1:]))

    def __mul__(self, other: Any) -> _Bound:
        return _Bound(self.size * other.size, self.first + other.first, self.second + other.second)

    def __pow__(self, power: int) -> _Bound:
        return _Bound(self.size**power, self.first * power, self.second * power)

    def __sub__(self, other: Any) -> _Bound:
        return self.__add__(other)


def _bound(polynomial: Polynomial) -> _Bound:
    degrees = (max((key[i] for key, _ in polynomial), default=0) for i in (0, 1))
    return _Bound(sum(abs(x) for _, x in polynomial), *degrees)


def constant(number: int) -> Polynomial:
    return frozenset([((0, 0), number)] * bool(number))


def mean(
    rows: Mapping[int, Row], payoffs: Mapping[int, tuple[Polynomial, Polynomial]], order: int
) -> Formula:
    """Give the mean, from node 0, of a payoff times a power of the total reward.

    A payoff is a ratio. A node that has no row and no payoff is worth 0, and every node that has a
    row must be able to reach one that has none.
    """
    bounds = _Solver(rows, _bound, _bounded_block)
    numerator, _ = bounds.mean(payoffs, order)
    top = _Bound(*map(max, zip(numerator, _Bound(1, 0, 0), *bounds.factors.values(), strict=True)))
    bits, stride = top.size.bit_length() + 2, top.first + 1
    if bits * stride * (top.second + 1) > _MOST_BITS:
        raise LimitError(
            "this formula may be too long to work out; take a smaller game, or a table"
        )

    def packed(polynomial: Polynomial) -> Any:
        return sum((mpz(x) << bits * (i + stride * j) for (i, j), x in polynomial), mpz(0))

    def unpacked(number: Any) -> Polynomial:
        half, count = 1 << bits - 1, number.bit_length() // bits + 2
        digits = unpack(number + pack([half] * count, bits), bits)
        return frozenset(
            (divmod(k, stride)[::-1], int(x - half)) for k, x in enumerate(digits) if x != half
        )

    solver = _Solver(rows, packed, _solved_block)
    numerator, powers = solver.mean(payoffs, order)
    return Formula(
        unpacked(numerator), [(unpacked(solver.factors[k]), n) for k, n in powers.items()]
    )


_Value = tuple[Any, Counter[Hashable]]  # a numerator, and the power of each factor below it


class _Solver:
    """It works on whatever `number` makes of a polynomial. A factor's name is the same for both."""

    def __init__(
        self, rows: Mapping[int, Row], number: Callable[[Polynomial], Any], block: Any
    ) -> None:
        self._rows, self._made, self._block = rows, number, block
        self._numbers: dict[Polynomial, Any] = {}
        self._names: dict[Hashable, int] = {}
        self.factors: dict[Hashable, Any] = {}
        inner = {x: [y for y, *_ in row.edges if y in rows] for x, row in rows.items()}
        self._parts = graph.lowest_first(inner)
        places = {node: place for place, part in enumerate(self._parts) for node in part}
        self._entries = {0, *(y for x, row in inner.items() for y in row if places[x] != places[y])}

    def _number(self, polynomial: Polynomial) -> Any:
        if polynomial not in self._numbers:
            self._numbers[polynomial] = self._made(polynomial)
        return self._numbers[polynomial]

    def _factor(self, key: Hashable, value: Any) -> Counter[Hashable]:
        if key == constant(1):
            return Counter()
        self.factors[name := self._names.setdefault(key, len(self._names))] = value
        return Counter([name])

    def _over(self, value: _Value, common: Counter[Hashable]) -> Any:
        numerator, powers = value
        for name, power in () if powers is common else common.items():
            if missing := power - powers[name]:
                numerator = numerator * self.factors[name] ** missing
        return numerator

    def _sum(self, terms: Sequence[tuple[Any, _Value]]) -> _Value:
        total, common = self._number(constant(0)), _common([value for _, value in terms])
        for factor, value in terms:
            total = total + factor * self._over(value, common)
        return total, common

    def mean(self, payoffs: Mapping[int, tuple[Polynomial, Polynomial]], order: int) -> _Value:
        """Each order is a solve in which the lower ones come in through the rewards."""
        ends = {
            x: (self._number(a), self._factor(b, self._number(b))) for x, (a, b) in payoffs.items()
        }
        orders: list[dict[int, _Value]] = []
        for power in range(order + 1):
            orders.append({} if power else ends)
            for part in self._parts:
                needed = part if power < order else self._entries.intersection(part)
                orders[-1].update(self._of_part(part, needed, orders))
        return orders[-1].get(0, (self._number(constant(0)), Counter()))

    def _of_part(
        self, part: Sequence[int], needed: Collection[int], orders: Sequence[dict[int, _Value]]
    ) -> dict[int, _Value]:
        places, power = {node: place for place, node in enumerate(part)}, len(orders) - 1
        sides, matrix, shape = list[_Value](), list[dict[int, Any]](), list[Any]()
        for node in part:
            total, edges = self._rows[node]
            terms, row = list[tuple[Any, _Value]](), {places[node]: self._number(total)}
            for target, weight, reward in edges:
                number = self._number(weight)
                if target in places:
                    place = places[target]
                    row[place] = row.get(place, self._number(constant(0))) - number
                for i in range(target in places, power + 1 if reward else 1):
                    if value := orders[power - i].get(target):
                        times = self._number(constant(comb(power, i) * reward**i))
                        terms.append((number * times if i else number, value))
            sides.append(self._sum(terms))
            matrix.append(row)
            shape.append((total, *((places[x], w) for x, w, _ in edges if x in places)))
        if len(part) == 1:
            key = total if len(shape[0]) == 1 else (*shape,)
            factor = self._factor(key, matrix[0][0])
            return {part[0]: (sides[0][0], sides[0][1] + factor if factor else sides[0][1])}
        common = _common(sides)
        rights = [self._over(side, common) for side in sides]
        determinant, found = self._block(matrix, rights, [places[x] for x in needed])
        powers = common + self._factor((*shape,), determinant)
        return {part[place]: (x, powers) for place, x in found.items()}


def _common(values: Sequence[_Value]) -> Counter[Hashable]:
    found = values[0][1] if values else Counter()
    for _, powers in values:
        found = found if powers is found or powers <= found else found | powers
    return found


def _bounded_block(
    matrix: Sequence[dict[int, Any]], rights: Sequence[Any], needed: Sequence[int]
) -> tuple[Any, dict[int, Any]]:
    """Bound a determinant, and those of Cramer's rule. No minor passes the product of the rows."""
    zero = _Bound(0, 0, 0)
    minor = prod((sum(row.values(), zero) for row in matrix), start=_Bound(1, 0, 0))
    return minor, dict.fromkeys(needed, minor * sum(rights, zero))


def _solved_block(
    matrix: Sequence[dict[int, Any]], rights: Sequence[Any], needed: Sequence[int]
) -> tuple[Any, dict[int, Any]]:
    """Give the determinant, and the solution times that, by Bareiss's elimination.

    A row is only brought up to date when it is used: its true entries are those that it has, times
    the last pivot, over its own `divisor`. Each pivot is a principal minor of a chain that can end,
    so it is no zero polynomial, and within the bounds its value is not 0 either.
    """
    pattern = [{j: 1 for j in row if j != i} for i, row in enumerate(matrix)]
    order = sorted(ordering(Block(pattern, [], [])) or (), key=set(needed).__contains__)
    rows = [{**row, _RIGHT: x} for row, x in zip(matrix, rights, strict=True)]
    before, divisors, pivot = graph.sources_of(pattern), [mpz(1)] * len(rows), mpz(1)
    for k in order:
        if divisors[k] != pivot:
            rows[k] = {j: divexact(x * pivot, divisors[k]) for j, x in rows[k].items()}
        pivot, columns = rows[k][k], rows[k].keys() - {k, _RIGHT}
        for i in before[k]:
            row, factor = rows[i], rows[i].pop(k)
            rows[i] = {
                j: divexact(pivot * row.get(j, 0) - factor * rows[k].get(j, 0), divisors[i])
                for j in {*row, *columns}
            }
            divisors[i] = pivot
        for j in columns:
            before[j] = (before[j] | before[k]) - {j, k}
    found: dict[int, Any] = {}
    for k in reversed(order[len(order) - len(needed) :]):
        rest = sum(x * found[j] for j, x in rows[k].items() if j not in (k, _RIGHT))
        found[k] = divexact(pivot * rows[k][_RIGHT] - rest, rows[k][k])
    return pivot, found

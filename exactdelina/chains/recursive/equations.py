"""A system x = f(x) with positive coefficients, solved one strong component at a time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any

from exactdelina.bignum import mpfr, mpq, rounding
from exactdelina.chains import graph
from exactdelina.chains.recursive import linear
from exactdelina.chains.recursive.linear import Factored
from exactdelina.chains.recursive.newton import Newton, Quadratic
from exactdelina.chains.scale import TooLongError

Term = tuple[Any, int, int]  # a coefficient, and the two variables that it multiplies
ONE, ZERO = 0, 1  # variables with those values
INFINITE = mpfr("inf")
_GUESS_BITS = 192


class Component:
    def __init__(self, members: Sequence[int], terms: Sequence[Sequence[Term]]) -> None:
        self.members, self.terms = members, [terms[i] for i in members]
        self.places = places = {variable: place for place, variable in enumerate(members)}
        shape = [
            {places[x]: 1 for _, *pair in row for x in pair if x in places} for row in self.terms
        ]
        self.is_cyclic = any(shape)
        self.order = linear.order_for(shape) if self.is_cyclic else []
        has_products = any(a in places and b in places for row in self.terms for _, a, b in row)
        self.newton = Newton(self.order) if has_products else None
        # Whether the derivative there is proved to have a spectral radius below 1, or of 1.
        self.is_regular, self.is_critical = not has_products, False
        self.guessed_at = 0

    def inputs(self) -> set[int]:
        return {x for row in self.terms for _, *pair in row for x in pair} - self.places.keys()

    def system(self, values: Any) -> Quadratic:
        """Give the SCC's equations, with `values` for the variables outside it.

        They are rounded as the context says.
        """
        places, made = self.places, Quadratic([], [], [])
        for terms in self.terms:
            constant, row, products = values[ZERO], dict[int, Any](), []
            for c, a, b in terms:
                if a in places and b in places:
                    products.append((c, places[a], places[b]))
                elif a in places or b in places:
                    own, other = (a, b) if a in places else (b, a)
                    row[places[own]] = row.get(places[own], 0) + c * values[other]
                else:
                    constant += c * values[a] * values[b]
            made[0].append(constant)
            made[1].append(row)
            made[2].append(products)
        return made


class Equations:
    """This is a monotone polynomial system.

    Variables are added in batches, and may depend on earlier batches. `shares` maps a variable to a
    list, itself included, of variables that add up to at most 1. `endless` has variables that the
    caller has proved to be infinite, unless they are 0.
    """

    def __init__(self) -> None:
        self.terms: list[list[Term]] = [[], []]
        self.components: list[Component] = []
        self.zeros, self.endless = {ZERO}, set[int]()
        self.shares: dict[int, Sequence[int]] = {}
        self.exact: dict[int, Any] = {ONE: mpq(1), ZERO: mpq(0)}
        self.coefficient_bits = 1
        self.low: dict[int, Any] = {}
        self.high: dict[int, Any] = {}
        self._precision = self._bounded = 0
        self._exact_so_far = 0.0, 0

    def add(self, batch: Sequence[list[Term]]) -> None:
        first = len(self.terms)
        zeros = set(range(first, first + len(batch))) - self._positive(batch, first)
        self.zeros |= zeros
        self.exact |= dict.fromkeys(zeros, mpq(0))
        self.terms += ([t for t in row if self.zeros.isdisjoint(t[1:])] for row in batch)
        needs = {
            i: {x for _, *pair in self.terms[i] for x in pair if x >= first}
            for i in range(first, len(self.terms))
            if i not in zeros
        }
        self.components += (Component(x, self.terms) for x in graph.lowest_first(needs))
        lengths = (c.denominator.bit_length() for row in batch for c, _, _ in row)
        self.coefficient_bits = max(self.coefficient_bits, max(lengths, default=0))

    def _positive(self, batch: Sequence[list[Term]], first: int) -> set[int]:
        """Give the new variables with a term whose factors are both positive."""
        found, users = set[int](), defaultdict[int, list[tuple[int, int]]](list)
        waiting = []
        for i, row in enumerate(batch, first):
            for _, a, b in row:
                if a < first and b < first:
                    waiting += [i] * self.zeros.isdisjoint((a, b))
                users[a].append((i, b))
                users[b].append((i, a))
        for i in waiting:
            if i not in found:
                found.add(i)
                waiting += (
                    user
                    for user, other in users[i]
                    if other in found or (other < first and other not in self.zeros)
                )
        return found

    def solve_exactly(self, most_bits: float) -> None:
        """Put in `exact` the values that are infinite, or rational and not too long."""
        done = self._exact_so_far[1] if most_bits <= self._exact_so_far[0] else 0
        for part in self.components[done:]:
            if part.members[0] not in self.exact:
                with suppress(TooLongError):
                    self.exact.update(zip(part.members, self._exact(part, most_bits), strict=False))
        self._exact_so_far = most_bits, len(self.components)

    def _exact(self, part: Component, most_bits: float) -> Sequence[Any]:
        given = list(map(self.exact.get, part.inputs()))
        if part.members[0] in self.endless or any(x is INFINITE for x in given):
            return [INFINITE] * len(part.members)
        if any(x is None or x.denominator.bit_length() > most_bits for x in given):
            return []
        f = part.system(self.exact)
        if not part.is_cyclic:
            return f.constants
        if not part.newton:
            # With a spectral radius of 1 or more, the positive constants add up without limit.
            factored = Factored(f.linear, part.order, most_bits)
            return (
                factored.solve(f.constants) if factored.is_regular else [INFINITE] * len(f.linear)
            )
        longest = max(self.coefficient_bits, *(x.denominator.bit_length() for x in given if x))
        precision = (_GUESS_BITS + 12 * longest) * (4 if most_bits == inf else 1)
        if precision <= part.guessed_at:
            return []
        part.guessed_at = precision
        part.newton.refine(lambda: part.system(_floats(self.exact, part)), precision)
        if not (found := part.newton.rational(f, precision)):
            return []
        part.is_critical, part.is_regular = found[1], not found[1]
        return found[0]

    def enclose(self, precision: int) -> None:
        """Fill `low` and `high`. An upper bound is infinite where none was found."""
        if precision > self._precision:
            self._precision, self._bounded = precision, 0
        new = self.components[self._bounded :]
        for side, bounds in (-1, self.low), (1, self.high):
            bounds |= {ONE: mpfr(1)} | dict.fromkeys(self.zeros, mpfr(0))
            with rounding(self._precision, side):
                for part in new:
                    bounds.update(zip(part.members, self._bounds(part, side), strict=True))
        self._bounded = len(self.components)

    def _bounds(self, part: Component, side: int) -> Sequence[Any]:
        """Bound an SCC's variables on one side.

        In a context that rounds to that side. Every lower bound comes before any upper one.
        """
        if part.members[0] in self.exact:
            return [mpfr(self.exact[x]) for x in part.members]
        f = part.system(self.high if side > 0 else self.low)
        found: Sequence[Any] | None = f.constants
        if part.newton and side > 0:
            found = part.newton.upper(f, self._precision)
            part.is_regular |= found is not None
        elif part.newton:
            part.newton.refine(partial(part.system, self.low), self._precision)
            with rounding(self._precision, 1):
                up = part.system(self.low)
            found = part.newton.lower(f, up, self._precision)
        elif part.is_cyclic:
            factored = Factored(f.linear, part.order)
            found = factored.solve(f.constants) if factored.is_regular else None
        if side < 0:
            return found or [mpfr(0)] * len(part.members)
        pairs = zip(part.members, found or [INFINITE] * len(part.members), strict=True)
        return [self._capped(variable, bound) for variable, bound in pairs]

    def _capped(self, variable: int, bound: Any) -> Any:
        if variable not in self.shares:
            return bound
        others = (self.low[x] for x in self.shares[variable] if x != variable)
        left = mpfr(1)
        for other in others:
            left -= other
        return min(bound, left)


def _floats(exact: Mapping[int, Any], part: Component) -> dict[int, Any]:
    return {x: mpfr(exact[x]) for x in (ZERO, *part.inputs())}

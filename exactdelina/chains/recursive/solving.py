"""The chance of each exit of a recursive chain, and the moments there of a total.

A node's variable is its mean number of visits in one run of its procedure, which for an exit is
its chance. A step passes its visits on by its weights, and a call by its callee's exits. So the
variables are the least solution of quadratic equations.

A total is P − N, where P adds up the positive rewards and N the negative ones. Weighting each visit
by Pᵃ·Nᵇ gives one more set of equations for each (a, b), and again no coefficient is negative.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cached_property
from itertools import product
from math import comb, inf
from typing import Any

from exactdelina.base.rationals import as_mpq
from exactdelina.bignum import mpq
from exactdelina.chains.recursive.equations import INFINITE, ONE, ZERO, Equations, Term
from exactdelina.chains.recursive.procedures import ROOT, Procedures
from exactdelina.chains.recursive.termination import FIRST, Termination
from exactdelina.chains.scale import SHORT_BITS

RewardOf = Callable[[Any], int]  # what an edge with that label adds
Combination = dict[int, Any]  # Σ factor·variable
_Powers = tuple[int, int]


class Solution:
    def __init__(self, chain: Procedures) -> None:
        self.chain, self.equations = chain, Equations()
        self._firsts: dict[tuple[Hashable, _Powers], int] = {}
        self._first(None, (0, 0), lambda _: 0)
        for exits in chain.exits.values():
            variables = [FIRST + node for node in exits]
            self.equations.shares |= dict.fromkeys(variables, variables)
        self._own = list(self.equations.components)
        self.equations.solve_exactly(SHORT_BITS)

    @cached_property
    def termination(self) -> Termination:
        assert len(self._firsts) == 1
        return Termination(self.chain, self.equations)

    @property
    def terminates(self) -> bool | None:
        """Tell whether the root almost surely terminates, or give None if that is undecided."""
        return self.termination.terminates[ROOT]

    @property
    def is_critical(self) -> bool:
        return any(part.is_critical for part in self._own)

    @property
    def is_regular(self) -> bool:
        return all(part.is_regular for part in self._own)

    def moment(self, name: Hashable, reward: RewardOf, order: int, node: int) -> Combination:
        """Give E[total^order, on exit at the node] as a sum of variables.

        `name` stands for `reward`.
        """
        found = {}
        for falling in range(order + 1):
            variable = self._first(name, (order - falling, falling), reward) + node
            if variable not in self.equations.zeros:
                found[variable] = comb(order, falling) * (-1) ** falling
        return found

    def _first(self, name: Hashable, powers: _Powers, reward: RewardOf) -> int:
        key = name if any(powers) else None, powers
        if key not in self._firsts:
            if any(powers):
                self.termination  # noqa: B018  (it marks the critical components)
            lower = {x: self._first(name, x, reward) for x in _below(powers) if x != powers}
            self._firsts[key] = lower[powers] = first = len(self.equations.terms)
            if any(powers):  # x = J·x + b has no finite solution where J's radius is 1 and b ≠ 0
                critical = (x for part in self._own if part.is_critical for x in part.members)
                self.equations.endless.update(x - FIRST + first for x in critical)
            self.equations.add(self._terms(powers, lower, reward))
        return self._firsts[key]

    def _terms(
        self, powers: _Powers, firsts: Mapping[_Powers, int], reward: RewardOf
    ) -> list[list[Term]]:
        chain = self.chain
        terms: list[list[Term]] = [[] for _ in chain.states]
        for start in () if any(powers) else chain.exits:
            terms[start].append((mpq(1), ONE, ONE))
        for own in _below(powers):
            rest = powers[0] - own[0], powers[1] - own[1]
            ways, first = mpq(comb(powers[0], own[0]) * comb(powers[1], own[1])), firsts[own]
            for node, row in chain.rows.items():
                whole = sum(weight for _, weight, _ in row)
                for target, weight, label in row:
                    amount = reward(label) if any(rest) else 0
                    if factor := max(amount, 0) ** rest[0] * max(-amount, 0) ** rest[1]:
                        terms[target].append((ways * factor * weight / whole, first + node, ONE))
            for node, returns in chain.returns.items():
                for exit_node, target in returns.items():
                    terms[target].append((ways, first + node, firsts[rest] + exit_node))
        return terms

    def infinite_signs(self, combination: Combination) -> set[int]:
        """Give the signs of those terms of the sum that are proved to be infinite."""
        self.equations.solve_exactly(SHORT_BITS)
        exact = self.equations.exact
        return {
            1 if x > 0 else -1 for i, x in combination.items() if x and exact.get(i) is INFINITE
        }

    def exact(self, combination: Combination, most_bits: float = inf) -> mpq | None:
        self.equations.solve_exactly(most_bits)
        values = [(x, self.equations.exact.get(i)) for i, x in combination.items() if x]
        if any(value is None or value is INFINITE for _, value in values):
            return None
        return sum((factor * value for factor, value in values), mpq(0))

    def bounds(self, combination: Combination, precision: int) -> tuple[mpq, mpq] | None:
        """Bound the sum, or give None if a term has no upper bound at this precision."""
        self.equations.enclose(precision)
        least = most = mpq(0)
        for variable, factor in combination.items():
            if factor and variable != ZERO:
                ends = self.equations.low[variable], self.equations.high[variable]
                if ends[1] == INFINITE:
                    return None
                low, high = (factor * as_mpq(x) for x in (ends if factor > 0 else ends[::-1]))
                least, most = least + low, most + high
        return least, most


def _below(powers: _Powers) -> Iterator[_Powers]:
    return product(range(powers[0] + 1), range(powers[1] + 1))

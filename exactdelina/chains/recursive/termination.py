"""Almost-sure termination. Numbers decide it, except at criticality, where a martingale does.

Let δ(p) be the chance that procedure p never ends. If it is not stuck, that can only happen inside
a call, so δ = M·δ, where M(p, q) is the mean number of calls that p itself makes to q. Where
M·v < v for some v > 0, δ is thus 0.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from exactdelina.base.rationals import as_mpq
from exactdelina.bignum import mpq, rounding
from exactdelina.chains import graph
from exactdelina.chains.elimination import Matrix
from exactdelina.chains.recursive import linear, potentials
from exactdelina.chains.recursive.equations import INFINITE, Equations
from exactdelina.chains.recursive.procedures import Procedures

FIRST = 2  # the variable of node 0
_FIRST_PRECISION, _PATIENCE = 128, 2048
# A double root that a change in the last bit of a weight splits needs about this many times
# their length.
_LENGTHS = 16


class Termination:
    """It decides whether each procedure almost surely terminates.

    Variable FIRST + n of the equations is the mean visits to node n, in one run of its owner.
    """

    def __init__(self, chain: Procedures, equations: Equations) -> None:
        self.chain, self.equations = chain, equations
        self.terminates: dict[int, bool | None] = {}  # None is undecided
        self._called, self._stuck = chain.call_graph(), chain.stuck()
        self._calls = defaultdict[int, list[int]](list)
        for node in chain.callees:
            self._calls[chain.owners[node]].append(node)
        self._curved = defaultdict[int, list[Any]](list)
        for part in (x for x in equations.components if x.newton):
            for owner in {chain.owners[x - FIRST] for x in part.members}:
                self._curved[owner].append(part)
        for group in chain.groups():
            self.terminates |= dict.fromkeys(group, self._verdict(group))

    def _verdict(self, group: Sequence[int]) -> bool | None:
        called = set().union(*(self._called[p] for p in group))
        below = [self.terminates[p] for p in called - set(group)]
        if False in below or not self._stuck.isdisjoint(group):
            return False
        if None in below or called.isdisjoint(group):
            return None if None in below else True
        equations, ends = self.equations, [FIRST + x for x in self.chain.exits[group[0]]]
        if all(x in equations.exact for x in ends):
            return bool(sum(equations.exact[x] for x in ends) == 1)
        precision = _FIRST_PRECISION
        while precision <= 2 * (_PATIENCE + _LENGTHS * equations.coefficient_bits):
            equations.enclose(precision)
            with rounding(precision, 1):
                if sum(equations.high[x] for x in ends) < 1:
                    return False
                if self._makes_few_calls(group):
                    return True
            if precision == 2 * _FIRST_PRECISION and self._is_balanced(group):
                return True
            precision *= 2
        return None

    def _makes_few_calls(self, group: Sequence[int]) -> bool:
        """Tell whether M is proved to have a spectral radius below 1.

        Rounded up, the pivots of I − M are too small, so positive ones are a proof.
        """
        places = {procedure: place for place, procedure in enumerate(group)}
        rows: Matrix = [{} for _ in group]
        for row, procedure in zip(rows, group, strict=True):
            for node in self._calls[procedure]:
                if (place := places.get(self.chain.callees[node])) is not None:
                    if (visits := self.equations.high[FIRST + node]) == INFINITE:
                        return False
                    row[place] = row.get(place, 0) + visits
        return linear.Factored(rows, linear.order_for(rows)).is_regular

    def _is_balanced(self, group: Sequence[int]) -> bool:
        """Tell whether a martingale shows that the group terminates.

        This may also prove it critical.
        """
        lower = graph.reached(group, self._called) - set(group)
        if not all(part.is_regular for p in lower for part in self._curved[p]):
            return False
        found = next(potentials.deepening(self.chain, group), None)
        if found is None:
            return False
        # Where D is not 0, the mean number of calls is infinite, so some component is critical.
        suspects = {part for p in group for part in self._curved[p] if not part.is_regular}
        if len(suspects) == 1 and any(self._is_off_zero(p, found) for p in group):
            suspects.pop().is_critical = True
        return True

    def _is_off_zero(self, procedure: int, potential: potentials.Potential) -> bool:
        least = most = mpq(0)
        for node in self.chain.exits[procedure]:
            bounds = self.equations.low[FIRST + node], self.equations.high[FIRST + node]
            low, high = sorted(potential.get(node, 0) * as_mpq(x) for x in bounds)
            least, most = least + low, most + high
        return bool(least > 0 or most < 0)

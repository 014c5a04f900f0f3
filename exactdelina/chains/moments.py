"""The chance of each sink, and the moments there of a total that the edges add to.

Let C be the total so far, and flow j carry the expectation of C^j. An edge that adds c turns C^j
into (C + c)^j. So flow j is the plain flow of a source which the lower flows feed: along such an
edge, Σ binomial(j, i)·c^(j − i)·(flow i) for i < j. One matrix serves them all.
"""

from collections.abc import Mapping, Sequence
from math import comb, inf
from operator import mul
from typing import NamedTuple

from exactdelina.chains.flow import NEVER, Flow, Solver

EdgeRewards = Mapping[int, Sequence[int]]  # for a node whose edges add anything, what each one adds


class Estimate(NamedTuple):
    """The true number is within error/scale of value/scale."""

    value: int
    error: int
    scale: int


class Moments:
    """The moments are exact if `bits` is None, and else in units of 2^−bits.

    Each order is found on demand.
    """

    def __init__(
        self, solver: Solver, rewards: EdgeRewards, bits: int | None, most_bits: float = inf
    ) -> None:
        self.solver, self.rewards, self.bits, self.most_bits = solver, rewards, bits, most_bits
        self._flows: list[Flow] = []  # with scales and errors that include the lower orders'

    def flow(self, order: int) -> Flow:
        while len(self._flows) <= order:
            source, error, scale = self._source(len(self._flows))
            flow = self.solver.flow(source, self.bits is None, self.rewards, self.most_bits)
            self._flows.append(flow._replace(scale=scale * flow.scale, error=error + flow.error))
        return self._flows[order]

    def weighted(self, order: int, factors: Mapping[int, int]) -> Estimate:
        """Give Σ factor·E[C^order, on absorption at the sink], over the sinks in `factors`."""
        solver, largest = self.solver, max(map(abs, factors.values()), default=0)
        if not largest:
            return Estimate(0, 0, 1)
        if (
            len(factors) == len(solver.sinks)
            and len(alike := set(factors.values())) == 1
            and not solver.bottom
            and NEVER not in factors
        ):  # all of the source arrives
            source, error, scale = self._source(order, is_pooled=True)
            return Estimate(alike.pop() * sum(source.values()), largest * error, scale)
        flow = self.flow(order)
        value = sum(factor * flow.arrived.get(sink, 0) for sink, factor in factors.items())
        return Estimate(value, largest * flow.error, flow.scale)

    def _paid(self, node: int, power: int) -> int:
        """Give Σ weight·reward^power over a node's edges."""
        rewards = self.rewards[node]
        powers = rewards if power == 1 else [reward**power for reward in rewards]
        return sum(map(mul, self.solver.chain.weights[node], powers))

    def _source(self, order: int, is_pooled: bool = False) -> tuple[dict[int, int], int, int]:
        """Give the source of a flow, a bound on the sum of its errors, and its scale.

        Only the total of a pooled source is right.
        """
        if order == 0:
            unit = 1 << (self.bits or 0)
            return {0: unit}, 0, unit
        scale, (targets, weights) = self.flow(order - 1).scale, self.solver.chain
        source: dict[int, int] = {}
        error = 0
        for lower, flow in enumerate(self._flows[:order]):
            ways, power, factor = comb(order, lower), order - lower, scale // flow.scale
            if is_pooled:
                paid = (self._paid(node, power) for node in flow.visits)
                total = sum(map(mul, flow.visits.values(), paid))
                source[0] = source.get(0, 0) + ways * factor * total
            for node, visits in () if is_pooled else flow.visits.items():
                y = visits * (ways * factor)
                for target, w, reward in zip(
                    targets[node], weights[node], self.rewards[node], strict=True
                ):
                    if reward:
                        source[target] = source.get(target, 0) + y * (w * reward**power)
            if flow.error:
                # A unit of error makes at most `longest_stay` steps, and each adds this much.
                largest = max((max(map(abs, row)) for row in self.rewards.values()), default=0)
                error += flow.error * self.solver.longest_stay * ways * largest**power
        return source, error, scale

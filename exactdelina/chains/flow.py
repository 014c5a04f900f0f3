"""Pouring chance into a chain, component by component, and seeing where it settles.

A flow is exact, or in whole units. In the second case, what is rounded away at a node, or left
as a residual, is simply not passed on. The result is then the exact flow of a slightly different
source. Every unit of a source settles somewhere once, so the sizes of those differences add up
to a bound on the total error of all arrivals, however ill-conditioned the chain is.
"""

from collections.abc import Container, Mapping
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import NamedTuple

from gmpy2 import gcd, mpz

from exactdelina.chains import graph
from exactdelina.chains.graph import Chain
from exactdelina.chains.scale import Scale
from exactdelina.chains.scc import Scc

NEVER = -1  # stands for every component that has no way out


class Flow(NamedTuple):
    """What `arrived` at each sink, and the visits for each unit of a kept node's weight.

    Both are `scale` times too large. `error` bounds the sum of the errors of `arrived`.
    """

    arrived: dict[int, int]
    visits: dict[int, int]
    scale: int
    error: int


class Solver:
    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.parts: list[int | Scc] = []
        self.sinks: list[int] = []
        self.bottom: list[int] = []
        for found in graph.components(chain.targets):
            if isinstance(found, list):
                block = graph.block(chain, found)
                if any(block.leaks):
                    self.parts.append(Scc(found, block))
                else:
                    self.bottom += found
            elif not (targets := chain.targets[found]):
                self.sinks.append(found)
            elif targets[0] == found and targets.count(found) == len(targets):
                self.bottom.append(found)
            else:
                self.parts.append(found)

    @cached_property
    def rounding_bits(self) -> int:
        """About the length of a flow's `error`."""
        return sum(map(sum, self.chain.weights)).bit_length() + 8

    @cached_property
    def longest_stay(self) -> int:
        """A bound on the mean steps to a sink or a trap, from any node. No component recurs."""
        targets, weights = self.chain
        steps = 0
        for part in self.parts:
            if isinstance(part, Scc):
                steps += part.longest_stay([sum(weights[node]) for node in part.nodes])
            elif part in targets[part]:
                steps += sum(weights[part]) // self._pivot(part) + 1
            else:
                steps += 1
        return steps

    def flow(
        self,
        source: Mapping[int, int],
        exact: bool,
        keep: Container[int] = (),
        most_bits: float = inf,
    ) -> Flow:
        """A source may be negative. An exact flow past `most_bits` raises `TooLongError`."""
        all_targets, all_weights = self.chain
        pending: dict[int, int] = {node: mpz(amount) for node, amount in source.items()}
        visits: dict[int, int] = {}
        eras: list[tuple[int, int]] = []  # how many visits came before each growth of the scale
        waiting = pending.get
        scale, error = Scale(most_bits), 0

        def grow(missing: int) -> int:
            factor = scale.grow(missing)
            for node in pending:
                pending[node] *= factor
            eras.append((len(visits), factor))
            return factor

        for part in self.parts:
            if isinstance(part, Scc):
                given = [pending.pop(node, 0) for node in part.nodes]
                if not any(given):
                    continue
                leaks = part.block.leaks
                if exact:
                    wanted = [i for i, node in enumerate(part.nodes) if leaks[i] or node in keep]
                    solved, common = part.exact(given, wanted, most_bits)
                    if common != 1 and (spare := grow(common) // common) != 1:
                        solved = [y * spare for y in solved]
                else:
                    solved, residual = part.approximate(given)
                    error += sum(map(abs, residual))
                inside = set(part.nodes)
                for node, y, leak in zip(part.nodes, solved, leaks, strict=True):
                    if node in keep:
                        visits[node] = y
                    if leak:
                        for target, w in zip(all_targets[node], all_weights[node], strict=True):
                            if target not in inside:
                                pending[target] = pending.get(target, 0) + y * w
            elif amount := pending.pop(part, 0):
                targets, weights = all_targets[part], all_weights[part]
                loops = part in targets
                pivot = self._pivot(part) if loops else sum(weights)
                y, rest = divmod(amount, pivot)
                if rest and exact:
                    y = amount * grow(pivot // gcd(rest, pivot)) // pivot
                else:
                    error += rest
                if part in keep:
                    visits[part] = y
                for target, weight in zip(targets, weights, strict=True):
                    pending[target] = waiting(target, 0) + y * weight
                if loops:
                    del pending[part]
        kept, owed = list(visits), 1
        for (end, factor), (start, _) in pairwise([*reversed(eras), (0, 1)]):
            owed *= factor
            for node in kept[start:end]:
                visits[node] *= owed
        if self.bottom:
            pending[NEVER] = sum(pending.pop(node, 0) for node in self.bottom)
        return Flow(pending, visits, scale.value, error)

    def _pivot(self, node: int) -> int:
        """Its weight, with any self-loop folded away."""
        edges = zip(self.chain.targets[node], self.chain.weights[node], strict=True)
        return sum(weight for target, weight in edges if target != node)

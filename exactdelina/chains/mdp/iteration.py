"""The highest mean over the strategies that surely end, by policy iteration in fractions.

Each component starts from a strategy that surely leaves it, and an option is changed only for a
strict gain. Such a change never closes a loop that pays nothing: around a loop the old values
cancel, so its gains are its rewards. If it closes one at all, that loop pays, and the mean is
unbounded. Once nothing gains, the values bound those of every strategy that ends.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import repeat
from operator import mul
from typing import Any, NamedTuple

from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq
from exactdelina.chains import graph
from exactdelina.chains.graph import Block, Chain
from exactdelina.chains.mdp.guessing import Guesser
from exactdelina.chains.mdp.process import Mdp, end_components, ways_out
from exactdelina.chains.scc import Scc


class UnboundedError(Exception):
    """The best mean is infinite.

    The argument is a decision at which the player can go on gaining.
    """


class Optimum(NamedTuple):
    """An optimum has the best value of each node.

    `ties` has all the best edges of each decision, and `policy` one that lets play end.
    """

    values: list[Any]
    ties: dict[int, list[int]]
    policy: dict[int, int]
    can_stall: bool  # some ties, if they are always taken, never end


def best_means(mdp: Mdp, payoffs: Mapping[int, mpq], starts: Sequence[int]) -> Optimum:
    """Give the best mean from each node that the `starts` reach.

    From each, some policy must surely end.
    """
    solver, count = _Solver(mdp, payoffs), len(mdp.targets)
    rows = [*map(mdp.following, range(count)), starts]
    for part in reversed(graph.components(rows, count)[1:]):
        if isinstance(part, list) or part in rows[part]:
            solver.solve_loop(*graph.loop_order(rows, part if isinstance(part, list) else [part]))
        elif rows[part]:
            solver.sweep([part])
    return Optimum(solver.values, solver.ties, solver.policy, solver.can_stall)


class _Solver:
    def __init__(self, mdp: Mdp, payoffs: Mapping[int, mpq]) -> None:
        self.mdp = mdp
        self.values: list[Any] = [payoffs.get(node, mpq(0)) for node in range(len(mdp.targets))]
        self.ties: dict[int, list[int]] = {}
        self.policy: dict[int, int] = {}
        self.can_stall = False
        self._guesser = Guesser(mdp, self.values)

    def _worth(self, node: int, edge: int) -> Any:
        value, paid = self.values[self.mdp.targets[node][edge]], self.mdp.rewards.get(node)
        return value + paid[edge] if paid else value

    def mean(self, node: int) -> Any:
        """Give the mean of the values one step on, by chance or by the policy's choice."""
        if node in self.policy:
            return self._worth(node, self.policy[node])
        targets, weights = self.mdp.targets[node], self.mdp.weights[node]
        paid = sum(map(mul, weights, self.mdp.rewards.get(node, ())))
        values = map(self.values.__getitem__, targets)
        total = sum(weights)
        return sum(values if total == len(weights) else map(mul, weights, values), paid) / total

    def sweep(self, nodes: Iterable[int]) -> None:
        """Give each node in turn its best value, one step on."""
        (targets, _, rewards, options), values, policy = self.mdp, self.values, self.policy
        for node in nodes:
            if (edges := options.get(node)) is None:
                values[node] = self.mean(node)
                continue
            row, paid = targets[node], rewards.get(node)
            worths = [
                values[row[x]] + paid[x] if paid and paid[x] else values[row[x]] for x in edges
            ]
            values[node] = best = max(worths)
            self.ties[node] = ties = [x for x, y in zip(edges, worths, strict=True) if y == best]
            if policy.get(node) not in ties:
                policy[node] = ties[0]

    def solve_loop(self, nodes: Sequence[int], hubs: set[int]) -> None:
        """Solve an SCC by policy iteration.

        The hubs' values settle all others in a sweep. If that leaves them, none can gain.
        """
        if not self._start_from_guess(nodes, hubs):
            self.policy |= ways_out(self.mdp, nodes)
            self._evaluate(nodes, hubs)
        while True:
            before = [self.values[hub] for hub in hubs]
            self.sweep(nodes)
            if before == [self.values[hub] for hub in hubs]:
                break
            self._evaluate(nodes, hubs)
        if any(len(self.ties[node]) > 1 for node in nodes if node in self.ties):
            tight = self.mdp._replace(options=self.ties)
            self.policy |= ways_out(tight, nodes)
            for part in end_components(tight, nodes):
                self._check_no_gamble(part)
                self.can_stall = True

    def _start_from_guess(self, nodes: Sequence[int], hubs: set[int]) -> bool:
        if len(hubs) == 1:
            with suppress(UnboundedError, ArithmeticError):  # the guess never ends, or overflows
                self.policy |= self._guesser.policy(nodes, *hubs)
                self._evaluate(nodes, hubs)
                return True
        return False

    def _evaluate(self, nodes: Sequence[int], hubs: set[int]) -> None:
        """Find the values of the hubs, and of all that they lead to, under the present policy."""
        targets, policy, members = self.mdp.targets, self.policy, set(nodes)
        rows, inner, waiting = dict[int, Sequence[int]](), dict[int, set[int]](), list(hubs)
        while waiting:
            if (node := waiting.pop()) not in rows:
                rows[node] = (targets[node][policy[node]],) if node in policy else targets[node]
                inner[node] = members.intersection(rows[node])
                waiting += inner[node]
        if len(hubs) == 1:
            self._evaluate_round([node for node in nodes if node in rows], *hubs)
            return
        for part in graph.lowest_first(inner):
            if len(part) == 1 and part[0] not in inner[part[0]]:
                self.values[part[0]] = self.mean(part[0])
            else:
                self._evaluate_cycle(part, rows)

    def _evaluate_round(self, nodes: Sequence[int], hub: int) -> None:
        """Find the hub's value: what a round from it gives, over the chance of not coming back."""
        targets, weights = self.mdp[:2]
        self.values[hub], back = mpq(0), {hub: mpq(1)}
        for node in nodes:  # the hub is last
            self.values[node] = self.mean(node)
            if node in self.policy:
                back[node] = back.get(targets[node][self.policy[node]], mpq(0))
            else:
                chances = map(back.get, targets[node], repeat(0))
                back[node] = sum(map(mul, weights[node], chances), mpq(0)) / sum(weights[node])
        if back[hub] == 1:
            raise UnboundedError(next(node for node in nodes if node in self.policy))
        self.values[hub] /= 1 - back[hub]

    def _evaluate_cycle(self, nodes: Sequence[int], rows: Any) -> None:
        """Find the values x from A·x = b, where b is what one step gives if they are all 0."""
        weights: Any = {x: (1,) if x in self.policy else self.mdp.weights[x] for x in nodes}
        block = graph.block(Chain(rows, weights), nodes)
        if not any(block.leaks):
            raise UnboundedError(next(node for node in nodes if node in self.policy))
        for node in nodes:
            self.values[node] = mpq(0)
        source, common = cleared([self.mean(node) * sum(weights[node]) for node in nodes])
        solved, scale = [0] * len(nodes), 1
        if any(source):
            scc = Scc(nodes, _transposed(block))
            solved, scale = scc.exact(source, range(len(nodes)), float("inf"))
        for node, value in zip(nodes, solved, strict=True):
            self.values[node] = mpq(value, scale * common)

    def _check_no_gamble(self, nodes: set[int]) -> None:
        """Raise `UnboundedError` if ties allow a fair bet for ever.

        A fair bet that can be made forever gets as far ahead as one likes, with chance 1.
        """
        for node in nodes - self.policy.keys():
            edges = range(len(self.mdp.targets[node]))
            if any(self._worth(node, edge) != self.values[node] for edge in edges):
                raise UnboundedError(min(nodes & self.policy.keys()))


def _transposed(block: Block) -> Block:
    """Give the block for the transposed matrix.

    Its leaks only balance the pivots, and may be negative. An exact solve allows that.
    """
    rows: list[dict[int, int]] = [{} for _ in block.rows]
    for source, row in enumerate(block.rows):
        for target, weight in row.items():
            rows[target][source] = weight
    leaks = [pivot - sum(row.values()) for pivot, row in zip(block.pivots, rows, strict=True)]
    return Block(rows, leaks, block.pivots)

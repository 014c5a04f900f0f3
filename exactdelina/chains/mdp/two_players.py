"""Two players with opposed aims, who take turns: a simple stochastic game.

Play that never ends is worth 0, and no payoff is less. With rewards, play must end however it goes.

The best edges are proved one component at a time. Values in fixed point, with a bound on their
error, nearly always show one edge to be strictly best at each decision. Any other edge then loses
a fixed amount, so play can only take finitely many, and the stalling of either side gains nothing.
Where edges may tie, that component and all below it are solved in fractions.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from operator import mul
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.chains import graph
from exactdelina.chains.mdp import aims
from exactdelina.chains.mdp.guessing import Guesser
from exactdelina.chains.mdp.iteration import Optimum, best_means
from exactdelina.chains.mdp.process import Mdp, can_reach, closed_part, end_components

_UNIT = 1 << 128
_FLOAT_ERROR = 2.0**-48  # that one edge adds to a chance, in a sweep of floats


def best_for_both(mdp: Mdp, opponents: Collection[int], payoffs: Mapping[int, mpq]) -> Optimum:
    """Give a best policy, where the `opponents` are the decisions that want the value low.

    Among ties, play is as likely to reach a payoff as the first player can safely allow. The
    optimum has no values.
    """
    solver = _Solver(mdp, opponents, payoffs)
    solver.solve()
    policy, ties = solver.policy, solver.ties
    played = mdp._replace(options={node: (edge,) for node, edge in policy.items()})
    free = {x: e for x, e in ties.items() if e[1:] and (x in opponents or solver.exact.get(x) == 0)}
    if free and len(can_reach(played, payoffs)) < len(mdp.targets):
        policy = aims.best_chance(mdp._replace(options={**played.options, **free}), payoffs).policy
    return Optimum([], ties, policy, solver.can_stall)


class _Solver:
    """Each of the `near` values that is known is within `error` of `_UNIT` times the true one."""

    def __init__(self, mdp: Mdp, opponents: Collection[int], payoffs: Mapping[int, mpq]) -> None:
        self.mdp, self.opponents, self.payoffs = mdp, opponents, payoffs
        self.near, self.floats, self.error = [0] * len(mdp.targets), [0.0] * len(mdp.targets), 1
        self.exact: dict[int, Any] = {}
        self.policy: dict[int, int] = {}
        self.ties: dict[int, list[int]] = {}
        self.can_stall = False
        self._alone: dict[int, list[int]] = {}  # one list for each edge that has no tie
        self._guesser = Guesser(mdp, self.floats, opponents)
        self._parts = graph.components(mdp.targets)[::-1]
        self._places = [0] * len(mdp.targets)

    def solve(self) -> None:
        targets = self.mdp.targets
        for place in range(len(self._parts)):
            nodes = self._nodes(place)
            for node in nodes:
                self._places[node] = place
            if not targets[nodes[0]]:
                self._settle(nodes[0], self.payoffs.get(nodes[0], mpq(0)))
            elif not (self._loop(nodes) if self._is_loop(nodes) else self._sweep(nodes, True)):
                self._exactly(place)

    def _is_loop(self, nodes: Sequence[int]) -> bool:
        return len(nodes) > 1 or nodes[0] in self.mdp.targets[nodes[0]]

    def _settle(self, node: int, value: Any) -> None:
        self.exact[node], self.near[node] = value, int(value * _UNIT)
        with suppress(OverflowError):  # the floats only guess
            self.floats[node] = float(value)

    def _worths(self, node: int) -> list[int]:
        found = list(map(self.near.__getitem__, self.mdp.targets[node]))
        paid = self.mdp.rewards.get(node)
        return [x + int(y * _UNIT) for x, y in zip(found, paid, strict=True)] if paid else found

    def _follow(self, nodes: Sequence[int]) -> None:
        """Give each node in turn its value under the policy, which adds at most 2 to the error."""
        (targets, weights, rewards, _), near, policy = self.mdp, self.near, self.policy
        for node in nodes:
            row = self._worths(node) if node in rewards else map(near.__getitem__, targets[node])
            if (edge := policy.get(node)) is None:
                near[node] = sum(map(mul, weights[node], row)) // sum(weights[node])
            else:
                near[node] = list(row)[edge]

    def _sweep(self, nodes: Sequence[int], is_open: bool) -> bool:
        """Tell whether each decision has one edge that is surely best, and take those.

        Unless the policy `is_open`, they must be its edges, and the values are already its own.
        """
        targets, rewards, near, policy = self.mdp.targets, self.mdp.rewards, self.near, self.policy
        self.error += 2 * is_open
        for node in nodes:
            if node in self.mdp.options:
                worths = self._worths(node)
                best = min(worths) if node in self.opponents else max(worths)
                edge = policy[node] if not is_open else worths.index(best)
                close = [i for i, x in enumerate(worths) if abs(x - best) <= 2 * self.error + 2]
                if close != [edge]:
                    ways = {(targets[node][i], node in rewards and rewards[node][i]) for i in close}
                    if len(ways) > 1 or edge not in close:
                        return False
                policy[node] = edge
                self.ties[node] = close if close[1:] else self._alone.setdefault(edge, close)
            if is_open:
                self._follow([node])
            with suppress(OverflowError):
                self.floats[node] = near[node] / _UNIT
        return True

    def _loop(self, members: Sequence[int]) -> bool:
        """Solve an SCC whose cycles all pass through one hub, and tell whether that is proved.

        Under the policy, a round takes the hub's value h to f(h), whose slope β < 1 is the chance
        of coming back. So the true value is within |f(h) − h|/(1 − β) of any h.
        """
        nodes, hubs = graph.loop_order(self.mdp.targets, members)
        if len(hubs) > 1:
            return False
        (hub,), near = hubs, self.near
        try:
            self.policy |= self._guesser.policy(nodes, hub)
            edges = sum(len(self.mdp.targets[node]) + 2 for node in nodes)
            leaving, guess = 1 - self._guesser.slope, int(self._guesser.value * _UNIT)
        except (ArithmeticError, ValueError):
            return False
        if not leaving > 2 * edges * _FLOAT_ERROR:  # so the true 1 − β is over half of it
            return False
        near[hub] = guess
        self._follow(nodes)
        near[hub] = guess = guess + int((near[hub] - guess) / leaving)
        self._follow(nodes)
        # The exits' errors weigh on any value by at most their chance, and so add no more.
        rounding, residual = 2 * len(nodes), abs(near[hub] - guess)
        self.error += int(2 * (residual + rounding) / leaving) + rounding + 2
        return self._sweep(nodes, False)

    def _exactly(self, top: int) -> None:
        """Solve a component in fractions, and first all those below it that are not yet so."""
        places, waiting = {top}, [top]
        for place in waiting:
            targets = (x for node in self._nodes(place) for x in self.mdp.targets[node])
            new = {self._places[x] for x in targets if x not in self.exact} - places
            places |= new
            waiting += new
        for nodes in map(self._nodes, sorted(places)):
            if self._is_loop(nodes):
                self._improve(nodes)
            else:
                self._step(nodes[0])

    def _nodes(self, place: int) -> list[int]:
        return part if isinstance(part := self._parts[place], list) else [part]

    def _exact_worths(self, node: int) -> list[Any]:
        found = [self.exact[target] for target in self.mdp.targets[node]]
        paid = self.mdp.rewards.get(node)
        return [x + y for x, y in zip(found, paid, strict=True)] if paid else found

    def _step(self, node: int) -> None:
        if node in self.mdp.options:
            self.policy[node] = self._tie(node)[0]
            self._settle(node, self._exact_worths(node)[self.policy[node]])
        else:
            weights = self.mdp.weights[node]
            self._settle(node, sum(map(mul, weights, self._exact_worths(node))) / sum(weights))

    def _tie(self, node: int) -> list[int]:
        worths = self._exact_worths(node)
        best = min(worths) if node in self.opponents else max(worths)
        self.ties[node] = [edge for edge, x in enumerate(worths) if x == best]
        return self.ties[node]

    def _improve(self, nodes: Sequence[int]) -> None:
        """Solve an SCC by strategy improvement.

        The first player's policy is valued against the best reply, and changes only for a strict
        gain. Its values then rise, and end at a fixed point that it can secure. No policy secures
        more than the least fixed point, which is the value of the game.
        """
        decisions = [node for node in nodes if node in self.mdp.options]
        own = {x: self.policy.get(x, 0) for x in decisions if x not in self.opponents}
        while True:
            self._reply(nodes, own)
            better = {x: ties[0] for x in decisions if own.get(x, -1) not in (ties := self._tie(x))}
            if better.keys().isdisjoint(own):
                break
            own |= {x: edge for x, edge in better.items() if x in own}
        self.policy |= better | own
        if any(self.ties[node][1:] for node in own):
            self.can_stall |= bool(end_components(self.mdp._replace(options=self.ties), nodes))

    def _reply(self, nodes: Sequence[int], own: Mapping[int, int]) -> None:
        """Find the lowest values that the opponent can force against a policy."""
        targets, weights, rewards, options = self.mdp
        exits = sorted({x for node in nodes for x in targets[node]}.difference(nodes))
        places = {node: place for place, node in enumerate([*nodes, *exits])}
        local = Mdp(
            [[places[x] for x in targets[node]] for node in nodes] + [[] for _ in exits],
            [weights[node] for node in nodes],
            {places[x]: [-paid for paid in rewards[x]] for x in nodes if x in rewards},
            {places[x]: [own[x]] if x in own else options[x] for x in nodes if x in options},
        )
        inner, payoffs = range(len(nodes)), {places[x]: -self.exact[x] for x in exits}
        values = best_means(local.ending_at(closed_part(local, inner)), payoffs, inner).values
        for node, value in zip(nodes, values, strict=False):
            self._settle(node, -value)

"""A first strategy, in floats, for a component whose cycles all pass through one hub.

Given the hub's value h, a sweep finds the best of one round, f(h). The slope of f is the chance of
coming back, so Newton's method soon solves f(h) = h. A complex number holds a value and its slope.
Only the time taken rests on this guess, and on its slope only within the error of floats.
"""

from collections.abc import Container, Sequence
from operator import mul
from typing import Any

from exactdelina.chains.mdp.process import Mdp

_MOST_SWEEPS = 20


class Guesser:
    def __init__(self, mdp: Mdp, exact: Sequence[Any], opponents: Container[int] = ()) -> None:
        """`exact` has the values of the components that have been solved.

        The `opponents` are decisions that want the value low.
        """
        self.mdp, self.exact, self._opponents = mdp, exact, opponents
        self.value = self.slope = 0.0  # of the last hub; one round is often like the next

    def policy(self, nodes: Sequence[int], hub: int) -> dict[int, int]:
        """Guess the best policy for an SCC.

        Each edge leads out, to an earlier node, or to the hub, which is last.
        """
        targets, weights, rewards, options = self.mdp
        outside = set[int]().union(*map(targets.__getitem__, nodes)).difference(nodes)
        values = {node: complex(float(self.exact[node])) for node in outside}
        value_of, policy, guess = values.__getitem__, dict[int, int](), self.value
        for _ in range(_MOST_SWEEPS):
            values[hub], before = complex(guess, 1), policy.copy()
            for node in nodes:
                row, paid = targets[node], rewards.get(node)
                if node not in options:
                    mean = sum(map(mul, weights[node], map(value_of, row)))
                    mean += sum(map(mul, weights[node], paid)) if paid else 0
                    values[node] = complex(mean / sum(weights[node]))
                    continue
                best, sign = None, -1 if node in self._opponents else 1
                for edge in options[node]:
                    worth = values[row[edge]] + paid[edge] if paid else values[row[edge]]
                    if best is None or sign * worth.real > sign * best.real:
                        values[node], policy[node], best = worth, edge, worth
            guess += (values[hub].real - guess) / (1 - values[hub].imag)
            if policy == before:
                break
        self.value, self.slope = guess, values[hub].imag
        return policy

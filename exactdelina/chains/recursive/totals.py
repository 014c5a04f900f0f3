"""A recursive chain with a total put back in its states, up to a cap. No reward is negative."""

from collections.abc import Callable
from typing import Any, NamedTuple

from exactdelina.chains.model import CHANCE, Row
from exactdelina.chains.recursive.procedures import Calls, Procedures

OVER = "over"  # the exit of every procedure, once its total has passed the cap


class Total(NamedTuple):
    """This state is a node of the chain, with its procedure's total so far."""

    node: int
    total: int


class Totals:
    """This is the unfolding of a closed `chain`, as a model.

    `reward` takes a step's node and the label of an edge.
    """

    def __init__(self, chain: Procedures, reward: Callable[[int, Any], int], cap: float) -> None:
        self.chain, self.reward, self.cap = chain, reward, cap

    def _state(self, node: int, total: int) -> Total | str:
        return OVER if total > self.cap else Total(node, total)

    def expand(self, procedure: Any, state: Any) -> Row[int] | Calls | None:
        chain = self.chain
        if state is not OVER and state.node in chain.callees:
            return Calls(Total(chain.callees[state.node], 0))
        if state is OVER or state.node not in chain.rows:
            return None
        row = chain.rows[state.node]
        totals = (
            self._state(x, state.total + self.reward(state.node, label)) for x, _, label in row
        )
        return list(totals), [weight for _, weight, _ in row], (), CHANCE

    def after(self, procedure: Any, state: Any, exit_node: Any) -> tuple[Any, Any]:
        if exit_node is OVER:
            return OVER, ()
        return self._state(
            self.chain.returns[state.node][exit_node.node], state.total + exit_node.total
        ), ()

    def passing(self) -> set[int]:
        """Give the nodes that can be reached with a total above the cap."""
        chain, most = self.chain, dict.fromkeys(self.chain.exits, 0)
        is_settled = False
        while not is_settled:
            is_settled = True
            for node in range(len(chain.states)):
                returns = chain.returns.get(node, {}).items()
                edges = [
                    (target, most[exit_node]) for exit_node, target in returns if exit_node in most
                ]
                edges += ((x, self.reward(node, label)) for x, _, label in chain.rows.get(node, ()))
                for target, reward in edges if node in most else ():
                    if (total := int(min(most[node] + reward, self.cap + 1))) > most.get(
                        target, -1
                    ):
                        most[target], is_settled = total, False
        return {node for node, total in most.items() if total > self.cap}

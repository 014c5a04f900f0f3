"""A recursive chain with a total put back in its states, up to a cap. No reward is negative."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from exactdelina.chains.model import CHANCE, Row, edges_of
from exactdelina.chains.recursive.procedures import Calls, Procedures, RecursiveModel

OVER = "over"  # the exit of every procedure, once its total has passed the cap
RewardOfLabel = Callable[[Any], int]


class Total(NamedTuple):
    """This is a state of some model, with its procedure's total so far."""

    state: Any
    total: int


class Totals:
    """This model is the unfolding of another, whose edges' labels give the rewards."""

    def __init__(self, model: RecursiveModel, reward: RewardOfLabel, cap: float) -> None:
        self.model, self.reward, self.cap = model, reward, cap

    def _state(self, state: Hashable, total: int) -> Total | str:
        return OVER if total > self.cap else Total(state, total)

    def expand(self, procedure: Any, state: Any) -> Row[int] | Calls | None:
        found = None if state is OVER else self.model.expand(procedure.state, state.state)
        if found is None or isinstance(found, Calls):
            return found and Calls(Total(found.start, 0))
        totals = ((x, state.total + self.reward(label)) for x, _, label in edges_of(found))
        return [self._state(*pair) for pair in totals], found[1], (), CHANCE

    def after(self, procedure: Any, state: Any, exit_node: Any) -> tuple[Any, Any]:
        if exit_node is OVER:
            return OVER, ()
        following, label = self.model.after(procedure.state, state.state, exit_node.state)
        return self._state(following, state.total + exit_node.total + self.reward(label)), ()


class Explored:
    """This is a closed recursive chain as a model again, whose states are its nodes."""

    def __init__(self, chain: Procedures) -> None:
        self.chain = chain

    def expand(self, procedure: int, node: int) -> Row[int] | Calls | None:
        if node in self.chain.callees:
            return Calls(self.chain.callees[node])
        if node not in self.chain.rows:
            return None
        targets, weights, labels = zip(*self.chain.rows[node], strict=True)
        return targets, weights, labels, CHANCE

    def after(self, procedure: int, node: int, exit_node: int) -> tuple[int, Any]:
        return self.chain.returns[node][exit_node], ()


def passing(chain: Procedures, reward: RewardOfLabel, cap: float) -> set[int]:
    """Give the nodes of a closed chain that can be reached with a total above the cap."""
    most, is_settled = dict.fromkeys(chain.exits, 0), False
    while not is_settled:
        is_settled = True
        for node in (x for x in range(len(chain.states)) if x in most):
            returns = chain.returns.get(node, {}).items()
            edges = [(target, most[end]) for end, target in returns if end in most]
            edges += ((x, reward(label)) for x, _, label in chain.rows.get(node, ()))
            for target, amount in edges:
                if (total := int(min(most[node] + amount, cap + 1))) > most.get(target, -1):
                    most[target], is_settled = total, False
    return {node for node, total in most.items() if total > cap}

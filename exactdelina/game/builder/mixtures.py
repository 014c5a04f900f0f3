"""Successors that differ only in the density of their uniform draws become one, with the mixture.

All that can follow a state is linear in its density, so this changes no chance. It undoes the
branching of `abs`, `min` and `%`, which would otherwise double the states at each turn.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq
from exactdelina.chains.model import Edge, Row, row_of
from exactdelina.game.builder.plans import Dispatch, Plan
from exactdelina.game.builder.replay import Replayer
from exactdelina.game.builder.states import BOXED, REPLAY, Absorbing, State
from exactdelina.game.runtime.context import Sides
from exactdelina.game.runtime.heap.constants import WRITE, Constants, Snapshot
from exactdelina.game.runtime.uniform.joint import Joint
from exactdelina.polytopes.density import Density, mixture

Chances = dict[Edge, Any]
_MOST_RUNS, _MOST_CUTS = 3000, 24  # that are followed for one row; in one run


def _snapshot(state: Any) -> Snapshot | None:
    if type(state) is Absorbing:
        return state.detail if state.kind in ("result", "changes", "raises") else None
    return state[2] if type(state) is tuple and state[0] == BOXED else None


def joint_in(state: Any, constants: Constants) -> Joint | None:
    """Give the distribution of the uniform draws that a state holds, if it holds any."""
    return constants.joint_in(snapshot) if (snapshot := _snapshot(state)) else None


def _with_last(state: State, last: Any) -> State:
    snapshot = *(_snapshot(state) or ())[:-1], last
    return state._replace(detail=snapshot) if type(state) is Absorbing else (*state[:2], snapshot)


def with_densities(state: State, densities: Sequence[Density], constants: Constants) -> State:
    joint, snapshot = joint_in(state, constants), _snapshot(state)
    assert joint
    assert snapshot
    made = constants.of_value(Joint(densities, joint.values))
    return _with_last(state, (WRITE, made, snapshot[-1][2]))


def mixed(chances: Chances, constants: Constants, least_degree: int = 0) -> Chances:
    """Merge the edges whose states differ in one density, if one has at least that degree."""
    found, alike = Chances(), defaultdict[Hashable, list[tuple[Edge, Joint]]](list)
    for edge, chance in chances.items():
        if (joint := joint_in(state := edge[0], constants)) and (snapshot := _snapshot(state)):
            rest = joint.values, snapshot[-1][2], tuple(x.size for x in joint.densities)
            alike[_with_last(state, rest), edge[1]].append((edge, joint))
        else:
            found[edge] = chance
    for group in alike.values():
        (state, rewards), degree = group[0][0], max(joint.degree for _, joint in group)
        is_result = type(state) is Absorbing and state.kind == "result"
        if len(group) == 1 or (degree < least_degree and not is_result):
            found |= {edge: chances[edge] for edge, _ in group}
            continue
        for densities, chance in _mixtures({x.densities: chances[edge] for edge, x in group}):
            found[with_densities(state, densities, constants), rewards] = chance
    return found


def _mixtures(products: dict[tuple[Density, ...], Any]) -> Iterable[tuple[Any, Any]]:
    """Add up the products that agree in all their factors but one."""
    for place in range(len(next(iter(products)))):
        parts = defaultdict[Any, list[tuple[mpq, Density]]](list)
        for factors, chance in products.items():
            parts[factors[:place], factors[place + 1 :]].append((chance, factors[place]))
        products = defaultdict(int)
        for (before, after), found in parts.items():
            total = sum(chance for chance, _ in found)
            made = mixture([(x / total, part) for x, part in found]) if found[1:] else found[0][1]
            products[*before, made, *after] += total
    return products.items()


def row_across_cuts(
    state: State, edges: Sequence[Edge], plan: Plan, replayer: Replayer
) -> Row[int]:
    """Give a state's row, in which the comparisons of its step are made at once."""
    constants = replayer.runner.heap.constants
    if not any(_is_cut(x) or joint_in(x, constants) for x, _ in edges):
        return row_of(edges, plan.weights)
    waiting, runs = deque(zip(edges, map(mpq, plan.weights), strict=True)), 0
    chances = defaultdict[Edge, Any](int)
    while waiting:
        edge, chance = waiting.popleft()
        if not _is_cut(edge[0]) or runs > _MOST_RUNS or len(edge[0][3]) > _MOST_CUTS:
            chances[edge] += chance
            continue
        _, origin, choice, prefix, weights = edge[0]
        share, runs = chance / sum(weights), runs + len(weights)
        for place, weight in enumerate(weights):
            if weight:
                waiting.append((replayer.run(origin, choice, (*prefix, place)), share * weight))
    # Mixing can make endlessly many states of a few, where a loop only reweights the parts of one
    # draw. That keeps the degree. It takes a new draw, and so is in a step that starts at a call.
    before = joint_in(state, constants)
    least = 1 + (before.degree if before and plan.dispatch is not Dispatch.ONWARD else 0)
    found = mixed(chances, constants, least)
    return row_of(found, list(map(int, cleared(found.values())[0])))


def _is_cut(state: State) -> bool:
    return state[0] == REPLAY and type(state[4]) is Sides

"""Where a finite chain is in the long run, among the times at which it passes a marked node.

In a bottom component, the shares of the visits tend to the stationary ones, even if the component
is periodic. Those are in proportion to the mean visits between two returns to any one node, which
is a flow through the chain with the edges into that node cut. Each component then counts by the
chance of reaching it.
"""

from collections.abc import Container, Sequence
from typing import NamedTuple

from exactdelina.bignum import mpq
from exactdelina.chains.flow import NEVER, Solver
from exactdelina.chains.graph import Chain

# With few marked nodes, elimination soon leaves only those, and is over before NumPy has loaded.
_FEW, _SMALL = 200, 50_000
_UNIT = 2**128


class LongRun(NamedTuple):
    """`shares` add up to 1. They are of marked nodes, of sinks, and of `NEVER` passing a mark."""

    shares: dict[int, mpq]
    classes: int  # the bottom components and sinks that can be reached
    settling: float  # about how many marks are passed before one of those


def long_run(solver: Solver, marked: Container[int]) -> LongRun:
    chain, bottom = solver.chain, set(solver.bottom)
    found = (x if isinstance(x, list) else [x] for x in solver.components)
    classes = [nodes for nodes in found if nodes[0] in bottom] + [[x] for x in solver.sinks]
    shares: dict[int, mpq] = {}
    for nodes, chance in zip(classes, _reached(chain, classes), strict=True):
        if kept := [node for node in nodes if node in marked]:
            shares |= {node: chance * x for node, x in _stationary(chain, kept).items()}
        else:
            end = NEVER if nodes[0] in bottom else nodes[0]
            shares[end] = shares.get(end, 0) + chance
    transient = {node for node in range(len(chain.targets)) if node in marked} - bottom
    visits = solver.flow({0: _UNIT}, exact=False, keep=transient).visits if transient else {}
    passed = sum(int(count) * int(sum(chain.weights[node])) for node, count in visits.items())
    return LongRun(shares, len(classes), passed / _UNIT)


def _reached(chain: Chain, classes: Sequence[Sequence[int]]) -> list[mpq]:
    """Give the chance of coming to each class."""
    if len(classes) == 1:
        return [mpq(1)]
    ends = {node for nodes in classes for node in nodes}
    targets = [() if node in ends else row for node, row in enumerate(chain.targets)]
    flow = Solver(Chain(targets, chain.weights)).flow({0: 1}, exact=True)
    return [mpq(sum(flow.arrived.get(x, 0) for x in nodes), flow.scale) for nodes in classes]


def _stationary(chain: Chain, kept: Sequence[int]) -> dict[int, mpq]:
    """Give each of some nodes of a bottom component its share of the visits to all of them."""
    hub, end = kept[0], len(chain.targets)
    targets = [[end if x == hub else x for x in row] for row in chain.targets]
    cut = Solver(Chain([*targets, ()], [*chain.weights, ()]), [hub], _SMALL * (len(kept) <= _FEW))
    flow = cut.flow({hub: 1}, exact=True, keep=set(kept))
    visits = {node: flow.visits[node] * sum(chain.weights[node]) for node in kept}
    total = sum(visits.values())
    return {node: mpq(count, total) for node, count in visits.items()}

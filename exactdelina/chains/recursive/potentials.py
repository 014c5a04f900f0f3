"""Martingales of a recursive chain, in fractions. They decide what no precision can.

A potential gives each node a number a, which is 0 at each procedure's start, with

    a(step) = E[reward + a(next)]   and   a(call) − a(where it goes on) = −a(callee's exit)

for every exit of every call. Let D(p) = E[rewards + a(exit)] over one run of procedure p,
and M(p, q) the mean number of calls that p itself makes to q. If every call surely ends, adding
up the equations along a run gives D = M·D. So D = 0 if M has a spectral radius below 1.

For a walk, a is the height, corrected for the finite state. It exists only at zero drift.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from heapq import heapify, heappop, heappush
from typing import Any

from exactdelina.bignum import mpq
from exactdelina.chains import graph
from exactdelina.chains.recursive.procedures import ROOT, Procedures

Linear = dict[int, Any]  # Σ factor·unknown
Potential = Mapping[int, Any]
Reward = Callable[[int, int, Any], Any]  # of a step's node, its target and its label
_UNIT, _MEAN = -1, -2  # the first stands for the number 1


class _System:
    """It holds equations Σ factor·unknown = 0, and solves each for its last unknown as it comes."""

    def __init__(self) -> None:
        self.solved: dict[int, Linear] = {}
        self.is_consistent = True

    def add(self, *terms: tuple[int, Any]) -> None:
        left: Linear = {}
        for unknown, factor in terms:
            left[unknown] = left.get(unknown, 0) + mpq(factor)
        # A solved unknown is given by lower ones, so the highest goes first.
        waiting = [-x for x in left if x in self.solved]
        heapify(waiting)
        while waiting:
            unknown = -heappop(waiting)
            times = left.pop(unknown)
            for other, factor in self.solved[unknown].items() if times else ():
                if other not in left and other in self.solved:
                    heappush(waiting, -other)
                left[other] = left.get(other, 0) + times * factor
        left = {x: factor for x, factor in left.items() if factor}
        if left.keys() == {_UNIT}:
            self.is_consistent = False
        elif left:
            pivot = left.pop(last := max(left.keys() - {_UNIT}))
            self.solved[last] = {x: -factor / pivot for x, factor in left.items()}

    def values(self, chosen: Linear) -> Linear:
        """Give a solution. Free unknowns that are not `chosen` are 0, and are left out."""
        found = dict(chosen)
        for unknown in sorted(self.solved):
            terms = self.solved[unknown].items()
            found[unknown] = sum((factor * found.get(x, 0) for x, factor in terms), mpq(0))
        return found


def _system(chain: Procedures, procedures: Collection[int], reward: Reward) -> _System:
    system = _System()
    for start in procedures:
        system.add((start, 1))
    for node, owner in enumerate(chain.owners):
        if owner not in procedures:
            continue
        for exit_node, target in chain.returns.get(node, {}).items():
            system.add((node, 1), (target, -1), (exit_node, 1))
        if row := chain.rows.get(node):
            paid = sum(w * reward(node, target, label) for target, w, label in row)
            whole = sum(w for _, w, _ in row)
            system.add((node, -whole), (_UNIT, paid), *((target, w) for target, w, _ in row))
    return system


def rational_mean(
    chain: Procedures, reward: Reward, last: Mapping[int, Any]
) -> tuple[mpq, Potential] | None:
    """Give E[rewards + `last` of the root's exit], if a potential shows it, and that potential.

    Every call must surely end, with a spectral radius below 1.
    """
    system = _system(chain, chain.exits, reward)
    for exit_node in chain.exits[ROOT]:
        system.add((exit_node, 1), (_MEAN, 1), (_UNIT, -last[exit_node]))
    if not system.is_consistent:
        return None
    found = system.values({_UNIT: mpq(1)})
    return mpq(found.get(_MEAN, 0)), found


def deepening(chain: Procedures, group: Collection[int]) -> Iterator[Potential]:
    """Give potentials without rewards, in which a group's calls add up to more as they nest.

    One proves that the group's calls surely end, given that none is stuck and that those to other
    groups surely end, with a radius below 1. For the sum of a over the top node and the waiting
    calls is then a martingale that is bounded below, so it cannot rise without limit. But an
    endless run nests ever deeper, and keeps taking a call that raises it.
    """
    reached = graph.reached(group, chain.call_graph())
    system = _system(chain, reached, lambda *_: 0)
    calls = [
        (chain.owners[node], node, callee)
        for node, callee in chain.callees.items()
        if chain.owners[node] in group and callee in group
    ]
    nodes = (node for node, owner in enumerate(chain.owners) if owner in reached)
    for free in (node for node in nodes if node not in system.solved):
        for sign in 1, -1:
            found = system.values({free: mpq(sign)})
            rises = [(caller, callee, found.get(node, 0)) for caller, node, callee in calls]
            falls = [(caller, callee, -rise) for caller, callee, rise in rises]
            if graph.has_rising_cycle(rises) and not graph.has_rising_cycle(falls):
                yield found

"""Rewards: a variable whose value only goes, by addition, into a part of the result.

Each such part is a reward structure: `()` is the whole result, and `(k,)` is its item k. Suppose
that on every path from some point, a variable's value reaches the part times the same factor, and
that nothing else depends on it. Then factor·value can be paid as a reward there, and the variable
set to 0, which takes it out of the state. The factor may be 0.

This is exact for integers, and so is only done to integers. If a part of the result then turns
out not to be one, that is a deoptimisation, and the part stays in the states.
"""

import ast
from collections.abc import Container, Sequence
from typing import Literal, NamedTuple

from exactdelina.chains.model import Rewards, RewardStructure
from exactdelina.game.frontend import syntax
from exactdelina.game.frontend.liveness import Liveness, Names, backward
from exactdelina.game.frontend.lowering import Node
from exactdelina.game.frontend.sums import Sum, added, as_sum, assignment
from exactdelina.game.runtime.assumptions import Assumption, IsReward

# What becomes of a returned value: it is the result, it is used, or it is paid as a reward.
Mode = Literal["result", "used"] | Rewards
WHOLE: RewardStructure = ()
_NO_STRUCTURE: RewardStructure = ("none", "none")


class _Fact(NamedTuple):
    """`factors` is None where no path has the structure in its result. `needed` must be kept."""

    factors: dict[str, int] | None
    needed: Names


def _parts(value: ast.expr) -> dict[RewardStructure, ast.expr]:
    match value:
        case ast.Tuple(items) | ast.List(items):
            if not any(isinstance(item, ast.Starred) for item in items):
                return {(place,): item for place, item in enumerate(items)}
        case ast.Dict(keys, items):
            named = [key.value for key in keys if isinstance(key, ast.Constant)]
            if len({key for key in named if type(key) is str}) == len(keys):
                return {(key,): item for key, item in zip(named, items, strict=True)}
    return {WHOLE: value}


class RewardAnalysis:
    def __init__(
        self,
        nodes: Sequence[Node],
        liveness: Liveness,
        variables: Container[str],
        mode: Mode,
        banned: Container[Assumption],
    ) -> None:
        self._liveness, self._variables, self.mode = liveness, variables, mode
        self._sums = {node: assignment(node, variables) for node in nodes}
        self._returns = {n: self._returned(n, banned) for n in nodes if n.kind == "return"}
        self.tails = {n: found for n in nodes if n.kind == "call" and (found := self._tail(n))}
        self._passed_on = {end for end, rest in self.tails.values() if rest is None}
        structures = {structure: None for parts in self._returns.values() for structure in parts}
        self.may_pay = bool(structures) or not isinstance(mode, str)
        self._facts: dict[RewardStructure, dict[Node, _Fact]] = {}
        for structure in structures or [_NO_STRUCTURE]:
            self._facts[structure] = facts = dict.fromkeys(nodes, _Fact(None, Names()))
            backward(nodes, facts, lambda x, c=structure: self._before(x, c))  # type: ignore[misc]

    def factors(self, node: Node, name: str) -> Rewards | None:
        """Say how the variable counts from this node on, or give None if it must be kept."""
        facts = [(structure, found[node]) for structure, found in self._facts.items()]
        if name not in self._variables or any(name in fact.needed for _, fact in facts):
            return None
        return tuple((c, x.factors[name]) for c, x in facts if x.factors and x.factors.get(name))

    def counted(self, node: Node) -> tuple[RewardStructure, ...]:
        """Give the reward structures whose totals belong to the value that this node returns."""
        return tuple(self._returns[node])

    def _returned(self, node: Node, banned: Container[Assumption]) -> dict[RewardStructure, Sum]:
        if self.mode == "used":
            return {}
        if self.mode != "result":
            return {c: as_sum(node.code, self._variables, times) for c, times in self.mode}
        sums = {c: as_sum(x, self._variables) for c, x in _parts(node.code).items()}
        return {
            c: found for c, found in sums.items() if found.factors and IsReward(c) not in banned
        }

    def _tail(self, call: Node) -> tuple[Node, Sum | None] | None:
        """Find the return that gives the call's value, perhaps plus a sum of other variables."""
        known: dict[str, Sum] = {}
        node, target = call.next, call.code.target
        while node and not call.handler and not node.handler:
            if node.kind == "return":
                name, found = "", as_sum(node.code, self._variables)
            elif assigned := self._sums[node]:
                name, found = assigned
            else:
                return None
            if found.others:
                return None
            factors, constant = dict[str, int](), found.constant
            for term, times in found.factors.items():
                earlier = known.get(term, Sum({term: 1}, 0, []))
                factors = added(factors, earlier.factors, times)
                constant += times * earlier.constant
            value = node.code if node.kind == "return" else node.code.value
            is_copy = isinstance(value, ast.Name) and not isinstance(node.code, ast.AugAssign)
            known[name] = Sum(factors, constant, [] if is_copy else [value])
            if node.kind == "return":
                if factors.pop(target, 0) != 1:
                    return None
                is_plain = not any(step.others for step in known.values()) and not factors
                return node, None if is_plain else Sum(factors, constant, [])
            node = node.next
        return None

    def _before(self, node: Node, structure: RewardStructure) -> _Fact:
        facts, (reads, binds, changes) = self._facts[structure], self._liveness.effects[node]
        if node.kind == "return":
            factors, needed = self._at_return(node, structure)
        else:
            factors, needed = _met([facts[x] for x in (node.next, node.other) if x])
            if (assigned := self._sums[node]) and assigned[0] not in needed:
                name, found = assigned
                if factors is not None:
                    factors = added(factors | {name: 0}, found.factors, factors.get(name, 0))
                needed |= _names_in(found.others)
            else:
                unsure = {name for name in changes - binds if factors and factors.get(name)}
                factors = factors and {x: n for x, n in factors.items() if x not in binds}
                seen = {x.id for x in reads if not _only_printed(x)}
                needed = (needed - binds) | seen | unsure
        found_here = [_Fact(factors, needed), facts[node]]
        if node.handler:
            partly_done = Names() if self._sums[node] or node.kind == "call" else changes
            found_here += facts[node.handler], _Fact(None, partly_done)
        return _met(found_here)

    def _at_return(self, node: Node, structure: RewardStructure) -> _Fact:
        sums = self._returns[node]
        if self.mode == "result":
            rest = [x for part, x in _parts(node.code).items() if part not in sums]
            is_absent = structure not in sums and node not in self._passed_on
        else:
            rest = [node.code] if self.mode == "used" else as_sum(node.code, self._variables).others
            is_absent = False
        needed = _names_in([*rest, *(x for found in sums.values() for x in found.others)])
        return _Fact(
            None if is_absent else sums[structure].factors if structure in sums else {}, needed
        )


def _only_printed(name: ast.Name) -> bool:
    return bool(getattr(name, "shown", False) or getattr(name, "printed", False))


def _names_in(nodes: Sequence[ast.expr]) -> Names:
    return Names(name.id for node in nodes for name in syntax.reads(node))


def _met(facts: Sequence[_Fact]) -> _Fact:
    """Give what holds on all of several paths. A variable whose factors differ must be kept."""
    needed = Names().union(*(fact.needed for fact in facts))
    known = [fact.factors for fact in facts if fact.factors is not None]
    if not known:
        return _Fact(None, needed)
    needed |= {x for one in known for x in one if any(y.get(x, 0) != one[x] for y in known)}
    return _Fact({x: n for x, n in known[0].items() if n and x not in needed}, needed)

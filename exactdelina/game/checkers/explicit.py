"""The model checker for a chain whose states are listed one by one."""

from collections.abc import Hashable, Mapping
from math import inf
from typing import Any

from exactdelina.base.rationals import cleared
from exactdelina.bignum import mpq
from exactdelina.chains.exploring import Explorer
from exactdelina.chains.flow import NEVER
from exactdelina.chains.model import RewardStructure
from exactdelina.chains.moments import Moments
from exactdelina.chains.scale import TooLongError
from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers.capped import CappedChecker, WithinChain
from exactdelina.game.checkers.checker import Checker, Terms, Windows
from exactdelina.game.checkers.unfolding import Futures, Unfolding

FIRST_WORK = 500_000
_ENDLESS_WORK = 10_000
_GROWTH = 3
FRONTIER_BITS = 256  # so that one solve serves most questions about an open chain
# Exploring for an end is given up once the first quarter of it left 2^−100 or less.
_EARLY_SHARE, _NEGLIGIBLE_BITS = 4, 100


class ExplicitChecker(Checker):
    base: "ExplicitChecker"

    def __init__(
        self,
        builder: Builder,
        explorer: Explorer,
        base: "ExplicitChecker | None" = None,
        windows: Windows | None = None,
    ) -> None:
        super().__init__(builder, base, windows)
        self.explorer = explorer
        self._too_long = 0.0  # bits that its fractions are known to pass
        self._unexplored: tuple[Any, mpq, mpq] | None = None
        self._moments: dict[tuple[RewardStructure | None, bool], Moments] = {}
        self._futures: dict[RewardStructure, Futures] = {}
        self._within: dict[RewardStructure, WithinChain | None] = {}
        self._unfoldings: dict[Hashable, ExplicitChecker] = {}
        self._structures: tuple[int, set[RewardStructure]] = -1, set()
        self._seems_endless, self._settled = False, (-1, 0)

    @property
    def chain(self) -> Explorer | None:
        return self.explorer if self.is_closed else None

    @property
    def is_closed(self) -> bool:
        return self.explorer.is_closed

    @property
    def absorbing(self) -> list[int]:
        return self.explorer.absorbing

    @property
    def never(self) -> list[int]:
        return [NEVER] * bool(self.explorer.solver.bottom)

    @property
    def work(self) -> int:
        return self.explorer.work

    @property
    def size(self) -> int:
        return self.explorer.size

    def state(self, node: int) -> Any:
        return self.explorer.states[node]

    def with_windows(self, windows: Windows, needs_chain: bool) -> Checker:
        (structure, (low, high)), *others = windows.items()
        if self.is_closed and not (others or needs_chain) and (within := self._rising(structure)):
            least, most = self.extent(structure)
            low, high = max(low, min(least, high)), min(high, max(most, low))
            if low > -inf and within.can_reach(
                high - min(self.lasts(structure).values(), default=0)
            ):
                return CappedChecker(self, structure, (int(low), int(high)), within)
        return self._unfolded(windows)

    def _rising(self, structure: RewardStructure) -> WithinChain | None:
        """Give the transient analysis for a total that no edge lowers."""
        if structure not in self._within:
            amounts = self.explorer.amounts(structure)
            is_rising = all(min(row) >= 0 for row in amounts.values())
            self._within[structure] = (
                WithinChain(self.explorer.solver, amounts) if is_rising else None
            )
        return self._within[structure]

    def _unfolded(self, windows: Windows) -> Checker:
        """Give the checker for an unfolding.

        The last unfolding for the same totals is kept, and its windows are doubled as needed.
        """
        # One that tells all totals apart may have no end, so it is no use to other questions.
        key = frozenset(
            (structure, high - low == inf) for structure, (low, high) in windows.items()
        )
        last, wider = self._unfoldings.get(key), {}
        for structure, (low, high) in windows.items():
            least, most = self.extent(structure)
            low, high = (low if least == -inf else -inf), (high if most == inf else inf)
            if not self.is_closed:
                low, high = -inf, inf
            if last:
                start, end = last.windows[structure]
                step = max(min(end, most) - max(start, least), 1)
                low = start if low >= start else min(low, start - step)
                high = end if high <= end else max(high, end + step)
            wider[structure] = low, high
        if not last or last.windows != wider:
            futures = {structure: self.futures(structure) for structure in wider}
            explorer = Explorer(Unfolding(self.explorer, wider, futures))
            self._unfoldings[key] = last = type(self)(self.builder, explorer, self, wider)
        return last

    def drop(self) -> None:
        self.base._unfoldings = {k: x for k, x in self.base._unfoldings.items() if x is not self}

    def arrived(self, bits: int) -> Mapping[int, int] | None:
        return None if self.is_closed else self.moments(None, bits).flow(0).arrived

    def is_endless(self) -> bool:
        """Tell whether a total is told apart on a side where it has no bound."""
        if not self.base.explorer.is_closed:
            return False
        sides = (
            zip(self.base.extent(c), window, strict=True) for c, window in self.windows.items()
        )
        return any(abs(end) == inf and end == edge for pairs in sides for end, edge in pairs)

    def unexplored(self, bits: int) -> tuple[mpq, mpq]:
        flow = self.moments(None, bits).flow(0)
        if not self._unexplored or self._unexplored[0] is not flow:
            total = sum(flow.arrived.get(node, 0) for node in self.explorer.frontier())
            self._unexplored = flow, mpq(total, flow.scale), mpq(flow.error, flow.scale)
        return self._unexplored[1:]

    def explore(self, work: float | None = None) -> bool:
        explorer = self.explorer
        if not explorer.is_closed and not explorer.work:
            self.builder.grow(explorer, _ENDLESS_WORK if self.is_endless() else work or FIRST_WORK)
        return explorer.is_closed

    def close(self) -> bool:
        explorer, pace = self.explorer, self.builder.pace
        while not self.explore():
            may_have_settled = explorer.absorbing or self.builder.space.may_repeat
            if may_have_settled and self._settled[0] != explorer.work:
                bits = explorer.settled_early(_EARLY_SHARE, _NEGLIGIBLE_BITS)
                self._settled = explorer.work, bits
            self._seems_endless |= self._settled[1] == _NEGLIGIBLE_BITS
            if (self._seems_endless and not pace.may_insist()) or pace.must_stop():
                return False
            # Where some chance has settled, the likeliest states go first, in case no end comes.
            self.grow(_NEGLIGIBLE_BITS if self._settled[1] else None)
        return True

    def grow(self, bits: int | None = None) -> bool:
        flow = None if bits is None else self.moments(None, bits).flow(0)
        guide = (flow.arrived, flow.scale) if flow else ()
        work = _GROWTH * (self.explorer.work + self.explorer.model.extra_work)
        return self.builder.grow(self.explorer, work, *guide)

    def _sum(self, terms: Terms, bits: int | None, most_bits: float = inf) -> tuple[mpq, mpq]:
        """Give the value of the terms, and a bound on its error."""
        value, error = mpq(0), mpq(0)
        for (structure, order), factors in terms.items():
            whole, common = cleared(factors.values())
            moments = self.moments(structure, bits)
            moments.most_bits = most_bits
            found = moments.weighted(order, dict(zip(factors, whole, strict=True)))
            value += mpq(found.value, found.scale * common)
            error += mpq(found.error, found.scale * common)
        return value, error

    def bounds(self, terms: Terms, bits: int) -> tuple[mpq, mpq]:
        value, error = self._sum(terms, bits)
        return value - error, value + error

    def exact(self, terms: Terms, most_bits: float, most_work: float = inf) -> mpq | None:
        if self._too_long >= most_bits or self.work > most_work:
            return None
        try:
            return self._sum(terms, None, most_bits)[0]
        except TooLongError:
            self._too_long = most_bits
            return None

    def moments(self, structure: RewardStructure | None, bits: int | None) -> Moments:
        """Give a total's moments, exactly or with errors of about 2^−bits."""
        solver, key = self.explorer.solver, (structure, bits is None)
        found = self._moments.get(key)
        if bits is not None:
            bits = max(bits, 0 if self.explorer.is_closed else FRONTIER_BITS) + solver.rounding_bits
            if structure is not None:
                bits += 2 * solver.longest_stay.bit_length()
        if not found or found.solver is not solver or (found.bits or 0) < (bits or 0):
            rewards = {} if structure is None else self.explorer.amounts(structure)
            # Some to spare, so that the next question need not start again.
            self._moments[key] = found = Moments(solver, rewards, bits and bits + bits // 4 + 64)
        return found

    def structures(self) -> set[RewardStructure]:
        if self._structures[0] != self.explorer.work:
            self._structures = self.explorer.work, self.explorer.structures()
        return self._structures[1]

    def extent(self, structure: RewardStructure) -> tuple[float, float]:
        found = self.futures(structure)
        return (found[0][0], found[1][0]) if found else (-inf, inf)

    def futures(self, structure: RewardStructure) -> Futures | None:
        """Bound all that will still be added from each node, or give None if states are missing."""
        if self.explorer.is_closed and structure not in self._futures:
            rewards = self.explorer.amounts(structure)
            parts = self.explorer.solver.components[::-1]
            least, most = (self._least(structure, rewards, parts, sign) for sign in (1, -1))
            self._futures[structure] = least, [-x for x in most]
        return self._futures.get(structure)

    def _least(
        self,
        structure: RewardStructure,
        rewards: Mapping[int, list[int]],
        parts: list[Any],
        sign: int,
    ) -> list[float]:
        """Bound the total of sign·reward from below, for each node.

        Inside an SCC the rewards count as 0, unless one there is negative.
        """
        targets, least = self.explorer.targets, [inf] * len(self.explorer.targets)
        for node, last in self.lasts(structure).items():
            least[node] = sign * last
        for part in parts:
            members = set(part) if isinstance(part, list) else {part}
            best, falls = least[next(iter(members))], False
            for node in members:
                amounts = rewards.get(node) or [0] * len(targets[node])
                for target, amount in zip(targets[node], amounts, strict=True):
                    if target in members:
                        falls |= sign * amount < 0
                    elif (rest := least[target]) != inf:
                        best = min(best, rest if rest == -inf else sign * amount + rest)
            for node in members:
                least[node] = -inf if falls and best != inf else best
        return least

"""A game's chain, with some totals put back in its states.

A window is a range of a channel's final values. Inside it, each total is a state of its own. Once
a total can only end above the window, or only below it, it is just ABOVE or BELOW. So a counter
that only rises has finitely many states in any window, and its masses and tails are exact.
"""

from collections.abc import Mapping
from itertools import repeat
from math import inf
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdelina.chains import graph
from exactdelina.chains.exploring import Explorer, Row
from exactdelina.chains.moments import Moments
from exactdelina.game.answers.results import Counted
from exactdelina.game.model import Model
from exactdelina.game.running.states import Ending
from exactdelina.game.states.saving import Loader
from exactdelina.game.steps.counters import Channel

Windows = Mapping[Channel, tuple[float, float]]
ABOVE, BELOW = inf, -inf
FIRST_WORK = 500_000
_ENDLESS_WORK = 10_000
_GROWTH = 3
FRONTIER_BITS = 256  # so that one solve serves most questions about an open chain
# Exploring for an end is given up once the first quarter of it left 2^−100 or less.
_EARLY_SHARE, _NEGLIGIBLE_BITS = 4, 100


class _Final(NamedTuple):
    node: int
    totals: tuple[float, ...]
    mark: str = "final"


class Level:
    """With no `base`, it is the game's own chain."""

    def __init__(self, model: Model, base: "Level | None" = None, windows: Windows | None = None):
        self.model, self.base, self.windows = model, base or self, dict(windows or {})
        self.too_long = 0.0  # bits that its fractions are known to pass
        self._unexplored: tuple[Any, mpq, mpq] | None = None
        self._moments: dict[tuple[Channel | None, bool], Moments] = {}
        self._futures: dict[Channel, tuple[list[float], list[float]]] = {}
        self._amounts: dict[int, list[tuple[int, ...]]] = {}
        self._known: dict[Any, Any] = {}
        self._channels: tuple[int, set[Channel]] = -1, set()
        self._seems_endless, self._settled = False, (-1, 0)
        if base is None:
            self.explorer = model.machine.explorer
        else:
            self._bounds = [(base.futures(c), *window) for c, window in self.windows.items()]
            # With every total in the states, no moment needs the gains.
            self._is_whole = base.explorer.is_closed and all(
                self.windows.get(channel) == (-inf, inf) for channel in base.channels()
            )
            self.explorer = Explorer(self, self._state(0, [0] * len(self.windows)), _Final)

    @property
    def burden(self) -> int:
        return 0 if self.base.explorer.is_closed else self.base.explorer.rule.burden

    def is_endless(self) -> bool:
        """Whether a total without a bound is told apart on that side, so that no end can come."""
        if not self.base.explorer.is_closed:
            return False
        sides = (
            zip(self.base.extent(c), window, strict=True) for c, window in self.windows.items()
        )
        return any(abs(end) == inf and end == edge for pairs in sides for end, edge in pairs)

    def unexplored(self, bits: int) -> tuple[mpq, mpq]:
        """The chance of reaching the frontier, and a bound on the error of that."""
        flow = self.moments(None, bits).flow(0)
        if not self._unexplored or self._unexplored[0] is not flow:
            total = sum(flow.arrived.get(node, 0) for node in self.explorer.frontier())
            self._unexplored = flow, mpq(total, flow.scale), mpq(flow.error, flow.scale)
        return self._unexplored[1:]

    def explore(self, work: float | None = None) -> bool:
        """The first look. Whether it found every state."""
        explorer = self.explorer
        if not explorer.is_closed and not explorer.work:
            self.model.grow(explorer, _ENDLESS_WORK if self.is_endless() else work or FIRST_WORK)
        return explorer.is_closed

    def close(self, is_insistent: bool) -> bool:
        """Go on until every state is found, unless there seems to be no end to them."""
        explorer = self.explorer
        while not self.explore():
            if self._settled[0] != explorer.work:
                self._settled = (
                    explorer.work,
                    explorer.settled_early(_EARLY_SHARE, _NEGLIGIBLE_BITS),
                )
            self._seems_endless |= self._settled[1] == _NEGLIGIBLE_BITS
            if (self._seems_endless and not is_insistent) or self.model.must_stop():
                return False
            # Where some chance has settled, the likeliest states go first, in case no end comes.
            flow = self.moments(None, _NEGLIGIBLE_BITS).flow(0) if self._settled[1] else None
            self.grow(*((flow.arrived, flow.scale) if flow else ()))
        return True

    def grow(self, *guide: Any) -> bool:
        work = _GROWTH * (self.explorer.work + self.explorer.rule.burden)
        return self.model.grow(self.explorer, work, *guide)

    def moments(self, channel: Channel | None, bits: int | None) -> Moments:
        """Exact, or with errors of about 2^−bits."""
        solver, key = self.explorer.solver, (channel, bits is None)
        found = self._moments.get(key)
        if bits is not None:
            bits = max(bits, 0 if self.explorer.is_closed else FRONTIER_BITS) + solver.rounding_bits
            if channel is not None:
                bits += 2 * solver.longest_stay.bit_length()
        if not found or found.solver is not solver or (found.bits or 0) < (bits or 0):
            gains = {} if channel is None else self._gains(channel)
            # Some to spare, so that the next question need not start again.
            self._moments[key] = found = Moments(solver, gains, bits and bits + bits // 4 + 64)
        return found

    def _gains(self, channel: Channel) -> dict[int, list[int]]:
        rows = {id(row): row for row in self.explorer.labels.values()}
        amounts = {n: [dict(label).get(channel, 0) for label in row] for n, row in rows.items()}
        found = ((node, amounts[id(row)]) for node, row in self.explorer.labels.items())
        return {node: row for node, row in found if any(row)}

    def channels(self) -> set[Channel]:
        if self._channels[0] != self.explorer.work:
            self._channels = self.explorer.work, self.model.machine.channels()
        return self._channels[1]

    def ending(self, node: int) -> Ending:
        state = self.explorer.states[node]
        return self.base.explorer.states[state.node] if self.windows else state  # type: ignore[no-any-return]

    def result(self, node: int) -> Any:
        """A fresh copy, with a `Counted` for each total that is not known exactly."""
        ending = self.ending(node)
        (value,) = Loader(self.model.world.constants).values(ending.detail)
        known = {}
        if self.windows:
            known = dict(zip(self.windows, self.explorer.states[node].totals, strict=True))
        for channel in self.base.channels().intersection(ending.counted):
            part: Any = int(value[channel[0]] if channel else value)
            if (total := known.get(channel)) is None:
                part = Counted(channel, part, -inf, inf)
            elif total in (ABOVE, BELOW):
                low, high = self.base.extent(channel)
                start, end = self.windows[channel]
                part = Counted(channel, part, *((end + 1, high) if total > 0 else (low, start - 1)))
            else:
                part += total
            if not channel:
                return part
            if type(value) is tuple:
                value = tuple(part if (i,) == channel else x for i, x in enumerate(value))
            else:
                value[channel[0]] = part
        return value

    def extent(self, channel: Channel) -> tuple[float, float]:
        """Bounds on the channel's final value."""
        found = self.futures(channel)
        return (found[0][0], found[1][0]) if found else (-inf, inf)

    def futures(self, channel: Channel) -> tuple[list[float], list[float]] | None:
        """From each node, bounds on all that will still be added. None if states are missing."""
        if self.explorer.is_closed and channel not in self._futures:
            gains = self._gains(channel)
            parts = graph.components(self.explorer.targets)[::-1]
            least, most = (self._least(channel, gains, parts, sign) for sign in (1, -1))
            self._futures[channel] = least, [-x for x in most]
        return self._futures.get(channel)

    def _least(
        self, channel: Channel, gains: Mapping[int, list[int]], parts: list[Any], sign: int
    ) -> list[float]:
        """Of sign·gains. Inside a component they count as 0, unless one there is negative."""
        targets, least = self.explorer.targets, [inf] * len(self.explorer.targets)
        for node in self.explorer.endings:
            if channel in (ending := self.ending(node)).counted:
                (value,) = Loader(self.model.world.constants).values(ending.detail)
                least[node] = sign * int(value[channel[0]] if channel else value)
        for part in parts:
            members = set(part) if isinstance(part, list) else {part}
            best, falls = least[next(iter(members))], False
            for node in members:
                amounts = gains.get(node) or [0] * len(targets[node])
                for target, amount in zip(targets[node], amounts, strict=True):
                    if target in members:
                        falls |= sign * amount < 0
                    elif (rest := least[target]) != inf:
                        best = min(best, rest if rest == -inf else sign * amount + rest)
            for node in members:
                least[node] = -inf if falls and best != inf else best
        return least

    def row(self, state: tuple[int, tuple[float, ...]]) -> Row:
        (node, totals), base = state, self.base.explorer
        base.expand(node)
        targets = base.targets[node]
        labels = base.labels.get(node) or [()] * len(targets)
        if node not in self._amounts:
            rows = {
                label: tuple([dict(label).get(c, 0) for c in self.windows]) for label in set(labels)
            }
            self._amounts[node] = [rows[label] for label in labels]
        # Many edges have the same gains, and many lead to the same state.
        sums = {x: tuple(map(_plus, totals, x)) for x in set(self._amounts[node])}
        keys = list(zip(targets, map(sums.get, self._amounts[node]), strict=True))
        states = list(map(self._known.get, keys))
        if None in states:
            states = [x or self._state(*key) for x, key in zip(states, keys, strict=True)]
            self._known.update(zip(keys, states, strict=True))
        return list(
            zip(states, repeat(()) if self._is_whole else labels, strict=False)
        ), base.weights[node]

    def _state(self, node: int, given: Any) -> Any:
        totals = list(given)
        for place, (futures, low, high) in enumerate(self._bounds):
            if futures and type(total := totals[place]) is int:
                if futures[0][node] > high - total or futures[0][node] == inf:
                    totals[place] = ABOVE
                elif futures[1][node] < low - total:
                    totals[place] = BELOW
        if type(self.base.explorer.states[node]) is Ending:
            return _Final(node, tuple(totals))
        return node, tuple(totals)


def _plus(total: float, amount: int) -> float:
    return total + amount if type(total) is int else total


def base_level(model: Model) -> Level:
    if "base" not in model.cache:
        model.cache["base"] = Level(model)
    level: Level = model.cache["base"]
    level.explore()
    return level


def level_for(model: Model, windows: Windows) -> Level:
    """One whose windows hold these. The last for the same channels is kept, and doubled."""
    base = base_level(model)
    if not windows:
        return base
    # One that tells all totals apart may have no end, so it is no use to other questions.
    key = frozenset((channel, high - low == inf) for channel, (low, high) in windows.items())
    last: Level | None = model.cache.get(key)
    wider = {}
    for channel, (low, high) in windows.items():
        least, most = base.extent(channel)
        low, high = (low if least == -inf else -inf), (high if most == inf else inf)
        if not base.explorer.is_closed:
            low, high = -inf, inf
        if last:
            start, end = last.windows[channel]
            step = max(min(end, most) - max(start, least), 1)
            low = start if low >= start else min(low, start - step)
            high = end if high <= end else max(high, end + step)
        wider[channel] = low, high
    if not last or last.windows != wider:
        model.cache[key] = last = Level(model, base, wider)
    return last

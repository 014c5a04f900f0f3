"""A loop over a growing range, as one draw whose chances are known for every number of turns."""

from collections import defaultdict
from typing import Any, NamedTuple

from exactdelina.bignum import mpq
from exactdelina.chains.model import both_rewards
from exactdelina.chains.repeating import Repeated
from exactdelina.game.builder.states import State
from exactdelina.game.runtime.symbolic.counters import Unprovable
from exactdelina.game.runtime.symbolic.pools import USED_WHOLE, Many
from exactdelina.game.unbounded.slots import Parts, Slot
from exactdelina.game.unbounded.stepping import Chances, Stepper

_EFFORT = 3_000_000
# A value that still takes new values after this many turns is a total, and is capped.
_TURNS_TO_SETTLE = 4
_SCOUTED_TURNS = 10


class Throw(NamedTuple):
    """A throw is a whole loop, taken as one draw.

    `ways` are the states after the loop, with their labels: the outcomes of `chain`.
    """

    dice: Slot
    chain: Repeated
    ways: list[tuple[State, Any]]

    def turns(self, level: int) -> int:
        return self.dice.scale * level + self.dice.shift


def throw_from(start: State, left: Many, stepper: Stepper) -> Throw:
    """Give the throw for a loop.

    `start` is at the head of the loop, which has at least one turn to come.
    """
    before = stepper.space.generator.extra_work
    stepper.limit += _EFFORT
    loop = _Loop(start, stepper)
    try:
        loop.scout()
        chain, ways = loop.solved()
    finally:
        stepper.limit += stepper.space.generator.extra_work - before - _EFFORT
    return Throw(Slot(*left.parts[0].parts[:2]), chain, ways)


class _Loop:
    def __init__(self, start: State, stepper: Stepper) -> None:
        self.start, self.stepper = start, stepper
        self._turns: dict[State, Chances] = {}
        self._onward: dict[State, Chances | None] = {}

    def _parts(self, state: State) -> Parts:
        return self.stepper.parts(state) or Parts(None, ())

    def _is_inside(self, state: State) -> bool:
        if len(loops := self._parts(state).loops) > 1:
            raise Unprovable("one growing pool is rolled inside another")
        return loops == (False,)

    def _is_head(self, state: State) -> bool:
        return self._is_inside(state) and state[1] == self.start[1]

    def _tested(self, head: State, goes_on: bool) -> Chances:
        probe = self.stepper.probe
        probe.goes_on, probe.was_asked = goes_on, False
        try:
            found = self.stepper.chances(head)
        finally:
            probe.goes_on = None
        if not probe.was_asked:
            raise Unprovable(USED_WHOLE)
        return found

    def _turn(self, head: State) -> Chances:
        """Give the chances of the states at the loop's next head, or after the loop."""
        if head not in self._turns:
            self._turns[head] = self._followed(self._tested(head, True))
        return self._turns[head]

    def _followed(self, chances: Chances) -> Chances:
        found = defaultdict[tuple[State, Any], mpq](mpq)
        for (state, label), chance in chances.items():
            if label and self._is_inside(state):
                raise Unprovable("a returned count is added to inside a growing pool")
            if not self._is_inside(state) or self._is_head(state):
                found[state, label] += chance
                continue
            if state not in self._onward:
                self._onward[state] = None
                self._onward[state] = self._followed(self.stepper.chances(state))
            if (onward := self._onward[state]) is None:
                raise Unprovable("a die of a growing pool is rolled again in a loop; use roll")
            for way, share in onward.items():
                found[way] += chance * share
        return found

    def _settled(self, chances: Chances) -> Chances:
        """Go past the steps that only read the dice, so that those which read alike can merge."""
        found = defaultdict[tuple[State, Any], mpq](mpq)
        for (state, label), chance in chances.items():
            for _ in range(_SCOUTED_TURNS):
                parts = self._parts(state)
                if parts.is_plain or parts.loops or len(later := self.stepper.chances(state)) > 1:
                    break
                ((state, more),) = later
                label = both_rewards(label, more)
            found[state, label] += chance
        return found

    def scout(self) -> None:
        """Follow one path, which shows at once whether every die is kept."""
        head = self.start
        for _ in range(_SCOUTED_TURNS):
            heads = [state for state, _ in self._turn(head) if self._is_head(state)]
            head = max(heads, key=lambda state: len(self._parts(state).slots), default=head)
        if len(self._parts(head).slots) >= len(self._parts(self.start).slots) + _SCOUTED_TURNS:
            raise Unprovable(USED_WHOLE)

    def _capped(self, state: State, before: State, is_late: bool) -> State:
        parts, earlier, probe = self._parts(state), self._parts(before), self.stepper.probe
        is_alike, cap = is_late and parts.shape == earlier.shape, probe.detail.cap
        slots = tuple(
            Slot(0, cap, True)
            if x.shift > cap and (x.is_bound or (is_alike and not x.scale and x > earlier.slots[i]))
            else x
            for i, x in enumerate(parts.slots)
        )
        if slots == parts.slots:
            return state
        return self.stepper.slots.joined(parts._replace(slots=slots), probe)

    def solved(self) -> tuple[Repeated, list[tuple[State, Any]]]:
        # A node is a head, or a way by which the loop was left early.
        nodes: list[tuple[State, Any]] = [(self.start, None)]
        numbers, depths = {nodes[0]: 0}, [0]
        ways: dict[tuple[State, Any], int] = {}
        steps, readings = list[dict[int, mpq]](), list[dict[int, mpq]]()
        for number, (state, label) in enumerate(nodes):
            row, last = defaultdict[int, mpq](mpq), {(state, label): mpq(1)}
            if label is not None:
                row[number] = mpq(1)
            else:
                last = self._settled(self._tested(state, False)) if number else {}
                for way, chance in self._turn(state).items():
                    if self._is_head(way[0]) and (way := (way[0], None)) not in numbers:
                        way = self._capped(way[0], state, depths[number] >= _TURNS_TO_SETTLE), None
                    if numbers.setdefault(way, len(nodes)) == len(nodes):
                        nodes.append(way)
                        depths.append(depths[number] + 1)
                    row[numbers[way]] += chance
            steps.append(row)
            readings.append({ways.setdefault(way, len(ways)): x for way, x in last.items()})
        self.stepper.space.summaries.on_solved(None, list(self._onward))
        return Repeated(steps, readings, len(ways)), list(ways)

"""The one-counter abstractions of a game that have been found, and the search for more.

Real states only suggest which values to make far. A wrong guess costs time, and nothing else.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from exactdelina.chains.model import Row
from exactdelina.game.builder.runs import MustInlineError
from exactdelina.game.builder.space import StateSpace
from exactdelina.game.builder.states import Absorbing, State
from exactdelina.game.frontend import source
from exactdelina.game.runtime.assumptions import SavableAt
from exactdelina.game.runtime.context import Deoptimisation, Refusal
from exactdelina.game.runtime.symbolic.counters import Detail, NeedsDetail, Probe, Unprovable
from exactdelina.game.runtime.symbolic.pools import POPULATION, USED_WHOLE, LoopTest
from exactdelina.game.unbounded.slots import NotSymbolicError, Parts, Slots
from exactdelina.game.unbounded.stepping import CUT_SHORT, UNCLOSED, Stepper, cut_at_every_loop
from exactdelina.game.unbounded.systems import NO_POOL, CounterSystem, Phase

_LEAST_DISTANCE, _MOST_SINGLES = 2, 3
_EAGER_TRIES, _SPARE_TRIES, _MOST_RESTARTS = 8, 12, 12
_MULTIPLIED = 2**128  # a value that has moved this far has not done so by steps of one size


class CounterAbstraction:
    """It holds the counter systems of a game.

    `effort` is what one attempt may cost. `reason` says why the most telling one failed.
    """

    def __init__(self, space: StateSpace) -> None:
        self.space, self.slots = space, Slots(space.workspace)
        self.systems: list[CounterSystem] = []
        self.effort, self.reason, self.eager_tries = 0.0, "", 0
        self._phases: dict[Parts, Phase] = {}
        self._scales = defaultdict[Any, dict[tuple[int, ...], None]](dict)
        self._firsts: dict[Any, Parts] = {}
        self._next_try: dict[Any, int] = {}
        self._spare_tries, self._has_closed = 0, False

    def expand(self, state: State) -> Row[int]:
        """Give the row of a real state."""
        with cut_at_every_loop(self.space):
            return self.space.generator.expand(state)

    def begin(self, effort: float, is_eager: bool = False) -> None:
        """Start a search.

        An eager search tries each integer of the first states as the size of a pool.
        """
        self.effort, self.eager_tries = effort, _EAGER_TRIES * is_eager
        self._next_try.clear()
        self._spare_tries = _SPARE_TRIES

    def note(self, state: State) -> Parts | None:
        """Remember the first state of each shape, to see later what has moved."""
        if type(state) is Absorbing or (parts := self.slots.split(state)) is None:
            return None
        self._firsts.setdefault(parts.shape, parts)
        return parts

    def located(self, state: State) -> tuple[Phase, int] | None:
        """Give a real state's phase and level, if it is in a counter system or one can be found."""
        if (parts := self.note(state)) is None:
            return None
        if not (found := self._match(parts)) and self._search(parts):
            found = self._match(parts)
        return found

    def _match(self, parts: Parts) -> tuple[Phase, int] | None:
        for scales in self._scales.get(parts.shape, ()):
            key, level = parts.scaled(scales).levelled()
            if (phase := self._phases.get(key)) and level >= phase.system.threshold:
                return phase, level
        return None

    def _search(self, parts: Parts) -> bool:
        size = len(parts.slots)
        is_head = self.space.program.locations[parts.shape[0]].node.kind != "loop"
        for place in range(size if is_head else 0):
            if self.eager_tries > 0 and parts.slots[place].shift >= 0:
                self.eager_tries -= 1
                if self._attempt(parts, [int(i == place) for i in range(size)], needs_pool=True):
                    return True
        pairs = zip(parts.slots, self._firsts[parts.shape].slots, strict=True)
        moved = [now.shift - first.shift for now, first in pairs]
        distance = max(map(abs, moved), default=0)
        way = parts.shape, distance in moved
        if not self._next_try.get(way, _LEAST_DISTANCE) <= distance < _MULTIPLIED:
            return False
        self._has_closed = False
        is_found = any(self._attempt(parts, x, needs_pool=False) for x in _directions(moved))
        # A system holds only what its seed leads to. A phase of this shape that the game never
        # comes back to is not among those, so it must get its turn without waiting.
        if self._has_closed and self._spare_tries:
            self._spare_tries -= 1
        else:
            self._next_try[way] = 2 * distance
        if is_found or self._has_closed:
            return is_found
        if sum(4 * abs(x) >= distance for x in moved) > 1 and self.reason != POPULATION:
            self.reason = UNCLOSED
        return False

    def _attempt(self, seed: Parts, signs: Sequence[int], needs_pool: bool) -> bool:
        space, detail = self.space, Detail()
        summaries, context = space.summaries, space.workspace.context
        if self._obstacle:
            self.reason = self._obstacle
            return False
        for _ in range(_MOST_RESTARTS):
            inlined, context.has_symbols = set(summaries.inlined), True
            try:
                with cut_at_every_loop(space):
                    stepper = Stepper(space, Probe(detail), self.effort)
                    far = seed.scaled([sign * detail.period for sign in signs])
                    return self._add(CounterSystem(far, stepper, needs_pool))
            except NeedsDetail as need:
                detail = need.detail
                continue
            except Unprovable as failure:
                if failure.reason in (POPULATION, USED_WHOLE):
                    self.eager_tries = 0
                if failure.reason == CUT_SHORT:
                    self.reason = self.reason or CUT_SHORT
                elif failure.reason != NO_POOL and self.reason not in (POPULATION, USED_WHOLE):
                    self.reason = failure.reason
            except (Deoptimisation, Refusal, MustInlineError, LoopTest, NotSymbolicError):
                pass  # real states may never meet it
            finally:
                summaries.inlined, context.has_symbols = inlined, False
                space.workspace.heap.reset()
                context.begin()
            return False
        return False

    def _add(self, system: CounterSystem) -> bool:
        self._has_closed = True
        if not system.can_rise():
            return False
        self.systems.append(system)
        self.eager_tries = 0
        for phase in (x for x in system.phases if x.parts.is_plain):
            self._phases[phase.parts] = phase
            self._scales[phase.parts.shape][phase.parts.scales] = None
        return True

    @cached_property
    def _obstacle(self) -> str:
        """Name any code that might catch a stand-in's error, and so act as no integer does."""
        reach = self.space.workspace.heap.reach
        if reach.has_library:
            return "it calls a library"
        for function in reach.functions:
            if (tree := source.definition(function)) is None:
                return f"the source of {function.__name__} cannot be read"
            if any(isinstance(x, ast.Try | ast.TryStar | ast.With) for x in ast.walk(tree)):
                return f"{function.__name__} has a `try` or a `with`; leave that out"
        if any(
            type(x) is SavableAt and x.kind == "loop"
            for x in self.space.program.assumptions.dropped
        ):
            return "a loop holds a value that cannot be saved"
        return ""


def _directions(moved: Sequence[int]) -> Iterator[list[int]]:
    """Give the slots to make symbolic: all that moved far together, then each of them alone."""
    signs = [(x > 0) - (x < 0) for x in moved]
    ranked = sorted(range(len(moved)), key=lambda i: -abs(moved[i]))
    far = [i for i in ranked if 2 * abs(moved[i]) >= abs(moved[ranked[0]])]
    groups = [far] * (len(far) > 1) + [[i] for i in ranked[:_MOST_SINGLES] if abs(moved[i]) > 1]
    return ([sign * (i in group) for i, sign in enumerate(signs)] for group in groups)

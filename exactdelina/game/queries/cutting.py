"""Where to cut off a trial that may never end, and the chance that this is a mistake.

A tick is one pass through a `while` loop, or one recursive call. The game is solved afresh with
its ticks in the states. That counts every tick which a real trial counts, so the chance of ending
after more than n of them bounds that of cutting off a trial which would have ended.
"""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from types import FunctionType
from typing import Any, NamedTuple

from exactdelina.base.rationals import from_mpq
from exactdelina.bignum import mpq
from exactdelina.chains.model import CHANCE, Row
from exactdelina.chains.recursive.procedures import ROOT, Calls, Procedures
from exactdelina.chains.recursive.solving import Solution
from exactdelina.chains.recursive.termination import FIRST
from exactdelina.chains.recursive.totals import OVER, Total, Totals
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.program import Location
from exactdelina.game.builder.states import START, Absorbing, State, location_number
from exactdelina.game.queries.questions import Questions
from exactdelina.game.queries.selection import base_checker
from exactdelina.game.runtime.context import following
from exactdelina.game.runtime.origins import owner
from exactdelina.game.unbounded.stepping import cut_at_every_loop

Site = tuple[str, int, int, int | None]  # a file, and the position of a loop or a call
_FIRST_TICKS, _MOST_TICKS, _MOST_WORK, _BITS = 4, 256, 100_000, 80
_TICK = (), 1  # as a reward


class Cutoff(NamedTuple):
    sites: set[Site]
    ticks: int
    bias: Fraction


def needs_cutoff(builder: Builder) -> bool:
    """Tell whether a trial may never end, or takes an infinite time on average."""

    def work() -> bool:
        Questions(builder, ()).is_closed()
        base = base_checker(builder)
        return bool(base.never) or base.is_critical

    return builder.ask(work)


def cutoff_for(original: Builder, risk: Fraction) -> Cutoff:
    """Give the fewest ticks, by doubling, for a bias of at most `risk`.

    If that is slow, give the most that is quick.
    """
    stops = mpq((1 - Questions(original, ()).forever()).enclose(_BITS).upper)
    builder = Builder(original.call, original.line, heap=original.heap)

    def work() -> Cutoff:
        hidden, locations = set[Site](), builder.space.program.locations

        def hide(_: Hashable, states: Sequence[State]) -> None:
            numbers = (location_number(state) for state in states)
            hidden.update(_site(locations[number]) for number in numbers if number is not None)

        builder.space.summaries.on_solved = hide
        with cut_at_every_loop(builder.space):
            model = _Ticking(builder)
            found, ticks = (0, stops), _FIRST_TICKS
            while found[1] > risk and ticks <= _MOST_TICKS:
                chain = Procedures(Totals(model, len, ticks), Total(START, 0))
                with following(builder.context):
                    if not chain.grow(_MOST_WORK):
                        break
                ends = {FIRST + x: 1 for x in chain.exits[ROOT] if chain.states[x] is not OVER}
                early = Solution(chain).bounds(ends, _BITS)
                found, ticks = (ticks, stops - (early[0] if early else 0)), 2 * ticks
        return Cutoff(model.sites - hidden, found[0], from_mpq(found[1]))

    return builder.ask(work)


def _site(location: Location) -> Site:
    at = location.node.code
    return location.line.file, at.lineno, at.col_offset, at.end_col_offset


def _calls_own_code(location: Location) -> bool:
    callee = location.is_call and location.routine.scope.resolve(location.node.code.call.func)
    return type(callee) is FunctionType and owner(callee.__code__.co_filename) == "user"


class _Listed:
    """This is a model without calls, seen as a recursive one."""

    def __init__(self, model: Any) -> None:
        self.model = model

    def expand(self, procedure: Any, state: Any) -> Row[int] | None:
        return None if type(state) is Absorbing else self.model.expand(state)

    def location(self, procedure: Any, state: Any) -> int | None:
        return getattr(self.model, "location", location_number)(state)


class _Ticking:
    """This is the game's model, in which an edge's label has one item if it is a tick."""

    def __init__(self, builder: Builder) -> None:
        base, space = base_checker(builder), builder.space
        self.model: Any = base.model if base.has_procedures else _Listed(base.model)
        base.explore()
        self._locations = space.program.locations
        own = [location for location in self._locations if owner(location.line.file) == "user"]
        self.sites = {_site(location) for location in own if location.node.kind == "endless loop"}
        if space.summaries.is_recursive or not self.sites:
            self.sites |= {_site(location) for location in own if _calls_own_code(location)}
        self._rows: dict[Any, tuple[Any, Any]] = {}
        self._returns: dict[Any, Any] = {}

    def expand(self, procedure: Any, state: Any) -> Row[int] | Calls | None:
        if (key := (procedure, state)) not in self._rows:
            found = self.model.expand(*key)
            number = found and self.model.location(*key)
            is_tick = number is not None and _site(self._locations[number]) in self.sites
            self._rows[key] = found, (_TICK,) * is_tick
        found, label = self._rows[key]
        if found is None or isinstance(found, Calls):
            return found
        return found[0], found[1], [label] * len(found[0]), CHANCE

    def after(self, procedure: Any, state: Any, exit_node: Any) -> tuple[Any, Any]:
        if (key := (procedure, state, exit_node)) not in self._returns:
            self._returns[key] = self.model.after(*key)[0]
        return self._returns[key], self._rows[procedure, state][1]

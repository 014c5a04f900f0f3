"""Where to cut off a trial that may never end, and the chance that this is a mistake.

A tick is one pass through a `while` loop, or one recursive call. The game is solved afresh with
its ticks in the states. That counts every tick which a real trial counts, so the chance of ending
after more than n of them bounds that of cutting off a trial which would have ended.
"""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from types import FunctionType
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdelina.base.rationals import from_mpq
from exactdelina.chains.exploring import Row
from exactdelina.chains.nested.fates import FIRST
from exactdelina.chains.nested.procedures import ROOT, Calls, Procedures
from exactdelina.chains.nested.solving import Solution
from exactdelina.chains.nested.totals import OVER
from exactdelina.game.answers.levels.finding import base_level
from exactdelina.game.answers.levels.nested import NestedLevel
from exactdelina.game.answers.levels.rising import RisingLevel
from exactdelina.game.answers.questions import Questions
from exactdelina.game.draws.trail import following
from exactdelina.game.far.stepping import cut_at_every_loop
from exactdelina.game.model import Model
from exactdelina.game.places import owner
from exactdelina.game.running.states import START, Ending, State, place_number
from exactdelina.game.steps.routine import Place

Site = tuple[str, int, int, int | None]  # a file, and the position of a loop or a call
_FIRST_TICKS, _MOST_TICKS, _MOST_WORK, _BITS = 4, 256, 100_000, 80


class Cutoff(NamedTuple):
    sites: set[Site]
    ticks: int
    bias: Fraction


def needs_cutoff(model: Model) -> bool:
    """Whether a trial may never end, or takes an infinite time on average."""

    def work() -> bool:
        Questions(model, ()).is_closed()
        base = base_level(model)
        return bool(base.never) or (isinstance(base, NestedLevel) and base.solution.is_critical)

    return model.ask(work)


def cutoff_for(original: Model, risk: Fraction) -> Cutoff:
    """The fewest ticks, by doubling, for a bias of at most `risk`; or the most that is quick."""
    stops = mpq((1 - Questions(original, ()).forever()).enclose(_BITS).upper)
    model = Model(original.call, original.line, world=original.world)

    def work() -> Cutoff:
        hidden, places = set[Site](), model.machine.program.places

        def hide(_: Hashable, states: Sequence[State]) -> None:
            numbers = (place_number(state) for state in states)
            hidden.update(_site(places[number]) for number in numbers if number is not None)

        model.machine.helpers.on_solved = hide
        with cut_at_every_loop(model.machine):
            rule = _Ticking(model)
            found, ticks = (0, stops), _FIRST_TICKS
            while found[1] > risk and ticks <= _MOST_TICKS:
                rule.cap = ticks
                with following(model.trail):
                    if not (chain := Procedures(rule, (START, 0))).grow(_MOST_WORK):
                        break
                ends = {FIRST + x: 1 for x in chain.endings[ROOT] if chain.states[x] is not OVER}
                early = Solution(chain).bounds(ends, _BITS)
                found, ticks = (ticks, stops - (early[0] if early else 0)), 2 * ticks
        return Cutoff(rule.sites - hidden, found[0], from_mpq(found[1]))

    return model.ask(work)


def _site(place: Place) -> Site:
    at = place.node.code
    return place.line.file, at.lineno, at.col_offset, at.end_col_offset


def _calls_own_code(place: Place) -> bool:
    callee = place.is_call and place.routine.scope.resolve(place.node.code.call.func)
    return type(callee) is FunctionType and owner(callee.__code__.co_filename) == "user"


class _Listed:
    """A rule without calls, as a nested one."""

    def __init__(self, rule: Any) -> None:
        self.rule = rule

    def row(self, procedure: Any, state: Any) -> Row | None:
        return None if type(state) is Ending else self.rule.row(state)

    def place(self, procedure: Any, state: Any) -> int | None:
        return getattr(self.rule, "place", place_number)(state)


class _Ticking:
    """Its states are those of the game's rule, each with the ticks of its procedure so far."""

    def __init__(self, model: Model) -> None:
        base, machine, self.cap = base_level(model), model.machine, 0
        self.rule: Any = _Listed(base.rule if isinstance(base, RisingLevel) else machine.rules)
        if isinstance(base, NestedLevel):
            self.rule = base.chain.rule
        base.explore()
        self._places = machine.program.places
        own = [place for place in self._places if owner(place.line.file) == "user"]
        self.sites = {_site(place) for place in own if place.node.kind == "endless loop"}
        if machine.helpers.is_recursive or not self.sites:
            self.sites |= {_site(place) for place in own if _calls_own_code(place)}
        self._rows: dict[Any, tuple[Any, bool]] = {}
        self._returns: dict[Any, Any] = {}

    def _state(self, state: Any, ticks: int) -> Any:
        return OVER if ticks > self.cap else (state, ticks)

    def row(self, procedure: Any, state: Any) -> Row | Calls | None:
        if state is OVER:
            return None
        if (key := (procedure[0], state[0])) not in self._rows:
            found = self.rule.row(*key)
            number = found and self.rule.place(*key)
            self._rows[key] = (
                found,
                number is not None and _site(self._places[number]) in self.sites,
            )
        found, is_tick = self._rows[key]
        if found is None or isinstance(found, Calls):
            return found and Calls((found.start, 0))
        return [(self._state(x, state[1] + is_tick), ()) for x, _ in found[0]], found[1]

    def after(self, procedure: Any, state: Any, ending: Any) -> tuple[Any, Any]:
        if ending is OVER:
            return OVER, ()
        if (key := (procedure[0], state[0], ending[0])) not in self._returns:
            self._returns[key] = self.rule.after(*key)[0]
        return self._state(self._returns[key], state[1] + self._rows[key[:2]][1] + ending[1]), ()

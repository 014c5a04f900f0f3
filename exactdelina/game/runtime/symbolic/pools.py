"""Stand-ins for a growing number of dice, and for what they show."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, NoReturn

from exactdelina.game.runtime.context import Signal, current
from exactdelina.game.runtime.symbolic.counters import (
    LOOKED_UP,
    Detail,
    Far,
    NeedsDetail,
    Probe,
    Symbol,
    give_up,
)

USED_WHOLE = "more is asked of a growing pool than its best dice, or whether enough of them hit"
POPULATION = "a whole generation is drawn at once; take the population one individual at a time"
_MOST_KEPT = 4


class LoopTest(Signal):
    """A loop over a growing range has asked whether to go on."""

    def __init__(self, left: Many) -> None:
        self.left = left


def _ask_for(probe: Probe, limit: str, size: int) -> NoReturn:
    if limit != "cap" and size > _MOST_KEPT:
        give_up(USED_WHOLE)
    current().stop(NeedsDetail(Detail(**probe.detail._asdict() | {limit: size})))


def _bound_comparison(relation: Callable[[Any, Any], Any]) -> Callable[[AtLeast, Any], Any]:
    def method(self: AtLeast, other: Any) -> Any:
        if type(other) is not int:
            self.refuse()
        low, probe, limit = self.parts
        if low < other or (low == other and relation(0, 0) != relation(1, 0)):
            more = other + 1 - low if limit == "cap" else 1
            _ask_for(probe, limit, getattr(probe.detail, limit) + more)
        return relation(1, 0)

    return method


class AtLeast(Symbol):
    """It stands for an `int` of `low` or more, and is made of (low, probe, limit).

    The detail `limit` hid the rest.
    """

    __slots__ = ()
    misuse = POPULATION

    def __add__(self, other: Any) -> AtLeast:
        if type(other) not in (int, bool, AtLeast):
            self.refuse()
        low, *rest = self.parts
        return AtLeast(low + (other.parts[0] if type(other) is AtLeast else other), *rest)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __bool__(self) -> bool:
        return bool(self != 0)

    __radd__, __hash__ = __add__, Symbol.__hash__
    __eq__, __ne__ = _bound_comparison(operator.eq), _bound_comparison(operator.ne)
    __lt__, __le__ = _bound_comparison(operator.lt), _bound_comparison(operator.le)
    __gt__, __ge__ = _bound_comparison(operator.gt), _bound_comparison(operator.ge)


class Many(Symbol):
    """It stands for the turns that a loop has left, and is made of (count, is_fresh).

    Only generated code sees it.
    """

    __slots__ = ()

    def __bool__(self) -> bool:
        probe: Probe = self.parts[0].probe
        if probe.goes_on is None:
            current().stop(LoopTest(self))
        probe.was_asked = True
        return probe.goes_on

    def __sub__(self, _: int) -> Many:
        return Many(self.parts[0], False)


class FarRange(NamedTuple):
    start: int
    step: int
    turns: Many


def far_range(*ends: Any) -> range | FarRange:
    """Take the place of `range` in a `for` loop, while a probe runs."""
    if not any(issubclass(type(x), Symbol) for x in ends):
        return range(*ends)
    start, stop, *more = (0, *ends) if len(ends) == 1 else ends
    if more or type(start) is not int or type(stop) is not Far:
        give_up(POPULATION if type(stop) is AtLeast else "a growing range has a start or a step")
    return FarRange(start, 1, Many(stop - start, True)) if stop > start else range(start, start)


def length(values: Any) -> Any:
    """Count a range, which `len` cannot do past 2⁶³ values."""
    if type(values) is FarRange:
        return values.turns
    return max(0, -((values.start - values.stop) // values.step))


class FarText(Symbol):
    """It is notation that starts with a growing number of dice, and is made of (count, rest)."""

    __slots__ = ()
    stands_for, misuse = str, LOOKED_UP

    def __add__(self, other: Any) -> FarText:
        if type(other) is not str:
            self.refuse()
        return FarText(self.parts[0], self.parts[1] + other)


class FarPool(Symbol):
    """It is a sorted pool of which only the two ends are known.

    It is made of (lowest, highest, faces, probe). An end that is shorter than the probe asks for is
    the whole pool.
    """

    __slots__ = ()
    stands_for, misuse = tuple, USED_WHOLE

    def showing(self, lowest: tuple[int, ...], highest: tuple[int, ...]) -> FarPool:
        return FarPool(lowest, highest, *self.parts[2:])

    def _end(self, is_top: bool, size: int) -> tuple[int, ...]:
        if size > self.parts[3].detail[2 + is_top]:
            _ask_for(self.parts[3], Detail._fields[2 + is_top], size)
        return self.parts[is_top]  # type: ignore[no-any-return]

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int:
            return self._end(index < 0, -index if index < 0 else index + 1)[index]
        if type(index) is slice and index.step is None:
            if index.stop is None and type(index.start) is int and index.start < 0:
                return self._end(True, -index.start)[index]
            if index.start is None and type(index.stop) is int and index.stop >= 0:
                return self._end(False, index.stop)[index]
        self.refuse()

    def count(self, face: Any) -> Any:
        return self.folded(sum, lambda die: die == face)

    def __contains__(self, face: Any) -> Any:
        return self.folded(any, lambda die: die == face)

    def folded(self, how: Any, term: Callable[[int], Any]) -> Any:
        """Give the `sum`, `any` or `all` of a term for each die, as `how` says."""
        faces: Sequence[int] = self.parts[2]
        telling = [face for face in faces if bool(term(face)) != (how is all)]
        is_top = not telling or telling[-1] == faces[-1]
        known = self._end(is_top, 1)
        found = how(map(term, known))
        hidden = [x for x in telling if (x <= known[0] if is_top else x >= known[-1])]
        is_whole = len(known) < self.parts[3].detail[2 + is_top]
        if is_whole or not hidden or (how is not sum and found == (how is any)):
            return found
        if how is not sum or any(type(term(x)) not in (int, bool) or term(x) < 0 for x in faces):
            self.refuse()
        return AtLeast(found, self.parts[3], Detail._fields[2 + is_top])


SYMBOLS = Far, AtLeast, Many, FarText, FarPool

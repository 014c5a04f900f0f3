"""`Measure`: a sum over a game's endings, as the source of a `Real`.

Where states remain unexplored, their chance F is known. They add between F·least and F·most,
for any bounds on what one ending can add. For a chance those are 0 and 1.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from math import comb, inf
from typing import Literal, NamedTuple, NoReturn

from gmpy2 import mpq

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError, UndecidedError
from exactdelina.base.progress import Progress
from exactdelina.base.rationals import from_mpq
from exactdelina.chains.scale import SHORT_BITS
from exactdelina.game.answers.levels.level import Level, Terms
from exactdelina.game.answers.levels.rising import RisingLevel
from exactdelina.game.answers.results import Counted, fixed_part
from exactdelina.game.answers.tallies import Tally
from exactdelina.game.floats import meant
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, of_source
from exactdelina.series import choose

_ZERO_BITS = 1000  # how far past the precision asked for a number that may be 0 is followed


class Bounds(NamedTuple):
    low: mpq
    high: mpq
    unexplored: mpq  # about the part of the width that is not rounding

    def enclosure(self, bits: int) -> Interval:
        low, high = (interval.ratio(x.numerator, x.denominator, bits) for x in self[:2])
        return interval.hull(low, high)


@dataclass(frozen=True)
class Measure:
    """The chance of a `group`, of an `error` and so on; or the sum of chance·answer^detail.

    With `is_complement`, it is 1 less that chance. `span` bounds what an ending can add. Without
    one, an open level must be able to bound what is beyond its frontier.
    """

    tally: Tally
    kind: Literal["group", "rest", "kept", "error", "failed", "never", "power"]
    detail: Hashable = None
    span: tuple[Fraction, Fraction] | None = (Fraction(0), Fraction(1))
    is_complement: bool = False

    def __deepcopy__(self, memo: object) -> "Measure":
        return self

    def __reduce__(self) -> NoReturn:
        raise InputTypeError(
            "this Real needs its game, so it cannot be pickled; keep .exact or .digits(n)"
        )

    def real(self, most_work: float = 0) -> Real:
        """It must be called inside `Model.ask`. The graph settles a chance of 0 or 1."""
        level = self.tally.refresh()
        if not level.is_closed:
            series = self._series(level)
            return of_source(self, None) if series is None else series
        if self.kind != "power":
            count = len(self.nodes(level))
            if count in (0, len(level.endings) + len(level.never)):
                return Real(Fraction(bool(count)))
        if (value := level.exact(self.terms(level), SHORT_BITS, most_work)) is not None:
            return Real(from_mpq(value))
        if self.kind == "power":
            return of_source(self, None)
        other = Measure(self.tally, self.kind, self.detail, is_complement=True)
        return of_source(self, Fraction(0), Fraction(1), other)

    def _series(self, level: Level) -> Real | None:
        """For Delina's loop, where the only ending is or is not wanted."""
        delina = isinstance(level, RisingLevel) and level.rule.delina
        if not delina or not delina.ending or self.kind == "power" or not level.endings:
            return None
        nodes = set(self.nodes(level))
        stops, goes_on = level.endings[0] in nodes, self.kind in ("never", "failed")
        if stops == goes_on:
            return Real(Fraction(stops))
        return (choose.value if goes_on else choose.complement)(delina.product)

    def nodes(self, level: Level) -> list[int]:
        tally, never = self.tally, level.never
        match self.kind:
            case "group":
                found = tally.groups.get(self.detail, [])
            case "rest":
                found = list(tally.rest)
            case "error":
                found = tally.errors.get(self.detail, [])  # type: ignore[call-overload]
            case "failed":
                found = [node for nodes in tally.errors.values() for node in nodes] + never
            case "never":
                found = never
            case "kept" | "power":
                found = tally.kept()
        if self.is_complement:
            return list({*level.endings, *never} - set(found))
        return found

    def terms(self, level: Level) -> Terms:
        """For each channel and order of its moments, the factor of each ending."""
        if self.kind != "power":
            return {(None, 0): dict.fromkeys(self.nodes(level), 1)}
        tally, power = self.tally, self.detail
        assert isinstance(power, int)
        terms: Terms = defaultdict(dict)
        for total in tally.rest.values():
            if type(total) is not Counted:
                raise _not_a_number("a tuple, list or dict")
        main = next((total.channel for total in tally.rest.values()), None)
        for key, nodes in tally.groups.items():
            if (number := meant(tally.answers[key], tally.model.trail.notes)) is None:
                raise _not_a_number(shown(tally.answers[key]))
            terms[main, 0] |= dict.fromkeys(nodes, number**power)
        for node, total in tally.rest.items():
            shift = fixed_part(total)
            for order in range(power + 1):
                factor = comb(power, order) * total.scale**order * shift ** (power - order)
                terms[total.channel if order else main, order][node] = factor
        return terms

    def check(self) -> None:
        """That the answers so far are numbers."""
        self.terms(self.tally.refresh())

    def infinite_signs(self) -> set[int]:
        level = self.tally.refresh()
        return level.infinite_signs(self.terms(level))

    def beyond(self, bits: int) -> mpq | None:
        """A bound on the size of what a power still gets from unexplored states."""
        level, tally = self.tally.refresh(), self.tally
        if not isinstance(level, RisingLevel) or any(
            x.kind != "part" and x.detail for x in tally.view
        ):
            return None
        return level.beyond(lambda x: meant((tally.through_view([x]) or [None])[0], set()), bits)

    def bounds(self, bits: int) -> Bounds:
        """From the states so far. It must be called inside `Model.ask`."""
        level = self.tally.refresh()
        (low, high), unexplored = level.bounds(self.terms(level), bits), mpq(0)
        if not level.is_closed and not self.span:
            if (beyond := self.beyond(bits)) is None:
                raise UndecidedError(f"the mean is not proved: {level.why_open()}")
            low, high, unexplored = low - beyond, high + beyond, 2 * beyond
        elif not level.is_closed and self.span:
            found, unsure = level.unexplored(bits)
            least, most = mpq(min(self.span[0], 0)), mpq(max(self.span[1], 0))
            if self.kind in ("never", "failed") and isinstance(level, RisingLevel):
                least = mpq(-1)  # its frontier was counted as never ending
            low, high = low + (found + unsure) * least, high + (found + unsure) * most
            unexplored = max(found - unsure, 0) * (most - least)
        if self.kind != "power":
            low, high = max(low, mpq(0)), min(high, mpq(1))
        return Bounds(low, high, unexplored)

    def enclose(self, bits: int, progress: Progress) -> Interval:
        proved: list[Bounds] = []
        try:
            return self.tally.model.ask(lambda: self._enclose(bits, proved))
        except LimitError as error:  # a solve overran the time that was kept for it
            if not proved:
                raise
            raise _only_bounds(proved[-1].enclosure(bits + 4), str(error)) from None

    def _enclose(self, bits: int, proved: list[Bounds]) -> Interval:
        places = bits + 8
        while True:
            low, high, unexplored = found = self.bounds(places)
            proved.append(found)
            level, width = self.tally.refresh(), high - low
            if width * 2 ** (bits + 1) <= max(low, -high, 0):
                return found.enclosure(bits + 4)
            may_be_zero = low <= 0 <= high and (self.kind == "power" or not self.nodes(level))
            if may_be_zero and level.is_closed:
                return found.enclosure(bits + 4)  # the caller asks again, or tries the fraction
            if may_be_zero and width * 2 ** (bits + _ZERO_BITS) < 1:
                break
            if 2 * unexplored < width:
                places *= 2
            elif not level.grow(places):
                break
        raise _only_bounds(found.enclosure(bits + 4), level.why_open())

    def rational(self) -> Fraction | None:
        def work() -> Fraction | None:
            if not closed(self.tally):
                return None
            value = (level := self.tally.refresh()).exact(self.terms(level), inf)
            return None if value is None else from_mpq(value)

        return self.tally.model.ask(work)


def closed(tally: Tally) -> bool:
    """Look for the end of the states. A limit that the user chose is used up for that."""
    while not (level := tally.refresh()).is_closed:
        if level.is_endless() or not level.close():
            return False
    return True


def _only_bounds(enclosure: Interval, why: str) -> UndecidedError:
    low, high = interval.outward_text(enclosure, 12)
    return UndecidedError(f"it is proved to be between {low} and {high}: {why}", enclosure)


def _not_a_number(what: str) -> InputError:
    return InputError(
        f"a mean needs every result to be a number, and one is {what}; take one part of it with "
        "game[k], make it a number with map(...), or ask for probability(...)"
    )

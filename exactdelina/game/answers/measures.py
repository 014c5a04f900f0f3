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

from exactdelina.base import budget
from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, InputTypeError, LimitError, UndecidedError
from exactdelina.base.progress import Progress
from exactdelina.base.rationals import cleared, from_mpq
from exactdelina.chains.flow import NEVER
from exactdelina.chains.scale import TooLongError
from exactdelina.game.answers.levels import Level
from exactdelina.game.answers.results import Counted
from exactdelina.game.answers.tallies import Tally
from exactdelina.game.floats import meant
from exactdelina.game.steps.counters import Channel
from exactdelina.real import interval
from exactdelina.real.interval import Interval
from exactdelina.real.number import Real, of_source

SHORT_BITS = 4000  # a fraction with a longer denominator is worked out only on request
_ZERO_BITS = 1000  # how far past the precision asked for a number that may be 0 is followed
_Terms = dict[tuple[Channel | None, int], dict[int, Fraction | int]]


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

    With `is_complement`, it is 1 less that chance. `span` bounds what an ending can add.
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
        if not level.explorer.is_closed:
            return of_source(self, None)
        if self.kind != "power":
            solver, count = level.explorer.solver, len(self.nodes(level))
            if count in (0, len(solver.sinks) + bool(solver.trapped)):
                return Real(Fraction(bool(count)))
        if (
            level.explorer.work <= most_work
            and (value := self._exact(level, SHORT_BITS)) is not None
        ):
            return Real(value)
        if self.kind == "power":
            return of_source(self, None)
        other = Measure(self.tally, self.kind, self.detail, is_complement=True)
        return of_source(self, Fraction(0), Fraction(1), other)

    def nodes(self, level: Level) -> list[int]:
        tally = self.tally
        never = [NEVER] * bool(level.explorer.solver.trapped)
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
            return list({*level.explorer.endings, *never} - set(found))
        return found

    def _terms(self, level: Level) -> _Terms:
        """For each channel and order of its moments, the factor of each ending."""
        if self.kind != "power":
            return {(None, 0): dict.fromkeys(self.nodes(level), 1)}
        tally, power = self.tally, self.detail
        assert isinstance(power, int)
        terms: _Terms = defaultdict(dict)
        for total in tally.rest.values():
            if type(total) is not Counted:
                raise _not_a_number("a tuple, list or dict")
        main = next((total.channel for total in tally.rest.values()), None)
        for key, nodes in tally.groups.items():
            if (number := meant(tally.answers[key], tally.model.trail.notes)) is None:
                raise _not_a_number(shown(tally.answers[key]))
            terms[main, 0] |= dict.fromkeys(nodes, number**power)
        for node, total in tally.rest.items():
            shift = total.scale * total.last + total.shift
            for order in range(power + 1):
                factor = comb(power, order) * total.scale**order * shift ** (power - order)
                terms[total.channel if order else main, order][node] = factor
        return terms

    def check(self) -> None:
        """That the answers so far are numbers."""
        self._terms(self.tally.refresh())

    def _sum(self, level: Level, bits: int | None, most_bits: float = inf) -> tuple[mpq, mpq]:
        """The value over the endings found, and a bound on its error."""
        value, error = mpq(0), mpq(0)
        for (channel, order), factors in self._terms(level).items():
            whole, common = cleared(factors.values())
            moments = level.moments(channel, bits)
            moments.most_bits = most_bits
            found = moments.weighted(order, dict(zip(factors, whole, strict=True)))
            value += mpq(found.value, found.scale * common)
            error += mpq(found.error, found.scale * common)
        return value, error

    def _exact(self, level: Level, most_bits: float) -> Fraction | None:
        if level.too_long >= most_bits:
            return None
        try:
            return from_mpq(self._sum(level, None, most_bits)[0])
        except TooLongError:
            level.too_long = most_bits
            return None

    def bounds(self, bits: int) -> Bounds:
        """From the states so far. It must be called inside `Model.ask`."""
        level = self.tally.refresh()
        value, error = self._sum(level, bits)
        low, high, unexplored = value - error, value + error, mpq(0)
        if not level.explorer.is_closed:
            assert self.span
            found, unsure = level.unexplored(bits)
            least, most = mpq(min(self.span[0], 0)), mpq(max(self.span[1], 0))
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
            if may_be_zero and level.explorer.is_closed:
                return found.enclosure(bits + 4)  # the caller asks again, or tries the fraction
            if may_be_zero and width * 2 ** (bits + _ZERO_BITS) < 1:
                break
            if 2 * unexplored < width:
                places *= 2
            else:
                flow = level.moments(None, places).flow(0)
                if not level.grow(flow.arrived, flow.scale):
                    break
        raise _only_bounds(found.enclosure(bits + 4), self.tally.model.why_open())

    def rational(self) -> Fraction | None:
        def work() -> Fraction | None:
            is_closed = closed(self.tally)
            return self._exact(self.tally.refresh(), inf) if is_closed else None

        return self.tally.model.ask(work)


def closed(tally: Tally) -> bool:
    """Look for the end of the states. A limit that the user chose is used up for that."""
    is_insistent = budget.current().chosen is not None
    while not (level := tally.refresh()).explorer.is_closed:
        if level.is_endless() or not level.close(is_insistent):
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

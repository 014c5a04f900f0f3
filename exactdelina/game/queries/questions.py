"""What can be asked of a game, seen through one view."""

import numbers
import operator
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple, cast

from exactdelina.base.arguments import shown
from exactdelina.base.errors import InputError, InputTypeError, UndecidedError
from exactdelina.base.rationals import short_text
from exactdelina.base.spelling import Option
from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers.explicit import FRONTIER_BITS
from exactdelina.game.checkers.results import as_read, by_value, order, plain
from exactdelina.game.queries import listing, measures, quantiles, views
from exactdelina.game.queries.best.play import play_of
from exactdelina.game.queries.measures import Measure
from exactdelina.game.queries.partitions import Partition
from exactdelina.game.queries.selection import base_checker
from exactdelina.game.queries.views import View
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.uniform.blocks import is_linear
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw
from exactdelina.game.runtime.uniform.refusals import OF_A_RESULT, not_exact
from exactdelina.real import interval
from exactdelina.real.number import Real, at_hand

_QUICK_WORK, _MOST_LISTINGS = 30_000, 6
_NEGLIGIBLE = Fraction(1, 2**70)


class GameError(NamedTuple):
    """A game can raise this exception: its type's name, one of its messages, and where."""

    name: str
    message: str
    file: str
    line: int
    chance: Real


class Listed(NamedTuple):
    pairs: list[tuple[Any, Real]]
    is_complete: bool


class Questions:
    """It answers the questions about one view of a game.

    A short fraction comes at once from a chain of up to `most_work`, and else on request.
    """

    def __init__(self, builder: Builder, view: View, most_work: float = _QUICK_WORK) -> None:
        self.builder, self.view, self.most_work = builder, view, most_work
        self.totals = Partition(builder, view)  # it keeps counters out of the states, for moments
        self.totals.keeps_rest_apart, self.totals.needs_chain = False, True
        self.results = Partition(builder, view)
        self.failures = Partition(builder, (), lambda _: None)  # it tells no results apart

    def asked(self, name: str, target: Any) -> tuple[Real, bool]:
        """Give the chance for `probability`, `at_least` or `at_most`, and if its chain is whole."""
        partition = Partition(self.builder, self.view, test_for(name, target))

        def work() -> tuple[Real, bool]:
            return self.share(Measure(partition, "group", True)), partition.refresh().is_closed

        return self.builder.ask(work)

    def share(self, measure: Measure) -> Real:
        """Give a measure as a share of the chance of meeting the view's conditions."""
        if not views.is_conditional(self.view):
            return measure.real(self.most_work)
        checker, kept = measure.partition.refresh(), Measure(measure.partition, "kept")
        if checker.is_closed:
            if not kept.nodes(checker):
                raise InputError("no result meets the condition, so it is impossible; loosen it")
            if measure.is_of_whole_leaves and len(measure.nodes(checker)) == len(
                kept.nodes(checker)
            ):
                return Real(1)
        return measure.real(self.most_work) / kept.real(self.most_work)

    def kept(self) -> Real:
        """Give the chance of returning a result that meets the view's conditions."""
        return self.builder.ask(lambda: Measure(self.totals, "kept").real())

    def mean(self) -> Real | float:
        return self.builder.ask(lambda: self.unbounded() or self._power(1))

    def variance(self) -> Real | float:
        def work() -> Real | float:
            mean, partition = self._power(1), self.totals
            if isinstance(mean, float):
                return inf
            if (
                partition.refresh().is_closed
                and len(partition.groups) == 1
                and not partition.other_answers
            ):
                return Real(0)
            square = self._power(2)
            return square if isinstance(square, float) else square - mean**2

        return self.builder.ask(work)

    def _power(self, power: int) -> Real | float:
        partition = self.totals
        is_closed = measures.closed(partition)
        self._require_an_end()
        measure = Measure(partition, "power", power)
        measure.check()
        if len(signs := measure.infinite_signs()) > 1:
            raise UndecidedError("the mean is not proved, as gains and losses are both infinite")
        if signs:
            return signs.pop() * inf
        if is_closed:
            return self.share(measure)
        possible = [meant(x, set()) for x in listing.possible_answers(partition) or [None]]
        values = [x**power for x in possible if x is not None]
        if len(values) < len(possible):
            measure = Measure(partition, "power", power, None)
            if measure.beyond(FRONTIER_BITS) is None:
                raise UndecidedError(
                    f"the mean is not proved, as results that were not reached may be of any "
                    f"size: {partition.refresh().why_open()}"
                )
        else:
            measure = Measure(partition, "power", power, (min(values), max(values)))
        if not views.is_conditional(self.view):
            self._require_little_unexplored()
            return measure.real()
        if len(values) == len(possible) and len(set(values)) == 1 and partition.kept():
            return Real(values[0])
        return measure.real() / Measure(partition, "kept").real()

    def _require_little_unexplored(self) -> None:
        """Require that little of the game is unexplored.

        What is left may never end. It then counts as any of the results, in the bounds.
        """
        checker = self.totals.refresh()
        while (left := sum(checker.unexplored(FRONTIER_BITS))) > _NEGLIGIBLE:
            if not checker.grow(FRONTIER_BITS):
                most = interval.ratio(left.numerator, left.denominator, 64)
                if not self.builder.space.may_repeat:
                    raise UndecidedError(f"the mean is not proved: {checker.why_open()}")
                raise UndecidedError(
                    f"the game may never end, with a chance of up to "
                    f"{interval.outward_text(most, 6)[1]}, so it may have no mean; game.given() is "
                    f"the game on condition that it returns; {checker.why_open()}"
                )

    def _require_an_end(self) -> None:
        checker, failed = self.totals.refresh(), Measure(self.totals, "failed")
        if views.is_conditional(self.view) or not failed.nodes(checker):
            return
        ways = ["raises"] * bool(self.totals.errors)
        ways += ["never ends"] * bool(checker.never)
        chance = failed.real(self.most_work)
        if (exact := at_hand(chance)) is not None:
            text = short_text(exact)
        elif checker.is_closed or checker.proof:
            text = chance.digits(6)
        else:
            text = f"at least {interval.outward_text(failed.bounds(256).enclosure(64), 6)[0]}"
        raise InputError(
            f"the game {' or '.join(ways)} with chance {text}, so it has no mean or distribution; "
            "game.given() is the game on condition that it returns"
        )

    def forever(self) -> Real:
        def work() -> Real:
            if views.is_conditional(self.view):
                return Real(0)
            if (series := base_checker(self.builder).by_series(None, True)) is not None:
                return series
            if not measures.closed(self.failures) and base_checker(self.builder).surely_ends:
                return Real(0)
            return Measure(self.failures, "never").real(self.most_work)

        return self.builder.ask(work)

    def errors(self) -> list[GameError]:
        def work() -> list[GameError]:
            if views.is_conditional(self.view):
                return []
            partition = self.failures
            measures.closed(partition)
            partition.refresh()
            messages = self.builder.space.workspace.messages
            found = [
                GameError(
                    terminal.detail[0],
                    messages[terminal],
                    (line := (terminal.detail[1] or self.builder.line).as_written).file,
                    line.number,
                    Measure(partition, "error", terminal).real(self.most_work),
                )
                for terminal in list(partition.errors)
            ]
            return sorted(found, key=lambda x: (x.file, x.line, x.name))

        return self.builder.ask(work)

    def raised(self) -> dict[str, Real]:
        """Give the chance of each type of exception, over all its lines."""
        chances: dict[str, Real] = {}
        for error in self.errors():
            chances[error.name] = error.chance + chances.get(error.name, 0)
        return chances

    def listed(
        self, tail: Fraction, most_work: float = inf, further: bool = False, likeliest: bool = False
    ) -> Listed:
        """Give the results, but for a `tail` of endless ones.

        `further` asks for more states first.
        """

        def work() -> Listed:
            partition = self._widened(tail, most_work, further)
            is_complete = listing.is_complete(partition)
            keys = (
                listing.likeliest(partition, tail)
                if likeliest and not is_complete
                else partition.groups
            )
            pairs = [
                (partition.answers[key], self.share(Measure(partition, "group", key)))
                for key in sorted(keys, key=lambda key: order(partition.answers[key]))
            ]
            return Listed(pairs, is_complete)

        return self.builder.ask(work)

    def _widened(self, tail: Fraction, most_work: float, further: bool) -> Partition:
        partition = self.results
        if further and not (checker := partition.refresh()).is_closed:
            checker.grow()
        measures.closed(partition)
        listing.list_down_to(partition, tail, most_work)
        if not partition.kept():
            self.share(Measure(partition, "rest"))  # for its error, if a condition is impossible
        return partition

    def fractions(self) -> dict[int, Fraction]:
        def work() -> dict[int, Fraction]:
            measures.closed(self.totals)
            self._require_an_end()
            pairs, is_complete = self.listed(Fraction(1))
            if self.results.continuous:
                raise InputError(
                    "a Distribution needs whole numbers, and this game's results are continuous; "
                    "round them with map(round), or ask the game itself"
                )
            if not is_complete or not self.results.refresh().is_closed:
                raise InputError(
                    "a Distribution needs finitely many results and states, and this game's go "
                    "on; cap a count with map(lambda n: min(n, 100)), or ask the game itself"
                )
            for result, _ in pairs:
                if (number := meant(result, set())) is None or number.denominator != 1:
                    raise not_numbers(result, "whole number")
            return {int(result): chance.exact or Fraction(0) for result, chance in pairs}

        return self.builder.ask(work)

    def quantile(self, share: Fraction) -> Any:
        """Give the lowest result x for which the chance of x or less is at least the share."""

        def work() -> Any:
            measures.closed(self.totals)
            self._require_an_end()
            if self.totals.continuous:
                return quantiles.continuous(self.results, share, self.share)
            tail = min(share, 1 - share) / 2 or Fraction(1, 1000)
            for further in range(_MOST_LISTINGS):
                results, is_complete = self._numbers(tail**2**further, bool(further))
                place = bisect_left(results, True, key=lambda x: self._at_most(x) >= share)
                if place < len(results) and self._is_lowest(results[place], share):
                    return results[place]
                if share in (0, 1) and not is_complete and self.results.refresh().is_closed:
                    end = "highest" if share else "lowest"
                    raise InputError(f"the results have no {end}; ask for a share between 0 and 1")
            raise UndecidedError(f"the quantile is not proved: {self.results.refresh().why_open()}")

        return self.builder.ask(work)

    def _numbers(self, tail: Fraction, further: bool) -> tuple[list[Any], bool]:
        """Give the results but for a tail, which must be numbers, and whether they are all."""
        results = sorted(self._widened(tail, inf, further).answers.values(), key=order)
        for result in (x for x in results if not isinstance(as_read(x), numbers.Real) or x != x):
            raise not_numbers(result)
        return results, listing.is_complete(self.results)

    def _at_most(self, result: Any) -> Real:
        return self.asked("at_most", result)[0]

    def _is_lowest(self, result: Any, share: Fraction) -> bool:
        """Tell whether no lower result will do, though it may not have been listed."""
        below = self.asked("below", result)[0]
        return bool(below < share if share else below == 0)

    def why_open(self) -> str:
        return self.builder.ask(lambda: self.results.refresh().why_open())

    # The rest are parts of the work above, which already has the model.

    def proof(self) -> str:
        """Give the argument for the states far out, if there is one."""
        return base_checker(self.builder).proof

    def states(self) -> int:
        return (
            play_of(self.builder).whole if self.builder.aim else base_checker(self.builder)
        ).size

    def unbounded(self) -> float | None:
        """Give the best mean, if that is what this view shows, and it is infinite."""
        aim = self.builder.aim
        if aim and aim.view == self.view and not play_of(self.builder).best:
            return aim.sign * inf
        return None

    def is_closed(self, listing: bool = False) -> bool:
        return self.results.refresh().is_closed if listing else measures.closed(self.totals)

    def may_fail(self) -> bool:
        self.is_closed()
        checker = self.totals.refresh()
        return not views.is_conditional(self.view) and bool(
            Measure(self.totals, "failed").nodes(checker)
        )

    def given_that_it_returns(self) -> "Questions":
        if not self.may_fail():
            return self
        return Questions(self.builder, (*self.view, views.Stage("given", None)), self.most_work)


def test_for(name: str, target: Any) -> Callable[[Any], bool]:
    if name == "probability":
        key = by_value(target)
        return lambda value: bool(by_value(value) == key)
    if not isinstance(target := as_read(plain(target)), numbers.Number):
        raise InputTypeError(f"the target must be a number, not {shown(target)}")
    relation = {"at_least": operator.ge, "at_most": operator.le, "below": operator.lt}[name]

    def test(value: Any) -> bool:
        if not isinstance(value := as_read(plain(value)), numbers.Number):
            raise not_numbers(value)
        if type(draw := cast(Any, value)) is ContinuousDraw and not is_linear(draw.terms):
            not_exact(OF_A_RESULT)
        return bool(relation(value, target))  # type: ignore[arg-type]

    return test


def not_numbers(result: Any, what: str = "number") -> InputError:
    return InputError(
        f"the result {views.named(result)} is not a {what}; take one part of it with "
        f"{Option.PART}, or make it one with map(...)"
    )

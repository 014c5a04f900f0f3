"""All that a report shows of a game, found in one request and handed over as plain data."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from exactdelina.base.errors import InputError, LimitError, UndecidedError
from exactdelina.bignum import mpq
from exactdelina.game.queries import overview
from exactdelina.game.queries.best.play import play_of
from exactdelina.game.queries.questions import GameError, Questions
from exactdelina.game.queries.ranges import ranges
from exactdelina.game.queries.selection import base_checker
from exactdelina.game.queries.views import Stage
from exactdelina.real.number import Real
from exactdelina.real.proved import Number, number

_SHORT_FRACTION_WORK, _LISTING_WORK = 400_000, 1_500_000
_NEGLIGIBLE = 1e-20
_MOST_JOINT_ROWS, _MOST_PARTS = 40, 12


class Summary(NamedTuple):
    """A summary has the results of a game, or of one part of it.

    A float among the `moments` is infinite. The mean and the variance are given that the game
    returns. If they are not proved, `mean_so_far` may have the mean over the results that were
    found.
    """

    are_true_or_false: bool
    is_closed: bool
    may_fail: bool
    moments: tuple[Number | float, Number | float] | None = None
    is_mean_unproved: bool = False
    mean_so_far: Number | None = None
    chance_of_true: Number | None = None
    pairs: list[tuple[Any, Number]] | None = None  # None if they were not wanted
    is_complete: bool = False
    is_listing_closed: bool = False
    rest_is_above: bool = False
    is_continuous: bool = False  # some results hold uniform draws
    ranges: Sequence[tuple[Fraction, Fraction, Number]] = ()  # of those, if each is a sum of draws
    is_covered: bool = False  # the pairs and the ranges have every result


class Wanted(NamedTuple):
    """It says what to find. Endless results are listed until `tail` is left.

    `lists` says whether a summary needs its results. It gets that without them, and whether it is
    of a part; or it gets None for a whole result with parts, whose combinations are many.
    """

    digits: int
    tail: Fraction
    lists: Callable[[Summary | None, bool], bool]
    asked: Sequence[tuple[str, Any]] = ()
    needs_fractions: bool = False
    summarises: bool = True
    has_parts: bool = True
    most_ranges: int = 12


class Findings(NamedTuple):
    """These are all the answers of one report.

    An infinite best mean is `unbounded`, with the reason, and then nothing else is found.
    """

    states: int
    unbounded: tuple[float, str] | None = None
    whole: Summary = Summary(False, True, False)
    parts: Sequence[tuple[Any, Summary]] = ()
    answers: Sequence[tuple[str, Any, Any]] = ()  # a chance, or for a quantile a result
    errors: Sequence[tuple[GameError, Number]] = ()
    forever: Number = Number(mpq(0), mpq(0))
    unexplored: mpq = mpq(0)
    notes: Sequence[str] = ()
    proof: str = ""
    why_open: str = ""
    players: int = 0  # who make choices


def findings(questions: Questions, wanted: Wanted) -> Findings:
    """Ask all the questions of a report under one budget."""
    return questions.builder.ask(lambda: _Finder(questions, wanted).everything())


class _Finder:
    def __init__(self, questions: Questions, wanted: Wanted) -> None:
        self.questions = Questions(questions.builder, questions.view, _SHORT_FRACTION_WORK)
        self.wanted, self.builder = wanted, questions.builder

    def everything(self) -> Findings:
        questions, wanted, builder = self.questions, self.wanted, self.builder
        if not wanted.asked and (mean := questions.unbounded()):
            return Findings(questions.states(), (mean, play_of(builder).why_unbounded()))
        errors = [(error, self._number(error.chance)) for error in questions.errors()]
        # The furthest target goes first, as its chain serves the nearer ones.
        answers = [(name, x, self._answer(name, x)) for name, x in reversed(wanted.asked)][::-1]
        keys = (
            overview.parts(questions)[:_MOST_PARTS]
            if wanted.summarises and wanted.has_parts
            else []
        )
        is_joint = bool(keys) and not overview.has_few_results(questions, _MOST_JOINT_ROWS)
        whole, parts = self._summary(False, is_joint), [(key, self._part(key)) for key in keys]
        notes = play_of(builder).notes(base_checker(builder)) if builder.aim else []
        is_settled = whole.is_closed and all(
            x.pairs is None or x.is_listing_closed for x in (whole, *dict(parts).values())
        )
        is_settled &= all(
            x.tie_breaker is not None or x.low == x.high for *_, x in answers if type(x) is Number
        )
        return Findings(
            questions.states(),
            whole=whole,
            parts=parts,
            answers=answers,
            errors=errors,
            forever=self._forever,
            unexplored=mpq(0) if whole.is_closed else overview.unexplored(questions),
            notes=[*builder.all_notes(), *notes],
            proof=questions.proof(),
            players=play_of(builder).players if builder.aim and play_of(builder).decisions else 0,
            why_open=""
            if is_settled and (whole.pairs != [] or whole.is_continuous)
            else questions.why_open(),
        )

    def _number(self, x: Real, is_decidable: bool | None = None) -> Number:
        is_decidable = self.questions.is_closed() if is_decidable is None else is_decidable
        return number(x, self.wanted.digits, is_decidable, self.wanted.needs_fractions)

    def _answer(self, name: str, target: Any) -> Any:
        if name == "quantile":
            found = self.questions.given_that_it_returns().quantile(target)
            return self._number(found) if type(found) is Real else found
        return self._number(*self.questions.asked(name, target))

    @cached_property
    def _forever(self) -> Number:
        questions = self.questions
        if not questions.is_closed() and base_checker(self.builder).surely_ends:
            return Number(mpq(0), mpq(0))
        if questions.is_closed() or (questions.proof() and overview.forever_so_far(questions)[0]):
            return self._number(questions.forever())
        return Number(*overview.forever_so_far(questions))

    def _part(self, key: Any) -> Summary:
        view = *self.questions.view, Stage("part", key)
        return _Finder(Questions(self.builder, view), self.wanted)._summary(True, False)

    def _summary(self, is_part: bool, is_joint: bool) -> Summary:
        questions, wanted = self.questions, self.wanted
        are_flags = overview.are_all_true_or_false(questions)
        found = Summary(are_flags, questions.is_closed(), questions.may_fail())
        if not wanted.summarises:
            return found
        found = self._with_moments(found)
        if are_flags:
            found = found._replace(chance_of_true=self._answer("probability", True))
        if not wanted.lists(None if is_joint else found, is_part):
            return found
        pairs, is_complete = questions.listed(wanted.tail, _LISTING_WORK, likeliest=True)
        is_closed = questions.is_closed(listing=True)
        numbers = [(result, self._number(chance, is_closed)) for result, chance in pairs]
        spread = ranges(questions, wanted.most_ranges)
        if found.is_closed and found.moments:  # the listing's precision may have made them exact
            found = self._with_moments(found)
        return found._replace(
            pairs=numbers,
            is_complete=is_complete,
            is_listing_closed=is_closed,
            rest_is_above=not is_complete and overview.rest_is_above(questions),
            is_continuous=bool(questions.results.continuous),
            ranges=[(low, high, self._number(chance, is_closed)) for low, high, chance in spread],
            is_covered=is_complete or bool(spread and is_closed and not questions.results.rest),
        )

    def _with_moments(self, found: Summary) -> Summary:
        questions = self.questions.given_that_it_returns()
        try:
            both = questions.mean(), questions.variance()
            mean, variance = (x if isinstance(x, float) else self._number(x) for x in both)
            return found._replace(moments=(mean, variance))
        except UndecidedError:
            with suppress(ZeroDivisionError):
                if overview.unexplored(questions) < _NEGLIGIBLE:
                    found = found._replace(mean_so_far=Number(*overview.mean_so_far(questions)))
            return found._replace(is_mean_unproved=True)
        except InputError as error:
            if isinstance(error, LimitError) or not overview.is_not_numeric(self.questions):
                raise
        return found

"""Playing a game's function in plain Python, with real random numbers."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Mapping
from fractions import Fraction
from itertools import pairwise
from numbers import Rational
from typing import Any

from exactdelina.base import arguments, budget, watchdog
from exactdelina.base.errors import ContinuousError, InputError, UndecidedError
from exactdelina.base.progress import Progress
from exactdelina.base.rationals import from_mpq
from exactdelina.base.spelling import Option
from exactdelina.bignum import mpq
from exactdelina.game.builder.builder import Builder
from exactdelina.game.checkers.results import by_value, order, plain
from exactdelina.game.game import Game, questions_of
from exactdelina.game.queries import estimates, views
from exactdelina.game.queries.cutting import Cutoff, cutoff_for, needs_cutoff
from exactdelina.game.queries.questions import Questions
from exactdelina.game.queries.ranges import place_among, ranges, round_numbers
from exactdelina.game.runtime.context import following, playing
from exactdelina.game.runtime.draws import generators, patches
from exactdelina.game.runtime.floats import meant
from exactdelina.game.runtime.heap.kinds import UnsavableError
from exactdelina.game.runtime.heap.snapshots import Loader, ResultSaver
from exactdelina.game.runtime.interception import LOCK
from exactdelina.real.number import Real
from exactdelina.simulation import ticks
from exactdelina.simulation.player import Lost, Player
from exactdelina.simulation.result import Frequency, Simulation, radius

_PILOT_SECONDS = 0.2
_RARE = Fraction(1, 1000)
_MOST_LISTED, _MOST_RANGES = 200, 12
_NORMAL = 3.2906  # standard errors, for an interval of 99.9%


def of_game(game: Game, trials: int, seed: int, risk: Fraction, progress: Progress) -> Simulation:
    builder = questions_of(game).builder
    if builder.is_long_run:
        raise InputError("a long run has no independent trials to simulate; solve gives it exactly")
    try:
        return _beside_the_answer(game, trials, seed, risk, progress)
    except ContinuousError:
        if builder.aim:
            raise
    return _estimated(game, *_played(builder, trials, seed, None, progress), seed)


def _beside_the_answer(
    game: Game, trials: int, seed: int, risk: Fraction, progress: Progress
) -> Simulation:
    builder = questions_of(game).builder
    may_not_end = needs_cutoff(builder)
    cutoff = cutoff_for(builder, risk) if may_not_end and not builder.aim else None
    if may_not_end and not (cutoff and cutoff.sites and cutoff.ticks):
        raise InputError(
            "this game may never end, and its trials cannot be cut off with a known bias; solve "
            "gives that chance"
        )
    results, errors = _played(builder, trials, seed, cutoff, progress)
    endless = trials - results.total() - errors.total()
    return builder.ask(lambda: _judged(game, results, errors, endless, cutoff, seed))


def _played(
    builder: Builder, trials: int, seed: int, cutoff: Cutoff | None, progress: Progress
) -> tuple[Counter[Any], Counter[str]]:
    """Records of the results, and the names of the exceptions. Other trials were cut off."""
    results, errors, heap = Counter[Any](), Counter[str](), builder.heap
    player = builder.ask(lambda: Player(builder)) if builder.aim else None

    def play() -> None:
        start, is_paid = (now := budget.own_time())(), False
        for done in budget.each(range(trials), "Playing", progress):
            clock.left = clock.ticks
            if player:
                player.begin()
            try:
                value = builder.call.made()
            except ticks.Endless:
                pass
            except Lost as lost:
                raise InputError(str(lost)) from None
            except (Exception, SystemExit) as error:
                errors[type(error).__name__] += 1
            else:
                try:
                    results[ResultSaver(heap.constants).snapshot((), [value])] += 1
                except UnsavableError as error:
                    raise InputError(f"a result holds {error}, and cannot be counted") from None
            heap.reset(ideal=False)
            if not is_paid and (used := now() - start) > _PILOT_SECONDS:
                is_paid, each = True, used / (done + 1)
                most = int(0.8 * budget.seconds_left(budget.REQUEST_SECONDS) / each)
                advice = f"lower the trials to {most:,} or fewer"
                budget.charge(
                    1e6 * each * (trials - done), "Playing", advice, budget.REQUEST_SECONDS
                )

    with (
        LOCK,
        patches.muted(),
        heap.entered(ideal=False),
        generators.seeded(heap.reach.draws, seed),
        patches.replaced(playing, "player", player),
        ticks.counted(heap.reach.functions, cutoff) as clock,
    ):
        watchdog.one_step(play, "a trial may never end", budget.REQUEST_SECONDS)
    return results, errors


def _viewed(
    questions: Questions, results: Counter[Any]
) -> tuple[Counter[Hashable], dict[Hashable, Any]]:
    """Give how often each result came up through the view, and an example, by their keys."""
    builder, seen, shown = questions.builder, Counter[Hashable](), dict[Hashable, Any]()
    loaded = [Loader(builder.heap.constants).values(snapshot)[0] for snapshot in results]
    builder.context.begin()
    with following(builder.context):
        values = views.seen_through(questions.view, loaded)
    for value, count in zip(values, results.values(), strict=True):
        if value is not views.DROPPED:
            seen[key := by_value(value)] += count
            shown.setdefault(key, plain(value))
    return seen, shown


def _estimated(game: Game, results: Counter[Any], errors: Counter[str], seed: int) -> Simulation:
    """Give the trials of a game that has no exact answer: their mean, or their commonest result.

    Of results with continuous parts, it takes the first part.
    """
    questions = questions_of(game)
    seen, shown = questions.builder.outside_the_model(lambda: _viewed(questions, results))
    errors = Counter() if views.is_conditional(questions.view) else errors
    trials, pairs = seen.total() + errors.total(), [(shown[key], n) for key, n in seen.items()]
    if seen.total() < 2:
        raise InputError("too few trials gave a result to estimate it; raise the trials")
    is_listed = len(seen) <= _MOST_LISTED
    if not is_listed and isinstance(example := pairs[0][0], tuple | list | dict):
        first = next(iter(example)) if isinstance(example, dict) else 0
        return _estimated(game[first], results, errors, seed)
    if not is_listed and not all(isinstance(key, Rational) for key in seen):
        raise _needs_a_part(None)
    asked = [("probability", True)] * all(type(x) is bool for x, _ in pairs)
    best, *_ = estimates.of_results(pairs, trials if is_listed else seen.total(), asked, _NORMAL)
    rows = [Frequency(x, n, None) for x, n in sorted(pairs, key=lambda x: order(x[0])) if is_listed]
    rows += () if is_listed else _by_ranges_of_their_own(seen)
    rows += (Frequency(name, n, None, "error") for name, n in errors.items())
    about = None if best.question == "mean" else Frequency(best.target, 0, None)
    value, *ends = (Fraction(repr(x)) for x in (best.value, best.low, best.high))
    counts = {_hashable(row.result): row.times for row in rows if row.kind != "error"}
    return Simulation(
        game,
        trials,
        seed,
        value,
        (ends[0], ends[1]),
        None,
        None,
        counts,
        None,
        None,
        (*rows,),
        about,
    )


def _needs_a_part(example: Any) -> InputError:
    if not isinstance(example, tuple | list | dict):
        return InputError(
            "the results are too many to count, and are not all numbers; return a number"
        )
    keys = list(example if isinstance(example, dict) else range(len(example)))
    return InputError(
        f"the results hold continuous numbers, so they are simulated one part at a time; take one "
        f"of {arguments.shown(keys)} with {Option.PART}"
    )


def _by_ranges(
    questions: Questions, seen: Counter[Hashable], listed: set[Hashable]
) -> list[Frequency]:
    """Count the continuous results in their ranges."""
    if not questions.results.continuous:
        return []
    if None in questions.results.continuous.values():
        raise _needs_a_part(questions.results.other_answers[0])
    if not (found := ranges(questions, _MOST_RANGES)):
        return _by_ranges_of_their_own({key: n for key, n in seen.items() if key not in listed})
    counts = Counter[int | None]()
    for key, times in seen.items():
        if key not in listed and isinstance(key, Rational):
            counts[place_among(found, key)] += times
    return [Frequency(x[:2], counts[place], x.chance, "range") for place, x in enumerate(found)]


def _by_ranges_of_their_own(seen: Mapping[Any, int]) -> list[Frequency]:
    """Count numbers in ranges whose exact chances are not known."""
    numbers = {key: times for key, times in seen.items() if isinstance(key, Rational)}
    if len(numbers) < 2:
        return []
    ends = list(map(from_mpq, round_numbers(mpq(min(numbers)), mpq(max(numbers)), _MOST_RANGES)))
    counts = Counter[int]()
    for key, times in numbers.items():
        counts[max(bisect_left(ends, key), 1)] += times
    return [Frequency(x, counts[place], None, "range") for place, x in enumerate(pairwise(ends), 1)]


def _judged(
    game: Game,
    results: Counter[Any],
    errors: Counter[str],
    endless: int,
    cutoff: Cutoff | None,
    seed: int,
) -> Simulation:
    questions = questions_of(game)
    seen, shown = _viewed(questions, results)
    bias, is_conditional = (
        cutoff.bias if cutoff else Fraction(0),
        views.is_conditional(questions.view),
    )
    errors, endless = (Counter(), 0) if is_conditional else (errors, endless)
    if not (trials := seen.total() + errors.total() + endless):
        raise InputError("no trial met the condition; raise the trials")
    if bias and is_conditional:
        bias = min(bias / Fraction(questions.kept().to_float("down")), Fraction(1))
    pairs, is_complete = questions.listed(_RARE, likeliest=True)
    rows = [Frequency(result, seen[by_value(result)], chance) for result, chance in pairs]
    rows += _by_ranges(questions, seen, {by_value(result) for result, _ in pairs})
    raised = questions.raised()
    rows += (Frequency(name, errors[name], chance, "error") for name, chance in raised.items())
    rows += (
        [Frequency(None, endless, game.forever(), "endless")]
        if cutoff and not is_conditional
        else []
    )
    is_possible = not is_complete or sum(row.times for row in rows) == trials
    agrees = is_possible and all(
        _fits(row, trials, len(rows), bias) for row in rows if row.chance is not None
    )
    counts = {_hashable(shown[k]): seen[k] for k in sorted(seen, key=lambda k: order(shown[k]))}
    numbers = {key: meant(value, set()) for key, value in shown.items()}
    if questions.results.continuous:
        counts = {row.result: row.times for row in rows if row.kind in ("result", "range")}
        numbers = {key: x and Fraction(float(x)) for key, x in numbers.items()}  # to add quickly
    exact: Any
    try:
        if cutoff:  # the trials that were cut off may matter most to a mean
            raise UndecidedError("no mean")
        exact, spread = game.mean(), math.sqrt(max(float(game.variance()), 0))
        estimate = sum((x * seen[key] for key, x in numbers.items() if x), Fraction(0)) / trials
        extremes = [*(row.result for row in rows if row.kind == "result"), *shown.values()]
        extremes += (x for row in rows if row.kind == "range" for x in row.result)
        margin = radius(spread, max(abs(float(x) - float(exact)) for x in extremes), trials)
        about = None
    except (InputError, UndecidedError):  # never ending, or its likeliest result, stands in
        if all(row.chance is None for row in rows):
            raise
        about = max(rows, key=lambda row: _chance(row) and _chance(row) + (row.kind == "endless"))
        exact, estimate = about.chance, Fraction(about.times, trials)
        margin = _allowed(about, trials, 1, bias)
    ends = estimate - margin, estimate + margin
    agrees = agrees and abs(float(estimate) - float(exact)) <= margin
    cut: tuple[Any, Any] = (cutoff.ticks, Real(bias)) if cutoff else (None, None)
    return Simulation(
        game, trials, seed, estimate, ends, exact, agrees, counts, *cut, (*rows,), about
    )


def _chance(row: Frequency) -> float:
    return 0.0 if row.chance is None else float(row.chance)


def _allowed(row: Frequency, trials: int, rows: int, bias: Fraction) -> Fraction:
    """With a bias, the spread is that of the worst chance which the trials may really have."""
    chance = _chance(row)
    worst = min(max(0.5, chance - float(bias)), chance + float(bias))
    return radius(math.sqrt(worst * (1 - worst)), 1, trials, rows) + bias


def _fits(row: Frequency, trials: int, rows: int, bias: Fraction) -> bool:
    return abs(row.times / trials - _chance(row)) <= _allowed(row, trials, rows, bias)


def _hashable(value: Any) -> Hashable:
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    if isinstance(value, dict):
        return _hashable(list(value.items()))
    if isinstance(value, set):
        return frozenset(value)
    return value if isinstance(value, Hashable) else repr(value)

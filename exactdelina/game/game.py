"""`Game`."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from exactdelina.base import arguments
from exactdelina.base.arguments import RationalLike, shown
from exactdelina.base.errors import InputError, InputTypeError, UndecidedError
from exactdelina.base.literals import Word
from exactdelina.base.showing import Shown
from exactdelina.base.spelling import Option
from exactdelina.dice.distribution import Distribution, named
from exactdelina.game.builder import long_run
from exactdelina.game.builder.builder import Aim, Builder, heap_of
from exactdelina.game.builder.callees import Call, line_of, unwrapped
from exactdelina.game.checkers.results import by_value
from exactdelina.game.frontend.scope import RESUMABLE
from exactdelina.game.queries import questions, self_check, views
from exactdelina.game.queries.best.strategy import Strategy
from exactdelina.game.queries.questions import GameError, Questions
from exactdelina.game.queries.views import Stage, is_conditional
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.interception import LOCK, require_outside_a_game
from exactdelina.game.runtime.symbol_arguments import with_parameters
from exactdelina.game.scripts import loading
from exactdelina.game.scripts.ideal.outcome import TrialLoop
from exactdelina.game.scripts.obvious import NoOneFunctionError
from exactdelina.game.scripts.taking import Loaded
from exactdelina.real.number import Real

_NO_AIM = "a long run cannot be played for an aim; write the strategy in Python"


class Game(Shown):
    """A game has the exact chances of all that a function can return, given ideal random numbers.

    `Game(function, *args, **kwargs)` takes the function that plays one trial with `random` or
    `numpy.random`. `Game("file.py:name", ...)` runs a script or a notebook up to its trials, and
    takes the function, or the loop's body, from there; a keyword may then also set a global.
    The function is run, many times: this is no sandbox. It sees its globals as they were when the
    game was made, and leaves them alone.
    """

    __slots__ = ("_arguments", "_name", "_questions")

    def __init__(self, function: Callable[..., Any] | str, /, *args: Any, **kwargs: Any) -> None:
        args, kwargs = with_parameters(args, kwargs)
        if not isinstance(function, str | os.PathLike):
            call = Call(function, args, tuple(kwargs.items()))
            self._take(call, None, _name_of(call), "", kwargs)
            return
        try:
            found = loading.loaded(spec := os.fspath(function), args, kwargs)
        except NoOneFunctionError as error:
            found, refusal = None, error
        run = (
            loading.ideally_run(spec, kwargs)
            if not args and (not found or found.is_doubtful)
            else None
        )
        if run and len(run.loops) == 1:
            self._take_loop(run.loops[0], kwargs)
        elif found:
            self._take(*found[:4], kwargs)
        else:
            raise loading.better_refusal(refusal, run) if run else refusal

    def _take_loop(self, loop: TrialLoop, values: Mapping[str, Any]) -> None:
        self._arguments = {k: str(x) if type(x) is Word else x for k, x in values.items()}
        what = "the long run" if loop.questions.builder.is_long_run else "one trial"
        what = f"{loop.subject} in " * bool(loop.subject) + what
        self._name = _title("", f"{what} at {loop.line.place}", Call(len, (), ()), self._arguments)
        self._questions = Questions(loop.questions.builder, loop.questions.view)

    def _take(
        self, call: Call, heap: Heap | None, name: str, spelling: str, kwargs: Mapping[str, Any]
    ) -> None:
        given = {k: str(x) if type(x) is Word else x for k, x in kwargs.items()}
        self._arguments = _checked(call, name) | given
        self._name = _title(name, spelling, call, given)
        self._questions = Questions(
            Builder(call, line_of(call), heap, self_check=self_check.check), ()
        )

    def probability(self, result: Any) -> Real:
        """Give the chance of returning that. Results compare by value, so `True` is 1."""
        return self._questions.asked("probability", result)[0]

    def at_least(self, k: Any) -> Real:
        """Give the chance of a result of k or more."""
        return self._questions.asked("at_least", k)[0]

    def at_most(self, k: Any) -> Real:
        """Give the chance of a result of k or less."""
        return self._questions.asked("at_most", k)[0]

    def mean(self) -> Real | float:
        """Give the expected result, or `math.inf` where that is proved.

        A game that may raise or never end has none; see `given`.
        """
        return self._questions.mean()

    def variance(self) -> Real | float:
        """Give the mean squared distance from the mean, or `math.inf`."""
        return self._questions.variance()

    def quantile(self, p: RationalLike) -> Any:
        """Give the lowest result k with `at_most(k)` ≥ p: how many tries do, with chance p."""
        return self._questions.quantile(arguments.probability("p", p))

    def median(self) -> Any:
        """Give `quantile(1/2)`, which is the lower of the two middle results if there are two."""
        return self.quantile(Fraction(1, 2))

    def forever(self) -> Real:
        """Give the chance that the function never returns or raises."""
        return self._questions.forever()

    def errors(self) -> list[GameError]:
        """Give each exception that it can raise, by type and line, with its chance."""
        return self._questions.errors()

    def items(self) -> Iterable[tuple[Any, Real]]:
        """Give (result, chance) pairs, lowest first: a list, or an iterator if they may not end."""
        found = self._questions.listed(Fraction(1, 1000))
        return found.pairs if found.is_complete else self._endless_items(found)

    def _endless_items(self, found: questions.Listed) -> Iterator[tuple[Any, Real]]:
        seen, tail = set[Hashable](), Fraction(1, 1000)
        while new := [pair for pair in found.pairs if by_value(pair[0]) not in seen]:
            seen.update(by_value(result) for result, _ in new)
            yield from new
            found = self._questions.listed(tail := tail * tail, further=True)
        if not found.is_complete:
            raise UndecidedError(
                f"the game may have more results than these {len(seen):,}: "
                f"{self._questions.why_open()}; ask for probability(result), or stop earlier"
            )

    def distribution(self) -> Distribution:
        """Give the results as a `Distribution`, where they are finitely many integers."""
        return named(Distribution(self._questions.fractions()), self._name, notes_of(self))

    def __getitem__(self, part: int | str) -> Game:
        """Give the game of one part of a result that is a tuple, a list or a dict."""
        if not isinstance(part, Hashable) or isinstance(part, slice):
            raise InputTypeError(f"a part is an index or a key, not {shown(part)}; see map(...)")
        return self._then(Stage("part", part), f"[{shown(part)}]")

    def __iter__(self) -> Iterator[Any]:
        raise InputTypeError("a Game has no items of its own; use game.items(), or game[k]")

    def map(self, function: Callable[[Any], Any]) -> Game:
        """Give the game whose result is `function(result)`."""
        return self._then(_stage("map", function), ".map(…)")

    def given(self, predicate: Callable[[Any], object] | None = None) -> Game:
        """Give the game on condition that it returns, and that `predicate(result)` holds."""
        if predicate is None:
            return self._then(Stage("given", None), ".given()")
        return self._then(_stage("given", predicate), ".given(…)")

    def long_run(self) -> Game:
        """Give the game of one call among endlessly many, which keep their globals and arguments.

        Where the calls can settle in several ways, each counts by its chance.
        """
        old, view = self._questions.builder, self._questions.view
        if old.aim:
            raise InputError(_NO_AIM)
        if old.is_long_run:
            return self
        with LOCK:
            require_outside_a_game()
            with old.heap.entered(ideal=False):
                call = long_run.of_call(old.call, old.line)
                heap = heap_of(call, old.line, old.heap.settings)
        heap.words = old.heap.words
        builder = Builder(call, old.line, heap, self_check=old.self_check, is_long_run=True)
        return self._like(Questions(builder, view), ".long_run()")

    def maximize(self, part: int | str | None = None) -> Game:
        """Give the game with each `choose` made for the highest mean result, or `part` of it.

        For a result that is true or false, that is the best chance of True.
        """
        return self._played_for(1, "maximize", part)

    def minimize(self, part: int | str | None = None) -> Game:
        """Give the game with each `choose` made for the lowest mean result, or `part` of it."""
        return self._played_for(-1, "minimize", part)

    def strategy(self) -> Strategy:
        """Give the best option in each situation, after `maximize` or `minimize`."""
        if not (builder := self._questions.builder).aim:
            raise InputError(
                f"a strategy needs an aim; first use {Option.MAXIMIZE} or {Option.MINIMIZE}"
            )
        return builder.ask(lambda: Strategy(builder))

    def _played_for(self, sign: int, name: str, part: int | str | None) -> Game:
        old, view = self._questions.builder, self._questions.view
        if old.aim:
            raise InputError(f"this game already has its strategy; {name} the original game")
        if old.is_long_run:
            raise InputError(_NO_AIM)
        if is_conditional(view):
            raise InputError(
                f"a player cannot count on a condition; write {name}().given(...), or score the "
                "results with map(...)"
            )
        aim = Aim(sign, view if part is None else self[part]._questions.view)
        builder = Builder(old.call, old.line, old.heap, aim, old.self_check)
        return self._like(
            Questions(builder, view), f".{name}({'' if part is None else shown(part)})"
        )

    def _then(self, stage: Stage, suffix: str) -> Game:
        old = self._questions
        return self._like(Questions(old.builder, (*old.view, stage)), suffix)

    def _like(self, questions: Questions, suffix: str) -> Game:
        made = object.__new__(Game)
        made._name, made._arguments = self._name + suffix, self._arguments
        made._questions = questions
        return made

    def __repr__(self) -> str:
        return f"<Game {self._name}>"


def game_of_call(found: Loaded, values: Mapping[str, Any]) -> Game:
    (made := object.__new__(Game))._take(*found[:4], values)
    return made


def game_of_loop(loop: TrialLoop, values: Mapping[str, Any]) -> Game:
    (made := object.__new__(Game))._take_loop(loop, values)
    return made


def conditioned(game: Game, part: Sequence[Any], values: Sequence[Any], is_wanted: bool) -> Game:
    """Give the game on condition that its result, or any `part`, is among the values or is not."""
    keys, stages = list(map(by_value, values)), tuple(Stage("part", x) for x in part)

    def holds(result: Any) -> bool:
        key = by_value(views.seen_through(stages, [result])[0])
        return any(key == x for x in keys) == is_wanted

    subject = "".join(f"part {shown(x)} " for x in part) + "not " * (not is_wanted)
    return game._then(Stage("given", holds), f" given {subject}{' or '.join(map(shown, values))}")


def recycled(game: Game, values: dict[str, Any]) -> Game | None:
    """Give the game with other values for some keywords, and with its summaries kept.

    It spoils `game`.
    """
    builder = game._questions.builder
    if not can_vary(game, values):
        return None
    builder.restart(builder.call.with_options(values))
    game._arguments, game._questions = (
        game._arguments | values,
        Questions(builder, game._questions.view),
    )
    return game


def can_vary(game: Game, values: dict[str, Any]) -> bool:
    """Tell whether these are keywords of its function, with immutable values old and new."""
    builder = game._questions.builder
    if builder.heap.repeated or builder.is_long_run or values.keys() & builder.heap.pinned:
        return False
    options = dict(builder.call.options)
    changed = (x for name in values for x in (values[name], options.get(name, [])))
    return all(x is None or type(x) in (int, bool, float, str, Fraction) for x in changed)


def questions_of(game: Game) -> Questions:
    return game._questions


def name_of(game: Game) -> str:
    return game._name


def notes_of(game: Game) -> list[str]:
    return game._questions.builder.all_notes()


def arguments_of(game: Game) -> dict[str, Any]:
    return game._arguments


def _checked(call: Call, name: str) -> dict[str, Any]:
    """Give the arguments that were given, by name."""
    if not callable(call.callee):
        raise InputTypeError(
            f"a Game takes the function that plays one trial, not {shown(call.callee)}; "
            "write Game(play, 3), not Game(play(3))"
        )
    inner = unwrapped(call)
    if getattr(getattr(inner.callee, "__code__", None), "co_flags", 0) & RESUMABLE:
        raise InputError(f"{name} is a generator or a coroutine; give a function that returns")
    try:
        signature = inspect.signature(call.callee, follow_wrapped=False)
    except (TypeError, ValueError):
        return {}
    try:
        return dict(signature.bind(*call.args, **dict(call.options)).arguments)
    except TypeError as error:
        raise InputTypeError(
            f"the arguments do not fit {name}{signature}: {error}; give each as NAME=VALUE"
        ) from None


def _name_of(call: Call) -> str:
    name = getattr(call.callee, "__name__", None) or getattr(unwrapped(call).callee, "__name__", "")
    return name.strip("<>") if name and name != "<lambda>" else "game"


def _title(name: str, spelling: str, call: Call, given: dict[str, Any]) -> str:
    """Give the call as it is shown, with the globals that were given among its arguments."""
    options = {k: x for k, x in call.options if not k.startswith("_")} | given
    named = [f"{k}={shown(x)}" for k, x in (given if spelling else options).items()]
    if spelling:
        return spelling + f" with {', '.join(named)}" * bool(named)
    return f"{name}({', '.join([*map(shown, call.args), *named])})"


def _stage(kind: Any, function: Callable[[Any], Any]) -> Stage:
    arguments.function(f"the argument of {kind}", function)
    with LOCK:
        return Stage(kind, function, Heap([function], line_of(Call(function, (), ()))))

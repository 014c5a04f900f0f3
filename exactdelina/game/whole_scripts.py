"""`WholeScript`: a script's ideal run, and the one game that goes with it."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from exactdelina.base.errors import InputError, LimitError
from exactdelina.game.builder.leftovers import CarriedStateError
from exactdelina.game.game import Game, game_of_call, game_of_loop, questions_of
from exactdelina.game.scripts import loading
from exactdelina.game.scripts.finding import ImpatienceError
from exactdelina.game.scripts.ideal.outcome import IdealRun
from exactdelina.game.scripts.obvious import NoOneFunctionError

_Answer = TypeVar("_Answer")


class WholeScript:
    """Its game is the one call that its trials make, or else the turn of its one loop."""

    def __init__(self, path: str, values: Mapping[str, Any]) -> None:
        self._path, self._values = path, values
        self._run: IdealRun | None = None
        self._game: Game | None = None
        self._only_defines = False
        self._load(is_impatient=True)
        has_given_up = not self._game and type(self._refusal) is ImpatienceError
        if has_given_up and not ((run := self.ideal_run()) and (run.loops or run.ending)):
            self._load(is_impatient=False)

    def _load(self, is_impatient: bool) -> None:
        try:
            found = loading.loaded(self._path, (), self._values, is_impatient)
        except LimitError:
            raise
        except InputError as error:
            self._refusal = error
            return
        self._game, self._only_defines = game_of_call(found, self._values), found.only_defines
        if found.is_doubtful and (run := self.ideal_run()) and run.loops:
            self._game, self._refusal = None, NoOneFunctionError()

    @property
    def has_run(self) -> bool:
        return self._run is not None

    @property
    def has_a_game(self) -> bool:
        return self._game is not None

    def ideal_run(self) -> IdealRun | None:
        """Give None if the script plays nothing, or a value was given for its game's call alone."""
        if self._game and self._only_defines:
            return None
        if not self._run:
            builder = self._game and questions_of(self._game).builder
            if builder and (self._values.keys() - builder.heap.pinned) & {
                k for k, _ in builder.call.options
            }:
                return None
            self._run = loading.ideally_run(self._path, self._values)
        return self._run

    def with_its_game(
        self, work: Callable[[Game], _Answer], is_needed: bool, takes_the_last: bool = False
    ) -> _Answer | None:
        """Do some work on the game. Several loops have none, unless it `takes_the_last`."""
        if self._game:
            try:
                return work(self._game)
            except CarriedStateError as error:
                self._game, self._refusal = None, error
        run = self.ideal_run()
        assert run
        if len(run.loops) == 1 or (run.loops and takes_the_last):
            game = game_of_loop(run.loops[-1], self._values)
            self._game = game if len(run.loops) == 1 else None
            return work(game)
        if run.loops and not is_needed:
            return None
        raise loading.better_refusal(self._refusal, run)

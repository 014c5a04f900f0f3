"""`GameSweep`: one game at many points of its parameters, for `solve`, `table` and `audit`."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, TypeVar

from exactdelina.base.errors import InputError
from exactdelina.cli.game_options import Recipe
from exactdelina.game.game import Game, can_vary, questions_of, recycled
from exactdelina.game.queries.sharing import Question, shared_answers

_Answer = TypeVar("_Answer")
Point = Mapping[str, Any]
_LEAST_SHARED = 5  # points


class GameSweep:
    """Points that can share one chain are answered at once, and the rest in turn."""

    def __init__(self, make: Recipe, points: Sequence[Point]) -> None:
        self._make, self._points, self._finished = make, points, None
        first = points[0] if points else {}
        self._varied = [k for k in first if any(repr(x[k]) != repr(first[k]) for x in points)]

    _finished: Game | None

    def shared(
        self, ask: Callable[[Game], Sequence[Question]], must_return: bool = False
    ) -> dict[int, list[Fraction]]:
        """Give, by the indices of some points, the answers to what is asked of the last game."""
        changes = list(map(self._changes, self._points))
        with suppress(InputError):  # it is raised again by `alone`, for the point that causes it
            if len(changes) >= _LEAST_SHARED and self._varied:
                game = self._make(dict(self._points[-1]))
                if all(can_vary(game, x) for x in changes) and (questions := ask(game)):
                    return shared_answers(questions_of(game), questions, changes, must_return)
        return {}

    def alone(self, point: Point, work: Callable[[Game], tuple[_Answer, bool]]) -> _Answer:
        """Do some work on one point's game, which tells whether it has finished with that.

        The next game then takes over the work on its helpers.
        """
        last, self._finished = self._finished, None
        game = (last and recycled(last, self._changes(point))) or self._make(dict(point))
        answer, has_finished = work(game)
        self._finished = game if has_finished else None
        return answer

    def _changes(self, point: Point) -> dict[str, Any]:
        return {name: point[name] for name in self._varied}

"""`Tally`: the endings of a game, grouped by their answer to one question."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from math import inf
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.game.answers import views
from exactdelina.game.answers.levels.finding import is_current, level_for
from exactdelina.game.answers.levels.level import Level
from exactdelina.game.answers.results import Counted, Refine, by_value, plain, totals_in
from exactdelina.game.answers.views import DROPPED, View
from exactdelina.game.draws.trail import following
from exactdelina.game.model import Model
from exactdelina.game.running.states import Ending
from exactdelina.game.steps.counters import Channel


class Tally:
    """After `refresh`, each ending of `level` is in one of these, or has failed a condition.

    - `groups`: by the answer's value, with one such answer in `answers`;
    - `rest`: the answer still holds a total, and is proved to be none of the groups';
    - `errors`: it raised.
    """

    def __init__(self, model: Model, view: View, question: Callable[[Any], Any] = plain) -> None:
        self.model, self.view, self.question = model, view, question
        self.windows: dict[Channel, tuple[float, float]] = {}
        self.keeps_rest_apart = True
        self._level: Level | None = None

    def refresh(self) -> Level:
        """It must be called inside `Model.ask`."""
        while True:
            level = self._level
            if not level or not is_current(level):
                level = level_for(self.model, self.windows)
            level.explore()
            stamp = level.base.channels(), level.base.is_closed
            if level is not self._level or stamp != self._stamp:
                self._begin(level, stamp)
            try:
                return self._sort(level)
            except Refine as need:
                self.widen(need.channel, need.low, need.high)
            except BaseException:
                self._level = None
                raise

    def widen(self, channel: Channel, low: float, high: float) -> None:
        start, end = self.windows.get(channel, (inf, -inf))
        self.windows[channel], self._level = (min(low, start), max(high, end)), None

    def _begin(self, level: Level, stamp: object) -> None:
        self._level, self._stamp, self._sorted = level, stamp, 0
        self.groups: dict[Hashable, list[int]] = {}
        self.answers: dict[Hashable, Any] = {}
        self.rest: dict[int, Any] = {}
        self.rest_answers: dict[int, Any] = {}
        self.errors: dict[Ending, list[int]] = {}

    def _sort(self, level: Level) -> Level:
        new, self._sorted = level.endings[self._sorted :], len(level.endings)
        if not new:
            return level
        returned = [node for node in new if level.ending(node).kind == "result"]
        for node in sorted(set(new) - set(returned)):
            self.errors.setdefault(level.ending(node), []).append(node)
        self.model.trail.begin()
        with following(self.model.trail):
            values = views.seen_through(self.view, [level.result(node) for node in returned])
            for node, value in zip(returned, values, strict=True):
                if value is DROPPED:
                    continue
                key = by_value(answer := self.question(value))
                if any(True for _ in totals_in(key)):
                    self.rest[node] = answer if type(answer) is Counted else key
                    self.rest_answers[node] = answer
                else:
                    self.groups.setdefault(key, []).append(node)
                    self.answers.setdefault(key, answer)
            # A comparison that a total cannot answer asks for a wider window.
            for other in self.rest.values() if self.keeps_rest_apart else ():
                any(key == other for key in self.groups)
        return level

    def through_view(self, results: list[Any]) -> list[Any] | None:
        """The answers for results that the game may never give. None if the view fails on one."""
        self.model.trail.begin()
        with following(self.model.trail), suppress(InputError):
            values = views.seen_through(self.view, results)
            return [self.question(x) for x in values if x is not DROPPED]
        return None

    def kept(self) -> list[int]:
        return [*(node for nodes in self.groups.values() for node in nodes), *self.rest]

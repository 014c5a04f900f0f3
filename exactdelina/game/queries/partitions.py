"""`Partition`: the absorbing states of a game, grouped by their answer to one question."""

from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any

from exactdelina.base.errors import InputError
from exactdelina.chains.model import RewardStructure
from exactdelina.game.builder.builder import Builder
from exactdelina.game.builder.states import Absorbing
from exactdelina.game.checkers.checker import Checker
from exactdelina.game.checkers.results import (
    Counted,
    Refine,
    by_value,
    has_draws,
    plain,
    totals_in,
    with_floats,
)
from exactdelina.game.queries import views
from exactdelina.game.queries.branches import Leaf, branches
from exactdelina.game.queries.selection import checker_for
from exactdelina.game.queries.views import DROPPED, View
from exactdelina.game.runtime.context import following
from exactdelina.game.runtime.uniform.joint import Joint, joint_of
from exactdelina.game.runtime.uniform.numbers import ContinuousDraw


class Partition:
    """After `refresh`, each absorbing state of `checker` is in a group, or has failed a condition.

    - `groups`: by the answer's value, with one such answer in `answers`;
    - `rest`: the answer still holds a total, and is proved to be none of the groups';
    - `continuous`: the answer holds a uniform draw, and has a joint if it is just that number;
    - `errors`: it raised.

    A state whose result holds uniform draws is sorted branch by branch. `leaves` has them all.
    """

    def __init__(
        self, builder: Builder, view: View, question: Callable[[Any], Any] = plain
    ) -> None:
        self.builder, self.view, self.question = builder, view, question
        self.windows: dict[RewardStructure, tuple[float, float]] = {}
        self.keeps_rest_apart, self.needs_chain = True, False
        self._checker: Checker | None = None

    def refresh(self) -> Checker:
        """Sort the absorbing states that are new, and give the checker that has them."""
        while True:
            checker = self._checker
            if not checker or checker.build != self.builder.build:
                checker = checker_for(self.builder, self.windows, self.needs_chain)
            checker.explore()
            stamp = checker.base.structures(), checker.base.is_closed
            if checker is not self._checker or stamp != self._stamp:
                self._begin(checker, stamp)
            try:
                return self._sort(checker)
            except Refine as need:
                self.widen(need.structure, need.low, need.high)
            except BaseException:
                self._checker = None
                raise

    def widen(self, structure: RewardStructure, low: float, high: float) -> None:
        start, end = self.windows.get(structure, (inf, -inf))
        self.windows[structure], self._checker = (min(low, start), max(high, end)), None

    def _begin(self, checker: Checker, stamp: object) -> None:
        self._checker, self._stamp, self._sorted = checker, stamp, 0
        self.leaves: list[Leaf] = []
        self.has_branches = False
        self.continuous: dict[Leaf, Joint | None] = {}
        self.groups: dict[Hashable, list[Leaf]] = {}
        self.answers: dict[Hashable, Any] = {}
        self.rest: dict[Leaf, Any] = {}
        self.other_answers: list[Any] = []  # of the rest, and like the continuous ones
        self.errors: dict[Absorbing, list[int]] = {}

    def _sort(self, checker: Checker) -> Checker:
        new, self._sorted = checker.absorbing[self._sorted :], len(checker.absorbing)
        if not new:
            return checker
        returned = [node for node in new if checker.terminal(node).kind == "result"]
        for node in sorted(set(new) - set(returned)):
            self.errors.setdefault(checker.terminal(node), []).append(node)
        constants = self.builder.heap.constants
        drawn = {x for x in returned if constants.joint_in(checker.terminal(x).detail)}
        returned = [node for node in returned if node not in drawn]
        self.leaves += (node for node in new if node not in drawn)
        self.has_branches |= bool(drawn)
        self.builder.context.begin()
        with following(self.builder.context):
            values = views.seen_through(self.view, [checker.result(node) for node in returned])
            for node, value in zip(returned, values, strict=True):
                if value is not DROPPED:
                    self._add(checker, node, *self._keyed(value))
            for node in sorted(drawn):
                answer = partial(self._of, checker, node)
                for leaf, found in branches(self.builder, self.view, node, answer):
                    self.leaves.append(leaf)
                    if found:
                        self._add(checker, leaf, *found)
            # A comparison that a total cannot answer asks for a wider window.
            for other in self.rest.values() if self.keeps_rest_apart else ():
                any(key == other for key in self.groups)
        return checker

    def _keyed(self, value: Any) -> tuple[Any, Hashable]:
        return (answer := self.question(value)), by_value(answer)

    def _of(self, checker: Checker, node: int) -> tuple[Any, Hashable] | None:
        (value,) = views.seen_through(self.view, [checker.result(node)])
        return None if value is DROPPED else self._keyed(value)

    def _add(self, checker: Checker, leaf: Leaf, answer: Any, key: Hashable) -> None:
        if type(leaf) is not int and has_draws(key):
            is_number = type(answer) is ContinuousDraw
            self.continuous[leaf] = joint_of([answer.terms]) if is_number else None
            self.other_answers.append(with_floats(answer))
            return
        for total in totals_in(key):  # the few values below a window are always told apart
            start = checker.windows.get(total.structure, (-inf,))[0]
            if total.low > -inf and total.high < start:
                raise Refine(total.structure, total.low, total.high)
        if any(True for _ in totals_in(key)):
            self.rest[leaf] = answer if type(answer) is Counted else key
            self.other_answers.append(answer)
        else:
            self.groups.setdefault(key, []).append(leaf)
            self.answers.setdefault(key, answer)

    def through_view(self, results: list[Any]) -> list[Any] | None:
        """Give the answers for results that the game may never give, or None if the view fails."""
        self.builder.context.begin()
        with following(self.builder.context), suppress(InputError):
            values = views.seen_through(self.view, results)
            return [self.question(x) for x in values if x is not DROPPED]
        return None

    def kept(self) -> list[Leaf]:
        return [
            *(x for leaves in self.groups.values() for x in leaves),
            *self.rest,
            *self.continuous,
        ]

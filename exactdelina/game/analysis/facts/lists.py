"""`ListFacts`: what is asked of each list."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from exactdelina.game.analysis.asking import questions_of, shows_order
from exactdelina.game.analysis.facts.flows import FlowFacts, recorded
from exactdelina.game.analysis.solving import Analysis
from exactdelina.game.analysis.values import (
    NOTHING,
    UNKNOWN,
    Box,
    Position,
    bare,
    boxes,
    is_list,
)
from exactdelina.game.runtime.alike import Alike
from exactdelina.game.runtime.questions import Asked, Question

_LISTS = "list", "array", "iterator", "set"


class Growth(NamedTuple):
    """These are the positions of the code that changes some lists, and that asks each question."""

    changes: frozenset[Any]
    askers: frozenset[tuple[Question, Any]]


class ListFacts(FlowFacts):
    def __init__(self, found: Analysis, keeps_values: bool) -> None:
        super().__init__(found, keeps_values)
        if keeps_values:
            self._ask_alike_under_one_name()

    @recorded
    def alike_cards(self, at: Position) -> Alike | None:
        """Give the classes of the cards of a deck, if any shuffle has found some."""
        decks = [x for x in boxes(self._found.flows.get(at, NOTHING)) if x.is_shuffled]
        places = (place for place, flow in self._found.receivers.items() if flow.issuperset(decks))
        return next(filter(None, map(self.alike, places)), None) if len(decks) == 1 else None

    def _asked(self, lists: Sequence[Box], at: Position, answered: frozenset[Any]) -> Asked | None:
        if not lists or any(x.has_escaped or x.position is None for x in lists):
            return None
        questions = {q for x in lists for q, askers in x.asked.items() if askers - answered}
        if any(x.form == "set" for x in lists):
            questions = {Question.FIRSTS if any(map(shows_order, lists)) else Question.MEMBERS}
        patterns = frozenset[str]().union(*(x.patterns for x in lists))
        asked = Asked(frozenset(questions), max(x.last for x in lists), self.alike(at), patterns)
        return _nameable(asked) if self.keeps_values else asked

    @recorded
    def asked(self, at: Position) -> Asked | None:
        """Give all the questions about the list that an expression makes."""
        return self._asked([x for x in self._made[at] if x.form in _LISTS], at, frozenset())

    @recorded
    def asked_of_deck(self, at: Position) -> Asked | None:
        """Give the questions about a new list from which cards are taken at random."""
        is_deck = any(x.is_drawn_from and x.changes for x in self._made[at])
        return self.asked(at) if is_deck else None

    @recorded
    def asked_of_receiver(self, at: Position, answered: frozenset[Any]) -> Asked | None:
        """Give the questions about the list that a call appends to, but for those `answered`."""
        flow = bare(self._found.receivers.get(at, UNKNOWN))
        return self._asked(boxes(flow), at, answered) if all(map(is_list, flow)) else None

    @recorded
    def asked_of_variable(self, function: Position, name: str, answered: frozenset[Any]) -> Any:
        made = {made for made, _, _ in self._found.links if made.form == "tuple"}
        lists = [x for x in self.variable(function, name) or () if is_list(x) or x in made]
        return self._asked(lists, function, answered)

    @recorded
    def growth(self, function: Position, name: str) -> Growth | None:
        flow = bare(self.variable(function, name) or UNKNOWN)
        if not all(map(is_list, flow)):
            return None
        askers = ((q, at) for x in flow for q, found in x.asked.items() for at in found)
        return Growth(frozenset().union(*(x.changes for x in flow)), frozenset(askers))

    def _ask_alike_under_one_name(self) -> None:
        """Keep as much of each list as of the others that a variable can hold."""
        groups = [boxes(flow) for flow in self._variables.values()]
        groups, is_new = [group for group in groups if len(group) > 1], True
        while is_new:
            is_new = False
            for group in groups:
                asked, last = set().union(*map(questions_of, group)), max(x.last for x in group)
                for box in group:
                    is_new |= questions_of(box) != asked or box.last != last
                    box.last = last
                    for question in asked - questions_of(box):
                        box.asked[question].add(None)


def _nameable(asked: Asked) -> Asked:
    """Give questions whose answers can be shown to a player as one value."""
    questions = set(asked.questions)
    if questions & {Question.FIRSTS, Question.PATTERNS} or (
        asked.form == "last" and Question.LEN in questions
    ):
        questions.add(Question.ORDER)
    if Question.LEN in questions and asked.form != "none":
        questions.add(Question.COUNTS)
    return Asked(frozenset(questions), asked.last)

"""`SetFacts`: where the order of a set can be seen."""

from functools import cached_property
from typing import Any

from exactdelina.game.analysis.asking import shows_order
from exactdelina.game.analysis.facts.flows import FlowFacts, recorded
from exactdelina.game.analysis.values import (
    NOTHING,
    NUMBERS,
    Const,
    Kind,
    Position,
    kinds,
)

_HOLDERS = frozenset, tuple, list, dict


class SetFacts(FlowFacts):
    @cached_property
    def _has_hidden_sets(self) -> bool:
        """Tell whether a set may be where the analysis only sees an unknown value."""
        found, reach = self._found, self._found.reach
        makers = found.has_escaped(Const(set)) or found.has_escaped(Const(frozenset))
        return (
            self.is_partial
            or reach.has_library
            or makers
            or found.has_unknown_set_operation
            or any(isinstance(x, set) and id(x) not in found.made for x in reach.objects)
            or any(x.form == "set" and x.has_escaped for x in found.boxes)
        )

    @property
    def shows_order_of_sets(self) -> bool:
        is_ordered = any(x.form == "set" and shows_order(x) for x in self._found.boxes)
        return is_ordered or self._has_hidden_sets or self._found.reach.has_frozenset

    @cached_property
    def _ordered_sets(self) -> set[Position]:
        found = set[Any]()
        for view in self._found.ordered_views:
            flow = self._found.flows.get(view.position, NOTHING)
            is_known = any(
                getattr(x, "form", "") == "set" or type(getattr(x, "value", 0)) is frozenset
                for x in flow
            )
            is_hidden = Kind.UNKNOWN in flow and (
                self._has_hidden_sets or self._found.reach.has_frozenset
            )
            if (
                (is_known or is_hidden)
                and not view.has_ties_checked
                and not kinds(view.items) <= NUMBERS
            ):
                found.add(view.position)
        return found

    @cached_property
    def _spoken_sets(self) -> set[Position]:
        found, reach = self._found, self._found.reach
        is_hidden = self._has_hidden_sets or reach.has_frozenset
        return {
            at
            for at, flow in found.spoken_at.items()
            for x in found.within(flow)
            if getattr(x, "form", "") == "set"
            or (is_hidden and (x is Kind.UNKNOWN or type(getattr(x, "value", 0)) in _HOLDERS))
        }

    @property
    def printing(self) -> set[Position]:
        return self._found.printing

    @cached_property
    def guarded_lines(self) -> set[tuple[str, int]]:
        return {at[:2] for at in self._ordered_sets | self._spoken_sets if at}

    @recorded
    def may_show_a_set(self, at: Position) -> bool:
        """Tell whether the value may hold a set, and goes to code that may show its order."""
        return at in self._spoken_sets

    @recorded
    def may_order_a_set(self, at: Position) -> bool:
        """Tell whether the value may be a set of strings whose order then matters."""
        return at in self._ordered_sets

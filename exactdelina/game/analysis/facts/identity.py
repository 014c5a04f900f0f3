"""`IdentityFacts`: where `is` may meet values that a state holds without their identity."""

from functools import cached_property
from typing import Any

from exactdelina.game.analysis.facts.flows import FlowFacts, recorded
from exactdelina.game.analysis.values import UNKNOWN, Box, Const, Kind, Position, bare
from exactdelina.game.runtime.heap.constants import value_key
from exactdelina.game.runtime.heap.identity import has_twins
from exactdelina.game.runtime.heap.names import nested


class IdentityFacts(FlowFacts):
    @recorded
    def may_be_plain(self, at: Position) -> bool:
        """Tell whether it may be a number, a string or a frozen set."""
        return any(map(_may_be_plain, bare(self._found.flows.get(at, UNKNOWN))))

    @recorded
    def has_only_literals(self, at: Position) -> bool:
        """Tell whether any string that it may be is the one object with that text."""
        is_built = {Kind.TEXT, Kind.UNKNOWN} & self._found.flows.get(at, UNKNOWN)
        return not is_built and not self._starts_with_twins

    @cached_property
    def _starts_with_twins(self) -> bool:
        heap, reach = self._found.heap, self._found.reach
        held = (x for holder in heap.holders.values() for x in holder.start)
        codes = (x for function in reach.functions for x in nested(function.__code__))
        return has_twins([*reach.values, *held, *(x.co_consts for x in codes)])


def _may_be_plain(value: Any) -> bool:
    if type(value) is Const:
        return type(value.value) in (int, str, frozenset) or value_key(value.value) is not None
    return value.form == "set" if type(value) is Box else value is not Kind.BOOL

"""`FlowFacts`: the kinds of each expression's values, and the classes of each draw's."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar

from exactdelina.game.analysis.solving import Analysis
from exactdelina.game.analysis.values import (
    UNKNOWN,
    Box,
    Const,
    Flow,
    Kind,
    Position,
    bare,
    is_list,
    kinds,
    position,
)
from exactdelina.game.runtime.alike import Alike, attribute

_Method = TypeVar("_Method", bound=Callable[..., Any])


def recorded(method: _Method) -> _Method:
    """Keep each answer, so that it can be compared with that of other facts."""

    @wraps(method)
    def recording(self: "FlowFacts", at: Position, *args: Hashable) -> Any:
        if (key := (method.__name__, at, *args)) not in self.given:
            self.given[key] = method(self, at, *args)
        return self.given[key]

    return recording  # type: ignore[return-value]


class FlowFacts:
    """Each answer holds for all runs from the starts. None or False means that nothing is proved.

    With `keeps_values`, a strategy must be able to name what each variable holds.
    """

    def __init__(self, found: Analysis, keeps_values: bool) -> None:
        self._found, self.keeps_values = found, keeps_values
        self.given: dict[tuple[Any, ...], Any] = {}
        self.is_partial, self.has_given_up = found.is_partial, found.has_given_up
        self._made = defaultdict[Any, list[Box]](list)
        for box in found.boxes:
            self._made[box.position].append(box)
        self._variables = defaultdict[tuple[Position, str], Flow](Flow)
        for key, flow in found.held.items():
            if len(key) == 3 and (frame := found.activations.get(key[:2])):
                self._variables[position(frame.scope.code.co_filename, frame.tree), key[2]] |= flow

    def flow(self, at: Position) -> Flow | None:
        return self._found.flows.get(at)

    def variable(self, function: Position, name: str) -> Flow | None:
        return self._variables.get((function, name))

    @recorded
    def kinds(self, at: Position) -> Flow:
        return kinds(self._found.flows.get(at, UNKNOWN))

    @recorded
    def is_constant(self, at: Position) -> bool:
        """Tell whether the value is a constant, or a display of them that is never changed."""
        return all(
            type(x) is Const or (type(x) is Box and x.lists_domain and not x.changes)
            for x in bare(self._found.flows.get(at, UNKNOWN))
        )

    @recorded
    def is_steady_list(self, at: Position) -> bool:
        """Tell whether the value is a list of plain values that never changes once it is made."""
        return all(
            (type(x) is Const and type(x.value) is list)
            or (is_list(x) and not x.changes and Kind.UNKNOWN not in kinds(x.items))
            for x in bare(self._found.flows.get(at, UNKNOWN))
        )

    @recorded
    def alike(self, at: Position) -> Alike | None:
        """Give the classes of the values that a call, a shuffle or a list's growth gives."""
        found, source = self._found, self._found.sources.get(at)
        if source is None or source.is_seen or (self.keeps_values and source.is_named):
            return None
        is_loose = found.remakes_objects or found.reach.has_library or found.reach.goes_by_name
        for operation in (x for observation in source.observations for x in observation):
            if operation.function is attribute and (
                is_loose or operation.after[0].value in found.assigned_attributes
            ):
                return None
        return Alike(frozenset(source.observations), source.is_ranked)

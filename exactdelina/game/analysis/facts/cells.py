"""`CellFacts`: who adds to each item or attribute, and who reads it."""

from typing import Any, NamedTuple

from exactdelina.game.analysis.asking import questions_of
from exactdelina.game.analysis.facts.flows import FlowFacts, recorded
from exactdelina.game.analysis.values import (
    ANY,
    UNKNOWN,
    WHOLE,
    Box,
    Const,
    Flow,
    Position,
    bare,
    kinds,
    position,
)
from exactdelina.game.runtime.questions import OF_SIZE, Question


class Cell(NamedTuple):
    """A cell of integers is only added to, and read, by the code at these positions."""

    reads: frozenset[Any]
    additions: frozenset[Any]
    loops: frozenset[Any]  # by the positions of their tests, or of what they go over
    is_assigned: bool  # before any addition


class CellFacts(FlowFacts):
    @recorded
    def keys_read(self, at: Position) -> frozenset[Any] | None:
        """Give the only keys that are ever read of what a statement adds to."""
        found, keys = self._found.additions.get(at), set[Any]()
        if not found or None in found or self.keeps_values:
            return None
        for box, _ in filter(None, found):
            if not _has_separate_cells(box) or (len(box.additions) > 1 and box.form == "dict"):
                return None
            makes_entries = True in box.additions or box.form == "counter"
            if makes_entries and (questions_of(box) or (box.form == "dict" and box.reads)):
                return None
            keys.update(key.value for key, readers in box.reads.items() if readers)
        return frozenset(keys)

    @recorded
    def ceiling(self, at: Position) -> int | None:
        """Give the count beyond which it is all the same, of the cells that a statement adds to."""
        is_tally = any(key is ANY for _, key in self._found.added_cells.get(at, ()))
        alike = is_tally and self.adds_integers(at) and not self.keeps_values and self.alike(at)
        return alike.ceiling() if alike else None

    @recorded
    def needs_no_entry(self, at: Position) -> bool:
        found = self._found.additions.get(at) or [None]
        return all(x and (x[1] or x[0].form == "counter") for x in found)

    @recorded
    def cell(self, at: Position, key: str | int) -> Cell | None:
        """Describe a cell of the container or object that an expression makes."""
        flow = bare(self._found.flows.get(at, UNKNOWN))
        return (
            self._cell(flow, key) if all(getattr(x, "position", None) == at for x in flow) else None
        )

    @recorded
    def cell_of_parameter(self, function: Position, name: str, key: str | int) -> Cell | None:
        """Describe a cell of an argument, if the function is called at most once in a game."""
        frames = self._found.activations.values()
        own = [x for x in frames if position(x.scope.code.co_filename, x.tree) == function]
        flow = bare(self.variable(function, name) or UNKNOWN)
        is_once = len(own) == 1 and not own[0].is_repeated
        return (
            self._cell(flow, key)
            if is_once and all(getattr(x, "position", None) for x in flow)
            else None
        )

    def _cell(self, flow: Flow, key: str | int) -> Cell | None:
        found, names = self._found, [Const(key), ANY]
        for box in flow:
            if box.form == "tuple" or box.is_resized or not _has_separate_cells(box):
                return None
            if not box.late_stores.isdisjoint(names) or (
                box.form == "counter" and questions_of(box)
            ):
                return None
            if kinds(found.cell(box, names[:1], None)) != WHOLE:
                return None
        own = {(box, name) for box in flow for name in names}
        additions = frozenset(at for at, cells in found.added_cells.items() if cells & own)
        if any(self.ceiling(at) is not None for at in additions):  # which needs the whole count
            return None
        return Cell(
            frozenset().union(*(x.reads.get(names[0], ()) for x in flow)),
            additions,
            frozenset(at for at, counted in found.counting.items() if counted & flow),
            any(x.stores.intersection(names) for x in flow),
        )

    @recorded
    def adds_integers(self, at: Position) -> bool:
        found = self._found.additions.get(at)
        return bool(found and None not in found)

    def _drops(self, at: Position) -> bool:
        keys, cells = self.keys_read(at), self._found.added_cells[at]
        return any(key is ANY or key.value not in (keys or ()) for _, key in cells)


def _has_separate_cells(box: Box) -> bool:
    """Tell whether each reading of the box's contents names its cell with a constant."""
    is_whole = box.form in ("list", "array") and questions_of(box) - OF_SIZE - {Question.PLACES}
    return not (box.has_escaped or box.reads.get(ANY) or is_whole)

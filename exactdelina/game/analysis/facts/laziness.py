"""`LazyFacts`: the lists whose items can be drawn as they are read."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from exactdelina.game.analysis.asking import shows_order
from exactdelina.game.analysis.facts.atoms import AtomFacts
from exactdelina.game.analysis.facts.flows import recorded
from exactdelina.game.analysis.facts.lists import ListFacts
from exactdelina.game.analysis.values import (
    ANY,
    NOTHING,
    REAL,
    UNKNOWN,
    Box,
    Position,
    bare,
    boxes,
    constants,
    is_list,
)
from exactdelina.game.runtime.questions import ORDERED, Question

_FEW_FACES = 3


class LazyFacts(ListFacts, AtomFacts):
    @cached_property
    def _made_from(self) -> dict[Box, list[tuple[Box, str]]]:
        found = defaultdict[Box, list[tuple[Box, str]]](list)
        for made, source, how in self._found.links:
            found[source].append((made, how))
        return found

    def _readings(self, box: Box, depth: int = 3) -> int | None:
        """Count the places that read a list's items one by one, or give None if any needs all."""
        derived = self._made_from.get(box, [])
        count = len(
            set().union(*box.reads.values()) - box.changes - {x.position for x, _ in derived}
        )
        for made, how in derived:
            if how == "part" and depth and self._readings(made, depth - 1) is not None:
                count += not box.starts
            elif how == "copy" and made.is_stepped:
                count += 1
            else:
                return None
        return None if box.has_escaped else count

    @recorded
    def is_read_once(self, at: Position) -> bool:
        """Guess whether no item is read twice, of the list that is made or shuffled here."""
        lists = [x for x in self._made[at] if x.form in ("list", "array")]
        lists = lists or boxes(self._found.receivers.get(at, NOTHING))
        return (
            bool(lists)
            and not self.keeps_values
            and all(
                (x.form == "list" or x.is_sample) and self._readings(x) == 1 and x.position
                for x in lists
            )
        )

    def _has_windows(self, box: Box) -> bool:
        """Tell whether it is a list of draws that is only read item by item, at varying places."""
        is_drawn = box.form == "list" and box.has_draws and not box.is_shuffled and box.position
        is_plain = is_drawn and len(box.changes) <= 1 and not self.has_atoms(box.items)
        return bool(is_plain and box.reads.get(ANY) and self._readings(box))

    @recorded
    def is_read_in_windows(self, at: Position) -> bool:
        """Guess whether the list that is made here is read from left to right, with a look back."""
        lists = [x for x in self._made[at] if x.form == "list"]
        return bool(lists) and not self.keeps_values and all(map(self._has_windows, lists))

    @recorded
    def stream_changers(self, at: Position) -> frozenset[Any] | None:
        """Give the code that changes a list of draws which is read by one loop alone."""
        flow = bare(self._found.flows.get(at, UNKNOWN))
        for x in flow:
            is_drawn = is_list(x) and x.has_draws and x.position and not x.is_shuffled
            if not is_drawn or x.reads or self._readings(x) != 1 or self.keeps_values:
                return None
        return frozenset().union(*(x.changes for x in flow))

    @cached_property
    def _lazy(self) -> set[Box]:
        """Give the lists that may be dealt from lazily, and the iterators over them."""
        found = [
            x
            for x in self._found.boxes
            if x.is_shuffled
            or self._is_long_sample(x)
            or (x.form == "list" and x.has_draws and self._readings(x) == 1)
            or self._has_windows(x)
        ]
        for box in found:
            made = self._made_from.get(box, ())
            found += (x for x, how in made if how in ("copy", "part", "steps") and x not in found)
        return set(found)

    def _is_long_sample(self, box: Box) -> bool:
        """Tell whether it is a sample whose items are read one by one, and in their order."""
        if not box.is_sample or self.keeps_values or self.has_atoms(box.items):
            return False
        is_listlike = box.form == "list" or not box.changes
        return is_listlike and shows_order(box) and self._readings(box) is not None

    @recorded
    def is_dealt_lazily(self, at: Position) -> bool:
        lists = [x for x in self._made[at] if x.form in ("list", "array")]
        return bool(lists) and all(map(self._is_long_sample, lists))

    @recorded
    def may_be_lazy(self, at: Position) -> bool:
        return not self._lazy.isdisjoint(self._found.flows.get(at, ()))

    @recorded
    def is_drawn_one_by_one(self, at: Position) -> bool:
        """Tell whether a call's independent draws are better made in a loop."""
        source, asked = self._found.sources.get(at), self.asked(at)
        if not (self._found.handfuls.get(at) and source and asked):
            return False
        faces = constants(source.outcomes, of_atoms=True)
        is_wide = faces is None or len(faces) > _FEW_FACES
        return (asked.is_short and is_wide) or self.is_read_once(at) or bool(self.atom(at))

    @recorded
    def is_uniform_handful(self, at: Position) -> bool:
        """Tell whether a call gives uniform numbers whose order is never seen."""
        source, asked = self._found.sources.get(at), self.asked(at)
        is_uniform = at in self._found.handfuls and source and source.outcomes == REAL
        return bool(is_uniform and asked and asked.questions & ORDERED <= {Question.ROUNDING})

"""`Arrays`: what NumPy's functions of one array do with flows."""

from abc import ABC

from exactdelina.game.analysis.calls import Calls
from exactdelina.game.analysis.entering import Arguments
from exactdelina.game.analysis.values import (
    BOOL,
    INTEGERS,
    NOTHING,
    NUMBERS,
    REAL,
    WHOLE,
    Box,
    Flow,
    bare,
    kinds,
)
from exactdelina.game.runtime.questions import Question


class Arrays(Calls, ABC):
    def middle(self, view: Box) -> Flow:
        """Give the median of some floats."""
        self.use(view.items)
        self.ask(view, Question.COUNTS)
        self.ask(view, Question.RANKS)
        self.risks += 1
        return REAL

    def reduced(self, name: str, args: Arguments) -> Flow | None:
        """Give the flow of one of NumPy's functions of an array, or of its methods."""
        if len(args.flows) != 1 or args.options:
            return None
        node, view = args.node, self.viewed(args.nodes[0], args.flows[0])
        forms = {getattr(x, "form", "") for x in bare(args.flows[0])}
        is_flat = kinds(view.items) <= INTEGERS or (
            forms == {"array"} and kinds(view.items) <= NUMBERS
        )
        if not forms <= {"list", "array", "tuple"} or not is_flat:
            return None
        if forms != {"array"} and len(kinds(view.items)) > 1:  # its items would be converted
            return None
        if name in ("array", "copy", "tolist", "asarray"):
            made = self.made_from(node, "list" if name == "tolist" else "array", view, "array")
            return Flow([made]) | (
                args.flows[0] if name == "asarray" and "array" in forms else NOTHING
            )
        if name in ("any", "all", "count_nonzero"):
            self.truth(view.items)
            self.ask(view, Question.COUNTS if name == "count_nonzero" else Question.MEMBERS)
            return WHOLE if name == "count_nonzero" else BOOL
        if name in ("max", "min", "amax", "amin"):
            self.ask(view, Question.MAX if "max" in name else Question.MIN)
            self.risks += 1
            return self.ranked(view.items)
        if name in ("sum", "mean"):
            is_whole = kinds(view.items) <= INTEGERS
            self.use(view.items)
            self.ask(view, Question.COUNTS if kinds(view.items) == BOOL else Question.SUM)
            if not is_whole:
                self.ask(view, Question.ROUNDING)
            if name == "mean":
                self.ask(view, Question.LEN)
            return WHOLE if is_whole and name == "sum" else REAL
        if name == "median" and kinds(view.items) == REAL:
            return self.middle(view)
        if name == "bincount" and kinds(view.items) == WHOLE:
            self.put(made := self.box(node, "array"), WHOLE)
            self.ask(view, Question.COUNTS)
            self.hashed(view.items)
            self.bin_counts.add((made, view))
            self.risks += 1
            made.sizes.add(None)
            return Flow([made])
        if name == "unique":
            made = self.made_from(node, "array", view, "distinct")
            self.hashed(view.items)
            made.is_sorted = True
            return Flow([made])
        if name == "sort" and args.nodes[0] is not getattr(node.func, "value", None):
            self.ranked(view.items)
            return Flow([self.made_from(node, "array", view, "sorted")])
        return None

"""`Analysis`: the flows of a whole game, followed again and again until nothing new is found.

Each pass covers every path, so the last one holds for every run. Then each question about a
container is passed back to those that it was made from, and the symmetries are checked.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from operator import contains, eq
from types import CellType, FunctionType
from typing import Any

from exactdelina.game.analysis.asking import pass_back, questions_of, shows_order
from exactdelina.game.analysis.entering import Arguments, TooComplexError
from exactdelina.game.analysis.library import Library
from exactdelina.game.analysis.values import (
    ANY,
    Atom,
    Box,
    Closure,
    Const,
    Flow,
    bare,
    boxes,
    constant,
    union,
)
from exactdelina.game.frontend.scope import Scope, WholeProgram
from exactdelina.game.runtime.alike import hooks_of, is_written
from exactdelina.game.runtime.heap.constants import is_fixed
from exactdelina.game.runtime.heap.kinds import Namespace
from exactdelina.game.runtime.heap.reach import CALLED_BY_PYTHON
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.questions import GAP, ORDERED, Question

Start = tuple[Sequence[Any], Mapping[str, Any]]  # the arguments of one call of the game
_MOST_PASSES = 30
_PLAIN_BASES = "object", "tuple", "Enum", "IntEnum", "StrEnum", "ReprEnum", "int", "str", "ABC"


class Analysis(Library):
    has_given_up = False

    def __init__(self, heap: Heap, survey: WholeProgram, may_commute: bool) -> None:
        super().__init__(heap, survey)
        self.may_commute = may_commute
        self.unordered_risks, self.drained, self.activations = set(), set(), {}
        self.recursive, self.ordered_views = set(), list[Box]()
        self.additions, self.handfuls, self.loose_attributes = {}, {}, set()

    def run(
        self, function: Any, scope: Scope | None, starts: Iterable[Start], keeps_values: bool
    ) -> None:
        self._open_hidden_callees()
        for _ in range(_MOST_PASSES):
            self.has_grown = False
            self.counted.clear()
            for args, options in starts:
                self._start(function, scope, args, options)
            self._follow_open()
            if self.has_handlers and self.may_commute and self.unordered_risks:
                self.may_commute, self.has_grown = False, True
            if not self.has_grown and not self._open_the_rest():
                break
        else:
            raise TooComplexError
        self._settle(is_strict=False)
        self.ordered_views = [x for x in self.boxes if x.form == "view" and shows_order(x)]
        if keeps_values:
            self._ask_for_the_player()
        self._settle(is_strict=True)
        self._break_symmetries()

    def _ask_for_the_player(self) -> None:
        """Keep whole what a strategy could not label, which is all but a variable's own list."""
        named = union(flow for key, flow in self.held.items() if len(key) == 3)
        holders = (x for x in self.boxes if x.form != "view")
        inside = union(y for x in holders for y in (x.items, *x.cells.values()))
        for box in boxes(named | inside):
            if box.form == "tuple" and box not in inside:
                box.asked[Question.COUNTS].add(None)
            elif box.form in ("tuple", "array") or (box.form == "list" and box in inside):
                box.asked[Question.ORDER].add(None)

    def _settle(self, is_strict: bool) -> None:
        """Work out the questions and observations that depend on others, until none is new."""
        size = None
        while size != (size := self._size()):
            self._ask_of_joins()
            self._ask_of_rankings()
            pass_back(self.boxes, self.links, is_strict)
            self._observe_tallied()
            for box in self.boxes:
                if box.loses_first and shows_order(box):
                    self.escape(box.items - bare(box.items))

    def _size(self) -> int:
        seen = sum(len(x.observations) + x.is_seen for x in self.sources.values())
        return seen + sum(len(askers) for box in self.boxes for askers in box.asked.values())

    def _ask_of_rankings(self) -> None:
        """Ask for a Counter's order, unless only the counts of its `most_common` are read."""
        for pair, counter in self.rankings:
            if questions_of(pair) - {Question.PLACES} or pair.reads.keys() - {Const(1)}:
                counter.asked[Question.ORDER].add(None)

    def _start(self, function: Any, scope: Scope | None, args: Sequence[Any], options: Any) -> None:
        flows = [self.abstract(x) for x in args]
        named = {name: self.abstract(x) for name, x in options.items()}
        self.obtained.add(id(function))
        if scope and type(function) is FunctionType and is_written(function):
            self.file = scope.code.co_filename
            given = Arguments(scope.tree, [scope.tree] * len(flows), flows, named)
            if (result := self.enter_function(function, given, scope)) is not None:
                return self._returned(result, set())
        self.escape(union([constant(function), *flows, *named.values()]))

    def _returned(self, flow: Flow, seen: set[Box]) -> None:
        """Note that the flow is the game's result, in which a set has no order."""
        for value in flow:
            if type(value) is not Box or value.form != "set":
                self.escape(Flow([value]))
            elif value not in seen:
                self.ask(value, Question.MEMBERS)
                self._returned(value.items, seen | {value})

    def _open_hidden_callees(self) -> None:
        """Open the code that can be called where the source does not show it."""
        reach = self.reach
        for function in reach.functions:
            if id(function) in reach.met_twice:
                self.escape(constant(function))
        held = reach.pinned.union(
            *(map(id, x.start) for x in self.heap.holders.values() if self._may_hide(x.value))
        )
        is_dynamic = reach.has_library or reach.goes_by_name
        makes_objects = not reach.used_names.isdisjoint(
            ["type", "__class__", "replace", "__subclasses__"]
        )
        for cls in reach.classes:
            is_called = any(is_fixed(x) and x.__name__ not in _PLAIN_BASES for x in cls.__mro__)
            for name, code in vars(cls).items():
                is_special = name in hooks_of(cls) or name in (*CALLED_BY_PYTHON, "__new__")
                if (
                    is_dynamic or is_called or is_special or type(code) is property
                ) and code in self.methods_named(name):
                    self.escape(constant(code))
            if is_dynamic or makes_objects or id(cls) in held or type(cls) is not type:
                self.escape(constant(cls))

    def _may_hide(self, holder: Any) -> bool:
        """Tell whether the analysis may lose track of what a part of the heap holds."""
        if type(holder) is Namespace:
            assigned = self.survey.names.set_globals | self.survey.names.set_attributes
            return isinstance(holder.holder, type) or not assigned.isdisjoint(holder.names)
        return type(holder) is not CellType or bool(self.survey.names.set_cells)

    def _follow_open(self) -> None:
        for code in list(self.open):
            self.calls, self.loops = (), (None,)
            is_closure = type(code) is Closure
            found = (
                self.enter_closure(code, None) if is_closure else self.enter_function(code, None)
            )
            self.escape(found or Flow())
        self.loops = ()

    def _open_the_rest(self) -> bool:
        """Open each function that was reached in some way that has not been followed."""
        for function in self.reach.functions:
            if id(function) not in self.obtained:
                self.escape(constant(function))
        return self.has_grown

    @cached_property
    def boxes(self) -> list[Box]:
        return [x for x in self.made.values() if type(x) is Box]

    def _ask_of_joins(self) -> None:
        """Ask for the order of what is joined, unless the text is only searched for constants."""
        for view, source in self.joins:
            firsts = [observation[0] for observation in source.observations]
            patterns = [x.after[0].value for x in firsts if x.function is contains and x.after]
            is_plain = all(type(x) is str and GAP not in x for x in patterns)
            if source.is_seen or source.is_ranked or len(patterns) < len(firsts) or not is_plain:
                view.asked[Question.ORDER].add(None)
            else:
                view.asked[Question.PATTERNS].add(None)
                view.patterns |= frozenset(patterns)
        for made, joined, how in self.links:
            if made.form == "view" and how == "copy":
                joined.patterns |= made.patterns

    def _observe_tallied(self) -> None:
        """Observe what a `Counter` has counted: if only some keys are read, whether it is those."""
        for box, tags in self.tallied.items():
            if questions_of(box) or box.reads.get(ANY) or box.changes:
                self.escape(tags)
            for key in box.reads.keys() - {ANY}:
                self.related(eq, tags, Flow([key]))

    def _break_symmetries(self) -> None:
        for counts, view in self.bin_counts:  # only the highest count is free of the atoms' names
            domains = (x.domain for x in view.items if type(x) is Atom)
            if questions_of(counts) - {Question.MAX} or any(x[0] < 0 for x in domains):
                self.escape(view.items)
        for box in self.boxes:
            atoms = [x for x in box.indices if type(x) is Atom]
            self.meet(box.indices)
            if not all(_is_symmetric(box, atom) for atom in atoms):
                self.escape(box.indices)
            if shows_order(box):
                if box.lists_domain:
                    box.lists_domain.root.is_broken = True
                if box.form in ("set", "dict", "counter") or box.is_sorted:
                    self.escape(Flow(x for x in box.items if type(x) is Atom))
        tables = (
            x for x in boxes(self.lasting) if x.lists_domain and x.form == "list" and not x.changes
        )
        for atom in self.atoms_in(self.lasting.difference(tables)):
            atom.symmetry.root.is_broken = True

    def atoms_in(self, flow: Flow) -> Iterator[Atom]:
        return (x for x in self.within(flow) if type(x) is Atom)

    def within(self, flow: Flow) -> list[Any]:
        """Give all that a value may be, hold or be indexed by."""
        found, seen = list(flow), set(flow)
        for value in found:
            if type(value) is Box:
                new = union([value.items, value.indices, *value.cells.values()]) - seen
                found += new
                seen |= new
        return found


def analysed(
    heap: Heap,
    survey: WholeProgram,
    root: tuple[Any, Scope | None, Sequence[Start]],
    may_commute: bool,
    keeps_values: bool,
) -> Analysis:
    """Analyse a game's function, in any scope of its own, for some starts."""
    try:
        (found := Analysis(heap, survey, may_commute)).run(*root, keeps_values)
    except (TooComplexError, RecursionError):
        found = Analysis(heap, survey, may_commute)
        found.is_partial = found.has_given_up = True
    return found


def _is_symmetric(box: Box, atom: Atom) -> bool:
    """Tell whether a list is made with equal items at all the atom's places, and keeps no order."""
    domain, asked = atom.domain, questions_of(box)
    return (
        type(domain) is range
        and domain.start >= max(box.starts, default=0)
        and all(size is not None and size >= domain.stop for size in box.sizes or [None])
        and not any(type(x) is Const and type(x.value) is int and x.value < 0 for x in box.indices)
        and not (box.is_resized or asked & (ORDERED - {Question.PLACES}))
    )

"""`Store`: all that the analysis has found so far. It only ever grows.

What is not understood *escapes*. An escaped box may be asked anything and may hold anything, an
escaped draw is seen as it is, and an escaped function may be called with anything.
"""

import ast
import enum
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from types import FunctionType, MethodType, ModuleType
from typing import Any, Literal

from exactdelina.game.analysis.values import (
    ANY,
    NOTHING,
    UNKNOWN,
    WHOLE,
    Atom,
    Box,
    Closure,
    Const,
    Flow,
    Form,
    Kind,
    Position,
    Source,
    Symmetry,
    Tag,
    bare,
    constant,
    domain_of,
    kind_of,
    position,
    union,
)
from exactdelina.game.frontend.scope import WholeProgram
from exactdelina.game.runtime.alike import Operation, hooks_of
from exactdelina.game.runtime.draws.standard import GENERATORS
from exactdelina.game.runtime.heap.constants import is_fixed, is_immutable
from exactdelina.game.runtime.heap.roots import Heap
from exactdelina.game.runtime.origins import owner_of_module
from exactdelina.game.runtime.questions import Question

# How one box is made from another: with the same items; as a slice; with an item for each, or for
# each entry; with the distinct ones; by counting them; sorted; as an array; or step by step.
Link = Literal["copy", "part", "map", "entries", "distinct", "tally", "sorted", "array", "steps"]
_MOST_CONSTANTS, _LONGEST_CHAIN, _LARGEST_BOXED, _MOST_PLACES = 8, 4, 400, 6
_FORMS: dict[type, Form] = {
    list: "list",
    set: "set",
    dict: "dict",
    Counter: "counter",
}


def is_generator(value: Any) -> bool:
    return type(value) in GENERATORS or type(value).__name__ == "IdealGenerator"


def is_plain_class(cls: Any) -> bool:
    """Tell whether its objects are no more than their attributes."""
    return (
        type(cls) is type
        and all("__new__" not in vars(base) for base in cls.__mro__[:-1])
        and all(owner_of_module(base.__module__) == "user" for base in cls.__mro__[:-1])
        and not any("attr" in name or name == "__del__" for name in hooks_of(cls))
    )


class Store:
    """`file` and `calls` say where the analysis is. `effects`, `risks` and `draws` count what may
    change something, raise, or draw, so that a loop can tell whether its turns commute.
    """

    def __init__(self, heap: Heap, survey: WholeProgram) -> None:
        self.heap, self.survey, self.reach = heap, survey, heap.reach
        self.file, self.calls = "", tuple[ast.AST, ...]()
        self.has_grown = False
        self.effects = self.risks = self.draws = 0
        self.excused = Counter[Box]()  # the effects that commute between the turns of a view
        self.looked: list[Box] = []
        self.added_to: list[tuple[Box, Link]] = []
        self.made: dict[Hashable, Any] = {}
        self.held: dict[tuple[Any, ...], Flow] = {}  # by variables, and by the results of calls
        self.flows: dict[Position | None, Flow] = {}
        self.sources: dict[Position, Source] = defaultdict(Source)
        self.links: set[tuple[Box, Box, Link]] = set()  # (what is made, from what, how)
        self.open: dict[Any, None] = {}  # the functions and closures that have escaped
        self.obtained: set[int] = set()  # the ids of the functions that have been followed
        self.assigned_attributes: set[str] = set()  # other than by a constructor
        self.lasting: Flow = NOTHING  # what the heap or a closure holds
        self.receivers: dict[Position, Flow] = defaultdict(Flow)  # of methods, and of shuffles
        self.added_cells: dict[Position, set[tuple[Box, Any]]] = defaultdict(set)
        self.has_unknown_set_operation = False
        self.tallied: dict[Box, Flow] = defaultdict(Flow)  # the tags of what a Counter counts
        self.rankings: set[tuple[Box, Box]] = set()  # the pairs from `most_common`, and its Counter
        self.bin_counts: set[tuple[Box, Box]] = set()  # what `bincount` gives, and its view
        self.spoken_at: dict[Position, Flow] = defaultdict(Flow)
        self.printing: set[Position] = set()  # the operations whose text is only printed
        self.joins: set[tuple[Box, Source]] = set()  # the views that are joined into some text
        self.loops: tuple[Position | None, ...] = ()  # that the analysis is inside
        self.counting: dict[Position | None, set[Box]] = defaultdict(set)  # what each loop adds to
        self.counted: set[Box] = set()  # what has been added to so far in this pass
        self._escaped: set[Any] = set()
        self._tables: dict[int, tuple[Any, Flow]] = {}

    def at(self, node: ast.AST) -> Position:
        return position(self.file, node)

    def box(self, node: ast.AST, form: Form, cls: Any = None) -> Box:
        """Give the box that a node makes in the present chain of calls."""
        if (found := self.made.get(key := (node, self.calls, form, cls))) is None:
            found = self.made[key] = Box(form, self.at(node), cls)
        return found

    def symmetry(self, node: object) -> Symmetry:
        return self.made.setdefault((node, self.calls), Symmetry())  # type: ignore[no-any-return]

    def tag(self, node: ast.AST, outcomes: Flow) -> Flow:
        """Give the outcomes of the source at a node, with its tag."""
        source = self.sources[self.at(node)]
        source.outcomes = self.joined(source.outcomes, bare(outcomes))
        return outcomes if source.is_seen else outcomes | {Tag(source)}

    def joined(self, old: Flow, new: Flow) -> Flow:
        """Give the union. Past a few constants, a new one is only known by its kind."""
        if new <= old:
            return old
        known = sum(type(x) is Const for x in old)
        fresh = [x for x in new - old if type(x) is Const]
        if known + len(fresh) > _MOST_CONSTANTS:
            self.escape(Flow(fresh))
            new = new.difference(fresh).union(map(kind_of, fresh))
        self.has_grown |= not new <= old
        return old | new

    def hold(self, key: tuple[Any, ...], flow: Flow) -> Flow:
        found = self.held[key] = self.joined(self.held.get(key, NOTHING), flow)
        return found

    def name(self, flow: Flow) -> None:
        """Note that a variable or a container holds the value.

        An iterator can then be left part-way, and so shows the order of its items.
        """
        for value in flow:
            if type(value) is Tag:
                value.source.is_named = True
            elif type(value) is Box and value.form == "iterator":
                self.ask(value, Question.ORDER)

    def put(self, box: Box, flow: Flow, key: Hashable = None) -> None:
        """Add to a box's items, or to the cell with a key."""
        self.name(flow)
        if box.has_escaped:
            self.escape(flow)
        elif key is None:
            box.items = self.joined(box.items, flow)
        else:
            box.cells[key] = self.joined(box.cells.get(key, NOTHING), flow)

    def ask(self, box: Box, question: Question, asker: Position | None = None) -> None:
        box.asked[question].add(asker)
        self.looked.append(box)

    def escape(self, flow: Flow) -> Flow:
        """Let the values go where they cannot be followed, and give what may come back."""
        for value in flow:
            cls = type(value)
            if cls is Tag:
                self.observe(value)
            elif cls is Atom:
                value.symmetry.root.is_broken = True
            elif cls is not Kind and value not in self._escaped:
                self._escaped.add(value)
                self._escape_whole(value)
        return UNKNOWN

    def has_escaped(self, value: Any) -> bool:
        return value in self._escaped

    def _escape_whole(self, value: Any) -> None:
        if type(value) is Box:
            value.has_escaped = self.has_grown = True
            contents = union([value.items, *value.cells.values()])
            value.items, value.cells[ANY] = value.items | UNKNOWN, UNKNOWN
            self.escape(contents | (constant(value.cls) if value.cls else NOTHING))
        elif type(value) is Closure:
            self.open[value], self.has_grown = None, True
        elif type(value) is Const:
            self._escape_constant(value.value)

    def _escape_constant(self, value: Any) -> None:
        if type(value) is FunctionType and value in self.reach.functions:
            self.open[value], self.has_grown = None, True
        elif type(value) in (MethodType, classmethod, staticmethod):
            self.escape(constant(value.__func__))
            self.escape(self.abstract(getattr(value, "__self__", None)))
        elif type(value) is property:
            self.escape(union(map(constant, (value.fget, value.fset, value.fdel))))
        elif isinstance(value, type) and value in self.reach.classes:
            for name in "__init__", "__post_init__":
                self.escape(constant(getattr(value, name, None)))
        elif isinstance(value, tuple | list | dict) and not is_immutable(value):
            parts = [*value, *value.values()] if isinstance(value, dict) else value
            self.escape(union(self.abstract(x) for x in parts if not is_immutable(x)))

    def observe(self, tag: Tag, *more: Operation) -> None:
        """Note that the code sees a tag's value, after any more operations."""
        if more or not tag.is_shifted:
            tag.source.observations.add((*tag.operations, *more))
        else:
            tag.source.is_seen = True

    def carried(self, flow: Flow, operation: Operation) -> Flow:
        """Give the flow's tags after one more operation. A chain that gets long is observed."""
        found = []
        for tag in (x for x in flow if type(x) is Tag and not x.source.is_seen):
            if len(tag.operations) < _LONGEST_CHAIN:
                found.append(Tag(tag.source, (*tag.operations, operation)))
            else:
                self.observe(tag)
            self.may_raise(tag, operation)
        return Flow(found)

    def may_raise(self, tag: Tag, operation: Operation) -> None:
        """Observe whether an operation succeeds, as its value may go unused."""
        if not (operation.rises and all(x.rises for x in tag.operations)):
            self.observe(tag, operation, Operation(type))

    def meet(self, flow: Flow) -> None:
        """Note that these values are tested for equality with each other.

        Atoms stay symmetric only among themselves, and beside constants, which they pin.
        """
        values = bare(flow)
        atoms = [x for x in values if type(x) is Atom]
        self.escape(Flow(x for x in values if type(x) in (Box, Closure)))
        if not atoms:
            return
        root, domain = atoms[0].symmetry.root, atoms[0].domain
        for value in values:
            if type(value) is Atom and (other := value.symmetry.root) is not root:
                other.parent = root
                root.is_broken |= other.is_broken
                root.pins |= other.pins
            if type(value) is Atom:
                root.is_broken |= value.domain != domain
            elif (
                type(value) is not Const
                or hooks_of(type(value.value))
                or not isinstance(value.value, int | str | None)
            ):
                root.is_broken = True
            elif isinstance(value.value, type(domain[0])) and value.value in domain:
                root.pins.add(domain.index(value.value))

    def abstract(self, value: Any) -> Flow:
        """Give the flow for a value of the heap.

        One that can change is followed only if there is a single way to reach it.
        """
        cls = type(value)
        if cls is FunctionType:
            self.obtained.add(id(value))
        if self._is_constant(value):
            return constant(value)
        if (key := id(value)) in self.made:
            return Flow([self.made[key]])
        form = "object" if is_plain_class(cls) else _FORMS.get(cls)
        if form is None or key in self.reach.met_twice or key not in self.heap.holders:
            return UNKNOWN
        if not hasattr(value, "__dict__") if form == "object" else len(value) > _LARGEST_BOXED:
            return UNKNOWN
        if form == "object" and any("__slots__" in vars(base) for base in cls.__mro__):
            return UNKNOWN
        box = self.made[key] = Box(form, None, cls if form == "object" else None)
        self.lasting |= {box}
        if form != "object":
            whole = self.whole_domain(box, box, value) if form == "list" else None
            self.put(box, whole or self.of_values(list(value)))
        if form == "counter":
            self.put(box, WHOLE, ANY)
        cells = vars(value) if form == "object" else value if isinstance(value, dict) else {}
        for name, part in cells.items():
            self.put(box, self.abstract(part), Const(name) if type(name) is str else ANY)
        return Flow([box])

    def _is_constant(self, value: Any) -> bool:
        if type(value) in (list, dict):
            holder = self.heap.holders.get(id(value))
            is_known = id(value) in self.heap.constants.by_id
            return is_known and (holder is None or holder not in self.heap.watched)
        if type(value) in (tuple, FunctionType, MethodType) or isinstance(value, type | ModuleType):
            return True
        return is_immutable(value) or is_fixed(value) or is_generator(value)

    def of_values(self, values: Sequence[Any]) -> Flow:
        """Give one flow for several values of the heap."""
        found = union(map(self.abstract, values))
        if len(found) <= _MOST_CONSTANTS:
            return found
        cls = type(first := values[0])
        if (
            isinstance(first, tuple)
            and len(first) <= _MOST_PLACES
            and not hooks_of(cls)
            and all(type(x) is cls and len(x) == len(first) for x in values)
        ):
            key = found, "rows"
            box = self.made.setdefault(key, Box("tuple", None, None if cls is tuple else cls))
            for place, column in enumerate(zip(*values, strict=True)):
                self.put(box, flow := self.of_values(column), Const(place))
                self.put(box, flow)
            return Flow([box])
        return self.joined(NOTHING, found)

    def of_table(self, table: Any, values: bool = False) -> Flow:
        """Give the items of a constant collection, or the values of a dict."""
        if (found := self._tables.get(key := 2 * id(table) + values)) is None:
            parts = list(table.values() if values else table)
            found = self._tables[key] = table, self.of_values(parts)
        return found[1]

    def whole_domain(self, box: Box, node: object, values: Any) -> Flow | None:
        """Give an atom for the items of a box that lists each member of a domain once."""
        if isinstance(values, enum.EnumMeta) or not (domain := domain_of(values)):
            return None
        box.lists_domain = self.symmetry(node)
        return Flow([Atom(box.lists_domain, domain, is_listed=True)])

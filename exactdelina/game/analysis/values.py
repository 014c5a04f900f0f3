"""The abstract values. A `Flow` is a set of them, which covers all that an expression can be."""

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from operator import add, sub
from types import MethodType
from typing import Any, Literal, NamedTuple

from exactdelina.base.layout import words
from exactdelina.game.runtime.alike import Observation
from exactdelina.game.runtime.context import WHOLE_TYPES
from exactdelina.game.runtime.heap.constants import value_key
from exactdelina.game.runtime.questions import Question

Position = tuple[str, int, int, int | None, int | None]
Flow = frozenset[Any]
Domain = range | tuple[Any, ...]
ANY: ast.AST = ast.Pass()  # the key of the cell that stands for all keys which are not constants
# These functions and methods never show the order of a set that they are given.
BLIND = words(
    "len sum max min sorted set frozenset any all bool copy deepcopy type isinstance add discard "
    "remove append update union intersection difference symmetric_difference issubset issuperset "
    "isdisjoint difference_update intersection_update get setdefault count index __init__ replace "
    "debug info warning error choose"
)
FEW_DRAWS = 3  # a list of no more gains nothing from being lazy
_FEW_VALUES = 16


def position(file: str, node: Any) -> Position:
    return file, node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


class Kind(Enum):
    """A kind is any value of some types. What is `UNKNOWN` may be anything that has escaped."""

    WHOLE = auto()
    BOOL = auto()
    REAL = auto()
    TEXT = auto()
    UNKNOWN = auto()


NOTHING = Flow()
WHOLE, BOOL, REAL, TEXT, UNKNOWN = (Flow([kind]) for kind in Kind)
INTEGERS = WHOLE | BOOL
NUMBERS = INTEGERS | REAL


class Const:
    """This is one value: plain data, a table that is never written, or code."""

    __slots__ = ("_key", "value")

    def __init__(self, value: Any) -> None:
        self.value, self._key = value, _identity(value)

    def __eq__(self, other: object) -> bool:
        return type(other) is Const and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)


def _identity(value: Any) -> Hashable:
    cls: Any = type(value)
    if cls in (int, str, bool):
        return cls, value
    if cls is tuple:
        return cls, *map(_identity, value)
    if cls is MethodType:
        return id(value.__func__), id(value.__self__)
    return value_key(value) or id(value)


def constant(value: Any) -> Flow:
    return Flow([Const(value)])


NONE = constant(None)


@dataclass(eq=False)
class Source:
    """A source is a place where values can be swapped for others: a draw, or a list's items.

    It `is_seen` once its values are used as they are. It `is_named` once a variable or a container
    has held one.
    """

    observations: set[Observation] = field(default_factory=set)
    outcomes: Flow = NOTHING
    is_seen: bool = False
    is_ranked: bool = False
    is_named: bool = False
    is_count: bool = False  # its values are a cell's, after an addition


class Tag(NamedTuple):
    """It rides along in a flow, to say that the value may be a source's, after these operations."""

    source: Source
    operations: Observation = ()

    @property
    def is_shifted(self) -> bool:
        """Tell whether it is at most moved by a constant, and so shows the value as it is."""
        return all(x.rises and x.function in (add, sub) for x in self.operations)


class Stale(NamedTuple):
    """It rides along with a variable that some turn of this loop may have assigned."""

    loop: "Box"


@dataclass(eq=False)
class Symmetry:
    """It holds atoms that meet each other, and whose names could all be permuted at once.

    `pins` are the places in the domain of those that the code names as constants. Symmetries are
    joined as in union-find.
    """

    parent: "Symmetry | None" = None
    is_broken: bool = False
    pins: set[int] = field(default_factory=set)

    @property
    def root(self) -> "Symmetry":
        return self.parent.root if self.parent else self


class Atom(NamedTuple):
    """This is a member of a domain in which no member is favoured, as in a uniform draw.

    If it `is_listed`, it comes from a list of the whole domain.
    """

    symmetry: Symmetry
    domain: Domain
    is_shifted: bool = False
    is_listed: bool = False


class Uniform(NamedTuple):
    """This is `random()` times a constant."""

    scale: int


Form = Literal["list", "array", "tuple", "set", "dict", "counter", "object", "iterator", "view"]


@dataclass(eq=False)
class Box:
    """A box stands for the containers that one expression makes, in one chain of calls.

    A view is one pass over some containers. `items` are what a pass gives, and `cells` what keys
    and attributes do. `asked`, `reads` and `changes` have the positions of the code that does so.
    """

    form: Form
    position: Position | None
    cls: Any = None
    items: Flow = NOTHING
    cells: dict[Any, Flow] = field(default_factory=dict)
    asked: dict[Question, set[Any]] = field(default_factory=lambda: defaultdict(set))
    last: int = 0  # how many items are read from the end
    reads: dict[Any, set[Any]] = field(default_factory=lambda: defaultdict(set))
    stores: set[Hashable] = field(
        default_factory=set
    )  # the keys that are assigned after its making
    changes: set[Any] = field(default_factory=set)
    indices: Flow = NOTHING
    starts: set[int] = field(default_factory=set)  # of the slices that run to its end
    sizes: set[int | None] = field(default_factory=set)  # None unless it is made of equal items
    lists_domain: Symmetry | None = None  # its items are a whole domain, in the domain's order
    has_escaped: bool = False
    is_resized: bool = False
    is_shuffled: bool = False
    is_sorted: bool = False
    is_sample: bool = False
    is_drawn_from: bool = False
    loses_items: bool = False
    loses_first: bool = False  # of the cards that equal one which was drawn
    patterns: frozenset[str] = frozenset()
    late_stores: set[Hashable] = field(default_factory=set)  # those that may follow an addition
    has_draws: bool = False  # it is filled with more than a few
    additions: set[bool] = field(default_factory=set)  # whether each one to a cell has a default
    # The rest is for views.
    is_distinct: bool = True
    is_stepped: bool = False  # its items are taken one at a time, by a loop
    keeps_items: bool = False  # what is made from it has some of the very same items
    has_ties_checked: bool = False  # a set's order is dealt with at run time


@dataclass(eq=False)
class Closure:
    """This is a function that is defined inside another, with the frame that it was made in."""

    node: ast.FunctionDef | ast.Lambda
    frame: Any
    defaults: dict[str, Flow]


def boxes(flow: Flow) -> list[Box]:
    return [x for x in flow if type(x) is Box]


def is_list(value: Any) -> bool:
    """Tell whether an abstract value is a list all of whose uses are known."""
    return type(value) is Box and value.form == "list" and not value.has_escaped


def bare(flow: Flow) -> Flow:
    """Give the flow without what only rides along."""
    return Flow([x for x in flow if type(x) is not Tag and type(x) is not Stale])


def kind_of(value: Any) -> Kind:
    """Give the kind that covers an abstract value."""
    cls = type(value)
    if cls is Kind:
        return value  # type: ignore[no-any-return]
    if cls is Atom:
        return Kind.TEXT if type(value.domain[0]) is str else Kind.WHOLE
    if cls is not Const:
        return Kind.REAL if cls is Uniform else Kind.UNKNOWN
    cls = type(value.value)
    return Kind.WHOLE if cls in WHOLE_TYPES else _KINDS.get(cls, Kind.UNKNOWN)


_KINDS: dict[type, Kind] = {bool: Kind.BOOL, str: Kind.TEXT, float: Kind.REAL, Fraction: Kind.REAL}


def kinds(flow: Flow) -> Flow:
    return Flow([kind_of(x) for x in flow if type(x) is not Tag and type(x) is not Stale])


def constants(flow: Flow, of_atoms: bool = False) -> list[Const] | None:
    """Give all the values that a flow can have, or None if they are not known.

    A tagged value is not known, as another of its class may take its place.
    """
    if any(type(x) is Tag and not x.source.is_seen for x in flow):
        return None
    found = list[Const]()
    for value in bare(flow):
        if type(value) is Const:
            found.append(value)
        elif of_atoms and type(value) is Atom and len(value.domain) <= _FEW_VALUES:
            found += map(Const, value.domain)
        else:
            return None
    return found


def only_integer(flow: Flow) -> int | None:
    found = constants(flow)
    return found[0].value if found and len(found) == 1 and type(found[0].value) is int else None


def domain_of(values: Sequence[Any]) -> Domain | None:
    """Give distinct integers or strings in a standard form, or None for any other values."""
    if type(values) is range:
        is_small = abs(values.stop - values.start) < 2**62
        return values if is_small and values.step == 1 and len(values) > 2 else None
    if len(values) < 3 or set(map(type, values)) not in ({int}, {str}):
        return None
    ordered = tuple(sorted(set(values)))
    if len(ordered) < len(values):
        return None
    is_run = type(ordered[0]) is int and ordered[-1] - ordered[0] == len(ordered) - 1
    return range(ordered[0], ordered[-1] + 1) if is_run else ordered


def union(flows: Iterable[Flow]) -> Flow:
    return NOTHING.union(*flows)

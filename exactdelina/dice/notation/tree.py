"""The syntax tree. A constant is a plain `int`.

Nodes compare by kind and content, and not by where they stand. Whatever walks the tree ends its
`match` with `assert_never`, so mypy names each place that a new kind of node still lacks.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
BOUNDS = "<", "<=", "=", ">=", ">"  # the relations that may pick faces
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
}
REAL = "÷"  # a division inside floor or ceil, until the parser has rewritten those
FUDGE = (-1, 0, 1)
SYMBOLIC = "S"


class Condition(NamedTuple):
    relation: str  # "<=", "=" or ">="
    target: int

    def matches(self, face: Any) -> Any:
        return RELATIONS[self.relation](face, self.target)


class Reroll(NamedTuple):
    once: bool
    condition: Condition


class Clamp(NamedTuple):
    """A face beyond either end counts as that end."""

    low: int | None
    high: int | None

    def of(self, face: int) -> int:
        face = face if self.low is None else max(face, self.low)
        return face if self.high is None else min(face, self.high)


class Explode(NamedTuple):
    compound: bool
    condition: Condition | None  # None is the highest face
    after_keep: bool = False
    penetrates: bool = False  # each extra die counts 1 less
    once: bool = False  # an extra die does not explode


class Keep(NamedTuple):
    """A drop of the highest may `also` drop that many of the lowest."""

    drop: bool
    highest: bool
    amount: int
    also: int = 0

    def kept(self, size: int) -> int:
        """How many of a pool of that size remain."""
        return max(size - self.amount - self.also, 0) if self.drop else min(self.amount, size)

    def keeps_highest(self) -> bool:
        """From which end the kept dice are counted, once `also` are passed over there."""
        return self.highest != self.drop


class Count(NamedTuple):
    """A value scores 1 if it is a `hit`, and −1 if it is a `miss`. None is both."""

    hit: Condition
    miss: Condition | None = None

    def score(self, value: Any) -> Any:
        return 1 * self.hit.matches(value) - (1 * self.miss.matches(value) if self.miss else 0)


Run = tuple[int, int, int]  # the lowest and highest of some faces, and the weight of each


class Weighted(NamedTuple):
    """Faces too many to list. The runs rise, and do not overlap."""

    runs: tuple[Run, ...]


Faces = int | tuple[int, ...] | Weighted | str  # the sides, a list, its runs, or SYMBOLIC


# Each generated method, and each missing docstring, costs start-up time.
@dataclass(frozen=True, repr=False, eq=False)
class _Placed:
    """A node, with its place in the text."""

    at: int = field(default=0, kw_only=True)  # its column in the text, from 0

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    def _content(self) -> tuple[Any, ...]:
        return type(self), *[value for name, value in vars(self).items() if name != "at"]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Placed) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())


@dataclass(frozen=True, repr=False, eq=False)
class Dice(_Placed):
    """Like dice, with their modifiers."""

    number: Node
    faces: Faces
    reroll: Reroll | None = None
    clamp: Clamp | None = None
    explode: Explode | None = None
    keep: Keep | None = None
    success: Count | None = None

    def one(self) -> Dice:
        """A single die, before it explodes."""
        return Dice(1, self.faces, self.reroll, self.clamp)

    def runs(self) -> Sequence[Run]:
        """Its faces as they are printed on it, lowest first."""
        assert not isinstance(self.faces, str)
        if isinstance(self.faces, Weighted):
            return self.faces.runs
        if isinstance(self.faces, int):
            return [(1, self.faces, 1)]
        return [(face, face, count) for face, count in Counter(self.faces).items()]

    def has_face(self, face: int) -> bool:
        return isinstance(self.faces, str) or any(x <= face <= y for x, y, _ in self.runs())

    def explodes_on(self) -> Condition:
        assert self.explode is not None
        return self.explode.condition or Condition("=", self.runs()[-1][1])


@dataclass(frozen=True, repr=False, eq=False)
class Group(_Placed):
    """Rolls in braces."""

    members: tuple[Node, ...]
    pooled: bool  # joined by &: every die is a value of its own
    keep: Keep | None
    success: Count | None

    def counted(self) -> list[tuple[Node, int]]:
        """Each kind of value in the group, and how many there are of it."""
        counts: dict[Node, int] = {}
        for member in self.members:
            if self.pooled and isinstance(member, Dice) and isinstance(member.number, int):
                die = replace(member, number=1)
                counts[die] = counts.get(die, 0) + member.number
            else:
                counts[member] = counts.get(member, 0) + 1
        return list(counts.items())


@dataclass(frozen=True, repr=False, eq=False)
class Chain(_Placed):
    """A run of + and −, or of * and /, from left to right. Flat, so long sums do not nest."""

    first: Node
    rest: tuple[tuple[str, Node], ...]

    def is_sum(self) -> bool:
        return self.rest[0][0] in "+-"

    def signed(self) -> tuple[tuple[str, Node], ...]:
        """Every operand with its sign. The first has + or *."""
        return ("+" if self.is_sum() else "*", self.first), *self.rest


@dataclass(frozen=True, repr=False, eq=False)
class Negate(_Placed):
    """A minus sign."""

    operand: Node


@dataclass(frozen=True, repr=False, eq=False)
class Absolute(_Placed):
    """A roll without its sign."""

    operand: Node


@dataclass(frozen=True, repr=False, eq=False)
class Repeat(_Placed):
    """The total of that many rolls of anything."""

    number: Node
    roll: Node


@dataclass(frozen=True, repr=False, eq=False)
class Compare(_Placed):
    """1 if the relation holds, and else 0."""

    left: Node
    relation: str
    right: Node


@dataclass(frozen=True, repr=False, eq=False)
class Call(_Placed):
    """A function of rolls."""

    name: str  # adv, dis, max or min
    arguments: tuple[Node, ...]

    def as_group(self) -> Group:
        members = self.arguments * 2 if self.name in ("adv", "dis") else self.arguments
        return Group(members, False, Keep(False, self.name in ("adv", "max"), 1), None)


Node = int | Dice | Group | Chain | Negate | Absolute | Repeat | Compare | Call


def constant(node: Node) -> int | None:
    """The value of plain arithmetic on numbers. It may raise `ZeroDivisionError`."""
    match node:
        case int():
            return node
        case Negate(operand):
            value = constant(operand)
            return None if value is None else -value
        case Absolute(operand):
            value = constant(operand)
            return None if value is None else abs(value)
        case Chain(first, rest):
            total = constant(first)
            for sign, operand in rest:
                value = constant(operand)
                if total is None or value is None:
                    return None
                total = OPERATIONS[sign](total, value)
            return total
    return None


def parts(node: Node) -> Iterator[Any]:
    """All that is in it. It reads the fields, so a new kind of node needs no edit here."""
    pending: list[Any] = [node]
    for item in pending:
        yield item
        if type(item) is tuple:
            pending += item
        elif isinstance(item, _Placed):
            pending += filter(None, vars(item).values())


def explodes(node: Node) -> bool:
    """Without end."""
    return any(type(item) is Explode and not item.once for item in parts(node))

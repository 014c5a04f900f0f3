"""The syntax tree. A constant is a plain `int`.

Nodes compare by kind and content, and not by where they stand. Whatever walks the tree ends its
`match` with `assert_never`, so mypy names each place that a new kind of node still lacks.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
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
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
}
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


class Explode(NamedTuple):
    compound: bool
    condition: Condition | None  # None is the highest face
    after_keep: bool = False


class Keep(NamedTuple):
    drop: bool
    highest: bool
    amount: int

    def kept(self, size: int) -> int:
        """How many of a pool of that size remain."""
        return max(size - self.amount, 0) if self.drop else min(self.amount, size)

    def keeps_highest(self) -> bool:
        return self.highest != self.drop


# Each generated method, and each missing docstring, costs start-up time.
@dataclass(frozen=True, repr=False, eq=False)
class _Placed:
    """A node, with its place in the text."""

    at: int = field(default=0, compare=False, kw_only=True)  # its column in the text, from 0

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


@dataclass(frozen=True, repr=False)
class Dice(_Placed):
    """Like dice, with their modifiers."""

    number: Node
    faces: int | tuple[int, ...] | str  # the sides, a list of faces, or SYMBOLIC
    reroll: Reroll | None = None
    explode: Explode | None = None
    keep: Keep | None = None
    success: Condition | None = None

    def face_list(self) -> range | tuple[int, ...]:
        """Lowest first."""
        assert not isinstance(self.faces, str)
        return range(1, self.faces + 1) if isinstance(self.faces, int) else self.faces

    def explodes_on(self) -> Condition:
        assert self.explode is not None
        return self.explode.condition or Condition("=", self.face_list()[-1])


@dataclass(frozen=True, repr=False)
class Group(_Placed):
    """Rolls in braces."""

    members: tuple[Node, ...]
    pooled: bool  # joined by &: every die is a value of its own
    keep: Keep | None
    success: Condition | None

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


@dataclass(frozen=True, repr=False)
class Chain(_Placed):
    """A run of + and −, or of * and /, from left to right. Flat, so long sums do not nest."""

    first: Node
    rest: tuple[tuple[str, Node], ...]

    def is_sum(self) -> bool:
        return self.rest[0][0] in "+-"


@dataclass(frozen=True, repr=False)
class Negate(_Placed):
    """A minus sign."""

    operand: Node


@dataclass(frozen=True, repr=False)
class Compare(_Placed):
    """1 if the relation holds, and else 0."""

    left: Node
    relation: str
    right: Node


@dataclass(frozen=True, repr=False)
class Call(_Placed):
    """A function of rolls."""

    name: str  # adv, dis, max or min
    arguments: tuple[Node, ...]

    def as_group(self) -> Group:
        members = self.arguments * 2 if self.name in ("adv", "dis") else self.arguments
        return Group(members, False, Keep(False, self.name in ("adv", "max"), 1), None)


Node = int | Dice | Group | Chain | Negate | Compare | Call


def constant(node: Node) -> int | None:
    """The value of plain arithmetic on numbers. It may raise `ZeroDivisionError`."""
    match node:
        case int():
            return node
        case Negate(operand):
            value = constant(operand)
            return None if value is None else -value
        case Chain(first, rest):
            total = constant(first)
            for sign, operand in rest:
                value = constant(operand)
                if total is None or value is None:
                    return None
                total = OPERATIONS[sign](total, value)
            return total
    return None


def explodes(node: Node) -> bool:
    """It reads the fields, so a new kind of node needs no edit here."""
    pending: list[Any] = [node]
    for item in pending:
        if type(item) is Explode:
            return True
        if type(item) is tuple:
            pending += item
        elif isinstance(item, _Placed):
            pending += filter(None, vars(item).values())
    return False

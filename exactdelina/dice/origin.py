"""How a distribution was made, as a tree, so that `simulate` can roll it and `formula` read it."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from exactdelina.dice.finite.table import Table
from exactdelina.dice.notation.parser import MAX_NESTING
from exactdelina.dice.notation.tree import (
    Chain,
    Condition,
    Dice,
    Explode,
    Group,
    Keep,
    Negate,
    Node,
)

_MOST_NODES = 10_000


class Origin(NamedTuple):
    tree: Node
    explodes: bool = False
    written: bool = False  # it came from notation, which is then its name
    nesting: int = 0  # added by operators. With `size`, it keeps the tree quick to walk
    size: int = 1
    notes: tuple[str, ...] = ()


def constant(value: int) -> Origin:
    return Origin(value if value >= 0 else Negate(-value))


def of_weights(die: Table) -> Origin | None:
    if die.total > _MOST_NODES:
        return None
    return Origin(Dice(1, tuple(face for face, weight in die.pairs() for _ in range(weight))))


def wrapped(inner: Origin | None, wrap: Callable[[Node], Node], copies: int = 1) -> Origin | None:
    if inner is None or inner.nesting >= MAX_NESTING or inner.size * copies > _MOST_NODES:
        return None
    return Origin(wrap(inner.tree), inner.explodes, False, inner.nesting + 1, inner.size * copies)


def joined(left: Origin | None, sign: str, right: Origin | None) -> Origin | None:
    if left is None or right is None:
        return None
    first, nesting, size = left.tree, max(left.nesting, right.nesting) + 1, left.size + right.size
    if isinstance(first, Chain) and first.is_sum() == (sign in "+-"):
        tree = Chain(first.first, (*first.rest, (sign, right.tree)))
        nesting = max(left.nesting, right.nesting + 1)
    else:
        tree = Chain(first, ((sign, right.tree),))
    if nesting > MAX_NESTING or size > _MOST_NODES:
        return None
    return Origin(tree, left.explodes or right.explodes, False, nesting, size)


def pool(one: Origin | None, n: int, keep: Keep | None) -> Origin | None:
    """The total of n rolls, or of those kept."""
    if n < 2:
        return one if n and (not keep or keep.amount) else constant(0)
    if one and (die := _single_die(one.tree)):
        explode = die.explode and die.explode._replace(compound=bool(keep))
        return wrapped(one, lambda _: replace(die, number=n, keep=keep, explode=explode))
    return wrapped(one, lambda tree: Group((tree,) * n, False, keep, None), n)


def counted(number: Origin | None, one: Origin | None) -> Origin | None:
    """The total of a random number of dice."""
    die = one and _single_die(one.tree)
    if not one or not die:
        return None
    made = wrapped(number, lambda tree: replace(die, number=tree))
    return made and made._replace(explodes=one.explodes)


def exploded(one: Origin | None, face: int) -> Origin | None:
    die = one and _single_die(one.tree)
    if not die or die.explode or die.clamp:
        return None
    condition = None if face == die.runs()[-1][1] else Condition("=", face)
    return Origin(replace(die, explode=Explode(False, condition)), True)


def _single_die(tree: Node) -> Dice | None:
    plain = isinstance(tree, Dice) and tree.number == 1 and not tree.keep and not tree.success
    return tree if plain and isinstance(tree, Dice) else None

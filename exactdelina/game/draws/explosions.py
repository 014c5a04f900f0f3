"""A sum of exploding dice as a plain loop. Its total is then a counter, with an exact mean."""

from functools import lru_cache
from math import inf
from typing import Any

from exactdelina.dice.notation import tree
from exactdelina.dice.notation.parser import parse
from exactdelina.dice.notation.spelling import spell
from exactdelina.game.draws.rolls import roll

Faces = tuple[float, float]  # the lowest and the highest
# A sign, a number of dice, one die, the faces that explode, and any that count as a success.
Term = tuple[int, int, str, Faces, Faces | None]


def added_up(terms: tuple[Term, ...]) -> int:
    total = 0
    for place in range(len(terms)):
        sign, number, die, (low, high), success = terms[place]
        while number:
            face = roll(die)
            total += sign * (success[0] <= face <= success[1] if success else face)
            if not low <= face <= high:
                number -= 1
    return total


@lru_cache(maxsize=256)
def terms_of(notation: str) -> tuple[Term, ...] | None:
    """None unless dice explode, and are then only added or counted."""
    node = parse(notation)
    is_sum = isinstance(node, tree.Chain) and node.is_sum()
    parts: Any = [("+", node.first), *node.rest] if is_sum else [("+", node)]  # type: ignore[union-attr]
    terms: list[Term] = []
    for sign, part in parts:
        factor = 1 if sign == "+" else -1
        if not tree.explodes(part):
            terms.append((factor, 1, spell(part), (inf, inf), None))
        elif not isinstance(part, tree.Dice) or not isinstance(part.number, int) or part.keep:
            return None
        else:
            if part.success and part.explode and part.explode.compound:  # it counts totals
                return None
            die, success = spell(tree.Dice(1, part.faces, part.reroll)), part.success
            terms.append(
                (
                    factor,
                    part.number,
                    die,
                    faces_of(part.explodes_on()),
                    success and faces_of(success),
                )
            )
    return tuple(terms) if tree.explodes(node) else None


def faces_of(condition: tree.Condition) -> Faces:
    relation, target = condition
    return -inf if relation == "<=" else target, inf if relation == ">=" else target

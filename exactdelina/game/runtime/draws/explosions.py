"""A sum of exploding dice as a plain loop. Its total is then a counter, with an exact mean."""

from functools import lru_cache
from math import inf

from exactdelina.dice.notation import tree
from exactdelina.dice.notation.parser import read
from exactdelina.dice.notation.spelling import spell
from exactdelina.game.runtime.draws.rolls import roll

Faces = tuple[float, float]  # the lowest and the highest
# The ends of the faces that add 1, and of those that take 1 off. It is read in place, as calling a
# helper would be a step of the game.
Scoring = tuple[float, float, float, float]
# A sign, a number of dice, one die, the faces that explode, how much less an extra die counts,
# and any scoring.
Term = tuple[int, int, str, Faces, int, Scoring | None]
_NONE = inf, inf
_MOST_TERMS = 100


def added_up(terms: tuple[Term, ...]) -> int:
    total = 0
    for place in range(len(terms)):
        sign, number, die, (low, high), penalty, scoring = terms[place]
        less = 0
        while number:
            face = roll(die)
            value = face - less
            if scoring:
                value = (scoring[0] <= value <= scoring[1]) - (scoring[2] <= value <= scoring[3])
            total += sign * value
            if low <= face <= high:
                less = penalty
            else:
                number, less = number - 1, 0
    return total


@lru_cache(maxsize=256)
def terms_of(notation: str) -> tuple[Term, ...] | None:
    """Give the notation's terms, if dice explode and are then only added or counted."""
    node = read(notation).tree
    terms = _terms(node, 1) if tree.explodes(node) else None
    return None if terms is None else tuple(terms)


def _terms(node: tree.Node, sign: int) -> list[Term] | None:
    if not tree.explodes(node):
        return [(sign, 1, spell(node), _NONE, 0, None)]
    if isinstance(node, tree.Chain) and node.is_sum():
        found = [_terms(part, sign if x == "+" else -sign) for x, part in node.signed()]
        return None if None in found else [term for terms in found for term in terms or ()]
    if isinstance(node, tree.Repeat) and isinstance(node.number, int):
        terms = _terms(node.roll, sign)
        return terms * node.number if terms and len(terms) * node.number <= _MOST_TERMS else None
    if not isinstance(node, tree.Dice) or not isinstance(node.number, int) or node.keep:
        return None
    assert node.explode
    if node.success and node.explode.compound:  # it counts totals
        return None
    goes_on, penalty = _faces_of(node.explodes_on()), int(node.explode.penetrates)
    return [(sign, node.number, spell(node.one()), goes_on, penalty, scoring_of(node.success))]


def scoring_of(count: tree.Count | None) -> Scoring | None:
    return count and (*_faces_of(count.hit), *(_faces_of(count.miss) if count.miss else _NONE))


def _faces_of(condition: tree.Condition) -> Faces:
    relation, target = condition
    return -inf if relation == "<=" else target, inf if relation == ">=" else target

"""Refusals that offer rewrites. A rewrite is offered only if it can be rolled."""

from collections.abc import Callable, Iterable

from exactdelina.base.errors import NotationError
from exactdelina.dice.notation.spelling import spell
from exactdelina.dice.notation.tokens import MAX_DIGITS, Tokens
from exactdelina.dice.notation.tree import BOUNDS, REAL, Condition, Count, Dice, Group, Node, parts

Offer = tuple[Node | None, str]  # a rewrite, and what it is for
AMBIGUOUS = "this is ambiguous"
AS_A_GAME = "write it as a game, with pool"


def refusal(
    tokens: Tokens, problem: str, offers: Iterable[Offer], index: int | None = None
) -> NotationError:
    texts = {spell(node): why for node, why in offers if node is not None and is_sound(node)}
    advice = ", or ".join(f"{text} {why}" for text, why in texts.items())
    if problem == AMBIGUOUS and len(texts) < 2:
        problem = "rollers differ on this" if texts else "no reading of this can be rolled"
    return tokens.error(f"{problem}: {f'write {advice}' if texts else AS_A_GAME}", index)


def condition(tokens: Tokens, offers: Callable[[Condition], list[Offer]]) -> Condition:
    """Some rollers include the face in `<` and `>`. `offers` gives the rewrites for either."""
    relation = tokens.take() if tokens.next in BOUNDS else "="
    target = tokens.signed_number("a face, or <= or >= and a face")
    if relation not in ("<", ">"):
        return Condition(relation, target)
    raise refusal(tokens, AMBIGUOUS, either_way(relation, target, offers))


def either_way(
    relation: str, target: int, offers: Callable[[Condition], list[Offer]]
) -> list[Offer]:
    if relation not in ("<", ">"):
        return offers(Condition(relation, target))
    beyond = target + (1 if relation == ">" else -1)
    ways = (target, f"{target} included, as in Roll20"), (beyond, f"{target} left out")
    return [
        (node, f"{why} ({how})")
        for face, how in ways
        for node, why in offers(Condition(relation + "=", face))
    ]


def is_sound(node: Node) -> bool:
    return not any(map(_is_faulty, parts(node)))


def _is_faulty(part: object) -> bool:
    if part == REAL or (type(part) is int and abs(part) >= 10**MAX_DIGITS):
        return True
    if isinstance(part, Dice | Group) and part.success and overlaps(part.success):
        return True
    if not isinstance(part, Dice) or isinstance(part.faces, str):
        return False
    standing = telling_faces(part)
    if part.reroll and not part.reroll.once:
        standing = {face for face in standing if not part.reroll.condition.matches(face)}
    if not part.explode:
        return not standing
    return len(set(map(part.explodes_on().matches, standing))) < 2 or clamp_matters(part)


def telling_faces(dice: Dice) -> set[int]:
    """A face from each stretch that its reroll and its explosion treat alike."""
    targets = [dice.reroll.condition.target] if dice.reroll else []
    targets += [dice.explodes_on().target] if dice.explode else []
    near = (target + step for target in targets for step in (-1, 0, 1))
    return {*filter(dice.has_face, near), *(end for run in dice.runs() for end in run[:2])}


def clamp_matters(dice: Dice) -> bool:
    """Whether it changes which faces explode."""
    if not (dice.clamp and dice.explode) or isinstance(dice.faces, str):
        return False
    explodes = dice.explodes_on().matches
    return any(explodes(x) != explodes(dice.clamp.of(x)) for x in telling_faces(dice))


def overlaps(count: Count) -> bool:
    hit, miss = count
    return bool(miss and (hit.matches(miss.target) or miss.matches(hit.target)))

"""What changes each die, in its order: reroll, clamp, explode.

Forms on which the popular rollers disagree are refused here, with each reading spelled out.
"""

from dataclasses import replace

from exactdelina.dice.notation import offers
from exactdelina.dice.notation.offers import AMBIGUOUS, Offer, refusal
from exactdelina.dice.notation.tokens import Tokens
from exactdelina.dice.notation.tree import (
    BOUNDS,
    Clamp,
    Compare,
    Condition,
    Count,
    Dice,
    Explode,
    Negate,
    Node,
    Reroll,
)

CLAMPS = "mi", "min", "ma", "max"
MARKS = "!", "!!", "xo", "e"


def modified(tokens: Tokens, dice: Dice) -> Dice:
    if tokens.next in ("r", "ro", "rr"):
        dice = _rerolled(tokens, dice)
    dice = _clamped(tokens, dice)
    if tokens.next in (*MARKS, "!="):
        dice = exploded(tokens, dice)
    # Where each extra die stands alone, at its face, a clamp means the same on either side.
    if (how := dice.explode) and not (how.compound or how.penetrates or dice.clamp):
        dice = _clamped(tokens, dice)
    if offers.clamp_matters(dice):
        from exactdelina.dice.notation.faces import relabelled  # on demand, for start-up

        assert dice.clamp
        faces = None if dice.reroll else relabelled(dice, dice.clamp.of)
        offer = replace(dice, faces=faces, clamp=None) if faces else None, "if it does"
        raise refusal(tokens, "rollers differ on whether a clamped face explodes", [offer])
    return dice


def _rerolled(tokens: Tokens, dice: Dice) -> Dice:
    kind = tokens.take()

    def rerolled(condition: Condition) -> list[Offer]:
        once: Offer = replace(dice, reroll=Reroll(True, condition)), "to reroll once"
        until: Offer = replace(dice, reroll=Reroll(False, condition)), "to reroll until one stands"
        return {"ro": [once], "rr": [until]}.get(kind, [once, until])

    condition = offers.condition(tokens, rerolled)
    if kind == "r":
        raise refusal(tokens, AMBIGUOUS, rerolled(condition))
    return replace(dice, reroll=Reroll(kind == "ro", condition))


def _clamped(tokens: Tokens, dice: Dice) -> Dice:
    ends: dict[str, int] = {}
    while tokens.next in CLAMPS and tokens.next[:2] not in ends and tokens.ahead(1) != "(":
        name = tokens.take()[:2]
        ends[name] = tokens.signed_number("the face to count it as, as in d6mi2")
    if len(ends) == 2 and ends["mi"] > ends["ma"]:
        raise tokens.error("the least face is above the greatest; swap them", tokens.index - 1)
    return replace(dice, clamp=Clamp(ends.get("mi"), ends.get("ma"))) if ends else dice


def exploding(dice: Dice, how: Explode, condition: Condition | None) -> Dice:
    """A bound becomes the nearest face that it admits, since only a face may follow a mark."""
    if condition and condition.relation != "=" and not dice.has_face(condition.target):
        ends = [x for run in dice.runs() for x in run[:2] if condition.matches(x)]
        nearest = min if condition.relation == ">=" else max
        condition = condition._replace(target=nearest(ends, default=condition.target))
    return replace(dice, explode=how._replace(condition=condition))


def exploded(tokens: Tokens, dice: Dice) -> Dice:
    """Dice that already keep some explode after keeping."""
    mark = tokens.next
    how = Explode(mark == "!!", None, dice.keep is not None, once=mark == "xo")

    def on(condition: Condition) -> list[Offer]:
        return [(exploding(dice, how, condition), "to explode on that")]

    if mark == "!=":
        if tokens.glued() and (target := tokens.number_ahead(1)) is not None:
            other = Compare(dice, "!=", signed(target)), f"for a total that is not {target}"
            raise refusal(tokens, AMBIGUOUS, [*on(Condition("=", target)), other])
        return dice
    tokens.take()
    if mark == "e":
        named = exploding(dice, how, offers.condition(tokens, on))
        usual = exploding(dice, how, None)
        is_other = isinstance(dice.faces, str) or usual.explodes_on() != named.explodes_on()
        return named if is_other else usual
    if tokens.next == "p" and tokens.glued() and not how.once:
        how = how._replace(penetrates=bool(tokens.take()))
    if tokens.at_number():
        return exploding(dice, how, Condition("=", tokens.number()))
    if tokens.next == "(" and tokens.glued():
        tokens.take()
        face = tokens.signed_number("a face, as in dF!(-1)")
        tokens.expect(")")
        return exploding(dice, how, Condition("=", face))
    plain, relation, target = exploding(dice, how, None), tokens.next, tokens.number_ahead(1)
    if relation not in BOUNDS or target is None:
        return plain
    others: list[Offer] = [(Compare(plain, relation, signed(target)), "to compare the total")]
    if dice.has_face(target):
        if relation != "=" and tokens.glued():
            return exploding(dice, how, offers.condition(tokens, on))
        raise refusal(tokens, AMBIGUOUS, [*offers.either_way(relation, target, on), *others])
    if not tokens.glued():
        return plain
    if how.compound and not how.after_keep:
        others += offers.either_way(
            relation, target, lambda x: [(replace(plain, success=Count(x)), "to count the dice")]
        )
    raise refusal(tokens, f"no face is {target}", others)


def signed(number: int) -> Node:
    return number if number >= 0 else Negate(-number)

"""What may follow dice, in its order: reroll, explode, keep or drop, count.

Forms on which the popular rollers disagree are refused here, with both readings spelled out.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from exactdelina.dice.notation.spelling import spell
from exactdelina.dice.notation.tokens import Tokens
from exactdelina.dice.notation.tree import (
    RELATIONS,
    Condition,
    Dice,
    Explode,
    Group,
    Keep,
    Reroll,
)

_Pool = TypeVar("_Pool", Dice, Group)
_KEEPS = {"k", "kh", "kl", "d", "dl", "dh"}
_STARTS = {"r", "ro", "rr", "!", "!!", "cs", *_KEEPS}


def modified_dice(tokens: Tokens, dice: Dice, amount: Callable[[], int]) -> Dice:
    """`amount` reads a number, or constant arithmetic in parentheses."""
    if tokens.next in ("r", "ro", "rr"):
        dice = _reroll(tokens, dice)
    if tokens.next in ("!", "!!", "!="):
        dice = exploded(tokens, dice)
    return selected(tokens, dice, amount)


def _reroll(tokens: Tokens, dice: Dice) -> Dice:
    kind = tokens.take()

    def rerolled(condition: Condition, once: bool = kind != "rr") -> Dice:
        return replace(dice, reroll=Reroll(once, condition))

    condition = _condition(tokens, rerolled)
    if kind == "r":
        raise tokens.ambiguous(
            f"{spell(rerolled(condition))} to reroll once",
            f"{spell(rerolled(condition, False))} to reroll until it no longer matches",
        )
    return rerolled(condition)


def exploded(tokens: Tokens, dice: Dice) -> Dice:
    """Dice that already keep some explode after keeping."""
    mark = tokens.next

    def exploding(condition: Condition | None) -> Dice:
        return replace(dice, explode=Explode(mark == "!!", condition, dice.keep is not None))

    target = tokens.number_ahead(1)
    if mark == "!=":
        if tokens.glued() and target is not None:
            raise tokens.ambiguous(
                f"{spell(exploding(Condition('=', target)))} to explode on {target}",
                f"({spell(dice)}) != {target} for a total that is not {target}",
            )
        return dice
    tokens.take()
    if tokens.at_number():
        return exploding(Condition("=", tokens.number()))
    relation, target = tokens.next, tokens.number_ahead(1)
    if relation not in RELATIONS or relation == "!=" or target is None:
        return exploding(None)
    total = f"({spell(exploding(None))}) {relation} {target} to compare the total"
    if not _is_face(dice, target):
        if tokens.glued():
            raise tokens.error(f"no face is {target}; write {total}")
        return exploding(None)
    if relation == "=" or not tokens.glued():
        condition = _condition(tokens, exploding)
        raise tokens.ambiguous(f"{spell(exploding(condition))} to explode on that", total)
    return exploding(_condition(tokens, exploding))


def selected(tokens: Tokens, pool: _Pool, amount: Callable[[], int]) -> _Pool:
    if tokens.next in _KEEPS and (tokens.next != "d" or tokens.glued()):
        pool = _keep(tokens, pool, amount)
    if tokens.next == "cs":
        tokens.take()
        plain = pool
        pool = replace(pool, success=_condition(tokens, lambda c: replace(plain, success=c)))
    if tokens.next in _STARTS:
        raise tokens.error(
            "a + may be missing here"
            if tokens.next == "d" and not tokens.glued()
            else "dice take each modifier once, in the order reroll, explode, keep, count, as in "
            "6d10ro1!kh3cs>=8; a group takes only the last two"
        )
    if tokens.next in RELATIONS:
        _refuse_glued_comparison(tokens, pool)
    return pool


def _keep(tokens: Tokens, pool: _Pool, amount: Callable[[], int]) -> _Pool:
    start, kind = tokens.index, tokens.take()
    given = tokens.at_number() or tokens.next == "(" or kind == "d"
    keep = Keep(kind[0] == "d", kind in ("k", "kh", "dh"), amount() if given else 1)
    size = _size(pool)
    if size is not None and keep.amount > size:
        verb = "drop" if keep.drop else "keep"
        raise tokens.error(f"cannot {verb} {keep.amount} of {size}; {verb} at most {size}", start)
    if isinstance(pool, Group) and len(pool.members) == 1:
        raise tokens.error("a group of one has a single value; leave out the braces", start)
    pool = replace(pool, keep=keep)
    if isinstance(pool, Dice) and tokens.next in ("!", "!!") and not pool.explode:
        late = exploded(tokens, pool)
        assert late.explode is not None
        early = replace(late, explode=late.explode._replace(after_keep=False))
        raise tokens.ambiguous(
            f"{spell(early)} to explode and then keep", f"{spell(late)} to keep and then explode"
        )
    return pool


def _condition(tokens: Tokens, apply: Callable[[Condition], Dice | Group]) -> Condition:
    relation = tokens.take() if tokens.next in ("<", "<=", "=", ">=", ">") else "="
    target = tokens.signed_number("a face, or <= or >= and a face")
    if relation in ("<", ">"):
        beyond = target + (1 if relation == ">" else -1)
        raise tokens.ambiguous(
            f"{spell(apply(Condition(relation + '=', target)))} to include {target}",
            f"{spell(apply(Condition(relation + '=', beyond)))} to leave it out",
        )
    return Condition(relation, target)


def _refuse_glued_comparison(tokens: Tokens, pool: Dice | Group) -> None:
    relation, target = tokens.next, tokens.number_ahead(1)
    if target is None or relation == "!=" or pool.success or not tokens.glued():
        return
    size = _size(pool)
    if pool.keep and (size is not None or not pool.keep.drop):
        size = pool.keep.amount if size is None else pool.keep.kept(size)
    members = pool.members if isinstance(pool, Group) else (pool,)
    # With one value, counting it and comparing the total are the same.
    if size == 1 or not any(isinstance(m, Dice) and _is_face(m, target) for m in members):
        return
    counted = spell(replace(pool, success=Condition(relation.rstrip("=") + "=", target)))
    if relation in ("<", ">"):
        beyond = target + (1 if relation == ">" else -1)
        counted += f" (or cs{relation}={beyond}, to leave {target} out)"
    raise tokens.ambiguous(
        f"{counted} to count the dice that match",
        f"({spell(pool)}) {relation} {target} to compare the total",
    )


def _size(pool: Dice | Group) -> int | None:
    """How many values the pool has, unless that is random."""
    if isinstance(pool, Group):
        return sum(count for _, count in pool.counted())
    grows = pool.explode and not pool.explode.compound
    return pool.number if isinstance(pool.number, int) and not grows else None


def _is_face(dice: Dice, target: int) -> bool:
    return isinstance(dice.faces, str) or target in dice.face_list()

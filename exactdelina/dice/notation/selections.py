"""What is made of a pool of dice or a group, in its order: keep or drop, then count."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from exactdelina.dice.notation import elsewhere, modifiers, offers
from exactdelina.dice.notation.offers import AMBIGUOUS, Offer, refusal
from exactdelina.dice.notation.tokens import Tokens
from exactdelina.dice.notation.tree import (
    BOUNDS,
    RELATIONS,
    Chain,
    Compare,
    Condition,
    Count,
    Dice,
    Group,
    Keep,
    Node,
)

_Pool = TypeVar("_Pool", Dice, Group)
Amount = Callable[[], int]  # it reads a number, or constant arithmetic in parentheses
_KEEPS = {"k", "kh", "kl", "d", "dl", "dh", "pl", "ph"}
_STARTS = {"r", "ro", "rr", "cs", *modifiers.MARKS, *modifiers.CLAMPS, *_KEEPS}


def selected(tokens: Tokens, pool: _Pool, amount: Amount) -> _Pool:
    _pass_over_sorting(tokens)
    elsewhere.refuse_foreign(tokens, pool)
    if tokens.next in _KEEPS and (tokens.next != "d" or tokens.glued()):
        pool = _kept(tokens, pool, amount)
        _pass_over_sorting(tokens)
    if tokens.next == "cs":
        pool = _counted(tokens, pool)
        _pass_over_sorting(tokens)
    elsewhere.refuse_foreign(tokens, pool)
    if tokens.next in _STARTS:
        raise tokens.error(
            "a + may be missing here"
            if (tokens.next == "d" and not tokens.glued()) or tokens.ahead(1) == "("
            else "dice take each modifier once, in the order reroll, clamp, explode, keep, count, "
            "as in 6d10ro1mi2!kh3cs>=8, and a group only the last two. Foundry and d20 follow any "
            f"order; for another, {offers.AS_A_GAME}"
        )
    if tokens.next in RELATIONS:
        _refuse_glued_comparison(tokens, pool)
    return pool


def can_join(node: Node) -> bool:
    """Whether it is a fixed number of dice, which & can pour into a pool."""
    return (
        isinstance(node, Dice)
        and isinstance(node.number, int)
        and not (node.keep or node.success)
        and (node.explode is None or node.explode.compound)
    )


def _pass_over_sorting(tokens: Tokens) -> None:
    if tokens.next == "s" and tokens.glued():
        mark = tokens.take()
        if tokens.next in ("a", "d") and tokens.glued() and not tokens.ahead(1).isdigit():
            mark += tokens.take()
        tokens.notes.append(f"Passed over '{mark}', which only sorts the dice.")


def _one_keep(tokens: Tokens, amount: Amount) -> Keep:
    kind = tokens.take()
    given = tokens.at_number() or tokens.next == "(" or kind == "d"
    return Keep(kind[0] != "k", kind == "k" or kind[-1] == "h", amount() if given else 1)


def _kept(tokens: Tokens, pool: _Pool, amount: Amount) -> _Pool:
    start, is_bare = tokens.index, tokens.next == "k" and tokens.ahead(1) in RELATIONS
    keep = _one_keep(tokens, amount)
    if keep.drop and tokens.next in (("dl", "pl") if keep.highest else ("dh", "ph")):
        high, low = sorted((keep, _one_keep(tokens, amount)), key=lambda x: not x.highest)
        keep = high._replace(also=low.amount) if high.amount else low
    if isinstance(pool, Group) and len(pool.members) == 1:
        offer = _single_dice(pool.members[0], keep), "to choose among its dice, as Roll20 does"
        raise refusal(tokens, "a group of one has a single value", [offer], start)
    if (size := _size(pool)) is not None and (count := keep.amount + keep.also) > size:
        verb = "drop" if keep.drop else "keep"
        raise tokens.error(f"cannot {verb} {count} of {size}; {verb} at most {size}", start)
    if is_bare and isinstance(pool, Dice):
        elsewhere.note_keeping_matches(tokens, pool)
    pool = replace(pool, keep=keep)
    if isinstance(pool, Dice) and tokens.next in modifiers.MARKS and not pool.explode:
        late = modifiers.exploded(tokens, pool)
        assert late.explode is not None
        how = late.explode._replace(after_keep=False)
        early: Offer = replace(late, explode=how), "to explode and then keep"
        joined = replace(late, explode=how._replace(compound=not how.once))
        ways = [early, (late, "to keep and then explode")]
        ways += [(joined, "to add each explosion to its die, and then keep")] * (joined != early[0])
        raise refusal(tokens, AMBIGUOUS, ways)
    return pool


def _single_dice(member: Node, keep: Keep) -> Dice | Group | None:
    terms = member.signed() if isinstance(member, Chain) else (("+", member),)
    if not all(sign == "+" and can_join(term) for sign, term in terms):
        return None
    pool = Group(tuple(term for _, term in terms), True, keep, None)
    if keep.amount + keep.also > (_size(pool) or 0):
        return None
    return replace(member, keep=keep) if isinstance(member, Dice) else pool


def _counted(tokens: Tokens, pool: _Pool) -> _Pool:
    start = tokens.index
    tokens.take()
    if elsewhere.may_mark_criticals(pool) and tokens.next in ("<", ">"):
        problem = "Roll20 only marks a critical with cs, and Foundry counts"
        offer = pool, "for Roll20's roll"
        relation, target = tokens.take(), tokens.signed_number()
        counts: list[Offer] = offers.either_way(relation, target, partial(_counting, tokens, pool))
        raise refusal(tokens, problem, [offer, *counts], start)
    hit, miss = offers.condition(tokens, partial(_counting, tokens, pool)), None
    if tokens.next == "f":
        tokens.take()
        miss = offers.condition(
            tokens, lambda x: [(replace(pool, success=Count(hit, x)), "to take those off")]
        )
    if offers.overlaps(count := Count(hit, miss)):
        raise tokens.error("a face is both a success and a failure; keep the two apart", start)
    return replace(pool, success=count)


def _counting(tokens: Tokens, pool: Dice | Group, hit: Condition) -> list[Offer]:
    """The tokens stand after the hit's target, where any failures follow."""

    def less(miss: Condition | None) -> list[Offer]:
        return [(replace(pool, success=Count(hit, miss)), "to count the dice that match")]

    has_relation = tokens.ahead(1) in BOUNDS
    if tokens.next != "f" or (face := tokens.number_ahead(1 + has_relation)) is None:
        return less(None)
    return offers.either_way(tokens.ahead(1) if has_relation else "=", face, less)


def _refuse_glued_comparison(tokens: Tokens, pool: Dice | Group) -> None:
    relation, target = tokens.next, tokens.number_ahead(1)
    if target is None or relation == "!=" or pool.success or not tokens.glued():
        return
    size = _size(pool)
    if pool.keep and (size is not None or not pool.keep.drop):
        size = pool.keep.amount if size is None else pool.keep.kept(size)
    members = pool.members if isinstance(pool, Group) else (pool,)
    # With one value, counting it and comparing the total are the same.
    if size == 1 or not any(isinstance(x, Dice) and x.has_face(target) for x in members):
        return
    at, _, _ = tokens.index, tokens.take(), tokens.signed_number()
    ways = offers.either_way(relation, target, partial(_counting, tokens, pool))
    if tokens.next != "f":
        ways.append((Compare(pool, relation, modifiers.signed(target)), "to compare the total"))
    raise refusal(tokens, AMBIGUOUS, ways, at)


def _size(pool: Dice | Group) -> int | None:
    """How many values the pool has, unless that is random."""
    if isinstance(pool, Group):
        return sum(count for _, count in pool.counted())
    grows = pool.explode and not pool.explode.compound
    return pool.number if isinstance(pool.number, int) and not grows else None

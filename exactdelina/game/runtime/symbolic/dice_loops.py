"""`roll` and `pool` of a growing number of dice, as plain loops that are cut into steps."""

from typing import Any

from exactdelina.base.errors import ExactDelinaError
from exactdelina.dice.distribution import distribution
from exactdelina.dice.notation import tree
from exactdelina.dice.notation.parser import parse
from exactdelina.dice.notation.spelling import spell
from exactdelina.game.runtime.draws.explosions import Scoring, scoring_of
from exactdelina.game.runtime.draws.rolls import roll
from exactdelina.game.runtime.symbolic.counters import give_up
from exactdelina.game.runtime.symbolic.pools import USED_WHOLE, FarPool, FarText


def total_of(number: int, die: str, ends: Scoring | None, extra: int) -> int:
    total = extra
    for _ in range(number):
        face = roll(die)
        total += (ends[0] <= face <= ends[1]) - (ends[2] <= face <= ends[3]) if ends else face
    return total


def kept_of(number: int, die: str, size: int, is_top: bool) -> tuple[int, ...]:
    kept: tuple[int, ...] = ()
    for _ in range(number):
        kept = tuple(sorted((*kept, roll(die))))
        kept = kept[-size:] if is_top else kept[:size]
    return kept


def kept_total_of(
    number: int, die: str, size: int, is_top: bool, ends: Scoring | None, extra: int
) -> int:
    kept = kept_of(number, die, size, is_top)
    return extra + sum(
        [(ends[0] <= x <= ends[1]) - (ends[2] <= x <= ends[3]) if ends else x for x in kept]
    )


def ends_of(number: int, die: str, sizes: tuple[int, int], blank: FarPool) -> FarPool:
    low: tuple[int, ...] = ()
    high: tuple[int, ...] = ()
    for _ in range(number):
        face = roll(die)
        low = tuple(sorted((*low, face))[: sizes[0]])
        high = tuple(sorted((*high, face))[-sizes[1] :]) if sizes[1] else ()
    return blank.showing(low, high)


MODELS = total_of, kept_of, kept_total_of, ends_of
_SOME_DICE = 97  # in the place of the number, so that the parser accepts any keep


def as_loop(text: FarText, is_pool: bool) -> tuple[Any, tuple[Any, ...]]:
    """Give a function and its arguments, which do what `pool` or `roll` does with the text."""
    number, rest = text.parts
    try:
        node, extra = parse(f"{_SOME_DICE}{rest}"), 0
        if isinstance(node, tree.Chain) and node.is_sum() and not is_pool:
            added = tree.constant(tree.Chain(0, node.rest))
            node, extra = (node, 0) if added is None else (node.first, added)
        if not isinstance(node, tree.Dice) or node.number != _SOME_DICE or node.explode:
            give_up(USED_WHOLE)
        die, keep = spell(node.one()), node.keep
        faces = tuple(face for face, _ in distribution(die).items())
    except (ExactDelinaError, ZeroDivisionError):
        give_up(USED_WHOLE)
    success = scoring_of(node.success)
    if (is_pool and success) or (keep and (keep.drop or not keep.amount)):
        give_up(USED_WHOLE)
    if not number >= (keep.amount if keep else 1):  # with fewer dice, the text is an error
        give_up(USED_WHOLE)
    if keep and is_pool:
        return kept_of, (number, die, keep.amount, keep.highest)
    if keep:
        return kept_total_of, (number, die, keep.amount, keep.highest, success, extra)
    if is_pool:
        blank = FarPool((), (), faces, number.probe)
        return ends_of, (number, die, tuple(number.probe.detail[2:]), blank)
    return total_of, (number, die, success, extra)

"""From a syntax tree to its exact distribution."""

from collections import Counter

from exactdelina.base.errors import InputError
from exactdelina.dice import algebra, estimate, limits
from exactdelina.dice.endless.arithmetic import Law
from exactdelina.dice.endless.pools import no_method
from exactdelina.dice.explosions import Exploding
from exactdelina.dice.finite import table
from exactdelina.dice.finite.table import Table
from exactdelina.dice.notation.spelling import spell
from exactdelina.dice.notation.tree import Call, Chain, Compare, Dice, Group, Negate, Node, Reroll

MAX_EXPLODING_COUNTS = 100


def evaluate(node: Node, depth: int | None) -> Law:
    estimate.allow(node, depth)
    return _law(node, depth)


def _law(node: Node, depth: int | None) -> Law:
    if isinstance(node, Dice):
        return _dice(node, depth)
    if isinstance(node, Call | Group):
        group = node.as_group() if isinstance(node, Call) else node
        groups = [(_law(member, depth), count) for member, count in group.counted()]
        return _select(groups, sum(count for _, count in groups), group)
    if isinstance(node, int):
        return table.constant(node)
    if isinstance(node, Negate):
        return _law(node.operand, depth).affine(-1, 0)
    if isinstance(node, Compare):
        left, right = _law(node.left, depth), _law(node.right, depth)
        return table.chance(algebra.chance(left, node.relation, right))
    return _chain(node, depth)


def _chain(chain: Chain, depth: int | None) -> Law:
    if chain.is_sum():
        terms = []
        for (sign, term), count in estimate.terms_of(chain).items():
            law = algebra.sum_of(_law(term, depth), count)
            terms.append(law if sign == "+" else law.affine(-1, 0))
        return algebra.total(terms)
    law = _law(chain.first, depth)
    for sign, operand in chain.rest:
        law = algebra.product(law, _law(operand, depth), sign == "/")
    return law


def _select(groups: list[tuple[Law, int]], size: int, pool: Dice | Group) -> Law:
    if pool.keep:
        return algebra.keep(groups, pool.keep.kept(size), pool.keep.keeps_highest(), pool.success)
    return algebra.keep(groups, size, True, pool.success)


def _dice(dice: Dice, depth: int | None) -> Law:
    faces = dice.faces
    die = (
        table.die(faces) if isinstance(faces, int) else table.of_weights(Counter(dice.face_list()))
    )
    if dice.reroll:
        die = _rerolled(die, dice.reroll)
    if isinstance(dice.number, int):
        return _pool(dice, die, dice.number, depth)
    number = _law(dice.number, depth)
    if not isinstance(number, Table):
        raise no_method("an exploding number of dice")
    if number.low < 0:
        raise InputError(
            f"the number of dice, {spell(dice.number)}, can be negative; use max(0, ...)"
        )
    if dice.explode and len(number.outcomes) > MAX_EXPLODING_COUNTS:
        raise limits.too_large(
            f"has over {MAX_EXPLODING_COUNTS} different numbers of exploding dice"
        )
    # The largest first, so that a refusal comes at once.
    parts = [(weight, _pool(dice, die, n, depth)) for n, weight in list(number.pairs())[::-1]]
    return algebra.mixture(parts[::-1])


def _rerolled(die: Table, reroll: Reroll) -> Table:
    stands = die.where(lambda face: not reroll.condition.matches(face))
    if stands is None:
        raise InputError("every face is rerolled; change the condition so that one can stand")
    if not reroll.once:
        return stands
    again = die.total - stands.total
    first = [(face, weight * die.total) for face, weight in stands.pairs()]
    return table.of_pairs([*first, *((face, w * again) for face, w in die.pairs())]).reduced()


def _pool(dice: Dice, die: Table, n: int, depth: int | None) -> Law:
    if not dice.explode:
        return _select([(die, n)], n, dice)
    exploding = Exploding(die, dice.explodes_on().matches, depth)
    if dice.keep and dice.explode.after_keep:
        return exploding.after_keeping(n, dice.keep)
    if dice.explode.compound:
        return _select([(exploding.total(), n)], n, dice)
    if dice.keep:
        return exploding.pool(n, dice.keep, dice.success)
    return algebra.sum_of(exploding.total(dice.success), n)

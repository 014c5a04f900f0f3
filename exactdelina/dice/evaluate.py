"""From a syntax tree to its exact distribution: first a priced plan, and then the work."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from math import gcd, log2
from typing import assert_never

from exactdelina.base.errors import InputError
from exactdelina.dice import algebra, plan, prices
from exactdelina.dice.explosions import Exploding, Penetrating
from exactdelina.dice.finite import table
from exactdelina.dice.finite.table import Table
from exactdelina.dice.law import Law
from exactdelina.dice.notation.spelling import spell
from exactdelina.dice.notation.tree import (
    Absolute,
    Call,
    Chain,
    Compare,
    Dice,
    Group,
    Negate,
    Node,
    Repeat,
    Reroll,
    Run,
)
from exactdelina.dice.plan import Plan
from exactdelina.dice.prices import Estimate
from exactdelina.dice.shape import Shape, slots


def evaluate(node: Node, depth: int | None) -> Law:
    return plan.run(_planned(node, depth))


def _planned(node: Node, depth: int | None) -> Plan:
    match node:
        case int():
            return plan.known(table.constant(node))
        case Dice(number):
            pool, die = partial(_pool, node, depth), _die(node)
            if isinstance(number, int):
                made = pool(die, number)
            else:
                made = plan.for_each_count(_planned(number, depth), die, pool, spell(number))
        case Call():
            made = _planned(node.as_group(), depth)
        case Group():
            made = _selected([(_planned(x, depth), count) for x, count in node.counted()], node)
        case Negate(operand):
            made = plan.negated(_planned(operand, depth))
        case Absolute(operand):
            made = plan.absolute(_planned(operand, depth))
        case Repeat(int(number), roll):
            made = plan.sum_of(_planned(roll, depth), number)
        case Repeat(number, roll):
            counts, one = _planned(number, depth), _planned(roll, depth)
            made = plan.for_each_count(counts, one, plan.sum_of, spell(number))
        case Compare(left, relation, right):
            made = plan.comparison(_planned(left, depth), relation, _planned(right, depth))
        case Chain() if node.is_sum():
            terms = []
            for (sign, term), count in Counter(node.signed()).items():
                like = plan.sum_of(_planned(term, depth), count)
                terms.append(like if sign == "+" else plan.negated(like))
            made = plan.total(terms)
        case Chain(first, rest):
            made = _planned(first, depth)
            for sign, operand in rest:
                made = plan.product(made, _planned(operand, depth), sign == "/")
                made.at = node.at
        case _:
            assert_never(node)
    made.at = node.at
    return made


def _selected(groups: list[tuple[Plan, int]], pool: Dice | Group) -> Plan:
    return plan.selected(groups, pool.keep, pool.success)


def _die(dice: Dice) -> Plan:
    """One die, after any reroll and clamp."""
    if isinstance(faces := dice.faces, int):
        shape = prices.die(faces)
        die = plan.step(lambda: table.die(faces), (), (shape, faces * 0.01))
    else:
        runs = dice.runs()
        shape = prices.listed_die(runs)
        die = plan.step(lambda: _of_runs(runs), (), (shape, shape.size))
    if reroll := dice.reroll:
        # Rerolling a run of faces from one end, until none is left, keeps a fair die fair.
        if reroll.once or reroll.condition.relation == "=":
            shape = shape._replace(uniform=False, bits=shape.bits + reroll.once * log2(shape.size))
        die = plan.step(lambda law: _rerolled(law, reroll), [die], (shape, shape.size))
        die.at = dice.at
    if clamp := dice.clamp:
        low, high = clamp.of(shape.low), clamp.of(shape.high)
        step = gcd(shape.step, shape.low - low, shape.high - high) * (low < high)
        clamped = Shape(low, high, step, min(shape.size, slots(low, high, step)), shape.bits)
        die = plan.step(lambda law: law.mapped(clamp.of), [die], (clamped, shape.size))
    return die


def _of_runs(runs: Sequence[Run]) -> Table:
    return table.of_weights({face: n for low, high, n in runs for face in range(low, high + 1)})


def _rerolled(die: Table, reroll: Reroll) -> Table:
    stands = die.where(lambda face: not reroll.condition.matches(face))
    if stands is None and reroll.once:
        return die
    if stands is None:
        raise InputError("every face is rerolled; change the condition so that one can stand")
    if not reroll.once:
        return stands
    again = die.total - stands.total
    first = [(face, weight * die.total) for face, weight in stands.pairs()]
    return table.of_pairs([*first, *((face, w * again) for face, w in die.pairs())]).reduced()


def _pool(dice: Dice, depth: int | None, die: Plan, n: int) -> Plan:
    explode, keep = dice.explode, dice.keep
    if not explode:
        return _selected([(die, n)], dice)

    depth, kind = 1 if explode.once else depth, Penetrating if explode.penetrates else Exploding

    def exploding(method: Callable[[Exploding], Law], estimate: Estimate | None = None) -> Plan:
        def make(law: Law) -> Law:
            one = algebra.finite(law, "exploding twice")
            return method(kind(one, dice.explodes_on().matches, depth))

        made = plan.step(make, [die], estimate)
        made.at = dice.at
        return made

    if keep and explode.after_keep:
        return exploding(lambda x: x.after_keeping(n, keep))
    if keep and not explode.compound:
        return exploding(lambda x: x.pool(n, keep, dice.success))
    if dice.success and not explode.compound:
        return plan.sum_of(exploding(lambda x: x.total(dice.success)), n)
    is_priced = depth is not None and not explode.penetrates
    cut = prices.cut_die(die.shape, depth or 0) if is_priced and die.shape else None
    return _selected([(exploding(lambda x: x.total(), cut), n)], dice)

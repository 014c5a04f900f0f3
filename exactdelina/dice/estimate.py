"""The cost of a whole expression, from its tree alone, so that a refusal comes at once.

Parts that explode have no shape here; their operations check their own cost before they start.
"""

from collections import Counter
from math import gcd, log2

from exactdelina.dice import limits
from exactdelina.dice.explosions import allow_cut
from exactdelina.dice.limits import Estimate, Shape
from exactdelina.dice.notation.tree import Call, Chain, Compare, Dice, Group, Keep, Negate, Node

_YES_OR_NO = Shape(0, 1, 1, 2, 0)


def allow(node: Node, depth: int | None) -> None:
    _Estimator(depth).shape(node)


def terms_of(chain: Chain) -> Counter[tuple[str, Node]]:
    """Each distinct signed term of a sum, and how often it stands there."""
    return Counter([("+", chain.first), *chain.rest])


class _Estimator:
    __slots__ = ("cost", "depth")

    def __init__(self, depth: int | None) -> None:
        self.depth, self.cost = depth, 0.0

    def spend(self, estimate: Estimate) -> Shape:
        self.cost += estimate[1] + estimate[0].size * 0.05
        return limits.allow(estimate[0], self.cost)

    def shape(self, node: Node) -> Shape | None:
        if isinstance(node, Dice):
            return self.dice(node)
        if isinstance(node, Call):
            return self.group(node.as_group())
        if isinstance(node, int):
            return Shape(node, node, 0, 1, 0)
        if isinstance(node, Group):
            return self.group(node)
        if isinstance(node, Negate):
            return _negated(self.shape(node.operand))
        if isinstance(node, Compare):
            a, b = self.shape(node.left), self.shape(node.right)
            return a and b and self.spend((_YES_OR_NO._replace(bits=a.bits + b.bits), a.size))
        return self.sum(node) if node.is_sum() else self.product(node)

    def sum(self, chain: Chain) -> Shape | None:
        parts = []
        for (sign, term), count in terms_of(chain).items():
            shape = self.shape(term)
            parts.append((shape if sign == "+" else _negated(shape), count))
        finite = [(shape, count) for shape, count in parts if shape]
        whole = self.total(finite) if finite else None
        return whole if len(finite) == len(parts) else None

    def total(self, groups: list[tuple[Shape, int]]) -> Shape:
        shapes = [self.spend(limits.sum_of(shape, count)) for shape, count in groups]
        for i in range(0, 2 * len(shapes) - 2, 2):
            shapes.append(self.spend(limits.add(shapes[i], shapes[i + 1])))
        return shapes[-1]

    def product(self, chain: Chain) -> Shape | None:
        result = self.shape(chain.first)
        for sign, operand in chain.rest:
            other = self.shape(operand)
            result = result and other and self.spend(limits.product(result, other, sign == "/"))
        return result

    def group(self, group: Group) -> Shape | None:
        groups = [(self.shape(member), count) for member, count in group.counted()]
        finite = [(shape, count) for shape, count in groups if shape]
        if len(finite) < len(groups):
            return None
        return self.pool(finite, group.keep, group.success is not None)

    def pool(self, groups: list[tuple[Shape, int]], keep: Keep | None, counting: bool) -> Shape:
        size = sum([count for _, count in groups])
        k = keep.kept(size) if keep else size
        if not k:
            return Shape(0, 0, 0, 1, 0)
        if counting:
            groups = [(_YES_OR_NO._replace(bits=shape.bits), count) for shape, count in groups]
        return self.total(groups) if k == size else self.spend(limits.keep(groups, k))

    def dice(self, dice: Dice) -> Shape | None:
        if isinstance(faces := dice.faces, tuple):
            step = gcd(*(face - faces[0] for face in faces))
            die = Shape(faces[0], faces[-1], step, len(set(faces)), log2(len(faces)))
            die = die._replace(uniform=len(faces) == die.size == limits.slots(*die[:3]))
        else:
            die = limits.die(int(faces))
        self.spend((die, die.size * bool(dice.reroll or dice.explode)))
        if dice.reroll and (dice.reroll.once or dice.reroll.condition.relation == "="):
            die = die._replace(uniform=False, bits=die.bits * (1 + dice.reroll.once))
        number = self.shape(dice.number)
        if number is None or (dice.explode and self.depth is None):
            return None
        if dice.explode and self.depth is not None:
            if dice.keep and (dice.explode.after_keep or not dice.explode.compound):
                return None
            die = allow_cut(die, self.depth)
            if dice.success and not dice.explode.compound:
                return None
        before = self.cost
        most = self.pool([(die, max(number.high, 0))], dice.keep, dice.success is not None)
        if number.size == 1:
            return most
        low, high, step = min(most.low, 0), max(most.high, 0), gcd(most.step, die.low) or 1
        size = min(limits.slots(low, high, step), most.size * number.size)
        each = self.cost - before + most.size * (0.5 + most.bits / 500)
        limits.allow_work(most.size * most.bits * number.size / 3, 0)
        mixed = Shape(low, high, 1 if dice.success else step, size, most.bits + number.bits)
        return self.spend((mixed, each * number.size / 2))


def _negated(shape: Shape | None) -> Shape | None:
    return shape and shape._replace(low=-shape.high, high=-shape.low)

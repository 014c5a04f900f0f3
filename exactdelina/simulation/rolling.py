"""Rolling a syntax tree, many trials at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactdelina.dice import limits
from exactdelina.dice.evaluate import evaluate
from exactdelina.dice.notation.tree import (
    OPERATIONS,
    RELATIONS,
    Call,
    Chain,
    Compare,
    Condition,
    Dice,
    Group,
    Negate,
    Node,
)

Values = NDArray[Any]
# Below this, sums of faces cannot overflow 64 bits. Larger numbers are rolled as Python integers.
_SMALL = 2**31


class Roller:
    def __init__(self, generator: np.random.Generator, depth: int | None) -> None:
        self.generator, self.depth = generator, depth

    def roll(self, node: Node, trials: int) -> Values:
        if isinstance(node, int):
            return np.full(trials, node, dtype=np.int64 if node < _SMALL else object)
        if isinstance(node, Dice):
            return self._dice(node, trials)
        if isinstance(node, Call | Group):
            group = node.as_group() if isinstance(node, Call) else node
            columns = [
                _widened(self.roll(member, trials * count)).reshape(trials, count)
                for member, count in group.counted()
            ]
            kept = _kept_columns(np.hstack(columns), group)
            return np.asarray(_scored(kept, group.success).sum(axis=1))
        if isinstance(node, Negate):
            return -self.roll(node.operand, trials)
        if isinstance(node, Compare):
            left, right = self.roll(node.left, trials), self.roll(node.right, trials)
            return np.asarray(RELATIONS[node.relation](left, right), dtype=np.int64)
        total = self.roll(node.first, trials)
        for sign, operand in node.rest:
            total = OPERATIONS[sign](_widened(total), _widened(self.roll(operand, trials)))
        return total

    def _dice(self, dice: Dice, trials: int) -> Values:
        explode, number = dice.explode, dice.number
        late = explode is not None and explode.after_keep
        joins_pool = explode is not None and not explode.compound and not late
        if isinstance(number, int) and not joins_pool and not late:
            values = self._throw(dice, trials * number)
            matrix = (self._compounded(dice, values) if explode else values).reshape(trials, number)
            return np.asarray(_scored(_kept_columns(matrix, dice), dice.success).sum(axis=1))
        # Pools differ in size, so each die carries the number of its trial.
        owners = np.repeat(np.arange(trials), self.roll(number, trials).astype(np.int64))
        values = self._throw(dice, len(owners))
        if joins_pool:
            sources, extras = self._explosions(dice, values)
            owners, values = np.append(owners, owners[sources]), np.append(values, extras)
        elif explode and not late:
            values = self._compounded(dice, values)
        if keep := dice.keep:
            order = np.argsort(-values if keep.highest else values, kind="stable")
            order = order[np.argsort(owners[order], kind="stable")]
            owners, values = owners[order], values[order]
            rank = np.arange(len(owners)) - np.searchsorted(owners, owners)
            chosen = (rank < min(keep.amount, len(rank))) != keep.drop
            owners, values = owners[chosen], values[chosen]
        values = _scored(self._compounded(dice, values) if late else values, dice.success)
        totals = np.zeros(trials, dtype=values.dtype)
        np.add.at(totals, owners, values)
        return totals

    def _throw(self, dice: Dice, count: int) -> Values:
        values = self._faces(dice, count)
        if reroll := dice.reroll:
            again = np.flatnonzero(reroll.condition.matches(values))
            while len(again):
                values[again] = self._faces(dice, len(again))
                again = again[:0] if reroll.once else again[reroll.condition.matches(values[again])]
        return values

    def _faces(self, dice: Dice, count: int) -> Values:
        if isinstance(dice.faces, int):
            return self.generator.integers(1, dice.faces + 1, count)
        return _face_array(dice)[self.generator.integers(0, len(dice.faces), count)]

    def _explosions(self, dice: Dice, values: Values) -> tuple[Values, Values]:
        """Every extra roll, and the index of the die that set off its chain."""
        explodes = dice.explodes_on().matches
        sources, extras = [np.arange(0)], [values[:0]]
        live = np.flatnonzero(explodes(values))
        while len(live) and (self.depth is None or len(extras) <= self.depth):
            sources.append(live)
            extras.append(self._throw(dice, len(live)))
            live = live[explodes(extras[-1])]
        return np.concatenate(sources), np.concatenate(extras)

    def _compounded(self, dice: Dice, values: Values) -> Values:
        np.add.at(values, *self._explosions(dice, values))
        return values


def _face_array(dice: Dice) -> Values:
    faces = dice.face_list()
    return np.array(faces, dtype=np.int64 if max(-faces[0], faces[-1]) < _SMALL else object)


def _widened(values: Values) -> Values:
    return values.astype(object) if len(values) and np.abs(values).max() >= _SMALL else values


def _kept_columns(matrix: Values, pool: Dice | Group) -> Values:
    if not pool.keep:
        return matrix
    size, highest = matrix.shape[1], pool.keep.keeps_highest()
    k = pool.keep.kept(size)
    if k == 1 and size == 2:  # NumPy is slow along so short an axis
        return np.asarray((np.maximum if highest else np.minimum)(matrix[:, :1], matrix[:, 1:]))
    ordered = np.sort(matrix, axis=1)
    return ordered[:, size - k :] if highest else ordered[:, :k]


def _scored(values: Values, success: Condition | None) -> Values:
    return np.asarray(success.matches(values), dtype=np.int64) if success else values


def throws(node: Node, depth: int | None) -> float:
    """About how many numbers one trial takes, at most."""
    if isinstance(node, Call | Group):
        group = node.as_group() if isinstance(node, Call) else node
        return sum(count * throws(member, depth) for member, count in group.counted())
    if isinstance(node, Negate):
        return throws(node.operand, depth)
    if isinstance(node, Compare):
        return throws(node.left, depth) + throws(node.right, depth)
    if isinstance(node, Chain):
        return throws(node.first, depth) + sum(throws(operand, depth) for _, operand in node.rest)
    if isinstance(node, int):
        return 1
    # Rerolls and explosions go on until a face that ends them.
    faces = ending = _face_array(node)
    if node.reroll and not node.reroll.once:
        ending = ending[~node.reroll.condition.matches(ending)]
    if node.explode:
        ending = ending[~node.explodes_on().matches(ending)]
    each = len(faces) / len(ending)
    if isinstance(node.number, int):
        return max(node.number * each, 1)
    return (
        throws(node.number, depth) + min(evaluate(node.number, depth).high or 0, limits.HUGE) * each
    )

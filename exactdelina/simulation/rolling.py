"""Rolling a syntax tree, many trials at a time."""

from typing import Any, assert_never

import numpy as np
from numpy.typing import NDArray

from exactdelina.base import budget
from exactdelina.base.errors import LimitError
from exactdelina.dice.notation.tree import (
    OPERATIONS,
    RELATIONS,
    Absolute,
    Call,
    Chain,
    Compare,
    Count,
    Dice,
    Group,
    Negate,
    Node,
    Repeat,
)

Values = NDArray[Any]
# Below this, sums of faces cannot overflow 64 bits. Larger numbers are rolled as Python integers.
_SMALL = 2**31
MAX_THROWS_A_TRIAL = 10**7
# The fixed cost of a call into NumPy, as a number of dice.
_THROWS_A_CALL = 2000


class Roller:
    """It counts the numbers it has made in `throws`, from which a run is paced and priced."""

    def __init__(self, generator: np.random.Generator, depth: int | None) -> None:
        self.generator, self.depth = generator, depth
        self.throws = self.calls = 0
        self._standing: dict[object, tuple[Values, Values]] = {}

    def work(self) -> int:
        return self.throws + _THROWS_A_CALL * self.calls

    def roll(self, node: Node, trials: int) -> Values:
        self.throws += trials
        match node:
            case int():
                return np.full(trials, node, dtype=np.int64 if node < _SMALL else object)
            case Dice(int(number)):
                return self._fixed_pools(node, _checked(number), trials)
            case Dice(number):
                return self._pools(node, self.roll(number, trials))
            case Call():
                return self.roll(node.as_group(), trials)
            case Group():
                columns = [
                    _widened(self.roll(member, _checked(count) * trials)).reshape(trials, count)
                    for member, count in node.counted()
                ]
                kept = _kept_columns(np.hstack(columns), node)
                return np.asarray(_scored(kept, node.success).sum(axis=1))
            case Negate(operand):
                return -self.roll(operand, trials)
            case Absolute(operand):
                return np.abs(self.roll(operand, trials))
            case Repeat(number, roll):
                return self._repeated(roll, self.roll(number, trials))
            case Compare(left, relation, right):
                holds = RELATIONS[relation](self.roll(left, trials), self.roll(right, trials))
                return np.asarray(holds, dtype=np.int64)
            case Chain(first, rest):
                total = self.roll(first, trials)
                for sign, operand in rest:
                    total = OPERATIONS[sign](_widened(total), _widened(self.roll(operand, trials)))
                return total
            case _:
                assert_never(node)

    def _repeated(self, roll: Node, numbers: Values) -> Values:
        _checked(numbers.max(initial=0))
        if numbers.sum() > MAX_THROWS_A_TRIAL:
            return np.concatenate([self._repeated(roll, x) for x in np.array_split(numbers, 2)])
        owners = np.repeat(np.arange(len(numbers)), numbers.astype(np.int64))
        values = _widened(self.roll(roll, len(owners)))
        totals = np.zeros(len(numbers), dtype=values.dtype)
        np.add.at(totals, owners, values)
        return totals

    def _fixed_pools(self, dice: Dice, number: int, trials: int) -> Values:
        explode = dice.explode
        if explode and (explode.after_keep or not explode.compound):
            return self._pools(dice, np.full(trials, number))
        values = self._throw(dice, trials * number)
        matrix = (self._compounded(dice, values) if explode else values).reshape(trials, number)
        return np.asarray(_scored(_kept_columns(matrix, dice), dice.success).sum(axis=1))

    def _pools(self, dice: Dice, numbers: Values) -> Values:
        """Pools that differ in size, so each die carries the number of its trial."""
        explode, trials = dice.explode, len(numbers)
        _checked(numbers.max(initial=0))
        if numbers.sum() > MAX_THROWS_A_TRIAL:  # rare large pools, too many to hold at once
            halves = [self._pools(dice, half) for half in np.array_split(numbers, 2)]
            return np.concatenate(halves)
        late = explode is not None and explode.after_keep
        joins_pool = explode is not None and not explode.compound and not late
        owners = np.repeat(np.arange(trials), numbers.astype(np.int64))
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
            if keep.also:
                below = np.searchsorted(owners, owners, "right") - np.arange(len(owners)) - 1
                chosen &= below >= min(keep.also, len(rank))
            owners, values = owners[chosen], values[chosen]
        values = _scored(self._compounded(dice, values) if late else values, dice.success)
        totals = np.zeros(trials, dtype=values.dtype)
        np.add.at(totals, owners, values)
        return totals

    def _throw(self, dice: Dice, count: int) -> Values:
        values = self._faces(dice, count)
        if dice.reroll and dice.reroll.once:
            again = np.flatnonzero(dice.reroll.condition.matches(values))
            values[again] = self._faces(dice, len(again))
        for end, limit in zip(dice.clamp or (), (np.maximum, np.minimum), strict=False):
            if end is not None:
                values = limit(values if abs(end) < _SMALL else values.astype(object), end)
        return values

    def _faces(self, dice: Dice, count: int) -> Values:
        self.throws, self.calls = self.throws + count, self.calls + 1
        until = dice.reroll if dice.reroll and not dice.reroll.once else None
        if isinstance(dice.faces, int) and not until:
            return self.generator.integers(1, dice.faces + 1, count)
        # Rerolling until a face stands picks among the faces that stand, by their weights.
        if (key := (type(dice.faces), dice.faces, until)) not in self._standing:
            faces, weights = _face_arrays(dice)
            stands = ~until.condition.matches(faces) if until else slice(None)
            self._standing[key] = faces[stands], np.cumsum(weights[stands])
        faces, running = self._standing[key]
        drawn = self.generator.integers(0, running[-1], count)
        return faces[
            drawn if running[-1] == len(faces) else np.searchsorted(running, drawn, "right")
        ]

    def _explosions(self, dice: Dice, values: Values) -> tuple[Values, Values]:
        """For every extra roll, the index of the die that set off its chain, and what it counts."""
        assert dice.explode
        explodes, depth = dice.explodes_on().matches, 1 if dice.explode.once else self.depth
        sources, extras = [np.arange(0)], [values[:0]]
        live = np.flatnonzero(explodes(values))
        while len(live) and (depth is None or len(extras) <= depth):
            budget.current().check()
            sources.append(live)
            extras.append(self._throw(dice, len(live)))
            live = live[explodes(extras[-1])]
        return np.concatenate(sources), np.concatenate(extras) - int(dice.explode.penetrates)

    def _compounded(self, dice: Dice, values: Values) -> Values:
        np.add.at(values, *self._explosions(dice, values))
        return values


def _checked(dice: int) -> int:
    if dice > MAX_THROWS_A_TRIAL:
        raise LimitError(f"one trial throws over {MAX_THROWS_A_TRIAL:,} dice; use fewer")
    return dice


def _face_arrays(dice: Dice) -> tuple[Values, Values]:
    """The faces, and their weights."""
    runs = dice.runs()
    faces = [face for low, high, _ in runs for face in range(low, high + 1)]
    weights = np.repeat([n for _, _, n in runs], [high - low + 1 for low, high, _ in runs])
    return np.array(faces, np.int64 if max(-faces[0], faces[-1]) < _SMALL else object), weights


def _widened(values: Values) -> Values:
    return values.astype(object) if len(values) and np.abs(values).max() >= _SMALL else values


def _kept_columns(matrix: Values, pool: Dice | Group) -> Values:
    if not pool.keep:
        return matrix
    size, highest = matrix.shape[1], pool.keep.keeps_highest()
    k = pool.keep.kept(size)
    if k == 1 and size == 2 and not pool.keep.also:  # NumPy is slow along so short an axis
        return np.asarray((np.maximum if highest else np.minimum)(matrix[:, :1], matrix[:, 1:]))
    ordered = np.sort(matrix, axis=1)
    return ordered[:, size - k :] if highest else ordered[:, pool.keep.also :][:, :k]


def _scored(values: Values, success: Count | None) -> Values:
    return np.asarray(success.score(values), dtype=np.int64) if success else values

"""Exploding dice: exactly, or cut at a depth that the caller asked for."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from math import comb

from exactdelina.base import budget
from exactdelina.base.errors import InputError
from exactdelina.base.rationals import cleared
from exactdelina.dice import algebra, polynomials, prices
from exactdelina.dice.endless import arithmetic as endless
from exactdelina.dice.finite import pools, sums, table
from exactdelina.dice.finite.table import Table
from exactdelina.dice.law import Law, no_method
from exactdelina.dice.notation.tree import Condition, Keep
from exactdelina.dice.shape import HUGE, Shape

MAX_DEPTH = 1000
_PRICE_OF_A_CASE = 100


class Exploding:
    """A die split into the faces that `go` on and those that `stop`.

    With a `depth`, a die explodes at most that often, and its last roll stands as it falls.
    """

    def __init__(self, die: Table, explodes: Callable[[int], object], depth: int | None) -> None:
        go, stop = die.where(explodes), die.where(lambda face: not explodes(face))
        if stop is None:
            raise InputError(
                "every face explodes, so this die never stops; leave one that does not"
            )
        if go is None:
            raise InputError("no face of this die explodes; change the condition or leave it out")
        self.die, self.go, self.stop, self.depth = die, go, stop, depth

    def total(self, success: Condition | None = None, used: int = 0) -> Law:
        """One die with all that it sets off, after `used` explosions: their sum or their count."""
        die, go, stop = (algebra.scored(part, success) for part in (self.die, self.go, self.stop))
        if self.depth is None:
            return algebra.total([stop, self._extras(go)])
        shape, price = prices.cut_die(die.shape, self.depth)
        prices.allow(shape)
        prices.foresee(price)
        for _ in range(self.depth - used):
            die = sums.mixture([(stop.total, stop), (go.total, sums.add(go, die))])
        return die

    def _extras(self, go: Table) -> Law:
        if go.low < 0 < go.high:
            raise no_method("a die that explodes on both negative and positive faces")
        return endless.repeats(go, self.stop.total)

    def pool(self, n: int, keep: Keep, success: Condition | None) -> Law:
        """Every extra die joins the pool, and then some are kept."""
        if not n:
            return table.constant(0)
        if self.depth is not None:
            return self._cut_pool(n, keep, success, self.depth)
        if not keep.drop:
            return self._keep(n, keep.amount, keep.highest, success)
        # The pool always holds n dice that stopped. If those are the first to be dropped, the
        # others are simply added.
        apart = self.go.high < self.stop.low if keep.highest else self.go.low > self.stop.high
        if not apart or keep.amount > n:
            raise no_method("dropping dice that exploded")
        rest = algebra.keep([(self.stop, n)], n - keep.amount, not keep.highest, success)
        return algebra.total(
            [rest, algebra.sum_of(self._extras(algebra.scored(self.go, success)), n)]
        )

    def _keep(self, n: int, k: int, highest: bool, success: Condition | None) -> Law:
        """Only the best k of the dice that exploded can matter, so the cases are finite.

        The pool ends with n dice that stopped. Take the exploding faces from the best down, and
        ignore those not yet taken: each die counted so far then follows a geometric run of the
        next face, so that face's count is negative binomial. A case lists the counts, until k.
        """
        kinds = len(self.go.outcomes)
        cases = prices.multisets(kinds + 1, k)
        self._allow_cases(cases, [(self.stop.shape, n), (self.go.shape, k)], k)
        seen = self.stop.total
        chances: dict[tuple[tuple[int, int], ...], Fraction] = {(): Fraction(1)}
        for face, weight in sorted(self.go.pairs(), reverse=highest):
            p, seen = Fraction(int(weight), int(seen + weight)), seen + weight
            for case, chance in list(chances.items()):
                placed = sum(count for _, count in case)
                if placed == k:
                    continue
                runs, left = n + placed, chance
                for count in range(k - placed):
                    share = chance * comb(runs + count - 1, count) * p**count * (1 - p) ** runs
                    chances[(*case, (face, count)) if count else case] = share
                    left -= share
                chances[(*case, (face, k - placed))] = left
        parts = []
        weighted = list(zip(chances, cleared(chances.values())[0], strict=True))
        for case, weight in budget.each(weighted, "Computing"):
            groups = [(self.stop, n), *((table.constant(face), count) for face, count in case)]
            kept = min(k, sum(count for _, count in groups))
            parts.append((weight, algebra.keep(groups, kept, highest, success)))
        return algebra.mixture(parts)

    def _cut_pool(self, n: int, keep: Keep, success: Condition | None, depth: int) -> Law:
        """Given how many dice stopped and how many did not, the faces are independent.

        A chain is i ≤ depth faces that go on and one that stops, or depth + 1 that go on.
        """
        size = n * (depth + 1)
        groups = [(self.stop.shape, n), (self.go.shape, size)]
        self._allow_cases(n * size // 2 + 1, groups, keep.kept(size))
        # One number holds both counts: `base` for each die that stopped, 1 for each other.
        go, stop, base = self.go.total, self.stop.total, size + 1
        chain = {base + i: go**i * stop * (go + stop) ** (depth - i) for i in range(depth + 1)}
        counts = sums.sum_of(table.of_weights(chain | {depth + 1: go ** (depth + 1)}), n)
        parts = []
        for code, weight in budget.each(list(counts.pairs()), "Computing"):
            stopped, others = divmod(code, base)
            pool = [(self.stop, stopped), (self.go, others)]
            kept = keep.kept(stopped + others)
            parts.append((weight, algebra.keep(pool, kept, keep.keeps_highest(), success)))
        return algebra.mixture(parts)

    def after_keeping(self, n: int, keep: Keep) -> Law:
        """Some dice are kept, and those explode: each adds a die that has used one explosion."""
        k = keep.kept(n)
        if not k or self.depth == 0:
            return algebra.keep([(self.die, n)], k, keep.keeps_highest())
        # One number holds the total and how many of the kept dice explode.
        low, base = self.die.low, k * (self.die.high - self.die.low) + 1
        explodes = set(self.go.outcomes)
        polynomials.allow(k * base, int(n * self.die.shape.bits), len(self.die.outcomes) * k)
        both = pools.keep(
            [(self.die, n)], k, keep.keeps_highest(), lambda x: x - low + base * (x in explodes)
        )
        totals: dict[int, Counter[int]] = {}
        for code, weight in both.pairs():
            totals.setdefault(code // base, Counter())[code % base + k * low] = weight
        extra = self.total(used=1)
        parts = []
        for count, weights in totals.items():
            part = table.of_weights(weights)
            parts.append((part.total, algebra.total([part, algebra.sum_of(extra, count)])))
        return algebra.mixture(parts)

    @staticmethod
    def _allow_cases(cases: int, groups: list[tuple[Shape, int]], k: int) -> None:
        shape, cost = prices.keep(groups, max(k, 1))
        prices.allow(shape)
        prices.foresee(min(cases, HUGE) * (_PRICE_OF_A_CASE + cost / 2))

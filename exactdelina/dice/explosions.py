"""Exploding dice: exactly, or cut at a depth that the caller asked for."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import comb

from exactdelina.base import budget
from exactdelina.base.arguments import integer
from exactdelina.base.errors import InputError
from exactdelina.base.rationals import cleared
from exactdelina.dice import algebra, polynomials, prices
from exactdelina.dice.endless import arithmetic as endless
from exactdelina.dice.finite import pools, sums, table
from exactdelina.dice.finite.table import Table
from exactdelina.dice.law import Law, no_method
from exactdelina.dice.notation.tree import Count, Keep
from exactdelina.dice.shape import HUGE, Shape

MAX_DEPTH = 1000
_PRICE_OF_A_CASE = 100

Pools = Sequence[tuple[Table, int]]  # each kind of die, and how many of it


def checked_depth(depth: int | None) -> int | None:
    return None if depth is None else integer("depth", depth, 0, MAX_DEPTH)


def shallower(*depths: int | None) -> int | None:
    return min((depth for depth in depths if depth is not None), default=None)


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

    def total(self, success: Count | None = None, used: int = 0) -> Law:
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

    def pool(self, n: int, keep: Keep, success: Count | None, others: Pools = ()) -> Law:
        """Every extra die joins the pool, beside the `others`, and then some are kept."""
        if not n:
            return algebra.selected(others, keep, success)
        if self.depth is not None:
            return self._cut_pool(n, keep, success, self.depth, others)
        if not keep.drop:
            return self._keep(n, keep, success, others)
        # The pool always holds n dice that stopped. If enough such dice lie beyond those that go
        # on, they are the ones dropped, and the others are simply added.
        sure, go = [(self.stop, n), *others], self.go
        high, low = (keep.amount, keep.also) if keep.highest else (0, keep.amount)
        above = sum(count for die, count in sure if die.low >= go.high)
        below = sum(count for die, count in sure if die.high <= go.low)
        if high <= above and low <= below and high + low <= sum(count for _, count in sure):
            extras = algebra.sum_of(self._extras(algebra.scored(go, success)), n)
            return algebra.total([algebra.selected(sure, keep, success), extras])
        if go.low < go.high:
            raise no_method("dropping dice that exploded on several faces")
        return self._drop(n, keep, success, sure)

    def _drop(self, n: int, keep: Keep, success: Count | None, sure: Pools) -> Law:
        """One face goes on. With as many of it as are dropped, each further one is simply added.

        Roll the chains in turn, each die going on with chance p. They end with m < most of that
        face, with a negative binomial chance; or the last of `most` comes when s chains have
        stopped, and the other n − s start afresh.
        """
        most, p = keep.amount + keep.also, Fraction(int(self.go.total), int(self.die.total))
        self._allow_cases(most + n, [(self.stop.shape, n + most)], n)
        extras = self._extras(algebra.scored(self.go, success))
        chances = [comb(n - 1 + m, m) * p**m * (1 - p) ** n for m in range(most)]
        chances += [comb(most - 1 + s, s) * p**most * (1 - p) ** s for s in range(n)]
        weights = cleared(chances)[0]
        kept = [algebra.selected([*sure, (self.go, m)], keep, success) for m in range(most + 1)]
        later = [(weights[most + s], algebra.sum_of(extras, n - s)) for s in range(n)]
        last = sum(weights[most:]), algebra.total([kept.pop(), algebra.mixture(later)])
        return algebra.mixture([*zip(weights, kept, strict=False), last])

    def _keep(self, n: int, keep: Keep, success: Count | None, others: Pools) -> Law:
        """Only the best k of the dice that exploded can matter, so the cases are finite.

        The pool ends with n dice that stopped. Take the exploding faces from the best down, and
        ignore those not yet taken: each die counted so far then follows a geometric run of the
        next face, so that face's count is negative binomial. A case lists the counts, until k.
        """
        kinds, k, highest = len(self.go.outcomes), keep.amount, keep.highest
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
            parts.append((weight, algebra.selected([*groups, *others], keep, success)))
        return algebra.mixture(parts)

    def _cut_pool(
        self, n: int, keep: Keep, success: Count | None, depth: int, others: Pools
    ) -> Law:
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
            pool = [*zip((self.stop, self.go), divmod(code, base), strict=True), *others]
            parts.append((weight, algebra.selected(pool, keep, success)))
        return algebra.mixture(parts)

    def after_keeping(self, n: int, keep: Keep) -> Law:
        """Some dice are kept, and those explode: each adds a die that has used one explosion."""
        k = keep.kept(n)
        if not k or self.depth == 0:
            return algebra.selected([(self.die, n)], keep, None)
        # One number holds the total and how many of the kept dice explode.
        low, base = self.die.low, k * (self.die.high - self.die.low) + 1
        explodes = set(self.go.outcomes)
        polynomials.allow(k * base, int(n * self.die.shape.bits), len(self.die.outcomes) * k)
        both = pools.keep(
            [(self.die, n)],
            k,
            keep.keeps_highest(),
            lambda x: x - low + base * (x in explodes),
            keep.also,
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


class Penetrating(Exploding):
    """The extra dice explode on the same faces, and each counts 1 less."""

    def _later(self) -> Exploding:
        made = Exploding.__new__(Exploding)
        made.die, made.go, made.stop = (x.affine(1, -1) for x in (self.die, self.go, self.stop))
        made.depth = self.depth and self.depth - 1
        return made

    def total(self, success: Count | None = None, used: int = 0) -> Law:
        if self.depth == 0:
            return algebra.scored(self.die, success)
        later = self._later().total(success)
        if used:
            return later
        stop, go = (algebra.scored(part, success) for part in (self.stop, self.go))
        return algebra.mixture([(stop.total, stop), (go.total, algebra.total([go, later]))])

    def pool(self, n: int, keep: Keep, success: Count | None, others: Pools = ()) -> Law:
        """By how many of the first dice go on."""
        if self.depth == 0:
            return algebra.selected([(self.die, n)], keep, success)
        self._allow_cases(n + 1, [(self.stop.shape, n), (self.go.shape, n)], keep.kept(2 * n))
        go, stop, parts = self.go, self.stop, []
        for j in budget.each(range(n + 1), "Computing"):
            law = self._later().pool(j, keep, success, [(stop, n - j), (go, j)])
            parts.append((comb(n, j) * go.total**j * stop.total ** (n - j), law))
        return algebra.mixture(parts)

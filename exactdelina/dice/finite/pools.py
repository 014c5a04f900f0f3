"""Keeping the highest k of a pool of finite dice.

For a face v, let Cᵥ[a] be the generating function of the dice above v, over the throws with
exactly a of them. Summed over a < k, these are the throws whose k-th highest is at most v. So
the throws where it is exactly v are those of v less those of the face below, and in both the
other k − a kept dice show v.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, chain, repeat, zip_longest
from math import comb, prod
from operator import add, mul, neg, sub
from typing import Any

from exactdelina.bignum import mpz
from exactdelina.dice import prices
from exactdelina.dice.finite import table
from exactdelina.dice.finite.scores import Scores
from exactdelina.dice.finite.table import Table

Groups = Sequence[tuple[Table, int]]  # each kind of die, and how many of it
Score = Callable[[int], int]

# Python's own integers are the faster for short numbers.
_GMP_WINS_BITS, _GMP_WINS_DICE = 2000, 20


def keep(groups: Groups, k: int, highest: bool, score: Score | None = None, skip: int = 0) -> Table:
    """The total score of the k highest or lowest after the first `skip`. There are that many."""
    if skip:
        from exactdelina.dice.finite.middles import keep_middle  # on demand, for start-up

        return keep_middle(groups, k, highest, score or int, skip)
    size = prices.pay(prices.keep([(die.shape, count) for die, count in groups], k)).size
    if k == 1:
        best = (
            best_of(*groups[0], highest) if len(groups) == 1 else _best_of_unlike(groups, highest)
        )
        return best.mapped(score) if score else best
    if len(groups) == 1 and groups[0][0].shape.uniform and not score:
        die, count = groups[0]
        weights = _keep_uniform(die.total, count, k)[:: 1 if highest else -1]
        return table.of_dense(die.low * k, die.step, weights, die.total**count)
    return _keep_any(groups, k, highest, score or int, size)


def best_of(die: Table, count: int, highest: bool) -> Table:
    """The chance that all dice are at most x is the product of their own chances."""
    order = 1 if highest else -1
    power = mpz(count) if die.shape.bits * count > _GMP_WINS_BITS else count
    running = list(map(pow, accumulate(die.weights[::order]), repeat(power)))
    return Table(die.outcomes, list(map(sub, running, [0, *running]))[::order], running[-1])


def _best_of_unlike(groups: Groups, highest: bool) -> Table:
    if not highest:
        return _best_of_unlike([(die.affine(-1, 0), n) for die, n in groups], True).affine(-1, 0)
    faces = sorted({face for die, _ in groups for face in die.outcomes})
    running = [prod(die.weight_up_to(x) ** n for die, n in groups) for x in faces]
    return table.of_pairs(zip(faces, map(sub, running, [0, *running]), strict=True))


def _keep_uniform(sides: int, n: int, k: int) -> list[int]:
    """Weights from the least total up, with faces counted from 0.

    It needs 1 < k ≤ n. Let the k-th highest be v, with a < k dice above it. One die above v, where
    there are h faces, gives x^(v+1)·(1 − xʰ)/(1 − x). So the answer is the sum over a and v of

        C(n, a)·rest(a, v)·x^(k·v + a)·(1 − xʰ)ᵃ/(1 − x)ᵃ.

    Dividing by 1 − x is a running sum, and by Horner's rule in a, all faces share k − 1 of them.
    """
    base, dropped = mpz if n > _GMP_WINS_DICE else int, n - k
    size = k * (sides - 1) + 1
    total = [base(0)] * (size + k)
    # rest[v] counts the ways for the n − a other dice to be at most v, with at most `dropped`
    # below it. One more die has v + 1 choices, less those that put one too many below.
    rest = [base(v + 1) ** dropped for v in range(sides)]
    too_many = [base(v) ** (dropped + 1) for v in range(sides)]
    for a in range(k - 1, -1, -1):
        ways, edge = base(comb(n, a)), base(comb(n - a - 1, dropped))
        rest = [(v + 1) * rest[v] - edge * too_many[v] for v in range(sides)]
        signed = [ways]
        for j in range(a // 2):
            signed.append(-signed[-1] * (a - j) // (j + 1))
        total = list(accumulate(total))
        for v in range(sides - 1):
            # The row of (1 − xʰ)ᵃ is its own mirror, up to sign.
            half, above = list(map(mul, signed, repeat(rest[v]))), sides - 1 - v
            row = chain(half, map(neg, half[::-1]) if a & 1 else half[-2::-1])
            places = slice(k * v + a, k * v + a + a * above + 1, above)
            total[places] = map(add, total[places], row)
    total[size - 1] += rest[-1]
    return total[:size]


def _keep_any(groups: Groups, k: int, highest: bool, score: Score, size: int) -> Table:
    """The sweep at the top of this file. `size` is about how many outcomes it will give."""
    faces = sorted({face for die, _ in groups for face in die.outcomes}, reverse=highest)
    # Exponents grow along the sweep, which keeps the polynomials short for most of it.
    sign = -1 if highest else 1
    values = [sign * score(face) for face in faces]
    total = prod(die.total**count for die, count in groups)
    scores = Scores(values, k, total, size)
    one = scores.one
    weights = [dict(die.pairs()) for die, _ in groups]
    ahead, behind = [one * 0] * len(groups), [die.total for die, _ in groups]
    counts = [count for _, count in groups]
    result, before = one * 0, [one * total]
    for face, value in zip(faces, values, strict=True):
        place = scores.place(value)
        for i, die_weights in enumerate(weights):
            weight = die_weights.get(face, 0)
            ahead[i], behind[i] = ahead[i] + (one * weight << place), behind[i] - weight
        after = _by_number_ahead(one, list(zip(ahead, behind, counts, strict=True)), k)
        for a, (old, new) in enumerate(zip_longest(before, after, fillvalue=one * 0)):
            result += old - new << (k - a) * place
        before = after
    return scores.table(result).affine(sign, 0)


def _by_number_ahead(one: Any, kinds: list[tuple[Any, int, int]], k: int) -> list[Any]:
    """The first k coefficients in y of F = ∏ (back + y·front)^count, over the kinds of dice.

    F′ = Σ count·H, where (back + y·front)·H = front·F. So each coefficient takes one short product
    for each kind, and every division is exact. `front` is the polynomial of a die's faces that
    the sweep has passed, and `back` the weight of the others. A kind with no `back` is all in
    front, and only multiplies F by (y·front)^count.
    """
    passed = sum([count for _, back, count in kinds if not back])
    if passed >= k:
        return []
    term, live = one, []
    for front, back, count in kinds:
        if not back:
            for _ in range(count):
                term *= front
            continue
        term *= mpz(back) ** count
        if front:
            live.append([front, mpz(back), mpz(count), one * 0])
    terms = [one * 0] * passed + [term]
    for a in range(1, k - passed):
        slope = one * 0
        for kind in live:
            front, back, count, share = kind
            kind[3] = share = front * (term - share) // back
            slope += share * count
        term = slope // a
        terms.append(term)
    return terms

"""Keeping dice from the middle of a finite pool.

The faces are taken in order from one end, and for each kind of die in turn it is settled how many
show that face. A state is how many of each kind are left, with the generating function of the kept
score so far. Once every kept rank is filled, the dice that are left may show any later face.
"""

from collections.abc import Callable, Sequence
from math import comb, gcd, prod
from typing import Any

from gmpy2 import mpz

from exactdelina.base import budget
from exactdelina.dice import packing, prices
from exactdelina.dice.finite import table
from exactdelina.dice.finite.table import Table


def keep_middle(
    groups: Sequence[tuple[Table, int]],
    k: int,
    highest: bool,
    score: Callable[[int], int],
    skip: int,
) -> Table:
    size = prices.pay(prices.keep_middle([(die.shape, n) for die, n in groups], k, skip)).size
    faces = sorted({face for die, _ in groups for face in die.outcomes}, reverse=highest)
    least, most = min(map(score, faces)), max(map(score, faces))
    step = gcd(*(score(face) - least for face in faces)) or 1
    total, dice = prod(die.total**n for die, n in groups), sum(n for _, n in groups)
    # A polynomial is one integer with `width` bits a term, or a dict if it is mostly zeros.
    sparse = prices.is_sparse(k * (most - least) // step, size)
    width = 1 if sparse else total.bit_length()
    one: Any = packing.Sparse({0: 1}) if sparse else mpz(1)
    weights, later = [dict(die.pairs()) for die, _ in groups], [die.total for die, _ in groups]
    states, result, zero = {tuple(n for _, n in groups): one}, one * 0, one * 0
    for face in budget.each(faces, "Computing"):
        place = (score(face) - least) // step * width
        for kind in (i for i, own in enumerate(weights) if face in own):
            later[kind] -= (weight := weights[kind][face])
            following: dict[tuple[int, ...], Any] = {}
            for left, so_far in states.items():
                placed, endings = dice - sum(left), 0
                for count in range(0 if later[kind] else left[kind], left[kind] + 1):
                    ways = comb(left[kind], count) * weight**count
                    rest = (*left[:kind], left[kind] - count, *left[kind + 1 :])
                    if placed + count >= skip + k:
                        endings += ways * prod(map(pow, later, rest))
                    else:
                        kept = max(placed + count - max(placed, skip), 0)
                        following[rest] = following.get(rest, zero) + (
                            so_far * ways << kept * place
                        )
                result += so_far * endings << (skip + k - max(placed, skip)) * place
            states = following
    if sparse:
        return table.of_weights({k * least + i * step: w for i, w in result.terms.items()})
    return table.of_dense(k * least, step, packing.weights(result, width), total)

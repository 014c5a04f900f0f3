"""Keeping dice from the middle of a finite pool.

The faces are taken in order from one end, and for each kind of die in turn it is settled how many
show that face. A state is how many of each kind are left, with the generating function of the kept
score so far. Once every kept rank is filled, the dice that are left may show any later face.
"""

from collections.abc import Callable, Sequence
from math import comb, prod
from typing import Any

from exactdelina.base import budget
from exactdelina.dice import prices
from exactdelina.dice.finite.scores import Scores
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
    total, dice = prod(die.total**n for die, n in groups), sum(n for _, n in groups)
    scores = Scores(list(map(score, faces)), k, total, size)
    one = scores.one
    weights, later = [dict(die.pairs()) for die, _ in groups], [die.total for die, _ in groups]
    states, result, zero = {tuple(n for _, n in groups): one}, one * 0, one * 0
    for face in budget.each(faces, "Computing"):
        place = scores.place(score(face))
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
    return scores.table(result)

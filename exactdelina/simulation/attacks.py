"""Playing out Delina's loop, die by die."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from exactdelina.base import budget
from exactdelina.base.errors import LimitError
from exactdelina.base.layout import counted
from exactdelina.loop.model import Loop

MAX_ROLLS = 10**6
_BLOCK = 2**18
_DICE_SHOWN = 12


def survivors(
    loop: Loop, trials: int, rolls: int | None, generator: np.random.Generator
) -> list[int]:
    """How many trials are still going after 0, 1, 2, … rolls. None means until all have stopped."""
    alive = [trials]
    while alive[-1] and (rolls is None or len(alive) <= rolls):
        budget.current().check()
        alive.append(alive[-1] - _failures(loop, alive[-1], loop.dice(len(alive)), generator))
    return alive


def _failures(loop: Loop, trials: int, dice: int, generator: np.random.Generator) -> int:
    """One die that reaches the threshold settles a roll, so the rest need not be thrown."""
    while trials and dice and loop.threshold <= loop.sides:
        width = max(1, min(dice, _BLOCK // trials, _dice_to_succeed(loop)))
        faces = generator.integers(1, loop.sides + 1, (width, trials), dtype=np.int32)
        trials, dice = int(np.count_nonzero(faces.max(axis=0) < loop.threshold)), dice - width
    return trials


def _dice_to_succeed(loop: Loop) -> int:
    return -(-loop.sides // max(loop.sides + 1 - loop.threshold, 1))


def expected_work(loop: Loop, trials: int, rolls: int | None) -> tuple[float, int]:
    """About how many dice one trial throws, and how many rolls the longest trial makes."""
    miss, enough = (loop.threshold - 1) / loop.sides, 2 * _dice_to_succeed(loop)
    reached, thrown, dice, step = 1.0, 0.0, loop.guides + 1, loop.copies
    for made in range(MAX_ROLLS):
        if made == rolls or reached * trials < 0.01:
            return thrown, made
        thrown += reached * min(dice, enough)
        reached *= 1 - miss**dice
        dice += step
    raise LimitError(
        f"a trial of this loop could take over {MAX_ROLLS:,} rolls, which is the limit; "
        "raise the risk, or use a smaller die or fewer guides"
    )


def narrate(loop: Loop, rolls: int | None, generator: np.random.Generator) -> Iterator[str]:
    """One attack, a line a roll."""
    for k in count(1):
        if rolls is not None and k > rolls:
            made = counted(rolls, "success", "successes")
            yield f"After {made} the risk is small enough to call this endless."
            return
        dice = loop.dice(k)
        faces = generator.integers(1, loop.sides + 1, min(dice, _BLOCK))
        best, unthrown = int(faces.max()), dice - len(faces)
        listed = " ".join(map(str, faces[:_DICE_SHOWN])) + " …" * (dice > _DICE_SHOWN)
        if unthrown:
            failed = best < loop.threshold and _failures(loop, 1, unthrown, generator)
            result = f"{'no' if failed else 'some'} die reaches {loop.threshold}"
        else:
            failed, result = best < loop.threshold, f"highest {best}"
        ending = "stop" if failed else "again"
        yield f"Roll {k}: {dice}d{loop.sides} shows {listed}; {result}, {ending}."
        if failed:
            return

"""Games that may never end, from source to digits, beside a solution worked out by hand."""

import random

from harness import duration, header, main, race, row, times

from exactdelina import pool, roll

OURS = """
from forever import *
from exactdelina import Game, Loop
import exactdelina.game.game, exactdelina.loop.model
"""
FLINT = """
import flint
def inside(coefficients, digits):
    flint.ctx.dps = digits + 10
    return [x.real for x, _ in flint.fmpz_poly(coefficients).complex_roots() if abs(x) < 0.99]
def amoeba(digits):
    return inside([1, -3, 1, 1], digits)[0].str(digits, radius=False)
def walk(digits):
    a, b = inside([1, 1, -5, 1, 1, 1], digits)
    return ((a**11 * (1 - b) - b**11 * (1 - a)) / (a - b)).str(digits, radius=False)
"""


def amoeba():
    return all(amoeba() for _ in range(random.randint(0, 3)))


def walk(x=10):
    while x > 0:
        x += random.randint(1, 6) - 3
    return True


def by_roll(n=2):
    while roll(f"{n}d20kh1") >= 15:
        n += 1


def by_pool(n=2):
    while max(pool(f"{n}d20")) >= 15:
        n += 1


def by_randint(n=2):
    while max(random.randint(1, 20) for _ in range(n)) >= 15:
        n += 1


def triggers(left=2, n=2):
    while left:
        left -= roll(f"{n}d20kh1") < 15
        n += 1


def beside():
    header("Game, to 10⁵ digits", "Ours", "Beside", "Its time", "Ours ÷ its")
    loop = "`Loop`", (OURS, "Loop(15, 1).forever().digits(10**5)")
    for name, work, (peer, side) in [
        (
            "The amoeba",
            "amoeba).probability(True)",
            ("python-flint's roots", (FLINT, "amoeba(10**5)")),
        ),
        (
            "A walk by d6 − 3",
            "walk).probability(True)",
            ("python-flint's roots", (FLINT, "walk(10**5)")),
        ),
        ("Delina, with `roll`", "by_roll).forever()", loop),
        ("Delina, with `pool`", "by_pool).forever()", loop),
        ("Delina, with `randint`", "by_randint).forever()", loop),
    ]:
        mine, theirs = race((OURS, f"Game({work}.digits(10**5)"), side)
        assert mine.result[:-2] == theirs.result[:-2], name
        ratio = times(mine.seconds / theirs.seconds)
        row(name, duration(mine.seconds), peer, duration(theirs.seconds), ratio)


def two_triggers():
    header("Delina with two triggers", "Time", "Memory")
    for digits in 50, 1000:
        (run,) = race((OURS, f"Game(triggers).forever().digits({digits})"))
        assert run.result.startswith("0.48281105004957537911296010748")
        row(f"{digits:,} digits", duration(run.seconds), f"{run.megabytes:.0f} MB")


if __name__ == "__main__":
    main([beside, two_triggers])

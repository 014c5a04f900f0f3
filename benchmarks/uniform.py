"""Games with uniform draws, and how their time grows with the number of draws."""

from harness import duration, header, main, race, row, times

SETUP = """
import linecache, math
from fractions import Fraction
from random import random, uniform
from exactdelina import Game
def game(body):
    source = "def play():\\n" + "".join(f" {line}\\n" for line in body.splitlines())
    linecache.cache["game.py"] = len(source), None, source.splitlines(True), "game.py"
    exec(compile(source, "game.py", "exec"), globals())
    return Game(play).given(lambda x: x is not None) if "None" in body else Game(play)
"""
STICK = "a, b = sorted([random(), random()])\n"
GAMES = [
    ("The broken stick", STICK + "return max(a, b - a, 1 - b) < 0.5", "1/4"),
    ("Its shortest piece", STICK + "return min(a, b - a, 1 - b)", "1/9"),
    ("Two friends meet", "return abs(uniform(0, 60) - uniform(0, 60)) <= 15", "7/16"),
    (
        "The cleverest of ten",
        "me = uniform(0.9, 1)\nreturn all(random() < me for _ in range(9))",
        "6513215599/10000000000",
    ),
    (
        "Five points in a half circle",
        "p = sorted(uniform(0, 360) for _ in range(5))\n"
        "return any((p[(i + 1) % 5] - p[i]) % 360 > 180 for i in range(5))",
        "5/16",
    ),
    (
        "The rule of succession",
        "p = random()\nreturn random() < p if all(random() < p for _ in range(5)) else None",
        "6/7",
    ),
]
PAST_ONE = "total = count = 0\nwhile total <= 1:\n total += random()\n count += 1\nreturn count"
MOST_SECONDS = 5


def classics():
    header("Game", "Mean", "Time", "Target")
    work = [(name, f"str(game({body!r}).mean().exact)", mean) for name, body, mean in GAMES]
    e = "2.7182818284590452353602874713526624977572470937000"
    work.append(("Draws to pass 1", f"game({PAST_ONE!r}).mean().digits(50)", e))
    for name, code, mean in work:
        (run,) = race((SETUP, code))
        assert run.result.strip("'") == mean, (name, run.result)
        verdict = f"< {MOST_SECONDS} s" + " **missed**" * (run.seconds >= MOST_SECONDS)
        row(name, "e, to 50 digits" if mean == e else mean, duration(run.seconds), verdict)


def growth():
    header("The whole distribution of", "n = 10", "n = 100", "Ratio")
    for name, how, mean in (
        ("least", "min", "Fraction(1, {} + 1)"),
        ("sum", "sum", "Fraction({}, 2)"),
    ):
        bodies = {n: f"return {how}(random() for _ in range({n}))" for n in (10, 100)}
        sides = ((SETUP, f"game({x!r}).mean() == {mean.format(n)}") for n, x in bodies.items())
        small, large = race(*sides)
        assert str(small.result) == str(large.result) == "True"
        spans = duration(small.seconds), duration(large.seconds)
        row(f"The {name} of n", *spans, times(large.seconds / small.seconds))


if __name__ == "__main__":
    main([classics, growth])

"""Whole scripts: `solve`, with its report, beside running the script in plain Python."""

import tempfile
from pathlib import Path

from harness import against, duration, header, main, race, row, times

BOARD = """
import random
from collections import Counter

TURNS = {}
CHANCE = {{7: (15, 12), 22: (25, 28), 36: (5, 12)}}
visits, square, doubles = Counter(), 0, 0
for _ in range(TURNS):
    a, b = random.randint(1, 6), random.randint(1, 6)
    doubles = doubles + 1 if a == b else 0
    if doubles == 3:
        square, doubles = 10, 0
    else:
        square = (square + a + b) % 40
        if square in CHANCE:
            rail, utility = CHANCE[square]
            moves = [0, 10, 11, 24, 39, 5, rail, rail, utility, square - 3]
            square = random.choice(moves + [square] * 6)
        if square in (2, 17, 33):
            square = random.choice([0, 10] + [square] * 14)
        if square == 30:
            square = 10
    visits[square] += 1
for square, count in visits.most_common(3):
    print(square, count / TURNS)
"""
LISTED = """
import random, statistics
waits = []
for _ in range({}):
    throws = 1
    while random.randint(1, 6) != 6:
        throws += 1
    waits.append(throws)
print(statistics.fmean(waits), statistics.median(waits))
"""
ARRAYS = """
import numpy as np
rolls = np.random.default_rng().integers(1, 21, size=({}, 2, 2))
print(rolls.max(axis=2).min(axis=1).mean())
"""
SETUP = """
import contextlib, io, runpy, numpy.random
import exactdelina.cli.solve, exactdelina.game.scripts.ideal.running
import exactdelina.game.scripts.ideal.array_functions
from exactdelina.cli.main import main
def quietly(run, *args):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert run(*args) != 2
    return out.getvalue()
"""


def whole():
    header("Script", "A million trials", "10¹² trials", "Running a million", "Ratio", "Target")
    scripts = [
        ("A Monopoly board, in the long run", BOARD, 3),
        ("A list of waits for a six", LISTED, None),
        ("NumPy, over all trials at once", ARRAYS, None),
    ]
    with tempfile.TemporaryDirectory() as folder:
        paths = [str(Path(folder, name)) for name in ("few.py", "many.py")]
        for name, text, target in scripts:
            for path, trials in zip(paths, (10**6, 10**12), strict=True):
                Path(path).write_text(text.format(trials))
            sides = [(SETUP, f"quietly(main, ['solve', {path!r}])") for path in paths]
            few, many, plain = race(*sides, (SETUP, f"quietly(runpy.run_path, {paths[0]!r})"))
            assert few.result.splitlines()[:3] == many.result.splitlines()[:3]
            ideal, real = few.result.splitlines()[2], plain.result.splitlines()[0]
            for a, b in zip(ideal.split(), real.split(), strict=True):
                assert abs(float(a) / float(b) - 1) < 0.02
            ratio = plain.seconds / few.seconds
            spans = (duration(x.seconds) for x in (few, many, plain))
            row(name, *spans, times(ratio), against(ratio, target))


if __name__ == "__main__":
    main([whole])

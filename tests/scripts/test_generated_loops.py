"""Loops of every shape, written at random, beside the mean over every path of the real script."""

import tempfile
import textwrap
from collections import Counter
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina.game.scripts.loading import ideally_run

START = """
from collections import Counter
class Score:
    def __init__(self): self.points, self.log = 0, []
    def add(self, x): self.points += x
def coin(): return random.randint(0, 1)
def note(x):
    global seen
    seen += x
    log.append(x)
score, seen, log = Score(), 0, []
"""
LOCALS = "t = n = 0\nxs, c, row, stats = [], {}, [0] * 4, {'a': 0, 'b': 1}\nbag = Counter()"
DRAWS = ["coin()", "coin() + coin()", "random.randint(0, 2)", "max(coin(), 1 - coin())"]
STEPS = [
    "t += x",
    "t = t - 2 * x",
    "if x: n += 1",
    "if x > 1: continue",
    "xs.append(x + 1)",
    "if x: xs += [x, 1]",
    "if x == 1: xs.append(coin())",
    "c[x] = c.get(x, 0) + 1",
    "if x in c: c[x] += 2\nelse: c[x] = 2",
    "row[x] += 1",
    "row[0] += x",
    "for k in range(x): row[k + 1] += k + 1",
    "stats['a' if x else 'b'] += 1",
    "stats['a'] += x",
    "bag[x % 2] += x",
    "score.add(x)",
    "score.points += 1",
    "score.log.append(x)",
    "note(x)",
    "x = 1 - x % 2",
    "if n % 100 == 0: print(t, xs)",
]
LOOPS = [
    "for _ in range(N):\n BODY",
    "for i in range(1, N + 1):\n BODY",
    "done = 0\nwhile done < N:\n done += 1\n BODY",
    "left = N\nwhile left > 0:\n left = left - 1\n BODY",
]
# Each is linear in the trials, so its mean over the paths of a real run is its ideal value.
SHOWN = (
    "t, n, len(xs), sum(xs), xs.count(1), sum(x * x for x in xs), c.get(0, 0), c.get(1, 0), *row, "
    "stats['a'], stats['b'] - 1, bag[1], score.points, len(score.log), seen, log.count(1)"
)


def script(rng):
    steps = [f"x = {rng.choice(DRAWS)}", *rng.choices(STEPS, k=rng.randint(1, 4)), "n += x"]
    loop = rng.choice(LOOPS).replace(" BODY", textwrap.indent("\n".join(steps), " "))
    body = f"{LOCALS}\n{loop}\nprint('mean', *[v / N for v in ({SHOWN})])"
    return START + rng.choice([body, f"def main():\n{textwrap.indent(body, ' ')}\nmain()"]) + "\n"


def real_means(text, trials):
    code, picks, found = compile(text, "<real>", "exec"), [], Counter()
    while True:
        sizes, lines = [], []

        def randint(low, high, sizes=sizes):
            sizes.append(high - low + 1)
            picks.extend([0] * (len(sizes) > len(picks)))
            return low + picks[len(sizes) - 1]

        names = {"random": SimpleNamespace(randint=randint), "N": trials}
        exec(code, names | {"print": lambda *words, lines=lines: lines.append(words)})
        chance = Fraction(1)
        for size in sizes:
            chance /= size
        found.update({n: chance * Fraction(x) for n, x in enumerate(lines[-1][1:])})
        while picks and picks[-1] + 1 == sizes[len(picks) - 1]:
            picks.pop()
        if not picks:
            return [float(found[n]) for n in range(len(lines[-1]) - 1)]
        picks[-1] += 1


@settings(max_examples=30)
@given(st.randoms(use_true_random=True).map(script))
def test_loops(text):
    with tempfile.TemporaryDirectory() as name:
        (path := Path(name, "sim.py")).write_text(f"import random\nN = 10**6{text}")
        run = ideally_run(str(path), {})
    assert not run.ending, text
    ideal = list(map(float, run.printed[-1].split()[1:]))
    assert ideal == pytest.approx(real_means(text, 2), abs=1e-12), text

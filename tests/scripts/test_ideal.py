"""A script's own lines, as if it had endlessly many trials."""

import json
from fractions import Fraction

import pytest

from exactdelina import Game

SIXTH = "0.1666666666666667"
ROLLS = "N = 60000\nrolls = [random.randint(1, 6) for _ in range(N)]\n"
WAITS = """
waits = []
for _ in range(10**12):
    n = 1
    while die() != 6: n += 1
    waits.append(n)
"""
WALK = "x = 0\nfor _ in range(10**4): x += random.choice([-1, 1])\n"
NUMPY = "import numpy as np\nrng = np.random.default_rng(3)\nN = 10**9\n"


def lines_of(found):
    assert isinstance(found, dict), found
    assert not [x for x in found["notes"] if "own lines" in x]
    return " | ".join(found["printed"])


@pytest.mark.parametrize(
    "script",
    [
        "n = 0\nfor _ in range(10**12):\n if die() == 6: n = n + 1\nprint(n / 10**12)",
        "n = i = 0\nwhile i < 6000:\n i += 1\n n += die() == 6\nprint(n / i)",
        "n, left = 0, 6000\nwhile left:\n n += die() == 6\n left -= 1\nprint(n / 6000)",
        "n = i = 0\nwhile True:\n n += die() == 6\n i += 1\n if i >= 5000: break\nprint(n / i)",
        "n = i = 0\nwhile n < 1000:\n i += 1\n if die() == 6: n += 1\nprint(n / i)",
        "xs = []\nwhile len(xs) < 5000: xs.append(die())\nprint(xs.count(6) / len(xs))",
        "xs = [0] * 5000\nfor i in range(5000): xs[i] = die() == 6\nprint(sum(xs) / 5000)",
        "import numpy as np\nxs = np.zeros(5000)\nfor i in range(5000):\n"
        " if die() == 6: xs[i] = 1\nprint(xs.mean())",
        "import numpy as np\nxs = np.empty(5000, int)\nfor i in range(5000): xs[i] = die()\n"
        "print(np.mean(xs == 6))",
        "c = [0] * 7\nfor _ in range(5000): c[die()] += 1\nprint(c[6] / sum(c))",
        "c = {}\nfor _ in range(5000):\n x = die()\n if x in c: c[x] += 1\n else: c[x] = 1\n"
        "print(c[6] / 5000)",
        "c = {}\nfor _ in range(5000):\n x = die()\n if x not in c: c[x] = 0\n c[x] += 1\n"
        "print(c[6] / 5000)",
        "c = {}\nfor _ in range(5000):\n x = die()\n try: c[x] += 1\n except KeyError: c[x] = 1\n"
        "print(c[6] / 5000)",
        "from collections import *\nc = defaultdict(int)\nfor _ in range(5000):\n"
        " for _ in range(3): c[die()] += 1\nprint(c[6] / 15000)",
        "from collections import *\nprint(Counter(die() for _ in range(5000))[6] / 5000)",
        "s = {'won': 0, 'lost': 0}\nfor _ in range(5000):\n if die() == 6: s['won'] += 1\n"
        " else: s['lost'] += 1\nprint(s['won'] / (s['won'] + s['lost']))",
        "t = [[0] * 7, [0] * 7]\nfor _ in range(5000): t[die() % 2][die()] += 1\n"
        "print(t[1][6] / sum(t[1]))",
        "by = {}\nfor _ in range(5000): by.setdefault(die() % 2, []).append(die() == 6)\n"
        "print(sum(by[0]) / len(by[0]))",
        "wins = 0\ndef play():\n global wins\n if die() == 6: wins += 1\n"
        "for _ in range(5000): play()\nprint(wins / 5000)",
        "log = []\ndef play(): log.append(die())\nfor _ in range(5000): play()\n"
        "print(log.count(6) / len(log))",
        "class P:\n def __init__(s): s.wins = 0\n def win(s): s.wins += 1\na, b = P(), P()\n"
        "for _ in range(5000): (a if die() == 6 else b).win()\nprint(a.wins / (a.wins + b.wins))",
        "class Sim:\n def __init__(s, n): s.n, s.hits = n, 0\n def run(s):\n"
        "  for _ in range(s.n): s.hits += die() == 6\n  return s.hits / s.n\n"
        "print(Sim(5000).run())",
        "def fill(xs):\n for _ in range(5000): xs.append(die() == 6)\nall_ = []\nfill(all_)\n"
        "print(sum(all_) / len(all_))",
        "from tqdm import tqdm\nimport time\nrandom.seed(time.time())\nn = 0\n"
        "for i in tqdm(range(5000)):\n t = time.time()\n n += die() == 6\nprint(n / 5000)",
        "import matplotlib.pyplot as plt\nn, means = 0, []\nfor i in range(1, 5001):\n"
        " n += die() == 6\n means.append(n / i)\nfig, ax = plt.subplots()\nax.plot(means)\n"
        "plt.savefig('x.png')\nprint(n / i)",
        "def main():\n n = int(input('Trials? '))\n print(sum(die() > 5 for _ in range(n)) / n)\n"
        "main()",
        "import sys\nn = int(sys.argv[1])\nprint(sum(die() > 5 for _ in range(n)) / n)",
        "from multiprocessing import Pool\ndef one(_): return die() == 6\n"
        "with Pool() as pool: print(sum(pool.map(one, range(5000))) / 5000)",
        "xs = random.choices(range(6), k=10**9)\nprint(xs.count(5) / 10**9)",
        "deck = [1, 0, 0, 0, 0, 0]\nfor n in 1000, 2000:\n t = 0\n for _ in range(n):\n"
        "  random.shuffle(deck)\n  t += deck[0]\nprint(t / n)",
        "d, n = [0, 0], 0\nfor _ in range(5000):\n d[0] = die()\n d[1] = die()\n"
        " n += d[0] == d[1]\nprint(n / 5000)",
        "class P: __slots__ = 'x',\np, n = P(), 0\nfor _ in range(5000):\n p.x = die()\n"
        " n += p.x == 6\nprint(n / 5000)",
        "c = [0] * 13\nfor _ in range(6000):\n x = die() + 6 * random.randint(0, 1)\n"
        " if x < 12: c[x] += 1\n else: c[4] += 1\nprint(c[4] / 6000)",
        "def f(n): return sum(die() > 5 for _ in range(n)) / n\nfor n in 10, 1000: p = f(n)\n"
        "print(p)",
        "at, seen = 0, [0]\nfor _ in range(5000):\n at = (at + die()) % 6\n seen.append(at)\n"
        "print(seen.count(3) / len(seen))",
        "a = b = 0\nfor _ in range(5000):\n if die() > 5: a += 1\n else: b += 1\n"
        "assert a + b == 5000\nprint(a / 5000)",
        "import argparse, logging\np = argparse.ArgumentParser()\n"
        "p.add_argument('--top', default=6)\na = p.parse_args()\n"
        "print(sum(1 for _ in range(5000) if die() == a.top) / 5000)",
        "a, b = zip(*[(die(), 1) for _ in range(5000)])\n"
        "print(len(list(filter(None, [x > 5 for x in a]))) / sum(b))",
        "import numpy as np\nxs = np.array([])\n"
        "for i in np.arange(5000): xs = np.append(xs, die())\nprint(np.mean(xs == 6))",
        "class S:\n def __init__(s): s.all = []\n def one(s): return die() == 6\n def run(s):\n"
        "  for _ in range(5000): s.all.append(s.one())\n @property\n"
        " def mean(s): return sum(s.all) / len(s.all)\ns = S()\ns.run()\nprint(s.mean)",
        ROLLS + "print(len([x for x in rolls if x == 6]) / len(rolls))",
        ROLLS + "print(len(list(filter(lambda x: x > 5, rolls))) / N)",
        ROLLS + "n = 0\nfor i in range(len(rolls)):\n if rolls[i] == 6: n += 1\nprint(n / N)",
        ROLLS + "n = 0\nfor i, x in enumerate(rolls): n += x == 6\nprint(n / N)",
        ROLLS
        + "more = [die() for _ in range(N)]\nprint(sum(a == b for a, b in zip(rolls, more)) / N)",
        ROLLS + "n = last = 0\nfor x in rolls:\n n += x == last\n last = x\nprint(n / N)",
        ROLLS + "hits = sum(x > 3 for x in rolls)\nprint(sum(die() > 4 for _ in range(hits)) / N)",
        "a, b = [], []\nfor _ in range(5000):\n x = die()\n a.append(x)\n b.append(6 * x)\n"
        "print(sum(y - x == 30 for x, y in zip(a, b)) / 5000)",
    ],
)
def test_a_sixth(report, script):
    assert lines_of(report(script + "\n")) == SIXTH


@pytest.mark.parametrize(
    ("script", "lines"),
    [
        (ROLLS + "print(rolls.count(6), sum(rolls), min(rolls), max(rolls))", "10000 210000 1 6"),
        (
            ROLLS + "print(sorted(set(rolls)), 7 in rolls, sorted(rolls)[N // 4])",
            "[1, 2, 3, 4, 5, 6] False 2",
        ),
        (
            ROLLS + "import statistics as s\n"
            "print(s.median(x // 3 for x in rolls), f'{s.stdev(rolls):.5f}')",
            "1.0 1.70783",
        ),
        (ROLLS + "m = sum(rolls) / N\nprint(12 * sum((x - m) ** 2 for x in rolls) / N)", "35.0"),
        (
            ROLLS + "print('%.2f%%' % (rolls.count(1) * 100 / N), '*' * (rolls.count(1) // 5000))",
            "16.67% **",
        ),
        (
            WAITS + "print(sum(waits) / len(waits), min(waits), waits.count(2) / 10**12 * 36)",
            "6.0 1 5.0",
        ),
        (WAITS + "import numpy as np\nprint(np.percentile(waits, 90), np.var(waits))", "13.0 30.0"),
        (
            "best = 0\nt = 0\nfor _ in range(5000):\n x = die()\n t += x\n if x > best: best = x\n"
            "print(best)",
            "6",
        ),
        (
            "for k in 1, 2:\n t = sum(max(die() for _ in range(k)) for _ in range(3600))\n"
            " print(k, t)",
            "1 12600 | 2 16100",
        ),
        (
            "def f(trials): return sum(die() for _ in range(trials)) / trials\n"
            "print(f(1), f(10), f(10**6))",
            "3.5 3.5 3.5",
        ),
        (
            "a = b = 0\nfor _ in range(5000):\n if die() > 2: a += 1\n else: b += 1\n"
            "print(a > b, a > 2500)",
            "True True",
        ),
        (
            "import time\nt = time.time()\nn = sum(die() for _ in range(5000))\n"
            "print(n, f'{time.time() - t:.1f}')",
            "17500 ?",
        ),
        (
            NUMPY + "x = rng.integers(1, 7, (N, 2)).sum(axis=1)\n"
            "print((x == 7).mean() * 6, x.max(), np.median(x))",
            "1.0 12 7.0",
        ),
        (NUMPY + "print(np.clip(rng.integers(1, 7, N) - 3, 0, None).mean())", "1.0"),
        (
            NUMPY + "x = np.random.randint(1, 7, size=(2, N))\n"
            "print(36 * np.mean(x[0] > x[1]), x.mean(axis=1))",
            "15.0 [3.5 3.5]",
        ),
        (
            NUMPY + "x = np.sort(rng.integers(1, 7, (N, 4)), axis=1)[:, 1:].sum(1)\n"
            "print(x.mean() * 1296)",
            "15869.0",
        ),
        (
            NUMPY + "x = rng.random((N, 10)) < 0.5\n"
            "print(1024 * (x.sum(axis=1) == 5).mean(), x.mean())",
            "252.0 0.5",
        ),
        (NUMPY + "a, b = rng.choice(2, (2, N))\nprint((a & b)[(a | b) == 1].mean() * 3)", "1.0"),
        (
            NUMPY + "x = rng.integers(1, 7, N)\nx[x < 3] = 0\nx += 1\n"
            "print(x.mean(), np.where(x > 1, 3, 0).mean())",
            "4.0 2.0",
        ),
        (
            NUMPY + "x = rng.integers(0, 2, 4000)\n"
            "print(*np.unique(x, return_counts=True), np.bincount(x))",
            "[0 1] [2000. 2000.] [2000. 2000.]",
        ),
        (
            NUMPY + "c = np.zeros(3, int)\nfor i in range(1001): c[die() % 2] += 1\nprint(c)",
            "[500.5 500.5   0. ]",
        ),
        (
            NUMPY
            + "x = rng.integers(1, 7, 2 * N).reshape(N, 2)\nprint(6 * (x.sum(1) == 7).mean())",
            "1.0",
        ),
        (NUMPY + "n = rng.integers(1, 4, N)\nprint(rng.binomial(n, 0.25).mean())", "0.5"),
        (
            NUMPY + "w = rng.choice([-1, 1], (N, 4)).cumsum(axis=1)\n"
            "print((w == 0).any(axis=1).mean())",
            "0.625",
        ),
        (
            NUMPY + "x = rng.integers(1, 7, (6000, 2))\nprint(sum(1 for a, b in x if a == b))",
            "1000",
        ),
        (
            NUMPY + "x = rng.integers(1, 7, N)\n"
            "print(((x > 3) + (x > 4)).mean(), (~(x > 3)).sum())",
            "0.5 500000000",
        ),
        (
            "import statistics\nxs = [max(die(), die()) for _ in range(5000)]\n"
            "print(statistics.quantiles(xs, n=5))",
            "[3.0, 4.0, 5.0, 6.0]",
        ),
        (
            "from collections import Counter\nc = Counter()\n"
            "for _ in range(6000): c.update([die() > 4])\nprint(c[True], c[False])",
            "2000 4000",
        ),
        (
            "def hit(stats, log):\n    stats['n'] += 1\n    if die() > 4:\n"
            "        stats['hits'] += 1\n        log.append(die())\n"
            "s, xs = {'n': 0, 'hits': 0}, []\nfor _ in range(6000): hit(s, log=xs)\n"
            "print(s['hits'], s['n'], sum(xs) / len(xs))",
            "2000 6000 3.5",
        ),
    ],
)
def test_the_lines(report, script, lines):
    assert lines_of(report(script + "\n")) == lines


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        (ROLLS + "print(rolls[4])", "a matter of luck"),
        (ROLLS + "import statistics\nprint(statistics.median(rolls))", "3 in some runs"),
        (ROLLS + "print(sorted(rolls)[N // 2])", "3 in some runs"),
        (
            "r = [[die()] for _ in range(5000)]\nfor x in r: x[0] += 1\n"
            "print(sum(x[0] for x in r))",
            "in place",
        ),
        pytest.param(
            "r = [[die()] for _ in range(5000)]\nfor x in r: x[0] += die()\n"
            "print(sum(x[0] for x in r))",
            "in place",
            marks=pytest.mark.slow,
        ),
        (
            "b = [0] * 500\nfor _ in range(1000): b[random.randrange(500)] += 1\nprint(max(b))",
            "so few trials",
        ),
        ("n = sum(random.random() < 1e-5 for _ in range(1000))\nprint(bool(n))", "one long game"),
        (
            "r = [die() % 3 for _ in range(5000)]\nm = sum(r) / 5000\nprint(sum(x > m for x in r))",
            "either side",
        ),
        (
            NUMPY + "x = rng.integers(1, 3, (N, 12))\nx[:, 0].mean()\nprint(x.mean(axis=0).std())",
            "only by luck",
        ),
        (WALK + "print(x * x)", "one long game"),
        (WALK + "import math\nprint(math.hypot(x, x))", "one long game"),
        (
            "import statistics\nr = []\n"
            "for _ in range(5): r.append(sum(die() for _ in range(1000)) / 1000)\n"
            "print(statistics.stdev(r))",
            "one long game",
        ),
        (
            "def won(): return sum(random.random() < 0.51 for _ in range(1000)) / 1000 > 0.5\n"
            "print(won() + won())",
            "one long game",
        ),
        (ROLLS + "print(rolls.count(1) > rolls.count(2))", "one long game"),
        (
            ROLLS + "from collections import Counter\nprint(Counter(rolls).most_common(1))",
            "a matter of luck",
        ),
        (ROLLS + "print(max(range(1, 7), key=lambda x: rolls.count(x)))", "a matter of luck"),
        ("r = [random.randint(1, 500) for _ in range(1000)]\nprint(len(set(r)))", "so few trials"),
        (
            "left, sold = 2000, 0\nfor _ in range(1000):\n if left and die() > 3:\n  left -= 1\n"
            "  sold += 1\nprint(sold)",
            "how this run starts",
        ),
        (
            "done = n = 0\nfor _ in range(10**6):\n n += not done\n done = done or die() == 6\n"
            "print(n)",
            "how this run starts",
        ),
        (
            ROLLS + "b = [x for x in sorted(rolls)]\nn = last = 0\nfor x in b:\n n += x != last\n"
            " last = x\nprint(n)",
            "a matter of luck",
        ),
        (
            NUMPY + "x, y = (np.sort(rng.integers(1, 7, N)) for _ in 'xy')\nx.mean()\n"
            "print(np.mean(x * 2 == y * 2))",
            "depend on each other",
        ),
        (ROLLS + "print(sum(rolls[:10]) / 10)", "a matter of luck"),
        (ROLLS + "print(rolls)", "a matter of luck"),
        (ROLLS + "same = rolls\nprint(len(same + [1]))", "not followed"),
        (ROLLS + "print(sum(a == b for a, b in zip(rolls, rolls[1:])))", "a matter of luck"),
        (ROLLS + "print(sum(rolls[i] == rolls[i - 1] for i in range(N)))", "a matter of luck"),
        (ROLLS + "print(sum(a == b for a, b in zip(rolls, sorted(rolls))))", "a matter of luck"),
        (
            ROLLS + "b = [die() if x < 4 else x for x in rolls]\n"
            "print(sum(x == y for x, y in zip(rolls, b)))",
            "depend on each other",
        ),
        (
            "random.seed(1)\n" + ROLLS + "random.seed(1)\nb = [die() for _ in range(N)]\n"
            "print(sum(x == y for x, y in zip(rolls, b)))",
            "depend on each other",
        ),
        (ROLLS + "import statistics\nprint(statistics.mode(rolls))", "a matter of luck"),
        (WAITS + "print(max(waits))", "no highest"),
        (WAITS + "print(n)", "the last trial"),
        (
            "x = 0\nfor _ in range(10**4): x += random.choice([-1, 1])\nprint(abs(x) <= 10)",
            "one long game",
        ),
        ("x = 0\nfor _ in range(1000): x += die()\nprint(x > 3490)", "one long game"),
        (
            "t, means = 0, []\nfor i in range(1, 5000):\n t += die()\n means.append(t / i)\n"
            "print(len(means))",
            "one by one",
        ),
        (
            "deck = [1, 2]\nt = 0\nfor _ in range(5000):\n random.shuffle(deck)\n t += deck[0]\n"
            "print(f'{deck}')",
            "the last trial",
        ),
        (
            "class G:\n last = 0\n def play(s):\n  s.last = die()\n  return s.last\ng = G()\n"
            "t = sum(g.play() for _ in range(5000))\nprint(g.last)",
            "the last trial",
        ),
        ("t = 0\nfor _ in range(5000): t += 6 / (die() - 1)\nprint(t)", "ZeroDivisionError"),
        (
            "c = dict.fromkeys(range(6), 0)\nfor _ in range(5000): c[die()] += 1\nprint(c)",
            "KeyError",
        ),
        (ROLLS + "print('mean: ' + sum(rolls) / N)", "line 4: TypeError"),
        (
            NUMPY + "x = rng.integers(1, 7, N)\nx.mean()\nprint((x[1:] == x[:-1]).mean())",
            "a matter of luck",
        ),
        (
            NUMPY + "x = rng.integers(1, 7, N)\nx.mean()\nprint((x == x[::-1]).mean())",
            "a matter of luck",
        ),
        (
            NUMPY + "x = rng.integers(1, 7, N)\nx.mean()\nprint(x.cumsum().max())",
            "a matter of luck",
        ),
    ],
)
def test_what_has_no_ideal_value_ends_the_lines(report, script, reason):
    found = report(script + "\n")
    assert found["printed"] == []
    assert found["loops"]
    assert reason in " ".join(found["notes"])


def test_an_endless_table_is_printed_as_far_as_it_is_likely(report):
    found = report(
        WAITS + "from collections import Counter\nc = Counter(waits)\n"
        "print(c[100] > 0)\n"
        "for k in sorted(c): print(k, f'{c[k] / 10**12:.4f}')"
    )
    assert found["printed"][:3] == ["True", "1 0.1667", "2 0.1389"]
    assert "without end" in found["notes"][0]
    assert found["loops"][0]["totals"]["waits"]["exact"] == "6"


def test_a_single_play_is_left_out(report):
    found = report("print('first', die())\nprint('then')\n" + ROLLS + "print(sum(rolls) / N)")
    assert found["printed"] == ["then", "3.5"]
    assert found["notes"] == ["What line 2 prints is left out, as it depends on a single play."]


def test_a_function_that_the_trials_do_not_play_is_not_their_game(report):
    script = "def d20(): return random.randint(1, 20)\nat = n = 0\nfor _ in range(5000):\n"
    found = report(script + " at = (at + die()) % 4\n n += at == 0\n")
    assert (found["game"], found["mean"]["exact"]) == ("the long run at line 4", "1/4")
    assert Game("sim.py").mean() == Fraction(1, 4)


def test_totals_have_the_names_of_their_objects(report):
    script = """
        from dataclasses import dataclass
        @dataclass
        class Player:
            top: int
            wins: int = 0
        ann, rest = Player(1), [Player(2), Player(3)]
        def play():
            for p in ann, *rest: p.wins += die() <= p.top
        for _ in range(5000): play()
        sixes = sum(1 for _ in range(5000) if die() == 6)
    """
    totals = {k: x["exact"] for loop in report(script)["loops"] for k, x in loop["totals"].items()}
    assert totals == {
        "ann.wins": "1/6",
        "rest[0].wins": "1/3",
        "rest[1].wins": "1/2",
        "sixes": "1/6",
    }


def test_the_totals(report):
    script = """
        for sides in 2, 4:
            top, counts = 0, {}
            for _ in range(2000):
                x = random.randint(1, sides)
                top += x == sides
                counts[x > 1] = counts.get(x > 1, 0) + 1
    """
    loops = report(script)["loops"]
    assert [(x["line"], x["trials"]) for x in loops] == [(4, 2000)] * 2
    assert [x["totals"]["top"]["exact"] for x in loops] == ["1/2", "1/4"]
    assert {k: x["exact"] for k, x in loops[1]["totals"]["counts"].items()} == {
        "False": "1/4",
        "True": "3/4",
    }
    assert "2 loops of trials" in report(script, "--at-least", "1")


def test_a_loop_is_a_game_for_questions_and_tables(cli, folder):
    script = "import random\nSIDES, t = 6, 0\nfor _ in range(5000): t += random.randint(1, SIDES)\n"
    path = folder(sim=script + "print(t / 5000)")
    assert "At least 5: 33.33% (1/3)" in cli("solve", "sim.py", "--at-least", "5")[1]
    assert json.loads(cli("solve", "sim.py", "SIDES=8", "--json")[1])["printed"] == ["4.5"]
    assert "4   2.5" in cli("solve", "sim.py", "SIDES=2,4")[1]
    assert cli("solve", "sim.py", "--plot", "sums.png")[0] == 0
    assert sorted(x.name for x in path.iterdir()) == ["sim.py", "sums.png"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (
            "k = die()\nt = 0\nfor _ in range(5000): t += die() + die() > k\nprint(t)",
            "`k` is drawn at random",
        ),
        (
            "k = int(input())\nt = 0\nfor _ in range(5000): t += die() + die() > k\nprint(t)",
            "give k=VALUE",
        ),
        ("t = 0\nfor _ in range(5000):\n random.seed(1)\n t += die() + die()\nprint(t)", "seed"),
        (
            "x = up = 0\nfor _ in range(10**6):\n x = x * 1 + die() - die()\n up += x > 0",
            "finitely many states",
        ),
        (
            "t = 0\nfor _ in xrange(5000): t += die()",
            "is not defined, as it is written for Python 2",
        ),
        (
            "x = 0\nfor _ in range(100): x += random.choice([-1, 1])\nprint(abs(x) <= 10)",
            "one game: no loop that draws (line 3)",
        ),
        (
            "t = 0\nfor i in range(5000):\n random.seed(i)\n x = die()\n random.seed(i)\n"
            " t += x == die()",
            "seeds the random numbers",
        ),
        (
            "r, d = [], [0]\nfor _ in range(5000):\n d[0] = die() + die()\n r.append(d)",
            "keep a copy",
        ),
        (NUMPY + "k = die()\nprint((rng.integers(1, 7, N) > k).mean())", "is drawn at random"),
        ("print 'x'", "line 2: this is not valid Python 3"),
    ],
)
def test_refusals(report, script, message):
    assert message in report(script + "\n")


PLAYERS = "class P:\n def __init__(s, n): s.name = n\na, b = P('a'), P('a')\nN = 6000\n"
WINNER = "(a if die() > 2 else b)"
HERO = "class H:\n hp = 20\n def hit(s): s.hp -= die()\n"
EIGHTEENS = "n, when, by_turn = 0, [], [0, 0]\nfor i in range(6000):\n if die() == 6:\n  n += 1\n"
ENDLESS = (
    "from collections import Counter\nc = Counter()\nfor _ in range(6000):\n n = 1\n"
    " while die() != 6: n += 1\n c[n] += 1\n"
)
SIXES = "n = 0\nfor _ in range(6000): n += "


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        (
            PLAYERS + f"c = {{a: 0, b: 0}}\nfor _ in range(N): c[{WINNER}] += 1\nprint(c[a], c[b])",
            "4000 2000",
        ),
        (
            PLAYERS
            + f"w = [{WINNER} for _ in range(N)]\nprint(w.count(b), sum(x is b for x in w))",
            "2000 2000",
        ),
        (PLAYERS + "w = [P('a') for _ in range(N) if die() > 1]\nprint(w.count(a))", "0"),
        (
            "a, b = [1], [1]\n"
            + f"w = [{WINNER} for _ in range(6000)]\nprint(sum(x is b for x in w))",
            "2000",
        ),
        (
            HERO
            + "def f():\n h = H(); h.hit(); return h.hp, h\nr = [f()[1] for _ in range(6000)]\n"
            "print(sum(h.hp for h in r) / 6000)",
            "16.5",
        ),
        (
            HERO + "import copy\nk = H(); k.hp = 30\nr = []\nfor _ in range(6000):\n"
            " h = copy.copy(k); h.hit(); r.append(h)\nprint(sum(h.hp for h in r) / 6000)",
            "26.5",
        ),
        (
            "import numpy as np\nc = np.zeros(5)\n"
            "for _ in range(6000): c[np.random.choice(5, 2, replace=False)] += 1\nprint(c[0])",
            "2400.0",
        ),
        (ENDLESS + "print(c[1] if c else 0)", "1000"),
    ],
)
def test_objects_and_containers_stay_themselves(report, script, printed):
    assert lines_of(report(script)) == printed


@pytest.mark.parametrize(
    "script",
    [
        EIGHTEENS + "  when.append(i)\nprint('yes' if when else 'no')",
        EIGHTEENS + "  when.append(i)\nprint(not when or 1)",
        EIGHTEENS + "  when.append(i)\nprint(when == [])",
        EIGHTEENS + "  when.append(i)\nprint({'n': n, 'when': when})",
        EIGHTEENS + "  by_turn[i % 2] += 1\na, b = by_turn\nprint(a)",
        "first = None\n" + EIGHTEENS + "  if first is None: first = i\nprint(first is None)",
        "first = None\n"
        + EIGHTEENS
        + "  if first is None: first = i\nprint(isinstance(first, int))",
        ENDLESS + "print((c + c)[1])",
        ENDLESS + "print({**c}.get(1, 0))",
        "class G:\n def __init__(s): s.rolls = 0\n def play(s):\n  s.__init__(); s.rolls += 1\n"
        "  return die()\n"
        f"g = G()\n{SIXES}g.play()\nprint(g.rolls)",
        PLAYERS + "w = [P('a') for _ in range(N) if die() > 1]\nprint(len(set(w)))",
        "best = 0\nfor _ in range(50):\n n = 0\n for _ in range(100): n += die() > 3\n"
        " best = max(best, n)\nprint(best / 100)",
        "xs = [random.randrange(100) for _ in range(100)]\nimport collections\n"
        "print(sum(xs) / 100, len(collections.Counter(xs)))",
        "c = [0] * 6\nfor _ in range(6000): c[die() - 1] += 1\nprint(c.index(max(c)))",
        ROLLS + "import collections\nprint(collections.Counter(rolls).most_common()[0])",
        ROLLS + "import numpy as np\nprint(np.bincount(rolls).argmax())",
    ],
)
def test_what_the_trials_leave_unknown_is_never_taken_as_it_began(report, script):
    found = report(script)
    assert not found["printed"]
    assert any("own lines end here" in note for note in found["notes"])


def test_a_shuffled_list_that_is_kept_is_one_list(report):
    script = "d, ds = [1, 2, 3], []\nfor _ in range(6000):\n random.shuffle(d); ds.append(d)\n"
    assert "the same list" in report(script + "print(sum(x[0] for x in ds) / 6000)")


@pytest.mark.parametrize(
    "script",
    [
        "def f(s):\n    s['a'] += die() > s['a']\ns = {'a': 0}\nfor _ in range(6000): f(s)",
        "s = {'a': 0}\ndef f(t=s):\n    t['a'] += die()\nfor _ in range(6000): f(s); f()",
        "import collections\ns = collections.defaultdict(lambda: 100)\n"
        "def f(): s['a'] += die()\nfor _ in range(6000): f()",
        "class D(dict):\n def __missing__(s, k): return 5\n def copy(s): return D(s)\ns = D()\n"
        "def f(t): t['a'] += die()\nfor _ in range(6000): f(s)",
        "s = {'a': 0}\nfor _ in range(6000): s.update([('a', die())])",
    ],
)
def test_a_container_that_is_not_only_added_to_is_no_total(cli, folder, script):
    folder(sim=f"import random; die = lambda: random.randint(1, 6)\n{script}\nprint(s['a'])")
    assert "the script prints" not in cli("solve", "sim.py", "--seconds", 0.5)[1]

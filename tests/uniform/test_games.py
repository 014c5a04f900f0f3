"""Games with uniform draws, in many spellings, beside their closed forms."""

import math
import random
import statistics
from fractions import Fraction as F  # noqa: N817
from math import comb, factorial

import flint
import numpy as np
import pytest

from exactdelina import (
    ContinuousError,
    Game,
    InputError,
    LimitError,
    UndecidedError,
    budget,
    check_samples,
    choose,
    simulate,
)
from tests.game.brute import defined, size_of

NAMES = {"np": np, "math": math, "statistics": statistics, "fabs": math.fabs, "choose": choose}
U = "random.random()"
STICK = "a, b = sorted([U, U])\n"
PAST = "t = n = 0\nwhile t <= 1:\n t += U\n n += 1\n"


def game(body, head=""):
    lines = "".join(f" {line}\n" for line in body.splitlines())
    return Game(defined(f"{head}\ndef play():\n{lines}".replace("U", U), **NAMES)["play"])


def irwin_hall(n, x):
    return sum((-1) ** k * comb(n, k) * (x - k) ** n for k in range(int(x) + 1)) / F(factorial(n))


@pytest.mark.parametrize(
    ("body", "mean"),
    [
        ("return U < U", F(1, 2)),
        (STICK + "return max(a, b - a, 1 - b) < 0.5", F(1, 4)),
        (STICK + "return min(a, b - a, 1 - b)", F(1, 9)),
        (
            "c = [0, 1] + [U for _ in range(3)]\nc.sort()\n"
            "return max(b - a for a, b in zip(c, c[1:]))",
            F(25, 48),
        ),
        ("return np.diff(np.sort(np.random.rand(2)), prepend=0, append=1).max()", F(11, 18)),
        ("return np.diff(np.concatenate(([0], np.sort(np.random.rand(2)), [1]))).min()", F(1, 9)),
        ("return np.max(np.diff(np.sort([0, U, U, 1])))", F(11, 18)),
        ("return abs(random.uniform(0, 60) - random.uniform(0, 60)) <= 15", F(7, 16)),
        ("a, b = np.random.uniform(0, 60, 2)\nreturn np.abs(a - b) <= 15", F(7, 16)),
        ("return fabs(U - U) + math.fabs(U - U)", F(2, 3)),
        ("me = random.uniform(0.9, 1)\nreturn all(U < me for _ in range(9))", 1 - F(9, 10) ** 10),
        ("p = U\nreturn sum(U < p for _ in range(20)) == 7", F(1, 21)),
        ("p = U\nreturn (np.random.rand(4) < p).sum() == 1", F(1, 5)),
        ("return np.random.binomial(8, np.random.rand()) == 3", F(1, 9)),
        (
            "p = sorted(random.uniform(0, 360) for _ in range(5))\n"
            "return any((p[(i + 1) % 5] - p[i]) % 360 > 180 for i in range(5))",
            F(5, 16),
        ),
        ("x = 0\nfor _ in range(30): x = (x + U) % 1\nreturn x < 0.2", F(1, 5)),
        ("return int(U + U + U)", 1),
        ("return round(U + U) == 1", F(3, 4)),
        ("return divmod(3 * U, 2)[0] + (U * 5) // 2", F(1, 3) + F(4, 5)),
        ("return random.uniform(0, U)", F(1, 4)),
        ("return (U - U) ** 2 + U * U", F(1, 6) + F(1, 4)),
        ("return statistics.variance([U for _ in range(4)])", F(1, 12)),
        ("return np.random.rand(4).var(ddof=1)", F(1, 12)),
        ("return statistics.mean([U, U]) < 0.25", F(1, 8)),
        ("return statistics.median([U, U, U]) < 0.25", F(5, 32)),
        (
            "return statistics.median([U for _ in range(11)]) < np.median(np.random.rand(9))",
            F(1, 2),
        ),
        ("return np.random.rand(12).sum() <= 5", irwin_hall(12, 5)),
        ("return np.cumsum(np.random.rand(4))[-1] < 1", F(1, 24)),
        ("return np.argmax(np.random.rand(3) * [1, 1, 2]) == 2", F(2, 3)),
        ("return sorted(zip([U, U, U], 'abc'))[0][1] == 'a'", F(1, 3)),
        ("return min('abc', key=lambda _: U) == 'a'", F(1, 3)),
        ("xs = [U, U, U]\nreturn xs.index(max(xs)) == 0 and xs[1] in xs", F(1, 3)),
        ("xs = [U, 2 * U]\nreturn random.choice(xs) < 0.5", F(3, 8)),
        ("xs = [U, 2 * U]\nrandom.shuffle(xs)\nreturn xs[0] < xs[1]", F(1, 2)),
        (
            "best, n = -math.inf, 0\nfor _ in range(10):\n"
            " if (x := U) > best: best, n = x, n + 1\nreturn n",
            sum(F(1, k) for k in range(1, 11)),
        ),
        (
            "xs = [U for _ in range(4)]\n"
            "return next((x for x in xs[1:] if x > xs[0]), xs[-1]) == max(xs)",
            F(11, 24),
        ),
        ("xs = np.random.rand(2)\nxs[0] += random.randint(0, 1)\nreturn xs[0] < xs[1]", F(1, 4)),
        (
            "xs = np.random.rand(2)\nys = xs[:1]\nys[0] += random.randint(0, 1)\n"
            "return xs[0] < xs[1]",
            F(1, 4),
        ),
        (
            "import copy\na = np.random.rand(2)\nb = copy.copy(a)\nb[0] = 0\nreturn a[0] + b[0]",
            F(1, 2),
        ),
        ("a = np.random.rand(2)\na.fill(1)\nreturn a.sum()", 2),
        ("a = np.random.rand(2)\nreturn type(a.item(0) < 0.5) is bool", 1),
        ("return (math.fsum([np.random.rand(1)[0]]) < 2) + (fabs(np.random.rand(1)[0]) < 2)", 2),
        ("return np.average(np.clip(np.random.rand(2), a_min=0, a_max=0.5))", F(3, 8)),
        ("return np.ptp(np.random.rand(3))", F(1, 2)),
        ("xs = []\nwhile len(xs) < 3: xs.append(U)\nreturn max(xs) + sum(xs) / len(xs)", F(5, 4)),
        ("x = U\nwhile U < (0.25 if x < 0.5 else 0.5): pass\nreturn x", F(1, 2)),
        (
            "x, seen = U, set()\nwhile len(seen) < 3: seen.add(random.randrange(5))\nreturn x < U",
            F(1, 2),
        ),
    ],
)
def test_a_mean(body, mean):
    assert game(body).mean().exact == mean


@pytest.mark.parametrize(
    "body",
    [
        "return min(U for _ in range(40))",
        "return min([U for _ in range(40)])",
        "xs = []\nfor _ in range(40): xs.append(U)\nreturn min(xs)",
        "m = 1\nfor _ in range(40):\n x = U\n if x < m: m = x\nreturn m",
        "m = math.inf\nfor _ in range(40): m = min(m, U)\nreturn m",
        "return np.random.rand(40).min()",
        "return 1 - np.max(np.random.default_rng().random(40))",
        "return min(np.random.uniform(0, 1, 40))",
    ],
)
def test_the_least_of_many(body):
    with budget(seconds=20):
        assert (made := game(body)).mean().exact == F(1, 41)
    assert size_of(made) < 200


@pytest.mark.parametrize(("n", "k"), [(3, 2), (7, 1), (9, 4)])
@pytest.mark.parametrize(
    "body",
    [
        "return sorted(U for _ in range({n}))[{k} - 1]",
        "xs = []\nfor _ in range({n}): xs.append(U)\nxs.sort()\nreturn xs[{k} - 1]",
        "return np.sort(np.random.rand({n}))[{k} - 1]",
        "xs = np.random.uniform(size={n})\nreturn sorted(xs)[{k} - 1]",
    ],
)
def test_order_statistics_are_beta(body, n, k):
    made, x = game(body.format(n=n, k=k)), F(2, 7)
    assert made.mean().exact == F(k, n + 1)
    assert made.variance().exact == F(k * (n + 1 - k), (n + 1) ** 2 * (n + 2))
    tail = sum(comb(n, j) * x**j * (1 - x) ** (n - j) for j in range(k, n + 1))
    assert made.at_most(x).exact == tail


@pytest.mark.parametrize("n", [1, 2, 5, 20])
def test_sums_are_irwin_hall(n):
    made, x = game(f"return sum(U for _ in range({n}))"), F(2 * n, 5)
    assert (made.mean().exact, made.variance().exact) == (F(n, 2), F(n, 12))
    assert made.at_most(x).exact == 1 - made.at_least(x).exact == irwin_hall(n, x)
    assert made.probability(x) == 0
    assert size_of(made) <= n + 3


def test_the_branches_of_a_step_are_mixed():
    made = game("return min(random.uniform(0, k) for k in range(1, 16))")
    assert made.at_least(F(1, 2)).exact == math.prod(1 - F(1, 2 * k) for k in range(1, 16))
    assert size_of(made) < 60


@pytest.mark.parametrize(
    ("head", "body"),
    [
        ("def below(x): return U < x", "x = U\nreturn below(x) and below(x)"),
        ("def below():\n return U < x", "global x\nx = U\nreturn below() and below()"),
        ("def below(c): return U < c[0]", "c = [U]\nreturn below(c) and below(c)"),
        ("def fill(c): c += [U] * 2", "c = []\nfill(c)\nreturn U < c[0] and U < c[1]"),
        ("def pair():\n x = U\n return x, 1 - x", "a, b = pair()\nreturn U < a and U > b"),
        (
            "class C:\n def __init__(s): s.p = U\n def flip(s): return U < s.p",
            "c = C()\nreturn c.flip() and c.flip()",
        ),
        ("def flips(p):\n while True: yield U < p", "f = flips(U)\nreturn next(f) and next(f)"),
        ("def run(p, n): return not n or (U < p and run(p, n - 1))", "return run(U, 2)"),
    ],
)
def test_a_draw_stays_one_draw_across_calls(head, body):
    assert game(body, head).mean().exact == F(1, 3)


def test_views_of_a_continuous_result():
    pair = game("x = U\nreturn x, x + U")
    assert pair[1].given(lambda y: y > 1).mean().exact == F(4, 3)
    assert pair.given(lambda p: p[1] > 1)[0].mean().exact == F(2, 3)
    assert pair.map(lambda p: p[0] * p[1]).mean().exact == F(7, 12)
    assert dict(pair[1].map(round).items()) == {0: F(1, 8), 1: F(3, 4), 2: F(1, 8)}
    assert pair[0].map(lambda x: x < 2).probability(True) == 1
    with pytest.raises(InputError, match="draws, or depends"):
        pair.map(lambda p: p[0] < random.random()).mean()
    with pytest.raises(InputError, match="continuous"):
        pair[0].distribution()
    rule = "p = U\nif all(U < p for _ in range(5)): return U < p"
    assert game(rule).given(lambda x: x is not None).mean().exact == F(6, 7)


def test_quantiles():
    total = game("return U + U")
    assert total.median().exact == 1
    assert total.quantile(F(1, 8)).exact == F(1, 2)
    assert (total.quantile(0), total.quantile(1)) == (0, 2)
    with flint.ctx.workprec(200):
        root = (2 - flint.arb("0.2").sqrt()).str(40, radius=False)
    assert total.quantile("0.9").digits(40) == root
    assert game("return U - U").median().exact == 0
    assert game("return U + 2 * random.randint(0, 1)").median().exact == 1
    waits = game("return max(0, U - U)")
    assert [waits.quantile(x) for x in (F(1, 4), F(1, 2), F(7, 8))] == [0, 0, F(1, 2)]
    assert type(waits.median()) is int
    assert game("return min(U, 0.5)").median() == F(1, 2)


def test_draws_that_cancel_are_noted():
    assert "cancel exactly at <program" in str(game("a, b = U, U\nreturn (a + b) - (b + a) < 1"))


@pytest.mark.parametrize("change", ["a.put(0, 1)", "a = np.insert([1, 2], 0, a[0])"])
def test_an_array_that_would_lose_its_draws_is_refused(change):
    with pytest.raises(ContinuousError):
        game(f"a = np.random.rand(2)\n{change}\nreturn a[0]").mean()


@pytest.mark.parametrize(
    ("body", "value"),
    [
        (PAST + "return n", lambda e: e),
        (PAST + "return t", lambda e: e / 2),
        (
            "xs = []\nwhile True:\n xs.append(U)\n"
            " if len(xs) > 1 and xs[-1] < xs[-2]: return len(xs)",
            None,
        ),
        ("x, n = U, 2\nwhile (y := U) > x: x, n = y, n + 1\nreturn n", lambda e: e),
        (PAST.replace("<= 1", "<= 2") + "return n", lambda e: e * e - e),
    ],
)
def test_endlessly_many_draws(body, value):
    with flint.ctx.workprec(300):
        wanted = (value or (lambda e: e))(flint.arb(1).exp()).str(50, radius=False)
    assert (made := game(body)).mean().digits(50) == wanted
    assert made.forever() == 0


def test_each_chance_of_an_endless_game():
    made = game(PAST + "return n")
    assert abs(made.probability(9).enclose(100).lower - F(8, factorial(9))) < F(1, 10**30)
    assert made.quantile("0.9") == 4


def test_best_play_for_a_continuous_result():
    made = game("return U if choose([0, 1]) else max(U, U)")
    assert (made.maximize().mean().exact, made.minimize().mean().exact) == (F(2, 3), F(1, 2))
    with pytest.raises(InputError, match="player"):
        game("x = U\nreturn x if choose([0, 1]) else U").maximize().mean()


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("U * U < 0.5", "a product"),
        ("U ** 2 + U ** 2 <= 1", "a product"),
        ("U / U < 2", "divides"),
        ("U ** 0.5", "a root"),
        ("math.sqrt(U)", "as one float"),
        ("np.log(np.random.rand(2)).sum()", "`log`"),
        ("len({U, U})", "a key"),
        ("len(str(U))", "text"),
        ("random.choices([0, 1], [U, 1])[0]", "a weight"),
        ("random.gauss(0, 1)", "`gauss`"),
        ("np.random.exponential()", "`exponential`"),
    ],
)
def test_what_is_not_exact_is_refused_and_can_be_simulated(value, reason):
    made = game(f"x = 0\nreturn {value}")
    with pytest.raises(ContinuousError, match=rf"line 4: .*{reason}.*simulate\(game\)"):
        made.mean()
    found = simulate(made, 500, 1)
    assert (found.exact, found.agrees) == (None, None)
    assert found.interval[0] <= found.estimate <= found.interval[1]


def test_past_the_budget_the_draws_are_counted():
    body = "xs = [U for _ in range(14)]\nreturn sum(a + b < 1 for a in xs for b in xs[:7])"
    words = r"\d+ uniform draws are alive at once"
    with pytest.raises((LimitError, UndecidedError), match=words), budget(seconds=0.5):
        game(body).mean()


def test_a_simulation_and_samples_beside_ranges():
    made = game("return max(0.5, U + U)")
    found = simulate(made, 3000, 2)
    assert found.agrees
    assert sum(found.counts.values()) == 3000
    rng = random.Random(3)
    assert check_samples(made, [max(0.5, rng.random() + rng.random()) for _ in range(3000)])
    assert not check_samples(made, [max(0.5, 2 * rng.random()) for _ in range(3000)])
    assert not check_samples(made, [1.0, 2.5])

"""Uniform draws in the commands, and in whole scripts."""

import json
import shlex
from pathlib import Path

import pytest

GAMES = """import random
def total(n=2): return sum(random.random() for _ in range(n))
def wait(): return max(0, random.uniform(0, 10) - random.uniform(0, 20))
def area(): return random.random() * random.random()
def dart(r=1): return random.random() ** 2 + random.random() ** 2 < r, 1
"""
START = "import random, statistics\nimport numpy as np\nN = 10**6\nU = random.random\n"
LISTS = "xs = [U() for _ in range(N)]\nys = [U() + U() for _ in range(N)]\n"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.py").write_text(GAMES)


def test_a_result_in_ranges(cli):
    status, out, _ = cli("solve", "g.py:wait", "--plot", "wait.svg")
    rows = [line.split()[:5] for line in out.splitlines()]
    assert not status
    assert ["0", "to", "1", "19/400", "4.75%"] in rows
    assert ["0", "3/4", "75.00%"] in [row[:3] for row in rows]
    assert "Density" in Path("wait.svg").read_text()
    found = json.loads(cli("solve", "g.py:total", "--json", "--quantile", "0.9")[1])
    assert found["ranges"][0] | {"chance": found["ranges"][0]["chance"]["exact"]} == {
        "low": "0",
        "high": "1/5",
        "chance": "1/50",
    }
    assert found["asked"][0]["result"]["value"] == "1.5527864045000420607"
    assert "range,'0 to 0.2," in cli("solve", "g.py:total", "--csv")[1]


def test_a_product_has_moments_and_no_tails(cli):
    status, out, _ = cli("solve", "g.py:area")
    assert (status, "7/144" in out) == (0, True)
    status, _, err = cli("solve", "g.py:area", "--at-most", "0.5")
    assert (status, "simulate --game g.py:area" in err) == (2, True)
    assert "0 to 0.1" in cli("simulate", "--game", "g.py:area", "--seed", "1")[1]


def test_tables_and_audits(cli):
    out = cli("solve", "g.py:total", "n=1..4", "--at-most", "1", "--csv", "--exact")[1]
    assert "1/24" in out
    assert not cli("table", "--game", "g.py:total", "n=1..4", "--at-most", "1", "--csv")[0]
    Path("mine.py").write_text("def right(n): return n / 2\ndef wrong(n): return n / 2 + (n == 3)")
    audit = "audit", "--game", "g.py:total", "n=1..4", "--python"
    assert [cli(*audit, f"mine.py:{name}")[0] for name in ("right", "wrong")] == [0, 1]
    status, _, err = cli("solve", "g.py:total", "--certificate", "c.json")
    assert (status, "continuous" in err) == (2, True)


@pytest.mark.parametrize(
    ("script", "printed"),
    [
        ("n = 0\nfor _ in range(N):\n if abs(U() - U()) < 0.25: n += 1\nprint(n / N)", "0.4375"),
        ("t = 0\nfor _ in range(N): t += min(U(), U(), U())\nprint(t / N)", "0.25"),
        (LISTS + "print(statistics.median(ys), round(np.var(xs), 5))", "1.0 0.08333"),
        (
            LISTS + "print(sum(y > 1.5 for y in ys) / N, f'{np.percentile(ys, 90):.5f}')",
            "0.125 1.55279",
        ),
        (LISTS + "print(f'{sum(x < y for x, y in zip(xs, ys)) / N:.5f}')", "0.83333"),
        (LISTS + "n = 0\nfor x in xs: n += U() < x / 2\nprint(n / N)", "0.25"),
        ("x, y = np.random.uniform(0, 60, (2, N))\nprint(np.mean(np.abs(x - y) <= 15))", "0.4375"),
        ("c = np.sort(np.random.rand(N, 2), axis=1)\nprint(c[:, 0].mean() * 3)", "1.0"),
        ("print(np.random.rand(N, 3).max(axis=1).mean())", "0.75"),
        (
            "print(np.histogram(np.random.rand(N) + np.random.rand(N), 4, (0, 2))[0] / N)",
            "[0.125 0.375 0.375 0.125]",
        ),
        ("c = [0] * 2\nfor _ in range(N): c[int(U() + U() / 2)] += 1\nprint(c[1] / N)", "0.25"),
        (
            "def f():\n t = n = 0\n while t < 1: t += U(); n += 1\n return n\n"
            "print(sum(f() for _ in range(N)) / N)",
            "2.718281828459045",
        ),
    ],
)
def test_a_script(cli, script, printed):
    Path("sim.py").write_text(START + script)
    status, out, err = cli("solve", "sim.py", "--json")
    assert not status, err
    assert json.loads(out)["printed"] == [printed], json.loads(out)["notes"]


@pytest.mark.parametrize(
    ("script", "words", "near"),
    [
        ("", ["g.py:dart", "r=1,2", "--part", "0"], 0.785),
        (
            "n = 0\nfor _ in range(N):\n x, y = U(), U()\n n += x * x + y * y < 1\nprint(n / N)",
            ["sim.py"],
            0.785,
        ),
        ("x, y = np.random.rand(2, N)\nprint(np.mean(x**2 + y**2 < 1))", ["sim.py"], 0.785),
        (
            "def f(): return random.expovariate(2)\nprint(sum(f() for _ in range(N)) / N)",
            ["sim.py"],
            0.5,
        ),
        ("print(np.random.normal(3, 1, N).mean())", ["sim.py"], 3),
    ],
)
def test_a_refusal_gives_a_command_that_works(cli, script, words, near):
    Path("sim.py").write_text(START + script)
    status, _, err = cli("solve", *words)
    assert status == 2
    assert ", line " in err
    command = shlex.split(err.partition("run: exactdelina ")[2])
    status, out, err = cli(*command, "--json", "--seed", "1", "--trials", "2000")
    assert not status, err
    low, high = map(float, (found := json.loads(out))["interval"])
    assert (low < near < high, found["exact"]) == (True, None)

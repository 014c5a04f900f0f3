"""Spellings that mean the same give the same model, and the normal form changes no meaning."""

import pytest

import exactdelina
from tests.game.brute import assert_agrees, game_of, size_of

HISTORY = """
LIMIT, SIX = 12, 3
def play():
    {}
    while sum(xs) < {} and not ({} and {} == {}):
        {}
    {}
"""
PLAIN = "xs = []", "12", "len(xs) > 0", "xs[-1]", "3", "xs.append(random.randint(1, 3))"
PLAIN += ("return len(xs), 1",)


@pytest.mark.parametrize(
    ("place", "spelling"),
    [
        (0, "xs = list()"),
        (0, "xs: list[int] = []"),
        (0, "xs, other = [], []"),
        (0, "import random; xs = []"),
        (1, "LIMIT"),
        (2, "(1 if xs else 0)"),
        (2, "not not xs"),
        (3, "xs[len(xs) - 1]"),
        (4, "SIX"),
        (5, "xs += [random.randint(1, 3)]"),
        (5, "xs.extend([random.randint(1, 3)])"),
        (6, "result = len(xs), 1; return result"),
    ],
)
def test_a_history(place, spelling):
    parts = list(PLAIN)
    parts[place] = spelling
    plain, other = (game_of(HISTORY.format(*x)) for x in (PLAIN, parts))
    assert size_of(other) == size_of(plain) < 100
    assert other[0].mean().exact == plain[0].mean().exact


COUNT = """
TARGET = 15
def play():
    {}
    for _ in range(9):
        first = {}(1, 20)
        second = random.randint(1, 4)
        {}
    return {}
"""
USUAL = "hits = 0; rolls = 0", "random.randint", "hits += (first >= 15) * second; rolls += 1"
USUAL += ("{'hits': hits, 'rolls': rolls}",)


@pytest.mark.parametrize(
    "changes",
    [
        {0: "hits = rolls = 0"},
        {0: "hits, rolls = 0, 0"},
        {0: "hits = rolls = 0; die = random.randint", 1: "die"},
        {0: "from random import randint; hits = rolls = 0", 1: "randint"},
        {2: "hits, rolls = hits + (first >= 15) * second, rolls + 1"},
        {2: "hits = (first >= TARGET) * second + hits; rolls = rolls + 1"},
        {3: "dict(hits=hits, rolls=rolls)"},
    ],
)
def test_a_count(changes):
    spellings = USUAL, (dict(enumerate(USUAL)) | changes).values()
    plain, other = (game_of(COUNT.format(*x)) for x in spellings)
    assert size_of(other) == size_of(plain) < 40
    assert other["hits"].variance().exact == plain["hits"].variance().exact


def test_a_name_of_ours_that_has_not_been_loaded_yet(monkeypatch):
    source = (
        "def play():\n best = 0\n for _, n in ed.tally('9d6'): best = max(best, n)\n return best"
    )
    loaded = exactdelina.tally and size_of(game_of(source, ed=exactdelina))
    monkeypatch.delitem(vars(exactdelina), "tally")
    assert size_of(game_of(source, ed=exactdelina)) == loaded


@pytest.mark.parametrize(
    "body",
    [
        "a, b = 1, 2; a, b = b, a + random.randint(0, 1); return a, b",
        "a = 5\n try: a, b = 1, 2 // random.randint(0, 1)\n except Exception: pass\n return a",
        "a = b = []; a.append(random.randint(0, 1)); return b",
        "xs = ys = [1]; xs += [random.randint(0, 1)]; return ys",
        "xs = [1]; xs = xs if random.randint(0, 1) else (1,); xs += [2]; return xs",
        "xs = []\n if random.randint(0, 1): xs += [3]\n return xs[len(xs) - 1]",
        "return [N + random.randint(0, 1) for N in range(2)], N",
        "f = lambda N: N + 1; return f(random.randint(0, 1)) + N",
        "global N; N += random.randint(0, 1); return N",
        "if random.randint(0, 1): f(1)\n f = abs; return f(-1)",
        "f = abs\n if random.randint(0, 1): f = str\n return f(-1)",
        "x = 1\n def f():\n  x = random.randint(0, 1)\n  return x\n return f() + x",
        "list = set; return len(list(x for x in [1, random.randint(1, 2)]))",
        "it = iter([1]); return list(next(it) for _ in range(random.randint(1, 2)))",
        "x = [0]\n try:\n  x = [random.randint(0, 1)]\n  return x\n finally: x.append(7)",
        "a, b = random.choice([(1, True), (0.0, 0), ('a', 1)]); return repr(max(a, b))",
    ],
)
def test_what_only_looks_the_same(body):
    assert_agrees(f"N = 7\ndef play():\n {body}")


@pytest.mark.parametrize(
    "ending",
    [
        "return all(x > 0 for x in accumulate(xs))",
        "x = 9\n    return any(x + len(xs) == 4 for x in accumulate(xs))",
        "for lead in accumulate(xs):\n        if lead < 0: break\n    else: return 7\n"
        "    return lead",
        "for s in accumulate(str(x) for x in xs):\n        if s == '1': continue\n"
        "        xs[-1] = 0\n"
        "    return s",
    ],
)
def test_running_totals(ending):
    start = "from itertools import accumulate\ndef play():\n    xs = [1] * {} + [-1] * {}\n"
    text = f"{start}    random.shuffle(xs)\n    {ending}"
    assert_agrees(text.format(3, 2))
    if "all" in ending:
        assert size_of(game_of(text.format(12, 8))) < 500

"""What is said when the states run out: which variables differ, if they seem finite, what to do."""

import json

import pytest

GAMES = """
import random
def birthday():
    seen = []
    for _ in range(23):
        day = max(random.randrange(365), 1)
        if day in seen:
            return True
        seen.append(day)
    return False
def coupons():
    have, draws = set(), 0
    while len(have) < 50:
        have.add(random.randrange(100) // 2)
        draws += 1
    return draws
def wander():
    x = y = 0
    while True:
        x, y = x + random.choice([-1, 1]), y + random.choice([-1, 1])
        if x == y == 0:
            return True
class Purse:
    money = 100.0
def invest():
    purse = Purse()
    for _ in range(60):
        purse.money = purse.money * random.choice([0.93, 1.01, 1.1]) + 1
    return purse.money > 300
"""


@pytest.fixture
def solve(cli, tmp_path, short_of_work):
    def run(name, *words):
        (tmp_path / "games.py").write_text(GAMES)
        status, out, _ = cli("solve", f"{tmp_path / 'games.py'}:{name}", *words)
        assert status == 3
        return out

    return run


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("birthday", ["most in `seen`", "they are finite", "the number of things in `seen`"]),
        ("coupons", ["most in `have`", "they seem finite", "the number of things in `have`"]),
        ("wander", ["`x` and `y` seem to have no limit", "the gap between"]),
        ("invest", ["they are finite", "keep `purse.money` in whole units"]),
    ],
)
@pytest.mark.slow
def test_the_message(solve, name, said):
    out = " ".join(solve(name).split()).replace("`y` and `x`", "`x` and `y`")
    assert [words for words in said if words not in out] == []


def test_an_estimate_stands_beside_the_bounds_and_is_marked(solve):
    assert "Not proved: estimates from" in solve("birthday")
    found = json.loads(solve("birthday", "--chance-of", "True", "--json"))
    (estimate,), (asked,) = found["estimates"]["values"], found["asked"]
    assert found["estimates"]["proved"] is False
    assert abs(float(estimate["about"]) - 0.5073) < 3 / found["estimates"]["trials"] ** 0.5
    assert float(asked["chance"]["lower"]) < 0.5073 < float(asked["chance"]["upper"])

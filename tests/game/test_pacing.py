"""A game's budget is used, is counted in its own time, and never costs the bounds so far."""

import json
import time

import pytest

from exactdelina import UndecidedError, budget
from exactdelina.base import budget as budgets
from exactdelina.game.builder.generator import StateGenerator
from exactdelina.game.checkers import explicit
from exactdelina.game.checkers.explicit import ExplicitChecker
from tests.game.brute import game_of

GRID = """
    def play(n):
        a = b = 0
        while a < n and b < n:
            a, b = (a + 1, b) if random.randint(0, 1) else (a, b + 1)
        return a > b
"""
FAIR_WALK = "def play():\n x = 1\n while x * x: x += random.choice([-1, 1])\n return 0"
DOUBLING = """
def play():
    stake = 1
    while random.random() < 0.5:
        stake *= 2
    return stake
"""


@pytest.mark.parametrize("seconds", [None, 30])
def test_a_busy_machine_does_not_count_against_a_limit(monkeypatch, seconds):
    """A busy machine is one on which the clock runs ahead of the work."""
    real = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: 10**4 * real())
    with budget(seconds=seconds):
        assert game_of(GRID, 100).probability(True).digits(3) == "0.500"


def test_more_time_never_gives_less(monkeypatch):
    """The clock here counts rows, and solving more than 1,500 states takes for ever."""
    ticks, row, bounds = [0.0], StateGenerator.expand, ExplicitChecker.bounds

    def slow_row(*args):
        ticks[0] += 1e-3
        return row(*args)

    def slow_if_large(level, *args):
        while level.size > 1500:
            ticks[0] += 1e-3
        return bounds(level, *args)

    monkeypatch.setattr(budgets, "own_time", lambda: lambda: ticks[0])
    monkeypatch.setattr(StateGenerator, "expand", slow_row)
    monkeypatch.setattr(ExplicitChecker, "bounds", slow_if_large)
    monkeypatch.setattr(explicit, "FIRST_WORK", 20_000)
    monkeypatch.setenv("EXACTDELINA_SELF_CHECK", "0")
    lows = []
    for seconds in 2, 5, 12, 30, 70:
        with budget(seconds=seconds), pytest.raises(UndecidedError) as caught:
            game_of(FAIR_WALK).probability(0).digits(30)
        lows.append(caught.value.enclosure.lower)
    assert lows == sorted(lows)
    assert 0 < lows[0] < lows[-1] < 1


def test_a_solve_that_overruns_keeps_the_bounds(monkeypatch):
    real = ExplicitChecker.bounds

    def slow_if_large(level, *args):
        while level.work > 20_000:
            pass
        return real(level, *args)

    monkeypatch.setattr(ExplicitChecker, "bounds", slow_if_large)
    source = "def play():\n x = 1\n while x * x: x += random.choice([-1, 1, 1])\n return 0"
    with budget(seconds=4), pytest.raises(UndecidedError, match=r"proved to be between 0\.4"):
        game_of(source).probability(0).digits(5)


@pytest.mark.slow
def test_a_stake_that_doubles(cli, tmp_path):
    (path := tmp_path / "stake.py").write_text(f"import random{DOUBLING}")
    for seconds in 3, 5:
        status, out, _ = cli("solve", path, "--at-least", 4, "--seconds", seconds, "--json")
        chance = json.loads(out)["asked"][0]["chance"]
        assert (status, chance["value"]) == (0, "0.25" + "0" * 18)

"""A game's budget is used, is counted in its own time, and never costs the bounds so far."""

import json
import time
from fractions import Fraction

import pytest

from exactdelina import UndecidedError, budget
from exactdelina.base import budget as budgets
from exactdelina.game import pacing
from exactdelina.game.answers.levels.listed import ListedLevel
from tests.game.brute import game_of

GRID = """
    def play(n):
        a = b = 0
        while a < n and b < n:
            a, b = (a + 1, b) if random.randint(0, 1) else (a, b + 1)
        return a > b
"""
DOUBLING = """
def play():
    stake = 1
    while random.random() < 0.5:
        stake *= 2
    return stake
"""


@pytest.mark.parametrize("guess", ["_FIRST_SOLVES", "_BYTES_TO_SOLVE"])
def test_a_cautious_guess_does_not_end_a_game(monkeypatch, guess):
    monkeypatch.setattr(pacing, guess, 10**9)
    monkeypatch.setattr(pacing, "_LOOK_EVERY", 0)
    assert game_of(GRID, 60).probability(True).exact == Fraction(1, 2)


def test_waiting_does_not_count_against_the_default(monkeypatch):
    """A busy machine is one on which the clock runs ahead of the work."""
    real = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: 10**4 * real())
    assert game_of(GRID, 100).probability(True).digits(3) == "0.500"
    assert budgets.clock() is not time.monotonic
    with budget(seconds=1):
        assert budgets.clock() is time.monotonic


def test_a_solve_that_overruns_keeps_the_bounds(monkeypatch):
    real = ListedLevel.bounds

    def slow_if_large(level, *args):
        while level.work > 20_000:
            pass
        return real(level, *args)

    monkeypatch.setattr(ListedLevel, "bounds", slow_if_large)
    source = "def play():\n x = 1\n while x * x: x += random.choice([-1, 1, 1])\n return 0"
    with budget(seconds=4), pytest.raises(UndecidedError, match=r"proved to be between 0\.4"):
        game_of(source).probability(0).digits(5)


def test_a_stake_that_doubles(cli, tmp_path):
    (path := tmp_path / "stake.py").write_text(f"import random{DOUBLING}")
    for seconds in 3, 5:
        status, out, _ = cli("solve", path, "--at-least", 4, "--seconds", seconds, "--json")
        chance = json.loads(out)["asked"][0]["chance"]
        assert (status, chance["value"]) == (0, "0.25" + "0" * 18)

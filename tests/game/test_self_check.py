"""The net catches a bug that is put into the solver, and lets sound games through."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

from exactdelina import InternalError, choose
from exactdelina.game.builder import callees
from exactdelina.game.queries import self_check
from exactdelina.game.runtime.draws import standard
from tests.game.brute import game_of

DIE = "def play():\n    return random.randint(1, 6)"


@pytest.fixture(autouse=True)
def with_time_to_spare(monkeypatch):
    """The number of plays then depends on no clock."""
    monkeypatch.setattr(self_check, "_FIRST_SECONDS", 20)
    monkeypatch.setattr(self_check, "_SIZES", self_check._SIZES[:18])
    monkeypatch.setattr(self_check, "_credit", {})


@pytest.fixture
def faces(monkeypatch):
    """Make the solver take these for the faces of every `randint`."""
    real = callees.faces
    return lambda wrong: monkeypatch.setattr(callees, "faces", lambda call: real(call) and wrong)


def test_an_impossible_result(faces):
    faces(range(1, 6))
    game = game_of(DIE)
    for ask in game.mean, game.items:
        with pytest.raises(InternalError, match="returns 6, which the solver finds impossible"):
            ask()


@pytest.mark.parametrize(
    "source",
    [
        DIE,
        "def play():\n n = 1\n while random.randint(1, 6) > 1: n += 1\n return 'n', n",
        "def play():\n if random.randint(1, 6) > 6:\n  raise KeyError\n return 0",
        "def play():\n x = 1\n while x and random.randint(1, 6) > 3: x *= 2\n return x > 1",
        "def play():\n return choose([0, 1]) + random.randint(1, 6)",
    ],
)
def test_a_misfit(faces, source):
    faces(range(0, 40))
    game = game_of(source, choose=choose)
    with pytest.raises(InternalError, match=r"of [\d,]+ real plays, and the solver finds about"):
        (game.maximize() if "choose" in source else game).forever()


def test_wrong_weights(monkeypatch):
    monkeypatch.setattr(standard, "whole_weights", lambda weights: list(weights)[::-1])
    with pytest.raises(InternalError, match="self-check failed"):
        game_of("def play(): return random.choices('ab', [1, 3])[0]").items()


def test_the_command_gives_no_answer(cli, faces, tmp_path, monkeypatch):
    faces(range(1, 6))
    (path := tmp_path / "die.py").write_text(f"import random\n{DIE}")
    for words in [], ["--json"], ["--csv"], ["--at-least", "2"]:
        status, out, err = cli("solve", path, *words)
        assert (status, out, "Traceback" in err, "bug in exactdelina" in err) == (
            70,
            "",
            False,
            True,
        )
    monkeypatch.setenv(self_check.SWITCH, "0")
    assert cli("solve", path)[0] == 0


@pytest.mark.parametrize(
    ("source", "forever"),
    [
        ("def play():\n if random.randint(0, 1):\n  while random.randint(1, 2): pass", 0.5),
        ("def play():\n    x = 1\n    while x: x += random.choice([-1, 1, 1])", Fraction(1, 2)),
        ("import time\ndef play():\n    time.sleep(100)\n    return random.randint(0, 1)", 0),
        ("def play(): return random.randint(0, 1), float('nan'), lambda: 0", 0),
    ],
)
@pytest.mark.slow
def test_games_that_are_hard_to_play(source, forever):
    assert game_of(source).forever() == forever


def test_a_play_that_would_take_years(monkeypatch):
    monkeypatch.setattr(self_check, "_FIRST_SECONDS", 0.01)
    source = "def play():\n n = 1\n while random.random() > 1e-15: n += 1\n return n"
    assert game_of(source).mean() == 10**15


def test_real_generators_are_left_alone():
    own, rng = random.Random(1), np.random.default_rng(1)

    def states():
        return random.getstate(), own.getstate(), rng.bit_generator.state, np.random.get_state()[2]

    before = states()
    source = "def play(): return random.getrandbits(1) + own.randint(0, 1) + rng.integers(2)"
    assert game_of(source + " + np.random.randint(2)", own=own, rng=rng, np=np).mean() == 2
    assert states() == before


def test_the_bound_is_above_the_binomial_tail():
    for size, hits, chance in (100, 20, 0.5), (1000, 450, 0.5), (50, 0, 0.3), (400, 10, 0.1):
        tail = sum(
            math.comb(size, k) * chance**k * (1 - chance) ** (size - k) for k in range(hits + 1)
        )
        bound = math.exp(-size * self_check._divergence(hits / size, chance))
        assert tail <= bound * (1 + 1e-9) < 30 * tail

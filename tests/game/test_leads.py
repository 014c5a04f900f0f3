"""Scores that are lowered together, as in win by two, beside the same game with its real scores."""

import pytest

from exactdelina.game.runtime.assumptions import Assumptions, Reduction
from tests.game.brute import game_of, size_of

RALLIES = """
def play():
    a = b = 0
    for _ in range(16):
        if random.randint(0, 2) < {}:
            a += 1
        else:
            b += {}
        if {}:
            return {}
    return None
"""


@pytest.mark.parametrize(
    ("serve", "step", "end", "result", "is_lowered"),
    [
        ("2", 1, "max(a, b) >= 3 and abs(a - b) >= 2", "a > b", True),
        ("1 + (a + b) % 2", 1, "(a >= 3 or b >= 3) and abs(a - b) > 1", "a - b", True),
        ("1 + (a + b + 1) // 2 % 2", 2, "max(a, b) >= 2 and abs(a - b) >= 3", "a > b", True),
        ("2", 1, "max(a, b) >= 3 and abs(a - b) >= 2", "a", False),
        ("2", 1, "max(a, b) >= 3 and abs(a - b) >= 2", "a > 2 * b", False),
        ("2", 1, "(a >= 3 and a - b >= 2) or b - a >= 2 or a == 7", "a > b", False),
        ("1 + (a > 5)", 1, "max(a, b) >= 3 and abs(a - b) >= 2", "a % 3", False),
    ],
)
def test_the_answer_is_unchanged(monkeypatch, serve, step, end, result, is_lowered):
    source = RALLIES.format(serve, step, end, result)
    answers = {x: chance.exact for x, chance in game_of(source).items()}
    endless = game_of(source.replace("for _ in range(16)", "while True"))
    if is_lowered:
        assert endless.forever().exact == 0
        assert size_of(endless) < 150
    monkeypatch.setattr(Assumptions, "switched_off", [Reduction.DIFFERENCES])
    assert {x: chance.exact for x, chance in game_of(source).items()} == answers

"""Each reduction saves the states that it should, and changes no answer."""

import pytest

from exactdelina.game.runtime.assumptions import Assumptions, Reduction
from tests.game.brute import game_of, size_of

GAMES = {
    Reduction.SUMMARIES: """
        def lead():
            first = random.randint(1, 4)
            return first > random.randint(1, 4)
        def play():
            left = 6
            while left > 0:
                left -= 1 + lead()
            return left == 0
    """,
    Reduction.CEILINGS: """
        def hits(dice):
            first = random.randint(1, min(dice, 2))
            return first * random.randint(1, 2)
        def play():
            left = 30
            while left > 0:
                left -= hits(left)
            return left == 0
    """,
    Reduction.TAIL_CALLS: """
        def walk(left):
            if left <= 0:
                return left
            if random.randint(0, 1):
                return walk(left - 1)
            return walk(left - 2)
        def play():
            return walk(9)
    """,
    Reduction.REWARDS: """
        def play():
            total = 0
            for _ in range(8):
                total += random.randint(1, 6)
            return total
    """,
    Reduction.PRINTS: """
        def play():
            name, left = "", 5
            while left > 0:
                step = random.randint(1, 2)
                print(name)
                name = "ab"[step - 1] * left
                left -= step
                random.randint(1, 2)
            return left == 0
    """,
    Reduction.ALIKE: """
        def play():
            first = random.randint(1, 20)
            second = random.randint(1, 6)
            return second if first >= 15 else 0
    """,
    Reduction.ATOMS: """
        def play():
            born = [0] * 6
            for _ in range(4):
                born[random.randrange(6)] += 1
            return max(born)
    """,
    Reduction.ANSWERS: """
        def play():
            dice = []
            for _ in range(4):
                dice.append(random.randint(1, 4))
                random.randint(1, 2)
            return sorted(dice)[1]
    """,
    Reduction.LAZY_LISTS: """
        def play():
            deck = [1, 2, 3, 4, 5]
            random.shuffle(deck)
            return deck.pop()
    """,
    Reduction.READ_ONCE: """
        def play():
            rolls, best = [random.randint(1, 3) for _ in range(5)], 0
            for roll in rolls:
                best = best + 1 if roll > best else 0
            return best
    """,
    Reduction.CELLS: """
        def play():
            seen = {1: 0, 2: 0, 3: 0}
            for _ in range(5):
                seen[random.randint(1, 3)] += 1
            return seen[3]
    """,
    Reduction.CAPS: """
        def play():
            left, turns = 12, 0
            while left > 0:
                turns += 1
                left -= random.randint(1, 2) + (turns < 3)
            return turns
    """,
    Reduction.DIFFERENCES: """
        def play():
            home = away = 0
            for _ in range(5):
                home += random.randint(0, 1)
                away += random.randint(0, 1)
            return home > away
    """,
    Reduction.UNORDERED_SETS: """
        def play():
            seen = set()
            while len(seen) < 3:
                seen.add(8 * random.randint(1, 3))
            return len(seen)
    """,
}
STATES = {
    "SUMMARIES": 13,
    "CEILINGS": 38,
    "TAIL_CALLS": 29,
    "REWARDS": 9,
    "PRINTS": 12,
    "ALIKE": 4,
    "ATOMS": 8,
    "ANSWERS": 105,
    "LAZY_LISTS": 5,
    "READ_ONCE": 18,
    "CELLS": 6,
    "CAPS": 14,
    "DIFFERENCES": 56,
    "UNORDERED_SETS": 8,
}


@pytest.mark.parametrize("reduction", Reduction, ids=lambda x: x.name.lower())
def test_a_reduction_saves_states(monkeypatch, reduction):
    def solved():
        game = game_of(GAMES[reduction])
        return [(result, chance.exact) for result, chance in game.items()], game

    answers, game = solved()
    assert size_of(game) == STATES[reduction.name]
    monkeypatch.setattr(Assumptions, "switched_off", [reduction])
    plain_answers, plain = solved()
    assert plain_answers == answers
    assert size_of(plain) > size_of(game)


def test_a_variable_that_is_not_read_again_is_in_no_state():
    source = "def play():\n x = str(random.randint(1, 9))\n y = random.randint(1, 2)\n return {}"
    assert [size_of(game_of(source.format(x))) for x in ("y", "x, y")] == [3, 11]

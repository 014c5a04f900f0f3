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
    Reduction.ALIKE_DRAWS: """
        def play():
            first = random.randint(1, 20)
            second = random.randint(1, 6)
            return second if first >= 15 else 0
    """,
    Reduction.FOLDS: """
        def play():
            return max(random.randint(1, 4) for _ in range(4))
    """,
    Reduction.MULTISETS: """
        def play():
            dice = []
            for _ in range(4):
                dice.append(random.randint(1, 4))
                random.randint(1, 2)
            return sorted(dice)[1]
    """,
    Reduction.UNORDERED_DRAWS: """
        def play():
            return sum(random.choices([1, 2, 3], k=5))
    """,
    Reduction.UNORDERED_SETS: """
        def play():
            seen = set()
            while len(seen) < 3:
                seen.add(8 * random.randint(1, 3))
            return len(seen)
    """,
    Reduction.HISTORIES: """
        def play():
            rolls = []
            while sum(rolls) < 9:
                rolls.append(random.randint(1, 3))
            return len(rolls)
    """,
    Reduction.LAZY_SHUFFLES: """
        def play():
            deck = [1, 2, 3, 4, 5]
            random.shuffle(deck)
            return deck.pop()
    """,
    Reduction.ALIKE_CARDS: """
        def play():
            deck = [1, 2, 3, 4, 5, 6]
            random.shuffle(deck)
            count = 1
            while deck.pop() != 1:
                count += 1
            return count
    """,
}
STATES = {
    "SUMMARIES": 13,
    "CEILINGS": 38,
    "TAIL_CALLS": 29,
    "REWARDS": 9,
    "PRINTS": 12,
    "ALIKE_DRAWS": 4,
    "FOLDS": 15,
    "MULTISETS": 105,
    "UNORDERED_DRAWS": 9,
    "UNORDERED_SETS": 8,
    "HISTORIES": 10,
    "LAZY_SHUFFLES": 5,
    "ALIKE_CARDS": 19,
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

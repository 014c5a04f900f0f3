"""The long run, beside python-flint's solution of the same chain; and conditions as flags."""

import json
from fractions import Fraction

import pytest
from flint import fmpq, fmpq_mat
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import Game, InputError, LimitError, simulate
from tests.game.brute import defined, game_of

WALK = """
at = 0
def play():
    global at
    at = random.choice(MOVES[at])
    return at
"""


def shares_by_flint(moves):
    """Solve x(I − P) = 0 and x + y(I − P) = start, which fix x for any finite chain."""
    size = len(moves)
    step = [
        [fmpq(int(i == j)) - fmpq(row.count(j), len(row)) for i, row in enumerate(moves)]
        for j in range(size)
    ]
    rows = [[*x, *[0] * (size + 1)] for x in step]
    rows += ([*(int(i == j) for i in range(size)), *x, int(j == 0)] for j, x in enumerate(step))
    solved = fmpq_mat(rows).rref()[0]
    found = (solved[n, 2 * size] for n in range(size))
    return {n: Fraction(int(x.p), int(x.q)) for n, x in enumerate(found) if x}


@st.composite
def chains(draw):
    """Few edges make periods and several recurrent classes common."""
    places = st.integers(0, (size := draw(st.integers(1, 7))) - 1)
    return draw(st.lists(st.lists(places, min_size=1, max_size=2), min_size=size, max_size=size))


@settings(max_examples=40)
@given(chains())
def test_shares(moves):
    game = game_of(WALK, MOVES=moves).long_run()
    assert {at: chance.exact for at, chance in game.items()} == shares_by_flint(moves)


@pytest.mark.parametrize(
    "moves", [[[1], [2, 3], [0], [0]], [[1, 3, 3], [2], [1], [4], [5], [3, 3, 5]], [[0]]]
)
def test_periods_and_several_classes(moves):
    game = game_of(WALK, MOVES=moves).long_run()
    assert {at: chance.exact for at, chance in game.items()} == shares_by_flint(moves)


def test_an_argument_is_kept_and_a_count_may_be_endless():
    source = """
        def play(state):
            throws = 1
            while random.randrange(state["sides"]): throws += 1
            state["sides"] = 6 - state["sides"]
            return throws
    """
    state = {"sides": 2}
    game = Game(defined(source)["play"], state)
    assert (game.mean(), game.long_run().mean(), state) == (2, 3, {"sides": 2})
    assert game.long_run().probability(1) == Fraction(3, 8)


def test_a_count_that_is_passed_on_stays_in_the_states():
    source = """
        def play(box):
            box[0] += random.randint(0, 1)
            if box[0] == 3: box[0] = 0
            return box[0]
    """
    assert Game(defined(source)["play"], [0]).long_run().mean() == 1


def test_a_call_that_raises_ends_the_run():
    source = "deck = [1, 2]\ndef play(): return deck.pop(random.randrange(2) - 1)"
    ((name, *_, chance),) = game_of(source).long_run().errors()
    assert (name, chance) == ("IndexError", 1)


def test_what_cannot_be_had(monkeypatch):
    monkeypatch.setattr("exactdelina.game.builder.long_run.MOST_GATES", 100)
    game = game_of(WALK.replace("random.choice(MOVES[at])", "at + random.randint(0, 1)")).long_run()
    with pytest.raises(LimitError, match="finitely many states"):
        game.mean()
    with pytest.raises(InputError, match="for an aim"):
        game.maximize()
    with pytest.raises(InputError, match="no independent trials"):
        simulate(game)


def test_the_flags(cli, tmp_path):
    (path := tmp_path / "a.py").write_text(
        "import random\nlast = 0\ndef play():\n global last\n"
        " before, last = last, random.randint(1, 3)\n"
        " return {'before': before, 'sum': before + last}\n"
    )

    def mean(*words):
        return json.loads(cli("solve", str(path), "--part", "sum", *words, "--json")[1])["mean"][
            "exact"
        ]

    assert (mean(), mean("--long-run")) == ("2", "4")
    assert mean("--long-run", "--given", "before=3") == "5"
    assert mean("--long-run", "--given-not", "before=2..3", "--given", "sum=2,3") == "5/2"
    assert "impossible" in cli("solve", str(path), "--given", "before=9")[2]
    out = cli("solve", "examples/countdown.py", "n=2", "--given-not", "1", "--at-most", "2")[1]
    assert "given not 1" in out

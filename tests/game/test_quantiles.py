"""Tails and quantiles of a game, beside closed forms and sums that are made by hand."""

import json
import random
from collections import Counter
from fractions import Fraction
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdelina import Game, InputError, distribution, roll
from exactdelina.chains.flow import Solver
from exactdelina.chains.graph import Chain
from exactdelina.game.checkers.capped import Span, WithinChain
from tests.game import natural
from tests.game.brute import by_brute_force, game_of


def tries(sides):
    made = 1
    while random.randint(1, sides) < sides:
        made += 1
    return made


@pytest.mark.parametrize("share", ["1/100", "1/20", "1/2", "9/10", "999999/1000000"])
def test_tries_until_a_twenty(share):
    truth = next(n for n in count(1) if 1 - Fraction(19, 20) ** n >= Fraction(share))
    assert Game(tries, 20).quantile(share) == truth


def test_a_share_that_is_met_exactly_takes_the_lower_result():
    assert Game(tries, 2).median() == 1
    assert Game(tries, 2).quantile(1 - Fraction(1, 2**200)) == 200
    assert Game(tries, 2).quantile(1 - Fraction(1, 2**200) + Fraction(1, 2**999)) == 201
    assert Game(lambda: random.randint(1, 6)).median() == 3


def test_the_ends():
    die = Game(lambda: random.choice([0.5, 2, 7]))
    assert (die.quantile(0), die.quantile(1), Game(tries, 6).quantile(0)) == (0.5, 7, 1)
    with pytest.raises(InputError, match="no highest"):
        Game(tries, 6).quantile(1)
    with pytest.raises(InputError, match="no lowest"):
        Game(lambda: -tries(6)).quantile(0)


def test_a_count_that_falls():
    assert Game(lambda: 10 - tries(2)).quantile("1/8") == 6


@pytest.mark.parametrize("notation", ["4d6kh3", "2d6! + 3", "d8! - d6"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.9, 0.999])
def test_a_game_has_the_quantiles_of_its_notation(notation, share):
    assert Game(lambda: roll(notation)).quantile(share) == distribution(notation).quantile(share)


@pytest.mark.parametrize(
    ("game", "share", "words"),
    [
        (lambda: random.choice("ab"), 0.5, "not a number"),
        (lambda: 1 // random.randint(0, 1), 0.5, "given"),
        (lambda: random.randint(0, 1), 90, "0 to 1"),
    ],
)
def test_what_has_no_quantile_is_refused(game, share, words):
    with pytest.raises(InputError, match=words):
        Game(game).quantile(share)


COUNTING = """
def play():
    total, left = {}, 4
    while left > 0:
        die = random.randint(1, 3)
        total += {} if die == 1 else {} * die
        left -= 1 + (die == {})
    return total + {}
"""


@given(st.tuples(*[st.integers(-2, 4)] * 5), st.fractions(0, 1, max_denominator=81))
def test_counts_beside_every_path(numbers, share):
    chances, _ = by_brute_force(source := COUNTING.format(*numbers))
    game = game_of(source)
    below = {k: sum(p for x, p in chances.items() if x <= k) for k in chances}
    assert game.quantile(share) == min(k for k in chances if below[k] >= share)
    assert {k: game.at_most(k).exact for k in chances} == below


def test_the_bounds_on_a_tail_hold_it():
    within = WithinChain(Solver(Chain([(0, 1), ()], [(2, 1), ()])), {0: [1, 1]})
    low, high = within.bounds([Span(1, 0, 30, 0, 1)], 20)
    assert low < 1 - Fraction(2, 3) ** 30 < high < low + Fraction(1, 2**20)


def test_how_many_pulls_for_ninety_percent():
    alive, done = Counter({(0, 0, False): 1.0}), [0.0]
    while len(done) <= 900:
        before, alive = alive, Counter()
        for (got, pity, is_sure), chance in before.items():
            hit = chance * min(1, (6 + 60 * max(0, pity - 72)) / 1000)
            alive[got, pity + 1, is_sure] += chance - hit
            alive[got + 1, 0, False] += hit if is_sure else hit / 2
            alive[got, 0, True] += 0 if is_sure else hit / 2
        done.append(done[-1] + alive.pop((7, 0, False), 0))
        alive = +alive
    game = Game(natural.pulls)
    assert game.quantile(0.9) == 801 == next(k for k, x in enumerate(done) if x >= 0.9)
    for k in (7, 300, 600, 900):
        assert float(game.at_most(k)) == pytest.approx(done[k], rel=1e-10)


def test_the_commands(cli, tmp_path):
    (path := tmp_path / "game.py").write_text(
        "import random\ndef tries():\n    return 1 if random.random() < 0.05 else 1 + tries()\n"
    )
    status, out, _ = cli("solve", path, "--quantile", "0.9", "--quantile", "50%")
    assert (status, out.splitlines()[-2:]) == (0, ["90% point: 45", "50% point: 14"])
    asked = json.loads(cli("solve", path, "--quantile", "0.9", "--json")[1])["asked"]
    assert asked == [{"question": "quantile", "target": "9/10", "result": 45}]
    assert "90% point: 14" in cli("dice", "3d6", "--quantile", "0.9")[1]
    status, _, err = cli("dice", "3d6", "--quantile", "90")
    assert (status, "such as 0.9 or 90%" in err) == (2, True)

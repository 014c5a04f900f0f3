"""Recursion and one far counter, against Arb's roots, closed forms and the frontier."""

import math
import random
from fractions import Fraction
from itertools import islice

import flint
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactdelina import Game, InputError, Real, UndecidedError, roll, simulate
from exactdelina.game.checkers import explicit
from exactdelina.game.queries import selection
from tests.game.brute import game_of

weights = st.lists(st.integers(0, 4), min_size=3, max_size=5)


def roots_inside(coefficients):
    """Those of size below 1, at 300 bits, without any root at 1."""
    found, one = flint.fmpz_poly(coefficients), flint.fmpz_poly([-1, 1])
    while found(1) == 0:
        found //= one
    return [x for x, times in found.complex_roots() for _ in range(times) if abs(x) < 1]


def assert_holds(ball, number):
    assert abs(ball - flint.arb(number.digits(60))) < 1e-58


@pytest.fixture(autouse=True)
def precise(monkeypatch):
    monkeypatch.setattr(flint.ctx, "prec", 300)


def family(law):
    size = 1
    for _ in range(random.choices(range(len(law)), law)[0]):
        size += family(law)
    return size


def one_at_a_time(law):
    alive, size = 1, 0
    while alive:
        alive += random.choices(range(len(law)), law)[0] - 1
        size += 1
    return size


@settings(max_examples=15)
@given(weights, st.sampled_from([family, one_at_a_time]))
def test_branching(law, written):
    assume(law[0] and any(law[2:]))
    game, total = Game(written, tuple(law)), sum(law)
    growth = Fraction(sum(k * w for k, w in enumerate(law)), total)
    assert game.probability(2).exact == Fraction(law[1] * law[0], total**2)
    if growth > 1:
        roots = roots_inside([w - total * (k == 1) for k, w in enumerate(law)])
        assert_holds(1 - roots[0].real, game.forever())
        slope = sum(k * w * roots[0].real ** (k - 1) for k, w in enumerate(law) if k) / total
        assert_holds(1 / (1 - slope), game.given().mean())
    elif growth == 1:
        assert (game.forever().exact, game.mean(), game.variance()) == (0, math.inf, math.inf)
    else:
        spread = Fraction(sum(k * k * w for k, w in enumerate(law)), total) - growth**2
        assert (game.forever().exact, game.mean().exact) == (0, 1 / (1 - growth))
        assert game.variance().exact == spread / (1 - growth) ** 3


def walk(x, law, lowest):
    while x > 0:
        x += random.choices(range(lowest, lowest + len(law)), law)[0]
    return x


@settings(max_examples=25)
@given(weights, st.integers(1, 12))
def test_a_walk_that_steps_down_by_up_to_two(law, start):
    assume(law[0] and law[1] and any(law[3:]))
    game = Game(walk, start, tuple(law), -2)
    roots = roots_inside([w - sum(law) * (k == 2) for k, w in enumerate(law)])
    a, b = (*roots, flint.acb(1))[:2]
    # The chance of ending at 0 is a mixture of powers of the roots that is 1 at 0 and 0 at −1.
    assert_holds(((a ** (start + 1) - b ** (start + 1)) / (a - b)).real, game.probability(0))
    drift = sum((k - 2) * w for k, w in enumerate(law))
    assert (game.forever() == 0) == (drift <= 0)


QUEUE = """
    def play():
        x, mood, turns = {start}, 0, 0
        while x > 0:
            turns += 1
            x += random.choice({steps}[mood]) if x > {knee} or x % 2 else -1
            mood = random.choice([mood, {other}])
            if x > 3 and mood == {risky} and random.randint(0, 3) == 0:
                {shock}
        return "empty", turns
"""
steps = st.lists(st.lists(st.integers(-2, 2), min_size=1, max_size=3), min_size=2, max_size=2)


@settings(max_examples=25)
@given(
    st.fixed_dictionaries(
        {
            "start": st.integers(1, 6),
            "steps": steps,
            "knee": st.integers(0, 8),
            "other": st.sampled_from(["0", "1 - mood", "x % 2", "1"]),
            "risky": st.integers(0, 2),
            "shock": st.sampled_from(["x = 2", "return 'burst', turns", "x += 3", "1 // 0"]),
        }
    )
)
def test_walks_beside_finite_state_lie_within_the_frontiers_bounds(parts):
    source = QUEUE.format(**parts)
    ours = game_of(source)
    found = [x.enclose(200) for x in (ours[0].probability("empty"), ours[1].at_most(6))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selection, "_unbounded_checker", lambda builder: None)
        patch.setattr(explicit, "FIRST_WORK", 4000)
        patch.setattr(explicit.ExplicitChecker, "grow", lambda *_: False)
        patch.setattr(explicit.ExplicitChecker, "close", lambda *_: False)
        plain = game_of(source)
        for mine, theirs in zip(
            found, (plain[0].probability("empty"), plain[1].at_most(6)), strict=True
        ):
            try:
                bounds = theirs.enclose(100)
            except UndecidedError as error:
                bounds = error.enclosure
            assert bounds.lower <= mine.upper
            assert mine.lower <= bounds.upper


def test_a_phase_that_never_comes_back_is_proved_too():
    parts = {"start": 1, "knee": 0, "other": 1, "risky": 2, "shock": "pass"}
    # It rises by 2 for a geometric number of turns, with mean 2, and then falls by 1 or stands.
    assert game_of(QUEUE.format(steps=[[2], [-1]], **parts))[1].mean().exact == 2 + (1 + 2 * 2)
    assert game_of(QUEUE.format(steps=[[2], [0]], **parts)).forever().exact == 1


def ruin(x, up):
    turns = 0
    while x:
        x += 1 if random.random() < up else -1
        turns += 1
    return turns


def test_the_edge_is_decided_exactly():
    half, tiny = Fraction(1, 2), Fraction(1, 10**30)
    below, at, above = (Game(ruin, 3, half + k * tiny) for k in (-1, 0, 1))
    assert (below.forever().exact, below.mean().exact) == (0, 3 / (2 * tiny))
    assert (at.forever().exact, at.mean(), at.map(lambda n: -n).mean()) == (0, math.inf, -math.inf)
    assert above.forever().exact == 1 - ((half - tiny) / (half + tiny)) ** 3
    assert above.given().mean().exact == 3 / (2 * tiny)
    with pytest.raises(InputError, match="never ends"):
        above.mean()


def test_times_have_exact_masses_and_tails():
    game = Game(ruin, 1, Fraction(1, 2))
    catalan = [Fraction(math.comb(2 * k, k), (k + 1) * 2 ** (2 * k + 1)) for k in range(90)]
    assert [(n, p.exact) for n, p in islice(game.items(), 90)] == [
        (2 * k + 1, p) for k, p in enumerate(catalan)
    ]
    assert game.at_least(10).exact == 1 - sum(catalan[:5])
    assert Game(ruin, 1, Fraction(1, 3)).given(lambda n: n > 1).mean().exact == 7


def test_a_rational_mean_among_irrational_chances():
    def sinking(x):
        turns = 0
        while x > 0:
            x += random.choice([-2, -1, -1, 1])
            turns += 4
        return 3 * turns + 16 * x

    # Wald: the drift is −3/4, so 3·turns + 16·x has the mean 16·5 wherever the walk lands.
    assert Game(sinking, 5).mean().exact == 80
    assert Game(sinking, 5).variance().exact is None


def test_a_far_start_and_a_walk_downward():
    assert Game(ruin, 10**9, Fraction(1, 4)).mean().digits(20) == "2000000000.0000000000"
    lost = Game(ruin, -(10**6), Fraction(1, 3)).given().mean()
    assert lost.digits(20) == "3000000.0000000000000"


CHANGING = """
    def play(height):
        x = 1
        while x:
            x += random.choice([-1, 1] if x < height else [-1, 1, 1])
        return "home"
"""


def test_a_rule_that_changes_at_500_gets_the_right_answer():
    assert game_of(CHANGING, 500).forever().exact == Fraction(1, 501)


def test_a_rule_that_changes_at_a_million_gets_bounds(short_of_work):
    with pytest.raises(UndecidedError, match="changes further out") as caught:
        game_of(CHANGING, 10**6).probability("home").digits(8)
    assert 1 - Fraction(1, 10**6 + 1) in caught.value.enclosure


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("x * x == 10**12", "multiplied"),
        ("x in {10**6}", "key"),
        ("str(x) == '1000000'", "text"),
        ("random.random() < 0 / x", "chance"),
        ("odd(x)", "`try`"),
        ("random.randint(0, 1) and (y := y + 1) > 3 * x + 10**6", "more than one"),
    ],
)
def test_what_a_stand_in_cannot_answer_is_not_guessed(test, reason, short_of_work):
    source = f"""
        def odd(x):
            try:
                return int.__eq__(x, 10**6)
            except TypeError:
                return False
        def play():
            x, y = 1, 0
            while x:
                if {test}:
                    return "far"
                x += random.choice([-1, 1, 1])
    """
    with pytest.raises(UndecidedError, match=reason):
        game_of(source).probability(None).digits(5)


class Gambler:
    def __init__(self):
        self.purse = [2]


purse = 2


def in_an_object():
    player = Gambler()
    while player.purse[0] > 0:
        player.purse[0] += random.choice([-1, 1, 1])


def in_a_global():
    global purse
    while purse > 0:
        purse += random.choice([-1, 1, 1])
        print(f"{purse + 1:3d}")


def in_numpy():
    x = 2
    while x > 0:
        x += np.random.choice([-1, 1, 1])


def by_tail_calls(x=2):
    return None if x == 0 else by_tail_calls(x + random.choice([-1, 1, 1]))


def in_a_helper():
    def moved(x):
        return x - 1 if roll("d3") == 1 else x + 1

    x = 2
    while abs(x) >= 0.5:
        x = moved(x)


def down():
    return roll("d3") == 1 or (up() and down())


def up():
    return down()


@pytest.mark.parametrize(
    "play",
    [in_an_object, in_a_global, in_numpy, by_tail_calls, in_a_helper, lambda: up() and down()],
)
def test_one_walk_written_in_many_ways(play):
    assert Game(play).forever().exact == Fraction(3, 4)


def test_win_by_two_is_a_fraction():
    def tennis():
        a = b = points = 0
        while max(a, b) < 4 or abs(a - b) < 2:
            a, b = (a + 1, b) if random.random() < 0.6 else (a, b + 1)
            points += 1
        return a > b, points

    game = Game(tennis)
    assert (game[0].mean().exact, game.forever().exact) == (Fraction(29889, 40625), 0)
    assert game[1].at_most(4).exact == Fraction(3**4 + 2**4, 5**4)


def test_recursion_with_several_results_and_errors():
    def value():
        die = random.randint(1, 8)
        return die % 2 if die < 5 else 1 // (die - 5) if die == 5 else value() ^ value()

    game = Game(value)
    # With s and d for the sum and the difference of the two chances, d = 0 and s = 1/2 + 3s²/8.
    assert (game.probability(1).exact, game.forever().exact) == (Fraction(1, 3), 0)
    assert game.errors()[0].chance.exact == Fraction(1, 3)


def test_many_digits():
    chance = Game("examples/amoeba.py").probability(True)
    assert chance.digits(5000) == (Real(2).sqrt() - 1).digits(5000)
    assert chance.exact is None


@pytest.mark.parametrize(
    "game", [Game(family, (1, 1, 1, 1)), Game(walk, 2, (1, 0, 2), -1), Game(by_tail_calls)]
)
def test_a_simulation_states_its_bias(game):
    result = simulate(game, 500, 1, risk="1e-3")
    assert result.agrees
    assert 0 < result.bias <= Fraction(1, 1000)
    assert result.exact.digits(10) == game.forever().digits(10)
    assert "counts as endless after" in repr(result)


def test_the_bias_is_the_chance_of_ending_later():
    result = simulate(Game(ruin, 1, Fraction(2, 3)), 10, 1, risk="1/100")
    # The loop's head is passed once more than its body.
    late = Game(ruin, 1, Fraction(2, 3)).at_least(result.endless_after).exact
    assert late <= result.bias < late + Fraction(1, 10**15)

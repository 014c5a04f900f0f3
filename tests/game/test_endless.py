"""Counters, games that may not end, and the frontier."""

import math
import random
import time
from fractions import Fraction
from itertools import islice

import pytest

from exactdelina import Game, InputError, UndecidedError, budget, distribution, roll
from exactdelina.base.errors import OutOfTimeError
from exactdelina.game.checkers import explicit
from exactdelina.game.queries.measures import Measure
from exactdelina.game.unbounded.search import Search
from tests.game.brute import game_of


@pytest.fixture(autouse=True)
def short_first_look(monkeypatch):
    monkeypatch.setattr(explicit, "FIRST_WORK", 3000)


def until_six():
    rolls = 1
    while random.randint(1, 6) != 6:
        rolls += 1
    return rolls


def test_a_counter_has_exact_masses_without_end():
    game = Game(until_six)
    pairs = [(n, chance.exact) for n, chance in islice(game.items(), 150)]
    assert pairs == [(n, Fraction(5, 6) ** (n - 1) / 6) for n in range(1, 151)]
    assert game.at_least(1000).exact == Fraction(5, 6) ** 999
    assert (game.probability(0), game.probability(2.5), game.at_most(math.inf)) == (0, 0, 1)
    with pytest.raises(InputError, match="finitely many"):
        game.distribution()


def test_functions_of_a_counter():
    game = Game(until_six)
    assert game.map(lambda n: 10 - 2 * n).variance().exact == 120
    assert game.given(lambda n: n > 4).mean().exact == 10
    assert game.map(lambda n: min(n, 3)).distribution().mean() == Fraction(91, 36)
    odd = game.map(lambda n: n % 2).probability(1)
    assert Fraction(6, 11) in odd.enclose(200)
    tails = [game.map(lambda n: n > k) for k in (1, 2)]  # noqa: B023
    assert [tail.mean().exact for tail in tails] == [Fraction(5, 6), Fraction(25, 36)]


def test_a_total_that_moves_both_ways():
    def net():
        won = 0
        while die := random.randint(0, 2):
            won += 1 if die == 1 else -1
        return won

    game = Game(net)
    assert (game.mean().exact, game.variance().exact) == (0, 2)
    assert game.probability(0).digits(30) == (1 / (game.mean() + 5).sqrt()).digits(30)


def test_never_ending_and_errors_are_part_of_the_answer():
    game = game_of("""
        def play():
            x, turns = random.randint(0, 5), 0
            while x > 2:
                turns += 1
                x = 4 if x == 4 else x + random.choice([-3, 0])
            return turns + 2 // x
    """)
    assert game.forever().exact == Fraction(1, 6)
    (error,) = game.errors()
    assert (error.name, error.line, error.chance.exact) == ("ZeroDivisionError", 7, Fraction(1, 3))
    with pytest.raises(InputError, match=r"raises or never ends with chance 1/2.*given\(\)"):
        game.mean()
    assert game.given().mean().exact == Fraction(2 + 1 + 3, 3)
    assert game.at_least(3).exact == Fraction(1, 12)
    assert (game.given().forever(), game.given().errors()) == (0, [])


def win_by_two():
    """Squaring a score keeps its rule far out from being proved."""
    a = b = 0
    while abs(a - b) < 2 and a * a >= 0:
        if random.random() < 0.6:
            a += 1
        else:
            b += 1
    return a > b


def test_a_frontier_that_closes_has_proved_digits_and_no_fraction():
    game = Game(win_by_two)
    chance = game.probability(True)
    assert chance.digits(600) == (game.probability(True) * 0 + Fraction(9, 13)).digits(600)
    assert chance.exact is None
    assert Fraction(9, 13) in game.mean().enclose(100)
    assert [result for result, _ in game.items()] == [False, True]
    with pytest.raises(UndecidedError) as caught:
        game.forever().digits(1)
    assert caught.value.enclosure.lower == 0 < caught.value.enclosure.upper < 1e-100


def test_a_returned_history():
    def flips():
        seen = "T"
        while seen[-1] == "T":
            seen += random.choice("HT")
        return seen[1:]

    game = Game(flips)
    assert game.probability("TTH").digits(40) == "0.125" + "0" * 37
    with pytest.raises(UndecidedError, match="mean is not proved"):
        game.map(len).mean()


@pytest.mark.parametrize(
    "notation", ["2d6! + 3", "4d10!>=9cs>=8", "10 - d4ro1!! - d3", "d{0,1,2,5}!<=1", "2d4!2cs1"]
)
def test_sums_of_exploding_dice_are_exact(notation):
    game, law = Game(lambda: roll(notation) + 1), distribution(notation) + 1
    assert (game.mean().exact, game.variance().exact) == (law.mean(), law.variance())
    for k in -20, 3, 40:
        assert game.at_most(k).exact == law.at_most(k)


@pytest.mark.parametrize("notation", ["adv(d4!)", "d4! - d6!", "2d3!!cs>=5 + adv(d2!)"])
def test_other_exploding_rolls_have_proved_digits(notation):
    game, law = Game(lambda: roll(notation)), distribution(notation)
    for k in 2, 30:
        assert law.at_least(k) in game.at_least(k).enclose(60)


def test_an_exploding_roll_that_is_used():
    def wounds():
        return min(roll("d6!") // 4, 3)

    assert distribution("d6!").at_least(12) in Game(wounds).probability(3).enclose(100)


@pytest.mark.parametrize(("down", "truth"), [(1, Fraction(1)), (2, Fraction(1, 2))])
def test_a_frontier_that_stays_open_gives_bounds(down, truth, short_of_work):
    def walk(up):
        x = 1
        while x * x:
            x += 1 if random.randint(0, up) else -1
        return "home"

    with pytest.raises(UndecidedError, match="differ most in `x`") as caught:
        Game(walk, down).probability("home").digits(10)
    bounds = caught.value.enclosure
    assert truth - Fraction(1, 100) < bounds.lower < truth <= bounds.upper == 1


def test_bounds_survive_a_solve_that_overruns(monkeypatch):
    def overrun(*_):
        raise OutOfTimeError("out of time")

    chance = game_of("""
        def play():
            x = 1
            while x * x:
                x += random.choice([-1, 1, 1])
    """).probability(None)
    monkeypatch.setattr(explicit.ExplicitChecker, "grow", overrun)
    with pytest.raises(UndecidedError, match=r"between 0\.49.* and 1.*out of time"):
        chance.digits(5)


def test_a_rule_that_changes_far_out_is_not_missed():
    def climb():
        x = 0
        while random.randint(0, 1):
            x += 1
            if x == 300:
                return "top"
        return "fell"

    assert Game(climb).probability("top").exact == Fraction(1, 2**300)


def test_the_frontier_bounds_a_mean_from_both_sides():
    def far():
        x = 0
        while random.randint(0, 999):
            x += 1
            if x * x == -1:
                return -100
        return 10 if x % 2 else 20

    with budget(seconds=20):
        game = Game(far)
        builder, tally = game._questions.builder, game._questions.totals
        measure = Measure(tally, "power", 1, (Fraction(-100), Fraction(20)))
        low, high, unexplored = builder.ask(lambda: measure.bounds(100))
    found = 20 * Fraction(1000, 1999) + 10 * Fraction(999, 1999)
    assert low < found - 100 * unexplored / 120 < found < high


def test_rounding_is_in_the_bounds():
    questions = Game(lambda: random.randint(1, 7) * random.choice([-1, -1, 1]))._questions
    for power, truth in (1, Fraction(-4, 3)), (2, 20):
        measure = Measure(questions.totals, "power", power)
        low, high, _ = questions.builder.ask(lambda m=measure: m.bounds(10))
        assert low < truth < high


def test_deep_recursion():
    def total(n):
        return 0 if n == 0 else (total(n - 1) + random.randint(0, 1)) % 3

    assert Game(total, 500).probability(0).exact == sum(
        Fraction(math.comb(500, k), 2**500) for k in range(0, 501, 3)
    )


def test_a_slow_search_far_out_does_not_end_a_finite_game(monkeypatch):
    monkeypatch.setattr(Search, "later", lambda *_: time.sleep(1))
    game = Game(lambda: sorted(random.randint(1, 6) for _ in range(9)))
    assert len(game.items()) == 2002

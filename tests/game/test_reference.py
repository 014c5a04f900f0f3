"""Values computed with plain fractions or Arb, and checked against icepool, Storm or print."""

from fractions import Fraction
from pathlib import Path

import pytest

from exactdelina import Game
from tests.game import reference

EXAMPLES = Path(__file__).parents[2] / "examples"


def chances(game):
    return {result: chance.exact for result, chance in game.items()}


def test_craps():
    game = Game(f"{EXAMPLES}/craps.py")
    assert chances(game[0]) == {"win": Fraction(244, 495), "lose": Fraction(251, 495)}
    assert game[1].mean().exact == Fraction(557, 165)
    assert game[1].variance().exact == Fraction(245672, 27225)
    assert game.probability(("win", 1)).exact == Fraction(2, 9)
    assert game.given(lambda result: result[0] == "win")[1].mean().exact == Fraction(9858, 3355)


@pytest.mark.parametrize(
    ("name", "mean"),
    [
        ("two_sixes", "42"),
        ("every_face", "147/10"),
        ("attack", "23/4"),
        ("usage_die", "30"),
        ("chase", "586615414279592693268781956/155163869452311434997005"),
        ("sugoroku", "13/3"),
        ("rolemaster", "101/2"),
    ],
)
def test_exact_means(name, mean):
    assert Game(getattr(reference, name)).mean().exact == Fraction(mean)


@pytest.mark.parametrize(
    ("name", "question", "target", "chance"),
    [
        ("every_face", "at_least", 20, "255418950763/1410554953728"),
        ("attack", "at_least", 13, "9/320"),
        ("snakes", "at_most", 20, "272246251822283/1218719480020992"),
        ("rolemaster", "at_least", 150, "49/2000"),
    ],
)
def test_exact_tails(name, question, target, chance):
    assert getattr(Game(getattr(reference, name)), question)(target).exact == Fraction(chance)


def test_whole_distributions():
    saves = {"dead": Fraction(3239, 8000), "stable": Fraction(331, 800), "up": Fraction(1451, 8000)}
    assert chances(Game(reference.death_saves)) == saves
    hits = {2: Fraction(139, 600), 1: Fraction(131, 300), 0: Fraction(199, 600)}
    assert chances(Game(reference.ironsworn)) == hits


@pytest.mark.parametrize(
    ("name", "args", "digits"),
    [
        ("risk", (10, 10), "0.56759287"),
        ("risk", (200, 200), "0.911078445685991932666"),
        ("snakes", (), "39.225122"),
        ("damage", (2000,), "315.790088246843160352987"),
        ("ruin", (5000, 10_000), "3.93116029167523728104e-118"),
        ("grid", (30,), "186.120546721241117072799"),
        ("grid", (60,), "507.058577306300031003216"),
        ("board", (), "335.447131144271252252237"),
    ],
)
def test_digits(name, args, digits):
    mean = Game(getattr(reference, name), *args).mean()
    count = len(digits.partition("e")[0].replace(".", "").lstrip("0"))
    assert mean.digits(count, "down") == digits
    if args != (60,):
        assert mean.exact in mean.enclose(300)


def test_ruin_has_its_closed_form():
    ratio = Fraction(19, 18)
    chance = Game(reference.ruin_by_floats, 5000, 10_000).probability(True)
    assert chance.exact == (ratio**5000 - 1) / (ratio**10_000 - 1)


def test_where_float_solvers_fail():
    assert Game(reference.haddad_monmege, 100).probability(True).exact == Fraction(7, 10)
    assert Game(reference.haddad_monmege, 3000).probability(True).digits(30) == "0.7" + "0" * 29

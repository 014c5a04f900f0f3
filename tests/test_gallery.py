"""Every example is run by its own command, and checked against a value found another way."""

import itertools
import math
import operator
import re
import shlex
from fractions import Fraction
from math import comb
from pathlib import Path

import icepool
import pytest

from exactdelina import Game, UndecidedError
from tests.marks import with_slow

ROOT = Path(__file__).parents[1]
HANDS = comb(52, 5)


def _rounds_to_kill():
    left = [Fraction(0)] * 80  # by health + 29
    hit, critical = 2 @ icepool.d6 + 3, 4 @ icepool.d6 + 3
    damage = icepool.Die({hit: 11, critical: 1})
    for place in range(30, 80):
        left[place] = Fraction(20, 12) + sum(
            damage.probability(x) * left[place - x] for x in damage
        )
    return left[-1]


def _countdown():
    means = [Fraction(0)] * 6
    for _ in range(20):
        means.append(1 + sum(means[-6:]) / 6)
    return means[-1]


def _symbols():
    skill, trouble = icepool.Die([0, 1, 1, 2, 0, 0, 1, 0]), icepool.Die([0, 1, 2, 0, 0, 0, 0, 1])
    return (3 @ skill > 2 @ trouble).probability(True)


def _risk():
    wins = {}
    for a in range(11):
        for d in range(11):
            if not a or not d:
                wins[a, d] = Fraction(bool(a))
                continue
            throws = (icepool.d6.pool(n).expand() for n in (min(a, 3), min(d, 2)))
            won = icepool.map(lambda x, y: sum(map(operator.gt, x[::-1], y[::-1])), *throws)
            pairs = min(a, d, 2)
            wins[a, d] = sum(won.probability(k) * wins[a - pairs + k, d - k] for k in won)
    return wins[10, 10]


def _pig_to_seven():
    """So near the goal it never pays to hold, and the turns are geometric."""
    wins = [Fraction(1)] * 13
    for total in reversed(range(7)):
        wins[total] = sum(wins[total + 2 : total + 7]) / 6
    return 1 / wins[0]


def _pig_for_two(goal=20):
    """Iterate the values in floats, from the end of the game backwards."""
    wins = {}
    for mine, theirs in itertools.product(reversed(range(goal)), repeat=2):
        for _ in range(60 * (mine >= theirs)):
            for a, b in (mine, theirs), (theirs, mine):
                row = [1.0] * (goal + 6)
                for turn in reversed(range(goal - a)):
                    roll = (1 - wins.get((b, a), 0) + sum(row[turn + 2 : turn + 7])) / 6
                    row[turn] = max(roll, 1 - wins[b, a + turn] if turn else 0)
                wins[a, b] = row[0]
    return wins[0, 0]


def _tennis(p=Fraction(3, 5), q=Fraction(2, 5)):
    return p**4 * (1 + 4 * q + 10 * q * q) + 20 * (p * q) ** 3 * p * p / (1 - 2 * p * q)


# A question, and its answer: by a closed form, by icepool, or as published.
GALLERY = {
    "attack": (lambda x: x.mean(), lambda: Fraction(23, 4)),
    "birthday": (lambda x: x.mean(), lambda: 1 - Fraction(math.perm(365, 23), 365**23)),
    "blades": (lambda x: x.probability("critical"), lambda: Fraction(19, 144)),
    "coupon_collector": (lambda x: x.mean(), lambda: sum(Fraction(6, k) for k in range(1, 7))),
    "countdown": (lambda x: x.mean(), _countdown),
    "craps": (lambda x: x[0].probability("win"), lambda: Fraction(244, 495)),
    "death_saves": (lambda x: x.probability("dead"), lambda: Fraction(3239, 8000)),
    "farkle": (lambda x: x.probability(True), lambda: Fraction(5, 216)),
    "hit_wound_save": (lambda x: x.mean(), lambda: 10 * Fraction(7, 9) / 2 * Fraction(2, 3) * 2),
    "ironsworn": (lambda x: x.probability("strong hit"), lambda: Fraction(139, 600)),
    "keep_a_die": (lambda x: x.maximize().mean(), lambda: Fraction(14, 3)),
    "broken_stick": (lambda x: x.probability(True), lambda: Fraction(1, 4)),
    "pig_for_two": (lambda x: x.maximize().probability(True), _pig_for_two),
    "monty_hall": (lambda x: x.maximize().probability(True), lambda: Fraction(2, 3)),
    "one_roll_engine": (lambda x: x.at_least(2), lambda: Fraction(5661, 20000)),
    "opening_hand": (lambda x: x.probability(True), lambda: Fraction(125902, 162545)),
    "pig": (lambda _: Game("examples/pig.py", goal=7).minimize().mean(), _pig_to_seven),
    "poker": (lambda x: x.probability("flush"), lambda: Fraction(4 * comb(13, 5) - 40, HANDS)),
    "risk": (lambda x: x.probability(True), _risk),
    "rolemaster": (lambda x: x.at_least(150), lambda: Fraction(49, 2000)),
    "rounds_to_kill": (lambda x: x.mean(), _rounds_to_kill),
    "shadowrun": (lambda x: x.probability("critical glitch"), lambda: Fraction(347, 23328)),
    "snakes_and_ladders": (
        lambda x: x.at_most(20),
        lambda: Fraction(272246251822283, 1218719480020992),
    ),
    "symbol_dice": (lambda x: x["succeeds"].probability(True), _symbols),
    "tennis": (lambda x: x.probability(True), _tennis),
    "world_of_darkness": (lambda x: x.probability(-1), lambda: Fraction(5**5 - 4**5, 10**5)),
    "yahtzee": (lambda x: x.maximize().probability(True), lambda: Fraction(347897, 7558272)),
}


# Where the answer is no fraction: its first digits, as published, and the command's status.
ENDLESS = {
    "amoeba": (lambda x: x.probability(True), "0.414213562373095048801688724210", 0),
    "delina_triggers": (lambda x: x.forever(), "0.482811050049575379112960107481", 0),
    "walk": (lambda x: x.at_least(0), "0.0256460867656827293751940204505", 0),
    "wirefly_hive": (lambda x: x.probability(True), "0.68331582634729417978", 3),
}


def test_every_example_is_here():
    assert sorted(path.stem for path in ROOT.glob("examples/*.py")) == sorted(GALLERY | ENDLESS)


def _command(path):
    (command,) = re.findall(r"^    exactdelina (.*)$", Path(path).read_text("utf-8"), re.MULTILINE)
    return shlex.split(command)


def _listed_answer(path):
    (row,) = (x for x in Path("docs/gallery.md").read_text("utf-8").splitlines() if path in x)
    return row.split(" | ")[2]


@pytest.mark.parametrize("name", ENDLESS)
def test_an_endless_example(name, cli, monkeypatch, request):
    monkeypatch.chdir(ROOT)
    (question, digits, status), path = ENDLESS[name], f"examples/{name}.py"
    if status:
        request.getfixturevalue("short_of_work")
    try:
        assert question(Game(path)).digits(30) == digits
    except UndecidedError as error:
        assert 0 < Fraction(digits) - error.enclosure.lower < Fraction(1, 10**6) * status  # noqa: PT017
    assert cli(*_command(path))[::2] == (status, "")
    assert _listed_answer(path).removeprefix("At least ")[:7] == digits[:7]


@pytest.mark.parametrize("name", with_slow(GALLERY, ["poker", "yahtzee", "world_of_darkness"]))
def test_an_example(name, cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    question, truth = GALLERY[name]
    answer = question(Game(path := f"examples/{name}.py"))
    found = truth()
    assert answer.exact == (pytest.approx(found, abs=1e-11) if type(found) is float else found)
    assert cli(*_command(path))[::2] == (0, "")
    answer = Game(path).minimize().mean() if name == "pig" else answer
    assert _listed_answer(path) in (str(answer.exact), answer.digits(6))

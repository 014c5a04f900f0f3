"""Games that are solved as they were first written, and in other words.

The values come from closed forms, or from separate dynamic programs.
"""

import math
import re
from fractions import Fraction

import pytest

from exactdelina import Game, distribution
from tests.game import first_drafts, respelled
from tests.game.brute import game_of, size_of
from tests.marks import with_slow

VALUES = {
    "birthday": "0.507297234323985407225417",
    "three_share": "0.511065110624730512928199",
    "coupons": "224.960266916471252878024",
    "sticker_packs": "12.8183586162516426823279",
    "first_ace": "53/5",
    "first_six": "37/5",
    "hats": "16019531/43545600",
    "both_colours": "3291741751696/3794093563689",
    "modifier_deck": "0.0715576608317639766687228",
    "volley": "7.22916667093980252554287",
    "face_to_face": "3876073/3200000",
    "rising": "2717/230400",
    "free_throws": "0.0293622047922539773034496",
    "worst_of_best": "893333/80000",
    "umbrellas": "1.38358030641684613233531e-15",
    "crowds": "0.145485201030838328353048",
    "logged_countdown": "28.8095238095238095238095",
    "shootout": "5928910387/525000000",
    "race": "0.8364855558469468587512182",
    "savage_worlds": "71/288",
}
VALUES |= {f"{x}_by_hand": VALUES[x] for x in ("birthday", "coupons", "first_ace", "volley")}
QUESTIONS = {
    "free_throws": lambda game: game.at_least(20),
    "umbrellas": lambda game: game.probability(True),
    "race": lambda game: game.maximize().mean(),
}


@pytest.mark.parametrize("name", with_slow(VALUES, ["both_colours", "race", "hats"]))
def test_a_first_draft(name):
    found = QUESTIONS.get(name, Game.mean)(Game(getattr(first_drafts, name)))
    assert abs(Fraction(found.digits(20)) / Fraction(VALUES[name]) - 1) < Fraction(1, 10**19)


def _no_three_heads(flips):
    counts = [1, 2, 4]
    for _ in range(flips - 2):
        counts.append(sum(counts[-3:]))
    return Fraction(counts[-1], 2**flips)


def _turns_from(start):
    turns = [Fraction(0)] * 5
    for _ in range(start):
        turns.append((6 + sum(turns[-5:])) / 5)
    return turns[-1]


PROBLEMS = {
    "birthday": 1 - Fraction(math.perm(365, 23), 365**23),
    "coupons": sum(Fraction(30, k) for k in range(1, 31)),
    "first_ace": Fraction(53, 5),
    "volley": Fraction(20, 3),
    "streak": 1 - _no_three_heads(30),
    "savage": 1 - distribution("d8!").at_most(7) * distribution("d6!").at_most(7),
    "countdown": _turns_from(50),
}
SPELLINGS = [(x, name) for x in PROBLEMS for name in vars(respelled) if re.match(x, name)]
# These keep more than the usual way, such as how often each day came up, or stop at more calls.
KEEP_MORE = {
    *["birthday_counted", "birthday_by_count", "birthday_tallied"],
    *["volley_counted", "first_ace_of_objects", "birthday_generator", "countdown_in_a_method"],
}


@pytest.mark.parametrize(("problem", "name"), SPELLINGS)
def test_other_words_give_the_same_answer_from_about_as_many_states(problem, name):
    game = Game(getattr(respelled, name))
    assert game.mean().exact == PROBLEMS[problem]
    if name not in KEEP_MORE:
        assert size_of(game) <= 2 * size_of(Game(getattr(respelled, problem)))


STREAK = """
def play():
    flips = []
    for _ in range(30):
        if random.randint(0, 1): flips.append("H")
        else: flips.append("T")
    run = 1
    for i in range(1, len(flips)):
        run = run + 1 if flips[i] == flips[i - 1] else 1
        if run == 5: return True
    return False
"""


def test_neighbours_by_index_need_only_a_window_of_the_list():
    ways = [0, 2, 0, 0, 0]  # by the length of the last run
    for _ in range(29):
        ways = [0, sum(ways), *ways[1:4]]
    game = game_of(STREAK)
    assert game.probability(False).exact == Fraction(sum(ways), 2**30)
    assert size_of(game) < 2000


COUNT = """
def play():
    left, turns = 10, 0
    while left > 0:
        left -= random.randint(0, 3)
        turns += 1
    return turns {}
"""


@pytest.mark.parametrize(("words", "factor"), [("/ 4", "1/4"), ("* 0.1", "1/10"), ("/ 3", "1/3")])
def test_a_scaled_count_has_the_counts_answers(words, factor):
    plain, scaled, factor = (
        game_of(COUNT.format("")),
        game_of(COUNT.format(words)),
        Fraction(factor),
    )
    assert scaled.mean().exact == factor * plain.mean().exact
    assert scaled.variance().exact == factor**2 * plain.variance().exact
    for turns in 3, 7, 12:
        assert scaled.at_most(float(turns * factor)).exact == plain.at_most(turns).exact
        assert scaled.probability(turns * factor).exact == plain.probability(turns).exact
    assert scaled.median() == pytest.approx(float(factor * plain.median()))

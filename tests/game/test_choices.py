"""`choose`: its aims, its strategy as a table, real trials that follow it, and its refusals."""

import csv
import io
import json
import random
from fractions import Fraction
from math import inf
from pathlib import Path

import pytest

from exactdelina import Game, InputError, choose, pool, roll, simulate
from tests.game.brute import defined, game_of

EXAMPLES = Path(__file__).parents[2] / "examples"


def game(source, *args):
    return game_of(source, *args, choose=choose, roll=roll, pool=pool)


def rows(strategy):
    return [" ".join(line.split()) for line in str(strategy).splitlines()[1:]]


def test_pig_has_its_published_mean():
    best = Game(EXAMPLES / "pig.py").minimize()
    assert best.mean().digits(24, "down") == "12.5452323519554427849756"


TURN = """
def play(most=60):
    total = 0
    while total < most and choose(["roll", "hold"]) == "roll":
        die = random.randint(1, 6)
        if die == 1:
            return 0
        total += die
    return total
"""


def test_runs_are_merged_and_ties_are_shown():
    best = game(TURN).maximize()
    assert best.mean().digits(5) == "8.1418"
    table = ["total Best As good", "19 or less 'roll'", "20 'roll' 'hold'", "21 or more 'hold'"]
    assert rows(best.strategy()) == table
    assert next(iter(best.strategy()))[1:] == (4, {"total": 0}, "roll", [], 0)
    assert "<table" in best.strategy()._repr_html_()


# The same game, in each way that its state may be held. The best mean is 14/3.
# The underside of a die is no draw as it was made, so the player sees it with no `sees`.
KEEPING = {
    "an unused loop variable": """
def play():
    for _ in range(2):
        die = 7 - roll("d6")
        if choose({"keep", "again"}) == "keep":
            return die
    return roll("d6")
""",
    "recursion": """
def play(left=2):
    die = 7 - roll("d6")
    return die if not left or choose([True, False]) else play(left - 1)
""",
    "a helper that sees nothing": """
def wants_it():
    return choose("yn") == "y"
def play():
    for turn in ("first", "second"):
        die = 7 - random.randint(1, 6)
        if wants_it():
            return die
    return random.randint(1, 6)
""",
    "an object": """
class Hand:
    def __init__(self):
        self.left, self.die = 2, 7 - roll("d6")
    def again(self):
        self.left, self.die = self.left - 1, 7 - roll("d6")
def play():
    hand = Hand()
    while hand.left and choose([0, 1]):
        hand.again()
    return hand.die
""",
    "globals": """
left, shown = 2, {"die": 0}
def play():
    global left
    shown["die"] = 7 - roll("d6")
    while left and choose(x for x in "ab") == "a":
        left -= 1
        shown["die"] = 7 - roll("d6")
    return shown["die"]
""",
    "a history": """
def play():
    dice = []
    dice.append(7 - roll("d6"))
    while len(dice) < 3 and choose([[], ["again"]]):
        dice.append(7 - roll("d6"))
    return dice[-1]
""",
    "a block that is replayed": """
import contextlib
def play():
    with contextlib.nullcontext():
        for left in (2, 1, 0):
            die = 7 - roll("d6")
            if not left or (random.random() < 2 and choose([True, False])):
                return die
""",
    "functions as options": """
def play():
    die = 7 - roll("d6")
    for left in range(2):
        die = choose([lambda x: x, lambda x: roll("d6")])(die)
    return die
""",
}


@pytest.mark.parametrize("name", KEEPING)
def test_however_the_state_is_held(name):
    best = game(KEEPING[name]).maximize()
    assert best.mean().exact == Fraction(14, 3)
    assert len(rows(best.strategy())) == 5, str(best.strategy())
    assert simulate(best, 1500, seed=1).agrees
    with pytest.raises(InputError, match=r"depends on `[^`]*di.*sees="):
        game(KEEPING[name].replace("7 - ", "")).maximize().mean()


def test_a_function_without_source():
    scope = {"choose": choose, "roll": roll}
    source = "def play():\n die = roll('d6')\n return die if choose([1, 0]) else roll('d6')"
    exec(source, scope)
    with pytest.raises(InputError, match="sees=die"):
        Game(scope["play"]).minimize().mean()
    exec(source.replace("0])", "0], sees=die)"), scope)
    best = Game(scope["play"]).minimize()
    assert best.mean().exact == Fraction(11, 4)
    assert rows(best.strategy()) == ["sees Best", "3 or less 1", "4 or more 0"]
    assert simulate(best, 1000, seed=1).agrees


def test_the_table_shows_real_values():
    source = """
    def play():
        die = 21 - random.randint(1, 20)
        bet = choose(["high", "low"])
        return (die > 15) == (bet == "high")
    """
    assert rows(game(source).maximize().strategy())[1:] == ["15 or less 'low'", "16 or more 'high'"]
    moves = list(Game(EXAMPLES / "yahtzee.py", rolls=2).maximize().strategy())
    assert (moves[6].variables["dice"], moves[6].best) == ((1, 1, 1, 2, 2), (1, 1, 1))


def test_variables_of_one_name_are_told_apart():
    source = """
    class Boss:
        hp = 0
    hp = 0

    def decide(hp):
        n = 9
        return hp * choose([-1, 1])

    def hit():
        global hp
        hp, Boss.hp = random.randint(10, 11), random.randint(20, 21)

    def play():
        hit()
        n = random.randint(30, 31)
        return decide(random.randint(0, 1)) * (n + hp + Boss.hp)
    """
    last = list(game(source).maximize().strategy())[-1].variables
    assert {"hp": 1, "n in play": 31, "shared hp": 11, "Boss.hp": 21}.items() <= last.items()


def test_the_first_call_of_a_recursion_shows_its_argument():
    source = """
    def play(n=2):
        die = 7 - random.randint(1, 6)
        if n and choose(["keep", "roll"]) == "roll":
            return play(n - 1)
        return die
    """
    moves = game(source).maximize().strategy()
    kept = [(x.variables["n"], x.variables["die"]) for x in moves if x.best == "keep"]
    assert sorted(kept) == [(1, 4), (1, 5), (1, 6), (2, 5), (2, 6)]


def test_options_that_print_alike_are_numbered():
    source = """
    class Door:
        def __init__(self, prize):
            self.prize = prize
        def __repr__(self):
            return "a door"

    def play():
        return choose([Door(0), Door(5)]).prize
    """
    assert rows(game(source).maximize().strategy()) == ["Best", "a door (option 2)"]


BETTING = """
def play(money=3, goal=10):
    bets = 0
    while 0 < money < goal:
        bet = choose(range(min(money, goal - money) + 1))
        money += bet if random.random() < 0.4 else -bet
        bets += 1
    return {"won": money > 0, "bets": bets}
"""


def test_one_part_is_the_aim_and_the_rest_still_answers():
    best = game(BETTING, 1, 4).maximize("won")
    assert best["won"].mean().exact == Fraction(4, 25)  # bold play
    assert (best["bets"].mean().exact, best.forever().exact) == (Fraction(7, 5), 0)
    assert best["bets"].distribution().probability(2) == Fraction(2, 5)
    assert "never finishes" in str(best.strategy())
    assert game(BETTING, 1, 4)["won"].maximize().mean().exact == Fraction(4, 25)


def test_stalling_is_no_way_to_win_or_to_finish():
    assert game(BETTING)["won"].minimize().forever().exact == 0
    assert game(BETTING, 5)["bets"].minimize().mean().exact == 1
    longest = game(BETTING)["bets"].maximize()
    assert longest.mean() == inf
    assert "infinite: at <program" in str(longest)
    for question in longest.strategy, longest.variance, lambda: longest.at_least(3):
        with pytest.raises(InputError, match="no best strategy"):
            question()


def test_a_fair_bet_with_no_limit_is_unbounded_and_an_unfair_one_is_not():
    source = """
    def play(wins):
        total = 0
        while choose(["stop", "bet"]) == "bet":
            total += 1 if roll("d6") <= wins else -1
        return total
    """
    assert (game(source, 3).maximize().mean(), game(source, 3).minimize().mean()) == (inf, -inf)
    assert game(source, 2).maximize().mean().exact == 0


def test_an_aim_that_is_not_linear_in_a_total():
    source = """
    def play():
        total = 0
        for _ in range(2):
            total += roll(choose(["d6", "d2 + 2"]))
        return total
    """
    assert game(source).map(lambda x: x >= 8).maximize().mean().exact == Fraction(1, 2)
    assert game(source).map(lambda x: 1 - 2 * x).minimize().mean().exact == -13


def test_a_wide_board_is_solved_like_its_only_good_strategy():
    source = """
    def play(is_choosing):
        x = y = 12
        steps = 0
        while 0 < x < 25 and 0 < y < 25:
            steps += 2 if is_choosing and choose([True, False]) else 1
            dx, dy = random.choice([(1, 0), (1, 0), (-1, 0), (0, 1), (0, -1), (1, -1)])
            x, y = x + dx, y + dy
        return steps
    """
    assert game(source, True).minimize().mean().exact == game(source, False).mean().exact


def test_an_error_that_best_play_avoids_is_noted():
    best = game("def play(): return 6 // choose([0, 1, 2])").maximize()
    assert (best.mean().exact, best.errors()) == (6, [])
    assert "could raise ZeroDivisionError" in str(best)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return choose([])", "line 2: choose has no options"),
        ("try: choose(())\n except Exception: return 1", "no options"),
        ("return choose(3)", "options in a list"),
        ("return choose('ab')", "needs a number"),
        ("return 7 // roll('d2 - 1') + choose([1, 2])", "chance 0.500000 at best"),
        ("x = random.random()\n return choose([0, 1]) == (x < 0.5)", "sees=hand"),
        ("x = [0, 1]; random.shuffle(x)\n return choose([0, 1]) == x.pop()", "sees=hand"),
        (
            "import contextlib\n with contextlib.nullcontext():\n  x = random.random()\n"
            "  return choose([0, 1]) == (x < 0.5)",
            "sees=hand",
        ),
        (
            "n = 0\n while choose([0, 1]):\n  n += 1\n  if roll('d6') == 1: return 0\n return n",
            "finitely many states.*differ most in `n`.*Put a limit",
        ),
    ],
)
@pytest.mark.usefixtures("short_of_work")
def test_refusals(body, message):
    with pytest.raises(InputError, match=message):
        game(f"def play():\n {body}").maximize().mean()


def test_an_aim_is_needed_once_and_before_any_condition():
    turn = game(TURN)
    for question, message in [
        (turn.mean, r"line 4: .*game.maximize\(\)"),
        (turn.strategy, "needs an aim"),
        (turn.given(bool).maximize, "cannot count on a condition"),
        (turn.maximize().minimize, "already has"),
    ]:
        with pytest.raises(InputError, match=message):
            question()
    assert turn.maximize().given(bool).at_least(20).exact == 1


def test_outside_a_game_it_picks_at_random():
    random.seed(1)
    play = defined("def play(): return choose('abc')", choose=choose)["play"]
    assert {play() for _ in range(50)} == set("abc")
    with pytest.raises(InputError, match="no options"):
        choose([])


def test_the_command(cli):
    words = "solve", EXAMPLES / "keep_a_die.py"
    assert "--maximize or --minimize" in cli(*words)[2]
    assert "needs --maximize" in cli(*words, "--strategy")[2]
    table = list(csv.reader(io.StringIO(cli(*words, "--maximize", "--strategy", "--csv")[1])))
    assert table[0] == ["file", "line", "rolls_left", "die", "best", "ties"]
    assert (len(table), table[4][2:]) == (13, ["1", "4", "keep", ""])
    data = json.loads(cli(*words, "--minimize", "--strategy", "--json")[1])
    assert (data["mean"]["exact"], data["strategy"][0]["best"]) == ("7/3", "keep")
    assert "4.25" in cli(*words, "rolls=1..3", "--maximize")[1]
    assert "they agree" in cli("simulate", "--game", words[1], "--maximize", "--seed", 1)[1]

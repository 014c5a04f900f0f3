import codecs
import csv
import io
import json
import random
import textwrap
from fractions import Fraction

import pytest

from exactdelina import Game, compare, plot_distribution, simulate

COIN = "import random\n\n\ndef flip(sides=2):\n    return random.randint(1, sides)  # é\n"


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text, name="game.py"):
        (tmp_path / name).write_bytes(
            text if isinstance(text, bytes) else textwrap.dedent(text).encode()
        )
        return name

    return write


def solved(cli, *words):
    status, out, err = cli("solve", *words, "--json")
    assert (status, err) == (0, "")
    return json.loads(out)


MESSY = """
    import random, sys
    import a_plotting_package_that_is_not_installed as plt
    SIDES = int(input("Sides? "))
    TRIALS = int(sys.argv[1])
    faces = []
    for face in range(SIDES):
        faces.append(face + 1)
    def die():
        return random.choice(faces)
    def play(bonus):
        print("rolling")
        return die() + bonus
    def estimate(trials):
        return sum(play(0) for _ in range(trials)) / trials
    open("was_run", "w").close()
    if __name__ == "__main__":
        plt.plot([estimate(10**12)])
"""


def test_a_script_is_loaded_without_its_trials_prompts_or_plots(cli, script, tmp_path):
    status, _, err = cli("solve", script(MESSY), "bonus=1")
    assert status == 2
    assert "`SIDES` comes from input at line 4; give SIDES=VALUE" in err
    found = solved(cli, "game.py", "SIDES=4", "bonus=1/2")
    assert found["arguments"] == {"bonus": "1/2", "SIDES": 4}
    assert found["mean"] == {
        "exact": "3",
        **dict.fromkeys(["value", "lower", "upper"], "3." + "0" * 19),
    }
    assert found["results"][0]["chance"]["exact"] == "1/4"
    assert (found["forever"]["exact"], found["errors"], found["states"]) == ("0", [], 2)
    assert [path.name for path in tmp_path.iterdir()] == ["game.py"]


@pytest.mark.parametrize(
    ("text", "words", "message"),
    [
        (COIN + COIN.replace("flip", "toss"), [], "these draw and return: flip, toss"),
        ("import random\nprint(random.random())", [], "def play():"),
        (COIN, [":toss"], "its functions are: flip"),
        (COIN, ["", "side=3"], "does not depend on side; it takes sides"),
        (
            "import numpy\ndef make(): return numpy.random.beta(1, 2)\nP = make()\n"
            + COIN.replace("sides)", "sides) < P"),
            [":flip"],
            "`P` is drawn at random at line 3",
        ),
        (COIN, ["", "3"], "NAME=VALUE"),
        (COIN, ["", "sides=[1,"], "not a Python literal"),
        (COIN, ["", "sides=false"], "write False"),
        (COIN.replace("=2", ""), [], "missing a required argument: 'sides'"),
        ("print 'hello'", [], "line 1: this is not valid Python 3"),
        (COIN.encode("latin-1"), [], "save it as UTF-8"),
        ("N = 1 / 0\n" + COIN.replace("1, sides", "1, N"), [], "line 1: ZeroDivisionError"),
        (
            COIN.replace("1, sides", "1, n") + "for n in range(2, 9):\n    flip()",
            [],
            "`n` is set as the trials run",
        ),
        (
            COIN.replace("1, sides", "1, deck[0]") + "deck = [2, 3]\nrandom.shuffle(deck)",
            [],
            "`deck` is drawn at random at line 7",
        ),
    ],
)
def test_bad_scripts(cli, script, text, words, message):
    status, out, err = cli("solve", script(text) + "".join(words[:1]), *words[1:])
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + COIN.encode(),
        COIN.replace("\n", "\r\n").encode(),
        COIN.replace("\n", "\r").encode(),
        COIN.encode("utf-16"),
        ("# coding: latin-1\n" + COIN).encode("latin-1"),
    ],
)
def test_files_as_people_save_them(cli, script, data):
    assert solved(cli, script(data))["mean"]["exact"] == "3/2"


def test_methods_inner_functions_and_neighbours(cli, script):
    script("SIDES = 4", "the_settings.py")
    name = script("""
        import random, the_settings
        the_settings.SIDES = 6
        class Table:
            def __init__(self, dice):
                self.bet = sum(random.randint(0, 1) for _ in range(dice))
            def play(self, odds=1):
                return self.bet * odds
        def estimate(trials, low):
            def trial():
                return random.randint(low, the_settings.SIDES)
            return sum(trial() for _ in range(trials)) / trials
    """)
    assert solved(cli, f"{name}:Table.play", "dice=3", "odds=2")["mean"]["exact"] == "3"
    assert solved(cli, f"{name}:trial", "low=2")["mean"]["exact"] == "4"
    assert solved(cli, f"{name}:estimate", "trials=1", "low=1")["mean"]["exact"] == "7/2"


@pytest.mark.parametrize(
    "setup",
    [
        "for name, unit in UNITS.items():\n    unit['hp'] = 7",
        "both = [UNITS['a']]\nfor i, unit in enumerate(both):\n    unit.update(hp=7)",
        "def heal():\n    unit = UNITS['a']\n    unit['hp'] = 7\nheal()",
        "UNITS.get('a').update(hp=7)",
        "def get():\n    return UNITS['a']\nget()['hp'] = 7",
        "def heal():\n    UNITS['a']['hp'] = 7\nfor step in [heal]:\n    step()",
        "dict.update(UNITS['a'], hp=7)",
        "unit = UNITS['a']\nunit |= {'hp': 7}",
        "if '__main__' == __name__:\n    UNITS['a']['hp'] = 7",
        "flip.unit = UNITS['a']\nflip.unit.update(hp=7)",
        "put = UNITS['a'].update\nput(hp=7)",
        "heal = lambda: UNITS['a'].update(hp=7)\nheal()",
        "def card(f):\n    UNITS['a']['hp'] = f()\n@card\ndef potion():\n    return 7",
    ],
)
def test_setup_under_another_name_is_run(cli, script, setup):
    text = "UNITS = {'a': {'hp': 1}}\n" + COIN.replace("sides)", "UNITS['a']['hp'])") + setup
    found = solved(cli, script(text) + ":flip")
    assert (found["mean"]["exact"], found["notes"]) == ("4", [])


def test_setup_leaves_files_alone(cli, script, tmp_path):
    script("earlier results", "log.txt")
    name = script("""
        import json, os, random
        import numpy as np
        import matplotlib.pyplot as plt
        deck = [1, 2]
        with open("log.txt", "w") as log:
            deck.append(9)
            json.dump(deck, log)
            os.remove("log.txt")
        np.savetxt("deck.txt", deck)
        figure, ax = plt.subplots()
        ax.hist(deck)
        figure.savefig("deck.png")
        def play():
            return random.choice(deck)
    """)
    assert solved(cli, name)["mean"]["exact"] == "4"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.py", "log.txt"]
    assert (tmp_path / "log.txt").read_text() == "earlier results"


BUGGY = """
    import random
    def play():
        die = random.randint(0, 3)
        while die == 3:
            pass
        return ["=1+1", "\\x1b[31m"][die]
"""


def test_bugs_are_shown_and_text_stays_text(cli, script):
    status, out, _ = cli("solve", script(BUGGY))
    assert status == 0
    assert (
        "Raises IndexError (list index out of range) at game.py, line 7 with chance 25.00% (1/4)"
        in out
    )
    assert "Never ends with chance 25.00% (1/4)" in out
    assert "\x1b" not in out
    rows = list(csv.DictReader(io.StringIO(cli("solve", "game.py", "--csv")[1])))
    assert [row["kind"] for row in rows] == ["result", "result", "error", "forever"]
    assert (rows[1]["result"], rows[1]["fraction"], float(rows[1]["decimal"])) == (
        "'=1+1",
        "'1/4",
        0.25,
    )
    assert solved(cli, "game.py")["errors"][0]["line"] == 7


def test_bounds_exit_3(cli, script, short_of_work):
    walk = (
        "import random\ndef walk():\n x = 1\n while x*x: x += random.choice([-1, 1, 1])\n return 0"
    )
    status, out, _ = cli("solve", script(walk))
    assert status == 3
    assert "to 100" in out
    assert "Only bounds are proved" in out
    status, out, _ = cli("solve", "game.py", "--json")
    chance = json.loads(out)["results"][0]["chance"]
    assert (status, chance["value"]) == (3, None)
    assert Fraction(chance["lower"]) <= Fraction(1, 2) < Fraction(chance["upper"])


def test_a_game_that_may_not_return_is_not_sure_of_its_lowest_result(cli, script, short_of_work):
    name = script("""
        import random
        def walk():
            x = 1
            while x * x:
                x += random.choice([-1, 1, 1])
            die = random.randint(1, 3)
            return 1 if die == 1 else 2 if die == 2 else 3
    """)
    status, out, _ = cli("solve", name)
    assert (status, "At least" in out) == (3, True)
    assert " 100% " not in out


def test_questions_and_digits(cli, script):
    words = "--at-least", "2", "sides=3", "--at-least", "3", "--chance-of", "1", "--digits", "30"
    out = cli("solve", script(COIN), *words)[1]
    assert f"At least 2: 66.67% (0.{'6' * 29}7, 2/3)" in out
    assert "At least 3: 33.33%" in out
    assert "Chance of 1: 33.33%" in out


def test_simulate_compare_and_plot(cli, script, tmp_path):
    status, out, _ = cli(
        "simulate", "--game", script(COIN), "sides=6", "--seed", "1", "--plot", "a.png"
    )
    assert (status, "they agree" in out, "3.5 (7/2)" in out) == (0, True, True)
    assert "Best mean: flip(sides=6)" in cli("compare", "game.py sides=6", "d4")[1]
    assert cli("solve", "game.py", "--plot", "b.svg")[0] == 0
    status, out, _ = cli("simulate", "--game", script(BUGGY), "--seed", "1", "--trials", "200")
    assert (status, "Simulated chance of never ending" in out) == (0, True)


def test_a_game_is_played_from_the_same_start_each_time():
    deck = ["a", "b", "b"]

    def play():
        random.shuffle(deck)
        return deck.pop(), 1 // random.randint(0, 3)

    game, before = Game(play), random.getstate()
    result = simulate(game, 3000, seed=2)
    assert result.agrees
    assert result.counts == simulate(game, 3000, seed=2).counts
    assert (deck, random.getstate()) == (["a", "b", "b"], before)
    assert "raises ZeroDivisionError" in repr(result)
    assert simulate(game.given()[1], 3000, seed=2).exact == Fraction(1, 3)
    labels = plot_distribution(game[0]).get_xticklabels()
    assert [label.get_text() for label in labels] == ["'a'", "'b'"]
    assert "<table>" in game._repr_html_()
    assert compare(game.given()[1], "d2").best_mean == ("d2",)


def test_a_simulation_notices_a_wrong_answer(monkeypatch):
    game = Game(lambda: random.choice("ab"))
    game.items()
    monkeypatch.setattr(random.Random, "_randbelow", lambda self, n: int(self.random() < 0.6))
    assert not simulate(game, 5000, seed=1).agrees


def test_an_infinite_mean_in_every_form(cli, script):
    path = script("""
        import random
        def play(up=1):
            x, turns = 1, 0
            while x:
                x += random.choice([-1] + [1] * up)
                turns += 1
            return turns
    """)
    status, out, _ = cli("solve", path, "--plot", "a.png")
    assert (status, "Mean infinite" in out, "Proved by a counter" in out) == (0, True, True)
    mean = json.loads(cli("solve", path, "--json")[1])["mean"]
    assert mean == {"exact": None, "value": "inf", "lower": "inf", "upper": "inf"}
    assert "infinite" in cli("solve", path, "up=1,2")[1]
    assert "\n1,inf," in cli("solve", path, "up=1,2", "--csv")[1]

"""Every statement before the trials runs, in order, and the given values hold throughout."""

import decimal
import os
import sys

import pytest

from exactdelina import Game, InputError

PLAY = "def play():\n    return random.randint(1, SIDES)\n"
TRIALS = "print(sum(play() for _ in range(10**9)) / 10**9)\n"
RULES = "import random\nSIDES = 6\ndef die():\n    return random.randint(1, SIDES)\n"


@pytest.mark.parametrize(
    "setup",
    [
        "SIDES = 20",
        "print('for example', play())\nSIDES = 20",
        "for _ in range(3):\n    print(play())\nSIDES = 20",
        "if __name__ == '__main__' and SIDES:\n    SIDES = 20",
        "globals().update({'SIDES': 20})",
        "exec('SIDES = 20')",
        "import json\nwith open('sides.json') as f:\n    globals().update(json.load(f))",
        "def setup():\n    global SIDES\n    SIDES = 20\nsetup()",
        "import sys\nsys.modules[__name__].SIDES = 20",
        "try:\n    import not_installed\nexcept ImportError:\n    SIDES = 20",
        "import sys\nSIDES = int(sys.argv[1]) if len(sys.argv) > 1 else 20",
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('--n', default=20)\n"
        "SIDES = p.parse_args().n",
        "import time\ntime.sleep(1000)\ninput('Press enter')\nSIDES = 20",
        "import os\nos.system('cls' if os.name == 'nt' else 'clear')\nSIDES = 20",
        "random.seed(1)\nSIDES = 20",
        "SIDES = random.randint(1, 6)\nprint(SIDES)\nSIDES = 20",
        "def play():\n    return random.randint(1, 20)",
        "match SIDES:\n    case 6:\n        SIDES = 20",
        "import matplotlib.pyplot as plt\nfig, (a, b) = plt.subplots(2)\nplt.show()\nSIDES = 20",
        "import turtle\nturtle.Screen().bgcolor('red')\nSIDES = 20",
        "import not_installed as plt\nfig, (a, b) = plt.subplots(2)\nSIDES = 20",
        "import sys, io\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint(1)\nSIDES = 20",
    ],
)
def test_setup_runs(answer, setup):
    files = {"sides.json": '{"SIDES": 20}'}
    assert answer(f"SIDES = 6\n{PLAY}{setup}\n{TRIALS}SIDES = 100", **files) == "21/2"


def test_setup_inside_main_and_what_unwinds_after_it(answer):
    script = f"""
        SIDES = 6
        def play():
            return random.randint(1, SIDES)
        def main():
            global SIDES
            SIDES = 20
            try:
                {TRIALS}
            except:
                SIDES = 2
            finally:
                SIDES = 4
        main()
    """
    assert answer(script) == "21/2"


def test_a_module_is_set_up_from_the_script(answer):
    script = "import rules\nfrom rules import die\nrules.SIDES = 20\ndef play(): return die() + 1\n"
    assert answer(script + TRIALS, rules=RULES) == "23/2"
    package = {"cards/__init__.py": "DECK = [1, 2, 3, 4, 100]"}
    script = "from cards import DECK\nDECK.remove(100)\ndef play(): return random.choice(DECK)\n"
    assert answer(script + TRIALS, **package) == "5/2"


def test_a_game_that_imports_as_it_runs(answer):
    script = "import rules\nrules.SIDES = 4\ndef play():\n    import rules, other\n"
    script += "    return rules.die() + other.BONUS + random.randint(0, 0)\n"
    assert answer(script + TRIALS, rules=RULES, other="BONUS = 1") == "7/2"


def test_modules_are_fresh_for_each_load(folder):
    script = "import random\nfrom rules import FACES\nFACES.append(7)\n"
    script += "def play(): return random.choice(FACES)"
    folder(**{"a/sim.py": script, "a/rules.py": "FACES = [1]"})
    path = folder(**{"b/sim.py": script, "b/rules.py": "FACES = [3]"})
    modules, search = set(sys.modules), list(sys.path)
    games = [Game(f"{name}/sim.py") for name in "aba"]
    assert [game.mean() for game in games] == [4, 5, 4]
    assert ("rules" in set(sys.modules) - modules, sys.path) == (False, search)
    assert not list(path.rglob("__pycache__"))


def test_the_callers_modules_are_left_alone(folder, monkeypatch):
    script = (
        "import random, suits\nsuits.BEST = 2\ndef play(suit=1): return random.randint(suit, 3)"
    )
    monkeypatch.syspath_prepend(folder(sim=script, suits="BEST = 1\nclass Suit: pass"))
    monkeypatch.delitem(sys.modules, "suits", raising=False)
    suits = __import__("suits")
    assert (Game("sim.py").mean(), suits.BEST, sys.modules["suits"]) == (2, 1, suits)
    with pytest.raises(InputError, match="its own copy of the module suits"):
        Game("sim.py", suit=suits.Suit())
    del sys.modules["suits"]


def test_settings_are_the_games_and_not_the_callers(folder):
    path = folder(
        sim="""
        import decimal, os, random, sys
        decimal.getcontext().prec = 2
        os.environ["DICE_BONUS"] = "1"
        os.chdir("..")
        sys.setrecursionlimit(5000)
        def play():
            return decimal.Decimal(random.randint(1, 1)) / 3 + int(os.environ["DICE_BONUS"])
        """
    )
    before = decimal.getcontext().prec, sys.getrecursionlimit()
    assert Game("sim.py").mean().digits(3) == "1.30"
    assert (decimal.getcontext().prec, sys.getrecursionlimit()) == before
    assert ("DICE_BONUS" in os.environ, os.getcwd()) == (False, str(path))


@pytest.mark.parametrize(
    "setup",
    [
        "SIDES = 6\nFACES = range(1, SIDES + 1)",
        "SIDES = 6\nSIDES += 2\nFACES = range(1, SIDES + 1)",
        "def setup():\n global SIDES, FACES\n SIDES = 6\n FACES = range(1, SIDES + 1)\nsetup()",
        "SIDES = {'a': 6}[input()]\nFACES = range(1, SIDES + 1)",
        "while True:\n SIDES = int(input())\n if SIDES == 20: break\nFACES = range(1, SIDES + 1)",
        "SIDES = random.randint(1, 6)\nFACES = range(1, SIDES + 1)",
        "globals().update(SIDES=6)\nFACES = range(1, SIDES + 1)",
        "from rules import SIDES\nFACES = range(1, SIDES + 1)",
        "import rules\nFACES = range(1, rules.SIDES + 1)",
        "SIDES, X = 6, 1\nFACES = range(X, SIDES + 1)",
        "def faces(SIDES): return range(1, SIDES + 1)\nSIDES = 6\nFACES = faces(SIDES)",
    ],
)
@pytest.mark.parametrize("trials", ["", TRIALS])
def test_a_given_value_holds_throughout(answer, setup, trials):
    script = f"{setup}\ndef play():\n    return random.choice(FACES)\n{trials}"
    assert answer(script, "SIDES=20", rules=RULES) == "21/2"


def test_a_given_list_is_not_added_to(answer):
    script = "FACES = []\nfor x in range(9): FACES.append(x)\nTOP = max(FACES)\n"
    script += "def play(): return random.choice(FACES) + TOP\n"
    assert answer(script + TRIALS, "FACES=[1,3]") == "5"


def test_a_value_for_a_prompt_is_as_typed(answer):
    script = "p = float(input())\np = p / 100\ndef play(): return random.random() < p\n"
    assert answer(script + TRIALS, "p=30") == "3/10"
    script = f"size = input().strip()\nSIDES = 20 if size == '1' else 6\n{PLAY}"
    assert answer(script + TRIALS, "size=1") == "21/2"


def test_a_bare_word_for_a_member_of_an_enum(answer):
    script = "import enum\nDie = enum.Enum('Die', 'small large')\n"
    script += "def play(die): return random.randint(1, 20 if die is Die.large else 6)"
    assert answer(script, "die=large") == answer(script, "die=Die.large") == "21/2"


def test_bare_words(answer):
    script = """
        class Player:
            chance = 0.6
        def bold(): return 0.9
        def play(player, mode="quick"):
            return random.random() < (player.chance if mode == "quick" else mode())
        alice, quick = Player(), 1
    """
    assert answer(script, "player=alice") == "3/5"
    assert answer(script, "player=alice", "mode=bold") == "9/10"
    assert answer(script, "player=alice", "mode=quick") == "3/5"
    assert "player=bob passes the text 'bob'" in answer(script, "player=bob")
    assert "formula --game" in answer("def play(n): return random.randint(1, n)", "n=n")
    script = "def play(weapon): return random.randint(1, {'axe': 3}[weapon])"
    assert answer(script, "weapon=axe") == "2"
    assert "raises KeyError" in answer(script, "weapon=ax")


@pytest.mark.parametrize(
    ("setup", "message"),
    [
        ("SIDES = 1 / 0", "line 4: ZeroDivisionError"),
        ("import sys\nSIDES = 6\nsys.exit(3)", "line 6: the script exits"),
        ("SIDES = int(input())", "`SIDES` comes from input at line 4; give SIDES=VALUE"),
        ("n = input()\nSIDES = {'a': 6}[n]", "comes from input at line 4; give SIDES=VALUE"),
        ("SIDES = 6\nif input() == 'big': SIDES = 20", "`SIDES` comes from input"),
        ("import sys\nSIDES = int(sys.argv[1])", "`SIDES` comes from the command line"),
        (
            "import sys\nif len(sys.argv) < 3: sys.exit('usage')\nSIDES = int(sys.argv[2])",
            "`SIDES` comes from the command line",
        ),
        ("from not_installed import SIDES", "`SIDES` comes from not_installed, which is missing"),
        ("import broken", "broken.py, line 1: this is not valid Python 3"),
    ],
)
def test_setup_that_cannot_run(answer, setup, message):
    assert message in answer(f"{PLAY}{setup}\n{TRIALS}", broken="print 1")

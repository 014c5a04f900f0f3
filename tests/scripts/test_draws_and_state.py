"""A draw in setup must not reach the game, and no trial may depend on the one before."""

import textwrap

import pytest

from exactdelina import Game, InputError

TRIALS = "print(sum(play() for _ in range(10**9)) / 10**9)\n"
TABLE = "TABLE = [1, 2]\nBONUS = 0\ndef play(): return random.choice(TABLE[:1]) + BONUS\n"


@pytest.mark.parametrize(
    "setup",
    [
        "BONUS = random.randint(1, 1)",
        "from random import randint as r\nBONUS = r(1, 6)",
        "rng = random.Random(1)\ndraw = rng.random\nBONUS = draw()",
        "import numpy as np\nBONUS = np.random.default_rng().integers(6)",
        "import numpy as np\nrng = np.random.default_rng(1)\nrng.shuffle(TABLE)",
        "import secrets\nBONUS = secrets.randbelow(6)",
        "from exactdelina import roll\nBONUS = roll('d6')",
        "random.shuffle(TABLE)",
        "other = TABLE\nrandom.shuffle(other)",
        "def mix(cards): random.shuffle(cards)\nmix(TABLE)",
        "for cards in [TABLE, []]: random.shuffle(cards)",
        "TABLE.sort(key=lambda x: random.random())",
        "x = random.random()\ny = [x]\nBONUS = int(y[0])",
        "if random.random() < 1e-9: BONUS = 5",
        "def grow(): TABLE.insert(0, 9)\nif random.random() < 1e-9: grow()",
        "def grow(cards): cards.insert(0, 9)\nrandom.random() < 1e-9 and grow(TABLE)",
        "while random.random() < 1e-9: BONUS += 1",
        "def go():\n global BONUS\n if random.random() > 1e-9: return\n BONUS = 1\ngo()",
        "def keep(x):\n    global BONUS\n    BONUS = x\nkeep(random.randint(1, 6))",
        "class Board:\n    mine = random.randint(1, 10)\nBONUS = Board.mine",
        "class B:\n def __init__(self): self.mine = random.randint(1, 9)\nBONUS = B().mine",
        "from drawn import BONUS",
        "x = random.randint(1, 6)\ndef twice():\n y = x\n y *= 2\n return y\nBONUS = twice()",
        "from random import shuffle as mix\nmix(TABLE)",
        "def cards(): return TABLE\nrandom.shuffle(cards())",
        "class D:\n @property\n def cards(self): return TABLE\nd = D()\nrandom.shuffle(d.cards)",
        "def a(x): x.reverse()\ndef b(y): a(y)\nif random.random() < 1e-9: b(TABLE)",
        "import drawn\nBONUS = drawn.BONUS",
        "BONUS = play()",
        "x = random.randint(1, 10**9)\ntry: 1 // (x - 1)\nexcept ZeroDivisionError: BONUS = 1",
        "x = random.randint(1, 10**9)\ntry: TABLE[x]\nexcept IndexError: BONUS = 1",
        "try:\n 1 // random.randrange(10**9)\n TABLE.reverse()\nexcept Exception: pass",
        "try: 1 // random.randrange(10**9)\nexcept Exception: pass\nelse: BONUS = 1",
        "try:\n if random.random() < 1e-9: raise KeyError\n BONUS = 1\nexcept KeyError: pass",
        "import contextlib\nwith contextlib.suppress(KeyError):\n {}[random.random()]\n BONUS = 1",
        "def go():\n assert random.random()\n TABLE.reverse()\ntry: go()\nexcept: pass",
        "def go():\n global BONUS\n try: 1 / random.random()\n except: return\n BONUS = 1\ngo()",
        "import contextlib\nq = contextlib.suppress(KeyError)\nwith q:\n {}[play()]\n BONUS = 1",
        "import contextlib\n@contextlib.contextmanager\ndef quiet():\n try: yield\n"
        " except ZeroDivisionError: TABLE.reverse()\nwith quiet(): 1 / random.random()",
        "class C:\n @property\n def p(s):\n  if random.random(): raise AttributeError\n"
        "  TABLE.reverse()\nc = C()\nhasattr(c, 'p')",
        "def fix(): TABLE.reverse()\ntry: 1 / random.random()\nexcept: fix()",
        "BONUS = sum(map(random.randrange, [6]))",
        "open('x', 'w').write(str(random.randint(1, 6)))\nBONUS = int(open('x').read())",
    ],
)
@pytest.mark.parametrize("trials", ["", TRIALS])
def test_a_draw_that_reaches_the_game(answer, setup, trials):
    drawn = "import random\nBONUS = random.randint(1, 6)"
    assert "is drawn at random at" in answer(f"{TABLE}{setup}\n{trials}", name=":play", drawn=drawn)


@pytest.mark.parametrize(
    "setup",
    [
        "hand = random.sample(TABLE, 2)\nprint(hand)",
        "def demo():\n    cards = list(TABLE)\n    random.shuffle(cards)\n    print(cards)\ndemo()",
        "def main():\n    global BONUS\n    print(play())\n    BONUS = 0\nmain()",
        "import numpy as np\nrng = np.random.default_rng(random.getrandbits(32))",
        "from drawn import ZERO as BONUS",
        "if play():\n    print('yes')",
        "try:\n BONUS = 0\n print(1 / play())\nexcept ZeroDivisionError: print('none')",
        "try:\n print(play())\n BONUS = 0\nexcept KeyboardInterrupt: pass",
        "try:\n n = int(input())\n BONUS = 0\nexcept ValueError: raise SystemExit",
        "import contextlib\n@contextlib.contextmanager\ndef timed():\n try: yield\n"
        " finally: print()\n"
        "with timed():\n print(play())\n BONUS = 0",
        "with open('x', 'w') as f:\n print(play(), file=f)\n BONUS = 0",
    ],
)
def test_a_draw_that_does_not(answer, setup):
    drawn = "import random\nZERO = 0\nprint(x := random.randint(1, 6))"
    assert answer(f"{TABLE}{setup}\n{TRIALS}", drawn=drawn) == "1"


@pytest.mark.parametrize(
    "body",
    [
        " try: print(play())\n except ValueError: return\n BONUS = 0\n " + TRIALS,
        " try:\n  print(play())\n  BONUS = 0\n  " + TRIALS + " except Exception: print('oops')\n",
    ],
)
def test_trials_that_are_only_reached_if_nothing_is_raised(answer, body):
    assert answer(f"{TABLE}def main():\n global BONUS\n{body}main()") == "1"


@pytest.mark.parametrize("luck", ["1 / random.random()", "1 // int(random.random())"])
@pytest.mark.parametrize(
    "body",
    [
        "try:\n LUCK\n run(8)\nexcept ZeroDivisionError: run(4)",
        "try: LUCK\nexcept ZeroDivisionError: run(4)\nelse: run(8)",
        "def main():\n try: LUCK\n except Exception: return run(4)\n run(8)\nmain()",
        "def main():\n try:\n  LUCK\n  return run(8)\n except Exception: pass\n run(4)\nmain()",
        "def first():\n LUCK\n run(8)\ntry: first()\nexcept ZeroDivisionError: run(4)",
    ],
)
def test_trials_that_an_exception_chooses(report, luck, body):
    run = "def run(n): print(sum(random.randint(1, n) for _ in range(10000)) / 10000)\n"
    assert "drawn at random" in report(run + body.replace("LUCK", luck))


NAMED = "def play(): return random.random() < 0.5 and S[0] == 'a'\n"


@pytest.mark.parametrize(
    "setup",
    [
        "S = list({'a', 'b'})",
        "NAMES = {'a', 'b'}\nS = [x + '' for x in NAMES]",
        "names = ['a', 'b', 'a']\nS = tuple(set(names))",
        "S = []\nfor x in set('abc') - {'c'}: S.append(x)",
        "def names():\n found = {'a', 'b'}\n return found\nS = [*names()]",
        "def listed(xs): return list(xs)\nS = listed({'a', 'b'})",
        "S = ''.join({'a', 'b'})",
    ],
)
def test_setup_that_goes_through_a_set_of_strings(answer, setup):
    assert "from a set of strings" in answer(f"{NAMED}{setup}\n{TRIALS}")


@pytest.mark.parametrize(
    "setup",
    [
        "S = sorted({'a', 'b'})",
        "S = sorted(x for x in {'a', 'b'})",
        "S = ['ab'[n] for n in {0, 1}]",
        "S = 'ab'\nfor x in set(S): print(x)",
    ],
)
def test_setup_whose_sets_leave_the_game_alone(answer, setup):
    assert answer(f"{NAMED}{setup}\n{TRIALS}") == "1/2"


def test_a_draw_that_is_passed_or_enclosed(answer):
    script = "def play(x): return random.randint(1, x)\ndef main():\n    x = random.randint(1, 6)\n"
    assert "`x` is drawn" in answer(script + "    rs = [play(x) for _ in range(1000)]\nmain()")
    script += "    def one(): return play(x)\n    rs = [one() for _ in range(1000)]\nmain()"
    assert "`x` is drawn" in answer(script)
    assert answer(script, "x=3") == "2"


def test_a_draw_that_the_first_play_keeps_for_good(answer):
    script = """
        mine = None
        def play():
            global mine
            if mine is None:
                mine = random.randint(1, 3)
            return random.randint(1, mine)
    """
    assert "carry state" in answer(script + "    " + TRIALS)
    assert "carry state" in answer(script + "    print(play())\n        " + TRIALS)


CARRIED = [
    "streak = 0\ndef play():\n    global streak\n    streak += 1\n"
    "    if random.random() < streak / 10:\n        streak = 0\n    return streak == 0",
    "shoe = [1, 2] * 9\ndef play():\n    random.shuffle(shoe)\n    return shoe.pop()",
    "last = [0]\ndef play():\n    last.append(random.randint(0, 1))\n    return last[-2]",
    "def play(seen=set()):\n    seen.add(random.randint(0, 1))\n    return len(seen)",
    "class Hero:\n    hp = 9\ndef play():\n    Hero.hp -= random.randint(0, 1)\n    return Hero.hp",
    "rare = 0\ndef play():\n    global rare\n    if random.random() < 1e-9:\n        rare = 1\n"
    "        return 0\n    return rare",
]
ALIKE = [
    "wins = 0\ndef play():\n global wins\n r = random.randint(1, 3)\n wins += r\n return r",
    "log = []\ndef play():\n    log.append(r := random.randint(1, 3))\n    return r",
    "seen = {}\ndef play():\n    r = random.randint(1, 3)\n    seen[r] = seen.get(r, 0) + 1\n"
    "    return r",
    "hp = 0\ndef play():\n    global hp\n    hp = 0\n    hp += random.randint(1, 3)\n    return hp",
    "def play():\n    global r\n    a = random.randint(0, 1)\n    r = random.randint(1, 2)\n"
    "    return a + r",
    "deck = [1, 2, 3]\ndef play():\n    random.shuffle(deck)\n    return deck[0]",
    "class T:\n    games = 0\n    def go(self):\n        self.games += 1\n        self.hand = []\n"
    "        self.hand.append(random.randint(1, 3))\n        return self.hand[0]\nplay = T().go",
    "memo = {}\ndef play():\n    r = random.randint(1, 3)\n    if r not in memo:\n"
    "        memo[r] = r\n    return memo[r]",
]


@pytest.mark.parametrize("game", CARRIED)
def test_trials_that_carry_state(answer, game):
    assert "these trials carry state" in answer(f"{game}\n{TRIALS}")
    assert "these trials carry state" in answer(f"{game}\n{TRIALS}", name=":play")


@pytest.mark.parametrize("game", ALIKE[:-1])
@pytest.mark.parametrize("demo", ["", "print(play())\nfor _ in range(3): print(play())\n"])
def test_trials_that_leave_nothing_that_matters(answer, game, demo):
    assert answer(f"{game}\n{demo}{TRIALS}") == "2"


def test_a_table_that_the_trials_fill_in(answer):
    assert answer(f"{ALIKE[-1]}\n{TRIALS}") == "2"


def test_an_argument_that_the_trials_use_up(answer):
    script = "def play(deck):\n    random.shuffle(deck)\n    return deck.{}\ndeck = [1, 2, 3]\n"
    script += "rs = [play(deck) for _ in range(1000)]"
    assert "carry state" in answer(script.format("pop()"))
    assert answer(script.format("__getitem__(0)")) == "2"
    script = "def step(x): return x + random.randint(0, 1)\nx = 0\n"
    assert "carry state" in answer(script + "for _ in range(1000):\n    x = step(x)")


@pytest.mark.parametrize(
    ("change", "given"), [("global n; n += 1", "n"), ("T.n += 1", "T.n"), ("row[0] += 1", "row[0]")]
)
def test_a_game_that_changes_its_next_argument(answer, change, given):
    script = f"n, row = 1, [1]\nclass T: n = 1\ndef play(k):\n    {change}\n"
    script += f"    return random.randint(1, k)\nrs = [play({given}) for _ in range(1000)]"
    assert "carry state" in answer(script)


def test_one_trial_from_a_given_start(answer, folder):
    assert answer(f"{CARRIED[0]}\n{TRIALS}", "streak=4") == "1/2"
    folder(pity=f"import random\n{CARRIED[0]}\n{TRIALS}")
    game = Game("pity.py")
    for ask in game.mean, game.items, game.forever, game.mean:
        with pytest.raises(InputError, match="leaves `streak` changed"):
            ask()


@pytest.mark.parametrize(
    ("preparing", "mean"),
    [
        ("barbarian = Hero(); barbarian.update(); hero = barbarian", "7/2"),
        ("hero = Hero(); hero.sleep()", "7/2"),
        ("hero = Hero(); print(hero.update())", "7/2"),
        ("hero = Hero(); print('{}'.format(hero.rage), i)", "1/2"),
    ],
)
def test_a_statement_that_looks_like_a_print_may_prepare_the_trial(answer, preparing, mean):
    script = f"""
        class Hero:
            rage = 0
            def update(self): self.rage = 3
            sleep = update
        def play(hero): return random.randint(0, 1) + hero.rage
        total = 0
        for i in range(10**9):
            {preparing}
            total += play(hero)
    """
    assert answer(textwrap.dedent(script)) == mean


KEEPER = """
import copy, dataclasses, operator
@dataclasses.dataclass(order=True)
class Token:
    place: int = 0
token, goal, get = Token(), Token(10**6), operator.attrgetter("place")
def play():
    {}
    token.place += (step := random.randint(0, 1))
    return {}
"""


@pytest.mark.parametrize(
    "result",
    [
        "token",
        "[token]",
        pytest.param("token == goal", marks=pytest.mark.slow),
        pytest.param("token > goal", marks=pytest.mark.slow),
        "dataclasses.astuple(token)[0]",
        "dataclasses.replace(token)",
        "copy.copy(token)",
        "get(token)",
        "'{0.place}'.format(token)",
        "repr(token)",
    ],
)
def test_an_attribute_that_is_seen_without_its_name_is_no_total(answer, result):
    assert "carry state" in answer(KEEPER.format("pass", result) + TRIALS)


def test_an_attribute_that_is_not_seen_or_is_reset_is_harmless(answer):
    assert answer(KEEPER.format("pass", "step") + TRIALS) == "1/2"
    assert answer(KEEPER.format("token.place = 0", "token < goal") + TRIALS) == "1"


@pytest.mark.parametrize(
    "secret",
    [
        "memo.setdefault(0, random.randint(1, 6))",
        "box.secret or box.keep(random.randint(1, 6))",
        "box.cached",
    ],
)
def test_a_draw_that_a_demonstration_keeps_for_good(answer, secret):
    script = f"""
        import functools
        class Box:
            secret = None
            def keep(self, x):
                self.secret = x
                return x
            @functools.cached_property
            def cached(self): return random.randint(1, 6)
        memo, box = {{}}, Box()
        def play(): return ({secret}) + random.randint(0, 1)
        print(play())
    """
    assert "line 13: " in answer(textwrap.dedent(script) + TRIALS)


def test_a_deck_that_is_read_before_it_is_shuffled(answer):
    script = "deck = [1, 2, 3]\ndef play():\n x = deck[0]\n random.shuffle(deck)\n return x\n"
    assert "carry state" in answer(script + TRIALS)


MATCH = """
class Team:
    def __init__(self, skill): self.skill, self.wins = skill, 0
    def practise(self): self.skill += 1
teams, prizes = [Team(1), Team(3)], [{{"stock": 2}}, {{"stock": 1}}]
def play():
    side = int(random.randint(1, teams[0].skill + teams[1].skill) > teams[0].skill)
    return side, teams[side], prizes[prizes[0]["stock"] > 0]
def reward(team): team.skill *= 2
results, kept = [], {{}}
for _ in range(10**9):
    side, winner, prize = play()
    {}
"""


@pytest.mark.parametrize(
    "change",
    [
        "winner.skill += 1",
        "winner.practise()",
        "reward(winner)",
        "prize['stock'] -= 1",
        "prize |= {'stock': 0}",
        "kept[side] = prize; kept[side]['stock'] -= 1",
    ],
)
def test_a_change_to_the_game_through_its_result(answer, change):
    assert "carry state" in answer(MATCH.format(change), part="0")


@pytest.mark.parametrize("change", ["winner.wins += 1", "results.append(winner)"])
def test_a_change_to_a_result_that_the_game_does_not_read(answer, change):
    assert answer(MATCH.format(change), part="0") == "3/4"


@pytest.mark.parametrize(
    "turn", ["random.seed(int(time.time())); play()", "random.seed(a=1); play()", "play(); reset()"]
)
def test_a_seed_that_is_the_same_in_each_turn(answer, turn):
    script = "import time\ndef reset(): random.seed(1)\ndef play(): return random.randint(1, 6)\n"
    assert "the same seed" in answer(f"{script}for _ in range(10**9): {turn}")


def test_a_shuffle_that_only_the_demonstration_makes(answer):
    script = """
        deck = [1, 1, 1]
        def play(mix=False):
            if mix: random.shuffle(deck)
            return deck[random.randint(0, 1)]
        print(play(True))
    """
    assert "the trials keep that" in answer(textwrap.dedent(script) + TRIALS)


def test_a_tie_that_a_set_of_strings_breaks(answer):
    script = "def play():\n x = random.choices({!r}, k=3)\n return max(set(x), key=x.count) < 'b'\n"
    assert "order of a set" in answer(script.format("abc") + TRIALS)
    assert answer(script.format("ab") + TRIALS) == "1/2"

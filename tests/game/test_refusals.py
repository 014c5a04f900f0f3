"""What cannot be followed is refused at its line, and nothing of the user's is left changed."""

import itertools
import random
import sys
import threading
import time

import numpy as np
import pytest

from exactdelina import Game, InputError, InputTypeError, LimitError, UndecidedError, budget
from tests.game.brute import defined, game_of

# The line that is refused is marked.
REFUSED = [
    ("`gauss` has neither", "def play():\n    return random.gauss(0, 1) > 0  #!"),
    ("as one float", "import math\ndef play():\n    return math.sqrt(random.random()) < .5  #!"),
    ("a product", "def play():\n    x = random.random()\n    return x * x < 0.5  #!"),
    (
        "`poisson` has neither",
        "import numpy as np\ndef play():\n    return np.random.poisson(2)  #!",
    ),
    ("seeds", "def play():\n    random.seed(1)  #!\n    return random.randint(1, 6)"),
    ("seeds", "def play():\n    return random.Random(4).randint(1, 6)  #!"),
    ("seeds", "import numpy as np\ndef play():\n    return np.random.default_rng(1)  #!"),
    ("no state", "def play():\n    return random.getstate()  #!"),
    ("input", "def play():\n    return input()  #!"),
    ("input", "def ask():\n try: return input()  #!\n except: return 0\ndef play(): return ask()"),
    ("clock", "from time import time\ndef play():\n    return time() % 2 < 1  #!"),
    ("clock", "import datetime\ndef play():\n    return datetime.datetime.now().second  #!"),
    ("random bytes", "import uuid\ndef play():\n    return uuid.uuid4().int % 2  #!"),
    ("reads the file x", "def play():\n    return open('x').read()  #!"),
    ("`eval` hides", "def play():\n    return eval('random.randint(1, 6)')  #!"),
    ("`id` hides", "def play():\n    return id([]) % 3  #!"),
    ("`c` holds a count", "import itertools\nc = itertools.count()\ndef play(): return next(c) #!"),
    ("`g` holds a generator", "g = (x for x in [1])\ndef play():\n    return next(g)  #!"),
    (
        "cache",
        "import functools\n@functools.cache\ndef die(): return random.randint(1, 6)\n"
        "def play():\n    return die() - die()  #!",
    ),
    ("over 1,000,000", "def play():\n    return random.randint(1, 10**12)  #!"),
    ("holds a generator", "def play():  #!\n    return (x for x in [1])"),
    ("column 3", "from exactdelina import roll\ndef play():\n    return roll('2d')  #!"),
    (
        "random bytes",
        "import numpy as np\ndef play():\n    return np.random.Generator(np.random.PCG64())  #!",
    ),
    (
        "cannot be intercepted",
        "import numpy as np\ndef play():\n    return np.random.mtrand.randint(6)  #!",
    ),
    (
        "cache may remember",
        "import functools\nn = 0\n@functools.cache\ndef bonus(): return n\n"
        "def play():\n global n\n n = random.randint(1, 2)\n return bonus()  #!",
    ),
    ("deal fewer", "from exactdelina import deal\ndef play():\n    return deal('ab', 3)  #!"),
    ("count of 'a'", "from exactdelina import deal\ndef play():\n return deal({'a': -1}, 0)  #!"),
    ("explodes", "from exactdelina import pool\ndef play():\n    return pool('3d6!')  #!"),
    (
        r"for face, count in tally\('50d20'\)",
        "from exactdelina import pool\ndef play():\n    return pool('50d20')  #!",
    ),
    (
        r"tally\(deck, cards=5\)",
        "from exactdelina import deal\ndef play():\n    return deal(range(52), 5)  #!",
    ),
]


@pytest.mark.parametrize(("cause", "source"), REFUSED)
def test_refused_at_its_line(cause, source):
    line = source[: source.index("#!")].count("\n") + 1
    with pytest.raises(InputError, match=f"(?s)line {line}: .*({cause})"):
        game_of(source).items()


@pytest.fixture
def library(tmp_path, monkeypatch):
    def install(text):
        (folder := tmp_path / "site-packages").mkdir()
        (folder / "some_dice.py").write_text(text)
        monkeypatch.syspath_prepend(folder)
        return game_of(
            "import some_dice\ndef play():\n    return some_dice.die() + some_dice.die()"
        )

    yield install
    del sys.modules["some_dice"]


def test_a_library_with_its_own_name_for_random(library):
    game = library("from random import random as r\ndef die(): return int(r() * 6) + 1")
    assert game.probability(7) * 6 == 1
    assert sys.modules["some_dice"].r.__self__ is random._inst


def test_a_library_that_draws_from_c(library):
    game = library("import random\ndef die(hidden=(random.random,)): return hidden[0]() < 0.5")
    before = random.getstate()
    with pytest.raises(InputError, match=r"line 3: .*cannot be intercepted"):
        game.items()
    assert random.getstate() == before


def test_a_library_that_remembers(library):
    game = library("n = 0\ndef die():\n    global n\n    n += 1\n    return n")
    assert game.mean() == 3
    assert sys.modules["some_dice"].n == 0


def test_nothing_is_left_changed(capsys):
    scope = defined("""
        from random import randint, random as uniform
        deck, wins = [1, 2, 3], 0
        def play(log):
            global wins, fresh
            random.shuffle(deck)
            log.append(deck.pop())
            wins += randint(0, 1) + (uniform() < 0.5)
            fresh = print("noise")
            return wins + log[0]
    """)
    log, before, methods = [], dict(scope), dict(vars(random.Random))
    states = random.getstate(), np.random.get_state()[1].tobytes()
    game = Game(scope["play"], log)
    scope["wins"] = before["wins"] = 100  # the game keeps the globals that it was made with
    assert game.mean() == 3
    assert (scope, scope["deck"], log) == (before, [1, 2, 3], [])
    assert (random.getstate(), np.random.get_state()[1].tobytes()) == states
    assert dict(vars(random.Random)) == methods
    assert capsys.readouterr() == ("", "")


@pytest.mark.slow
def test_other_threads_keep_their_random_numbers():
    drawn, stop = [], threading.Event()

    def draw():
        while not stop.wait(0.001):
            drawn.append((random.random(), random.randint(1, 6), np.random.randint(9), time.time()))

    thread = threading.Thread(target=draw)
    thread.start()
    try:
        source = (
            "def play():\n x = 3000\n while 0 < x < 9000: x += random.choice([1, -1])\n return x"
        )
        assert game_of(source).mean() == 3000
    finally:
        stop.set()
        thread.join()
    assert len({row[0] for row in drawn}) == len(drawn) > 3
    assert all(type(row[0]) is float for row in drawn)


def test_a_loop_that_never_draws_meets_the_budget():
    source = (
        "def spin():\n    while True: pass\ndef play():\n    return random.randint(0, 1) and spin()"
    )
    with budget(seconds=0.3), pytest.raises(LimitError, match=r"0\.3 seconds.*line 2"):
        game_of(source).items()


@pytest.mark.parametrize("limit", ["seconds", "30 MB"])
def test_states_that_explode_are_named(limit, request, monkeypatch):
    source = """
        def play():
            path = []
            for turn in range(40):
                path.append(random.randint(1, 6))
            return path[::2] == path[1::2]
    """
    if limit == "seconds":
        request.getfixturevalue("short_of_work")
    else:  # the real figure depends on what earlier tests have freed
        readings = itertools.chain(range(0, 20 * 10**6, 5 * 10**6), itertools.repeat(20 * 10**6))
        monkeypatch.setattr("exactdelina.base.memory.resident", readings.__next__)
    with (
        budget(megabytes=30 if limit == "30 MB" else None),
        pytest.raises(UndecidedError, match=f"differ most in `path`.*{limit}"),
    ):
        game_of(source).probability(True).digits(5)


def test_arguments_that_are_no_game():
    with pytest.raises(InputTypeError, match=r"not Game\(play\(3\)\)"):
        Game(4)
    with pytest.raises(InputTypeError, match="missing a required argument"):
        Game(lambda sides: sides)
    with pytest.raises(InputError, match="generator"):
        Game(lambda: (yield))
    game = Game(lambda: random.choice("ab"))
    for question in game.mean, game.distribution, lambda: game.at_least(1):
        with pytest.raises(InputError, match="number"):
            question()
    with pytest.raises(InputError, match="has no part 3"):
        game[3].items()
    with pytest.raises(InputError, match="draws"):
        game.map(lambda x: random.randint(0, 1)).items()
    with pytest.raises(InputError, match="impossible"):
        game.given(lambda x: x == "c").probability("a")

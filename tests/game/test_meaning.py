"""Programs whose meaning is easy to lose: each is right, or is refused for its true cause."""

import gc
import random
import sys
from fractions import Fraction

import pytest

from exactdelina import Game, InputError, UndecidedError
from exactdelina.game.frontend import source as sources
from tests.game.brute import assert_agrees, defined, game_of


@pytest.fixture(autouse=True)
def without_the_net(monkeypatch):
    monkeypatch.setenv("EXACTDELINA_SELF_CHECK", "0")


AGREEING = {
    "a sort under another name": """
        def play():
            hand = [random.randint(1, 3)]
            shown = hand
            shown.sort()
            hand.append(random.randint(1, 3))
            return shown[-1]
    """,
    "a test that raises for some dice": """
        def play():
            digits = [random.randint(0, 4) for _ in range(3)]
            return any(6 % d == 0 for d in digits)
    """,
    "a key that looks at what is left": """
        def play():
            bag = [1, 1, 2, 3]
            return min(
                (bag.pop(random.randrange(len(bag))) for _ in range(2)), key=lambda c: len(bag)
            )
    """,
    "equal tuples that are not the same": """
        def play():
            units = [(hp, 3) for hp in (10, 10, 10)]
            first = random.choice(units)
            return first is random.choice(units)
    """,
    "a tuple that is a global": """
        START = tuple([0, 0])
        def moved(place):
            return place if random.randint(0, 1) else tuple([*place])
        def play():
            place = moved(START)
            return moved(place) is START
    """,
    "the order of a set": """
        def play():
            waiting = {0, 1, 2}
            for _ in range(4):
                player = waiting.pop()
                if random.randint(1, 3) == 3:
                    return player
                waiting.add(player)
    """,
    "a set of many small integers": """
        def play():
            left = set(range(12))
            left.discard(random.randint(0, 2))
            return min(left) + random.randint(0, 1)
    """,
    "a metaclass with a memory": """
        class Single(type):
            made = {}
            def __call__(cls):
                if cls not in cls.made:
                    cls.made[cls] = super().__call__()
                return cls.made[cls]
        class Board(metaclass=Single):
            score = 0
        def play():
            for _ in range(2):
                die = random.randint(1, 3)
                Board().score += die
            return Board().score
    """,
    "classes that are never named": """
        class Monster: pass
        class Orc(Monster):
            def hits(self): return random.random() < 0.5
        class Troll(Monster):
            def hits(self): return random.random() < 0.25
        def play():
            return random.choice(Monster.__subclasses__())().hits()
    """,
    "a named tuple": """
        from collections import namedtuple
        Card = namedtuple("Card", "rank suit")
        def play():
            return random.choice([Card(1, "s"), Card(2, "h")]).rank + random.randint(0, 1)
    """,
    "a shuffled list in JSON": """
        import json
        def play():
            deck = [1, 2, 3]
            random.shuffle(deck)
            return json.dumps(deck, default=str)
    """,
    "a read-only array": """
        import numpy as np
        def play():
            a = np.zeros(3, int)
            a.flags.writeable = False
            i = random.randrange(3)
            a[i] = 1
    """,
    "a shallow recursion inside try": """
        def dice(n):
            return random.randint(1, 2) + dice(n - 1) * 2 if n else 0
        def play():
            try:
                return 6 // (dice(2) - 3)
            except Exception:
                return -1
    """,
}


@pytest.mark.parametrize("name", AGREEING)
def test_as_in_cpython(name):
    assert_agrees(AGREEING[name])


MEANS = {
    "the environment": (
        4,
        """
        import os
        def play():
            os.environ["LAST_DIE"] = str(random.randint(1, 3))
            n = random.randint(1, 3)
            return n + int(os.environ["LAST_DIE"])
        """,
    ),
    "the decimal context": (
        Fraction(1, 2),
        """
        import decimal
        def play():
            decimal.getcontext().rounding = random.choice([decimal.ROUND_UP, decimal.ROUND_DOWN])
            n = random.randint(1, 2)
            return int((decimal.Decimal(n) / 3).quantize(1))
        """,
    ),
    "a range too long for len": (
        2,
        """
        def play():
            for turn in range(1, 10**20):
                if random.randint(1, 3) == 3 or turn == 3:
                    return 2
        """,
    ),
    "floats that are a rounding from short": (
        Fraction(7, 20),
        "def play(): return random.choice([0.1, 0.2]) + 0.2",
    ),
}


@pytest.mark.parametrize("name", MEANS)
def test_means(name):
    mean, source = MEANS[name]
    assert game_of(source).mean() == mean


def test_a_float_has_one_reading():
    game = game_of("def play(): return sum(random.random() < 0.5 for _ in range(3)) / 3")
    third = Fraction(1, 3)
    assert (game.probability(third) * 8, game.probability(1 / 3) * 8) == (3, 3)
    assert (game.at_least(third) * 8, game.at_most(third) * 8, game.mean() * 2) == (7, 4, 1)


@pytest.mark.parametrize("test", ["kind is Kind.LAST", "kind is other"])
def test_a_test_of_identity_costs_no_proof(test):
    source = f"""
        import enum
        Kind = enum.Enum("Kind", "FIRST LAST")
        def play(kind=Kind.FIRST, other=None):
            return {test} or all(play(kind, other) for _ in range(random.randint(0, 3)))
    """
    assert game_of(source).probability(True).digits(12) == "0.414213562373"


IDENTITY = """
HH, NOTHING = "HH", object()
def d(): return random.randint(1, 2)
def same(a, b): return a is b
def each(a, b): yield a is b
def play(): """


@pytest.mark.parametrize(
    "body",
    [
        "x, y = d() / 10, d() / 10; d(); return x is y",
        "x, y = d() * 1000, d() * 1000; d(); return x is not y",
        "s = 'H' + 'HT'[d() - 1]; d(); return s is HH",
        "s = random.choice([HH, 'H' + 'HT'[d() - 1]]); d(); return s is HH",
        "x, y = d() / 10, d() / 10; d(); return x is y is x",
        "return random.choice(DOORS) is DOORS[0]\nDOORS = 'goat goat car'.split()",
        "x = y = frozenset([d()]); d(); return x is y",
        "x, y = d() / 10, d() / 10; d(); return operator.is_(x, y)\nimport operator",
        "x, y = d() / 10, d() / 10; d(); return is_not(x, y)\nfrom operator import is_not",
        "x, y = d() / 10, d() / 10; d(); return max(map(same, [x], [y]))",
        "x, y = d() / 10, d() / 10; d(); return next(each(x, y))",
        "x, y = d() / 10, d() / 10; d(); return max([x], key=lambda z: z is y)",
    ],
)
def test_the_identity_of_equal_values_is_refused(body):
    with pytest.raises(InputError, match=r"line \d+: this `is` .*=="):
        game_of(IDENTITY + body).forever()


@pytest.mark.parametrize(
    "body",
    [
        "x, y = d(), d(); d(); return x is y is not d()",
        "coin = random.choice([HH, 'TT']); d(); return coin is HH",
        "x = random.choice([0.5, None, NOTHING]); d(); return x is None or x is not NOTHING",
        "x, y = d() / 10, d() + 0.5; d(); return same(x, y)",
        "return Coin().is_heads\nclass Coin:\n HEADS = 1\n @property\n"
        " def is_heads(s): return d() is Coin.HEADS",
    ],
)
def test_an_identity_that_is_sure_is_solved(body):
    assert_agrees(IDENTITY + body)


def test_an_assert_under_pytest():
    import random

    def play():
        total = 0
        while total < 40:
            total += random.randint(1, 6)
            assert total > 0
        return total > 40

    assert 0 < Game(play).probability(True).exact < 1


@pytest.mark.parametrize(
    ("cause", "source"),
    [
        (
            "clock",
            "from datetime import datetime\nnow = datetime.now\ndef play(): return now().day",
        ),
        (
            "starts a thread",
            "from threading import Thread as Worker\ndef play():\n    out = []\n"
            "    Worker(target=lambda: out.append(random.randint(1, 6))).start()",
        ),
        (
            "have the same seed",
            "a, b = random.Random(4), random.Random(4)\ndef play(): return a.random() < b.random()",
        ),
        (
            "have the same seed",
            "import numpy as np\nrngs = [np.random.default_rng(1) for _ in range(2)]\n"
            "rngs[0].random()\ndef play(): return sum(x.integers(6) for x in rngs)",
        ),
        (
            "may catch the RecursionError of `ruin`",
            "def ruin(n): return n if n in (0, 80) else ruin(n + random.choice([-1, 1]))\n"
            "def play():\n    try: return ruin(40)\n    except RecursionError: return -1",
        ),
        (
            "holds itself",
            "def play():\n    x = [random.randint(1, 2)]\n    x.append(x)\n    return x",
        ),
        (
            "`permuted` is not modelled",
            "import numpy as np\ndef play(): return np.random.default_rng().permuted([1, 2])",
        ),
    ],
)
def test_refused(cause, source):
    with pytest.raises(InputError, match=cause):
        game_of(source).items()


def test_text_for_a_chance_is_the_games_own_error():
    assert game_of("def play(p): return random.random() < p", "p").errors()[0].name == "TypeError"


def test_a_mean_is_not_given_on_condition_that_the_game_ends(short_of_work):
    source = """
        def play():
            n = 1
            while n:
                n = sum(random.choice([0, 2, 2]) for _ in range(n))
            return True
    """
    with pytest.raises((InputError, UndecidedError), match=r"game\.given\(\)"):
        game_of(source).mean()


def test_a_small_library_with_a_memory(tmp_path, monkeypatch):
    (folder := tmp_path / "site-packages").mkdir()
    text = "_last = [0]\ndef put(x): _last[0] = x\ndef get(): return _last[0]"
    (folder / "scoreboard.py").write_text(text)
    monkeypatch.syspath_prepend(folder)
    source = """
        import scoreboard
        def play():
            scoreboard.put(random.randint(1, 6))
            second = random.randint(1, 6)
            return scoreboard.get() + second
    """
    assert game_of(source).mean() == 7
    del sys.modules["scoreboard"]


NAMES = """
NAMES, LIVES = {"ann", "bob", "cy"}, {"ann": 1, "bob": 2, "cy": 2}
def hit():
    return random.randint(1, 6) == 6
def each(names):
    yield from names
def first(names):
    return next(iter(names))
def play():
    left = set(NAMES)
    """
# The same, in a function that a built-in calls, and which is therefore run as it is.
CALLED_BACK = NAMES.replace("def play():", "def play(): return max(map(body, [0]))\ndef body(_):")


@pytest.mark.parametrize("start", [NAMES, CALLED_BACK], ids=["stepped", "called back"])
@pytest.mark.parametrize(
    "line",
    [
        "for x in NAMES:\n        if hit(): return x",
        "for x in {'ann', 'bob'}:\n        if hit(): return x == 'ann'",
        "return list(left)[random.randint(0, 1)]",
        "return hit() and left.pop() == 'ann'",
        "return hit() and first(left) == 'ann'",
        "return [x for x in left if hit()]",
        "a, b, c = left; return a < b or hit()",
        "return ','.join(left - {random.choice(['ann', 'bob'])})",
        "return random.choices(list(left), [1, 2, 3])[0]",
        "return hit() and next(zip(*[left, left]))",
        "return hit() and next(map(list, [left]))",
        "return hit() and '%s' % [left]",
        "return hit() and list(map(list, [left]))[0][0]",
        "return hit() and next(each(left))",
        "xs = []; xs[:] = left; return hit() and xs[0]",
        "return hit() and list({(x, 1) for x in left})[0]",
        "return hit() and next(own())\ndef own(): yield from {'ann', 'bob'}",
        "return hit() and next(far())\ndef far(): yield from mk()\ndef mk(): return {'a', 'b'}",
        "return hit() and next(outer())\ndef outer(): yield from NAMES",
        "global G; G = {'a', 'b'}; return hit() and next(late())\ndef late(): yield from G",
        "return hit() and min({P(1), P(2)}).k\nclass P:\n def __init__(s, k): s.k = k\n"
        " def __lt__(s, other): return False",
        "class A: order = list({'ann', 'bob'})\n    return hit() and A.order[0]",
        "return hit() and str(A(left))[6]\nimport dataclasses\n@dataclasses.dataclass\n"
        "class A: x: set",
        "return hit() and str(A())\nclass A:\n def __repr__(s): return f'{NAMES}'",
        "g = each([1, 2]); return hit() and first(left) == 'ann' and next(g)",
        "return hit() and max([1, 2], key=lambda i: list(left)[i - 1])",
        "return hit() and next(first(left) for _ in range(2))",
        "def inner():\n        yield from left\n    return hit() and next(inner())",
        "return hit() and C().p\nclass C:\n @property\n def p(s): return list(NAMES)[0]",
        "return hit() and C() + 1\nclass C:\n __all = NAMES\n"
        " def __add__(s, n): super().__init__(); return [*s.__all][n]",
        "return hit() and at(1)\nimport functools\n@functools.cache\ndef at(i): return [*NAMES][i]",
    ],
)
def test_a_game_that_depends_on_the_order_of_a_set_of_strings_is_refused(start, line):
    with pytest.raises(InputError, match=r"line \d+: .* order of a set of strings.*sorted"):
        game_of(start + line).forever()


def test_a_function_that_was_guarded_has_its_own_code_back():
    scope = defined(NAMES + "return first({1, 2}) + hit() + (hit() and len(first(left)))")
    code = scope["first"].__code__
    with pytest.raises(InputError, match="order of a set of strings"):
        Game(scope["play"]).mean()
    assert scope["first"].__code__ is code


def test_the_source_of_a_function_outlives_that_of_an_equal_one():
    old, new = (defined("def twin_of_an_old_cell(): pass")["twin_of_an_old_cell"] for _ in "ab")
    assert sources.definition(old)
    assert sources.definition(new)
    del old
    gc.collect()
    assert new.__code__ in sources._origins


def test_the_methods_that_a_dataclass_is_given_see_no_set():
    source = """
        from dataclasses import dataclass
        @dataclass
        class Card:
            rank: int
            def suits(self): return {"a", "b"}
        def play(): return len(Card(1).suits()) + (Card(random.randint(1, 2)) == Card(1))
    """
    assert game_of(source).mean() == Fraction(5, 2)


def test_a_set_in_code_with_no_source():
    def made(line):
        scope = {"random": random}
        exec(f"def play():\n xs = random.choices(FACES, k=2)\n {line}", scope)
        return scope

    words, numbers = made("return list(set(xs))[0] == xs[0]"), made("return sum(set(xs))")
    counted = made("return len(set(xs)) + (xs[0] in {'a', 'c'})")
    words["FACES"], counted["FACES"], numbers["FACES"] = "ab", "ab", [1, 2]
    with pytest.raises(InputError, match="order of a set of strings"):
        Game(words["play"]).mean()
    assert Game(numbers["play"]).mean() == Fraction(9, 4)
    assert Game(counted["play"]).mean() == 2


@pytest.mark.parametrize("start", [NAMES, CALLED_BACK], ids=["stepped", "called back"])
@pytest.mark.parametrize(
    ("line", "mean"),
    [
        ("return LIVES[random.choice(list(left))]", "5/3"),
        ("return sum(LIVES[x] for x in left if hit())", "5/6"),
        ("n = 0\n    for x in NAMES:\n        if hit(): n += LIVES[x]\n    return n", "5/6"),
        ("return 'ann' in random.sample(tuple(left), 2)", "2/3"),
        ("order = list(left); random.shuffle(order); return order[0] == 'cy'", "1/3"),
        ("left -= set(random.sample(sorted(left), 2)); return LIVES[left.pop()]", "5/3"),
        ("at = {}\n    for x in left: at[x] = hit()\n    return at['bob']", "1/6"),
        (
            "print(A(), f'{A()}'); return hit()\nclass A:\n def __repr__(s): return f'{NAMES}'",
            "1/6",
        ),
        ("print(left, f'{NAMES}'); return len({x for x in left if hit()})", "1/2"),
    ],
)
def test_a_set_of_strings_whose_order_cannot_matter_is_solved(start, line, mean):
    assert str(game_of(start + line).mean().exact) == mean

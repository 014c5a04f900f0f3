"""The game is the call that the trials make, and where that is unclear there is no answer."""

import json

import pytest

GAME = """
def die():
    return random.randint(1, 6)
def play(dice=1):
    return sum(die() for _ in range(dice))
N = 10**9
"""


@pytest.mark.parametrize(
    "trials",
    [
        "print(sum(play(2) for _ in range(N)) / N)",
        "print(sum(play(dice=2) for _ in range(20)) / 20)",
        "results = [play(2) for _ in range(5000)]",
        "wins = sum(1 for _ in range(N) if play(2) > 7)",
        "k = 1\nwins = 0\nfor i in range(N):\n    if play(k + 1) > 7:\n        wins += 1",
        "counts = {}\nfor i in range(N):\n    r = play(2)\n    counts[r] = counts.get(r, 0) + 1\n"
        "    if i % 1000 == 0:\n        print(i, counts)",
        "import numpy as np\nout = np.zeros(5000)\nfor i in range(5000):\n    out[i] = play(2)",
        "best = total = 0\nmeans = []\nfor i in range(1, N):\n    r = play(2)\n    total += r\n"
        "    best = max(best, r)\n    means.append(total / i)",
        "n = total = 0\nwhile n < N:\n    n += 1\n    total += play(2)",
        "rs = []\nwhile len(rs) < N:\n    rs.append(play(2))",
        "n = 0\nwhile True:\n    n += play(2)\n    print(n)",
        "from tqdm import trange\nrs = [play(2) for _ in trange(N)]",
        "import itertools\nrs = [play(2) for _ in itertools.repeat(None, N)]",
        "for seed in range(N):\n    random.seed(seed)\n    print(play(2))",
        "def estimate(f, n):\n    return sum(f(2) for _ in range(n)) / n\nprint(estimate(play, N))",
        "def count(n):\n    t = 0\n    for _ in range(n):\n        t += play(2)\n    return t\n"
        "print(count(N) / N)",
        "def run(dice, n):\n    return [play(dice) for _ in range(n)]\nrun(2, N)",
        "def main():\n    n = int(input())\n    print(sum(play(2) for _ in range(n)) / n)\nmain()",
        "def run(k, n):\n    print(sum(play(k) for _ in range(n)) / n)\nrun(2, int(input()))",
        "for n in (1000, 10000):\n    print(sum(play(2) for _ in range(n)) / n)",
        "a = [play(2) for _ in range(N)]\nb = [play(2) for _ in range(N)]",
        "def one(_):\n    return play(2)\nrs = list(map(one, range(N)))",
        "from multiprocessing import Pool\ndef one(_):\n    return play(2)\n"
        "with Pool(4) as pool:\n    rs = pool.map(one, range(N))",
        "from functools import partial\ntwo = partial(play, 2)\nrs = [two() for _ in range(N)]",
        "two = lambda: play(2)\nrs = [two() for _ in range(N)]",
        "def add(a, b): return a + b\nrs = [add(die(), die()) for _ in range(N)]",
        "class Sim:\n    def __init__(self, k):\n        self.k, self.total, self.all = k, 0, []\n"
        "    def one(self):\n        return play(self.k)\n    def run(self, n):\n"
        "        for _ in range(n):\n            r = self.one()\n            self.total += r\n"
        "            self.all.append(r)\n        return self.total / n\nSim(2).run(N)",
        "class Cup:\n    def __init__(self, k): self.k = k\n    def go(self): return play(self.k)\n"
        "for _ in range(N):\n    cup = Cup(2)\n    print(cup.go())",
        "def use(left):\n    return play(left.pop())\nrs = [use([2]) for _ in range(N)]",
        "def use(): return play(left.pop())\nfor _ in range(N):\n    left = [2]\n    r = use()",
        "def main():\n    k = 2\n    def one():\n        return play(k)\n"
        "    print(sum(one() for _ in range(N)) / N)\nmain()",
        "print(play(2))",
        "best = 0\nfor i in range(N):\n    r = play(2)\n    if r > best:\n        best = r\n"
        "        when = i",
        "over = {1: 0}\nfor i in range(N):\n    r = play(2)\n    for k in over:\n"
        "        if r > k: over[k] += 1",
        "def batch(n):\n    wins = 0\n    for i in range(n):\n"
        "        if play(2) > 7: wins = wins + 1\n"
        "    return wins\nprint(batch(int(input())))",
        "print(play())\nrs = [play(2) for _ in range(500)]",
        "wins = 0\nfor _ in range(100):\n    wins += play(2) > 7\nprint(wins, '%')",
        "def use(party): return play(party[0]['k'])\nfor _ in range(N):\n    hero = {'k': 1}\n"
        "    party = [hero]\n    hero['k'] += 1\n    print(use(party))",
        "import csv\nw = csv.writer(open('x', 'w'))\nfor i in range(N): w.writerow([i, play(2)])",
    ],
)
def test_the_game_is_the_call_that_the_trials_make(answer, trials):
    assert answer(GAME + trials) == "7"


@pytest.mark.slow
def test_a_loop_inside_the_game_is_not_its_trials(answer):
    script = """
        def flip():
            return random.random() < 0.5
        def share(games=100):
            wins = 0
            for _ in range(games):
                wins += flip()
            return wins / games > 2
        print(share())
        print(sum(share() for _ in range(100000)) / 100000)
    """
    assert answer(script) == "0"
    script = (
        "def walk():\n    return sum(random.choice([0, 2]) for _ in range(1000))\nprint(walk())"
    )
    assert answer(script) == "1000"


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        ("for _ in range(N):\n    print(play() + random.randint(0, 1))", "adds to no total"),
        ("def go():\n    print(play())\nfor _ in range(N):\n    go()", "adds to no total"),
        ("x = 0\nfor _ in range(100):\n    x += play()\nprint(x > 9)", "no plain trials"),
        ("a = play()\nb = play()\nwon = a > b", "no plain trials"),
        ("x = 9\nwhile x > 0:\n    x -= play()", "no plain trials"),
        (
            "run = best = 0\nfor _ in range(N):\n    run = run + 1 if play() > 3 else 0\n"
            "    best = max(best, run)\nprint(best / N)",
            "no plain trials",
        ),
        ("for k in 1, 2:\n    rs = [play(k) for _ in range(N)]", "give dice=VALUE"),
        ("k = 1\na = [play(k) for _ in range(N)]\nk = 2\nb = [play(k) for _ in range(N)]", "dice="),
        ("def run(k): return [play(k) for _ in range(N)]\nk = 1\nrun(k)\nk = 2\nrun(k)", "dice="),
        ("def run(k): return [play(k) for _ in range(N)]\nlist(map(run, [1, 2]))", "dice="),
        (
            "def run(k):\n    if k:\n        j = k + 1\n"
            "        return [play(j) for _ in range(N)]\n"
            "for k in 1, 2: run(k)",
            "give dice=VALUE",
        ),
        (
            "class Cup:\n    def __init__(s, k): s.k = k\n    def go(s): return play(s.k)\n"
            "a, b = Cup(1), Cup(2)\nx = [a.go() for _ in range(N)]\ny = [b.go() for _ in range(N)]",
            "on different objects",
        ),
        (
            "if input() == '1': rs = [play() for _ in range(N)]\n"
            "else: rs = [die() for _ in range(N)]",
            "more than one game",
        ),
        (
            "means = []\nfor _ in range(500):\n    s = 0\n    for _ in range(30): s += play()\n"
            "    means.append(s / 30)",
            "no plain trials",
        ),
        (
            "a = [play() for _ in range(1000)]\nb = [play() for _ in range(1000)]\n"
            "print(sum(x > y for x, y in zip(a, b)) / 1000)",
            "no plain trials",
        ),
        ("for _ in range(N):\n    random.seed(1)\n    print(play())", "the same seed"),
        ("print(play())\nprint(play(2))", "`dice` is set by the script"),
        ("rs = [[play(k) for _ in range(N)] for k in (1, 2)]", "give dice=VALUE"),
        ("rs = [play(k) for k in (1, 2) for _ in range(N)]", "give dice=VALUE"),
        ("a = [play() for _ in range(N)]\nb = [play(2) for _ in range(N)]", "give dice=VALUE"),
        (
            "def run(k): return sum(play(k) for _ in range(N)) / N\nprint(run(1), run(2))",
            "give dice=VALUE",
        ),
        ("a = [play() for _ in range(N)]\nb = [die() for _ in range(N)]", "more than one game"),
        (
            "def other(): return -die()\ndef run(f): return sum(f() for _ in range(N)) / N\n"
            "print(run(play))\nprint(run(other))",
            "these draw and return: play, other",
        ),
        (
            "def run(f): return sum(f() for _ in range(N)) / N\nfor f in play, die:\n    run(f)",
            "`f` is set as the trials run",
        ),
    ],
)
def test_unclear_trials_are_refused(answer, trials, message):
    assert message in answer(GAME + trials)


def test_naming_and_giving_settle_what_is_unclear(answer):
    script = GAME + "def other(): return -die()\ndef run(f, *args):\n"
    script += "    return sum(f(*args) for _ in range(N)) / N\nrun(play, 2)\nrun(other)"
    assert answer(script, name=":other") == "-7/2"
    assert answer(script, name=":die") == "7/2"
    script = GAME + "for k in 1, 2:\n    rs = [play(k) for _ in range(N)]"
    assert answer(script, "dice=4") == answer(script, "k=4") == "14"
    assert "give dice=VALUE" in answer(script, name=":play")
    script = GAME + "rs = [play(2) - die() for _ in range(N)]"
    assert answer(script, name=":play") == "7"
    assert "give dice=VALUE" in answer(
        script.replace("die() for _ in range(N)", "play(3) for _ in range(N)"), name=":play"
    )
    script = GAME + "def other(dice=1): return -play(dice)\nfor f in play, other:\n"
    assert "give dice=VALUE" in answer(script + "    rs = [f(2) for _ in range(N)]", name=":other")
    script = GAME + "def run(k):\n    faces = [k]\n    def one(): return play(faces[0])\n"
    script += "    return sum(one() for _ in range(N)) / N\nrun(1)\nrun(2)"
    assert "is set as the trials run" in answer(script)
    assert answer(script, "k=4") == "14"


def test_a_variable_that_is_passed_and_also_used(answer):
    script = "n = 2\nBONUS = 10 * n\ndef play(n): return random.randint(n, n) + BONUS\n"
    assert answer(script + "rs = [play(n) for _ in range(1000)]", "n=3") == "33"
    script = "def play(n, k): return random.randint(n, n) + k\nn = 2\n"
    assert answer(script + "rs = [play(n, n // 2) for _ in range(1000)]", "n=10") == "15"


def test_a_function_that_runs_the_trials_itself_starts_afresh(answer):
    script = """
        FACES = [1]
        def estimate(trials):
            FACES.append(3)
            return sum(random.choice(FACES) for _ in range(trials)) / trials
        print(estimate(10**9))
    """
    assert answer(script, "trials=1", name=":estimate") == "2"


@pytest.mark.parametrize(
    "trials",
    [
        "for SIDES in 4, 6:\n    rs = [play() for _ in range(1000)]",
        "for _ in range(2):\n    rs = [play() for _ in range(1000)]\n    grow()",
        "a = [play() for _ in range(1000)]\nSIDES = 20\nb = [play() for _ in range(1000)]",
        "for _ in range(1000):\n    if play() == 1:\n        grow()",
    ],
)
def test_a_global_that_differs_between_trials(answer, trials):
    script = "SIDES = 6\ndef play(): return random.randint(1, SIDES)\n"
    script += "def grow():\n    global SIDES\n    SIDES += 1\n" + trials
    assert "give SIDES=VALUE" in answer(script)
    assert answer(script, "SIDES=3") == "2"


def test_a_change_between_trials_through_several_calls(answer):
    script = """
        class Hero:
            def __init__(me): me.attack, me.bag = 0, []
            def level_up(me): me.attack += 1
            def reward(me): me.level_up()
            def things(me): return me.bag
        def add(bag): bag.append(1)
        def loot(hero): add(hero.things())
        def fight(hero): return random.randint(1, 6) + hero.attack + len(hero.bag)
        hero = Hero()
        for _ in range(1000):
            if fight(hero) > 3: {}
    """
    for change in "hero.reward()", "loot(hero)", "[x.reward() for x in [hero]]":
        assert "is changed between trials" in answer(script.format(change))
    assert answer(script.format("Hero().reward()")) == "7/2"


SEATS = """
class Table:
    first, second, wins = 1, 2, 0
    @property
    def lead(me): return me.first
def play(a, b): return a if random.random() < 0.75 else b
def swap():
    global first, second
    first, second = second, first
seats, named, table, first, second = [1, 2], dict(a=1, b=2), Table(), 1, 2
"""


@pytest.mark.parametrize("name", ["", ":play"])
@pytest.mark.parametrize(
    "trials",
    [
        "for _ in range(5000):\n    print(play({}))\n    {}",
        "for _ in range(2):\n    print(sum(play({}) for _ in range(5000)) / 5000)\n    {}",
        "a = [play({0}) for _ in range(5000)]\n{1}\nb = [play({0}) for _ in range(5000)]",
    ],
)
@pytest.mark.parametrize(
    ("arguments", "change"),
    [
        ("*seats", "seats.reverse()"),
        ("seats[0], seats[1]", "seats[0], seats[1] = seats[1], seats[0]"),
        ("**named", "named['a'] += 1"),
        ("named['a'], 2", "named.update(a=5)"),
        ("table.first, table.second", "table.first += 1"),
        ("first, second", "swap()"),
    ],
)
def test_what_the_arguments_come_out_of_must_stay_as_it_is(answer, name, trials, arguments, change):
    assert ", from line" in answer(SEATS + trials.format(arguments, change), name=name)
    assert answer(SEATS + trials.format(arguments, "table.wins += 1"), name=name) == "5/4"


@pytest.mark.parametrize(
    ("arguments", "change"),
    [
        ("*seats", "seats.reverse()"),
        ("**named", "named['a'] += 1"),
        ("3 in seats, 2", "seats.append(3)"),
        ("table.lead, 2", "table.first += 1"),
    ],
)
def test_a_game_that_changes_what_its_arguments_come_out_of(answer, arguments, change):
    script = SEATS.replace("b): return", f"b): {change}; return")
    assert "carry state" in answer(f"{script}rs = [play({arguments}) for _ in range(5000)]")


@pytest.mark.parametrize("call", ["play(a, b)", "one()"])
def test_a_closure_that_is_changed_between_trials(answer, call):
    script = f"""
def main():
    a, b, wins = 1, 2, 0
    def one(): return play(a, b)
    def swap():
        nonlocal a, b
        a, b = b, a
    def count():
        nonlocal wins
        wins += 1
    for _ in range(5000):
        print({call})
        {{}}
main()"""
    assert "`a` is changed between trials" in answer(SEATS + script.format("swap()"))
    assert answer(SEATS + script.format("count()")) == "5/4"


@pytest.mark.parametrize("again", ["for _ in range(2):\n    {0}\n    {1}", "{0}\n{1}\n{0}"])
@pytest.mark.parametrize(
    ("run", "change"),
    [
        ("mean(named['a'])", "named['a'] += 1"),
        ("mean(table.first)", "table.first = 5"),
        ("mean(len(seats) - 1)", "seats.append(3)"),
        ("mean_of(named)", "named['a'] += 1"),
    ],
)
def test_a_value_that_was_read_before_the_trials_began(answer, again, run, change):
    script = f"""{SEATS}
def mean(a): print(sum(play(a, 2) for _ in range(5000)) / 5000)
def mean_of(config):
    a = config['a']
    print(sum(play(a, 2) for _ in range(5000)) / 5000)
"""
    assert "`a` is set as the trials run" in answer(script + again.format(run, change))
    assert answer(script + again.format(run, change), "a=1") == "5/4"
    assert answer(script + again.format(run, "table.wins += 1")) == "5/4"


def test_a_game_that_sets_its_next_argument_in_a_closure(answer):
    script = """
        def main():
            last = 0
            def play(bonus):
                nonlocal last
                last = random.randint(0, 1)
                return last + bonus
            print(sum(play(last) for _ in range(5000)) / 5000)
        main()"""
    assert "carry state" in answer(script)


@pytest.mark.parametrize("turn", ["k in range(1, 5000): pass", "_ in range(5000): k = 3"])
def test_a_closure_on_what_each_turn_assigns(answer, turn):
    script = f"""
        def main():
            k = 1
            def play(): return random.randint(1, 1 + k % 5)
            for {turn}; print(play())
        main()"""
    assert "sets `k`, which an inner function reads" in answer(script)


@pytest.mark.parametrize("before", ["", "i = 0\n"])
def test_a_game_that_reads_the_index_of_its_trials(answer, before):
    script = "def play(): return random.randint(1, 1 + i % 5)\nfor i in range(5000): print(play())"
    assert "`i` is set as the trials run" in answer(before + script)


def test_totals_beside_the_arguments_on_one_object(answer):
    script = """
class Sim:
    def __init__(me): me.a, me.b, me.total, me.all = 1, 2, 0, []
    def run(me, n):
        for _ in range(n):
            r = play(me.a, me.b)
            me.total += r
            me.all.append(r)
Sim().run(5000)"""
    assert answer(SEATS + script) == "5/4"


def test_one_turn_of_a_sweep_that_builds_on_the_last(answer):
    script = "def play(): return random.choice(deck)\ndeck = [0]\nfor k in range(5):\n    {}\n"
    script += "    rs = [play() for _ in range(1000)]"
    for lasting in "deck.append(k)", "if k == 2: deck = [9]", "deck[k - 4] = k":
        assert "give deck=VALUE" in answer(script.format(lasting), "k=4")
    assert "give deck=VALUE" in answer(script.format("pass") + "\n    deck = [k]", "k=4")
    assert answer(script.format("if k: deck = [1]\n    else: deck = [2]"), "k=4") == "1"
    assert answer(script.format("deck = [0]; deck.append(k)"), "k=4") == "2"


def test_a_value_for_what_each_trial_prepares(answer):
    script = "def play(c): return random.randint(c, c)\ndef main():\n    for _ in range(1000):\n"
    script += "        cash = 5\n        {}\n        print(play(cash))\nmain()"
    assert answer(script.format("pass"), "cash=2") == "2"
    assert "sets `cash` for itself" in answer(script.format("cash += 1"), "cash=2")


def test_a_value_that_could_have_no_effect(answer):
    script = "n = 1\ndef play():\n    global n\n    n = 5\n    return random.randint(1, n)"
    assert "play sets `n` for itself" in answer(script, "n=2")
    script = "n = 1\ndef die(n): return random.randint(1, n)\ndef play(): return die(6)"
    assert "does not depend on n" in answer(script, "n=2")


def test_an_attribute_cannot_be_given(answer):
    script = "class Die:\n    def __init__(self): self.sides = 6\n"
    script += "    def roll(self): return random.randint(1, self.sides)\n"
    script += "die = Die()\nrs = [die.roll() for _ in range(1000)]"
    assert "sides is no argument of roll" in answer(script, "sides=20")


@pytest.mark.parametrize("call", ["", "print(best_of())"])
def test_a_short_match_with_no_trials(answer, call):
    script = "def flip(): return random.random() < 0.5\ndef best_of(games=7):\n    wins = 0\n"
    script += f"    for _ in range(games): wins += flip()\n    return wins >= 6\n{call}"
    assert answer(script) == "1/16"


def test_the_title_is_the_scripts_call(cli, folder):
    folder(a=f"import random\n{GAME}rs = [play(2) for _ in range(N)]")
    found = json.loads(cli("solve", "a.py", "--json")[1])
    assert (found["game"], found["arguments"]) == ("play(2)", {"dice": 2})
    folder(b=f"import random\n{GAME}rs = [play(len([1])) for _ in range(N)]")
    assert "\nplay(len([1])): " in cli("solve", "b.py")[1]


@pytest.mark.parametrize("call", ["trial([1, 2])", "trial(list(range(1, 3)))"])
def test_a_game_that_is_called_trial(answer, call):
    script = f"def trial(deck): return random.choice(deck)\nrs = [{call} for _ in range(1000)]"
    assert answer(script) == "3/2"


DICE = """
class Dice:
    @property
    def one(self): return random.randint(1, 2)
    def __add__(self, more): return self.one + more
    def __getitem__(self, sides): return random.randint(1, sides)
    def __iter__(self): return iter([self.one])
dice = Dice()
def play(first): return first + random.randint(0, 0)
"""


@pytest.mark.parametrize("argument", ["dice.one", "first=dice.one", "dice + 0", "dice[2]", "*dice"])
def test_an_argument_that_draws_without_a_call(answer, argument):
    assert answer(f"{DICE}rs = [play({argument}) for _ in range(1000)]") == "3/2"


@pytest.mark.parametrize(
    "trials",
    [
        "for r in (play() for _ in range(1000)): grow(r)",
        "rs = (play() for _ in range(1000))\ngrow(0)\nprint(sum(rs))",
        "rs = map(play, range(1000))\nrules['sides'] = 8\nprint(sum(rs))",
        "print(sum(map(grow, (play() for _ in range(1000)))))",
        "print([grow(r) for r in (play() for _ in range(1000))])",
        "def report(rs):\n    for r in rs: grow(r)\nreport(play() for _ in range(1000))",
        "def results(): return (play() for _ in range(1000))\nfor r in results(): grow(r)",
    ],
)
def test_a_change_while_lazy_trials_run(answer, trials):
    script = "rules = {'sides': 2}\ndef play(_=0): return random.randint(1, rules['sides'])\n"
    growing = "def grow(r):\n    rules['sides'] = 8\n    return r\n"
    assert "`rules` is set as the trials run" in answer(script + growing + trials)
    if "= 8" not in trials:
        assert answer(f"{script}def grow(r): print(r)\n{trials}") == "3/2"


def test_a_variable_that_is_set_before_lazy_trials_run(answer):
    script = "def play(n): return random.randint(1, n)\ndef main():\n    n = 2\n"
    script += "    rs = {}\n    n = 8\n    print(sum(rs))\nmain()"
    assert "give n=VALUE" in answer(script.format("(play(n) for _ in range(1000))"))
    assert answer(script.format("list(play(n) for _ in range(1000))")) == "3/2"


@pytest.mark.parametrize(
    "hook",
    [
        "xp = property(lambda self: 0)\n    @xp.setter\n    def xp(self, x): self.level = 1 + x",
        "def __setattr__(self, name, x): object.__setattr__(self, 'level', 1 + x)",
        "def __setattr__(self, name, x): super().__setattr__('level', 1 + x)",
        "def __setattr__(self, name, x): self.__dict__['level'] = 1 + x",
    ],
)
def test_an_assignment_between_trials_that_changes_something_else(answer, hook):
    script = f"class Hero:\n    level = 1\n    {hook}\nhero = Hero()\n"
    script += "def play(): return random.randint(1, hero.level + 1)\n"
    script += "for _ in range(1000):\n    won = play()\n    hero.xp = won"
    assert "is changed between trials" in answer(script)


HERO = """
class Hero:
    def __init__(self): self.level = 1
hero = Hero()
def play(): return random.randint(1, 1 + hero.level)
"""


def test_a_given_variable_does_not_stand_for_an_attribute_of_that_name(answer):
    script = HERO + "for level in range(1, 6):\n    {}\n    rs = [play() for _ in range(1000)]"
    assert "`hero.level` is set as" in answer(script.format("hero.level += 1"), "level=3")
    assert answer(script.format("hero.level = level"), "level=3") == "5/2"
    script = HERO + "level = 2\ndef climb():\n    hero.level = 3 - hero.level\n"
    script += "    return play() + level\nrs = [climb() for _ in range(1000)]"
    assert "carry state" in answer(script, "level=3")


@pytest.mark.parametrize("copy", ["result.level = hero.level", "result.level += hero.level"])
def test_state_that_is_copied_to_a_result_is_no_total(answer, copy):
    script = HERO.replace(" + hero.level", "") + "def climb():\n    result = Hero()\n"
    script += f"    hero.level += play()\n    {copy}\n    return result\n"
    assert "carry state" in answer(script + "rs = [climb() for _ in range(1000)]")


SIDES = "from functools import partial\nimport itertools, multiprocessing\nS = 6\n"


@pytest.mark.parametrize(
    "trials",
    [
        "sum(itertools.starmap(play, [(10,)] * 2000))",
        "sum(itertools.islice(iter(partial(play, 10), None), 2000))",
        "with multiprocessing.Pool(2) as pool: pool.starmap(play, [(10,)] * 2000)",
    ],
)
@pytest.mark.slow
def test_an_argument_that_a_library_passes_is_not_taken_for_the_default(answer, trials):
    script = f"{SIDES}def play(n=6): return random.randint(1, n)\n{trials}\n"
    assert "`n` is set by the script, at sim.py, line 6" in answer(script)
    assert answer(script, "n=10") == "11/2"
    assert answer(script.replace("10", "6")) == "7/2"


def test_workers_have_what_their_initializer_sets_and_no_later_globals(answer):
    script = SIDES + (
        "def start(s):\n global S\n S = s\n"
        "def play(_): return random.randint(1, S)\n"
        "with multiprocessing.Pool(2, start, (10,)) as pool:\n {}\n pool.map(play, range(5000))\n"
    )
    assert answer(script.format("pass")) == "11/2"
    assert "`S` is set after the pool" in answer(script.format("S = 4"))


def test_a_global_that_is_set_after_a_few_trials_is_not_taken_for_theirs(answer):
    script = "S = 6\ndef play(): return random.randint(1, S)\nr = []\n"
    assert "`S`" in answer(script + "for i in range(50): r.append(play())\nprint(max(r))\nS = 10\n")


def test_a_helper_that_rolls_a_handful_runs_no_trials(answer):
    script = "def d6(): return random.randint(1, 6)\n"
    script += "def throw(n): return [d6() for _ in range(n)]\n"
    assert answer(script + "def hits(n=6): return sum(x > 4 for x in throw(n))\n") == "2"
    assert answer(script + "def mean(k): return sum(throw(k)) / k\n") == "7/2"


ROLL = "import numpy as np\ndef roll(): return random.randint(1, 6)\n"
ROLLS = ROLL + "rolls = [roll() for _ in range(5000)]\n"


@pytest.mark.parametrize(
    "script",
    [
        ROLLS + "final = [roll() if r < 4 else r for r in rolls]",
        ROLLS + "hits = sum(r > 3 for r in rolls)\ndamage = sum(roll() for _ in range(hits))",
        ROLLS + "print(sum(rolls[i] == rolls[i + 1] for i in range(4999)))",
        ROLLS + "print(sum(rolls[i : i + 2] == [6, 6] for i in range(4999)))",
        ROLLS + "b = [roll() for _ in range(5000)]\nprint(sum(rolls[i] > b[i] for i in range(99)))",
        ROLL + "def big(x): return x > 3\nn = 0\nfor _ in range(5000):\n x = roll()\n"
        " if x == 1: continue\n n += big(x) + big(x + 1)",
        ROLLS + "a, b = rolls[:2500], rolls[2500:]\nprint(sum(x > y for x, y in zip(a, b)))",
        ROLLS + "n = 0\nfor i in range(1, 99):\n a = rolls[i - 1]\n b = rolls[i]\n n += a == b",
        ROLLS + "print(sum(rolls.pop() + rolls.pop() == 7 for _ in range(2500)))",
        ROLL + "won = 0\nfor _ in range(50):\n t = 0\n for _ in range(1000): t += roll()\n"
        " won += t > 3500\nprint(won / 50)",
        ROLLS + "def big(x): return x > 3\nprint(sum(big(x) for x in rolls) / 5000)",
        ROLL + "money = 0\nfor _ in range(1000): money += roll()\nprint(money > 3500)",
        ROLLS + "print(np.array(rolls).reshape(-1, 2).sum(axis=1))",
        ROLLS + "more = [roll() for _ in range(5000)]\nprint(np.array(rolls) > np.array(more))",
        ROLLS + "def bet(xs):\n bank = 9\n for x in xs:\n  bank += x - 4\n"
        "  if bank < 0: return 0\n return bank\nbet(rolls)",
        ROLL + "def many(n): return [roll() for _ in range(n)]\na = many(5000)\nzip(a, a[1:])",
        ROLL + "n = 5000\nfor year in range(3): n = sum(roll() > 1 for _ in range(n))",
        ROLL + "n = 0\nfor _ in range(1000):\n n += 1\n if roll() == 6: break",
    ],
)
def test_results_that_are_played_on_or_combined_are_no_trials(answer, script):
    assert "roll alone" in answer(script + "\n")


@pytest.mark.parametrize(
    "script",
    [
        ROLLS + "for r in rolls[:5]: print(r)\nprint(np.mean(rolls), (np.array(rolls) > 3).mean())",
        ROLLS + "seen = [0] * 7\nfor r in rolls: seen[r] += 1\nprint(rolls[len(rolls) - 1])",
        ROLL + "def good(x): return x > 3\nn = t = 0\nfor _ in range(5000):\n"
        " x = roll()\n n += good(x)\n t += x",
        ROLLS + "n = 0\nfor i in range(len(rolls)):\n if rolls[i] > 3: n += rolls[i]",
        ROLLS + "t, means = 0, []\nfor i, r in enumerate(rolls, 1):\n t += r\n means.append(t / i)",
        ROLLS + "means = [sum(rolls[:i]) / i for i in range(1, 99)]",
        ROLL + "def simulate(n=5000): return sum(roll() for _ in range(n)) / n",
    ],
)
def test_results_that_are_only_summed_up_are_trials(answer, script):
    assert answer(script + "\n") == "7/2"


@pytest.mark.parametrize(
    "turn",
    [
        "t += harm(roll())",
        "die = roll()\n t += harm(die)",
        "die = roll()\n same = abs(die)\n first = harm(same)\n t += first",
        "dice = [1, 2, 3, 4, 5, 6]\n random.shuffle(dice)\n t += harm(dice[0])",
    ],
)
def test_the_game_is_the_function_that_makes_a_result_of_the_draws(answer, turn):
    script = ROLL + "def harm(die): return 9 if die > 4 else 0\nt = 0\nfor _ in range(5000):\n "
    assert answer(script + turn + "\n") == "3"


@pytest.mark.parametrize(
    "step", ["dropped += dice.pop(0)", "log.append(dice.pop(0))", "dropped += lowest(dice)"]
)
def test_a_total_whose_term_changes_the_turns_objects_is_a_part_of_the_game(answer, step):
    script = (
        "def throw(): return sorted(random.randint(1, 2) for _ in range(2))\n"
        "def lowest(dice): return dice.pop(0)\n"
        "def score(dice): return sum(dice)\n"
        f"t = dropped = 0\nlog = []\nfor _ in range(5000):\n dice = throw()\n {step}\n"
        " t += score(dice)\n"
    )
    assert ("7/4" if "append" in step else "passes `dropped` on") in answer(script)

"""Two players, and hidden draws, beside every strategy by brute force."""

import itertools
import re
from collections import Counter
from fractions import Fraction
from pathlib import Path

import pytest
from flint import fmpq_mat
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactdelina import Game, InputError, LimitError, choose, simulate
from tests.game.brute import game_of

TURNS = """
def play():
    node = 0
    while node >= 0:
        owner, ways = TABLE[node]
        if owner == 2:
            node = random.choice(ways)
        else:
            node = ways[choose(range(len(ways)), player=owner)]
    return RESULTS[node]
"""
HIDDEN = """
def play():
    while True:
        secret = random.choice(START)
        for turn in range(2):
            move = choose([0, 1], sees=(turn, SHOWS[secret]))
            secret = random.choice(NEXT[secret][move])
            while secret == 3 and random.randint(0, 1):
                secret = random.choice(START)
        if ENDS[secret] is not None:
            return ENDS[secret]
"""
SECRETS = st.lists(st.integers(0, 3), min_size=1, max_size=3)


def game(source, **names):
    return game_of(source, choose=choose, **names)


def value_of(rows, payoffs):
    """Give the mean payoff from node 0 of a chain, where never ending is worth 0."""
    live = set(payoffs)
    while new := {x for x, row in rows.items() if live & set(row)} - live:
        live |= new
    nodes = sorted(live - set(payoffs))
    if 0 not in nodes:
        return 0
    shares = {x: Counter(rows[x]) for x in nodes}
    matrix = [[len(rows[x]) * (x == y) - shares[x][y] for y in nodes] for x in nodes]
    right = [[sum(shares[x][y] * z for y, z in payoffs.items())] for x in nodes]
    found = fmpq_mat(matrix).solve(fmpq_mat(right))[0, 0]
    return Fraction(int(found.p), int(found.q))


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.lists(st.integers(-3, 4), min_size=2, max_size=3)),
        min_size=5,
        max_size=5,
    ),
    st.sampled_from([(True, False, True), (3, 0, 1)]),
)
def test_two_players(table, results):
    table[0] = 2, [*table[0][1], -2, 4]  # the worst result can come up, and player 1 has a turn
    table[4] = 1, table[4][1]
    payoffs = {place - 3: int(x) for place, x in enumerate(results)}
    own = [[x for x, (owner, _) in enumerate(table) if owner == player] for player in (0, 1)]
    plans = [
        [dict(zip(nodes, x, strict=True)) for x in itertools.product(*(table[x][1] for x in nodes))]
        for nodes in own
    ]

    def value(picks):
        return value_of(
            {x: [picks[x]] if x in picks else row[1] for x, row in enumerate(table)}, payoffs
        )

    best = max(min(value(first | second) for second in plans[1]) for first in plans[0])
    made = game(TURNS, TABLE=table, RESULTS=results).maximize()
    assert sum(x * chance.exact for x, chance in made.items()) == best
    # Each side's strategy holds that value against every reply.
    picks = {x.variables["ways"] and tuple(x.variables["ways"]): x for x in made.strategy()}
    if len({tuple(ways) for owner, ways in table if owner < 2}) == len(own[0] + own[1]):
        chosen = [
            {x: table[x][1][getattr(picks.get(tuple(table[x][1])), "best", 0)] for x in nodes}
            for nodes in own
        ]
        assert min(value(chosen[0] | second) for second in plans[1]) == best
        assert max(value(first | chosen[1]) for first in plans[0]) == best


@settings(max_examples=20)
@given(
    SECRETS,
    st.lists(st.integers(0, 1), min_size=4, max_size=4),
    st.lists(st.tuples(SECRETS, SECRETS), min_size=4, max_size=4),
    st.lists(st.sampled_from([True, False, None]), min_size=4, max_size=4),
)
def test_hidden_draws(start, shows, following, ends):
    """A round tells nothing of the next, so one plan for all rounds is best."""
    again = Fraction(start.count(3), 2 * len(start))

    def after(secret, move):
        found = Counter()
        for x in following[secret][move]:
            share = Fraction(1, len(following[secret][move]))
            if x != 3:
                found[x] += share
                continue
            found[3] += share / 2 / (1 - again)
            for y in (y for y in start if y != 3):
                found[y] += share / (2 * len(start)) / (1 - again)
        return found

    def chance(first, second):
        found = Counter()
        for a in start:
            for b, p in after(a, first[shows[a]]).items():
                for c, q in after(b, second[2 * shows[a] + shows[b]]).items():
                    found[ends[c]] += p * q
        return found[True] and found[True] / (found[True] + found[False])

    plans = itertools.product(*(itertools.product([0, 1], repeat=n) for n in (2, 4)))
    assume(best := max(chance(*plan) for plan in plans))
    made = game(HIDDEN, START=start, SHOWS=shows, NEXT=following, ENDS=ends).maximize()
    assert made.probability(True).exact == best


PIG = Path(__file__).parents[2] / "examples/pig_for_two.py"
DOORS = """
def play():
    {}
    pick = choose([0, 1, 2]{})
    opened = random.choice([d for d in range(3) if d != pick and not {test}])
    if choose(["stay", "switch"]{}) == "switch":
        pick = 3 - pick - opened
    return bool({last})
"""
CARS = [
    ("car = random.randrange(3)", "d == car", "car"),
    ("car = np.random.choice(3)", "d == car", "car"),
    ("car, _ = die(), 0", "d == car", "car"),
    ("doors = [0, 0, 0]; doors[random.randrange(3)] = 1", "doors[d]", "doors"),
    ("doors = random.sample([0, 0, 1], 3)", "doors[d]", "doors"),
    ("show = Show()", "d == show.car", "show.car"),
    ("state = {'car': None}; state['car'] = die()", "d == state['car']", "car"),
    ("state = {'car': die()}", "d == state['car']", "car"),
    ("show = Stage(random.randrange(3))", "d in [show.car]", "show.car"),
    ("cars = set(random.sample(range(3), 1))", "d in cars", "cars"),
    ("car = random.randint(1, 3) - 1", "d == car", "car"),
    ("wins = hide()", "wins(d)", "car"),
    ("global car; car = die()", "d == car", "car"),
]
HELPERS = """
from dataclasses import dataclass
def die(): return random.randint(0, 2)
def hide():
    car = die()
    return lambda door: door == car
class Show:
    def __init__(self): self.car = die()
@dataclass
class Stage:
    car: int
"""


def test_a_tie_is_found_though_its_sides_round_apart():
    source = """
    def play():
        if choose(["at once", "in steps"], player=1) == "at once":
            return random.randrange(3) == 0
        for left in range(9, 3, -1):
            if random.randrange(left) == 0:
                return False
        return True
    """
    (move,) = game(source).maximize().strategy()
    assert {move.best, *move.ties} == {"at once", "in steps"}


def test_pig_and_its_simulation():
    made = Game(PIG, goal=10).maximize()
    assert made.probability(True).exact == Fraction(7776, 10961)
    assert {move.player for move in made.strategy()} == {0, 1}
    assert simulate(made, 2000, 1).agrees
    assert "Two players" in str(made)


@pytest.mark.parametrize("aim", ["maximize", "minimize"])
@pytest.mark.parametrize("player", [0, 1])
def test_stalling_counts_against_player_0(aim, player):
    source = f"""
    def play():
        while choose(["wait", "toss"], player={player}) == "wait":
            choose([0, 1], player={1 - player})
        return random.random() < 0.25
    """
    assert getattr(game(source), aim)().forever() == player


@pytest.mark.parametrize(("start", "test", "name"), CARS)
def test_a_car_that_is_not_declared_is_refused_and_one_that_is_stays_hidden(start, test, name):
    tests = {"test": test, "last": re.sub(r"\bd\b", "pick", test)}
    with pytest.raises(InputError, match=f"depends on `[^`]*{name}.*sees="):
        game(HELPERS + DOORS.format(start, "", "", **tests)).maximize().mean()
    made = game(HELPERS + DOORS.format(start, ", sees=()", ", sees=opened", **tests)).maximize()
    assert made.mean().exact == Fraction(2, 3)
    assert {x.best for x in made.strategy() if "opened" in x.variables} == {"switch"}
    assert simulate(made, 500, 1).agrees


@pytest.mark.parametrize(
    ("body", "mean"),
    [
        # What was seen is remembered, even from a `choose` with one option.
        ("x = random.randint(0, 3)\nchoose([0], sees=x)\nreturn choose(range(4), sees=()) == x", 1),
        (
            "x = random.randint(0, 3)\nchoose([0], sees=x % 2)\n"
            "return choose(range(4), sees=()) == x",
            Fraction(1, 2),
        ),
        ("x = random.randint(0, 3)\nreturn choose(range(x + 1), sees=()) == x", 1),
        (
            "d = [1, 1, -1, -1]\nrandom.shuffle(d)\nt = 0\n"
            "while d and choose([0, 1], sees=t): t += d.pop()\nreturn t",
            Fraction(2, 3),
        ),
        (
            "d = [1, 2, 3]\nrandom.shuffle(d)\nreturn d[choose(range(3), sees=d[:1])]",
            Fraction(5, 2),
        ),
        ("d = [1, 2, 3]\nrandom.shuffle(d)\nreturn d[choose(range(3), sees=d)]", 3),
        (
            "xs = [random.random() for _ in range(4)]\nfor i, x in enumerate(xs):\n"
            " if choose([0, 1], sees=x == max(xs[: i + 1])): return x == max(xs)\nreturn False",
            Fraction(11, 24),
        ),
        (
            "x = random.randint(1, 2)\nn = 0\nwhile choose([1, 2], sees=()) != x: n -= 1\nreturn n",
            Fraction(-1, 2),
        ),
        # With an opponent, a count that surely ends is a reward.
        (
            "n, left = 0, 3\nwhile left > 0:\n n += 1\n"
            " left -= choose([1, 2], player=1) * random.randint(0, 1)\nreturn n",
            4,
        ),
        (
            "x = random.randint(1, 6)\nreturn x if choose([0, 1], player=1, sees=x) else 3",
            Fraction(5, 2),
        ),
    ],
)
def test_a_best_mean(body, mean):
    source = "def play():\n" + "".join(f" {line}\n" for line in body.splitlines())
    assert (made := game(source).maximize()).mean().exact == mean
    assert simulate(made, 300, 1).agrees


def test_a_strategy_that_turns_on_what_came_earlier_shows_that():
    source = """
    def play():
        choose([0], sees=(x := random.randint(0, 1)))
        return choose([0, 1], sees=()) == x
    """
    moves = [x for x in game(source).maximize().strategy() if x.line == 4]
    assert {(x.variables["earlier"], x.best) for x in moves} == {
        ("saw 0, chose 0", 0),
        ("saw 1, chose 0", 1),
    }


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        (
            "x = random.randint(0, 1)\nreturn choose([0, 1], player=1, sees=()) == x",
            InputError,
            "`x`.*no hidden draws",
        ),
        (
            "fox = random.randrange(3)\nfor day in range(2):\n"
            " if choose(range(3)) == fox: return True\n fox = (fox + 1) % 3\nreturn False",
            InputError,
            "`fox`.*sees=",
        ),
        (
            "deck = [1, -1].copy()\nrandom.shuffle(deck)\nhole = deck.pop()\n"
            "return hole * choose([0, 1])",
            InputError,
            "`hole`.*sees=",
        ),
        (
            "doors = [0] * 3\ndoors[random.randrange(3)] = 1\n"
            "return doors[choose(range(len(doors)))]",
            InputError,
            "`doors`.*sees=",
        ),
        (
            "def ask(): return choose([0, 1], sees=())\nchoose([0, 1], player=1)\n"
            "return ask() == 0 if random.random() < 0.5 else ask() == 1",
            InputError,
            "no hidden draws",
        ),
        ("return choose([0, 1], player=2)", InputError, "player is 0"),
        ("return choose([0, 1], sees=random.random())", InputError, "finitely many plain values"),
        (
            "p = random.choice([0.25, 0.75])\n"
            "while choose([0, 1], sees=random.random() < p): pass\n"
            "return choose([0.25, 0.75], sees=()) == p",
            LimitError,
            "player's knowledge",
        ),
    ],
)
def test_refused(body, error, words):
    source = "def play():\n" + "".join(f" {line}\n" for line in body.splitlines())
    with pytest.raises(error, match=words):
        game(source).maximize().mean()

"""Formulas for games, beside the numeric solver at rational points."""

import json
from fractions import Fraction
from pathlib import Path

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactdelina import Game, InputError, formula, game_formula
from tests.game.brute import defined

p, q = sympy.symbols("p q")
EXAMPLES = Path(__file__).parents[2] / "examples"
CHAIN = """
def play(p, q):
    node = steps = 0
    while node >= 0:
        kind, ways = TABLE[node]
        steps += kind
        if kind == 0:
            node = ways[random.random() < p]
        elif kind == 1:
            node = random.choices(ways, [p * q, 1 - q, 1])[0]
        elif kind == 2:
            u = random.uniform(0, 2)
            node = ways[0] if u < q else ways[1] if u < q + p * p else ways[2]
        else:
            node = ways[np.random.binomial(2, p / (1 + q))]
    return node, steps
"""
TENNIS = """
def game(p):
    a = b = 0
    while max(a, b) < 4 or abs(a - b) < 2:
        if random.random() < p: a += 1
        else: b += 1
    return a > b
def play(p, q=0.5, first_to=2):
    a = b = 0
    while True:
        if game(p if (a + b + 1) // 2 % 2 else q): a += 1
        else: b += 1
        if a >= first_to and a - b >= 2: return True
        if b >= first_to and b >= a + 2: return False
"""
POINTS = st.fractions(Fraction(1, 20), Fraction(19, 20), max_denominator=20)


def play(body, head=""):
    lines = "".join(f" {line}\n" for line in body.splitlines())
    return defined(f"{head}\ndef play(p):\n{lines}")["play"]


def at(expression, **values):
    found = expression.subs({sympy.Symbol(k): sympy.Rational(str(x)) for k, x in values.items()})
    return Fraction(found.p, found.q)


@settings(max_examples=8)
@given(
    st.lists(
        st.tuples(st.integers(0, 3), st.lists(st.integers(-2, 3), min_size=3, max_size=3)),
        min_size=4,
        max_size=4,
    ),
    POINTS,
    POINTS,
)
def test_chains_with_cycles(table, a, b):
    table[0][1][0] = -1
    # Weights on one and the same value make no draw, and a symbol that is in none is refused.
    assume(all(kind != 1 or len(set(ways)) > 1 for kind, ways in table))
    function = defined(CHAIN, TABLE=table)["play"]
    symbolic, numeric = Game(function, p, q), Game(function, a, b)
    questions = [
        (lambda x: x, "forever", {}, Game.forever),
        (lambda x: x[0], "exactly", {"target": -1}, lambda x: x.probability(-1)),
        (lambda x: x.given()[1], "mean", {}, Game.mean),
        (lambda x: x.given()[1], "variance", {}, Game.variance),
        (lambda x: x[1], "at_most", {"target": 3}, lambda x: x.at_most(3)),
    ]
    for view, quantity, target, ask in questions:
        found = game_formula(view(symbolic), quantity, **target)
        assert found.valid_for.subs({p: sympy.Rational(str(a)), q: sympy.Rational(str(b))})
        assert at(found.expression, p=a, q=b) == ask(view(numeric)).exact


@pytest.mark.parametrize(
    ("body", "mean", "valid_for"),
    [
        (
            "first = True\nwhile random.random() >= p: first = not first\nreturn first",
            1 / (2 - p),
            "0 < p <= 1",
        ),
        ("return np.random.choice(6, p=[p] * 5 + [1 - 5 * p]) == 0", p, "0 < p < 1/5"),
        ("return np.random.binomial(2, 3 * p) == 2", 9 * p**2, "0 < p < 1/3"),
        ("return np.random.multinomial(1, [p, 1 - 3 * p])[0]", p, "0 < p <= 1/3"),
        ("return random.choices([1, 0], [3 * p, 1 - 3 * p])[0]", 3 * p, "0 < p < 1/3"),
        ("if p > 0.25: raise ValueError\nreturn random.random() < p", p, "0 <= p <= 1/4"),
        ("w = np.array([p, 1])\nreturn np.random.choice(2, p=w / w.sum())", 1 / (p + 1), "0 < p"),
        ("return random.random() < 3 * p", 3 * p, "0 <= p <= 1/3"),
        ("return random.random() * 100 < p", p / 100, "0 <= p <= 100"),
        ("return random.random() * (p + 1) < 1", 1 / (p + 1), "0 <= p"),
        ("return random.random() < 2 * p * p", 2 * p**2, "0 <= p < sqrt(2)/2"),
        ("return random.random() < (p if p < 0.5 else 0.5)", p, "0 <= p < 1/2"),
        ("return random.random() < min(p, 0.5)", p, "0 <= p <= 1/2"),
        (
            "u = random.random()\nk = random.randint(1, 2)\nreturn u < p and u < p / k",
            3 * p / 4,
            "0 < p <= 1",
        ),
        ("return p if random.randint(1, 6) == 6 else -1", (p - 5) / 6, "any p"),
        (
            "return (np.random.rand(3) < p).sum() + (random.random() < random.random())",
            3 * p + sympy.S.Half,
            "0 <= p <= 1",
        ),
        (
            "s = [0, 0]\nwhile max(s) < 2 or abs(s[0] - s[1]) < 2: s[random.random() < p] += 1\n"
            "return s[1] > s[0]",
            p**2 / (p**2 + (1 - p) ** 2),
            "0 <= p <= 1",
        ),
    ],
)
def test_a_mean_and_its_range(body, mean, valid_for):
    found = game_formula(Game(play(body), p=p))
    assert sympy.cancel(found.expression - mean) == 0
    assert found.range_text == valid_for


def test_win_by_two_inside_win_by_two():
    function, a, b = defined(TENNIS)["play"], Fraction(3, 5), Fraction(3, 7)
    found = formula(Game(function, p, Fraction(3, 7)), "exactly", target=True)
    x, y = (at(formula(Game(defined(TENNIS)["game"], p)), p=z) for z in (a, b))
    assert (
        at(found, p=a) == Game(function, a, b).mean().exact == x * y / (x * y + (1 - x) * (1 - y))
    )


def test_a_long_ruin():
    body = "m = 20\nwhile 0 < m < 50: m += 1 if random.random() < p else -1\nreturn m == 50"
    odds = Fraction(5, 4)
    assert at(formula(Game(play(body), p)), p=Fraction(4, 9)) == (1 - odds**20) / (1 - odds**50)


def test_a_payoff_that_may_meet_the_target_limits_the_range():
    game = Game(play("return p if random.random() < 0.5 else 1"), p)
    for quantity in "exactly", "at_least":
        found = game_formula(game, quantity, 1)
        assert (found.expression, found.range_text) == (sympy.S.Half, "p < 1")


def test_chances_that_numpy_rejects_are_no_formula():
    with pytest.raises(InputError, match="do not sum to 1"):
        formula(Game(play("return np.random.choice(2, p=[p, p])"), p), "exactly", target=1)


def test_roots():
    found = game_formula(Game(play("return (random.random() < p) != (random.random() < p)"), p))
    assert [x.exact for x in found.roots("3/8")] == [Fraction(1, 4), Fraction(3, 4)]
    assert [x.exact for x in found.roots("1/2")] == [Fraction(1, 2)]
    assert [x.exact for x in found.roots(0)] == [0, 1]
    assert (found.roots(1), found.roots(-1)) == ([], [])
    digits = [str(sympy.N((1 + sign * sympy.sqrt(2) / 2) / 2, 30)) for sign in (-1, 1)]
    assert [x.digits(30) for x in found.roots("1/4")] == digits


@pytest.mark.parametrize(
    "body",
    [
        "return sum(random.randint(0, 1) for _ in range(p))",
        "n = 0\nwhile n < p: n += random.randint(1, 2)\nreturn n",
        "return random.randint(1, 100) <= p",
        "return random.random() < p ** 0.5",
        "return {1: 2}[p]",
        "return [1] * p",
    ],
)
def test_another_use_of_a_symbol_is_refused_at_its_line(body):
    with pytest.raises(InputError, match=r"line [34]: .*no formula"):
        formula(Game(play(body), p))


def test_numbers_are_not_asked_of_symbols():
    with pytest.raises(InputError, match="ask `formula`"):
        Game(play("return random.random() < p"), p).mean()


def test_the_command(cli, tmp_path):
    tennis, plot = str(EXAMPLES / "tennis.py"), tmp_path / "hold.svg"
    found = json.loads(cli("formula", "--game", tennis, "p", "--equals", "75%", "--json")[1])
    wanted = p**4 * (3 - 2 * p) * (4 * p**2 - 8 * p + 5) / (2 * p**2 - 2 * p + 1)
    assert sympy.sympify(found["formula"]) == wanted
    assert found["valid_for"] == "0 <= p <= 1"
    assert [x["value"] for x in found["roots"]] == ["0.60693052172768331529"]
    assert "\\frac" in cli("formula", "--game", tennis, "p", "--latex", "--plot", str(plot))[1]
    assert plot.exists()
    status, _, err = cli("solve", tennis, "p=p")
    assert (status, "formula --game" in err) == (2, True)
    (script := tmp_path / "sim.py").write_text(
        "import random\nP = 0.3\nQ = 1 - P\nn = 0\n"
        "for _ in range(10**5): n += random.random() < P and random.random() < Q\nprint(n / 10**5)"
    )
    assert "Mean: P*(1 - P)" in cli("formula", "--game", str(script), "P")[1]

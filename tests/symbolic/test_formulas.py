import json
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import InputError, Loop, crossings, distribution, formula, loop_formula
from tests.oracles import loops

N, S, T, G, k, q = sympy.symbols("N S T G k q")
one_die = st.recursive(
    st.sampled_from(["dS", "2dSkh1", "3dSkl1", "3dSdl2"]),
    lambda inner: st.builds("{}({})".format, st.sampled_from(["adv", "dis"]), inner),
    max_leaves=1,
).filter(lambda text: text.count("(") <= 3)


def value(expression, **numbers):
    return Fraction(*map(int, expression.subs(numbers).as_numer_denom()))


@settings(max_examples=40)
@given(one_die, st.integers(1, 30), st.integers(0, 29), st.booleans())
def test_one_die(text, sides, n, symbolic):
    numeric, n = text.replace("S", str(sides)), 1 + n % sides
    roll = distribution(numeric)
    expected = {
        "mean": roll.mean(),
        "variance": roll.variance(),
        "exactly": roll.probability(n),
        "at_least": roll.at_least(n),
    }
    for quantity, truth in expected.items():
        assert value(formula(text if symbolic else numeric, quantity), S=sides, N=n) == truth


@settings(max_examples=30)
@given(
    st.lists(
        st.sampled_from(["3dS", "2 * dS", "4dF", "d8", "7", "-adv(dS)"]), min_size=1, max_size=4
    ),
    st.sampled_from([" + ", " - "]),
    st.integers(1, 12),
)
def test_sums(terms, sign, sides):
    text = sign.join(terms)
    roll = distribution(text.replace("S", str(sides)))
    assert value(formula(text), S=sides) == roll.mean()
    assert value(formula(text, "variance"), S=sides) == roll.variance()


def test_known_forms():
    assert sympy.simplify(formula("adv(dS)") - (S + 1) * (4 * S - 1) / (6 * S)) == 0
    assert sympy.expand(formula("adv(d20)", "exactly") - (2 * N - 1) / 400) == 0
    (n,) = crossings("dis(adv(dS))", "dS")
    assert sympy.expand((n - 1) / S - (sympy.sqrt(5) - 1) / 2) == 0
    assert crossings("adv(d12)", "d20") == [sympy.Rational(41, 5)]


@settings(max_examples=25)
@given(one_die, one_die)
def test_the_winner_changes_just_at_the_crossings(first, second):
    a, b = (distribution(text.replace("S", "211")) for text in (first, second))
    if a == b:
        with pytest.raises(InputError):
            crossings(first, second)
        return
    ahead = {n: a.at_least(n) > b.at_least(n) for n in range(2, 212)}
    changes = [n for n in range(2, 211) if ahead[n] != ahead[n + 1]]
    found = [int(n.subs(S, 211)) for n in crossings(first, second)]
    assert [n for n in found if 2 <= n < 211] == changes


@settings(max_examples=60)
@given(loops(sides=1000, guides=10**4), st.integers(1, 80))
def test_the_product_evaluates_to_the_right_digits(loop, digits):
    expected = Decimal(loop.forever().digits(digits))
    assert Decimal(str(formula(loop).evalf(digits))) == expected
    symbolic = loop_formula(sides="S", copies=loop.copies)
    numbers = {T: loop.threshold, G: loop.guides, S: loop.sides}
    assert Decimal(str(symbolic.evalf(digits, subs=numbers))) == expected


def test_the_product_inside_other_expressions():
    expected = sympy.Float(Loop(20, 1).stops().digits(70), 70)
    assert abs((1 - formula(Loop(20, 1))).evalf(50) - expected) < 1e-49
    inside = (2 * loop_formula()).evalf(50, subs={T: 20, G: 1})
    assert abs(inside / 2 / (1 - expected) - 1) < 1e-48
    assert sympy.latex(formula(Loop(15, 1))).startswith(r"\prod_{k=1}^{\infty}")
    assert formula(Loop(1, 1)) == 1


@settings(max_examples=15)
@given(st.integers(0, 6), st.integers(1, 3), st.integers(1, 5))
def test_stages_and_series(guides, copies, roll):
    loop = Loop(2, guides, sides=1000, copies=copies)
    assert value(formula(loop, "stage"), k=roll) == loop.stop_chance(roll)
    series = formula(loop, "series")
    cut = value(series.removeO(), q=sympy.Rational(1, 1000))
    slack = 20 * value(series.getO().expr, q=sympy.Rational(1, 1000))
    assert cut - slack < loop.forever() < cut + slack
    euler = value(
        loop_formula(copies=copies, quantity="series"), G=guides, q=sympy.Rational(1, 1000)
    )
    assert euler < loop.forever() < euler + Fraction(2, 1000 ** (4 * (guides + 1) + 6 * copies))


@pytest.mark.parametrize("text", ["4d6kh3", "d6!", "d6*d6", "d6/2", "d6ro1", "adv(2d6)", "(d4)d6"])
def test_other_forms_say_which_have_a_formula(text):
    with pytest.raises(InputError, match="nesting of adv and dis"):
        formula(text)


def test_the_command(cli):
    assert "Mean: (S + 1)*(4*S - 1)/(6*S)" in cli("formula", "adv(dS)")[1]
    assert "0.61803398874989484820" in cli("formula", "dis(adv(dS))", "dS")[1]
    assert "do not cross" in cli("formula", "adv(dS)", "dS")[1]
    result = json.loads(cli("formula", "--loop", "T", "G", "--latex", "--json")[1])
    assert result["forever"].startswith(r"\prod")
    for words in (["--loop", 99, "G"], ["999dSkh1"], ["dS", "d6"], []):
        assert cli("formula", *words)[0] == 2


def test_no_other_command_imports_sympy():
    code = (
        "import sys, importlib; from exactdelina.cli.commands import COMMANDS\n"
        "for name in COMMANDS.keys() - {'formula'}:\n"
        "    importlib.import_module('exactdelina.cli.' + name)\n"
        "assert not {'sympy', 'matplotlib'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

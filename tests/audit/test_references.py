"""Auditing against any game, beside recurrences that are worked out by hand."""

import json
import math
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from exactdelina import (
    ExactDelinaError,
    Game,
    Loop,
    Program,
    Real,
    UndecidedError,
    cross_check,
)
from exactdelina.game.game import questions_of
from exactdelina.game.queries.sharing import Question, shared_answers

ROOT = Path(__file__).parents[2]
COUNTDOWN, RISK = (str(ROOT / f"examples/{name}.py") for name in ("countdown", "risk"))
PRIME = 998244353


def throws(n, one=1.0):
    means = [0 * one] * 6
    for _ in range(n):
        means.append(one + sum(means[-6:]) / 6)
    return means[-1]


def exact(n):
    return throws(n, Fraction(1))


def script(folder, text, name="solver.py"):
    (path := folder / name).write_text(text)
    return path


def test_a_function_is_held_to_a_game():
    shared = {"reference": lambda n: Game(COUNTDOWN, n).mean(), "inputs": range(1, 15)}
    assert cross_check(throws, **shared, rel_tol="1e-14").checked == 14
    assert cross_check(exact, **shared, abs_tol=0).ok
    report = cross_check(lambda n: throws(n) + 1e-8 * (n == 9), **shared)
    [failure] = report.failures
    assert (failure.where, failure.threshold, failure.expected) == ("n=9", None, exact(9))


@pytest.mark.parametrize(
    ("solver", "cause"),
    [(lambda n: throws(n + 1), "n + 1"), (lambda n: throws(n) - 1, "too few"), (lambda n: n, None)],
)
def test_a_cause_is_named_only_if_it_fits(solver, cause):
    report = cross_check(solver, reference=exact, inputs=range(1, 30))
    assert not report.ok
    assert cause in report.diagnosis if cause else report.diagnosis is None


@pytest.mark.parametrize(
    ("truth", "answer", "options", "ok"),
    [
        (Fraction(-1, 3), -1 / 3, {"ulps": 0.5}, True),
        (Fraction(-1, 3), 1 / 3, {}, False),
        (Fraction(-2, 3), "-0.666", {"printed": True}, True),
        (Fraction(-2, 3), "-0.668", {"printed": True}, False),
        (Real(2).sqrt() * 10**6, math.sqrt(2) * 10**6, {"rel_tol": "1e-15"}, True),
        (Real(2).sqrt() * 10**6, 1414213.56, {}, False),
        (-Real(2).sqrt(), -math.sqrt(2), {"ulps": 0.5}, True),
        (Real(2).sqrt() ** 2, 2, {}, True),
        (math.inf, math.inf, {}, True),
        (math.inf, 1e308, {}, False),
        (math.inf, -math.inf, {}, False),
        (Fraction(5), math.inf, {}, False),
        (0, 1e-300, {"rel_tol": 1e-3}, False),
        (Fraction(1, 2), 4, {"mod": 7}, True),
        (Fraction(1, 2), -3, {"mod": 7}, False),
        (Fraction(1, 2), 0.5, {"mod": 7}, False),
    ],
)
def test_any_true_value(truth, answer, options, ok):
    report = cross_check(lambda _: answer, reference=lambda _: truth, inputs=[1], **options)
    assert report.ok is ok
    assert str(report).startswith("PASS" if ok else "FAIL")


def test_a_solver_cannot_change_the_references_input():
    def first(items):
        items.sort()
        return items[0]

    report = cross_check(first, reference=lambda items: items[0], inputs=[[1, 2], [2, 1], [9, 5]])
    assert len(report.failures) == 2


@pytest.mark.parametrize("name", ["t.csv", "t.json"])
def test_equal_inputs_of_different_types(cli, tmp_path, name):
    text = "import random\ndef f(a): return len(repr(a)) + random.randint(0, 1)"
    game = "--game", script(tmp_path, text), "a=1,1.0,True,0.5"
    assert cli("table", *game, "--output", tmp_path / name)[0] == 0
    assert [cli("audit", *game[:n], "--table", tmp_path / name)[0] for n in (2, 3)] == [0, 0]


def test_what_cannot_be_settled_is_not_passed():
    two = (Loop(15, 1).forever() + 1).sqrt() ** 2 / (Loop(15, 1).forever() + 1) * 2
    with pytest.raises(UndecidedError, match="n=1"):
        cross_check(lambda n: 2, reference=lambda n: two, inputs=[1], abs_tol=0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"reference": throws, "inputs": [1]}, "not proved"),
        ({"reference": exact}, "give the inputs"),
        ({"reference": exact, "inputs": []}, "no inputs"),
        ({"reference": exact, "inputs": [(1,), (1, 2)]}, "different lengths"),
        ({"inputs": [1]}, "need a reference"),
        ({"reference": exact, "inputs": [1], "guides": [1]}, "Delina's"),
        ({"reference": exact, "inputs": [2], "mod": 6}, "no inverse"),
        ({"reference": exact, "inputs": [2], "mod": 7, "abs_tol": 1}, "tolerance"),
    ],
)
def test_bad_requests(options, words):
    with pytest.raises(ExactDelinaError, match=words):
        cross_check(throws, **options)


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("is_counted", [False, True])
def test_programs_need_no_wrapper(tmp_path, batch, is_counted):
    text = "import sys\nwords = iter(sys.stdin.read().split())\n"
    cases = "range(int(next(words)))" if is_counted else "range(99)"
    text += f"for case, m, n in zip({cases}, words, words):\n"
    text += "    print(f'Case #{case + 1}:', int(n) / int(m))\n"
    command = [sys.executable, "-S", script(tmp_path, text)]
    inputs = [{"n": n, "m": m} for n in (1, 5) for m in (3, 7)]
    program = Program(command, batch=batch, input="{m}\n{n}")
    report = cross_check(program, reference=lambda n, m: Fraction(n, m), inputs=inputs)
    assert (report.ok, report.checked, bool(report.notes)) == (True, 4, is_counted)


def test_modular_answers(cli, tmp_path):
    text = f"""
def solve(n, P={PRIME}):
    means = [0] * 6
    for _ in range(n):
        means.append((1 + sum(means[-6:]) * pow(6, -1, P)) % P)
    return means[-1] + (n == 77)
"""
    solver = f"{script(tmp_path, text)}:solve"
    words = "audit", "--game", COUNTDOWN, "n=1..200", "--mod", PRIME, "--python", solver
    status, out, _ = cli(*words, "--json")
    assert (status, [x["where"] for x in json.loads(out)["failures"]]) == (1, ["n=77"])


WALK = """
import random

def walk(at, top, name="a"):
    steps = 0
    while 0 < at < top:
        at += random.choice([-1, 1, 2])
        steps += random.randint(1, 2)
    while at == top + 1 == 6:
        random.random()
    return steps
"""


@pytest.mark.parametrize(
    "question",
    [("mean",), ("variance",), ("forever",), ("at_least", (4,)), ("probability", (3,))],
    ids=lambda x: x[0],
)
def test_shared_states_give_each_input_its_own_answer(tmp_path, question):
    path, question = str(script(tmp_path, WALK)), Question(*question)
    tops = (4, 6) if question.name in ("mean", "variance") else (4, 5, 6)
    points = [{"at": at, "top": top} for top in tops for at in range(7)]
    found = shared_answers(questions_of(Game(path, at=3, top=6)), [question], points, False)
    found = {place: answer for place, (answer,) in found.items()}
    alone = [getattr(Game(path, **x), question.name)(*question.arguments) for x in points]
    assert list(found.values()) == alone


def test_an_input_with_no_mean_is_named(cli, tmp_path):
    status, _, err = cli("table", "--game", script(tmp_path, WALK), "at=0..4", "top=4,5")
    assert status == 2
    assert "for at=1 top=5: the game never ends" in err


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        *((name, ("--mod", PRIME)) for name in ("values.csv", "values.json", "cases")),
        ("values.csv", ()),
        ("values.json", ("--quantity", "variance")),
        ("cases", ()),
    ],
)
def test_exports_are_read_back(cli, tmp_path, name, flags):
    game = "--game", script(tmp_path, WALK), "at=2", "top=4", "name=x,1/2,'=a b',(1,2)"
    form = ("--format", "cases") * (name == "cases")
    assert cli("table", *game, *flags, *form, "--output", tmp_path / name)[0] == 0
    status, out, _ = cli("audit", *game, *flags, "--table", tmp_path / name)
    assert (status, out[:12]) == (0, "PASS: 4 of 4")
    other = (
        ("--quantity", "forever") if not flags else ("--at-least", 3, *flags[:2] * (PRIME in flags))
    )
    assert cli("audit", *game, *other, "--table", tmp_path / name)[0] == 1


def test_the_exported_cases(cli, tmp_path):
    words = "--format", "cases", "--input", r"1\n{n}", "--digits", 5, "--output", tmp_path / "x"
    assert cli("table", "--game", COUNTDOWN, "n=2,3", *words)[0] == 0
    files = {path.name: path.read_text() for path in (tmp_path / "x").glob("case002.*")}
    assert files == {"case002.in": "1\n3\n", "case002.ans": "1.3611\n", "case002.out": "1.3611\n"}


@pytest.mark.parametrize("name", ["game_table_v1.csv", "game_table_v1.json"])
def test_stored_tables_still_open(cli, name):
    words = "--chance-of", "True", "--printed", "--table", ROOT / "tests/data" / name
    assert cli("audit", "--game", RISK, *words)[1].startswith("PASS: 6 of 6")


def test_a_table_of_one_games_results(cli, tmp_path):
    table = script(tmp_path, "throws,chance\n1,2/3\n2,11/36\n3,1/36\n", "table.csv")
    assert cli("audit", "--game", COUNTDOWN, "n=3", "--table", table)[1].startswith("PASS: 3 of 3")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("audit --mod 7 -- true", "--mod goes with --game"),
        ("audit --game GAME n=1 -T 3 -- true", "Delina's"),
        ("audit --game GAME k=1..9 -- true", "does not depend on k"),
        ("audit --game GAME n=1 --input {m} -- true", "no value for {m}"),
        ("audit --game GAME n=1 --dice d6 --table x", "does not go with --dice"),
        ("audit --samples x", "needs --dice"),
        ("audit --dice d6 --samples x --abs 1", "does not go with --samples"),
        ("table --game GAME n=1 --input {n}", "--format cases"),
        ("table --game GAME n=2 --mod 6", "for n=2"),
        ("table --game GAME n=1..400 m=1..400", "limit"),
    ],
)
def test_bad_commands(cli, words, cause):
    status, out, err = cli(*(COUNTDOWN if x == "GAME" else x for x in words.split()))
    assert (status, out) == (2, "")
    assert cause in err

"""A verdict that could mislead says what went wrong, and what to do."""

import sys
from fractions import Fraction

import pytest

from exactdelina import InputError, Program, cross_check, cross_check_dice, distribution


def test_a_bare_zero_is_not_a_truncation(cli):
    zeros = "sh", "-c", "while read x; do echo 0; done"
    status, out, _ = cli("audit", "--printed", "-T", "2-20", "-G", "1-3", "--batch", "--", *zeros)
    assert (status, out[:14]) == (1, "FAIL: 57 of 57")


def test_a_bare_number_is_held_to_its_column():
    truths = {1: Fraction(1, 3), 2: Fraction(1, 10**4), 3: Fraction(1, 50)}
    answers = {1: "0.333", 2: "0", 3: "0"}
    report = cross_check(answers.get, reference=truths.get, inputs=truths.keys(), printed=True)
    assert [x.got for x in report.failures] == ["0"]
    assert report.failures[0].expected == Fraction(1, 50)


def test_doubles_written_by_repr(tmp_path):
    rows = (f"{k},{float(p)!r}\n" for k, p in distribution("3d6").items())
    (path := tmp_path / "table.csv").write_text("".join(rows))
    report = cross_check_dice("3d6", path, ulps=0.5)
    assert (report.ok, report.correctly_rounded) == (True, 16)


def test_an_underflow_is_the_nearest_double():
    tiny = Fraction(5, 10**325)
    report = cross_check(lambda _: 0.0, reference=lambda _: tiny, inputs=[1], rel_tol="1e-9")
    assert not report.ok
    assert "double nearest" in report.notes[0]


def test_a_solver_that_stops_at_a_small_factor():
    def solve(t, g):
        q, product = (t - 1) / 20, 1.0
        f = q ** (g + 1)
        while f > 1e-9:
            product, f = product * (1 - f), f * q
        return product

    assert "1e-9" in cross_check(solve, thresholds=[17, 20]).diagnosis


def test_a_batch_of_one_case(cli):
    out = cli("audit", "-T", "1", "-G", "1-6", "--batch", "--", "sh", "-c", "read x; echo 1")[1]
    assert "leave out --batch" in out


@pytest.mark.parametrize(("name", "advice"), [("tc.py", "--python"), ("Delina.cpp", "++")])
def test_source_given_as_a_program(cli, tmp_path, monkeypatch, name, advice):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text("")
    status, _, err = cli("audit", name)
    assert status == 2
    assert advice in err


def test_the_line_of_an_error_that_matters(cli):
    lines = "Error: Could not find or load main class Missing\\nCaused by: it was elsewhere"
    out = cli("audit", "-T", "2", "-G", "1", "--", sys.executable, "-c", f"exit('{lines}')")[1]
    assert "Could not find" in out


def test_a_users_module_does_not_hide_ours(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "numbers.py").write_text("raise SystemExit(9)")
    (tmp_path / "solver.py").write_text("def solve(t, g): return 1.0")
    assert cli("audit", "-T", "1", "-G", "1-3", "--python", "solver.py:solve")[0] == 0


@pytest.mark.parametrize("zero", ["0.", "0.e0", "-0."])
def test_a_zero_with_a_point_has_no_places(zero):
    options = {"reference": lambda n: Fraction(1, n), "inputs": [2, 3], "printed": True}
    assert len(cross_check(lambda _: zero, **options).failures) == 2


def test_the_default_is_relative_where_zero_would_pass():
    tiny = {"reference": lambda n: Fraction(1, 6**n), "inputs": range(12, 41)}
    report = cross_check(lambda n: 0, **tiny)
    assert len(report.failures) == 29
    assert "relative 1e-9, as an absolute one would pass 0" in str(report)
    assert cross_check(lambda n: 6.0**-n, **tiny).ok
    assert cross_check(lambda n: 0, **tiny, abs_tol="1e-9").ok
    assert "absolute 1e-9" in str(cross_check(lambda n: 0, **tiny | {"inputs": range(11, 41)}))
    assert cross_check(lambda n: 1e-17, reference=lambda n: 0, inputs=[1]).ok
    assert not cross_check_dice("20d6", {120: 0, 119: 0}).ok
    assert not cross_check(lambda t, g: 0, thresholds=[100], guides=[0], sides=100).ok


def test_an_input_with_the_length_of_a_list():
    code = "n = int(input()); a = input().split(); print(sum(map(int, a)) * (n == len(a)))"
    options = {"reference": lambda a: sum(a), "inputs": [[1, 2], [3, 4, 5]]}
    assert cross_check(Program([sys.executable, "-c", code], input="{len(a)}\n{a}"), **options).ok
    for field in "{size(a)}", "{len(b)}", "{a[0]}", "{a:>3}":
        with pytest.raises(InputError, match="the input has no value for"):
            cross_check(Program(["true"], input=f"{field} {{a}}"), **options)
    with pytest.raises(InputError, match="n is no list"):
        cross_check(Program(["true"], input="{len(n)}"), reference=lambda n: n, inputs=[1])

import csv
import io
import json
from fractions import Fraction

import pytest

from exactdelina import InputTypeError, compare, d, distribution, plot_distributions, simulate

GAME = """
import random
BONUS = 0
def helper(n):
    return sum(random.randint(0, 1) for _ in range(n))
def play(n, m=1, word="a"):
    if n == 3:
        return random.gauss(0, 1)
    return helper(n) * 6 // m + BONUS
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.py").write_text(GAME)


def exact_cells(out):
    rows = json.loads(out)["rows"]
    return [[cell["answer"] and cell["answer"]["exact"] for cell in row["answers"]] for row in rows]


def test_pool_size_by_difficulty(cli):
    words = "dice", "{n}d10!cs>=8", "--for", "n=1..10", "--at-least", "1..5"
    lines = cli(*words)[1].splitlines()
    assert (len(lines), lines[4].split()[:3]) == (13, ["2", "51.00%", "13.20%"])
    expected = [
        [str(distribution(f"{n}d10!cs>=8").at_least(k)) for k in range(1, 6)] for n in range(1, 11)
    ]
    assert exact_cells(cli(*words, "--json")[1]) == expected
    assert exact_cells(cli(*words, "--json", "--jobs", "2")[1]) == expected


def test_a_failed_cell_is_marked_and_the_rest_are_kept(cli):
    status, out, _ = cli("solve", "game.py", "n=1..4", "m=1,2", "--at-least", "6")
    assert status == 2
    assert out.splitlines()[4:7] == [
        "2      75.00%      25.00%",
        "3  failed [1]  failed [1]",
        "4      93.75%      68.75%",
    ]
    assert "[1] game.py, line 8: `gauss`" in out


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_rows_do_not_leak_into_each_other(cli, jobs):
    out = cli("solve", "game.py", "n=2", "m=1,0,2", "--at-least", "6", "--json", "--jobs", jobs)[1]
    assert exact_cells(out) == [["3/4", "0"], ["0", "1"], ["1/4", "0"]]
    out = cli("solve", "game.py", "n=2", "BONUS=0..10..5", "--json", "--jobs", jobs)[1]
    assert [row[0] for row in exact_cells(out)] == ["6", "11", "16"]


def test_a_missing_result_is_0_only_where_that_is_proved(cli, tmp_path):
    (tmp_path / "odd.py").write_text(
        "import random\n"
        "def play(n):\n"
        "    if n < 2: return random.choice([[True, 'a'], [1, None]][n])\n"
        "    while random.randint(0, 1): n += 1\n"
        "    return 'a' if n * n == 10_000 else 'b'\n"
    )
    rows = json.loads(cli("solve", "odd.py", "n=0..2", "--json")[1])["rows"]
    assert [cell["target"] for cell in rows[0]["answers"]] == [True, "a", None, "b"]
    assert [cell["answer"]["exact"] for cell in rows[1]["answers"]] == ["1/2", "0", "1/2", "0"]
    rare = rows[2]["answers"][1]["answer"]
    assert Fraction(rare["lower"]) <= Fraction(1, 2**99) <= Fraction(rare["upper"])


def test_a_sign_is_kept(cli):
    out = cli("dice", "d6{m}", "--for", "m=+1,-2", "--json")[1]
    assert [row[0] for row in exact_cells(out)] == ["9/2", "3/2"]


def test_csv_is_safe_in_a_spreadsheet(cli):
    out = cli(
        "solve", "game.py", "n=1", "word='=1+1',1/2,-3", "--chance-of", "6", "--csv", "--mod", "7"
    )[1]
    assert list(csv.reader(io.StringIO(out))) == [
        ["word", "Chance of 6", "Chance of 6 (fraction)", "Chance of 6 (mod 7)", "error"],
        *([word, "0.5" + "0" * 19, "'1/2", "4", ""] for word in ("'=1+1", "'1/2", "-3")),
    ]


def test_tables_are_plotted(cli, tmp_path):
    assert cli("dice", "{n}d6", "--for", "n=1..4", "--at-least", "4,8", "--plot", "a.svg")[0] == 0
    assert cli("solve", "game.py", "n=1..2", "m=1..3", "--plot", "b.svg")[0] == 0
    assert "At least 8" in (tmp_path / "a.svg").read_text()
    assert "<image" in (tmp_path / "b.svg").read_text()


def test_compare_over_a_parameter(cli):
    out = cli("compare", "flat=d20+{k}", "adv(d20)", "--for", "k=-1..3..4", "--json")[1]
    assert [row[:2] for row in exact_cells(out)] == [["19/2", "553/40"], ["27/2", "553/40"]]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("dice {n}d6 --for n=5..1", "empty or runs backward"),
        ("dice {n}d6 --for n=1..5..0", "empty or runs backward"),
        ("dice {n}d6 --for n=", "a value is missing"),
        ("dice {n}d6 --for n=1..", "is no range"),
        ("dice {n}d6 --for m=1..3", "no roll has {m}"),
        ("dice {n}d{m} --for n=1..3", "{m} is an unknown parameter"),
        ("dice {n}d6 --for n=1..999999999", "100,000 cells"),
        ("dice {n}d6 --for n=1..1000 --at-least 1..101", "100,000 cells"),
        ("dice {n}d6 --for n=1..2 --jobs 0", "jobs"),
        ("solve game.py x=1..3", "does not depend on x"),
        ("dice d6 --mod 1", "modulus"),
        ("table 5d10cs>=8", "dice --for"),
    ],
)
def test_bad_tables_get_one_line(cli, words, cause):
    status, out, err = cli(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_digits_and_modulus(cli):
    out = cli(
        "dice",
        "d{1,2,10}",
        "--mod",
        "998244353",
        "--digits",
        "10",
        "--at-least",
        "1",
        "--at-least",
        "3",
    )[1]
    assert "Mean 4.333333333 (13/3) ≡ 332748122 (mod 998244353)" in out
    assert "At least 1: 100%" in out
    assert "At least 3: 33.33% (0.3333333333, 1/3) ≡ 332748118" in out
    assert "no value mod 3" in cli("dice", "d3", "--at-most", "1", "--mod", "3")[1]
    found = json.loads(cli("solve", "game.py", "n=2", "m=4", "--mod", "11", "--json")[1])
    assert (found["mean"]["exact"], found["mean"]["mod"]) == ("5/4", 4)


def test_no_fraction_is_cut(cli):
    assert "..." not in cli("dice", "1000d6")[1] + cli("compare", "50d6kh9", "40d8kh7")[1]
    row = next(csv.DictReader(io.StringIO(cli("dice", "d4", "--csv")[1])))
    assert (row["at_least"], float(row["at_least_decimal"])) == ("1", 1)


def test_compare_has_names_targets_and_csv(cli):
    out = cli("compare", "great sword=2d6", "d12", "d6=3")[1]
    assert "Best mean: great sword" in out
    assert "At least 9        27.78%  33.33%" in out
    rows = list(csv.DictReader(io.StringIO(cli("compare", "a=2d6", "d12", "--csv")[1])))
    assert (rows[0]["question"], rows[-1]["target"], rows[-1]["a (fraction)"]) == (
        "mean",
        "12",
        "'1/36",
    )
    assert compare("d4", axe=d(12)).best_mean == ("axe",)


def test_many_long_labels_are_whole_and_told_apart():
    rolls = [
        f"2d6ro<=2 + d4 + d6 + d8 + d10 + d12 + d20 + 3d4kh2 + 2d8kl1 + {n}" for n in range(10)
    ]
    lines = plot_distributions(*rolls).get_lines()
    assert [line.get_label().replace("\n", " ").partition(",")[0] for line in lines] == rolls
    assert len({(line.get_color(), line.get_linestyle()) for line in lines}) == 10


def test_a_distribution_in_python():
    assert "5/36" in str(d(6) + d(6))
    with pytest.raises(InputTypeError, match=r"at_least\(15\)"):
        assert d(20) + 7 >= 15
    assert d(6).sum_of(d(4)) == distribution("(d4)d6")
    assert d(6).explode().sum_of(d(2)).mean() == Fraction(63, 10)
    assert simulate(d(6).sum_of(d(4)), seed=1).agrees


@pytest.mark.parametrize("question", [[], ["--at-least", "3"]])
@pytest.mark.parametrize("end", ["count", "count > 2", "count if start != 4 else 1 // 0"])
def test_rows_that_share_a_chain_are_as_they_are_alone(cli, tmp_path, question, end):
    (tmp_path / "down.py").write_text(
        "import random\ndef play(start):\n n, count = start, 0\n while n > 0:\n"
        f"  n -= random.randint(1, 3)\n  count += 1\n return {end}\n"
    )

    def rows(values):
        out = cli("solve", "down.py", f"start={values}", *question, "--csv")[1]
        return [{k: x for k, x in row.items() if x} for row in csv.DictReader(io.StringIO(out))]

    assert rows("1..8")[3:7] == rows("4..7")


def test_a_slow_cell_among_chances_is_marked_alone(cli, tmp_path, short_of_work):
    (path := tmp_path / "g.py").write_text(
        "import random\n"
        "def f(n):\n"
        "    a = b = 0\n"
        "    while a * a + b * b < n:\n"
        "        a, b = a + random.randint(-1, 1), b + random.randint(-1, 1)\n"
        "    return a > 0\n"
    )
    status, out, _ = cli("solve", path, "n=1,1000000000")
    header, quick, slow = (x.split(None, 1) for x in out.splitlines()[2:5])
    assert (status, header[1], quick[1]) == (3, "Chance of True", "37.50%")
    assert slow[1] == "failed [1]"
    assert "another kind" not in out

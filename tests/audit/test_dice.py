"""Someone's chances for a roll: mappings, functions, rollers, and tables in many shapes."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

from exactdelina import Game, InputError, cross_check_dice, distribution

TWO = {
    k: Fraction(n, 36) for k, n in sorted(Counter(map(sum, product(range(1, 7), repeat=2))).items())
}


def test_mappings_and_functions():
    assert cross_check_dice("2d6", {k: float(p) for k, p in TWO.items()}, ulps=0.5).ok
    assert cross_check_dice("2d6", lambda k: (6 - abs(k - 7)) / 36).checked == 11
    assert cross_check_dice("d6", lambda k: (7 - k) / 6, kind="at-least").ok
    report = cross_check_dice("2d6", TWO | {7: 0.17, 13: 0.01})
    assert [x.where for x in report.failures] == ["13", "7"]


@pytest.mark.parametrize("text", ["2d3kl1 + 5", "2d2ro1"])
def test_the_d20_package_is_exact(text, monkeypatch):
    d20 = pytest.importorskip("d20")
    if "ro" in text:  # it rerolls in the order of a set of dice
        monkeypatch.setattr(d20.Die, "__hash__", lambda die: 0)
    assert cross_check_dice(text, Game(lambda: d20.roll(text).total)).max_abs_error == 0


def test_a_rollers_rare_slip_is_found():
    def nearly():
        return 1 if random.randrange(10**4) == 0 else random.randint(1, 6)

    def raising():
        return [1, 2, 3, 4, 5, 6][random.randint(1, 6)]

    assert len(cross_check_dice("d6", nearly).failures) == 6
    wheres = [x.where.split(" at ")[0] for x in cross_check_dice("d6", raising).failures]
    assert sorted(wheres) == ["1", "IndexError"]


def exploding(most):
    total = 0
    for _ in range(most):
        total += (face := random.randint(1, 6))
        if face < 6:
            break
    return total


def test_an_endless_roller():
    def endless():
        total = 0
        while (face := random.randint(1, 6)) == 6:
            total += 6
        return total + face

    assert cross_check_dice("d6!", endless).ok
    assert "2" in cross_check_dice("d6!", lambda: exploding(3)).diagnosis


@pytest.fixture
def audit(tmp_path):
    def run(text, roll="d4", **options):
        (path := tmp_path / "table.txt").write_text(text, "utf-8")
        return cross_check_dice(roll, path, **options)

    return run


def test_what_is_missing_is_said(audit):
    report = audit("total,chance\n3,1/216\n18,1/216\n", "3d6")
    assert report.ok
    assert "Only 2 of the 16 outcomes" in str(report)
    assert "4 to 17" in " ".join(report.notes)


@pytest.mark.parametrize(
    ("name", "chances", "reading"),
    [
        ("chance of more than", "3/4 1/2 1/4 0", "more than"),
        ("P(X < n)", "0 1/4 1/2 3/4", "less than"),
        ("no more than", "1/4 1/2 3/4 1", "at most"),
        ("greater than or equal", "1 3/4 1/2 1/4", "at least"),
        ("chance", "1/4 1/4 1/4 1/4", "exactly"),
    ],
)
def test_each_column_is_read_by_its_name(audit, name, chances, reading):
    report = audit(
        f"roll,{name}\n" + "".join(f"{k},{p}\n" for k, p in enumerate(chances.split(), 1))
    )
    assert report.ok
    assert f"chance of {reading} that" in " ".join(report.notes)


ROWS = "".join(f"| {k} | 25% |\n" for k in range(1, 5))
ANYDICE = (
    '"output 1",3.5,1.7,1,6\n#,%\n1,50\n2,50\n\n"my d4",2.5,1.1,1,4\n#,%\n1,25\n2,25\n3,25\n4,25\n'
)


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (
            f"Here it is, as you asked:\n\n| Roll | Chance |\n|--|--|\n{ROWS}\nGood luck, 4 all!\n",
            None,
        ),
        ("Summe,Wahrscheinlichkeit\n1,0.25\n2,0.25\n3,0.25\n4,0.25\n", "Wahrscheinlichkeit"),
        ("".join(f"{k}: 1 of 4 (25.0%)\n" for k in range(1, 5)), None),
        ("roll,chance\npips,%\n1,25\n2,25\n3,25\n4,25\n", None),
        ('So:\n```json\n{"1": 0.25, "2": 0.25, "3": 0.25, "4": 0.25}\n```\n', None),
        (ANYDICE, "my d4"),
    ],
)
def test_shapes_of_table(audit, text, column):
    assert audit(text, column=column).ok
    assert not audit(text, "d5", column=column).ok


@pytest.mark.parametrize(
    ("text", "cause"),
    [(ANYDICE, "'output 1', 'my d4'"), ("roll,count\n1,250\n2,240\n", "check_samples")],
)
def test_tables_that_need_a_word(audit, text, cause):
    with pytest.raises(InputError, match=cause):
        audit(text)


def test_causes(audit):
    assert "kind='at-least'" in audit("1,1\n2,0.75\n3,0.5\n4,0.25\n").diagnosis
    cut = "".join(f"{k},{float(p)}\n" for k, p in distribution("d6!", depth=2).items())
    assert "depth=2" in audit(cut, "d6!").diagnosis

import csv
import json
import os
import subprocess
import sys
from fractions import Fraction

import pytest

from exactdelina import distribution
from exactdelina.dice.distribution import law_of
from exactdelina.reports import listing


def test_json_and_csv_give_everything(cli):
    result = json.loads(cli("dice", "ADV(1d20)", "--at-least", 11, "--json")[1])
    assert (result["notation"], result["mean"]["exact"]) == ("adv(d20)", "553/40")
    assert result["asked"][0]["chance"]["exact"] == "3/4"
    assert not result.keys() & {"moments", "at_least", "at_least_target"}
    assert result["probabilities"]["20"] == "39/400"
    for text in ("300d6", "d4! - d4!"):
        rows = csv.DictReader(cli("dice", text, "--csv")[1].splitlines())
        assert sum(Fraction(row["probability"]) for row in rows) == 1


def test_an_endless_listing_states_what_remains(cli):
    assert "≥ 24   1/1296" in cli("dice", "d6!")[1]
    result = json.loads(cli("dice", "d6!", "--json")[1])
    assert (
        1 - sum(map(Fraction, result["probabilities"].values()))
        == Fraction(result["remaining"])
        > 0
    )
    assert "cut at depth 2" in cli("dice", "d6!*d6!", "--depth", 2)[1]


@pytest.mark.parametrize("text", ["5", "1000d6", "d1000", "d30*d30*999", "-9d20!", "d99!-d99!"])
def test_rows_cover_everything_once(text):
    rows = listing.rows(law_of(distribution(text)), 100)
    assert sum(row.chance for row in rows) == 1
    assert len(rows) <= 102


def test_a_narrow_ascii_terminal():
    env = os.environ | {"PYTHONIOENCODING": "ascii", "COLUMNS": "44"}
    words = [sys.executable, "-m", "exactdelina", "dice", "1000d6"]
    lines = subprocess.run(words, env=env, capture_output=True, check=True).stdout.splitlines()
    assert len(lines) < 60
    assert max(map(len, lines)) <= 44
    assert b"####" in lines[len(lines) // 2]


def test_tiny_chances_and_near_certainties(cli):
    out = cli("dice", "20d6", "--at-least", 120, "--at-most", 119)[1]
    assert "At least 120: 2.7e-14%" in out
    assert "At most 119: >99.99%" in out


def test_a_leading_minus_is_not_an_option(cli):
    assert "At least -2: 33.33%" in cli("dice", "-d6", "--at-least", "-2")[1]


def test_compare(cli):
    rolls = "d20", "adv(dis(d20))", "dis(adv(d20))"
    out = cli("compare", *rolls)[1]
    assert out.startswith("Best mean: dis(adv(d20))")
    assert "2 to 13   dis(adv(d20))" in out
    result = json.loads(cli("compare", *rolls, "--json")[1])
    assert result["best_by_target"][-1] == {"first": 14, "last": 20, "best": ["d20"]}


@pytest.mark.parametrize("words", ["dice 2d", "dice d1!", "dice d6 --at-least x", "compare d6"])
def test_bad_input(cli, words):
    status, out, err = cli(*words.split())
    assert (status, out) == (2, "")
    assert err.startswith("exactdelina: error: ")

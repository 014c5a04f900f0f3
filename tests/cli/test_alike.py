"""The same idea has the same flag, and the same JSON, in every command."""

import json
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest

from exactdelina.cli.commands import COMMANDS

GAME = """
import random
from exactdelina import choose, roll
def die(sides=6):
    return random.randint(1, sides)
def pair():
    return random.randint(1, 2), random.randint(3, 4)
def pick():
    return random.randint(1, choose([4, 8]))
def noted():
    return roll("/r d4")
def fragile():
    return 1 // random.randint(0, 1)
def word():
    return random.choice(["game[k]", "depth=N"])
"""
PROVED = {"exact", "value", "lower", "upper"}


@pytest.fixture
def data(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.py").write_text(GAME)
    Path("rolls.txt").write_text("1\n2\n3\n4\n")
    Path("d4.csv").write_text("outcome,chance\n1,0.25\n2,0.25\n3,0.25\n4,0.25\n")
    return lambda *words: json.loads(cli(*words, "--json")[1])


def test_the_page_lists_where_each_flag_is(cli):
    page = (Path(__file__).parents[2] / "docs/commands.md").read_text("utf-8")
    helps = {name: cli(name, "--help")[1].partition("\n\n")[0] for name in COMMANDS}
    rows, listed = re.findall(r"^\| (`--.*?) \| .* \| (.*) \|$", page, re.MULTILINE), set()
    assert len(rows) > 10
    for flags, where in rows:
        named = set(re.findall(r"`(\w+)", where))
        if not where.startswith("The same"):
            listed = set(COMMANDS) - named if where.startswith("all") else named
        for flag in re.findall(r"`(--[\w-]+)", flags):
            assert {x for x in COMMANDS if re.search(rf"{flag}[ \]]", helps[x])} == listed, flag


def test_one_question_has_one_answer(data):
    question = "--at-least", 5, "--mod", 7, "--digits", 4
    chance = {"exact": "1/3", "value": "0.3333", "lower": "0.3333", "upper": "0.3334", "mod": 5}
    asked = {"question": "at_least", "target": 5}
    for words in ("dice", "d6"), ("solve", "g.py:die"):
        assert data(*words, *question)["asked"] == [asked | {"chance": chance}]
    (row,) = data("compare", "a=d6", "b=g.py:die", *question)["asked"]
    assert row == asked | {"chance": {"a": chance, "b": chance}}
    for words in ("dice", "d{n}", "--for", "n=6,8"), ("solve", "g.py:die", "sides=6,8"):
        (cell,) = data(*words, *question)["rows"][0]["answers"]
        assert cell == asked | {"subject": None, "answer": chance, "error": None}


def test_moments_and_chances_are_proved_numbers(data):
    solved = data("solve", "g.py:die")
    for name in "mean", "variance":
        assert data("dice", "d6")[name] == data("compare", "d6", "d8")[name]["d6"] == solved[name]
    assert data("dice", "10000000d6")["mean"].keys() == PROVED
    for subject in ("--dice", "d6"), ("--game", "g.py:die"):
        first = data("audit", *subject, "--samples", "rolls.txt")["outcomes"][0]
        assert first["chance"] == solved["results"][0]["chance"]


def test_a_game_is_named_alike(data):
    solved = data("solve", "g.py:die", "sides=4")
    for words in ("sides=4", "--seed", 1), ("--seed", 1, "sides=4"):
        played = data("simulate", "--game", "g.py:die", *words)
        assert (played["game"], played["arguments"]) == (solved["game"], {"sides": 4})
        assert (played["exact"], played["ok"]) == ("5/2", True)
    for words in ("solve", "g.py:fragile"), ("simulate", "--game", "g.py:fragile"):
        assert [error["name"] for error in data(*words)["errors"]] == ["ZeroDivisionError"]


@pytest.mark.parametrize(
    "words",
    [
        ("dice", "/r d4"),
        ("dice", "/r d{n}", "--for", "n=4,6"),
        ("compare", "/r d4", "d6"),
        ("compare", "g.py:noted", "d6"),
        ("solve", "g.py:noted"),
        ("simulate", "/r d4"),
        ("simulate", "--game", "g.py:noted", "--trials", 50),
        ("audit", "--dice", "/r d4", "--table", "d4.csv"),
        ("audit", "--dice", "d4", "--python", "g.py:noted"),
        ("audit", "--dice", "/r d4", "--samples", "rolls.txt"),
        ("audit", "--game", "g.py:noted", "--samples", "rolls.txt"),
        ("audit", "--game", "g.py:noted", "--table", "d4.csv"),
        ("audit", "--game", "g.py:noted", "--", "echo", "2.5"),
    ],
    ids=lambda words: " ".join(map(str, words)),
)
def test_a_note_is_shown_once_and_is_in_the_json(cli, data, words):
    note = "Passed over '/r'."
    assert "".join(cli(*words)[1:]).count(note) == 1
    assert note in json.loads(cli(words[0], "--json", *words[1:])[1])["notes"]


def test_a_comparison_takes_the_flags_of_games(cli, data):
    assert data("compare", "a=g.py:pick", "d6", "--maximize")["mean"]["a"]["exact"] == "9/2"
    assert data("compare", "a=g.py:pair", "d6", "--part", 1)["mean"]["a"]["exact"] == "7/2"
    assert "goes with a game" in cli("compare", "d4", "d6", "--part", 1)[2]


def test_values_are_written_alike(cli, data):
    assert [row["G"] for row in data("table", "-T", 15, "-G", "0..10..5")["rows"]] == [0, 5, 10]
    assert cli("table", "-G", "0..10..0")[0] == 2
    words = "table", "--game", "g.py:pair", "--chance-of"
    assert Fraction(data(*words, "(1,3)")["rows"][0]["probability"]) == Fraction(1, 4)
    assert "takes one value" in cli(*words, "1,3")[2]


def test_a_table_takes_the_flag_for_csv(cli, data):
    assert cli("table", "-T", 15, "-G", 1, "--csv", "--output", "t.json")[0] == 0
    assert Path("t.json").read_text().startswith("T,G,probability\n")
    assert "disagree" in cli("table", "--csv", "--json")[2]


def test_advice_names_flags_and_results_stay_as_they_are(cli, data):
    words = "audit", "--dice", "d4", "--table", "tails.csv"
    Path("tails.csv").write_text("1,1\n2,0.75\n3,0.5\n4,0.25\n")
    assert "(add --kind 'at-least')" in data(*words)["diagnosis"]
    assert "(add --kind 'at-least')" in cli(*words)[1]
    assert (
        "--depth N"
        in data("dice", "d6! * d{n}", "--for", "n=4,6!")["rows"][1]["answers"][0]["error"]
    )
    assert {"'game[k]'", "'depth=N'"} <= set(cli("solve", "g.py:word")[1].split())


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
def test_a_table_may_come_through_a_pipe(data, path):
    command = [sys.executable, "-m", "exactdelina", "audit", "--game", "g.py:die", "sides=4"]
    done = subprocess.run(
        [*command, "--table", path], input=Path("d4.csv").read_bytes(), capture_output=True
    )
    assert done.stdout.startswith(b"PASS: 4 of 4"), done.stderr

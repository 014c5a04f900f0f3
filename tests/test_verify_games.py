"""Certificates of games: each is accepted, and none with a number changed is."""

import json
import random
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdelina import Game, choose, verify
from exactdelina.reports.certificate import certificate_text

ROOT = Path(__file__).parents[1]
FIXTURE = ROOT / "tests/data/game_certificate_v1.json"


def status_of(text):
    try:
        return verify.verify_game(json.loads(text), verify.MAX_WORK)[0]
    except ValueError:
        return verify.MALFORMED


def mixed():
    """A count, an exception and a trap."""
    at = total = 0
    while at < 2:
        at += random.choice([-1, 1, 1]) if at else 1
        total += random.choice([2, -3])
    face = random.randint(0, 3)
    while face == 3:
        random.random()
    face = 1 / face
    return total


def words():
    return random.choice([("a", 1), ("a", 2), None, 7])


def best():
    face = random.randint(1, 4)
    return face if choose(["keep", "roll"], sees=face) == "keep" else random.randint(1, 4)


def recursive(n=4):
    return 0 if n <= 0 else 1 + recursive(n - random.randint(1, 2))


GAMES = {
    "mixed": lambda: Game(mixed),
    "words": lambda: Game(words),
    "best": lambda: Game(best).maximize(),
    "recursive": lambda: Game(recursive),
    "constant": lambda: Game(lambda: Fraction(1, 3)),
    "craps": lambda: Game(str(ROOT / "examples/craps.py"))[1],
}


@pytest.mark.parametrize("name", GAMES)
def test_changing_any_number_is_caught(name):
    text = certificate_text(GAMES[name]())
    assert status_of(text) == verify.HOLDS
    numbers = list(re.compile("[0-9]+").finditer(text, text.index('"chances"')))
    assert len(numbers) > 4
    for found in numbers:
        for other in int(found[0]) + 1, int(found[0]) - 1:
            changed = f"{text[: found.start()]}{other}{text[found.end() :]}"
            assert status_of(changed) in (verify.FALSE, verify.MALFORMED), changed


def test_the_claims_of_a_game_that_may_fail():
    document = json.loads(certificate_text(Game(mixed)))
    assert document["chances"] == {
        "returns a number": "1/2",
        "raises ZeroDivisionError": "1/4",
        "never ends": "1/4",
    }
    assert document["mean"] == "-3/2"  # three steps on average, of −1/2 each


@settings(max_examples=25)
@given(
    st.lists(
        st.lists(st.tuples(st.integers(0, 5), st.integers(-2, 2)), min_size=1, max_size=3),
        min_size=4,
        max_size=4,
    )
)
def test_any_chain_verifies(rows):
    def play():
        at = total = 0
        while at < 4:
            at, gain = random.choice(rows[at])
            total += gain
        return total

    assert status_of(certificate_text(Game(play))) == verify.HOLDS


def test_a_solution_that_is_not_the_only_one():
    states = [
        {"visits": "1", "edges": [[1, "1"]]},
        {"visits": "1", "result": "done"},
        {"visits": "5", "edges": [[2, "1"]]},
    ]
    verdict = verify.verify_game({"states": states, "chances": {"done": "1"}}, verify.MAX_WORK)
    assert verdict == (verify.FALSE, "some state cannot reach an ending")


@pytest.mark.parametrize(
    "change",
    [
        {"states": []},
        {"states": [1]},
        {"chances": []},
        {"mean": 3.5},
        {"version": 2},
        {"states": [{"visits": "1"}]},
        {"states": [{"visits": "1/0", "result": "a"}]},
        {"states": [{"visits": "1", "edges": [[9, "1"]]}]},
        {"states": [{"visits": "1", "edges": [7]}]},
    ],
)
def test_malformed(cli, tmp_path, change):
    (path := tmp_path / "c.json").write_text(json.dumps(json.loads(FIXTURE.read_text()) | change))
    status, _, err = cli("verify", path)
    assert status == 2
    assert "is not a certificate" in err


def test_the_work_limit():
    assert verify.check(str(FIXTURE), 10)[0] == verify.TOO_MUCH_WORK


def test_the_stored_certificate_with_the_checker_alone(tmp_path):
    (copy := tmp_path / "verify.py").write_text(Path(verify.__file__).read_text("utf-8"), "utf-8")
    run = subprocess.run([sys.executable, "-IS", copy, FIXTURE], capture_output=True, text=True)
    assert (run.returncode, run.stdout[:8]) == (0, "VERIFIED")
    assert "not the reading of the Python" in run.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [("amoeba.py", "endless"), ("craps.py", "--part"), ("risk.py attackers=1,2", "one game")],
)
def test_no_file_is_left_by_a_refusal(cli, tmp_path, words, cause):
    name, *values = words.split()
    status, _, err = cli(
        "solve", ROOT / "examples" / name, *values, "--certificate", tmp_path / "c"
    )
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert cause in err


def test_a_file_is_not_replaced(cli, tmp_path):
    (path := tmp_path / "c").write_text("mine")
    words = "solve", ROOT / "examples/countdown.py", "n=3", "--certificate", path
    assert (cli(*words)[0], path.read_text()) == (2, "mine")
    assert (cli(*words, "--force")[0], cli("verify", path)[0]) == (0, 0)

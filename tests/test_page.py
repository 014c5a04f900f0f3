"""The library's side of the web page, and its limits where no thread can be started."""

import inspect
import json
import sys
import threading
from contextlib import suppress
from fractions import Fraction

import pytest

from exactdelina import Game, LimitError, budget, distribution
from exactdelina.base import ticks
from exactdelina.base.watchdog import watched
from exactdelina.page import answers
from exactdelina.page.packages import Awaited

DUEL = """
import random
SIDES, other = 6, 1
BONUS = 2
def duel(n, edge=1, *, name="a"):
    return sum(random.randint(1, SIDES) for _ in range(n)) + edge + BONUS
"""


def ask(*words, form="view", source=None, progress=None, **more):
    files = {"game.py": source} if source else {}
    question = {"words": words, "files": files, "form": form, **more}
    return json.loads(answers.answer(json.dumps(question), progress))


@pytest.mark.parametrize("question", ["probability", "at_least", "at_most"])
def test_the_table_and_chart_of_a_roll(question):
    reply, roll = ask("dice", "hit = d4!", question=question), distribution("d4!")
    chart, (_, *rows) = reply["chart"], reply["blocks"][1]["rows"]
    assert chart["title"].startswith("hit")
    assert chart["places"][:5] == [1, 2, 3, 4, 5]  # with its gap
    assert chart["series"][0]["heights"] == [
        float(getattr(roll, question)(int(x))) for x in chart["places"]
    ]
    assert all(Fraction(x[1]) == getattr(roll, question)(int(x[0])) for x in rows[:-1])


def test_very_many_outcomes_are_charted_in_ranges():
    chart = ask("dice", "d100*d100")["chart"]
    assert ".." in chart["labels"][0]
    assert sum(chart["series"][0]["heights"]) == pytest.approx(1)


def test_numbers_past_a_double_leave_the_answer_standing():
    reply = ask("solve", "game.py", "n=1", f"edge={10**400},{10**401}", source=DUEL)
    assert (reply["chart"], len(reply["blocks"][1]["rows"])) == (None, 3)


def test_a_heat_map_lies_as_its_table_does():
    reply = ask("solve", "game.py", "n=1..2", "edge=0..2", "--at-least=7", source=DUEL)
    chart, (header, *rows) = reply["chart"], reply["blocks"][1]["rows"]
    assert (chart["kind"], chart["down"], chart["across"]) == ("heat", "n", "edge")
    assert [chart["down"], *chart["labels"]] == header
    assert [[x["name"], *x["texts"]] for x in chart["series"]] == rows


@pytest.mark.parametrize(
    ("more", "now"), [("", ""), ("print(sum(duel(3) for _ in range(9999)) / 9999)", "3")]
)
def test_inputs(more, now):
    found = ask("game.py", form="inputs", source=DUEL + more)["inputs"]
    assert found["functions"] == ["duel"]
    values = {x["name"]: x["now"] for x in found["values"]}
    assert values == {"n": now, "edge": "1", "name": "'a'", "BONUS": "2"}


def test_limits_on_what_is_shown_and_saved(monkeypatch):
    monkeypatch.setattr(answers, "MOST_ROWS", 4)
    monkeypatch.setattr(answers, "MOST_CELLS", 30)
    assert "2 more rows" in ask("dice", "d6")["blocks"][-1]["lines"][0]
    assert len(ask("dice", "d6", form="csv")["rows"]) == 7
    assert "run the command" in ask("dice", "d7", form="csv")["error"]
    assert "--digits" in ask("dice", "d6", "--digits")["error"]


def test_an_import_that_is_caught_still_asks_for_its_package(monkeypatch):
    monkeypatch.setattr(sys, "meta_path", sys.meta_path[:])
    awaited = Awaited(["not_yet_here"])
    source = DUEL + "try:\n    import not_yet_here\nexcept:\n    BONUS = 0"
    reply = awaited.reply(lambda: json.dumps(ask("solve", "game.py", "n=1", source=source)))
    assert json.loads(reply) == {"needs": "not_yet_here"}
    assert awaited.reply(lambda: "{}") == "{}"


@pytest.mark.parametrize("line", ["import os, numpy as np", "from numpy.random import randint"])
def test_numpy_is_refused_where_its_integers_are_narrow(monkeypatch, line):
    words, source = ("solve", "game.py", "n=1"), f"\n{line}{DUEL}"
    assert "error" not in ask(*words, source=source)
    monkeypatch.setattr("exactdelina.page.narrow.IS_NARROW", True)
    assert "line 2: NumPy's integers" in ask(*words, source=source)["error"]


@pytest.fixture
def no_threads(monkeypatch):
    def start(thread):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threading.Thread, "start", start)
    yield
    assert not ticks._calls


def endless():
    """A generator is run as it is, so only an interruption ends this."""
    while True:
        yield False


def test_the_budget_without_threads(no_threads):
    with pytest.raises(LimitError, match=r"0\.2 seconds"), budget(0.2):
        Game(lambda: any(endless())).mean()
    assert Game(lambda: 3).mean() == 3


def test_an_interruption_that_is_swallowed_comes_again(no_threads):
    def stubborn():
        for _ in range(3):
            with suppress(BaseException):
                any(endless())
        return "went on"

    with pytest.raises(TimeoutError):
        watched(stubborn, lambda: True, TimeoutError)


def test_progress_without_threads(no_threads):
    steps, source = set(), f"{inspect.getsource(endless)}\ndef f():\n    return any(endless())"
    reply = ask(
        "solve", "game.py:f", "--seconds=0.5", source=source, progress=lambda x, _: steps.add(x)
    )
    assert "not fit" in reply["error"]
    assert "Solving" in steps

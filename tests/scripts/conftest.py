import json
import textwrap
from argparse import Namespace

import pytest

from exactdelina import ExactDelinaError, budget
from exactdelina.base.spelling import as_flags
from exactdelina.cli.game_options import game
from exactdelina.reports.game import GameReport


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Write files, by name, in a folder that is the current one."""
    monkeypatch.chdir(tmp_path)

    def write(**files):
        for name, text in files.items():
            path = tmp_path / (name if "." in name else f"{name}.py")
            path.parent.mkdir(exist_ok=True)
            path.write_text(textwrap.dedent(text))
        return tmp_path

    return write


@pytest.fixture
def answer(folder):
    """Give the mean of the `Game` of a script that has `random` at line 1, or its error message."""

    def solve(text, *words, name="", part=None, **files):
        folder(sim="import random\n" + textwrap.dedent(text).lstrip("\n"), **files)
        try:
            with budget(30), as_flags():
                found = GameReport(game(f"sim.py{name}", words, Namespace(part=part))).data()
        except ExactDelinaError as error:
            return str(error)
        assert not found["notes"]
        return found["mean"]["exact"]

    return solve


@pytest.fixture
def report(cli, folder):
    """Give the JSON for a script that has `random` and `die` at line 1, or its error message."""

    def solve(text, *words, **files):
        start = "import random; die = lambda: random.randint(1, 6)\n"
        folder(sim=start + textwrap.dedent(text).lstrip("\n"), **files)
        status, out, err = cli("solve", "sim.py", *words, "--json", "--seconds", "10")
        assert status in (0, 2), err
        return err if status else json.loads(out)

    return solve

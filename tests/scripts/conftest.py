import json
import textwrap

import pytest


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
def answer(cli, folder):
    """Give the mean of a script that has `random` imported at line 1, or its error message."""

    def solve(text, *words, name="", **files):
        folder(sim="import random\n" + textwrap.dedent(text).lstrip("\n"), **files)
        status, out, err = cli("solve", f"sim.py{name}", *words, "--json", "--seconds", "30")
        assert status in (0, 2), err
        if status:
            assert not out
            return err
        found = json.loads(out)
        assert not found["notes"]
        return found["mean"]["exact"]

    return solve

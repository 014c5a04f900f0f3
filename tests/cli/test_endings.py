"""However a command ends, it says why, exits with the right status and leaves nothing."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from exactdelina import verify
from exactdelina.cli import dice
from exactdelina.cli.commands import COMMANDS

CERTIFICATE = Path(__file__).parents[1] / "data/certificate_v1.json"
COMMAND = [sys.executable, "-m", "exactdelina"]
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and devices")


def shell(line, before=""):
    script = f"{before} {shlex.join(COMMAND)} {line}"
    return subprocess.run(["bash", "-c", script], capture_output=True, text=True)


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_takes_seconds(cli, name):
    assert "--seconds" in cli(name, "--help")[1]


@pytest.mark.parametrize(
    "words",
    [
        ["formula", "dis(16d20kh1)", "adv(16d19kl1)"],
        ["dice", "20d20!>=11kh8"],
        ["table", "-G", "1-40000"],
        ["audit", "--", "sleep", "5"],
    ],
)
def test_a_refusal_says_how_to_raise_the_limit(cli, words):
    status, out, err = cli(words[0], "--seconds", 0.3, *words[1:])
    assert (status, out) == (2, "")
    assert err.endswith("--seconds N\n")


def test_flags_stand_for_pythons_arguments(cli):
    assert "with --depth N" in cli("dice", "d6! * d6!")[2]


@linux
def test_closed_and_full_streams():
    assert shell(f"verify {CERTIFICATE} >&-").returncode == 0
    assert "0.14105" in shell("forever 15 1 2>&-").stdout
    assert shell("forever 15 1 >/dev/full").returncode == 2
    assert shell("forever 0 1 2>/dev/full").returncode == 2


@linux
def test_a_plot_that_does_not_fit_on_the_disk(tmp_path):
    # Under this cap, Python would leave its compiled modules cut short.
    limits = "export PYTHONDONTWRITEBYTECODE=1; trap '' XFSZ; ulimit -f 2;"
    done = shell(f"dice d6 --plot {tmp_path}/d.pdf", limits)
    assert (done.returncode, os.listdir(tmp_path)) == (2, [])
    assert "cannot write" in done.stderr


@linux
@pytest.mark.parametrize("line", ["forever 20 1 --digits 10000000", "dice 9000d6ro1 --at-least 9"])
def test_a_cap_on_memory_is_heeded(line):
    done = shell(line, "ulimit -v 250000;")
    assert (done.returncode, "ulimit" in done.stderr) == (2, True)


def test_a_bug_does_not_look_like_a_failed_check(cli, monkeypatch):
    monkeypatch.setattr(dice, "run", lambda _: 1 / 0)
    status, _, err = cli("dice", "d6")
    assert (status, "bug in exactdelina" in err) == (70, True)


@linux
def test_terminating_an_export_leaves_nothing(tmp_path):
    words = ["table", "-G", "1-40000", "--output", tmp_path / "t.csv"]
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE) as process:
        while not os.listdir(tmp_path) and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 130
    assert not os.listdir(tmp_path)


def test_a_candidates_escape_codes_are_shown_as_text(cli, tmp_path):
    (tmp_path / "bad.py").write_text('raise ValueError("\\x1b[31m")')
    err = cli("audit", "--python", f"{tmp_path}/bad.py:f")[2]
    assert ("\x1b" in err, r"\x1b[31m" in err) == (False, True)


def test_one_of_a_thing_is_singular(cli, tmp_path):
    assert "Wrote 1 value to" in cli("table", "-T", 2, "-G", 1, "--output", tmp_path / "t.csv")[2]
    assert "1 of 1 answer passes" in cli("audit", "--table", tmp_path / "t.csv")[1]


def test_the_checker_runs_alone_on_an_old_python():
    found = [shutil.which("python3.9"), *Path.home().glob(".pyenv/versions/3.9*/bin/python")]
    for python in filter(None, found):
        if not subprocess.run([python, "-V"], capture_output=True).returncode:
            done = subprocess.run([python, "-I", verify.__file__, CERTIFICATE], capture_output=True)
            assert done.stdout.startswith(b"VERIFIED")
            return
    pytest.skip("needs Python 3.9")


@linux
@pytest.mark.parametrize(
    "words", [["dice", "20d20!>=11kh9"], ["formula", "dis(16d20kh1)", "adv(16d19kl1)"]]
)
def test_any_long_command_shows_a_bar(words):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    with subprocess.Popen([*COMMAND, *words, "--seconds", "99"], stderr=theirs) as process:
        os.close(theirs)
        drawn = os.read(ours, 1000)
        process.kill()
    os.close(ours)
    assert drawn.count(b"|") >= 2

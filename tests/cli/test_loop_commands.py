import json
import os
import signal
import subprocess
import sys
from fractions import Fraction

import pytest

from exactdelina import Loop, __version__

COMMAND = [sys.executable, "-m", "exactdelina"]


def test_forever_says_what_is_proved(cli):
    status, out, _ = cli("forever", 2, 100, "--digits", 5, "--round", "down")
    assert status == 0
    for part in ("0.99999\n", "1 − 4.15e-132", "lower bound"):
        assert part in out


def test_forever_json(cli):
    result = json.loads(cli("forever", 15, 1, "--digits", 5, "--stops", "--json")[1])
    expected = ["0.85895", "0.85894", "0.85895", "cauchy"]
    assert [result[key] for key in ("value", "lower", "upper", "method")] == expected


def test_stages_are_short_on_screen_and_whole_in_json(cli):
    out = cli("stages", 15, 1, "--rolls", 120)[1]
    assert max(map(len, out.splitlines())) <= 90
    assert "after 41 successes" in out
    rows = json.loads(cli("stages", 15, 1, "--rolls", 120, "--json")[1])["stages"]
    assert Fraction(rows[40]["reached"]) == Loop(15, 1).survival(40)
    assert len(rows[-1]["reached"]) > 10_000


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("stages 21 1", "never falls"),
        ("stages 1 1", "from the start"),
        ("stages 15 1 --copies 0", "never falls"),
        ("stages 20 1000000000000000", "(19/20)^1000000000000001"),
        ("stages 1000000000 5 --sides 1000000000 --json", '"rolls_until_safe": 345'),
        ("forever 1 1", "exact"),
        ("--version", __version__),
    ],
)
def test_edges(cli, words, part):
    status, out, _ = cli(*words.split())
    assert status == 0
    assert part in out


@pytest.mark.parametrize(
    "words",
    [
        "forever 0 1",
        "forever 15 -1",
        "forever 15.5 1",
        "forever 15 1 --digits 0",
        "forever 15 1 --digits 10000001",
        "forever 15",
        "forever 1000000000 100000000 --sides 1000000000 --digits 1000000",
        "stages 15 1 --rolls 1000000000",
        "stages 15 1 --risk lots",
        "nonsense",
    ],
)
def test_bad_input_is_one_line(cli, words):
    status, out, err = cli(*words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_ascii_stream():
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, "forever", "2", "100"], env=env, capture_output=True)
    assert b"~ 1 - 4.15e-132" in done.stdout


def test_closed_pipe():
    words = [*COMMAND, "forever", "2", "1", "--digits", "300000"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_progress_on_a_terminal_then_ctrl_c():
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    words = [*COMMAND, "forever", "20", "1", "--digits", "10000000"]
    with subprocess.Popen(
        words,
        stdout=subprocess.PIPE,
        stderr=theirs,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        assert b"Summing" in os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == (b"", 130)
    assert b"Traceback" not in os.read(ours, 10_000)
    os.close(ours)


def test_forever_loads_no_heavy_package():
    code = (
        "import sys; from exactdelina.cli.main import main; main(['forever', '15', '1']); "
        "sys.exit(len({'sympy', 'numpy', 'matplotlib', 'tqdm'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0

"""A command that is stuck inside one long call is still ended, and says why."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
COMMAND = [sys.executable, "-m", "exactdelina"]


def started(tmp_path, work, *words):
    text = f"import random, re, select\ndef play():\n    return random.randint(1, 2) + bool({work})"
    (tmp_path / "game.py").write_text(text)
    command = *COMMAND, "solve", "game.py", *words
    return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)


def stuck_child(process):
    while not (found := psutil.Process(process.pid).children()) or found[0].cpu_times().user < 2:
        time.sleep(0.05)
    return found[0]


@pytest.mark.parametrize(
    "work",
    ["sum(range(10**13))", "re.match('(a+)+$', 'a' * 90 + 'b')", "select.select([], [], [])"],
)
def test_the_time_limit(tmp_path, work):
    process = started(tmp_path, work, "--seconds", "1")
    assert process.communicate(timeout=60)[1].endswith("--seconds N\n")
    assert process.returncode == 2


@pytest.mark.slow
def test_time_in_which_it_cannot_run_is_not_counted(tmp_path):
    process = started(tmp_path, "sum(range(3 * 10**6))", "--seconds", "2")
    while not (children := psutil.Process(process.pid).children()):
        time.sleep(0.01)
    children[0].suspend()
    time.sleep(4)
    children[0].resume()
    assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)


def test_the_memory_limit(tmp_path):
    process = started(tmp_path, "list(range(10**8))", "--megabytes", "100")
    assert "100 MB" in process.communicate(timeout=60)[1]
    assert process.returncode == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process(tmp_path, number):
    process = started(tmp_path, "sum(range(10**13))")
    child = stuck_child(process)
    process.send_signal(number)
    process.communicate(timeout=20)  # the pipe is open until the child has ended too
    assert process.returncode == (130 if number == signal.SIGINT else -number)
    with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
        child.wait(1)
    with suppress(psutil.NoSuchProcess):  # nothing may collect an orphan here
        assert child.status() == psutil.STATUS_ZOMBIE


def test_one_huge_fraction_in_a_certificate(tmp_path):
    with open(os.path.join(os.path.dirname(__file__), "../data/game_certificate_v1.json")) as file:
        document = json.load(file)
    document["states"][0]["visits"] = "7" * 3 * 10**6 + "/" + "3" * 3 * 10**6 + "1"
    (path := tmp_path / "huge.json").write_text(json.dumps(document))
    done = subprocess.run([*COMMAND, "verify", path, "--seconds", "1"], timeout=20)
    assert done.returncode == 3

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from exactdelina import InputError, Program, cross_check

EXAMPLES = Path(__file__).parents[2] / "docs/examples"

# With T = 1 the answer is 1. G picks the misbehaviour.
SOLVER = """
import os, sys
def solve(t, g):
    if g == 3: raise ValueError("no good")
    if g == 5: os._exit(7)
    if g == 7: os.kill(os.getpid(), 9)
    while g == 9: pass
    while g == 11: print("x" * 9999, end="")
    if g == 13: return "garbage"
    if g == 15: sys.exit(0)
    return 1.0
if __name__ == "__main__":
    for line in sys.stdin:
        print(solve(*map(int, line.split())))
"""


def python(code, **options):
    return Program([sys.executable, "-IS", "-c", code], **options)


@pytest.mark.parametrize(
    "mode", ["function", "each", pytest.param("batch", marks=pytest.mark.slow)]
)
def test_each_misbehaviour_fails_its_own_input(cli, tmp_path, mode):
    path = tmp_path / "my solver.py"
    path.write_text(SOLVER)
    candidate = ["--python", f"{path}:solve"]
    if mode != "function":  # -I also makes its output buffered
        candidate = [*["--batch"] * (mode == "batch"), "--", sys.executable, "-IS", path]
    status, out, _ = cli("audit", "-T", 1, "-G", "1-16", "--timeout", 2, "--json", *candidate)
    result = json.loads(out)
    reasons = {failure["guides"]: failure["reason"] for failure in result["failures"]}
    assert (status, result["checked"], sorted(reasons)) == (1, 16, [3, 5, 7, 9, 11, 13, 15])
    for g, part in {
        3: "no good",
        5: "status 7",
        7: "crashed",
        9: "timed out",
        13: "garbage",
    }.items():
        assert part in reasons[g]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("print(1)", "ended without"),
        ("while True: print(1)", "more lines"),
        ("import sys\nfor i, _ in enumerate(sys.stdin): assert i < 20; print(1)", "but not alone"),
    ],
)
def test_batches_that_go_wrong(code, reason):
    report = cross_check(python(code, batch=True), thresholds=[1], guides=range(30))
    assert reason in report.failures[0].reason


def test_giving_up_needs_more_than_one_bad_threshold():
    assert cross_check(Program(["false"])).skipped == 1988
    assert cross_check(lambda t, g: 1 / (t - 1)).checked == 2000


def alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def eventually(condition):
    for _ in range(1000):
        if condition():
            return True
        time.sleep(0.02)
    return False


def test_background_children_end_with_the_program(tmp_path):
    pids = tmp_path / "pids"
    script = ["sh", "-c", 'sleep 300 & echo $! >> "$0"; echo 1', str(pids)]
    assert cross_check(Program(script), thresholds=[1], guides=[1, 2]).ok
    assert eventually(lambda: not any(map(alive, pids.read_text().split())))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_no_process_survives_an_interruption(tmp_path, number):
    pids = tmp_path / "pids"
    script = ["sh", "-c", 'sleep 300 & echo $$ $! >> "$0"; wait', pids]
    with subprocess.Popen(
        [sys.executable, "-m", "exactdelina", "audit", "--", *script],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as audit:
        assert eventually(lambda: pids.exists() and pids.read_text())
        os.kill(audit.pid, number)
        assert (audit.stderr.read(), audit.wait()) == (b"exactdelina: interrupted\n", 130)
    assert eventually(lambda: not any(map(alive, pids.read_text().split())))


def test_the_python_example(cli):
    status, out, _ = cli("audit", "--python", EXAMPLES / "one_year.py:solve")
    assert (status, out[:17]) == (1, "FAIL: 57 of 2,000")
    assert cli("audit", "--python", "exactdelina:Delina", "-G", 5)[0] == 0


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_c_example(cli, tmp_path):
    subprocess.run(["cc", "-o", tmp_path / "sound", EXAMPLES / "sound.c", "-lm"], check=True)
    assert cli("audit", "--batch", "--", tmp_path / "sound")[0] == 0
    assert cli("audit", "-G", 1, "--ulps", 1, "--", tmp_path / "sound")[0] == 1


@pytest.mark.parametrize(
    "words",
    [
        "",
        "--python missing.py:f",
        "--python math:nothing",
        "--python math:pi",
        "--python math",
        "--python math:pow --batch",
        "--python math:pow -T 5-1",
        "--python math:pow --timeout 0",
        "--dice d6 -- true",
        "-- ./no-such-program",
    ],
)
def test_bad_input(cli, words):
    status, out, err = cli("audit", *words.split())
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_a_command_is_a_list():
    with pytest.raises(TypeError):
        Program("./solver --fast")
    with pytest.raises(InputError):
        Program(["solver"], jobs=0)

import json
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from exactdelina import Loop, verify
from exactdelina.loop.certificate import certificate
from tests.oracles import ball, forever_and_stops, loops

FIXTURE = Path(__file__).parent / "data/certificate_v1.json"
contest = st.builds(
    Loop, st.integers(1, 21), st.integers(0, 100), copies=st.sampled_from([0, 1, 1, 2, 10**4])
)
certificates = st.builds(
    certificate,
    contest | loops(sides=100),
    st.integers(1, 60),
    st.sampled_from(["nearest", "down", "up"]),
    st.booleans(),
)


def status(document):
    return verify.verify(verify.read(document))[0]


@settings(max_examples=200)
@given(certificates)
@example(certificate(Loop(3, 100, copies=10**4), 2000, "down", True))
@example(certificate(Loop(11, 100), 70, "down", True))
@example(certificate(Loop(2, 10**15), 9, "down", False))
@example(certificate(Loop(9, 1), 2000, "up", False))
def test_every_certificate_verifies(document):
    assert status(document) == verify.HOLDS


@settings(max_examples=200)
@given(certificates, st.data())
def test_any_changed_digit_is_caught(document, data):
    text = document["value"]
    at = data.draw(st.sampled_from([i for i, c in enumerate(text) if c.isdigit()]))
    digit = data.draw(st.sampled_from(sorted(set("0123456789") - {text[at]})))
    assert status(document | {"value": text[:at] + digit + text[at + 1 :]}) == verify.FALSE


@given(certificates, st.integers(0, 40))
def test_a_bound_moved_past_the_truth_is_caught(document, extra):
    loop, stops = Loop(**document["problem"]), document["quantity"] == "stops"
    finer = certificate(loop, document["digits"] + extra, "up", stops)
    lower, upper = finer["upper"], finer["lower"]
    if lower == upper:  # exactly 0 or 1
        lower, upper = (
            str(Decimal(lower) + Decimal("1e-20")),
            str(Decimal(upper) - Decimal("1e-20")),
        )
    assert status(document | {"lower": lower}) == verify.FALSE
    assert status(document | {"upper": upper}) == verify.FALSE


@given(
    loops(sides=50, guides=200, copies=3),
    st.integers(3, 12),
    st.integers(1, 400),
    st.integers(0, 1),
)
def test_the_enclosure_holds_with_few_digits_and_few_factors(loop, precision, factors, stops):
    problem = loop.threshold, loop.guides, loop.sides, loop.copies
    claim = verify.Claim(*problem, ("forever", "stops")[stops], *[None] * 5)
    low, high = (ball(str(verify.bound(claim, precision, factors, up))) for up in (False, True))
    truth = forever_and_stops(loop, 1300)[stops]
    assert low <= truth <= high


def test_the_work_limit():
    assert status(certificate(Loop(10**9, 1, sides=10**9), 9, "up", False)) == verify.TOO_MUCH_WORK
    assert status(certificate(Loop(20, 1), 9000, "up", False)) == verify.TOO_MUCH_WORK


def test_2000_digits_of_the_slowest_contest_input_are_within_the_limit(monkeypatch):
    document = certificate(Loop(20, 0), 2000, "nearest", True)
    # The product itself takes seconds; the benchmark runs it.
    monkeypatch.setattr(verify, "bound", lambda *_: Decimal(0))
    assert status(document) == verify.FALSE


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_format_version_1_however_it_was_saved(cli, tmp_path, encoding):
    text = json.dumps(json.loads(FIXTURE.read_text()), indent="\t", sort_keys=True)
    (tmp_path / "saved").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert cli("verify", tmp_path / "saved")[0] == cli("verify", FIXTURE)[0] == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{", "", "not JSON"),
        ("{", "[" * 10**5, "not JSON"),
        ('"version": 1', '"version": 2', "`version` must be 1"),
        ('"version": 1', '"version": true', "`version` must be 1"),
        ('"guides": 1', '"guides": -1', "`guides` must be"),
        ('"value": "', '"value": "0.5", "value": "', "twice"),
        ('"lower": "', '"lower": "NaN", "x": "', "`lower` must be"),
        ('"upper"', '"supper"', "`upper` must be"),
    ],
    ids=lambda text: text[:15],
)
def test_malformed_files(cli, tmp_path, old, new, cause):
    (tmp_path / "bad").write_text(FIXTURE.read_text().replace(old, new, 1))
    code, out, err = cli("verify", tmp_path / "bad")
    assert (code, out) == (2, "")
    assert cause in err


def test_the_checker_runs_alone(tmp_path):
    command = [sys.executable, "-IS", shutil.copy(verify.__file__, tmp_path), "-"]
    for data, code in [(FIXTURE.read_text(), 0), (FIXTURE.read_text().replace("15,", "14,"), 1)]:
        assert (
            subprocess.run(command, input=data, text=True, capture_output=True).returncode == code
        )


def test_running_out_of_memory_is_not_a_false_certificate(monkeypatch, tmp_path):
    def parsed(_):
        raise MemoryError

    monkeypatch.setattr(verify, "parsed", parsed)
    (path := tmp_path / "large.json").write_text("{}")
    assert verify.check(str(path))[0] == verify.TOO_MUCH_WORK
